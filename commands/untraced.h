/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `tracegap record` where it may not trace: runs COMMAND anyway, and reports what it may read. */
#pragma once

#include "commands/record.h"

/*
 * refusal is why it may not. *doc stays NULL if COMMAND did not run. Needs tg_signals_hold(), and
 * tg_run_finish() afterwards, whether or not it fails.
 */
struct tg_error *tg_untraced_run(struct tg_record_options *record, const struct tg_error *refusal,
				 struct tg_run *run, struct tg_doc **doc);
