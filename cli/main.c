// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdbool.h>
#include <string.h>

#include "cli/command.h"
#include "core/pattern.h"

static const struct command {
	const char *name;
	int (*main)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "doctor", tg_doctor_main, "Check how well a machine is set up for undisturbed runs" },
	{ "tune", tg_tune_main, "Set CPUs apart, measure what that buys, and undo it" },
	{ "record", tg_record_main, "Trace a program on its CPU, and say what disturbed it" },
	{ "watch", tg_watch_main, "Keep tracing, and save and explain each stall" },
	{ "report", tg_report_main, "Say whether the kernel disturbed the program in a trace" },
	{ "explain", tg_explain_main, "Say what a name from the kernel is, and how to stop it" },
	{ "trim", tg_trim_main, "Cut out the window as a small text file that is safe to post" },
	{ "compare", tg_compare_main, "Explain why run B took longer than run A" },
	{ "skid", tg_skid_main,
	  "Profile a program, and blame the instructions that cost the time" },
	{ "spikes", tg_spikes_main, "Time an empty loop on a CPU, and explain each outlier" },
};

const char *argp_program_version = "tracegap " TG_VERSION;

static void print_usage(FILE *out)
{
	fputs("Usage: tracegap COMMAND [OPTION...]\n"
	      "Find out why a program that is pinned to a CPU sometimes runs slow.\n\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
	fputs("\nExamples:\n"
	      "  sudo tracegap record -c 3 -- ./a.out\n"
	      "  tracegap report trace.txt\n\n"
	      "'tracegap COMMAND --help' lists a command's options.\n",
	      out);
}

static struct tg_error *unknown_command(const char *typed)
{
	const char *nearest = NULL;
	size_t best = 3;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		size_t distance = tg_edit_distance(typed, commands[i].name);

		if (distance < best) {
			best = distance;
			nearest = commands[i].name;
		}
	}
	if (nearest)
		return tg_error(TG_ERR_USAGE, "'%s' is not a command; did you mean '%s'?", typed,
				nearest);
	return tg_error(TG_ERR_USAGE, "'%s' is not a command; 'tracegap --help' lists them", typed);
}

static bool is_option(const char *word, const char *short_form, const char *long_form)
{
	return strcmp(word, short_form) == 0 || strcmp(word, long_form) == 0;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		print_usage(stderr);
		return TG_EXIT_BAD_INPUT;
	}
	if (is_option(argv[1], "-h", "--help") || strcmp(argv[1], "help") == 0) {
		print_usage(stdout);
		return TG_EXIT_DONE;
	}
	if (is_option(argv[1], "-V", "--version")) {
		puts(argp_program_version);
		return TG_EXIT_DONE;
	}

	tg_listen(&tg_stderr_listener);
	argp_err_exit_status = TG_EXIT_BAD_INPUT;
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(argv[1], commands[i].name) == 0) {
			TG_FREE char *name = tg_format("tracegap %s", argv[1]);

			argv[1] = name;
			return commands[i].main(argc - 1, argv + 1);
		}
	}
	return tg_fail(unknown_command(argv[1]), TG_EXIT_BAD_INPUT);
}
