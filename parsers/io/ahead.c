// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/io/ahead.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#define SLOTS 8
#define SLOT_EVENTS 4096
#define SLOT_TEXT (128 << 10)

struct slot {
	struct tg_event events[SLOT_EVENTS];
	char text[SLOT_TEXT];
	/* A count of 0 is the end, with or without an error. */
	size_t count;
	double progress;
};

struct ahead {
	struct tg_source source;
	struct tg_source *inner;
	pthread_t thread;
	bool running, ended;
	/* The thread's own: what did not fit into the last slot, and what ended the source. */
	struct tg_batch rest;
	struct tg_error *error;
	bool drained;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	/* Slots so far. The caller still uses the last that it took. */
	size_t filled, taken;
	bool stopping;
	struct slot slots[SLOTS];
};

/* False if the slot is full. */
static bool copy_rest(struct tg_batch *rest, struct slot *slot, size_t *text_size)
{
	size_t count = slot->count, i;

	for (i = 0; i < rest->count && count < SLOT_EVENTS; i++) {
		const struct tg_event *event = &rest->events[i];

		slot->events[count] = *event;
		if (event->text) {
			if (event->text_length > SLOT_TEXT - *text_size)
				break;
			slot->events[count].text =
				memcpy(slot->text + *text_size, event->text, event->text_length);
			*text_size += event->text_length;
		}
		count++;
	}
	slot->count = count;
	slot->progress = rest->progress;
	rest->events += i;
	rest->count -= i;
	return !rest->count;
}

static void fill(struct ahead *ahead, struct slot *slot)
{
	size_t text_size = 0;

	slot->count = 0;
	while (!ahead->drained &&
	       (!ahead->rest.count || copy_rest(&ahead->rest, slot, &text_size))) {
		ahead->error = ahead->inner->next(ahead->inner, &ahead->rest);
		ahead->drained = ahead->error || !ahead->rest.count;
	}
}

static void *run(void *argument)
{
	struct ahead *ahead = argument;
	bool go_on = true;

	for (size_t n = 0; go_on; n++) {
		struct slot *slot = &ahead->slots[n % SLOTS];

		fill(ahead, slot);
		pthread_mutex_lock(&ahead->lock);
		ahead->filled++;
		pthread_cond_signal(&ahead->changed);
		while (slot->count && !ahead->stopping && ahead->filled - ahead->taken == SLOTS - 1)
			pthread_cond_wait(&ahead->changed, &ahead->lock);
		go_on = slot->count && !ahead->stopping;
		pthread_mutex_unlock(&ahead->lock);
	}
	return NULL;
}

static void stop(struct ahead *ahead)
{
	if (!ahead->running)
		return;
	pthread_mutex_lock(&ahead->lock);
	ahead->stopping = true;
	pthread_cond_signal(&ahead->changed);
	pthread_mutex_unlock(&ahead->lock);
	pthread_join(ahead->thread, NULL);
	ahead->running = false;
}

static struct tg_error *ahead_next(struct tg_source *source, struct tg_batch *batch)
{
	struct ahead *ahead = (struct ahead *)source;

	*batch = (struct tg_batch){ .progress = 1 };
	if (ahead->ended)
		return NULL;
	if (!ahead->running) {
		ahead->filled = ahead->taken = ahead->rest.count = 0;
		ahead->stopping = ahead->drained = false;
		errno = pthread_create(&ahead->thread, NULL, run, ahead);
		if (errno)
			return tg_error_errno("cannot start a thread (-j 1 needs none)");
		ahead->running = true;
	}
	pthread_mutex_lock(&ahead->lock);
	while (ahead->taken == ahead->filled)
		pthread_cond_wait(&ahead->changed, &ahead->lock);
	const struct slot *slot = &ahead->slots[ahead->taken++ % SLOTS];

	pthread_cond_signal(&ahead->changed);
	pthread_mutex_unlock(&ahead->lock);
	if (slot->count) {
		*batch = (struct tg_batch){ slot->events, slot->count, slot->progress };
		return NULL;
	}
	stop(ahead);
	ahead->ended = true;
	return tg_take(ahead->error);
}

static struct tg_error *ahead_rewind(struct tg_source *source)
{
	struct ahead *ahead = (struct ahead *)source;

	stop(ahead);
	ahead->ended = false;
	tg_error_destroy(tg_take(ahead->error));
	return ahead->inner->rewind(ahead->inner);
}

static void ahead_destroy(struct tg_source *source)
{
	struct ahead *ahead = (struct ahead *)source;

	stop(ahead);
	tg_error_destroy(ahead->error);
	tg_source_destroy(ahead->inner);
	pthread_mutex_destroy(&ahead->lock);
	pthread_cond_destroy(&ahead->changed);
	free(ahead);
}

struct tg_source *tg_ahead_create(struct tg_source *inner)
{
	struct ahead *ahead = tg_alloc(1, sizeof(*ahead));

	ahead->source = (struct tg_source){ ahead_next, ahead_rewind, ahead_destroy };
	ahead->inner = inner;
	pthread_mutex_init(&ahead->lock, NULL);
	pthread_cond_init(&ahead->changed, NULL);
	return &ahead->source;
}
