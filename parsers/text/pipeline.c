// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/text/pipeline.h"

#include <pthread.h>
#include <sched.h>

/* One thread analyses what all parse, and it keeps up with about three. */
#define MAX_JOBS 4
#define SLOTS_PER_JOB 3
/* A shorter file is done before a thread has warmed its caches. */
#define CHUNKS_WORTH_THREADS 8

struct slot {
	struct tg_chunk chunk;
	struct tg_error *error;
	bool ready;
};

struct job {
	struct tg_pipeline *pipeline;
	struct tg_chunk_parser *parser;
	pthread_t thread;
};

struct tg_pipeline {
	pthread_mutex_t lock;
	pthread_cond_t slot_free, slot_ready;
	/* Chunk n lives in slot n % slot_count. */
	struct slot slots[MAX_JOBS * SLOTS_PER_JOB];
	size_t slot_count;
	/* Counts of chunks, each at most the next: done with, handed over, begun, in the file. */
	uint64_t released, delivered, claimed, total;
	/* Chunks that are being parsed just now. */
	int busy;
	bool stopping;
	/* The first is the calling thread. */
	struct job jobs[MAX_JOBS];
	int job_count;
};

/* With the lock held. Returns false if there was nothing to parse or no room for it. */
static bool parse_one(struct tg_pipeline *pipeline, struct tg_chunk_parser *parser)
{
	uint64_t index = pipeline->claimed;
	struct slot *slot = &pipeline->slots[index % pipeline->slot_count];

	if (index >= pipeline->total || index - pipeline->released >= pipeline->slot_count)
		return false;
	pipeline->claimed++;
	pipeline->busy++;
	pthread_mutex_unlock(&pipeline->lock);
	tg_error_destroy(slot->error);
	slot->error = tg_chunk_parse(parser, index, &slot->chunk);
	pthread_mutex_lock(&pipeline->lock);
	slot->ready = true;
	pipeline->busy--;
	pthread_cond_signal(&pipeline->slot_ready);
	return true;
}

static void *work(void *argument)
{
	struct job *job = argument;
	struct tg_pipeline *pipeline = job->pipeline;

	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->stopping) {
		if (!parse_one(pipeline, job->parser))
			pthread_cond_wait(&pipeline->slot_free, &pipeline->lock);
	}
	pthread_mutex_unlock(&pipeline->lock);
	return NULL;
}

static int count_jobs(int wanted, uint64_t chunks)
{
	cpu_set_t allowed;

	if (chunks < CHUNKS_WORTH_THREADS)
		return 1;
	if (wanted <= 0)
		wanted = sched_getaffinity(0, sizeof(allowed), &allowed) ? MAX_JOBS :
									   CPU_COUNT(&allowed);
	return wanted < MAX_JOBS ? wanted : MAX_JOBS;
}

struct tg_pipeline *tg_pipeline_create(const struct tg_chunking *chunking, int jobs)
{
	struct tg_pipeline *pipeline = tg_alloc(1, sizeof(*pipeline));

	pthread_mutex_init(&pipeline->lock, NULL);
	pthread_cond_init(&pipeline->slot_free, NULL);
	pthread_cond_init(&pipeline->slot_ready, NULL);
	pipeline->total = (chunking->file->size + chunking->size - 1) / chunking->size;
	jobs = count_jobs(jobs, pipeline->total);
	pipeline->slot_count = jobs > 1 ? (size_t)jobs * SLOTS_PER_JOB : 1;
	for (; pipeline->job_count < jobs; pipeline->job_count++) {
		struct job *job = &pipeline->jobs[pipeline->job_count];

		*job = (struct job){ pipeline, tg_chunk_parser_create(chunking) };
		/* Fewer threads only take longer. */
		if (pipeline->job_count && pthread_create(&job->thread, NULL, work, job)) {
			tg_chunk_parser_destroy(job->parser);
			break;
		}
	}
	return pipeline;
}

void tg_pipeline_destroy(struct tg_pipeline *pipeline)
{
	pthread_mutex_lock(&pipeline->lock);
	pipeline->stopping = true;
	pthread_cond_broadcast(&pipeline->slot_free);
	pthread_mutex_unlock(&pipeline->lock);
	for (int i = 0; i < pipeline->job_count; i++) {
		if (i)
			pthread_join(pipeline->jobs[i].thread, NULL);
		tg_chunk_parser_destroy(pipeline->jobs[i].parser);
	}
	for (size_t i = 0; i < pipeline->slot_count; i++) {
		tg_chunk_deinit(&pipeline->slots[i].chunk);
		tg_error_destroy(pipeline->slots[i].error);
	}
	pthread_cond_destroy(&pipeline->slot_free);
	pthread_cond_destroy(&pipeline->slot_ready);
	pthread_mutex_destroy(&pipeline->lock);
	free(pipeline);
}

struct tg_error *tg_pipeline_next(struct tg_pipeline *pipeline, struct tg_chunk **ret)
{
	struct slot *slot = &pipeline->slots[pipeline->delivered % pipeline->slot_count];
	struct tg_error *error = NULL;

	*ret = NULL;
	pthread_mutex_lock(&pipeline->lock);
	pipeline->released = pipeline->delivered;
	pthread_cond_signal(&pipeline->slot_free);
	if (pipeline->delivered < pipeline->total) {
		while (!slot->ready) {
			if (!parse_one(pipeline, pipeline->jobs[0].parser))
				pthread_cond_wait(&pipeline->slot_ready, &pipeline->lock);
		}
		slot->ready = false;
		pipeline->delivered++;
		error = tg_take(slot->error);
		*ret = &slot->chunk;
	}
	pthread_mutex_unlock(&pipeline->lock);
	return error;
}

void tg_pipeline_rewind(struct tg_pipeline *pipeline)
{
	pthread_mutex_lock(&pipeline->lock);

	uint64_t total = pipeline->total;

	/* Nothing more is begun while the chunks under way finish. */
	pipeline->total = 0;
	while (pipeline->busy)
		pthread_cond_wait(&pipeline->slot_ready, &pipeline->lock);
	for (size_t i = 0; i < pipeline->slot_count; i++)
		pipeline->slots[i].ready = false;
	pipeline->released = pipeline->delivered = pipeline->claimed = 0;
	pipeline->total = total;
	pthread_cond_broadcast(&pipeline->slot_free);
	pthread_mutex_unlock(&pipeline->lock);
}
