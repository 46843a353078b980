// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/text/stitch.h"

#include <inttypes.h>

#include "parsers/io/input.h"
#include "parsers/text/cut.h"
#include "parsers/text/nesting.h"
#include "parsers/text/note.h"

/* Outer frames beyond this are left out. The kernel records at most a few dozen. */
#define MAX_STACK_TEXT 4096
#define MAX_QUOTED 160

struct stack {
	bool open;
	struct tg_event event;
	size_t frames;
	char text[MAX_STACK_TEXT];
};

struct tg_stitch {
	const struct tg_chunking *chunking;
	struct tg_input *input;
	bool numbered;

	const struct tg_chunk *chunk;
	int64_t lines_before;
	/* The batch, and the text of its stacks. */
	struct tg_event *events;
	size_t count, capacity;
	char *texts;
	size_t texts_used;

	/* A call chain under the last record takes its columns. */
	struct tg_event last;
	bool frames_may_follow;
	struct stack stack;
	struct tg_nesting *nesting;

	bool seen_header, seen_record, prose_since_record, cut_since_record;
	bool warned_skipped, warned_long, warned_runs, warned_pids;
	/* A hash of the header line that counts the records, or 0. */
	uint64_t counts;
	/* For a second look at lines that made no event. */
	struct tg_line_reader reader;
	struct tg_event scratch[TG_MAX_RECORD_EVENTS];
};

struct tg_stitch *tg_stitch_create(const struct tg_chunking *chunking, struct tg_input *input,
				   bool numbered)
{
	struct tg_stitch *stitch = tg_alloc(1, sizeof(*stitch));

	stitch->chunking = chunking;
	stitch->input = input;
	stitch->numbered = numbered;
	/* A frame's name is shorter than its line, and one stack may come from the chunk before. */
	stitch->texts = tg_alloc(chunking->size + TG_MAX_LINE + MAX_STACK_TEXT, 1);
	stitch->nesting = tg_nesting_create();
	stitch->reader.cache.names = chunking->names;
	return stitch;
}

void tg_stitch_destroy(struct tg_stitch *stitch)
{
	tg_nesting_destroy(stitch->nesting);
	free(stitch->texts);
	free(stitch->events);
	free(stitch);
}

static void emit(struct tg_stitch *stitch, const struct tg_event *event)
{
	if (stitch->count == stitch->capacity) {
		stitch->capacity += stitch->capacity / 2 + 16;
		stitch->events = tg_realloc(stitch->events, stitch->capacity, sizeof(*event));
	}
	stitch->events[stitch->count++] = *event;
}

static void warn(struct tg_stitch *stitch, struct tg_slice line, const char *problem)
{
	struct tg_scan above = { stitch->chunk->first_line, line.text }, shown = tg_scan_of(line);
	int64_t number = stitch->lines_before + 1;
	char *warning = NULL;

	while (tg_take_through(&above, '\n'))
		number++;
	if (stitch->numbered)
		tg_concat(&warning, "Line %" PRId64, number);
	tg_take_spaces(&shown);
	line = tg_trim_end(tg_rest(shown));
	tg_concat(&warning, "%s %s: ", stitch->numbered ? "" : "A line", problem);
	/* Reports hold no kernel address. */
	for (size_t i = 0; i < line.length && i < MAX_QUOTED; i++) {
		size_t run = 0;

		while (i + run < line.length &&
		       tg_is_one_of(line.text[i + run], "0123456789abcdef"))
			run++;
		if (run >= 16 ||
		    (run >= 8 && line.text[i] >= '8' && line.text[i + run - 1] != '.' &&
		     (i + run == line.length || line.text[i + run] != '.'))) {
			tg_concat(&warning, "ADDRESS");
			i += run - 1;
		} else {
			tg_concat(&warning, "%c", line.text[i] ?: '?');
		}
	}
	if (line.length > MAX_QUOTED)
		tg_concat(&warning, "...");
	*tg_append(stitch->input->warnings, stitch->input->warning_count) = warning;
}

static void open_stack(struct tg_stitch *stitch, const struct tg_event *event)
{
	stitch->stack.open = true;
	stitch->stack.frames = 0;
	stitch->stack.event = *event;
	stitch->stack.event.text = NULL;
	stitch->stack.event.text_length = 0;
	memset(stitch->stack.event.user_frames, 0, sizeof(event->user_frames));
}

static void close_stack(struct tg_stitch *stitch)
{
	struct tg_event *event = &stitch->stack.event;

	if (!stitch->stack.open)
		return;
	stitch->stack.open = false;
	event->text =
		memcpy(stitch->texts + stitch->texts_used, stitch->stack.text, event->text_length);
	stitch->texts_used += event->text_length;
	/* A call chain that never entered the kernel says nothing. */
	if (event->text_length || tg_event_is_record(event))
		emit(stitch, event);
}

static void add_frame(struct tg_stitch *stitch, const struct tg_event *frame)
{
	struct stack *stack = &stitch->stack;

	if (!stack->open) {
		open_stack(stitch, &stitch->last);
		stack->event.type = TG_EVENT_STACK;
		stack->event.flags |= TG_FLAG_SAME_RECORD;
		stack->event.depth = 0;
	}
	if (stack->event.type == TG_EVENT_USER_STACK) {
		if (stack->frames < TG_USER_FRAMES)
			stack->event.user_frames[stack->frames++] = frame->user_address;
		return;
	}

	size_t length = stack->event.text_length;

	if (!frame->name || length + 1 + frame->name->length > MAX_STACK_TEXT)
		return;
	if (length)
		stack->text[length++] = ' ';
	memcpy(stack->text + length, frame->name->text, frame->name->length);
	stack->event.text_length = (uint16_t)(length + frame->name->length);
}

/* Text between the records of a whole file, as from trace_printk(), does not make it an excerpt. */
static void note_prose(struct tg_stitch *stitch)
{
	stitch->input->excerpt |= !stitch->seen_record || !stitch->seen_header;
	stitch->prose_since_record = true;
}

/* What it said is unknown, which is not the same as quiet. But a sentence may quote a time. */
static void lose_line(struct tg_stitch *stitch, struct tg_slice text)
{
	struct tg_event loss = tg_loss_event(tg_line_cpu(text), 1);

	if (!stitch->seen_record)
		return;
	if (loss.cpu != TG_NO_CPU) {
		tg_nesting_interrupt(stitch->nesting, loss.cpu);
		emit(stitch, &loss);
	} else if (!stitch->input->excerpt) {
		stitch->cut_since_record = true;
	}
}

static void skip_line(struct tg_stitch *stitch, struct tg_slice text, bool is_last)
{
	stitch->input->skipped_lines++;
	if (tg_marks_cut(text)) {
		stitch->cut_since_record = stitch->seen_record;
		stitch->input->excerpt = true;
	} else if (is_last && stitch->seen_record && !stitch->input->excerpt &&
		   !stitch->prose_since_record) {
		warn(stitch, text, "is cut off by the end of the file, and was skipped");
	} else if (!tg_line_resembles_record(text)) {
		note_prose(stitch);
	} else {
		if (!stitch->warned_skipped)
			warn(stitch, text, "looks like a record, but could not be read");
		stitch->warned_skipped = true;
		lose_line(stitch, text);
	}
}

/* Headers have rows of dots too, and a joined file has headers in its middle. */
static bool is_commented_cut(const struct tg_stitch *stitch, struct tg_slice text)
{
	const size_t longest = 40;

	return stitch->seen_record && text.length <= longest && tg_marks_cut(text);
}

/* Each CPU's file of one trace has the same counts. */
static void note_counts(struct tg_stitch *stitch, struct tg_slice text)
{
	uint64_t counts = tg_record_counts_hash(tg_scan_of(text));

	if (!counts)
		return;
	if (stitch->counts && counts != stitch->counts && stitch->seen_record) {
		if (!stitch->warned_runs)
			warn(stitch, text,
			     "starts another trace, which was read as part of the first");
		stitch->warned_runs = stitch->cut_since_record = true;
	}
	stitch->counts = counts;
}

static void read_passage(struct tg_stitch *stitch, const struct tg_event *passage)
{
	const struct tg_chunk *chunk = stitch->chunk;
	bool ends_file = chunk->unfinished && passage == &chunk->events[chunk->count - 1];
	struct tg_scan scan = { passage->text, passage->text + passage->text_length };

	while (scan.at < scan.end) {
		struct tg_slice text = tg_take_line(&scan);
		struct tg_line line = { .events = stitch->scratch };

		tg_line_read(&stitch->reader, text, &line);
		if (line.kind == TG_LINE_NOTE && !is_commented_cut(stitch, text)) {
			tg_note_apply(tg_scan_of(text), stitch->chunking->names, stitch->input);
			note_counts(stitch, text);
			stitch->seen_header |= !stitch->seen_record;
		} else if (line.kind != TG_LINE_BLANK) {
			skip_line(stitch, text, ends_file && scan.at == scan.end);
		}
	}
}

static void skip_long_line(struct tg_stitch *stitch, struct tg_slice start)
{
	if (start.text[0] == '#')
		return;
	stitch->input->skipped_lines++;
	if (!stitch->warned_long)
		warn(stitch, start, "is longer than the limit of 65535 bytes, and was skipped");
	stitch->warned_long = true;
	stitch->cut_since_record = stitch->seen_record;
}

static void add_record(struct tg_stitch *stitch, struct tg_event *event)
{
	if (stitch->cut_since_record) {
		emit(stitch, &(struct tg_event){ .type = TG_EVENT_CUT,
						 .time = TG_UNKNOWN,
						 .pid = TG_NO_PID,
						 .cpu = TG_NO_CPU });
		tg_nesting_interrupt(stitch->nesting, TG_NO_CPU);
	}
	stitch->cut_since_record = stitch->prose_since_record = false;
	stitch->seen_record = true;
	if (event->type == TG_EVENT_LOST)
		tg_nesting_interrupt(stitch->nesting, event->cpu);
	else
		tg_nesting_follow(stitch->nesting, event);
	if (event->type == TG_EVENT_STACK || event->type == TG_EVENT_USER_STACK)
		open_stack(stitch, event);
	else
		emit(stitch, event);
}

static void remember(struct tg_stitch *stitch, const struct tg_event *event)
{
	stitch->last = *event;
	stitch->frames_may_follow = event->type < TG_EVENT_LOST && event->name;
}

static void stitch_event(struct tg_stitch *stitch, struct tg_event *event)
{
	struct tg_slice text = { event->text, event->text_length };

	if (event->type == TG_EVENT_FRAME) {
		if (stitch->frames_may_follow)
			add_frame(stitch, event);
		else
			stitch->input->skipped_lines++;
		return;
	}
	/* Some pastes have a blank line after every line. */
	if (event->type == TG_EVENT_PASSAGE && tg_is_blank(tg_scan_of(text)))
		return;
	close_stack(stitch);
	if (event->type == TG_EVENT_PASSAGE)
		read_passage(stitch, event);
	else if (event->type == TG_EVENT_LONG_LINE)
		skip_long_line(stitch, text);
	else if (event->type == TG_EVENT_BANNER)
		tg_nesting_follow(stitch->nesting, event);
	else
		add_record(stitch, event);
	remember(stitch, event);
}

/* Such a line was read, but unless it shows its end, its last value may be cut short. */
static void check_ending(struct tg_stitch *stitch, const struct tg_event *last)
{
	if (last->type == TG_EVENT_PASSAGE || stitch->input->excerpt)
		return;
	if (last->type != TG_EVENT_USER_ENTER && last->type != TG_EVENT_USER_EXIT &&
	    !tg_is_one_of(last->text[last->text_length - 1], ";{})"))
		warn(stitch, (struct tg_slice){ last->text, last->text_length },
		     "has no line end, so the file may be cut off");
}

void tg_stitch_chunk(struct tg_stitch *stitch, struct tg_chunk *chunk, struct tg_batch *batch)
{
	stitch->chunk = chunk;
	stitch->count = stitch->texts_used = 0;
	if (chunk->raw || stitch->stack.open || stitch->cut_since_record) {
		tg_nesting_look_ahead(stitch->nesting, chunk);
		for (size_t i = 0; i < chunk->count; i++)
			stitch_event(stitch, &chunk->events[i]);
		batch->events = stitch->events;
		batch->count = stitch->count;
	} else {
		batch->events = chunk->events;
		batch->count = chunk->count;
		if (chunk->count) {
			stitch->seen_record = true;
			stitch->prose_since_record = false;
			remember(stitch, &chunk->events[chunk->count - 1]);
		}
	}
	if (chunk->unfinished)
		check_ending(stitch, &chunk->events[chunk->count - 1]);
	stitch->lines_before += chunk->line_count;
}

void tg_stitch_finish(struct tg_stitch *stitch, struct tg_batch *batch)
{
	stitch->count = stitch->texts_used = 0;
	close_stack(stitch);
	stitch->input->excerpt |= stitch->prose_since_record;
	if (tg_nesting_has_stand_ins(stitch->nesting) && !stitch->warned_pids)
		tg_input_warn(stitch->input,
			      "The lines have no pids, so tasks are told apart by name. The pids "
			      "from %d on are made up.",
			      TG_FIRST_STAND_IN);
	stitch->warned_pids = true;
	batch->events = stitch->events;
	batch->count = stitch->count;
}
