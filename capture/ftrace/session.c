// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/ftrace/session.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/doctor/audit.h"
#include "capture/ftrace/datfile.h"
#include "capture/ftrace/pauses.h"
#include "capture/ftrace/survey.h"
#include "capture/host/host.h"
#include "capture/host/placement.h"
#include "capture/host/signals.h"
#include "capture/host/starvation.h"

/* A flight recorder remembers tasks that have ended, and throttling, for one to two of these. */
#define SWEEP_INTERVAL (5 * TG_SECOND)

struct tg_session {
	bool prepared;
	struct tg_setup setup;
	struct tg_pause_watch pauses;
	struct tg_event_formats formats;
	struct tg_spool *spool;
	struct tg_kallsyms *kallsyms;
	/* What the recordings of all windows have in common. */
	struct tg_recording *common;
	char *warnings;
	int perf_fd;

	/* Of the current window. */
	struct tg_recording *recording;
	struct tg_mappings *mappings;
	struct tg_census *census;
	struct tg_survey *survey;
	int64_t swept_ns;
};

#define warn(session, format, ...) \
	tg_concat(&(session)->warnings, "%s" format, (session)->warnings ? "\n" : "", ##__VA_ARGS__)

char *tg_session_take_warnings(struct tg_session *session)
{
	return tg_take(session->warnings);
}

static struct tg_error *choose_targets(struct tg_setup *setup)
{
	struct tg_cpuset online = tg_host_cpus("online");
	TG_FREE char *list = tg_cpuset_format_list(&online);
	bool follows_program = !tg_cpuset_count(&setup->options.cpus);

	tg_for_each_cpu(cpu, &setup->options.cpus)
		if (!tg_cpuset_has(&online, cpu))
			return tg_error(TG_ERR_HOST, "CPU %d is not online; this machine has %s",
					cpu, list);
	setup->targets = follows_program ? online : setup->options.cpus;
	if (follows_program || setup->options.gentle)
		setup->options.functions = false;
	return NULL;
}

static void step_aside(struct tg_session *session)
{
	struct tg_setup *setup = &session->setup;
	TG_AUTO(tg_error) *crowded = tg_step_aside(&setup->options.cpus);

	if (crowded)
		warn(session, "%s, so it will show in the report", crowded->message);
	/* To find out, a task of ours would have to take a turn from the real-time one. */
	setup->starved = setup->options.gentle ? tg_held_cpus() : tg_starved_cpus();
	tg_keep_off(&setup->starved);
	if (tg_cpuset_count(&setup->starved) && !setup->options.gentle) {
		TG_FREE char *list = tg_cpuset_format_list(&setup->starved);

		warn(session,
		     "a real-time task is holding CPU %s, so the trace buffer there keeps the "
		     "kernel's small size",
		     list);
	}
}

/* The targets' streams come first, in the order of the recording's CPUs. */
static struct tg_error *open_buffers(struct tg_session *session)
{
	const struct tg_setup *setup = &session->setup;

	tg_for_each_cpu(cpu, &setup->targets)
		TG_TRY(tg_spool_add(session->spool, setup->instances, cpu));
	tg_for_each_instance(instance, setup) {
		tg_for_each_cpu(cpu, &instance->cpus)
			if (instance != setup->instances || !tg_cpuset_has(&setup->targets, cpu))
				TG_TRY(tg_spool_add(session->spool, instance, cpu));
	}
	return NULL;
}

static struct tg_recording *describe_machine(const struct tg_setup *setup)
{
	struct tg_recording *recording = tg_alloc(1, sizeof(*recording));

	*recording = (struct tg_recording){
		.exit_status = -1,
		.pid = -1,
		.follows_program = !tg_cpuset_count(&setup->options.cpus),
		.others_scheduled = setup->options.others,
		.gentle = setup->options.gentle,
	};
	tg_host_describe(recording, &setup->targets);
	/* Its checks are of CPUs that someone meant to set apart. */
	if (!recording->follows_program)
		tg_audit_record(&setup->targets, recording);
	return recording;
}

static void describe_setup(struct tg_session *session)
{
	const char *refusal = session->setup.functions_refusal;
	struct tg_recording *common = session->common;

	common->functions = session->setup.functions;
	for (size_t i = 0; i < common->cpu_count; i++)
		common->cpus[i].buffer_kb = (int64_t)(session->spool->streams[i].buffer_size >> 10);
	if (tg_kallsyms_are_hidden())
		warn(session,
		     "the kernel hides its symbols, so timers, IPIs and work items will have "
		     "no names; run `sysctl kernel.kptr_restrict=1`");
	if (refusal) {
		common->functions_refusal = tg_strdup(refusal);
		warn(session, "no function tracer (%s); recording events only", refusal);
	}
}

/*
 * A second after the machine's last per-task perf event is closed, the kernel patches its code and
 * interrupts every CPU (perf_sched_delayed). An event of our own keeps that out of the windows.
 */
static int hold_perf_hooks(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

struct tg_error *tg_session_create(const struct tg_session_options *options,
				   struct tg_session **ret)
{
	TG_AUTO(tg_session) *session = tg_alloc(1, sizeof(*session));
	struct tg_setup *setup = &session->setup;

	*session = (struct tg_session){ .setup.options = *options, .perf_fd = -1 };
	TG_TRY(choose_targets(setup));
	TG_TRY(tg_tracefs_check());
	step_aside(session);
	session->common = describe_machine(setup);
	TG_TRY(tg_setup_init(setup));
	if (!options->gentle)
		session->perf_fd = hold_perf_hooks();
	tg_event_formats_init(&session->formats, setup->instances);
	tg_pause_watch_init(&session->pauses, setup);
	TG_TRY(tg_spool_create(options->spool_beside, &session->spool));
	TG_TRY(open_buffers(session));
	describe_setup(session);
	*ret = tg_take(session);
	return NULL;
}

static void forget_window(struct tg_session *session)
{
	if (!session->recording)
		return;
	tg_recording_destroy(tg_take(session->recording));
	tg_mappings_destroy(session->mappings);
	tg_survey_destroy(session->survey);
	tg_census_destroy(session->census);
}

bool tg_session_end(struct tg_session *session)
{
	tg_hurry(false);
	if (session->spool)
		tg_spool_destroy(tg_take(session->spool));
	return tg_setup_deinit(&session->setup);
}

void tg_session_destroy(struct tg_session *session)
{
	forget_window(session);
	tg_session_end(session);
	tg_pause_watch_deinit(&session->pauses);
	if (session->kallsyms)
		tg_kallsyms_destroy(session->kallsyms);
	tg_event_formats_deinit(&session->formats);
	tg_recording_destroy(session->common);
	close(session->perf_fd);
	free(session->warnings);
	free(session);
}

/* This also resets the counts of lost records. */
static struct tg_error *empty_buffers(struct tg_session *session)
{
	tg_spool_clear(session->spool);
	tg_for_each_instance(instance, &session->setup)
		if (tracefs_instance_file_clear(instance->handle, "trace") < 0)
			return tg_error_errno("cannot empty the trace buffers");
	return NULL;
}

/* Where the records can hold a user address. */
static struct tg_cpuset cpus_with_addresses(const struct tg_setup *setup)
{
	if (setup->options.gentle && !setup->options.stacks)
		return (struct tg_cpuset){};
	return setup->options.stacks ? setup->instances[TG_INSTANCE_STACKS].cpus : setup->targets;
}

struct tg_error *tg_session_prepare(struct tg_session *session)
{
	if (session->prepared)
		return NULL;
	if (session->recording)
		TG_TRY(empty_buffers(session));
	forget_window(session);
	if (!session->kallsyms)
		session->kallsyms = tg_kallsyms_create("/proc/kallsyms");

	struct tg_cpuset cpus = cpus_with_addresses(&session->setup);

	session->recording = tg_recording_copy(session->common);
	session->census = tg_census_create();
	session->survey = tg_survey_create(&session->formats, session->census);
	session->mappings = tg_mappings_create(&cpus);
	session->prepared = true;
	return NULL;
}

struct tg_error *tg_session_open(struct tg_session *session)
{
	TG_TRY(tg_session_prepare(session));
	session->prepared = false;
	/* A program with more threads than there are CPUs would leave us too little time to drain.
	 */
	tg_hurry(true);
	tg_for_each_instance(instance, &session->setup)
		TG_TRY(tg_instance_switch(instance, true));
	tg_pause_watch_start(&session->pauses);
	session->recording->start_ns = tg_now();
	return NULL;
}

struct tg_recording *tg_session_recording(struct tg_session *session)
{
	return session->recording;
}

void tg_session_poll(struct tg_session *session)
{
	tg_pause_watch_check(&session->pauses, session->recording);
	tg_census_poll(session->census);
}

struct tg_error *tg_session_drain(struct tg_session *session)
{
	tg_session_poll(session);
	return tg_spool_drain(session->spool, 0, tg_now());
}

static size_t count_active_targets(const struct tg_session *session, int64_t since_ns)
{
	size_t count = 0;

	for (size_t i = 0; i < session->recording->cpu_count; i++)
		count += tg_stream_size(&session->spool->streams[i], since_ns) > 0;
	return count;
}

struct tg_error *tg_session_close(struct tg_session *session)
{
	struct tg_recording *recording = session->recording;

	recording->end_ns = tg_now();
	/*
	 * A CPU that stays silent has had one task all along, and only /proc knows which. Tracing
	 * goes on meanwhile, so that a switch in the middle of our search leaves a record.
	 */
	if (!recording->command || recording->exit_status < 0 || recording->cpu_count > 1)
		tg_host_find_running(recording);
	tg_pause_watch_check(&session->pauses, recording);
	tg_for_each_instance(instance, &session->setup)
		TG_TRY(tg_instance_switch(instance, false));
	TG_TRY(tg_spool_flush(session->spool, 0));
	tg_census_update_quotas(session->census);
	tg_hurry(false);

	struct tg_cpuset online = tg_host_cpus("online");

	for (size_t i = 0; i < recording->cpu_count; i++) {
		recording->cpus[i].needed_kb = tg_stream_needed_kb(&session->spool->streams[i]);
		if (!tg_cpuset_has(&online, recording->cpus[i].cpu))
			warn(session, "CPU %d went offline; the kernel moved its tasks elsewhere",
			     recording->cpus[i].cpu);
	}
	return NULL;
}

/* Writes to path if there is one, and otherwise to fd. */
static struct tg_error *write_file(struct tg_session *session, const char *path, int fd)
{
	TG_FREE char *kallsyms = tg_kallsyms_take_marked(session->kallsyms);
	TG_FREE char *task_names = tg_survey_task_names(session->survey);
	const struct tg_datfile dat = {
		.recording = session->recording,
		.spool = session->spool,
		.setup = &session->setup,
		.formats = &session->formats,
		.kallsyms = kallsyms,
		.task_names = task_names,
	};

	return path ? tg_datfile_save(&dat, path) :
		      tg_datfile_write(&dat, fd, session->spool->name);
}

struct tg_error *tg_session_save(struct tg_session *session, const char *path)
{
	TG_TRY(tg_survey_walk(session->survey, session->spool, session->kallsyms,
			      session->recording));
	tg_survey_add_mappings(session->survey, session->mappings, session->recording);
	return write_file(session, path, -1);
}

/* Those come first. The others only repeat some of their records, with stacks. */
static size_t count_whole_streams(const struct tg_session *session)
{
	const struct tg_instance *instances = session->setup.instances;

	return (size_t)tg_cpuset_count(&instances[TG_INSTANCE_MAIN].cpus) +
	       (size_t)tg_cpuset_count(&instances[TG_INSTANCE_OTHERS].cpus);
}

void tg_session_describe_buffers(struct tg_session *session, struct tg_session_buffers *buffers)
{
	tg_kallsyms_mark_all(session->kallsyms);
	*buffers = (struct tg_session_buffers){
		.page_size = session->spool->page_size,
		.kallsyms = tg_kallsyms_take_marked(session->kallsyms),
		.printk_formats = tracefs_instance_file_read(NULL, "printk_formats", NULL),
	};
	for (size_t i = 0; i < count_whole_streams(session); i++)
		*tg_append(buffers->cpus, buffers->count) = session->spool->streams[i].cpu;
	for (size_t i = 0; i < session->formats.count; i++)
		*tg_append(buffers->formats, buffers->format_count) =
			tg_strdup(session->formats.list[i].text);
}

struct tg_error *tg_session_read(struct tg_session *session, size_t buffer, int64_t until_ns,
				 void *pages, size_t *size)
{
	return tg_spool_take(session->spool, &session->spool->streams[buffer], until_ns, pages,
			     size);
}

int64_t tg_session_lost(const struct tg_session *session)
{
	int64_t lost = 0;

	for (size_t i = 0; i < count_whole_streams(session); i++)
		lost += tg_stream_lost(&session->spool->streams[i]);
	return lost;
}

static void start_later(struct tg_recording *recording, int64_t start_ns)
{
	size_t kept = 0;

	if (start_ns <= recording->start_ns)
		return;
	recording->start_ns = start_ns;
	recording->starts_midway = true;
	for (size_t i = 0; i < recording->pause_count; i++)
		if (recording->pauses[i].end_ns > start_ns)
			recording->pauses[kept++] = recording->pauses[i];
	recording->pause_count = kept;
}

struct tg_error *tg_session_forget(struct tg_session *session, size_t size, int64_t read_ns)
{
	TG_TRY(tg_spool_drain(session->spool, count_whole_streams(session), read_ns));
	start_later(session->recording, tg_spool_forget(session->spool, (off_t)size, read_ns));
	if (tg_now() - session->swept_ns > SWEEP_INTERVAL) {
		session->swept_ns = tg_now();
		tg_census_forget(session->census);
	}
	return NULL;
}

struct tg_error *tg_session_lend(struct tg_session *session)
{
	TG_TRY(tg_spool_flush(session->spool, count_whole_streams(session)));
	session->spool->lent = session->spool->end;
	return NULL;
}

void tg_session_reclaim(struct tg_session *session)
{
	session->spool->lent = 0;
}

/* What runs on a CPU now has had it all along, but only if that CPU has logged nothing. */
static void find_silent_tasks(struct tg_session *session)
{
	struct tg_recording *recording = session->recording;

	if (count_active_targets(session, recording->start_ns) == recording->cpu_count)
		return;
	tg_host_find_running(recording);
	for (size_t i = 0; i < recording->cpu_count; i++)
		if (tg_stream_size(&session->spool->streams[i], recording->start_ns))
			recording->cpus[i].pid = -1;
}

void tg_session_narrow(struct tg_session *session, struct tg_span span)
{
	struct tg_recording *recording = session->recording;

	start_later(recording, span.start);
	recording->end_ns = MAX(span.end, recording->start_ns);
	while (recording->pause_count &&
	       recording->pauses[recording->pause_count - 1].start_ns > span.end)
		recording->pause_count--;
	for (size_t i = 0; i < recording->cpu_count; i++)
		recording->cpus[i].needed_kb = 0;
	find_silent_tasks(session);
	tg_spool_cut(session->spool, span.end);
	tg_census_update_quotas(session->census);
}

struct tg_error *tg_session_save_part(struct tg_session *session, const char *path, int fd)
{
	TG_TRY(tg_survey_walk(session->survey, session->spool, session->kallsyms,
			      session->recording));
	return write_file(session, path, fd);
}
