// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/record-stop.h"

#include "commands/messages.h"
#include "reports/pages/incident.h"

#define HISTORY_BYTES (32 << 20)

static void keep_first(void *context, const struct tg_incident *incident)
{
	struct tg_stop_over *stop = context;

	if (!stop->found.duration)
		stop->found = incident->longest;
}

void tg_stop_over_begin(struct tg_stop_over *stop, const struct tg_run_options *run)
{
	const struct tg_detector_options options = { .limit = stop->limit_ns,
						     .triggers = 1U << TG_TRIGGER_INTERRUPTION,
						     .counts_startup = true,
						     .on_incident = keep_first,
						     .context = stop };

	stop->flight = tg_flight_create(stop->session, run, options, HISTORY_BYTES);
}

struct tg_error *tg_stop_over_drain(struct tg_stop_over *stop, bool *enough)
{
	TG_TRY(tg_flight_step(stop->flight));
	*enough = stop->has_stopped = stop->found.duration > 0;
	return NULL;
}

struct tg_error *tg_stop_over_finish(struct tg_stop_over *stop, struct tg_recording *recording)
{
	struct tg_detector *detector = tg_flight_detector(stop->flight);

	TG_TRY(tg_flight_finish(stop->flight));
	stop->has_losses = tg_detector_totals(detector)->losses > 0;
	tg_detector_describe_program(detector, recording);
	/* With several CPUs there is a report for each. */
	if (recording->cpu_count == 1 || recording->follows_program)
		recording->incident.pid = stop->found.pid;
	return NULL;
}

void tg_stop_over_conclude(const struct tg_stop_over *stop)
{
	TG_FREE char *thread = tg_stall_thread_words(&stop->found);

	if (stop->found.duration)
		tg_warn("%s an interruption of %s, in %s",
			stop->has_stopped ? "stopped at" : "the run ended after",
			tg_duration(stop->found.duration).text, thread);
	else
		tg_warn("saw no interruption over %s%s", tg_duration(stop->limit_ns).text,
			stop->has_losses ? ", but one may have been among the lost records" : "");
}
