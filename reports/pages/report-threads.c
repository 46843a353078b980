/* The rest of the program: a row for each thread, with what it lost and to whom. */
#include <inttypes.h>

#include "reports/cures/cure.h"
#include "reports/pages/lead.h"
#include "reports/pages/report-parts.h"
#include "reports/pages/waits.h"

enum { BRIEF_THREADS = 4, FURTHER_CAUSES = 2, MAX_CPU_LIST = 12 };

static bool has_thread(const struct tg_report *report, const struct tg_result *thread)
{
	return !report->options->by_cpu || tg_ran_on(thread, report->result->cpu);
}

static bool is_significant(const struct tg_result *thread)
{
	return tg_has_lead(&thread->lead) && !tg_lead_is_doubtful(&thread->lead) &&
	       tg_result_size(thread, TG_UNKNOWN) == TG_SIZE_SIGNIFICANT;
}

const struct tg_result *tg_report_worse_thread(const struct tg_report *report)
{
	const struct tg_analysis *analysis = report->analysis;
	const struct tg_result *target = report->result;

	for (size_t i = 0; target->lost != TG_UNKNOWN && i < analysis->thread_count; i++) {
		const struct tg_result *thread = analysis->threads[i];

		/* A helper that lives for a moment loses a large share, and costs nothing. */
		if (thread->pid != target->pid && has_thread(report, thread) &&
		    is_significant(thread) && thread->lost / 2 > target->lost &&
		    thread->lost >= tg_window_length(target) / 100)
			return thread;
	}
	return NULL;
}

static bool is_from_a_task(const struct tg_cause *cause)
{
	return cause->kind == TG_KIND_TASK ||
	       (cause->sender_count && cause->senders->sender.direct.pid > 0);
}

/* What a task did to it comes first: that has an owner who can stop it. */
static void note_further_causes(const struct tg_report *report, const struct tg_result *thread,
				enum tg_rank rank)
{
	size_t shown = 0;

	for (int from_a_task = 1; from_a_task >= 0; from_a_task--) {
		for (size_t i = 0; i < thread->cause_count && shown < FURTHER_CAUSES; i++) {
			const struct tg_cause *cause = &thread->causes[i];

			if (!tg_is_interruption(cause->kind, cause->name) ||
			    tg_is_lead(thread, cause) || tg_is_startup(cause) ||
			    is_from_a_task(cause) != from_a_task)
				continue;

			TG_FREE char *words = tg_culprit_words(cause);

			report->doc->rank = tg_rank_below(rank, from_a_task ? 0 : 2);
			tg_doc_note(report->doc, "also %s: %" PRId64 " time%s, %s", words,
				    cause->count, tg_plural(cause->count),
				    tg_amount(report->input, cause->total).text);
			shown++;
		}
	}
}

static void note_cure(const struct tg_report *report, const struct tg_result *thread)
{
	struct tg_cure cure;

	if (tg_cure_find_lead(report->analysis, thread, &cure))
		tg_cure_add_notes(report->doc, &cure);
	tg_cure_deinit(&cure);
}

static void add_thread(const struct tg_report *report, const struct tg_result *thread,
		       bool has_wakeups, bool is_worse)
{
	struct tg_doc *doc = report->doc;
	enum tg_rank rank = doc->rank;
	TG_FREE char *list = tg_cpus_words(thread);
	TG_FREE char *cpus = tg_shortened(list, MAX_CPU_LIST);
	TG_FREE char *lead = tg_lead_words(thread);

	tg_doc_row(doc);
	tg_doc_count(doc, thread->pid);
	tg_doc_cell(doc, "%s", thread->comm ? thread->comm->text : "?");
	tg_doc_cell(doc, "%s", cpus);
	tg_doc_amount(doc, report->input, thread->lost);
	if (has_wakeups && thread->wakeups.count)
		tg_doc_amount(doc, report->input, thread->wakeups.max);
	else if (has_wakeups)
		tg_doc_number(doc, 0, "-");
	tg_doc_cell(doc, "%s%s", lead ?: "-",
		    tg_lead_is_doubtful(&thread->lead) ? " (by choice?)" : "");
	if (thread->pid == report->result->pid)
		return;
	note_further_causes(report, thread, tg_rank_below(rank, is_worse ? 1 : 2));
	doc->rank = is_worse ? TG_RANK_HIGH : TG_RANK_VERBOSE;
	if (is_significant(thread) && !(is_worse && thread->lead.wait))
		note_cure(report, thread);
}

static enum tg_rank rank_of(const struct tg_result *thread, size_t place)
{
	if (!thread->lost)
		return TG_RANK_VERBOSE;
	if (place < BRIEF_THREADS)
		return tg_lead_is_doubtful(&thread->lead) ? TG_RANK_MEDIUM : TG_RANK_HIGH;
	return tg_rank_below(TG_RANK_HIGH, place / BRIEF_THREADS);
}

void tg_report_threads(const struct tg_report *report)
{
	static const struct tg_column columns[] = {
		{ "pid", true }, { "thread" }, { "CPUs" }, { "lost", true }, { "lead" },
	};
	static const struct tg_column with_wakeups[] = {
		{ "pid", true },  { "thread" },	       { "CPUs" },
		{ "lost", true }, { "wake-up", true }, { "lead" },
	};
	const struct tg_analysis *analysis = report->analysis;
	const struct tg_result *worse = tg_report_worse_thread(report);
	struct tg_doc *doc = report->doc;
	bool has_wakeups = false, others_lost = false;
	size_t count = 0;

	for (size_t i = 0; i < analysis->thread_count; i++) {
		const struct tg_result *thread = analysis->threads[i];

		if (!has_thread(report, thread))
			continue;
		has_wakeups |= thread->wakeups.late && thread->wakeups.period;
		others_lost |= thread->lost && thread->pid != report->result->pid;
		count++;
	}
	if (count < 2)
		return;
	doc->rank = others_lost ? TG_RANK_ESSENTIAL : TG_RANK_VERBOSE;
	tg_doc_table(doc, NULL, has_wakeups ? with_wakeups : columns,
		     ARRAY_SIZE(columns) + has_wakeups);
	for (size_t i = 0, place = 0; i < analysis->thread_count; i++) {
		const struct tg_result *thread = analysis->threads[i];

		if (!has_thread(report, thread))
			continue;
		doc->rank = thread == worse ? TG_RANK_ESSENTIAL : rank_of(thread, place);
		add_thread(report, thread, has_wakeups, thread == worse);
		place++;
	}
	tg_doc_table_total(doc, count + (report->options->by_cpu ? 0 : analysis->unlisted_threads),
			   "thread");
	doc->rank = TG_RANK_MEDIUM;
	if (worse && worse->lead.wait)
		tg_wait_explain(doc, analysis, worse, worse->lead.wait);
}
