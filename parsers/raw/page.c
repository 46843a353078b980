// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/raw/page.h"

#include <sys/param.h>

/* The commit word of a page: how many bytes it holds, and whether records before it were lost. */
#define COMMIT_SIZE_MASK ((1U << 27) - 1)
#define MISSED_STORED (1U << 30)
#define MISSED_EVENTS (1U << 31)

bool tg_raw_page_open(struct tg_raw_page *page, const struct tg_tracing_data *data,
		      const uint8_t *bytes, size_t size, int64_t *missed)
{
	size_t width = data->long_size, header = 8 + width;

	*page = (struct tg_raw_page){ 0 };
	*missed = 0;
	if (size < header)
		return false;
	uint64_t commit = tg_load(bytes + 8, width, data->big_endian);
	size_t used = header + (commit & COMMIT_SIZE_MASK);

	if (commit & MISSED_EVENTS) {
		bool counted = commit & MISSED_STORED && used + width <= size;
		uint64_t count = counted ? tg_load(bytes + used, width, data->big_endian) : 0;

		*missed = count && count <= TG_RAW_MAX_LOST ? (int64_t)count : TG_UNKNOWN;
	}
	*page = (struct tg_raw_page){ bytes + header, bytes + MIN(used, size),
				      .stamp = tg_load(bytes, 8, data->big_endian) };
	return used <= size;
}
