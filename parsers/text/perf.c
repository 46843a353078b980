// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * perf script: tracepoints and samples, each with an optional call chain below it.
 *
 *    a.out   177 [003]     9.458781: exceptions:page_fault_user: address=0x2170b4d8 ...
 *    perf  7496/7496  [003] 264874.155353:    1001001 cpu-clock:
 *            ffffffff810d47be smp_call_function_single ([kernel.kallsyms])
 */
#include "parsers/text/dialect.h"

#define MAX_EVENT_NAME 128

/* "177", "170/177", or -1 for a task that has exited. */
static bool take_thread(struct tg_scan *scan, int64_t *tgid, int64_t *tid)
{
	*tgid = 0;
	if (!tg_take_integer(scan, tid))
		return false;
	if (tg_take_text(scan, "/")) {
		*tgid = *tid > 0 && *tid <= INT32_MAX ? *tid : 0;
		if (!tg_take_integer(scan, tid))
			return false;
	}
	return *tid >= TG_NO_PID && *tid <= INT32_MAX && tg_take_spaces(scan);
}

static bool take_columns(const struct tg_parse *parse, struct tg_scan *scan)
{
	const char *start = scan->at;

	for (;;) {
		struct tg_slice comm = tg_between(start, scan->at);
		int64_t tgid, tid;

		tg_take_spaces(scan);

		struct tg_scan ahead = *scan;

		parse->event->cpu = TG_NO_CPU;
		if (comm.length && take_thread(&ahead, &tgid, &tid) &&
		    (!tg_take_cpu(&ahead, parse->event) || tg_take_spaces(&ahead)) &&
		    tg_take_timestamp(&ahead, parse->line) && parse->line->unit == TG_UNIT_NS) {
			/* A name that perf does not know is ":177". */
			comm.length *= comm.text[0] != ':';
			tg_set_task(parse, comm, tid);
			parse->event->tgid = (int32_t)tgid;
			*scan = ahead;
			return true;
		}
		if ((comm.length && parse->midline) || !tg_take_word(scan).length ||
		    scan->at - start > TG_MAX_COMM)
			return false;
	}
}

/* What follows the colon in "cycles:ppp". */
static bool is_modifiers(struct tg_scan scan)
{
	while (tg_is_one_of(tg_peek(&scan), "ukhIGHpPSDWebR"))
		scan.at++;
	return scan.at == scan.end;
}

static bool read_loss(const struct tg_parse *parse, struct tg_scan scan)
{
	parse->event->type = TG_EVENT_LOST;
	parse->event->lost = TG_UNKNOWN;
	if (tg_take_token(&scan, "lost "))
		tg_take_decimal(&scan, TG_TIME_MAX, &parse->event->lost);
	parse->line->kind = TG_LINE_LOST;
	return true;
}

bool tg_perf_read(const struct tg_parse *parse, struct tg_scan scan)
{
	struct tg_line *line = parse->line;
	int64_t period;

	tg_take_spaces(&scan);
	if (!take_columns(parse, &scan))
		return false;
	line->body = scan.at;
	tg_take_spaces(&scan);
	/* The rest may have been folded into the next line. */
	if (parse->midline && parse->event->cpu != TG_NO_CPU)
		return true;
	if (tg_take_text(&scan, "PERF_RECORD_LOST"))
		return read_loss(parse, scan);

	struct tg_scan ahead = scan;
	bool sampled = tg_take_decimal(&ahead, INT64_MAX, &period) && tg_take_spaces(&ahead);

	if (sampled)
		scan = ahead;

	struct tg_slice word = tg_take_word(&scan);

	if (word.length < 2 || word.length > MAX_EVENT_NAME || word.text[--word.length] != ':')
		return false;

	struct tg_scan name = tg_scan_of(word);

	/* memo.h is for ftrace's bodies only. */
	line->digits.length = 0;
	if (tg_take_through(&name, ':') && !is_modifiers(name))
		return tg_body_read_named(
			parse, tg_cached_name(&parse->reader->cache, tg_rest(name)), scan);
	parse->event->type = TG_EVENT_SAMPLE;
	parse->event->name = tg_cached_name(&parse->reader->cache, word);
	line->detail++;
	return sampled || !parse->midline;
}

/* "ffffffff810d47be smp_call_function_single+0xce ([kernel.kallsyms])"; user frames get no name. */
bool tg_perf_read_frame(const struct tg_parse *parse, struct tg_scan scan)
{
	struct tg_slice rest = tg_trim_end(tg_rest(scan));
	uint64_t address;

	tg_take_spaces(&scan);
	if (!tg_take_hex(&scan, &address) || !tg_take_spaces(&scan) || tg_peek(&scan) == '(')
		return false;

	bool has_object = rest.text[rest.length - 1] == ')' && tg_slice_find(rest, " (");

	if (!has_object && rest.text[0] != '\t')
		return false;
	if (address >> 63 || tg_slice_find(rest, "([kernel"))
		parse->event->name = tg_function_name(&parse->reader->cache, tg_rest(scan));
	parse->line->kind = TG_LINE_FRAME;
	return true;
}
