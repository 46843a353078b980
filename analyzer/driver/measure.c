#include "analyzer/driver/measure.h"

#include "analyzer/account/transitions.h"
#include "analyzer/compare/compare.h"
#include "analyzer/driver/regions.h"

/* Fails for a region whose thread left the traced CPUs, which is no reason to refuse a report. */
static struct tg_error *compare_extremes(struct tg_source *source,
					 struct tg_measurements *measurements)
{
	const struct tg_region_group *group = measurements->groups;
	const size_t indexes[2] = { group->fastest, group->slowest };
	struct tg_side sides[2];

	for (int side = 0; side < 2; side++) {
		struct tg_query query = TG_QUERY_DEFAULT;

		tg_query_region(&query, &source->input.recording->regions[indexes[side]]);
		TG_TRY(tg_analyze(source, &query, &measurements->extremes[side]));
		sides[side] = tg_side_of(group->name, measurements->extremes[side], false);
	}
	return tg_compare(sides[0], sides[1], &measurements->comparison);
}

struct tg_error *tg_measure(struct tg_source *source, const struct tg_analysis *analysis,
			    bool whole, const struct tg_region *selected,
			    struct tg_measurements **ret)
{
	TG_AUTO(tg_measurements) *measurements = tg_alloc(1, sizeof(*measurements));
	const struct tg_recording *recording = source->input.recording;

	measurements->analysis = analysis;
	measurements->selected = selected;
	if (recording)
		measurements->groups = tg_group_regions(recording, &measurements->group_count);
	if (whole && measurements->groups && measurements->groups->spread.count > 1)
		tg_error_destroy(compare_extremes(source, measurements));
	if (whole && recording && !source->input.trim) {
		measurements->transitions =
			tg_alloc(analysis->result_count, sizeof(*measurements->transitions));
		TG_TRY(tg_count_transitions(source, analysis, measurements->transitions));
	}
	*ret = tg_take(measurements);
	return NULL;
}

void tg_measurements_destroy(struct tg_measurements *measurements)
{
	tg_comparison_cleanup(&measurements->comparison);
	tg_analysis_cleanup(&measurements->extremes[0]);
	tg_analysis_cleanup(&measurements->extremes[1]);
	free(measurements->transitions);
	free(measurements->groups);
	free(measurements);
}
