// SPDX-License-Identifier: GPL-2.0-or-later
/* The rest of the program: a row for each thread, with what it lost and to whom. */
#include <inttypes.h>

#include "reports/cures/cure.h"
#include "reports/pages/lead.h"
#include "reports/pages/report-parts.h"
#include "reports/pages/waits.h"

enum { BRIEF_THREADS = 4, PAGE_THREADS = 40, FURTHER_CAUSES = 2, MAX_CPU_LIST = 12 };

static bool has_thread(const struct tg_report *report, const struct tg_result *thread)
{
	return !report->options->by_cpu || tg_ran_on(thread, report->result->cpu);
}

static bool is_significant(const struct tg_result *thread)
{
	return tg_has_lead(&thread->lead) && !tg_lead_may_be_choice(&thread->lead) &&
	       tg_result_size(thread, TG_UNKNOWN) == TG_SIZE_SIGNIFICANT;
}

/* What a stranger waits for is its own affair. */
static bool has_suffered(const struct tg_report *report, const struct tg_result *thread)
{
	return is_significant(thread) && (report->analysis->knows_program || !thread->lead.wait);
}

/* A thread that outlives another collects more of the same noise. */
static int64_t loss_within(const struct tg_result *thread, int64_t length)
{
	int64_t lost = tg_result_sure_loss(thread);

	return tg_window_length(thread) > length ?
		       (int64_t)(tg_window_share(thread, lost) * (double)length) :
		       lost;
}

const struct tg_result *tg_report_worse_thread(const struct tg_report *report)
{
	const struct tg_analysis *analysis = report->analysis;
	const struct tg_result *own = report->result;
	int64_t length = tg_window_length(own);

	for (size_t i = 0; own->lost != TG_UNKNOWN && i < analysis->thread_count; i++) {
		const struct tg_result *thread = analysis->threads[i];
		int64_t lost = loss_within(thread, length);
		/* A short-lived helper loses a large share at no cost, and some stranger always
		 * does. */
		int64_t least = analysis->knows_program || thread->comm == own->comm ?
					length / 100 :
					length / 20;

		if (thread->pid != own->pid && !thread->is_launcher && has_thread(report, thread) &&
		    has_suffered(report, thread) && lost / 2 > tg_result_sure_loss(own) &&
		    lost >= least)
			return thread;
	}
	return NULL;
}

const struct tg_result *tg_report_subject(const struct tg_report *report)
{
	const struct tg_report_options *options = report->options;
	const struct tg_result *target = report->target;
	enum tg_choice choice = report->analysis->choice;
	/* A real-time loop that missed its period is the answer, whoever lost more. */
	bool is_guess = choice == TG_CHOSEN_BY_USER_TIME ||
			(choice == TG_CHOSEN_BY_TIMER && !target->wakeups.overruns);

	if (!is_guess || target != report->analysis->target || options->by_cpu ||
	    options->has_own_window || options->expected != TG_UNKNOWN ||
	    report->analysis->run_count)
		return target;
	return tg_report_worse_thread(report) ?: target;
}

/* What a task did to it comes first. */
static void note_further_causes(const struct tg_report *report, const struct tg_result *thread,
				enum tg_rank rank)
{
	size_t shown = 0;

	for (int from_a_task = 1; from_a_task >= 0; from_a_task--) {
		for (size_t i = 0; i < thread->cause_count && shown < FURTHER_CAUSES; i++) {
			const struct tg_cause *cause = &thread->causes[i];

			if (!tg_is_interruption(cause->kind, cause->name) ||
			    tg_is_lead(thread, cause) || tg_is_startup(cause) ||
			    tg_is_from_a_task(cause) != from_a_task)
				continue;

			TG_FREE char *words = tg_culprit_words(cause);

			report->doc->rank = tg_rank_below(rank, from_a_task ? 0 : 2);
			tg_doc_note(report->doc, "also %s: %s, %s", words,
				    tg_times(cause->count).text,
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
	tg_doc_count(doc, tg_is_real_pid(thread->pid) ? thread->pid : TG_UNKNOWN);
	tg_doc_cell(doc, "%s", thread->comm ? thread->comm->text : "?");
	tg_doc_cell(doc, "%s", cpus);
	tg_doc_amount(doc, report->input, tg_result_sure_loss(thread));
	if (has_wakeups && thread->wakeups.count)
		tg_doc_amount(doc, report->input, thread->wakeups.max);
	else if (has_wakeups)
		tg_doc_number(doc, 0, "-");
	if (tg_lead_is_doubtful(&thread->lead))
		tg_doc_cell(doc, "- (idle for %s?)",
			    tg_amount(report->input, thread->lead.total).text);
	else
		tg_doc_cell(doc, "%s", lead ?: "-");
	if (thread->pid == report->result->pid)
		return;
	note_further_causes(report, thread,
			    tg_rank_below(rank, is_worse	       ? 1 :
						is_significant(thread) ? 2 :
									 TG_RANK_VERBOSE));
	doc->rank = is_worse ? TG_RANK_HIGH : TG_RANK_VERBOSE;
	if (is_significant(thread) && !(is_worse && thread->lead.wait))
		note_cure(report, thread);
}

static bool is_notable(const struct tg_report *report, const struct tg_result *thread)
{
	if (!report->analysis->knows_program)
		return has_suffered(report, thread) &&
		       tg_result_sure_loss(thread) >= tg_result_sure_loss(report->result) / 10;
	return tg_result_sure_loss(thread) && !tg_lead_is_doubtful(&thread->lead);
}

static enum tg_rank rank_of(const struct tg_report *report, const struct tg_result *thread,
			    size_t place)
{
	if (thread->pid == report->result->pid || thread->pid == report->target->pid)
		return TG_RANK_ESSENTIAL;
	if (!is_notable(report, thread) || place >= 2 * BRIEF_THREADS)
		return report->analysis->knows_program && place < PAGE_THREADS ? TG_RANK_PAGE :
										 TG_RANK_VERBOSE;
	return place < BRIEF_THREADS ? TG_RANK_HIGH : TG_RANK_LOW;
}

void tg_report_threads(const struct tg_report *report)
{
	static const struct tg_column columns[] = {
		{ "pid", true }, { "thread" }, { "CPUs" }, { "lost", true }, { "lead" },
	};
	static const struct tg_column with_wakeups[] = {
		{ "pid", true },  { "thread" },	       { "CPUs" },
		{ "lost", true }, { "late by", true }, { "lead" },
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
		others_lost |= is_notable(report, thread) && thread->pid != report->result->pid;
		count++;
	}
	if (count < 2)
		return;
	if (worse || report->result != report->target)
		doc->rank = TG_RANK_ESSENTIAL;
	else if (!analysis->knows_program)
		doc->rank = others_lost ? TG_RANK_LOW : TG_RANK_VERBOSE;
	else
		doc->rank = !others_lost	? TG_RANK_PAGE :
			    analysis->run_count ? TG_RANK_MEDIUM :
						  TG_RANK_HIGH;
	tg_doc_table(doc,
		     analysis->knows_program ?
			     NULL :
			     "All user tasks, as the trace does not say which are one program:",
		     has_wakeups ? with_wakeups : columns, ARRAY_SIZE(columns) + has_wakeups);
	for (size_t i = 0, place = 0; i < analysis->thread_count; i++) {
		const struct tg_result *thread = analysis->threads[i];

		if (!has_thread(report, thread))
			continue;
		doc->rank = thread == worse ? TG_RANK_ESSENTIAL : rank_of(report, thread, place);
		place += doc->rank != TG_RANK_VERBOSE;
		add_thread(report, thread, has_wakeups, thread == worse);
	}
	tg_doc_table_total(doc, count + (report->options->by_cpu ? 0 : analysis->unlisted_threads),
			   "thread");
	doc->rank = TG_RANK_MEDIUM;
	if (worse && worse->lead.wait)
		tg_wait_explain(doc, analysis, worse, worse->lead.wait);
}
