// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/render/html/data.h"

#include <inttypes.h>
#include <string.h>

#include "core/escape.h"
#include "reports/cures/cure.h"
#include "reports/pages/timeline.h"
#include "reports/pages/wording.h"

/* In place of an index into a pool. The last is for a listed interruption without a call tree. */
enum { NONE = -1, NO_ROOM = -2, NO_CALLS = -3 };

enum { LEADING_CAUSES = 8, MAX_WAKEUPS = 20, POOLS = 4, MAX_POOL_BYTES = 400000 };

/* The most that each takes in JSON, apart from the times within the window that it holds. */
enum { SLICE_BYTES = 48, BIN_BYTES = 64, LANE_BYTES = 200 + 6 * TG_HTML_MAX_NAME };

/* Values that slices refer to by index, each once, for as long as there is room. */
struct pool {
	json_t *indexes; /* by the value's JSON, in the order of the indexes */
	size_t room;
};

struct writer {
	FILE *out;
	const struct tg_timeline *timeline;
	struct tg_span whole;
	struct pool causes, senders, trees, wakeups;
};

static json_t *text_json(const char *text, size_t limit)
{
	if (!text)
		return json_null();

	TG_FREE char *shown = tg_shortened(text, limit);
	TG_FREE char *printable = tg_escape_printable(shown);

	return json_string(printable);
}

/* Takes the value over. Without a "<" it cannot end the element that holds it. */
static char *encode(json_t *value)
{
	TG_FREE char *json = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
	char *safe = tg_alloc(strlen(json) + 1, strlen("\\u003c")), *end = safe;

	for (const char *c = json; *c; c++)
		end = *c == '<' ? stpcpy(end, "\\u003c") : mempcpy(end, c, 1);
	json_decref(value);
	return safe;
}

static int intern(struct pool *pool, json_t *value)
{
	TG_FREE char *json = encode(value);
	json_t *known = json_object_get(pool->indexes, json);
	int index = (int)json_object_size(pool->indexes);

	if (known)
		return (int)json_integer_value(known);
	if (strlen(json) >= pool->room)
		return NO_ROOM;
	pool->room -= strlen(json) + 1;
	json_object_set_new(pool->indexes, json, json_integer(index));
	return index;
}

static void put_pool(const struct writer *writer, const char *key, struct pool *pool)
{
	const char *json;
	json_t *index;

	fprintf(writer->out, ",\n\"%s\":[", key);
	json_object_foreach(pool->indexes, json, index)
		fprintf(writer->out, "%s%s", json_integer_value(index) ? "," : "", json);
	fputc(']', writer->out);
	json_decref(pool->indexes);
}

static const char *role_of(enum tg_kind kind, const struct tg_name *name)
{
	if (kind == TG_KIND_TASK || kind == TG_KIND_THROTTLE)
		return "displaces";
	if (kind == TG_KIND_TIMER_DELAY || kind == TG_KIND_SWITCH || kind == TG_KIND_WAKEUP)
		return "delays";
	if (tg_is_interruption(kind, name) || kind == TG_KIND_HIDDEN)
		return "interrupts";
	return kind == TG_KIND_OTHER ? "unexplained" : "own";
}

/* Takes the cure over. */
static int intern_named(struct writer *writer, const char *name, const char *role,
			struct tg_cure *cure)
{
	json_t *cause =
		json_pack("{s:o, s:s}", "name", text_json(name, TG_HTML_MAX_NAME), "role", role);

	if (cure->text)
		json_object_set_new(
			cause, "cure",
			TG_JSON_OBJECT({ "text", text_json(cure->text, TG_HTML_MAX_TEXT) },
				       { "command", tg_json_text(cure->command) },
				       { "risk", tg_json_text(cure->risk) },
				       { "cost", tg_json_text(cure->cost) },
				       { "why", tg_json_text(cure->explanation) }));
	tg_cure_deinit(cure);

	int index = intern(&writer->causes, cause);

	return index != NO_ROOM ? index : strcmp(role, "own") == 0;
}

static int intern_cause(struct writer *writer, const struct tg_result *result,
			const struct tg_interval *slice)
{
	TG_FREE char *words = tg_cause_words(slice->kind, slice->name);
	struct tg_cure cure = {};

	if (slice->cause)
		tg_cure_find(writer->timeline->analysis, result, slice->cause, &cure);
	return intern_named(writer, words, role_of(slice->kind, slice->name), &cure);
}

static int intern_row(struct writer *writer, const struct tg_result *result,
		      const struct tg_cause *cause)
{
	return intern_cause(
		writer, result,
		&(struct tg_interval){ .kind = cause->kind, .name = cause->name, .cause = cause });
}

static int intern_wait(struct writer *writer, const struct tg_result *result,
		       const struct tg_name *name)
{
	for (const struct tg_wait *wait = result->waits; wait < result->waits + result->wait_count;
	     wait++) {
		if (wait->name != name || tg_wait_is_blocked(wait->type) == TG_BLOCKED_NO)
			continue;

		TG_FREE char *words = tg_wait_words(wait);
		struct tg_cure cure;

		tg_cure_find_wait(writer->timeline->analysis, result, wait, &cure);
		return intern_named(writer, words, "waits", &cure);
	}
	return NONE;
}

static int intern_lead(struct writer *writer, const struct tg_result *result)
{
	if (result->lead.wait)
		return intern_wait(writer, result, result->lead.name);
	return result->lead.cause ? intern_row(writer, result, result->lead.cause) : NONE;
}

/* The first two stand in for those that find no room. The next get the page's colors. */
static void intern_leading_causes(struct writer *writer, const struct tg_result *subject)
{
	const struct tg_timeline *timeline = writer->timeline;

	for (int own = 0; own < 2; own++)
		intern_named(writer, "a cause whose name did not fit on this page",
			     own ? "own" : "interrupts", &(struct tg_cure){});
	intern_lead(writer, subject);
	for (size_t i = 0; i < timeline->lane_count; i++)
		intern_lead(writer, timeline->lanes[i].result);
	for (size_t rank = 0; rank < LEADING_CAUSES; rank++) {
		for (size_t i = 0; i < timeline->lane_count; i++) {
			const struct tg_result *result = timeline->lanes[i].result;

			if (rank < result->cause_count)
				intern_row(writer, result, &result->causes[rank]);
		}
	}
}

static int intern_part(struct writer *writer, const struct tg_result *result,
		       const struct tg_part *part)
{
	struct tg_interval like = { .kind = part->kind, .name = part->name };

	for (size_t i = 0; i < result->wakeups.cause_count; i++)
		if (result->wakeups.causes[i].kind == part->kind &&
		    result->wakeups.causes[i].name == part->name)
			like.cause = &result->wakeups.causes[i];
	return intern_cause(writer, result, &like);
}

static void intern_wakeup(struct writer *writer, size_t lane, const struct tg_wakeup *wakeup)
{
	const struct tg_result *result = writer->timeline->lanes[lane].result;
	json_t *parts = json_array();

	for (size_t i = 0; i < wakeup->part_count; i++)
		json_array_append_new(
			parts, json_pack("[i, I]", intern_part(writer, result, &wakeup->parts[i]),
					 (json_int_t)wakeup->parts[i].total));
	intern(&writer->wakeups, json_pack("[i, I, I, o]", (int)lane,
					   (json_int_t)(wakeup->span.start - writer->whole.start),
					   (json_int_t)wakeup->duration, parts));
}

/* The worst of every lane come first, while there is room. */
static void intern_wakeups(struct writer *writer)
{
	for (size_t rank = 0; rank < MAX_WAKEUPS; rank++) {
		for (size_t i = 0; i < writer->timeline->lane_count; i++) {
			const struct tg_wakeups *wakeups =
				&writer->timeline->lanes[i].result->wakeups;

			if (rank < wakeups->listed && rank < (size_t)wakeups->late &&
			    wakeups->longest[rank].span.start != TG_UNKNOWN)
				intern_wakeup(writer, i, &wakeups->longest[rank]);
		}
	}
}

static int intern_sender(struct writer *writer, const struct tg_sender *sender)
{
	if (!sender)
		return NONE;

	TG_FREE char *words = tg_sender_words(sender);
	TG_FREE char *path = tg_stack_words(sender->direct.path);

	return intern(&writer->senders,
		      json_pack("{s:o, s:o}", "name", text_json(words, TG_HTML_MAX_TEXT), "path",
				text_json(path, TG_HTML_MAX_TEXT)));
}

static int intern_tree(struct writer *writer, const struct tg_interruption *entry)
{
	if (!entry || !entry->call_count)
		return entry ? NO_CALLS : NONE;

	json_t *tree = json_array();

	for (const struct tg_call_node *node = entry->calls;
	     node < entry->calls + entry->call_count; node++)
		json_array_append_new(tree,
				      json_pack("[i, o, I, I]", node->depth,
						text_json(node->function->text, TG_HTML_MAX_NAME),
						(json_int_t)node->self, (json_int_t)node->total));
	return intern(&writer->trees, tree);
}

/* The longest of every lane come first, while there is room. */
static void intern_trees(struct writer *writer)
{
	const struct tg_timeline *timeline = writer->timeline;
	bool more = true;

	for (size_t rank = 0; more; rank++) {
		more = false;
		for (size_t i = 0; i < timeline->lane_count; i++) {
			const struct tg_result *result = timeline->lanes[i].result;

			if (rank < result->listed_interruptions)
				more |= intern_tree(writer, &result->interruptions[rank]) !=
					NO_ROOM;
		}
	}
}

static const struct tg_interruption *find_listed(const struct tg_result *result,
						 const struct tg_interval *slice)
{
	for (size_t i = 0; i < result->listed_interruptions; i++) {
		const struct tg_occurrence *listed = &result->interruptions[i].occurrence;

		if (listed->span.start == slice->span.start && listed->kind == slice->kind &&
		    listed->name == slice->name && listed->duration == slice->duration)
			return &result->interruptions[i];
	}
	return NULL;
}

static int64_t or_none(int64_t duration)
{
	return duration == TG_UNKNOWN ? NONE : duration;
}

static void put_slice(struct writer *writer, const struct tg_result *result,
		      const struct tg_interval *slice)
{
	fprintf(writer->out, "[%" PRId64 ",%" PRId64, slice->span.start - writer->whole.start,
		tg_span_length(slice->span));
	if (slice->state == TG_STATE_SLEEPING) {
		fprintf(writer->out, ",%d,%d,%d,%d]", slice->state,
			intern_wait(writer, result, slice->name),
			intern_sender(writer, slice->sender),
			tg_timeline_waker(writer->timeline, slice));
		return;
	}
	if (tg_is_stretch(slice)) {
		fprintf(writer->out, ",%d]", slice->state);
		return;
	}

	bool has_delay = slice->sender && slice->sent_time >= 0;
	int cause = intern_cause(writer, result, slice);

	fprintf(writer->out, ",%" PRId64 ",%d,%d,%" PRId64 ",%d]", or_none(slice->duration), cause,
		intern_sender(writer, slice->sender),
		has_delay ? slice->span.start - slice->sent_time : NONE,
		intern_tree(writer, find_listed(result, slice)));
}

static void put_slices(struct writer *writer, const struct tg_lane *lane, bool stretches)
{
	const char *separator = "";

	fprintf(writer->out, ",\"%s\":[", stretches ? "stretches" : "marks");
	for (size_t i = 0; i < lane->slice_count; i++) {
		if (tg_is_stretch(&lane->slices[i]) != stretches)
			continue;
		fputs(separator, writer->out);
		put_slice(writer, lane->result, &lane->slices[i]);
		separator = ",";
	}
	fputc(']', writer->out);
}

static void put_bin(struct writer *writer, const struct tg_lane *lane, const struct tg_bin *bin)
{
	/* Thousandths, rounded up so that none vanishes. */
	for (int state = 0; state < TG_STATES; state++) {
		double share = (double)bin->time[state] / (double)lane->bin_width;

		fprintf(writer->out, "%s%d", state ? "," : "[[",
			share > 0 ? 1 + (int)(share * 999) : 0);
	}
	fprintf(writer->out, "],%" PRId64, bin->interruptions);
	if (bin->interruptions)
		fprintf(writer->out, ",%" PRId64 ",%" PRId64 ",%d",
			bin->longest.span.start - writer->whole.start,
			or_none(bin->longest.duration),
			intern_cause(writer, lane->result, &bin->longest));
	fputc(']', writer->out);
}

static void put_lane(struct writer *writer, const struct tg_lane *lane)
{
	TG_FREE char *target = tg_target_words(lane->result);
	TG_FREE char *title = encode(text_json(target, TG_HTML_MAX_NAME));
	int64_t start = lane->result->window.start;

	fprintf(writer->out, "\n{\"title\":%s,\"start\":%" PRId64 ",\"binWidth\":%" PRId64, title,
		start == TG_UNKNOWN ? 0 : start - writer->whole.start, lane->bin_width);
	fprintf(writer->out, ",\"functions\":%s,\"lead\":%d",
		lane->result->functions ? "true" : "false", intern_lead(writer, lane->result));
	put_slices(writer, lane, true);
	put_slices(writer, lane, false);
	fputs(",\"bins\":[", writer->out);
	for (size_t i = 0; lane->bins && i < writer->timeline->bins_per_lane; i++) {
		fputs(i ? "," : "", writer->out);
		put_bin(writer, lane, &lane->bins[i]);
	}
	fputs("]}", writer->out);
}

static struct tg_span find_whole(const struct tg_timeline *timeline)
{
	struct tg_span whole = { TG_TIME_MAX, 0 };

	for (size_t i = 0; i < timeline->lane_count; i++) {
		struct tg_span window = timeline->lanes[i].result->window;

		if (window.start != TG_UNKNOWN && window.start < whole.start)
			whole.start = window.start;
		if (window.end > whole.end)
			whole.end = window.end;
	}
	return whole.start <= whole.end ? whole : (struct tg_span){};
}

/* What is left for each pool if the lanes take all that they can. */
static size_t pool_room(const struct writer *writer, size_t room)
{
	const struct tg_timeline *timeline = writer->timeline;
	size_t digits = (size_t)snprintf(NULL, 0, "%" PRId64, tg_span_length(writer->whole));
	size_t taken = timeline->slice_count * (SLICE_BYTES + 3 * digits);

	for (size_t i = 0; i < timeline->lane_count; i++)
		taken += LANE_BYTES + (timeline->lanes[i].bins ? timeline->bins_per_lane : 0) *
					      (BIN_BYTES + 2 * digits);

	size_t share = room > taken ? (room - taken) / POOLS : 0;

	return share < TG_HTML_MAX_TEXT ? TG_HTML_MAX_TEXT :
	       share > MAX_POOL_BYTES	? MAX_POOL_BYTES :
					  share;
}

void tg_html_put_data(const struct tg_timeline *timeline, const struct tg_result *subject,
		      size_t room, FILE *out)
{
	struct writer writer = { out, timeline, find_whole(timeline) };

	room = pool_room(&writer, room);
	writer.causes = (struct pool){ json_object(), room };
	writer.senders = (struct pool){ json_object(), room };
	writer.trees = (struct pool){ json_object(), room };
	writer.wakeups = (struct pool){ json_object(), room };
	intern_leading_causes(&writer, subject);
	intern_wakeups(&writer);
	intern_trees(&writer);

	fprintf(out, "{\"origin\":\"%" PRId64 "\",\"length\":%" PRId64 ",\"lanes\":[",
		writer.whole.start, tg_span_length(writer.whole));
	for (size_t i = 0; i < timeline->lane_count; i++) {
		fputs(i ? "," : "", out);
		put_lane(&writer, &timeline->lanes[i]);
	}
	fputc(']', out);
	put_pool(&writer, "causes", &writer.causes);
	put_pool(&writer, "senders", &writer.senders);
	put_pool(&writer, "trees", &writer.trees);
	put_pool(&writer, "wakeups", &writer.wakeups);
	fputc('}', out);
}
