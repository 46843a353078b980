#include "capture/ftrace/session.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/doctor/audit.h"
#include "capture/ftrace/datfile.h"
#include "capture/ftrace/starvation.h"
#include "capture/ftrace/survey.h"
#include "capture/host/host.h"
#include "capture/host/signals.h"
#include "capture/host/sysroot.h"
#include "capture/host/undo.h"

/* The function tracer can write 500 MB a second, so this bridges a stall of ours of 60 ms. */
#define FUNCTION_BUFFER_KB (32 << 10)
#define EVENT_BUFFER_KB (8 << 10)
/* What a flight recorder keeps. */
#define HISTORY_BYTES (32 << 20)

struct tg_session {
	bool prepared;
	struct tg_session_options options;
	struct tg_instance targets, senders;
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
	struct tg_survey *survey;
	int64_t peeked_ns;
};

#define warn(session, format, ...) \
	tg_concat(&(session)->warnings, "%s" format, (session)->warnings ? "\n" : "", ##__VA_ARGS__)

char *tg_session_take_warnings(struct tg_session *session)
{
	return tg_take(session->warnings);
}

/* A new instance copies the top level's options, so each one that matters is set. */
static struct tg_error *set_up_instance(struct tg_instance *instance, const char *suffix,
					const struct tg_cpuset *cpus, bool kernel_stacks,
					bool user_stacks)
{
	TG_FREE char *mask = tg_cpuset_format_mask(cpus);

	TG_TRY(tg_instance_init(instance, suffix));
	TG_TRY(tg_instance_write(instance, "tracing_cpumask", mask));
	/* The same on all CPUs, and a program can read it without entering the kernel. */
	TG_TRY(tg_instance_write(instance, "trace_clock", "mono"));
	/* Only then do the pages show where records were lost. */
	TG_TRY(tg_instance_write(instance, "options/overwrite", "1"));
	if (!tracefs_file_exists(instance->handle, "options/stacktrace"))
		return NULL;
	TG_TRY(tg_instance_write(instance, "options/stacktrace", kernel_stacks ? "1" : "0"));
	return tg_instance_write(instance, "options/userstacktrace", user_stacks ? "1" : "0");
}

static struct tg_error *start_function_tracer(const struct tg_instance *instance)
{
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

static void choose_tracer(struct tg_session *session)
{
	if (tg_kallsyms_are_hidden())
		warn(session,
		     "the kernel hides its symbols, so timers, IPIs and work items will have "
		     "no names; run `sysctl kernel.kptr_restrict=1`");
	if (!session->options.functions)
		return;

	TG_AUTO(tg_error) *refusal = start_function_tracer(&session->targets);

	session->common->functions = !refusal;
	if (refusal) {
		session->common->functions_refusal = tg_strdup(refusal->message);
		warn(session, "no function tracer (%s); recording events only", refusal->message);
	}
}

static struct tg_error *size_buffers(struct tg_session *session)
{
	struct tg_session_options *options = &session->options;
	int64_t share_kb =
		sysconf(_SC_PHYS_PAGES) * (getpagesize() >> 10) / tg_cpuset_count(&options->cpus);

	if (options->buffer_kb > share_kb / 2)
		return tg_error(
			TG_ERR_HOST,
			"buffers of that size would take over half of this machine's memory; "
			"the most is %" PRId64 "M",
			share_kb / 2 >> 10);
	if (!options->buffer_kb) {
		options->buffer_kb =
			session->common->functions ? FUNCTION_BUFFER_KB : EVENT_BUFFER_KB;
		while (options->buffer_kb > share_kb / 16)
			options->buffer_kb /= 2;
	}

	TG_FREE char *size = tg_format("%" PRId64, options->buffer_kb);

	for (size_t i = 0; i < session->common->cpu_count; i++)
		session->common->cpus[i].buffer_kb = options->buffer_kb;
	/* The other CPUs write nothing here. */
	TG_TRY(tg_instance_write(&session->targets, "buffer_size_kb", "8"));
	tg_for_each_cpu(cpu, &options->cpus) {
		TG_FREE char *file = tg_format("per_cpu/cpu%d/buffer_size_kb", cpu);

		TG_TRY(tg_instance_write(&session->targets, file, size));
	}
	return NULL;
}

static const struct tg_instance *senders_of(const struct tg_session *session)
{
	return session->options.senders ? &session->senders : NULL;
}

static void close_spool(void *context)
{
	struct tg_spool **spool = context;

	tg_spool_destroy(tg_take(*spool));
}

static struct tg_error *set_up(struct tg_session *session)
{
	const struct tg_session_options *options = &session->options;
	struct tg_cpuset others = options->senders ? tg_host_cpus("online") : (struct tg_cpuset){};

	tg_for_each_cpu(cpu, &options->cpus)
		tg_cpuset_remove(&others, cpu);
	tg_undo_add(tg_probes_remove, session);
	TG_TRY(set_up_instance(&session->targets, "", &options->cpus, false, options->user_stacks));
	if (options->senders)
		TG_TRY(set_up_instance(&session->senders, "-senders", &others, true, false));
	TG_TRY(tg_spool_create(options->spool_beside, &session->spool));
	tg_undo_add(close_spool, &session->spool);

	TG_TRY(tg_events_enable(&session->targets, senders_of(session), &options->cpus,
				&session->formats));
	choose_tracer(session);
	TG_TRY(size_buffers(session));
	tg_for_each_cpu(cpu, &options->cpus)
		TG_TRY(tg_spool_add(session->spool, &session->targets, cpu));
	tg_for_each_cpu(cpu, &others)
		TG_TRY(tg_spool_add(session->spool, &session->senders, cpu));
	return NULL;
}

static struct tg_recording *describe_machine(const struct tg_cpuset *cpus)
{
	struct tg_recording *recording = tg_alloc(1, sizeof(*recording));

	*recording = (struct tg_recording){ .exit_status = -1, .pid = -1 };
	tg_host_describe(recording, cpus);
	tg_audit_record(cpus, recording);
	return recording;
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
	int lock;

	*session = (struct tg_session){ .options = *options, .perf_fd = -1 };
	if (tg_host_has_only(&options->cpus))
		warn(session, "%s", "this machine has one CPU, so tracegap itself will disturb it");
	else
		TG_TRY(tg_host_step_aside(&options->cpus));
	TG_TRY(tg_check_starvation());
	TG_TRY(tg_tracefs_enter(&lock));
	session->common = describe_machine(&options->cpus);
	session->perf_fd = hold_perf_hooks();

	struct tg_error *error = set_up(session);

	close(lock);
	if (!error)
		*ret = tg_take(session);
	return error;
}

static void forget_window(struct tg_session *session)
{
	if (!session->recording)
		return;
	tg_recording_destroy(tg_take(session->recording));
	tg_mappings_destroy(session->mappings);
	tg_survey_destroy(session->survey);
}

void tg_session_destroy(struct tg_session *session)
{
	forget_window(session);
	tg_undo_now(&session->spool);
	tg_undo_now(&session->senders);
	tg_undo_now(&session->targets);
	tg_undo_now(session);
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
	if (tracefs_instance_file_clear(session->targets.handle, "trace") < 0 ||
	    (senders_of(session) &&
	     tracefs_instance_file_clear(session->senders.handle, "trace") < 0))
		return tg_error_errno("cannot empty the trace buffers");
	return NULL;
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

	TG_FREE char *common = tg_recording_encode(session->common);

	TG_TRY(tg_recording_decode(common, strlen(common), &session->recording));
	session->survey = tg_survey_create(&session->formats);
	session->mappings = tg_mappings_create(&session->options.cpus);
	session->prepared = true;
	return NULL;
}

struct tg_error *tg_session_open(struct tg_session *session)
{
	TG_TRY(tg_session_prepare(session));
	session->prepared = false;
	if (senders_of(session))
		TG_TRY(tg_instance_switch(&session->senders, true));
	TG_TRY(tg_instance_switch(&session->targets, true));
	session->recording->start_ns = session->peeked_ns = tg_now();
	return NULL;
}

struct tg_recording *tg_session_recording(struct tg_session *session)
{
	return session->recording;
}

struct tg_error *tg_session_drain(struct tg_session *session)
{
	return tg_spool_drain(session->spool);
}

/* The targets' streams come first, in the order of the recording's CPUs. */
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
	TG_TRY(tg_instance_switch(&session->targets, false));
	if (senders_of(session))
		TG_TRY(tg_instance_switch(&session->senders, false));
	TG_TRY(tg_spool_flush(session->spool));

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
static struct tg_error *write_window(struct tg_session *session, const char *path, int fd)
{
	TG_TRY(tg_survey_walk(session->survey, session->spool, session->kallsyms,
			      session->recording));
	if (path)
		tg_survey_add_mappings(session->survey, session->mappings, session->recording);

	TG_FREE char *kallsyms = tg_kallsyms_take_marked(session->kallsyms);
	TG_FREE char *task_names = tg_survey_task_names(session->survey);
	const struct tg_datfile dat = {
		.recording = session->recording,
		.spool = session->spool,
		.targets = &session->targets,
		.senders = senders_of(session),
		.formats = &session->formats,
		.kallsyms = kallsyms,
		.task_names = task_names,
	};

	return path ? tg_datfile_save(&dat, path) :
		      tg_datfile_write(&dat, fd, session->spool->name);
}

struct tg_error *tg_session_save(struct tg_session *session, const char *path)
{
	return write_window(session, path, -1);
}

struct tg_error *tg_session_peek(struct tg_session *session, int64_t overlap_ns, int fd, bool *news)
{
	struct tg_recording *recording = session->recording;
	int64_t last_ns = session->peeked_ns, since_ns = last_ns - overlap_ns;
	int64_t kept_ns =
		tg_spool_forget(session->spool, HISTORY_BYTES, 8 * HISTORY_BYTES, since_ns);
	bool has_forgotten = recording->starts_midway || kept_ns;

	if (kept_ns < recording->start_ns)
		kept_ns = recording->start_ns;
	recording->start_ns = since_ns > kept_ns ? since_ns : kept_ns;
	recording->starts_midway = has_forgotten || since_ns > kept_ns;
	recording->end_ns = tg_now();

	struct tg_error *error = tg_spool_flush(session->spool);

	session->peeked_ns = recording->end_ns;
	*news = count_active_targets(session, recording->start_ns) > 0;
	if (!error && *news)
		error = write_window(session, NULL, fd);
	recording->start_ns = kept_ns;
	recording->starts_midway = has_forgotten;
	for (size_t i = 0; i < recording->cpu_count; i++)
		recording->cpus[i].pid = -1;
	return error;
}
