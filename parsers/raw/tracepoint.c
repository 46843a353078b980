// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/raw/tracepoint.h"

#include <ctype.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>

#include "model/ipi.h"
#include "model/spelling.h"

#define COMM_LENGTH 15
#define TIMER_CPU_MASK 0x3ffff
#define TLB_REMOTE_SHOOTDOWN 1

/* The value if the record has it and it is within the bounds; otherwise the fallback. */
static int64_t integer(const struct tg_filling *filling, enum tg_field field, int64_t low,
		       int64_t high, int64_t fallback)
{
	if (!tg_values_have(filling->values, field))
		return fallback;

	int64_t value = filling->values->integers[field];

	return value >= low && value <= high ? value : fallback;
}

static int32_t pid_of(const struct tg_filling *filling, enum tg_field field)
{
	return (int32_t)integer(filling, field, 0, INT32_MAX, TG_NO_PID);
}

static int16_t prio_of(const struct tg_filling *filling, enum tg_field field)
{
	int64_t prio = integer(filling, field, -1, UINT32_MAX, TG_DEFAULT_PRIO);

	/* The wakeup tracers keep it in an unsigned byte, and the option fields prints it so. */
	if (prio == UINT8_MAX || prio == UINT32_MAX)
		return -1;
	return (int16_t)(prio <= INT16_MAX ? prio : TG_DEFAULT_PRIO);
}

static int16_t cpu_of(const struct tg_filling *filling)
{
	return (int16_t)integer(filling, TG_FIELD_CPU, 0, TG_MAX_CPUS - 1, TG_NO_CPU);
}

static const struct tg_name *string_of(const struct tg_filling *filling, enum tg_field field)
{
	const struct tg_values *values = filling->values;

	if (!tg_values_have(values, field))
		return NULL;

	struct tg_slice text = field == TG_FIELD_STRING ? values->string : values->next_string;

	return tg_slice_is(text, "<...>") ? NULL : tg_cached_name(filling->cache, text);
}

static const struct tg_name *constant(const struct tg_filling *filling, const char *text)
{
	return tg_cached_name(filling->cache, (struct tg_slice){ text, strlen(text) });
}

static void name_syscall(const struct tg_filling *filling)
{
	const struct tg_name *event = filling->event->name;
	size_t prefix = strlen(filling->tracepoint->name) - 1;

	filling->event->activity.name = constant(filling, event->text + prefix);
}

static void name_softirq(const struct tg_filling *filling)
{
	static const char *const actions[] = {
		"HI",	    "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
		"IRQ_POLL", "TASKLET", "SCHED",	 "HRTIMER", "RCU",
	};
	struct tg_activity_fields *activity = &filling->event->activity;

	if (activity->number >= 0 && (size_t)activity->number < ARRAY_SIZE(actions))
		activity->name = constant(filling, actions[activity->number]);
}

static void name_ipi_reason(const struct tg_filling *filling)
{
	struct tg_activity_fields *activity = &filling->event->activity;

	/* Where the string was not saved with the trace, its address stands in its place. */
	if (activity->name && !tg_function_name(filling->cache, filling->values->string))
		activity->name = NULL;
	for (size_t i = 0; activity->name && i < ARRAY_SIZE(tg_ipi_reasons); i++) {
		if (strcmp(activity->name->text, tg_ipi_reasons[i].reason) == 0) {
			activity->type = (uint8_t)tg_ipi_reasons[i].activity;
			activity->name = constant(filling, tg_ipi_reasons[i].vector);
			return;
		}
	}
}

static void aim_ipi(const struct tg_filling *filling)
{
	struct tg_activity_fields *activity = &filling->event->activity;

	activity->cpu_mask = activity->cpu != TG_NO_CPU;
}

static void aim_ipi_by_callback(const struct tg_filling *filling)
{
	struct tg_activity_fields *activity = &filling->event->activity;
	const struct tg_name *callback = activity->name;

	if (callback && strcmp(callback->text, "generic_smp_call_function_single_interrupt") != 0)
		activity->type = TG_ACT_IRQ_WORK;
	else if (!callback && !activity->object)
		activity->type = TG_ACT_RESCHEDULE;
	if (activity->type != TG_ACT_IRQ_WORK)
		activity->name = NULL;
	aim_ipi(filling);
}

/* Only text has a cpu field; the record keeps it in the low bits of flags. */
static void aim_timer(const struct tg_filling *filling)
{
	struct tg_activity_fields *activity = &filling->event->activity;
	int64_t flags = integer(filling, TG_FIELD_NUMBER, INT32_MIN, UINT32_MAX, -1);

	if (activity->cpu == TG_NO_CPU && (flags & TIMER_CPU_MASK) < TG_MAX_CPUS)
		activity->cpu = (int16_t)(flags & TIMER_CPU_MASK);
	activity->number = -1;
}

static void time_hrtimer(const struct tg_filling *filling)
{
	struct tg_activity_fields *activity = &filling->event->activity;
	int64_t time = integer(filling, TG_FIELD_TIME, 0, INT64_MAX, TG_UNKNOWN);
	int64_t soft_time = integer(filling, TG_FIELD_SOFT_TIME, 0, time, TG_UNKNOWN);

	activity->timer_ns = time;
	if (soft_time != TG_UNKNOWN)
		activity->number = (int32_t)MIN(time - soft_time, INT32_MAX);
}

/* hwlat measures inside its loop and between two rounds of it, both in microseconds. */
static void measure_stall(const struct tg_filling *filling)
{
	int64_t inner = integer(filling, TG_FIELD_DURATION, 0, TG_TIME_MAX / TG_US, 0);
	int64_t outer = integer(filling, TG_FIELD_NUMBER, 0, TG_TIME_MAX / TG_US, 0);

	filling->event->activity.duration = (inner > outer ? inner : outer) * TG_US;
	filling->event->activity.number = -1;
}

/* osnoise counts the interrupts and threads in each gap of its loop. Those report themselves. */
static void keep_hardware_noise(const struct tg_filling *filling)
{
	struct tg_event *event = filling->event;

	if (event->activity.number == 0) {
		event->activity.number = -1;
	} else {
		event->type = TG_EVENT_SAMPLE;
		event->sample = (struct tg_sample_fields){ 0 };
	}
}

static void name_exec(const struct tg_filling *filling)
{
	if (!tg_values_have(filling->values, TG_FIELD_STRING))
		return;

	struct tg_slice path = filling->values->string;
	const char *slash = memrchr(path.text, '/', path.length);
	const char *base = slash ? slash + 1 : path.text;
	size_t length = (size_t)(path.text + path.length - base);

	filling->event->task.comm = tg_cached_name(
		filling->cache,
		(struct tg_slice){ base, length < COMM_LENGTH ? length : COMM_LENGTH });
}

static void tell_clone(const struct tg_filling *filling)
{
	const struct tg_values *values = filling->values;

	if (tg_values_have(values, TG_FIELD_ARGUMENT))
		filling->event->task.clone = values->integers[TG_FIELD_ARGUMENT] & CLONE_THREAD ?
						     TG_CLONE_THREAD :
						     TG_CLONE_PROCESS;
}

static void change_prio(const struct tg_filling *filling)
{
	filling->event->task.old_prio = prio_of(filling, TG_FIELD_PRIO);
	filling->event->task.prio = prio_of(filling, TG_FIELD_NEXT_PRIO);
}

/* The wakeup tracers' record has no names, and numbers its states where sched_switch has bits. */
static void finish_tracer_switch(const struct tg_filling *filling)
{
	struct tg_event *event = filling->event;
	int64_t state = integer(filling, TG_FIELD_NUMBER, 0, 8, -1);

	if (!filling->values->state && state >= 0)
		event->sched_switch.prev_state = "RSDTtXXPI"[state];
	if (!event->sched_switch.prev_comm && event->sched_switch.prev_pid == event->pid)
		event->sched_switch.prev_comm = event->comm;
}

static uint64_t bits_of(const struct tg_filling *filling, enum tg_field field)
{
	return (uint64_t)integer(filling, field, INT64_MIN, INT64_MAX, 0);
}

/* Text names the flags: "SPIN|MUTEX". */
static void fill_contention(const struct tg_filling *filling)
{
	struct tg_lock_fields *lock = &filling->event->lock;
	struct tg_slice names = filling->values->string;

	lock->address = bits_of(filling, TG_FIELD_OBJECT);
	lock->flags = (uint32_t)integer(filling, TG_FIELD_NUMBER, 0, TG_LOCK_MMAP - 1, 0);
	if (!tg_values_have(filling->values, TG_FIELD_STRING))
		return;
	for (size_t bit = 0; bit < ARRAY_SIZE(tg_lock_flag_names); bit++) {
		const char *name = tg_lock_flag_names[bit];

		if (memmem(names.text, names.length, name, strlen(name)))
			lock->flags |= 1U << bit;
	}
}

static void fill_mmap_lock(const struct tg_filling *filling)
{
	struct tg_lock_fields *lock = &filling->event->lock;

	lock->address = bits_of(filling, TG_FIELD_OBJECT);
	lock->flags =
		TG_LOCK_MMAP | (bits_of(filling, TG_FIELD_NUMBER) ? TG_LOCK_WRITE : TG_LOCK_READ);
}

static void name_guest_exit(const struct tg_filling *filling)
{
	filling->event->exit_reason = string_of(filling, TG_FIELD_STRING);
}

/* The record numbers the contexts from 0, and the tracer's own text names them. */
static void fill_timerlat(const struct tg_filling *filling)
{
	const struct tg_name *word = string_of(filling, TG_FIELD_STRING);
	int64_t context = integer(filling, TG_FIELD_NUMBER, 0, 2, -1);
	int64_t latency = integer(filling, TG_FIELD_DURATION, 0, TG_TIME_MAX, -1);

	for (size_t i = 0; word && i < ARRAY_SIZE(tg_timerlat_contexts); i++)
		if (strcmp(word->text, tg_timerlat_contexts[i]) == 0)
			context = (int64_t)i;
	if (context >= 0 && latency >= 0)
		filling->event->sample =
			(struct tg_sample_fields){ latency,
						   (uint8_t)(TG_SAMPLE_TIMERLAT_IRQ + context) };
}

static void name_tick_dependency(const struct tg_filling *filling)
{
	static const char *const bits[] = {
		"POSIX_TIMER", "PERF_EVENTS", "SCHED", "CLOCK_UNSTABLE", "RCU", "RCU_EXP",
	};
	struct tg_event *event = filling->event;
	int64_t mask = integer(filling, TG_FIELD_NUMBER, 0, (1 << ARRAY_SIZE(bits)) - 1, -1);
	const struct tg_name *word = mask < 0 ? string_of(filling, TG_FIELD_STRING) : NULL;

	event->tick_dependency = NULL;
	if (mask > 0)
		event->tick_dependency = constant(filling, bits[__builtin_ctzll((uint64_t)mask)]);
	else if (word && strcmp(word->text, "NONE") != 0)
		event->tick_dependency = word;
	else if (mask < 0 && !word)
		event->type = TG_EVENT_OTHER;
}

static void keep_shootdown(const struct tg_filling *filling)
{
	if (integer(filling, TG_FIELD_NUMBER, 0, INT32_MAX, -1) != TLB_REMOTE_SHOOTDOWN)
		filling->event->type = TG_EVENT_OTHER;
}

/* clang-format off */
#define NUMBER [TG_FIELD_NUMBER] =
#define CPU [TG_FIELD_CPU] =
#define DURATION [TG_FIELD_DURATION] =
#define PID [TG_FIELD_PID] =
#define PRIO [TG_FIELD_PRIO] =
#define TIME [TG_FIELD_TIME] =
#define ARGUMENT [TG_FIELD_ARGUMENT] =
#define OBJECT [TG_FIELD_OBJECT] =
#define STRING [TG_FIELD_STRING] =
#define FUNCTION [TG_FIELD_FUNCTION] =
#define MASK [TG_FIELD_MASK] =
#define BEGIN(activity) TG_EVENT_BEGIN, TG_ACT_##activity
#define END(activity) TG_EVENT_END, TG_ACT_##activity
#define PAST(activity) TG_EVENT_PAST, TG_ACT_##activity
#define QUEUE(activity) TG_EVENT_QUEUE, TG_ACT_##activity
#define X86_VECTOR(vector, activity) \
	{ vector "_entry", BEGIN(activity), { NUMBER "vector" }, vector }, \
	{ vector "_exit", END(activity), { NUMBER "vector" }, vector }
#define WOKEN { STRING "comm", PID "pid", PRIO "prio", CPU "target_cpu" }
#define SWITCHED { \
	STRING "prev_comm", PID "prev_pid", PRIO "prev_prio", NUMBER "prev_state", \
	[TG_FIELD_NEXT_STRING] = "next_comm", [TG_FIELD_NEXT_PID] = "next_pid", \
	[TG_FIELD_NEXT_PRIO] = "next_prio" }
#define OSNOISE { DURATION "duration", NUMBER "interference" }, .refine = keep_hardware_noise
#define TIMERLAT { NUMBER "context", DURATION "timer_latency" }, .refine = fill_timerlat

static const struct tg_tracepoint tracepoints[] = {
	{ "user_enter", TG_EVENT_USER_ENTER },
	{ "user_exit", TG_EVENT_USER_EXIT },

	{ "sys_enter", BEGIN(SYSCALL), { NUMBER "id", OBJECT "@1", ARGUMENT "@2" } },
	{ "sys_exit", END(SYSCALL), { NUMBER "id" } },
	{ "sys_enter_*", BEGIN(SYSCALL), { OBJECT "@1", ARGUMENT "@2" }, .refine = name_syscall },
	{ "sys_exit_*", END(SYSCALL), .refine = name_syscall },
	{ "page_fault_user", BEGIN(FAULT), { OBJECT "ip" }, "page_fault" },

	{ "irq_handler_entry", BEGIN(IRQ), { NUMBER "irq", STRING "name" } },
	{ "irq_handler_exit", END(IRQ), { NUMBER "irq" } },
	X86_VECTOR("local_timer", TIMER_IRQ),
	X86_VECTOR("reschedule", RESCHEDULE),
	X86_VECTOR("call_function", CALL_IPI),
	X86_VECTOR("call_function_single", CALL_IPI),
	X86_VECTOR("irq_work", IRQ_WORK),
	X86_VECTOR("deferred_error_apic", VECTOR),
	X86_VECTOR("error_apic", VECTOR),
	X86_VECTOR("spurious_apic", VECTOR),
	X86_VECTOR("thermal_apic", VECTOR),
	X86_VECTOR("threshold_apic", VECTOR),
	X86_VECTOR("x86_platform_ipi", VECTOR),
	{ "ipi_entry", BEGIN(VECTOR), { STRING "reason" }, .refine = name_ipi_reason },
	{ "ipi_exit", END(VECTOR), { STRING "reason" }, .refine = name_ipi_reason },
	{ "nmi_handler", PAST(NMI), { FUNCTION "handler", DURATION "delta_ns", NUMBER "handled" } },

	{ "ipi_raise", QUEUE(VECTOR), { MASK "target_cpus", STRING "reason" },
	  .refine = name_ipi_reason },
	{ "ipi_send_cpu", QUEUE(CALL_IPI), { CPU "cpu", FUNCTION "callback", OBJECT "callback" },
	  .refine = aim_ipi_by_callback },
	{ "ipi_send_cpumask", QUEUE(CALL_IPI),
	  { MASK "cpumask", FUNCTION "callback", OBJECT "callback" },
	  .refine = aim_ipi_by_callback },
	/* The recorder's kprobes, for kernels without the two above. */
	{ "tracegap_ipi_send_cpu*", QUEUE(CALL_IPI), { CPU "cpu" }, .refine = aim_ipi },
	{ "tracegap_ipi_send_mask*", QUEUE(CALL_IPI), { MASK "mask" } },
	{ "tracegap_ipi_send_resched*", QUEUE(RESCHEDULE), { CPU "cpu" }, .refine = aim_ipi },

	{ "csd_queue_cpu", QUEUE(CALL), { FUNCTION "func", OBJECT "csd", CPU "cpu" } },
	{ "csd_function_entry", BEGIN(CALL), { FUNCTION "func", OBJECT "csd" } },
	{ "csd_function_exit", END(CALL), { FUNCTION "func", OBJECT "csd" } },
	{ "hrtimer_start", QUEUE(HRTIMER),
	  { FUNCTION "function", OBJECT "hrtimer", TIME "expires",
	    [TG_FIELD_SOFT_TIME] = "softexpires" }, .refine = time_hrtimer },
	{ "hrtimer_expire_entry", BEGIN(HRTIMER),
	  { FUNCTION "function", OBJECT "hrtimer", TIME "now" }, .refine = time_hrtimer },
	{ "hrtimer_expire_exit", END(HRTIMER), { OBJECT "hrtimer" } },
	{ "timer_start", QUEUE(TIMER),
	  { FUNCTION "function", OBJECT "timer", CPU "cpu", NUMBER "flags" }, .refine = aim_timer },
	{ "timer_expire_entry", BEGIN(TIMER), { FUNCTION "function", OBJECT "timer" } },
	{ "timer_expire_exit", END(TIMER), { OBJECT "timer" } },
	{ "softirq_raise", QUEUE(SOFTIRQ), { NUMBER "vec" }, .refine = name_softirq },
	{ "softirq_entry", BEGIN(SOFTIRQ), { NUMBER "vec" }, .refine = name_softirq },
	{ "softirq_exit", END(SOFTIRQ), { NUMBER "vec" }, .refine = name_softirq },
	{ "workqueue_queue_work", QUEUE(WORK), { FUNCTION "function", OBJECT "work", CPU "cpu" } },
	{ "workqueue_execute_start", BEGIN(WORK), { FUNCTION "function", OBJECT "work" } },
	{ "workqueue_execute_end", END(WORK), { FUNCTION "function", OBJECT "work" } },

	{ "sched_switch", TG_EVENT_SWITCH, 0, SWITCHED },
	{ "sched_waking", TG_EVENT_WAKING, 0, WOKEN },
	{ "sched_wakeup_new", TG_EVENT_WAKING, 0, WOKEN },
	{ "sched_wakeup", TG_EVENT_WAKEUP, 0, WOKEN },
	{ "sched_migrate_task", TG_EVENT_MIGRATE, 0, { STRING "comm", PID "pid", CPU "dest_cpu" } },
	{ "sched_process_fork", TG_EVENT_FORK, 0, { STRING "child_comm", PID "child_pid" } },
	{ "task_newtask", TG_EVENT_FORK, 0, { STRING "comm", PID "pid", ARGUMENT "clone_flags" },
	  .refine = tell_clone },
	{ "sched_process_exec", TG_EVENT_EXEC, 0, { STRING "filename", PID "pid" },
	  .refine = name_exec },
	{ "task_rename", TG_EVENT_RENAME, 0, { STRING "newcomm", PID "pid" } },
	{ "sched_process_exit", TG_EVENT_EXIT, 0, { STRING "comm", PID "pid" } },
	{ "sched_pi_setprio", TG_EVENT_SETPRIO, 0,
	  { STRING "comm", PID "pid", PRIO "oldprio", [TG_FIELD_NEXT_PRIO] = "newprio" },
	  .refine = change_prio },
	/* The two ends of a wakeup tracer's trace. */
	{ "wakeup", TG_EVENT_WAKEUP, 0, { PID "next_pid", PRIO "next_prio", CPU "next_cpu" } },
	{ "context_switch", TG_EVENT_SWITCH, 0, SWITCHED, .refine = finish_tracer_switch },

	{ "contention_begin", TG_EVENT_LOCK_WAIT, 0, { OBJECT "lock_addr", NUMBER "flags" },
	  .refine = fill_contention },
	{ "contention_end", TG_EVENT_LOCK_TAKEN, 0, { OBJECT "lock_addr" },
	  .refine = fill_contention },
	{ "mmap_lock_start_locking", TG_EVENT_LOCK_WAIT, 0, { OBJECT "mm", NUMBER "write" },
	  .refine = fill_mmap_lock },
	{ "mmap_lock_acquire_returned", TG_EVENT_LOCK_TAKEN, 0, { OBJECT "mm", NUMBER "write" },
	  .refine = fill_mmap_lock },
	{ "block_rq_issue", TG_EVENT_BLOCK_IO },
	{ "block_rq_complete", TG_EVENT_BLOCK_IO },
	{ "kvm_entry", TG_EVENT_GUEST_ENTER },
	/* A binary record's reason is a number in the table that its isa picks; arm64 has ret. */
	{ "kvm_exit", TG_EVENT_GUEST_EXIT, 0, { NUMBER "exit_reason|ret", ARGUMENT "isa" },
	  .refine = name_guest_exit },

	{ "tick_stop", TG_EVENT_TICK_STOP, 0, { NUMBER "dependency", STRING "dependency" },
	  .refine = name_tick_dependency },
	{ "tlb_flush", TG_EVENT_SHOOTDOWN, 0, { NUMBER "reason" }, .refine = keep_shootdown },

	{ "irq_noise", PAST(IRQ), { STRING "desc", NUMBER "vector", DURATION "duration" } },
	{ "softirq_noise", PAST(SOFTIRQ), { NUMBER "vector", DURATION "duration" },
	  .refine = name_softirq },
	{ "nmi_noise", PAST(NMI), { DURATION "duration" } },
	{ "thread_noise", PAST(THREAD), { STRING "comm", NUMBER "pid", DURATION "duration" } },
	{ "hwlat", PAST(STALL), { DURATION "duration", NUMBER "outer_duration" },
	  .refine = measure_stall },
	{ "osnoise", TG_EVENT_SAMPLE },
	{ "osnoise_sample", PAST(STALL), OSNOISE },
	{ "sample_threshold", PAST(STALL), OSNOISE },
	{ "timerlat", TG_EVENT_SAMPLE, 0, TIMERLAT },
	{ "timerlat_sample", TG_EVENT_SAMPLE, 0, TIMERLAT },
	/* Any of them, or one of perf's, in a trimmed file. */
	{ "tracegap_sample", TG_EVENT_SAMPLE },
};
/* clang-format on */

const struct tg_tracepoint *tg_tracepoint_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(tracepoints); i++) {
		const char *pattern = tracepoints[i].name;
		size_t length = strcspn(pattern, "*");

		if (strncmp(pattern, name, length) == 0 && (pattern[length] || !name[length]))
			return &tracepoints[i];
	}
	return NULL;
}

static void fill_activity(const struct tg_filling *filling)
{
	const struct tg_tracepoint *tracepoint = filling->tracepoint;
	struct tg_activity_fields *activity = &filling->event->activity;

	*activity = (struct tg_activity_fields){
		.name = string_of(filling, TG_FIELD_STRING),
		.object = bits_of(filling, TG_FIELD_OBJECT),
		.argument = bits_of(filling, TG_FIELD_ARGUMENT),
		.number = (int32_t)integer(filling, TG_FIELD_NUMBER, 0, INT32_MAX, -1),
		.cpu = cpu_of(filling),
		.type = (uint8_t)tracepoint->activity,
	};
	if (tg_values_have(filling->values, TG_FIELD_FUNCTION))
		activity->name = filling->values->function;
	if (tracepoint->label)
		activity->name = constant(filling, tracepoint->label);
	if (tracepoint->type == TG_EVENT_PAST)
		activity->duration = integer(filling, TG_FIELD_DURATION, 0, TG_TIME_MAX, 0);
}

/*
 * The bit above the states means "preempted". It is 256 since Linux 4.14, and was 1024, 2048 or
 * 4096 before, when 512 was a parked thread.
 */
static char task_state(const struct tg_filling *filling)
{
	int64_t bits = integer(filling, TG_FIELD_NUMBER, 0, INT32_MAX, -1);
	char letter = filling->values->state;

	if (letter == 'Z' || letter == 'x')
		return 'X';
	if (letter)
		return letter;
	if (bits < 0)
		return '?';
	if (bits & 0xff)
		return "SDTtXXPI"[__builtin_ctzll((uint64_t)bits)];
	return bits == 512 ? 'P' : 'R';
}

static void fill_switch(const struct tg_filling *filling)
{
	struct tg_event *event = filling->event;

	event->sched_switch = (struct tg_switch){
		.prev_comm = string_of(filling, TG_FIELD_STRING),
		.next_comm = string_of(filling, TG_FIELD_NEXT_STRING),
		.prev_pid = pid_of(filling, TG_FIELD_PID),
		.next_pid = pid_of(filling, TG_FIELD_NEXT_PID),
		.prev_prio = prio_of(filling, TG_FIELD_PRIO),
		.next_prio = prio_of(filling, TG_FIELD_NEXT_PRIO),
		.prev_state = task_state(filling),
	};
	if (event->sched_switch.prev_pid == TG_NO_PID || event->sched_switch.next_pid == TG_NO_PID)
		event->type = TG_EVENT_OTHER;
}

static void fill_task(const struct tg_filling *filling)
{
	struct tg_event *event = filling->event;

	event->task = (struct tg_task_fields){
		.comm = string_of(filling, TG_FIELD_STRING),
		.pid = pid_of(filling, TG_FIELD_PID),
		.cpu = cpu_of(filling),
		.prio = prio_of(filling, TG_FIELD_PRIO),
	};
	/* Some kernels leave the pid out of task_rename. */
	if (event->task.pid == TG_NO_PID && event->type == TG_EVENT_RENAME)
		event->task.pid = event->pid;
	if (event->task.pid == TG_NO_PID)
		event->type = TG_EVENT_OTHER;
}

/* The number after the prefix, or -1. */
static int64_t number_after(struct tg_slice text, const char *prefix)
{
	size_t length = strlen(prefix);
	char digits[16] = "";

	if (text.length <= length || memcmp(text.text, prefix, length) != 0 ||
	    !isdigit((unsigned char)text.text[length]))
		return -1;
	memcpy(digits, text.text + length, MIN(text.length - length, sizeof(digits) - 1));
	return strtoll(digits, NULL, 10);
}

void tg_read_message(struct tg_slice message, struct tg_event *event)
{
	int64_t latency = number_after(message, "hit latency threshold (");
	int64_t cpu = number_after(message, "stop tracing hit on cpu ");

	if (latency >= 0)
		event->threshold = (struct tg_threshold_fields){ latency, TG_NO_CPU };
	else if (cpu >= 0 && cpu < TG_MAX_CPUS)
		event->threshold = (struct tg_threshold_fields){ TG_UNKNOWN, (int16_t)cpu };
	else
		return;
	event->type = TG_EVENT_THRESHOLD;
}

static size_t spread_mask(const struct tg_cpuset *mask, struct tg_event *events)
{
	size_t count = 0;

	for (size_t word = 0; word < ARRAY_SIZE(mask->words); word++) {
		if (!mask->words[word])
			continue;
		if (count) {
			events[count] = events[0];
			events[count].flags |= TG_FLAG_SAME_RECORD;
		}
		events[count].activity.cpu = (int16_t)(word * 64);
		events[count++].activity.cpu_mask = mask->words[word];
	}
	return count ? count : 1;
}

size_t tg_tracepoint_fill(const struct tg_tracepoint *tracepoint, const struct tg_values *values,
			  struct tg_name_cache *cache, struct tg_event *events)
{
	const struct tg_filling filling = { tracepoint, values, cache, events };
	enum tg_event_type type = tracepoint->type;

	events->type = (uint8_t)type;
	if (type >= TG_EVENT_BEGIN && type <= TG_EVENT_QUEUE)
		fill_activity(&filling);
	else if (type == TG_EVENT_SWITCH)
		fill_switch(&filling);
	else if (type >= TG_EVENT_WAKING && type <= TG_EVENT_SETPRIO)
		fill_task(&filling);
	if (tracepoint->refine)
		tracepoint->refine(&filling);
	return tg_values_have(values, TG_FIELD_MASK) ? spread_mask(values->mask, events) : 1;
}
