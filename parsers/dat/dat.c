// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/dat/dat.h"

#include <inttypes.h>
#include <sys/param.h>

#include "core/escape.h"
#include "parsers/dat/pauses.h"
#include "parsers/dat/stream.h"
#include "parsers/io/ahead.h"
#include "parsers/io/input.h"
#include "parsers/io/merge.h"

/* Of all buffers together. */
#define MAX_STREAMS (2 * TG_MAX_CPUS)
#define COPY_SIZE (1 << 20)
/* Two instances stamp one record separately: within this time, even if an interrupt comes. */
#define TWIN_DISTANCE TG_MS
#define TWIN_BITS 14

struct dat {
	struct tg_source source;
	struct tg_dat_layout layout;
	struct tg_dat_pass pass;
	/* The merged streams, or the reader of text. */
	struct tg_source *events;
	/* What a latency tracer printed, or NULL. */
	struct tg_file *text;
	/* The index of each stream's buffer. */
	uint8_t *stream_buffers;
	char *clock_warning;
};

/* A recent record, and the buffers that have shown it. */
struct twin {
	uint64_t hash, buffers;
	int64_t time;
};

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 29;
}

static uint64_t mix_name(uint64_t hash, const struct tg_name *name)
{
	return mix(hash, name ? tg_hash_text((struct tg_slice){ name->text, name->length }) : 0);
}

/* Hashes the event, because the raw record has holes that the kernel leaves unset. */
static uint64_t hash_event(const struct tg_event *event)
{
	uint64_t hash =
		mix_name(mix((uint64_t)event->pid << 16, (uint64_t)event->cpu), event->name);

	hash = mix(hash, (uint64_t)event->type << 8 | event->context);
	if (event->type == TG_EVENT_FUNCTION)
		return mix_name(hash, event->call.caller);
	if (event->type >= TG_EVENT_BEGIN && event->type <= TG_EVENT_QUEUE)
		return mix(mix(mix(hash, event->activity.object), (uint64_t)event->activity.number),
			   (uint64_t)event->activity.cpu);
	if (event->type == TG_EVENT_SWITCH)
		return mix(hash, (uint64_t)event->sched_switch.next_pid);
	if (event->type >= TG_EVENT_WAKING && event->type <= TG_EVENT_SETPRIO)
		return mix(hash, (uint64_t)event->task.pid);
	return hash;
}

static bool is_first_copy(void *context, void *state, size_t stream, const struct tg_event *event)
{
	if (event->type == TG_EVENT_LOST)
		return true;
	uint64_t buffer = UINT64_C(1) << ((struct dat *)context)->stream_buffers[stream];
	uint64_t hash = hash_event(event);
	struct twin *twin = (struct twin *)state + (hash >> (64 - TWIN_BITS));

	if (twin->hash == hash && !(twin->buffers & buffer) &&
	    event->time - twin->time <= TWIN_DISTANCE) {
		twin->buffers |= buffer;
		return false;
	}
	*twin = (struct twin){ hash, buffer, event->time };
	return true;
}

static enum tg_time_unit clock_unit(const struct tg_dat_layout *layout, const char *clock)
{
	/* The first is that of a file that names none. */
	static const char *const in_nanoseconds[] = {
		"", "local", "global", "perf", "mono", "mono_raw", "boot", "tai",
	};

	for (size_t i = 0; i < ARRAY_SIZE(in_nanoseconds); i++)
		if (!strcmp(clock, in_nanoseconds[i]))
			return TG_UNIT_NS;
	return layout->data.multiplier ? TG_UNIT_NS : TG_UNIT_TICKS;
}

static struct tg_error *check_clocks(struct dat *dat)
{
	const struct tg_dat_layout *layout = &dat->layout;
	const char *first = NULL;

	for (size_t i = 0; i < layout->buffer_count; i++) {
		const char *clock = layout->buffers[i].clock.text;

		if (!layout->buffers[i].cpu_count)
			continue;
		first = first ?: clock;
		dat->source.input.time_unit = clock_unit(layout, first);
		if (!strcmp(clock, first))
			continue;
		TG_FREE char *one = tg_escape_ascii(first);
		TG_FREE char *other = tg_escape_ascii(clock);

		if (clock_unit(layout, clock) != dat->source.input.time_unit)
			return tg_error(
				TG_ERR_BAD_INPUT,
				"its instances use the clocks '%s' and '%s', and only one of "
				"them counts nanoseconds",
				one, other);
		if (!dat->clock_warning)
			dat->clock_warning = tg_format(
				"The instances use different clocks, '%s' and '%s', so their "
				"records may be out of order.",
				one, other);
	}
	return NULL;
}

/* Also refuses CPUs that share their data, which would make a small file a long job. */
static struct tg_error *count_streams(struct dat *dat, bool *shares_cpus)
{
	const struct tg_dat_layout *layout = &dat->layout;
	uint64_t file_size = layout->binary.file->size, total = 0;
	struct tg_cpuset seen = { 0 };

	for (size_t i = 0; i < layout->buffer_count; i++) {
		for (size_t n = 0; n < layout->buffers[i].cpu_count; n++) {
			const struct tg_dat_cpu *cpu = &layout->buffers[i].cpus[n];

			*shares_cpus |= tg_cpuset_has(&seen, cpu->cpu);
			tg_cpuset_add(&seen, cpu->cpu);
			total += MIN(cpu->size, file_size - MIN(cpu->offset, file_size));
			if (total > file_size)
				return tg_error(TG_ERR_BAD_INPUT,
						"byte %" PRIu64
						": the records of CPU %d overlap others",
						cpu->offset, cpu->cpu);
		}
		dat->pass.stream_count += layout->buffers[i].cpu_count;
	}
	if (dat->pass.stream_count > MAX_STREAMS)
		return tg_error(TG_ERR_LIMIT,
				"its instances have %zu CPUs in all, over the limit of %d",
				dat->pass.stream_count, MAX_STREAMS);
	return NULL;
}

static struct tg_error *open_streams(struct dat *dat)
{
	struct tg_merge_filter once = { is_first_copy, dat, sizeof(struct twin) << TWIN_BITS };
	struct tg_dat_layout *layout = &dat->layout;
	bool shares_cpus = false;
	size_t count = 0;

	TG_TRY(check_clocks(dat));
	TG_TRY(count_streams(dat, &shares_cpus));
	TG_FREE struct tg_source **streams = tg_alloc(dat->pass.stream_count, sizeof(*streams));

	dat->stream_buffers = tg_alloc(dat->pass.stream_count, 1);
	dat->pass.layout = layout;
	dat->pass.decoder = tg_raw_decoder_create(&layout->data, dat->source.names);
	for (size_t i = 0; i < layout->buffer_count; i++) {
		const struct tg_dat_buffer *buffer = &layout->buffers[i];

		for (size_t n = 0; n < buffer->cpu_count; n++) {
			dat->stream_buffers[count] = (uint8_t)i;
			streams[count++] =
				tg_dat_stream_create(&dat->pass, buffer, &buffer->cpus[n]);
		}
	}
	dat->events = tg_merge_create(streams, count, shares_cpus ? &once : NULL);
	return NULL;
}

static struct tg_error *copy_text(struct tg_dat_layout *layout, const struct tg_dat_buffer *buffer,
				  struct tg_file *text)
{
	TG_CURSOR cursor = tg_cursor_at(&layout->binary, buffer->offset, "the latency trace");
	TG_FREE uint8_t *chunk = NULL;
	uint64_t left = buffer->compressed ? tg_cursor_number(&cursor, 4) : buffer->text_size;

	while (left && !cursor.error) {
		size_t size = buffer->compressed ? tg_cursor_expand(&cursor, &chunk) :
						   (size_t)MIN(left, COPY_SIZE);
		const uint8_t *bytes = buffer->compressed ? chunk : tg_cursor_bytes(&cursor, size);

		if (!cursor.error)
			TG_TRY(tg_file_append(text, bytes, size));
		left -= buffer->compressed ? 1 : size;
	}
	return tg_cursor_check(&cursor);
}

static void gather_input(struct dat *dat)
{
	struct tg_input *input = &dat->source.input;
	const struct tg_dat_layout *layout = &dat->layout;
	const struct tg_dat_pass *pass = &dat->pass;

	if (dat->text)
		*input = dat->events->input;
	input->format = "trace.dat";
	input->recording = layout->recording;
	input->kernel_release = layout->kernel_release;
	input->arch = layout->arch;
	if (layout->recording) {
		input->kernel_release = input->kernel_release ?: layout->recording->kernel_release;
		input->arch = input->arch ?: layout->recording->arch;
	}
	if (dat->text)
		return;

	const char *names_warning = tg_raw_names_warning(&pass->decoder->names);
	TG_FREE char *pauses_warning = tg_pauses_warning(layout->recording);

	tg_input_clear_warnings(input);
	input->overwritten = pass->overwritten;
	if (layout->damage)
		tg_input_warn(input, "Only what is whole was read: %s.", layout->damage->message);
	if (pass->faults > 1)
		tg_input_warn(input, "Records are missing in %" PRId64 " places. The first: %s.",
			      pass->faults, pass->first_fault->message);
	else if (pass->faults)
		tg_input_warn(input, "Records are missing: %s.", pass->first_fault->message);
	if (pauses_warning)
		tg_input_warn(input, "%s", pauses_warning);
	if (dat->clock_warning)
		tg_input_warn(input, "%s", dat->clock_warning);
	if (names_warning)
		tg_input_warn(input, "%s", names_warning);
	if (pass->decoder->missed_format)
		tg_input_warn(input, TG_MISSED_FORMAT_WARNING);
}

static struct tg_error *dat_next(struct tg_source *source, struct tg_batch *batch)
{
	struct dat *dat = (struct dat *)source;

	TG_TRY(dat->events->next(dat->events, batch));
	if (!batch->count)
		gather_input(dat);
	return tg_check_names(source->names);
}

static struct tg_error *dat_rewind(struct tg_source *source)
{
	struct dat *dat = (struct dat *)source;

	TG_TRY(dat->events->rewind(dat->events));
	tg_error_destroy(tg_take(dat->pass.first_fault));
	dat->pass.faults = dat->pass.overwritten = 0;
	dat->layout.binary.expanded = 0;
	if (dat->text)
		gather_input(dat);
	return NULL;
}

static void dat_destroy(struct tg_source *source)
{
	struct dat *dat = (struct dat *)source;

	if (dat->events)
		tg_source_destroy(dat->events);
	if (dat->text)
		tg_file_destroy(dat->text);
	else
		tg_input_clear_warnings(&source->input);
	if (dat->pass.decoder)
		tg_raw_decoder_destroy(dat->pass.decoder);
	tg_error_destroy(dat->pass.first_fault);
	tg_dat_layout_deinit(&dat->layout);
	free(dat->stream_buffers);
	free(dat->clock_warning);
	free(dat);
}

bool tg_dat_detect(const void *start, size_t size)
{
	return !memcmp(start, TG_TRACING_MAGIC, MIN(size, strlen(TG_TRACING_MAGIC)));
}

struct tg_error *tg_dat_open(const struct tg_file *file, struct tg_names *names, int jobs,
			     tg_text_opener *open_text, struct tg_source **ret)
{
	struct dat *dat = tg_alloc(1, sizeof(*dat));
	TG_AUTO(tg_source) *source = &dat->source;
	struct tg_dat_layout *layout = &dat->layout;

	*source = (struct tg_source){ dat_next, dat_rewind, dat_destroy, names };
	TG_TRY(tg_dat_read_layout(file, layout));
	if (layout->buffer_count && layout->buffers[0].is_text) {
		TG_TRY(tg_file_create(file->name, &dat->text));
		TG_TRY(copy_text(layout, &layout->buffers[0], dat->text));
		TG_TRY(open_text(dat->text, names, jobs, &dat->events));
	} else {
		TG_TRY(open_streams(dat));
		if (layout->recording && layout->recording->pause_count)
			dat->events = tg_pauses_create(dat->events, layout->recording);
	}
	gather_input(dat);
	if (!dat->text && jobs != 1)
		dat->events = tg_ahead_create(dat->events);
	*ret = tg_take(source);
	return NULL;
}
