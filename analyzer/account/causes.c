#include "analyzer/account/causes.h"

/* Past these, more of them only show as the difference from the cause's count. */
enum { MAX_SENDERS = 256, MAX_SITES = 64 };

enum { SAMPLED_INTERVALS = 16, MIN_INTERVALS = 2 };

/* The median of the first intervals is the candidate, and all of them then vote on it. */
struct rhythm {
	int64_t sample[SAMPLED_INTERVALS];
	int64_t intervals, sum, candidate, matches, matching_sum;
};

struct cause_key {
	const void *identity; /* the name, or a task's process */
	uintptr_t kind;
};

struct tg_cause_row {
	UT_hash_handle hh;
	struct cause_key key;
	bool is_process;
	struct tg_cause cause;
	int64_t last_begin;
	struct rhythm *rhythm;
};

static void release_row(struct tg_cause_row *row)
{
	free(row->cause.senders);
	free(row->cause.sites);
	free(row->rhythm);
	free(row);
}

void tg_causes_deinit(struct tg_causes *causes)
{
	TG_HASH_RELEASE(causes->rows, release_row);
}

static int by_value(const void *a, const void *b)
{
	return TG_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

/* Few intervals can agree by chance, so they must agree closely. */
static void vote(struct rhythm *rhythm, int64_t interval)
{
	if (llabs(interval - rhythm->candidate) <=
	    rhythm->candidate / (rhythm->intervals > 3 ? 10 : 100)) {
		rhythm->matches++;
		rhythm->matching_sum += interval;
	}
}

static void nominate(struct rhythm *rhythm)
{
	size_t count = (size_t)rhythm->intervals;

	tg_sort(rhythm->sample, count, sizeof(*rhythm->sample), by_value);
	rhythm->candidate = rhythm->sample[count / 2];
	for (size_t i = 0; i < count; i++)
		vote(rhythm, rhythm->sample[i]);
}

static void add_interval(struct rhythm *rhythm, int64_t interval)
{
	rhythm->sum += interval;
	if (rhythm->intervals++ >= SAMPLED_INTERVALS) {
		vote(rhythm, interval);
		return;
	}
	rhythm->sample[rhythm->intervals - 1] = interval;
	if (rhythm->intervals == SAMPLED_INTERVALS)
		nominate(rhythm);
}

/* One length must fit most of the intervals, and most of the time: bursts have no period. */
static int64_t period_of(struct rhythm *rhythm)
{
	if (!rhythm || rhythm->intervals < MIN_INTERVALS)
		return 0;
	if (rhythm->intervals < SAMPLED_INTERVALS)
		nominate(rhythm);
	if (4 * rhythm->matches < 3 * rhythm->intervals || rhythm->matching_sum < rhythm->sum / 2)
		return 0;
	return rhythm->matching_sum / rhythm->matches;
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

static void add_site(struct tg_cause *cause, uint64_t address)
{
	for (size_t i = 0; i < cause->site_count; i++) {
		if (cause->sites[i].address == address) {
			cause->sites[i].count++;
			return;
		}
	}
	/* The top half is the kernel's. */
	if (cause->site_count < MAX_SITES && address <= INT64_MAX)
		*tg_append(cause->sites, cause->site_count) = (struct tg_site){ address, 1 };
}

/* TG_UNKNOWN is below every duration. */
static void add_time(struct tg_cause *cause, int64_t total, int64_t max)
{
	if (total != TG_UNKNOWN)
		cause->total = (cause->total == TG_UNKNOWN ? 0 : cause->total) + total;
	if (max > cause->max)
		cause->max = max;
}

static struct tg_cause_row *get_row(struct tg_causes *causes, const struct tg_episode *episode)
{
	bool is_process = episode->kind == TG_KIND_TASK && episode->process;
	struct cause_key key = { is_process ? (const void *)episode->process : episode->name,
				 episode->kind };
	unsigned int hash = (unsigned int)(((uintptr_t)key.identity >> 4) * 2654435761U >> 8);
	struct tg_cause_row *row;

	HASH_FIND_BYHASHVALUE(hh, causes->rows, &key, sizeof(key), hash, row);
	if (!row) {
		row = tg_alloc(1, sizeof(*row));
		row->key = key;
		row->is_process = is_process;
		row->cause = (struct tg_cause){ episode->kind, .name = episode->name,
						.total = TG_UNKNOWN, .max = TG_UNKNOWN };
		HASH_ADD_BYHASHVALUE(hh, causes->rows, key, sizeof(key), hash, row);
	}
	return row;
}

void tg_causes_add(struct tg_causes *causes, const struct tg_episode *episode,
		   const struct tg_occurrence *occurrence, bool counted)
{
	struct tg_cause_row *row = get_row(causes, episode);
	struct tg_cause *cause = &row->cause;

	add_time(cause, occurrence->duration, occurrence->duration);
	cause->outranked_target |= episode->outranks;
	if (!counted)
		return;

	if (cause->count++) {
		if (!row->rhythm)
			row->rhythm = tg_alloc(1, sizeof(*row->rhythm));
		add_interval(row->rhythm, tg_span_length((struct tg_span){
						  row->last_begin, occurrence->span.start }));
	}
	row->last_begin = occurrence->span.start;
	if (episode->sender.known)
		add_sender(cause, &episode->sender, 1, true);
	if (episode->site)
		add_site(cause, episode->site);
}

const struct tg_name *tg_process_label(const struct tg_process *process, struct tg_names *names)
{
	if (process->comm)
		return process->comm;

	TG_FREE char *label = tg_format("pid %d", process->pid);
	return tg_names_get(names, label);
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

/* Moves the senders of from into cause, which may be the same. The commonest stack stays. */
static void merge_senders(struct tg_cause *cause, struct tg_cause *from, struct tg_pass *pass)
{
	TG_FREE struct tg_sender_count *senders = tg_take(from->senders);
	size_t count = from->sender_count;

	from->sender_count = 0;
	tg_sort(senders, count, sizeof(*senders), by_sender_count);
	for (size_t i = 0; i < count; i++) {
		tg_sender_complete(&senders[i].sender, pass->roles, &pass->tasks);
		add_sender(cause, &senders[i].sender, senders[i].count, false);
	}
	tg_sort(cause->senders, cause->sender_count, sizeof(*senders), by_sender_count);
}

/* Tasks with one name are one cause. */
static void merge_namesakes(struct tg_result *result, struct tg_pass *pass)
{
	size_t kept = 0;

	tg_sort(result->causes, result->cause_count, sizeof(*result->causes), by_identity);
	for (size_t i = 0; i < result->cause_count; i++) {
		struct tg_cause *cause = &result->causes[i];

		if (!kept || by_identity(&result->causes[kept - 1], cause) != 0) {
			merge_senders(cause, cause, pass);
			result->causes[kept++] = *cause;
			continue;
		}

		struct tg_cause *namesake = &result->causes[kept - 1];

		namesake->count += cause->count;
		namesake->period = 0;
		namesake->outranked_target |= cause->outranked_target;
		namesake->in_program &= cause->in_program;
		add_time(namesake, cause->total, cause->max);
		merge_senders(namesake, cause, pass);
	}
	result->cause_count = kept;
}

void tg_causes_finish(struct tg_causes *causes, struct tg_pass *pass, struct tg_result *result)
{
	result->causes = tg_alloc(HASH_COUNT(causes->rows), sizeof(*result->causes));
	for (struct tg_cause_row *row = causes->rows; row; row = row->hh.next) {
		struct tg_cause *cause = &result->causes[result->cause_count++];

		*cause = row->cause;
		row->cause = (struct tg_cause){};
		cause->period = period_of(row->rhythm);
		if (row->is_process) {
			const struct tg_process *process = row->key.identity;

			cause->name = tg_process_label(process, pass->roles->names);
			cause->in_program = process->followed;
		}
		tg_sort(cause->sites, cause->site_count, sizeof(*cause->sites), by_site_count);
	}
	tg_causes_deinit(causes);
	merge_namesakes(result, pass);
	tg_sort(result->causes, result->cause_count, sizeof(*result->causes), by_weight);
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
