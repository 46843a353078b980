/* `tracegap compare`: why run B took longer than run A. */
#pragma once

#include "commands/output.h"
#include "commands/study.h"

struct tg_compare_options {
	char *paths[2];
	struct tg_selection selections[2]; /* their files are not used */
	struct tg_output output;
	bool redact;
};

struct tg_error *tg_compare_command(const struct tg_compare_options *options);
