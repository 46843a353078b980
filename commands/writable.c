#include "commands/writable.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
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

/* Closes the stream, which may be NULL. */
static bool write_all(FILE *out, const char *bytes, size_t size)
{
	bool written = out && fwrite(bytes, 1, size, out) == size;

	return out && (out == stdout ? fflush(out) : fclose(out)) == 0 && written;
}

static bool write_beside(const char *path, mode_t mode, const char *bytes, size_t size)
{
	TG_FREE char *temporary = tg_format("%s.XXXXXX", path);
	int fd = mkostemp(temporary, O_CLOEXEC);

	if (fd < 0)
		return false;
	/* Some file systems have no modes. */
	fchmod(fd, mode);
	if (write_all(fdopen(fd, "w"), bytes, size) && rename(temporary, path) == 0)
		return true;

	int reason = errno;

	unlink(temporary);
	errno = reason;
	return false;
}

struct tg_error *tg_replace_file(const char *path, const char *bytes, size_t size)
{
	TG_FREE char *real = path ? realpath(path, NULL) : NULL;
	mode_t mask = umask(0);
	struct stat status = { .st_mode = S_IFREG | (0666 & ~mask) };
	bool done;

	umask(mask);
	if (!path)
		done = write_all(stdout, bytes, size);
	else if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		done = write_all(fopen(path, "we"), bytes, size);
	else
		done = write_beside(real ?: path, status.st_mode & 0777, bytes, size);
	return done ? NULL : tg_error_errno("cannot write %s", path ?: "to standard output");
}
