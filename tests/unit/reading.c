// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/reading.h"

#include <inttypes.h>
#include <stdio.h>

#include "parsers/io/file.h"
#include "tests/unit/unit.h"

static const char *text_of(const struct tg_name *name)
{
	return name ? name->text : "?";
}

static void print_event(FILE *out, const struct tg_event *event)
{
	const struct tg_activity_fields *activity = &event->activity;

	fprintf(out, "%d ", event->cpu);
	if (event->type == TG_EVENT_LOST) {
		fprintf(out, "lost %" PRId64 "; ", event->lost == TG_UNKNOWN ? -1 : event->lost);
		return;
	}
	fprintf(out, "%" PRId64 " %s", event->time, text_of(event->name));
	if (event->type == TG_EVENT_FUNCTION)
		fprintf(out, "<-%s", text_of(event->call.caller));
	else if (event->type == TG_EVENT_BEGIN)
		fprintf(out, " %s %d", text_of(activity->name), activity->number);
	else if (event->type == TG_EVENT_QUEUE)
		fprintf(out, " %s %d:%" PRIx64, text_of(activity->name), activity->cpu,
			activity->type < TG_ACT_CALL ? activity->cpu_mask : 0);
	else if (event->type == TG_EVENT_PAST)
		fprintf(out, " %" PRId64, activity->duration);
	else if (event->type == TG_EVENT_SWITCH)
		fprintf(out, " %s-%d %c %s", text_of(event->comm), event->pid,
			event->sched_switch.prev_state, text_of(event->sched_switch.next_comm));
	else if (event->type == TG_EVENT_STACK)
		fprintf(out, " %.*s", event->text_length, event->text);
	else if (event->type == TG_EVENT_GUEST_EXIT)
		fprintf(out, " %s", text_of(event->exit_reason));
	else if (event->type == TG_EVENT_THRESHOLD)
		fprintf(out, " over %" PRId64, event->threshold.latency);
	else if (event->type == TG_EVENT_WAKING)
		fprintf(out, " %d prio %d", event->task.pid, event->task.prio);
	if (event->type == TG_EVENT_BEGIN && activity->type == TG_ACT_SYSCALL)
		fprintf(out, " (%" PRIx64 ", %" PRIx64 ")", activity->object, activity->argument);
	else if (event->type >= TG_EVENT_BEGIN && event->type <= TG_EVENT_QUEUE &&
		 activity->type == TG_ACT_HRTIMER)
		fprintf(out, " at %" PRId64, activity->timer_ns);
	if (event->depth)
		fprintf(out, " depth %d", event->depth);
	fputs("; ", out);
}

static struct reading failure(struct tg_error *error)
{
	struct reading reading = { .messages = tg_strdup(error->message) };

	tg_error_destroy(error);
	return reading;
}

static struct reading read_once(struct tg_source *source)
{
	struct reading reading = { .messages = tg_strdup("") };
	struct tg_batch batch;
	struct tg_error *error;
	size_t size;
	FILE *out = open_memstream(&reading.events, &size);

	while (!(error = source->next(source, &batch)) && batch.count) {
		for (size_t i = 0; i < batch.count; i++) {
			print_event(out, &batch.events[i]);
			reading.records += tg_event_is_record(&batch.events[i]);
		}
	}
	fclose(out);
	if (error) {
		reading_deinit(&reading);
		return failure(error);
	}
	for (size_t i = 0; i < source->input.warning_count; i++)
		tg_concat(&reading.messages, "%s\n", source->input.warnings[i]);
	reading.overwritten = source->input.overwritten;
	reading.time_unit = source->input.time_unit;
	return reading;
}

struct reading read_trace(struct tg_trace_options options)
{
	TG_AUTO(tg_names) *names = tg_names_create();
	TG_AUTO(tg_source) *source = NULL;
	struct tg_error *error = tg_trace_open(&options, names, &source);
	struct tg_batch batch;

	if (error)
		return failure(error);
	struct reading first = read_once(source);

	if (!first.events)
		return first;
	assert_ok(source->rewind(source));
	assert_ok(source->next(source, &batch));
	assert_ok(source->rewind(source));
	READING second = read_once(source);

	ck_assert(second.events && !strcmp(first.events, second.events));
	ck_assert_str_eq(first.messages, second.messages);
	ck_assert_int_eq(first.overwritten, second.overwritten);
	return first;
}

struct reading read_bytes(const void *bytes, size_t size, int64_t clock_hz)
{
	TG_AUTO(tg_file) *file = NULL;

	assert_ok(tg_file_from_bytes("input", bytes, size, &file));
	TG_FREE char *path = tg_format("/proc/self/fd/%d", file->fd);

	return read_trace((struct tg_trace_options){ &path, 1, .jobs = 1, .clock_hz = clock_hz });
}

void reading_deinit(struct reading *reading)
{
	free(reading->events);
	free(reading->messages);
}
