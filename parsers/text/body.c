// SPDX-License-Identifier: GPL-2.0-or-later
/* What follows ftrace's columns: a function, a tracepoint, a stack trace or a tracer's sample. */
#include "parsers/text/dialect.h"

#define MAX_SYSCALL_NAME 48

const struct tg_name *tg_event_function(const struct tg_parse *parse, struct tg_slice symbol)
{
	struct tg_name_cache *cache = &parse->reader->cache;

	return tg_function_name(cache, symbol) ?:
						 tg_cached_name(cache, TG_SLICE(TG_UNKNOWN_FUNCTION));
}

static bool set_event(const struct tg_parse *parse, enum tg_event_type type, struct tg_slice name)
{
	parse->event->type = (uint8_t)type;
	parse->event->name = tg_cached_name(&parse->reader->cache, name);
	parse->line->dependent |= type == TG_EVENT_STACK || type == TG_EVENT_USER_STACK;
	parse->line->detail++;
	return true;
}

/* The kernel writes "<-caller" and trace-cmd "<-- caller"; a remark may start with "<-" too. */
static bool take_caller(const struct tg_parse *parse, struct tg_scan *scan)
{
	struct tg_scan ahead = *scan;
	struct tg_slice caller;

	if (!tg_take_token(&ahead, "<-- ") && !tg_take_token(&ahead, "<-") &&
	    !tg_take_token(&ahead, "parent_ip="))
		return false;
	/* A return address that a kretprobe replaced: "[unknown/kretprobe'd]". */
	if (tg_peek(&ahead) == '[')
		caller = tg_take_word(&ahead);
	else if (!tg_take_symbol(&ahead, &caller))
		return false;
	parse->event->call.caller = tg_function_name(&parse->reader->cache, caller);
	parse->line->detail++;
	*scan = ahead;
	return true;
}

/* scan is past the function's own name. */
static bool read_function(const struct tg_parse *parse, struct tg_slice symbol, struct tg_scan scan,
			  bool labelled)
{
	if (tg_peek(&scan) == '(' && !tg_take_arguments(&scan))
		return false;
	if (!take_caller(parse, &scan) && !labelled) {
		/* One word is a function under noprint-parent, or a line that was cut short. */
		if (parse->line->bare || !tg_is_blank(scan))
			return false;
		parse->line->partial = true;
	}
	if (tg_take_token(&scan, "(repeats:"))
		tg_take_through(&scan, ')');
	parse->event->type = TG_EVENT_FUNCTION;
	parse->event->name = tg_event_function(parse, symbol);
	parse->line->detail++;
	parse->line->end = scan.at;
	return true;
}

/* The kernel writes "sys_close(fd: 4)" for sys_enter_close, and "sys_close -> 0x0" for its exit. */
static bool read_syscall(const struct tg_parse *parse, struct tg_slice symbol, struct tg_scan scan)
{
	char name[sizeof("sys_enter_") + MAX_SYSCALL_NAME];
	struct tg_scan call = tg_scan_of(symbol);
	bool entry = tg_peek(&scan) == '(';

	if (!tg_take_text(&call, "sys_") || symbol.length > MAX_SYSCALL_NAME ||
	    !(entry || tg_take_token(&scan, "->")))
		return false;

	char *end = stpcpy(name, entry ? "sys_enter_" : "sys_exit_");

	end = mempcpy(end, call.at, tg_rest(call).length);
	tg_fields_read(parse, tg_cached_name(&parse->reader->cache, tg_between(name, end)), scan);
	parse->line->detail++;
	return true;
}

static bool is_free_text(struct tg_slice name)
{
	return tg_slice_is(name, "tracing_mark_write") || tg_slice_is(name, "print") ||
	       tg_slice_is(name, "bprint") || tg_slice_is(name, "bputs");
}

/* trace-cmd and perf print the tracers' own records as they do tracepoints. */
bool tg_body_read_named(const struct tg_parse *parse, const struct tg_name *event,
			struct tg_scan scan)
{
	struct tg_slice name = { event->text, event->length }, symbol;

	if (tg_slice_is(name, "function")) {
		if (strcmp(parse->line->format, TG_FORMAT_FTRACE) == 0)
			parse->line->format = TG_FORMAT_TRACE_CMD;
		tg_take_spaces(&scan);
		if (scan.at == scan.end) {
			parse->event->name = tg_event_function(parse, tg_rest(scan));
			parse->line->partial = true;
			return true;
		}
		tg_take_text(&scan, "ip=");
		return tg_take_symbol(&scan, &symbol) && read_function(parse, symbol, scan, true);
	}
	if (tg_slice_is(name, "funcgraph_entry") || tg_slice_is(name, "funcgraph_exit"))
		return tg_graph_read_call(parse, scan) ||
		       tg_graph_read_raw(parse, scan, tg_slice_is(name, "funcgraph_exit"));
	if (tg_slice_is(name, "kernel_stack"))
		return set_event(parse, TG_EVENT_STACK, name);
	if (tg_slice_is(name, "user_stack"))
		return set_event(parse, TG_EVENT_USER_STACK, name);
	parse->line->free_text = is_free_text(name);
	tg_fields_read(parse, event, scan);
	return true;
}

static bool read_fields(const struct tg_parse *parse, struct tg_slice name, struct tg_scan scan)
{
	tg_fields_read(parse, tg_cached_name(&parse->reader->cache, name), scan);
	return true;
}

/* Bodies that do not start with a name. */
static bool read_nameless(const struct tg_parse *parse, struct tg_scan scan)
{
	struct tg_scan ahead = scan;
	int64_t number;

	if (tg_take_text(&ahead, "<stack trace>"))
		return set_event(parse, TG_EVENT_STACK, TG_SLICE("kernel_stack"));
	if (tg_take_text(&ahead, "<user stack trace>"))
		return set_event(parse, TG_EVENT_USER_STACK, TG_SLICE("user_stack"));
	if (tg_take_text(&ahead, "Unknown type ") || tg_take_text(&ahead, "UNKNOWN TYPE ") ||
	    tg_take_text(&ahead, "[UNKNOWN "))
		return set_event(parse, TG_EVENT_OTHER, TG_SLICE("unknown"));

	bool numbered = tg_take_text(&ahead, "#");

	if (parse->line->bare || !tg_take_decimal(&ahead, INT64_MAX, &number))
		return false;
	if (numbered && tg_take_token(&ahead, "inner/outer"))
		return read_fields(parse, TG_SLICE("hwlat"), scan);
	if (numbered)
		return tg_take_token(&ahead, "context") &&
		       read_fields(parse, TG_SLICE("timerlat"), scan);
	/* The wakeup tracers: "0:120:R   + [003]  2389: 94:R sleep", and the same with "==>". */
	if (tg_take_text(&ahead, ":") && tg_slice_find(tg_rest(ahead), " ["))
		return read_fields(parse,
				   tg_slice_find(tg_rest(ahead), "+ [") ?
					   TG_SLICE("wakeup") :
					   TG_SLICE("context_switch"),
				   scan);
	/* osnoise's table starts with the run time and the noise. */
	return tg_take_spaces(&ahead) && tg_take_decimal(&ahead, INT64_MAX, &number) &&
	       set_event(parse, TG_EVENT_SAMPLE, TG_SLICE("osnoise"));
}

bool tg_body_read(const struct tg_parse *parse, struct tg_scan scan)
{
	struct tg_slice symbol;

	/* trace-cmd report --ts-diff */
	if (tg_take_token(&scan, "(+"))
		tg_take_through(&scan, ')');
	tg_take_spaces(&scan);
	if (!tg_is_letter(tg_peek(&scan)) || tg_peek(&scan) == 'U') {
		if (read_nameless(parse, scan))
			return true;
	}
	if (!tg_take_symbol(&scan, &symbol))
		return false;
	if (tg_take_text(&scan, ":")) {
		/* trace_printk() has its function, or a bare address, in the place of the name. */
		const struct tg_name *name = tg_event_function(parse, symbol);

		return tg_at_word_end(&scan) && tg_body_read_named(parse, name, scan);
	}
	if (!tg_slice_find(tg_rest(scan), " <-") && read_syscall(parse, symbol, scan))
		return true;
	return read_function(parse, symbol, scan, false);
}

/* " => function", or in a user stack " =>  <00007f3a5c2e1d47>" and trace-cmd's "=> (7f3a...)". */
bool tg_body_read_frame(const struct tg_parse *parse, struct tg_scan scan)
{
	struct tg_slice symbol;

	if (!tg_take_token(&scan, "=>") || !tg_take_spaces(&scan))
		return false;

	struct tg_scan address = scan;

	if (tg_take_symbol(&scan, &symbol))
		parse->event->name = tg_function_name(&parse->reader->cache, symbol);
	if (!tg_take_through(&address, '<'))
		tg_take_through(&address, '(');
	tg_take_hex(&address, &parse->event->user_address);
	parse->line->kind = TG_LINE_FRAME;
	return true;
}
