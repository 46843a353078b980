// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The columns of ftrace's text, as the kernel, atrace and trace-cmd print them:
 *
 *            a.out-179     (    179) [003] d.h1.    11.864264: BODY
 *    a.out-179       3d.h1. 105206us : BODY
 */
#include "parsers/raw/flag-byte.h"
#include "parsers/text/dialect.h"

/* The default layout aligns the task's name to the right of this many bytes. */
#define COMM_COLUMN 16
/* Columns that are shorter than this could be part of a task's name in another record. */
#define SHORTEST_MIDLINE_COLUMNS 17

static enum tg_context context_of(char flag)
{
	switch (flag) {
	case 's':
		return TG_CONTEXT_SOFTIRQ;
	case 'h':
	case 'H':
		return TG_CONTEXT_HARDIRQ;
	case 'z':
	case 'Z':
		return TG_CONTEXT_NMI;
	default:
		return TG_CONTEXT_TASK;
	}
}

/*
 * Interrupts, rescheduling, context and preemption depth come first. PREEMPT_RT's six or seven
 * flags have one for lazy rescheduling before the context.
 */
bool tg_take_flags(struct tg_scan *scan, struct tg_event *event)
{
	struct tg_scan ahead = *scan;
	const char *flags = scan->at;

	while (tg_is_identifier(tg_peek(&ahead)) || tg_peek(&ahead) == '.')
		ahead.at++;

	long width = ahead.at - flags;

	if (width < 3 || width > 8 || !tg_is_one_of(flags[0], ".dDbX") ||
	    !tg_is_one_of(flags[1], ".nNplLbB"))
		return false;

	long context = width >= 6 && context_of(flags[2]) == TG_CONTEXT_TASK ? 3 : 2;
	struct tg_scan digit = { flags + context + 1, flags + context + 1 + (context + 1 < width) };
	uint64_t depth = 0;

	if (!tg_is_one_of(flags[context], ".shHzZ") && !tg_is_digit(flags[context]))
		return false;
	tg_take_hex(&digit, &depth);
	event->context = (uint8_t)context_of(flags[context]);
	event->preempt_depth = (uint8_t)depth;
	event->flags = (uint8_t)((tg_is_one_of(flags[0], "dD") ? TG_FLAG_IRQS_OFF : 0) |
				 (tg_is_one_of(flags[1], "nNbB") ? TG_FLAG_NEED_RESCHED : 0) |
				 (tg_is_one_of(flags[1], "pNLB") ? TG_FLAG_PREEMPT_RESCHED : 0));
	*scan = ahead;
	return true;
}

/* trace-cmd report -l -R prints the record's byte: "-0x2d". */
static bool take_raw_flags(struct tg_scan *scan, struct tg_event *event)
{
	uint64_t byte;

	if (!tg_take_text(scan, "-0x") || !tg_take_hex(scan, &byte))
		return false;
	event->context = tg_context_of_byte((uint8_t)byte);
	event->flags = tg_flags_of_byte((uint8_t)byte);
	return true;
}

bool tg_take_cpu(struct tg_scan *scan, struct tg_event *event)
{
	struct tg_scan ahead = *scan;
	int64_t cpu;

	if (!tg_take_text(&ahead, "[") || !tg_take_decimal(&ahead, TG_MAX_CPUS - 1, &cpu) ||
	    !tg_take_text(&ahead, "]"))
		return false;
	event->cpu = (int16_t)cpu;
	*scan = ahead;
	return true;
}

bool tg_take_timestamp(struct tg_scan *scan, struct tg_line *line)
{
	struct tg_scan ahead = *scan;
	enum tg_time_unit unit = TG_UNIT_NS;
	const char *digits = scan->at;
	int64_t time, fraction, step = 1;

	if (!tg_take_decimal(&ahead, TG_TIME_MAX, &time))
		return false;

	const char *digits_end = ahead.at;

	if (tg_take_text(&ahead, ".")) {
		digits = ahead.at;
		if (!tg_take_decimal(&ahead, TG_SECOND - 1, &fraction) || ahead.at - digits > 9 ||
		    time >= TG_TIME_MAX / TG_SECOND)
			return false;
		digits_end = ahead.at;
		for (long places = digits_end - digits; places < 9; places++)
			step *= 10;
		time = time * TG_SECOND + fraction * step;
	} else if (tg_take_text(&ahead, "us")) {
		if (time >= TG_TIME_MAX / TG_US)
			return false;
		step = TG_US;
		time *= TG_US;
		/* A mark for how long it is until the next record. */
		ahead.at += tg_is_one_of(tg_peek(&ahead), " +!#*@$");
	} else {
		unit = TG_UNIT_TICKS;
		/* A spreadsheet has put tabs around a number of its own. */
		tg_take_text(&ahead, "\t");
	}
	if (!tg_take_text(&ahead, ":") || !tg_at_word_end(&ahead))
		return false;
	line->events->time = time;
	line->unit = unit;
	line->is_relative = *digits_end == 'u';
	line->digits = tg_between(digits, digits_end);
	line->step = step;
	*scan = ahead;
	return true;
}

void tg_set_task(const struct tg_parse *parse, struct tg_slice comm, int64_t pid)
{
	parse->event->pid = (int32_t)pid;
	if (comm.length && !tg_slice_is(comm, "<...>"))
		parse->event->comm = tg_cached_name(&parse->reader->cache, comm);
}

/* "(    179)", or "(-------)" where the kernel has forgotten it. */
static void take_tgid(struct tg_scan *scan, struct tg_event *event)
{
	struct tg_scan ahead = *scan;
	int64_t tgid = 0;

	event->tgid = 0;
	if (!tg_take_text(&ahead, "("))
		return;
	while (tg_is_one_of(tg_peek(&ahead), " -"))
		ahead.at++;
	tg_take_decimal(&ahead, INT32_MAX, &tgid);
	if (!tg_take_token(&ahead, ")"))
		return;
	event->tgid = (int32_t)tgid;
	*scan = ahead;
	tg_take_spaces(scan);
}

/* The latency layout writes the CPU as a bare number, with the flags right after it. */
static bool take_cpu_and_flags(struct tg_scan *scan, struct tg_line *line)
{
	struct tg_scan ahead = *scan;
	int64_t cpu = TG_NO_CPU;

	if (tg_take_cpu(scan, line->events)) {
		tg_take_spaces(scan);
		ahead = *scan;
	} else {
		tg_take_decimal(&ahead, TG_MAX_CPUS - 1, &cpu);
	}

	const char *flags = ahead.at;

	if (cpu != TG_NO_CPU && take_raw_flags(&ahead, line->events))
		flags += strlen("-0x");
	else if (!tg_take_flags(&ahead, line->events))
		return false;
	if (cpu != TG_NO_CPU)
		line->events->cpu = (int16_t)cpu;
	line->flags = tg_between(flags, ahead.at);
	*scan = ahead;
	return true;
}

/* A poster may have cut the time, or left "..." or "xxx.xxx:" of it. Then a name must follow. */
static bool take_missing_time(struct tg_scan *scan, struct tg_line *line)
{
	struct tg_scan ahead = *scan;
	struct tg_slice symbol;

	while (tg_is_one_of(tg_peek(&ahead), ".xX*:\xe2\x80\xa6"))
		ahead.at++;
	if (tg_take_spaces(&ahead))
		*scan = ahead;
	ahead = *scan;
	if (!tg_is_letter(tg_peek(&ahead)) && tg_peek(&ahead) != '_')
		return false;
	if (tg_slice_is(line->flags, "..."))
		line->events->context = TG_CONTEXT_UNKNOWN;
	line->events->time = TG_UNKNOWN;
	line->unit = TG_UNIT_NONE;
	line->digits.length = 0;
	return tg_take_symbol(&ahead, &symbol) &&
	       (tg_take_text(&ahead, " <-") ||
		(tg_take_text(&ahead, ":") && tg_at_word_end(&ahead)));
}

/* All that follows the pid. Any column may be missing, but the time only after a pid and a CPU. */
static bool take_columns(const struct tg_parse *parse, struct tg_scan *scan, bool has_pid)
{
	struct tg_event *event = parse->event;
	struct tg_line *line = parse->line;

	event->cpu = TG_NO_CPU;
	event->context = event->flags = event->preempt_depth = 0;
	line->flags = (struct tg_slice){ 0 };
	tg_take_spaces(scan);
	take_tgid(scan, event);
	take_cpu_and_flags(scan, line);
	tg_take_spaces(scan);
	if (!tg_take_timestamp(scan, line))
		return has_pid && !parse->midline && event->cpu != TG_NO_CPU &&
		       take_missing_time(scan, line);
	/* With so little to go by, only a full timestamp tells a record from a sentence. */
	return event->cpu != TG_NO_CPU || line->flags.length ||
	       (line->unit == TG_UNIT_NS && line->digits.length >= 6);
}

static bool take_task_until(const struct tg_parse *parse, struct tg_scan *scan, const char *dash)
{
	struct tg_scan ahead = { dash + 1, scan->end };
	int64_t pid;

	if (!tg_take_decimal(&ahead, INT32_MAX, &pid) || !tg_at_word_end(&ahead) ||
	    !take_columns(parse, &ahead, true))
		return false;
	tg_set_task(parse, tg_between(scan->at, dash), pid);
	*scan = ahead;
	return true;
}

/* trace-cmd puts "instance:" before the records of an instance. */
static void take_instance(struct tg_scan *scan)
{
	struct tg_scan ahead = *scan;
	struct tg_slice word = tg_take_word(&ahead);

	if (word.length > 1 && word.text[word.length - 1] == ':' && !tg_is_digit(word.text[0])) {
		tg_take_spaces(&ahead);
		*scan = ahead;
	}
}

/* A name may hold anything, even "b-1 [002]": only the whole run of columns marks its end. */
static bool take_task(const struct tg_parse *parse, struct tg_scan *scan)
{
	const char *aligned = tg_rest(*scan).length > COMM_COLUMN ? scan->at + COMM_COLUMN : NULL;

	if (!tg_take_spaces(scan))
		aligned = NULL;
	if (aligned && *aligned == '-' && scan->at <= aligned &&
	    take_task_until(parse, scan, aligned))
		return true;
	if (!parse->midline)
		take_instance(scan);
	for (const char *at = scan->at; at < scan->end && at - scan->at <= TG_MAX_COMM; at++) {
		if (*at == '-' && take_task_until(parse, scan, at))
			return true;
		/* Padding, or more words than a name has room for, mean that other text is first.
		 */
		if (tg_is_space(*at) &&
		    (parse->midline || at - scan->at >= COMM_COLUMN || tg_is_space(at[-1])))
			break;
	}
	return false;
}

/* A line may have lost its pid and kept the name. */
static bool take_name_alone(const struct tg_parse *parse, struct tg_scan *scan)
{
	struct tg_slice comm = tg_take_word(scan);

	if (parse->midline || comm.length > COMM_COLUMN || !tg_is_letter(comm.text[0]) ||
	    !take_columns(parse, scan, false))
		return false;
	tg_set_task(parse, comm, TG_NO_PID);
	return true;
}

bool tg_ftrace_read(const struct tg_parse *parse, struct tg_scan scan)
{
	struct tg_line *line = parse->line;
	const char *start = scan.at;

	if (!take_task(parse, &scan)) {
		struct tg_scan bare = scan;

		if (take_columns(parse, &bare, false))
			scan = bare;
		else if (tg_is_blank(scan) || !take_name_alone(parse, &scan))
			return false;
	}
	line->bare = parse->event->pid == TG_NO_PID || parse->event->cpu == TG_NO_CPU;
	if (parse->midline && !line->bare && scan.at - start < SHORTEST_MIDLINE_COLUMNS)
		return false;
	line->body = scan.at;
	/* Any word may stand before a time, so then the body must be one that is known. */
	if (parse->event->comm && parse->event->pid == TG_NO_PID && parse->event->cpu == TG_NO_CPU)
		return tg_body_read(parse, scan) && parse->event->name &&
		       tg_tracepoint_find(parse->event->name->text);
	/* In the middle of a line, full columns are proof enough: the body may be on the next. */
	return tg_body_read(parse, scan) || (parse->midline && !line->bare);
}
