// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/skid.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "core/time.h"

#define Z_95 1.96

enum { FEW_SAMPLES = 100, LISTED_LANDINGS = 3 };

/* Wilson's interval, which also holds for a share near 0 or 1: its farther end. */
double tg_sampling_error(int64_t part, int64_t total)
{
	const double z = Z_95, n = (double)total, share = (double)part / n;
	double scale = 1 + z * z / n;
	double center = (share + z * z / (2 * n)) / scale;

	return fabs(center - share) +
	       z * sqrt(share * (1 - share) / n + z * z / (4 * n * n)) / scale;
}

static double share_of(const struct tg_blame *blame, int64_t samples)
{
	return (double)samples / (double)blame->total;
}

static struct tg_label percent(const struct tg_blame *blame, int64_t samples)
{
	return tg_percent(share_of(blame, samples));
}

static bool is_precise(const struct tg_skid_run *run)
{
	return run->profile->event == TG_SAMPLE_PRECISE;
}

/* Less is noise, and would crowd the screen. */
static bool is_notable(const struct tg_blame *blame, int64_t samples)
{
	return share_of(blame, samples) >= 0.005;
}

/* The difference of two counts has about their sum as its variance. */
static bool is_close(int64_t more, int64_t fewer)
{
	return (double)(more - fewer) < Z_95 * sqrt((double)(more + fewer));
}

static void add_verdict(struct tg_doc *doc, const struct tg_skid_run *run)
{
	const struct tg_blame *blame = run->blame;
	const struct tg_hot_instruction *first = blame->instructions;
	bool doubtful = blame->total < FEW_SAMPLES || !first->text ||
			2 * (first->ambiguous + first->unresolved) > first->blamed;
	TG_FREE char *text =
		first->text ?
			tg_format("`%s` in %s", first->text->text, first->routine->name) :
			tg_format("Code that could not be decoded, in %s,", first->routine->name);

	if (is_precise(run) || !first->text)
		tg_concat(&text, " has the most samples: %s of %" PRId64 ".",
			  percent(blame, first->blamed).text, blame->total);
	else
		tg_concat(&text,
			  " cost the most: an estimated %s of %" PRId64
			  " sample%s, where an uncorrected profile shows %s.",
			  percent(blame, first->blamed).text, blame->total, tg_plural(blame->total),
			  percent(blame, first->samples).text);
	if (first->fused)
		tg_concat(
			&text,
			" The two run fused, as one: %s of the samples landed on the first, and %s on the jump.",
			percent(blame, first->halves[0].samples).text,
			percent(blame, first->halves[1].samples).text);
	if (blame->total < FEW_SAMPLES)
		tg_concat(&text, " That is too few to trust: run longer, or lower --period.");
	else if (doubtful && first->text)
		tg_concat(&text, " Most of that blame is uncertain.");
	else if (blame->instruction_count > 1 && is_close(first->blamed, first[1].blamed))
		tg_concat(&text, " The next is within sampling error of it.");
	tg_doc_verdict(doc, doubtful ? TG_TONE_DOUBT : TG_TONE_NEUTRAL, text);
	tg_doc_mark_code(doc);
}

static enum tg_rank rank_of(size_t index)
{
	return index < 2 ? TG_RANK_ESSENTIAL :
	       index < 4 ? TG_RANK_HIGH :
	       index < 6 ? TG_RANK_MEDIUM :
	       index < 8 ? TG_RANK_LOW :
			   TG_RANK_SPARE;
}

static char *name_place(const struct tg_routine *routine, uint64_t place)
{
	if (!tg_place_address(place))
		return tg_strdup(routine->name);
	return tg_format("0x%" PRIx64 " in %s", tg_place_address(place), routine->name);
}

static void note_landing(struct tg_doc *doc, const struct tg_landing *landing)
{
	static const char *const crossings[] = {
		[TG_STEP_NEXT] = "next",
		[TG_STEP_JUMP] = "after the jump",
		[TG_STEP_CALL] = "after the call",
		[TG_STEP_RETURN] = "after the return",
	};
	TG_FREE char *place = name_place(landing->routine, landing->place);
	TG_FREE char *doubt =
		landing->ambiguous ?
			tg_format("; %" PRId64 " are a guess, as other code also leads there",
				  landing->ambiguous) :
			NULL;

	tg_doc_note(doc, "%" PRId64 " landed %s, at %s%s", landing->samples,
		    crossings[landing->step], place, doubt ? doubt : "");
}

/* The blame is the pair's: no sample can tell which of the two took the time. */
static void add_half(struct tg_doc *doc, const struct tg_half *half)
{
	tg_doc_row(doc);
	tg_doc_count(doc, half->samples);
	tg_doc_cell(doc, "%s", "");
	tg_doc_cell(doc, "%s", "");
	tg_doc_cell(doc, "of which on %s", half->text->text);
}

static void add_instruction(struct tg_doc *doc, const struct tg_blame *blame,
			    const struct tg_hot_instruction *hot)
{
	TG_FREE char *place = name_place(hot->routine, hot->place);

	tg_doc_row(doc);
	tg_doc_count(doc, hot->samples);
	tg_doc_count(doc, hot->blamed);
	tg_doc_number(doc, share_of(blame, hot->blamed), "%s", percent(blame, hot->blamed).text);
	tg_doc_cell(doc, "%s%s", hot->text ? hot->text->text : "(not decoded)",
		    hot->fused ? " (fused)" : "");
	if (hot->file)
		tg_doc_note(doc, "%s, %s:%d", place, basename(hot->file->text), hot->line);
	else
		tg_doc_note(doc, "%s", place);

	for (size_t i = 0; i < hot->landing_count && i < LISTED_LANDINGS; i++) {
		const struct tg_landing *landing = &hot->landings[i];

		if (is_notable(blame, landing->step == TG_STEP_NEXT ? landing->ambiguous :
								      landing->samples))
			note_landing(doc, landing);
	}
	if (hot->text && is_notable(blame, hot->unresolved))
		tg_doc_note(doc, "%" PRId64 " stay here, as what ran before is not known",
			    hot->unresolved);
	for (int i = 0; hot->fused && i < 2; i++)
		add_half(doc, &hot->halves[i]);
}

static void add_instructions(struct tg_doc *doc, const struct tg_skid_run *run)
{
	static const struct tg_column columns[] = {
		{ "raw", true }, { "blamed", true }, { "share", true }, { "instruction" }
	};
	const struct tg_blame *blame = run->blame;
	size_t listed = run->top < blame->instruction_count ? run->top : blame->instruction_count;
	const struct tg_hot_instruction *decoy = blame->instructions;

	for (size_t i = 0; i < blame->instruction_count; i++)
		if (blame->instructions[i].samples > decoy->samples)
			decoy = &blame->instructions[i];

	doc->rank = TG_RANK_ESSENTIAL;
	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < blame->instruction_count; i++) {
		const struct tg_hot_instruction *hot = &blame->instructions[i];

		/* The one that an uncorrected profile puts first is always worth seeing. */
		if (hot != decoy && i >= listed)
			continue;
		doc->rank = hot == decoy				  ? TG_RANK_ESSENTIAL :
			    is_notable(blame, hot->blamed + hot->samples) ? rank_of(i) :
									    TG_RANK_VERBOSE;
		add_instruction(doc, blame, hot);
	}
}

static void add_share(struct tg_doc *doc, const struct tg_blame *blame, int64_t samples)
{
	double error = tg_sampling_error(samples, blame->total);

	tg_doc_number(doc, share_of(blame, samples), "%s", percent(blame, samples).text);
	tg_doc_number(doc, error, "%.1f", ceil(1000 * error) / 10);
}

static bool is_hot(const struct tg_blame *blame, const struct tg_hot_function *function)
{
	return is_notable(blame, function->blamed) || is_notable(blame, function->samples) ||
	       is_notable(blame, function->blamed_further);
}

static bool upsets_ranking(const struct tg_blame *blame, const struct tg_hot_function *function)
{
	return function->could_pass && is_hot(blame, function) &&
	       is_hot(blame, function->could_pass);
}

static void note_rivals(struct tg_doc *doc, const struct tg_blame *blame,
			const struct tg_hot_function *function)
{
	const struct tg_hot_function *rival = function->could_pass;

	if (upsets_ranking(blame, function))
		tg_doc_note(doc, "skid could change the ranking: %s, this is above %s",
			    function->samples > rival->samples ? "uncorrected" : "at a skid of two",
			    rival->routine->name);
	else if (function > blame->functions && is_notable(blame, function->blamed) &&
		 is_close(function[-1].blamed, function->blamed))
		tg_doc_note(doc, "within sampling error of the one above");
}

static void add_functions(struct tg_doc *doc, const struct tg_skid_run *run)
{
	static const struct tg_column columns[] = {
		{ "raw", true }, { "+-", true }, { "corrected", true },
		{ "+-", true },	 { "function" },
	};
	const struct tg_blame *blame = run->blame;

	doc->rank = TG_RANK_ESSENTIAL;
	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < blame->function_count; i++) {
		const struct tg_hot_function *function = &blame->functions[i];

		/* One that might belong in the table is listed too. */
		if (i >= run->top && !(upsets_ranking(blame, function) &&
				       function->could_pass < blame->functions + run->top))
			continue;

		doc->rank = !i || is_hot(blame, function) ? rank_of(i) : TG_RANK_VERBOSE;
		if (function->could_pass == blame->functions)
			doc->rank = TG_RANK_ESSENTIAL;
		tg_doc_row(doc);
		add_share(doc, blame, function->samples);
		add_share(doc, blame, function->blamed);
		tg_doc_cell(doc, "%s", function->routine->name);
		note_rivals(doc, blame, function);
	}
}

static void add_event(struct tg_doc *doc, const struct tg_skid_run *run)
{
	const struct tg_profile *profile = run->profile;
	TG_FREE char *event =
		profile->event == TG_SAMPLE_CPU_CLOCK ?
			tg_format("cpu-clock, every %s", tg_duration(profile->period).text) :
			tg_format("%scycles, every %" PRId64, is_precise(run) ? "precise " : "",
				  profile->period);

	tg_doc_fact(doc, "Event", "%s", event);
	tg_doc_fact(doc, "Time", "%s user; %s system, which is not sampled",
		    tg_duration(run->user_ns).text, tg_duration(run->system_ns).text);
	if (run->system_ns > run->user_ns)
		tg_doc_fact(
			doc, "Caution", "%s",
			"most time went in the kernel. A sample that waited for a page fault lands on "
			"the faulting instruction itself, which the correction then misses");
}

static void add_method(struct tg_doc *doc, const struct tg_skid_run *run)
{
	static const char *const methods[] = {
		[TG_SAMPLE_PRECISE] = "none, as precise samples do not skid",
		[TG_SAMPLE_CYCLES] = "an estimate: each sample goes back one instruction, but a "
				     "counter can skid by many; --event cpu-clock skids less",
		[TG_SAMPLE_CPU_CLOCK] =
			"an estimate: each sample goes back one instruction, though "
			"some skid by two",
	};
	const struct tg_blame *blame = run->blame;

	tg_doc_fact(doc, "Correction", "%s", methods[run->profile->event]);
	if (is_notable(blame, blame->ambiguous + blame->unresolved))
		tg_doc_fact(doc, "Uncertain",
			    "what ran before is a guess for %s of the samples, and unknown for %s",
			    percent(blame, blame->ambiguous).text,
			    percent(blame, blame->unresolved).text);
	doc->rank = TG_RANK_HIGH;
	tg_doc_fact(doc, "Error", "+- is sampling error, in points, at 95 %% confidence");
	if (blame->fusion)
		tg_doc_fact(doc, "Fusion", "by the rules of %s", blame->fusion);
	else
		tg_doc_fact(doc, "Fusion", "no rules for this processor, so no pairs are shown");
}

/*
 * The kernel pauses an event after so many samples since the last tick. Where the tick is stopped,
 * every rate gets there: see __perf_event_account_interrupt().
 */
static void add_throttling(struct tg_doc *doc, const struct tg_skid_run *run)
{
	const struct tg_profile *profile = run->profile;
	double rate = (double)run->blame->total * TG_SECOND / (double)(run->user_ns + 1);
	TG_FREE char *paused = tg_format("the kernel paused sampling %" PRId64 " time%s",
					 profile->throttles, tg_plural(profile->throttles));

	if (profile->max_rate == TG_UNKNOWN)
		tg_doc_fact(doc, "Warning", "%s: the rate is too high, or the tick was stopped",
			    paused);
	else if (2 * rate > (double)profile->max_rate)
		tg_doc_fact(doc, "Warning",
			    "%s; raise --period or kernel.perf_event_max_sample_rate", paused);
	else
		tg_doc_fact(
			doc, "Note",
			"%s until the next tick, as it does at any period on a CPU whose tick is stopped",
			paused);
}

static void add_warnings(struct tg_doc *doc, const struct tg_skid_run *run)
{
	const struct tg_profile *profile = run->profile;

	doc->rank = TG_RANK_ESSENTIAL;
	if (run->exit_status)
		tg_doc_fact(doc, "Warning", "the command ended with status %d", run->exit_status);
	if (profile->lost_records)
		tg_doc_fact(doc, "Warning", "%" PRId64 " records were lost; raise --period",
			    profile->lost_records);
	if (profile->throttles)
		add_throttling(doc, run);
	for (size_t i = 0; i < run->warning_count; i++) {
		doc->rank = rank_of(i);
		tg_doc_fact(doc, "Not decoded", "%s", run->warnings[i]);
	}
}

struct tg_doc *tg_skid_build(const struct tg_skid_run *run)
{
	struct tg_doc *doc = tg_doc_create("Profile of %s", run->command);

	if (run->blame->total) {
		add_verdict(doc, run);
		add_instructions(doc, run);
		add_functions(doc, run);
		doc->rank = TG_RANK_ESSENTIAL;
		add_event(doc, run);
		add_method(doc, run);
	} else {
		tg_doc_verdict(doc, TG_TONE_DOUBT,
			       "There are no samples: the command spent too little time in user "
			       "mode, or is set-user-ID. Run it longer, or lower --period.");
		add_event(doc, run);
	}
	add_warnings(doc, run);
	tg_skid_add_data(doc, run);
	return doc;
}
