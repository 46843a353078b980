/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `tracegap record`: traces a program, saves the trace and reports on it. */
#pragma once

#include "commands/record-stop.h"
#include "commands/repeat.h"
#include "commands/report.h"
#include "commands/tracee.h"

struct tg_record_options {
	struct tg_tracee tracee;
	struct tg_stop_over stop;
	struct tg_instrument_options instruments;
	struct tg_repeat repeat;
	struct tg_reporting reporting;
	char *path;
	const char *report_path;
	char *const *arguments; /* as typed, after the command's name */
};

#define TG_RECORD_DEFAULT                                               \
	((struct tg_record_options){ .tracee = TG_TRACEE_DEFAULT,       \
				     .reporting = TG_REPORTING_DEFAULT, \
				     .path = "tracegap.dat" })

/* Returns once COMMAND has ended. *status is what to exit with, unless this fails. */
struct tg_error *tg_record_command(struct tg_record_options *record, int *status);

/*
 * Only runs COMMAND and saves the trace, as often as a process likes. *status is COMMAND's, or that
 * of a signal which stopped the run. Needs tg_signals_hold().
 */
struct tg_error *tg_record_capture(struct tg_record_options *record, int *status);
