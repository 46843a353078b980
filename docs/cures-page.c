// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints docs/cures.md from the table in reports/cures/. */
#include <stdio.h>
#include <string.h>

#include "core/pattern.h"
#include "model/shell.h"
#include "reports/cures/rules.h"

static const char introduction[] =
	"<!-- Generated from reports/cures/ by `meson compile -C build update-cures`. -->\n"
	"# Cures\n\n"
	"A report prints a cure beside each cause, and its JSON gives the `id` that heads each entry\n"
	"here. The first entry that matches applies. Where it has several steps, the report gives the\n"
	"first that the recorded kernel has and that is not yet in force, going by the boot line and\n"
	"the [audit](doctor.md) in the recording. A trace from another tool has neither, so there a\n"
	"cure may advise what is already set, and moves work only to CPU 0 and the other CPUs in the\n"
	"trace. A cause that is only an effect, or that the trace cannot tell from another, has no\n"
	"cure. `tracegap explain NAME` looks an entry up by its id, or by a name that belongs to it.\n\n"
	"Below, CPU 3 is the program's, CPUs 0-2 do the housekeeping, and 1234 is a pid or an\n"
	"interrupt's number. The commands need a root shell, and last until the next boot.\n";

/* In the order of their bits. */
static const char *const circumstances[] = {
	"on a tickless CPU",
	"on a CPU recorded as not tickless",
	"on CPU 0",
	"beside another task",
	"of the program itself",
	"if the program is not pinned",
	"in a function trace without IRQ events",
	"if doctor warned of it",
	"if that task can be moved",
	"if that task has exited",
	"in a priority inversion",
	"if the trace shows who held the lock",
	"whose waker slept",
	"whose waker was preempted",
};

static const char *const whys[] = {
	[TG_WHY_PRIORITY] = "that outranks the program",
	[TG_WHY_NOT_PREEMPTED] = "that the program outranks",
	[TG_WHY_QUOTA] = "with evidence of a quota",
	[TG_WHY_RT_LIMIT] = "with evidence of RT throttling",
	[TG_WHY_FAIR_SERVER] = "with evidence of the fair server",
	[TG_WHY_LIMIT_OR_SERVER] = "ahead of a real-time program, with no evidence of why",
	[TG_WHY_DEADLINE] = "of a SCHED_DEADLINE program",
};

static const char *const waits[] = {
	[TG_WAIT_FUTEX] = "(futex)",	     [TG_WAIT_PI_FUTEX] = "(PI futex)",
	[TG_WAIT_MMAP_LOCK] = "(mmap_lock)", [TG_WAIT_LOCK] = "(kernel lock)",
	[TG_WAIT_FAULT] = "(fault)",	     [TG_WAIT_IO] = "(I/O)",
};

static char *example_value(const char *key, const void *boot)
{
	if (strcmp(key, "boot") == 0)
		return tg_expand(boot, example_value, NULL);
	if (tg_matches("cpu|cpus", key))
		return tg_strdup("3");
	if (strcmp(key, "others") == 0)
		return tg_strdup("0-2");
	if (strcmp(key, "quota") == 0)
		return tg_strdup("/sys/fs/cgroup/job/cpu.max");
	return tg_strdup(strcmp(key, "mask") == 0 ? "7" : "1234");
}

/* Keeps Markdown from reading what stands outside backticks as emphasis. */
static void put_text(const char *text)
{
	for (bool code = false; *text; text++) {
		code ^= *text == '`';
		printf("%s%c", !code && strchr("*<", *text) ? "\\" : "", *text);
	}
}

static void put_patterns(const char *lead, const char *patterns)
{
	TG_FREE char *copy = patterns ? tg_strdup(patterns) : NULL;

	for (char *rest = copy; rest; lead = ",")
		printf("%s `%s`", lead, strsep(&rest, "|"));
}

static void put_bits(unsigned int bits, const char *const *words, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (bits >> i & 1)
			printf(" %s", words[i]);
	}
}

static void put_match(const struct tg_cure_rule *rule)
{
	const char *separator = "- Seen as: ";

	if (!rule->kinds)
		return;
	for (enum tg_kind kind = 0; kind < TG_KINDS; kind++) {
		if (rule->kinds >> kind & 1) {
			printf("%s%s", separator, tg_kind_key(kind));
			separator = " or ";
		}
	}
	put_patterns("", rule->names);
	put_patterns(" from", rule->senders);
	put_patterns(" held by", rule->dependency);
	put_bits(rule->whys, whys, ARRAY_SIZE(whys));
	put_bits(rule->waits, waits, ARRAY_SIZE(waits));
	put_bits(rule->circumstances, circumstances, ARRAY_SIZE(circumstances));
	puts(".");
}

static void put_remedy(const struct tg_cure_rule *rule, size_t index)
{
	const struct tg_cpuset cpus = { { 0x8 } }, others = { { 0x7 } };
	struct tg_remedy remedy = tg_rule_remedy(rule, index);
	TG_FREE char *words = tg_expand(remedy.text, example_value, remedy.boot);
	TG_FREE char *command = NULL;

	if (remedy.command)
		command = tg_expand(remedy.command, example_value, NULL);
	else if (remedy.changes_setting)
		tg_shell_change(&command, tg_setting_find(rule->setting), &cpus, &others);

	TG_FREE char *text = tg_shell_inline(words, command);

	printf("- %s", index ? "Else" : "Cure");
	put_bits(remedy.circumstances, circumstances, ARRAY_SIZE(circumstances));
	if (remedy.since)
		printf(", from Linux %d.%d", remedy.since / 1000, remedy.since % 1000);
	printf("%s: ", remedy.x86 ? ", on x86" : "");
	put_text(text);
	if (remedy.risk)
		printf(". Risk: %s", remedy.risk);
	puts(".");
}

static void put_rule(const struct tg_cure_rule *rule)
{
	printf("\n### `%s`: %s\n\n", rule->id, rule->title);
	put_text(rule->explanation);
	puts("\n");
	put_match(rule);
	if (rule->sent_by)
		printf("- Comes from: %s.\n", rule->sent_by);
	for (size_t i = 0; i < TG_REMEDIES && tg_is_remedy(&rule->remedies[i]); i++)
		put_remedy(rule, i);
	if (rule->cost)
		printf("- Cost: %s\n", rule->cost);
}

int main(void)
{
	fputs(introduction, stdout);
	for (const struct tg_cure_group *const *group = tg_cure_groups; *group; group++) {
		printf("\n## %s\n", (*group)->title);
		for (size_t i = 0; i < (*group)->rule_count; i++)
			put_rule(&(*group)->rules[i]);
	}
	return fflush(stdout) != 0;
}
