// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * function_graph. Every column is optional:
 *
 *   384.908941 |   1)   ping-1556    |  d..1 | + 12.249 us   |      aa_get_task_label();
 */
#include "parsers/text/dialect.h"

/* A name of 7 bytes, a pid and their padding, with room to spare. */
#define MAX_TASK_COLUMN 32

static bool take_time(struct tg_scan *scan, struct tg_line *line)
{
	struct tg_scan ahead = *scan;
	int64_t time;

	tg_take_spaces(&ahead);

	const char *start = ahead.at;

	if (!tg_take_scaled(&ahead, TG_SECOND, &time) ||
	    !memchr(start, '.', (size_t)(ahead.at - start)) || !tg_take_token(&ahead, "|"))
		return false;
	line->events->time = time;
	line->unit = TG_UNIT_NS;
	*scan = ahead;
	return true;
}

static bool take_cpu(struct tg_scan *scan, struct tg_event *event)
{
	struct tg_scan ahead = *scan;
	int64_t cpu;

	tg_take_spaces(&ahead);
	if (!tg_take_decimal(&ahead, TG_MAX_CPUS - 1, &cpu) || !tg_take_text(&ahead, ") "))
		return false;
	event->cpu = (int16_t)cpu;
	scan->at = ahead.at - 1;
	return true;
}

/* The latency tracers print "  1234 us |" before the CPU, in place of the time. */
static bool take_relative_time(struct tg_scan *scan, struct tg_line *line)
{
	struct tg_scan ahead = *scan;
	int64_t us;

	tg_take_spaces(&ahead);
	if (!tg_take_decimal(&ahead, TG_TIME_MAX / TG_US, &us) || !tg_take_token(&ahead, "us") ||
	    !tg_take_token(&ahead, "|") || !take_cpu(&ahead, line->events))
		return false;
	if (line->unit == TG_UNIT_NONE)
		line->events->time = us * TG_US;
	line->is_relative = line->unit == TG_UNIT_NONE;
	line->unit = TG_UNIT_NS;
	*scan = ahead;
	return true;
}

/* "ping-1556" and then the ending; an empty one stands for the end of a word. */
static bool take_task(struct tg_scan *scan, const char *ending, struct tg_slice *comm, int64_t *pid)
{
	struct tg_scan ahead = *scan;

	tg_take_spaces(&ahead);

	const char *start = ahead.at;

	for (const char *at = start; at < scan->end && at - start < MAX_TASK_COLUMN; at++) {
		if (*at == '|')
			break;
		ahead.at = at + 1;
		if (*at == '-' && tg_take_decimal(&ahead, INT32_MAX, pid) &&
		    tg_at_word_end(&ahead) && (!*ending || tg_take_token(&ahead, ending))) {
			*comm = tg_between(start, at);
			*scan = ahead;
			return true;
		}
	}
	return false;
}

static bool take_flags(struct tg_scan *scan, struct tg_event *event)
{
	struct tg_scan ahead = *scan;
	struct tg_event flagged = *event;

	tg_take_spaces(&ahead);
	if (!tg_take_flags(&ahead, &flagged) || !tg_take_token(&ahead, "|"))
		return false;
	*event = flagged;
	*scan = ahead;
	return true;
}

/* The column is blank where a function starts, and has a mark before a long duration. */
static bool take_duration(struct tg_scan *scan, int64_t *duration)
{
	struct tg_scan ahead = *scan;

	tg_take_spaces(&ahead);
	ahead.at += tg_is_one_of(tg_peek(&ahead), "+!#*@$");
	tg_take_spaces(&ahead);
	if (tg_take_scaled(&ahead, TG_US, duration) && !tg_take_token(&ahead, "us"))
		return false;
	if (!tg_take_token(&ahead, "|"))
		return false;
	*scan = ahead;
	return true;
}

/* Moves past a comment, which holds a function's name, its caller or its return value. */
static struct tg_scan take_comment(struct tg_scan *scan)
{
	if (!tg_take_token(scan, "/*"))
		return (struct tg_scan){ scan->at, scan->at };

	const char *close = tg_slice_find(tg_rest(*scan), "*/");
	struct tg_scan inside = { scan->at, close ?: scan->end };

	scan->at = close ? close + 2 : scan->end;
	tg_take_spaces(&inside);
	return inside;
}

static bool read_return(const struct tg_parse *parse, struct tg_scan scan)
{
	struct tg_scan comment = take_comment(&scan);
	struct tg_slice symbol;

	parse->event->type = TG_EVENT_RETURN;
	if (tg_take_symbol(&comment, &symbol) && tg_peek(&comment) != '=')
		parse->event->name = tg_function_name(&parse->reader->cache, symbol);
	parse->line->end = scan.at;
	return true;
}

static bool read_entry(const struct tg_parse *parse, struct tg_scan scan, int64_t duration)
{
	struct tg_event *event = parse->event;
	struct tg_slice symbol;

	if (!tg_take_symbol(&scan, &symbol) || !tg_take_arguments(&scan))
		return false;
	if (tg_take_text(&scan, ";"))
		event->call.duration = duration > 0 ? duration : 1;
	else if (!tg_take_token(&scan, "{"))
		return false;
	/* trace-cmd's fgraph:depth option */
	if (tg_take_token(&scan, "("))
		tg_take_through(&scan, ')');

	struct tg_scan comment = take_comment(&scan);

	event->type = TG_EVENT_FUNCTION;
	event->name = tg_event_function(parse, symbol);
	if (tg_take_text(&comment, "<-") && tg_take_symbol(&comment, &symbol))
		event->call.caller = tg_function_name(&parse->reader->cache, symbol);
	parse->line->end = scan.at;
	return true;
}

/* A tracepoint, or else the text of a trace_printk(). */
static bool read_comment(const struct tg_parse *parse, struct tg_scan scan)
{
	struct tg_scan comment = take_comment(&scan);
	bool closed = comment.end < scan.at;

	comment.end = comment.at + tg_trim_end(tg_rest(comment)).length;
	if (!tg_body_read(parse, comment) || parse->event->type == TG_EVENT_FUNCTION) {
		parse->event->type = TG_EVENT_OTHER;
		parse->event->name = tg_cached_name(&parse->reader->cache, TG_SLICE("print"));
		parse->line->free_text = true;
	}
	parse->line->partial = !closed;
	parse->line->detail += closed;
	parse->line->end = scan.at;
	return true;
}

static bool read_call(const struct tg_parse *parse, struct tg_scan scan, int64_t duration)
{
	size_t indentation = tg_take_spaces(&scan);
	struct tg_scan ahead = scan;

	parse->line->dependent = true;
	parse->line->body = scan.at;
	if (tg_take_text(&ahead, "/*"))
		return read_comment(parse, scan);
	if (indentation < 2)
		parse->event->depth = TG_DEPTH_BY_BRACES;
	else if (indentation / 2 < TG_DEPTH_BY_BRACES - 1)
		parse->event->depth = (uint8_t)((indentation + 1) / 2);
	else
		parse->event->depth = TG_DEPTH_BY_BRACES - 1;
	parse->line->detail++;
	if (tg_take_text(&scan, "}"))
		return read_return(parse, scan);
	return read_entry(parse, scan, duration);
}

bool tg_graph_read_call(const struct tg_parse *parse, struct tg_scan scan)
{
	int64_t duration = 0;

	return take_duration(&scan, &duration) && read_call(parse, scan, duration);
}

/* trace-cmd report -R: "func=schedule depth=2", which counts from 0. */
bool tg_graph_read_raw(const struct tg_parse *parse, struct tg_scan scan, bool is_exit)
{
	struct tg_slice symbol;
	int64_t depth;

	if (!tg_take_token(&scan, "func=") || !tg_take_symbol(&scan, &symbol))
		return false;

	const char *field = tg_slice_find(tg_rest(scan), " depth=");

	if (field)
		scan.at = field;
	if (!tg_take_token(&scan, "depth=") ||
	    !tg_take_decimal(&scan, TG_DEPTH_BY_BRACES - 2, &depth))
		return false;
	parse->event->type = is_exit ? TG_EVENT_RETURN : TG_EVENT_FUNCTION;
	parse->event->name = tg_event_function(parse, symbol);
	parse->event->depth = (uint8_t)(depth + 1);
	parse->line->dependent = true;
	parse->line->detail++;
	return true;
}

bool tg_graph_read(const struct tg_parse *parse, struct tg_scan scan)
{
	struct tg_line *line = parse->line;
	struct tg_slice comm;
	int64_t pid, duration = 0;
	bool barred = take_time(&scan, line);
	bool has_cpu = take_relative_time(&scan, line) || take_cpu(&scan, parse->event);

	if (parse->midline && !has_cpu)
		return false;
	line->bare = !has_cpu;
	if (take_task(&scan, "|", &comm, &pid)) {
		tg_set_task(parse, comm, pid);
		barred = true;
	}
	barred |= take_flags(&scan, parse->event);
	/* Arrows stand where an interrupt starts and ends, beside its own functions. */
	if (tg_take_token(&scan, "==========>") || tg_take_token(&scan, "<==========")) {
		tg_take_token(&scan, "|");
		line->kind = TG_LINE_NOTE;
		line->body = line->end = scan.at;
		line->count = 0;
		return has_cpu;
	}
	barred |= take_duration(&scan, &duration);
	/* The call may have been folded into the next line. */
	if (parse->midline && barred && tg_is_blank(scan))
		return true;
	/* Without a bar, only a CPU tells these lines from C. */
	return (barred || (has_cpu && !parse->midline)) && read_call(parse, scan, duration);
}

/* " 3)    <idle>-0    =>   a.out-224" */
bool tg_graph_read_banner(const struct tg_parse *parse, struct tg_scan scan)
{
	struct tg_name_cache *cache = &parse->reader->cache;
	struct tg_slice prev_comm, next_comm;
	int64_t prev_pid, next_pid;

	if (!take_cpu(&scan, parse->event) || !take_task(&scan, "=>", &prev_comm, &prev_pid) ||
	    !take_task(&scan, "", &next_comm, &next_pid))
		return false;
	parse->event->sched_switch = (struct tg_switch){
		.prev_comm =
			tg_slice_is(prev_comm, "<...>") ? NULL : tg_cached_name(cache, prev_comm),
		.next_comm =
			tg_slice_is(next_comm, "<...>") ? NULL : tg_cached_name(cache, next_comm),
		.prev_pid = (int32_t)prev_pid,
		.next_pid = (int32_t)next_pid,
	};
	parse->line->kind = TG_LINE_BANNER;
	parse->line->body = parse->line->end = scan.at;
	return true;
}
