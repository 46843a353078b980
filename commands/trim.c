#include "commands/trim.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/trim/sieve.h"
#include "commands/messages.h"
#include "commands/writable.h"
#include "parsers/text/text.h"
#include "reports/pages/trimmed.h"
#include "reports/render/ftrace.h"

enum { SHORTEST_LINE = 32 };

/* One attempt at the file. Past the limit it has only a size. */
struct draft {
	enum tg_time_unit unit;
	enum tg_thinning thinning;
	size_t limit, size;
	struct tg_tokens *tokens;
	FILE *records;
};

static const char *const left_out[TG_THINNINGS] = {
	[TG_THIN_MOST_FUNCTIONS] = "inner function records, except in the longest interruption",
	[TG_THIN_FUNCTIONS] = "inner function records",
	[TG_THIN_EVENTS] = "inner function records, and events that change nothing",
	[TG_THIN_STACKS] = "inner function records, events that change nothing, and stacks",
};

static bool add_record(void *context, const struct tg_event *event)
{
	struct draft *draft = context;
	bool fits = draft->size <= draft->limit;
	TG_FREE char *line = tg_ftrace_line(event, draft->unit, fits ? &draft->tokens : NULL);

	draft->size += strlen(line) + 1;
	if (fits)
		fprintf(draft->records, "%s\n", line);
	/* The thinnest goes on to the end, to say what size it needs. */
	return fits || draft->thinning == TG_THINNINGS - 1;
}

static struct tg_error *make_draft(const struct tg_study *study, struct tg_sieve *sieve,
				   struct draft *draft, char **text)
{
	TG_FREE char *records = NULL;
	struct tg_trim trim;
	size_t length;

	draft->records = open_memstream(&records, &length);
	if (!draft->records)
		tg_out_of_memory();

	struct tg_error *error =
		tg_sieve_run(sieve, draft->thinning, (struct tg_sink){ add_record, draft }, &trim);

	tg_tokens_destroy(draft->tokens);
	if (fclose(draft->records) != 0)
		tg_out_of_memory();
	*text = tg_trimmed_header(study->analysis, &trim, left_out[draft->thinning],
				  tg_sieve_keeps_start(sieve));
	draft->size += strlen(*text);
	tg_concat(text, "%s", records);
	return error;
}

/* Reads the draft as report will. */
static struct tg_error *check_draft(const struct tg_study *study, const char *text)
{
	TG_AUTO(tg_names) *names = tg_names_create();
	TG_AUTO(tg_file) *file = NULL;
	TG_AUTO(tg_source) *source = NULL;
	TG_AUTO(tg_analysis) *analysis = NULL;

	TG_TRY(tg_file_from_bytes("the trimmed file", text, strlen(text), &file));
	TG_TRY(tg_text_open(file, names, 1, &source));
	TG_TRY(tg_analyze(source, &TG_QUERY_DEFAULT, &analysis));

	const char *difference = tg_trimmed_difference(study->analysis->results, analysis->results);

	return difference ?
		       tg_error(TG_ERR_USAGE, "its report would differ in the %s", difference) :
		       NULL;
}

static struct tg_error *deliver(const struct tg_trim_options *options, const struct draft *draft,
				const char *text)
{
	TG_TRY(tg_replace_file(options->path, text, draft->size));
	if (left_out[draft->thinning])
		tg_warn("to fit %zuK (--max-size), left out %s", draft->limit >> 10,
			left_out[draft->thinning]);
	if (options->path)
		tg_warn("wrote %s (%zu bytes)", options->path, draft->size);
	return NULL;
}

struct tg_error *tg_trim_command(const struct tg_trim_options *options)
{
	TG_AUTO(tg_study) *study = NULL;
	TG_AUTO(tg_sieve) *sieve = NULL;
	TG_AUTO(tg_error) *mismatch = NULL;
	struct draft draft;

	TG_TRY(tg_check_output(options->path, options->selection.trace.paths,
			       options->selection.trace.path_count));
	TG_TRY(tg_study_create(&options->selection, &study));
	TG_TRY(tg_sieve_create(study->source, &study->query,
			       (options->limit + (1 << 22)) / SHORTEST_LINE, &sieve));
	for (enum tg_thinning thinning = 0; thinning < TG_THINNINGS; thinning++) {
		draft = (struct draft){ study->source->input.time_unit, thinning, options->limit };

		TG_FREE char *text = NULL;

		TG_TRY(make_draft(study, sieve, &draft, &text));
		if (draft.size > draft.limit)
			continue;
		tg_error_destroy(mismatch);
		mismatch = check_draft(study, text);
		if (!mismatch)
			return deliver(options, &draft, text);
	}
	if (mismatch)
		return tg_error(TG_ERR_USAGE,
				"no file written, as %s.\n"
				"Try a larger --max-size, or another window with --from and --to.",
				mismatch->message);
	return tg_error(TG_ERR_USAGE,
			"the records that the report rests on take about %zuK, and the limit is "
			"%zuK.\nNarrow the window with --runtime, --region or --from and --to, or "
			"give --max-size %zuK.",
			(draft.size >> 10) + 1, draft.limit >> 10, (draft.size >> 10) + 1);
}
