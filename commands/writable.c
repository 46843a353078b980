// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/writable.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

struct tg_error *tg_check_writable(const char *path)
{
	struct stat status;

	if (!path)
		return NULL;

	TG_FREE char *copy = tg_strdup(path);
	bool exists = stat(path, &status) == 0;

	if (exists && S_ISDIR(status.st_mode))
		errno = EISDIR;
	else if ((exists || errno == ENOENT) && access(exists ? path : dirname(copy), W_OK) == 0)
		return NULL;
	return tg_error_errno("cannot create %s", path);
}

static char *resolve(const char *path)
{
	TG_FREE char *copy = tg_strdup(path);
	char *real = realpath(path, NULL);

	if (real)
		return real;

	const char *slash = strrchr(path, '/');
	TG_FREE char *folder = realpath(dirname(copy), NULL);

	return folder ? tg_format("%s/%s", folder, slash ? slash + 1 : path) : tg_strdup(path);
}

bool tg_is_same_path(const char *a, const char *b)
{
	TG_FREE char *left = a ? resolve(a) : NULL;
	TG_FREE char *right = b ? resolve(b) : NULL;

	return left && right && strcmp(left, right) == 0;
}

struct tg_error *tg_check_output(const char *path, char *const *inputs, size_t count)
{
	struct stat output, input;

	TG_TRY(tg_check_writable(path));
	if (!path || stat(path, &output) != 0 || !S_ISREG(output.st_mode))
		return NULL;
	for (size_t i = 0; i < count; i++) {
		if ((strcmp(inputs[i], "-") ? stat(inputs[i], &input) :
					      fstat(STDIN_FILENO, &input)) == 0 &&
		    input.st_dev == output.st_dev && input.st_ino == output.st_ino)
			return tg_error(TG_ERR_USAGE, "%s is the input; give -o another file",
					path);
	}
	return NULL;
}

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ };
static const char *volatile unfinished;

static void discard_and_die(int number)
{
	unlink(unfinished);
	signal(number, SIG_DFL);
	raise(number);
}

/* Leaves alone a signal that is ignored, or that has another handler. */
static void swap_handlers(sighandler_t from, sighandler_t to)
{
	struct sigaction old;

	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		if (sigaction(fatal_signals[i], NULL, &old) == 0 && old.sa_handler == from)
			signal(fatal_signals[i], to);
}

/* Closes the stream, which may be NULL. */
static bool write_all(FILE *out, struct tg_writer writer)
{
	if (!out)
		return false;
	writer.write(writer.context, out);

	bool failed = ferror(out);

	return (out == stdout ? fflush(out) : fclose(out)) == 0 && !failed;
}

static bool write_beside(const char *path, const struct stat *like, struct tg_writer writer)
{
	TG_FREE char *copy = tg_strdup(path);
	TG_FREE char *temporary = tg_format("%s/.tracegap-XXXXXX", dirname(copy));
	int fd = mkostemp(temporary, O_CLOEXEC);

	if (fd < 0)
		return false;
	unfinished = temporary;
	swap_handlers(SIG_DFL, discard_and_die);
	/* Only root can give a file away, and some file systems have no modes. */
	(void)!fchown(fd, like->st_uid, like->st_gid);
	fchmod(fd, like->st_mode & 0777);

	bool done = write_all(fdopen(fd, "w"), writer) && rename(temporary, path) == 0;
	int reason = errno;

	if (!done)
		unlink(temporary);
	swap_handlers(discard_and_die, SIG_DFL);
	unfinished = NULL;
	errno = reason;
	return done;
}

/* No other file can stand in for a device, a descriptor or a mount, or enter a closed folder. */
static bool is_replaceable(const char *path, const char *real)
{
	TG_FREE char *copy = real ? tg_strdup(real) : NULL;
	struct statx status;

	return copy && fnmatch("/dev/std*", path, 0) != 0 && fnmatch("/dev/fd/*", path, 0) != 0 &&
	       fnmatch("/proc/*", path, 0) != 0 &&
	       statx(AT_FDCWD, real, 0, STATX_TYPE, &status) == 0 && S_ISREG(status.stx_mode) &&
	       !(status.stx_attributes & STATX_ATTR_MOUNT_ROOT) && access(dirname(copy), W_OK) == 0;
}

static bool write_path(const char *path, struct tg_writer writer)
{
	TG_FREE char *real = realpath(path, NULL);
	mode_t mask = umask(0);
	struct stat like = { .st_mode = 0666 & ~mask, .st_uid = (uid_t)-1, .st_gid = (gid_t)-1 };
	struct stat link;

	umask(mask);
	if (lstat(path, &link) != 0)
		return write_beside(path, &like, writer);
	if (is_replaceable(path, real) && stat(real, &like) == 0)
		return write_beside(real, &like, writer);
	return write_all(fopen(path, "we"), writer);
}

struct tg_error *tg_write_file(const char *path, struct tg_writer writer)
{
	if (path ? write_path(path, writer) : write_all(stdout, writer))
		return NULL;
	return tg_error_errno("cannot write %s", path ?: "to standard output");
}

static void write_bytes(const void *context, FILE *out)
{
	const struct iovec *bytes = context;

	fwrite(bytes->iov_base, 1, bytes->iov_len, out);
}

struct tg_error *tg_replace_file(const char *path, const char *bytes, size_t size)
{
	const struct iovec all = { (char *)bytes, size };

	return tg_write_file(path, (struct tg_writer){ write_bytes, &all });
}
