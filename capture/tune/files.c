// SPDX-License-Identifier: GPL-2.0-or-later
/* Settings that are files of /proc and /sys, the affinities of interrupts among them. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "capture/tune/tuner.h"

#define IRQ_FILES "/proc/irq/[0-9]*/smp_affinity_list"
#define MASK_FILES TG_WORKQUEUE_MASK "|" TG_DEFAULT_IRQ_MASK

/* A link in a saved machine, or a path in its journal, must not lead to this one's files. */
static bool is_inside(const char *root, const char *real)
{
	size_t length = strlen(root);

	return strncmp(real, root, length) == 0 && tg_matches("/proc/*|/sys/*", real + length);
}

struct tg_error *tg_write_value(const char *root, const char *path, const char *value)
{
	TG_FREE char *whole = tg_format("%s%s", root, path);
	TG_FREE char *real = realpath(whole, NULL);

	if (real && !is_inside(root, real))
		return tg_error(TG_ERR_BAD_INPUT, "%s leads out of the machine's files", path);

	int fd = real ? open(real, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
	struct tg_error *error = NULL;

	if (fd < 0 || dprintf(fd, "%s\n", value) < 0)
		error = tg_error_errno("%s", path);
	if (fd >= 0)
		close(fd);
	return error;
}

/* What the kernel shows as the workqueue mask also lacks the isolated partitions. */
static char *read_value(const char *root, const char *path)
{
	char *text = NULL;

	if (!*root && strcmp(path, TG_WORKQUEUE_MASK) == 0)
		text = tg_sysroot_read(root, "%s_requested", path);
	return text ? text : tg_sysroot_read(root, "%s", path);
}

char *tg_plain_value(const char *path, const char *text)
{
	const char *mark = strchr(text, '[');
	struct tg_cpuset cpus;
	TG_AUTO(tg_error) *not_a_mask = tg_cpuset_parse_mask(text, &cpus);

	if (tg_matches(MASK_FILES, path) && !not_a_mask)
		return tg_cpuset_format_mask(&cpus);
	return mark ? tg_strndup(mark + 1, strcspn(mark + 1, "]")) : tg_strdup(text);
}

static bool is_same(const char *path, const char *a, const char *b)
{
	TG_FREE char *plain_a = tg_plain_value(path, a);
	TG_FREE char *plain_b = tg_plain_value(path, b);

	return strcmp(plain_a, plain_b) == 0;
}

/* A set of CPUs loses the tuned ones and keeps the rest. NULL if the old one is none. */
static char *new_value(const struct tg_tuning *tuning, const char *value, const char *old)
{
	bool is_mask = strcmp(value, "{mask}") == 0;
	struct tg_cpuset cpus;

	if (*value != '{')
		return tg_strdup(value);

	TG_AUTO(tg_error) *error =
		(is_mask ? tg_cpuset_parse_mask : tg_cpuset_parse_list)(old, &cpus);

	if (error || !tg_cpuset_count(&cpus))
		return NULL;
	cpus = tg_narrowed(tuning, cpus);
	return (is_mask ? tg_cpuset_format_mask : tg_cpuset_format_list)(&cpus);
}

static void plan_write(const struct tg_tuner *tuner, const struct tg_tuning *tuning,
		       struct tg_tune_step *step, const char *path, const char *value)
{
	TG_FREE char *old = read_value(tuner->root, path);
	char *new = old ? new_value(tuning, value, old) : NULL;

	if (new)
		*tg_append(step->writes, step->write_count) =
			(struct tg_write){ tg_strdup(path), tg_take(old), new };
}

static char *cpu_number(const char *key, const void *cpu)
{
	return tg_format("%d", *(const int *)cpu);
}

/* Writes that change nothing are listed too: they tell the undo which interrupts were there. */
bool tg_files_plan(const struct tg_tuner *tuner, const struct tg_tuning *tuning,
		   struct tg_tune_step *step)
{
	const struct tg_finding *finding = tg_tuner_finding(tuner, step->setting);
	const struct tg_setting *first = tg_setting_find(step->setting->after);

	tg_step_clear_writes(step);
	if (first)
		plan_write(tuner, tuning, step, tg_setting_switch(first), first->value);

	size_t own = step->write_count;

	tg_for_each_cpu(cpu, &finding->cpus) {
		TG_FREE char *path = tg_expand(finding->path, cpu_number, &cpu);

		plan_write(tuner, tuning, step, path, finding->value);
		if (!strchr(finding->path, '{'))
			break;
	}
	if (step->setting->method == TG_BY_IRQS) {
		TG_AUTO(tg_paths) *irqs = tg_sysroot_glob(tuner->root, IRQ_FILES);

		for (size_t i = 0; i < irqs->count; i++)
			plan_write(tuner, tuning, step, irqs->paths[i], "{others}");
	}
	for (size_t i = own; i < step->write_count; i++) {
		const struct tg_write *write = &step->writes[i];
		TG_FREE char *old = tg_plain_value(write->path, write->old);

		if (strcmp(old, write->new) != 0)
			tg_step_show(step, old, write->new);
	}
	return step->new != NULL;
}

static struct tg_error *journal_write(struct tg_tuner *tuner, const struct tg_tune_step *step,
				      const struct tg_write *write, const char *new)
{
	return tg_journal_append(tuner->journal,
				 &(struct tg_entry){ TG_ENTRY_FILE, step->setting->id, write->path,
						     write->old, new });
}

static struct tg_error *apply_write(struct tg_tuner *tuner, const struct tg_tune_step *step,
				    const struct tg_write *write)
{
	if (is_same(write->path, write->old, write->new))
		return NULL;
	TG_TRY(tg_write_value(tuner->root, write->path, write->new));

	TG_FREE char *now = read_value(tuner->root, write->path);

	if (!now || is_same(write->path, now, write->new))
		return NULL;
	if (is_same(write->path, now, write->old))
		return tg_error(TG_ERR_HOST, "%s did not take the value", write->path);
	return journal_write(tuner, step, write, now);
}

void tg_files_apply(struct tg_tuner *tuner, const struct tg_tuning *tuning,
		    struct tg_tune_step *step)
{
	struct tg_examples fixed = {};
	struct tg_error *error = NULL;

	tg_files_plan(tuner, tuning, step);
	for (size_t i = 0; i < step->write_count && !error; i++)
		error = journal_write(tuner, step, &step->writes[i], step->writes[i].new);
	for (size_t i = 0; i < step->write_count && !error; i++) {
		const char *path = step->writes[i].path;

		error = apply_write(tuner, step, &step->writes[i]);
		/* Managed and per-CPU interrupts refuse, with an errno that depends on the kernel.
		 */
		if (error && tg_matches(IRQ_FILES, path) && error->code != TG_ERR_BAD_INPUT) {
			tg_examples_add(&fixed, "IRQ %ld",
					strtol(path + strlen("/proc/irq/"), NULL, 10));
			tg_error_destroy(tg_take(error));
		}
	}
	tg_examples_note(&fixed, step, "the kernel does not let these move");
	tg_step_fail(step, error);
}

static bool is_about(const struct tg_entry *entry, const char *path)
{
	return entry->type == TG_ENTRY_FILE && strcmp(entry->path, path) == 0;
}

/* An interrupt that appeared meanwhile took the narrowed default. */
static void free_new_irqs(const struct tg_tuner *tuner, const struct tg_journal_run *run,
			  const struct tg_entry *defaults)
{
	TG_AUTO(tg_paths) *irqs = tg_sysroot_glob(tuner->root, IRQ_FILES);
	struct tg_cpuset old, new, now;
	TG_AUTO(tg_error) *bad_old = tg_cpuset_parse_mask(defaults->old, &old);
	TG_AUTO(tg_error) *bad_new = tg_cpuset_parse_mask(defaults->new, &new);

	if (bad_old || bad_new || is_same(defaults->path, defaults->old, defaults->new))
		return;
	tg_cpuset_and(&new, &tuner->online);

	TG_FREE char *list = tg_cpuset_format_list(&old);

	for (size_t i = 0; i < irqs->count; i++) {
		const struct tg_entry *entry = run->begin;

		while (entry < run->end && !is_about(entry, irqs->paths[i]))
			entry++;
		if (entry < run->end || !tg_sysroot_list(tuner->root, irqs->paths[i], &now))
			continue;
		tg_cpuset_and(&now, &tuner->online);
		if (tg_cpuset_equal(&now, &new))
			tg_error_destroy(tg_write_value(tuner->root, irqs->paths[i], list));
	}
}

/* After an undo that was cut short, a file may be as any earlier entry found or left it. */
static bool was_ours_earlier(const struct tg_journal *journal, const struct tg_entry *entry,
			     const char *now)
{
	for (const struct tg_entry *other = journal->entries; other < entry; other++) {
		if (is_about(other, entry->path) && (is_same(entry->path, now, other->old) ||
						     is_same(entry->path, now, other->new)))
			return true;
	}
	return false;
}

void tg_file_undo(const struct tg_tuner *tuner, const struct tg_journal_run *run,
		  const struct tg_entry *entry, struct tg_tune_step *step)
{
	TG_FREE char *now = read_value(tuner->root, entry->path);
	TG_FREE char *old = tg_plain_value(entry->path, entry->old);

	if (strcmp(entry->path, TG_DEFAULT_IRQ_MASK) == 0)
		free_new_irqs(tuner, run, entry);
	if (is_same(entry->path, entry->old, entry->new))
		return;
	if (!now) {
		if (!tg_matches(IRQ_FILES, entry->path))
			tg_step_fail(step, tg_error_errno("%s", entry->path));
	} else if (is_same(entry->path, now, entry->new)) {
		free(tg_take(step->old));
		free(tg_take(step->new));
		tg_step_show(step, old, entry->new);
		tg_step_fail(step, tg_write_value(tuner->root, entry->path,
						  *tuner->root ? entry->old : old));
	} else if (!is_same(entry->path, now, entry->old) &&
		   !was_ours_earlier(tuner->journal, entry, now)) {
		TG_FREE char *theirs = tg_plain_value(entry->path, now);

		tg_step_note(step, "someone has since set %s to %.40s, so it is left; it was %.40s",
			     entry->path, theirs, old);
		if (step->setting->method == TG_BY_FILE && step->status == TG_STEP_UNDONE)
			step->status = TG_STEP_SKIPPED;
	}
}
