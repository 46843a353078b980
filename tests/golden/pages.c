// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * golden-pages skid|precise|spikes|untraced FORMAT: the pages of the commands that measure this
 * machine, made from fixed measurements instead. It runs in testdata/.
 */
#include <string.h>

#include "analyzer/skid/skid.h"
#include "analyzer/spikes/spikes.h"
#include "commands/output.h"
#include "parsers/trace.h"
#include "reports/pages/skid.h"
#include "reports/pages/spikes.h"

enum { START = 0x1000, JNE = 5, LENGTH = 4 };

static const char *const texts[] = { "div %rcx", "add $0x40, %rdi", "cmp %al, (%rdi)", "jnz 0x1000",
				     "ret" };
static struct tg_instruction instructions[] = {
	{ START, .length = LENGTH },
	{ START + LENGTH, .length = LENGTH },
	{ START + 2 * LENGTH, .length = LENGTH, .operation = TG_OP_CMP, .traits = TG_USES_MEMORY },
	{ START + 3 * LENGTH, START, .length = LENGTH, .flow = TG_FLOW_BRANCH, .condition = JNE },
	{ START + 4 * LENGTH, .length = 1, .flow = TG_FLOW_RETURN },
};

static const struct tg_routine *routine_at(void *context, uint64_t place)
{
	static const struct tg_routine scan = { "scan", "/usr/bin/bench", START, instructions,
						ARRAY_SIZE(instructions) };

	return &scan;
}

static const struct tg_name *text_at(struct tg_names *names, uint64_t place)
{
	return tg_names_get(names, texts[(place - START) / LENGTH]);
}

/* The timer is throttled by a stopped tick, and the precise event by its rate. */
static struct tg_error *print_skid(const struct tg_output *output, struct tg_names *names,
				   bool precise)
{
	struct tg_hit hits[] = { { START + LENGTH, .count = 900 },
				 { START + 2 * LENGTH, .count = 10 },
				 { START + 3 * LENGTH, .count = 3090 } };
	const struct tg_profile profile = {
		.event = precise ? TG_SAMPLE_PRECISE : TG_SAMPLE_CPU_CLOCK,
		.period = precise ? 750032 : 250007,
		.processor = { "AuthenticAMD", 0x17, 0x31 },
		.hits = hits,
		.hit_count = ARRAY_SIZE(hits),
		.throttles = 9,
		.max_rate = precise ? 4000 : 100000,
	};
	TG_AUTO(tg_blame) *blame = tg_blame_create(&profile, &(struct tg_code){ routine_at });

	for (size_t i = 0; i < blame->instruction_count; i++) {
		struct tg_hot_instruction *hot = &blame->instructions[i];

		hot->text = hot->fused ? tg_names_get(names, "cmp %al, (%rdi); jnz 0x1000") :
					 text_at(names, hot->place);
		for (int half = 0; hot->fused && half < 2; half++)
			hot->halves[half].text = text_at(names, hot->halves[half].place);
	}

	TG_AUTO(tg_doc) *doc = tg_skid_build(
		&(struct tg_skid_run){ "bench", 0, TG_SECOND, 4 * TG_MS, 10, &profile, blame });

	return tg_output_write(output, &doc, 1);
}

#define AT(us) (TG_SECOND + (us)*TG_US)

/* counters/spikes.txt has a tick in the first, an interrupt in the second, and nothing in the last.
 */
static const struct tg_spike spikes[] = { { { AT(4000), AT(4012) }, 12000 },
					  { { AT(20000), AT(20150) }, 150000 },
					  { { AT(60000), AT(60040) }, 40000 } };

static bool next_spike(void *next, struct tg_spike *spike)
{
	if (*(size_t *)next == ARRAY_SIZE(spikes))
		return false;
	*spike = spikes[(*(size_t *)next)++];
	return true;
}

static void rewind_spikes(void *next)
{
	*(size_t *)next = 0;
}

static const struct tg_timing *fixed_timing(void)
{
	static struct tg_timing timing = {
		.cpu = 3,
		.pid = 7,
		.hz = TG_SECOND,
		.threshold_ns = 5 * TG_US,
		.window = { AT(1), AT(100001) },
		.sum = 100 * TG_MS,
		.long_min = 12000,
		.long_max = 150000,
		.spike_count = ARRAY_SIZE(spikes),
		.halted_ns = TG_UNKNOWN,
	};

	for (size_t i = 0; i < ARRAY_SIZE(spikes); i++) {
		timing.bins[tg_bin_of((uint64_t)spikes[i].ticks)]++;
		timing.spike_ns += spikes[i].ticks;
	}
	timing.bins[20] = (timing.sum - timing.spike_ns) / 20;
	return &timing;
}

static struct tg_error *print_spikes(const struct tg_output *output, struct tg_names *names,
				     bool traced)
{
	const struct tg_timing *timing = fixed_timing();
	char *path = "counters/spikes.txt";
	TG_AUTO(tg_source) *trace = NULL;
	TG_AUTO(tg_spike_findings) *findings = NULL;
	struct tg_query query = TG_QUERY_DEFAULT;
	size_t next = 0;

	query.pid = timing->pid;
	if (traced)
		TG_TRY(tg_trace_open(&(struct tg_trace_options){ &path, 1 }, names, &trace));
	TG_TRY(tg_spikes_explain(timing,
				 (struct tg_spike_source){ next_spike, rewind_spikes, &next },
				 trace, query, &findings));

	TG_AUTO(tg_doc) *doc = tg_spikes_build(&(struct tg_spikes_run){
		timing, findings, traced ? NULL : "tracing needs root", traced });

	return tg_output_write(output, &doc, 1);
}

static struct tg_error *print(const char *page, const char *format)
{
	TG_AUTO(tg_names) *names = tg_names_create();
	struct tg_output output = {};

	TG_TRY(tg_output_choose_format(&output, format));
	if (strcmp(page, "skid") == 0 || strcmp(page, "precise") == 0)
		return print_skid(&output, names, strcmp(page, "precise") == 0);
	return print_spikes(&output, names, strcmp(page, "spikes") == 0);
}

int main(int argc, char **argv)
{
	TG_AUTO(tg_error) *error =
		argc == 3 ? print(argv[1], argv[2]) : tg_error(TG_ERR_USAGE, "usage: PAGE FORMAT");

	if (error)
		fprintf(stderr, "%s\n", error->message);
	return error != NULL;
}
