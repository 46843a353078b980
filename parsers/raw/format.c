// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/raw/format.h"

#include <event-parse.h>
#include <pthread.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>

#include "core/pattern.h"
#include "parsers/raw/page.h"

#define MAX_SYMBOLS 512
#define MAX_FIELDS_SIZE (16 << 10)
#define MAX_LINE_LENGTH 200

/* "\tfield:__data_loc char[] name;\toffset:8;\tsize:4;\tsigned:0;" */
#define WORD "[A-Za-z_][A-Za-z0-9_]*"
#define PLAIN_FIELD "(" WORD "[ *]+)+" WORD "(\\[[A-Za-z0-9_ +]*])?"
#define DYNAMIC_FIELD "__(data|rel)_loc( " WORD ")+\\[] " WORD
#define FIELD_PATTERN                              \
	"^\tfield:(" PLAIN_FIELD "|" DYNAMIC_FIELD \
	");\toffset:[0-9]+;\tsize:[0-9]+;(\tsigned:[01];)?$"

static const struct tracer_record {
	const char *name;
	enum tg_raw_kind kind;
	const char *fields[TG_FIELDS];
} tracer_records[] = {
	{ "function",
	  TG_RAW_FUNCTION,
	  { [TG_FIELD_FUNCTION] = "ip", [TG_FIELD_OBJECT] = "parent_ip" } },
	{ "func_repeats",
	  TG_RAW_FUNCTION,
	  { [TG_FIELD_FUNCTION] = "ip", [TG_FIELD_OBJECT] = "parent_ip" } },
	{ "funcgraph_entry",
	  TG_RAW_GRAPH_ENTRY,
	  { [TG_FIELD_FUNCTION] = "func", [TG_FIELD_NUMBER] = "depth" } },
	{ "fgraph_retaddr_entry",
	  TG_RAW_GRAPH_ENTRY,
	  { [TG_FIELD_FUNCTION] = "func", [TG_FIELD_NUMBER] = "depth" } },
	{ "funcgraph_exit",
	  TG_RAW_GRAPH_EXIT,
	  { [TG_FIELD_FUNCTION] = "func", [TG_FIELD_NUMBER] = "depth" } },
	{ "kernel_stack",
	  TG_RAW_KERNEL_STACK,
	  { [TG_FIELD_MASK] = "caller", [TG_FIELD_NUMBER] = "size" } },
	{ "user_stack", TG_RAW_USER_STACK, { [TG_FIELD_MASK] = "caller" } },
	{ "print", TG_RAW_MESSAGE, { [TG_FIELD_STRING] = "buf" } },
};

int tg_raw_format_id(const char *text)
{
	const char *line = strchr(text, '\n');
	long id = line && !strncmp(line, "\nID: ", 5) ? strtol(line + 5, NULL, 10) : -1;

	return id >= 0 && id <= UINT16_MAX ? (int)id : -1;
}

static enum tg_raw_shape shape_of(const struct tep_format_field *found)
{
	if (found->offset < 0 || found->offset > UINT16_MAX || found->size < 0 ||
	    found->size > UINT16_MAX)
		return TG_RAW_ABSENT;
	if (found->flags & TEP_FIELD_IS_DYNAMIC) {
		if (found->size != 4)
			return TG_RAW_ABSENT;
		return strncmp(found->type, "__rel_loc", 9) ? TG_RAW_DYNAMIC : TG_RAW_RELATIVE;
	}
	/* Old kernels declare a stack's frames as a number of no size. */
	if (found->flags & TEP_FIELD_IS_ARRAY || !found->size)
		return TG_RAW_ARRAY;
	if (found->size > 8 || found->size & (found->size - 1))
		return TG_RAW_ABSENT;
	if (found->flags & TEP_FIELD_IS_POINTER)
		return TG_RAW_POINTER;
	return found->flags & TEP_FIELD_IS_SIGNED ? TG_RAW_SIGNED : TG_RAW_UNSIGNED;
}

static bool suits(enum tg_field field, enum tg_raw_shape shape)
{
	if (shape == TG_RAW_ABSENT)
		return false;
	if (field == TG_FIELD_STRING || field == TG_FIELD_NEXT_STRING)
		return shape >= TG_RAW_POINTER;
	return field == TG_FIELD_MASK || shape <= TG_RAW_POINTER;
}

static struct tg_raw_place place_of(const struct tep_format_field *found)
{
	if (!found)
		return (struct tg_raw_place){ 0 };
	return (struct tg_raw_place){ (uint16_t)found->offset, (uint16_t)found->size,
				      (uint8_t)shape_of(found) };
}

static const struct tep_format_field *find_field(struct tep_event *event, const char *pattern)
{
	const struct tep_format_field *found = event->format.fields;

	while (found && !tg_matches(pattern, found->name))
		found = found->next;
	return found;
}

/* raw_syscalls has an array of six; the other events a field for each, after the number. */
static struct tg_raw_place place_argument(struct tep_event *event, int index)
{
	const struct tep_format_field *found = find_field(event, "id|nr|__syscall_nr");
	struct tg_raw_place place = place_of(found ? found->next : NULL);

	if (place.shape == TG_RAW_ARRAY && (place.size == 6 * 4 || place.size == 6 * 8)) {
		place.size /= 6;
		place.offset += (uint16_t)(index * place.size);
	} else {
		for (int i = 0; found && i <= index; i++)
			found = found->next;
		place = place_of(found);
		if (place.shape == TG_RAW_ABSENT || place.shape >= TG_RAW_ARRAY)
			return (struct tg_raw_place){ 0 };
	}
	place.shape = TG_RAW_UNSIGNED;
	return place;
}

static void place_fields(struct tg_raw_format *format, struct tep_event *event,
			 const char *const names[TG_FIELDS])
{
	for (enum tg_field field = 0; field < TG_FIELDS; field++) {
		const char *name = names[field];

		if (!name)
			continue;
		struct tg_raw_place place = *name == '@' ? place_argument(event, name[1] - '1') :
							   place_of(find_field(event, name));

		if (!suits(field, place.shape) || place.offset < TG_RAW_COMMON_SIZE)
			continue;
		place.spare_bits = (uint8_t)(64 - 8 * place.size);
		place.end = (uint32_t)place.offset + place.size;
		format->size = place.end > format->size ? place.end : format->size;
		format->fields |= 1U << field;
		format->places[field] = place;
	}
}

/* The bits have moved between kernels, but each lists its own: { 0x0002, "D" }. */
static void read_states(struct tg_raw_format *format, const char *print_format)
{
	for (const char *at = print_format; (at = strchr(at, '{'));) {
		char *rest;
		unsigned long bit = strtoul(++at, &rest, 0);

		if (bit && bit < 1UL << sizeof(format->states) && !strncmp(rest, ", \"", 3))
			format->states[__builtin_ctzl(bit)] = rest[3];
	}
}

/* __print_symbolic(REC->exit_reason, { 0x060, "interrupt" }, { 0x040 + 14, "PF excp" }) */
static void read_symbols(struct tg_raw_format *format, const char *at, struct tg_names *names)
{
	static const char opening[] = "__print_symbolic(";
	uint64_t tables = 0;

	for (; *at && format->symbol_count < MAX_SYMBOLS; at++) {
		tables += !strncmp(at, opening, strlen(opening));
		if (*at != '{')
			continue;
		char *rest;
		uint64_t value = strtoull(at + 1, &rest, 0);

		if (!strncmp(rest, " + ", 3))
			value += strtoull(rest + 3, &rest, 0);
		if (strncmp(rest, ", \"", 3) != 0)
			continue;
		size_t length = strcspn(rest + 3, "\"");

		if (length <= MAX_LINE_LENGTH)
			*tg_append(format->symbols, format->symbol_count) =
				(struct tg_raw_symbol){ tables - 1, value,
							tg_names_intern(names, rest + 3, length) };
		at = rest + 2 + length;
	}
}

/*
 * libtraceevent dies of a hostile print format, such as "1 / 0", and leaks where a field is
 * malformed. So it gets a format that holds only the well-formed fields.
 */
static char *sound_format(const char *text, const char *end)
{
	char *format = tg_strdup("name: event\nID: 1\nformat:\n"
				 "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n");
	regex_t field;

	if (regcomp(&field, FIELD_PATTERN, REG_EXTENDED | REG_NOSUB))
		tg_out_of_memory();
	for (size_t length; text < end; text += length + 1) {
		length = strcspn(text, "\n");
		TG_FREE char *line = tg_strndup(text, length);

		if (length <= MAX_LINE_LENGTH && !regexec(&field, line, 0, NULL, 0))
			tg_concat(&format, "%s\n", line);
	}
	regfree(&field);
	tg_concat(&format, "\nprint fmt: \"\"\n");
	return format;
}

static bool read_fields(struct tg_raw_format *format, const char *text, const char *end,
			const char *const wanted[TG_FIELDS])
{
	/* The library's parser keeps its state in globals. */
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	TG_FREE char *sound = sound_format(text, end);
	struct tep_handle *tep = tep_alloc();
	struct tep_event *event = NULL;

	if (!tep)
		tg_out_of_memory();
	pthread_mutex_lock(&lock);
	tep_set_loglevel(TEP_LOG_NONE);
	bool parsed = !tep_parse_format(tep, &event, sound, strlen(sound), "trace") && event;

	pthread_mutex_unlock(&lock);
	if (parsed)
		place_fields(format, event, wanted);
	tep_free(tep);
	return parsed;
}

struct tg_raw_format *tg_raw_format_parse(const char *text, struct tg_names *names)
{
	const char *print_format = strstr(text, "\nprint fmt:");
	TG_FREE struct tg_raw_format *format = tg_alloc(1, sizeof(*format));
	char name[256];

	if (!print_format || print_format - text > MAX_FIELDS_SIZE ||
	    sscanf(text, "name: %255[^\n]", name) != 1)
		return NULL;
	format->name = tg_names_get(names, name);
	format->tracepoint = tg_tracepoint_find(name);
	const char *const *wanted = format->tracepoint ? format->tracepoint->fields : NULL;

	for (size_t i = 0; i < ARRAY_SIZE(tracer_records); i++) {
		if (!strcmp(name, tracer_records[i].name)) {
			format->kind = tracer_records[i].kind;
			wanted = tracer_records[i].fields;
		}
	}
	if (wanted && !read_fields(format, text, print_format, wanted))
		return NULL;
	if (format->tracepoint && format->tracepoint->type == TG_EVENT_SWITCH)
		read_states(format, print_format);
	if (format->tracepoint && format->tracepoint->type == TG_EVENT_GUEST_EXIT)
		read_symbols(format, print_format, names);
	return tg_take(format);
}

void tg_raw_format_destroy(struct tg_raw_format *format)
{
	if (format)
		free(format->symbols);
	free(format);
}
