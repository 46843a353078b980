// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/watch/save.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "capture/host/keeper.h"
#include "capture/host/placement.h"
#include "capture/host/signals.h"
#include "commands/messages.h"
#include "commands/report.h"
#include "reports/pages/incident.h"
#include "reports/pages/warnings.h"

#define AFTERMATH (20 * TG_MS)
/* Clear of the statuses with which a library or a sanitizer gives up. */
#define STATUS_BASE 64

int64_t tg_epoch_ns(int64_t time)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * TG_SECOND + now.tv_nsec - (tg_now() - time);
}

static void add_warning(struct tg_incident_line *line, struct tg_error *error)
{
	if (!error)
		return;
	tg_warn("%s", error->message);
	*tg_append(line->warnings, line->warning_count) = tg_take(error->message);
	tg_error_destroy(error);
}

/* Makes the recording one of this incident, so that `report` needs no flags to find it. */
static void narrow(struct tg_session *session, const struct tg_flight *flight, int64_t before_ns,
		   struct tg_incident_line *line)
{
	struct tg_recording *recording = tg_session_recording(session);
	const struct tg_incident *incident = line->incident;
	const struct tg_stall *stall = &incident->longest;
	struct tg_span window = incident->span;
	bool has_forgotten = recording->starts_midway;

	tg_session_narrow(session,
			  (struct tg_span){ incident->since - before_ns,
					    MIN(window.end + AFTERMATH, tg_flight_clock(flight)) });
	if (has_forgotten && incident->since < recording->start_ns)
		add_warning(line, tg_error(TG_ERR_LIMIT,
					   "the history does not reach back to the start of this "
					   "incident; --history keeps more"));
	if (!stall->duration || window.start < recording->start_ns)
		window.start = recording->start_ns;
	recording->incident.pid = MAX(stall->pid, 0);
	recording->incident.start_ns = window.start;
	recording->incident.end_ns = MAX(window.end, window.start + 1);
	if (stall->duration && *stall->name)
		*tg_append(recording->regions, recording->region_count) =
			(struct tg_region){ tg_strdup(stall->name), stall->span.start,
					    stall->span.end, stall->pid };
	tg_detector_describe_program(tg_flight_detector(flight), recording);
}

static struct tg_error *save_file(struct tg_session *session, const struct tg_folder *folder,
				  const char *path)
{
	struct stat status;

	if (mkdir(folder->path, 0755) == 0)
		tg_warn("the folder %s was gone, and has been made again", folder->path);
	TG_TRY(tg_session_save_part(session, path, -1));
	if (stat(path, &status) < 0 || status.st_size <= folder->max_bytes)
		return NULL;
	unlink(path);
	return tg_error(TG_ERR_LIMIT, "this incident's file alone would be over --max-size");
}

/* Without a file there is still a line, from a copy in memory. */
static struct tg_error *analyze(struct tg_session *session, const char *file, struct tg_study **ret)
{
	struct tg_reporting reporting = TG_REPORTING_DEFAULT;
	int fd = file ? -1 : memfd_create("tracegap", MFD_CLOEXEC);
	TG_FREE char *path = file ? tg_strdup(file) : tg_format("/proc/self/fd/%d", fd);

	if (!file)
		TG_TRY(tg_session_save_part(session, NULL, fd));
	/* Starting and ending threads can make the kernel flush every CPU's TLB. */
	reporting.selection.trace =
		(struct tg_trace_options){ .paths = &path, .path_count = 1, .jobs = 1 };
	return tg_reporting_study(&reporting, ret);
}

static void explain(struct tg_session *session, struct tg_incident_line *line)
{
	struct tg_study *study = NULL;
	struct tg_error *error = analyze(session, line->file, &study);
	char *warning;

	if (error) {
		add_warning(line, tg_error_at(error, "cannot explain an incident"));
		return;
	}
	line->analysis = study->analysis;
	for (size_t i = 0; (warning = tg_warning(study->analysis, i)); i++)
		*tg_append(line->warnings, line->warning_count) = warning;
}

static int print(const struct tg_incident_line *line, bool json, int copy)
{
	FILE *out = fdopen(copy, "w");

	if (out) {
		tg_incident_write_json(line, out);
		fclose(out);
	}
	(json ? tg_incident_write_json : tg_incident_write_words)(line, stdout);
	if (fflush(stdout) == 0 && !ferror(stdout))
		return 0;
	tg_warn("cannot write to standard output: %s", strerror(errno));
	return TG_SAVE_NO_OUTPUT;
}

static _Noreturn void save(const struct tg_saver *saver, const struct tg_save_options *options,
			   struct tg_session *session, const struct tg_flight *flight,
			   struct tg_incident_line *line)
{
	int failures = 0;

	tg_hurry(false);
	narrow(session, flight, options->before_ns, line);
	if (tg_session_recording(session)->start_ns > line->incident->span.end)
		_exit(STATUS_BASE | TG_SAVE_NO_FILE | print(line, options->json, saver->json));
	if (saver->path) {
		struct tg_error *error = save_file(session, &options->folder, saver->path);

		line->file = error ? NULL : saver->path;
		failures = error ? TG_SAVE_NO_FILE : 0;
		add_warning(line, error ?: tg_folder_prune(&options->folder));
	}
	explain(session, line);
	_exit(STATUS_BASE | failures | print(line, options->json, saver->json));
}

struct tg_error *tg_saver_start(struct tg_saver *saver, const struct tg_save_options *options,
				struct tg_session *session, const struct tg_flight *flight,
				const struct tg_save_job *job)
{
	struct tg_incident_line line = { .incident = &job->incident,
					 .epoch_ns = tg_epoch_ns(job->incident.span.start),
					 .host = tg_session_recording(session)->host,
					 .skipped = job->skipped };
	int ends[2] = { -1, -1 };

	TG_TRY(tg_session_lend(session));
	if (options->folder.path)
		saver->path = tg_folder_next(&options->folder, line.epoch_ns / TG_SECOND);
	saver->json = memfd_create("tracegap-incident", MFD_CLOEXEC);
	saver->pid = saver->json >= 0 && pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
	if (!saver->pid)
		save(saver, options, session, flight, &line);

	struct tg_error *error = saver->pid < 0 ? tg_error_errno("cannot save an incident") : NULL;

	saver->end = ends[0];
	close(ends[1]);
	if (error)
		tg_saver_reset(saver, session);
	return error;
}

bool tg_saver_has_ended(struct tg_saver *saver, bool wait, int *failures)
{
	int status;

	if (wait && !tg_await_child(saver->pid, saver->end))
		kill(saver->pid, SIGKILL);
	if (waitpid(saver->pid, &status, wait ? 0 : WNOHANG) != saver->pid)
		return false;
	*failures = WIFEXITED(status) && WEXITSTATUS(status) & STATUS_BASE ?
			    WEXITSTATUS(status) & ~STATUS_BASE :
			    TG_SAVE_CRASHED;
	lseek(saver->json, 0, SEEK_SET);
	return true;
}

void tg_saver_reset(struct tg_saver *saver, struct tg_session *session)
{
	tg_session_reclaim(session);
	close(saver->json);
	close(saver->end);
	free(saver->path);
	*saver = (struct tg_saver){};
}
