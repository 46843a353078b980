/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For tests of the text parsers: reads text, and describes its events in words. */
#pragma once

#include <inttypes.h>
#include <stdio.h>

#include "parsers/mail/posted.h"
#include "unit.h"

struct reading {
	/* One line for each event. */
	char *events;
	char *warnings;
	/* Its strings are gone, but for the format. */
	struct tg_input input;
};

static inline void reading_deinit(struct reading *reading)
{
	free(reading->events);
	free(reading->warnings);
}

#define READING __attribute__((cleanup(reading_deinit))) struct reading

/* What to describe beside an event's time, task, CPU, type and fields. */
enum { SHOW_FLAGS = 1, SHOW_CALLS = 2, SHOW_DETAIL = 4 };

static inline const char *shown(const struct tg_name *name)
{
	return name ? name->text : "?";
}

static inline void describe_activity(FILE *out, const struct tg_event *event)
{
	static const char *const types[] = { "begin", "end", "past", "queue" };
	static const char *const activities[TG_ACTIVITIES] = {
		"syscall",  "fault",  "irq",	"timer-irq", "reschedule", "call-ipi",
		"irq-work", "vector", "call",	"hrtimer",   "timer",	   "softirq",
		"work",	    "nmi",    "thread", "stall",
	};
	const struct tg_activity_fields *activity = &event->activity;

	fprintf(out, "%s %s %s", types[event->type - TG_EVENT_BEGIN], activities[activity->type],
		shown(activity->name));
	if (activity->number != -1)
		fprintf(out, " #%d", activity->number);
	if (event->type == TG_EVENT_PAST)
		fprintf(out, " %" PRId64 "ns", activity->duration);
	else if (activity->object)
		fprintf(out, " @%" PRIx64, activity->object);
	if (activity->cpu != TG_NO_CPU)
		fprintf(out, " to %d", activity->cpu);
}

static inline void describe_detail(FILE *out, const struct tg_event *event)
{
	const struct tg_activity_fields *activity = &event->activity;
	bool is_activity = event->type == TG_EVENT_BEGIN || event->type == TG_EVENT_QUEUE;

	if (event->tgid)
		fprintf(out, ", tgid %d", event->tgid);
	if (is_activity && activity->type == TG_ACT_HRTIMER && activity->timer_ns != TG_UNKNOWN)
		fprintf(out, ", at %" PRId64, activity->timer_ns);
	else if (is_activity && activity->type == TG_ACT_SYSCALL)
		fprintf(out, ", then %" PRIx64, activity->argument);
	else if (event->type == TG_EVENT_WAKING || event->type == TG_EVENT_WAKEUP)
		fprintf(out, ", prio %d", event->task.prio);
	else if (event->type == TG_EVENT_SETPRIO)
		fprintf(out, ", prio %d from %d", event->task.prio, event->task.old_prio);
	else if (event->type == TG_EVENT_FORK)
		fprintf(out, ", %s",
			(const char *[]){ "?", "process", "thread" }[event->task.clone]);
	else if (event->type == TG_EVENT_SAMPLE)
		fprintf(out, ", type %d %" PRId64 "ns", event->sample.type, event->sample.latency);
}

static inline void describe_fields(FILE *out, const struct tg_event *event, int show)
{
	static const char *const task_types[] = { "waking", "wakeup", "migrate", "fork",
						  "exec",   "rename", "exit",	 "setprio" };
	const struct tg_switch *change = &event->sched_switch;

	if (event->type >= TG_EVENT_BEGIN && event->type <= TG_EVENT_QUEUE)
		describe_activity(out, event);
	else if (event->type >= TG_EVENT_WAKING && event->type <= TG_EVENT_SETPRIO)
		fprintf(out, "%s %s:%d to %d", task_types[event->type - TG_EVENT_WAKING],
			shown(event->task.comm), event->task.pid, event->task.cpu);
	else if (event->type == TG_EVENT_SWITCH)
		fprintf(out, "switch %s:%d:%d %c %s:%d:%d", shown(change->prev_comm),
			change->prev_pid, change->prev_prio, change->prev_state,
			shown(change->next_comm), change->next_pid, change->next_prio);
	else if (event->type == TG_EVENT_FUNCTION && show & SHOW_CALLS)
		fprintf(out, "call %s from %s depth %d %" PRId64 "ns", shown(event->name),
			shown(event->call.caller), event->depth, event->call.duration);
	else if (event->type == TG_EVENT_FUNCTION)
		fprintf(out, "call %s", shown(event->name));
	else if (event->type == TG_EVENT_RETURN)
		fprintf(out, "return %s depth %d", shown(event->name), event->depth);
	else if (event->type == TG_EVENT_LOCK_WAIT || event->type == TG_EVENT_LOCK_TAKEN)
		fprintf(out, "%s @%" PRIx64 " %#x",
			event->type == TG_EVENT_LOCK_WAIT ? "wait" : "taken", event->lock.address,
			event->lock.flags);
	else if (event->type == TG_EVENT_BLOCK_IO || event->type == TG_EVENT_GUEST_ENTER)
		fprintf(out, "%s", event->type == TG_EVENT_BLOCK_IO ? "block-io" : "guest");
	else if (event->type == TG_EVENT_GUEST_EXIT)
		fprintf(out, "guest-exit %s", shown(event->exit_reason));
	else if (event->type == TG_EVENT_THRESHOLD)
		fprintf(out, "threshold %" PRId64 " on %d",
			event->threshold.latency == TG_UNKNOWN ? -1 : event->threshold.latency,
			event->threshold.cpu);
	else if (event->type == TG_EVENT_TICK_STOP)
		fprintf(out, "tick-stop %s", shown(event->tick_dependency));
	else if (event->type == TG_EVENT_STACK)
		fprintf(out, "stack %.*s", event->text_length, event->text);
	else if (event->type == TG_EVENT_USER_STACK)
		fprintf(out, "user-stack %" PRIx64, event->user_address);
	else if (event->type == TG_EVENT_OTHER || event->type == TG_EVENT_SAMPLE)
		fprintf(out, "%s %s", event->type ? "sample" : "other", shown(event->name));
	else
		fprintf(out, "%s",
			event->type == TG_EVENT_SHOOTDOWN  ? "shootdown" :
			event->type == TG_EVENT_USER_ENTER ? "enter" :
							     "exit");
}

static inline void describe(FILE *out, const struct tg_event *event, int show)
{
	if (event->type == TG_EVENT_CUT) {
		fprintf(out, "cut\n");
		return;
	}
	if (event->type == TG_EVENT_LOST) {
		fprintf(out, "[%d] lost %" PRId64 "\n", event->cpu,
			event->lost == TG_UNKNOWN ? -1 : event->lost);
		return;
	}
	if (event->time != TG_UNKNOWN)
		fprintf(out, "%" PRId64 " ", event->time);
	fprintf(out, "%s:%d [%d] ", shown(event->comm), event->pid, event->cpu);
	if (show & SHOW_FLAGS)
		fprintf(out, "%c%d/%d ", "?tshn"[event->context], event -> preempt_depth,
			event -> flags & ~TG_FLAG_SAME_RECORD);
	describe_fields(out, event, show);
	if (show & SHOW_DETAIL)
		describe_detail(out, event);
	fprintf(out, "%s\n", tg_event_is_record(event) ? "" : " +");
}

static inline struct reading read_source(struct tg_source *source, int show)
{
	struct reading reading = { .warnings = tg_strdup("") };
	size_t size;
	FILE *out = open_memstream(&reading.events, &size);
	struct tg_batch batch;

	do {
		assert_ok(source->next(source, &batch));
		for (size_t i = 0; i < batch.count; i++)
			describe(out, &batch.events[i], show);
	} while (batch.count);
	fclose(out);
	reading.input = source->input;
	for (size_t i = 0; i < source->input.warning_count; i++)
		tg_concat(&reading.warnings, "%s\n", source->input.warnings[i]);
	return reading;
}

static inline struct reading read_bytes(const char *bytes, size_t size, int show, int jobs,
					size_t chunk_size)
{
	TG_AUTO(tg_names) *names = tg_names_create();
	TG_AUTO(tg_file) *file = NULL;
	TG_AUTO(tg_source) *source = NULL;

	assert_ok(tg_file_from_bytes("test", bytes, size, &file));
	assert_ok(
		tg_posted_open(file, names, (struct tg_text_options){ jobs, chunk_size }, &source));
	return read_source(source, show);
}

static inline struct reading read_text(const char *text, int show)
{
	return read_bytes(text, strlen(text), show, 1, TG_TEXT_CHUNK);
}
