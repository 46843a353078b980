// SPDX-License-Identifier: GPL-2.0-or-later
/* Causes, senders and tasks for programs. */
#include <inttypes.h>
#include <string.h>

#include "reports/cures/cure.h"
#include "reports/pages/causes.h"

json_t *tg_stack_json(const struct tg_name *stack)
{
	if (!stack)
		return json_null();

	TG_FREE char *frames = tg_strdup(stack->text);
	json_t *list = json_array();

	for (char *rest = frames; rest;)
		json_array_append_new(list, tg_json_text(strsep(&rest, " ")));
	return list;
}

json_t *tg_actor_json(const struct tg_actor *actor)
{
	json_t *within = actor->within ?
				 json_pack("{s:s, s:o}", "kind", tg_kind_key(actor->within_kind),
					   "name", tg_json_name(actor->within)) :
				 json_null();

	return json_pack("{s:o, s:o, s:o, s:o, s:o}", "cpu", tg_json_id(actor->cpu), "pid",
			 tg_json_id(actor->pid), "comm", tg_json_name(actor->comm), "within",
			 within, "stack", tg_stack_json(actor->path));
}

json_t *tg_sender_json(const struct tg_sender *sender)
{
	if (!sender->known)
		return json_null();

	json_t *object = tg_actor_json(&sender->direct);

	json_object_set_new(object, "origin",
			    sender->has_origin ? tg_actor_json(&sender->origin) : json_null());
	return object;
}

static json_t *senders_json(const struct tg_cause *cause)
{
	json_t *list = json_array();

	for (size_t i = 0; i < cause->sender_count; i++) {
		json_t *sender = tg_sender_json(&cause->senders[i].sender);

		json_object_set_new(sender, "count", json_integer(cause->senders[i].count));
		json_array_append_new(list, sender);
	}
	return list;
}

json_t *tg_sites_json(const struct tg_site *sites, size_t count)
{
	json_t *list = json_array();

	for (const struct tg_site *site = sites; site < sites + count; site++)
		json_array_append_new(
			list,
			json_pack("{s:o, s:I, s:o, s:o, s:o}", "address",
				  json_sprintf("%#" PRIx64, site->address), "count",
				  (json_int_t)site->count, "function", tg_json_name(site->function),
				  "file", tg_json_name(site->file), "line",
				  tg_json_integer(site->file ? site->line : TG_UNKNOWN)));
	return list;
}

json_t *tg_task_json(const struct tg_input *input, const struct tg_name *comm, int32_t pid)
{
	const struct tg_recorded_cgroup *cgroup = tg_recording_cgroup(input->recording, pid);

	return TG_JSON_OBJECT({ "pid", tg_json_id(pid) }, { "comm", tg_json_name(comm) },
			      { "cgroup", tg_json_text(cgroup ? cgroup->path : NULL) },
			      { "cgroup_words", tg_json_text(cgroup ? cgroup->words : NULL) });
}

json_t *tg_share_json(const struct tg_input *input, const struct tg_task_share *share)
{
	json_t *object = tg_task_json(input, share->comm, share->pid);

	json_object_update_new(
		object, TG_JSON_OBJECT({ "in_program", json_boolean(share->in_program) },
				       { "count", json_integer(share->count) },
				       { "total_ns", tg_json_duration(input, share->total) }));
	return object;
}

json_t *tg_shares_json(const struct tg_input *input, const struct tg_task_share *shares,
		       size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, tg_share_json(input, &shares[i]));
	return list;
}

json_t *tg_startup_json(const struct tg_input *input, int64_t count, int64_t total)
{
	return TG_JSON_OBJECT({ "count", json_integer(count) },
			      { "total_ns", tg_json_ns(input, total) });
}

static json_t *cure_json(const struct tg_analysis *analysis, const struct tg_result *result,
			 const struct tg_cause *cause)
{
	struct tg_cure cure;

	tg_cure_find(analysis, result, cause, &cure);

	json_t *object = tg_cure_json(&cure);

	tg_cure_deinit(&cure);
	return object;
}

json_t *tg_cause_json(const struct tg_analysis *analysis, const struct tg_result *result,
		      const struct tg_cause *cause)
{
	const struct tg_input *input = analysis->input;

	return TG_JSON_OBJECT(
		{ "kind", json_string(tg_kind_key(cause->kind)) },
		{ "name", tg_json_name(cause->name) }, { "count", json_integer(cause->count) },
		{ "total_ns", tg_json_duration(input, cause->total) },
		{ "max_ns", tg_json_duration(input, cause->max) },
		{ "period_ns", tg_json_ns(input, cause->period ? cause->period : TG_UNKNOWN) },
		{ "senders", senders_json(cause) },
		{ "sites", tg_sites_json(cause->sites, cause->site_count) },
		{ "endless", json_integer(cause->endless) },
		{ "startup", tg_startup_json(input, cause->startup_count, cause->startup_total) },
		{ "tasks", tg_shares_json(input, cause->tasks, cause->task_count) },
		{ "stack", tg_stack_json(cause->stack) },
		{ "cure", cure_json(analysis, result, cause) });
}
