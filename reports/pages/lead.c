// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/lead.h"

char *tg_culprit_words(const struct tg_cause *cause)
{
	char *words = tg_cause_words(cause->kind, cause->name);

	/* Whoever woke a task did not make it run here. */
	if (cause->kind == TG_KIND_TASK || cause->kind == TG_KIND_WAKEUP || !cause->sender_count)
		return words;

	const struct tg_actor *actor = &cause->senders->sender.direct;
	int64_t count = 0;

	for (size_t i = 0; i < cause->sender_count; i++)
		if (cause->senders[i].sender.direct.comm == actor->comm)
			count += cause->senders[i].count;
	if (actor->pid > 0 && actor->comm && 2 * count > cause->count)
		tg_concat(&words, " from %s", actor->comm->text);
	return words;
}

char *tg_lead_words(const struct tg_result *result)
{
	const struct tg_wait *wait = result->lead.wait;

	if (!wait)
		return result->lead.cause ? tg_culprit_words(result->lead.cause) : NULL;

	char *words = wait->type == TG_WAIT_UNINTERRUPTIBLE ?
			      tg_wait_words(wait) :
			      tg_cause_words(TG_KIND_WAIT, wait->name);
	const struct tg_link *link = wait->chain;

	if (wait->link_count && link->actor.pid > 0 && link->actor.comm)
		tg_concat(&words, "%s by %s", link->held ? " held" : ", woken",
			  link->actor.comm->text);
	return words;
}

char *tg_lead_object(const struct tg_input *input, const struct tg_result *result)
{
	static const char *const articles[TG_KINDS] = {
		[TG_KIND_TICK] = "the ", [TG_KIND_SWITCH] = "the ",    [TG_KIND_WAKEUP] = "the ",
		[TG_KIND_HIDDEN] = "a ", [TG_KIND_TIMER_DELAY] = "a ",
	};
	const struct tg_lead *lead = &result->lead;

	if (lead->kind == TG_KIND_THROTTLE)
		return tg_strdup("throttling");

	TG_FREE char *words =
		lead->wait ? tg_wait_object(lead->wait) : tg_culprit_words(lead->cause);
	char *text = tg_format("%s%s", lead->wait ? "waiting " : articles[lead->kind] ?: "", words);

	if (lead->cause)
		tg_say_tasks(input, lead->cause, &text);
	return text;
}

json_t *tg_lead_json(const struct tg_input *input, const struct tg_lead *lead)
{
	if (!tg_has_lead(lead))
		return json_null();
	return TG_JSON_OBJECT({ "kind", json_string(tg_kind_key(lead->kind)) },
			      { "name", tg_json_name(lead->name) },
			      { "count", json_integer(lead->count) },
			      { "total_ns", tg_json_duration(input, lead->total) },
			      { "max_ns", tg_json_duration(input, lead->max) });
}
