#include "analyzer/driver/analyze.h"

#include "analyzer/account/watch.h"

/* This many records nearly always give the right plan, so a long trace is read whole only once. */
#define PREVIEW_RECORDS 200000
/* Edges, target and window each settle in one reading. */
#define MAX_READINGS 6

/* The state of one analysis. */
struct inquiry {
	struct tg_source *source;
	struct tg_query query;
	struct tg_plan *plan;
	struct tg_roles roles;
	struct tg_pass *pass; /* the last */
};

static void inquiry_deinit(struct inquiry *inquiry)
{
	if (inquiry->pass)
		tg_pass_destroy(inquiry->pass);
	tg_roles_deinit(&inquiry->roles);
	tg_plan_cleanup(&inquiry->plan);
}

static struct tg_pass *create_pass(struct inquiry *inquiry)
{
	return tg_pass_create(&inquiry->source->input, &inquiry->query, inquiry->plan,
			      &inquiry->roles);
}

static struct tg_error *read_source(struct inquiry *inquiry, int64_t limit)
{
	if (inquiry->pass)
		tg_pass_destroy(inquiry->pass);
	inquiry->pass = create_pass(inquiry);
	return tg_pass_run(inquiry->pass, inquiry->source, limit);
}

static struct tg_error *settle_plan(struct inquiry *inquiry)
{
	TG_TRY(read_source(inquiry, PREVIEW_RECORDS));
	tg_plan_revise(inquiry->plan, inquiry->pass);
	for (int reading = 1;; reading++) {
		TG_TRY(read_source(inquiry, INT64_MAX));
		if (reading == MAX_READINGS || !tg_plan_revise(inquiry->plan, inquiry->pass))
			break;
	}
	return inquiry->plan->target_count ? NULL : tg_plan_explain_emptiness(inquiry->pass);
}

static struct tg_watch *watch_of(const struct inquiry *inquiry, const struct tg_pass *pass,
				 size_t target)
{
	return tg_pass_cpu(pass, inquiry->plan->targets[target].cpu)->watch;
}

/* Moves each window to the place that fits the run time, and notes the runners-up. */
static struct tg_error *narrow_to_runtime(struct inquiry *inquiry)
{
	size_t count = inquiry->plan->target_count;
	TG_FREE struct tg_runtime_search *searches = tg_alloc(count, sizeof(*searches));
	bool found = false;

	for (size_t i = 0; i < count; i++) {
		struct tg_target *target = &inquiry->plan->targets[i];

		searches[i] = watch_of(inquiry, inquiry->pass, i)->runtime;
		if (searches[i].place_count) {
			target->bounds = searches[i].places[0];
			target->fixed_start = target->fixed_end = found = true;
		}
	}
	if (!found)
		return tg_error(TG_ERR_NO_MATCH,
				"--runtime finds no place, as the target has no gaps; "
				"select the window with --from and --to");

	inquiry->query.runtime = TG_UNKNOWN;
	TG_TRY(read_source(inquiry, INT64_MAX));
	for (size_t i = 0; i < count; i++) {
		struct tg_result *result = &watch_of(inquiry, inquiry->pass, i)->result;
		int64_t wanted = searches[i].wanted;

		if (llabs(tg_span_length(searches[i].places[0]) - wanted) > wanted / 20)
			result->missed_runtime = wanted;
		for (size_t place = 1; place < tg_runtime_search_ties(&searches[i]); place++)
			*tg_append(result->alternatives, result->alternative_count) =
				searches[i].places[place];
	}
	return NULL;
}

static struct tg_error *check_windows(const struct inquiry *inquiry)
{
	bool in_ticks = inquiry->source->input.time_unit == TG_UNIT_TICKS;

	for (size_t i = 0; i < inquiry->plan->target_count; i++) {
		const struct tg_watch *watch = watch_of(inquiry, inquiry->pass, i);
		struct tg_span window = tg_watch_window(watch), records = watch->cpu->span;

		if (window.start == TG_UNKNOWN || records.start == TG_UNKNOWN ||
		    inquiry->source->input.recording)
			records = window;
		if (window.start <= window.end && window.start <= records.end &&
		    window.end >= records.start)
			return NULL;
		if (i + 1 < inquiry->plan->target_count)
			continue;
		if (in_ticks || watch->cpu->span.start == TG_UNKNOWN)
			break;
		return tg_error(TG_ERR_NO_MATCH,
				"the window holds nothing of the target; its CPU's records run "
				"from %s to %s",
				tg_timestamp(watch->cpu->span.start).text,
				tg_timestamp(watch->cpu->span.end).text);
	}
	return tg_error(TG_ERR_NO_MATCH, "the window holds nothing of the target");
}

static struct tg_error *observe(struct inquiry *inquiry, const struct tg_analysis *analysis)
{
	TG_AUTO(tg_pass) *pass = create_pass(inquiry);
	const struct tg_observer *observer = inquiry->query.observer;

	if (observer->begin)
		observer->begin(observer->context, analysis);
	for (size_t i = 0; i < analysis->result_count; i++) {
		watch_of(inquiry, pass, i)->observed = &analysis->results[i];
		watch_of(inquiry, pass, i)->final_tasks = &inquiry->pass->tasks;
	}
	return tg_pass_run(pass, inquiry->source, INT64_MAX);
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
	if ((query->cpu != TG_NO_CPU && query->cpu != trim->cpu) ||
	    (query->pid != TG_NO_PID && query->pid != trim->pid))
		return tg_error(
			TG_ERR_NO_MATCH,
			"the file was trimmed for another target; that takes the whole trace");
	if ((query->from != TG_UNKNOWN && query->from >= trim->end) ||
	    (query->to != TG_UNKNOWN && query->to <= trim->start))
		return tg_error(
			TG_ERR_NO_MATCH,
			"the file was trimmed to another window; that takes the whole trace");
	query->cpu = trim->cpu;
	query->pid = trim->pid;
	if (query->from < trim->start)
		query->from = trim->start;
	if (query->to == TG_UNKNOWN || query->to > trim->end)
		query->to = trim->open_end ? TG_UNKNOWN : trim->end;
	return NULL;
}

struct tg_error *tg_analyze_with_plan(struct tg_source *source, const struct tg_query *query,
				      struct tg_analysis **ret, struct tg_plan **plan)
{
	__attribute__((cleanup(inquiry_deinit))) struct inquiry inquiry = {
		.source = source,
		.query = *query,
		.plan = tg_alloc(1, sizeof(*inquiry.plan)),
		.roles.names = source->names,
	};

	TG_TRY(check_query(query, &source->input));
	if (source->input.trim)
		TG_TRY(confine_query(&inquiry.query, source->input.trim));
	TG_TRY(settle_plan(&inquiry));
	TG_TRY(check_windows(&inquiry));
	if (query->runtime != TG_UNKNOWN)
		TG_TRY(narrow_to_runtime(&inquiry));

	TG_AUTO(tg_analysis) *analysis = tg_summarize(inquiry.pass);

	if (query->observer)
		TG_TRY(observe(&inquiry, analysis));
	*ret = tg_take(analysis);
	*plan = tg_take(inquiry.plan);
	return NULL;
}

struct tg_error *tg_analyze(struct tg_source *source, const struct tg_query *query,
			    struct tg_analysis **ret)
{
	TG_AUTO(tg_plan) *plan = NULL;

	return tg_analyze_with_plan(source, query, ret, &plan);
}
