/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows a child through /proc and getrusage(), which need no privilege and disturb no CPU. */
#pragma once

#include "model/usage.h"

struct tg_usage_watch;

/* Counts from now on, for the recording's pid and all that it starts. It borrows the recording. */
struct tg_usage_watch *tg_usage_watch_create(struct tg_recording *recording);
void tg_usage_watch_destroy(struct tg_usage_watch *watch);
TG_DEFINE_AUTO(tg_usage_watch)

/* A thread's figures go with it, so call this often, and just before the child is reaped. */
void tg_usage_watch_poll(struct tg_usage_watch *watch);

/* Once the child has been reaped. Drops the recording's other CPUs. The watch owns the result. */
const struct tg_usage *tg_usage_watch_stop(struct tg_usage_watch *watch);
