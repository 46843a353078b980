// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/perf/counters.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/perf/perf-event.h"

/*
 * Pinned events get the PMU in the order of their opening, so these come before the user's and
 * the others after. Kernel mode is all modes less user mode.
 */
static const char *const first_events[] = {
	TG_TASK_CLOCK, TG_FAULTS, "page-faults:u", TG_SWITCHES,	  TG_TSC,
	TG_SMI,	       TG_CYCLES, TG_INSTRUCTIONS, TG_REF_CYCLES,
};
static const char *const last_events[] = { "instructions:u", "cycles:u", TG_MACHINE_CLEARS };

struct event {
	char *name;
	enum tg_mode mode;
	bool requested;
	/* One for each PMU that has to count it; none if the CPU lacks it. */
	struct perf_event_attr attrs[TG_MAX_CORE_PMUS];
	int fds[TG_MAX_CORE_PMUS];
	size_t count;
	int errnum;
	/*
	 * The same event on ourselves, never enabled. Opening the first of a kind and closing the
	 * last patch the kernel's code, which interrupts every CPU, the latter a second later.
	 */
	int anchor;
};

struct tg_meter {
	struct event *events; /* the clock first */
	size_t count;
	bool system_wide;
};

/* The layout that read_format asks for. */
struct reading {
	uint64_t value, running;
};

static int open_event(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static struct event *find_event(const struct tg_meter *meter, const char *name, enum tg_mode mode)
{
	for (size_t i = 0; i < meter->count; i++)
		if (meter->events[i].mode == mode && strcmp(meter->events[i].name, name) == 0)
			return &meter->events[i];
	return NULL;
}

static void spread_over_pmus(struct event *event, struct perf_event_attr attr,
			     const struct tg_core_pmus *pmus)
{
	attr.pinned = 1;
	attr.disabled = 1;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
	do {
		event->fds[event->count] = -1;
		event->attrs[event->count++] = attr;
	} while (pmus->count &&
		 tg_aim_event(&event->attrs[event->count - 1], pmus->types[event->count - 1]) &&
		 event->count < pmus->count);
	event->anchor = open_event(&event->attrs[0], 0, -1);
}

static struct tg_error *add_event(struct tg_meter *meter, const char *spelling, bool requested,
				  const struct tg_core_pmus *pmus)
{
	struct perf_event_attr attr;
	TG_AUTO(tg_error) *error = tg_encode_event("", spelling, &attr);
	enum tg_mode mode;
	TG_FREE char *name = tg_counter_name(spelling, &mode);
	struct event *event = find_event(meter, name, mode);

	if (error && !error->errnum)
		return tg_take(error);
	if (!event) {
		event = tg_append(meter->events, meter->count);
		*event = (struct event){ tg_take(name), mode, .errnum = ENOENT, .anchor = -1 };
		if (!error)
			spread_over_pmus(event, attr, pmus);
	}
	event->requested |= requested;
	return NULL;
}

static struct tg_error *add_extra_events(struct tg_meter *meter, const char *list,
					 const struct tg_core_pmus *pmus)
{
	TG_FREE char *copy = list ? tg_strdup(list) : NULL;
	int count = 0;

	for (char *rest = copy; rest;) {
		if (++count > TG_MAX_EXTRA_EVENTS)
			return tg_error(TG_ERR_USAGE, "-e takes at most %d events",
					TG_MAX_EXTRA_EVENTS);
		TG_TRY(add_event(meter, strsep(&rest, ","), true, pmus));
	}
	return NULL;
}

struct tg_error *tg_meter_create(const char *extra_events, const struct tg_cpuset *cpus,
				 struct tg_meter **ret)
{
	TG_AUTO(tg_meter) *meter = tg_alloc(1, sizeof(*meter));
	struct tg_core_pmus pmus = tg_find_core_pmus("", cpus);

	for (size_t i = 0; i < ARRAY_SIZE(first_events); i++)
		TG_TRY(add_event(meter, first_events[i], false, &pmus));
	TG_TRY(add_extra_events(meter, extra_events, &pmus));
	for (size_t i = 0; i < ARRAY_SIZE(last_events); i++)
		TG_TRY(add_event(meter, last_events[i], false, &pmus));
	*ret = tg_take(meter);
	return NULL;
}

static void close_event(struct event *event)
{
	for (size_t i = 0; i < event->count; i++) {
		if (event->fds[i] >= 0)
			close(event->fds[i]);
		event->fds[i] = -1;
	}
}

void tg_meter_destroy(struct tg_meter *meter)
{
	for (size_t i = 0; i < meter->count; i++) {
		close_event(&meter->events[i]);
		if (meter->events[i].anchor >= 0)
			close(meter->events[i].anchor);
		free(meter->events[i].name);
	}
	free(meter->events);
	free(meter);
}

static void start(struct tg_meter *meter, pid_t pid, int cpu)
{
	meter->system_wide = pid < 0;
	for (struct event *event = meter->events; event < meter->events + meter->count; event++) {
		close_event(event);
		if (event->count)
			event->errnum = 0;
		for (size_t i = 0; i < event->count; i++) {
			struct perf_event_attr attr = event->attrs[i];

			attr.disabled = attr.enable_on_exec = attr.inherit = !meter->system_wide;
			event->fds[i] = open_event(&attr, pid, cpu);
			if (event->fds[i] < 0)
				event->errnum = errno;
		}
	}
}

void tg_meter_start_task(struct tg_meter *meter, pid_t pid)
{
	start(meter, pid, -1);
}

void tg_meter_start_cpu(struct tg_meter *meter, int cpu)
{
	start(meter, -1, cpu);
}

/* A pinned event that found no room reads as empty, or as having run for no time. */
static struct reading read_event(const struct event *event)
{
	struct reading sum = {}, part;

	for (size_t i = 0; i < event->count; i++) {
		if (event->fds[i] >= 0 &&
		    read(event->fds[i], &part, sizeof(part)) == sizeof(part)) {
			sum.value += part.value;
			sum.running += part.running;
		}
	}
	return sum;
}

static void store(const struct tg_meter *meter, const struct event *event, struct reading reading,
		  uint64_t whole, struct tg_counters *counters)
{
	double coverage = (double)reading.running / (double)whole;
	double value = (double)reading.value / coverage;

	/* A CPU's events start and stop one after another, so their times differ a little. */
	if (!(coverage < (meter->system_wide ? 0.9 : 0.999)))
		tg_counters_set(counters, event->name, event->mode,
				(int64_t)(reading.value & TG_TIME_MAX), 1);
	else
		tg_counters_set(counters, event->name, event->mode, llround(fmin(value, 0x1p61)),
				coverage);
}

static bool means_absent(int errnum)
{
	return errnum == ENOENT || errnum == EOPNOTSUPP || errnum == ENODEV;
}

static void note_refusals(const struct tg_meter *meter, struct tg_counters *counters)
{
	int clock = meter->events[0].errnum;
	int cycles = find_event(meter, TG_CYCLES, TG_MODE_ALL)->errnum;

	if (clock) {
		tg_counters_note(counters, tg_format("%s was counted: perf_event_open: %s.",
						     counters->count ? "Only user mode" : "Nothing",
						     strerror(clock)));
		return;
	}
	if (means_absent(cycles))
		tg_counters_note(
			counters,
			tg_strdup("No PMU here, as in most VMs: no cycles or instructions."));
	else if (cycles)
		tg_counters_note(counters,
				 tg_format("Cycles were not counted: %s.", strerror(cycles)));
	for (const struct event *event = meter->events; event < meter->events + meter->count;
	     event++)
		if (event->requested && event->errnum)
			tg_counters_note(counters, tg_format("%s was not counted: %s.", event->name,
							     means_absent(event->errnum) ?
								     "this machine lacks it" :
								     strerror(event->errnum)));
}

void tg_meter_stop(struct tg_meter *meter, struct tg_counters *counters)
{
	uint64_t whole = read_event(&meter->events[0]).running;
	TG_FREE char *crowded = NULL;

	counters->system_wide = meter->system_wide;
	for (struct event *event = meter->events; event < meter->events + meter->count; event++) {
		struct reading reading = read_event(event);

		if (reading.running)
			store(meter, event, reading, whole, counters);
		else if (!event->errnum && whole)
			tg_concat(&crowded, "%s%s%s", crowded ? ", " : "", event->name,
				  event->mode == TG_MODE_USER ? ":u" : "");
	}
	for (size_t i = 0; i < meter->count; i++)
		close_event(&meter->events[i]);
	note_refusals(meter, counters);
	if (crowded)
		tg_counters_note(counters,
				 tg_format("The PMU had no room for %s, and taking turns would "
					   "interrupt the target: count fewer events at once.",
					   crowded));
}
