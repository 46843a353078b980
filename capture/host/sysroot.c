// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/sysroot.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "core/time.h"

#define MAX_BYTES 65536

TG_PRINTF(2, 0) static char *read_text(const char *root, const char *format, va_list args)
{
	TG_FREE char *relative = tg_vformat(format, args);
	TG_FREE char *path = tg_format("%s%s", root, relative);
	/* A saved machine may hold a FIFO. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	char text[MAX_BYTES];
	size_t length = 0;
	ssize_t got;

	if (fd < 0)
		return NULL;
	while ((got = read(fd, text + length, sizeof(text) - length)) > 0)
		length += (size_t)got;
	close(fd);
	while (length && isspace((unsigned char)text[length - 1]))
		length--;
	return got < 0 ? NULL : tg_strndup(text, length);
}

char *tg_sysroot_read(const char *root, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = read_text(root, format, args);
	va_end(args);
	return text;
}

int64_t tg_sysroot_number(const char *root, const char *format, ...)
{
	va_list args;
	char *end;

	va_start(args, format);
	TG_FREE char *text = read_text(root, format, args);
	va_end(args);
	if (!text)
		return TG_UNKNOWN;

	int64_t number = strtoll(text, &end, 10);

	errno = EINVAL;
	return end == text ? TG_UNKNOWN : number;
}

static bool read_cpus(const char *root, const char *path, struct tg_cpuset *cpus,
		      struct tg_error *(*parse)(const char *, struct tg_cpuset *))
{
	TG_FREE char *text = tg_sysroot_read(root, "%s", path);

	*cpus = (struct tg_cpuset){};
	/* "(null)" is how the kernel prints a set that it never allocated. */
	if (!text || strstr(text, "(null)"))
		return text != NULL;

	TG_AUTO(tg_error) *error = parse(text, cpus);

	if (error) {
		*cpus = (struct tg_cpuset){};
		errno = EINVAL;
	}
	return !error;
}

bool tg_sysroot_list(const char *root, const char *path, struct tg_cpuset *cpus)
{
	return read_cpus(root, path, cpus, tg_cpuset_parse_list);
}

bool tg_sysroot_mask(const char *root, const char *path, struct tg_cpuset *cpus)
{
	return read_cpus(root, path, cpus, tg_cpuset_parse_mask);
}

static int compare_paths(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

struct tg_paths *tg_sysroot_glob(const char *root, const char *pattern)
{
	struct tg_paths *found = tg_alloc(1, sizeof(*found));
	TG_FREE char *whole = NULL;
	glob_t matches = {};

	for (const char *c = root; *c; c++)
		tg_concat(&whole, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
	tg_concat(&whole, "%s", pattern);
	if (glob(whole, GLOB_NOSORT, NULL, &matches) == GLOB_NOSPACE)
		tg_out_of_memory();
	for (size_t i = 0; i < matches.gl_pathc; i++)
		*tg_append(found->paths, found->count) =
			tg_strdup(matches.gl_pathv[i] + strlen(root));
	globfree(&matches);
	tg_sort(found->paths, found->count, sizeof(*found->paths), compare_paths);
	return found;
}

void tg_paths_destroy(struct tg_paths *paths)
{
	for (size_t i = 0; i < paths->count; i++)
		free(paths->paths[i]);
	free(paths->paths);
	free(paths);
}

/* The space before the third field. The second is the task's name, which may hold anything. */
static const char *after_name(const char *stat)
{
	const char *end = stat ? strrchr(stat, ')') : NULL;

	return end && end[1] ? end + 1 : NULL;
}

int64_t tg_stat_field(const char *stat, enum tg_stat_field field)
{
	const char *space = after_name(stat);

	for (unsigned int at = 3; space && at < field; at++)
		space = strchr(space + 1, ' ');
	return space ? strtoll(space, NULL, 10) : TG_UNKNOWN;
}

bool tg_stat_is_runnable(const char *stat)
{
	const char *space = after_name(stat);

	return space && space[1] == 'R';
}
