// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/tune.h"

#include "core/pattern.h"
#include "reports/pages/doctor.h"
#include "reports/pages/wording.h"

enum { MAX_CAUSES = 8 };

static const struct tg_column step_columns[] = { { "step" }, { "status" }, { "change" } };
static const struct tg_column proof_columns[] = { { "before", true }, { "after", true }, { "" } };

#define for_each_step(step, tuning)                             \
	for (const struct tg_tune_step *step = (tuning)->steps; \
	     (step) < (tuning)->steps + (tuning)->step_count; (step)++)

static bool is_for_reboot(const struct tg_tune_step *step)
{
	return step->setting->method == TG_BY_REBOOT;
}

/* Of the steps that need no reboot. */
static int count_steps(const struct tg_tuning *tuning, enum tg_step_status status)
{
	int count = 0;

	for_each_step(step, tuning)
		count += step->status == status && !is_for_reboot(step);
	return count;
}

static void word_plan(char **text, const struct tg_tuning *tuning, const char *cpus)
{
	int planned = count_steps(tuning, TG_STEP_PLANNED), risky = 0;
	int applied = count_steps(tuning, TG_STEP_APPLIED);

	for_each_step(step, tuning)
		risky += step->status == TG_STEP_PLANNED && !is_for_reboot(step) &&
			 step->setting->risk;
	if (applied)
		tg_concat(text, "%d step%s in place. ", applied, applied == 1 ? " is" : "s are");
	if (!planned) {
		tg_concat(text, "There is nothing%s to change for CPU %s without a reboot.",
			  applied ? " more" : "", cpus);
		return;
	}
	tg_concat(text, "%d %sstep%s could make CPU %s quieter without a reboot", planned,
		  applied ? "more " : "", tg_plural(planned), cpus);
	if (risky)
		tg_concat(text, "; %d of them need%s --risky", risky, risky == 1 ? "s" : "");
	tg_concat(text, ". This is only the plan.");
}

static void word_proof(char **text, const struct tg_tuning *tuning, const char *cpus)
{
	const struct tg_before_after *lost = &tuning->proof.disturbed;
	struct tg_label before = tg_duration(lost->before), after = tg_duration(lost->after);
	bool has_tried = false;

	for_each_step(step, tuning)
		has_tried |= step->proof.effect != TG_PAYOFF_UNTESTED;
	if (!tuning->proof.runs)
		tg_concat(text, "The command failed or was stopped, so there is no proof.");
	else if (!has_tried)
		tg_concat(text,
			  "No step could be applied. The program lost %s on CPU %s, and then %s.",
			  before.text, cpus, after.text);
	else if (lost->effect == TG_PAYOFF_BETTER)
		tg_concat(text,
			  "Tuning cut the time that the program lost on CPU %s from %s to %s.",
			  cpus, before.text, after.text);
	else if (lost->effect == TG_PAYOFF_WORSE)
		tg_concat(text,
			  "With the tuning the program lost more time on CPU %s: %s, against %s.",
			  cpus, after.text, before.text);
	else
		tg_concat(text,
			  "Tuning made no clear difference: the program lost %s on CPU %s "
			  "without it, and %s with it.",
			  before.text, cpus, after.text);
	if (!count_steps(tuning, TG_STEP_FAILED) && count_steps(tuning, TG_STEP_UNDONE))
		tg_concat(text, " The tuning is undone.");
}

static void add_verdict(struct tg_doc *doc, const struct tg_tuning *tuning)
{
	TG_FREE char *cpus = tg_cpuset_format_list(&tuning->cpus);
	TG_FREE char *text = NULL;
	int failed = count_steps(tuning, TG_STEP_FAILED);
	int applied = count_steps(tuning, TG_STEP_APPLIED),
	    undone = count_steps(tuning, TG_STEP_UNDONE);
	int skipped = count_steps(tuning, TG_STEP_SKIPPED);
	enum tg_payoff effect = tuning->proof.disturbed.effect;

	if (tuning->action == TG_TUNE_PLAN)
		word_plan(&text, tuning, cpus);
	else if (tuning->action == TG_TUNE_PROVE)
		word_proof(&text, tuning, cpus);
	else if (tuning->action == TG_TUNE_APPLY)
		tg_concat(&text, "%d step%s in place for CPU %s.", applied,
			  applied == 1 ? " is" : "s are", cpus);
	else if (tuning->step_count)
		tg_concat(&text, "%d step%s undone.", undone, undone == 1 ? " is" : "s are");
	else
		tg_concat(&text, "There is nothing to undo.");
	if (skipped && (tuning->action == TG_TUNE_APPLY || tuning->action == TG_TUNE_UNDO))
		tg_concat(&text, " %d %s skipped.", skipped, skipped == 1 ? "was" : "were");
	if (failed)
		tg_concat(&text, " %d step%s failed.", failed, tg_plural(failed));
	tg_doc_verdict(doc,
		       failed || effect == TG_PAYOFF_WORSE ? TG_TONE_BAD :
		       effect == TG_PAYOFF_BETTER	   ? TG_TONE_GOOD :
							     TG_TONE_NEUTRAL,
		       text);
}

static void add_figure(struct tg_doc *doc, const struct tg_before_after *figure, const char *words)
{
	tg_doc_row(doc);
	tg_doc_duration(doc, figure->before);
	tg_doc_duration(doc, figure->after);
	tg_doc_cell(doc, "%s", words);
}

static void add_cause(struct tg_doc *doc, const struct tg_proof_cause *cause)
{
	TG_AUTO(tg_names) *names = tg_names_create();
	TG_FREE char *words = tg_cause_words(cause->kind, tg_names_get(names, cause->name));

	if (cause->total.after && cause->setting && cause->setting->method == TG_BY_REBOOT)
		tg_concat(&words, ": only a reboot cures it (%s)", cause->setting->id);
	add_figure(doc, &cause->total, words);
}

static void add_proof(struct tg_doc *doc, const struct tg_proof *proof)
{
	tg_doc_table(doc, NULL, proof_columns, ARRAY_SIZE(proof_columns));
	add_figure(doc, &proof->elapsed, "run time");
	tg_doc_row(doc);
	tg_doc_count(doc, proof->interruptions.before);
	tg_doc_count(doc, proof->interruptions.after);
	tg_doc_cell(doc, "interruptions");
	add_figure(doc, &proof->max, "the longest");
	add_figure(doc, &proof->disturbed,
		   proof->cause_count ? "all of them, of which:" : "all of them");
	for (size_t i = 0; i < proof->cause_count && i < MAX_CAUSES; i++)
		add_cause(doc, &proof->causes[i]);
	if (proof->cause_count > MAX_CAUSES)
		tg_doc_table_total(doc,
				   doc->blocks[doc->block_count - 1].row_count +
					   proof->cause_count - MAX_CAUSES,
				   "cause");
	if (proof->runs == 1)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH,
			   "These are single runs; --repeat 5 tells a change from chance.");
	else
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "These are the medians of %zu runs each.",
			   proof->runs);
	if (proof->lossy)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH,
			   "Records were lost, so the times are lower bounds.");
}

static void note_effect(struct tg_doc *doc, const struct tg_tune_step *step)
{
	const char *subject = tg_step_sets_speed(step) ? "the run time" : "its causes";
	struct tg_label before = tg_duration(step->proof.before),
			after = tg_duration(step->proof.after);

	if (step->proof.effect == TG_PAYOFF_BETTER)
		tg_doc_note(doc, "bought %s: %s went from %s to %s",
			    tg_duration(step->proof.before - step->proof.after).text, subject,
			    before.text, after.text);
	else if (step->proof.effect == TG_PAYOFF_WORSE)
		tg_doc_note(doc, "made it worse: %s went from %s to %s", subject, before.text,
			    after.text);
	else if (step->proof.effect == TG_PAYOFF_NONE)
		tg_doc_note(doc, "bought nothing in these runs");
	else if (step->gain > 0)
		tg_doc_note(doc, "should win up to %s", tg_duration(step->gain).text);
}

static void add_step(struct tg_doc *doc, const struct tg_tuning *tuning,
		     const struct tg_tune_step *step)
{
	bool is_back = tuning->action == TG_TUNE_UNDO;
	bool is_pending = step->status == TG_STEP_PLANNED && is_for_reboot(step);

	tg_doc_row(doc);
	tg_doc_cell(doc, "%s", step->setting->id);
	tg_doc_cell(doc, "%s", is_pending ? "reboot" : tg_step_status_key(step->status));
	if (is_back && step->old && step->status == TG_STEP_UNDONE)
		tg_doc_cell(doc, "%s -> %s", step->new, step->old);
	else if (is_back && step->status == TG_STEP_UNDONE)
		tg_doc_cell(doc, "nothing was left to put back");
	else if (step->old && step->setting->method != TG_BY_TASKS)
		tg_doc_cell(doc, "%s (%s -> %s)", step->what, step->old, step->new);
	else
		tg_doc_cell(doc, "%s", step->what);
	note_effect(doc, step);
	if (step->note)
		tg_doc_note(doc, "%s", step->note);
	if (step->setting->risk && step->new && !is_back)
		tg_doc_commands(doc, NULL, step->setting->risk);
}

/* After a proof, only a step that mattered, or has something to tell, gets a row. */
static bool is_folded(const struct tg_tuning *tuning, const struct tg_tune_step *step)
{
	if (!tuning->proof.runs || step->status == TG_STEP_FAILED)
		return false;
	if (step->proof.effect == TG_PAYOFF_NONE)
		return step->status == TG_STEP_UNDONE && !step->note;
	return step->proof.effect == TG_PAYOFF_UNTESTED && step->gain <= 0 && !is_for_reboot(step);
}

static void list_folded(struct tg_doc *doc, const struct tg_tuning *tuning, enum tg_payoff effect,
			const char *lead)
{
	TG_FREE char *ids = NULL;

	for_each_step(step, tuning) {
		if (step->proof.effect == effect && is_folded(tuning, step))
			tg_concat(&ids, "%s%s", ids ? ", " : "", step->setting->id);
	}
	if (ids)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "%s: %s.", lead, ids);
}

static void add_steps(struct tg_doc *doc, const struct tg_tuning *tuning)
{
	bool has_table = false;

	for_each_step(step, tuning) {
		if (is_folded(tuning, step))
			continue;
		if (!has_table)
			tg_doc_table(doc, NULL, step_columns, ARRAY_SIZE(step_columns));
		has_table = true;
		add_step(doc, tuning, step);
	}
	list_folded(doc, tuning, TG_PAYOFF_NONE, "Bought nothing in these runs");
	list_folded(doc, tuning, TG_PAYOFF_UNTESTED, "Not tried, and their causes did not occur");
}

static void add_next(struct tg_doc *doc, const struct tg_tuning *tuning)
{
	TG_FREE char *cpus = tg_cpuset_format_list(&tuning->cpus);

	if (tuning->partition) {
		TG_FREE char *join = tg_format("echo $$ >%s/cgroup.procs", tuning->partition);

		tg_doc_add(doc, TG_BLOCK_PARAGRAPH,
			   "CPU %s is now a cpuset partition, which taskset cannot enter. tracegap "
			   "record -c %s starts a program there, and so does a root shell after:",
			   cpus, cpus);
		tg_doc_commands(doc, join, NULL);
	}
	if (count_steps(tuning, TG_STEP_APPLIED)) {
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "The steps last until a reboot, or until:");
		tg_doc_commands(doc, "tracegap tune --undo", NULL);
	}
	if (tuning->action == TG_TUNE_PLAN && count_steps(tuning, TG_STEP_PLANNED))
		tg_doc_add(
			doc, TG_BLOCK_PARAGRAPH,
			"As root, add --apply to take the steps, or -- COMMAND to see what they buy.");
	if (tuning->by_hand && tuning->action != TG_TUNE_PROVE)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH,
			   "Left to you, as tracegap doctor -c %s explains: %s.", cpus,
			   tuning->by_hand);
	if (tuning->boot_add)
		tg_boot_line_describe(doc, tuning->boot_add, tuning->boot_remove);
	if (tg_matches("*tsc=*", tuning->boot_add))
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "Risk: with tsc=, %s.",
			   tg_setting_find("tsc-watchdog")->risk);
}

static json_t *step_json(const struct tg_tune_step *step)
{
	bool is_tested = step->proof.effect != TG_PAYOFF_UNTESTED;

	return TG_JSON_OBJECT(
		{ "id", json_string(step->setting->id) }, { "what", tg_json_text(step->what) },
		{ "old", tg_json_text(step->old) }, { "new", tg_json_text(step->new) },
		{ "when", json_string(is_for_reboot(step) ? "reboot" : "now") },
		{ "risk", tg_json_text(step->setting->risk) },
		{ "status", json_string(tg_step_status_key(step->status)) },
		{ "note", tg_json_text(step->note) }, { "gain_ns", tg_json_integer(step->gain) },
		{ "effect", tg_json_text(tg_payoff_key(step->proof.effect)) },
		{ "bought_ns", tg_json_integer(is_tested ? step->proof.before - step->proof.after :
							   TG_UNKNOWN) });
}

static json_t *side_json(const struct tg_proof *proof, bool after)
{
#define FIGURE(figure) json_integer(after ? (figure).after : (figure).before)
	return TG_JSON_OBJECT({ "disturbed_ns", FIGURE(proof->disturbed) },
			      { "interruptions", FIGURE(proof->interruptions) },
			      { "max_ns", FIGURE(proof->max) },
			      { "elapsed_ns", FIGURE(proof->elapsed) });
#undef FIGURE
}

static json_t *proof_json(const struct tg_proof *proof)
{
	if (!proof->runs)
		return json_null();

	json_t *causes = json_array();

	for (const struct tg_proof_cause *cause = proof->causes;
	     cause < proof->causes + proof->cause_count; cause++)
		json_array_append_new(
			causes,
			TG_JSON_OBJECT({ "kind", json_string(tg_kind_key(cause->kind)) },
				       { "name", tg_json_text(cause->name) },
				       { "step",
					 tg_json_text(cause->setting ? cause->setting->id : NULL) },
				       { "before_ns", json_integer(cause->total.before) },
				       { "after_ns", json_integer(cause->total.after) }));
	return TG_JSON_OBJECT({ "before", side_json(proof, false) },
			      { "after", side_json(proof, true) },
			      { "effect", json_string(tg_payoff_key(proof->disturbed.effect)) },
			      { "runs", json_integer((json_int_t)proof->runs) },
			      { "lossy", json_boolean(proof->lossy) }, { "causes", causes });
}

static void add_data(json_t *data, const struct tg_tuning *tuning)
{
	json_t *steps = json_array(), *warnings = json_array();

	for_each_step(step, tuning)
		json_array_append_new(steps, step_json(step));
	for (size_t i = 0; i < tuning->warning_count; i++)
		json_array_append_new(warnings, tg_json_text(tuning->warnings[i]));
	json_object_set_new(data, "cpus", tg_cpuset_json(&tuning->cpus));
	json_object_set_new(data, "housekeeping", tg_cpuset_json(&tuning->housekeeping));
	json_object_set_new(data, "steps", steps);
	json_object_set_new(data, "partition", tg_json_text(tuning->partition));
	json_object_set_new(data, "boot_line",
			    tg_boot_line_json(tuning->boot_add, tuning->boot_remove));
	json_object_set_new(data, "warnings", warnings);
	json_object_set_new(data, "proof", proof_json(&tuning->proof));
}

struct tg_doc *tg_tune_build(const struct tg_tuning *tuning)
{
	struct tg_doc *doc = tg_doc_create("tracegap tune");

	add_verdict(doc, tuning);
	for (size_t i = 0; i < tuning->warning_count; i++)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "Warning: %s.", tuning->warnings[i]);
	if (tuning->proof.runs)
		add_proof(doc, &tuning->proof);
	add_steps(doc, tuning);
	add_next(doc, tuning);
	add_data(doc->data, tuning);
	return doc;
}
