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

static int hex_digit(char byte)
{
	if (tg_is_digit(byte))
		return byte - '0';
	return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'f' ? (byte | 0x20) - 'a' + 10 : -1;
}

bool tg_take_hex(struct tg_scan *scan, uint64_t *value)
{
	struct tg_scan ahead = *scan;
	uint64_t sum = 0;
	int digits = 0;

	tg_take_text(&ahead, "0x");
	for (; digits < 16 && hex_digit(tg_peek(&ahead)) >= 0; digits++)
		sum = sum << 4 | (uint64_t)hex_digit(*ahead.at++);
	if (!digits || tg_is_identifier(tg_peek(&ahead)))
		return false;
	*scan = ahead;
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
	const char *start = scan->at;

	if (!tg_is_identifier(tg_peek(scan)) && tg_peek(scan) != '.')
		return false;
	while (tg_is_identifier(tg_peek(scan)) || tg_is_one_of(tg_peek(scan), ".$+/"))
		scan->at++;
	*symbol = tg_between(start, scan->at);
	take_module(scan);
	take_address(scan);
	return true;
}
