/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Performance counters of one run, whether tracegap counted them or perf stat did. */
#pragma once

#include <stdbool.h>

#include "core/time.h"

/* Counters that tracegap gives a meaning, by perf's names. The first four are nanoseconds. */
#define TG_ELAPSED "duration_time"
#define TG_TASK_CLOCK "task-clock"
#define TG_USER_TIME "user_time"
#define TG_SYSTEM_TIME "system_time"
#define TG_CYCLES "cycles"
#define TG_REF_CYCLES "ref-cycles"
#define TG_INSTRUCTIONS "instructions"
#define TG_FAULTS "page-faults"
#define TG_SWITCHES "context-switches"
#define TG_TSC "tsc"
#define TG_SMI "smi"

#define TG_MAX_COUNTERS 1024

/* The privilege levels that a count covers. */
enum tg_mode {
	TG_MODE_ALL,
	TG_MODE_USER,
	TG_MODE_KERNEL,
	TG_MODES,
};

struct tg_counter {
	char *name; /* as tg_counter_name() gives it */
	/* Scaled up to the whole run; TG_UNKNOWN for a mode that was not counted. */
	int64_t value[TG_MODES];
	/* The least share of the run that one of the values really covers. */
	double coverage;
};

struct tg_counters {
	struct tg_counter *items;
	size_t count;
	/* Sentences on what could not be counted, and why. */
	char **notes;
	size_t note_count;
	/* They are of whole CPUs, whose clocks run on while the task sleeps. */
	bool system_wide;
	/* The standard error that perf stat -r gives, as a share of the elapsed time; or 0. */
	double elapsed_error;
};

void tg_counters_destroy(struct tg_counters *counters);
TG_DEFINE_AUTO(tg_counters)

/*
 * Drops the PMU and the modifiers from an event as perf or libpfm4 spells it, and resolves
 * aliases: "cpu_core/cpu-cycles/u" gives "cycles" and TG_MODE_USER. The caller frees it.
 */
char *tg_counter_name(const char *spelling, enum tg_mode *mode);

/* Whether the counter is a time, and so no candidate to explain one. */
bool tg_counter_is_time(const char *name);

/* Whether it is a time, cycles or instructions: what a ledger is made from. */
bool tg_counter_is_basic(const char *name);

/* Stores one mode's value, and works out the third mode once two are known. */
void tg_counters_set(struct tg_counters *counters, const char *name, enum tg_mode mode,
		     int64_t value, double coverage);

/* Takes over the sentence. */
void tg_counters_note(struct tg_counters *counters, char *sentence);

/* These accept NULL for counters, and give NULL or TG_UNKNOWN for what was not counted. */
const struct tg_counter *tg_counters_find(const struct tg_counters *counters, const char *name);
int64_t tg_counters_get(const struct tg_counters *counters, const char *name, enum tg_mode mode);

/* The widest mode that was counted. */
enum tg_mode tg_counter_mode(const struct tg_counter *counter);
