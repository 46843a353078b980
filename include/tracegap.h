/* SPDX-License-Identifier: MIT */
/*
 * Marks the timed parts of a program for `tracegap record` and `tracegap watch`. There is
 * nothing to link, but before glibc 2.34 the program needs -pthread.
 *
 *	struct tracegap_region region = tracegap_begin("decode");
 *	decode(frame);
 *	tracegap_end(region);
 *
 * In C++, `tracegap_scope scope("decode");` marks the rest of its block.
 *
 * `tracegap watch` saves an incident for a region that takes longer than its limit, and for each
 * call of tracegap_incident("missed a frame"), which does nothing under `tracegap record`.
 *
 * Any thread may call them, and regions may nest. They take no lock, make no system call
 * where clock_gettime() makes none, and write only to memory that was faulted in before
 * main(). When the program is not being recorded, each tests one value and returns.
 *
 * A recording holds the first 65536 regions, the slowest later ones, and 39 bytes of a name.
 * Needs GCC or Clang, with C89 or C++98 or later. Define TRACEGAP_DISABLE to compile it all away.
 */
#ifndef TRACEGAP_H
#define TRACEGAP_H

#include <stddef.h>
#include <stdint.h>

struct tracegap_region {
	const char *name;
	int64_t begin_ns; /* 0 when the program is not being recorded */
};

/*
 * The ABI. The variable holds the number of a file descriptor, whose file is a log followed by
 * its slots. Programs built with this layout stay valid: another one would get another variable.
 */
#define TRACEGAP_VARIABLE "TRACEGAP_REGIONS_V1"
#define TRACEGAP_MAGIC 0x70616774u
#define TRACEGAP_ABI_VERSION 1u
#define TRACEGAP_INCIDENT 1

struct tracegap_log {
	uint32_t magic, version;
	uint32_t capacity, spare; /* slots for the first regions, then for slow later ones */
	uint64_t taken; /* how many slots have been asked for; may pass the capacity */
	uint64_t takes_incidents; /* as regions that began at TRACEGAP_INCIDENT */
	uint64_t reserved[4];
};

struct tracegap_slot {
	int64_t begin_ns, end_ns; /* CLOCK_MONOTONIC */
	int32_t thread; /* 0 if not known */
	uint32_t complete; /* 1 is written last; 2 while a spare one is rewritten */
	char name[40];
};

#define TRACEGAP_FUNCTION static __inline__ __attribute__((__unused__))

#if defined(TRACEGAP_DISABLE) || !defined(__linux__)

TRACEGAP_FUNCTION struct tracegap_region tracegap_begin(const char *name)
{
	struct tracegap_region region = { 0, 0 };

	region.name = name;
	return region;
}

TRACEGAP_FUNCTION void tracegap_end(struct tracegap_region region)
{
	(void)region;
}

TRACEGAP_FUNCTION void tracegap_incident(const char *name)
{
	(void)name;
}

#else

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#ifdef MAP_POPULATE
#define TRACEGAP_POPULATE MAP_POPULATE
#else
#define TRACEGAP_POPULATE 0
#endif

#ifdef __cplusplus
#define TRACEGAP_CAST(type, value) static_cast<type>(value)
extern "C" {
#else
#define TRACEGAP_CAST(type, value) ((type)(value))
#endif

/* A strict -std=c89 hides these, so they are declared here under names of our own. */
struct tracegap_time {
#if defined(__x86_64__)
	int64_t seconds, ns;
#else
	long seconds, ns;
#endif
};
extern int tracegap_clock_gettime(int, struct tracegap_time *) __asm__("clock_gettime");
extern unsigned long tracegap_self(void) __asm__("pthread_self");
extern int tracegap_cpu_clock(unsigned long, int *) __asm__("pthread_getcpuclockid");
extern int tracegap_atfork(void (*)(void), void (*)(void),
			   void (*)(void)) __asm__("pthread_atfork");

/* Weak, so that all files of a program or library share one mapping. */
extern struct tracegap_log *tracegap_log_v1;
__attribute__((__weak__, __visibility__("hidden"))) struct tracegap_log *tracegap_log_v1;

#ifdef __cplusplus
}
#endif

TRACEGAP_FUNCTION int64_t tracegap_now(void)
{
	struct tracegap_time now = { 0, 0 };

	tracegap_clock_gettime(1 /* CLOCK_MONOTONIC */, &now);
	return TRACEGAP_CAST(int64_t, 1000000000) * now.seconds + now.ns;
}

/* gettid() is a system call, but a thread's CPU clock is named after its id. */
TRACEGAP_FUNCTION int32_t tracegap_thread(void)
{
	int id = 0;

	return tracegap_cpu_clock(tracegap_self(), &id) == 0 ? ~id >> 3 : 0;
}

/* The name must last until tracegap_end(). */
TRACEGAP_FUNCTION struct tracegap_region tracegap_begin(const char *name)
{
	struct tracegap_region region;

	region.name = name;
	region.begin_ns = tracegap_log_v1 ? tracegap_now() : 0;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return region;
}

/*
 * The regions of one name take turns at a few hundred spare slots, and each slot keeps its
 * slowest. Their number is prime, so that slow regions that recur regularly do not share one.
 */
TRACEGAP_FUNCTION uint64_t tracegap_turn(const char *name, uint64_t index)
{
	uint32_t hash = 0;
	size_t i;

	for (i = 0; name && i < 39 && name[i]; i++)
		hash = (hash + TRACEGAP_CAST(unsigned char, name[i])) * 2654435761u;
	return (hash >> 8) + index % 509;
}

/* Whether the caller may rewrite the slot, which it may only with a slower region. */
TRACEGAP_FUNCTION int tracegap_claim(struct tracegap_slot *slot, int64_t duration_ns)
{
	uint32_t before = __atomic_exchange_n(&slot->complete, 2u, __ATOMIC_ACQUIRE);

	if (before == 2)
		return 0;
	if (duration_ns > slot->end_ns - slot->begin_ns)
		return 1;
	__atomic_store_n(&slot->complete, before, __ATOMIC_RELEASE);
	return 0;
}

TRACEGAP_FUNCTION void tracegap_end(struct tracegap_region region)
{
	struct tracegap_log *shared = tracegap_log_v1;
	struct tracegap_slot *slot;
	int64_t end_ns;
	uint64_t index;
	size_t i;

	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (!region.begin_ns || !shared)
		return;
	end_ns = tracegap_now();
	index = __atomic_fetch_add(&shared->taken, 1, __ATOMIC_RELAXED);
	slot = TRACEGAP_CAST(struct tracegap_slot *, TRACEGAP_CAST(void *, shared + 1));
	if (index < shared->capacity) {
		slot += index;
	} else {
		if (!shared->spare)
			return;
		slot += shared->capacity + tracegap_turn(region.name, index) % shared->spare;
		if (!tracegap_claim(slot, end_ns - region.begin_ns))
			return;
	}
	slot->begin_ns = region.begin_ns;
	slot->end_ns = end_ns;
	slot->thread = tracegap_thread();
	/* Volatile, or the compiler might call a string function that is not yet bound. */
	for (i = 0; region.name && i < sizeof(slot->name) - 1 && region.name[i]; i++)
		*TRACEGAP_CAST(volatile char *, &slot->name[i]) = region.name[i];
	slot->name[i] = '\0';
	__atomic_store_n(&slot->complete, 1u, __ATOMIC_RELEASE);
}

TRACEGAP_FUNCTION void tracegap_incident(const char *name)
{
	struct tracegap_region region;

	region.name = name;
	region.begin_ns = TRACEGAP_INCIDENT;
	if (tracegap_log_v1 && tracegap_log_v1->takes_incidents)
		tracegap_end(region);
}

/* Takes now the faults that the markers would. A forked child has to take them again. */
TRACEGAP_FUNCTION void tracegap_warm_up(void)
{
	uint32_t *words = &tracegap_log_v1->magic;
	size_t slots = tracegap_log_v1->capacity + tracegap_log_v1->spare;
	size_t size = (slots + 1) * sizeof(struct tracegap_slot), at;

	for (at = 0; at < size; at += 4096)
		__atomic_fetch_add(TRACEGAP_CAST(volatile uint32_t *, words + at / sizeof(*words)),
				   0u, __ATOMIC_RELAXED);
	tracegap_now();
	tracegap_thread();
}

/* The descriptor may have been closed and its number used again, so the file must prove itself. */
TRACEGAP_FUNCTION void tracegap_map(int fd)
{
	struct tracegap_log *shared;
	struct stat status;
	size_t size;
	void *memory;

	if (fstat(fd, &status) != 0 || status.st_nlink != 0 || status.st_size < 4096 ||
	    status.st_size > 0x40000000)
		return;
	size = TRACEGAP_CAST(size_t, status.st_size);
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | TRACEGAP_POPULATE, fd, 0);
	if (memory == MAP_FAILED)
		return;
	shared = TRACEGAP_CAST(struct tracegap_log *, memory);
	if (shared->magic != TRACEGAP_MAGIC || shared->version != TRACEGAP_ABI_VERSION ||
	    TRACEGAP_CAST(uint64_t, shared->capacity) + shared->spare >=
		    size / sizeof(struct tracegap_slot)) {
		munmap(memory, size);
		return;
	}
	tracegap_log_v1 = shared;
	tracegap_warm_up();
	tracegap_atfork(NULL, NULL, tracegap_warm_up);
}

/* Runs in each file that includes this one: reading a string of its own faults in its names. */
static __attribute__((__constructor__(101))) void tracegap_attach(void)
{
	int saved_errno = errno;
	const char *fd = getenv(TRACEGAP_VARIABLE);

	if (fd && !tracegap_log_v1)
		tracegap_map(TRACEGAP_CAST(int, strtol(fd, NULL, 10)));
	errno = saved_errno;
}

#endif

#ifdef __cplusplus
class tracegap_scope
{
      public:
	explicit tracegap_scope(const char *name) : region(tracegap_begin(name))
	{
	}
	~tracegap_scope()
	{
		tracegap_end(region);
	}

      private:
	tracegap_scope(const tracegap_scope &);
	tracegap_scope &operator=(const tracegap_scope &);
	tracegap_region region;
};
#endif

#endif
