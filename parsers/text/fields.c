// SPDX-License-Identifier: GPL-2.0-or-later
/* A tracepoint's fields in text: "key=value" by the kernel's names, or a spelling of its own. */
#include "parsers/text/dialect.h"

/* Longer than any path that is worth a task's name, and it bounds the backtracking. */
#define MAX_STRING 512

/*
 * A space stands for any run of spaces. %s and %f, and %* which is ignored, take the shortest text
 * that lets the rest match; %_ is one ignored word. See field_of() for the other letters.
 */
struct tg_spelling {
	const char *tracepoint;
	/* With room for a word to be read at its end. */
	char pattern[104];
};

#define KERNEL_SWITCH \
	"prev_comm=%s prev_pid=%p prev_prio=%r prev_state=%t %*next_comm=%S next_pid=%P next_prio=%R"
/* The second is for files that were trimmed without the priority. */
#define WAKEUP(tracepoint)                                             \
	{ tracepoint, "comm=%s pid=%p prio=%r %*target_cpu=%c" },      \
		{ tracepoint, "comm=%s pid=%p prio=%*target_cpu=%c" }, \
	{                                                              \
		tracepoint, "%s:%p [%r]%*CPU:%c"                       \
	}

/* Those of one tracepoint stand together. A name may hold " pid=", so comms are spelled out. */
static const struct tg_spelling spellings[] = {
	{ "sched_switch", KERNEL_SWITCH },
	{ "sched_switch", "%s:%p [%r] %t ==> %S:%P [%R]" },
	{ "context_switch", "%p:%r:%t ==> [%_ %P:%R:%_ %S" },
	{ "context_switch", "%p:%r:%t ==> [%_ %P:%R:" },
	{ "context_switch", "%p:%r:%t ==> %P:%R:" },
	{ "context_switch", KERNEL_SWITCH },
	WAKEUP("sched_waking"),
	WAKEUP("sched_wakeup"),
	WAKEUP("sched_wakeup_new"),
	{ "wakeup", "%*+ [%c] %p:%r:%_ %s" },
	{ "wakeup", "%*+ [%c] %p:%r:" },
	{ "wakeup", "%*==+ %p:%r:%_ [%c]" },
	WAKEUP("wakeup"),
	{ "sched_migrate_task", "comm=%s pid=%p prio=%*dest_cpu=%c" },
	{ "sched_process_exec", "filename=%s pid=%p old_pid=" },
	{ "sched_process_exit", "comm=%s pid=%p prio=" },
	{ "sched_pi_setprio", "comm=%s pid=%p oldprio=%r newprio=%R" },
	{ "sys_enter", "NR %n (%o, %a" },
	{ "sys_enter", "NR %n (" },
	{ "sys_enter_*", "__syscall_nr=%* %*=%o %*=%a" },
	{ "sys_enter_*", "%*: %o, %*: %a" },
	{ "sys_enter_*", "%*: %o" },
	{ "sys_enter_*", "" },
	{ "sys_exit", "NR %n =" },
	/* These are pairs too, but frequent, and a spelling is read faster. */
	{ "hrtimer_start", "hrtimer=%o function=%f expires=%T softexpires=%U" },
	{ "hrtimer_expire_entry", "hrtimer=%o function=%f now=%T" },
	{ "page_fault_user", "address=%_ ip=%o" },
	/* The first three end at a poster's remark, a log's prefix or a fence. */
	{ "irq_handler_entry", "irq=%n name=%s [" },
	{ "irq_handler_entry", "irq=%n name=%s `" },
	{ "irq_handler_entry", "irq=%n name=%s <" },
	{ "irq_handler_entry", "irq=%n name=%s" },
	{ "ipi_entry", "(%s)" },
	{ "ipi_exit", "(%s)" },
	{ "ipi_raise", "target_mask=%m (%s)" },
	{ "nmi_handler", "%f delta_ns: %d handled: %n" },
	{ "workqueue_queue_work", "work struct=%o function=%f %*req_cpu=%_ cpu=%c" },
	{ "workqueue_execute_start", "work struct %o: function %f" },
	{ "workqueue_execute_end", "work struct %o: function %f" },
	{ "workqueue_execute_end", "work struct %o" },
	{ "tlb_flush", "pages%*(%n)" },
	{ "irq_noise", "%s:%n start %_ duration %d ns" },
	{ "softirq_noise", "%*:%n start %_ duration %d ns" },
	{ "nmi_noise", "start %_ duration %d ns" },
	{ "thread_noise", "%s:%n start %_ duration %d ns" },
	{ "osnoise_sample", "start %_ duration %d ns interference %n" },
	{ "sample_threshold", "start %_ duration %d ns interference %n" },
	{ "hwlat", "#%_ inner/outer(us): %d/%n " },
	{ "hwlat", "cnt:%*inner:%d outer:%n" },
	{ "timerlat", "#%_ context %s timer_latency %d ns" },
	{ "timerlat", "seq:%_ context:%n timer_latency:%d" },
	{ "contention_begin", "%o (flags=%s)" },
	{ "contention_end", "%o (ret=" },
	{ "kvm_exit", "%*reason %s rip " },
	{ "kvm_exit", "%s: HSR_EC:" },
	{ NULL },
};

struct found {
	struct tg_name_cache *cache;
	struct tg_values values;
	/* The values of the attempt that came furthest. */
	struct tg_values best;
	struct tg_cpuset *mask;
};

static enum tg_field field_of(char letter)
{
	static const uint8_t fields['z' + 1] = {
		['n'] = TG_FIELD_NUMBER,      ['c'] = TG_FIELD_CPU,
		['d'] = TG_FIELD_DURATION,    ['p'] = TG_FIELD_PID,
		['r'] = TG_FIELD_PRIO,	      ['P'] = TG_FIELD_NEXT_PID,
		['R'] = TG_FIELD_NEXT_PRIO,   ['T'] = TG_FIELD_TIME,
		['U'] = TG_FIELD_SOFT_TIME,   ['a'] = TG_FIELD_ARGUMENT,
		['o'] = TG_FIELD_OBJECT,      ['s'] = TG_FIELD_STRING,
		['S'] = TG_FIELD_NEXT_STRING, ['f'] = TG_FIELD_FUNCTION,
		['m'] = TG_FIELD_MASK,	      ['*'] = TG_FIELDS,
	};

	return fields[(uint8_t)letter];
}

/* trace-cmd report -R: "ARRAY[0f, 00, 00, 00]", lowest byte first. */
static bool take_byte_array(struct tg_scan *scan, struct tg_cpuset *mask)
{
	uint64_t byte;

	for (size_t i = 0; i < sizeof(mask->words) && tg_take_hex(scan, &byte); i++) {
		mask->words[i / 8] |= (byte & 0xff) << i % 8 * 8;
		tg_take_text(scan, ", ");
	}
	return tg_take_text(scan, "]");
}

/* The kernel prints "00000000,0000000c", libtraceevent "2-3" and a kprobe "0xc". */
static bool take_mask(struct tg_scan *scan, struct tg_cpuset *mask)
{
	char text[TG_MAX_CPUS / 2];
	struct tg_scan ahead = *scan;

	*mask = (struct tg_cpuset){ 0 };
	if (tg_take_text(scan, "ARRAY["))
		return take_byte_array(scan, mask);
	if (tg_take_text(&ahead, "0x"))
		return tg_take_hex(scan, &mask->words[0]);

	struct tg_slice word = tg_take_word(scan);

	if (!word.length || word.length >= sizeof(text))
		return false;
	*(char *)mempcpy(text, word.text, word.length) = '\0';

	const char *last = strrchr(text, ',') ? strrchr(text, ',') + 1 : text;
	bool hexadecimal = !strchr(text, '-') && (strlen(last) == 8 || strpbrk(text, "abcdef") ||
						  (text[0] == '0' && tg_is_digit(text[1])));
	TG_AUTO(tg_error) *error =
		hexadecimal ? tg_cpuset_parse_mask(text, mask) : tg_cpuset_parse_list(text, mask);

	return !error;
}

static void set_text(struct found *found, enum tg_field field, struct tg_slice text)
{
	struct tg_values *values = &found->values;

	if (field == TG_FIELDS)
		return;
	values->present |= 1U << field;
	if (field == TG_FIELD_STRING)
		values->string = text;
	else if (field == TG_FIELD_NEXT_STRING)
		values->next_string = text;
	else
		values->function = tg_function_name(found->cache, text);
}

/* For the fields whose text shows where it ends. */
static bool take_value(struct found *found, enum tg_field field, struct tg_scan *scan)
{
	uint64_t address = 0;
	int64_t integer;

	if (field == TG_FIELD_MASK) {
		if (!take_mask(scan, found->mask))
			return false;
		found->values.mask = found->mask;
		found->values.present |= 1U << field;
		return true;
	}
	if (field >= TG_FIELD_ARGUMENT) {
		/* "(____ptrval____)" until the kernel can hash pointers, or "(null)". */
		if (!tg_take_hex(scan, &address) &&
		    !(tg_take_token(scan, "(") && tg_take_through(scan, ')')))
			return false;
		integer = (int64_t)address;
	} else if (tg_take_spaces(scan), !tg_take_integer(scan, &integer)) {
		/* The second spelling is that of the option fields. */
		integer = tg_take_text(scan, "true") || tg_take_text(scan, "(1)");
		if (!integer && !tg_take_text(scan, "false") && !tg_take_text(scan, "(0)"))
			return false;
	}
	tg_values_set(&found->values, field, integer);
	return true;
}

/* A task's state is letters, such as "R+" or "D|K", or in raw text a number. */
static bool take_state(struct found *found, struct tg_scan *scan)
{
	char letter = tg_peek(scan);

	if (!tg_is_letter(letter))
		return take_value(found, TG_FIELD_NUMBER, scan);
	found->values.state = letter;
	tg_values_set(&found->values, TG_FIELD_NUMBER, 0);
	tg_take_word(scan);
	return true;
}

static bool match(struct found *found, const char *pattern, struct tg_scan scan);

static bool match_text(struct found *found, enum tg_field field, const char *pattern,
		       struct tg_scan scan)
{
	const char *start = scan.at;
	unsigned int before = found->values.present;

	if (!*pattern) {
		struct tg_slice text = tg_trim_end(tg_rest(scan));

		if (!text.length || text.length > MAX_STRING)
			return false;
		set_text(found, field, text);
		return true;
	}

	const char *end = tg_rest(scan).length > MAX_STRING ? start + MAX_STRING : scan.end;

	for (; (scan.at = memchr(scan.at, *pattern, (size_t)(end - scan.at))); scan.at++) {
		found->values.present = before;
		/* A function's name is interned, so it waits until it is sure. */
		if (field != TG_FIELD_FUNCTION)
			set_text(found, field, tg_between(start, scan.at));
		if (match(found, pattern, scan)) {
			set_text(found, field, tg_between(start, scan.at));
			return true;
		}
	}
	found->values.present = before;
	return false;
}

static int count_values(unsigned int present)
{
	return __builtin_popcount(present);
}

/* Moves both past the pattern's text up to its next field or its end, unless they differ. */
static inline bool take_literal(const char **pattern, struct tg_scan *scan)
{
	while (**pattern && **pattern != '%') {
		if (tg_rest(*scan).length >= sizeof(uint64_t)) {
			uint64_t word = tg_load_word(*pattern);
			uint64_t stops = tg_bytes_between(word, '%', '%') |
					 (word ^ tg_load_word(scan->at)) |
					 tg_bytes_between(word, 0, 0);
			size_t same = stops ? (size_t)__builtin_ctzll(stops) / 8 : sizeof(word);

			*pattern += same;
			scan->at += same;
			if (same && scan->at[-1] == ' ')
				tg_take_spaces(scan);
			if (same)
				continue;
		}
		if (**pattern == ' ' ? !tg_take_spaces(scan) : tg_peek(scan) != **pattern)
			return false;
		scan->at += *(*pattern)++ != ' ';
	}
	return true;
}

static bool match(struct found *found, const char *pattern, struct tg_scan scan)
{
	/* A text counts once a value after it has been read. */
	unsigned int sure = 0;

	while (take_literal(&pattern, &scan)) {
		if (!*pattern)
			return true;

		char letter = pattern[1];

		pattern += 2;
		if (letter == 's' || letter == 'S' || letter == 'f' || letter == '*') {
			if (match_text(found, field_of(letter), pattern, scan))
				return true;
			break;
		}
		if (letter == '_')
			tg_take_word(&scan);
		else if (letter == 't' ? !take_state(found, &scan) :
					 !take_value(found, field_of(letter), &scan))
			break;
		sure = found->values.present;
	}
	if (sure && count_values(sure) > count_values(found->best.present)) {
		found->best = found->values;
		found->best.present = sure;
	}
	return false;
}

/* Moves past the next "key=" that starts a word. */
static bool take_key(struct tg_scan *scan, struct tg_slice *key)
{
	for (tg_take_spaces(scan); scan->at < scan->end; tg_take_spaces(scan)) {
		const char *start = scan->at;

		while (tg_is_identifier(tg_peek(scan)))
			scan->at++;
		*key = tg_between(start, scan->at);
		if (key->length && tg_take_text(scan, "="))
			return true;
		tg_take_word(scan);
	}
	return false;
}

/* Neither a switch's arrow nor a poster's mark for fields left out is part of a name. */
static struct tg_scan up_to_mark(struct tg_scan value)
{
	value.end = tg_slice_find(tg_rest(value), " ==>") ?: value.end;
	value.end = tg_slice_find(tg_rest(value), " ...") ?: value.end;
	return value;
}

static void read_pairs(struct found *found, const struct tg_tracepoint *tracepoint,
		       struct tg_scan scan)
{
	struct tg_slice key, next_key;

	for (bool more = take_key(&scan, &key); more; key = next_key) {
		struct tg_scan value = scan;

		tg_take_word(&scan);
		more = take_key(&scan, &next_key);
		value.end = more ? next_key.text : scan.end;
		for (enum tg_field field = 0; field < TG_FIELDS; field++) {
			struct tg_scan own = value;

			if (!tracepoint->fields[field] ||
			    tracepoint->fields[field][0] != key.text[0] ||
			    tg_values_have(&found->values, field) ||
			    !tg_slice_is(key, tracepoint->fields[field]))
				continue;
			if (field >= TG_FIELD_STRING && field <= TG_FIELD_FUNCTION)
				match_text(found, field, "", up_to_mark(own));
			else if (field == TG_FIELD_NUMBER && tracepoint->type == TG_EVENT_SWITCH)
				take_state(found, &own);
			else
				take_value(found, field, &own);
		}
	}
}

static const struct tg_known_event *look_up(struct tg_line_reader *reader,
					    const struct tg_name *name)
{
	struct tg_known_event *known = &reader->known[name->id % ARRAY_SIZE(reader->known)];

	if (known->name != name) {
		*known = (struct tg_known_event){ name, tg_tracepoint_find(name->text), spellings };
		while (known->tracepoint && known->spellings->tracepoint &&
		       strcmp(known->spellings->tracepoint, known->tracepoint->name) != 0)
			known->spellings++;
		for (const struct tg_spelling *own = known->spellings;
		     known->tracepoint && own->tracepoint &&
		     !strcmp(own->tracepoint, known->tracepoint->name);
		     own++)
			known->spelling_count++;
	}
	return known;
}

static void clear_values(struct tg_values *values)
{
	values->present = 0;
	values->state = 0;
}

/* Returns whether the text had all that it should. */
static bool read_values(struct found *found, const struct tg_known_event *known,
			struct tg_scan scan)
{
	for (size_t i = 0; i < known->spelling_count; i++) {
		if (match(found, known->spellings[i].pattern, scan))
			return true;
		clear_values(&found->values);
	}
	read_pairs(found, known->tracepoint, scan);
	if (count_values(found->best.present) > count_values(found->values.present)) {
		found->values = found->best;
		return false;
	}
	for (enum tg_field field = TG_FIELD_STRING; field < TG_FIELDS; field++) {
		if (known->tracepoint->fields[field] && !tg_values_have(&found->values, field))
			return false;
	}
	return found->values.present || !known->spelling_count;
}

void tg_fields_read(const struct tg_parse *parse, const struct tg_name *name, struct tg_scan scan)
{
	struct tg_cpuset mask;
	struct found found;
	struct tg_line *line = parse->line;

	found.cache = &parse->reader->cache;
	found.mask = &mask;
	clear_values(&found.values);
	clear_values(&found.best);
	parse->event->name = name;
	parse->event->type = TG_EVENT_OTHER;
	line->detail++;

	const struct tg_known_event *known = look_up(parse->reader, name);

	if (!known->tracepoint) {
		/* trace-cmd and perf name the writer after "print:". */
		if (!strcmp(name->text, "print"))
			tg_take_through(&scan, ':');
		tg_take_spaces(&scan);
		tg_read_message(tg_rest(scan), parse->event);
		return;
	}
	if (known->tracepoint->type == TG_EVENT_USER_ENTER ||
	    known->tracepoint->type == TG_EVENT_USER_EXIT) {
		/* They print nothing, but for the unused field that trace-cmd report -R shows. */
		if (tg_take_token(&scan, "dummy="))
			tg_take_word(&scan);
		line->end = scan.at;
	}
	tg_take_spaces(&scan);
	line->partial = !read_values(&found, known, scan);
	line->detail += count_values(found.values.present) + !line->partial;
	line->count =
		tg_tracepoint_fill(known->tracepoint, &found.values, found.cache, parse->event);
}
