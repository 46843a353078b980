// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/ftrace/setup.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "capture/ftrace/events.h"
#include "capture/ftrace/kallsyms.h"
#include "capture/host/host.h"
#include "capture/host/sysroot.h"

/* The function tracer can write 500 MB a second, so this bridges a stall of ours of 60 ms. */
#define FUNCTION_BUFFER_KB (32 << 10)
#define EVENT_BUFFER_KB (16 << 10)
#define OTHER_BUFFER_KB (4 << 10)
#define UNUSED_BUFFER_KB 8
#define KERNEL_DEFAULT_KB 1408
#define MOST_KB (1 << 20)

static int64_t memory_kb(void)
{
	return sysconf(_SC_PHYS_PAGES) * (getpagesize() >> 10);
}

static struct tg_cpuset other_cpus(const struct tg_setup *setup)
{
	struct tg_cpuset others = tg_host_cpus("online");

	tg_cpuset_subtract(&others, &setup->targets);
	return others;
}

/* The keeper and its owner both work this out, once they know whether the function tracer runs. */
static void assign_cpus(struct tg_setup *setup)
{
	const struct tg_session_options *options = &setup->options;
	struct tg_instance *instances = setup->instances;
	struct tg_cpuset others = other_cpus(setup);
	/* An event with a second listener costs more, and is patched again. */
	bool apart = setup->functions || options->user_stacks;

	instances[TG_INSTANCE_MAIN].cpus = setup->targets;
	if (options->others)
		tg_cpuset_or(&instances[apart ? TG_INSTANCE_OTHERS : TG_INSTANCE_MAIN].cpus,
			     &others);
	if (options->senders && !options->gentle)
		instances[TG_INSTANCE_SENDERS].cpus = others;
	if (options->stacks)
		instances[TG_INSTANCE_STACKS].cpus =
			options->others ? tg_host_cpus("online") : setup->targets;
}

/* A new instance copies the top level's options, so each one that matters is set. */
static struct tg_error *create_instance(struct tg_instance *instance, bool kernel_stacks,
					bool user_stacks)
{
	TG_TRY(tg_instance_create(instance));
	/* The same on all CPUs, and a program can read it without entering the kernel. */
	TG_TRY(tg_instance_write(instance, "trace_clock", "mono"));
	/* Only then do the pages show where records were lost. */
	TG_TRY(tg_instance_write(instance, "options/overwrite", "1"));
	if (!tracefs_file_exists(instance->handle, "options/stacktrace"))
		return NULL;
	TG_TRY(tg_instance_write(instance, "options/stacktrace", kernel_stacks ? "1" : "0"));
	return tg_instance_write(instance, "options/userstacktrace", user_stacks ? "1" : "0");
}

static struct tg_error *start_function_tracer(const struct tg_setup *setup)
{
	const struct tg_instance *instance = &setup->instances[TG_INSTANCE_MAIN];
	struct tg_cpuset others = other_cpus(setup);

	if (tg_cpuset_count(&setup->starved))
		return tg_error(TG_ERR_HOST, "removing it would wait for a starved CPU");
	if (!tg_cpuset_count(&others) && tg_cpuset_count(&setup->targets) > 1)
		return tg_error(TG_ERR_HOST, "on every CPU, it would trace its own reader");
	if (!tracefs_tracer_available(NULL, "function"))
		return tg_error(TG_ERR_HOST,
				"this kernel was built without CONFIG_FUNCTION_TRACER");
	/* Selecting it would succeed, and the silence would pass for an undisturbed run. */
	if (tg_sysroot_number("", "/proc/sys/kernel/ftrace_enabled") == 0)
		return tg_error(TG_ERR_HOST, "the sysctl kernel.ftrace_enabled is 0");
	if (tg_kallsyms_are_hidden())
		return tg_error(TG_ERR_HOST, "the kernel hides its symbols");
	TG_TRY(tg_instance_write(instance, "options/function-trace", "1"));
	return tg_instance_write(instance, "current_tracer", "function");
}

/* Each write waits for a kworker on its CPUs and for RCU, so one for all of them is far quicker. */
static struct tg_error *resize(const struct tg_setup *setup, const struct tg_instance *instance,
			       struct tg_cpuset cpus, int64_t kb)
{
	struct tg_cpuset online = tg_host_cpus("online");
	TG_FREE char *size = tg_format("%" PRId64, kb);

	tg_cpuset_subtract(&cpus, &setup->starved);
	if (memcmp(&cpus, &online, sizeof(cpus)) == 0)
		return tracefs_instance_file_write(instance->handle, "buffer_size_kb", size) < 0 ?
			       tg_error_errno("cannot make trace buffers of %sK", size) :
			       NULL;
	tg_for_each_cpu(cpu, &cpus) {
		TG_FREE char *file = tg_format("per_cpu/cpu%d/buffer_size_kb", cpu);

		TG_TRY(tg_instance_write(instance, file, size));
	}
	return NULL;
}

static bool top_level_is_unused(void)
{
	TG_FREE char *size = tracefs_instance_file_read(NULL, "buffer_size_kb", NULL);

	return size && strstr(size, "expanded:");
}

/*
 * On Linux 6.1, the first event after boot grows the top level's buffer on every CPU, whatever its
 * instance (tracing_update_buffers). Any resize forestalls that, and then the growing is up to us.
 */
static struct tg_error *forestall_growth(const struct tg_setup *setup)
{
	struct tg_cpuset here = {};

	if (!tg_cpuset_count(&setup->starved) || !top_level_is_unused())
		return NULL;
	tg_cpuset_add(&here, sched_getcpu());
	TG_TRY(resize(setup, &setup->instances[TG_INSTANCE_MAIN], here, KERNEL_DEFAULT_KB));
	if (top_level_is_unused())
		return NULL;
	return resize(setup, &(struct tg_instance){}, tg_host_cpus("online"), KERNEL_DEFAULT_KB);
}

/* Less on a machine with little memory or many CPUs. */
static int64_t affordable_kb(int64_t kb, const struct tg_cpuset *cpus)
{
	while (kb * tg_cpuset_count(cpus) > MIN(memory_kb() / 16, MOST_KB))
		kb /= 2;
	return kb;
}

static struct tg_error *size_buffers(const struct tg_setup *setup,
				     const struct tg_instance *instance)
{
	struct tg_cpuset online = tg_host_cpus("online"), others = other_cpus(setup);
	bool is_main = instance == &setup->instances[TG_INSTANCE_MAIN];
	int64_t target_kb = setup->options.buffer_kb;

	/* The kernel's own size spares each CPU the visit of a kworker. */
	if (setup->options.gentle && !target_kb)
		return NULL;
	if (!is_main)
		return resize(setup, instance, online, affordable_kb(OTHER_BUFFER_KB, &online));
	if (!target_kb)
		target_kb = affordable_kb(setup->functions ? FUNCTION_BUFFER_KB : EVENT_BUFFER_KB,
					  &setup->targets);
	if (tg_cpuset_count(&others))
		TG_TRY(resize(setup, instance, online,
			      tg_cpuset_has(&instance->cpus, tg_cpuset_next(&others, 0)) ?
				      affordable_kb(OTHER_BUFFER_KB, &others) :
				      UNUSED_BUFFER_KB));
	return resize(setup, instance, setup->targets, target_kb);
}

static struct tg_error *add_uprobes(const struct tg_session_options *options, pid_t owner)
{
	for (size_t i = 0; i < options->uprobe_count; i++) {
		const struct tg_uprobe *probe = &options->uprobes[i];

		TG_TRY(tg_uprobe_add(owner, i, false, probe->fd, probe->offset));
		if (probe->returns)
			TG_TRY(tg_uprobe_add(owner, i, true, probe->fd, probe->offset));
	}
	return NULL;
}

static struct tg_error *create_main(struct tg_setup *setup, char **refusal)
{
	const struct tg_session_options *options = &setup->options;
	struct tg_instance *instance = &setup->instances[TG_INSTANCE_MAIN];

	TG_TRY(create_instance(instance, false, options->user_stacks));
	TG_TRY(forestall_growth(setup));
	if (options->senders && !options->gentle)
		tg_events_add_probes(instance->owner);
	TG_TRY(add_uprobes(options, instance->owner));
	TG_TRY(tg_events_enable(instance, options->gentle));

	TG_AUTO(tg_error) *error = options->functions ? start_function_tracer(setup) : NULL;

	setup->functions = options->functions && !error;
	*refusal = error ? tg_strdup(error->message) : NULL;
	assign_cpus(setup);
	return size_buffers(setup, instance);
}

static struct tg_error *create_further(const struct tg_setup *setup, enum tg_instance_role role,
				       struct tg_instance *instance)
{
	TG_TRY(create_instance(instance, role != TG_INSTANCE_OTHERS, role == TG_INSTANCE_STACKS));
	if (role == TG_INSTANCE_SENDERS)
		return tg_events_enable_senders(instance, &setup->targets);
	TG_TRY(role == TG_INSTANCE_STACKS ? tg_events_enable_blocking(instance) :
					    tg_events_enable(instance, setup->options.gentle));
	return size_buffers(setup, instance);
}

static struct tg_error *create_instances(struct tg_setup *setup, char **refusal)
{
	TG_TRY(create_main(setup, refusal));
	for (enum tg_instance_role role = TG_INSTANCE_OTHERS; role < TG_INSTANCES; role++)
		if (tg_cpuset_count(&setup->instances[role].cpus))
			TG_TRY(create_further(setup, role, &setup->instances[role]));
	tg_for_each_instance(instance, setup) {
		TG_FREE char *mask = tg_cpuset_format_mask(&instance->cpus);

		TG_TRY(tg_instance_write(instance, "tracing_cpumask", mask));
	}
	return NULL;
}

static struct tg_error *set_up(void *setup, char **refusal)
{
	int lock;

	TG_TRY(tg_tracefs_enter(&lock));

	struct tg_error *error = create_instances(setup, refusal);

	close(lock);
	return error;
}

/* Removing the function tracer can block, so the instance that has it goes last. */
static void tear_down(void *context)
{
	struct tg_setup *setup = context;

	for (size_t role = TG_INSTANCES; role--;)
		tg_instance_remove(&setup->instances[role]);
	tg_probes_remove();
}

struct tg_error *tg_setup_init(struct tg_setup *setup)
{
	static const char *const roles[TG_INSTANCES] = { NULL, "others", "senders", "stacks" };
	const struct tg_keeper_job job = { set_up, tear_down, setup };
	int64_t most_kb = memory_kb() / 2 / tg_cpuset_count(&setup->targets);

	if (setup->options.buffer_kb > most_kb)
		return tg_error(
			TG_ERR_HOST,
			"buffers of that size would take over half of this machine's memory; "
			"the most is %" PRId64 "M",
			most_kb >> 10);
	for (size_t role = 0; role < TG_INSTANCES; role++)
		setup->instances[role] = (struct tg_instance){ getpid(), roles[role] };

	TG_AUTO(tg_error) *error = tg_keeper_start(&setup->keeper, &job, &setup->functions_refusal);

	if (error && error->errnum == ETIMEDOUT)
		return tg_error(
			TG_ERR_HOST,
			"the kernel is holding up the set-up of tracing: it waits for a CPU "
			"on which a real-time task lets nothing else run, or for another "
			"tracer that does\n"
			"The process tg-keeper removes what was set up once the kernel lets it. "
			"`tracegap doctor` shows the real-time limits.");
	if (error)
		return tg_take(error);
	setup->functions = setup->options.functions && !setup->functions_refusal;
	assign_cpus(setup);
	for (size_t role = 0; role < TG_INSTANCES; role++)
		if (tg_cpuset_count(&setup->instances[role].cpus))
			TG_TRY(tg_instance_open(&setup->instances[role]));
	return NULL;
}

bool tg_setup_deinit(struct tg_setup *setup)
{
	tg_for_each_instance(instance, setup)
		tg_instance_close(instance);
	free(tg_take(setup->functions_refusal));
	return tg_keeper_dismiss(&setup->keeper);
}
