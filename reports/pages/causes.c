// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/causes.h"

#include <inttypes.h>
#include <string.h>

#include "reports/cures/cure.h"

/* A longer table helps no reader. JSON has every row. */
enum { MAX_ROWS = 200, MAX_NOTES = 8, LAST_HIGH = 3 };

static const struct tg_column columns[] = {
	{ "count", true },
	{ "total", true },
	{ "max", true },
	{ "cause" },
};

struct table {
	struct tg_doc *doc;
	const struct tg_analysis *analysis;
	const struct tg_result *result;
	size_t demotion;
};

enum group { GROUP_INFLICTED, GROUP_OWN, GROUP_STARTUP };

static const char *const group_titles[] = {
	[GROUP_INFLICTED] = "Done to the program",
	[GROUP_OWN] = "The program's own, or of no known cause",
	[GROUP_STARTUP] = "Only in start-up or exit",
};

/* A hidden stall is no interruption, but matters to a reader just as much. */
static bool is_inflicted(const struct tg_cause *cause)
{
	return tg_is_interruption(cause->kind, cause->name) || cause->kind == TG_KIND_HIDDEN;
}

static bool has_sender(enum tg_kind kind)
{
	return kind == TG_KIND_IPI || kind == TG_KIND_TIMER || kind == TG_KIND_WORK;
}

static void note_senders(const struct table *table, const struct tg_cause *cause, enum tg_rank rank)
{
	struct tg_doc *doc = table->doc;
	const char *verb =
		cause->kind == TG_KIND_TASK || cause->kind == TG_KIND_WAKEUP ? "woken by" : "from";
	int64_t unknown = cause->count;

	for (size_t i = 0; i < cause->sender_count; i++)
		unknown -= cause->senders[i].count;
	for (size_t i = 0; i < cause->sender_count && i < MAX_NOTES; i++) {
		const struct tg_sender_count *sender = &cause->senders[i];
		TG_FREE char *words = tg_sender_words(&sender->sender);
		TG_FREE char *path = tg_stack_words(sender->sender.direct.path);

		doc->rank = tg_rank_below(rank, 2 * i);
		if (sender->count == cause->count)
			tg_doc_note(doc, "%s %s", verb, words);
		else
			tg_doc_note(doc, "%" PRId64 " %s %s", sender->count, verb, words);
		doc->rank = TG_RANK_VERBOSE;
		if (path)
			tg_doc_note(doc, "path: %s", path);
	}

	doc->rank = tg_rank_below(rank, 1);
	if (has_sender(cause->kind) && unknown && cause->sender_count)
		tg_doc_note(doc, "%" PRId64 " from a sender that the trace does not show", unknown);
	else if (has_sender(cause->kind) && unknown)
		tg_doc_note(doc, "sender unknown: the trace does not show it");
}

char *tg_site_words(const struct tg_site *site)
{
	char *words = site->function ? tg_strdup(site->function->text) :
				       tg_format("%#" PRIx64, site->address);

	if (site->file)
		tg_concat(&words, " (%s:%d)", basename(site->file->text), site->line);
	return words;
}

void tg_sites_describe(struct tg_doc *doc, const struct tg_site *sites, size_t count,
		       enum tg_rank rank)
{
	for (size_t i = 0; i < count && i < MAX_NOTES; i++) {
		const struct tg_site *site = &sites[i];
		TG_FREE char *place = tg_site_words(site);

		doc->rank = tg_rank_below(rank, 2 * i + !site->function);
		tg_doc_note(doc, "%" PRId64 " at %s", site->count, place);
	}
}

static void note_tick(const struct table *table, enum tg_rank rank)
{
	const struct tg_result *result = table->result;
	TG_FREE char *names = NULL;

	for (size_t i = 0; i < result->tick_dependency_count; i++)
		tg_concat(&names, "%s%s", i ? ", " : "", result->tick_dependencies[i].name->text);
	table->doc->rank = rank;
	if (names)
		tg_doc_note(table->doc, "kept running by the tick dependency %s", names);
}

static char *row_words(const struct table *table, const struct tg_cause *cause, const char *title)
{
	const struct tg_input *input = table->analysis->input;
	char *words = tg_cause_words(cause->kind, cause->name);

	if (title && tg_is_interruption(cause->kind, cause->name) && !strcasestr(words, title))
		tg_concat(&words, " (%s)", title);
	if (cause->period && is_inflicted(cause))
		tg_concat(&words, ", every %s", tg_amount(input, cause->period).text);
	if (!cause->count)
		tg_concat(&words, ", begun earlier");
	if (tg_is_startup(cause) && !tg_is_own_call(cause->kind))
		tg_concat(&words, ", in start-up or exit");
	return words;
}

static void note_particulars(const struct table *table, const struct tg_cause *cause,
			     enum tg_rank rank)
{
	const struct tg_input *input = table->analysis->input;
	struct tg_doc *doc = table->doc;
	TG_FREE char *stack = tg_stack_words(cause->stack);
	TG_FREE char *tasks = tg_tasks_words(input, cause);

	doc->rank = rank;
	if (cause->endless && cause->total != TG_UNKNOWN)
		tg_doc_note(doc, "at least that: %" PRId64 " with no visible end", cause->endless);
	if (stack)
		tg_doc_note(doc, "path: %s", stack);
	/* The verdict names the lead's. */
	doc->rank = tg_is_lead(table->result, cause) ? TG_RANK_VERBOSE : tg_rank_below(rank, 1);
	if (tasks)
		tg_doc_note(doc, "%s", tasks);
	doc->rank = tg_rank_below(rank, tg_is_lead(table->result, cause) ? 1 : 3);
	if (cause->startup_count && !tg_is_startup(cause))
		tg_doc_note(doc, "%" PRId64 " (%s) in start-up or exit", cause->startup_count,
			    tg_amount(input, cause->startup_total).text);
}

/* The cure of a lead that delayed wake-ups stands with those. */
static bool wants_cure(const struct table *table, const struct tg_cause *cause, enum tg_rank rank)
{
	if (tg_is_lead(table->result, cause))
		return !table->result->lead.in_wakeups;
	return !tg_is_startup(cause) && (is_inflicted(cause) || rank < TG_RANK_VERBOSE);
}

/* Advice on what cost next to nothing only draws the eye from what did. */
static bool is_trifle(const struct tg_result *result, const struct tg_cause *cause)
{
	if (tg_is_lead(result, cause) || cause->total == TG_UNKNOWN)
		return false;
	return cause->total < (is_inflicted(cause) ? result->lead.total / 5 :
						     tg_span_length(result->window) / 100);
}

static void add_row(const struct table *table, const struct tg_cause *cause, enum tg_rank row_rank,
		    enum tg_rank note_rank)
{
	const struct tg_input *input = table->analysis->input;
	struct tg_doc *doc = table->doc;
	struct tg_cure cure;
	bool has_cure = tg_cure_find(table->analysis, table->result, cause, &cure);
	TG_FREE char *name = tg_cause_words(cause->kind, cause->name);
	TG_FREE char *words = row_words(table, cause, cure.title);

	doc->rank = tg_rank_below(row_rank, table->demotion);
	note_rank = tg_rank_below(note_rank, table->demotion);
	tg_doc_row(doc);
	tg_doc_row_cause(doc, name);
	tg_doc_count(doc, cause->count);
	tg_doc_amount(doc, input, cause->total);
	tg_doc_amount(doc, input, cause->max);
	tg_doc_cell(doc, "%s", words);

	note_particulars(table, cause, note_rank);
	/* Whoever woke a task did not make it run here, but the sender of an IPI is the culprit. */
	note_senders(table, cause,
		     cause->kind == TG_KIND_TASK ? tg_rank_below(note_rank, 3) :
		     has_sender(cause->kind) && tg_is_from_a_task(cause) && !table->demotion ?
						   tg_rank_below(row_rank, !row_rank) :
						   note_rank);
	tg_sites_describe(doc, cause->sites, cause->site_count, note_rank);
	if (cause->kind == TG_KIND_TICK)
		note_tick(table, note_rank);
	if (wants_cure(table, cause, note_rank)) {
		doc->rank = tg_rank_below(note_rank, !is_inflicted(cause) &&
							     !tg_is_lead(table->result, cause));
		if (is_trifle(table->result, cause))
			doc->rank = TG_RANK_VERBOSE;
		tg_cure_add_notes(doc, &cure);
		doc->rank = TG_RANK_VERBOSE;
		if (has_cure)
			tg_doc_note(doc, "cost: %s", cure.cost);
		if (cure.explanation)
			tg_doc_note(doc, "why: %s", cure.explanation);
	}
	tg_cure_deinit(&cure);
}

static enum group group_of(const struct tg_cause *cause)
{
	if (tg_is_startup(cause))
		return GROUP_STARTUP;
	return is_inflicted(cause) ? GROUP_INFLICTED : GROUP_OWN;
}

/* Such as a shootdown from a second task, which the lead's cure would leave. */
static bool has_another_culprit(const struct tg_result *result, const struct tg_cause *cause)
{
	return cause->kind == TG_KIND_IPI && tg_is_from_a_task(cause) &&
	       cause->senders->sender.direct.comm != result->lead.name;
}

/* The first rows of a group stay longest. */
static void add_in_place(const struct table *table, const struct tg_cause *cause, size_t place,
			 bool leads)
{
	static const enum tg_rank ranks[] = { TG_RANK_ESSENTIAL, TG_RANK_ESSENTIAL, TG_RANK_HIGH,
					      TG_RANK_HIGH,	 TG_RANK_MEDIUM,    TG_RANK_MEDIUM,
					      TG_RANK_LOW,	 TG_RANK_LOW,	    TG_RANK_SPARE };
	size_t index = place + (leads ? 0 : group_of(cause) == GROUP_STARTUP ? 8 : 6);
	bool is_urgent =
		leads && (group_of(cause) == GROUP_INFLICTED || tg_is_lead(table->result, cause));

	if (place > LAST_HIGH && place < 2 * LAST_HIGH + 2 &&
	    has_another_culprit(table->result, cause))
		index = LAST_HIGH;
	else if (place && !tg_is_from_a_task(cause) && is_inflicted(cause) &&
		 cause->total < table->result->lead.total / 20)
		index += 5;
	if (place < MAX_ROWS)
		add_row(table, cause, index < ARRAY_SIZE(ranks) ? ranks[index] : TG_RANK_VERBOSE,
			tg_rank_below(is_urgent ? TG_RANK_HIGH : TG_RANK_LOW, place));
}

static void add_group(const struct table *table, enum group group, bool leads)
{
	const struct tg_result *result = table->result;
	size_t place = 0;

	table->doc->group = group_titles[group];
	for (int is_lead = 1; is_lead >= 0; is_lead--) {
		for (size_t i = 0; i < result->cause_count; i++) {
			const struct tg_cause *cause = &result->causes[i];

			if (group_of(cause) == group && tg_is_lead(result, cause) == is_lead)
				add_in_place(table, cause, place++, leads);
		}
	}
	table->doc->group = NULL;
}

void tg_causes_describe(struct tg_doc *doc, const struct tg_analysis *analysis,
			const struct tg_result *result)
{
	const struct table table = { doc, analysis, result, doc->rank };
	bool own_lead = tg_is_own_call(result->lead.kind);

	if (!result->cause_count)
		return;
	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	add_group(&table, own_lead ? GROUP_OWN : GROUP_INFLICTED, true);
	add_group(&table, own_lead ? GROUP_INFLICTED : GROUP_OWN,
		  result->verdict != TG_VERDICT_DISTURBED);
	add_group(&table, GROUP_STARTUP, false);
	tg_doc_table_total(doc, result->cause_count, "cause");
	doc->rank = (enum tg_rank)table.demotion;
}
