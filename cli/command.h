/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the commands share: their shape, their exit codes and how they complain. */
#pragma once

#include <argp.h>
#include <stdint.h>

#include "commands/messages.h"
#include "core/error.h"

enum tg_exit {
	TG_EXIT_DONE = 0,
	TG_EXIT_OVER = 1, /* report --fail-over tripped */
	TG_EXIT_BAD_INPUT = 2,
	TG_EXIT_UNCLEAR = 3, /* compare --fail-over cannot tell */
	TG_EXIT_OWN_FAILURE = 125, /* in a command that otherwise exits as COMMAND does */
};

/* Each takes "tracegap NAME" as argv[0], and returns the exit status. */
int tg_compare_main(int argc, char **argv);
int tg_doctor_main(int argc, char **argv);
int tg_explain_main(int argc, char **argv);
int tg_record_main(int argc, char **argv);
int tg_report_main(int argc, char **argv);
int tg_skid_main(int argc, char **argv);
int tg_spikes_main(int argc, char **argv);
int tg_trim_main(int argc, char **argv);
int tg_tune_main(int argc, char **argv);
int tg_watch_main(int argc, char **argv);

/* Prints messages, with bytes that could drive a terminal escaped, and draws a progress bar. */
extern const struct tg_listener tg_stderr_listener;

/* Prints and destroys the error, and returns status. */
int tg_fail(struct tg_error *error, int status);

/* In an argp parser: if the value of option was bad, says why and exits as for bad usage. */
void tg_check_option(struct argp_state *state, const char *option, struct tg_error *error);

/* In an argp parser: these return the value, or exit as for bad usage. */
int64_t tg_option_integer(struct argp_state *state, const char *option, const char *text,
			  int64_t min, int64_t max);
int64_t tg_option_duration(struct argp_state *state, const char *option, const char *text);
int64_t tg_option_kb(struct argp_state *state, const char *option, const char *text);
double tg_option_share(struct argp_state *state, const char *option, const char *text);
