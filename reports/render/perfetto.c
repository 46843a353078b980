// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Trace Event JSON. Each CPU is a process, with a track for what it sent and, for each thread that
 * ran there, tracks for its state, its causes and its longest wake-ups. Those overlap without
 * nesting, so they cannot share one. Threads that moved have a process of their own.
 */
#include <inttypes.h>

#include "reports/pages/timeline.h"
#include "reports/pages/warnings.h"
#include "reports/pages/wording.h"
#include "reports/render/render.h"

#define FLAGS (JSON_COMPACT | JSON_ENSURE_ASCII | JSON_EMBED)

enum track { TRACK_STATE, TRACK_CAUSES, TRACK_WAKEUPS, TRACKS };
enum { UNKNOWN_CPU = TG_MAX_CPUS, SEVERAL_CPUS, PROCESSES };

struct writer {
	FILE *out;
	const struct tg_timeline *timeline;
	const char *separator;
	int64_t flows;
	bool has_process[PROCESSES], has_sent[PROCESSES];
};

/* Viewers want ids that are unique among processes and threads, and treat 0 as idle. */
struct place {
	int process, tid;
};

static int pid_of(int process)
{
	return (process + 1) * 10;
}

static struct place sent_place(int cpu)
{
	int process = cpu < 0 || cpu >= TG_MAX_CPUS ? UNKNOWN_CPU : cpu;

	return (struct place){ process, pid_of(process) + 1 };
}

static struct place lane_place(const struct writer *writer, const struct tg_lane *lane,
			       enum track track)
{
	int index = (int)(lane - writer->timeline->lanes);

	return (struct place){ lane->result->cpu_count > 1 ? SEVERAL_CPUS :
							     sent_place(lane->result->cpu).process,
			       pid_of(PROCESSES) + index * TRACKS + (int)track };
}

/* Microseconds, in decimal so that no nanosecond is rounded away. */
static void put_time(const struct writer *writer, const char *key, int64_t ns)
{
	fprintf(writer->out, ",\"%s\":%" PRId64 ".%03" PRId64, key, ns / TG_US, ns % TG_US);
}

/* Takes the members over. */
static void put_event(struct writer *writer, char phase, struct place place, struct tg_span span,
		      json_t *members)
{
	fprintf(writer->out, "%s{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d", writer->separator, phase,
		pid_of(place.process), place.tid);
	if (phase != 'M')
		put_time(writer, "ts", span.start);
	if (phase == 'X')
		put_time(writer, "dur", tg_span_length(span));
	fputc(',', writer->out);
	json_dumpf(members, writer->out, FLAGS);
	fputc('}', writer->out);
	json_decref(members);
	writer->separator = ",\n";
}

static void put_name(struct writer *writer, struct place place, const char *what, const char *name)
{
	put_event(writer, 'M', place, (struct tg_span){},
		  json_pack("{s:s, s:{s:o}}", "name", what, "args", "name", tg_json_text(name)));
}

static void name_track(struct writer *writer, struct place place, const char *name)
{
	TG_FREE char *cpu = tg_format("CPU %d", place.process);

	if (!writer->has_process[place.process])
		put_name(writer, place, "process_name",
			 place.process == UNKNOWN_CPU  ? "unknown CPU" :
			 place.process == SEVERAL_CPUS ? "several CPUs" :
							 cpu);
	writer->has_process[place.process] = true;
	put_name(writer, place, "thread_name", name);
}

static void put_arrow(struct writer *writer, const char *name, struct place from, int64_t start,
		      struct place to, int64_t end)
{
	json_int_t id = ++writer->flows;

	put_event(writer, 's', from, (struct tg_span){ start },
		  json_pack("{s:s, s:s, s:I}", "name", name, "cat", "flow", "id", id));
	put_event(writer, 'f', to, (struct tg_span){ end },
		  json_pack("{s:s, s:s, s:I, s:s}", "name", name, "cat", "flow", "id", id, "bp",
			    "e"));
}

/* An arrow joins the slices around its ends, so a sender without a lane gets one of a nanosecond.
 */
static struct place put_sender(struct writer *writer, const struct tg_sender *sender, int64_t time,
			       const char *what, int to_cpu)
{
	const struct place place = sent_place(sender->direct.cpu);
	TG_FREE char *words = tg_sender_words(sender);
	TG_FREE char *path = tg_stack_words(sender->direct.path);

	if (!writer->has_sent[place.process])
		name_track(writer, place, "sent");
	writer->has_sent[place.process] = true;
	put_event(writer, 'X', place, (struct tg_span){ time, time + 1 },
		  json_pack("{s:o, s:s, s:{s:o, s:o, s:o}}", "name", tg_json_text(words), "cat",
			    "sender", "args", "sent", tg_json_text(what), "to_cpu",
			    tg_json_id(to_cpu), "path", tg_json_text(path)));
	return place;
}

static void put_stretch(struct writer *writer, const struct tg_lane *lane,
			const struct tg_interval *slice)
{
	const struct place place = lane_place(writer, lane, TRACK_STATE);
	json_t *members =
		json_pack("{s:s, s:s}", "name", tg_state_key(slice->state), "cat", "state");
	TG_FREE char *words = slice->sender ? tg_sender_words(slice->sender) : NULL;
	int waker = tg_timeline_waker(writer->timeline, slice);
	int64_t end = slice->span.end;

	if (slice->name || words)
		json_object_set_new(members, "args",
				    TG_JSON_OBJECT({ "wait", tg_json_name(slice->name) },
						   { "waker", tg_json_text(words) }));
	put_event(writer, 'X', place, slice->span, members);
	if (waker >= 0)
		put_arrow(writer, "woke",
			  lane_place(writer, &writer->timeline->lanes[waker], TRACK_STATE), end,
			  place, end);
	else if (slice->sender && slice->sender->direct.pid > 0)
		put_arrow(writer, "woke",
			  put_sender(writer, slice->sender, end, "wake-up", lane->result->cpu), end,
			  place, end);
}

static void put_wakeup(struct writer *writer, struct place place, const struct tg_wakeup *wakeup)
{
	int64_t time = wakeup->span.start;

	put_event(writer, 'X', place, (struct tg_span){ time, time + wakeup->duration },
		  json_pack("{s:s, s:s}", "name", "late wake-up", "cat", "late"));
	for (size_t i = 0; i < wakeup->part_count; time += wakeup->parts[i++].total) {
		const struct tg_part *part = &wakeup->parts[i];
		TG_FREE char *words = tg_part_words(part->kind, part->name);

		put_event(writer, 'X', place, (struct tg_span){ time, time + part->total },
			  json_pack("{s:o, s:s}", "name", tg_json_text(words), "cat", "part"));
	}
}

static void put_wakeups(struct writer *writer, const struct tg_lane *lane)
{
	const struct place place = lane_place(writer, lane, TRACK_WAKEUPS);
	const struct tg_wakeups *wakeups = &lane->result->wakeups;

	if (wakeups->late)
		name_track(writer, place, "longest wake-ups");
	for (size_t i = 0; i < wakeups->listed && i < (size_t)wakeups->late; i++)
		if (wakeups->longest[i].span.start >= 0)
			put_wakeup(writer, place, &wakeups->longest[i]);
}

static void put_occurrence(struct writer *writer, const struct tg_lane *lane,
			   const struct tg_interval *slice)
{
	const struct place place = lane_place(writer, lane, TRACK_CAUSES);
	TG_FREE char *words = tg_cause_words(slice->kind, slice->name);
	TG_FREE char *sender = slice->sender ? tg_sender_words(slice->sender) : NULL;

	put_event(writer, 'X', place, slice->span,
		  json_pack("{s:o, s:s, s:{s:o, s:b, s:o}}", "name", tg_json_text(words), "cat",
			    tg_kind_key(slice->kind), "args", "own_ns",
			    tg_json_integer(slice->duration), "interruption",
			    tg_is_interruption(slice->kind, slice->name), "sender",
			    tg_json_text(sender)));
	if (slice->sender && slice->sent_time >= 0 && slice->sent_time <= slice->span.start)
		put_arrow(writer, "sent",
			  put_sender(writer, slice->sender, slice->sent_time, words,
				     lane->result->cpu),
			  slice->sent_time, place, slice->span.start);
}

static void put_lane(struct writer *writer, const struct tg_lane *lane)
{
	TG_FREE char *target = tg_target_words(lane->result);
	TG_FREE int64_t *open_ends = tg_alloc(lane->slice_count + 1, sizeof(*open_ends));
	size_t depth = 0;

	name_track(writer, lane_place(writer, lane, TRACK_STATE), target);
	name_track(writer, lane_place(writer, lane, TRACK_CAUSES), "causes");
	for (size_t i = 0; i < lane->slice_count; i++) {
		struct tg_interval slice = lane->slices[i];

		if (tg_is_stretch(&slice)) {
			put_stretch(writer, lane, &slice);
			continue;
		}
		/* A viewer drops a slice that outlasts the one in which it starts. */
		while (depth && open_ends[depth - 1] <= slice.span.start)
			depth--;
		if (depth && slice.span.end > open_ends[depth - 1])
			slice.span.end = open_ends[depth - 1];
		open_ends[depth++] = slice.span.end;
		put_occurrence(writer, lane, &slice);
	}
	put_wakeups(writer, lane);
}

char *tg_perfetto_warning(const struct tg_timeline *timeline)
{
	TG_FREE char *omissions = tg_timeline_omissions(timeline);

	if (!omissions)
		return NULL;
	return tg_format("left out %s; narrow the window with --from and --to to see them",
			 omissions);
}

void tg_render_perfetto(struct tg_doc *const *docs, size_t count, FILE *out)
{
	const struct tg_timeline *timeline = docs[0]->timeline;
	TG_FREE char *warning = tg_perfetto_warning(timeline);
	json_auto_t *about =
		json_pack("{s:s, s:o, s:o}", "generator", "tracegap " TG_VERSION, "left_out",
			  tg_json_text(warning), "warnings", tg_warnings_json(timeline->analysis));
	struct writer writer = { out, timeline, "\n" };

	fputs("{\"displayTimeUnit\":\"ns\",\"otherData\":{", out);
	json_dumpf(about, out, FLAGS);
	fputs("},\"traceEvents\":[", out);
	for (size_t i = 0; i < timeline->lane_count; i++) {
		const struct tg_lane *lane = &timeline->lanes[i];

		put_lane(&writer, lane);
		/* Otherwise a reader would take the holes for quiet. */
		if (lane->bins)
			put_event(&writer, 'M', lane_place(&writer, lane, TRACK_STATE),
				  (struct tg_span){},
				  json_pack("{s:s, s:{s:s}}", "name", "process_labels", "args",
					    "labels", "the shortest slices are left out"));
	}
	fputs("\n]}\n", out);
}
