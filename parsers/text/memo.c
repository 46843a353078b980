// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/text/memo.h"

#include <stddef.h>
#include <sys/param.h>

#include "parsers/text/block.h"

#define MAX_COLUMNS TG_BLOCK
/* What leaves a struct body two cache lines long. */
#define MAX_BODY 85
#define WORD sizeof(uint64_t)
#define GOLDEN UINT64_C(0x9e3779b97f4a7c15)
/* What tells tasks and CPUs apart lies in the words from the second on. */
#define KEY_WORDS 4
#define LAYOUT_BITS 10
#define FLAGS_BITS 11
#define BUCKET_BITS 14

/* So that each reader below gets a copy with its own tg_block_match. */
#define SPECIALIZED __attribute__((always_inline)) static inline

/* One task's columns on one CPU, within one second. */
struct layout {
	char text[MAX_COLUMNS];
	/* A bit for each byte that must be as in text. */
	uint64_t fixed;
	uint64_t flags_mask, digits_mask;
	/* The time with all the changing digits zero. */
	int64_t base, step;
	const struct tg_name *comm;
	int32_t pid, tgid;
	int16_t cpu;
	/* Of the word that starts with the flags, and the word that ends in the digits. */
	uint8_t flags_offset, digits_offset;
	/* 0 while unused. */
	uint8_t length;
};

struct flags {
	/* With the byte after them, which tells the widths apart. 0 is a line without flags. */
	uint64_t text;
	uint8_t context, flags, preempt_depth;
};

struct body {
	/* With its line end. */
	char text[MAX_BODY + 1];
	/* Without it. */
	uint8_t length;
	uint8_t type;
	const struct tg_name *name;
	unsigned char fields[sizeof(struct tg_activity_fields)];
} __attribute__((aligned(64)));

_Static_assert(offsetof(struct tg_event, activity) + sizeof(struct tg_activity_fields) ==
		       sizeof(struct tg_event),
	       "a body's fields hold all of an event's union");

_Static_assert(sizeof(struct body) == 2 * (size_t)TG_BLOCK, "see MAX_BODY");

struct tg_memo {
	struct layout layouts[1 << LAYOUT_BITS];
	const struct layout *last;
	/* Those bytes of the key that come before the flags and the time. */
	uint64_t key_masks[KEY_WORDS];
	const char *new_body;
	struct flags flags[1 << FLAGS_BITS];
	/*
	 * A ring in the order of first sight, which is mostly the order in which they recur: spread
	 * over a hash table, half of the time went in cache misses. The first is never used.
	 */
	struct body *bodies;
	size_t body_count, newest;
	void *allocation;
	/* By hash, the last two bodies that had it. */
	uint16_t buckets[1 << BUCKET_BITS][2];
	char newlines[TG_BLOCK];
};

struct tg_memo *tg_memo_create(size_t size)
{
	struct tg_memo *memo = tg_alloc(1, sizeof(*memo));
	size_t count = 2;

	while (2 * count * sizeof(struct body) <= size && count <= UINT16_MAX)
		count *= 2;
	memo->allocation = tg_alloc(count + 3, sizeof(struct body));
	memo->bodies = (void *)((char *)memo->allocation +
				-(uintptr_t)memo->allocation % _Alignof(struct body));
	memo->body_count = count;
	memo->last = memo->layouts;
	memset(memo->newlines, '\n', TG_BLOCK);
	return memo;
}

void tg_memo_destroy(struct tg_memo *memo)
{
	free(memo->allocation);
	free(memo);
}

/* Bits first to first + count - 1, of which there is at least one. */
static inline uint64_t bits(size_t first, size_t count)
{
	return UINT64_MAX >> (64 - count) << first;
}

/* How far it is to the newline; more than MAX_BODY if that is out of reach. */
SPECIALIZED size_t measure_body(const struct tg_memo *memo, const char *body, tg_block_match *match)
{
	uint64_t found = match(body, memo->newlines);

	if (__builtin_expect(found != 0, true))
		return (size_t)__builtin_ctzll(found);
	found = match(body + TG_BLOCK, memo->newlines);
	return found ? TG_BLOCK + (size_t)__builtin_ctzll(found) : MAX_BODY + 1;
}

static inline struct layout *layout_slot(struct tg_memo *memo, const char *line)
{
	uint64_t hash = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < KEY_WORDS; i++)
		hash = (hash << 13 | hash >> 51) +
		       (tg_load_word(line + (i + 1) * WORD) & memo->key_masks[i]) * GOLDEN;
	hash *= GOLDEN;
	return &memo->layouts[hash >> (64 - LAYOUT_BITS)];
}

static inline struct flags *flags_slot(struct tg_memo *memo, uint64_t text)
{
	return &memo->flags[text * GOLDEN >> (64 - FLAGS_BITS)];
}

/* Of a body that is shorter than a word, this also reads the end of the columns. */
static inline uint16_t *bucket_of(struct tg_memo *memo, const char *body, size_t newline)
{
	uint64_t middle = tg_load_word(body + newline / 2 - WORD / 2);
	uint64_t last = tg_load_word(body + newline - WORD);
	uint64_t hash =
		tg_load_word(body) ^ (middle << 21 | middle >> 43) ^ (last << 42 | last >> 22);

	return memo->buckets[(hash + newline) * GOLDEN >> (64 - BUCKET_BITS)];
}

SPECIALIZED bool layout_fits(const struct layout *layout, const char *line, tg_block_match *match)
{
	return !(~match(line, layout->text) & layout->fixed) && layout->length;
}

SPECIALIZED bool body_fits(const struct body *body, const char *text, size_t newline,
			   tg_block_match *match)
{
	uint64_t different = ~match(text, body->text);

	if (__builtin_expect(newline < TG_BLOCK, true))
		return !(different & ((UINT64_C(2) << newline) - 1));

	size_t tail = newline + 1 - TG_BLOCK;

	return newline <= MAX_BODY && !different && !~match(text + tail, body->text + tail);
}

SPECIALIZED const struct body *find_body(struct tg_memo *memo, const char *text, size_t newline,
					 tg_block_match *match)
{
	const uint16_t *bucket = bucket_of(memo, text, newline);

	if (__builtin_expect(body_fits(&memo->bodies[bucket[0]], text, newline, match), true))
		return &memo->bodies[bucket[0]];
	return body_fits(&memo->bodies[bucket[1]], text, newline, match) ?
		       &memo->bodies[bucket[1]] :
		       NULL;
}

/* The value of the layout's changing digits, or -1 if one of them is no digit. */
static inline int64_t read_digits(const struct layout *layout, const char *line)
{
	return tg_decimal_word((tg_load_word(line + layout->digits_offset) ^ TG_EACH_BYTE('0')) &
			       layout->digits_mask);
}

static void set_key(struct tg_memo *memo, size_t end)
{
	for (size_t i = 0, start = WORD; i < KEY_WORDS; i++, start += WORD)
		memo->key_masks[i] = end > start ? bits(0, 8 * MIN(end - start, WORD)) : 0;
}

static void learn_layout(struct tg_memo *memo, const struct tg_line *line)
{
	const struct tg_event *event = line->events;
	size_t digits = line->digits.length < WORD ? line->digits.length : WORD;
	size_t digits_end = (size_t)(line->digits.text - event->text) + line->digits.length;
	size_t flags_offset = line->flags.length ? (size_t)(line->flags.text - event->text) : 0;

	set_key(memo, flags_offset ?: digits_end - digits);

	struct layout *layout = layout_slot(memo, event->text);

	*layout = (struct layout){
		.flags_mask = line->flags.length ? bits(0, 8 * (line->flags.length + 1)) : 0,
		.digits_mask = UINT64_MAX << 8 * (WORD - digits),
		.step = line->step,
		.comm = event->comm,
		.pid = event->pid,
		.tgid = event->tgid,
		.cpu = event->cpu,
		.flags_offset = (uint8_t)flags_offset,
		.digits_offset = (uint8_t)(digits_end - WORD),
		.length = (uint8_t)(line->body - event->text),
	};
	layout->base = event->time - read_digits(layout, event->text) * line->step;
	memcpy(layout->text, event->text, layout->length);
	layout->fixed = bits(0, layout->length) & ~bits(digits_end - digits, digits);
	if (line->flags.length)
		layout->fixed &= ~bits(flags_offset, line->flags.length);

	uint64_t flags = tg_load_word(event->text + flags_offset) & layout->flags_mask;

	*flags_slot(memo, flags) =
		(struct flags){ flags, event->context, event->flags, event->preempt_depth };
	memo->last = layout;
}

/* Whether its body may well come again, and means the same under any columns. */
static bool recurs(const struct tg_line *line)
{
	const struct tg_event *event = line->events;

	if (event->type == TG_EVENT_BEGIN || event->type == TG_EVENT_QUEUE)
		return event->activity.type != TG_ACT_HRTIMER &&
		       event->activity.type != TG_ACT_FAULT && line->count == 1;
	return (event->type > TG_EVENT_OTHER && event->type <= TG_EVENT_END) ||
	       event->type == TG_EVENT_WAKING || event->type == TG_EVENT_WAKEUP;
}

static void learn_body(struct tg_memo *memo, const struct tg_line *line, bool is_new)
{
	const struct tg_event *event = line->events;
	const char *text = line->body;
	size_t length = (size_t)(event->text + event->text_length - text);
	size_t newline = length + (text[length] == '\r');

	if (length < WORD || newline > MAX_BODY || text[newline] != '\n' ||
	    (!is_new && find_body(memo, text, newline, tg_match_portably)))
		return;

	uint16_t *bucket = bucket_of(memo, text, newline);

	memo->newest = memo->newest % (memo->body_count - 1) + 1;
	bucket[1] = bucket[0];
	bucket[0] = (uint16_t)memo->newest;

	struct body *body = &memo->bodies[memo->newest];

	*body = (struct body){ .name = event->name,
			       .type = event->type,
			       .length = (uint8_t)length };
	memcpy(body->text, text, newline + 1);
	memcpy(body->fields, &event->activity, sizeof(body->fields));
}

void tg_memo_learn(struct tg_memo *memo, const struct tg_line *line)
{
	const struct tg_event *event = line->events;
	size_t columns = (size_t)(line->body - event->text);

	if (line->dependent || !line->digits.length || line->flags.length >= WORD ||
	    columns > MAX_COLUMNS || columns < 2 * WORD || event->time > TG_TIME_MAX / 2)
		return;
	learn_layout(memo, line);
	if (recurs(line))
		learn_body(memo, line, false);
}

void tg_memo_learn_body(struct tg_memo *memo, const struct tg_line *line)
{
	if (!line->dependent && recurs(line))
		learn_body(memo, line, true);
}

const char *tg_memo_new_body(const struct tg_memo *memo)
{
	return memo->new_body;
}

/* Returns the start of the next line, or NULL if this one is not known. */
SPECIALIZED const char *read_line(struct tg_memo *memo, const struct layout *layout,
				  const char *line, struct tg_event *restrict event,
				  tg_block_match *match)
{
	int64_t digits = read_digits(layout, line);
	uint64_t flags_text = tg_load_word(line + layout->flags_offset) & layout->flags_mask;
	const struct flags *flags = flags_slot(memo, flags_text);

	if (digits < 0 || flags->text != flags_text)
		return NULL;
	event->time = layout->base + digits * layout->step;
	event->comm = layout->comm;
	event->text = line;
	event->pid = layout->pid;
	event->tgid = layout->tgid;
	event->cpu = layout->cpu;
	event->context = flags->context;
	event->flags = flags->flags;
	event->preempt_depth = flags->preempt_depth;
	event->depth = 0;

	const char *text = line + layout->length;
	size_t newline = measure_body(memo, text, match);
	const struct body *body = find_body(memo, text, newline, match);

	if (!body) {
		memo->new_body = text;
		return NULL;
	}
	/* Soon needed, if the bodies recur in order. */
	__builtin_prefetch(body + 2);
	event->name = body->name;
	event->text_length = (uint16_t)(layout->length + body->length);
	event->type = body->type;
	memcpy(&event->activity, body->fields, sizeof(body->fields));
	return text + newline + 1;
}

SPECIALIZED size_t read_lines(struct tg_memo *memo, const char **at, const char *end,
			      struct tg_event *restrict events, size_t room, tg_block_match *match)
{
	const struct layout *layout = memo->last;
	const struct tg_event *first = events, *full = events + room;
	const char *line = *at, *next;

	memo->new_body = NULL;
	for (; events < full; events++, line = next) {
		if (line >= end)
			break;
		if (__builtin_expect(!layout_fits(layout, line, match), false)) {
			layout = layout_slot(memo, line);
			if (!layout_fits(layout, line, match))
				break;
		}
		next = read_line(memo, layout, line, events, match);
		if (!next)
			break;
	}
	memo->last = layout;
	*at = line;
	return (size_t)(events - first);
}

#ifdef __x86_64__
TG_AVX512 static size_t read_avx512(struct tg_memo *memo, const char **at, const char *end,
				    struct tg_event *events, size_t room)
{
	return read_lines(memo, at, end, events, room, tg_match_avx512);
}

TG_AVX2 static size_t read_avx2(struct tg_memo *memo, const char **at, const char *end,
				struct tg_event *events, size_t room)
{
	return read_lines(memo, at, end, events, room, tg_match_avx2);
}
#endif

size_t tg_memo_read(struct tg_memo *memo, const char **at, const char *end, struct tg_event *events,
		    size_t room)
{
#ifdef __x86_64__
	if (tg_has_avx512())
		return read_avx512(memo, at, end, events, room);
	if (tg_has_avx2())
		return read_avx2(memo, at, end, events, room);
#endif
	return read_lines(memo, at, end, events, room, tg_match_portably);
}
