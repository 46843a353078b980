// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/trace.h"

#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "parsers/io/input.h"
#include "parsers/io/merge.h"
#include "parsers/mail/encoding.h"
#include "parsers/mail/margin.h"
#include "parsers/part.h"
#include "parsers/summary.h"

/* Parts of one trace follow each other sooner. */
#define LONGEST_HANDOVER (500 * TG_MS)
/* So much of a text without records says what it is. */
#define TELLING_SIZE (256 << 10)

struct trace {
	struct tg_source source;
	/* In the order of their first records. */
	struct tg_part **parts;
	size_t part_count;
	/* The only part, or the merge that owns them all. NULL until they are open. */
	struct tg_source *events;
	/* The first two parts that were seen to take turns on one CPU. */
	const struct tg_part *overlapping[2];
	int overlap_cpu;
	/* The first two with a long silence between them on one CPU. */
	const struct tg_part *apart[2];
	int64_t silence;
};

/* For each CPU, the last two parts that had records of it, counted from 1. */
struct holders {
	uint16_t last, before;
	int64_t last_time;
};

static bool watch_overlap(void *context, void *state, size_t part, const struct tg_event *event)
{
	struct trace *trace = context;

	if (!tg_event_is_record(event) || event->cpu < 0)
		return true;
	struct holders *holders = (struct holders *)state + event->cpu;

	int64_t last_time = holders->last_time;

	holders->last_time = event->time;
	if (holders->last == part + 1)
		return true;
	if (holders->last && last_time != TG_UNKNOWN &&
	    event->time > last_time + LONGEST_HANDOVER &&
	    event->time == trace->parts[part]->first_time && !trace->apart[0]) {
		trace->apart[0] = trace->parts[holders->last - 1];
		trace->apart[1] = trace->parts[part];
		trace->silence = event->time - last_time;
	}
	if (holders->before == part + 1 && !trace->overlapping[0]) {
		trace->overlapping[0] = trace->parts[part];
		trace->overlapping[1] = trace->parts[holders->last - 1];
		trace->overlap_cpu = event->cpu;
	}
	holders->before = holders->last;
	holders->last = (uint16_t)(part + 1);
	return true;
}

static void warn(struct trace *trace, const struct tg_part *part, const char *text)
{
	if (trace->part_count > 1)
		tg_input_warn(&trace->source.input, "%s: %s", part->file->name, text);
	else
		tg_input_warn(&trace->source.input, "%s", text);
}

/* A recording with no records still says what happened. */
static bool has_content(const struct tg_part *part)
{
	return part->has_records || (part->reader && part->reader->input.recording);
}

static void add_input(struct trace *trace, const struct tg_part *part)
{
	struct tg_input *sum = &trace->source.input;

	if (part->file->warning)
		warn(trace, part, part->file->warning);
	if (!part->reader)
		return;
	const struct tg_input *input = &part->reader->input;

	for (size_t i = 0; i < input->warning_count; i++)
		warn(trace, part, input->warnings[i]);
	sum->skipped_lines += input->skipped_lines;
	if (!has_content(part)) {
		if (trace->part_count > 1)
			warn(trace, part, "It holds no records.");
		return;
	}
	if (part->clock_hz && input->time_unit != TG_UNIT_TICKS)
		warn(trace, part, "--clock-hz has no effect: the trace is not stamped in ticks.");
	if (!sum->format)
		sum->time_unit = part->time_unit;
	if (input->time_unit == TG_UNIT_TICKS)
		sum->converted_hz = part->clock_hz;
	sum->format = sum->format ?: input->format;
	sum->excerpt |= input->excerpt;
	if (__builtin_add_overflow(sum->overwritten, input->overwritten, &sum->overwritten))
		sum->overwritten = INT64_MAX;
	sum->kernel_release = sum->kernel_release ?: input->kernel_release;
	sum->arch = sum->arch ?: input->arch;
	if (!sum->latency.tracer)
		sum->latency = input->latency;
	sum->recording = sum->recording ?: input->recording;
	sum->trim = sum->trim ?: input->trim;
}

static bool differ(const char *a, const char *b)
{
	return a && b && strcmp(a, b) != 0;
}

/* Why the two cannot be parts of one trace, or NULL. */
static const char *sign_of_two_runs(const struct tg_input *a, const struct tg_input *b)
{
	if (a->recording && b->recording)
		return "each is a whole recording";
	if (a->latency.tracer && b->latency.tracer)
		return "each is a latency tracer's worst case";
	return differ(a->kernel_release, b->kernel_release) ? "their kernels differ" : NULL;
}

static void warn_of_runs(struct trace *trace)
{
	const struct tg_part *first = NULL, *second = NULL;
	TG_FREE char *sign = NULL;

	for (size_t i = 0; i < trace->part_count && !sign; i++) {
		if (!has_content(trace->parts[i]))
			continue;
		first = second;
		second = trace->parts[i];

		const char *found =
			first ? sign_of_two_runs(&first->reader->input, &second->reader->input) :
				NULL;

		sign = found ? tg_strdup(found) : NULL;
	}
	if (!sign && trace->apart[0] && !trace->overlapping[0] &&
	    trace->source.input.time_unit == TG_UNIT_NS) {
		first = trace->apart[0];
		second = trace->apart[1];
		sign = tg_format("%.1f s lie between them", (double)trace->silence / TG_SECOND);
	}
	if (sign)
		tg_input_warn(&trace->source.input,
			      "%s and %s were read as one trace, but look like separate runs: %s. "
			      "Report on each alone, or use tracegap compare.",
			      first->file->name, second->file->name, sign);
}

static void gather_inputs(struct trace *trace)
{
	struct tg_input *input = &trace->source.input;

	tg_input_clear_warnings(input);
	*input = (struct tg_input){ 0 };
	for (size_t i = 0; i < trace->part_count; i++)
		add_input(trace, trace->parts[i]);
	warn_of_runs(trace);
	if (trace->overlapping[0])
		tg_input_warn(
			input,
			"%s and %s cover the same time on CPU %d: a record that is in both counts twice.",
			trace->overlapping[0]->file->name, trace->overlapping[1]->file->name,
			trace->overlap_cpu);
}

static struct tg_error *trace_next(struct tg_source *source, struct tg_batch *batch)
{
	struct trace *trace = (struct trace *)source;

	TG_TRY(trace->events->next(trace->events, batch));
	if (!batch->count)
		gather_inputs(trace);
	return NULL;
}

static struct tg_error *trace_rewind(struct tg_source *source)
{
	struct trace *trace = (struct trace *)source;

	return trace->events->rewind(trace->events);
}

static void trace_destroy(struct tg_source *source)
{
	struct trace *trace = (struct trace *)source;

	if (trace->events)
		tg_source_destroy(trace->events);
	else
		for (size_t i = 0; i < trace->part_count; i++)
			tg_source_destroy(&trace->parts[i]->source);
	tg_input_clear_warnings(&source->input);
	free(trace->parts);
	free(trace);
}

/* What to do with a text that is no trace, if that can be said; otherwise NULL. */
static const char *advice_on(const struct tg_file *file, const struct tg_trace_options *options)
{
	TG_AUTO(tg_file) *recoded = NULL;

	tg_error_destroy(tg_recode(file, &recoded));
	file = recoded ?: file;

	size_t size = (size_t)MIN(file->size, TELLING_SIZE);
	TG_FREE char *text = tg_alloc(size + 1, 1);

	tg_error_destroy(tg_file_read(file, 0, text, size));
	for (char *nul = text; (nul = memchr(nul, 0, size - (size_t)(nul - text)));)
		*nul = ' ';
	text[tg_restore_characters((struct tg_slice){ text, size }, text).length] = '\0';
	if (tg_summary_advice(text) || !options->has_known_names || !options->has_known_names(text))
		return tg_summary_advice(text);
	return "It has no times, but it names things in the kernel. To learn what they are:\n"
	       "  tracegap explain <FILE";
}

static struct tg_error *no_records(const struct trace *trace,
				   const struct tg_trace_options *options)
{
	const struct tg_input *input = &trace->source.input;
	const struct tg_part *part = trace->parts[0];
	const char *advice = advice_on(part->file, options);
	TG_FREE char *text = NULL;

	if (advice)
		return tg_error(TG_ERR_BAD_INPUT, "%s: no records.\n%s", part->file->name, advice);
	if (trace->part_count > 1)
		tg_concat(&text, "no records in any of the %zu files.", trace->part_count);
	else
		tg_concat(&text, "%s: no records%s.", part->file->name,
			  part->reader ? "" : ": it is empty");
	for (size_t i = 0; trace->part_count == 1 && i < input->warning_count; i++)
		tg_concat(&text, "\n%s", input->warnings[i]);
	return tg_error(
		TG_ERR_BAD_INPUT,
		"%s\nExpected a trace.dat or perf.data with events, or text from tracefs, trace-cmd report "
		"or perf script, such as:\n"
		"  a.out-196 [003] d..1. 15.924119: vtime_user_enter <-__ct_user_enter\n"
		"To make a trace: tracegap record -c CPU -- COMMAND",
		text);
}

static struct tg_error *check_units(const struct trace *trace,
				    const struct tg_trace_options *options)
{
	static const char *const stamps[] = {
		[TG_UNIT_NS] = "times in seconds",
		[TG_UNIT_TICKS] = "times in ticks",
		[TG_UNIT_NONE] = "no times",
	};
	const struct tg_part *first = NULL;

	for (size_t i = 0; i < trace->part_count; i++) {
		const struct tg_part *part = trace->parts[i];

		if (!has_content(part))
			continue;
		first = first ?: part;
		if (part->time_unit != first->time_unit)
			return tg_error(
				TG_ERR_BAD_INPUT,
				"%s has %s and %s has %s, so they are not parts of one trace",
				first->file->name, stamps[first->time_unit], part->file->name,
				stamps[part->time_unit]);
	}
	return first ? NULL : no_records(trace, options);
}

/* Where one part ends at the time that the next starts, their order must not be the user's. */
static void insert_part(struct trace *trace, struct tg_part *part)
{
	struct tg_part **place = tg_append(trace->parts, trace->part_count);

	for (; place > trace->parts && place[-1]->first_time > part->first_time; place--)
		place[0] = place[-1];
	*place = part;
}

static struct tg_source *merge_parts(struct trace *trace)
{
	struct tg_merge_filter filter = { watch_overlap, trace,
					  TG_MAX_CPUS * sizeof(struct holders) };
	TG_FREE struct tg_source **sources = tg_alloc(trace->part_count, sizeof(*sources));

	for (size_t i = 0; i < trace->part_count; i++)
		sources[i] = &trace->parts[i]->source;
	return trace->part_count == 1 ? sources[0] :
					tg_merge_create(sources, trace->part_count, &filter);
}

/* Each stays open, perhaps with two copies. If the hard limit is too low, opening them says so. */
static void allow_open_files(size_t count)
{
	struct rlimit limit;

	if (count > 1 && !getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur < 4 * count + 64) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

struct tg_error *tg_trace_open(const struct tg_trace_options *options, struct tg_names *names,
			       struct tg_source **ret)
{
	struct trace *trace = tg_alloc(1, sizeof(*trace));
	TG_AUTO(tg_source) *source = &trace->source;

	*source = (struct tg_source){ trace_next, trace_rewind, trace_destroy, names };
	if (!options->path_count || options->path_count > TG_MAX_CPUS)
		return tg_error(TG_ERR_BAD_INPUT, "a trace takes 1 to %d files", TG_MAX_CPUS);
	allow_open_files(options->path_count);
	for (size_t i = 0; i < options->path_count; i++) {
		struct tg_file *file;
		struct tg_part *part;

		TG_TRY(tg_file_open(options->paths[i], &file));
		TG_TRY(tg_part_open(file, options, names, &part));
		insert_part(trace, part);
	}
	gather_inputs(trace);
	TG_TRY(check_units(trace, options));
	trace->events = merge_parts(trace);
	*ret = tg_take(source);
	return NULL;
}
