// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/watch/queue.h"

#include <sys/param.h>

#define MINUTE (60 * TG_SECOND)

bool tg_queue_offer(struct tg_queue *queue, const struct tg_incident *incident)
{
	int64_t now = incident->span.end, duration = incident->longest.duration;
	int64_t paid_until = MAX(queue->paid_until, now) + MINUTE / queue->per_minute;
	bool is_storm = paid_until > now + MINUTE;

	if (queue->paid_until <= now)
		queue->longest = 0;
	/* A storm of small ones must not hide the one that matters. */
	if (queue->count == TG_MAX_QUEUED ||
	    (is_storm && !incident->has_signal && duration <= 2 * queue->longest)) {
		queue->skipped++;
		return false;
	}
	if (!is_storm)
		queue->paid_until = paid_until;
	queue->longest = MAX(queue->longest, duration);
	queue->jobs[(queue->first + queue->count++) % TG_MAX_QUEUED] =
		(struct tg_save_job){ *incident, queue->skipped };
	queue->skipped = 0;
	return true;
}

const struct tg_save_job *tg_queue_take(struct tg_queue *queue, int64_t until_ns)
{
	if (!queue->count || queue->jobs[queue->first % TG_MAX_QUEUED].incident.span.end > until_ns)
		return NULL;
	queue->count--;
	return &queue->jobs[queue->first++ % TG_MAX_QUEUED];
}
