// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/account/accounts.h"

#include <sys/param.h>

#include "core/hash.h"

/* With more than this, and two for each CPU, those of the least eventful dead threads go. */
#define MAX_ACCOUNTS 512
#define KEPT_FOR_MERIT 64
#define MAX_TICK_DEPENDENCIES 16
/* Each thread in a queue gets the same obstacles, so a long queue makes guessing too costly. */
#define OBSTACLES_PER_FRAME 8
#define FREE_OBSTACLES 100000

/* What gets a thread chosen or listed. One missing account would cost another reading. */
enum merit { MERIT_CYCLIC, MERIT_USER, MERIT_LOST, MERIT_WORST, MERITS };

/* The accounts of one thread. */
struct subject {
	UT_hash_handle hh;
	uint32_t thread;
	bool has_exited, is_kept;
	bool is_full; /* one could not be opened, and would now miss its beginning */
	struct tg_account *all, *by_cpu; /* lists */
	struct tg_account *here; /* that of cpu, or NULL */
	int cpu;
	int64_t weight;
};

struct tg_accounts {
	struct tg_sink sink;
	const struct tg_roster *roster;
	struct tg_accounts_plan plan;
	struct subject *subjects;
	size_t count, next_scope;
	size_t exited; /* since the last were dropped */
	struct tg_account **cpus; /* by slot: that of the whole CPU, or NULL */
	int64_t obstacle_budget;
	bool has_given_up;
};

static struct tg_accounts *accounts_of(struct tg_sink *sink)
{
	return (struct tg_accounts *)sink;
}

int tg_scope_compare(const void *left, const void *right)
{
	const struct tg_scope *a = left, *b = right;

	return TG_COMPARE(a->thread, b->thread) ?: TG_COMPARE(a->cpu, b->cpu);
}

static void open_account(struct tg_accounts *accounts, struct subject *subject,
			 const struct tg_scope *scope)
{
	struct tg_account *account = tg_account_create(&accounts->plan.terms, scope);
	struct tg_account **list = scope->cpu == TG_ALL_CPUS ? &subject->all : &subject->by_cpu;

	account->next = *list;
	*list = account;
	accounts->count++;
}

static void close_accounts(struct tg_accounts *accounts, struct subject *subject)
{
	struct tg_account *lists[] = { tg_take(subject->all), tg_take(subject->by_cpu) };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		for (struct tg_account *account = lists[i], *next; account; account = next) {
			next = account->next;
			tg_account_destroy(account);
			accounts->count--;
		}
	}
	subject->here = NULL;
	subject->cpu = TG_ALL_CPUS;
}

static void drop(struct tg_accounts *accounts, struct subject *subject)
{
	close_accounts(accounts, subject);
	HASH_DELETE(hh, accounts->subjects, subject);
	free(subject);
}

static int by_weight(const struct subject *a, const struct subject *b)
{
	return TG_COMPARE(b->weight, a->weight) ?: TG_COMPARE(a->thread, b->thread);
}

static int64_t weigh(const struct tg_roster_row *row, enum merit merit)
{
	if (merit == MERIT_CYCLIC)
		return row->is_cyclic ? MIN(row->worst, row->lost) : 0;
	return merit == MERIT_USER ? row->user : merit == MERIT_LOST ? row->lost : row->worst;
}

static uint32_t leader_of(const struct tg_roster *roster, uint32_t thread)
{
	const struct tg_roster_row *row = &roster->rows[thread];
	bool is_thread = row->parent && row->clone != TG_CLONE_PROCESS && !row->has_execed;

	return is_thread ? row->parent : thread;
}

/* Marks the dead threads that have most of it, and others of the first one's process. */
static void keep_best(struct tg_accounts *accounts, enum merit merit)
{
	const struct tg_roster *roster = accounts->roster;
	size_t rank = 0, siblings = 0;

	for (struct subject *subject = accounts->subjects; subject; subject = subject->hh.next)
		subject->weight =
			subject->has_exited ? weigh(&roster->rows[subject->thread], merit) : -1;
	HASH_SRT(hh, accounts->subjects, by_weight);

	uint32_t leader = leader_of(roster, accounts->subjects ? accounts->subjects->thread : 0);

	for (struct subject *subject = accounts->subjects; subject; subject = subject->hh.next)
		subject->is_kept |=
			rank++ < KEPT_FOR_MERIT || (leader_of(roster, subject->thread) == leader &&
						    siblings++ < KEPT_FOR_MERIT / 2);
}

static bool make_room(struct tg_accounts *accounts)
{
	size_t cpus = (size_t)tg_engine_totals(accounts->roster->engine)->last_cpu + 1;

	if (accounts->count < MAX_ACCOUNTS + 2 * cpus)
		return true;
	if (accounts->exited < HASH_COUNT(accounts->subjects) / 4 + 1)
		return false;
	for (enum merit merit = 0; merit < MERITS; merit++)
		keep_best(accounts, merit);
	for (struct subject *subject = accounts->subjects, *next; subject; subject = next) {
		next = subject->hh.next;
		if (subject->has_exited && !subject->is_kept)
			drop(accounts, subject);
		else
			subject->is_kept = false;
	}
	accounts->exited = 0;
	return accounts->count < MAX_ACCOUNTS + 2 * cpus;
}

static bool is_likely(const struct tg_accounts *accounts, const struct tg_thread *thread)
{
	const struct tg_roster *roster = accounts->roster;

	if (thread->pid <= 0 || accounts->has_given_up)
		return false;
	if (thread->pid == accounts->plan.pid)
		return true;
	return roster->recorded_count ? roster->rows[thread->serial].in_program :
					thread->class == TG_COMM_USER;
}

static void open_on(struct tg_accounts *accounts, struct subject *subject, int cpu)
{
	open_account(accounts, subject,
		     &(struct tg_scope){ subject->thread, cpu, accounts->plan.window });
}

static void open_likely(struct tg_accounts *accounts, struct subject *subject)
{
	open_on(accounts, subject, accounts->plan.cpu);
	for (size_t i = 0; i < ARRAY_SIZE(accounts->plan.regions); i++) {
		const struct tg_region *region = accounts->plan.regions[i];

		if (region && region->pid == accounts->roster->rows[subject->thread].pid) {
			struct tg_scope scope = tg_region_scope(subject->thread, region);

			open_account(accounts, subject, &scope);
		}
	}
}

static const struct tg_scope *next_scope(const struct tg_accounts *accounts, uint32_t thread)
{
	const struct tg_accounts_plan *plan = &accounts->plan;
	size_t next = accounts->next_scope;

	return next < plan->scope_count && plan->scopes[next].thread == thread ?
		       &plan->scopes[next] :
		       NULL;
}

static void on_thread(struct tg_sink *sink, struct tg_thread *thread)
{
	struct tg_accounts *accounts = accounts_of(sink);
	const struct tg_scope *scope = next_scope(accounts, thread->serial);

	if (accounts->plan.scopes ? !scope : !is_likely(accounts, thread) || !make_room(accounts))
		return;

	struct subject *subject = tg_alloc(1, sizeof(*subject));

	subject->thread = thread->serial;
	subject->cpu = TG_ALL_CPUS;
	subject->is_full = scope;
	HASH_ADD_BYHASHVALUE(hh, accounts->subjects, thread, sizeof(subject->thread),
			     subject->thread, subject);
	if (!scope)
		open_likely(accounts, subject);
	for (; (scope = next_scope(accounts, thread->serial)); accounts->next_scope++)
		open_account(accounts, subject, scope);
	thread->data[sink->slot] = subject;
	thread->wants_obstacles = true;
}

static struct tg_account *find_on_cpu(const struct subject *subject, int cpu)
{
	struct tg_account *account = subject->by_cpu;

	while (account && account->scope.cpu != cpu)
		account = account->next;
	return account;
}

__attribute__((noinline)) static void move_to(struct tg_accounts *accounts, struct subject *subject,
					      int cpu)
{
	if (subject->here)
		tg_account_leave(subject->here);
	subject->cpu = cpu;
	subject->here = find_on_cpu(subject, cpu);
	if (subject->here || !accounts->plan.by_cpu || accounts->plan.cpu != TG_ALL_CPUS ||
	    subject->is_full)
		return;
	subject->is_full = !make_room(accounts);
	if (!subject->is_full) {
		open_on(accounts, subject, cpu);
		subject->here = subject->by_cpu;
	}
}

/* The thread's subject, with here set for what happens on that CPU; or NULL. */
static inline struct subject *subject_on(struct tg_sink *sink, struct tg_thread *thread, int cpu)
{
	struct tg_accounts *accounts = accounts_of(sink);
	struct subject *subject = thread->data[sink->slot];

	if (subject && accounts->has_given_up) {
		drop(accounts, tg_take(thread->data[sink->slot]));
		thread->wants_obstacles = false;
		return NULL;
	}
	if (subject && subject->cpu != cpu)
		move_to(accounts, subject, cpu);
	return subject;
}

#define for_each_account(account, list) \
	for (struct tg_account *account = (list); account; account = account->next)

#define tell(subject, call, ...)                            \
	do {                                                \
		if (!(subject))                             \
			break;                              \
		for_each_account(account_, (subject)->all)  \
			call(account_, __VA_ARGS__);        \
		if ((subject)->here)                        \
			call((subject)->here, __VA_ARGS__); \
	} while (0)

static void on_interval(struct tg_sink *sink, struct tg_thread *thread,
			const struct tg_thread_interval *interval)
{
	struct subject *subject = subject_on(sink, thread, interval->cpu->id);
	struct tg_account *whole = accounts_of(sink)->cpus[interval->cpu->id + 1];

	tell(subject, tg_account_interval, interval);
	if (whole && interval->state == TG_STATE_USER)
		tg_account_interval(whole, interval);
}

static void on_frame(struct tg_sink *sink, struct tg_thread *thread, const struct tg_frame *frame)
{
	struct tg_accounts *accounts = accounts_of(sink);
	struct subject *subject = subject_on(sink, thread, frame->cpu);
	struct tg_account **whole = &accounts->cpus[frame->cpu + 1];
	struct tg_cpu_log *log = accounts->plan.terms.logs[frame->cpu + 1];

	accounts->obstacle_budget += OBSTACLES_PER_FRAME;
	tell(subject, tg_account_frame, thread, frame);
	/* With no switch to end it, the last function would get the time that the task is away. */
	if (!frame->depth && !frame->end_seen && log && log->calls.count)
		tg_calls_add(&log->calls, &(struct tg_event){}, 1, frame->span.end, 0);
	/* A CPU is reported as a whole only for want of a thread. */
	if (*whole && !accounts->plan.scopes && !frame->depth && thread->pid > 0 &&
	    thread->class == TG_COMM_USER)
		tg_account_destroy(tg_take(*whole));
	if (*whole)
		tg_account_cpu_frame(*whole, frame);
}

static void on_obstacle(struct tg_sink *sink, struct tg_thread *thread,
			const struct tg_frame *frame)
{
	struct tg_accounts *accounts = accounts_of(sink);

	accounts->has_given_up |= --accounts->obstacle_budget < 0 && !accounts->plan.scopes;

	struct subject *subject = subject_on(sink, thread, frame->cpu);

	tell(subject, tg_account_obstacle, frame);
}

static void on_wait(struct tg_sink *sink, struct tg_thread *thread,
		    const struct tg_ended_wait *wait)
{
	struct subject *subject = subject_on(sink, thread, wait->wait.cpu);

	tell(subject, tg_account_wait, wait);
}

static void on_wakeup(struct tg_sink *sink, struct tg_thread *thread,
		      const struct tg_ended_wakeup *wakeup)
{
	struct subject *subject = subject_on(sink, thread, wakeup->wakeup.cpu);

	tell(subject, tg_account_wakeup, wakeup);
}

static void on_migration(struct tg_sink *sink, struct tg_thread *thread, int to, int64_t time)
{
	struct subject *subject = thread->data[sink->slot];

	if (subject && subject->cpu == thread->cpu)
		tell(subject, tg_account_migration, to, time);
}

static void on_ending(struct tg_sink *sink, struct tg_thread *thread)
{
	struct subject *subject = thread->data[sink->slot];

	if (!subject)
		return;
	for_each_account(account, subject->all)
		tg_account_ending(account, thread, true);
	for_each_account(account, subject->by_cpu)
		tg_account_ending(account, thread, account->scope.cpu == thread->cpu);
}

static void on_exit_thread(struct tg_sink *sink, struct tg_thread *thread)
{
	struct tg_accounts *accounts = accounts_of(sink);
	struct subject *subject = thread->data[sink->slot];

	if (!subject)
		return;
	for_each_account(account, subject->all)
		tg_account_exit(account, thread);
	for_each_account(account, subject->by_cpu)
		tg_account_exit(account, thread);
	subject->has_exited = true;
	accounts->exited++;
}

static void open_cpu(struct tg_accounts *accounts, int cpu)
{
	const struct tg_accounts_plan *plan = &accounts->plan;

	if (!plan->scopes && (plan->cpu == TG_ALL_CPUS || plan->cpu == cpu))
		accounts->cpus[cpu + 1] =
			tg_account_create(&plan->terms, &(struct tg_scope){ 0, cpu, plan->window });
}

static inline struct tg_cpu_log *log_of(struct tg_accounts *accounts, int cpu)
{
	struct tg_cpu_log **log = &accounts->plan.terms.logs[cpu + 1];

	if (!*log) {
		*log = tg_alloc(1, sizeof(**log));
		open_cpu(accounts, cpu);
	}
	return *log;
}

/* Nothing before this counts, and nothing else of the program has run. */
static void start_over(struct tg_accounts *accounts, int64_t time)
{
	accounts->plan.starts_at_exec = false;
	accounts->plan.window.bounds.start = time;
	for (struct subject *subject = accounts->subjects; subject; subject = subject->hh.next) {
		close_accounts(accounts, subject);
		open_likely(accounts, subject);
	}
	for (int cpu = TG_NO_CPU; cpu <= tg_engine_totals(accounts->roster->engine)->last_cpu;
	     cpu++) {
		struct tg_cpu_log *log = accounts->plan.terms.logs[cpu + 1];

		if (accounts->cpus[cpu + 1])
			tg_account_destroy(tg_take(accounts->cpus[cpu + 1]));
		if (!log)
			continue;
		open_cpu(accounts, cpu);
		log->tick_dependency_count = log->last_tick_dependency != NULL;
		if (log->last_tick_dependency)
			*log->tick_dependencies = (struct tg_tally){ log->last_tick_dependency, 1 };
	}
}

static void note_tick(struct tg_cpu_log *log, const struct tg_name *dependency, int64_t time,
		      struct tg_span bounds)
{
	/* The kernel logs each failure to stop, so one from before the window may still hold. */
	if (time < bounds.start)
		log->tick_dependency_count = 0;
	if (time >= bounds.end)
		return;
	log->last_tick_dependency = dependency;
	for (size_t i = 0; i < log->tick_dependency_count; i++) {
		if (log->tick_dependencies[i].name == dependency) {
			log->tick_dependencies[i].count++;
			return;
		}
	}
	if (dependency && log->tick_dependency_count < MAX_TICK_DEPENDENCIES)
		*tg_append(log->tick_dependencies, log->tick_dependency_count) =
			(struct tg_tally){ dependency, 1 };
}

static void on_record(struct tg_sink *sink, const struct tg_cpu_info *cpu,
		      const struct tg_event *event, int64_t time)
{
	struct tg_accounts *accounts = accounts_of(sink);

	if (event->type == TG_EVENT_EXEC && accounts->plan.starts_at_exec &&
	    event->task.pid == accounts->roster->input->recording->pid)
		start_over(accounts, time);
	if (cpu->senders_only)
		return;

	struct tg_cpu_log *log = log_of(accounts, cpu->id);

	tg_recent_add(&log->recent, event, time);
	if (event->type == TG_EVENT_TICK_STOP)
		note_tick(log, event->tick_dependency, time, accounts->plan.window.bounds);
	else if (event->type == TG_EVENT_SAMPLE)
		log->sampler = event->name;
}

static void on_calls(struct tg_sink *sink, const struct tg_event *events, size_t count,
		     int64_t time, uint64_t frame)
{
	struct tg_calls *calls = &log_of(accounts_of(sink), events->cpu)->calls;

	tg_calls_add(calls, events, count, time, frame);
}

struct tg_accounts *tg_accounts_create(const struct tg_roster *roster,
				       const struct tg_accounts_plan *plan)
{
	struct tg_accounts *accounts = tg_alloc(1, sizeof(*accounts));
	const struct tg_recording *recording = roster->input->recording;
	const struct tg_scope *scope;

	*accounts = (struct tg_accounts){
		{ .on_thread = on_thread,
		  .on_interval = on_interval,
		  .on_frame = on_frame,
		  .on_obstacle = on_obstacle,
		  .on_wait = on_wait,
		  .on_wakeup = on_wakeup,
		  .on_migration = on_migration,
		  .on_ending = on_ending,
		  .on_exit = on_exit_thread,
		  .on_record = on_record,
		  .on_calls = on_calls },
		roster,
		*plan,
		.cpus = tg_alloc(TG_CPU_SLOTS, sizeof(*accounts->cpus)),
		.obstacle_budget = FREE_OBSTACLES,
	};
	accounts->plan.terms.logs = tg_alloc(TG_CPU_SLOTS, sizeof(*plan->terms.logs));
	accounts->plan.terms.throttle = tg_names_get(roster->names, tg_kind_key(TG_KIND_THROTTLE));
	for (; (scope = next_scope(accounts, 0)); accounts->next_scope++)
		accounts->cpus[scope->cpu + 1] = tg_account_create(&accounts->plan.terms, scope);
	for (size_t i = 0; recording && i < recording->cpu_count; i++)
		log_of(accounts, recording->cpus[i].cpu);
	tg_engine_attach(roster->engine, &accounts->sink);
	return accounts;
}

void tg_accounts_destroy(struct tg_accounts *accounts)
{
	while (accounts->subjects)
		drop(accounts, accounts->subjects);
	for (int slot = 0; slot < TG_CPU_SLOTS; slot++) {
		struct tg_cpu_log *log = accounts->plan.terms.logs[slot];

		if (accounts->cpus[slot])
			tg_account_destroy(accounts->cpus[slot]);
		if (log) {
			free(log->calls.ring);
			free(log->tick_dependencies);
		}
		free(log);
	}
	free(accounts->plan.terms.logs);
	free(accounts->cpus);
	free(accounts);
}

struct tg_window tg_accounts_close(struct tg_accounts *accounts)
{
	const struct tg_engine *engine = accounts->roster->engine;

	for (int cpu = TG_NO_CPU; cpu <= tg_engine_totals(engine)->last_cpu; cpu++) {
		struct tg_account *whole = accounts->cpus[cpu + 1];

		if (whole && tg_engine_cpu(engine, cpu)) {
			whole->records = tg_engine_cpu(engine, cpu)->span;
			whole->reach = 0;
			tg_flush_stretch(whole);
		}
	}
	return accounts->plan.window;
}

struct tg_account *tg_accounts_find(const struct tg_accounts *accounts,
				    const struct tg_scope *scope)
{
	struct subject *subject;

	if (!scope->thread)
		return accounts->cpus[scope->cpu + 1];
	HASH_FIND_BYHASHVALUE(hh, accounts->subjects, &scope->thread, sizeof(scope->thread),
			      scope->thread, subject);
	if (subject && scope->cpu != TG_ALL_CPUS)
		return find_on_cpu(subject, scope->cpu);
	for_each_account(account, subject ? subject->all : NULL)
		if (account->scope.region == scope->region)
			return account;
	return NULL;
}
