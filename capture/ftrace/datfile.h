/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a trace.dat of version 6, as trace-cmd.dat.v6(5) and trace-cmd itself lay it out. */
#pragma once

#include <stdio.h>

#include "capture/ftrace/events.h"
#include "capture/ftrace/setup.h"
#include "capture/ftrace/spool.h"
#include "model/recording.h"

struct tg_datfile {
	/* The file holds the spool's pages since its start_ns. */
	const struct tg_recording *recording;
	const struct tg_spool *spool;
	/* Its main instance makes the top buffer, and each other one a buffer named by its role. */
	const struct tg_setup *setup;
	const struct tg_event_formats *formats;
	const char *kallsyms, *task_names;
};

/* Writes to an empty file that can seek, and leaves it open. */
struct tg_error *tg_datfile_write(const struct tg_datfile *dat, int fd, const char *name);

/* Fails if path is something that a recording must not replace, such as a device. */
struct tg_error *tg_datfile_check_path(const char *path);

/* Writes a file of mode 0600 that takes the place of path only once it is complete. */
struct tg_error *tg_datfile_save(const struct tg_datfile *dat, const char *path);
