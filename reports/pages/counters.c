// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "reports/pages/measurements.h"

/* What follows from the counters: NAN or TG_UNKNOWN where one is missing. */
struct figures {
	double ghz, ipc;
	int64_t halted, smis, corrected_instructions;
};

static double number(const struct tg_counters *counters, const char *name, enum tg_mode mode)
{
	int64_t value = tg_counters_get(counters, name, mode);

	return value == TG_UNKNOWN ? NAN : (double)value;
}

static double ratio(double a, double b)
{
	return b > 0 ? a / b : NAN;
}

/* Reference cycles tick with the TSC, except while the clock is halted. */
static int64_t halted_time(const struct tg_counters *counters)
{
	double running = ratio(number(counters, TG_REF_CYCLES, TG_MODE_ALL),
			       number(counters, TG_TSC, TG_MODE_ALL));
	double time = number(counters, TG_TASK_CLOCK, TG_MODE_ALL);

	/* On some CPUs the two have different rates. A whole CPU also halts when it is idle. */
	if (!(running > 0.5 && running < 1.01) || isnan(time))
		return TG_UNKNOWN;
	return llround(time * fmax(0, 1 - running));
}

/*
 * x86 retires one more instruction in user mode for each interrupt and page fault (Weaver,
 * Terpstra and Moore, "Non-determinism and overcount on modern hardware performance counter
 * implementations"). The trace shows only the target's interrupts, so it must be all that ran.
 */
static int64_t corrected_instructions(const struct tg_recording *recording,
				      const struct tg_result *result, int64_t interrupts)
{
	const struct tg_counters *counters = &recording->counters;
	const struct tg_counter *counter = tg_counters_find(counters, TG_INSTRUCTIONS);
	int64_t faults = tg_counters_get(counters, TG_FAULTS, TG_MODE_USER);

	if (!recording->arch || strcmp(recording->arch, "x86_64") != 0 || !counter ||
	    counter->coverage < 1 || faults == TG_UNKNOWN ||
	    result->evidence == TG_EVIDENCE_LOSSY ||
	    counter->value[TG_MODE_USER] < faults + interrupts ||
	    !tg_counters_cover(counters, result))
		return TG_UNKNOWN;
	return counter->value[TG_MODE_USER] - faults - interrupts;
}

/* covered says that a task of the program ran all the time for which they counted. */
static struct figures work_out(const struct tg_counters *counters, bool covered)
{
	double cycles = number(counters, TG_CYCLES, TG_MODE_ALL);
	double user_ipc = ratio(number(counters, TG_INSTRUCTIONS, TG_MODE_USER),
				number(counters, TG_CYCLES, TG_MODE_USER));
	int64_t halted = halted_time(counters);
	double running = number(counters, TG_TASK_CLOCK, TG_MODE_ALL) -
			 (halted == TG_UNKNOWN ? 0 : (double)halted);

	/* A whole CPU's clock runs on while it idles. */
	if (counters->system_wide && halted == TG_UNKNOWN && !covered)
		running = NAN;
	return (struct figures){
		.ghz = ratio(cycles, running),
		.ipc = isnan(user_ipc) ?
			       ratio(number(counters, TG_INSTRUCTIONS, TG_MODE_ALL), cycles) :
			       user_ipc,
		.halted = halted,
		.smis = tg_counters_get(counters, TG_SMI, TG_MODE_ALL),
		.corrected_instructions = TG_UNKNOWN,
	};
}

static int64_t listed_interrupts(const struct tg_recording *recording, int cpu)
{
	for (size_t i = 0; i < recording->cpu_count; i++)
		if (recording->cpus[i].cpu == cpu)
			return recording->cpus[i].interrupts;
	return TG_UNKNOWN;
}

TG_PRINTF(2, 3) static void add_item(char **list, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	TG_FREE char *item = tg_vformat(format, args);
	va_end(args);
	tg_concat(list, "%s%s", *list ? ", " : "", item);
}

static void add_figures(struct tg_doc *doc, const struct tg_counters *counters,
			const struct figures *figures, enum tg_rank missing)
{
	TG_FREE char *list = NULL, *notes = NULL;

	if (!isnan(figures->ghz))
		add_item(&list, "%.3f GHz", figures->ghz);
	if (!isnan(figures->ipc))
		add_item(&list, "%.2f instructions per cycle", figures->ipc);
	if (figures->halted != TG_UNKNOWN)
		add_item(&list, "clock halted for %s", tg_duration(figures->halted).text);
	if (figures->smis != TG_UNKNOWN)
		add_item(&list, "%" PRId64 " SMI%s", figures->smis, tg_plural(figures->smis));
	/* No trace shows an SMI, so it qualifies the verdict. */
	doc->rank = figures->smis > 0 ? TG_RANK_ESSENTIAL : TG_RANK_HIGH;
	if (list)
		tg_doc_fact(doc, "Counters", "%s", list);

	doc->rank = missing;
	for (size_t i = 0; i < counters->note_count; i++)
		tg_concat(&notes, "%s%s", i ? " " : "", counters->notes[i]);
	if (notes)
		tg_doc_fact(doc, list ? "Missing" : "Counters", "%s", notes);
}

static void add_transitions(struct tg_doc *doc, const struct tg_transitions *transitions,
			    int64_t listed, const struct figures *figures)
{
	int64_t traced = transitions->cpu_interrupts;

	doc->rank = TG_RANK_LOW;
	tg_doc_fact(doc, "Entries",
		    "%" PRId64 " interrupt%s, %" PRId64 " fault%s and %" PRId64
		    " syscall%s from user mode",
		    transitions->interrupts, tg_plural(transitions->interrupts),
		    transitions->faults, tg_plural(transitions->faults), transitions->syscalls,
		    tg_plural(transitions->syscalls));
	if (figures->corrected_instructions != TG_UNKNOWN)
		tg_doc_fact(doc, "Retired",
			    "%" PRId64
			    " user instructions, after taking off x86's extra one for each "
			    "interrupt and fault",
			    figures->corrected_instructions);
	if (listed == TG_UNKNOWN)
		return;

	/* The file is read a little before and after the trace, so it may count a few more. */
	bool missed = listed > traced + traced / 4 + 8;

	doc->rank = missed ? TG_RANK_HIGH : TG_RANK_LOW;
	tg_doc_fact(doc, "Check",
		    "interrupts on the CPU: %" PRId64 " traced, %" PRId64 " in /proc/interrupts%s",
		    traced, listed, missed ? "; the trace may lack some" : "");
}

static void add_table(struct tg_doc *doc, const struct tg_counters *counters)
{
	static const struct tg_column columns[] = {
		{ "counter" }, { "total", true }, { "user", true }, { "kernel", true }
	};

	doc->rank = TG_RANK_SPARE;
	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	for (size_t i = 0; i < counters->count; i++) {
		const struct tg_counter *counter = &counters->items[i];

		if (tg_counter_is_time(counter->name))
			continue;
		tg_doc_row(doc);
		tg_doc_cell(doc, "%s", counter->name);
		for (enum tg_mode mode = 0; mode < TG_MODES; mode++) {
			if (counter->value[mode] == TG_UNKNOWN)
				tg_doc_cell(doc, "%s", "");
			else
				tg_doc_count(doc, counter->value[mode]);
		}
		if (counter->coverage < 1)
			tg_doc_note(doc, "an estimate from %s of the time",
				    tg_percent(counter->coverage).text);
	}
}

static json_t *counters_data(const struct tg_counters *counters, const struct figures *figures)
{
	json_t *events = json_array(), *notes = json_array();

	for (size_t i = 0; i < counters->count; i++) {
		const struct tg_counter *counter = &counters->items[i];

		json_array_append_new(
			events,
			TG_JSON_OBJECT({ "name", tg_json_text(counter->name) },
				       { "total", tg_json_integer(counter->value[TG_MODE_ALL]) },
				       { "user", tg_json_integer(counter->value[TG_MODE_USER]) },
				       { "kernel",
					 tg_json_integer(counter->value[TG_MODE_KERNEL]) },
				       { "coverage", json_real(counter->coverage) }));
	}
	for (size_t i = 0; i < counters->note_count; i++)
		json_array_append_new(notes, tg_json_text(counters->notes[i]));
	return TG_JSON_OBJECT({ "events", events }, { "frequency_ghz", tg_json_real(figures->ghz) },
			      { "ipc", tg_json_real(figures->ipc) },
			      { "halted_ns", tg_json_integer(figures->halted) },
			      { "smis", tg_json_integer(figures->smis) },
			      { "corrected_instructions",
				tg_json_integer(figures->corrected_instructions) },
			      { "notes", notes });
}

static void add_counters(struct tg_doc *doc, const struct tg_counters *counters,
			 const struct figures *figures, enum tg_rank missing)
{
	if (counters->count)
		add_table(doc, counters);
	add_figures(doc, counters, figures, missing);
	json_object_set_new(doc->data, "counters", counters_data(counters, figures));
}

void tg_report_bare_counters(struct tg_doc *doc, const struct tg_counters *counters)
{
	struct figures figures = work_out(counters, true);

	add_counters(doc, counters, &figures, TG_RANK_ESSENTIAL);
}

void tg_report_counters(struct tg_doc *doc, const struct tg_recording *recording,
			const struct tg_result *result, const struct tg_transitions *transitions)
{
	const struct tg_counters *counters = &recording->counters;
	struct figures figures = work_out(counters, tg_counters_cover(counters, result));
	int64_t listed = listed_interrupts(recording, result->cpu);

	figures.corrected_instructions =
		corrected_instructions(recording, result, transitions->interrupts);
	/* Counters are the next place to look only if the trace has no suspect. */
	add_counters(doc, counters, &figures,
		     tg_result_size(result, TG_UNKNOWN) == TG_SIZE_SIGNIFICANT ? TG_RANK_LOW :
										 TG_RANK_ESSENTIAL);
	add_transitions(doc, transitions, listed, &figures);
	json_object_set_new(
		doc->data, "transitions",
		TG_JSON_OBJECT({ "interrupts", tg_json_integer(transitions->interrupts) },
			       { "faults", tg_json_integer(transitions->faults) },
			       { "syscalls", tg_json_integer(transitions->syscalls) },
			       { "cpu_interrupts", tg_json_integer(transitions->cpu_interrupts) },
			       { "proc_interrupts", tg_json_integer(listed) }));
}
