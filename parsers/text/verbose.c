// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Name, pid, CPU, flags, preemption count, index, and the time in three ways:
 *
 *    bash   165   1 9 00000002 00000001 [019d5000] 59.034ms (+0.227ms): BODY
 */
#include "parsers/raw/flag-byte.h"
#include "parsers/text/dialect.h"

static bool take_number(struct tg_scan *scan, int64_t max, int64_t *value)
{
	return tg_take_spaces(scan) && tg_take_decimal(scan, max, value);
}

static bool take_bits(struct tg_scan *scan, uint64_t *value)
{
	return tg_take_spaces(scan) && tg_take_hex(scan, value);
}

/* In brackets are microseconds since the boot or, if the next word has no unit, the clock's ticks.
 */
static bool take_time(struct tg_scan *scan, struct tg_line *line)
{
	uint64_t time;

	if (!tg_take_token(scan, "[") || !tg_take_hex(scan, &time) || !tg_take_text(scan, "] "))
		return false;

	bool is_ticks = !tg_slice_find(tg_take_word(scan), "ms");

	if (time > (uint64_t)(is_ticks ? TG_TIME_MAX : TG_TIME_MAX / TG_US) ||
	    !tg_take_token(scan, "(+") || !tg_take_through(scan, ')') || !tg_take_text(scan, ":"))
		return false;
	line->unit = is_ticks ? TG_UNIT_TICKS : TG_UNIT_NS;
	line->events->time = (int64_t)time * (is_ticks ? 1 : TG_US);
	return true;
}

static bool take_columns(const struct tg_parse *parse, struct tg_slice comm, struct tg_scan *scan)
{
	struct tg_event *event = parse->event;
	int64_t pid, cpu, flags;
	uint64_t count, index;

	if (!take_number(scan, INT32_MAX, &pid) || !take_number(scan, TG_MAX_CPUS - 1, &cpu) ||
	    !take_number(scan, UINT8_MAX, &flags) || !take_bits(scan, &count) ||
	    !take_bits(scan, &index) || !take_time(scan, parse->line))
		return false;
	tg_set_task(parse, comm, pid);
	event->cpu = (int16_t)cpu;
	event->context = tg_context_of_byte((uint8_t)flags);
	event->flags = tg_flags_of_byte((uint8_t)flags);
	event->preempt_depth = count & 0xf;
	return true;
}

bool tg_verbose_read(const struct tg_parse *parse, struct tg_scan scan)
{
	tg_take_spaces(&scan);
	for (const char *start = scan.at;
	     tg_take_word(&scan).length && scan.at - start <= TG_MAX_COMM; tg_take_spaces(&scan)) {
		struct tg_scan body = scan;

		if (take_columns(parse, tg_between(start, scan.at), &body)) {
			parse->line->body = body.at;
			return tg_body_read(parse, body) || parse->midline;
		}
		if (parse->midline)
			break;
	}
	return false;
}
