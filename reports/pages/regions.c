// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>
#include <math.h>

#include "reports/pages/compare.h"
#include "reports/pages/measurements.h"
#include "reports/pages/wording.h"

enum { SHOWN_GROUPS = 3, SPARE_GROUPS = 10 };

json_t *tg_spread_data(const struct tg_spread *spread)
{
	return TG_JSON_OBJECT({ "count", json_integer((json_int_t)spread->count) },
			      { "min_ns", json_integer(llround(spread->min)) },
			      { "median_ns", json_integer(llround(spread->median)) },
			      { "mean_ns", json_integer(llround(spread->mean)) },
			      { "stddev_ns", json_integer(llround(spread->deviation)) },
			      { "max_ns", json_integer(llround(spread->max)) });
}

static void add_groups(struct tg_doc *doc, const struct tg_recording *recording,
		       const struct tg_measurements *measurements)
{
	static const struct tg_column columns[] = { { "count", true },	{ "fastest", true },
						    { "median", true }, { "slowest", true },
						    { "number", true }, { "region" } };

	doc->rank = measurements->selected ? TG_RANK_LOW : TG_RANK_ESSENTIAL;
	tg_doc_table(doc, NULL, columns, ARRAY_SIZE(columns));
	tg_doc_table_total(doc, measurements->group_count, "name");
	for (size_t i = 0; i < measurements->group_count; i++) {
		const struct tg_region_group *group = &measurements->groups[i];

		if (i >= SHOWN_GROUPS)
			doc->rank = i < SPARE_GROUPS ? TG_RANK_SPARE : TG_RANK_VERBOSE;
		tg_doc_row(doc);
		tg_doc_count(doc, (int64_t)group->spread.count);
		tg_doc_duration(doc, llround(group->spread.min));
		tg_doc_duration(doc, llround(group->spread.median));
		tg_doc_duration(doc, llround(group->spread.max));
		tg_doc_count(doc, (int64_t)group->slowest + 1);
		tg_doc_cell(doc, "%s", group->name);
	}
	doc->rank = TG_RANK_ESSENTIAL;
	if (recording->dropped_regions)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH,
			   "%" PRId64 " more regions were not kept: a recording holds the first %d "
			   "that end within it, and of later ones only the slowest.",
			   recording->dropped_regions, TG_FIRST_REGIONS);
}

static json_t *add_comparison(struct tg_doc *doc, const struct tg_measurements *measurements)
{
	const struct tg_region_group *group = measurements->groups;
	TG_FREE char *slowest = tg_format("the slowest '%s'", group->name);
	struct tg_compare_words words = { .extremes = true, .names = { "the fastest", slowest } };
	TG_FREE char *verdict = tg_compare_verdict(measurements->comparison, &words);

	doc->rank = TG_RANK_ESSENTIAL;
	tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "%s --region %zu reports on it alone.", verdict,
		   group->slowest + 1);

	/* The rest of the report has first call on the screen. */
	size_t first = doc->block_count;

	tg_compare_add_evidence(doc, measurements->comparison, &words);
	for (size_t i = first; i < doc->block_count; i++)
		doc->blocks[i].standing.rank = TG_RANK_VERBOSE;
	return tg_compare_data(measurements->comparison, &words);
}

static json_t *region_data(const struct tg_recording *recording, size_t index)
{
	const struct tg_region *region = &recording->regions[index];

	return TG_JSON_OBJECT({ "number", json_integer((json_int_t)index + 1) },
			      { "name", tg_json_text(region->name) },
			      { "pid", tg_json_id(region->pid) },
			      { "start_ns", tg_json_integer(region->start_ns) },
			      { "end_ns", tg_json_integer(region->end_ns) },
			      { "duration_ns", tg_json_integer(tg_region_duration(region)) });
}

static json_t *region_item(const struct tg_long_list *list, size_t index)
{
	return region_data(list->context, index);
}

static json_t *groups_data(const struct tg_measurements *measurements)
{
	json_t *list = json_array();

	for (size_t i = 0; i < measurements->group_count; i++) {
		const struct tg_region_group *group = &measurements->groups[i];
		json_t *data =
			TG_JSON_OBJECT({ "name", tg_json_text(group->name) },
				       { "fastest", json_integer((json_int_t)group->fastest + 1) },
				       { "slowest", json_integer((json_int_t)group->slowest + 1) });

		json_object_update_new(data, tg_spread_data(&group->spread));
		json_array_append_new(list, data);
	}
	return list;
}

static void add_regions(struct tg_doc *doc, const struct tg_recording *recording,
			const struct tg_measurements *measurements)
{
	const struct tg_region *selected = measurements->selected;
	size_t index = selected ? (size_t)(selected - recording->regions) : 0;

	doc->rank = TG_RANK_ESSENTIAL;
	if (selected)
		tg_doc_add(doc, TG_BLOCK_PARAGRAPH, "The window is region %zu of %zu, '%s'.",
			   index + 1, recording->region_count, selected->name);
	add_groups(doc, recording, measurements);

	json_t *comparison =
		measurements->comparison ? add_comparison(doc, measurements) : json_null();

	json_object_set_new(
		doc->data, "region_summary",
		TG_JSON_OBJECT({ "names", groups_data(measurements) },
			       { "dropped", tg_json_integer(recording->dropped_regions) },
			       { "selected",
				 selected ? region_data(recording, index) : json_null() },
			       { "comparison", comparison }));
	*tg_append(doc->long_lists, doc->long_list_count) =
		(struct tg_long_list){ "regions", recording->region_count, region_item, recording };
}

void tg_report_measurements(struct tg_doc *doc, const struct tg_measurements *measurements,
			    const struct tg_result *result)
{
	const struct tg_analysis *analysis = measurements->analysis;
	const struct tg_recording *recording = analysis->input->recording;

	/* Regions belong to no one CPU, so of several documents the first and the target's have
	 * them. */
	if ((result == analysis->results || result == analysis->target) && recording &&
	    (recording->region_count || recording->dropped_regions))
		add_regions(doc, recording, measurements);
	for (size_t i = 0; measurements->transitions && i < analysis->result_count; i++)
		if (analysis->results[i].cpu == result->cpu &&
		    analysis->results[i].pid == result->pid)
			tg_report_counters(doc, recording, result, &measurements->transitions[i]);
}
