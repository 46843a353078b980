// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/raw/record.h"

#include <sys/param.h>

#include "parsers/raw/flag-byte.h"

#define MAX_STRING_LENGTH 4096
/* So that the loop over records is compiled once for each byte order. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

struct record {
	struct tg_raw_decoder *decoder;
	const struct tg_raw_format *format;
	const uint8_t *bytes;
	size_t size;
	bool big_endian;
};

struct range {
	const uint8_t *bytes;
	size_t size;
};

static inline bool has_field(const struct record *record, enum tg_field field)
{
	return (size_t)record->format->places[field].end - 1 < record->size;
}

/* A number that the record has, in the top bits. One load suits all sizes: others come before it.
 */
static ALWAYS_INLINE uint64_t top_bits(const struct record *record,
				       const struct tg_raw_place *place)
{
	uint64_t word = tg_load(record->bytes + place->end - 8, 8, record->big_endian);

	return record->big_endian ? word << place->spare_bits : word;
}

/* 0 if the record lacks it. The field is no array. */
static ALWAYS_INLINE uint64_t unsigned_field(const struct record *record, enum tg_field field)
{
	const struct tg_raw_place *place = &record->format->places[field];

	return has_field(record, field) ? top_bits(record, place) >> place->spare_bits : 0;
}

static ALWAYS_INLINE int64_t integer_field(const struct record *record, enum tg_field field)
{
	const struct tg_raw_place *place = &record->format->places[field];

	if (has_field(record, field) && place->shape == TG_RAW_SIGNED)
		return (int64_t)top_bits(record, place) >> place->spare_bits;
	return (int64_t)unsigned_field(record, field);
}

/* The bytes of a field that the record has, as far as they lie inside it. */
static ALWAYS_INLINE struct range field_range(const struct record *record, enum tg_field field)
{
	const struct tg_raw_place *place = &record->format->places[field];
	size_t offset = place->offset, size = place->size ?: record->size;

	if (place->shape >= TG_RAW_DYNAMIC) {
		uint64_t location = unsigned_field(record, field);

		offset = (location & UINT16_MAX) +
			 (place->shape == TG_RAW_RELATIVE ? offset + 4 : 0);
		size = (size_t)(location >> 16);
	}
	offset = MIN(offset, record->size);
	return (struct range){ record->bytes + offset, MIN(size, record->size - offset) };
}

static ALWAYS_INLINE struct tg_slice string_field(const struct record *record, enum tg_field field)
{
	if (record->format->places[field].shape == TG_RAW_POINTER)
		return tg_raw_string(&record->decoder->names, unsigned_field(record, field));
	struct range range = field_range(record, field);
	const char *text = (const char *)range.bytes;

	return (struct tg_slice){ text, strnlen(text, MIN(range.size, MAX_STRING_LENGTH)) };
}

static void read_mask(struct record copy, struct tg_cpuset *mask)
{
	const struct record *record = &copy;

	*mask = (struct tg_cpuset){ 0 };
	if (record->format->places[TG_FIELD_MASK].shape < TG_RAW_ARRAY) {
		mask->words[0] = unsigned_field(record, TG_FIELD_MASK);
		return;
	}
	struct range range = field_range(record, TG_FIELD_MASK);
	size_t width = record->decoder->data->long_size;

	for (size_t at = 0; at + width <= MIN(range.size, sizeof(*mask)); at += width)
		mask->words[at / 8] |= tg_load(range.bytes + at, width, record->big_endian)
				       << at % 8 * 8;
}

/* A bit without a letter only says that the task was preempted. */
static char state_letter(const struct tg_raw_format *format, uint64_t bits)
{
	for (size_t bit = 0; bit < sizeof(format->states) && bits >> bit; bit++)
		if (bits >> bit & 1 && format->states[bit])
			return format->states[bit];
	return 'R';
}

/* isa is 1 for Intel, whose upper 16 bits are flags, and 2 for AMD. Others have one table. */
static void name_exit_reason(struct record copy, struct tg_values *values)
{
	const struct record *record = &copy;
	const struct tg_raw_format *format = record->format;
	uint64_t isa = unsigned_field(record, TG_FIELD_ARGUMENT);
	uint64_t reason = unsigned_field(record, TG_FIELD_NUMBER);

	if (isa == 1)
		reason &= UINT16_MAX;
	for (size_t i = 0; i < format->symbol_count; i++) {
		const struct tg_raw_symbol *symbol = &format->symbols[i];

		if (symbol->value == reason && symbol->table == (isa == 2)) {
			values->string =
				(struct tg_slice){ symbol->name->text, symbol->name->length };
			values->present |= 1U << TG_FIELD_STRING;
			return;
		}
	}
}

static ALWAYS_INLINE size_t decode_tracepoint(const struct record *record, struct tg_event *event)
{
	const struct tg_raw_format *format = record->format;
	struct tg_raw_names *names = &record->decoder->names;
	struct tg_values values;
	struct tg_cpuset mask;
	unsigned int present = format->fields;

	for (unsigned int left = record->size < format->size ? present : 0; left; left &= left - 1)
		if (!has_field(record, (enum tg_field)__builtin_ctz(left)))
			present ^= left & -left;
	for (unsigned int left = present % (1U << TG_FIELD_STRING); left; left &= left - 1) {
		const struct tg_raw_place *place = &format->places[__builtin_ctz(left)];
		uint64_t bits = top_bits(record, place);

		values.integers[__builtin_ctz(left)] = place->shape == TG_RAW_SIGNED ?
							       (int64_t)bits >> place->spare_bits :
							       (int64_t)(bits >> place->spare_bits);
	}
	if (present & 1U << TG_FIELD_STRING) {
		values.string = string_field(record, TG_FIELD_STRING);
		present ^= (unsigned int)!values.string.text << TG_FIELD_STRING;
	}
	if (present & 1U << TG_FIELD_NEXT_STRING) {
		values.next_string = string_field(record, TG_FIELD_NEXT_STRING);
		present ^= (unsigned int)!values.next_string.text << TG_FIELD_NEXT_STRING;
	}
	if (present & 1U << TG_FIELD_FUNCTION)
		values.function = tg_raw_function(names, unsigned_field(record, TG_FIELD_FUNCTION));
	if (present & 1U << TG_FIELD_MASK) {
		read_mask(*record, &mask);
		values.mask = &mask;
	}
	values.present = present;
	values.state = 0;
	if (format->states[0] && has_field(record, TG_FIELD_NUMBER))
		values.state = state_letter(format, unsigned_field(record, TG_FIELD_NUMBER));
	if (format->symbol_count && has_field(record, TG_FIELD_NUMBER))
		name_exit_reason(*record, &values);
	return tg_tracepoint_fill(format->tracepoint, &values, &names->cache, event);
}

static ALWAYS_INLINE const struct tg_name *function_field(const struct record *record,
							  enum tg_field field)
{
	return tg_raw_function(&record->decoder->names, unsigned_field(record, field));
}

static uint8_t graph_depth(const struct record *record)
{
	int64_t depth = integer_field(record, TG_FIELD_NUMBER);

	return (uint8_t)(MIN(MAX(depth, 0), UINT8_MAX - 1) + 1);
}

/* The array of frames runs to the end of the record, whatever size its format declares. */
static uint64_t frame(const struct record *record, size_t index)
{
	const struct tg_raw_place *frames = &record->format->places[TG_FIELD_MASK];
	size_t width = record->decoder->data->long_size;
	size_t offset = frames->offset + index * width;

	if (frames->shape == TG_RAW_ABSENT || offset + width > record->size)
		return 0;
	uint64_t address = tg_load(record->bytes + offset, width, record->big_endian);

	/* Old kernels end a stack with ULONG_MAX. */
	return address == UINT64_MAX >> (64 - 8 * width) ? 0 : address;
}

size_t tg_raw_add_frame(struct tg_raw_decoder *decoder, uint64_t address, char *text, size_t length)
{
	const struct tg_name *name = tg_raw_function(&decoder->names, address);

	if (!name || length + 1 + name->length > TG_RAW_MAX_STACK_TEXT)
		return length;
	if (length)
		text[length++] = ' ';
	memcpy(text + length, name->text, name->length);
	return length + name->length;
}

static void decode_stack(const struct record *record, struct tg_event *event, char *text)
{
	uint64_t count = unsigned_field(record, TG_FIELD_NUMBER) ?: UINT64_MAX;
	size_t length = 0;
	uint64_t address;

	for (size_t i = 0; i < count && (address = frame(record, i)); i++)
		length = tg_raw_add_frame(record->decoder, address, text, length);
	event->type = TG_EVENT_STACK;
	event->text = text;
	event->text_length = (uint16_t)length;
}

static const struct tg_raw_format *parse_format(struct tg_raw_decoder *decoder, size_t id)
{
	struct tg_raw_type *type = id < decoder->type_count ? &decoder->types[id] : NULL;

	if (type && type->text)
		type->format = tg_raw_format_parse(tg_take(type->text), decoder->names.cache.names);
	if (type && type->format)
		return type->format;
	decoder->missed_format = true;
	return &decoder->unknown_format;
}

static inline const struct tg_raw_format *format_of(struct tg_raw_decoder *decoder, size_t id)
{
	if (id < decoder->type_count && decoder->types[id].format)
		return decoder->types[id].format;
	return parse_format(decoder, id);
}

static inline int64_t time_of(const struct tg_tracing_data *data, uint64_t stamp)
{
	if (data->multiplier)
		stamp = ((stamp & UINT32_MAX) * data->multiplier >> data->shift) +
			((stamp >> 32) * data->multiplier << (32 - data->shift));
	int64_t time = (int64_t)(stamp + data->time_offset);

	return MIN(MAX(time, 0), TG_TIME_MAX);
}

/* The records that are rare in a large trace. Each makes one event. */
static __attribute__((noinline)) void decode_rest(struct record record, struct tg_event *event,
						  struct tg_raw_output *output)
{
	switch (record.format->kind) {
	case TG_RAW_GRAPH_ENTRY:
		event->type = TG_EVENT_FUNCTION;
		event->name = function_field(&record, TG_FIELD_FUNCTION) ?:
				      record.decoder->unknown_function;
		event->depth = graph_depth(&record);
		break;
	case TG_RAW_GRAPH_EXIT:
		event->type = TG_EVENT_RETURN;
		event->name = function_field(&record, TG_FIELD_FUNCTION);
		event->depth = graph_depth(&record);
		break;
	case TG_RAW_KERNEL_STACK:
		decode_stack(&record, event, output->text);
		output->text += event->text_length;
		break;
	case TG_RAW_USER_STACK:
		event->type = TG_EVENT_USER_STACK;
		for (size_t i = 0; i < TG_USER_FRAMES && (!i || event->user_frames[i - 1]); i++)
			event->user_frames[i] = frame(&record, i);
		break;
	case TG_RAW_MESSAGE:
		if (has_field(&record, TG_FIELD_STRING))
			tg_read_message(string_field(&record, TG_FIELD_STRING), event);
		break;
	default:
		break;
	}
}

static ALWAYS_INLINE void decode_record(struct tg_raw_decoder *decoder,
					const struct tg_raw_page *page,
					struct tg_raw_output *output, bool big_endian)
{
	const uint8_t *bytes = page->record;
	int32_t pid = (int32_t)tg_load(bytes + 4, 4, big_endian);
	const struct tg_raw_format *format =
		format_of(decoder, (size_t)tg_load(bytes, 2, big_endian));
	const struct record record = { decoder, format, bytes, page->record_size, big_endian };
	struct tg_event *event = output->next;

	if (pid != output->pid) {
		output->pid = pid < 0 ? TG_NO_PID : pid;
		output->comm = pid < 0 ? NULL : tg_raw_comm(&decoder->names, pid);
	}
	*event = (struct tg_event){
		.time = time_of(decoder->data, page->stamp),
		.name = format->name,
		.comm = output->comm,
		.pid = output->pid,
		.cpu = output->cpu,
		.context = decoder->flag_meanings[bytes[2]].context,
		.flags = decoder->flag_meanings[bytes[2]].flags,
		.preempt_depth = bytes[3] & 0xf,
	};
	output->next = event + 1;
	if (format->kind == TG_RAW_FUNCTION) {
		event->type = TG_EVENT_FUNCTION;
		event->name =
			function_field(&record, TG_FIELD_FUNCTION) ?: decoder->unknown_function;
		event->call.caller = function_field(&record, TG_FIELD_OBJECT);
	} else if (format->kind != TG_RAW_TRACEPOINT) {
		decode_rest(record, event, output);
	} else if (format->tracepoint) {
		output->next = event + decode_tracepoint(&record, event);
	}
}

static ALWAYS_INLINE bool decode_records(struct tg_raw_decoder *decoder, struct tg_raw_page *page,
					 struct tg_raw_output *output, bool big_endian)
{
	/* A copy can stay in registers. */
	struct tg_raw_page place = *page;
	bool has_room;

	while ((has_room = tg_raw_has_room(output)) && tg_raw_page_step(&place, big_endian))
		decode_record(decoder, &place, output, big_endian);
	*page = place;
	return !has_room || place.next == place.end;
}

bool tg_raw_decode(struct tg_raw_decoder *decoder, struct tg_raw_page *page,
		   struct tg_raw_output *output)
{
	if (decoder->data->big_endian)
		return decode_records(decoder, page, output, true);
	return decode_records(decoder, page, output, false);
}

void tg_raw_decode_record(struct tg_raw_decoder *decoder, const uint8_t *bytes, size_t size,
			  uint64_t stamp, struct tg_raw_output *output)
{
	const struct tg_raw_page page = { .record = bytes, .record_size = size, .stamp = stamp };

	if (decoder->data->big_endian)
		decode_record(decoder, &page, output, true);
	else
		decode_record(decoder, &page, output, false);
}

struct tg_raw_decoder *tg_raw_decoder_create(const struct tg_tracing_data *data,
					     struct tg_names *names)
{
	struct tg_raw_decoder *decoder = tg_alloc(1, sizeof(*decoder));

	decoder->data = data;
	decoder->unknown_function = tg_names_get(names, TG_UNKNOWN_FUNCTION);
	decoder->unknown_format.name = tg_names_get(names, "unknown_event");
	for (size_t flags = 0; flags <= UINT8_MAX; flags++) {
		decoder->flag_meanings[flags].context = tg_context_of_byte((uint8_t)flags);
		decoder->flag_meanings[flags].flags = tg_flags_of_byte((uint8_t)flags);
	}
	tg_raw_names_init(&decoder->names, data, names);
	for (size_t i = 0; i < data->format_count; i++) {
		int id = tg_raw_format_id(data->formats[i]);

		if (id < 0)
			continue;
		while (decoder->type_count <= (size_t)id)
			(void)tg_append(decoder->types, decoder->type_count);
		decoder->types[id].text = data->formats[i];
	}
	return decoder;
}

void tg_raw_decoder_destroy(struct tg_raw_decoder *decoder)
{
	for (size_t id = 0; id < decoder->type_count; id++)
		tg_raw_format_destroy(decoder->types[id].format);
	free(decoder->types);
	tg_raw_names_deinit(&decoder->names);
	free(decoder);
}
