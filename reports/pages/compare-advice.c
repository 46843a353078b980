// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/compare-advice.h"

#include <string.h>

#include "reports/cures/cure.h"
#include "reports/pages/wording.h"

static const struct {
	enum tg_doubt doubt;
	const char *text;
} caveats[] = {
	{ TG_DOUBT_NO_TIME,
	  "There is no ledger without a time for both: include the line 'seconds time elapsed', or count -e duration_time." },
	{ TG_DOUBT_NO_ELAPSED,
	  "Without the elapsed time of both, this compares time on the CPU and "
	  "cannot see waiting. With -x or -j, count -e duration_time too." },
	{ TG_DOUBT_NO_CPU_TIME,
	  "Without the task's own time on the CPU (task-clock) in both, a sleep "
	  "looks like a slow clock, and the split assumes that it never slept." },
	{ TG_DOUBT_PARALLEL,
	  "Several threads ran at once, and the counters are their sum. The split "
	  "assumes that they shared the work evenly." },
	{ TG_DOUBT_USER_ONLY,
	  "Only user-mode cycles were counted, so more time in the kernel would "
	  "look like a lower frequency." },
	{ TG_DOUBT_KERNEL_INSIDE,
	  "Time in the kernel changed too. The counters include the kernel's work, "
	  "so it is part of instructions and cycles here; count with :u to "
	  "set it apart." },
	{ TG_DOUBT_MIXED_MODES,
	  "One run counted in other modes (:u, :k) than the other, which makes "
	  "a difference by itself." },
	{ TG_DOUBT_MULTIPLEXED, "Some counters ran for only part of the time, so their values are "
				"estimates. Count fewer at once." },
	{ TG_DOUBT_OTHER_TASKS, "The counters cover more than this task on this CPU, so the ledger "
				"does not use them." },
	{ TG_DOUBT_OTHER_LIFE,
	  "The accounts are of COMMAND's busiest task. The time before its start and "
	  "after its end counts as unexplained." },
	{ TG_DOUBT_UNKNOWN_TIME, "A trace does not show what happened for part of its time, which "
				 "counts as unexplained." },
	{ TG_DOUBT_MIXED_TRACING,
	  "The runs were traced in different ways, which changes kernel time "
	  "by itself." },
	{ TG_DOUBT_EVENTS_ONLY, "With no markers and no function tracer, kernel time is only what "
				"the traced events show." },
	{ TG_DOUBT_UNBOUNDED,
	  "A trace's run time is from the target's first record to its last; if that is not the run, give --runtime A,B." },
	{ TG_DOUBT_OTHER_WINDOWS,
	  "Another place fits the run time about as well; `tracegap report --runtime` lists them." },
	{ TG_DOUBT_OTHER_TARGET, "The two targets have different names; choose with --comm." },
};

json_t *tg_compare_caveats(const struct tg_comparison *comparison)
{
	json_t *list = json_array();

	for (size_t i = 0; i < ARRAY_SIZE(caveats); i++)
		if (comparison->doubts & caveats[i].doubt)
			json_array_append_new(list, json_string(caveats[i].text));
	return list;
}

static bool is_off_cpu(enum tg_kind kind)
{
	return kind == TG_KIND_TASK || kind == TG_KIND_THROTTLE || kind == TG_KIND_WAKEUP ||
	       kind == TG_KIND_WORK;
}

const struct tg_cause *tg_leading_cause(const struct tg_comparison *comparison)
{
	enum tg_ledger_line account = comparison->verdict;
	int slow = tg_slower(comparison);

	if (account == TG_ACCOUNT_UNEXPLAINED && comparison->untimed)
		return comparison->untimed->cause[slow];
	if (account != TG_ACCOUNT_KERNEL && account != TG_ACCOUNT_OFF_CPU)
		return NULL;
	for (size_t i = 0; i < comparison->cause_count; i++) {
		const struct tg_cause_change *change = &comparison->causes[i];
		int64_t extra = slow ? change->extra_time : -change->extra_time;

		/* A small one would be a bystander: no cause covers a sleep. */
		if (extra > llabs(comparison->ledger[account]) / 4 &&
		    is_off_cpu(change->cause[slow]->kind) == (account == TG_ACCOUNT_OFF_CPU))
			return change->cause[slow];
	}
	return NULL;
}

static struct tg_experiment experiment(const char *text, char *command)
{
	return (struct tg_experiment){ tg_strdup(text), command };
}

static char *subcommand(const struct tg_comparison *comparison, const char *name)
{
	const struct tg_result *result = comparison->runs[tg_slower(comparison)].result;

	return result ? tg_format("tracegap %s -c %d", name, result->cpu) :
			tg_format("tracegap %s -c CPU", name);
}

static char *rerun(const struct tg_comparison *comparison, const struct tg_compare_words *words,
		   const char *factor)
{
	const struct tg_analysis *analysis = comparison->runs[0].analysis;
	const struct tg_recording *recording = analysis ? analysis->input->recording : NULL;
	TG_FREE char *flags = tg_run_flags(recording);
	char *command = subcommand(comparison, "record");

	/* With a fixed layout, the stack is what is left to move. */
	if (factor && strcmp(factor, "aslr") == 0 && recording && recording->no_aslr)
		factor = "env-size";
	tg_concat(&command, "%s --repeat 30%s%s -- %s", flags, factor ? " --vary " : "",
		  factor ?: "", words->command ?: "COMMAND");
	return command;
}

static struct tg_experiment try_suspect(const struct tg_comparison *comparison,
					const struct tg_compare_words *words)
{
	const struct tg_costly_event *suspect = comparison->suspect;

	if (!suspect)
		return experiment("Count likely events with -e (cache-misses, branch-misses, "
				  "machine_clears.memory_ordering), and see whether the spread "
				  "follows the memory layout:",
				  rerun(comparison, words, "aslr"));
	if (!suspect->factor)
		return experiment(suspect->advice, NULL);
	return (struct tg_experiment){
		tg_format("Rerun with one thing changed, which alone can convict. %s",
			  suspect->advice),
		rerun(comparison, words, suspect->factor)
	};
}

static struct tg_experiment remove_cause(const struct tg_comparison *comparison,
					 const struct tg_compare_words *words)
{
	const struct tg_side *slow = &comparison->runs[tg_slower(comparison)];
	const struct tg_cause *cause = tg_leading_cause(comparison);
	struct tg_cure cure;

	if (!slow->result)
		return experiment("Trace it, to see what took the time:",
				  rerun(comparison, words, NULL));
	if (!cause)
		return experiment(comparison->verdict == TG_ACCOUNT_KERNEL ?
					  "No one cause stands out; `tracegap report` gives a cure "
					  "for each." :
					  "Find what the program waited for; `tracegap report` "
					  "lists its syscalls and what preempted it.",
				  NULL);

	bool found = tg_cure_find(slow->analysis, slow->result, cause, &cure);
	struct tg_experiment next = {
		found ? tg_format("Try that cause's cure, and run again: %s%s", cure.text,
				  cure.command ? ":" : ".") :
			tg_strdup(
				"That cause has no cure of its own: `tracegap report -v` says what it is."),
		tg_take(cure.command),
		tg_take(cure.risk),
	};

	tg_cure_deinit(&cure);
	return next;
}

static struct tg_experiment measure_more(const struct tg_comparison *comparison,
					 const struct tg_compare_words *words)
{
	const struct tg_recording *recording =
		comparison->runs[0].result ? comparison->runs[0].analysis->input->recording : NULL;

	if (tg_leading_cause(comparison))
		return remove_cause(comparison, words);
	if (words->judges && comparison->judgement == TG_JUDGED_REGRESSION)
		return experiment("One run of each can differ by chance. Make sure with many, then "
				  "find the code with `tracegap skid`:",
				  tg_strdup("tracegap compare --run 'COMMAND A' 'COMMAND B'"));
	/* Recording again would bring no counters that this recording did not. */
	if (recording && comparison->ledger[TG_ACCOUNT_CPI] == TG_UNKNOWN)
		return experiment("Without counts of cycles and instructions for this time, test a "
				  "guess instead, such as the memory layout:",
				  rerun(comparison, words, "aslr"));
	return experiment("Measure what is missing, with a trace and counters of the same runs:",
			  rerun(comparison, words, NULL));
}

struct tg_experiment tg_next_experiment(const struct tg_comparison *comparison,
					const struct tg_compare_words *words)
{
	if (words->advice)
		return experiment(words->advice, NULL);
	switch (comparison->verdict) {
	case TG_ACCOUNT_KERNEL:
	case TG_ACCOUNT_OFF_CPU:
		return remove_cause(comparison, words);
	case TG_ACCOUNT_HALTED:
		return experiment("The clock halts while it changes speed, and while a hypervisor "
				  "has the CPU. Turn turbo off and run again; this says how:",
				  subcommand(comparison, "doctor"));
	case TG_ACCOUNT_FREQUENCY:
		return experiment(
			"Fix the frequency below the nominal one, with turbo off, and run "
			"again; this says how:",
			subcommand(comparison, "doctor"));
	case TG_ACCOUNT_INSTRUCTIONS:
		return experiment(
			"The runs did different work. Give both the same input and seeds, "
			"and see whether addresses steer it, as in a hash table:",
			rerun(comparison, words, "aslr"));
	case TG_ACCOUNT_CPI:
		return try_suspect(comparison, words);
	case TG_ACCOUNT_UNEXPLAINED:
		return measure_more(comparison, words);
	default:
		return (struct tg_experiment){};
	}
}

void tg_experiment_deinit(struct tg_experiment *experiment)
{
	free(experiment->text);
	free(experiment->command);
	free(experiment->risk);
}
