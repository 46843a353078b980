// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Kernel time and time off the CPU add to a run, so their accounts are plain differences. The
 * rest is a product: instructions x cycles per instruction / frequency. Each factor that both
 * runs measured gets its log ratio times the logarithmic mean of that time, which is exact and
 * depends on no order. Whatever is left over is unexplained.
 */
#include "analyzer/compare/ledger.h"

#include <math.h>

/* Keeps the sum of all accounts within 64 bits: 9 years. */
#define MAX_TIME (INT64_C(1) << 58)
/* The usual scheduler tick, by which the kernel samples system time. */
#define TICK (4.0 * TG_MS)

/* One run's times, each TG_UNKNOWN if it was not measured. */
struct times {
	int64_t elapsed, on_cpu, off_cpu, kernel;
};

struct books {
	struct tg_comparison *comparison;
	struct times times[2];
	/* NULL where they are no use for the ledger. */
	const struct tg_counters *counters[2];
	/* The logarithmic mean of the time that the factors multiply to. */
	double weight;
};

static bool known(int64_t a, int64_t b)
{
	return a != TG_UNKNOWN && b != TG_UNKNOWN;
}

static int64_t total(const struct tg_counters *counters, const char *name)
{
	return tg_counters_get(counters, name, TG_MODE_ALL);
}

static struct times times_of_trace(const struct tg_side *run)
{
	const struct tg_result *result = run->result;
	const int64_t *time = result->time;
	int64_t elapsed = tg_side_time(run);

	if (result->edges == TG_EDGES_NONE ||
	    (result->edges == TG_EDGES_INFERRED && result->disturbed == TG_UNKNOWN))
		return (struct times){ elapsed, TG_UNKNOWN, TG_UNKNOWN, TG_UNKNOWN };
	return (struct times){ .elapsed = elapsed,
			       .on_cpu = time[TG_STATE_USER] + time[TG_STATE_KERNEL],
			       .off_cpu = time[TG_STATE_PREEMPTED] + time[TG_STATE_SLEEPING],
			       .kernel = time[TG_STATE_KERNEL] };
}

static int64_t kernel_time_by_cycles(const struct tg_counters *counters, int64_t on_cpu)
{
	int64_t kernel = tg_counters_get(counters, TG_CYCLES, TG_MODE_KERNEL);
	int64_t all = total(counters, TG_CYCLES);

	if (!known(kernel, on_cpu) || all <= 0 || kernel > all || on_cpu > MAX_TIME)
		return TG_UNKNOWN;
	return llround((double)on_cpu * (double)kernel / (double)all);
}

static struct times times_of_counters(const struct tg_counters *counters, unsigned *doubts)
{
	struct times times = { total(counters, TG_ELAPSED), total(counters, TG_TASK_CLOCK),
			       TG_UNKNOWN, total(counters, TG_SYSTEM_TIME) };
	int64_t user = total(counters, TG_USER_TIME);

	if (times.on_cpu == TG_UNKNOWN && known(user, times.kernel))
		times.on_cpu = user + times.kernel;
	if (times.kernel == TG_UNKNOWN)
		times.kernel = kernel_time_by_cycles(counters, times.on_cpu);
	if (!known(times.elapsed, times.on_cpu))
		return times;
	if (counters->system_wide) {
		times.on_cpu = times.kernel = TG_UNKNOWN;
	} else if ((double)times.on_cpu > 1.02 * (double)times.elapsed + TG_MS) {
		*doubts |= TG_DOUBT_PARALLEL;
		times.on_cpu = times.kernel = TG_UNKNOWN;
	} else {
		times.off_cpu = times.elapsed - times.on_cpu;
	}
	return times;
}

static struct tg_error *measure_run(struct books *books, int side)
{
	const struct tg_side *run = &books->comparison->runs[side];
	unsigned *doubts = &books->comparison->doubts;
	struct times *times = &books->times[side];

	books->counters[side] = run->counters;
	if (!run->result) {
		*times = times_of_counters(run->counters, doubts);
	} else if (run->analysis->input->time_unit == TG_UNIT_TICKS) {
		return tg_error(TG_ERR_BAD_INPUT,
				"%s is stamped in ticks: give their rate with --clock-hz",
				run->name);
	} else if (!run->result->timed) {
		return tg_error(TG_ERR_BAD_INPUT,
				"%s has no run time: it lacks timestamps or a task", run->name);
	} else {
		*times = times_of_trace(run);
		if (times->elapsed - tg_span_length(run->result->window) > times->elapsed / 20)
			*doubts |= TG_DOUBT_OTHER_LIFE;
		if (!tg_counters_cover(run->counters, run->result)) {
			books->counters[side] = NULL;
			if (tg_counters_find(run->counters, TG_CYCLES))
				*doubts |= TG_DOUBT_OTHER_TASKS;
		}
	}
	if (times->elapsed > MAX_TIME || times->on_cpu > MAX_TIME || times->kernel > MAX_TIME)
		return tg_error(TG_ERR_BAD_INPUT, "%s has a run time of many years", run->name);
	return NULL;
}

static double error_of(const struct books *books, int side)
{
	const struct tg_counters *counters = books->counters[side];

	return counters ? counters->elapsed_error * (double)books->comparison->time[side] : 0;
}

/* perf stat -x and -j leave the elapsed time out. Then time on the CPU is all there is. */
static bool settle_run_times(struct books *books)
{
	struct tg_comparison *comparison = books->comparison;
	bool has_elapsed = known(books->times[0].elapsed, books->times[1].elapsed);

	if (!has_elapsed && !known(books->times[0].on_cpu, books->times[1].on_cpu))
		return false;
	for (int side = 0; side < 2; side++) {
		struct times *times = &books->times[side];

		if (!has_elapsed) {
			times->off_cpu = TG_UNKNOWN;
			comparison->doubts |= TG_DOUBT_NO_ELAPSED;
		}
		comparison->time[side] = has_elapsed ? times->elapsed : times->on_cpu;
	}
	comparison->excess = comparison->time[1] - comparison->time[0];
	if ((double)llabs(comparison->excess) < 2 * hypot(error_of(books, 0), error_of(books, 1)))
		comparison->doubts |= TG_DOUBT_WITHIN_ERROR;
	return true;
}

static void book_difference(struct books *books, enum tg_ledger_line account, int64_t a, int64_t b)
{
	if (!known(a, b))
		return;
	books->comparison->ledger[account] = b - a;
	books->comparison->measure[account][0] = (double)a;
	books->comparison->measure[account][1] = (double)b;
}

/* Exact for close values, and exactly negated when the two swap. */
static double log_ratio(double a, double b)
{
	return b >= a ? log1p((b - a) / a) : -log1p((a - b) / b);
}

/* The run time is in proportion to the factor. */
static void book_factor(struct books *books, enum tg_ledger_line account, double a, double b)
{
	double time = books->weight * log_ratio(a, b);

	if (a > 0 && b > 0 && fabs(time) < 4.0 * MAX_TIME)
		books->comparison->ledger[account] = llround(time);
}

/* NAN stands for not counted, and stays so through any arithmetic. */
static double count_of(const struct books *books, int side, const char *name, enum tg_mode mode)
{
	int64_t value = tg_counters_get(books->counters[side], name, mode);

	return value > 0 ? (double)value : NAN;
}

static bool both_count(const struct books *books, const char *name, enum tg_mode mode)
{
	return count_of(books, 0, name, mode) > 0 && count_of(books, 1, name, mode) > 0;
}

/* Counts that include the kernel's work already account for its time. */
static bool counts_include_kernel(const struct books *books)
{
	static const char *const names[] = { TG_CYCLES, TG_INSTRUCTIONS };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (tg_counters_find(books->counters[0], names[i]) &&
		    tg_counters_find(books->counters[1], names[i]) &&
		    !both_count(books, names[i], TG_MODE_USER))
			return true;
	return false;
}

static void book_kernel(struct books *books)
{
	const struct tg_side *runs = books->comparison->runs;
	int64_t a = books->times[0].kernel, b = books->times[1].kernel;

	if (!known(a, b) || !known(books->times[0].on_cpu, books->times[1].on_cpu))
		return;
	if (!runs[0].result || !runs[1].result) {
		/* System time is sampled, so a difference of a few ticks is none. */
		if ((double)llabs(b - a) < 2 * TICK + 2 * sqrt(TICK * (double)(a + b)))
			return;
		if (counts_include_kernel(books)) {
			books->comparison->doubts |= TG_DOUBT_KERNEL_INSIDE;
			return;
		}
	}
	book_difference(books, TG_ACCOUNT_KERNEL, a, b);
}

static bool is_booked(const struct books *books, enum tg_ledger_line account)
{
	return books->comparison->ledger[account] != TG_UNKNOWN;
}

static void weigh(struct books *books)
{
	bool has_cpu_time = known(books->times[0].on_cpu, books->times[1].on_cpu);
	double time[2];

	for (int side = 0; side < 2; side++) {
		const struct times *times = &books->times[side];

		time[side] = (double)(has_cpu_time ? times->on_cpu : times->elapsed);
		if (is_booked(books, TG_ACCOUNT_KERNEL))
			time[side] -= (double)times->kernel;
	}
	if (!has_cpu_time && !(books->comparison->doubts & TG_DOUBT_PARALLEL) &&
	    tg_counters_find(books->counters[0], TG_CYCLES) &&
	    tg_counters_find(books->counters[1], TG_CYCLES))
		books->comparison->doubts |= TG_DOUBT_NO_CPU_TIME;
	books->weight =
		time[0] == time[1] ? time[0] : (time[1] - time[0]) / log_ratio(time[0], time[1]);
	if (time[0] <= 0 || time[1] <= 0)
		books->weight = NAN;
}

/* The mode that both runs counted in, or failing that each one's own. */
static void choose_modes(struct books *books, const char *name, enum tg_mode modes[2])
{
	modes[0] = modes[1] = TG_MODE_USER;
	if (is_booked(books, TG_ACCOUNT_KERNEL))
		return;
	if (both_count(books, name, TG_MODE_ALL) || !both_count(books, name, TG_MODE_USER))
		for (int side = 0; side < 2; side++)
			if (count_of(books, side, name, TG_MODE_ALL) > 0)
				modes[side] = TG_MODE_ALL;
}

static void book_work(struct books *books)
{
	double *instructions = books->comparison->measure[TG_ACCOUNT_INSTRUCTIONS];
	double *cpi = books->comparison->measure[TG_ACCOUNT_CPI];
	enum tg_mode modes[2], cycle_modes[2];

	choose_modes(books, TG_INSTRUCTIONS, modes);
	choose_modes(books, TG_CYCLES, cycle_modes);
	for (int side = 0; side < 2; side++) {
		instructions[side] = count_of(books, side, TG_INSTRUCTIONS, modes[side]);
		cpi[side] =
			count_of(books, side, TG_CYCLES, cycle_modes[side]) / instructions[side];
	}
	book_factor(books, TG_ACCOUNT_INSTRUCTIONS, instructions[0], instructions[1]);
	book_factor(books, TG_ACCOUNT_CPI, cpi[0], cpi[1]);
}

/* The time in which the counters of that mode ran. */
static double counted_time(const struct books *books, int side, enum tg_mode mode)
{
	const struct times *times = &books->times[side];
	double time = count_of(books, side, TG_TASK_CLOCK, TG_MODE_ALL);

	if (times->on_cpu == TG_UNKNOWN)
		return NAN;
	if (isnan(time))
		time = (double)times->on_cpu;
	if (mode == TG_MODE_USER && is_booked(books, TG_ACCOUNT_KERNEL))
		time -= (double)times->kernel;
	return time;
}

/* Reference cycles tick at a fixed rate, but not while the clock is halted. */
static void book_clock(struct books *books)
{
	double *ghz = books->comparison->measure[TG_ACCOUNT_FREQUENCY];
	double period[2], stretch[2];
	enum tg_mode modes[2] = { TG_MODE_ALL, TG_MODE_ALL };

	if (!both_count(books, TG_CYCLES, TG_MODE_ALL))
		choose_modes(books, TG_CYCLES, modes);

	bool has_reference = modes[0] == modes[1] && both_count(books, TG_REF_CYCLES, modes[0]);
	bool has_tsc = both_count(books, TG_TSC, TG_MODE_ALL);

	for (int side = 0; side < 2; side++) {
		double cycles = count_of(books, side, TG_CYCLES, modes[side]);
		double reference = count_of(books, side, TG_REF_CYCLES, modes[side]);
		double time = counted_time(books, side, modes[side]);

		ghz[side] = cycles / time;
		period[side] = (has_reference ? reference : time) / cycles;
		stretch[side] = has_tsc && !isnan(time) ?
					count_of(books, side, TG_TSC, TG_MODE_ALL) / reference :
					time / reference;
	}
	book_factor(books, TG_ACCOUNT_FREQUENCY, period[0], period[1]);
	if (has_reference && modes[0] == TG_MODE_ALL)
		book_factor(books, TG_ACCOUNT_HALTED, stretch[0], stretch[1]);
	if ((modes[0] == TG_MODE_USER || modes[1] == TG_MODE_USER) && !has_reference &&
	    is_booked(books, TG_ACCOUNT_FREQUENCY) && !is_booked(books, TG_ACCOUNT_KERNEL))
		books->comparison->doubts |= TG_DOUBT_USER_ONLY;
}

static void balance(struct tg_comparison *comparison)
{
	int64_t *ledger = comparison->ledger, rest = comparison->excess;
	int64_t sign = TG_COMPARE(comparison->excess, 0), largest = 0;

	for (enum tg_ledger_line i = 0; i < TG_ACCOUNT_UNEXPLAINED; i++)
		if (ledger[i] != TG_UNKNOWN)
			rest -= ledger[i];
	ledger[TG_ACCOUNT_UNEXPLAINED] = rest;
	/* Rounding four factors leaves up to 2 ns, which is no finding. */
	if (llabs(rest) <= 2 && ledger[TG_ACCOUNT_CPI] != TG_UNKNOWN &&
	    ledger[TG_ACCOUNT_FREQUENCY] != TG_UNKNOWN) {
		ledger[TG_ACCOUNT_CPI] += rest;
		ledger[TG_ACCOUNT_UNEXPLAINED] = 0;
	}

	comparison->verdict = TG_ACCOUNT_NONE;
	for (enum tg_ledger_line i = 0; i < TG_ACCOUNTS; i++) {
		if (ledger[i] != TG_UNKNOWN && ledger[i] * sign > largest) {
			largest = ledger[i] * sign;
			comparison->verdict = i;
		}
	}
}

struct tg_error *tg_ledger_draw_up(struct tg_comparison *comparison)
{
	struct books books = { .comparison = comparison };

	for (enum tg_ledger_line i = 0; i < TG_ACCOUNTS; i++) {
		comparison->ledger[i] = TG_UNKNOWN;
		comparison->measure[i][0] = comparison->measure[i][1] = NAN;
	}
	TG_TRY(measure_run(&books, 0));
	TG_TRY(measure_run(&books, 1));
	if (!settle_run_times(&books)) {
		comparison->time[0] = comparison->time[1] = comparison->excess = TG_UNKNOWN;
		comparison->verdict = TG_ACCOUNT_UNEXPLAINED;
		comparison->doubts |= TG_DOUBT_NO_TIME;
		return NULL;
	}
	book_difference(&books, TG_ACCOUNT_OFF_CPU, books.times[0].off_cpu, books.times[1].off_cpu);
	book_kernel(&books);
	weigh(&books);
	book_work(&books);
	book_clock(&books);
	balance(comparison);
	return NULL;
}
