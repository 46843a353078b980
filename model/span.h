/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A stretch of time, from start up to end. */
#pragma once

#include <stdbool.h>

#include "core/time.h"

struct tg_span {
	int64_t start, end;
};

/* The part of span inside bounds. It ends before it starts if there is none. */
static inline struct tg_span tg_span_clip(struct tg_span span, struct tg_span bounds)
{
	return (struct tg_span){ span.start > bounds.start ? span.start : bounds.start,
				 span.end < bounds.end ? span.end : bounds.end };
}

static inline int64_t tg_span_length(struct tg_span span)
{
	return span.end > span.start ? span.end - span.start : 0;
}

static inline bool tg_span_has(struct tg_span span, int64_t time)
{
	return time >= span.start && time < span.end;
}
