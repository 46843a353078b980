// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/text/scan.h"

struct tg_slice tg_take_line(struct tg_scan *scan)
{
	struct tg_slice line = tg_rest(*scan);

	if (tg_take_through(scan, '\n'))
		line = tg_between(line.text, scan->at - 1);
	else
		scan->at = scan->end;
	while (line.length && line.text[line.length - 1] == '\r')
		line.length--;
	return line;
}

bool tg_take_hex(struct tg_scan *scan, uint64_t *value)
{
	struct tg_scan digits = *scan;
	uint64_t sum;

	tg_take_text(&digits, "0x");

	struct tg_scan rest = { tg_read_hex(digits.at, digits.end, &sum), digits.end };

	if (rest.at == digits.at || tg_is_identifier(tg_peek(&rest)))
		return false;
	*scan = rest;
	*value = sum;
	return true;
}

bool tg_take_integer(struct tg_scan *scan, int64_t *value)
{
	struct tg_scan ahead = *scan;
	uint64_t bits;

	if (tg_take_text(&ahead, "0x")) {
		if (!tg_take_hex(scan, &bits))
			return false;
		*value = (int64_t)bits;
		return true;
	}
	bool negative = tg_take_text(&ahead, "-");

	if (!tg_take_decimal(&ahead, INT64_MAX, value))
		return false;
	if (negative)
		*value = -*value;
	*scan = ahead;
	return true;
}

bool tg_take_scaled(struct tg_scan *scan, int64_t scale, int64_t *value)
{
	int64_t whole;

	if (!tg_take_decimal(scan, TG_TIME_MAX / scale - 1, &whole))
		return false;
	*value = whole * scale;
	if (tg_take_text(scan, ".")) {
		for (; tg_is_digit(tg_peek(scan)); scan->at++) {
			scale /= 10;
			*value += (*scan->at - '0') * scale;
		}
	}
	return true;
}

bool tg_take_arguments(struct tg_scan *scan)
{
	size_t depth = 0;

	if (tg_peek(scan) != '(')
		return false;
	for (const char *at = scan->at; at < scan->end; at++) {
		depth += *at == '(';
		if (*at == ')' && !--depth) {
			scan->at = at + 1;
			return true;
		}
	}
	return false;
}

static void take_module(struct tg_scan *scan)
{
	struct tg_scan ahead = *scan;

	if (!tg_take_text(&ahead, " ["))
		return;
	while (tg_is_identifier(tg_peek(&ahead)) || tg_peek(&ahead) == '-')
		ahead.at++;
	if (tg_take_text(&ahead, "]"))
		*scan = ahead;
}

static void take_address(struct tg_scan *scan)
{
	struct tg_scan ahead = *scan;
	uint64_t address;

	if (tg_take_text(&ahead, " <") && tg_take_hex(&ahead, &address) &&
	    tg_take_text(&ahead, ">"))
		*scan = ahead;
}

bool tg_take_symbol(struct tg_scan *scan, struct tg_slice *symbol)
{
	const char *at = scan->at;

	if (!tg_is_identifier(tg_peek(scan)) && tg_peek(scan) != '.')
		return false;
	while (at < scan->end && tg_byte_classes(*at) & TG_BYTE_SYMBOL)
		at++;
	*symbol = tg_between(scan->at, at);
	scan->at = at;
	take_module(scan);
	take_address(scan);
	return true;
}
