#include "capture/ftrace/events.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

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

enum reach {
	TARGETS,
	ALL_CPUS,
	STAND_IN, /* on all CPUs, but only where the ipi_send events (Linux 6.4) are missing */
};

/* The rows of a system stay together. */
static const struct event {
	const char *system;
	const char *pattern; /* for fnmatch(); a probe's name goes on with our pid */
	enum reach reach;
	/* For the other CPUs, if the kernel takes it. */
	filter_fn *filter;
	const char *field;
} events[] = {
	{ "context_tracking", "user_@(enter|exit)" },
	{ "csd", "csd_function_@(entry|exit)" },
	{ "csd", "csd_queue_cpu", ALL_CPUS, is_target, "cpu" },
	{ "exceptions", "page_fault_user" },
	{ "ipi", "ipi_@(entry|exit)" },
	{ "ipi", "ipi_raise", STAND_IN },
	{ "ipi", "ipi_send_cpu", ALL_CPUS, is_target, "cpu" },
	{ "ipi", "ipi_send_cpumask", ALL_CPUS, cpumask_has_target, "cpumask" },
	{ "irq", "@(irq_handler|softirq)_@(entry|exit)" },
	{ "irq_vectors", "*_@(entry|exit)" },
	{ "nmi", "nmi_handler" },
	{ "raw_syscalls", "sys_@(enter|exit)" },
	{ "sched", "sched_@(switch|wakeup|process_exec|process_exit)" },
	{ "sched", "sched_@(waking|wakeup_new)", ALL_CPUS, is_target, "target_cpu" },
	{ "sched", "sched_migrate_task", ALL_CPUS, moves_to_or_from_target },
	{ "sched", "sched_process_fork", ALL_CPUS },
	{ "task", "task_rename" },
	{ "timer", "@(tick_stop|hrtimer_start|?(hr)timer_expire_@(entry|exit))" },
	{ "timer", "timer_start", ALL_CPUS, timer_is_on_target, "flags" },
	{ "tlb", "tlb_flush" },
	{ TG_PROBE_SYSTEM, "tracegap_ipi_send_@(cpu|resched)", ALL_CPUS, is_target, "cpu" },
	{ TG_PROBE_SYSTEM, "tracegap_ipi_send_mask", ALL_CPUS, word_has_target, "mask" },
	{ "workqueue", "workqueue_execute_@(start|end)" },
	{ "workqueue", "workqueue_queue_work", ALL_CPUS, is_target, "cpu" },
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

struct job {
	const struct tg_instance *targets, *senders;
	const struct tg_cpuset *cpus;
	struct tg_event_formats *formats;
};

static void keep_format(struct tg_event_formats *formats, const char *system, const char *name)
{
	char *text = tracefs_event_file_read(NULL, system, name, "format", NULL);

	if (text)
		*tg_append(formats->list, formats->count) =
			(struct tg_event_format){ tg_strdup(system), text };
}

static struct tg_error *enable(const struct job *job, const struct event *event, const char *name)
{
	TG_FREE char *file = tg_format("events/%s/%s/enable", event->system, name);

	keep_format(job->formats, event->system, name);
	TG_TRY(tg_instance_write(job->targets, file, "1"));
	if (event->reach == TARGETS || !job->senders)
		return NULL;
	if (event->filter) {
		TG_FREE char *filter = event->filter(event->field, job->cpus);

		/* If it is too new or too long for this kernel, we only record more. */
		tracefs_event_file_write(job->senders->handle, event->system, name, "filter",
					 filter);
	}
	return tg_instance_write(job->senders, file, "1");
}

static struct tg_error *enable_matches(const struct job *job, const struct event *event)
{
	TG_FREE char *pattern = strcmp(event->system, TG_PROBE_SYSTEM) == 0 ?
					tg_format("%s_%d", event->pattern, getpid()) :
					tg_strdup(event->pattern);
	char **names = tracefs_system_events(NULL, event->system);
	struct tg_error *error = NULL;

	for (char **name = names; name && *name && !error; name++)
		if (fnmatch(pattern, *name, FNM_EXTMATCH) == 0)
			error = enable(job, event, *name);
	tracefs_list_free(names);
	return error;
}

static bool has_ipi_event(const char *name)
{
	return tracefs_event_file_exists(NULL, "ipi", name, "enable");
}

struct tg_error *tg_events_enable(const struct tg_instance *targets,
				  const struct tg_instance *senders, const struct tg_cpuset *cpus,
				  struct tg_event_formats *formats)
{
	const struct job job = { targets, senders, cpus, formats };
	bool shows_sends = has_ipi_event("ipi_send_cpu");

	if (senders && !shows_sends && !has_ipi_event("ipi_raise"))
		for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
			tg_probe_add(probes[i].name, probes[i].definition);
	for (size_t i = 0; i < ARRAY_SIZE(ftrace_events); i++)
		keep_format(formats, "ftrace", ftrace_events[i]);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		if (events[i].reach != STAND_IN || !shows_sends)
			TG_TRY(enable_matches(&job, &events[i]));
	return NULL;
}

void tg_event_formats_deinit(struct tg_event_formats *formats)
{
	for (size_t i = 0; i < formats->count; i++) {
		free(formats->list[i].system);
		free(formats->list[i].text);
	}
	free(formats->list);
}
