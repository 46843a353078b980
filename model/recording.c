// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/recording.h"

#include <jansson.h>
#include <string.h>

#include "core/cpuset.h"
#include "core/escape.h"
#include "core/time.h"

#define MAX_BUFFER_KB (INT64_C(1) << 40)

/* A COUNT is an INT64 that may be TG_UNKNOWN. A SHARE is a double from 0 to 1. */
enum type { STRING, BOOL, INT32, INT64, COUNT, SHARE, OBJECT, ARRAY };

/* How a member of a struct is stored. A list of fields ends in one without a key. */
struct field {
	const char *key;
	size_t offset;
	enum type type;
	bool required;
	bool is_read_only;
	/* An integer's range. One that is missing takes the lowest value. */
	int64_t min, max;
	/* An object's members, or the one field that describes each element of an array. */
	const struct field *inner;
	size_t count_offset, element_size;
};

#define FIELD(owner, member, ...)                                    \
	{                                                            \
#member, offsetof(struct owner, member), __VA_ARGS__ \
	}
#define LIST_IN(owner, key, member, count, ...)                                \
	{                                                                      \
		key, offsetof(struct owner, member), ARRAY,                    \
			.inner = &(const struct field){ key, 0, __VA_ARGS__ }, \
			.count_offset = offsetof(struct owner, count),         \
			.element_size = sizeof(*((struct owner *)0)->member)   \
	}
#define NAMED_LIST(...) LIST_IN(tg_recording, __VA_ARGS__)
#define LIST(member, ...) NAMED_LIST(#member, member, __VA_ARGS__)

static const struct field cpu_fields[] = {
	FIELD(tg_recorded_cpu, cpu, INT32, .required = true, .max = TG_MAX_CPUS - 1),
	FIELD(tg_recorded_cpu, nohz_full, BOOL),
	FIELD(tg_recorded_cpu, pid, INT32, .min = -1, .max = TG_MAX_PID),
	FIELD(tg_recorded_cpu, comm, STRING),
	FIELD(tg_recorded_cpu, buffer_kb, INT64, .max = MAX_BUFFER_KB),
	FIELD(tg_recorded_cpu, needed_kb, INT64, .max = MAX_BUFFER_KB),
	FIELD(tg_recorded_cpu, interrupts, COUNT, .max = TG_TIME_MAX),
	{},
};

static const struct field check_fields[] = {
	FIELD(tg_recorded_check, id, STRING, .required = true),
	FIELD(tg_recorded_check, status, STRING, .required = true),
	FIELD(tg_recorded_check, found, STRING),
	FIELD(tg_recorded_check, fix, STRING),
	{},
};

static const struct field mapping_fields[] = {
	FIELD(tg_mapping, pid, INT32, .required = true, .max = TG_MAX_PID),
	FIELD(tg_mapping, start, INT64, .required = true, .max = INT64_MAX),
	FIELD(tg_mapping, end, INT64, .required = true, .max = INT64_MAX),
	FIELD(tg_mapping, offset, INT64, .max = INT64_MAX),
	FIELD(tg_mapping, path, STRING, .required = true),
	FIELD(tg_mapping, build_id, STRING),
	{},
};

static const struct field task_fields[] = {
	FIELD(tg_recorded_task, pid, INT32, .required = true, .max = TG_MAX_PID),
	FIELD(tg_recorded_task, tgid, INT32, .max = TG_MAX_PID),
	FIELD(tg_recorded_task, cgroup, INT32, .min = -1, .max = INT32_MAX),
	{},
};

static const struct field cgroup_fields[] = {
	FIELD(tg_recorded_cgroup, path, STRING, .required = true),
	FIELD(tg_recorded_cgroup, words, STRING),
	FIELD(tg_recorded_cgroup, quota_path, STRING),
	FIELD(tg_recorded_cgroup, quota_ns, COUNT, .max = TG_TIME_MAX),
	FIELD(tg_recorded_cgroup, period_ns, COUNT, .max = TG_TIME_MAX),
	FIELD(tg_recorded_cgroup, throttled, COUNT, .max = TG_TIME_MAX),
	FIELD(tg_recorded_cgroup, throttled_ns, COUNT, .max = TG_TIME_MAX),
	{},
};

static const struct field pause_fields[] = {
	FIELD(tg_pause, start_ns, INT64, .required = true, .max = TG_TIME_MAX),
	FIELD(tg_pause, end_ns, INT64, .required = true, .max = TG_TIME_MAX),
	{},
};

#define VALUE(key, mode)                                                                 \
	{                                                                                \
		key, offsetof(struct tg_counter, value[mode]), COUNT, .max = TG_TIME_MAX \
	}

static const struct field counter_fields[] = {
	FIELD(tg_counter, name, STRING, .required = true),
	VALUE("total", TG_MODE_ALL),
	VALUE("user", TG_MODE_USER),
	VALUE("kernel", TG_MODE_KERNEL),
	FIELD(tg_counter, coverage, SHARE, .required = true),
	{},
};

static const struct field region_fields[] = {
	FIELD(tg_region, name, STRING, .required = true),
	FIELD(tg_region, start_ns, INT64, .required = true, .max = TG_TIME_MAX),
	FIELD(tg_region, end_ns, INT64, .required = true, .max = TG_TIME_MAX),
	FIELD(tg_region, pid, INT32, .min = -1, .max = TG_MAX_PID),
	{},
};

static const struct field counters_fields[] = {
	NAMED_LIST("events", counters.items, counters.count, OBJECT, .inner = counter_fields),
	NAMED_LIST("notes", counters.notes, counters.note_count, STRING, .required = true),
	{ "system_wide", offsetof(struct tg_recording, counters.system_wide), BOOL },
	{},
};

static const struct field incident_fields[] = {
	{ "pid", offsetof(struct tg_recording, incident.pid), INT32, .max = TG_MAX_PID },
	{ "start_ns", offsetof(struct tg_recording, incident.start_ns), INT64, .max = TG_TIME_MAX },
	{ "end_ns", offsetof(struct tg_recording, incident.end_ns), INT64, .max = TG_TIME_MAX },
	{ "limit_ns", offsetof(struct tg_recording, incident.limit_ns), INT64, .max = TG_TIME_MAX },
	{},
};

static const struct field recording_fields[] = {
	FIELD(tg_recording, kernel_release, STRING),
	FIELD(tg_recording, arch, STRING),
	FIELD(tg_recording, boot_line, STRING),
	FIELD(tg_recording, cpu_model, STRING),
	FIELD(tg_recording, host, STRING),
	FIELD(tg_recording, command, STRING),
	FIELD(tg_recording, invocation, STRING),
	FIELD(tg_recording, exit_status, INT32, .min = -1, .max = 255),
	FIELD(tg_recording, start_ns, INT64, .required = true, .max = TG_TIME_MAX),
	FIELD(tg_recording, end_ns, INT64, .required = true, .max = TG_TIME_MAX),
	FIELD(tg_recording, pid, INT32, .min = -1, .max = TG_MAX_PID),
	FIELD(tg_recording, cgroup, STRING),
	LIST(tasks, task_count, INT32, .required = true, .max = TG_MAX_PID),
	LIST(known_tasks, known_task_count, OBJECT, .inner = task_fields),
	LIST(cgroups, cgroup_count, OBJECT, .inner = cgroup_fields),
	FIELD(tg_recording, user, STRING),
	FIELD(tg_recording, rt_priority, INT32, .max = 99),
	FIELD(tg_recording, no_aslr, BOOL),
	FIELD(tg_recording, starts_midway, BOOL),
	{ "incident", .type = OBJECT, .inner = incident_fields },
	FIELD(tg_recording, gentle, BOOL),
	FIELD(tg_recording, functions, BOOL),
	FIELD(tg_recording, functions_refusal, STRING),
	FIELD(tg_recording, follows_program, BOOL),
	FIELD(tg_recording, others_scheduled, BOOL),
	LIST(pauses, pause_count, OBJECT, .inner = pause_fields),
	LIST(cpus, cpu_count, OBJECT, .inner = cpu_fields),
	FIELD(tg_recording, housekeeping, STRING),
	LIST(checks, check_count, OBJECT, .inner = check_fields),
	LIST(mappings, mapping_count, OBJECT, .inner = mapping_fields),
	{ "counters", .type = OBJECT, .inner = counters_fields },
	LIST(regions, region_count, OBJECT, .inner = region_fields),
	FIELD(tg_recording, dropped_regions, INT64, .max = INT64_MAX),
	{},
};

static const struct field trimmed_cpu_fields[] = {
	FIELD(tg_trimmed_cpu, cpu, INT32, .required = true, .min = -1, .max = TG_MAX_CPUS - 1),
	FIELD(tg_trimmed_cpu, enabled, INT64, .required = true, .max = INT64_MAX),
	FIELD(tg_trimmed_cpu, senders_only, BOOL),
	{},
};

static const struct field trim_fields[] = {
	FIELD(tg_trim, cpu, INT32, .min = -1, .max = TG_MAX_CPUS - 1),
	FIELD(tg_trim, pid, INT32, .min = -1, .max = INT32_MAX),
	FIELD(tg_trim, on_all_cpus, BOOL),
	FIELD(tg_trim, start, COUNT, .max = TG_TIME_MAX),
	FIELD(tg_trim, end, COUNT, .max = TG_TIME_MAX),
	FIELD(tg_trim, open_end, BOOL),
	FIELD(tg_trim, kernel_release, STRING),
	FIELD(tg_trim, arch, STRING),
	LIST_IN(tg_trim, "cpus", cpus, cpu_count, OBJECT, .inner = trimmed_cpu_fields),
	LIST_IN(tg_trim, "program", program, program_count, INT32, .required = true,
		.max = INT32_MAX),
	LIST_IN(tg_trim, "exited", exited, exited_count, INT32, .required = true, .max = INT32_MAX),
	FIELD(tg_trim, lead_call, STRING),
	FIELD(tg_trim, has_chains, BOOL),
	FIELD(tg_trim, excerpt, BOOL),
	FIELD(tg_trim, lost_elsewhere, INT64, .max = INT64_MAX),
	FIELD(tg_trim, thinned, BOOL),
	FIELD(tg_trim, whole_start, INT64, .max = TG_TIME_MAX),
	FIELD(tg_trim, whole_end, INT64, .max = TG_TIME_MAX),
	FIELD(tg_trim, edges, STRING, .is_read_only = true),
	FIELD(tg_trim, functions, BOOL, .is_read_only = true),
	FIELD(tg_trim, switches, BOOL, .is_read_only = true),
	FIELD(tg_trim, begins, INT64, .is_read_only = true, .max = UINT32_MAX),
	FIELD(tg_trim, ends, INT64, .is_read_only = true, .max = UINT32_MAX),
	{},
};

static const struct field trim_root = { "trim", .type = OBJECT, .inner = trim_fields };
static const struct field root = { "recording", .type = OBJECT, .inner = recording_fields };

#define MEMBER(type, base, offset) (*(type *)((char *)(base) + (offset)))

static size_t count_of(const struct field *array, const void *base)
{
	return MEMBER(const size_t, base, array->count_offset);
}

static void *element_of(const struct field *array, const void *base, size_t index)
{
	return MEMBER(char *const, base, array->offset) + index * array->element_size;
}

static void release(const struct field *field, void *base)
{
	if (field->type == OBJECT)
		for (const struct field *member = field->inner; member->key; member++)
			release(member, base);
	if (field->type == ARRAY)
		for (size_t i = 0; i < count_of(field, base); i++)
			release(field->inner, element_of(field, base, i));
	if (field->type == ARRAY || field->type == STRING)
		free(MEMBER(char *, base, field->offset));
}

void tg_recording_destroy(struct tg_recording *recording)
{
	if (recording)
		release(&root, recording);
	free(recording);
}

static json_t *encode_string(const char *text)
{
	TG_FREE char *valid = text ? tg_escape_utf8(text) : NULL;

	return valid ? json_string(valid) : json_null();
}

static json_t *encode(const struct field *field, const void *base)
{
	json_t *json = NULL;

	switch (field->type) {
	case STRING:
		return encode_string(MEMBER(char *const, base, field->offset));
	case BOOL:
		return json_boolean(MEMBER(const bool, base, field->offset));
	case INT32:
		return json_integer(MEMBER(const int32_t, base, field->offset));
	case INT64:
	case COUNT:
		return MEMBER(const int64_t, base, field->offset) == TG_UNKNOWN ?
			       json_null() :
			       json_integer(MEMBER(const int64_t, base, field->offset));
	case SHARE:
		return json_real(MEMBER(const double, base, field->offset));
	case OBJECT:
		json = field == &root || field == &trim_root ?
			       json_pack("{si}", "version", TG_RECORDING_VERSION) :
			       json_object();
		for (const struct field *member = field->inner; member->key; member++)
			if (!member->is_read_only)
				json_object_set_new(json, member->key, encode(member, base));
		break;
	case ARRAY:
		json = json_array();
		for (size_t i = 0; i < count_of(field, base); i++)
			json_array_append_new(json,
					      encode(field->inner, element_of(field, base, i)));
		break;
	}
	return json;
}

static char *encode_text(const struct field *field, const void *base)
{
	json_t *json = encode(field, base);
	char *text = json_dumps(json, JSON_COMPACT | JSON_ENSURE_ASCII);

	json_decref(json);
	if (!text)
		tg_out_of_memory();
	return text;
}

char *tg_recording_encode(const struct tg_recording *recording)
{
	return encode_text(&root, recording);
}

static struct tg_error *decode(const struct field *field, const json_t *json, void *base);

static struct tg_error *decode_array(const struct field *field, const json_t *json, void *base)
{
	for (size_t i = 0; i < json_array_size(json); i++) {
		char **array = &MEMBER(char *, base, field->offset);

		*array = tg_grow(*array, i, field->element_size);
		MEMBER(size_t, base, field->count_offset) = i + 1;
		TG_TRY(decode(field->inner, json_array_get(json, i), element_of(field, base, i)));
	}
	return NULL;
}

static bool fits(const struct field *field, const json_t *json)
{
	if (!json || json_is_null(json))
		return !field->required;
	switch (field->type) {
	case STRING:
		return json_is_string(json);
	case BOOL:
		return json_is_boolean(json);
	case SHARE:
		return json_is_number(json) && json_number_value(json) >= 0 &&
		       json_number_value(json) <= 1;
	case OBJECT:
		return json_is_object(json);
	case ARRAY:
		return json_is_array(json);
	default:
		return json_is_integer(json) && json_integer_value(json) >= field->min &&
		       json_integer_value(json) <= field->max;
	}
}

static struct tg_error *decode(const struct field *field, const json_t *json, void *base)
{
	int64_t number = json_is_integer(json) ? json_integer_value(json) : field->min;

	if (!fits(field, json))
		return tg_error(TG_ERR_BAD_INPUT, "the recording has no valid '%s'", field->key);
	switch (field->type) {
	case STRING:
		if (json_is_string(json))
			MEMBER(char *, base, field->offset) = tg_strdup(json_string_value(json));
		break;
	case BOOL:
		MEMBER(bool, base, field->offset) = json_is_true(json);
		break;
	case INT32:
		MEMBER(int32_t, base, field->offset) = (int32_t)number;
		break;
	case INT64:
		MEMBER(int64_t, base, field->offset) = number;
		break;
	case COUNT:
		MEMBER(int64_t, base, field->offset) = json_is_integer(json) ? number : TG_UNKNOWN;
		break;
	case SHARE:
		MEMBER(double, base, field->offset) = json_number_value(json);
		break;
	case OBJECT:
		for (const struct field *member = field->inner; member->key; member++)
			TG_TRY(decode(member, json_object_get(json, member->key), base));
		break;
	case ARRAY:
		return decode_array(field, json, base);
	}
	return NULL;
}

static struct tg_error *check_order(const struct tg_recording *recording)
{
	for (size_t i = 0; i < recording->known_task_count; i++) {
		const struct tg_recorded_task *task = &recording->known_tasks[i];

		if ((i && task[-1].pid >= task->pid) ||
		    task->cgroup >= (int64_t)recording->cgroup_count)
			return tg_error(TG_ERR_BAD_INPUT,
					"the recording has no valid 'known_tasks'");
	}
	for (size_t i = 0; i < recording->pause_count; i++) {
		const struct tg_pause *pause = &recording->pauses[i];

		if (pause->end_ns < pause->start_ns || (i && pause->start_ns < pause[-1].end_ns))
			return tg_error(TG_ERR_BAD_INPUT, "the recording has no valid 'pauses'");
	}
	return NULL;
}

static struct tg_error *check_consistency(const struct tg_recording *recording)
{
	struct tg_cpuset seen = {};

	if (recording->end_ns < recording->start_ns)
		return tg_error(TG_ERR_BAD_INPUT, "the recording ends before it starts");
	for (size_t i = 0; i < recording->cpu_count; i++) {
		if (tg_cpuset_has(&seen, recording->cpus[i].cpu))
			return tg_error(TG_ERR_BAD_INPUT, "the recording lists CPU %d twice",
					recording->cpus[i].cpu);
		tg_cpuset_add(&seen, recording->cpus[i].cpu);
	}
	if (recording->counters.count > TG_MAX_COUNTERS || recording->region_count > TG_MAX_REGIONS)
		return tg_error(TG_ERR_LIMIT, "the recording has too many counters or regions");
	for (size_t i = 0; i < recording->counters.count; i++) {
		const struct tg_counter *counter = &recording->counters.items[i];

		if (counter->value[tg_counter_mode(counter)] == TG_UNKNOWN)
			return tg_error(TG_ERR_BAD_INPUT,
					"the recording has a counter without a value");
	}
	for (size_t i = 0; i < recording->region_count; i++)
		if (recording->regions[i].end_ns < recording->regions[i].start_ns)
			return tg_error(TG_ERR_BAD_INPUT,
					"the recording has a region that ends before it starts");
	return check_order(recording);
}

static struct tg_error *decode_versioned(const struct field *field, const json_t *json, void *base)
{
	long long version = json_integer_value(json_object_get(json, "version"));

	if (version < 1)
		return tg_error(TG_ERR_BAD_INPUT, "the recording has no valid 'version'");
	if (version > TG_RECORDING_VERSION)
		return tg_error(TG_ERR_BAD_INPUT,
				"the recording has format version %lld, and this tracegap reads "
				"up to %d: use a newer tracegap",
				version, TG_RECORDING_VERSION);
	return decode(field, json, base);
}

static struct tg_error *decode_text(const struct field *field, const char *text, size_t length,
				    void *base)
{
	json_error_t problem;

	if (length > TG_RECORDING_MAX_BYTES)
		return tg_error(TG_ERR_BAD_INPUT,
				"the recording's description is longer than %d MiB",
				TG_RECORDING_MAX_BYTES >> 20);

	/* A trace.dat's options are usually stored with a final NUL. */
	json_t *json = json_loadb(text, strnlen(text, length), 0, &problem);

	if (!json)
		return tg_error(TG_ERR_BAD_INPUT, "the recording's description is damaged: %s",
				problem.text);

	struct tg_error *error = decode_versioned(field, json, base);

	json_decref(json);
	return error;
}

struct tg_error *tg_recording_decode(const char *text, size_t length, struct tg_recording **ret)
{
	TG_AUTO(tg_recording) *recording = tg_alloc(1, sizeof(*recording));

	TG_TRY(decode_text(&root, text, length, recording));
	TG_TRY(check_consistency(recording));
	*ret = tg_take(recording);
	return NULL;
}

struct tg_recording *tg_recording_copy(const struct tg_recording *recording)
{
	struct tg_recording *copy = tg_alloc(1, sizeof(*copy));
	json_t *json = encode(&root, recording);

	/* What was read once reads again. */
	tg_error_destroy(decode(&root, json, copy));
	json_decref(json);
	return copy;
}

static int by_pid(const void *pid, const void *task)
{
	return TG_COMPARE(*(const int32_t *)pid, ((const struct tg_recorded_task *)task)->pid);
}

static const struct tg_recorded_task *find_task(const struct tg_recording *recording, int32_t pid)
{
	if (!recording || !recording->known_task_count)
		return NULL;
	return bsearch(&pid, recording->known_tasks, recording->known_task_count,
		       sizeof(*recording->known_tasks), by_pid);
}

int32_t tg_recording_tgid(const struct tg_recording *recording, int32_t pid)
{
	const struct tg_recorded_task *task = find_task(recording, pid);

	return task ? task->tgid : 0;
}

const struct tg_recorded_cgroup *tg_recording_cgroup(const struct tg_recording *recording,
						     int32_t pid)
{
	const struct tg_recorded_task *task = find_task(recording, pid);

	return task && task->cgroup >= 0 ? &recording->cgroups[task->cgroup] : NULL;
}

void tg_trim_destroy(struct tg_trim *trim)
{
	if (trim)
		release(&trim_root, trim);
	free(trim);
}

char *tg_trim_encode(const struct tg_trim *trim)
{
	return encode_text(&trim_root, trim);
}

struct tg_error *tg_trim_decode(const char *text, size_t length, struct tg_trim **ret)
{
	struct tg_trim *trim = tg_alloc(1, sizeof(*trim));
	struct tg_error *error = decode_text(&trim_root, text, length, trim);

	if (!error && (trim->end < trim->start || (trim->start < 0) != (trim->end < 0)))
		error = tg_error(TG_ERR_BAD_INPUT, "the trimmed file has no valid window");
	if (!error && !trim->cpu_count && !trim->edges)
		error = tg_error(TG_ERR_BAD_INPUT, "the trimmed file does not say what was traced");
	if (error)
		tg_trim_destroy(trim);
	else
		*ret = trim;
	return error;
}
