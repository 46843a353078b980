/* SPDX-License-Identifier: GPL-2.0-or-later */
/* watch --trigger: from a function's name to its uprobes. */
#pragma once

#include "analyzer/incident/detector.h"
#include "capture/ftrace/run.h"

#define TG_MAX_TRIGGERS 16

/* [FILE:]FUNCTION[:DURATION] */
struct tg_trigger_spec {
	char file[PATH_MAX]; /* empty for the program's */
	char function[512];
	int64_t limit; /* 0 if each call counts */
};

struct tg_error *tg_trigger_parse(const char *typed, struct tg_trigger_spec *spec);

/* The nth of one list goes with the nth of the other. Start from all zero. */
struct tg_triggers {
	struct tg_uprobe *uprobes;
	struct tg_call_trigger *calls;
	size_t count;
};

/* After tg_tracee_find(). */
struct tg_error *tg_triggers_add(struct tg_triggers *triggers, const struct tg_trigger_spec *spec,
				 const struct tg_run_options *run);
void tg_triggers_deinit(struct tg_triggers *triggers);
