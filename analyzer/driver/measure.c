// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/driver/measure.h"

#include "analyzer/compare/compare.h"
#include "analyzer/driver/regions.h"

static void compare_extremes(struct tg_measurements *measurements)
{
	const struct tg_analysis *whole = measurements->analysis;
	struct tg_side sides[2];

	for (int side = 0; side < 2; side++) {
		measurements->extremes[side] =
			(struct tg_analysis){ whole->input, .target = whole->extremes[side] };
		sides[side] = tg_side_of(measurements->groups->name, &measurements->extremes[side],
					 false);
	}
	/* That they cannot be compared is no reason to refuse a report. */
	tg_error_destroy(tg_compare(sides[0], sides[1], &measurements->comparison));
}

static int64_t count_kind(const struct tg_result *result, enum tg_kind kind)
{
	int64_t count = 0;

	for (size_t i = 0; i < result->cause_count; i++)
		if (result->causes[i].kind == kind)
			count += result->causes[i].count;
	return count;
}

static struct tg_transitions count_transitions(const struct tg_analysis *analysis,
					       const struct tg_result *result)
{
	struct tg_transitions counts = { result->interrupts, count_kind(result, TG_KIND_FAULT),
					 count_kind(result, TG_KIND_SYSCALL) };

	for (size_t i = 0; i < analysis->cpu_count; i++)
		if (analysis->cpus[i].cpu == result->cpu)
			counts.cpu_interrupts = analysis->cpus[i].interrupts;
	return counts;
}

struct tg_measurements *tg_measure(const struct tg_analysis *analysis, bool whole,
				   const struct tg_region *selected)
{
	struct tg_measurements *measurements = tg_alloc(1, sizeof(*measurements));
	const struct tg_recording *recording = analysis->input->recording;

	measurements->analysis = analysis;
	measurements->selected = selected;
	if (recording)
		measurements->groups = tg_group_regions(recording, &measurements->group_count);
	if (analysis->extremes[0] && analysis->extremes[1])
		compare_extremes(measurements);
	if (whole && recording && !analysis->input->trim) {
		measurements->transitions =
			tg_alloc(analysis->stored_results, sizeof(*measurements->transitions));
		for (size_t i = 0; i < analysis->stored_results; i++)
			measurements->transitions[i] =
				count_transitions(analysis, &analysis->results[i]);
	}
	return measurements;
}

void tg_measurements_destroy(struct tg_measurements *measurements)
{
	tg_comparison_cleanup(&measurements->comparison);
	free(measurements->transitions);
	free(measurements->groups);
	free(measurements);
}
