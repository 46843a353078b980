/* Where user mode ends and begins: at the markers, or else by inference. */
#include "analyzer/account/watch.h"
#include "analyzer/driver/pass.h"

/* Unknown records this close to a marker are the kernel's own way in or out. */
#define WAY_LENGTH (100 * TG_US)

enum tg_edges tg_seen_edges(const struct tg_seen *seen)
{
	if (seen->vtime_enter && (seen->vtime_exit || seen->old_vtime_exit))
		return TG_EDGES_VTIME;
	if (seen->user_enter && seen->user_exit)
		return TG_EDGES_CONTEXT_TRACKING;
	if (seen->vtime_enter || seen->vtime_exit)
		return TG_EDGES_VTIME;
	if (seen->user_enter || seen->user_exit)
		return TG_EDGES_CONTEXT_TRACKING;
	return seen->entries || seen->functions ? TG_EDGES_INFERRED : TG_EDGES_NONE;
}

static void start_gap(struct tg_cpu *cpu, int64_t time)
{
	tg_stack_charge(cpu, time);
	cpu->mode = TG_IN_USER;
	cpu->gap_start = cpu->charged_until;
	cpu->strays.any = false;
	if (cpu->watch)
		cpu->watch->inside_gap = 0;
}

void tg_edges_end_gap(struct tg_cpu *cpu, int64_t time)
{
	tg_stack_charge(cpu, time);

	struct tg_span gap = { cpu->gap_start, cpu->charged_until };

	cpu->task->user += tg_span_length(tg_span_clip(gap, cpu->pass->selected));
	if (cpu->watch)
		tg_watch_gap(cpu->watch, gap);
	cpu->mode = TG_IN_EITHER;
	cpu->presumed = false;
}

static struct tg_episode *start_visit(struct tg_cpu *cpu, int64_t time, bool marked)
{
	cpu->mode = TG_IN_KERNEL;
	cpu->marked = marked;
	cpu->presumed = false;
	cpu->context = TG_CONTEXT_UNKNOWN;
	return &tg_stack_push(cpu, TG_ACT_VISIT, -1, time)->episode;
}

/* Starts a visit whose beginning the trace does not show. An interrupt only nests in that. */
void tg_edges_resume(struct tg_cpu *cpu, int64_t time)
{
	struct tg_episode *visit =
		start_visit(cpu, time, tg_cpu_has_markers(cpu) || cpu->in_kernel_thread);

	visit->begin_seen = false;
	visit->carries = cpu->marked ? TG_BIT(TG_ACT_SYSCALL) | TG_BIT(TG_ACT_FAULT) : 0;
}

static void return_to_user(struct tg_cpu *cpu, int64_t time, bool end_seen)
{
	cpu->visit_ends = true;
	tg_stack_pop(cpu, TG_VISIT, time, end_seen);
	cpu->visit_ends = false;
	start_gap(cpu, time);
}

/* The visit's last record was its end. */
static void infer_return(struct tg_cpu *cpu)
{
	return_to_user(cpu, cpu->now, false);
}

/* The stray records in this gap were a visit with no marker after all. */
static void admit_strays(struct tg_cpu *cpu)
{
	tg_edges_end_gap(cpu, cpu->strays.first);
	start_visit(cpu, cpu->strays.first, false)->name = cpu->strays.function;
	cpu->now = cpu->strays.last;
}

static bool has_old_strays(const struct tg_cpu *cpu, int64_t time)
{
	return cpu->mode == TG_IN_USER && cpu->strays.any && time - cpu->strays.first > WAY_LENGTH;
}

static bool awaits_end(const struct tg_cpu *cpu)
{
	for (int i = TG_VISIT + 1; i < cpu->stack.count; i++)
		if (tg_frame_has_end(cpu, &cpu->stack.frames[i]))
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
static bool visit_is_over(const struct tg_cpu *cpu, const struct tg_event *event,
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
	if (is_entry(begin) && is_function && silence > TG_EVENT_SILENCE &&
	    tg_top(cpu)->type != TG_ACT_HARDIRQ && begin->type == TG_ACT_HARDIRQ)
		return true;
	/* Under a function filter, nothing lies between two runs of a handler. */
	if (begin && is_function && tg_frame_traits[begin->type].is_load &&
	    tg_top(cpu)->type == begin->type && tg_top(cpu)->signs == TG_SIGN_FUNCTION &&
	    tg_top_episode(cpu)->begin == cpu->now)
		return silence > TG_EVENT_SILENCE;
	if (!enters)
		return silence > patience;
	/* Only the function tracer can show that something without an end is still running. */
	return cpu->stack.count == TG_VISIT + 1 || !cpu->was_function || silence > patience;
}

/* Whether a record between an enter marker and the next exit marker leaves the gap whole. */
static bool stays_in_gap(struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role,
			 const struct tg_begin *begin, int64_t time)
{
	bool is_function = event->type == TG_EVENT_FUNCTION;

	/* Older kernels trace the first functions of a syscall or fault ahead of the marker. */
	if (event->type == TG_EVENT_SWITCH || (begin && !(is_function && comes_from_user(begin))))
		return false;
	if (tg_role_is_way(role) || event->type == TG_EVENT_RETURN ||
	    time - cpu->gap_start <= WAY_LENGTH)
		return true;
	if (!cpu->strays.any)
		cpu->strays =
			(struct tg_strays){ true, time, time, is_function ? event->name : NULL };
	cpu->strays.last = time;
	return true;
}

bool tg_edges_reach(struct tg_cpu *cpu, const struct tg_event *event, struct tg_role role,
		    const struct tg_begin *begin, int64_t time)
{
	if (cpu->presumed && tg_cpu_has_markers(cpu) && !is_entry(begin) &&
	    time - cpu->gap_start <= TG_FUNCTION_SILENCE)
		tg_edges_resume(cpu, cpu->gap_start);
	if (has_old_strays(cpu, time))
		admit_strays(cpu);

	if (cpu->mode == TG_IN_KERNEL) {
		tg_activity_expire(cpu, event, begin, time);
		if (cpu->marked || !visit_is_over(cpu, event, begin, time))
			return true;
		infer_return(cpu);
	}

	if (cpu->mode == TG_IN_USER) {
		if (tg_cpu_has_markers(cpu) && stays_in_gap(cpu, event, role, begin, time))
			return false;
		tg_edges_end_gap(cpu, time);
		start_visit(cpu, time, false);
	} else if (begin && !tg_cpu_has_markers(cpu) && !cpu->in_kernel_thread) {
		start_visit(cpu, time, false);
	} else {
		tg_edges_resume(cpu, time);
	}
	return true;
}

void tg_edges_catch_up(struct tg_cpu *cpu, int64_t time)
{
	if (has_old_strays(cpu, time))
		admit_strays(cpu);
	if (cpu->mode == TG_IN_KERNEL && !cpu->marked && !awaits_end(cpu) &&
	    time - cpu->now > TG_EVENT_SILENCE)
		infer_return(cpu);
	else if (cpu->mode == TG_IN_EITHER && !tg_cpu_has_markers(cpu) && !cpu->in_kernel_thread)
		start_gap(cpu, time);
}

static void enter_user(struct tg_cpu *cpu, int64_t time)
{
	if (cpu->presumed)
		tg_edges_resume(cpu, cpu->gap_start);
	/* A second enter marker means that an exit is missing, so the open gap is dropped. */
	return_to_user(cpu, time, true);
}

static void exit_user(struct tg_cpu *cpu, int64_t time)
{
	if (cpu->mode == TG_IN_KERNEL && !cpu->marked) {
		/* The visit began with records that an older kernel puts ahead of the marker. */
		if (cpu->stack.count > TG_VISIT + 1 && time - cpu->now <= WAY_LENGTH) {
			cpu->marked = true;
			return;
		}
		infer_return(cpu);
	}
	if (cpu->mode == TG_IN_USER)
		tg_edges_end_gap(cpu, time);
	/* Still being in the kernel means that an enter marker is missing: the rest is unknown. */
	tg_stack_pop(cpu, TG_VISIT, cpu->now, false);
	start_visit(cpu, time, true);
}

void tg_edges_marker(struct tg_cpu *cpu, bool enters_user, int64_t time)
{
	cpu->in_kernel_thread = false;
	if (has_old_strays(cpu, time))
		admit_strays(cpu);
	if (enters_user)
		enter_user(cpu, time);
	else
		exit_user(cpu, time);
	cpu->now = time;
}
