// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/driver/analyze.h"

#include "analyzer/account/accounts.h"
#include "analyzer/driver/choice.h"
#include "analyzer/driver/regions.h"
#include "analyzer/driver/summary.h"
#include "analyzer/kernel/syscalls.h"

/* What is traced is known after one reading. Knowing it can bring a little more to light. */
#define MAX_GUESSES 3

/* One run of an engine over the source. */
struct reading {
	struct tg_engine *engine;
	struct tg_roster *roster;
	struct tg_accounts *accounts;
};

struct driver {
	struct tg_source *source;
	struct tg_query query;
	struct tg_enabled_events enabled;
	struct tg_accounts_plan plan;
	struct tg_span selected;
	struct reading reading; /* the last */
	struct tg_choosing choosing;
	struct tg_analysis *analysis;
};

static void reading_deinit(struct reading *reading)
{
	tg_accounts_cleanup(&reading->accounts);
	tg_roster_cleanup(&reading->roster);
	tg_engine_cleanup(&reading->engine);
	*reading = (struct reading){};
}

static void driver_deinit(struct driver *driver)
{
	reading_deinit(&driver->reading);
	tg_analysis_cleanup(&driver->analysis);
	free(driver->choosing.scopes);
}

static struct tg_error *feed(const struct driver *driver, struct tg_engine *engine, int64_t limit)
{
	const struct tg_engine_totals *totals = tg_engine_totals(engine);
	struct tg_source *source = driver->source;
	struct tg_batch batch;

	TG_TRY(source->rewind(source));
	do {
		TG_TRY(source->next(source, &batch));
		tg_engine_feed(engine, batch.events, batch.count);
		if (totals->threads > TG_MAX_THREADS)
			return tg_error(TG_ERR_LIMIT, "the trace has more than %d tasks",
					TG_MAX_THREADS);
		if (driver->query.progress && limit == INT64_MAX)
			driver->query.progress(batch.count ? batch.progress : 1);
	} while (batch.count && totals->records < limit);
	return NULL;
}

static struct tg_error *preview(struct driver *driver)
{
	struct tg_source *source = driver->source;
	TG_AUTO(tg_engine) *engine =
		tg_engine_create(&source->input, source->names, &driver->enabled);

	TG_TRY(feed(driver, engine, driver->query.preview));
	tg_engine_guessed_wrong(engine, &driver->enabled);
	return NULL;
}

static struct tg_error *read_source(struct driver *driver, struct reading *reading)
{
	struct tg_source *source = driver->source;

	reading_deinit(reading);
	reading->engine = tg_engine_create(&source->input, source->names, &driver->enabled);
	reading->roster = tg_roster_create(reading->engine, &source->input, source->names,
					   driver->query.cpu, driver->selected);
	reading->accounts = tg_accounts_create(reading->roster, &driver->plan);
	TG_TRY(feed(driver, reading->engine, INT64_MAX));
	tg_engine_finish(reading->engine);
	driver->choosing.window = tg_accounts_close(reading->accounts);
	driver->analysis->readings++;
	return NULL;
}

/* Reads for the chosen accounts alone. */
static struct tg_error *read_chosen(struct driver *driver, struct reading *reading)
{
	size_t count = driver->analysis->stored_results;
	TG_FREE struct tg_scope *scopes = tg_alloc(count, sizeof(*scopes));

	memcpy(scopes, driver->choosing.scopes, count * sizeof(*scopes));
	tg_sort(scopes, count, sizeof(*scopes), tg_scope_compare);
	driver->plan.scopes = scopes;
	driver->plan.scope_count = count;
	driver->plan.window = driver->choosing.window;
	driver->plan.starts_at_exec = false;
	return read_source(driver, reading);
}

static struct tg_error *choose(struct driver *driver)
{
	/* A recording says what it traced. */
	if (!driver->source->input.recording && driver->query.preview)
		TG_TRY(preview(driver));
	for (int guess = 1;; guess++) {
		TG_TRY(read_source(driver, &driver->reading));
		if (guess == MAX_GUESSES ||
		    !tg_engine_guessed_wrong(driver->reading.engine, &driver->enabled))
			break;
	}
	driver->choosing.roster = driver->reading.roster;
	TG_TRY(tg_choose_targets(&driver->choosing));
	tg_choose_program(&driver->choosing);
	tg_choose_runs(&driver->choosing);
	tg_choose_regions(&driver->choosing, driver->plan.regions);
	return NULL;
}

static struct tg_account *account_of(const struct driver *driver, size_t result)
{
	return tg_accounts_find(driver->reading.accounts, &driver->choosing.scopes[result]);
}

/* Returns whether each account is there, and has counted nothing after its last record. */
static bool check_accounts(struct driver *driver)
{
	bool is_sound = true;

	for (size_t i = 0; i < driver->analysis->stored_results; i++) {
		const struct tg_account *account = account_of(driver, i);
		int64_t end = account ? tg_account_window(account).end : 0;

		if (account && (account->reach <= end || end == TG_UNKNOWN))
			continue;
		if (account)
			driver->choosing.scopes[i].window.bounds.end = end;
		is_sound = false;
	}
	return is_sound;
}

/* The first reading brings what was missing, and the second what has to end earlier. */
static struct tg_error *settle_accounts(struct driver *driver)
{
	for (int round = 0; round < 2 && !check_accounts(driver); round++) {
		TG_TRY(read_chosen(driver, &driver->reading));
		tg_mark_program(driver->reading.roster, driver->choosing.target);
	}
	return NULL;
}

static struct tg_error *check_windows(const struct driver *driver)
{
	const struct tg_input *input = &driver->source->input;
	struct tg_span on_cpu = { TG_UNKNOWN, TG_UNKNOWN };

	for (size_t i = 0; i < driver->analysis->result_count; i++) {
		const struct tg_account *account = account_of(driver, i);
		struct tg_span window = tg_account_window(account), records;

		on_cpu = tg_engine_cpu(driver->reading.engine, account->last_cpu)->span;
		records = on_cpu;
		if (window.start == TG_UNKNOWN || records.start == TG_UNKNOWN || input->recording ||
		    input->trim || account->cpu_count > 1 ||
		    account->records.start == account->records.end)
			records = window;
		if (window.start <= window.end && window.start <= records.end &&
		    window.end >= records.start)
			return NULL;
	}
	if (input->time_unit == TG_UNIT_TICKS || on_cpu.start == TG_UNKNOWN)
		return tg_error(TG_ERR_NO_MATCH, "the window holds nothing of the target");
	return tg_error(
		TG_ERR_NO_MATCH,
		"the window holds nothing of the target; its CPU's records run from %s to %s",
		tg_timestamp(on_cpu.start).text, tg_timestamp(on_cpu.end).text);
}

static void note_fit(struct tg_result *result, const struct tg_runtime_search *search)
{
	if (llabs(tg_span_length(search->places[0]) - search->wanted) > search->wanted / 20)
		result->missed_runtime = search->wanted;
	for (size_t place = 1; place < tg_runtime_search_ties(search); place++)
		*tg_append(result->alternatives, result->alternative_count) = search->places[place];
}

/* Moves the windows to the place that fits the run time. With --all each CPU has its own. */
static struct tg_error *narrow_to_runtime(struct driver *driver)
{
	const struct tg_analysis *analysis = driver->analysis;
	size_t count = analysis->stored_results,
	       target = (size_t)(analysis->target - analysis->results);
	TG_FREE struct tg_runtime_search *searches = tg_alloc(count, sizeof(*searches));
	bool found = false;

	for (size_t i = 0; i < count; i++) {
		searches[i] = account_of(driver, i < analysis->result_count ? i : target)->runtime;
		if (!searches[i].place_count)
			continue;
		driver->choosing.scopes[i].window =
			(struct tg_window){ searches[i].places[0], true, true };
		found = true;
	}
	if (!found)
		return tg_error(TG_ERR_NO_MATCH,
				"--runtime finds no place, as the target has no gaps; "
				"select the window with --from and --to");

	if (analysis->result_count == 1)
		driver->choosing.window = driver->choosing.scopes->window;
	driver->plan.terms.runtime = TG_UNKNOWN;
	TG_TRY(read_chosen(driver, &driver->reading));
	tg_mark_program(driver->reading.roster, driver->choosing.target);
	for (size_t i = 0; i < count; i++)
		if (i < analysis->result_count || i == target)
			note_fit(&account_of(driver, i)->result, &searches[i]);
	return NULL;
}

static struct tg_error *observe(struct driver *driver)
{
	__attribute__((cleanup(reading_deinit))) struct reading reading = {};
	const struct tg_observer *observer = driver->query.observer;
	const struct tg_analysis *analysis = driver->analysis;

	if (observer->begin)
		observer->begin(observer->context, analysis);
	for (size_t i = 0; i < analysis->stored_results; i++)
		if (observer->wants ? observer->wants(observer->context, &analysis->results[i]) :
				      i < analysis->result_count)
			driver->choosing.scopes[i].observed = &analysis->results[i];
	driver->plan.terms.observer = observer;
	driver->plan.terms.final_roster = driver->reading.roster;
	return read_chosen(driver, &reading);
}

static struct tg_error *check_query(const struct tg_query *query, const struct tg_input *input)
{
	if (query->arch)
		TG_TRY(tg_syscalls_check_arch(query->arch));
	if (query->from != TG_UNKNOWN && query->to != TG_UNKNOWN && query->from >= query->to)
		return tg_error(TG_ERR_USAGE, "the window must end after it starts");
	if (input->time_unit == TG_UNIT_NONE &&
	    (query->from != TG_UNKNOWN || query->to != TG_UNKNOWN || query->runtime != TG_UNKNOWN))
		return tg_error(TG_ERR_USAGE,
				"the trace has no timestamps, so no window can be selected");
	if (input->time_unit == TG_UNIT_TICKS && query->runtime != TG_UNKNOWN)
		return tg_error(TG_ERR_USAGE,
				"the trace is stamped in ticks, so --runtime needs --clock-hz");
	return NULL;
}

/* A trimmed file is whole only for its own target and window. */
static struct tg_error *confine_query(struct tg_query *query, const struct tg_trim *trim)
{
	if ((query->cpu != TG_NO_CPU && query->cpu != trim->cpu && !trim->on_all_cpus) ||
	    (query->pid != TG_NO_PID && query->pid != trim->pid))
		return tg_error(
			TG_ERR_NO_MATCH,
			"the file was trimmed for another target; that takes the whole trace");
	if ((query->from != TG_UNKNOWN && query->from >= trim->end) ||
	    (query->to != TG_UNKNOWN && query->to <= trim->start))
		return tg_error(
			TG_ERR_NO_MATCH,
			"the file was trimmed to another window; that takes the whole trace");
	if (!trim->on_all_cpus)
		query->cpu = trim->cpu;
	query->pid = trim->pid;
	query->lead_call = trim->lead_call;
	if (query->from < trim->start)
		query->from = trim->start;
	if (query->to == TG_UNKNOWN || query->to > trim->end)
		query->to = trim->open_end ? TG_UNKNOWN : trim->end;
	return NULL;
}

static void make_plan(struct driver *driver)
{
	const struct tg_input *input = &driver->source->input;
	const struct tg_recording *recording = input->recording;
	const struct tg_query *query = &driver->query;
	struct tg_accounts_plan *plan = &driver->plan;
	bool has_duration = recording && !recording->command;

	driver->enabled.arch = query->arch;
	driver->selected = (struct tg_span){ query->from == TG_UNKNOWN ? 0 : query->from,
					     query->to == TG_UNKNOWN ? TG_TIME_MAX : query->to };
	*plan = (struct tg_accounts_plan){
		.terms = { input, query->top ?: 1,
			   input->time_unit == TG_UNIT_TICKS ? TG_TIME_MAX : query->late,
			   query->runtime },
		.window = { driver->selected, query->from != TG_UNKNOWN || has_duration,
			    query->to != TG_UNKNOWN || has_duration },
		.cpu = query->cpu == TG_NO_CPU ? TG_ALL_CPUS : query->cpu,
		.by_cpu = query->all,
		.pid = query->pid == TG_NO_PID && input->latency.tracer ? input->latency.pid :
									  query->pid,
	};
	if (!input->trim)
		tg_find_extremes(recording, query, plan->regions);
	if (recording && query->from == TG_UNKNOWN) {
		plan->window.bounds.start = recording->start_ns;
		plan->starts_at_exec = recording->command && !recording->starts_midway;
	}
	if (has_duration && query->to == TG_UNKNOWN)
		plan->window.bounds.end = recording->end_ns;
}

struct tg_error *tg_analyze(struct tg_source *source, const struct tg_query *query,
			    struct tg_analysis **ret)
{
	struct tg_analysis *analysis = tg_alloc(1, sizeof(*analysis));
	__attribute__((cleanup(driver_deinit))) struct driver driver = {
		.source = source,
		.query = *query,
		.choosing = { &driver.query, .analysis = analysis },
		.analysis = analysis,
	};

	TG_TRY(check_query(query, &source->input));
	if (source->input.trim)
		TG_TRY(confine_query(&driver.query, source->input.trim));
	make_plan(&driver);
	TG_TRY(choose(&driver));
	TG_TRY(settle_accounts(&driver));
	TG_TRY(check_windows(&driver));
	if (query->runtime != TG_UNKNOWN)
		TG_TRY(narrow_to_runtime(&driver));

	for (size_t i = 0; i < analysis->stored_results; i++)
		tg_account_finish(account_of(&driver, i), driver.reading.roster,
				  &analysis->results[i]);
	tg_order_program(analysis);
	tg_contrast_runs(analysis);
	if (driver.query.lead_call)
		tg_lead_with_call(analysis->results, driver.query.lead_call);
	tg_summarize(analysis, driver.reading.roster,
		     !driver.choosing.window.fixed_start && !driver.choosing.window.fixed_end);
	analysis->arch = tg_name_text(tg_names_get(source->names, driver.enabled.arch));
	if (query->observer)
		TG_TRY(observe(&driver));
	/* Sorting takes as much memory again. */
	reading_deinit(&driver.reading);
	tg_sort_tasks(analysis);
	*ret = tg_take(driver.analysis);
	return NULL;
}
