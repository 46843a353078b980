// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/kernel/comms.h"

#include "analyzer/kernel/match.h"

static const char *const patterns[] = {
	[TG_COMM_KTHREAD] =
		"ksoftirq* ktimers* irq/* irq_work/* cpuhp/* watchdog/* idle_inject/* "
		"rcuc/* rcub/* rcuo* rcu_preempt rcu_sched rcu_tasks* rcu_exp_* "
		"kswapd* kcompactd* khugepaged ksmd kthreadd khungtaskd jbd2/* swapper*",
	[TG_COMM_KWORKER] = "kworker/*",
	/* The latency format cuts a name to eight bytes. */
	[TG_COMM_MIGRATION] = "migration/* migratio",
};

enum tg_comm_class tg_comm_class(const struct tg_name *comm)
{
	for (enum tg_comm_class class = TG_COMM_KTHREAD; comm && class < ARRAY_SIZE(patterns);
	     class ++)
		if (tg_match(patterns[class], comm->text))
			return class;
	return TG_COMM_USER;
}
