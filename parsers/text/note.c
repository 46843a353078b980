// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/text/note.h"

#define MAX_RELEASE 64

static bool is_rule(struct tg_scan scan)
{
	if (!tg_take_text(&scan, "--------"))
		return false;
	while (tg_peek(&scan) == '-')
		scan.at++;
	return tg_is_blank(scan);
}

static bool is_empty_cpu(struct tg_scan scan)
{
	int64_t cpu;

	return tg_take_text(&scan, "CPU ") && tg_take_decimal(&scan, INT32_MAX, &cpu) &&
	       tg_take_text(&scan, " is empty");
}

bool tg_is_note(struct tg_scan scan)
{
	static const char *const starts[] = {
		"#",
		/* trace-cmd report */
		"cpus=",
		"version = ",
		/* atrace */
		"capturing trace...",
		"TRACE:",
		/* ftrace_dump() */
		"Dumping ftrace buffer:",
		"(ftrace buffer empty)",
	};

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		if (tg_take_text(&scan, starts[i]))
			return true;
	}
	return is_rule(scan) || is_empty_cpu(scan);
}

bool tg_take_record_counts(struct tg_scan *scan, int64_t *overwritten)
{
	struct tg_scan ahead = *scan;
	int64_t kept, written;

	if (!tg_take_text(&ahead, "# entries-in-buffer/entries-written: ") &&
	    !(tg_take_text(&ahead, "# latency: ") && tg_take_through(&ahead, '#')))
		return false;
	if (!tg_take_decimal(&ahead, TG_TIME_MAX, &kept) || !tg_take_text(&ahead, "/") ||
	    !tg_take_decimal(&ahead, TG_TIME_MAX, &written))
		return false;
	*overwritten = written > kept ? written - kept : 0;
	*scan = ahead;
	return true;
}

uint64_t tg_record_counts_hash(struct tg_scan scan)
{
	int64_t overwritten;

	tg_take_spaces(&scan);

	const char *start = scan.at;

	return tg_take_record_counts(&scan, &overwritten) ?
		       tg_hash_text(tg_between(start, scan.at)) :
		       0;
}

/* Distributions end a release in the architecture: "6.12.57+deb13-amd64", "5.14.0.el9.x86_64". */
static const char *arch_of(struct tg_slice text)
{
	static const char *const spellings[][2] = {
		{ "amd64", "x86_64" },	  { "x86_64", "x86_64" },   { "arm64", "aarch64" },
		{ "aarch64", "aarch64" }, { "ppc64le", "ppc64le" }, { "riscv64", "riscv64" },
		{ "s390x", "s390x" },	  { "i686", "i686" },	    { "armv7l", "armv7l" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		if (tg_slice_find(text, spellings[i][0]))
			return spellings[i][1];
	}
	return NULL;
}

static bool take_release_label(struct tg_scan *scan)
{
	static const char latency[] = " latency trace v1.1.5 on ";
	const char *found = tg_slice_find(tg_rest(*scan), latency);

	if (found)
		scan->at = found + strlen(latency);
	return found || tg_take_text(scan, "# os release : ");
}

void tg_note_apply(struct tg_scan scan, struct tg_names *names, struct tg_input *input)
{
	int64_t overwritten;

	tg_take_spaces(&scan);
	if (tg_take_record_counts(&scan, &overwritten)) {
		/* Each CPU's file repeats the count of all, and files get joined with cat. */
		if (overwritten > input->overwritten)
			input->overwritten = overwritten;
	} else if (tg_take_text(&scan, "# arch : ")) {
		input->arch = arch_of(tg_rest(scan));
	} else if (!input->kernel_release && take_release_label(&scan)) {
		struct tg_slice release = tg_take_word(&scan);

		if (!release.length || release.length > MAX_RELEASE)
			return;
		input->kernel_release = tg_names_intern(names, release.text, release.length)->text;
		input->arch = input->arch ?: arch_of(release);
	}
}

/* "servo-3310 (uid:0 nice:0 policy:1 rt_prio:70)" */
static void read_latency_task(struct tg_scan scan, struct tg_name_cache *cache,
			      struct tg_latency_header *header)
{
	const char *end = tg_slice_find(tg_rest(scan), " (uid:") ?: scan.end;
	const char *dash = memrchr(scan.at, '-', (size_t)(end - scan.at));
	int64_t pid;

	if (!dash || !tg_take_decimal(&(struct tg_scan){ dash + 1, end }, INT32_MAX, &pid))
		return;
	header->pid = (int32_t)pid;
	if (dash > scan.at)
		header->comm = tg_cached_name(cache, tg_between(scan.at, dash));
}

/* "512 us, #8/8, CPU#2 | (M:preempt_rt" */
static void read_latency(struct tg_scan scan, struct tg_latency_header *header)
{
	const char *label = tg_slice_find(tg_rest(scan), "CPU#");
	int64_t us, cpu;

	if (tg_take_decimal(&scan, TG_TIME_MAX / TG_US, &us))
		header->latency_ns = us * TG_US;
	if (label && tg_take_decimal(&(struct tg_scan){ label + strlen("CPU#"), scan.end },
				     TG_MAX_CPUS - 1, &cpu))
		header->cpu = (int)cpu;
}

static bool take_label(struct tg_scan *scan, const char *label)
{
	return tg_take_token(scan, label) && tg_take_spaces(scan);
}

void tg_note_latency(struct tg_scan scan, struct tg_name_cache *cache,
		     struct tg_latency_header *header)
{
	static const char *const tracers[] = {
		"wakeup", "wakeup_rt", "wakeup_dl", "irqsoff", "preemptoff", "preemptirqsoff",
	};

	if (!take_label(&scan, "#"))
		return;
	if (!header->tracer) {
		bool labelled = take_label(&scan, "tracer:");
		struct tg_slice word = tg_take_word(&scan);

		for (size_t i = 0; i < ARRAY_SIZE(tracers); i++)
			if (tg_slice_is(word, tracers[i]) &&
			    (labelled || tg_take_token(&scan, "latency trace")))
				*header = (struct tg_latency_header){ tg_cached_name(cache, word),
								      TG_UNKNOWN, TG_NO_CPU,
								      TG_NO_PID };
	} else if (take_label(&scan, "latency:")) {
		read_latency(scan, header);
	} else if (take_label(&scan, "| task:")) {
		read_latency_task(scan, cache, header);
	} else if (take_label(&scan, "=> started at:")) {
		header->started_at = tg_function_name(cache, tg_rest(scan));
	} else if (take_label(&scan, "=> ended at:")) {
		header->ended_at = tg_function_name(cache, tg_rest(scan));
	}
}

bool tg_take_loss(struct tg_scan *scan, struct tg_event *event)
{
	struct tg_scan ahead = *scan;
	int64_t cpu, count = TG_UNKNOWN;

	if (!tg_take_text(&ahead, "CPU:") || !tg_take_decimal(&ahead, TG_MAX_CPUS - 1, &cpu) ||
	    !tg_take_token(&ahead, "["))
		return false;
	tg_take_text(&ahead, "LOST ");
	tg_take_decimal(&ahead, TG_TIME_MAX, &count);
	if (!tg_take_token(&ahead, "EVENTS]") && !tg_take_token(&ahead, "EVENTS DROPPED]"))
		return false;
	event->type = TG_EVENT_LOST;
	event->cpu = (int16_t)cpu;
	event->lost = count;
	*scan = ahead;
	return true;
}
