// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/wording.h"

#include <inttypes.h>
#include <string.h>

#include "core/cpuset.h"
#include "core/escape.h"
#include "core/pattern.h"

enum { LISTED_CPUS = 4, LISTED_PIDS = 3 };

static const char *const kind_words[TG_KINDS] = {
	[TG_KIND_OTHER] = "kernel code",
	[TG_KIND_SYSCALL] = "syscall",
	[TG_KIND_FAULT] = "fault",
	[TG_KIND_WAKEUP] = "wait after its wake-up",
	[TG_KIND_TICK] = "scheduler tick",
	[TG_KIND_TIMER] = "timer",
	[TG_KIND_IPI] = "IPI",
	[TG_KIND_IRQ] = "IRQ",
	[TG_KIND_IRQ_WORK] = "irq_work",
	[TG_KIND_SOFTIRQ] = "softirq",
	[TG_KIND_NMI] = "NMI",
	[TG_KIND_WORK] = "work item",
	[TG_KIND_TASK] = "task",
	[TG_KIND_THROTTLE] = "throttled",
	[TG_KIND_HIDDEN] = "stall with no kernel record",
	[TG_KIND_VM_EXIT] = "VM exit",
	[TG_KIND_SECTION] = "critical section",
	[TG_KIND_TIMER_DELAY] = "late timer",
	[TG_KIND_SWITCH] = "context switch",
	[TG_KIND_WAIT] = "wait",
};

static struct tg_label in_ticks(int64_t ticks, const char *unit)
{
	struct tg_label label;

	snprintf(label.text, sizeof(label.text), "%" PRId64 "%s", ticks, unit);
	return label;
}

struct tg_label tg_amount(const struct tg_input *input, int64_t duration)
{
	if (input->time_unit == TG_UNIT_TICKS && duration != TG_UNKNOWN)
		return in_ticks(duration, " ticks");
	return tg_duration(duration);
}

struct tg_label tg_times(int64_t count)
{
	struct tg_label label = { "once" };

	if (count != 1)
		snprintf(label.text, sizeof(label.text), "%" PRId64 " times", count);
	return label;
}

struct tg_label tg_moment(const struct tg_input *input, int64_t time)
{
	if (time == TG_UNKNOWN)
		return tg_duration(time);
	return input->time_unit == TG_UNIT_TICKS ? in_ticks(time, "") : tg_timestamp(time);
}

void tg_doc_amount(struct tg_doc *doc, const struct tg_input *input, int64_t duration)
{
	tg_doc_number(doc, duration == TG_UNKNOWN ? 0 : (double)duration, "%s",
		      tg_amount(input, duration).text);
}

void tg_doc_moment(struct tg_doc *doc, const struct tg_input *input, int64_t time)
{
	tg_doc_number(doc, (double)time, "%s", tg_moment(input, time).text);
}

json_t *tg_json_ns(const struct tg_input *input, int64_t time)
{
	return tg_json_integer(input->time_unit == TG_UNIT_NS ? time : TG_UNKNOWN);
}

json_t *tg_json_duration(const struct tg_input *input, int64_t duration)
{
	return tg_json_integer(input->time_unit == TG_UNIT_TICKS ? TG_UNKNOWN : duration);
}

json_t *tg_json_id(int id)
{
	return tg_json_integer(id < 0 ? TG_UNKNOWN : id);
}

json_t *tg_json_name(const struct tg_name *name)
{
	return tg_json_text(tg_name_text(name));
}

json_t *tg_machine_json(const struct tg_recording *recording, const char *kernel, const char *arch)
{
	return TG_JSON_OBJECT(
		{ "kernel", tg_json_text(recording ? recording->kernel_release : kernel) },
		{ "arch", tg_json_text(arch) },
		{ "boot_line", tg_json_text(recording ? recording->boot_line : NULL) },
		{ "cpu_model", tg_json_text(recording ? recording->cpu_model : NULL) });
}

json_t *tg_recording_json(const struct tg_recording *recording)
{
	if (!recording)
		return json_null();
	return TG_JSON_OBJECT({ "invocation", tg_json_text(recording->invocation) },
			      { "command", tg_json_text(recording->command) },
			      { "exit_status", tg_json_id(recording->exit_status) });
}

json_t *tg_quota_json(const struct tg_recorded_cgroup *cgroup)
{
	if (!cgroup || !cgroup->quota_path)
		return json_null();
	return TG_JSON_OBJECT({ "cgroup", tg_json_text(cgroup->quota_path) },
			      { "quota_ns", tg_json_integer(cgroup->quota_ns) },
			      { "period_ns", tg_json_integer(cgroup->period_ns) },
			      { "throttled", tg_json_integer(cgroup->throttled) },
			      { "throttled_ns", tg_json_integer(cgroup->throttled_ns) });
}

char *tg_quota_words(const struct tg_recorded_cgroup *cgroup)
{
	if (!cgroup || !cgroup->quota_path || cgroup->throttled_ns <= 0)
		return NULL;
	return tg_format("the cgroup %s, whose cpu.max is %" PRId64 " %" PRId64
			 ", was throttled for %s",
			 cgroup->quota_path, cgroup->quota_ns / TG_US, cgroup->period_ns / TG_US,
			 tg_duration(cgroup->throttled_ns).text);
}

char *tg_task_words(const struct tg_name *comm, int32_t pid)
{
	if (pid == TG_NO_PID)
		return tg_strdup(comm ? comm->text : "an interrupt");
	if (pid == 0)
		return tg_strdup("the idle task");
	if (!tg_is_real_pid(pid))
		return tg_strdup(comm ? comm->text : "a task");
	return comm ? tg_format("%s (pid %d)", comm->text, pid) : tg_format("pid %d", pid);
}

char *tg_cpus_words(const struct tg_result *result)
{
	struct tg_cpuset set = {};

	for (size_t i = 0; i < result->cpu_count; i++)
		if (result->cpus[i] >= 0)
			tg_cpuset_add(&set, result->cpus[i]);
	return tg_cpuset_format_list(&set);
}

char *tg_target_words(const struct tg_result *result)
{
	TG_FREE char *cpus = tg_cpus_words(result);
	char *words = NULL;

	if (result->comm)
		words = tg_task_words(result->comm, result->pid);
	else if (result->pid != TG_NO_PID)
		tg_concat(&words, "Pid %d", result->pid);
	if (words && result->cpu_count > LISTED_CPUS)
		tg_concat(&words, " on %zu CPUs", result->cpu_count);
	else if (words && result->cpu_count > 1)
		tg_concat(&words, " on CPUs %s", cpus);
	else if (result->cpu != TG_NO_CPU)
		tg_concat(&words, "%sCPU %d", words ? " on " : "", result->cpu);
	return words ? words : tg_strdup("The traced CPU");
}

char *tg_cause_words(enum tg_kind kind, const struct tg_name *name)
{
	if (!name && kind == TG_KIND_OTHER)
		return tg_strdup("unnamed kernel activity");
	if (name && kind == TG_KIND_FAULT && strcmp(name->text, "page_fault") == 0)
		return tg_strdup("page fault");
	if (name && kind == TG_KIND_WAIT)
		return tg_strdup(name->text);
	if (name && kind == TG_KIND_TIMER_DELAY)
		return strcmp(name->text, "idle") == 0 ?
			       tg_strdup("late timer on an idle CPU") :
			       tg_format("late timer while %s ran", name->text);
	if (!name || strcmp(name->text, kind_words[kind]) == 0 ||
	    (kind != TG_KIND_TASK && strcmp(name->text, tg_kind_key(kind)) == 0))
		return tg_strdup(kind_words[kind]);
	return tg_format("%s %s", kind_words[kind], name->text);
}

char *tg_part_words(enum tg_kind kind, const struct tg_name *name)
{
	return kind == TG_KIND_WAKEUP ? tg_strdup("the wake-up, nothing seen in the way") :
					tg_cause_words(kind, name);
}

char *tg_tasks_words(const struct tg_input *input, const struct tg_cause *cause)
{
	if (!cause->task_count || !tg_is_real_pid(cause->tasks->pid))
		return NULL;

	const struct tg_recorded_cgroup *cgroup =
		tg_recording_cgroup(input->recording, cause->tasks->pid);
	char *words = tg_format("pid%s", tg_plural((int64_t)cause->task_count));

	for (size_t i = 0; i < cause->task_count && i < LISTED_PIDS; i++)
		tg_concat(&words, "%s %d", i ? "," : "", cause->tasks[i].pid);
	if (cause->task_count > LISTED_PIDS)
		tg_concat(&words, " and %zu more", cause->task_count - LISTED_PIDS);
	if (cgroup && cgroup->words && !cause->tasks->in_program)
		tg_concat(&words, ", in %s", cgroup->words);
	return words;
}

void tg_say_tasks(const struct tg_input *input, const struct tg_cause *cause, char **text)
{
	TG_FREE char *tasks = tg_tasks_words(input, cause);

	if (tasks)
		tg_concat(text, " (%s)", tasks);
}

/* The engine calls a wait "sleep" if the trace shows no syscall around it. */
char *tg_wait_name_object(const struct tg_name *name)
{
	if (!name || strcmp(name->text, "sleep") == 0)
		return NULL;
	if (tg_matches("futex|major fault", name->text))
		return tg_format("for a %s", name->text);
	return tg_format("%s %s", tg_matches("mmap_lock|I/O", name->text) ? "for" : "in",
			 name->text);
}

char *tg_wait_object(const struct tg_wait *wait)
{
	if (wait->type == TG_WAIT_PI_FUTEX)
		return tg_strdup("for a priority-inheriting futex");
	if (wait->type == TG_WAIT_LOCK)
		return wait->name ? tg_format("for a kernel lock (%s)", wait->name->text) :
				    tg_strdup("for a kernel lock");
	char *object = tg_wait_name_object(wait->name);

	if (object && wait->type == TG_WAIT_UNINTERRUPTIBLE)
		tg_concat(&object, " (state D)");
	return object ?:
			tg_strdup(wait->type == TG_WAIT_UNINTERRUPTIBLE ? "in state D" :
				  wait->type == TG_WAIT_CHOICE		? "asleep" :
									  "for an unknown reason");
}

char *tg_wait_words(const struct tg_wait *wait)
{
	TG_FREE char *object = tg_wait_object(wait);

	return tg_format("wait %s", object);
}

static char *actor_words(const struct tg_actor *actor)
{
	TG_FREE char *within =
		actor->within ? tg_cause_words(actor->within_kind, actor->within) : NULL;
	TG_FREE char *cpu = actor->cpu == TG_NO_CPU ? tg_strdup("an unknown CPU") :
						      tg_format("CPU %d", actor->cpu);

	if (actor->pid == TG_NO_PID)
		return tg_format("%s on %s", within ? within : "an interrupt", cpu);

	const char *comm = actor->comm ? actor->comm->text : "a task";
	char *words = actor->pid == 0 ? tg_format("the idle task of %s", cpu) :
		      tg_is_real_pid(actor->pid) ?
					tg_format("%s (pid %d, %s)", comm, actor->pid, cpu) :
					tg_format("%s (%s)", comm, cpu);

	if (within)
		tg_concat(&words, " in %s",
			  actor->within_kind == TG_KIND_SYSCALL ? actor->within->text : within);
	return words;
}

char *tg_sender_words(const struct tg_sender *sender)
{
	char *words = actor_words(&sender->direct);

	if (sender->has_origin) {
		TG_FREE char *origin = actor_words(&sender->origin);

		tg_concat(&words, ", set off by %s", origin);
	}
	return words;
}

char *tg_stack_words(const struct tg_name *stack)
{
	char *words = NULL;

	if (!stack)
		return NULL;
	for (size_t end = stack->length; end;) {
		const char *text = stack->text;
		const char *space = memrchr(text, ' ', end);
		const char *start = space ? space + 1 : text;

		tg_concat(&words, "%s%.*s", words ? " > " : "", (int)(text + end - start), start);
		end = space ? (size_t)(space - text) : 0;
	}
	return words;
}

char *tg_shortened(const char *text, size_t limit)
{
	if (strlen(text) <= limit)
		return tg_strdup(text);
	return tg_format("%.*s...", (int)(limit - strlen("...")), text);
}

/*
 * A kernel address is in the top half of the address space. It may be cut short with its line,
 * or be decimal in a raw record. A hashed pointer starts with zeros, and gives nothing away.
 */
static bool may_be_address(const char *text, const char *word, size_t digits)
{
	bool is_decimal = strspn(word, "0123456789") == digits;
	bool is_time = word[digits] == '.' || (word > text && word[-1] == '.') ||
		       (word[digits] == ':' && digits != 8);

	if (is_decimal && is_time)
		return false;
	if (digits >= 16)
		return strncmp(word, "00000000", 8) != 0;
	return (digits == 8 && word[0] >= '8') || (digits > 8 && strncasecmp(word, "ff", 2) == 0) ||
	       (digits >= 10 && is_decimal && word > text && word[-1] == '-');
}

char *tg_without_addresses(const char *text)
{
	char *copy = tg_strdup(text);

	for (char *word = copy; *word;) {
		size_t digits = strspn(word, "0123456789abcdefABCDEF");

		if (may_be_address(copy, word, digits))
			memset(word, 'x', digits);
		word += digits ? digits : 1;
	}
	return copy;
}

char *tg_run_flags(const struct tg_recording *recording)
{
	TG_FREE char *user = recording && recording->user ? tg_escape_shell(recording->user) : NULL;
	char *flags = user ? tg_format(" --user %s", user) : tg_strdup("");

	if (recording && recording->rt_priority)
		tg_concat(&flags, " --rt %d", recording->rt_priority);
	if (recording && recording->no_aslr)
		tg_concat(&flags, " --no-aslr");
	return flags;
}
