// SPDX-License-Identifier: GPL-2.0-or-later
#include "analyzer/account/causes.h"

#include "analyzer/account/rhythm.h"
#include "core/hash.h"

/* Past these, more of them only show as the difference from the cause's count. */
enum { MAX_SENDERS = 256, MAX_SITES = 64, MAX_SHARES = 64 };
/* Past this many rows, a task goes by the name that it has at the time. */
enum { MAX_ROWS = 1024 };

struct cause_key {
	const struct tg_name *name;
	uint32_t kind, thread;
};

struct tg_cause_row {
	UT_hash_handle hh;
	struct cause_key key;
	struct tg_cause cause;
	int64_t last_begin;
	struct tg_rhythm *rhythm;
};

static void release_row(struct tg_cause_row *row)
{
	tg_cause_deinit(&row->cause);
	free(row->rhythm);
	free(row);
}

void tg_causes_deinit(struct tg_causes *causes)
{
	TG_HASH_RELEASE(causes->rows, release_row);
}

static bool is_same_actor(const struct tg_actor *a, const struct tg_actor *b)
{
	return a->cpu == b->cpu && a->pid == b->pid && a->within == b->within;
}

static bool is_same_sender(const struct tg_sender *a, const struct tg_sender *b, bool by_path)
{
	return is_same_actor(&a->direct, &b->direct) && a->has_origin == b->has_origin &&
	       (!a->has_origin || is_same_actor(&a->origin, &b->origin)) &&
	       (!by_path || a->direct.path == b->direct.path);
}

/* Until the stacks have been read, two that differ may be in different syscalls. */
static void add_sender(struct tg_cause *cause, const struct tg_sender *sender, int64_t count,
		       bool by_path)
{
	for (size_t i = 0; i < cause->sender_count; i++) {
		if (is_same_sender(&cause->senders[i].sender, sender, by_path)) {
			cause->senders[i].count += count;
			return;
		}
	}
	if (cause->sender_count < MAX_SENDERS)
		*tg_append(cause->senders, cause->sender_count) =
			(struct tg_sender_count){ *sender, count };
}

void tg_sites_add(struct tg_site **sites, size_t *count, uint64_t address)
{
	for (size_t i = 0; i < *count; i++) {
		if ((*sites)[i].address == address) {
			(*sites)[i].count++;
			return;
		}
	}
	/* The top half is the kernel's. */
	if (*count < MAX_SITES && address <= INT64_MAX)
		*tg_append(*sites, *count) = (struct tg_site){ address, 1 };
}

void tg_shares_add(struct tg_task_share **shares, size_t *count, struct tg_task_share share)
{
	size_t least = 0;

	for (size_t i = 0; i < *count; i++) {
		struct tg_task_share *known = &(*shares)[i];

		if (known->thread == share.thread && (share.thread || known->comm == share.comm)) {
			known->count += share.count;
			known->total += share.total;
			return;
		}
		if (known->total < (*shares)[least].total)
			least = i;
	}
	if (*count < MAX_SHARES)
		*tg_append(*shares, *count) = share;
	else if (share.total > (*shares)[least].total)
		(*shares)[least] = share;
}

void tg_shares_complete(struct tg_task_share *shares, size_t count, const struct tg_roster *roster)
{
	const struct tg_trim *trim = roster->input->trim;

	for (size_t i = 0; i < count; i++) {
		const struct tg_roster_row *row = &roster->rows[shares[i].thread];

		shares[i].comm = row->comm ?: shares[i].comm;
		shares[i].in_program = row->in_program;
		shares[i].has_exited =
			row->has_exited ||
			(trim && tg_has_pid(trim->exited, trim->exited_count, row->pid));
	}
}

/* TG_UNKNOWN is below every duration. */
static void add_time(struct tg_cause *cause, int64_t total, int64_t max)
{
	if (total != TG_UNKNOWN)
		cause->total = (cause->total == TG_UNKNOWN ? 0 : cause->total) + total;
	if (max > cause->max)
		cause->max = max;
}

static struct tg_cause_row *find_row(const struct tg_causes *causes, const struct cause_key *key,
				     unsigned int *hash)
{
	struct tg_cause_row *row;

	*hash = (unsigned int)tg_mix((uintptr_t)key->name, (uint64_t)key->thread << 8 | key->kind);
	HASH_FIND_BYHASHVALUE(hh, causes->rows, key, sizeof(*key), *hash, row);
	return row;
}

static struct tg_cause_row *get_row(struct tg_causes *causes, const struct tg_frame *frame)
{
	uint32_t thread = tg_frame_namesake(frame);
	struct cause_key key = { thread ? NULL : frame->name, frame->kind, thread };
	unsigned int hash;
	struct tg_cause_row *row = find_row(causes, &key, &hash);

	if (!row && thread && frame->name && HASH_COUNT(causes->rows) >= MAX_ROWS) {
		key = (struct cause_key){ frame->name, frame->kind };
		row = find_row(causes, &key, &hash);
	}
	if (!row) {
		row = tg_alloc(1, sizeof(*row));
		row->key = key;
		row->cause =
			(struct tg_cause){ frame->kind, .name = frame->name, .total = TG_UNKNOWN,
					   .max = TG_UNKNOWN, .steady_max = TG_UNKNOWN };
		HASH_ADD_BYHASHVALUE(hh, causes->rows, key, sizeof(key), hash, row);
	}
	return row;
}

static void count_occurrence(struct tg_cause_row *row, const struct tg_frame *frame, int64_t begin)
{
	struct tg_cause *cause = &row->cause;

	if (cause->count++) {
		if (!row->rhythm)
			row->rhythm = tg_alloc(1, sizeof(*row->rhythm));
		tg_rhythm_add(row->rhythm,
			      tg_span_length((struct tg_span){ row->last_begin, begin }));
	}
	row->last_begin = begin;
	cause->startup_count += frame->in_startup;
	if (frame->sender.known)
		add_sender(cause, &frame->sender, 1, true);
	if (frame->site)
		tg_sites_add(&cause->sites, &cause->site_count, frame->site);
}

void tg_causes_add(struct tg_causes *causes, const struct tg_frame *frame, struct tg_span span,
		   int64_t duration, bool counted)
{
	struct tg_cause_row *row = get_row(causes, frame);
	struct tg_cause *cause = &row->cause;
	int64_t time = duration == TG_UNKNOWN ? 0 : duration;

	if (duration >= cause->max) {
		cause->why = frame->why;
		cause->stack = frame->stack;
	}
	add_time(cause, duration, duration);
	cause->endless += duration == TG_UNKNOWN;
	if (frame->in_startup) {
		cause->startup_total += time;
	} else if (duration > cause->steady_max || !cause->longest.end) {
		cause->steady_max = duration;
		cause->longest = span;
	}
	if (tg_frame_namesake(frame))
		tg_shares_add(&cause->tasks, &cause->task_count,
			      (struct tg_task_share){ frame->pid, frame->thread, frame->name,
						      .prio = frame->prio, .count = counted,
						      .total = time });
	if (counted)
		count_occurrence(row, frame, span.start);
}

void tg_causes_to_startup(struct tg_causes *causes)
{
	for (struct tg_cause_row *row = causes->rows; row; row = row->hh.next) {
		struct tg_cause *cause = &row->cause;

		cause->startup_count = cause->count;
		cause->startup_total = cause->total == TG_UNKNOWN ? 0 : cause->total;
		cause->steady_max = TG_UNKNOWN;
		cause->longest = (struct tg_span){};
	}
}

static int by_identity(const void *left, const void *right)
{
	const struct tg_cause *a = left, *b = right;

	return a->kind != b->kind ? TG_COMPARE(a->kind, b->kind) :
				    tg_name_compare(a->name, b->name);
}

static int by_weight(const void *left, const void *right)
{
	const struct tg_cause *a = left, *b = right;

	if (a->total != b->total)
		return TG_COMPARE(b->total, a->total);
	return a->count != b->count ? TG_COMPARE(b->count, a->count) : by_identity(a, b);
}

static int by_sender_count(const void *left, const void *right)
{
	const struct tg_sender_count *a = left, *b = right;

	if (a->count != b->count)
		return TG_COMPARE(b->count, a->count);
	if (a->sender.direct.pid != b->sender.direct.pid)
		return TG_COMPARE(a->sender.direct.pid, b->sender.direct.pid);
	if (a->sender.direct.cpu != b->sender.direct.cpu)
		return TG_COMPARE(a->sender.direct.cpu, b->sender.direct.cpu);
	return tg_name_compare(a->sender.direct.within, b->sender.direct.within);
}

static int by_site_count(const void *left, const void *right)
{
	const struct tg_site *a = left, *b = right;

	return a->count != b->count ? TG_COMPARE(b->count, a->count) :
				      TG_COMPARE(a->address, b->address);
}

void tg_sites_sort(struct tg_site *sites, size_t count)
{
	tg_sort(sites, count, sizeof(*sites), by_site_count);
}

static int by_share(const void *left, const void *right)
{
	const struct tg_task_share *a = left, *b = right;

	return TG_COMPARE(b->total, a->total) ?: TG_COMPARE(a->thread, b->thread);
}

/* Moves the senders of from into cause, which may be the same. The commonest stack stays. */
static void merge_senders(struct tg_cause *cause, struct tg_cause *from,
			  const struct tg_roster *roster)
{
	TG_FREE struct tg_sender_count *senders = tg_take(from->senders);
	size_t count = from->sender_count;

	from->sender_count = 0;
	tg_sort(senders, count, sizeof(*senders), by_sender_count);
	for (size_t i = 0; i < count; i++) {
		tg_roster_complete(roster, &senders[i].sender);
		add_sender(cause, &senders[i].sender, senders[i].count, false);
	}
}

static void absorb(struct tg_cause *cause, struct tg_cause *namesake,
		   const struct tg_roster *roster)
{
	if (namesake->max > cause->max)
		cause->why = namesake->why;
	if (namesake->steady_max > cause->steady_max || !cause->longest.end) {
		cause->steady_max = namesake->steady_max;
		cause->longest = namesake->longest;
	}
	add_time(cause, namesake->total, namesake->max);
	cause->count += namesake->count;
	cause->endless += namesake->endless;
	cause->startup_count += namesake->startup_count;
	cause->startup_total += namesake->startup_total;
	cause->period = 0;
	merge_senders(cause, namesake, roster);
	for (size_t i = 0; i < namesake->task_count; i++)
		tg_shares_add(&cause->tasks, &cause->task_count, namesake->tasks[i]);
	tg_cause_deinit(namesake);
}

/* Tasks with one name are one cause. Returns how many causes are left. */
static size_t merge_namesakes(struct tg_cause *causes, size_t count, const struct tg_roster *roster)
{
	size_t kept = 0;

	tg_sort(causes, count, sizeof(*causes), by_identity);
	for (size_t i = 0; i < count; i++) {
		if (kept && by_identity(&causes[kept - 1], &causes[i]) == 0) {
			absorb(&causes[kept - 1], &causes[i], roster);
		} else {
			merge_senders(&causes[i], &causes[i], roster);
			causes[kept++] = causes[i];
		}
	}
	return kept;
}

struct tg_cause *tg_causes_finish(struct tg_causes *causes, const struct tg_roster *roster,
				  size_t *count)
{
	struct tg_cause *list = tg_alloc(HASH_COUNT(causes->rows), sizeof(*list));

	*count = 0;
	for (struct tg_cause_row *row = causes->rows; row; row = row->hh.next) {
		row->cause.period = tg_rhythm_period(row->rhythm);
		if (row->key.thread)
			row->cause.name = tg_roster_label(roster, row->key.thread);
		list[(*count)++] = row->cause;
		row->cause = (struct tg_cause){};
	}
	tg_causes_deinit(causes);
	*count = merge_namesakes(list, *count, roster);
	for (size_t i = 0; i < *count; i++) {
		struct tg_cause *cause = &list[i];

		tg_sites_sort(cause->sites, cause->site_count);
		tg_shares_complete(cause->tasks, cause->task_count, roster);
		tg_sort(cause->tasks, cause->task_count, sizeof(*cause->tasks), by_share);
		cause->in_program = cause->task_count;
		for (size_t task = 0; task < cause->task_count; task++)
			cause->in_program &= cause->tasks[task].in_program;
	}
	tg_causes_sort(list, *count);
	return list;
}

void tg_cause_add_occurrence(struct tg_cause *cause, const struct tg_occurrence *occurrence)
{
	cause->count++;
	add_time(cause, occurrence->duration, occurrence->duration);
	if (occurrence->sender.known)
		add_sender(cause, &occurrence->sender, 1, false);
}

void tg_causes_sort(struct tg_cause *causes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		tg_sort(causes[i].senders, causes[i].sender_count, sizeof(*causes[i].senders),
			by_sender_count);
	tg_sort(causes, count, sizeof(*causes), by_weight);
}
