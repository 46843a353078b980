// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parsers/io/codec.h"

#define BLOCK_SIZE (256 << 10)

static struct tg_file *adopt(const char *name, int fd)
{
	struct tg_file *file = tg_alloc(1, sizeof(*file));

	file->name = tg_strdup(name);
	file->fd = fd;
	return file;
}

void tg_file_destroy(struct tg_file *file)
{
	close(file->fd);
	free(file->name);
	free(file->warning);
	free(file);
}

struct tg_error *tg_file_create(const char *name, struct tg_file **ret)
{
	const char *folder = getenv("TMPDIR");

	/* /tmp is often memory, and traces are large. */
	if (!folder || !*folder)
		folder = access("/var/tmp", W_OK) ? "/tmp" : "/var/tmp";
	TG_FREE char *path = tg_format("%s/tracegap-XXXXXX", folder);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		return tg_error_errno("cannot make a temporary copy in %s (TMPDIR sets the folder)",
				      folder);
	unlink(path);
	*ret = adopt(name, fd);
	return NULL;
}

struct tg_error *tg_file_append(struct tg_file *file, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = write(file->fd, (const char *)bytes + done, size - done);

		if (count < 0 && errno != EINTR)
			return tg_error_errno(
				"cannot write a temporary copy (TMPDIR sets the folder)");
		if (count > 0)
			done += (size_t)count;
	}
	file->size += size;
	return NULL;
}

struct tg_error *tg_file_from_bytes(const char *name, const void *bytes, size_t size,
				    struct tg_file **ret)
{
	int fd = memfd_create("tracegap", MFD_CLOEXEC);

	if (fd < 0)
		return tg_error_errno("cannot make a file in memory");
	TG_AUTO(tg_file) *file = adopt(name, fd);

	TG_TRY(tg_file_append(file, bytes, size));
	*ret = tg_take(file);
	return NULL;
}

struct tg_error *tg_file_read(const struct tg_file *file, uint64_t offset, void *buffer,
			      size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count =
			pread(file->fd, (char *)buffer + done, size - done, (off_t)(offset + done));

		if (count > 0)
			done += (size_t)count;
		else if (!count)
			return tg_error(TG_ERR_BAD_INPUT,
					"the file ends at byte %" PRIu64
					": it changed while being read",
					offset + done);
		else if (errno != EINTR)
			return tg_error_errno("cannot read byte %" PRIu64, offset + done);
	}
	return NULL;
}

static void replace(struct tg_file **file, struct tg_file *copy)
{
	tg_file_destroy(*file);
	*file = copy;
}

static struct tg_error *spool(struct tg_file **file)
{
	TG_FREE char *block = tg_alloc(BLOCK_SIZE, 1);
	TG_AUTO(tg_file) *copy = NULL;
	ssize_t count;

	TG_TRY(tg_file_create((*file)->name, &copy));
	while ((count = read((*file)->fd, block, BLOCK_SIZE))) {
		if (count > 0)
			TG_TRY(tg_file_append(copy, block, (size_t)count));
		else if (errno != EINTR)
			return tg_error_errno("cannot read it");
	}
	replace(file, tg_take(copy));
	return NULL;
}

struct tg_error *tg_check_expansion(uint64_t packed, uint64_t plain)
{
	if (plain > TG_MAX_EXPANDED_SIZE ||
	    (plain > TG_FREE_EXPANSION && plain / TG_MAX_EXPANSION > packed))
		return tg_error(TG_ERR_LIMIT,
				"it expands past the limit of %" PRIu64
				" GiB or %d times its size; "
				"if it is a trace, decompress it first",
				TG_MAX_EXPANDED_SIZE >> 30, TG_MAX_EXPANSION);
	return NULL;
}

/* Decodes as much as is whole, and leaves a warning in plain if that is not all. */
static struct tg_error *decode(const struct tg_file *packed, const char *codec,
			       struct tg_file *plain)
{
	TG_FREE uint8_t *in = tg_alloc(BLOCK_SIZE, 1);
	TG_FREE uint8_t *out = tg_alloc(BLOCK_SIZE, 1);
	TG_AUTO(tg_decoder) *decoder = NULL;
	struct tg_flow flow = { 0 };
	uint64_t offset = 0;
	enum tg_decoder_status status;

	TG_TRY(tg_decoder_create(codec, &decoder));
	do {
		if (!flow.in_size) {
			flow.in = in;
			flow.in_size = (size_t)MIN(packed->size - offset, BLOCK_SIZE);
			TG_TRY(tg_file_read(packed, offset, in, flow.in_size));
			offset += flow.in_size;
		}
		flow.out = out;
		flow.out_size = BLOCK_SIZE;
		status = tg_decoder_step(decoder, &flow);
		if (status == TG_DECODER_TOO_WIDE)
			return tg_error(
				TG_ERR_LIMIT,
				"its %s window passes the limit of 128 MiB; decompress it first",
				codec);
		TG_TRY(tg_file_append(plain, out, BLOCK_SIZE - flow.out_size));
		TG_TRY(tg_check_expansion(offset - flow.in_size, plain->size));
	} while (status != TG_DECODER_DAMAGED && (flow.in_size || offset < packed->size ||
						  (status == TG_DECODER_MORE && !flow.out_size)));

	if (status == TG_DECODER_END)
		return NULL;
	const char *fault = status == TG_DECODER_DAMAGED ? "damaged" : "cut off";

	offset -= flow.in_size;
	if (!plain->size)
		return tg_error(TG_ERR_BAD_INPUT, "the %s data is %s at byte %" PRIu64, codec,
				fault, offset);
	plain->warning = tg_format("The %s data is %s at byte %" PRIu64
				   "; only what comes before that was read.",
				   codec, fault, offset);
	return NULL;
}

struct tg_error *tg_file_decompress(struct tg_file **file)
{
	uint8_t start[TG_CODEC_MAGIC_SIZE] = { 0 };
	TG_AUTO(tg_file) *plain = NULL;

	TG_TRY(tg_file_read(*file, 0, start, (size_t)MIN((*file)->size, sizeof(start))));
	const char *codec = tg_codec_detect(start);

	if (!codec)
		return NULL;
	TG_TRY(tg_file_create((*file)->name, &plain));
	TG_TRY(decode(*file, codec, plain));
	replace(file, tg_take(plain));
	return NULL;
}

static struct tg_error *make_plain(struct tg_file **file)
{
	struct stat status;
	int fd = (*file)->fd;

	if (fstat(fd, &status))
		return tg_error_errno("cannot read it");
	if (S_ISDIR(status.st_mode))
		return tg_error(TG_ERR_BAD_INPUT, "this is a directory; name the files in it");
	if ((S_ISCHR(status.st_mode) && !isatty(fd)) || S_ISBLK(status.st_mode))
		return tg_error(TG_ERR_BAD_INPUT, "this is a device, with no trace in it");
	/* Files in tracefs claim to be empty, and a shell may have read the start of stdin. */
	if (S_ISREG(status.st_mode) && status.st_size && !lseek(fd, 0, SEEK_CUR))
		(*file)->size = (uint64_t)status.st_size;
	else
		TG_TRY(spool(file));
	return tg_file_decompress(file);
}

struct tg_error *tg_file_open(const char *path, struct tg_file **ret)
{
	bool is_stdin = !strcmp(path, "-");
	const char *name = is_stdin ? TG_STDIN_NAME : path;
	int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			    open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return tg_error_errno("cannot open %s", name);
	TG_AUTO(tg_file) *file = adopt(name, fd);
	struct tg_error *error = make_plain(&file);

	if (error)
		return tg_error_at(error, "%s", name);
	*ret = tg_take(file);
	return NULL;
}
