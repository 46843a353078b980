// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/perf/sampler.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/host/signals.h"
#include "capture/host/sysroot.h"
#include "capture/perf/samples.h"

#define ONLINE_CPUS "/sys/devices/system/cpu/online"

/* With the header page, what kernel.perf_event_mlock_kb grants anyone for each CPU. */
enum { PAGE = 4096, RING_SIZE = 128 * PAGE };

/*
 * A fixed period, because one event with a frequency keeps the tick on for every nohz_full
 * CPU; and a prime, so that no loop stays in step with it. AMD's IBS counts in steps of 16,
 * and perf_ibs_init() refuses or rounds any other period; this one has a prime number of them.
 */
enum { IBS_STEP = 16, CYCLES_PERIOD = 750037, CLOCK_PERIOD = 250007 };

/* Best first. A precise_ip of 1 would still skid. */
static const struct choice {
	enum tg_sample_event event;
	unsigned int precise_ip : 2, is_ibs : 1;
} choices[] = {
	{ TG_SAMPLE_PRECISE, 3 },
	{ TG_SAMPLE_PRECISE, 2 },
	{ TG_SAMPLE_PRECISE, 2, .is_ibs = true }, /* which cannot leave the kernel out */
	{ TG_SAMPLE_CYCLES },
	{ TG_SAMPLE_CPU_CLOCK },
};

struct ring {
	int fd;
	struct perf_event_mmap_page *page;
};

/* A record that is still in its ring. */
struct pending {
	uint64_t time, position;
	const struct ring *ring;
};

struct tg_sampler {
	struct ring *rings;
	size_t ring_count;
	struct tg_cpuset cpus;
	struct tg_samples *samples;
	struct tg_profile profile;
};

#ifdef __x86_64__
#include <cpuid.h>

struct tg_error *tg_sampler_check(void)
{
	return NULL;
}

static struct tg_processor identify_processor(void)
{
	struct tg_processor processor = {};
	unsigned int signature, vendor[3], unused[3];

	__cpuid(0, signature, vendor[0], vendor[2], vendor[1]);
	memcpy(processor.vendor, vendor, sizeof(vendor));
	__cpuid(1, signature, unused[0], unused[1], unused[2]);
	processor.family = signature >> 8 & 0xf;
	if (processor.family == 0xf)
		processor.family += signature >> 20 & 0xff;
	processor.model = (signature >> 12 & 0xf0) | (signature >> 4 & 0xf);
	return processor;
}
#else
struct tg_error *tg_sampler_check(void)
{
	return tg_error(
		TG_ERR_HOST,
		"skid supports only x86-64: it knows no other instruction set, nor how its "
		"samples skid.\nOn arm64, `perf record -e arm_spe//` samples without skid.");
}

static struct tg_processor identify_processor(void)
{
	return (struct tg_processor){};
}
#endif

static void close_rings(struct tg_sampler *sampler)
{
	while (sampler->ring_count) {
		const struct ring *ring = &sampler->rings[--sampler->ring_count];

		if (ring->page)
			munmap(ring->page, PAGE + RING_SIZE);
		close(ring->fd);
	}
}

/* An inherited event can be mapped only if it is bound to a CPU. Returns an errno. */
static int open_events(struct tg_sampler *sampler, pid_t pid, const struct choice *choice,
		       int64_t period)
{
	bool clock = choice->event == TG_SAMPLE_CPU_CLOCK;
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = clock ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE,
		.config = clock ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = period ? (uint64_t)period :
				 clock	? CLOCK_PERIOD :
					  CYCLES_PERIOD,
		.precise_ip = choice->precise_ip,
		.exclude_kernel = !choice->is_ibs,
		.exclude_hv = !choice->is_ibs,
		.disabled = 1,
		.enable_on_exec = 1,
		.inherit = 1,
	};

	if (choice->is_ibs)
		attr.sample_period -= attr.sample_period % IBS_STEP;
	tg_samples_request(&attr);
	sampler->profile.event = choice->event;
	sampler->profile.period = (int64_t)attr.sample_period;
	close_rings(sampler);
	tg_for_each_cpu(cpu, &sampler->cpus) {
		int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1,
				      PERF_FLAG_FD_CLOEXEC);

		if (fd < 0)
			return errno;
		tg_append(sampler->rings, sampler->ring_count)->fd = fd;
	}
	return 0;
}

static struct tg_error *refusal(enum tg_sample_event event, int errnum)
{
	bool lacking = errnum == ENOENT || errnum == EOPNOTSUPP || errnum == EINVAL;

	errno = errnum;
	if (lacking && (event == TG_SAMPLE_PRECISE || event == TG_SAMPLE_CYCLES))
		return tg_error(TG_ERR_HOST,
				"this machine has no '%s' event, as is usual in a guest; "
				"without --event, skid takes the best that there is",
				tg_sample_event_key(event));
	if (event == TG_SAMPLE_PRECISE && errnum == EACCES)
		return tg_error(TG_ERR_HOST,
				"this machine has no precise event that this user may sample; "
				"try as root");
	if (errnum == EACCES || errnum == EPERM)
		return tg_error(TG_ERR_HOST,
				"not allowed to sample. Run as root, or run `sudo sysctl "
				"kernel.perf_event_paranoid=2`.\nA container must also allow the "
				"perf_event_open system call.");
	return tg_error_errno("cannot sample: perf_event_open");
}

static struct tg_error *map_rings(struct tg_sampler *sampler)
{
	for (size_t i = 0; i < sampler->ring_count; i++) {
		void *page = mmap(NULL, PAGE + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
				  sampler->rings[i].fd, 0);

		if (page == MAP_FAILED)
			return tg_error_errno(
				"cannot map a buffer for samples (stop other profilers, "
				"or raise kernel.perf_event_mlock_kb)");
		sampler->rings[i].page = page;
	}
	return NULL;
}

struct tg_error *tg_sampler_open(pid_t pid, enum tg_sample_event event, int64_t period,
				 struct tg_processes *processes, struct tg_sampler **ret)
{
	TG_AUTO(tg_sampler) *sampler = tg_alloc(1, sizeof(*sampler));
	int errnum = ENOENT;

	sampler->samples = tg_samples_create(processes);
	sampler->profile.processor = identify_processor();
	if (!tg_sysroot_list("", ONLINE_CPUS, &sampler->cpus))
		return tg_error_errno("cannot read " ONLINE_CPUS);
	for (size_t i = 0; errnum && i < ARRAY_SIZE(choices); i++)
		if (event == TG_SAMPLE_BEST || event == choices[i].event)
			errnum = open_events(sampler, pid, &choices[i], period);
	if (errnum)
		return refusal(event, errnum);
	TG_TRY(map_rings(sampler));
	*ret = tg_take(sampler);
	return NULL;
}

void tg_sampler_destroy(struct tg_sampler *sampler)
{
	close_rings(sampler);
	tg_samples_destroy(sampler->samples);
	free(sampler->profile.hits);
	free(sampler->rings);
	free(sampler);
}

/* A record may wrap around the end of the ring, but its header cannot. */
static const struct perf_event_header *copy_record(const struct ring *ring, uint64_t position,
						   uint64_t copy[static TG_MAX_PERF_RECORD / 8])
{
	const char *data = (const char *)ring->page + PAGE;
	size_t start = position % RING_SIZE;
	size_t size = ((const struct perf_event_header *)(data + start))->size;
	size_t first = size < RING_SIZE - start ? size : RING_SIZE - start;

	memcpy(copy, data + start, first);
	memcpy((char *)copy + first, data, size - first);
	return (const struct perf_event_header *)copy;
}

static int compare_pending(const void *left, const void *right)
{
	const struct pending *a = left, *b = right;

	return a->time != b->time ? TG_COMPARE(a->time, b->time) :
				    TG_COMPARE(a->position, b->position);
}

static void drain_until(struct tg_sampler *sampler, uint64_t limit)
{
	TG_FREE uint64_t *tails = tg_alloc(sampler->ring_count, sizeof(*tails));
	TG_FREE struct pending *pending = NULL;
	uint64_t copy[TG_MAX_PERF_RECORD / 8];
	size_t count = 0;

	for (size_t i = 0; i < sampler->ring_count; i++) {
		const struct ring *ring = &sampler->rings[i];
		uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);

		for (tails[i] = ring->page->data_tail; tails[i] < head;) {
			const struct perf_event_header *record = copy_record(ring, tails[i], copy);
			uint64_t time = tg_samples_time(record);

			if (time > limit)
				break;
			*tg_append(pending, count) = (struct pending){ time, tails[i], ring };
			tails[i] += record->size;
		}
	}
	tg_sort(pending, count, sizeof(*pending), compare_pending);
	for (size_t i = 0; i < count; i++)
		tg_samples_add(sampler->samples,
			       copy_record(pending[i].ring, pending[i].position, copy));
	for (size_t i = 0; i < sampler->ring_count; i++)
		__atomic_store_n(&sampler->rings[i].page->data_tail, tails[i], __ATOMIC_RELEASE);
}

void tg_sampler_drain(struct tg_sampler *sampler)
{
	/* A sample from before now comes after its mapping, in whichever CPU's ring that is. */
	drain_until(sampler, (uint64_t)tg_now());
}

const struct tg_profile *tg_sampler_finish(struct tg_sampler *sampler)
{
	for (size_t i = 0; i < sampler->ring_count; i++)
		ioctl(sampler->rings[i].fd, PERF_EVENT_IOC_DISABLE, 0);
	drain_until(sampler, UINT64_MAX);
	close_rings(sampler);
	/* The kernel lowers it when samples take too long. */
	sampler->profile.max_rate =
		tg_sysroot_number("", "/proc/sys/kernel/perf_event_max_sample_rate");
	tg_samples_export(sampler->samples, &sampler->profile);
	return &sampler->profile;
}
