// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/regions.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TRACEGAP_DISABLE
#include <tracegap.h>

/* Out of the way of scripts, which use the descriptors up to 9 by number. */
#define LOWEST_FD 100

struct shared {
	struct tracegap_log header;
	struct tracegap_slot slots[TG_MAX_REGIONS];
};

_Static_assert(sizeof(struct tracegap_log) == 64 && sizeof(struct tracegap_slot) == 64,
	       "programs that were built long ago rely on this layout");

struct tg_region_log {
	int fd;
	/* COMMAND can write anything here. */
	struct shared *shared;
	size_t used; /* slots that had been asked for at the last take */
};

static void write_header(struct shared *shared)
{
	shared->header = (struct tracegap_log){ .magic = TRACEGAP_MAGIC,
						.version = TRACEGAP_ABI_VERSION,
						.capacity = TG_FIRST_REGIONS,
						.spare = TG_LATER_REGIONS };
}

struct tg_error *tg_region_log_create(struct tg_region_log **ret)
{
	TG_AUTO(tg_region_log) *log = tg_alloc(1, sizeof(*log));
	const size_t size = sizeof(*log->shared);

	log->shared = MAP_FAILED;
	log->fd = memfd_create("tracegap-regions", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	/* The seals keep COMMAND from cutting the file, which would kill us with SIGBUS. */
	if (log->fd >= 0 && ftruncate(log->fd, (off_t)size) == 0 &&
	    fcntl(log->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
		log->shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
				   log->fd, 0);
	if (log->shared == MAP_FAILED)
		return tg_error_errno("cannot set up memory for regions");
	write_header(log->shared);
	*ret = tg_take(log);
	return NULL;
}

void tg_region_log_destroy(struct tg_region_log *log)
{
	if (log->shared != MAP_FAILED)
		munmap(log->shared, sizeof(*log->shared));
	if (log->fd >= 0)
		close(log->fd);
	free(log);
}

struct tg_error *tg_region_log_offer(const struct tg_region_log *log)
{
	int fd = fcntl(log->fd, F_DUPFD, LOWEST_FD);
	char number[16];

	if (fd < 0)
		fd = dup(log->fd);
	snprintf(number, sizeof(number), "%d", fd);
	if (fd < 0 || setenv(TRACEGAP_VARIABLE, number, 1) != 0)
		return tg_error_errno("cannot pass on the memory for regions");
	return NULL;
}

static int compare_starts(const void *a, const void *b)
{
	const struct tg_region *x = a, *y = b;

	return TG_COMPARE(x->start_ns, y->start_ns) ?: TG_COMPARE(y->end_ns, x->end_ns);
}

static int32_t pid_of(const struct tracegap_slot *slot)
{
	return slot->thread > 0 && slot->thread <= TG_MAX_PID ? slot->thread : -1;
}

static void keep_region(struct tg_recording *recording, struct tracegap_slot slot)
{
	if (slot.complete != 1 || slot.begin_ns < recording->start_ns ||
	    slot.end_ns < slot.begin_ns || slot.end_ns > recording->end_ns)
		return;
	*tg_append(recording->regions, recording->region_count) = (struct tg_region){
		.name = tg_strndup(slot.name, strnlen(slot.name, sizeof(slot.name) - 1)),
		.start_ns = slot.begin_ns,
		.end_ns = slot.end_ns,
		.pid = pid_of(&slot),
	};
}

void tg_region_log_collect(struct tg_region_log *log, struct tg_recording *recording)
{
	struct shared *shared = log->shared;
	uint64_t taken = __atomic_load_n(&shared->header.taken, __ATOMIC_ACQUIRE);
	size_t used = taken <= TG_FIRST_REGIONS ? taken : TG_MAX_REGIONS;

	for (size_t i = 0; i < used; i++)
		keep_region(recording, shared->slots[i]);
	tg_sort(recording->regions, recording->region_count, sizeof(*recording->regions),
		compare_starts);
	recording->dropped_regions = (int64_t)((taken - recording->region_count) & INT64_MAX);
	memset(shared->slots, 0, used * sizeof(*shared->slots));
	write_header(shared);
}

void tg_region_log_watch(struct tg_region_log *log)
{
	log->shared->header.takes_incidents = 1;
}

void tg_region_log_take(struct tg_region_log *log,
			void (*visit)(void *context, const struct tg_region *region,
				      bool is_incident),
			void *context)
{
	uint64_t *taken = &log->shared->header.taken;
	uint64_t count = __atomic_load_n(taken, __ATOMIC_ACQUIRE);
	size_t used = count <= TG_FIRST_REGIONS ? count : TG_MAX_REGIONS;

	/* A thread may have had its slot at the last take, and written it only since. */
	for (size_t i = 0; i < used || i < log->used; i++) {
		struct tracegap_slot *shared = &log->shared->slots[i];

		if (__atomic_load_n(&shared->complete, __ATOMIC_ACQUIRE) != 1)
			continue;

		struct tracegap_slot slot = *shared;
		bool is_incident = slot.begin_ns == TRACEGAP_INCIDENT;

		shared->begin_ns = shared->end_ns = 0;
		__atomic_store_n(&shared->complete, 0, __ATOMIC_RELEASE);
		slot.name[sizeof(slot.name) - 1] = '\0';
		if (slot.begin_ns > 0 && slot.end_ns >= slot.begin_ns)
			visit(context,
			      &(struct tg_region){ slot.name,
						   is_incident ? slot.end_ns : slot.begin_ns,
						   slot.end_ns, pid_of(&slot) },
			      is_incident);
	}
	/* Those that came meanwhile are read next time, unless others need their slots by then. */
	count = __atomic_exchange_n(taken, 0, __ATOMIC_ACQ_REL);
	log->used = count <= TG_FIRST_REGIONS ? count : TG_MAX_REGIONS;
}
