// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/perf/perf-event.h"

#include <errno.h>
#include <string.h>

#include "capture/host/sysroot.h"
#include "config.h"

#if TG_HAVE_PFM
#include <perfmon/pfmlib_perf_event.h>
#endif

#define PMU_FOLDER "/sys/bus/event_source/devices"
/* PERF_PMU_TYPE_SHIFT, which headers before Linux 5.13 lack. */
#define PMU_SHIFT 32

static const struct {
	const char *name;
	uint32_t type;
	uint64_t config;
} generic_events[] = {
	{ TG_CYCLES, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ TG_INSTRUCTIONS, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ TG_REF_CYCLES, PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES },
	{ "branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ "cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ TG_TASK_CLOCK, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK },
	{ "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
	{ TG_FAULTS, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN },
	{ "major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ },
	{ TG_SWITCHES, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS },
};

static bool overlap(const struct tg_cpuset *a, const struct tg_cpuset *b)
{
	tg_for_each_cpu(cpu, a)
		if (tg_cpuset_has(b, cpu))
			return true;
	return false;
}

struct tg_core_pmus tg_find_core_pmus(const char *root, const struct tg_cpuset *cpus)
{
	/* Only a core's PMU has "cpus": others have "cpumask". */
	TG_AUTO(tg_paths) *lists = tg_sysroot_glob(root, PMU_FOLDER "/*/cpus");
	struct tg_core_pmus pmus = {};

	for (size_t i = 0; lists->count > 1 && i < lists->count; i++) {
		const char *path = lists->paths[i];
		int folder_length = (int)(strrchr(path, '/') - path);
		int64_t type = tg_sysroot_number(root, "%.*s/type", folder_length, path);
		struct tg_cpuset served;

		if (type != TG_UNKNOWN && tg_sysroot_list(root, path, &served) &&
		    overlap(cpus, &served) && pmus.count < TG_MAX_CORE_PMUS)
			pmus.types[pmus.count++] = (uint32_t)type;
	}
	return pmus;
}

bool tg_aim_event(struct perf_event_attr *attr, uint32_t pmu_type)
{
	if (attr->type == PERF_TYPE_RAW)
		attr->type = pmu_type;
	else if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE)
		attr->config |= (uint64_t)pmu_type << PMU_SHIFT;
	else
		return false;
	return true;
}

static struct tg_error *lacking(const char *name)
{
	errno = ENOENT;
	return tg_error_errno("this CPU has no %s", name);
}

static struct tg_error *encode_msr(const char *root, const char *name, struct perf_event_attr *attr)
{
	int64_t type = tg_sysroot_number(root, PMU_FOLDER "/msr/type");
	TG_FREE char *terms = tg_sysroot_read(root, PMU_FOLDER "/msr/events/%s", name);

	if (type == TG_UNKNOWN || !terms || !strchr(terms, '='))
		return lacking(name);
	attr->type = (uint32_t)type;
	attr->config = strtoull(strchr(terms, '=') + 1, NULL, 0);
	return NULL;
}

/* Every Intel core since Nehalem has it under one code, so it needs no libpfm4. */
static struct tg_error *encode_machine_clears(struct perf_event_attr *attr)
{
#if defined(__x86_64__)
	if (__builtin_cpu_is("intel")) {
		attr->type = PERF_TYPE_RAW;
		attr->config = 0x02c3;
		return NULL;
	}
#endif
	return lacking(TG_MACHINE_CLEARS);
}

static struct tg_error *encode_by_library(const char *spelling, struct perf_event_attr *attr)
{
#if TG_HAVE_PFM
	pfm_perf_encode_arg_t encoding = { .attr = attr, .size = sizeof(encoding) };
	int status = pfm_initialize();

	if (status == PFM_SUCCESS)
		status = pfm_get_os_event_encoding(spelling, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
						   &encoding);
	pfm_terminate();
	if (status == PFM_SUCCESS)
		return NULL;
	return tg_error(TG_ERR_HOST,
			"'%s' is no event of this CPU (libpfm4: %s); a raw code such as r02c3 "
			"works too",
			spelling, pfm_strerror(status));
#else
	return tg_error(TG_ERR_UNSUPPORTED,
			"this tracegap was built without libpfm4, so it does not know the event "
			"'%s'; give its raw code, such as r02c3",
			spelling);
#endif
}

static struct tg_error *encode_name(const char *root, const char *name, const char *spelling,
				    struct perf_event_attr *attr)
{
	for (size_t i = 0; i < ARRAY_SIZE(generic_events); i++) {
		if (strcmp(name, generic_events[i].name) == 0) {
			attr->type = generic_events[i].type;
			attr->config = generic_events[i].config;
			return NULL;
		}
	}
	if (name[0] == 'r' && name[1] && !name[1 + strspn(name + 1, "0123456789abcdef")]) {
		attr->type = PERF_TYPE_RAW;
		attr->config = strtoull(name + 1, NULL, 16);
		return NULL;
	}
	if (strcmp(name, TG_TSC) == 0 || strcmp(name, TG_SMI) == 0 ||
	    strncmp(spelling, "msr/", 4) == 0)
		return encode_msr(root, name, attr);
	if (strcmp(name, TG_MACHINE_CLEARS) == 0)
		return encode_machine_clears(attr);
	return encode_by_library(spelling, attr);
}

struct tg_error *tg_encode_event(const char *root, const char *spelling,
				 struct perf_event_attr *attr)
{
	struct perf_event_attr found = { .size = sizeof(found) };
	enum tg_mode mode;
	TG_FREE char *name = tg_counter_name(spelling, &mode);

	TG_TRY(encode_name(root, name, spelling, &found));
	/* Taking no more than this keeps out anything that would sample. */
	*attr = (struct perf_event_attr){ .size = sizeof(*attr),
					  .type = found.type,
					  .config = found.config,
					  .config1 = found.config1,
					  .config2 = found.config2,
					  .exclude_user = mode == TG_MODE_KERNEL,
					  .exclude_kernel = mode == TG_MODE_USER,
					  .exclude_hv = mode != TG_MODE_ALL };
	return NULL;
}
