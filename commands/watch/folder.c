// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/watch/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "capture/host/sysroot.h"

#define PREFIX "/incident-"
#define PATTERN PREFIX "[0-9]*-[0-9]*T[0-9]*Z.dat"
/* No save takes that long. */
#define STALE_SECONDS 600

struct tg_error *tg_folder_open(struct tg_folder *folder)
{
	TG_FREE char *inside = tg_format("%s/.", folder->path);
	char *real = NULL;

	if ((mkdir(folder->path, 0755) < 0 && errno != EEXIST) || access(inside, W_OK) < 0 ||
	    !(real = realpath(folder->path, NULL)))
		return tg_error_errno("cannot write to the folder %s", folder->path);
	folder->path = real;
	return NULL;
}

char *tg_folder_next(const struct tg_folder *folder, int64_t seconds)
{
	TG_AUTO(tg_paths) *files = tg_sysroot_glob(folder->path, PATTERN);
	uint64_t last =
		files->count ? strtoull(files->paths[files->count - 1] + strlen(PREFIX), NULL, 10) :
			       0;
	struct tm parts;
	char stamp[32];

	strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%SZ", gmtime_r(&(time_t){ seconds }, &parts));
	return tg_format("%s" PREFIX "%06" PRIu64 "-%s.dat", folder->path, last + 1, stamp);
}

/* What a watcher was writing when it was killed. */
static void remove_leftovers(const struct tg_folder *folder)
{
	TG_AUTO(tg_paths) *files = tg_sysroot_glob(folder->path, PATTERN ".??????");

	for (size_t i = 0; i < files->count; i++) {
		TG_FREE char *path = tg_format("%s%s", folder->path, files->paths[i]);
		struct stat status;

		if (lstat(path, &status) == 0 && time(NULL) - status.st_ctime > STALE_SECONDS)
			unlink(path);
	}
}

struct tg_error *tg_folder_prune(const struct tg_folder *folder)
{
	TG_AUTO(tg_paths) *files = tg_sysroot_glob(folder->path, PATTERN);
	int64_t count = 0, bytes = 0;

	remove_leftovers(folder);
	for (size_t i = files->count; i--;) {
		TG_FREE char *path = tg_format("%s%s", folder->path, files->paths[i]);
		struct stat status;

		if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode))
			continue;
		/* One that is too large by itself takes no other with it. */
		if (status.st_size <= folder->max_bytes) {
			bytes += status.st_size;
			if (++count <= folder->keep && bytes <= folder->max_bytes)
				continue;
		}
		if (unlink(path) < 0 && errno != ENOENT)
			return tg_error_errno("cannot remove %s", path);
	}
	return NULL;
}
