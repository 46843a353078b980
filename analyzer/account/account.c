/* The sums, the lists of the longest, and the verdict. */
#include "analyzer/account/watch.h"

void tg_account_flush(struct tg_watch *watch)
{
	const struct tg_observer *observer = watch->cpu->pass->query->observer;

	if (watch->observed && observer->stretch && tg_span_length(watch->stretch))
		observer->stretch(observer->context, watch->observed, watch->stretch_state,
				  watch->stretch);
	watch->stretch = (struct tg_span){};
}

void tg_account_stretch(struct tg_watch *watch, enum tg_state state, struct tg_span span)
{
	if (!tg_span_length(span))
		return;
	watch->result.time[state] += tg_span_length(span);
	if (span.end > watch->reach)
		watch->reach = span.end;
	if (!watch->observed)
		return;

	if (state == watch->stretch_state && state != TG_STATE_USER &&
	    span.start == watch->stretch.end && tg_span_length(watch->stretch)) {
		watch->stretch.end = span.end;
		return;
	}
	tg_account_flush(watch);
	watch->stretch_state = state;
	watch->stretch = span;
}

static int by_length(const void *left, const void *right)
{
	const struct tg_span *a = left, *b = right;

	if (tg_span_length(*a) != tg_span_length(*b))
		return TG_COMPARE(tg_span_length(*b), tg_span_length(*a));
	return TG_COMPARE(a->start, b->start);
}

static int by_duration(const void *left, const void *right)
{
	const struct tg_occurrence *a = &((const struct tg_interruption *)left)->occurrence;
	const struct tg_occurrence *b = &((const struct tg_interruption *)right)->occurrence;

	if (a->duration != b->duration)
		return TG_COMPARE(b->duration, a->duration);
	return a->span.start != b->span.start ? TG_COMPARE(a->span.start, b->span.start) :
						TG_COMPARE(a->kind, b->kind);
}

/* A list grows to twice its length and is then cut back, which keeps the cost per entry low. */
static void prune_gaps(struct tg_watch *watch, size_t top)
{
	struct tg_result *result = &watch->result;

	tg_sort(result->gaps, result->listed_gaps, sizeof(*result->gaps), by_length);
	if (result->listed_gaps > top) {
		result->listed_gaps = top;
		watch->gap_bar = tg_span_length(result->gaps[top - 1]);
	}
}

static void prune_interruptions(struct tg_watch *watch, size_t top)
{
	struct tg_result *result = &watch->result;
	struct tg_interruption *list = result->interruptions;

	tg_sort(list, result->listed_interruptions, sizeof(*list), by_duration);
	while (result->listed_interruptions > top) {
		free(list[--result->listed_interruptions].calls);
		watch->interruption_bar = list[top - 1].occurrence.duration;
	}
}

static size_t top_of(const struct tg_watch *watch)
{
	size_t top = watch->cpu->pass->query->top;

	return top ? top : 1;
}

void tg_account_gap(struct tg_watch *watch, struct tg_span gap, struct tg_span whole)
{
	struct tg_result *result = &watch->result;
	int64_t length = tg_span_length(gap);

	result->gap_count++;
	tg_account_stretch(watch, TG_STATE_USER, gap);
	if (length <= watch->gap_bar)
		return;

	*tg_append(result->gaps, result->listed_gaps) = gap;
	if (length > watch->gap_record) {
		watch->gap_record = length;
		tg_quotes_keep_gap(&watch->quotes, whole);
	}
	if (result->listed_gaps == 2 * top_of(watch))
		prune_gaps(watch, top_of(watch));
}

/* A function's time runs until the next record, so it is wrong where records were left out. */
static bool has_all_functions(const struct tg_watch *watch, struct tg_span span)
{
	const struct tg_trim *trim = watch->cpu->pass->input->trim;

	return !trim || !trim->thinned ||
	       (span.start >= trim->whole_start && span.end < trim->whole_end);
}

static void list_interruption(struct tg_watch *watch, const struct tg_episode *episode,
			      const struct tg_occurrence *occurrence)
{
	struct tg_result *result = &watch->result;
	struct tg_interruption *entry =
		tg_append(result->interruptions, result->listed_interruptions);

	entry->occurrence = *occurrence;
	entry->pid = episode->process ? episode->process->pid : TG_NO_PID;
	if (episode->kind != TG_KIND_TASK && episode->kind != TG_KIND_THROTTLE &&
	    has_all_functions(watch, occurrence->span))
		tg_calls_profile(&watch->calls, episode->serial, entry);
	if (occurrence->duration > watch->interruption_record) {
		watch->interruption_record = occurrence->duration;
		tg_quotes_keep_interruption(&watch->quotes, occurrence);
	}
	if (result->listed_interruptions == 2 * top_of(watch))
		prune_interruptions(watch, top_of(watch));
}

/* Fills in what is known only at the end of a reading. */
static void complete(struct tg_occurrence *occurrence, int32_t pid, struct tg_roles *roles,
		     const struct tg_tasks *tasks)
{
	const struct tg_process *process = pid > 0 ? tg_process_find(tasks, pid) : NULL;

	if (process)
		occurrence->name = tg_process_label(process, roles->names);
	tg_sender_complete(&occurrence->sender, roles, tasks);
}

static void notify(struct tg_watch *watch, const struct tg_episode *episode,
		   struct tg_occurrence occurrence)
{
	const struct tg_pass *pass = watch->cpu->pass;
	const struct tg_observer *observer = pass->query->observer;

	if (!observer->occurrence)
		return;
	complete(&occurrence, episode->process ? episode->process->pid : TG_NO_PID, pass->roles,
		 watch->final_tasks);
	observer->occurrence(observer->context, watch->observed, &occurrence);
}

void tg_account_occurrence(struct tg_watch *watch, const struct tg_episode *episode,
			   struct tg_span span, bool counted)
{
	struct tg_result *result = &watch->result;
	bool is_timed = episode->charged || episode->end_seen;
	struct tg_occurrence occurrence;

	occurrence.kind = episode->kind;
	occurrence.name = episode->name;
	occurrence.span = span;
	occurrence.duration = is_timed ? episode->charged : TG_UNKNOWN;
	occurrence.sender = episode->sender;
	occurrence.sent_time = episode->sender.known ? episode->sent_time : TG_UNKNOWN;

	tg_causes_add(&watch->causes, episode, &occurrence, counted);
	if (!episode->own && episode->kind != TG_KIND_HIDDEN && watch->pid != TG_WHOLE_CPU &&
	    span.start >= watch->reach)
		watch->reach = span.start + 1;
	if (watch->observed)
		notify(watch, episode, occurrence);
	if (!tg_is_interruption(episode->kind, episode->name))
		return;

	result->interruption_count += counted;
	result->nested_count += counted && episode->nested;
	result->disturbed += episode->charged;
	if (!is_timed)
		return;
	result->histogram[63 - __builtin_clzll((uint64_t)episode->charged | 1)]++;
	if (episode->charged > watch->interruption_bar)
		list_interruption(watch, episode, &occurrence);
}

static int by_count(const void *left, const void *right)
{
	const struct tg_tally *a = left, *b = right;

	return a->count != b->count ? TG_COMPARE(b->count, a->count) :
				      tg_name_compare(a->name, b->name);
}

static enum tg_evidence evidence_of(const struct tg_watch *watch, const struct tg_result *result)
{
	if (watch->first_loss < result->window.end)
		return TG_EVIDENCE_LOSSY;
	if (watch->cpu->pass->input->excerpt)
		return TG_EVIDENCE_EXCERPT;
	return result->functions && has_all_functions(watch, result->window) ?
		       TG_EVIDENCE_FUNCTIONS :
		       TG_EVIDENCE_EVENTS;
}

static enum tg_verdict verdict_of(const struct tg_result *result)
{
	if (result->interruption_count || result->disturbed)
		return TG_VERDICT_DISTURBED;
	if (result->time[TG_STATE_UNKNOWN] || result->edges == TG_EDGES_NONE ||
	    result->unnamed_visits || result->pid == TG_NO_PID ||
	    result->evidence == TG_EVIDENCE_LOSSY || !tg_span_length(result->window))
		return TG_VERDICT_INCONCLUSIVE;
	return TG_VERDICT_UNDISTURBED;
}

/* What passed for time in a trace without a clock, or on a CPU without a target, is not time. */
static void forget_times(struct tg_result *result, bool has_clock)
{
	result->disturbed = TG_UNKNOWN;
	for (int state = 0; state < TG_STATES; state++)
		result->time[state] = TG_UNKNOWN;
	if (has_clock)
		return;

	result->window = (struct tg_span){ TG_UNKNOWN, TG_UNKNOWN };
	result->listed_gaps = 0;
	memset(result->histogram, 0, sizeof(result->histogram));
	while (result->listed_interruptions)
		free(result->interruptions[--result->listed_interruptions].calls);
	for (size_t i = 0; i < result->cause_count; i++) {
		result->causes[i].total = result->causes[i].max = TG_UNKNOWN;
		result->causes[i].period = 0;
	}
	for (size_t i = 0; i < result->quote_count; i++)
		result->quotes[i].event.time = TG_UNKNOWN;
}

void tg_account_finish(struct tg_watch *watch, struct tg_result *result)
{
	const struct tg_cpu *cpu = watch->cpu;
	struct tg_pass *pass = cpu->pass;
	const struct tg_process *process = tg_process_find(&pass->tasks, watch->pid);

	prune_gaps(watch, top_of(watch));
	prune_interruptions(watch, top_of(watch));
	*result = watch->result;
	watch->result = (struct tg_result){};

	result->cpu = cpu->id;
	result->pid = watch->target.pid;
	result->comm = process ? process->comm : NULL;
	result->window = tg_watch_window(watch);
	result->edges = tg_cpu_reported_edges(cpu);
	result->functions = cpu->seen.functions;
	result->is_unrelated = pass->input->recording && pass->input->recording->pid > 0 &&
			       !pass->input->trim && !(process && process->followed);
	result->has_irq_events = cpu->seen.begins & TG_BIT(TG_ACT_IRQ);
	result->timed = process && pass->input->time_unit == TG_UNIT_NS;
	result->time[TG_STATE_UNKNOWN] = tg_span_length(result->window);
	for (int state = 0; state < TG_STATE_UNKNOWN; state++)
		result->time[TG_STATE_UNKNOWN] -= result->time[state];
	result->evidence = evidence_of(watch, result);
	result->verdict = verdict_of(result);

	for (size_t i = 0; i < result->listed_interruptions; i++)
		complete(&result->interruptions[i].occurrence, result->interruptions[i].pid,
			 pass->roles, &pass->tasks);
	tg_sort(result->tick_dependencies, result->tick_dependency_count, sizeof(struct tg_tally),
		by_count);
	tg_causes_finish(&watch->causes, pass, result);
	tg_quotes_finish(&watch->quotes, result);
	if (result->interruption_count && !result->listed_interruptions && !result->disturbed)
		result->disturbed = TG_UNKNOWN;
	if (!process || pass->input->time_unit == TG_UNIT_NONE)
		forget_times(result, pass->input->time_unit != TG_UNIT_NONE);
}
