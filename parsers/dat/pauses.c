// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/dat/pauses.h"

struct pauses {
	struct tg_source source;
	struct tg_source *inner;
	const struct tg_recording *recording;
	size_t next; /* the first pause that has yet to begin */
	/* The CPUs whose state the reader of these events takes for known. */
	struct tg_cpuset known;
	struct tg_event *events;
	size_t count, capacity;
};

static void add(struct pauses *pauses, const struct tg_event *event)
{
	if (pauses->count == pauses->capacity) {
		pauses->capacity = 2 * pauses->capacity + 64;
		pauses->events = tg_realloc(pauses->events, pauses->capacity, sizeof(*event));
	}
	pauses->events[pauses->count++] = *event;
}

static void lose(struct pauses *pauses, int cpu, int64_t time)
{
	add(pauses, &(struct tg_event){ .type = TG_EVENT_LOST,
					.time = time,
					.pid = TG_NO_PID,
					.cpu = (int16_t)cpu,
					.lost = TG_UNKNOWN });
	tg_cpuset_remove(&pauses->known, cpu);
}

static void begin_pauses(struct pauses *pauses, int64_t time)
{
	const struct tg_recording *recording = pauses->recording;

	for (; pauses->next < recording->pause_count &&
	       recording->pauses[pauses->next].start_ns <= time;
	     pauses->next++)
		tg_for_each_cpu(cpu, &pauses->known)
			lose(pauses, cpu, recording->pauses[pauses->next].start_ns);
}

/* A pause's edges are not exact, so there can be records in it, with a hole between any two. */
static void pass(struct pauses *pauses, const struct tg_event *event)
{
	begin_pauses(pauses, event->time);
	if (!pauses->next || event->time >= pauses->recording->pauses[pauses->next - 1].end_ns) {
		add(pauses, event);
		if (tg_event_is_record(event) && event->cpu >= 0)
			tg_cpuset_add(&pauses->known, event->cpu);
	} else if (event->type == TG_EVENT_FORK || event->type == TG_EVENT_EXEC) {
		add(pauses, event);
		lose(pauses, event->cpu, event->time);
	}
}

static struct tg_error *pauses_next(struct tg_source *source, struct tg_batch *batch)
{
	struct pauses *pauses = (struct pauses *)source;

	pauses->count = 0;
	do {
		TG_TRY(pauses->inner->next(pauses->inner, batch));
		for (size_t i = 0; i < batch->count; i++)
			pass(pauses, &batch->events[i]);
	} while (batch->count && !pauses->count);
	if (!batch->count)
		begin_pauses(pauses, TG_TIME_MAX);
	batch->events = pauses->events;
	batch->count = pauses->count;
	return NULL;
}

static void start(struct pauses *pauses)
{
	pauses->next = 0;
	pauses->known = (struct tg_cpuset){};
	for (size_t i = 0; i < pauses->recording->cpu_count; i++)
		tg_cpuset_add(&pauses->known, pauses->recording->cpus[i].cpu);
}

static struct tg_error *pauses_rewind(struct tg_source *source)
{
	struct pauses *pauses = (struct pauses *)source;

	start(pauses);
	return pauses->inner->rewind(pauses->inner);
}

static void pauses_destroy(struct tg_source *source)
{
	struct pauses *pauses = (struct pauses *)source;

	tg_source_destroy(pauses->inner);
	free(pauses->events);
	free(pauses);
}

struct tg_source *tg_pauses_create(struct tg_source *events, const struct tg_recording *recording)
{
	struct pauses *pauses = tg_alloc(1, sizeof(*pauses));

	*pauses = (struct pauses){ { pauses_next, pauses_rewind, pauses_destroy, events->names },
				   events,
				   recording };
	start(pauses);
	return &pauses->source;
}

char *tg_pauses_warning(const struct tg_recording *recording)
{
	int64_t total = 0;

	if (!recording || !recording->pause_count)
		return NULL;
	for (size_t i = 0; i < recording->pause_count; i++)
		total += recording->pauses[i].end_ns - recording->pauses[i].start_ns;
	return tg_format("Someone else had tracing switched off for up to %s, first at %s, as "
			 "trace-cmd stop -a does. That time is unknown.",
			 tg_duration(total).text, tg_timestamp(recording->pauses->start_ns).text);
}
