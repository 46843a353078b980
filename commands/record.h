/* `tracegap record`: traces a program, saves the trace and reports on it. */
#pragma once

#include "commands/record-stop.h"
#include "commands/repeat.h"
#include "commands/report.h"

struct tg_record_options {
	struct tg_session_options session;
	struct tg_run_options run;
	struct tg_stop_over stop;
	struct tg_instrument_options instruments;
	struct tg_repeat repeat;
	struct tg_reporting reporting;
	char *path;
	const char *report_path;
	char **arguments; /* as typed, after the command's name */
};

#define TG_RECORD_DEFAULT                                                               \
	((struct tg_record_options){ .session = { .functions = true, .senders = true }, \
				     .reporting = TG_REPORTING_DEFAULT,                 \
				     .path = "tracegap.dat" })

/* Returns once COMMAND has ended. *status is what to exit with, unless this fails. */
struct tg_error *tg_record_command(struct tg_record_options *record, int *status);
