// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/tune/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/setting.h"

static const char *const type_keys[TG_ENTRY_TYPES] = { "run", "file", "task", "partition" };

static bool is_whole(const struct tg_entry *entry)
{
	if (entry->type == TG_ENTRY_RUN)
		return entry->cpus != NULL;
	return entry->type < TG_ENTRY_TYPES && tg_setting_find(entry->step) && entry->old &&
	       entry->new && (entry->type == TG_ENTRY_TASK ? entry->pid > 0 : entry->path != NULL);
}

/* Takes the line over. */
static bool add_line(struct tg_journal *journal, json_t *line)
{
	struct tg_entry entry = {};
	const char *type = "";
	json_int_t start = 0;

	json_array_append_new(journal->lines, line);
	if (json_unpack(line, "{ss s?s s?s s?s s?s s?i s?I s?s s?s s?s}", "type", &type, "step",
			&entry.step, "path", &entry.path, "old", &entry.old, "new", &entry.new,
			"pid", &entry.pid, "start", &start, "cpus", &entry.cpus, "boot_add",
			&entry.boot_add, "boot_remove", &entry.boot_remove) < 0)
		return false;
	entry.start = start;
	while (entry.type < TG_ENTRY_TYPES && strcmp(type, type_keys[entry.type]) != 0)
		entry.type++;
	if (!is_whole(&entry) || (!journal->count && entry.type != TG_ENTRY_RUN))
		return false;
	*tg_append(journal->entries, journal->count) = entry;
	return true;
}

/* A last line that was cut short stands for no change. *whole is the size of the others. */
static struct tg_error *read_lines(struct tg_journal *journal, size_t size, off_t *whole)
{
	TG_FREE char *text = tg_alloc(size + 1, 1);
	const char *line = text;

	if (pread(journal->fd, text, size, 0) < 0)
		return tg_error_errno("%s", journal->path);
	for (const char *end; (end = memchr(line, '\n', size - (size_t)(line - text)));
	     line = end + 1) {
		if (!add_line(journal, json_loadb(line, (size_t)(end - line), 0, NULL)))
			return tg_error(TG_ERR_BAD_INPUT,
					"%s: line %zu is damaged; remove that line, or reboot",
					journal->path, journal->count + 1);
	}
	*whole = line - text;
	return NULL;
}

static struct tg_error *open_file(struct tg_journal *journal, bool to_write)
{
	/* A lock of this kind does not pass to a child, which may outlive us. */
	struct flock lock = { .l_type = F_WRLCK };
	int flags = to_write ? O_RDWR | O_CREAT | O_APPEND : O_RDONLY;
	struct stat status;
	off_t whole = 0;

	journal->fd = open(journal->path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0644);
	if (journal->fd < 0)
		return errno == ENOENT && !to_write ? NULL : tg_error_errno("%s", journal->path);
	if ((to_write && fcntl(journal->fd, F_SETLK, &lock) < 0) ||
	    fstat(journal->fd, &status) < 0 || !status.st_nlink)
		return tg_error(TG_ERR_HOST,
				"another tracegap tune is at work; wait for it to end");
	TG_TRY(read_lines(journal, (size_t)status.st_size, &whole));
	if (to_write && ftruncate(journal->fd, whole) < 0)
		return tg_error_errno("%s", journal->path);
	journal->is_ours = to_write;
	return NULL;
}

struct tg_error *tg_journal_open(const char *root, bool to_write, struct tg_journal **ret)
{
	TG_AUTO(tg_journal) *journal = tg_alloc(1, sizeof(*journal));
	TG_FREE char *folder = tg_format("%s/run", root);

	journal->path = tg_format("%s" TG_JOURNAL_PATH, root);
	journal->lines = json_array();
	journal->fd = -1;
	if (to_write && mkdir(folder, 0755) < 0 && errno != EEXIST)
		return tg_error_errno("%s", folder);
	TG_TRY(open_file(journal, to_write));
	*ret = tg_take(journal);
	return NULL;
}

void tg_journal_destroy(struct tg_journal *journal)
{
	if (journal->is_ours && !journal->count)
		unlink(journal->path);
	if (journal->fd >= 0)
		close(journal->fd);
	json_decref(journal->lines);
	free(journal->entries);
	free(journal->path);
	free(journal);
}

struct tg_error *tg_journal_append(struct tg_journal *journal, const struct tg_entry *entry)
{
	json_t *line = json_pack("{ss ss* ss* ss* ss* si sI ss* ss* ss*}", "type",
				 type_keys[entry->type], "step", entry->step, "path", entry->path,
				 "old", entry->old, "new", entry->new, "pid", entry->pid, "start",
				 (json_int_t)entry->start, "cpus", entry->cpus, "boot_add",
				 entry->boot_add, "boot_remove", entry->boot_remove);

	if (!line || !add_line(journal, line))
		return tg_error(TG_ERR_BAD_INPUT, "the old value is not text");

	TG_FREE char *text = json_dumps(line, JSON_COMPACT);
	off_t size = lseek(journal->fd, 0, SEEK_END);

	if (text && dprintf(journal->fd, "%s\n", text) >= 0)
		return NULL;

	struct tg_error *error = tg_error_errno("%s", journal->path);

	/* The next entry must not continue half a line. */
	journal->count--;
	if (ftruncate(journal->fd, size) < 0) {
		close(journal->fd);
		journal->fd = -1;
	}
	return error;
}

struct tg_error *tg_journal_clear(struct tg_journal *journal)
{
	if (ftruncate(journal->fd, 0) < 0)
		return tg_error_errno("%s", journal->path);
	free(tg_take(journal->entries));
	journal->count = 0;
	return NULL;
}

bool tg_journal_previous(const struct tg_journal *journal, struct tg_journal_run *run)
{
	if (!journal->count || run->begin == journal->entries)
		return false;
	run->end = run->begin ? run->begin : journal->entries + journal->count;
	run->begin = run->end - 1;
	while (run->begin->type != TG_ENTRY_RUN)
		run->begin--;
	tg_error_destroy(tg_cpuset_parse_list(run->begin->cpus, &run->cpus));
	return true;
}
