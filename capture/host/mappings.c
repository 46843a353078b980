// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/mappings.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/host/symbols.h"
#include "core/hash.h"

/* Room for some 2000 mappings on each CPU. */
#define LOG_SIZE (256 << 10)

struct process {
	int32_t pid;
	struct tg_mapping *list;
	size_t count;
	UT_hash_handle hh;
};

struct tg_mappings {
	struct perf_event_mmap_page **logs;
	size_t log_count;
	struct process *processes;
};

/* PERF_RECORD_MMAP2 with PERF_RECORD_MISC_MMAP_BUILD_ID. */
struct mmap_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, length, offset;
	uint8_t build_id_size, reserved[3], build_id[20];
	uint32_t protection, flags;
	char path[];
};

static size_t log_span(void)
{
	return (size_t)getpagesize() + LOG_SIZE;
}

/*
 * The kernel raises an irq_work on the CPU whenever its log passes the watermark. We never make
 * room in a log, so it never passes one of its own size: later mappings go unrecorded instead.
 */
static void *open_log(int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.mmap = 1,
		.mmap2 = 1,
		.build_id = 1,
		.watermark = 1,
		.wakeup_watermark = LOG_SIZE,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return MAP_FAILED;

	/* The mapping keeps the event alive. */
	void *log = mmap(NULL, log_span(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	close(fd);
	return log;
}

struct tg_mappings *tg_mappings_create(const struct tg_cpuset *cpus)
{
	struct tg_mappings *mappings = tg_alloc(1, sizeof(*mappings));

	tg_for_each_cpu(cpu, cpus) {
		void *log = open_log(cpu);

		if (log != MAP_FAILED)
			*tg_append(mappings->logs, mappings->log_count) = log;
	}
	return mappings;
}

static void release_process(struct process *process)
{
	for (size_t i = 0; i < process->count; i++) {
		free(process->list[i].path);
		free(process->list[i].build_id);
	}
	free(process->list);
	free(process);
}

void tg_mappings_destroy(struct tg_mappings *mappings)
{
	for (size_t i = 0; i < mappings->log_count; i++)
		munmap(mappings->logs[i], log_span());
	TG_HASH_RELEASE(mappings->processes, release_process);
	free(mappings->logs);
	free(mappings);
}

static void add_logged(struct process *process, const struct mmap_record *record)
{
	struct tg_mapping *mapping = tg_append(process->list, process->count);

	*mapping = (struct tg_mapping){
		.start = (int64_t)record->start,
		.end = (int64_t)(record->start + record->length),
		.offset = (int64_t)record->offset,
		.path = tg_strdup(record->path),
	};
	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		for (size_t i = 0; i < record->build_id_size; i++)
			tg_concat(&mapping->build_id, "%02x", record->build_id[i]);
}

static void read_log(struct process *process, const struct perf_event_mmap_page *log)
{
	const char *at = (const char *)log + log->data_offset;
	const char *end = at + __atomic_load_n(&log->data_head, __ATOMIC_ACQUIRE);

	while (at < end) {
		const struct mmap_record *record = (const void *)at;

		if (record->header.type == PERF_RECORD_MMAP2 &&
		    (int32_t)record->pid == process->pid)
			add_logged(process, record);
		at += record->header.size;
	}
}

/* map_files leads to the very file that is mapped, even if its path now names another. */
static char *build_id_of(int32_t pid, uint64_t start, uint64_t end)
{
	TG_FREE char *path = tg_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, start, end);
	TG_AUTO(tg_symbols) *symbols = NULL;
	TG_AUTO(tg_error) *error = tg_symbols_open(path, &symbols);
	const char *id = error ? NULL : tg_symbols_build_id(symbols);

	return id ? tg_strdup(id) : NULL;
}

static void read_maps(struct process *process)
{
	TG_FREE char *name = tg_format("/proc/%d/maps", process->pid), *line = NULL;
	FILE *maps = fopen(name, "re");
	size_t size;

	if (!maps)
		return;
	while (getline(&line, &size, maps) > 0) {
		const char *path = strchr(line, '/');
		uint64_t start, end, offset;

		if (path && sscanf(line, "%" SCNx64 "-%" SCNx64 " %*2cx%*c %" SCNx64, &start, &end,
				   &offset) == 3)
			*tg_append(process->list, process->count) = (struct tg_mapping){
				.start = (int64_t)start,
				.end = (int64_t)end,
				.offset = (int64_t)offset,
				.path = tg_strndup(path, strcspn(path, "\n")),
				.build_id = build_id_of(process->pid, start, end),
			};
	}
	fclose(maps);
}

static const struct process *find_process(struct tg_mappings *mappings, int32_t pid)
{
	struct process *process;

	HASH_FIND(hh, mappings->processes, &pid, sizeof(pid), process);
	if (process)
		return process;
	process = tg_alloc(1, sizeof(*process));
	process->pid = pid;
	HASH_ADD(hh, mappings->processes, pid, sizeof(pid), process);
	for (size_t i = 0; i < mappings->log_count; i++)
		read_log(process, mappings->logs[i]);
	read_maps(process);
	return process;
}

const struct tg_mapping *tg_mappings_next(struct tg_mappings *mappings, int32_t pid,
					  int64_t address, size_t *cursor)
{
	const struct process *process = find_process(mappings, pid);

	while (*cursor < process->count) {
		const struct tg_mapping *mapping = &process->list[(*cursor)++];

		if (mapping->start <= address && address < mapping->end)
			return mapping;
	}
	return NULL;
}
