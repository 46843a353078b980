/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `tracegap explain`: says what names are, without a trace. */
#pragma once

#include "commands/output.h"

struct tg_explain_options {
	char *const *names; /* ends in NULL; NULL or "-" reads them out of standard input */
	bool lists; /* print all known names instead */
	struct tg_output output;
};

struct tg_error *tg_explain_command(const struct tg_explain_options *options, bool *knows_any);
