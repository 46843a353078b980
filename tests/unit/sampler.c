// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/perf/sampler.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/unit/unit.h"

/* Why an AMD machine with Linux 6.12 refuses the event, or 0. */
static int amd_refusal(const struct perf_event_attr *attr)
{
	if (attr->precise_ip > 2)
		return EOPNOTSUPP;
	if (attr->precise_ip &&
	    (attr->exclude_kernel || attr->exclude_hv || attr->sample_period % 16))
		return EINVAL;
	return 0;
}

/* Stands in for the C library's. An empty file is a ring without records. */
long syscall(long sysno, ...)
{
	va_list args;

	va_start(args, sysno);
	errno = sysno == SYS_perf_event_open ? amd_refusal(va_arg(args, struct perf_event_attr *)) :
					       ENOSYS;
	va_end(args);

	int fd = errno ? -1 : memfd_create("ring", 0);

	return fd >= 0 && ftruncate(fd, 1 << 20) == 0 ? fd : -1;
}

static void check_period(enum tg_sample_event asked, int64_t period, int64_t expected)
{
	TG_AUTO(tg_processes) *processes = tg_processes_create();
	TG_AUTO(tg_sampler) *sampler = NULL;

	assert_ok(tg_sampler_open(getpid(), asked, period, processes, &sampler));

	const struct tg_profile *profile = tg_sampler_finish(sampler);

	ck_assert_int_eq(profile->event, TG_SAMPLE_PRECISE);
	ck_assert_int_eq(profile->period, expected);
}

START_TEST(amd_gets_precise_samples_at_any_period)
{
	check_period(TG_SAMPLE_BEST, 0, 750032);
	check_period(TG_SAMPLE_PRECISE, 100003, 100000);
}

TG_SUITE(amd_gets_precise_samples_at_any_period)
