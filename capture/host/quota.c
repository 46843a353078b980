// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/quota.h"

#include <string.h>
#include <sys/param.h>

#include "capture/host/cgroup.h"
#include "core/hash.h"

/* Cgroups come and go for as long as a watch lasts. */
#define MAX_QUOTAS 8192

struct throttling {
	int64_t count, ns;
};

struct quota {
	char *path;
	int64_t quota_ns, period_ns;
	struct throttling first, next_first, last;
	UT_hash_handle hh;
};

struct tg_quotas {
	struct quota *table; /* the one that was read longest ago comes first */
};

static void release_quota(struct quota *quota)
{
	free(quota->path);
	free(quota);
}

static int64_t value_of(const char *stat, const char *label)
{
	const char *line = strstr(stat, label);

	return line ? strtoll(line + strlen(label), NULL, 10) : 0;
}

static void read_quota(struct tg_quotas *quotas, const char *path)
{
	TG_FREE char *max = tg_sysroot_read(tg_cgroup_mount(), "%s/cpu.max", path);
	char *period = NULL;
	int64_t quota_us = max ? strtoll(max, &period, 10) : 0;
	TG_FREE char *stat =
		quota_us ? tg_sysroot_read(tg_cgroup_mount(), "%s/cpu.stat", path) : NULL;
	struct quota *quota;

	if (!stat)
		return;
	HASH_FIND_STR(quotas->table, path, quota);
	if (quota) {
		HASH_DEL(quotas->table, quota);
	} else {
		quota = tg_alloc(1, sizeof(*quota));
		quota->path = tg_strdup(path);
	}
	HASH_ADD_STR(quotas->table, path, quota);
	quota->quota_ns = quota_us * TG_US;
	quota->period_ns = strtoll(period, NULL, 10) * TG_US;
	quota->last = (struct throttling){ value_of(stat, "\nnr_throttled "),
					   value_of(stat, "\nthrottled_usec ") * TG_US };
	/* A service that restarts gets a new cgroup of the same name. */
	if (quota->last.count < quota->next_first.count)
		quota->first = quota->next_first = (struct throttling){};
}

void tg_quotas_update(struct tg_quotas *quotas)
{
	TG_AUTO(tg_paths) *tree = tg_cgroup_tree("/");

	for (size_t i = 0; i < tree->count; i++) {
		struct quota *oldest = quotas->table;

		if (HASH_COUNT(oldest) == MAX_QUOTAS) {
			HASH_DEL(quotas->table, oldest);
			release_quota(oldest);
		}
		read_quota(quotas, tree->paths[i]);
	}
}

struct tg_quotas *tg_quotas_create(void)
{
	struct tg_quotas *quotas = tg_alloc(1, sizeof(*quotas));

	tg_quotas_update(quotas);
	for (struct quota *quota = quotas->table; quota; quota = quota->hh.next)
		quota->first = quota->next_first = quota->last;
	return quotas;
}

void tg_quotas_destroy(struct tg_quotas *quotas)
{
	TG_HASH_RELEASE(quotas->table, release_quota);
	free(quotas);
}

void tg_quotas_forget(struct tg_quotas *quotas)
{
	for (struct quota *quota = quotas->table; quota; quota = quota->hh.next) {
		quota->first = quota->next_first;
		quota->next_first = quota->last;
	}
}

static int64_t throttled_ns(const struct quota *quota)
{
	return MAX(quota->last.ns - quota->first.ns, 0);
}

void tg_quotas_describe(const struct tg_quotas *quotas, struct tg_recorded_cgroup *cgroup)
{
	const struct quota *worst = NULL;

	for (const struct quota *quota = quotas->table; quota; quota = quota->hh.next)
		if (tg_cgroup_contains(quota->path, cgroup->path) &&
		    (!worst || throttled_ns(quota) >= throttled_ns(worst)))
			worst = quota;
	cgroup->quota_path = worst ? tg_strdup(worst->path) : NULL;
	cgroup->quota_ns = worst ? worst->quota_ns : TG_UNKNOWN;
	cgroup->period_ns = worst ? worst->period_ns : TG_UNKNOWN;
	cgroup->throttled = worst ? worst->last.count - worst->first.count : TG_UNKNOWN;
	cgroup->throttled_ns = worst ? throttled_ns(worst) : TG_UNKNOWN;
}
