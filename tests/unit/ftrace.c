// SPDX-License-Identifier: GPL-2.0-or-later
/* What reports/render/ftrace.c prints, the text parser reads back. */
#include "reports/render/ftrace.h"

#include "core/pattern.h"
#include "parsers/mail/posted.h"
#include "reports/pages/wording.h"
#include "tests/unit/unit.h"

enum { RECORDS = 400, POINTERS = 4 };

/* Each {letter} is drawn at random: Comm, Function, Number, Pointer. */
static const char *const bodies[] = {
	"{F} <-{F}",
	"function: {F}",
	"funcgraph_entry: |    {F}() {B} /* <-{F} */",
	"funcgraph_entry: {N}.250 us |      {F}(); /* <-{F} */",
	"funcgraph_exit: |    } /* {F} */",
	"user_enter:",
	"user_exit:",
	"rcu_utilization: Start context switch",
	"sys_enter: NR {N} ({N}, {N}, {P})",
	"sys_exit: NR {N} = 0",
	"sys_close(fd: 4)",
	"sys_close -> 0x0",
	"page_fault_user: address=0x1 ip=0x{N} error_code=0x6",
	"irq_handler_entry: irq={N} name={C}",
	"irq_handler_exit: irq={N} ret=handled",
	"local_timer_entry: vector={N}",
	"thermal_apic_exit: vector={N}",
	"ipi_entry: (Function call interrupts)",
	"ipi_exit: (CPU stop interrupts)",
	"ipi_raise: target_mask=00000000,0000000c (Rescheduling interrupts)",
	"ipi_send_cpu: cpu={N} callsite={F} callback=0x0",
	"ipi_send_cpu: cpu={N} callsite={F} callback={F}",
	"ipi_send_cpumask: cpumask=70-72 callback=generic_smp_call_function_single_interrupt",
	"tracegap_ipi_send_cpu0: ({F}) cpu={N}",
	"tracegap_ipi_send_mask0: ({F}) mask=0xa",
	"tracegap_ipi_send_resched0: ({F}) cpu={N}",
	"nmi_handler: {F}() delta_ns: {N} handled: 1",
	"csd_queue_cpu: cpu={N} callsite={F} func={F} csd={P}",
	"csd_function_entry: func={F}, csd={P}",
	"csd_function_exit: func={P}, csd=(____ptrval____)",
	"hrtimer_start: hrtimer={P} function={F} expires=1",
	"hrtimer_start: hrtimer={P} function={F} expires=900 softexpires={N}",
	"hrtimer_expire_entry: hrtimer={P} function={F} now=1",
	"hrtimer_expire_exit: hrtimer={P}",
	"timer_start: timer={P} function={F} expires=1 cpu={N} idx=1 flags=D",
	"timer_expire_entry: timer={P} function={F} now=1",
	"timer_expire_exit: timer={P}",
	"softirq_raise: vec=1 [action=TIMER]",
	"softirq_entry: vec={N} [action=?]",
	"softirq_exit: vec=9 [action=RCU]",
	"workqueue_queue_work: work struct={P} function={F} workqueue=a req_cpu=8 cpu={N}",
	"workqueue_execute_start: work struct {P}: function {F}",
	"workqueue_execute_end: work struct {P}",
	"sched_switch: {C}:{N} [{N}] S ==> {C}:{N} [-1]",
	"sched_waking: comm={C} pid={N} prio=120 target_cpu={N}",
	"sched_wakeup: {C}:{N} [120] CPU:{N}",
	"sched_wakeup_new: comm={C} pid={N} prio=120 target_cpu={N}",
	"sched_migrate_task: comm={C} pid={N} prio=120 orig_cpu=0 dest_cpu={N}",
	"sched_process_fork: comm=a pid=1 child_comm={C} child_pid={N}",
	"task_newtask: pid={N} comm={C} clone_flags=0",
	"sched_process_exec: filename=/bin/{C} pid={N} old_pid=1",
	"task_rename: pid={N} oldcomm=a newcomm={C} oom_score_adj=0",
	"task_newtask: pid={N} comm={C} clone_flags=3d0f00",
	"sched_process_exit: comm={C} pid={N} prio=120",
	"sched_pi_setprio: comm={C} pid={N} oldprio={N} newprio={N}",
	"{N}:120:R   + [002]  {N}: {N}:R {C}",
	"{N}:120:D ==> [002]  {N}: {N}:R {C}",
	"contention_begin: {P} (flags=SPIN|MUTEX)",
	"contention_end: {P} (ret=0)",
	"mmap_lock_start_locking: mm={P} memcg_path= write=true",
	"mmap_lock_acquire_returned: mm={P} memcg_path= write=false success=true",
	"block_rq_issue: 8,0 R 4096 () {N} + 8 [{C}]",
	"kvm_entry: vcpu 0, rip {P}",
	"kvm_exit: vcpu 0 reason npf rip {P}",
	"tracing_mark_write: hit latency threshold ({N} > 1)",
	"timerlat_main: stop tracing hit on cpu {N}",
	"#1 context thread timer_latency {N} ns",
	"tick_stop: success=0 dependency=SCHED",
	"tick_stop: success=1 dependency=NONE",
	"tlb_flush: pages:1 reason:remote shootdown (1)",
	"tlb_flush: pages:1 reason:flush on task switch (0)",
	"irq_noise: eth0:{N} start 1.0 duration {N} ns",
	"softirq_noise: TIMER:1 start 1.0 duration {N} ns",
	"nmi_noise: start 1.0 duration {N} ns",
	"thread_noise: {C}:{N} start 1.0 duration {N} ns",
	"#1 inner/outer(us): {N}/{N} ts:1.0",
	"<stack trace>\n => {F}\n => {P}\n => {F}",
	"<user stack trace>\n =>  <00007f3a5c2e1{N}>\n =>  <0000000000401{N}>",
};

#define PICK(...)          \
	((const char *[]){ \
		__VA_ARGS__ })[(size_t)rand() % ARRAY_SIZE(((const char *[]){ __VA_ARGS__ }))]

static char *draw(const char *key, const void *context)
{
	switch (*key) {
	case 'B':
		return tg_strdup("{");
	case 'C':
		return tg_strdup(
			PICK("a.out", "Web Content", "#1", "<script>", "b-1 [002]", "é|`"));
	case 'F':
		return tg_strdup(PICK("schedule", "flush_tlb_func", "__x64_sys_read", "ktime_get"));
	case 'N':
		return tg_format("%d", rand() % 300);
	default:
		return tg_format("0xffff8880123400%02x", rand() % POINTERS);
	}
}

static struct tg_event *parse(const char *text, struct tg_names *names, size_t *count)
{
	TG_AUTO(tg_file) *file = NULL;
	TG_AUTO(tg_source) *source = NULL;
	struct tg_event *events = NULL;
	struct tg_batch batch;

	assert_ok(tg_file_from_bytes("test", text, strlen(text), &file));
	assert_ok(tg_text_open(file, names, 1, &source));
	do {
		assert_ok(source->next(source, &batch));
		for (size_t i = 0; i < batch.count; i++) {
			struct tg_event *event = tg_append(events, *count);

			*event = batch.events[i];
			event->text = tg_names_intern(names, event->text, event->text_length)->text;
		}
	} while (batch.count);
	return events;
}

static bool is_same_activity(struct tg_activity_fields a, struct tg_activity_fields b,
			     uint64_t tokens[POINTERS])
{
	if (a.object > INT64_MAX) {
		for (size_t i = 0; i < POINTERS; i++)
			if (tokens[i] && (tokens[i] == b.object) != (i == a.object % POINTERS))
				return false;
		a.object = tokens[a.object % POINTERS] = b.object;
		ck_assert(b.object >= 1 && b.object <= POINTERS);
	}
	return a.type == b.type && a.name == b.name && a.object == b.object &&
	       a.argument == b.argument && a.number == b.number && a.cpu == b.cpu;
}

static bool has_same_fields(const struct tg_event *a, const struct tg_event *b,
			    uint64_t tokens[POINTERS])
{
	if (a->type >= TG_EVENT_BEGIN && a->type <= TG_EVENT_QUEUE)
		return is_same_activity(a->activity, b->activity, tokens);
	if (a->type >= TG_EVENT_WAKING && a->type <= TG_EVENT_SETPRIO)
		return a->task.comm == b->task.comm && a->task.pid == b->task.pid &&
		       a->task.cpu == b->task.cpu && a->task.prio == b->task.prio &&
		       a->task.old_prio == b->task.old_prio && a->task.clone == b->task.clone;
	switch (a->type) {
	case TG_EVENT_FUNCTION:
		return a->call.caller == b->call.caller && a->call.duration == b->call.duration;
	case TG_EVENT_SWITCH:
		return memcmp(&a->sched_switch, &b->sched_switch,
			      offsetof(struct tg_switch, prev_state) + 1) == 0;
	case TG_EVENT_LOCK_WAIT:
	case TG_EVENT_LOCK_TAKEN:
		return a->lock.flags == b->lock.flags &&
		       is_same_activity((struct tg_activity_fields){ .object = a->lock.address },
					(struct tg_activity_fields){ .object = b->lock.address },
					tokens);
	case TG_EVENT_GUEST_EXIT:
		return a->exit_reason == b->exit_reason;
	case TG_EVENT_THRESHOLD:
		return a->threshold.latency == b->threshold.latency &&
		       a->threshold.cpu == b->threshold.cpu;
	case TG_EVENT_SAMPLE:
		return a->sample.type == b->sample.type && a->sample.latency == b->sample.latency;
	case TG_EVENT_TICK_STOP:
		return a->tick_dependency == b->tick_dependency;
	case TG_EVENT_STACK:
		return a->text == b->text;
	case TG_EVENT_USER_STACK:
		return a->user_frames[1] &&
		       !memcmp(a->user_frames, b->user_frames, sizeof(a->user_frames));
	default:
		return true;
	}
}

static char *random_trace(void)
{
	char *text = tg_strdup("# tracer: nop\n");

	for (size_t i = 0; i < RECORDS; i++) {
		TG_FREE char *comm = draw("C", NULL);
		TG_FREE char *body = tg_expand(bodies[i % ARRAY_SIZE(bodies)], draw, NULL);

		tg_concat(&text, "%16s-%d %s[%03d] %s 7.%03zu%s: %s\n", comm, rand() % 99999,
			  PICK("", "(    179) "), rand() % 4,
			  PICK("", ".....", "dNh2.", ".ns1.", "dpZf."), i, PICK("000", "000500"),
			  body);
	}
	return text;
}

START_TEST(lines_read_back_as_their_events)
{
	for (unsigned int seed = 1; seed <= 10; seed++) {
		srand(seed);

		TG_AUTO(tg_names) *names = tg_names_create();
		TG_FREE char *text = random_trace();
		TG_FREE char *printed = NULL;
		size_t count = 0, count_again = 0;
		TG_FREE struct tg_event *events = parse(text, names, &count);
		struct tg_tokens *tokens = NULL;
		uint64_t seen[POINTERS] = {};

		for (size_t i = 0; i < count; i++) {
			TG_FREE char *line = tg_ftrace_line(&events[i], TG_UNIT_NS, &tokens);

			tg_concat(&printed, "%s\n", line);
		}
		tg_tokens_destroy(tokens);
		ck_assert(printed && !strstr(printed, "ffff"));

		TG_FREE struct tg_event *again = parse(printed, names, &count_again);

		ck_assert_uint_eq(count, RECORDS);
		ck_assert_uint_eq(count_again, RECORDS);
		for (const struct tg_event *a = events, *b = again; a < events + count; a++, b++)
			ck_assert_msg(a->type == b->type && a->time == b->time &&
					      a->name == b->name && a->comm == b->comm &&
					      a->pid == b->pid && a->tgid == b->tgid &&
					      a->cpu == b->cpu && a->context == b->context &&
					      a->flags == b->flags && a->depth == b->depth &&
					      a->preempt_depth == b->preempt_depth &&
					      has_same_fields(a, b, seen),
				      "seed %u:\n%s\n%s", seed, a->text, b->text);
	}
}
END_TEST

static char *header_of(const char *text)
{
	TG_AUTO(tg_names) *names = tg_names_create();
	TG_AUTO(tg_file) *file = NULL;
	TG_AUTO(tg_source) *source = NULL;

	assert_ok(tg_file_from_bytes("test", text, strlen(text), &file));
	assert_ok(tg_posted_open(file, names, (struct tg_text_options){ 1 }, &source));
	assert_ok(source->rewind(source));
	return tg_ftrace_latency_header(&source->input.latency);
}

START_TEST(a_latency_header_reads_back)
{
	TG_FREE char *header = header_of(
		"> # tracer: irqsoff\n> #\n> # irqsoff latency trace v1.1.5 on 6.13.4\n"
		"> # latency: 480 us, #4/4, CPU#6 | (M:preempt_rt VP:0, KP:0, SP:0 HP:0 #P:8)\n"
		"> #    | task: my-job-5150 (uid:0 nice:0 policy:0 rt_prio:0)\n"
		"> #  => started at: drain+0x4/0x40\n> #  => ended at:   fill\n"
		">  my-job-5150      6d..1.    0us*: drain <-drain_pages\n"
		">  my-job-5150      6d..1.  480us : fill <-drain_pages\n");
	TG_FREE char *again = header_of(header);
	TG_FREE char *none = header_of("# nop latency trace v1.1.5 on 6.12\n# latency: 0 us\n");

	ck_assert_str_eq(header, "# irqsoff latency trace\n# latency: 480 us, CPU#6\n"
				 "#    | task: my-job-5150\n"
				 "#  => started at: drain\n#  => ended at:   fill\n");
	ck_assert_str_eq(again, header);
	ck_assert_str_eq(none, "");
}
END_TEST

START_TEST(names_forge_no_line_or_field)
{
	TG_AUTO(tg_names) *names = tg_names_create();
	const struct tg_event event = {
		.type = TG_EVENT_WAKING,
		.name = tg_names_get(names, "sched_waking"),
		.comm = tg_names_get(names, "\nCPU:3 [LOST \r"),
		.task = { tg_names_get(names, "a pid=1 prio=1"), 20, 3 },
	};
	TG_FREE char *line = tg_ftrace_line(&event, TG_UNIT_NS, NULL);

	ck_assert_str_eq(line, "  ?CPU:3 [LOST ?-0 [000] 0.000000: sched_waking: "
			       "comm=a pid?1 prio?1 pid=20 prio=0 target_cpu=003");
}
END_TEST

START_TEST(addresses_are_masked_and_times_are_not)
{
	static const char *const rows[][2] = {
		{ "f <ffffffff81234567>", "f <xxxxxxxxxxxxxxxx>" },
		{ "func=0x80123456 <bf00a123>", "func=0xxxxxxxxx <xxxxxxxx>" },
		{ "cut short at ffffffff8123", "cut short at xxxxxxxxxxxx" },
		{ "ip=18446744071581156711", "ip=xxxxxxxxxxxxxxxxxxxx" },
		{ "work struct 90123456: function", "work struct xxxxxxxx: function" },
		{ "[003] 9123456789012345: a", "[003] 9123456789012345: a" },
		{ "98765432.987654321: a", "98765432.987654321: a" },
		{ "csd=00000000a35d0d81 ip=0x7ffd85c9e0c7",
		  "csd=00000000a35d0d81 ip=0x7ffd85c9e0c7" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		TG_FREE char *masked = tg_without_addresses(rows[i][0]);

		ck_assert_str_eq(masked, rows[i][1]);
	}
}
END_TEST

TG_SUITE(a_latency_header_reads_back, lines_read_back_as_their_events, names_forge_no_line_or_field,
	 addresses_are_masked_and_times_are_not)
