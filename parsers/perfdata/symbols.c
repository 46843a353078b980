// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/perfdata/symbols.h"

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#define BLOCK (256 << 10)

/* With a NUL added; NULL if it cannot be read whole. Files in /proc do not know their size. */
static char *read_file(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	TG_FREE char *text = NULL;
	ssize_t count = -1;

	if (fd < 0)
		return NULL;
	for (*size = 0; *size < TG_MAX_BLOCK; *size += (size_t)count) {
		text = tg_realloc(text, (*size / BLOCK + 2) * BLOCK, 1);
		count = read(fd, text + *size, BLOCK);
		if (count <= 0)
			break;
	}
	close(fd);
	if (count)
		return NULL;
	text[*size] = '\0';
	return tg_take(text);
}

/* 0 if the table lacks it or hides its addresses. */
static uint64_t address_of(const char *table, const char *symbol)
{
	TG_FREE char *ending = tg_format(" %s\n", symbol);
	const char *line = table ? strstr(table, ending) : NULL;

	if (!line)
		return 0;
	while (line > table && line[-1] != '\n')
		line--;
	return strtoull(line, NULL, 16);
}

static bool is_running_build(const struct tg_perf_header *header)
{
	struct utsname system;
	size_t size;

	if (uname(&system) || !header->kernel_release ||
	    strcmp(system.release, header->kernel_release) != 0)
		return false;
	if (!header->has_build_id)
		return true;

	TG_FREE char *notes = read_file("/sys/kernel/notes", &size);

	return notes && memmem(notes, size, header->build_id, sizeof(header->build_id));
}

static char *read_cached_table(const struct tg_perf_header *header)
{
	const char *home = getenv("HOME");
	size_t size;

	if (!header->has_build_id || !home)
		return NULL;

	TG_FREE char *path = tg_format("%s/.debug/[kernel.kallsyms]/", home);

	for (size_t i = 0; i < sizeof(header->build_id); i++)
		tg_concat(&path, "%02x", header->build_id[i]);
	tg_concat(&path, "/kallsyms");
	return read_file(path, &size);
}

void tg_perf_find_symbols(struct tg_perf_header *header)
{
	size_t size;

	if (!header->anchor_address)
		return;

	TG_FREE char *table = is_running_build(header) ? read_file("/proc/kallsyms", &size) : NULL;
	uint64_t address = address_of(table, header->anchor);

	/* Each boot moves the kernel. Only a build ID shows that nothing else has changed. */
	if (!address || (address != header->anchor_address && !header->has_build_id)) {
		free(table);
		table = read_cached_table(header);
		address = address_of(table, header->anchor);
	}
	if (!table || !address)
		return;

	/* Modules come last, and each has moved by a distance of its own. */
	char *module = address != header->anchor_address ? strchr(table, '\t') : NULL;

	while (module && module > table && module[-1] != '\n')
		*--module = '\0';
	free(header->tracing.kallsyms);
	header->tracing.kallsyms = tg_take(table);
	header->tracing.kallsyms_offset = header->anchor_address - address;
}
