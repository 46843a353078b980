// SPDX-License-Identifier: GPL-2.0-or-later
/* The tasks and interrupts that may come to the CPUs. */
#include <string.h>

#include "capture/doctor/check.h"
#include "capture/doctor/tasks.h"

#define EXAMPLES 3
/* Beyond this, a list of pids is too long for a terminal's line. */
#define MAX_PIDS 200

/* How many there are of something, and the names of the first few. */
struct roll {
	size_t count;
	char *examples;
	int *numbers;
};

static void roll_deinit(struct roll *roll)
{
	free(roll->examples);
	free(roll->numbers);
}

static void roll_add(struct roll *roll, const char *name, const char *unit, long number)
{
	if (roll->count < EXAMPLES)
		tg_concat(&roll->examples, "%s%.32s (%s %ld)", roll->count ? ", " : "", name, unit,
			  number);
	else if (roll->count == EXAMPLES)
		tg_concat(&roll->examples, " and others");
	*tg_append(roll->numbers, roll->count) = (int)number;
}

/* Adds the audited CPUs among allowed to reached, and returns whether there are any. */
static bool reaches(const struct tg_exam *exam, struct tg_cpuset allowed, struct tg_cpuset *reached)
{
	tg_cpuset_and(&allowed, &exam->cpus);
	tg_cpuset_or(reached, &allowed);
	return tg_cpuset_count(&allowed) > 0;
}

static int compare_descending(const void *a, const void *b)
{
	return TG_COMPARE(*(const int *)b, *(const int *)a);
}

static void move_tasks(struct tg_exam *exam, struct roll *tasks)
{
	TG_FREE char *others = tg_exam_expand(exam, "{others}");
	TG_FREE char *command = tg_format("taskset -pc %s {pid}", others);

	if (tasks->count > MAX_PIDS) {
		exam->finding.command =
			tg_exam_expand(exam, "tracegap tune -c {cpus} --only other-tasks --apply");
		return;
	}
	/* The last one gives the exit status, and the oldest is the likeliest to be there still. */
	tg_sort(tasks->numbers, tasks->count, sizeof(*tasks->numbers), compare_descending);
	tg_shell_for_each(&exam->finding.command, command, tasks->numbers, tasks->count);
	exam->finding.risk = "if your program runs already, it moves too: leave out its pid";
}

void tg_check_other_tasks(struct tg_exam *exam)
{
	TG_AUTO(tg_live_tasks) *live = tg_live_tasks_read(exam->root);
	struct roll all = {}, running = {};
	struct tg_cpuset reached = {};

	for (size_t i = 0; i < live->count; i++) {
		const struct tg_live_task *task = &live->tasks[i];

		if (task->kernel || !reaches(exam, task->allowed, &reached))
			continue;
		roll_add(&all, task->name, "pid", task->pid);
		if (task->running)
			roll_add(&running, task->name, "pid", task->pid);
	}
	if (tg_blame(exam, &reached))
		tg_found(exam, TG_STATUS_WARN, "%zu task%s may run on %s%s: %s", all.count,
			 all.count == 1 ? "" : "s", tg_cpu_label(&exam->cpus).text,
			 running.count ? "; runnable now" : "",
			 running.count ? running.examples : all.examples);
	else if (live->sees_kernel)
		tg_found(exam, TG_STATUS_OK, "only kernel threads may run on %s",
			 tg_cpu_label(&exam->cpus).text);
	else
		tg_found(exam, TG_STATUS_UNKNOWN,
			 "/proc does not show every task, as in a container");
	if (all.count)
		move_tasks(exam, &all);
	roll_deinit(&all);
	roll_deinit(&running);
}

void tg_check_irqbalance(struct tg_exam *exam)
{
	TG_AUTO(tg_live_tasks) *live = tg_live_tasks_read(exam->root);
	struct tg_cpuset spared;
	bool runs = false;

	for (size_t i = 0; i < live->count; i++)
		runs |= strcmp(live->tasks[i].name, "irqbalance") == 0;
	/* Unless it is given a list of its own, it bans isolcpus and nohz_full, but no cpuset. */
	tg_sysroot_list(exam->root, TG_CPU_DIR "/isolated", &spared);
	tg_cpuset_or(&spared, &exam->machine->nohz_full);
	if (runs && tg_blame_all_but(exam, &spared))
		tg_found(exam, TG_STATUS_WARN, "irqbalance runs, and may move interrupts to %s",
			 tg_cpu_label(&exam->cpus).text);
	else if (runs)
		tg_found(exam, TG_STATUS_OK,
			 "irqbalance runs, but by default spares isolated CPUs");
	else if (live->sees_kernel)
		tg_found(exam, TG_STATUS_OK, "irqbalance does not run");
	else
		tg_found(exam, TG_STATUS_UNKNOWN,
			 "/proc does not show every task, as in a container");
}

/* Where an interrupt goes now. The effective list lags: it follows at the next interrupt. */
static bool read_route(const char *root, const char *folder, struct tg_cpuset *route)
{
	TG_FREE char *wanted_path = tg_format("%ssmp_affinity_list", folder);
	TG_FREE char *effective_path = tg_format("%seffective_affinity_list", folder);
	struct tg_cpuset effective;
	bool has_wanted = tg_sysroot_list(root, wanted_path, route);

	if (!tg_sysroot_list(root, effective_path, &effective))
		return has_wanted;
	if (has_wanted)
		tg_cpuset_and(route, &effective);
	else
		*route = effective;
	return true;
}

/* Each handler has a folder of its name in the interrupt's. The caller frees the first name. */
static char *read_handler(const char *root, const char *folder)
{
	TG_FREE char *pattern = tg_format("%s*/", folder);
	TG_AUTO(tg_paths) *handlers = tg_sysroot_glob(root, pattern);
	const char *name = handlers->count ? handlers->paths[0] + strlen(folder) : "unnamed";

	return tg_strndup(name, strcspn(name, "/"));
}

struct irq_census {
	struct roll roll;
	struct tg_cpuset reached;
	bool readable;
};

static void count_irqs(const struct tg_exam *exam, bool managed, struct irq_census *census)
{
	TG_AUTO(tg_paths) *folders = tg_sysroot_glob(exam->root, "/proc/irq/[0-9]*/");

	for (size_t i = 0; i < folders->count; i++) {
		long irq = strtol(folders->paths[i] + strlen("/proc/irq/"), NULL, 10);
		TG_FREE char *handler = read_handler(exam->root, folders->paths[i]);
		struct tg_cpuset route;

		if (!read_route(exam->root, folders->paths[i], &route))
			continue;
		census->readable = true;
		if (tg_matches(TG_MANAGED_IRQS, handler) == managed &&
		    reaches(exam, route, &census->reached))
			roll_add(&census->roll, handler, "IRQ", irq);
	}
}

static void warn_of_irqs(struct tg_exam *exam, const struct irq_census *census)
{
	tg_found(exam, TG_STATUS_WARN, "%zu interrupt%s to %s: %s", census->roll.count,
		 census->roll.count == 1 ? " goes" : "s go", tg_cpu_label(&exam->cpus).text,
		 census->roll.examples);
}

void tg_check_irq_affinity(struct tg_exam *exam)
{
	TG_FREE char *others = tg_exam_expand(exam, "{others}");
	TG_FREE char *parameter = tg_format("irqaffinity=%s", others);
	struct irq_census census = {};
	struct tg_cpuset defaults;

	/* The kernel always adds the boot CPU to this mask. */
	tg_sysroot_mask(exam->root, TG_DEFAULT_IRQ_MASK, &defaults);
	tg_cpuset_and(&defaults, &exam->cpus);
	tg_cpuset_remove(&defaults, 0);
	if (tg_cpuset_count(&defaults))
		tg_wish(exam, parameter);

	tg_blame_all_but(exam, &exam->machine->housekeeping);
	count_irqs(exam, false, &census);
	if (tg_blame(exam, &census.reached)) {
		TG_FREE char *command =
			tg_format("echo %s >/proc/irq/{irq}/smp_affinity_list", others);

		warn_of_irqs(exam, &census);
		tg_shell_for_each(&exam->finding.command, command, census.roll.numbers,
				  census.roll.count);
		if (tg_cpuset_count(&defaults))
			tg_shell_change(&exam->finding.command, exam->setting, &exam->cpus,
					&exam->machine->housekeeping);
	} else if (tg_blame(exam, &defaults)) {
		tg_found(exam, TG_STATUS_WARN, "new interrupts may go to %s",
			 tg_cpu_label(&exam->cpus).text);
	} else if (census.readable) {
		tg_found(exam, TG_STATUS_OK, "no movable interrupt goes to %s",
			 tg_cpu_label(&exam->cpus).text);
	} else {
		tg_found(exam, TG_STATUS_UNKNOWN, "cannot read the affinities in /proc/irq");
	}
	roll_deinit(&census.roll);
}

void tg_check_managed_irqs(struct tg_exam *exam)
{
	struct tg_machine *machine = exam->machine;
	TG_FREE char *parameter = tg_exam_expand(exam, "isolcpus=managed_irq,{cpus}");
	struct irq_census census = {};

	count_irqs(exam, true, &census);
	if (!census.readable) {
		tg_found(exam, TG_STATUS_UNKNOWN, "cannot read the affinities in /proc/irq");
	} else if (!tg_blame(exam, &census.reached)) {
		tg_found(exam, TG_STATUS_OK, "no disk queue interrupts %s",
			 tg_cpu_label(&exam->cpus).text);
	} else if (tg_boot_gives(machine->boot_line, parameter)) {
		tg_found(exam, TG_STATUS_OK, "disk queues interrupt %s only for I/O from there",
			 tg_cpu_label(&exam->cpus).text);
	} else {
		warn_of_irqs(exam, &census);
		if (machine->kernel && machine->kernel < TG_KERNEL(5, 6))
			tg_advise(exam, "do no disk I/O during a run");
		else
			tg_wish_cpus(exam, "isolcpus=managed_irq,");
	}
	roll_deinit(&census.roll);
}
