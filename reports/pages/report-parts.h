/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts that report.c puts together. */
#pragma once

#include "reports/pages/causes.h"
#include "reports/pages/report.h"

struct tg_report {
	struct tg_doc *doc;
	const struct tg_input *input;
	const struct tg_analysis *analysis;
	/* The thread that the words are about. The data is always about the target. */
	const struct tg_result *result, *target;
	const struct tg_report_options *options;
};

/* report-figures.c */
int64_t tg_window_length(const struct tg_result *result);
bool tg_has_times(const struct tg_result *result);
double tg_window_share(const struct tg_result *result, int64_t time);
bool tg_ran_on(const struct tg_result *thread, int cpu);
/* The time of the target's own syscalls and faults. */
int64_t tg_report_own_calls(const struct tg_result *result);
/* The time of whole visits to the kernel that have no name. */
int64_t tg_unnamed_time(const struct tg_result *result);
/* Over the expected time, or TG_UNKNOWN. */
int64_t tg_report_excess(const struct tg_report *report);
/* What share of that the interruptions explain, or NAN. */
double tg_report_explained_share(const struct tg_report *report);
/* Whether so much of the window is unknown that a small loss in the rest means nothing. */
bool tg_is_mostly_unknown(const struct tg_result *result);
/* Whether a wake-up would be late but for the limit that the user gave. */
bool tg_has_tolerated_wakeup(const struct tg_result *result);
enum tg_size tg_report_size(const struct tg_report *report, const struct tg_result *thread);

/* report-verdict.c */
char *tg_report_verdict(const struct tg_report *report);
enum tg_tone tg_report_tone(const struct tg_report *report);

/* report-threads.c */
/* A thread that surely lost much, and clearly more than the report's; or NULL. */
const struct tg_result *tg_report_worse_thread(const struct tg_report *report);
/* That thread, if nobody asked about the target in particular; else the target. */
const struct tg_result *tg_report_subject(const struct tg_report *report);
void tg_report_threads(const struct tg_report *report);

/* report-advice.c */
void tg_report_next_step(const struct tg_report *report);

/* report-evidence.c */
void tg_report_quotes(const struct tg_report *report);
void tg_report_provenance(const struct tg_report *report);

/* report-data.c */
void tg_report_data(const struct tg_report *report, const char *verdict);
