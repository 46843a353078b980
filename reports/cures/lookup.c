// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/cures/lookup.h"

#include <string.h>

#include "core/pattern.h"
#include "model/shell.h"
#include "reports/cures/rules.h"

/* What a name is, where its rule has several kinds or only relates to it. */
static const struct {
	const char *kind, *names;
} kinds_of_names[] = {
	{ "counter", "core_power.*|cpu_clk_*|ld_blocks*|machine_clears.*|l2_rqsts.*|ls_smi_rx|"
		     "ref-cycles|aperf|mperf|msr/*|r0???|instructions:u" },
	{ "setting", "cpu.max|ITIMER_*|RLIMIT_*|M_*|MCL_*|CONFIG_*|cgroup_disable|compact_memory|"
		     "compact_unevictable_allowed|stat_refresh|ignore_ce|rcu_nocb_poll|managed_irq|"
		     "rps_cpus|*affinity*|scaling_*|no_turbo|boost|nosmt|*_max_sample_rate|"
		     "cpuinfo_cur_freq|thread_siblings_list|unbound_cpus|sample_interval" },
	{ "function", "vtime_*|__ct_user_*|context_tracking_*" },
	{ "syscall", "mprotect|pkey_mprotect|fork|clone|clone3|*kill|mlockall|fadvise*" },
	{ "task", "*/*|sugov:*|kidle_inj*|idle_inject|khugepaged|kcompactd*|kswapd*|ksmd" },
	{ "irq-work", "nohz_full_kick_*|*_irq_work|perf_pending_*|rb_wake_up_waiters" },
	{ "work", "sync_rcu_exp_*|wait_rcu_exp_gp|flush_cpu_s*|flush_rcu_sheaf|dbs_work_handler|"
		  "throttle_active_work|blk_mq_*_work*" },
	{ "softirq",
	  "SCHED|NET_?X|BLOCK|*TIMER|run_rebalance_domains|net_?x_action|run_timer_softirq|"
	  "sched_balance_softirq|blk_done_softirq" },
	{ "irq", "thermal_apic|arm-pmu" },
	{ "fault", "do_numa_page" },
	{ "event", "tick_stop|tlb_flush|sched_switch|sched_wak*|sched_pi_setprio|cpu_frequency|"
		   "pstate_sample|page_fault_*|sys_enter|sys_exit|nmi_handler|irq_handler|csd_*|"
		   "ipi_send_*|hrtimer_start|*timer_expire|timer_start|workqueue_*_work|"
		   "workqueue_execute_*|contention_*|kvm_e*|user_e*" },
};

static const char *kind_of(const struct tg_cure_rule *rule, const char *name, bool is_cause)
{
	bool is_clear = is_cause && __builtin_popcount(rule->kinds) == 1;

	for (size_t i = 0; i < ARRAY_SIZE(kinds_of_names) && !is_clear; i++) {
		if (tg_matches(kinds_of_names[i].names, name))
			return kinds_of_names[i].kind;
	}
	if (!rule->kinds)
		return tg_kind_key(TG_KIND_HIDDEN);
	return is_cause ? tg_kind_key((enum tg_kind)__builtin_ctz(rule->kinds)) : "function";
}

static char *no_machine(const char *key, const void *boot)
{
	if (strcmp(key, "boot") == 0 && boot)
		return tg_expand(boot, no_machine, NULL);
	return tg_strdup("N");
}

static void word_cure(const struct tg_remedy *remedy, const struct tg_setting *setting,
		      struct tg_cure *cure)
{
	const struct tg_cpuset none = {};

	cure->text = tg_expand(remedy->text, no_machine, remedy->boot);
	if (remedy->risk && !tg_matches("*{pid}*", remedy->command))
		cure->risk = tg_strdup(remedy->risk);
	if (remedy->command && !strchr(remedy->command, '{'))
		cure->command = tg_strdup(remedy->command);
	else if (remedy->changes_setting && !tg_matches("{*", setting->value) &&
		 !tg_matches("*{*", tg_setting_switch(setting)))
		tg_shell_change(&cure->command, setting, &none, &none);
}

static bool describe_rule(const struct tg_cure_rule *rule, const char *kind,
			  struct tg_entry_of_name *entry)
{
	entry->kind = kind;
	entry->sent_by = rule->sent_by;
	entry->cure = (struct tg_cure){ rule->id, rule->title, rule->explanation, rule->setting,
					.cost = rule->cost };
	for (size_t i = 0; i < TG_REMEDIES && tg_is_remedy(&rule->remedies[i]); i++) {
		struct tg_remedy remedy = tg_rule_remedy(rule, i);

		if (!remedy.circumstances) {
			word_cure(&remedy, tg_setting_find(rule->setting), &entry->cure);
			break;
		}
	}
	return true;
}

/* By its id, its file or that file's name, or the boot parameter that sets the same. */
static bool is_setting(const struct tg_setting *setting, const char *name)
{
	const char *path = tg_setting_switch(setting);
	size_t length = strcspn(name, "=");

	return strcmp(setting->id, name) == 0 || (path && strcmp(path, name) == 0) ||
	       (path && strchr(name, '_') && strcmp(strrchr(path, '/') + 1, name) == 0) ||
	       (setting->boot && strcspn(setting->boot, "=") == length &&
		strncmp(setting->boot, name, length) == 0);
}

static bool look_up_setting(const char *name, struct tg_entry_of_name *entry)
{
	for (const struct tg_setting *setting = tg_settings;
	     setting < tg_settings + tg_setting_count; setting++) {
		const struct tg_remedy remedy = { setting->change, .risk = setting->risk,
						  .changes_setting = true, .boot = setting->boot };

		if (!is_setting(setting, name))
			continue;
		entry->kind = "setting";
		entry->cure =
			(struct tg_cure){ setting->id, "a setting that tracegap doctor checks",
					  setting->harm, setting->id };
		word_cure(&remedy, setting, &entry->cure);
		return true;
	}
	return false;
}

enum column { BY_ID, BY_RELATED, BY_NAME, BY_DEPENDENCY, BY_SENDER, COLUMNS };

/* A rule that also asks for a sender, or takes any name that ends in a CPU, says less of a name. */
static const char *patterns_of(const struct tg_cure_rule *rule, enum column column)
{
	const char *const columns[COLUMNS] = {
		rule->id,
		rule->related,
		rule->senders || tg_matches("per-cpu-thread|nameless-task", rule->id) ? NULL :
											rule->names,
		rule->dependency,
		rule->senders,
	};

	return columns[column];
}

static const struct tg_cure_rule *find_rule(const char *name, enum column column)
{
	for (const struct tg_cure_group *const *group = tg_cure_groups; *group; group++) {
		for (size_t i = 0; i < (*group)->rule_count; i++) {
			const char *patterns = patterns_of(&(*group)->rules[i], column);

			if (patterns && tg_matches(patterns, name))
				return &(*group)->rules[i];
		}
	}
	return NULL;
}

bool tg_look_up(const char *name, struct tg_entry_of_name *ret)
{
	for (enum column column = 0; column < COLUMNS; column++) {
		const struct tg_cure_rule *rule = find_rule(name, column);
		bool is_cause = column != BY_RELATED && column != BY_SENDER;

		if (rule)
			return describe_rule(rule,
					     kind_of(rule, name,
						     is_cause || tg_matches(TG_TICK_NAMES, name)),
					     ret);
	}
	return look_up_setting(name, ret);
}

static void add_names(char **lines, const char *patterns)
{
	TG_FREE char *copy = patterns ? tg_strdup(patterns) : NULL;

	for (char *rest = copy; rest;) {
		char *name = strsep(&rest, "|");
		size_t length = strcspn(name, "*?[ ");

		/* A pattern such as "flush_tlb_func*" also matches its stem. */
		if (name[length] &&
		    (strcmp(name + length, "*") != 0 || strchr("_/:", name[length - 1])))
			continue;

		TG_FREE char *line = tg_format("\n%.*s\n", (int)length, name);

		if (!strstr(*lines, line))
			tg_concat(lines, "%s", line + 1);
	}
}

char *tg_known_names(void)
{
	TG_FREE char *lines = tg_strdup("\n");

	for (const struct tg_cure_group *const *group = tg_cure_groups; *group; group++) {
		for (size_t i = 0; i < (*group)->rule_count * COLUMNS; i++)
			add_names(&lines, patterns_of(&(*group)->rules[i / COLUMNS], i % COLUMNS));
	}
	for (size_t i = 0; i < tg_setting_count; i++)
		add_names(&lines, tg_settings[i].id);
	return tg_strdup(lines + 1);
}
