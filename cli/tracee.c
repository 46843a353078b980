// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/tracee.h"

#include "cli/record.h"

enum {
	OPTION_BUFFER_SIZE = 256,
	OPTION_CGROUP,
	OPTION_GENTLE,
	OPTION_NO_ASLR,
	OPTION_NO_FUNCTIONS,
	OPTION_NO_PIN,
	OPTION_NO_SENDERS,
	OPTION_RT,
	OPTION_STACKS,
	OPTION_SYSCALL_SITES,
	OPTION_UNIT,
	OPTION_USER,
};

static const struct argp_option options[] = {
	{ .doc = "What to watch:", .group = 1 },
	{ "cpu", 'c', "CPUS", 0, "These CPUs, such as 3 or 2,4-7 (default: follow the program)" },
	{ "pid", 'p', "PID", 0, "This running process and its children" },
	{ "cgroup", OPTION_CGROUP, "PATH", 0, "The processes in and below this cgroup" },
	{ "unit", OPTION_UNIT, "NAME", 0, "The processes of this systemd unit" },
	{ .doc = "How to run COMMAND:", .group = 2 },
	{ "no-pin", OPTION_NO_PIN, NULL, 0, "Not pinned to the CPUs of -c" },
	{ "rt", OPTION_RT, "PRIO", 0, "As SCHED_FIFO at this priority (1-99)" },
	{ "no-aslr", OPTION_NO_ASLR, NULL, 0, "Without address randomization" },
	{ "user", OPTION_USER, "NAME", 0, "As this user" },
	{ .doc = "What to trace:", .group = 3 },
	{ "gentle", OPTION_GENTLE, NULL, 0,
	  "Only the scheduler and interrupts: the least patching and slowdown" },
	{ "no-functions", OPTION_NO_FUNCTIONS, NULL, 0,
	  "Events only, as without -c: less detail, truer durations" },
	{ "no-senders", OPTION_NO_SENDERS, NULL, 0, "Nothing on the CPUs outside -c" },
	{ "stacks", OPTION_STACKS, NULL, 0,
	  "Also the kernel and user stack wherever a task blocks" },
	{ "syscall-sites", OPTION_SYSCALL_SITES, NULL, 0,
	  "Also where each syscall is made; slows every kernel entry" },
	{ "buffer-size", OPTION_BUFFER_SIZE, "SIZE", 0,
	  "The kernel's buffer for each CPU, such as 64M" },
	{},
};

static void check_usage(struct argp_state *state, const struct tg_tracee *tracee)
{
	const struct tg_child_options *command = &tracee->run.command;

	if (!tg_tracee_is_program(tracee) && !tg_cpuset_count(&tracee->session.cpus))
		argp_error(state, "say what to trace: a COMMAND, -p PID, --cgroup PATH or --unit "
				  "NAME, or which CPUs, as in -c 3");
	if (command->argv && tracee->run.pid)
		argp_error(state, "give a COMMAND or -p, not both");
	if (!!command->argv + !!tracee->run.pid + !!tracee->cgroup + !!tracee->unit > 1)
		argp_error(state, "give only one of COMMAND, -p, --cgroup and --unit");
	if (!command->argv && (command->rt_priority || command->no_aslr || command->user))
		argp_error(state, "--rt, --no-aslr and --user need a COMMAND");
	if (tracee->session.gentle && tracee->session.user_stacks)
		argp_error(state, "--gentle traces no syscalls, so it excludes --syscall-sites");
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct tg_tracee *tracee = state->input;

	switch (key) {
	case 'c':
		tg_check_option(state, "-c", tg_cpuset_parse_list(arg, &tracee->session.cpus));
		if (!tg_cpuset_count(&tracee->session.cpus))
			argp_error(state, "-c: say which CPUs to trace, as in -c 3");
		break;
	case 'p':
		tracee->run.pid = (pid_t)tg_option_integer(state, "-p", arg, 1, TG_MAX_PID);
		break;
	case OPTION_CGROUP:
		if (!*arg)
			argp_error(state, "--cgroup: the path is empty; the root is /");
		tracee->cgroup = arg;
		break;
	case OPTION_UNIT:
		tracee->unit = arg;
		break;
	case OPTION_NO_PIN:
		tracee->no_pin = true;
		break;
	case OPTION_GENTLE:
		tracee->session.gentle = true;
		break;
	case OPTION_STACKS:
		tracee->session.stacks = true;
		break;
	case OPTION_RT:
		tracee->run.command.rt_priority = (int)tg_option_integer(state, "--rt", arg, 1, 99);
		break;
	case OPTION_NO_ASLR:
		tracee->run.command.no_aslr = true;
		break;
	case OPTION_USER:
		tracee->run.command.user = arg;
		break;
	case OPTION_NO_FUNCTIONS:
		tracee->session.functions = false;
		break;
	case OPTION_NO_SENDERS:
		tracee->session.senders = tracee->session.others = false;
		break;
	case OPTION_SYSCALL_SITES:
		tracee->session.user_stacks = true;
		break;
	case OPTION_BUFFER_SIZE:
		tracee->session.buffer_kb = tg_option_kb(state, "--buffer-size", arg);
		break;
	case ARGP_KEY_ARGS:
		tracee->run.command.argv = state->argv + state->next;
		break;
	case ARGP_KEY_END:
		check_usage(state, tracee);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

const struct argp tg_tracee_argp = { .options = options, .parser = parse_option };
