/*
 * Trace Event JSON. Each CPU is a process with a track for the target's state, one for the causes
 * and one for what it sent. States and causes overlap without nesting, so they cannot share one.
 */
#include <inttypes.h>

#include "reports/pages/timeline.h"
#include "reports/pages/warnings.h"
#include "reports/pages/wording.h"
#include "reports/render/render.h"

#define FLAGS (JSON_COMPACT | JSON_ENSURE_ASCII | JSON_EMBED)

enum track { TRACK_STATE, TRACK_CAUSES, TRACK_SENT, TRACKS };

struct writer {
	FILE *out;
	const char *separator;
	int64_t flows;
	bool named[TG_MAX_CPUS + 1][TRACKS];
};

struct place {
	int cpu;
	enum track track;
};

static int slot_of(int cpu)
{
	return cpu < 0 || cpu >= TG_MAX_CPUS ? TG_MAX_CPUS : cpu;
}

/* Microseconds, in decimal so that no nanosecond is rounded away. */
static void put_time(const struct writer *writer, const char *key, int64_t ns)
{
	fprintf(writer->out, ",\"%s\":%" PRId64 ".%03" PRId64, key, ns / TG_US, ns % TG_US);
}

/* Takes the members over. Viewers want thread ids that are unique, and treat 0 as idle. */
static void put_event(struct writer *writer, char phase, struct place place, struct tg_span span,
		      json_t *members)
{
	int pid = (slot_of(place.cpu) + 1) * 10;

	fprintf(writer->out, "%s{\"ph\":\"%c\",\"pid\":%d,\"tid\":%d", writer->separator, phase,
		pid, pid + 1 + (int)place.track);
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
	bool *named = writer->named[slot_of(place.cpu)];

	if (!named[TRACK_STATE] && !named[TRACK_SENT]) {
		TG_FREE char *cpu = place.cpu == TG_NO_CPU ? tg_strdup("unknown CPU") :
							     tg_format("CPU %d", place.cpu);

		put_name(writer, place, "process_name", cpu);
	}
	if (!named[place.track])
		put_name(writer, place, "thread_name", name);
	named[place.track] = true;
}

/* An arrow joins the slices around its ends, so the sender gets one of a nanosecond. */
static void put_flow(struct writer *writer, struct place victim, const struct tg_interval *slice,
		     const char *cause)
{
	const struct place origin = { slice->sender->direct.cpu, TRACK_SENT };
	const struct tg_span sent = { slice->sent_time, slice->sent_time + 1 };
	TG_FREE char *sender = tg_sender_words(slice->sender);
	TG_FREE char *path = tg_stack_words(slice->sender->direct.path);
	json_int_t id = ++writer->flows;

	name_track(writer, origin, "sent");
	put_event(writer, 'X', origin, sent,
		  json_pack("{s:o, s:s, s:{s:o, s:o, s:o}}", "name", tg_json_text(sender), "cat",
			    "sender", "args", "sent", tg_json_text(cause), "to_cpu",
			    tg_json_id(victim.cpu), "path", tg_json_text(path)));
	put_event(writer, 's', origin, sent,
		  json_pack("{s:s, s:s, s:I}", "name", "sent", "cat", "flow", "id", id));
	put_event(writer, 'f', victim, slice->span,
		  json_pack("{s:s, s:s, s:I, s:s}", "name", "sent", "cat", "flow", "id", id, "bp",
			    "e"));
}

static void put_occurrence(struct writer *writer, struct place place,
			   const struct tg_interval *slice)
{
	TG_FREE char *words = tg_cause_words(slice->kind, slice->name);
	TG_FREE char *sender = slice->sender ? tg_sender_words(slice->sender) : NULL;

	put_event(writer, 'X', place, slice->span,
		  json_pack("{s:o, s:s, s:{s:o, s:b, s:o}}", "name", tg_json_text(words), "cat",
			    tg_kind_key(slice->kind), "args", "own_ns",
			    tg_json_integer(slice->duration), "interruption",
			    tg_is_interruption(slice->kind, slice->name), "sender",
			    tg_json_text(sender)));
	if (slice->sender && slice->sent_time >= 0 && slice->sent_time <= slice->span.start)
		put_flow(writer, place, slice, words);
}

static void put_lane(struct writer *writer, const struct tg_lane *lane)
{
	const struct place states = { lane->result->cpu, TRACK_STATE };
	const struct place causes = { lane->result->cpu, TRACK_CAUSES };
	TG_FREE char *target = tg_target_words(lane->result);
	TG_FREE int64_t *open_ends = tg_alloc(lane->slice_count + 1, sizeof(*open_ends));
	size_t depth = 0;

	name_track(writer, states, target);
	name_track(writer, causes, "causes");
	for (size_t i = 0; i < lane->slice_count; i++) {
		struct tg_interval slice = lane->slices[i];

		if (tg_is_stretch(&slice)) {
			put_event(writer, 'X', states, slice.span,
				  json_pack("{s:s, s:s}", "name", tg_state_key(slice.state), "cat",
					    "state"));
			continue;
		}
		/* A viewer drops a slice that outlasts the one in which it starts. */
		while (depth && open_ends[depth - 1] <= slice.span.start)
			depth--;
		if (depth && slice.span.end > open_ends[depth - 1])
			slice.span.end = open_ends[depth - 1];
		open_ends[depth++] = slice.span.end;
		put_occurrence(writer, causes, &slice);
	}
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
	struct writer writer = { out, "\n" };

	fputs("{\"displayTimeUnit\":\"ns\",\"otherData\":{", out);
	json_dumpf(about, out, FLAGS);
	fputs("},\"traceEvents\":[", out);
	for (size_t i = 0; i < timeline->lane_count; i++) {
		const struct tg_lane *lane = &timeline->lanes[i];

		put_lane(&writer, lane);
		/* Otherwise a reader would take the holes for quiet. */
		if (lane->bins)
			put_event(&writer, 'M', (struct place){ lane->result->cpu },
				  (struct tg_span){},
				  json_pack("{s:s, s:{s:s}}", "name", "process_labels", "args",
					    "labels", "the shortest slices are left out"));
	}
	fputs("\n]}\n", out);
}
