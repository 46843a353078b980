/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a line leaves to those before it: its task and, in function_graph, its caller. */
#pragma once

#include "parsers/text/chunk.h"

struct tg_nesting;

struct tg_nesting *tg_nesting_create(void);
void tg_nesting_destroy(struct tg_nesting *nesting);

/* Takes every record and banner in order, and completes it. */
void tg_nesting_follow(struct tg_nesting *nesting, struct tg_event *event);

/* A chunk's first switch on a CPU also names the task of the lines above it. Call this first. */
void tg_nesting_look_ahead(struct tg_nesting *nesting, const struct tg_chunk *chunk);

bool tg_nesting_has_stand_ins(const struct tg_nesting *nesting);

/* Lines are missing here, on one CPU or with TG_NO_CPU on all. */
void tg_nesting_interrupt(struct tg_nesting *nesting, int cpu);
