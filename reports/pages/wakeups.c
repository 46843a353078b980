// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/wakeups.h"

#include <inttypes.h>

#include "reports/cures/cure.h"
#include "reports/pages/causes.h"

/* With fewer, a percentile is only the maximum again, and a histogram has no shape. */
enum { MANY_WAKEUPS = 20, HISTOGRAM_ROWS = 6, BRIEF_PARTS = 3 };

static char *statistics(const struct tg_input *input, const struct tg_wakeups *wakeups)
{
	char *text = tg_format("%" PRId64 " wake-ups", wakeups->count);

	if (wakeups->period)
		tg_concat(&text, ", every %s", tg_amount(input, wakeups->period).text);
	tg_concat(&text, ": median %s", tg_amount(input, wakeups->median).text);
	if (wakeups->count >= MANY_WAKEUPS)
		tg_concat(&text, ", p99 %s", tg_amount(input, wakeups->p99).text);
	tg_concat(&text, ", max %s.", tg_amount(input, wakeups->max).text);
	return text;
}

static void add_histogram(struct tg_doc *doc, const struct tg_input *input,
			  const struct tg_wakeups *wakeups)
{
	int first = 0, last = TG_HISTOGRAM_BUCKETS - 1;

	while (first < last && !wakeups->histogram[first])
		first++;
	while (last > first && !wakeups->histogram[last])
		last--;
	if (wakeups->count < MANY_WAKEUPS || first == last)
		return;

	int step = (last - first) / HISTOGRAM_ROWS + 1;
	enum tg_rank rank = doc->rank;

	tg_doc_add(doc, TG_BLOCK_HISTOGRAM, NULL);
	/* Half a histogram would mislead, so it gives way only as a whole. */
	doc->rank = TG_RANK_ESSENTIAL;
	for (int bucket = first; bucket <= last; bucket += step) {
		int64_t count = 0;

		for (int i = bucket; i < bucket + step && i <= last; i++)
			count += wakeups->histogram[i];
		tg_doc_row(doc);
		tg_doc_cell(doc, "from %s",
			    tg_amount(input, bucket ? INT64_C(1) << bucket : 0).text);
		tg_doc_count(doc, count);
	}
	doc->rank = rank;
}

static bool is_same(const struct tg_part *part, enum tg_kind kind, const struct tg_name *name)
{
	return part->kind == kind && part->name == name;
}

static int by_cause(const void *left, const void *right)
{
	const struct tg_part *a = left, *b = right;

	return a->kind != b->kind ? TG_COMPARE(a->kind, b->kind) :
				    tg_name_compare(a->name, b->name);
}

static int by_total(const void *left, const void *right)
{
	const struct tg_part *a = left, *b = right;

	return a->total != b->total ? TG_COMPARE(b->total, a->total) : by_cause(a, b);
}

/* One for each cause, the longest first. The caller frees them. */
static struct tg_part *sum_parts(const struct tg_wakeup *wakeup, size_t *count)
{
	struct tg_part *parts = tg_alloc(wakeup->part_count + 1, sizeof(*parts));

	for (size_t i = 0; i < wakeup->part_count; i++)
		parts[i] = wakeup->parts[i];
	tg_sort(parts, wakeup->part_count, sizeof(*parts), by_cause);
	*count = 0;
	for (size_t i = 0; i < wakeup->part_count; i++) {
		if (*count && is_same(&parts[*count - 1], parts[i].kind, parts[i].name))
			parts[*count - 1].total += parts[i].total;
		else
			parts[(*count)++] = parts[i];
	}
	tg_sort(parts, *count, sizeof(*parts), by_total);
	return parts;
}

static void add_part(struct tg_doc *doc, const struct tg_input *input,
		     const struct tg_wakeups *wakeups, const struct tg_part *part)
{
	TG_FREE char *words = tg_part_words(part->kind, part->name);

	for (size_t i = 0; i < wakeups->cause_count; i++) {
		const struct tg_cause *cause = &wakeups->causes[i];

		if (is_same(part, cause->kind, cause->name))
			tg_say_tasks(input, cause, &words);
	}
	tg_doc_row(doc);
	tg_doc_amount(doc, input, part->total);
	tg_doc_cell(doc, "%s", words);
}

static void add_holdup(struct tg_doc *doc, const struct tg_input *input,
		       const struct tg_holdup *holdup)
{
	TG_FREE char *task = tg_task_words(holdup->comm, holdup->pid);

	tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "%s, %s spent %s in %s%s.%s",
		   holdup->is_before ? "Just before the timer fired" : "Meanwhile", task,
		   tg_amount(input, holdup->duration).text, holdup->function->text,
		   holdup->irqs_off ? " with interrupts off" : "",
		   holdup->is_before ? " The trace does not say when the timer was due, so it may "
				       "have been that late." :
				       "");
}

static void explain_worst(struct tg_doc *doc, const struct tg_input *input,
			  const struct tg_wakeups *wakeups)
{
	static const struct tg_column columns[] = { { .numeric = true }, {} };
	const struct tg_wakeup *worst = wakeups->longest;
	enum tg_rank rank = doc->rank;
	size_t count;
	TG_FREE struct tg_part *parts = sum_parts(worst, &count);
	TG_FREE char *caption =
		tg_format("The %swake-up took %s%s, from %s", wakeups->count > 1 ? "worst " : "",
			  worst->is_partial ? "at least " : "",
			  tg_amount(input, worst->duration).text,
			  worst->due_by_timer ? "when its timer was due" : "when it was woken");

	if (worst->span.start != TG_UNKNOWN)
		tg_concat(&caption, " at %s", tg_moment(input, worst->span.start).text);
	if (!worst->due_by_timer && worst->waker.known && worst->waker.direct.pid > 0) {
		TG_FREE char *waker = tg_sender_words(&worst->waker);

		tg_concat(&caption, " by %s", waker);
	}
	tg_concat(&caption, count ? ":" : ".");
	tg_doc_table(doc, caption, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < count; i++) {
		doc->rank = tg_rank_below(rank, i / BRIEF_PARTS * 2);
		add_part(doc, input, wakeups, &parts[i]);
	}
	tg_doc_table_total(doc, count, "part");
}

static const struct tg_cause *culprit_of_worst(const struct tg_wakeups *wakeups)
{
	size_t count = 0;
	TG_FREE struct tg_part *parts =
		wakeups->listed ? sum_parts(wakeups->longest, &count) : NULL;

	for (size_t i = 0; count && i < wakeups->cause_count; i++)
		if (is_same(parts, wakeups->causes[i].kind, wakeups->causes[i].name))
			return &wakeups->causes[i];
	return NULL;
}

/* The lead may have delayed many, and something else the worst: a cure says which it is for. */
static void add_cure(struct tg_doc *doc, const struct tg_analysis *analysis,
		     const struct tg_result *result)
{
	const struct tg_cause *worst = culprit_of_worst(&result->wakeups);
	const struct tg_cause *cause = result->lead.cause;
	struct tg_cure cure;

	if (!tg_cure_find_lead(analysis, result, &cure) && worst) {
		tg_cure_deinit(&cure);
		tg_cure_find(analysis, result, cause = worst, &cure);
	}
	if (cure.text && worst && !tg_is_lead(result, worst)) {
		TG_FREE char *words = tg_cause_words(cause->kind, cause->name);
		TG_FREE char *text = tg_take(cure.text);

		cure.text = tg_format("for %s, %s", words, text);
	}
	tg_cure_add_blocks(doc, &cure);
	tg_cure_deinit(&cure);
}

void tg_wakeups_describe(struct tg_doc *doc, const struct tg_analysis *analysis,
			 const struct tg_result *result)
{
	const struct tg_input *input = analysis->input;
	const struct tg_wakeups *wakeups = &result->wakeups;
	const struct tg_holdup *holdup = wakeups->listed ? &wakeups->longest->holdup : NULL;
	bool leads = result->lead.in_wakeups && result->lead.cause;
	/* An idle CPU's few microseconds matter little beside a greater loss. */
	bool matters = wakeups->max > TG_LATE_NS && wakeups->max >= result->lead.max / 4;
	enum tg_rank before = doc->rank;
	enum tg_rank rank = leads					   ? TG_RANK_ESSENTIAL :
			    !matters					   ? TG_RANK_VERBOSE :
			    wakeups->period || !tg_has_lead(&result->lead) ? TG_RANK_MEDIUM :
									     TG_RANK_LOW;

	if (!wakeups->count || wakeups->max == TG_UNKNOWN)
		return;
	doc->rank = rank;
	if (wakeups->listed)
		explain_worst(doc, input, wakeups);
	doc->rank = holdup && holdup->is_before && !leads ? TG_RANK_HIGH : rank;
	if (holdup && holdup->function)
		add_holdup(doc, input, holdup);
	doc->rank = TG_RANK_HIGH;
	if (leads)
		add_cure(doc, analysis, result);

	if (wakeups->count > 1) {
		TG_FREE char *text = statistics(input, wakeups);

		doc->rank = wakeups->period || leads ? TG_RANK_HIGH : tg_rank_below(rank, 1);
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "%s", text);
		doc->rank = tg_rank_below(doc->rank, !leads);
		add_histogram(doc, input, wakeups);
	}
	doc->rank = before;
}

void tg_wakeups_list(struct tg_doc *doc, const struct tg_input *input,
		     const struct tg_wakeups *wakeups)
{
	static const struct tg_column columns[] = { { "due", true, .moment = true },
						    { "took", true },
						    { "longest wake-ups, by their largest part" } };

	if (wakeups->listed < 2)
		return;
	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < wakeups->listed; i++) {
		const struct tg_wakeup *wakeup = &wakeups->longest[i];
		size_t count;
		TG_FREE struct tg_part *parts = sum_parts(wakeup, &count);
		TG_FREE char *words = count ? tg_part_words(parts->kind, parts->name) : NULL;

		tg_doc_row(doc);
		tg_doc_moment(doc, input, wakeup->span.start);
		tg_doc_amount(doc, input, wakeup->duration);
		tg_doc_cell(doc, "%s", words ?: "");
	}
}

static json_t *holdup_json(const struct tg_input *input, const struct tg_holdup *holdup)
{
	if (!holdup->function)
		return json_null();
	return TG_JSON_OBJECT({ "function", tg_json_name(holdup->function) },
			      { "pid", tg_json_id(holdup->pid) },
			      { "comm", tg_json_name(holdup->comm) },
			      { "duration_ns", tg_json_duration(input, holdup->duration) },
			      { "irqs_off", json_boolean(holdup->irqs_off) },
			      { "before", json_boolean(holdup->is_before) });
}

static json_t *wakeup_json(const struct tg_input *input, const struct tg_wakeup *wakeup)
{
	json_t *parts = json_array();

	for (const struct tg_part *part = wakeup->parts; part < wakeup->parts + wakeup->part_count;
	     part++)
		json_array_append_new(
			parts,
			TG_JSON_OBJECT({ "kind", json_string(tg_kind_key(part->kind)) },
				       { "name", tg_json_name(part->name) },
				       { "total_ns", tg_json_duration(input, part->total) }));
	return TG_JSON_OBJECT({ "due_ns", tg_json_ns(input, wakeup->span.start) },
			      { "ran_ns", tg_json_ns(input, wakeup->span.end) },
			      { "duration_ns", tg_json_duration(input, wakeup->duration) },
			      { "partial", json_boolean(wakeup->is_partial) },
			      { "due_by_timer", json_boolean(wakeup->due_by_timer) },
			      { "cpu", tg_json_id(wakeup->cpu) },
			      { "waker", tg_sender_json(&wakeup->waker) },
			      { "holdup", holdup_json(input, &wakeup->holdup) },
			      { "parts", parts });
}

static json_t *statistic_json(const struct tg_input *input, const struct tg_wakeups *wakeups,
			      int64_t value)
{
	return tg_json_duration(input, wakeups->count ? value : TG_UNKNOWN);
}

json_t *tg_wakeups_json(const struct tg_analysis *analysis, const struct tg_result *result)
{
	const struct tg_input *input = analysis->input;
	const struct tg_wakeups *wakeups = &result->wakeups;
	json_t *longest = json_array(), *causes = json_array();

	for (size_t i = 0; i < wakeups->listed; i++)
		json_array_append_new(longest, wakeup_json(input, &wakeups->longest[i]));
	for (size_t i = 0; i < wakeups->cause_count; i++)
		json_array_append_new(causes, tg_cause_json(analysis, result, &wakeups->causes[i]));
	return TG_JSON_OBJECT(
		{ "count", json_integer(wakeups->count) }, { "late", json_integer(wakeups->late) },
		{ "limit_ns", tg_json_duration(input, wakeups->limit ?: TG_LATE_NS) },
		{ "period_ns", tg_json_duration(input, wakeups->period ?: TG_UNKNOWN) },
		{ "overruns", tg_json_integer(wakeups->period ? wakeups->overruns : TG_UNKNOWN) },
		{ "median_ns", statistic_json(input, wakeups, wakeups->median) },
		{ "p99_ns", statistic_json(input, wakeups, wakeups->p99) },
		{ "max_ns", statistic_json(input, wakeups, wakeups->max) }, { "longest", longest },
		{ "causes", causes });
}
