// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/report.h"

#include "analyzer/compare/outliers.h"
#include "analyzer/driver/measure.h"
#include "capture/host/sites.h"
#include "commands/writable.h"
#include "reports/pages/report.h"

static char *reproducing_command(const struct tg_reporting *reporting)
{
	TG_FREE char *selection = tg_selection_format(&reporting->selection);
	char *line = tg_strdup("tracegap report");

	if (reporting->output.verbose)
		tg_concat(&line, " -v");
	if (reporting->expected != TG_UNKNOWN)
		tg_concat(&line, " --expected %s", tg_duration_argument(reporting->expected).text);
	if (reporting->top)
		tg_concat(&line, " --top %zu", reporting->top);
	tg_concat(&line, "%s", selection);
	return line;
}

struct tg_error *tg_reporting_study(const struct tg_reporting *reporting, struct tg_study **ret)
{
	struct tg_selection selection = reporting->selection;
	size_t call_trees = tg_output_call_trees(&reporting->output);

	TG_TRY(tg_check_output(reporting->output.path, selection.trace.paths,
			       selection.trace.path_count));
	selection.timeline = tg_output_timeline(&reporting->output);
	selection.timeline.by_cpu = selection.query.all;
	if (reporting->gate.is_set && !reporting->gate.is_share)
		selection.query.late = reporting->gate.limit_ns;
	selection.query.compares_regions = true;
	selection.query.top = reporting->top ?: call_trees ?: selection.query.top;
	return tg_study_create(&selection, ret);
}

struct tg_error *tg_reporting_write(const struct tg_reporting *reporting, struct tg_study *study)
{
	const struct tg_analysis *analysis = study->analysis;
	TG_AUTO(tg_measurements) *measurements = tg_measure(
		analysis, !tg_selection_is_narrowed(&reporting->selection), study->region);
	TG_FREE char *reproduce = reproducing_command(reporting);
	bool by_cpu = reporting->selection.query.all;
	bool is_whole =
		analysis->thread_count && !by_cpu && !tg_output_is_by_cpu(&reporting->output);
	size_t count = is_whole ? 1 : analysis->result_count;
	TG_FREE struct tg_doc **docs = tg_alloc(count, sizeof(*docs));
	TG_AUTO(tg_outliers) *outliers = tg_outliers_find(analysis);
	struct tg_report_shared shared = {};
	const struct tg_report_options options = {
		.expected = reporting->expected,
		.verbose = reporting->output.verbose,
		.by_cpu = by_cpu,
		.has_own_window = study->region || study->query.runtime != TG_UNKNOWN,
		.lists_top = reporting->top,
		.reproduce = reproduce,
		.measurements = measurements,
		.outliers = outliers,
		.shared = count > 1 ? &shared : NULL,
	};

	tg_sites_name(study->analysis, study->names);
	for (size_t i = 0; i < count; i++) {
		docs[i] = tg_report_build(
			analysis, is_whole ? analysis->target : &analysis->results[i], &options);
		docs[i]->timeline = study->timeline;
	}

	struct tg_error *error = tg_output_write(&reporting->output, docs, count);

	for (size_t i = 0; i < count; i++)
		tg_doc_destroy(docs[i]);
	tg_report_shared_deinit(&shared);
	return error;
}

struct tg_error *tg_report_command(const struct tg_reporting *reporting, bool *tripped)
{
	struct tg_reporting own = *reporting;
	TG_AUTO(tg_study) *study = NULL;

	own.selection.shows_warnings = tg_output_is_on_terminal(&reporting->output);
	TG_TRY(tg_reporting_study(&own, &study));
	TG_TRY(tg_reporting_write(reporting, study));
	*tripped = tg_gate_trips(&reporting->gate, study->analysis);
	return NULL;
}
