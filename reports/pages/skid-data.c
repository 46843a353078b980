// SPDX-License-Identifier: GPL-2.0-or-later
#include <inttypes.h>

#include "reports/pages/skid.h"

static json_t *address_data(uint64_t place)
{
	uint64_t address = tg_place_address(place);

	return address ? json_sprintf("0x%" PRIx64, address) : json_null();
}

static json_t *landings_data(const struct tg_hot_instruction *hot)
{
	static const char *const steps[] = {
		[TG_STEP_NEXT] = "next",
		[TG_STEP_JUMP] = "jump",
		[TG_STEP_CALL] = "call",
		[TG_STEP_RETURN] = "return",
	};
	json_t *list = json_array();

	for (size_t i = 0; i < hot->landing_count; i++) {
		const struct tg_landing *landing = &hot->landings[i];

		json_array_append_new(
			list, TG_JSON_OBJECT({ "address", address_data(landing->place) },
					     { "function", tg_json_text(landing->routine->name) },
					     { "edge", json_string(steps[landing->step]) },
					     { "samples", json_integer(landing->samples) },
					     { "ambiguous", json_integer(landing->ambiguous) }));
	}
	return list;
}

static json_t *halves_data(const struct tg_hot_instruction *hot)
{
	json_t *list = json_array();

	for (const struct tg_half *half = hot->halves; hot->fused && half < hot->halves + 2; half++)
		json_array_append_new(
			list, TG_JSON_OBJECT({ "address", address_data(half->place) },
					     { "text", tg_json_text(tg_name_text(half->text)) },
					     { "samples", json_integer(half->samples) }));
	return list;
}

static json_t *instruction_data(const struct tg_long_list *list, size_t index)
{
	const struct tg_hot_instruction *hot =
		&((const struct tg_blame *)list->context)->instructions[index];

	return TG_JSON_OBJECT({ "address", address_data(hot->place) },
			      { "function", tg_json_text(hot->routine->name) },
			      { "text", tg_json_text(tg_name_text(hot->text)) },
			      { "samples", json_integer(hot->samples) },
			      { "blamed", json_integer(hot->blamed) },
			      { "ambiguous", json_integer(hot->ambiguous) },
			      { "unresolved", json_integer(hot->unresolved) },
			      { "fused", json_boolean(hot->fused) }, { "halves", halves_data(hot) },
			      { "object", tg_json_text(hot->routine->path) },
			      { "file", tg_json_text(tg_name_text(hot->file)) },
			      { "line", hot->file ? json_integer(hot->line) : json_null() },
			      { "landed", landings_data(hot) });
}

static json_t *function_data(const struct tg_hot_function *function, int64_t total)
{
	const struct tg_hot_function *rival = function->could_pass;

	return TG_JSON_OBJECT(
		{ "name", tg_json_text(function->routine->name) },
		{ "samples", json_integer(function->samples) },
		{ "blamed", json_integer(function->blamed) },
		{ "object", tg_json_text(function->routine->path) },
		{ "samples_error", json_real(tg_sampling_error(function->samples, total)) },
		{ "blamed_error", json_real(tg_sampling_error(function->blamed, total)) },
		{ "could_pass", tg_json_text(rival ? rival->routine->name : NULL) });
}

static json_t *sampling_data(const struct tg_skid_run *run)
{
	const struct tg_profile *profile = run->profile;

	return TG_JSON_OBJECT({ "event", json_string(tg_sample_event_key(profile->event)) },
			      { "period", json_integer(profile->period) },
			      { "fusion", tg_json_text(run->blame->fusion) },
			      { "samples", json_integer(run->blame->total) },
			      { "ambiguous", json_integer(run->blame->ambiguous) },
			      { "unresolved", json_integer(run->blame->unresolved) },
			      { "lost_records", json_integer(profile->lost_records) },
			      { "throttles", json_integer(profile->throttles) });
}

void tg_skid_add_data(struct tg_doc *doc, const struct tg_skid_run *run)
{
	const struct tg_blame *blame = run->blame;
	json_t *functions = json_array(), *warnings = json_array();

	for (size_t i = 0; i < blame->function_count; i++)
		json_array_append_new(functions, function_data(&blame->functions[i], blame->total));
	for (size_t i = 0; i < run->warning_count; i++)
		json_array_append_new(warnings, tg_json_text(run->warnings[i]));

	json_object_update_new(
		doc->data, TG_JSON_OBJECT({ "command", tg_json_text(run->command) },
					  { "exit_status", json_integer(run->exit_status) },
					  { "user_ns", json_integer(run->user_ns) },
					  { "system_ns", json_integer(run->system_ns) },
					  { "sampling", sampling_data(run) },
					  { "warnings", warnings }, { "functions", functions }));
	*tg_append(doc->long_lists, doc->long_list_count) =
		(struct tg_long_list){ "instructions", blame->instruction_count, instruction_data,
				       blame };
}
