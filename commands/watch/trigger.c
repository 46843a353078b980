// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/watch/trigger.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "capture/ftrace/tracefs.h"
#include "capture/host/cgroup.h"
#include "capture/host/symbols.h"
#include "commands/messages.h"

#define MAX_UPROBES 64

struct tg_error *tg_trigger_parse(const char *typed, struct tg_trigger_spec *spec)
{
	TG_FREE char *copy = tg_strdup(typed);
	char *text = copy, *colon = strrchr(text, ':');

	*spec = (struct tg_trigger_spec){};
	if (colon && (isdigit((unsigned char)colon[1]) || colon[1] == '.')) {
		TG_TRY(tg_parse_duration(colon + 1, &spec->limit));
		if (spec->limit <= 0)
			return tg_error(TG_ERR_USAGE, "the duration must be above zero");
		*colon = '\0';
	}
	/* A function's name may hold colons in C++, and slashes in Go. */
	if (*text == '/' || *text == '.')
		snprintf(spec->file, sizeof(spec->file), "%s", strsep(&text, ":"));
	if (!text || !*text)
		return tg_error(TG_ERR_USAGE, "name a function, as in on_timeout, handle:5ms or "
					      "./libio.so:flush:5ms");
	snprintf(spec->function, sizeof(spec->function), "%s", text);
	return NULL;
}

/* Where execvp() will find it. */
static char *search_path(const char *name)
{
	TG_FREE char *folders = tg_strdup(getenv("PATH") ?: "/bin:/usr/bin");

	for (char *rest = folders; rest && !strchr(name, '/');) {
		const char *folder = strsep(&rest, ":");
		TG_FREE char *path = tg_format("%s/%s", *folder ? folder : ".", name);

		if (access(path, X_OK) == 0)
			return tg_take(path);
	}
	return tg_strdup(name);
}

static char *find_program(const struct tg_run_options *run)
{
	TG_AUTO(tg_recording) *recording = tg_alloc(1, sizeof(*recording));

	if (run->command.argv)
		return search_path(run->command.argv[0]);
	recording->pid = run->pid;
	if (*run->cgroup)
		tg_cgroup_add_tasks(run->cgroup, recording);
	return tg_format("/proc/%d/exe", recording->pid);
}

/* To see a return, the kernel puts an address of its own on the stack. */
static struct tg_error *check_returns(const struct tg_symbols *symbols, const char *function)
{
	if (tg_symbols_has_section(symbols, ".go.buildinfo"))
		return tg_error(TG_ERR_USAGE, "timing a function would crash a Go program; leave "
					      "out the duration");
	if (tg_symbols_has_section(symbols, ".gcc_except_table"))
		tg_warn("warning: while %s is timed, an exception that leaves it ends the program",
			function);
	return NULL;
}

static void add_probe(struct tg_triggers *triggers, const struct tg_trigger_spec *spec, int fd,
		      uint64_t offset)
{
	size_t index = triggers->count, count = index;

	*tg_append(triggers->uprobes, count) =
		(struct tg_uprobe){ fcntl(fd, F_DUPFD_CLOEXEC, 0), offset, spec->limit > 0 };
	*tg_append(triggers->calls, triggers->count) = (struct tg_call_trigger){
		.function = tg_strdup(spec->function),
		.call_event = tg_uprobe_event(getpid(), index, false),
		.return_event = spec->limit ? tg_uprobe_event(getpid(), index, true) : NULL,
		.limit = spec->limit,
	};
}

struct tg_error *tg_triggers_add(struct tg_triggers *triggers, const struct tg_trigger_spec *spec,
				 const struct tg_run_options *run)
{
	TG_FREE char *path = *spec->file ? tg_strdup(spec->file) : find_program(run);
	TG_FREE char *real = realpath(path, NULL);
	TG_AUTO(tg_symbols) *symbols = NULL;
	TG_FREE uint64_t *offsets = NULL;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return tg_error_errno("cannot read %s", path);
	TG_TRY(tg_symbols_adopt(fd, real ?: path, &symbols));

	size_t count = tg_symbols_find(symbols, spec->function, &offsets);

	if (!count)
		return tg_error(TG_ERR_NO_MATCH,
				"%s has no function %s\n"
				"It may be inlined or stripped. For one in a library, give "
				"--trigger /path/to/library.so:%s",
				real ?: path, spec->function, spec->function);
	if (triggers->count + count > MAX_UPROBES)
		return tg_error(TG_ERR_LIMIT, "the triggers name more than %d functions",
				MAX_UPROBES);
	if (spec->limit)
		TG_TRY(check_returns(symbols, spec->function));
	for (size_t i = 0; i < count; i++)
		add_probe(triggers, spec, fd, offsets[i]);
	return NULL;
}

void tg_triggers_deinit(struct tg_triggers *triggers)
{
	for (size_t i = 0; i < triggers->count; i++) {
		close(triggers->uprobes[i].fd);
		free(triggers->calls[i].function);
		free(triggers->calls[i].call_event);
		free(triggers->calls[i].return_event);
	}
	free(triggers->uprobes);
	free(triggers->calls);
}
