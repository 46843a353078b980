// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/text/text.h"

#include "parsers/io/input.h"
#include "parsers/text/lines.h"
#include "parsers/text/note.h"
#include "parsers/text/pipeline.h"
#include "parsers/text/stitch.h"

/* The first records decide the format and the unit of time, so that one stray line cannot. */
#define SURVEYED_RECORDS 64

struct text {
	struct tg_source source;
	struct tg_text_options options;
	struct tg_recording *recording;
	struct tg_trim *trim;
	struct tg_chunking chunking;
	struct tg_pipeline *pipeline;
	struct tg_stitch *stitch;
	uint64_t chunks_read;
};

struct survey {
	struct tg_line_reader reader;
	struct tg_event events[TG_MAX_RECORD_EVENTS];
	int records, votes[TG_UNIT_NONE + 1];
};

static struct tg_error *survey_line(struct text *text, struct survey *survey, struct tg_slice slice)
{
	struct tg_input *input = &text->source.input;
	struct tg_line line = { .events = survey->events };
	struct tg_scan scan = tg_scan_of(slice);

	if (!survey->records && !text->recording && tg_take_text(&scan, TG_RECORDING_COMMENT))
		return tg_recording_decode(scan.at, tg_rest(scan).length, &text->recording);
	if (!survey->records && !text->trim && tg_take_text(&scan, TG_TRIM_COMMENT))
		return tg_trim_decode(scan.at, tg_rest(scan).length, &text->trim);
	if (tg_take_text(&scan, "cpus="))
		input->format = TG_FORMAT_TRACE_CMD;
	tg_line_read(&survey->reader, slice, &line);
	if (line.kind == TG_LINE_NOTE && !survey->records)
		tg_note_latency(tg_scan_of(slice), &survey->reader.cache, &input->latency);
	if (line.kind != TG_LINE_RECORD)
		return NULL;
	survey->records++;
	survey->votes[line.unit]++;
	/* trace-cmd's lines differ from the kernel's only here and there. */
	if (strcmp(input->format, TG_FORMAT_FTRACE) == 0)
		input->format = line.format;
	return NULL;
}

static struct tg_error *survey_file(struct text *text)
{
	TG_FREE struct survey *survey = tg_alloc(1, sizeof(*survey));
	TG_LINES lines = { text->chunking.file };
	struct tg_input *input = &text->source.input;
	const int *votes = survey->votes;
	struct tg_slice line;

	survey->reader.cache.names = text->source.names;
	input->format = TG_FORMAT_FTRACE;
	do {
		TG_TRY(tg_lines_next(&lines, &line));
		if (line.text)
			TG_TRY(survey_line(text, survey, line));
	} while (line.text && survey->records < SURVEYED_RECORDS);
	if (votes[TG_UNIT_TICKS] > votes[TG_UNIT_NS])
		input->time_unit = TG_UNIT_TICKS;
	else if (!votes[TG_UNIT_NS] && survey->records)
		input->time_unit = TG_UNIT_NONE;
	text->chunking.unit = input->time_unit;
	return NULL;
}

static void end_reading(struct text *text)
{
	if (text->stitch)
		tg_stitch_destroy(text->stitch);
	tg_input_clear_warnings(&text->source.input);
}

static void begin_reading(struct text *text)
{
	struct tg_input *input = &text->source.input;
	const struct tg_recording *recording = text->recording;

	*input = (struct tg_input){
		.format = input->format,
		.time_unit = input->time_unit,
		.excerpt = text->options.was_posted,
		.kernel_release = recording ? recording->kernel_release : NULL,
		.arch = recording ? recording->arch : NULL,
		.latency = input->latency,
		.recording = recording,
		.trim = text->trim,
	};
	if (text->trim) {
		input->excerpt |= text->trim->excerpt;
		input->overwritten = text->trim->lost_elsewhere;
		input->kernel_release = text->trim->kernel_release;
		input->arch = text->trim->arch;
	}
	for (size_t i = 0; i < text->options.warning_count; i++)
		tg_input_warn(input, "%s", text->options.warnings[i]);
	text->stitch = tg_stitch_create(&text->chunking, input, !text->options.was_posted);
	text->chunks_read = 0;
}

static struct tg_error *text_next(struct tg_source *source, struct tg_batch *batch)
{
	struct text *text = (struct text *)source;
	struct tg_chunk *chunk;

	do {
		TG_TRY(tg_pipeline_next(text->pipeline, &chunk));
		TG_TRY(tg_check_names(source->names));
		if (chunk)
			tg_stitch_chunk(text->stitch, chunk, batch);
		else
			tg_stitch_finish(text->stitch, batch);
		text->chunks_read++;
	} while (chunk && !batch->count);

	uint64_t done = text->chunks_read * text->chunking.size, size = text->chunking.file->size;

	batch->progress = done < size ? (double)done / (double)size : 1;
	return NULL;
}

static struct tg_error *text_rewind(struct tg_source *source)
{
	struct text *text = (struct text *)source;

	tg_pipeline_rewind(text->pipeline);
	end_reading(text);
	begin_reading(text);
	return NULL;
}

static void text_destroy(struct tg_source *source)
{
	struct text *text = (struct text *)source;

	if (text->pipeline)
		tg_pipeline_destroy(text->pipeline);
	end_reading(text);
	if (text->recording)
		tg_recording_destroy(text->recording);
	tg_trim_destroy(text->trim);
	if (text->options.repaired)
		tg_file_destroy(text->options.repaired);
	for (size_t i = 0; i < text->options.warning_count; i++)
		free(text->options.warnings[i]);
	free(text->options.warnings);
	free(text);
}

struct tg_error *tg_text_open_with(const struct tg_file *file, struct tg_names *names,
				   struct tg_text_options options, struct tg_source **ret)
{
	struct text *text = tg_alloc(1, sizeof(*text));
	TG_AUTO(tg_source) *source = &text->source;

	*source = (struct tg_source){ text_next, text_rewind, text_destroy, names };
	text->options = options;
	text->chunking = (struct tg_chunking){ options.repaired ?: file, names,
					       options.chunk_size ?: TG_TEXT_CHUNK };
	TG_TRY(survey_file(text));
	text->pipeline = tg_pipeline_create(&text->chunking, options.jobs);
	begin_reading(text);
	*ret = tg_take(source);
	return NULL;
}

struct tg_error *tg_text_open(const struct tg_file *file, struct tg_names *names, int jobs,
			      struct tg_source **ret)
{
	return tg_text_open_with(file, names, (struct tg_text_options){ jobs }, ret);
}
