// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/perf/processes.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/hash.h"

/* A file that some process has mapped. A rebuilt program has the same path and a new inode. */
struct image {
	struct image_key {
		const struct tg_name *path;
		uint64_t inode;
	} key;
	size_t file; /* 0 until a sample needs it */
	UT_hash_handle hh;
};

struct area {
	uint64_t start, size, offset;
	struct image *image; /* NULL if anonymous */
};

struct process {
	uint32_t pid;
	int64_t threads;
	struct area *areas; /* a later one hides an earlier one */
	size_t area_count;
	UT_hash_handle hh;
};

struct tg_processes {
	struct tg_names *paths;
	struct image *images;
	struct process *by_pid;
	struct tg_code_file *files;
	size_t file_count;
};

struct tg_processes *tg_processes_create(void)
{
	struct tg_processes *processes = tg_alloc(1, sizeof(*processes));

	processes->paths = tg_names_create();
	*tg_append(processes->files, processes->file_count) = (struct tg_code_file){
		.path = "[anonymous]",
		.error = tg_error(TG_ERR_HOST,
				  "the code is in no file, as when a JIT compiler wrote it"),
	};
	return processes;
}

static void release_process(struct process *process)
{
	free(process->areas);
	free(process);
}

void tg_processes_destroy(struct tg_processes *processes)
{
	for (size_t i = 0; i < processes->file_count; i++) {
		if (processes->files[i].symbols)
			tg_symbols_destroy(processes->files[i].symbols);
		tg_error_destroy(processes->files[i].error);
	}
	TG_HASH_RELEASE(processes->by_pid, release_process);
	TG_HASH_RELEASE(processes->images, free);
	tg_names_destroy(processes->paths);
	free(processes->files);
	free(processes);
}

static struct process *get_process(struct tg_processes *processes, uint32_t pid)
{
	struct process *process;

	HASH_FIND(hh, processes->by_pid, &pid, sizeof(pid), process);
	if (!process) {
		process = tg_alloc(1, sizeof(*process));
		*process = (struct process){ .pid = pid, .threads = 1 };
		HASH_ADD(hh, processes->by_pid, pid, sizeof(pid), process);
	}
	return process;
}

static struct image *get_image(struct tg_processes *processes, const struct tg_mmap *mapping)
{
	struct image_key key;
	struct image *image;

	memset(&key, 0, sizeof(key));
	key.path = tg_names_get(processes->paths, mapping->path);
	key.inode = mapping->inode;

	HASH_FIND(hh, processes->images, &key, sizeof(key), image);
	if (!image) {
		image = tg_alloc(1, sizeof(*image));
		image->key = key;
		HASH_ADD(hh, processes->images, key, sizeof(key), image);
	}
	return image;
}

static bool is_vdso(const char *path)
{
	return strcmp(path, "[vdso]") == 0;
}

void tg_processes_map(struct tg_processes *processes, uint32_t pid, const struct tg_mmap *mapping)
{
	struct process *process = get_process(processes, pid);
	struct area new = { mapping->start, mapping->size, mapping->offset };
	bool hides_file = false;
	size_t kept = 0;

	/* A 32-bit process has another vDSO than ours. */
	if (mapping->inode || (is_vdso(mapping->path) && mapping->start > UINT32_MAX))
		new.image = get_image(processes, mapping);

	for (size_t i = 0; i < process->area_count; i++) {
		struct area old = process->areas[i];

		if (old.start >= new.start && old.start + old.size <= new.start + new.size)
			continue;
		hides_file |= old.image &&
			      old.start < new.start + new.size &&new.start < old.start + old.size;
		process->areas[kept++] = old;
	}
	process->area_count = kept;
	/* Unmapping is not reported, so a JIT compiler's areas would pile up. */
	if (new.image || hides_file)
		*tg_append(process->areas, process->area_count) = new;
}

void tg_processes_fork(struct tg_processes *processes, uint32_t parent, uint32_t child)
{
	struct process *from = get_process(processes, parent), *to = get_process(processes, child);

	if (from == to) {
		to->threads++;
		return;
	}
	to->threads = 1;
	to->area_count = 0;
	for (size_t i = 0; i < from->area_count; i++)
		*tg_append(to->areas, to->area_count) = from->areas[i];
}

void tg_processes_exec(struct tg_processes *processes, uint32_t pid)
{
	get_process(processes, pid)->area_count = 0;
}

void tg_processes_exit_thread(struct tg_processes *processes, uint32_t pid)
{
	struct process *process = get_process(processes, pid);

	if (--process->threads)
		return;
	HASH_DEL(processes->by_pid, process);
	release_process(process);
}

/* Every 64-bit process has the same one, so a copy of ours will do. */
static struct tg_error *open_vdso(size_t size, struct tg_symbols **ret)
{
	int fd = memfd_create("vdso", MFD_CLOEXEC);

	if (fd < 0)
		return tg_error_errno("cannot copy the vDSO");
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	if (write(fd, (const void *)getauxval(AT_SYSINFO_EHDR), size) < 0) {
		struct tg_error *error = tg_error_errno("cannot copy the vDSO");

		close(fd);
		return error;
	}
	return tg_symbols_adopt(fd, "[vdso]", ret);
}

static struct tg_error *open_area(const struct area *area, struct tg_symbols **ret)
{
	const struct image_key *key = &area->image->key;
	struct stat status;

	if (is_vdso(key->path->text))
		return open_vdso(area->size, ret);
	if (stat(key->path->text, &status) == 0 && status.st_ino != key->inode)
		return tg_error(TG_ERR_HOST, "%s is no longer the file that ran", key->path->text);
	return tg_symbols_open(key->path->text, ret);
}

static uint64_t place_in(struct tg_processes *processes, const struct area *area, uint64_t pointer)
{
	struct image *image = area->image;
	uint64_t address;

	if (!image->file && processes->file_count < TG_MAX_FILES) {
		image->file = processes->file_count;

		struct tg_code_file *file = tg_append(processes->files, processes->file_count);

		file->path = image->key.path->text;
		file->error = open_area(area, &file->symbols);
	}

	const struct tg_symbols *symbols = processes->files[image->file].symbols;

	if (!symbols ||
	    !tg_symbols_address(symbols, pointer - area->start + area->offset, &address) ||
	    tg_place_file(address))
		address = 0;
	return tg_place(image->file, address);
}

uint64_t tg_processes_place(struct tg_processes *processes, uint32_t pid, uint64_t pointer)
{
	const struct process *process = get_process(processes, pid);

	for (size_t i = process->area_count; i--;) {
		const struct area *area = &process->areas[i];

		if (pointer - area->start < area->size)
			return area->image ? place_in(processes, area, pointer) : TG_NOWHERE;
	}
	return TG_NOWHERE;
}

void tg_processes_drop_changed(struct tg_processes *processes)
{
	for (size_t i = 0; i < processes->file_count; i++) {
		struct tg_code_file *file = &processes->files[i];

		if (file->symbols && tg_symbols_changed(file->symbols)) {
			tg_symbols_destroy(tg_take(file->symbols));
			file->error = tg_error(TG_ERR_HOST, "%s was overwritten after it ran",
					       file->path);
		}
	}
}

const struct tg_code_file *tg_processes_file(const struct tg_processes *processes, uint64_t place)
{
	return &processes->files[tg_place_file(place)];
}
