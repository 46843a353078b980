// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/ftrace/datfile.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/host/undo.h"

enum option { OPTION_END = 0, OPTION_CPUSTAT = 2, OPTION_BUFFER, OPTION_CLOCK, OPTION_UNAME };

#define CLOCK "[mono]"

struct writer {
	const struct tg_datfile *dat;
	FILE *file;
	int errnum; /* of the first write that failed */
	int cpu_count;
	/* Where the offset of each further buffer belongs, once that is known. */
	off_t links[TG_INSTANCES];
};

static void put(struct writer *out, const void *data, size_t size)
{
	if (!out->errnum && size && fwrite(data, size, 1, out->file) != 1)
		out->errnum = errno;
}

static void put_pages(void *out, char *pages, size_t size)
{
	put(out, pages, size);
}

/* In this machine's byte order, which the file's header names. */
#define PUT_NUMBER(out, bits, value) \
	put(out, &(uint##bits##_t){ (uint##bits##_t)(value) }, bits / 8)

static void put_string(struct writer *out, const char *text)
{
	put(out, text, strlen(text) + 1);
}

static void put_text(struct writer *out, int length_bits, const char *text)
{
	size_t length = text ? strlen(text) : 0;

	if (length_bits == 32)
		PUT_NUMBER(out, 32, length);
	else
		PUT_NUMBER(out, 64, length);
	put(out, text, length);
}

static void put_header_file(struct writer *out, const char *name)
{
	TG_FREE char *path = tg_format("events/%s", name);
	TG_FREE char *text =
		tracefs_instance_file_read(out->dat->setup->instances->handle, path, NULL);

	put_string(out, name);
	put_text(out, 64, text);
}

/* How many formats, from that one on, belong to its system. */
static size_t system_size(const struct tg_event_formats *formats, size_t first)
{
	size_t end = first;

	while (end < formats->count &&
	       strcmp(formats->list[end].system, formats->list[first].system) == 0)
		end++;
	return end - first;
}

static void put_system(struct writer *out, size_t first)
{
	size_t count = system_size(out->dat->formats, first);

	PUT_NUMBER(out, 32, count);
	for (size_t i = first; i < first + count; i++)
		put_text(out, 64, out->dat->formats->list[i].text);
}

/* The first system is ftrace, which has a section of its own. */
static void put_formats(struct writer *out)
{
	const struct tg_event_formats *formats = out->dat->formats;
	size_t second = system_size(formats, 0), systems = 0;

	put_system(out, 0);
	for (size_t i = second; i < formats->count; i += system_size(formats, i))
		systems++;
	PUT_NUMBER(out, 32, systems);
	for (size_t i = second; i < formats->count; i += system_size(formats, i)) {
		put_string(out, formats->list[i].system);
		put_system(out, i);
	}
}

static void put_header(struct writer *out)
{
	/* They name the reason of an arm64 IPI. */
	TG_FREE char *strings = tracefs_instance_file_read(NULL, "printk_formats", NULL);

	put_string(out, "\x17\x08\x44tracing6");
	PUT_NUMBER(out, 8, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	PUT_NUMBER(out, 8, sizeof(long));
	PUT_NUMBER(out, 32, out->dat->spool->page_size);
	put_header_file(out, "header_page");
	put_header_file(out, "header_event");
	put_formats(out);
	put_text(out, 32, out->dat->kallsyms);
	put_text(out, 32, strings);
	put_text(out, 64, out->dat->task_names);
	PUT_NUMBER(out, 32, out->cpu_count);
}

static void put_option(struct writer *out, int id, const char *text)
{
	PUT_NUMBER(out, 16, id);
	PUT_NUMBER(out, 32, strlen(text) + 1);
	put_string(out, text);
}

static const struct tg_stream *find_stream(const struct writer *out,
					   const struct tg_instance *instance, int cpu)
{
	const struct tg_spool *spool = out->dat->spool;

	for (size_t i = 0; i < spool->stream_count; i++)
		if (spool->streams[i].instance == instance && spool->streams[i].cpu == cpu)
			return &spool->streams[i];
	return NULL;
}

static void put_stats(struct writer *out, const struct tg_instance *instance)
{
	/* They would count what was lost long ago. The pages tell of their own losses. */
	if (out->dat->recording->starts_midway)
		return;
	for (int cpu = 0; cpu < out->cpu_count; cpu++) {
		const struct tg_stream *stream = find_stream(out, instance, cpu);
		TG_FREE char *stats = stream ? tg_stream_stats(stream) : NULL;
		TG_FREE char *text = stats ? tg_format("CPU: %d\n%s", cpu, stats) : NULL;

		if (text)
			put_option(out, OPTION_CPUSTAT, text);
	}
}

static void put_buffer_option(struct writer *out, const struct tg_instance *instance)
{
	TG_FREE char *heading = tg_format("\nBuffer: %s\n\n", instance->role);

	put_option(out, OPTION_CPUSTAT, heading);
	put_stats(out, instance);
	PUT_NUMBER(out, 16, OPTION_BUFFER);
	PUT_NUMBER(out, 32, sizeof(uint64_t) + strlen(instance->role) + 1);
	out->links[instance - out->dat->setup->instances] = ftello(out->file);
	PUT_NUMBER(out, 64, 0);
	put_string(out, instance->role);
}

static void put_options(struct writer *out)
{
	const struct tg_recording *recording = out->dat->recording;
	TG_FREE char *description = tg_recording_encode(recording);
	TG_FREE char *uname = tg_format("Linux %s %s %s", recording->host,
					recording->kernel_release, recording->arch);

	put_string(out, "options  ");
	put_option(out, OPTION_CLOCK, CLOCK);
	put_option(out, OPTION_UNAME, uname);
	put_option(out, TG_RECORDING_OPTION, description);
	put_stats(out, out->dat->setup->instances);
	tg_for_each_instance(instance, out->dat->setup)
		if (instance->role)
			put_buffer_option(out, instance);
	PUT_NUMBER(out, 16, OPTION_END);
}

static struct tg_error *put_buffer(struct writer *out, const struct tg_instance *instance)
{
	const struct tg_spool *spool = out->dat->spool;
	int64_t since_ns = out->dat->recording->start_ns;
	TG_FREE char *zeros = tg_alloc(1, spool->page_size);

	put_string(out, "flyrecord");

	size_t table_end = (size_t)ftello(out->file) + (size_t)out->cpu_count * 16 +
			   sizeof(uint64_t) + strlen(CLOCK);
	size_t padding = -table_end % spool->page_size, offset = table_end + padding;

	for (int cpu = 0; cpu < out->cpu_count; cpu++) {
		const struct tg_stream *stream = find_stream(out, instance, cpu);
		size_t size = stream ? tg_stream_size(stream, since_ns) : 0;

		PUT_NUMBER(out, 64, offset);
		PUT_NUMBER(out, 64, size);
		offset += size;
	}
	put_text(out, 64, CLOCK);
	put(out, zeros, padding);
	for (int cpu = 0; cpu < out->cpu_count; cpu++) {
		const struct tg_stream *stream = find_stream(out, instance, cpu);

		if (stream)
			TG_TRY(tg_spool_read(spool, stream, since_ns, put_pages, out));
	}
	return NULL;
}

static struct tg_error *put_file(struct writer *out)
{
	const struct tg_setup *setup = out->dat->setup;
	off_t offsets[TG_INSTANCES] = {};

	put_header(out);
	put_options(out);
	tg_for_each_instance(instance, setup) {
		offsets[instance - setup->instances] = ftello(out->file);
		TG_TRY(put_buffer(out, instance));
	}
	for (size_t role = 0; role < TG_INSTANCES; role++) {
		if (!out->links[role])
			continue;
		if (!out->errnum && fseeko(out->file, out->links[role], SEEK_SET) < 0)
			out->errnum = errno;
		PUT_NUMBER(out, 64, offsets[role]);
	}
	return NULL;
}

struct tg_error *tg_datfile_write(const struct tg_datfile *dat, int fd, const char *name)
{
	struct writer out = { dat, fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "w") };

	if (!out.file)
		return tg_error_errno("cannot write %s", name);
	for (size_t i = 0; i < dat->spool->stream_count; i++)
		if (dat->spool->streams[i].cpu >= out.cpu_count)
			out.cpu_count = dat->spool->streams[i].cpu + 1;

	struct tg_error *error = put_file(&out);

	if (fclose(out.file) != 0 && !out.errnum)
		out.errnum = errno;
	errno = out.errnum;
	return error || !out.errnum ? error : tg_error_errno("cannot write %s", name);
}

struct tg_error *tg_datfile_check_path(const char *path)
{
	struct stat status;

	/* rename() would replace a link too, and /dev/stdout is one. */
	if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return tg_error(TG_ERR_HOST,
				"cannot write %s: it exists, and is not a regular file", path);
	return NULL;
}

/* Whoever ran sudo will want to read the file without it. */
static void give_to_invoker(int fd)
{
	const char *uid = getenv("SUDO_UID"), *gid = getenv("SUDO_GID");

	if (uid && gid && fchown(fd, (uid_t)strtoul(uid, NULL, 10), (gid_t)strtoul(gid, NULL, 10)))
		errno = 0; /* A file system without owners is no reason to lose the recording. */
}

static void remove_file(void *path)
{
	unlink(path);
}

struct tg_error *tg_datfile_save(const struct tg_datfile *dat, const char *path)
{
	TG_TRY(tg_datfile_check_path(path));

	TG_FREE char *temporary = tg_format("%s.XXXXXX", path);
	int fd = mkostemp(temporary, O_CLOEXEC);

	if (fd < 0)
		return tg_error_errno("cannot write %s", path);
	tg_undo_add(remove_file, temporary);
	give_to_invoker(fd);

	struct tg_error *error = tg_datfile_write(dat, fd, path);

	if (!error && (fsync(fd) < 0 || rename(temporary, path) < 0))
		error = tg_error_errno("cannot write %s", path);
	close(fd);
	tg_undo_now(temporary);
	return error;
}
