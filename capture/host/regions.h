/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The recorder's side of tracegap.h: shared memory in which COMMAND logs its regions. */
#pragma once

#include "model/recording.h"

struct tg_region_log;

/* Serves any number of runs, one at a time. */
struct tg_error *tg_region_log_create(struct tg_region_log **ret);
void tg_region_log_destroy(struct tg_region_log *log);
TG_DEFINE_AUTO(tg_region_log)

/* In the child, before exec: lets COMMAND find the log. */
struct tg_error *tg_region_log_offer(const struct tg_region_log *log);

/* Moves the regions that lie within the recording into it, and empties the log. */
void tg_region_log_collect(struct tg_region_log *log, struct tg_recording *recording);

/* In place of that, for a watch: from now on the log also takes tracegap_incident(). */
void tg_region_log_watch(struct tg_region_log *log);

/*
 * While COMMAND runs: takes out each region that has ended, and makes room for as many again. One
 * for tracegap_incident() has no length.
 */
void tg_region_log_take(struct tg_region_log *log,
			void (*visit)(void *context, const struct tg_region *region,
				      bool is_incident),
			void *context);
