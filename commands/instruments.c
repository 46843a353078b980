// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/instruments.h"

#include "capture/host/interrupts.h"
#include "capture/host/regions.h"

#define INTERRUPTS "/proc/interrupts"

struct tg_instruments {
	struct tg_meter *meter; /* NULL with --no-counters */
	struct tg_region_log *regions;
	struct tg_interrupt_counts *interrupts; /* before the run */
	/* What a watch counts: the only target CPU, or -1. */
	int cpu;
	bool counting;
	struct tg_run_hooks inner;

	const struct tg_factor *factor;
	bool varied;
	size_t round;
};

struct tg_error *tg_instruments_create(const struct tg_instrument_options *options,
				       const struct tg_cpuset *cpus, struct tg_instruments **ret)
{
	TG_AUTO(tg_instruments) *instruments = tg_alloc(1, sizeof(*instruments));
	TG_FREE char *events = NULL;

	for (size_t i = 0; i < options->event_count; i++)
		tg_concat(&events, "%s%s", i ? "," : "", options->events[i]);
	instruments->cpu = tg_cpuset_count(cpus) == 1 ? tg_cpuset_next(cpus, 0) : -1;
	if (!options->no_counters)
		TG_TRY(tg_meter_create(events, cpus, &instruments->meter));
	TG_TRY(tg_region_log_create(&instruments->regions));
	*ret = tg_take(instruments);
	return NULL;
}

void tg_instruments_destroy(struct tg_instruments *instruments)
{
	tg_meter_cleanup(&instruments->meter);
	tg_region_log_cleanup(&instruments->regions);
	tg_interrupt_counts_cleanup(&instruments->interrupts);
	free(instruments);
}

static struct tg_error *prepare_child(void *context)
{
	const struct tg_instruments *instruments = context;

	if (instruments->factor)
		TG_TRY(instruments->factor->apply(instruments->varied, instruments->round));
	return tg_region_log_offer(instruments->regions);
}

static struct tg_error *start(void *context, struct tg_child *child)
{
	struct tg_instruments *instruments = context;
	const struct tg_run_hooks *inner = &instruments->inner;

	if (inner->before)
		TG_TRY(inner->before(inner->context, child));
	/* A flight recorder moves the start of its window, and totals would not follow. */
	if (inner->drain)
		return NULL;
	instruments->counting = instruments->meter && (child || instruments->cpu >= 0);
	if (instruments->counting && child)
		tg_meter_start_task(instruments->meter, child->pid);
	else if (instruments->counting)
		tg_meter_start_cpu(instruments->meter, instruments->cpu);
	tg_interrupt_counts_cleanup(&instruments->interrupts);
	instruments->interrupts = tg_interrupt_counts_read(INTERRUPTS);
	return NULL;
}

static struct tg_error *drain(void *context, struct tg_session *session, bool *enough)
{
	const struct tg_run_hooks *inner = &((struct tg_instruments *)context)->inner;

	return inner->drain ? inner->drain(inner->context, session, enough) :
			      tg_session_drain(session);
}

static struct tg_error *stop(void *context, struct tg_recording *recording)
{
	struct tg_instruments *instruments = context;
	const struct tg_run_hooks *inner = &instruments->inner;
	TG_AUTO(tg_interrupt_counts) *now = tg_interrupt_counts_read(INTERRUPTS);

	for (size_t i = 0; i < recording->cpu_count; i++)
		recording->cpus[i].interrupts =
			tg_interrupts_between(instruments->interrupts, now, recording->cpus[i].cpu);
	if (instruments->counting)
		tg_meter_stop(instruments->meter, &recording->counters);
	tg_region_log_collect(instruments->regions, recording);
	return inner->after ? inner->after(inner->context, recording) : NULL;
}

void tg_instruments_attach(struct tg_instruments *instruments, struct tg_run_options *run)
{
	instruments->inner = run->hooks;
	run->hooks = (struct tg_run_hooks){ instruments, start, drain, stop };
	run->command.prepare = prepare_child;
	run->command.context = instruments;
}

void tg_instruments_vary(struct tg_instruments *instruments, const struct tg_factor *factor,
			 bool varied, size_t round)
{
	instruments->factor = factor;
	instruments->varied = varied;
	instruments->round = round;
}
