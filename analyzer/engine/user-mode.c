// SPDX-License-Identifier: GPL-2.0-or-later
/* Where user mode ends and begins: at the markers, or else by inference. */
#include "analyzer/engine/state.h"

/* Unknown records this close to a marker are the kernel's own way in or out. */
#define ENTRY_CODE_LENGTH (100 * TG_US)

static void hand_out(struct tg_cpu *cpu, enum tg_state state)
{
	if (!cpu->info.senders_only)
		tg_notify(cpu->engine, on_interval, &cpu->task->thread,
			  &(struct tg_thread_interval){
				  state, &cpu->info, { cpu->gap_start, cpu->clock } });
}

static void start_gap(struct tg_cpu *cpu, int64_t time)
{
	tg_stack_advance(cpu, time);
	if (cpu->mode == TG_IN_USER)
		hand_out(cpu, TG_STATE_UNKNOWN);
	cpu->mode = TG_IN_USER;
	cpu->gap_start = cpu->clock;
	cpu->unmarked.any = false;
	cpu->task->is_starting = false;
}

void tg_mode_end_gap(struct tg_cpu *cpu, int64_t time)
{
	tg_stack_advance(cpu, time);
	hand_out(cpu, TG_STATE_USER);
	cpu->mode = TG_IN_EITHER;
	cpu->presumed = false;
}

static struct tg_level *start_entry(struct tg_cpu *cpu, int64_t time, bool marked)
{
	cpu->mode = TG_IN_KERNEL;
	cpu->marked = marked;
	cpu->presumed = false;
	cpu->context = TG_CONTEXT_UNKNOWN;
	return tg_stack_push(cpu, TG_ACT_ENTRY, -1, time);
}

/* Starts a kernel entry whose beginning the trace does not show. An interrupt only nests in that.
 */
void tg_mode_resume(struct tg_cpu *cpu, int64_t time)
{
	struct tg_level *entry =
		start_entry(cpu, time, tg_cpu_has_markers(cpu) || cpu->in_kernel_thread);

	entry->frame.begin_seen = false;
	entry->carries = cpu->marked ? TG_BIT(TG_ACT_SYSCALL) | TG_BIT(TG_ACT_FAULT) : 0;
}

static void return_to_user(struct tg_cpu *cpu, int64_t time, bool end_seen)
{
	if (cpu->mode == TG_IN_KERNEL)
		cpu->stack.levels[TG_ENTRY].frame.returns = true;
	tg_stack_pop(cpu, TG_ENTRY, time, end_seen);
	start_gap(cpu, time);
}

/* The entry's last record was its end. */
static void infer_return(struct tg_cpu *cpu)
{
	return_to_user(cpu, cpu->now, false);
}

/* The unmarked records in this gap were a kernel entry with no marker after all. */
static void admit_unmarked(struct tg_cpu *cpu)
{
	tg_mode_end_gap(cpu, cpu->unmarked.first);
	start_entry(cpu, cpu->unmarked.first, false)->frame.name = cpu->unmarked.function;
	cpu->now = cpu->unmarked.last;
}

static bool has_old_unmarked(const struct tg_cpu *cpu, int64_t time)
{
	return cpu->mode == TG_IN_USER && cpu->unmarked.any &&
	       time - cpu->unmarked.first > ENTRY_CODE_LENGTH;
}

static bool awaits_end(struct tg_cpu *cpu)
{
	for (int i = TG_ENTRY + 1; i < cpu->stack.count; i++)
		if (tg_level_has_end(cpu, &cpu->stack.levels[i]))
			return true;
	return false;
}

static bool comes_from_user(const struct tg_begin *begin)
{
	return begin->type == TG_ACT_SYSCALL || begin->type == TG_ACT_FAULT;
}

static bool is_entry(const struct tg_begin *begin)
{
	return begin && (comes_from_user(begin) || tg_is_hardirq_entry(begin->type));
}

/* Whether the CPU was in user mode between its last record and this one. */
static bool entry_is_over(struct tg_cpu *cpu, const struct tg_event *event,
			  const struct tg_begin *begin, int64_t time)
{
	bool is_function = event->type == TG_EVENT_FUNCTION;
	int64_t silence = time - cpu->now;
	int64_t patience =
		is_function || cpu->was_function ? TG_FUNCTION_SILENCE : TG_EVENT_SILENCE;
	bool enters = is_entry(begin) && !tg_activity_fits(cpu, begin);

	if (enters && comes_from_user(begin) && !is_function)
		return true;
	if (awaits_end(cpu) || event->type == TG_EVENT_RETURN || (event->depth > 1 && !enters))
		return false;
	/* A recording has no function filter, and the way out runs with interrupts off. */
	if (cpu->function && !cpu->irqs_off && cpu->engine->input->recording &&
	    tg_is_own_call(tg_top_frame(cpu)->kind))
		return false;
	if (is_entry(begin) && is_function && silence > TG_EVENT_SILENCE &&
	    tg_top(cpu)->type != TG_ACT_HARDIRQ && begin->type == TG_ACT_HARDIRQ)
		return true;
	/* Under a function filter, nothing lies between two runs of a handler. */
	if (begin && is_function && tg_traits[begin->type].is_callback &&
	    tg_top(cpu)->type == begin->type && tg_top(cpu)->signs == TG_SIGN_FUNCTION &&
	    tg_top_frame(cpu)->begin == cpu->now)
		return silence > TG_EVENT_SILENCE;
	if (!enters)
		return silence > patience;
	/* Only the function tracer can show that something without an end is still running. */
	return cpu->stack.count == TG_ENTRY + 1 || !cpu->was_function || silence > patience;
}

/* Whether a record between an enter marker and the next exit marker leaves the gap whole. */
static bool stays_in_gap(struct tg_cpu *cpu, const struct tg_event *event, struct tg_symbol symbol,
			 const struct tg_begin *begin, int64_t time)
{
	bool is_function = event->type == TG_EVENT_FUNCTION;

	/* Older kernels trace the first functions of a syscall or fault ahead of the marker. */
	if (event->type == TG_EVENT_SWITCH || (begin && !(is_function && comes_from_user(begin))))
		return false;
	if (tg_is_entry_code(symbol) || event->type == TG_EVENT_RETURN ||
	    time - cpu->gap_start <= ENTRY_CODE_LENGTH)
		return true;
	if (!cpu->unmarked.any)
		cpu->unmarked =
			(struct tg_unmarked){ true, time, time, is_function ? event->name : NULL };
	cpu->unmarked.last = time;
	return true;
}

bool tg_mode_reach(struct tg_cpu *cpu, const struct tg_event *event, struct tg_symbol symbol,
		   const struct tg_begin *begin, int64_t time)
{
	if (cpu->presumed && tg_cpu_has_markers(cpu) && !is_entry(begin) &&
	    time - cpu->gap_start <= TG_FUNCTION_SILENCE)
		tg_mode_resume(cpu, cpu->gap_start);
	if (has_old_unmarked(cpu, time))
		admit_unmarked(cpu);

	if (cpu->mode == TG_IN_KERNEL) {
		tg_activity_expire(cpu, event, begin, time);
		if (cpu->marked || !entry_is_over(cpu, event, begin, time))
			return true;
		infer_return(cpu);
	}

	if (cpu->mode == TG_IN_USER) {
		if (tg_cpu_has_markers(cpu) && stays_in_gap(cpu, event, symbol, begin, time))
			return false;
		tg_mode_end_gap(cpu, time);
		start_entry(cpu, time, false);
	} else if (begin && !tg_cpu_has_markers(cpu) && !cpu->in_kernel_thread) {
		start_entry(cpu, time, false);
	} else {
		tg_mode_resume(cpu, time);
	}
	return true;
}

void tg_mode_catch_up(struct tg_cpu *cpu, int64_t time)
{
	if (has_old_unmarked(cpu, time))
		admit_unmarked(cpu);
	if (cpu->mode == TG_IN_KERNEL && !cpu->marked && !awaits_end(cpu) &&
	    time - cpu->now > TG_EVENT_SILENCE)
		infer_return(cpu);
	else if (cpu->mode == TG_IN_EITHER && !tg_cpu_has_markers(cpu) && !cpu->in_kernel_thread)
		start_gap(cpu, time);
}

static void enter_user(struct tg_cpu *cpu, int64_t time)
{
	if (cpu->presumed)
		tg_mode_resume(cpu, cpu->gap_start);
	/* A second enter marker means that an exit is missing, so the open gap is dropped. */
	return_to_user(cpu, time, true);
}

static void exit_user(struct tg_cpu *cpu, int64_t time)
{
	if (cpu->mode == TG_IN_KERNEL && !cpu->marked) {
		/* The entry began with records that an older kernel puts ahead of the marker. */
		if (cpu->stack.count > TG_ENTRY + 1 && time - cpu->now <= ENTRY_CODE_LENGTH) {
			cpu->marked = true;
			return;
		}
		infer_return(cpu);
	}
	if (cpu->mode == TG_IN_USER)
		tg_mode_end_gap(cpu, time);
	/* Still being in the kernel means that an enter marker is missing: the rest is unknown. */
	tg_stack_pop(cpu, TG_ENTRY, cpu->now, false);
	start_entry(cpu, time, true);
}

void tg_mode_marker(struct tg_cpu *cpu, bool enters_user, int64_t time)
{
	cpu->in_kernel_thread = false;
	if (has_old_unmarked(cpu, time))
		admit_unmarked(cpu);
	if (enters_user)
		enter_user(cpu, time);
	else
		exit_user(cpu, time);
	cpu->now = time;
}
