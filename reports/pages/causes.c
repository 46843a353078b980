#include "reports/pages/causes.h"

#include <inttypes.h>
#include <string.h>

#include "reports/cures/cure.h"

/* A longer table helps no reader. JSON has every row. */
enum { MAX_ROWS = 200, MAX_NOTES = 8 };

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
};

static enum tg_rank lower(enum tg_rank rank, size_t steps)
{
	return rank + steps < TG_RANK_VERBOSE ? (enum tg_rank)(rank + steps) : TG_RANK_VERBOSE;
}

static void add_amount(const struct table *table, int64_t duration)
{
	tg_doc_number(table->doc, duration == TG_UNKNOWN ? 0 : (double)duration, "%s",
		      tg_amount(table->analysis->input, duration).text);
}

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
		TG_FREE char *path = tg_path_words(&sender->sender.direct);

		doc->rank = lower(rank, 2 * i);
		if (sender->count == cause->count)
			tg_doc_note(doc, "%s %s", verb, words);
		else
			tg_doc_note(doc, "%" PRId64 " %s %s", sender->count, verb, words);
		doc->rank = TG_RANK_VERBOSE;
		if (path)
			tg_doc_note(doc, "path: %s", path);
	}

	doc->rank = lower(rank, 1);
	if (has_sender(cause->kind) && unknown && cause->sender_count)
		tg_doc_note(doc, "%" PRId64 " from a sender that the trace does not show", unknown);
	else if (has_sender(cause->kind) && unknown)
		tg_doc_note(doc, "sender unknown: the trace does not show it");
}

static void note_sites(const struct table *table, const struct tg_cause *cause, enum tg_rank rank)
{
	for (size_t i = 0; i < cause->site_count && i < MAX_NOTES; i++) {
		const struct tg_site *site = &cause->sites[i];
		TG_FREE char *place = site->function ? tg_strdup(site->function->text) :
						       tg_format("%#" PRIx64, site->address);

		if (site->file)
			tg_concat(&place, " (%s:%d)", basename(site->file->text), site->line);
		table->doc->rank = lower(rank, 2 * i + !site->function);
		tg_doc_note(table->doc, "%" PRId64 " at %s", site->count, place);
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

static void add_row(const struct table *table, const struct tg_cause *cause, enum tg_rank row_rank,
		    enum tg_rank note_rank)
{
	struct tg_doc *doc = table->doc;
	bool interrupts = is_inflicted(cause);
	TG_FREE char *words = tg_cause_words(cause->kind, cause->name);
	struct tg_cure cure;
	bool has_cure = tg_cure_find(table->analysis, table->result, cause, &cure);

	if (cure.title && tg_is_interruption(cause->kind, cause->name) &&
	    !strcasestr(words, cure.title))
		tg_concat(&words, " (%s)", cure.title);
	if (cause->period && interrupts)
		tg_concat(&words, ", every %s",
			  tg_amount(table->analysis->input, cause->period).text);
	if (!cause->count)
		tg_concat(&words, ", begun earlier");

	doc->rank = row_rank;
	tg_doc_row(doc);
	tg_doc_count(doc, cause->count);
	add_amount(table, cause->total);
	add_amount(table, cause->max);
	tg_doc_cell(doc, "%s", words);

	note_senders(table, cause, note_rank);
	note_sites(table, cause, note_rank);
	if (cause->kind == TG_KIND_TICK)
		note_tick(table, note_rank);
	if (has_cure && (interrupts || note_rank < TG_RANK_VERBOSE)) {
		doc->rank = lower(note_rank, !interrupts);
		tg_cure_add_notes(doc, &cure);
		doc->rank = TG_RANK_VERBOSE;
		tg_doc_note(doc, "cost: %s", cure.cost);
	}
	doc->rank = TG_RANK_VERBOSE;
	if (cure.explanation && (interrupts || note_rank < TG_RANK_VERBOSE))
		tg_doc_note(doc, "why: %s", cure.explanation);
	tg_cure_deinit(&cure);
}

/* The first rows of a group stay longest. */
static enum tg_rank rank_of_row(size_t place, bool leads)
{
	static const enum tg_rank leading[] = {
		TG_RANK_ESSENTIAL, TG_RANK_ESSENTIAL, TG_RANK_HIGH, TG_RANK_HIGH, TG_RANK_MEDIUM,
		TG_RANK_MEDIUM,	   TG_RANK_LOW,	      TG_RANK_LOW,  TG_RANK_SPARE
	};
	size_t index = place + (leads ? 0 : 4);

	return index < ARRAY_SIZE(leading) ? leading[index] : TG_RANK_VERBOSE;
}

static void add_group(const struct table *table, bool interruptions, bool leads)
{
	const struct tg_result *result = table->result;
	size_t place = 0;

	for (size_t i = 0; i < result->cause_count; i++) {
		const struct tg_cause *cause = &result->causes[i];

		if (is_inflicted(cause) != interruptions)
			continue;
		if (place < MAX_ROWS)
			add_row(table, cause, rank_of_row(place, leads),
				lower(leads && interruptions ? TG_RANK_HIGH : TG_RANK_LOW,
				      interruptions && place ? place - 1 : place));
		place++;
	}
}

void tg_causes_describe(struct tg_doc *doc, const struct tg_analysis *analysis,
			const struct tg_result *result)
{
	const struct table table = { doc, analysis, result };
	enum tg_rank rank = doc->rank;

	if (!result->cause_count)
		return;
	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	add_group(&table, true, true);
	add_group(&table, false, result->verdict != TG_VERDICT_DISTURBED);
	tg_doc_table_total(doc, result->cause_count, "cause");
	doc->rank = rank;
}

static json_t *path_json(const struct tg_name *path)
{
	if (!path)
		return json_null();

	TG_FREE char *frames = tg_strdup(path->text);
	json_t *list = json_array();

	for (char *rest = frames; rest;)
		json_array_append_new(list, tg_json_text(strsep(&rest, " ")));
	return list;
}

static json_t *actor_json(const struct tg_actor *actor)
{
	json_t *within = actor->within ?
				 json_pack("{s:s, s:o}", "kind", tg_kind_key(actor->within_kind),
					   "name", tg_json_name(actor->within)) :
				 json_null();

	return json_pack("{s:o, s:o, s:o, s:o, s:o}", "cpu", tg_json_id(actor->cpu), "pid",
			 tg_json_id(actor->pid), "comm", tg_json_name(actor->comm), "within",
			 within, "stack", path_json(actor->path));
}

json_t *tg_sender_json(const struct tg_sender *sender)
{
	if (!sender->known)
		return json_null();

	json_t *object = actor_json(&sender->direct);

	json_object_set_new(object, "origin",
			    sender->has_origin ? actor_json(&sender->origin) : json_null());
	return object;
}

static json_t *senders_json(const struct tg_cause *cause)
{
	json_t *list = json_array();

	for (size_t i = 0; i < cause->sender_count; i++) {
		json_t *sender = tg_sender_json(&cause->senders[i].sender);

		json_object_set_new(sender, "count", json_integer(cause->senders[i].count));
		json_array_append_new(list, sender);
	}
	return list;
}

static json_t *sites_json(const struct tg_cause *cause)
{
	json_t *list = json_array();

	for (const struct tg_site *site = cause->sites; site < cause->sites + cause->site_count;
	     site++)
		json_array_append_new(
			list,
			json_pack("{s:o, s:I, s:o, s:o, s:o}", "address",
				  json_sprintf("%#" PRIx64, site->address), "count",
				  (json_int_t)site->count, "function", tg_json_name(site->function),
				  "file", tg_json_name(site->file), "line",
				  tg_json_integer(site->file ? site->line : TG_UNKNOWN)));
	return list;
}

static json_t *cure_json(const struct tg_analysis *analysis, const struct tg_result *result,
			 const struct tg_cause *cause)
{
	struct tg_cure cure;

	tg_cure_find(analysis, result, cause, &cure);

	json_t *object = tg_cure_json(&cure);

	tg_cure_deinit(&cure);
	return object;
}

json_t *tg_cause_json(const struct tg_analysis *analysis, const struct tg_result *result,
		      const struct tg_cause *cause)
{
	const struct tg_input *input = analysis->input;

	return TG_JSON_OBJECT(
		{ "kind", json_string(tg_kind_key(cause->kind)) },
		{ "name", tg_json_name(cause->name) }, { "count", json_integer(cause->count) },
		{ "total_ns", tg_json_ns(input, cause->total) },
		{ "max_ns", tg_json_ns(input, cause->max) },
		{ "period_ns", tg_json_ns(input, cause->period ? cause->period : TG_UNKNOWN) },
		{ "senders", senders_json(cause) }, { "sites", sites_json(cause) },
		{ "cure", cure_json(analysis, result, cause) });
}
