// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/perf/samples.h"

#include <string.h>
#include <time.h>

#include "core/hash.h"

/* Past this many kinds of sample, new ones lose their clues: then only the code's size counts. */
enum { MAX_KINDS = 1 << 19 };

/* In the numbering of x86's asm/perf_regs.h: AX to SP, IP, FLAGS, and R8 to R15. */
enum { REGISTER_MASK = 0xff03ff, REGISTER_COUNT = 18, REGISTER_IP = 8, REGISTER_FLAGS = 9 };

/* It ends after abi if that is PERF_SAMPLE_REGS_ABI_NONE. */
struct sample_record {
	struct perf_event_header header;
	uint64_t ip;
	uint32_t pid, tid;
	uint64_t time;
	uint64_t abi, registers[REGISTER_COUNT];
	uint64_t stack_size, stack_top, stack_copied;
};

struct mmap_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, size, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

/* FORK and EXIT; COMM as far as pid. */
struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent;
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id, count;
};

struct kind {
	/* The hit's place and clues, without padding. */
	struct kind_key {
		uint64_t place, stack_top;
		uint32_t flags;
		uint16_t in_register, known;
	} key;
	int64_t count;
	UT_hash_handle hh;
};

struct tg_samples {
	struct tg_processes *processes;
	struct kind *kinds;
	int64_t lost_records, throttles;
};

void tg_samples_request(struct perf_event_attr *attr)
{
	attr->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			    PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = REGISTER_MASK;
	attr->sample_stack_user = sizeof(uint64_t);
	attr->mmap = attr->mmap2 = attr->task = attr->comm = attr->comm_exec = 1;
	attr->sample_id_all = attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
}

uint64_t tg_samples_time(const struct perf_event_header *record)
{
	if (record->type == PERF_RECORD_SAMPLE)
		return ((const struct sample_record *)record)->time;
	/* sample_id_all ends every other record in the ids and then the time. */
	return ((const uint64_t *)record)[record->size / sizeof(uint64_t) - 1];
}

struct tg_samples *tg_samples_create(struct tg_processes *processes)
{
	struct tg_samples *samples = tg_alloc(1, sizeof(*samples));

	samples->processes = processes;
	return samples;
}

void tg_samples_destroy(struct tg_samples *samples)
{
	TG_HASH_RELEASE(samples->kinds, free);
	free(samples);
}

static void read_clues(struct tg_samples *samples, const struct sample_record *sample,
		       struct kind_key *key)
{
	key->known = true;
	key->flags = sample->registers[REGISTER_FLAGS] & (TG_CF | TG_PF | TG_ZF | TG_SF | TG_OF);
	for (int i = 0; i < REGISTER_COUNT; i++)
		if (i != REGISTER_IP && sample->registers[i] == sample->ip)
			key->in_register = true;
	if (sample->stack_size && sample->stack_copied)
		key->stack_top =
			tg_processes_place(samples->processes, sample->pid, sample->stack_top);
}

static void count_kind(struct tg_samples *samples, struct kind_key key)
{
	struct kind *kind;

	HASH_FIND(hh, samples->kinds, &key, sizeof(key), kind);
	if (!kind && key.known && HASH_COUNT(samples->kinds) >= MAX_KINDS) {
		count_kind(samples, (struct kind_key){ key.place });
		return;
	}
	if (!kind) {
		kind = tg_alloc(1, sizeof(*kind));
		kind->key = key;
		HASH_ADD(hh, samples->kinds, key, sizeof(key), kind);
	}
	kind->count++;
}

static void add_sample(struct tg_samples *samples, const struct sample_record *sample)
{
	/* AMD's precise event cannot leave the kernel out, and any other may skid into it. */
	if ((sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
		return;

	struct kind_key key = { tg_processes_place(samples->processes, sample->pid, sample->ip) };

	if (tg_place_address(key.place) && sample->abi == PERF_SAMPLE_REGS_ABI_64 &&
	    sample->registers[REGISTER_IP] == sample->ip)
		read_clues(samples, sample, &key);
	count_kind(samples, key);
}

static void add_mapping(struct tg_samples *samples, const struct mmap_record *map)
{
	tg_processes_map(samples->processes, map->pid,
			 &(struct tg_mmap){ map->start, map->size, map->offset, map->inode,
					    map->path });
}

void tg_samples_add(struct tg_samples *samples, const struct perf_event_header *record)
{
	const struct task_record *task = (const struct task_record *)record;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		add_sample(samples, (const struct sample_record *)record);
		break;
	case PERF_RECORD_MMAP2:
		add_mapping(samples, (const struct mmap_record *)record);
		break;
	case PERF_RECORD_FORK:
		tg_processes_fork(samples->processes, task->parent, task->pid);
		break;
	case PERF_RECORD_COMM:
		if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
			tg_processes_exec(samples->processes, task->pid);
		break;
	case PERF_RECORD_EXIT:
		tg_processes_exit_thread(samples->processes, task->pid);
		break;
	case PERF_RECORD_LOST:
		samples->lost_records += (int64_t)((const struct lost_record *)record)->count;
		break;
	case PERF_RECORD_THROTTLE:
		samples->throttles++;
		break;
	default:
		break;
	}
}

void tg_samples_export(const struct tg_samples *samples, struct tg_profile *profile)
{
	profile->lost_records = samples->lost_records;
	profile->throttles = samples->throttles;
	for (const struct kind *kind = samples->kinds; kind; kind = kind->hh.next)
		*tg_append(profile->hits, profile->hit_count) = (struct tg_hit){
			.place = kind->key.place,
			.clues = { kind->key.stack_top, (uint16_t)kind->key.flags,
				   kind->key.in_register, kind->key.known },
			.count = kind->count,
		};
}
