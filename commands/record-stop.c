#include "commands/record-stop.h"

#include <sys/mman.h>
#include <unistd.h>

#include "analyzer/driver/analyze.h"
#include "capture/host/signals.h"
#include "commands/messages.h"
#include "parsers/trace.h"

#define LOOK_INTERVAL (100 * TG_MS)

/* Sets *longest to the longest interruption that a report on the file would list, if any. */
static struct tg_error *find_longest(char *path, int64_t *longest)
{
	/* Starting and ending threads can make the kernel flush every CPU's TLB. */
	const struct tg_trace_options options = { .paths = &path, .path_count = 1, .jobs = 1 };
	TG_AUTO(tg_names) *names = tg_names_create();
	TG_AUTO(tg_source) *source = NULL;
	TG_AUTO(tg_analysis) *analysis = NULL;
	struct tg_query query = TG_QUERY_DEFAULT;

	TG_TRY(tg_trace_open(&options, names, &source));
	query.all = source->input.recording->cpu_count > 1;
	query.top = 1;

	/* It fails if the target did not run in this part. */
	TG_AUTO(tg_error) *no_target = tg_analyze(source, &query, &analysis);

	for (size_t i = 0; !no_target && i < analysis->result_count; i++) {
		const struct tg_result *result = &analysis->results[i];

		if (result->listed_interruptions &&
		    result->interruptions->occurrence.duration > *longest)
			*longest = result->interruptions->occurrence.duration;
	}
	return NULL;
}

static struct tg_error *look(struct tg_session *session, int64_t overlap_ns, int64_t *longest)
{
	int fd = memfd_create("tracegap", MFD_CLOEXEC);
	bool news;

	*longest = 0;
	if (fd < 0)
		return tg_error_errno("cannot keep the records in memory");

	TG_FREE char *path = tg_format("/proc/self/fd/%d", fd);
	struct tg_error *error = tg_session_peek(session, overlap_ns, fd, &news);

	if (!error && news)
		error = find_longest(path, longest);
	close(fd);
	return error;
}

struct tg_error *tg_stop_over_drain(struct tg_stop_over *stop, struct tg_session *session)
{
	int64_t longest;

	if (tg_now() < stop->next_look_ns)
		return tg_session_drain(session);
	stop->next_look_ns = tg_now() + LOOK_INTERVAL;

	/* One that was still short at the last look began within the overlap. */
	TG_TRY(look(session, stop->limit_ns + LOOK_INTERVAL / 10, &longest));
	/* A part cannot tell what was going on at its start, so all that is kept has to agree. */
	if (longest > stop->limit_ns)
		TG_TRY(look(session, TG_TIME_MAX, &longest));
	if (longest > stop->limit_ns)
		stop->found_ns = longest;
	return NULL;
}

struct tg_error *tg_stop_over_conclude(const struct tg_stop_over *stop, char *path)
{
	int64_t longest = 0;

	if (stop->found_ns) {
		tg_warn("stopped at an interruption of %s", tg_duration(stop->found_ns).text);
		return NULL;
	}
	/* No look has seen the run's last moments. */
	TG_TRY(find_longest(path, &longest));
	if (longest > stop->limit_ns)
		tg_warn("the run ended after an interruption of %s", tg_duration(longest).text);
	else
		tg_warn("saw no interruption over %s", tg_duration(stop->limit_ns).text);
	return NULL;
}
