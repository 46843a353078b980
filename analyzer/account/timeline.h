/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Collects a timeline from an analysis. */
#pragma once

#include "analyzer/account/observer.h"
#include "model/timeline.h"

struct tg_collector;

struct tg_collector *tg_collector_create(struct tg_timeline_limits limits);
void tg_collector_destroy(struct tg_collector *collector);
TG_DEFINE_AUTO(tg_collector)

/* For the query of one analysis. */
const struct tg_observer *tg_collector_observer(struct tg_collector *collector);

/* Call it once, after that analysis. The collector owns the timeline, which borrows from both. */
const struct tg_timeline *tg_collector_finish(struct tg_collector *collector);
