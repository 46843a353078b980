#include "parsers/trace.h"

#include <string.h>

#include "parsers/io/input.h"
#include "parsers/io/merge.h"
#include "parsers/part.h"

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
};

/* For each CPU, the last two parts that had records of it, counted from 1. */
struct holders {
	uint16_t last, before;
};

static bool watch_overlap(void *context, void *state, size_t part, const struct tg_event *event)
{
	struct trace *trace = context;

	if (!tg_event_is_record(event) || event->cpu < 0)
		return true;
	struct holders *holders = (struct holders *)state + event->cpu;

	if (holders->last == part + 1)
		return true;
	if (holders->before == part + 1 && !trace->overlapping[0]) {
		trace->overlapping[0] = trace->parts[part];
		trace->overlapping[1] = trace->parts[holders->last - 1];
		trace->overlap_cpu = event->cpu;
	}
	*holders = (struct holders){ .last = (uint16_t)(part + 1), .before = holders->last };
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

static void gather_inputs(struct trace *trace)
{
	struct tg_input *input = &trace->source.input;

	tg_input_clear_warnings(input);
	*input = (struct tg_input){ 0 };
	for (size_t i = 0; i < trace->part_count; i++)
		add_input(trace, trace->parts[i]);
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

static struct tg_error *no_records(const struct trace *trace)
{
	const struct tg_input *input = &trace->source.input;
	const struct tg_part *part = trace->parts[0];
	TG_FREE char *text = NULL;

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

static struct tg_error *check_units(const struct trace *trace)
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
	return first ? NULL : no_records(trace);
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

struct tg_error *tg_trace_open(const struct tg_trace_options *options, struct tg_names *names,
			       struct tg_source **ret)
{
	struct trace *trace = tg_alloc(1, sizeof(*trace));
	TG_AUTO(tg_source) *source = &trace->source;

	*source = (struct tg_source){ trace_next, trace_rewind, trace_destroy, names };
	if (!options->path_count || options->path_count > TG_MAX_CPUS)
		return tg_error(TG_ERR_BAD_INPUT, "a trace takes 1 to %d files", TG_MAX_CPUS);
	for (size_t i = 0; i < options->path_count; i++) {
		struct tg_file *file;
		struct tg_part *part;

		TG_TRY(tg_file_open(options->paths[i], &file));
		TG_TRY(tg_part_open(file, options, names, &part));
		insert_part(trace, part);
	}
	gather_inputs(trace);
	TG_TRY(check_units(trace));
	trace->events = merge_parts(trace);
	*ret = tg_take(source);
	return NULL;
}
