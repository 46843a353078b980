// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/script.h"

#include <inttypes.h>

#include "reports/pages/wording.h"

void study_deinit(struct study *study)
{
	tg_analysis_destroy(study->analysis);
	tg_source_destroy(study->source);
	tg_file_destroy(study->file);
	tg_names_destroy(study->names);
}

static char *as_ftrace(const char *script)
{
	TG_FREE char *lines = tg_strdup(script);
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (char *rest = lines; *rest;) {
		char *line = strsep(&rest, "\n");

		if (*line < '0' || *line > '9') {
			fprintf(out, "%s\n", line);
			continue;
		}

		int64_t time = strtoll(strsep(&line, " "), NULL, 10) * TG_US;
		const char *task = strsep(&line, " "), *cpu = strsep(&line, " ");
		const char *flags = strsep(&line, " ");

		fprintf(out, "%16s [00%s] %s %s: %s\n", task, cpu, flags, tg_timestamp(time).text,
			line);
	}
	fclose(out);
	return text;
}

struct study analyze_with(const char *script, struct tg_query query)
{
	TG_FREE char *text = as_ftrace(script);
	struct study study = { tg_names_create() };

	assert_ok(tg_file_from_bytes("script", text, strlen(text), &study.file));
	assert_ok(tg_posted_open(study.file, study.names, (struct tg_text_options){ 1 },
				 &study.source));
	assert_ok(tg_analyze(study.source, &query, &study.analysis));
	study.result = study.analysis->results;
	return study;
}

struct study analyze(const char *script)
{
	return analyze_with(script, TG_QUERY_DEFAULT);
}

char *spell(const struct tg_result *result)
{
	char *text = tg_format("%s:", tg_verdict_key(result->verdict));

	for (enum tg_state state = 0; state < TG_STATES; state++)
		if (result->time[state] > 0)
			tg_concat(&text, " %s %" PRId64, tg_state_key(state),
				  result->time[state] / TG_US);
	for (size_t i = 0; i < result->cause_count; i++) {
		const struct tg_cause *cause = &result->causes[i];

		tg_concat(&text, "; %s %s %" PRId64 "x", tg_kind_key(cause->kind),
			  cause->name ? cause->name->text : "-", cause->count);
		if (cause->total != TG_UNKNOWN)
			tg_concat(&text, "%" PRId64, cause->total / TG_US);
		for (size_t j = 0; j < cause->sender_count; j++) {
			TG_FREE char *sender = tg_sender_words(&cause->senders[j].sender);

			tg_concat(&text, " from %s", sender);
		}
	}
	return text;
}
