// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/waits.h"

#include <inttypes.h>

#include "reports/cures/cure.h"
#include "reports/pages/causes.h"

enum { MAX_WAKERS = 4 };

static const char *const type_keys[TG_WAIT_TYPES] = {
	[TG_WAIT_UNKNOWN] = "unknown",
	[TG_WAIT_CHOICE] = "choice",
	[TG_WAIT_CHILD] = "child",
	[TG_WAIT_FUTEX] = "futex",
	[TG_WAIT_PI_FUTEX] = "pi-futex",
	[TG_WAIT_MMAP_LOCK] = "mmap-lock",
	[TG_WAIT_LOCK] = "lock",
	[TG_WAIT_FAULT] = "fault",
	[TG_WAIT_IO] = "io",
	[TG_WAIT_UNINTERRUPTIBLE] = "uninterruptible",
};

static void add_task(struct tg_doc *doc, const struct tg_name *comm, int32_t pid, int cpu)
{
	TG_FREE char *task = tg_task_words(comm, pid);

	tg_doc_row(doc);
	tg_doc_cell(doc, "%s", task);
	if (cpu == TG_NO_CPU)
		tg_doc_cell(doc, "%s", "");
	else
		tg_doc_cell(doc, "CPU %d", cpu);
}

/* An address without a name may be no caller at all. */
static void note_callers(struct tg_doc *doc, const struct tg_wait *wait)
{
	TG_FREE char *list = NULL;

	for (size_t i = 0; i < wait->caller_count && wait->callers[i].function; i++) {
		TG_FREE char *place = tg_site_words(&wait->callers[i]);

		tg_concat(&list, "%sunder %s", i ? ", " : "", place);
	}
	if (list)
		tg_doc_note(doc, "%s", list);
}

static void add_waiter(struct tg_doc *doc, const struct tg_input *input,
		       const struct tg_result *result, const struct tg_wait *wait)
{
	TG_FREE char *object = tg_wait_object(wait);
	TG_FREE char *path = tg_stack_words(wait->stack);
	TG_FREE char *text = tg_format("%s %s %s", wait->spun ? "spun" : "waited",
				       tg_amount(input, wait->max).text, object);
	enum tg_rank rank = doc->rank;

	if (wait->call && wait->call != wait->name && wait->type != TG_WAIT_PI_FUTEX)
		tg_concat(&text, ", in %s", wait->call->text);
	add_task(doc, result->comm, result->pid, wait->cpu);
	tg_doc_cell(doc, "%s", text);
	tg_sites_describe(doc, wait->sites, wait->site_count, tg_rank_below(rank, 1));
	doc->rank = tg_rank_below(rank, 1);
	note_callers(doc, wait);
	doc->rank = tg_rank_below(rank, TG_RANK_LOW);
	if (path)
		tg_doc_note(doc, "path: %s", path);
	doc->rank = rank;
}

static char *doing_words(const struct tg_input *input, const struct tg_link *link)
{
	struct tg_label time = tg_amount(input, link->duration);
	TG_FREE char *object = tg_wait_name_object(link->what);

	switch (link->doing) {
	case TG_DOING_RUNNING:
		return link->what ? tg_format("ran %s in %s", time.text, link->what->text) :
				    tg_format("ran for %s", time.text);
	case TG_DOING_PREEMPTED:
		return tg_format("was kept off its CPU for %s%s%s", time.text,
				 link->what ? " by " : "", link->what ? link->what->text : "");
	case TG_DOING_WAITING:
		return tg_format("slept %s%s%s", time.text, object ? " " : "", object ?: "");
	default:
		return NULL;
	}
}

static void add_link(struct tg_doc *doc, const struct tg_input *input, const struct tg_link *link,
		     const struct tg_name *woken)
{
	const struct tg_actor *actor = &link->actor;
	TG_FREE char *doing = doing_words(input, link);
	TG_FREE char *within =
		actor->within ? tg_cause_words(actor->within_kind, actor->within) : NULL;
	TG_FREE char *text = tg_format("%s%s%swoke %s", link->held ? "held it, " : "", doing ?: "",
				       doing ? ", then " : "", woken ? woken->text : "it");

	if (within && actor->pid == TG_NO_PID)
		tg_concat(&text, " (%s)", within);
	else if (within && (link->doing != TG_DOING_RUNNING || link->what != actor->within))
		tg_concat(&text, " in %s",
			  actor->within_kind == TG_KIND_SYSCALL ? actor->within->text : within);
	add_task(doc, actor->comm, actor->pid, actor->cpu);
	tg_doc_cell(doc, "%s", text);
}

void tg_wait_explain(struct tg_doc *doc, const struct tg_analysis *analysis,
		     const struct tg_result *result, const struct tg_wait *wait)
{
	static const struct tg_column columns[] = { {}, {}, {} };
	const struct tg_input *input = analysis->input;
	TG_FREE char *caption = tg_strdup(wait->count > 1 ? "The longest wait" : "The wait");
	enum tg_rank rank = doc->rank;
	struct tg_cure cure;

	if (wait->longest.start != TG_UNKNOWN)
		tg_concat(&caption, ", from %s", tg_moment(input, wait->longest.start).text);
	tg_concat(&caption, ":");
	tg_doc_table(doc, caption, columns, ARRAY_SIZE(columns));
	add_waiter(doc, input, result, wait);
	if (!wait->link_count)
		tg_doc_note(doc, "the trace does not show who ended it");
	for (size_t i = 0; i < wait->link_count; i++) {
		doc->rank = tg_rank_below(rank, i >= 3);
		add_link(doc, input, &wait->chain[i],
			 i ? wait->chain[i - 1].actor.comm : result->comm);
	}
	if (wait->inversion)
		tg_doc_note(doc, "priority inversion: a task of lower priority than the waiter "
				 "ran in its place");

	doc->rank = tg_rank_below(rank, 1);
	if (tg_cure_find_wait(analysis, result, wait, &cure))
		tg_cure_add_blocks(doc, &cure);
	tg_cure_deinit(&cure);
	doc->rank = rank;
}

static void note_wakers(struct tg_doc *doc, const struct tg_wait *wait, enum tg_rank rank)
{
	for (size_t i = 0; i < wait->waker_count && i < MAX_WAKERS; i++) {
		const struct tg_task_share *waker = &wait->wakers[i];
		TG_FREE char *task = tg_task_words(waker->comm, waker->pid);

		doc->rank = tg_rank_below(rank, i / 2);
		if (waker->count == wait->count)
			tg_doc_note(doc, "woken by %s", task);
		else
			tg_doc_note(doc, "%" PRId64 " woken by %s", waker->count, task);
	}
}

/* The lead has been explained above, and sleep by choice is no loss. */
static enum tg_rank rank_of(const struct tg_result *result, const struct tg_wait *wait)
{
	if (tg_wait_is_blocked(wait->type) == TG_BLOCKED_NO || wait->startup_count == wait->count)
		return TG_RANK_VERBOSE;
	if (wait == result->lead.wait)
		return wait->waker_count > 1 ? TG_RANK_SPARE : TG_RANK_VERBOSE;
	if (wait->total < result->lost / 10)
		return TG_RANK_VERBOSE;
	return tg_rank_below(wait->is_doubtful ? TG_RANK_LOW : TG_RANK_MEDIUM,
			     (size_t)(wait - result->waits) / 2);
}

static void add_wait(struct tg_doc *doc, const struct tg_analysis *analysis,
		     const struct tg_result *result, const struct tg_wait *wait)
{
	static const char *const remarks[] = {
		[TG_BLOCKED_NO] = ", by choice",
		[TG_BLOCKED_MAYBE] = ", may have been by choice",
		[TG_BLOCKED_YES] = "",
	};
	enum tg_rank rank = doc->rank = rank_of(result, wait);
	TG_FREE char *words = tg_wait_words(wait);
	struct tg_cure cure = {};

	tg_doc_row(doc);
	tg_doc_row_cause(doc, words);
	tg_doc_count(doc, wait->count);
	tg_doc_amount(doc, analysis->input, wait->total);
	tg_doc_amount(doc, analysis->input, wait->max);
	tg_doc_cell(doc, "%s%s", words,
		    wait->count && wait->startup_count == wait->count ?
			    ", in start-up or exit" :
			    remarks[tg_wait_is_blocked(wait->type)]);
	note_wakers(doc, wait, rank);
	tg_sites_describe(doc, wait->sites, wait->site_count, tg_rank_below(rank, 1));
	doc->rank = tg_rank_below(rank, 1);
	if (wait != result->lead.wait && tg_cure_find_wait(analysis, result, wait, &cure))
		tg_cure_add_notes(doc, &cure);
	tg_cure_deinit(&cure);
}

void tg_waits_describe(struct tg_doc *doc, const struct tg_analysis *analysis,
		       const struct tg_result *result)
{
	static const struct tg_column columns[] = {
		{ "count", true }, { "total", true }, { "max", true }, { "off the CPU" }
	};
	enum tg_rank rank = doc->rank;

	if (!result->wait_count)
		return;
	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < result->wait_count; i++)
		add_wait(doc, analysis, result, &result->waits[i]);
	doc->rank = rank;
}

static json_t *link_json(const struct tg_input *input, const struct tg_link *link)
{
	static const char *const doings[] = {
		[TG_DOING_RUNNING] = "running",
		[TG_DOING_PREEMPTED] = "preempted",
		[TG_DOING_WAITING] = "waiting",
		[TG_DOING_INTERRUPT] = "interrupt",
	};
	json_t *object = tg_actor_json(&link->actor);

	json_object_update_new(
		object, TG_JSON_OBJECT({ "held", json_boolean(link->held) },
				       { "doing", tg_json_text(doings[link->doing]) },
				       { "what", tg_json_name(link->what) },
				       { "duration_ns", tg_json_ns(input, link->duration) }));
	return object;
}

static json_t *wait_json(const struct tg_analysis *analysis, const struct tg_result *result,
			 const struct tg_wait *wait)
{
	const struct tg_input *input = analysis->input;
	enum tg_blocked blocked = tg_wait_is_blocked(wait->type);
	json_t *chain = json_array();
	struct tg_cure cure;

	tg_cure_find_wait(analysis, result, wait, &cure);

	json_t *advice = tg_cure_json(&cure);

	tg_cure_deinit(&cure);
	for (size_t i = 0; i < wait->link_count; i++)
		json_array_append_new(chain, link_json(input, &wait->chain[i]));
	return TG_JSON_OBJECT(
		{ "name", tg_json_name(wait->name) },
		{ "type", json_string(type_keys[wait->type]) },
		{ "blocked", blocked == TG_BLOCKED_MAYBE ?
				     json_null() :
				     json_boolean(blocked == TG_BLOCKED_YES) },
		{ "count", json_integer(wait->count) },
		{ "total_ns", tg_json_ns(input, wait->total) },
		{ "max_ns", tg_json_ns(input, wait->max) },
		{ "startup", tg_startup_json(input, wait->startup_count, wait->startup_total) },
		{ "wakers", tg_shares_json(input, wait->wakers, wait->waker_count) },
		{ "sites", tg_sites_json(wait->sites, wait->site_count) },
		{ "start_ns", tg_json_ns(input, wait->longest.start) },
		{ "call", tg_json_name(wait->call) }, { "stack", tg_stack_json(wait->stack) },
		{ "callers", tg_sites_json(wait->callers, wait->caller_count) },
		{ "spun", json_boolean(wait->spun) },
		{ "inversion", json_boolean(wait->inversion) }, { "chain", chain },
		{ "cure", advice });
}

json_t *tg_waits_json(const struct tg_analysis *analysis, const struct tg_result *result)
{
	json_t *list = json_array();

	for (size_t i = 0; i < result->wait_count; i++)
		json_array_append_new(list, wait_json(analysis, result, &result->waits[i]));
	return list;
}
