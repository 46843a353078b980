// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/study.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/driver/regions.h"
#include "commands/messages.h"
#include "core/escape.h"
#include "reports/cures/explain.h"
#include "reports/pages/warnings.h"

static void add_flag(char **line, const char *flag, const char *value)
{
	if (!value)
		return;

	TG_FREE char *word = tg_escape_shell(value);
	tg_concat(line, " %s %s", flag, word);
}

char *tg_selection_format(const struct tg_selection *selection)
{
	const struct tg_query *query = &selection->query;
	char *line = tg_strdup(query->all ? " --all" : "");

	if (query->cpu != TG_NO_CPU)
		tg_concat(&line, " --cpu %d", query->cpu);
	if (query->pid != TG_NO_PID)
		tg_concat(&line, " --pid %d", query->pid);
	add_flag(&line, "--comm", query->comm);
	add_flag(&line, "--from", selection->from);
	add_flag(&line, "--to", selection->to);
	add_flag(&line, "--region", selection->region);
	if (query->runtime != TG_UNKNOWN)
		tg_concat(&line, " --runtime %s", tg_duration_argument(query->runtime).text);
	if (selection->trace.clock_hz)
		tg_concat(&line, " --clock-hz %" PRId64, selection->trace.clock_hz);
	add_flag(&line, "--arch", query->arch);
	if (selection->redact)
		tg_concat(&line, " --redact");

	for (size_t i = 0; i < selection->trace.path_count; i++) {
		const char *path = selection->redact ? "FILE" : selection->trace.paths[i];
		TG_FREE char *word = tg_escape_shell(path);

		tg_concat(&line, " %s%s", path[0] == '-' && path[1] ? "./" : "", word);
	}
	return line;
}

bool tg_selection_is_narrowed(const struct tg_selection *selection)
{
	return selection->from || selection->to || selection->region ||
	       selection->query.runtime != TG_UNKNOWN;
}

/* A bare number is in the unit that the trace's own lines have. */
static struct tg_error *parse_moment(const char *text, const struct tg_input *input, int64_t *time)
{
	if (text[strspn(text, "0123456789.")]) {
		if (input->time_unit == TG_UNIT_TICKS)
			return tg_error(TG_ERR_USAGE,
					"the trace is stamped in ticks: give ticks, or --clock-hz");
		return tg_parse_duration(text, time);
	}
	if (input->time_unit != TG_UNIT_TICKS && !input->converted_hz)
		return tg_parse_scaled(text, TG_SECOND, time);

	if (strchr(text, '.'))
		return tg_error(TG_ERR_USAGE,
				"the trace is stamped in ticks, which are whole numbers%s",
				input->converted_hz ? "; for seconds, add the unit s" : "");
	TG_TRY(tg_parse_scaled(text, 1, time));
	if (input->converted_hz)
		*time = tg_ticks_to_ns(*time, input->converted_hz);
	return NULL;
}

/* A trimmed file has a thread and a window of its own. */
static void select_incident(const struct tg_selection *selection, const struct tg_input *input,
			    struct tg_query *query)
{
	if (!input->recording || input->trim)
		return;

	const struct tg_recorded_incident *incident = &input->recording->incident;

	if (incident->end_ns && !tg_selection_is_narrowed(selection)) {
		query->from = incident->start_ns;
		query->to = incident->end_ns;
	}
	if (incident->limit_ns && incident->limit_ns < query->late)
		query->late = incident->limit_ns;
	if (incident->pid && !query->all && query->cpu == TG_NO_CPU && query->pid == TG_NO_PID &&
	    !query->comm)
		query->pid = incident->pid;
}

static struct tg_error *resolve_query(const struct tg_selection *selection,
				      const struct tg_input *input, struct tg_query *query)
{
	struct tg_error *error;

	*query = selection->query;
	query->progress = tg_show_progress;
	if (selection->from && (error = parse_moment(selection->from, input, &query->from)))
		return tg_error_at(error, "--from");
	if (selection->to && (error = parse_moment(selection->to, input, &query->to)))
		return tg_error_at(error, "--to");
	select_incident(selection, input, query);
	if (selection->all_if_several && input->recording && input->recording->cpu_count > 1 &&
	    !input->trim && !input->recording->follows_program && query->cpu == TG_NO_CPU &&
	    query->pid == TG_NO_PID && !query->comm)
		query->all = true;
	return NULL;
}

static struct tg_error *select_region(const struct tg_selection *selection, struct tg_study *study,
				      struct tg_query *query)
{
	if (!selection->region)
		return NULL;
	if (selection->from || selection->to || query->runtime != TG_UNKNOWN)
		return tg_error(
			TG_ERR_USAGE,
			"--region is the window, so it excludes --from, --to and --runtime");
	TG_TRY(tg_find_region(study->source->input.recording, selection->region, &study->region));
	tg_query_region(query, study->region);
	return NULL;
}

static void print_warnings(const struct tg_study *study)
{
	const struct tg_analysis none = { .input = &study->source->input };
	char *warning;

	for (size_t i = 0; (warning = tg_warning(study->analysis ?: &none, i)); i++) {
		tg_warn("warning: %s", warning);
		free(warning);
	}
}

/* Only an analysis tells which names are the targets', so redacting takes a second one. */
static struct tg_error *redact(const struct tg_selection *selection, struct tg_study *study)
{
	TG_AUTO(tg_analysis) *plain = NULL;

	TG_TRY(tg_analyze(study->source, &study->query, &plain));
	if (!selection->aliases)
		study->aliases = tg_aliases_create();
	study->source = tg_redact(study->source, plain, selection->aliases ?: study->aliases);
	/* The recording is now another. */
	return select_region(selection, study, &study->query);
}

struct tg_error *tg_study_create(const struct tg_selection *selection, struct tg_study **ret)
{
	struct tg_trace_options trace = selection->trace;
	TG_AUTO(tg_study) *study = tg_alloc(1, sizeof(*study));

	study->names = tg_names_create();
	trace.has_known_names = tg_has_known_names;
	TG_TRY(tg_trace_open(&trace, study->names, &study->source));
	TG_TRY(resolve_query(selection, &study->source->input, &study->query));
	TG_TRY(select_region(selection, study, &study->query));
	if (selection->redact)
		TG_TRY(redact(selection, study));
	if (selection->timeline.slices) {
		study->collector = tg_collector_create(selection->timeline);
		study->query.observer = tg_collector_observer(study->collector);
	}

	struct tg_error *error = tg_analyze(study->source, &study->query, &study->analysis);

	if (!error && study->collector)
		study->timeline = tg_collector_finish(study->collector);
	tg_show_progress(1);
	if (error || !selection->shows_warnings)
		print_warnings(study);
	if (!error)
		*ret = tg_take(study);
	return error;
}

void tg_study_destroy(struct tg_study *study)
{
	tg_collector_cleanup(&study->collector);
	if (study->analysis)
		tg_analysis_destroy(study->analysis);
	if (study->source)
		tg_source_destroy(study->source);
	tg_aliases_cleanup(&study->aliases);
	tg_names_destroy(study->names);
	free(study);
}
