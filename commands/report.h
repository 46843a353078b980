/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From trace files to a written report: all of `report`, and the last step of `record`. */
#pragma once

#include "commands/gate.h"
#include "commands/output.h"
#include "commands/study.h"

struct tg_reporting {
	struct tg_selection selection;
	struct tg_output output;
	int64_t expected; /* or TG_UNKNOWN */
	size_t top; /* as the user gave it, or 0 */
	struct tg_gate gate;
};

#define TG_REPORTING_DEFAULT                                                        \
	((struct tg_reporting){                                                     \
		.selection = { .query = TG_QUERY_DEFAULT, .all_if_several = true }, \
		.output.has_timeline = true,                                        \
		.expected = TG_UNKNOWN })

/* Analyses the selection, as deeply as the format needs. */
struct tg_error *tg_reporting_study(const struct tg_reporting *reporting, struct tg_study **ret);

/* Writes one document on the program or, with --all and in JSON, one for each result. */
struct tg_error *tg_reporting_write(const struct tg_reporting *reporting, struct tg_study *study);

/* Both of those, and then the gate. */
struct tg_error *tg_report_command(const struct tg_reporting *reporting, bool *tripped);
