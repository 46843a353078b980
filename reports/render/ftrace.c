// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/render/ftrace.h"

#include <inttypes.h>
#include <string.h>

#include "core/escape.h"
#include "core/hash.h"
#include "core/pattern.h"
#include "model/ipi.h"
#include "model/spelling.h"
#include "reports/pages/wording.h"

struct tg_tokens {
	UT_hash_handle hh;
	uint64_t pointer;
	unsigned int token;
};

struct printing {
	const struct tg_event *event;
	struct tg_tokens **tokens;
};

/* How the kernel prints each tracepoint of parsers/raw/tracepoint.c. First row wins. */
static const struct {
	const char *patterns, *fields;
} formats[] = {
	{ "sys_enter", "NR {number} ({argument1}, {argument2}, ...)" },
	{ "sys_exit", "NR {number} = ..." },
	{ "sys_enter_*", "arg1: {argument1}, arg2: {argument2}" },
	{ "sys_exit_*", "" },
	{ "page_fault_user", "ip={ip}" },
	{ "irq_handler_entry", "irq={number} name={name}" },
	{ "irq_handler_exit", "irq={number}" },
	{ "ipi_entry|ipi_exit", "({reason})" },
	{ "nmi_handler", "{function}() delta_ns: {duration} handled: {number}" },
	{ "ipi_raise", "target_mask={mask} ({reason})" },
	{ "ipi_send_cpu", "cpu={cpu} callback={callback}" },
	{ "ipi_send_cpumask", "cpumask={mask} callback={callback}" },
	{ "tracegap_ipi_send_mask*", "mask={mask}" },
	{ "tracegap_ipi_send_*", "cpu={cpu}" },
	{ "csd_queue_cpu", "cpu={cpu} func={function} csd={object}" },
	{ "csd_function_*", "func={function}, csd={object}" },
	{ "hrtimer_start",
	  "hrtimer={object} function={function} expires={timer} softexpires={soft_timer}" },
	{ "hrtimer_expire_entry", "hrtimer={object} function={function} now={timer}" },
	{ "hrtimer_expire_exit", "hrtimer={object}" },
	{ "timer_start", "timer={object} function={function} cpu={cpu}" },
	{ "timer_expire_entry", "timer={object} function={function}" },
	{ "timer_expire_exit", "timer={object}" },
	{ "softirq_noise", "{name}:{number} start ... duration {duration} ns" },
	{ "softirq_*", "vec={number} [action={name}]" },
	{ "workqueue_queue_work",
	  "work struct={object} function={function} req_cpu=... cpu={cpu}" },
	{ "workqueue_execute_*", "work struct {object}: function {function}" },
	{ "irq_noise|thread_noise", "{name}:{number} start ... duration {duration} ns" },
	{ "nmi_noise", "start ... duration {duration} ns" },
	{ "osnoise_sample|sample_threshold", "start ... duration {duration} ns interference 0" },
	{ "hwlat", "#0 inner/outer(us): {microseconds}/0 ts:..." },
	{ "sched_wak*|wakeup", "comm={comm} pid={pid} prio={prio} target_cpu={task_cpu}" },
	{ "sched_migrate_task", "comm={comm} pid={pid} prio=... dest_cpu={task_cpu}" },
	{ "sched_process_fork", "child_comm={comm} child_pid={pid}" },
	{ "task_newtask", "pid={pid} comm={comm} clone_flags={clone}" },
	{ "sched_process_exec", "filename={comm} pid={pid} old_pid=..." },
	{ "task_rename", "pid={pid} newcomm={comm}" },
	{ "sched_process_exit", "comm={comm} pid={pid} prio=..." },
	{ "sched_pi_setprio", "comm={comm} pid={pid} oldprio={old_prio} newprio={prio}" },
	{ "contention_begin", "{lock} (flags={lock_flags})" },
	{ "contention_end", "{lock} (ret=...)" },
	{ "mmap_lock_*", "mm={lock} write={write}" },
	{ "*_entry|*_exit", "vector={number}" },
};

void tg_tokens_destroy(struct tg_tokens *tokens)
{
	TG_HASH_RELEASE(tokens, free);
}

static char *token_of(struct tg_tokens **tokens, uint64_t pointer)
{
	struct tg_tokens *entry;

	if (!tokens || !pointer)
		return tg_strdup("(____ptrval____)");
	HASH_FIND_BYHASHVALUE(hh, *tokens, &pointer, sizeof(pointer),
			      (unsigned int)tg_mix(0, pointer), entry);
	if (!entry) {
		entry = tg_alloc(1, sizeof(*entry));
		entry->pointer = pointer;
		entry->token = HASH_COUNT(*tokens) + 1;
		HASH_ADD_BYHASHVALUE(hh, *tokens, pointer, sizeof(pointer),
				     (unsigned int)tg_mix(0, pointer), entry);
	}
	return tg_format("%#x", entry->token);
}

static const char *or_unknown(const struct tg_name *name)
{
	return name ? name->text : "<...>";
}

char *tg_ftrace_name(const struct tg_name *name)
{
	char *text = tg_strdup(or_unknown(name));
	TG_FREE char *valid = tg_escape_utf8(text);
	/* The controls from U+0080 start with 0xc2, and those that turn text around with 0xe2. */
	bool is_text = strcmp(valid, text) == 0 && !strpbrk(text, "\xc2\xe2");
	bool has_field = strstr(text, " prio=");

	for (char *at = text; *at; at++) {
		unsigned char byte = (unsigned char)*at;

		if (byte < ' ' || byte == 0x7f || (byte > 0x7f && !is_text) ||
		    (byte == '=' && has_field) || (byte == ' ' && (at == text || !at[1])))
			*at = '?';
	}
	return text;
}

static uint64_t user_address(uint64_t address)
{
	return address <= INT64_MAX ? address : 0;
}

static char *mask_of(const struct tg_activity_fields *activity)
{
	struct tg_cpuset cpus = {};

	for (uint64_t mask = activity->cpu_mask; mask; mask &= mask - 1)
		tg_cpuset_add(&cpus, activity->cpu + __builtin_ctzll(mask));
	return activity->cpu_mask ? tg_cpuset_format_list(&cpus) : tg_strdup("0x0");
}

static char *reason_of(const struct tg_activity_fields *activity)
{
	for (size_t i = 0; activity->name && i < ARRAY_SIZE(tg_ipi_reasons); i++)
		if (activity->type == tg_ipi_reasons[i].activity &&
		    strcmp(activity->name->text, tg_ipi_reasons[i].vector) == 0)
			return tg_strdup(tg_ipi_reasons[i].reason);
	return activity->name ? tg_ftrace_name(activity->name) : tg_strdup("0x0");
}

static char *lock_flags_of(const struct tg_lock_fields *lock)
{
	char *text = tg_strdup("");

	for (size_t bit = 0; bit < ARRAY_SIZE(tg_lock_flag_names); bit++)
		if (lock->flags >> bit & 1)
			tg_concat(&text, "%s%s", *text ? "|" : "", tg_lock_flag_names[bit]);
	return text;
}

static char *timer_of(int64_t time, int64_t slack)
{
	return time == TG_UNKNOWN || slack < 0 ? tg_strdup("...") :
						 tg_format("%" PRId64, time - slack);
}

static char *value_of(const char *key, const void *context)
{
	const struct printing *printing = context;
	const struct tg_activity_fields *activity = &printing->event->activity;
	const struct tg_task_fields *task = &printing->event->task;
	const struct tg_lock_fields *lock = &printing->event->lock;

	if (strcmp(key, "comm") == 0)
		return tg_ftrace_name(task->comm);
	if (strcmp(key, "pid") == 0)
		return tg_format("%d", task->pid);
	if (strcmp(key, "task_cpu") == 0)
		return tg_format("%03d", task->cpu);
	if (strcmp(key, "prio") == 0)
		return tg_format("%d", task->prio);
	if (strcmp(key, "old_prio") == 0)
		return tg_format("%d", task->old_prio);
	if (strcmp(key, "clone") == 0)
		return tg_strdup((const char *[]){ "...", "0", "10000" }[task->clone]);
	if (strcmp(key, "lock") == 0)
		return token_of(printing->tokens, lock->address);
	if (strcmp(key, "lock_flags") == 0)
		return lock_flags_of(lock);
	if (strcmp(key, "write") == 0)
		return tg_strdup(lock->flags & TG_LOCK_WRITE ? "true" : "false");
	if (strcmp(key, "argument1") == 0)
		return tg_format("%" PRIx64, user_address(activity->object));
	if (strcmp(key, "argument2") == 0)
		return tg_format("%" PRIx64, user_address(activity->argument));
	if (strcmp(key, "timer") == 0)
		return timer_of(activity->timer_ns, 0);
	if (strcmp(key, "soft_timer") == 0)
		return timer_of(activity->timer_ns, activity->number);
	if (strcmp(key, "name") == 0)
		return tg_ftrace_name(activity->name);
	if (strcmp(key, "number") == 0)
		return tg_format("%d", activity->number);
	if (strcmp(key, "cpu") == 0)
		return tg_format("%d", activity->cpu);
	if (strcmp(key, "object") == 0)
		return token_of(printing->tokens, activity->object);
	if (strcmp(key, "ip") == 0)
		return tg_format("0x%" PRIx64, user_address(activity->object));
	if (strcmp(key, "duration") == 0)
		return tg_format("%" PRId64, activity->duration);
	if (strcmp(key, "microseconds") == 0)
		return tg_format("%" PRId64, activity->duration / TG_US);
	if (strcmp(key, "mask") == 0)
		return mask_of(activity);
	if (strcmp(key, "reason") == 0)
		return reason_of(activity);
	if (strcmp(key, "callback") == 0 && activity->type == TG_ACT_CALL_IPI)
		return tg_strdup("generic_smp_call_function_single_interrupt");
	return tg_strdup(activity->name ? activity->name->text : "0x0");
}

static char *switch_fields(const struct tg_switch *change)
{
	TG_FREE char *prev = tg_ftrace_name(change->prev_comm);
	TG_FREE char *next = tg_ftrace_name(change->next_comm);

	return tg_format("prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s ==> next_comm=%s "
			 "next_pid=%d next_prio=%d",
			 prev, change->prev_pid, change->prev_prio,
			 change->prev_state == '?' ? "-1" : (char[]){ change->prev_state, 0 }, next,
			 change->next_pid, change->next_prio);
}

static char *fields_of(const struct printing *printing)
{
	const struct tg_event *event = printing->event;

	if (event->type == TG_EVENT_SWITCH)
		return switch_fields(&event->sched_switch);
	if (event->type == TG_EVENT_SHOOTDOWN)
		return tg_strdup("pages:... reason:remote shootdown (1)");
	if (strcmp(event->name->text, "tlb_flush") == 0)
		return tg_strdup("pages:... reason:another (-1)");
	if (event->type == TG_EVENT_TICK_STOP)
		return tg_format("success=%d dependency=%s", !event->tick_dependency,
				 tg_name_text(event->tick_dependency) ?: "NONE");
	if (event->type == TG_EVENT_GUEST_EXIT && event->exit_reason) {
		TG_FREE char *reason = tg_ftrace_name(event->exit_reason);

		return tg_format("reason %s rip ...", reason);
	}
	if (event->type == TG_EVENT_THRESHOLD && event->threshold.cpu != TG_NO_CPU)
		return tg_format("stop tracing hit on cpu %d", event->threshold.cpu);
	if (event->type == TG_EVENT_THRESHOLD)
		return tg_format("hit latency threshold (%" PRId64 " > ...)",
				 event->threshold.latency);
	if (event->type < TG_EVENT_BEGIN || event->type > TG_EVENT_LOCK_TAKEN)
		return tg_strdup("");
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (tg_matches(formats[i].patterns, event->name->text))
			return tg_expand(formats[i].fields, value_of, printing);
	return tg_strdup("");
}

static char *stack_body(const struct tg_event *event)
{
	TG_FREE char *frames = tg_strndup(event->text ?: "", event->text_length);
	char *body = tg_strdup("<stack trace>");

	for (char *rest = frames; rest && *rest;)
		tg_concat(&body, "\n => %s", strsep(&rest, " "));
	return body;
}

static char *user_stack_body(const struct tg_event *event)
{
	char *body = tg_strdup("<user stack trace>");

	for (size_t i = 0; i < TG_USER_FRAMES && event->user_frames[i]; i++)
		tg_concat(&body, "\n =>  <%016" PRIx64 ">", user_address(event->user_frames[i]));
	return body;
}

/* An address is what reads back as a name that is not known. */
static char *name_of(const struct tg_event *event)
{
	bool is_unknown = event->name && strcmp(event->name->text, TG_UNKNOWN_FUNCTION) == 0;

	return is_unknown ? tg_strdup("0x0") : tg_ftrace_name(event->name);
}

static char *body_of(const struct printing *printing)
{
	const struct tg_event *event = printing->event;

	if (event->type == TG_EVENT_STACK)
		return stack_body(event);
	if (event->type == TG_EVENT_USER_STACK)
		return user_stack_body(event);

	TG_FREE char *name = name_of(event);

	if (event->type == TG_EVENT_FUNCTION)
		return event->call.caller ? tg_format("%s <-%s", name, event->call.caller->text) :
					    tg_format("function: %s", name);
	if (event->type == TG_EVENT_SAMPLE && event->sample.type != TG_SAMPLE_OTHER)
		return tg_format("#0 context %s timer_latency %" PRId64 " ns",
				 tg_timerlat_contexts[event->sample.type - TG_SAMPLE_TIMERLAT_IRQ],
				 event->sample.latency);
	if (event->type == TG_EVENT_SAMPLE)
		return tg_format("tracegap_sample: event=%s", name);

	TG_FREE char *fields = fields_of(printing);

	return tg_format("%s:%s%s", name, *fields ? " " : "", fields);
}

/* function_graph's last two columns. */
static char *graph_body(const struct printing *printing)
{
	const struct tg_event *event = printing->event;
	int64_t duration = event->type == TG_EVENT_FUNCTION ? event->call.duration : 0;
	char *text = duration ? tg_format("%" PRId64 ".%03" PRId64 " us ", duration / TG_US,
					  duration % TG_US) :
				NULL;

	tg_concat(&text, "|%*s", event->depth ? 2 * event->depth : 2, "");
	if (event->type == TG_EVENT_RETURN) {
		tg_concat(&text, event->name ? "} /* %s */" : "}", tg_name_text(event->name));
	} else if (event->type == TG_EVENT_FUNCTION) {
		TG_FREE char *name = name_of(event);

		tg_concat(&text, "%s()%s", name, duration ? ";" : " {");
		if (event->call.caller)
			tg_concat(&text, " /* <-%s */", event->call.caller->text);
	} else {
		TG_FREE char *body = body_of(printing);

		tg_concat(&text, "/* %s */", body);
	}
	return text;
}

static void add_flags(char **line, const struct tg_event *event)
{
	int resched = !!(event->flags & TG_FLAG_NEED_RESCHED) +
		      2 * !!(event->flags & TG_FLAG_PREEMPT_RESCHED);

	if (event->context != TG_CONTEXT_UNKNOWN)
		tg_concat(line, " %c%c%c%c.", event->flags & TG_FLAG_IRQS_OFF ? 'd' : '.',
			  ".npN"[resched], "..shz"[event->context],
			  ".123456789abcdef"[event->preempt_depth % 16]);
}

/* Only function_graph can do without a time. */
static char *timeless_line(const struct printing *printing)
{
	const struct tg_event *event = printing->event;
	TG_FREE char *comm = tg_ftrace_name(event->comm);
	TG_FREE char *body = graph_body(printing);
	char *line = NULL;

	if (event->cpu != TG_NO_CPU)
		tg_concat(&line, "%2d)", event->cpu);
	if (event->pid != TG_NO_PID)
		tg_concat(&line, " %s-%d |", comm, event->pid);
	add_flags(&line, event);
	tg_concat(&line, "%s %s", event->context == TG_CONTEXT_UNKNOWN ? "" : " |", body);
	return line;
}

static char *loss_line(const struct tg_event *event)
{
	if (event->type == TG_EVENT_CUT)
		return tg_strdup("[...]");
	if (event->lost == TG_UNKNOWN)
		return tg_format("CPU:%d [LOST EVENTS]", event->cpu);
	return tg_format("CPU:%d [LOST %" PRId64 " EVENTS]", event->cpu, event->lost);
}

char *tg_ftrace_line(const struct tg_event *event, enum tg_time_unit unit,
		     struct tg_tokens **tokens)
{
	const struct printing printing = { event, tokens };

	if (event->type >= TG_EVENT_LOST)
		return loss_line(event);
	if (event->time == TG_UNKNOWN)
		return timeless_line(&printing);

	bool returns = event->type == TG_EVENT_RETURN;
	bool is_graph = returns || (event->type == TG_EVENT_FUNCTION && event->depth);
	TG_FREE char *body = is_graph ? graph_body(&printing) : body_of(&printing);
	TG_FREE char *comm = tg_ftrace_name(event->comm);
	char *line = event->pid == TG_NO_PID ? NULL : tg_format("%16s-%d", comm, event->pid);

	if (line && event->tgid)
		tg_concat(&line, " (%d)", event->tgid);
	if (event->cpu != TG_NO_CPU)
		tg_concat(&line, " [%03d]", event->cpu);
	add_flags(&line, event);
	if (unit == TG_UNIT_NS)
		tg_concat(&line, " %s: ", tg_timestamp(event->time).text);
	else
		tg_concat(&line, " %" PRId64 ": ", event->time);
	if (is_graph)
		tg_concat(&line, "funcgraph_%s: ", returns ? "exit" : "entry");
	tg_concat(&line, "%s", body);
	return line;
}

char *tg_ftrace_latency_header(const struct tg_latency_header *header)
{
	if (!header->tracer)
		return tg_strdup("");

	TG_FREE char *comm = header->comm ? tg_ftrace_name(header->comm) : tg_strdup("");
	char *text = tg_format("# %s latency trace\n", header->tracer->text);

	if (header->latency_ns != TG_UNKNOWN)
		tg_concat(&text, "# latency: %" PRId64 " us, CPU#%d\n", header->latency_ns / TG_US,
			  header->cpu);
	if (header->pid != TG_NO_PID)
		tg_concat(&text, "#    | task: %s-%d\n", comm, header->pid);
	if (header->started_at)
		tg_concat(&text, "#  => started at: %s\n", header->started_at->text);
	if (header->ended_at)
		tg_concat(&text, "#  => ended at:   %s\n", header->ended_at->text);
	return text;
}

char *tg_ftrace_brief(const struct tg_event *event)
{
	const char *name = or_unknown(event->name);
	const struct tg_switch *change = &event->sched_switch;

	switch (event->type) {
	case TG_EVENT_FUNCTION:
		return event->call.caller ? tg_format("%s <-%s", name, event->call.caller->text) :
					    tg_strdup(name);
	case TG_EVENT_BEGIN:
	case TG_EVENT_END:
	case TG_EVENT_PAST:
	case TG_EVENT_QUEUE:
		if (event->activity.name && !strstr(name, event->activity.name->text))
			return tg_format("%s: %s", name, event->activity.name->text);
		if (event->activity.type == TG_ACT_SYSCALL && !event->activity.name)
			return tg_format("%s: NR %d", name, event->activity.number);
		break;
	case TG_EVENT_SWITCH:
		return tg_format("%s: %s %c ==> %s", name, or_unknown(change->prev_comm),
				 change->prev_state, or_unknown(change->next_comm));
	case TG_EVENT_WAKING:
	case TG_EVENT_WAKEUP:
		return tg_format("%s: %s", name, or_unknown(event->task.comm));
	default:
		break;
	}
	return tg_strdup(name);
}

char *tg_ftrace_quote(const struct tg_event *event, enum tg_time_unit unit)
{
	TG_FREE char *line = event->text ? tg_strndup(event->text, event->text_length) :
					   tg_ftrace_line(event, unit, NULL);

	return tg_without_addresses(line + strspn(line, " "));
}
