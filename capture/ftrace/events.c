// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/ftrace/events.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

/* Gives a filter that is true where the field names one of the CPUs. The caller frees it. */
typedef char *filter_fn(const char *field, const struct tg_cpuset *cpus);

static char *is_target(const char *field, const struct tg_cpuset *cpus)
{
	char *filter = NULL;

	tg_for_each_cpu(cpu, cpus) {
		if (!tg_cpuset_has(cpus, cpu - 1))
			tg_concat(&filter, "%s(%s >= %d", filter ? " || " : "", field, cpu);
		if (!tg_cpuset_has(cpus, cpu + 1))
			tg_concat(&filter, " && %s <= %d)", field, cpu);
	}
	return filter;
}

static char *moves_to_or_from_target(const char *field, const struct tg_cpuset *cpus)
{
	TG_FREE char *from = is_target("orig_cpu", cpus), *to = is_target("dest_cpu", cpus);

	return tg_format("%s || %s", from, to);
}

static char *cpumask_has_target(const char *field, const struct tg_cpuset *cpus)
{
	TG_FREE char *list = tg_cpuset_format_list(cpus);

	return tg_format("%s & CPUS{%s}", field, list);
}

static char *word_has_target(const char *field, const struct tg_cpuset *cpus)
{
	return tg_format("%s & 0x%" PRIx64, field, cpus->words[0]);
}

/* A timer's CPU is part of its flags, and a filter can only ask whether any of some bits is set. */
static char *timer_is_on_target(const char *field, const struct tg_cpuset *cpus)
{
	const int cpu_bits = 0x3ffff; /* TIMER_CPUMASK */
	char *filter = NULL;

	tg_for_each_cpu(cpu, cpus) {
		tg_concat(&filter, "%s(!(%s & 0x%x)", filter ? " || " : "", field, cpu_bits & ~cpu);
		for (int bit = 1; bit <= cpu; bit <<= 1)
			if (cpu & bit)
				tg_concat(&filter, " && %s & %d", field, bit);
		tg_concat(&filter, ")");
	}
	return filter;
}

enum use {
	/* The least that tells who had a CPU, and who woke a task. */
	GENTLE = 1 << 0,
	/* It can aim something at another CPU. */
	SENDS = 1 << 1,
	/* Only where the ipi_send events (Linux 6.4) are missing. */
	STAND_IN = 1 << 2,
};

static const struct event {
	const char *system;
	const char *pattern; /* for fnmatch(); a probe's name goes on with its owner */
	unsigned int uses;
	/* Narrows a sender to the targets, if the kernel takes it. */
	filter_fn *filter;
	const char *field;
} events[] = {
	{ "block", "block_rq_@(issue|complete)" },
	{ "cgroup", "cgroup_attach_task" },
	{ "context_tracking", "user_@(enter|exit)" },
	{ "csd", "csd_function_@(entry|exit)" },
	{ "csd", "csd_queue_cpu", SENDS, is_target, "cpu" },
	{ "exceptions", "page_fault_user" },
	{ "ipi", "ipi_@(entry|exit)", GENTLE },
	{ "ipi", "ipi_raise", SENDS | STAND_IN },
	{ "ipi", "ipi_send_cpu", SENDS, is_target, "cpu" },
	{ "ipi", "ipi_send_cpumask", SENDS, cpumask_has_target, "cpumask" },
	{ "irq", "@(irq_handler|softirq)_@(entry|exit)", GENTLE },
	{ "irq_vectors", "@(local_timer|reschedule|call_function*|irq_work)_@(entry|exit)",
	  GENTLE },
	{ "irq_vectors", "*_@(entry|exit)" },
	{ "kvm", "kvm_@(entry|exit)" },
	{ "lock", "contention_@(begin|end)" },
	{ "mmap_lock", "mmap_lock_@(start_locking|acquire_returned)" },
	{ "nmi", "nmi_handler" },
	{ "raw_syscalls", "sys_@(enter|exit)" },
	{ "sched", "sched_@(switch|process_exec)", GENTLE },
	{ "sched", "sched_@(wakeup|process_exit|pi_setprio)" },
	{ "sched", "sched_waking", SENDS | GENTLE, is_target, "target_cpu" },
	{ "sched", "sched_wakeup_new", SENDS, is_target, "target_cpu" },
	{ "sched", "sched_migrate_task", SENDS, moves_to_or_from_target },
	{ "sched", "sched_process_fork" },
	{ "task", "task_@(newtask|rename)", GENTLE },
	{ "timer", "hrtimer_@(start|expire_entry|expire_exit)", GENTLE },
	{ "timer", "@(tick_stop|hrtimer_start_expired|timer_expire_@(entry|exit))" },
	{ "timer", "timer_start", SENDS, timer_is_on_target, "flags" },
	{ "tlb", "tlb_flush" },
	{ TG_PROBE_SYSTEM, "tracegap_@(call|return)_+([0-9])", GENTLE },
	{ TG_PROBE_SYSTEM, "tracegap_ipi_send_@(cpu|resched)", SENDS, is_target, "cpu" },
	{ TG_PROBE_SYSTEM, "tracegap_ipi_send_mask", SENDS, word_has_target, "mask" },
	{ "workqueue", "workqueue_execute_@(start|end)" },
	{ "workqueue", "workqueue_queue_work", SENDS, is_target, "cpu" },
};

/* Before Linux 6.4, x86 has no event for the sending of an IPI. */
static const struct probe {
	const char *name, *definition;
} probes[] = {
	{ "ipi_send_cpu", "native_send_call_func_single_ipi cpu=$arg1:s32" },
	{ "ipi_send_mask", "native_send_call_func_ipi mask=+0($arg1):x64" },
	{ "ipi_send_resched", "native_smp_send_reschedule cpu=$arg1:s32" },
};

/* The tracer's own records, which need no enabling. */
static const char *const ftrace_events[] = { "function", "kernel_stack", "user_stack" };

static bool has_ipi_event(const char *name)
{
	TG_FREE char *file = tg_format("events/ipi/%s/enable", name);

	return tg_tracefs_has(file);
}

void tg_events_add_probes(pid_t owner)
{
	if (!has_ipi_event("ipi_send_cpu") && !has_ipi_event("ipi_raise"))
		for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
			tg_probe_add(probes[i].name, owner, probes[i].definition);
}

static struct tg_error *enable(const struct tg_instance *instance, const char *system,
			       const char *name, const char *filter)
{
	TG_FREE char *file = tg_format("events/%s/%s/enable", system, name);

	/* If it is too new or too long for this kernel, we only record more. */
	if (filter)
		tracefs_event_file_write(instance->handle, system, name, "filter", filter);
	return tg_instance_write(instance, file, "1");
}

static struct tg_error *enable_matches(const struct tg_instance *instance,
				       const struct event *event, const struct tg_cpuset *targets)
{
	TG_FREE char *pattern = strcmp(event->system, TG_PROBE_SYSTEM) == 0 ?
					tg_format("%s_%d", event->pattern, instance->owner) :
					tg_strdup(event->pattern);
	TG_FREE char *filter =
		targets && event->filter ? event->filter(event->field, targets) : NULL;
	char **names = tracefs_system_events(NULL, event->system);
	struct tg_error *error = NULL;

	for (char **name = names; name && *name && !error; name++)
		if (fnmatch(pattern, *name, FNM_EXTMATCH) == 0)
			error = enable(instance, event->system, *name, filter);
	tracefs_list_free(names);
	return error;
}

static struct tg_error *enable_all(const struct tg_instance *instance, unsigned int uses,
				   const struct tg_cpuset *targets)
{
	unsigned int unwanted = has_ipi_event("ipi_send_cpu") ? STAND_IN : 0;

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if ((events[i].uses & (uses | unwanted)) == uses)
			TG_TRY(enable_matches(instance, &events[i], targets));
	return NULL;
}

struct tg_error *tg_events_enable(const struct tg_instance *instance, bool gentle)
{
	return enable_all(instance, gentle ? GENTLE : 0, NULL);
}

struct tg_error *tg_events_enable_senders(const struct tg_instance *instance,
					  const struct tg_cpuset *targets)
{
	return enable_all(instance, SENDS, targets);
}

struct tg_error *tg_events_enable_blocking(const struct tg_instance *instance)
{
	/* 1 is TASK_INTERRUPTIBLE, and 2 TASK_UNINTERRUPTIBLE. */
	return enable(instance, "sched", "sched_switch", "prev_state & 3");
}

static void keep_format(struct tg_event_formats *formats, const char *system, const char *name)
{
	char *text = tracefs_event_file_read(NULL, system, name, "format", NULL);

	if (text)
		*tg_append(formats->list, formats->count) =
			(struct tg_event_format){ tg_strdup(system), text };
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void tg_event_formats_init(struct tg_event_formats *formats, const struct tg_instance *instance)
{
	TG_FREE char *enabled = tracefs_instance_file_read(instance->handle, "set_event", NULL);
	TG_FREE char **lines = NULL;
	size_t count = 0;

	for (char *rest = enabled; rest && *rest;)
		*tg_append(lines, count) = strsep(&rest, "\n");
	tg_sort(lines, count, sizeof(*lines), by_text);
	for (size_t i = 0; i < ARRAY_SIZE(ftrace_events); i++)
		keep_format(formats, "ftrace", ftrace_events[i]);
	for (size_t i = 0; i < count; i++) {
		const char *system = strsep(&lines[i], ":");

		if (lines[i])
			keep_format(formats, system, lines[i]);
	}
}

void tg_event_formats_deinit(struct tg_event_formats *formats)
{
	for (size_t i = 0; i < formats->count; i++) {
		free(formats->list[i].system);
		free(formats->list[i].text);
	}
	free(formats->list);
}
