/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `tracegap watch`: keeps tracing, and saves and explains each incident. */
#pragma once

#include "commands/tracee.h"
#include "commands/watch/save.h"
#include "commands/watch/trigger.h"

struct tg_watch_options {
	struct tg_tracee tracee;
	int64_t limit_ns; /* 0 if only triggers count */
	unsigned int only; /* as the triggers of struct tg_detector_options */
	struct tg_trigger_spec triggers[TG_MAX_TRIGGERS];
	size_t trigger_count;
	struct tg_save_options save;
	int64_t history_bytes;
	int64_t per_minute;
	const char *hook, *metrics_path;
	char **arguments; /* as typed, after the command's name */
};

#define TG_WATCH_DEFAULT                                                         \
	((struct tg_watch_options){                                              \
		.tracee.session = { .senders = true, .others = true },           \
		.only = TG_TIMED_TRIGGERS,                                       \
		.save = { { "tracegap-incidents", 100, 256 << 20 }, TG_SECOND }, \
		.history_bytes = 16 << 20,                                       \
		.per_minute = 20 })

/* Returns once COMMAND has ended. *status is what to exit with, unless this fails. */
struct tg_error *tg_watch_command(struct tg_watch_options *options, int *status);
