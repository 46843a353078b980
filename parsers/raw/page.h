/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The entries of a ring-buffer page, as events/header_event describes them.
 *
 * libtraceevent's kbuffer trusts every length, so it would need this walk in front of it,
 * and it then takes longer than all the rest of an analysis. The tests compare the two.
 */
#pragma once

#include <kbuffer.h>

#include "core/time.h"
#include "parsers/raw/tracing-data.h"

/* So that sums of losses cannot overflow. */
#define TG_RAW_MAX_LOST (INT64_C(1) << 40)

/* Every record starts with its type, flags, preemption count and pid. */
#define TG_RAW_COMMON_SIZE 8
#define TG_RAW_DELTA_BITS 27
/* An absolute time stamp has no room for these bits. */
#define TG_RAW_STAMP_TOP_BITS (UINT64_C(0xf8) << 56)

struct tg_raw_page {
	const uint8_t *next, *end;
	/* The last record, and its time as the kernel stamped it. */
	const uint8_t *record;
	size_t record_size;
	uint64_t stamp;
};

/*
 * Starts at the first entry of a page that has size bytes. False if it claims to be longer: then
 * the page ends early. *missed is how many records were lost before it, or TG_UNKNOWN if some were.
 */
bool tg_raw_page_open(struct tg_raw_page *page, const struct tg_tracing_data *data,
		      const uint8_t *bytes, size_t size, int64_t *missed);

/* Steps to the next record. If there is none, next is end, or points at an entry that is broken. */
static inline bool tg_raw_page_step(struct tg_raw_page *page, bool big_endian)
{
	for (size_t left; (left = (size_t)(page->end - page->next)) >= 4;) {
		uint64_t header = tg_load(page->next, 4, big_endian);
		uint64_t type = big_endian ? header >> TG_RAW_DELTA_BITS : header & 0x1f;
		uint64_t delta = big_endian ? header & ((1 << TG_RAW_DELTA_BITS) - 1) : header >> 5;
		uint64_t length = 4 + 4 * type, start = 4;

		if (!type || type >= KBUFFER_TYPE_PADDING) {
			/* Padding with no time fills the rest of the page. */
			if (type == KBUFFER_TYPE_PADDING && !delta)
				page->next = page->end;
			if (left < 8 || page->next == page->end)
				return false;
			uint64_t word = tg_load(page->next + 4, 4, big_endian);

			start = 8;
			length = type > KBUFFER_TYPE_PADDING ? 8 : 4 + word;
			if (type > KBUFFER_TYPE_PADDING)
				delta |= word << TG_RAW_DELTA_BITS;
		}
		bool is_record = type < KBUFFER_TYPE_PADDING;

		if (length > left || length % 4 ||
		    length < start + (is_record ? TG_RAW_COMMON_SIZE : 0))
			return false;
		if (type == KBUFFER_TYPE_TIME_STAMP)
			page->stamp &= TG_RAW_STAMP_TOP_BITS;
		page->stamp += delta;
		page->record = page->next + start;
		page->record_size = (size_t)(length - start);
		page->next += length;
		if (is_record)
			return true;
	}
	return false;
}
