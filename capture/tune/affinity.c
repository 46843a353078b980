// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Moves tasks off the tuned CPUs, and back. Every task is journaled, moved or not: one that the
 * journal lacks was born since, and before Linux 6.2 any change to a cpuset resets all affinities.
 */
#include <errno.h>
#include <sched.h>
#include <string.h>

#include "capture/tune/tuner.h"

/* A task that forks while we work leaves a child with its former affinity. */
#define MAX_PASSES 4

enum fate { UNTOUCHED, MOVES, IS_PROGRAM, MAY_BE_PROGRAM };

static struct tg_cpuset affinity_of(const struct tg_tuner *tuner, const struct tg_live_task *task)
{
	struct tg_cpuset cpus = task->allowed;

	tg_cpuset_and(&cpus, &tuner->online);
	return cpus;
}

static bool is_listed(const struct tg_task_id *ids, size_t count, const struct tg_live_task *task)
{
	for (size_t i = 0; i < count; i++) {
		if ((!ids[i].pid || ids[i].pid == task->pid) &&
		    (!ids[i].name || strcmp(ids[i].name, task->name) == 0))
			return true;
	}
	return false;
}

/* The kernel moves it to wherever its interrupt arrives. */
static bool is_irq_thread(const struct tg_live_task *task)
{
	return task->kernel && tg_matches("irq/*", task->name);
}

static enum fate fate_of(const struct tg_tuner *tuner, const struct tg_tuning *tuning,
			 const struct tg_live_tasks *all, const struct tg_live_task *task)
{
	const struct tg_tune_request *request = tuner->request;
	struct tg_cpuset allowed = affinity_of(tuner, task), elsewhere = allowed;

	tg_cpuset_subtract(&elsewhere, &tuning->cpus);

	bool is_pinned = !tg_cpuset_count(&elsewhere);

	if (task->bound || tg_cpuset_equal(&allowed, &elsewhere) || (task->kernel && is_pinned) ||
	    is_irq_thread(task))
		return UNTOUCHED;
	if (is_listed(request->culprits, request->culprit_count, task))
		return MOVES;
	for (const struct tg_live_task *kin = task; kin; kin = tg_live_task_parent(all, kin)) {
		if (is_listed(request->program, request->program_count, kin))
			return IS_PROGRAM;
	}
	/* On the housekeeping CPUs, a real-time spinner would starve the system's work. */
	if (is_pinned && (!request->knows_program || (task->real_time && !request->risky)))
		return MAY_BE_PROGRAM;
	return MOVES;
}

/* Words the step. A partition would evict the tasks that are to stay. */
static bool survey(const struct tg_tuner *tuner, const struct tg_tuning *tuning,
		   const struct tg_live_tasks *all, struct tg_tune_step *step, bool *partition)
{
	struct tg_examples program = {}, pinned = {};
	TG_FREE char *cpus = tg_cpuset_format_list(&tuning->cpus);
	size_t moving = 0;

	tg_step_clear_writes(step);
	free(tg_take(step->note));
	for (const struct tg_live_task *task = all->tasks; task < all->tasks + all->count; task++) {
		enum fate fate = fate_of(tuner, tuning, all, task);

		if (fate == MOVES && !moving++) {
			struct tg_cpuset from = affinity_of(tuner, task),
					 to = tg_narrowed(tuning, from);
			TG_FREE char *old = tg_cpuset_format_list(&from);
			TG_FREE char *new = tg_cpuset_format_list(&to);

			tg_step_show(step, old, new);
		} else if (fate == IS_PROGRAM || fate == MAY_BE_PROGRAM) {
			tg_examples_add(fate == IS_PROGRAM ? &program : &pinned, "%s (pid %d)",
					task->name, task->pid);
		}
	}
	*partition = moving && !program.count && !pinned.count &&
		     tg_partition_is_possible(tuner, &tuning->cpus);
	if (moving) {
		free(step->what);
		step->what =
			tg_format("move %zu task%s off CPU %s%s", moving, moving == 1 ? "" : "s",
				  cpus, *partition ? ", and make it a cpuset partition" : "");
	}
	tg_examples_note(&program, step, "the program stays");
	tg_examples_note(&pinned, step,
			 tuner->request->knows_program ?
				 "real-time tasks that are pinned there move only with --risky" :
				 "what is pinned there stays, unless -p names another program");
	return moving > 0;
}

bool tg_tasks_plan(const struct tg_tuner *tuner, const struct tg_tuning *tuning,
		   struct tg_tune_step *step)
{
	TG_AUTO(tg_live_tasks) *all = tg_live_tasks_read(tuner->root);
	bool partition;

	return survey(tuner, tuning, all, step, &partition);
}

/* Returns an errno, which is 0 also for a task that has gone. *changed counts up. */
static int set_affinity(const struct tg_tuner *tuner, struct tg_live_task *task,
			const struct tg_cpuset *wanted, size_t *changed)
{
	cpu_set_t mask[TG_MAX_CPUS / CPU_SETSIZE] = {};

	if (!tg_live_task_refresh(task))
		return 0;

	struct tg_cpuset now = affinity_of(tuner, task);

	if (tg_cpuset_equal(&now, wanted))
		return 0;

	/* It keeps its right to the CPUs that are offline now. */
	struct tg_cpuset whole = task->allowed;

	tg_cpuset_subtract(&whole, &tuner->online);
	tg_cpuset_or(&whole, wanted);
	tg_for_each_cpu(cpu, &whole)
		CPU_SET_S((size_t)cpu, sizeof(mask), mask);
	if (sched_setaffinity(task->pid, sizeof(mask), mask) < 0)
		return errno == ESRCH ? 0 : errno;
	tg_live_task_refresh(task);
	++*changed;
	return 0;
}

struct move {
	struct tg_live_task *task;
	struct tg_cpuset old, new;
};

static struct tg_error *journal_move(struct tg_tuner *tuner, const struct tg_tune_step *step,
				     const struct move *move)
{
	TG_FREE char *old = tg_cpuset_format_list(&move->old);
	TG_FREE char *new = tg_cpuset_format_list(&move->new);

	return tg_journal_append(tuner->journal,
				 &(struct tg_entry){ TG_ENTRY_TASK, step->setting->id, NULL, old,
						     new, move->task->pid, move->task->start });
}

static void try_partition(struct tg_tuner *tuner, struct tg_tuning *tuning,
			  struct tg_tune_step *step)
{
	TG_AUTO(tg_error) *error =
		tg_partition_create(tuner, step->setting->id, &tuning->cpus, &tuning->partition);

	if (error) {
		*strrchr(step->what, ',') = '\0';
		tg_step_note(step, "the kernel refused a cpuset partition: %s", error->message);
	}
}

/* After the first pass, a task that need not move has inherited that from one that did. */
static struct tg_error *apply_pass(struct tg_tuner *tuner, struct tg_tuning *tuning,
				   struct tg_tune_step *step, bool is_first, size_t *changed)
{
	TG_AUTO(tg_live_tasks) *all = tg_live_tasks_read("");
	TG_FREE struct move *moves = NULL;
	struct tg_examples stuck = {};
	struct tg_error *error = NULL;
	bool partition = false;
	size_t count = 0;

	if (is_first)
		survey(tuner, tuning, all, step, &partition);
	for (struct tg_live_task *task = all->tasks; task < all->tasks + all->count; task++) {
		bool is_moving = fate_of(tuner, tuning, all, task) == MOVES;
		struct tg_cpuset old = affinity_of(tuner, task);

		if (!is_moving && (!is_first || task->bound))
			continue;
		*tg_append(moves, count) =
			(struct move){ task, old, is_moving ? tg_narrowed(tuning, old) : old };
		TG_TRY(journal_move(tuner, step, &moves[count - 1]));
	}
	if (partition)
		try_partition(tuner, tuning, step);
	for (struct move *move = moves; move < moves + count && !error; move++) {
		bool is_moving = !tg_cpuset_equal(&move->old, &move->new);

		/* A partition may have reset the others. */
		if (!is_moving && !partition)
			continue;
		if (set_affinity(tuner, move->task, &move->new, changed) && is_first && is_moving)
			tg_examples_add(&stuck, "%s (pid %d)", move->task->name, move->task->pid);

		/* Its cpuset may have given it fewer CPUs than we asked for. */
		struct tg_cpuset got = affinity_of(tuner, move->task);

		if (!tg_cpuset_equal(&got, &move->new) && !tg_cpuset_equal(&got, &move->old)) {
			move->new = got;
			error = journal_move(tuner, step, move);
		}
	}
	tg_examples_note(&stuck, step, "the kernel does not let these move");
	return error;
}

void tg_tasks_apply(struct tg_tuner *tuner, struct tg_tuning *tuning, struct tg_tune_step *step)
{
	size_t changed = 1;

	for (int pass = 0; pass < MAX_PASSES && changed && step->status != TG_STEP_FAILED; pass++) {
		changed = 0;
		tg_step_fail(step, apply_pass(tuner, tuning, step, pass == 0, &changed));
	}
}

/* One run's entries, for looking up. */
struct history {
	const struct tg_tuner *tuner;
	const struct tg_entry **tasks; /* by pid and start, and then oldest first */
	size_t count;
	const struct tg_entry *partition; /* or NULL */
	struct tg_cpuset others; /* the online CPUs that the run did not tune */
};

static int compare_identities(const void *a, const void *b)
{
	const struct tg_entry *x = *(const struct tg_entry *const *)a;
	const struct tg_entry *y = *(const struct tg_entry *const *)b;

	return x->pid != y->pid ? TG_COMPARE(x->pid, y->pid) : TG_COMPARE(x->start, y->start);
}

static int compare_entries(const void *a, const void *b)
{
	int order = compare_identities(a, b);

	return order ? order :
		       TG_COMPARE(*(const struct tg_entry *const *)a,
				  *(const struct tg_entry *const *)b);
}

/* The affinity that the run found, and the last that it gave. False if it never saw the task. */
static bool recall(const struct history *history, const struct tg_live_task *task,
		   struct tg_cpuset *old, struct tg_cpuset *new)
{
	const struct tg_entry *key = &(struct tg_entry){ .pid = task->pid, .start = task->start };
	const struct tg_entry **first = NULL, **last;

	if (history->count)
		first = bsearch(&key, history->tasks, history->count, sizeof(void *),
				compare_identities);
	if (!first)
		return false;
	for (last = first;
	     last + 1 < history->tasks + history->count && compare_identities(last + 1, &key) == 0;)
		last++;
	while (first > history->tasks && compare_identities(first - 1, &key) == 0)
		first--;

	TG_AUTO(tg_error) *bad_old = tg_cpuset_parse_list((*first)->old, old);
	TG_AUTO(tg_error) *bad_new = tg_cpuset_parse_list((*last)->new, new);

	return !bad_old && !bad_new;
}

/* A task that was born since has the affinity of an ancestor, unless it chose its own. */
static void free_newborn(const struct history *history, const struct tg_live_tasks *all,
			 const struct tg_live_task *task, struct tg_cpuset *cpus)
{
	struct tg_cpuset old, new;

	for (const struct tg_live_task *kin = task; kin; kin = tg_live_task_parent(all, kin)) {
		if (!recall(history, kin, &old, &new))
			continue;
		if (tg_cpuset_equal(cpus, &new)) {
			*cpus = old;
			return;
		}
		break;
	}
	/* Its parent may have died, or a partition may have narrowed it. The default is init's. */
	if (recall(history, all->tasks, &old, &new) && tg_cpuset_equal(cpus, &new))
		*cpus = old;
}

/* What a task's affinity is to be. False if that is what someone else has given it since. */
static bool choose(const struct history *history, const struct tg_live_tasks *all,
		   const struct tg_live_task *task, struct tg_cpuset *cpus)
{
	struct tg_cpuset old, new;

	*cpus = affinity_of(history->tuner, task);
	if (!recall(history, task, &old, &new)) {
		free_newborn(history, all, task, cpus);
		return true;
	}

	bool was_reset = history->partition && (tg_cpuset_equal(cpus, &history->others) ||
						tg_cpuset_equal(cpus, &history->tuner->online) ||
						tg_partition_has(history->partition, task));

	if (was_reset || tg_cpuset_equal(cpus, &new))
		*cpus = old;
	return tg_cpuset_equal(cpus, &old) || tg_cpuset_equal(&old, &new);
}

/* Chooses before it removes the partition, since that may reset what someone else has set. */
static size_t undo_pass(const struct history *history, struct tg_tune_step *step, bool is_first)
{
	TG_AUTO(tg_live_tasks) *all = tg_live_tasks_read("");
	TG_FREE struct tg_cpuset *wanted = tg_alloc(all->count + 1, sizeof(*wanted));
	struct tg_examples foreign = {}, stuck = {};
	size_t changed = 0;

	for (size_t i = 0; i < all->count; i++) {
		const struct tg_live_task *task = &all->tasks[i];

		if (!task->bound && !choose(history, all, task, &wanted[i]) && is_first &&
		    !is_irq_thread(task))
			tg_examples_add(&foreign, "%s (pid %d)", task->name, task->pid);
	}
	if (history->partition && is_first)
		tg_step_fail(step, tg_partition_remove(history->partition));
	for (size_t i = 0; i < all->count; i++) {
		struct tg_live_task *task = &all->tasks[i];

		if (tg_cpuset_count(&wanted[i]) &&
		    set_affinity(history->tuner, task, &wanted[i], &changed) && is_first)
			tg_examples_add(&stuck, "%s (pid %d)", task->name, task->pid);
	}
	tg_examples_note(&foreign, step, "someone has since moved these, so they are left");
	tg_examples_note(&stuck, step, "the kernel does not let these move back");
	return changed;
}

void tg_tasks_undo(const struct tg_tuner *tuner, const struct tg_journal_run *run,
		   struct tg_tune_step *step)
{
	struct history history = { tuner, .others = tuner->online };

	tg_cpuset_subtract(&history.others, &run->cpus);
	history.tasks = tg_alloc((size_t)(run->end - run->begin), sizeof(void *));
	for (const struct tg_entry *entry = run->begin; entry < run->end; entry++) {
		if (entry->type == TG_ENTRY_PARTITION)
			history.partition = entry;
		if (entry->type != TG_ENTRY_TASK)
			continue;
		history.tasks[history.count++] = entry;
		if (strcmp(entry->old, entry->new) != 0)
			tg_step_show(step, entry->old, entry->new);
	}
	tg_sort(history.tasks, history.count, sizeof(void *), compare_entries);
	for (int pass = 0; pass < MAX_PASSES && undo_pass(&history, step, pass == 0); pass++)
		history.partition = NULL;
	free(history.tasks);
}
