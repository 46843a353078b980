#include "parsers/raw/record.h"

#include <sys/param.h>

#include "parsers/raw/flag-byte.h"

#define MAX_STRING_LENGTH 4096
/* So that the loop over records is compiled once for each byte order. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

struct record {
	struct tg_dat_decoding *decoding;
	const struct tg_dat_format *format;
	const uint8_t *bytes;
	size_t size;
	bool big_endian;
};

struct extent {
	const uint8_t *bytes;
	size_t size;
};

static inline bool has_field(const struct record *record, enum tg_role role)
{
	const struct tg_dat_field *field = &record->format->fields[role];

	return field->shape != TG_DAT_ABSENT && field->offset + (size_t)field->size <= record->size;
}

/* 0 if the record lacks it. The field is no array. */
static ALWAYS_INLINE uint64_t unsigned_field(const struct record *record, enum tg_role role)
{
	const struct tg_dat_field *field = &record->format->fields[role];

	if (!has_field(record, role))
		return 0;
	return tg_dat_load(record->bytes + field->offset, field->size, record->big_endian);
}

static inline int64_t integer_field(const struct record *record, enum tg_role role)
{
	const struct tg_dat_field *field = &record->format->fields[role];
	uint64_t value = unsigned_field(record, role);

	if (field->shape != TG_DAT_SIGNED)
		return (int64_t)value;
	int spare_bits = 64 - 8 * field->size;

	return (int64_t)(value << spare_bits) >> spare_bits;
}

/* The bytes of a field that the record has, as far as they lie inside it. */
static struct extent field_extent(const struct record *record, enum tg_role role)
{
	const struct tg_dat_field *field = &record->format->fields[role];
	size_t offset = field->offset, size = field->size ?: record->size;

	if (field->shape >= TG_DAT_DYNAMIC) {
		uint64_t place = unsigned_field(record, role);

		offset = (place & UINT16_MAX) + (field->shape == TG_DAT_RELATIVE ? offset + 4 : 0);
		size = (size_t)(place >> 16);
	}
	offset = MIN(offset, record->size);
	return (struct extent){ record->bytes + offset, MIN(size, record->size - offset) };
}

static struct tg_slice string_field(const struct record *record, enum tg_role role)
{
	if (record->format->fields[role].shape == TG_DAT_POINTER)
		return tg_dat_string(&record->decoding->names, unsigned_field(record, role));
	struct extent extent = field_extent(record, role);
	const char *text = (const char *)extent.bytes;

	return (struct tg_slice){ text, strnlen(text, MIN(extent.size, MAX_STRING_LENGTH)) };
}

static void read_mask(const struct record *record, struct tg_cpuset *mask)
{
	*mask = (struct tg_cpuset){ 0 };
	if (record->format->fields[TG_ROLE_MASK].shape < TG_DAT_ARRAY) {
		mask->words[0] = unsigned_field(record, TG_ROLE_MASK);
		return;
	}
	struct extent extent = field_extent(record, TG_ROLE_MASK);
	size_t width = record->decoding->layout->long_size;

	for (size_t at = 0; at + width <= MIN(extent.size, sizeof(*mask)); at += width)
		mask->words[at / 8] |= tg_dat_load(extent.bytes + at, width, record->big_endian)
				       << at % 8 * 8;
}

/* A bit without a letter only says that the task was preempted. */
static char state_letter(const struct tg_dat_format *format, uint64_t bits)
{
	for (size_t bit = 0; bit < sizeof(format->states) && bits >> bit; bit++)
		if (bits >> bit & 1 && format->states[bit])
			return format->states[bit];
	return 'R';
}

/* isa is 1 for Intel, whose upper 16 bits are flags, and 2 for AMD. Others have one table. */
static void name_exit_reason(const struct record *record, struct tg_values *values)
{
	const struct tg_dat_format *format = record->format;
	uint64_t isa = unsigned_field(record, TG_ROLE_ARGUMENT);
	uint64_t reason = unsigned_field(record, TG_ROLE_NUMBER);

	if (isa == 1)
		reason &= UINT16_MAX;
	for (size_t i = 0; i < format->symbol_count; i++) {
		const struct tg_dat_symbol *symbol = &format->symbols[i];

		if (symbol->value == reason && symbol->table == (isa == 2)) {
			values->string =
				(struct tg_slice){ symbol->name->text, symbol->name->length };
			values->present |= 1U << TG_ROLE_STRING;
			return;
		}
	}
}

static size_t decode_tracepoint(const struct record *record, struct tg_event *event)
{
	const struct tg_dat_format *format = record->format;
	struct tg_dat_names *names = &record->decoding->names;
	struct tg_values values;
	struct tg_cpuset mask;

	values.present = 0;
	values.state = 0;
	for (unsigned int roles = format->roles; roles; roles &= roles - 1) {
		enum tg_role role = (enum tg_role)__builtin_ctz(roles);
		bool present = has_field(record, role);

		if (!present)
			continue;
		if (role <= TG_ROLE_OBJECT) {
			values.integers[role] = integer_field(record, role);
		} else if (role == TG_ROLE_STRING) {
			values.string = string_field(record, role);
			present = values.string.text;
		} else if (role == TG_ROLE_NEXT_STRING) {
			values.next_string = string_field(record, role);
			present = values.next_string.text;
		} else if (role == TG_ROLE_FUNCTION) {
			values.function = tg_dat_function(names, unsigned_field(record, role));
		} else {
			read_mask(record, &mask);
			values.mask = &mask;
		}
		values.present |= (unsigned int)present << role;
	}
	if (format->states[0] && has_field(record, TG_ROLE_NUMBER))
		values.state = state_letter(format, unsigned_field(record, TG_ROLE_NUMBER));
	if (format->symbol_count && has_field(record, TG_ROLE_NUMBER))
		name_exit_reason(record, &values);
	return tg_tracepoint_fill(format->tracepoint, &values, &names->cache, event);
}

static ALWAYS_INLINE const struct tg_name *function_field(const struct record *record,
							  enum tg_role role)
{
	return tg_dat_function(&record->decoding->names, unsigned_field(record, role));
}

static uint8_t graph_depth(const struct record *record)
{
	int64_t depth = integer_field(record, TG_ROLE_NUMBER);

	return (uint8_t)(MIN(MAX(depth, 0), UINT8_MAX - 1) + 1);
}

/* The array of frames runs to the end of the record, whatever size its format declares. */
static uint64_t frame(const struct record *record, size_t index)
{
	const struct tg_dat_field *frames = &record->format->fields[TG_ROLE_MASK];
	size_t width = record->decoding->layout->long_size;
	size_t offset = frames->offset + index * width;

	if (frames->shape == TG_DAT_ABSENT || offset + width > record->size)
		return 0;
	uint64_t address = tg_dat_load(record->bytes + offset, width, record->big_endian);

	/* Old kernels end a stack with ULONG_MAX. */
	return address == UINT64_MAX >> (64 - 8 * width) ? 0 : address;
}

static void decode_stack(const struct record *record, struct tg_event *event, char *text)
{
	uint64_t count = unsigned_field(record, TG_ROLE_NUMBER) ?: UINT64_MAX;
	size_t length = 0;
	uint64_t address;

	for (size_t i = 0; i < count && (address = frame(record, i)); i++) {
		const struct tg_name *name = tg_dat_function(&record->decoding->names, address);

		if (!name)
			continue;
		if (length + name->length >= TG_DAT_MAX_STACK_TEXT)
			break;
		memcpy(text + length, name->text, name->length);
		length += name->length;
		text[length++] = ' ';
	}
	event->type = TG_EVENT_STACK;
	event->text = text;
	event->text_length = (uint16_t)(length ? length - 1 : 0);
}

static const struct tg_dat_format *parse_format(struct tg_dat_decoding *decoding, size_t id)
{
	struct tg_dat_type *type = id < decoding->type_count ? &decoding->types[id] : NULL;

	if (type && type->text)
		type->format =
			tg_dat_format_parse(tg_take(type->text), decoding->names.cache.names);
	if (type && type->format)
		return type->format;
	decoding->missed_format = true;
	return &decoding->unknown_format;
}

static inline const struct tg_dat_format *format_of(struct tg_dat_decoding *decoding, size_t id)
{
	if (id < decoding->type_count && decoding->types[id].format)
		return decoding->types[id].format;
	return parse_format(decoding, id);
}

static inline int64_t time_of(const struct tg_dat_layout *layout, uint64_t stamp)
{
	if (layout->multiplier)
		stamp = ((stamp & UINT32_MAX) * layout->multiplier >> layout->shift) +
			((stamp >> 32) * layout->multiplier << (32 - layout->shift));
	int64_t time = (int64_t)(stamp + layout->time_offset);

	return MIN(MAX(time, 0), TG_TIME_MAX);
}

/* Everything but a function's entry, which is most of a large trace. Returns how many events. */
static __attribute__((noinline)) size_t decode_rest(struct record record, struct tg_event *event,
						    struct tg_dat_output *output)
{
	switch (record.format->kind) {
	case TG_DAT_GRAPH_ENTRY:
		event->type = TG_EVENT_FUNCTION;
		event->name = function_field(&record, TG_ROLE_FUNCTION) ?:
				      record.decoding->unknown_function;
		event->depth = graph_depth(&record);
		return 1;
	case TG_DAT_GRAPH_EXIT:
		event->type = TG_EVENT_RETURN;
		event->name = function_field(&record, TG_ROLE_FUNCTION);
		event->depth = graph_depth(&record);
		return 1;
	case TG_DAT_KERNEL_STACK:
		decode_stack(&record, event, output->text);
		output->text += event->text_length;
		return 1;
	case TG_DAT_USER_STACK:
		event->type = TG_EVENT_USER_STACK;
		event->user_address = frame(&record, 0);
		return 1;
	case TG_DAT_MESSAGE:
		if (has_field(&record, TG_ROLE_STRING))
			tg_read_message(string_field(&record, TG_ROLE_STRING), event);
		return 1;
	default:
		return record.format->tracepoint ? decode_tracepoint(&record, event) : 1;
	}
}

static ALWAYS_INLINE void decode_record(struct tg_dat_decoding *decoding,
					const struct tg_dat_page *page,
					struct tg_dat_output *output, bool big_endian)
{
	const uint8_t *bytes = page->record;
	int32_t pid = (int32_t)tg_dat_load(bytes + 4, 4, big_endian);
	const struct tg_dat_format *format =
		format_of(decoding, (size_t)tg_dat_load(bytes, 2, big_endian));
	const struct record record = { decoding, format, bytes, page->record_size, big_endian };
	struct tg_event *event = output->next;

	if (pid != output->pid) {
		output->pid = pid < 0 ? TG_NO_PID : pid;
		output->comm = pid < 0 ? NULL : tg_dat_comm(&decoding->names, pid);
	}
	*event = (struct tg_event){
		.time = time_of(decoding->layout, page->stamp),
		.name = format->name,
		.comm = output->comm,
		.pid = output->pid,
		.cpu = output->cpu,
		.context = decoding->flag_meanings[bytes[2]].context,
		.flags = decoding->flag_meanings[bytes[2]].flags,
		.preempt_depth = bytes[3] & 0xf,
	};
	if (format->kind != TG_DAT_FUNCTION) {
		output->next += decode_rest(record, event, output);
		return;
	}
	event->type = TG_EVENT_FUNCTION;
	event->name = function_field(&record, TG_ROLE_FUNCTION) ?: decoding->unknown_function;
	event->call.caller = function_field(&record, TG_ROLE_OBJECT);
	output->next = event + 1;
}

static ALWAYS_INLINE bool decode_records(struct tg_dat_decoding *decoding, struct tg_dat_page *page,
					 struct tg_dat_output *output, bool big_endian)
{
	/* A copy can stay in registers. */
	struct tg_dat_page place = *page;
	bool has_room;

	while ((has_room = tg_dat_has_room(output)) && tg_dat_page_step(&place, big_endian))
		decode_record(decoding, &place, output, big_endian);
	*page = place;
	return !has_room || place.next == place.end;
}

bool tg_dat_decode(struct tg_dat_decoding *decoding, struct tg_dat_page *page,
		   struct tg_dat_output *output)
{
	if (decoding->layout->dat.big_endian)
		return decode_records(decoding, page, output, true);
	return decode_records(decoding, page, output, false);
}

struct tg_dat_decoding *tg_dat_decoding_create(const struct tg_dat_layout *layout,
					       struct tg_names *names)
{
	struct tg_dat_decoding *decoding = tg_alloc(1, sizeof(*decoding));

	decoding->layout = layout;
	decoding->unknown_function = tg_names_get(names, TG_UNKNOWN_FUNCTION);
	decoding->unknown_format.name = tg_names_get(names, "unknown_event");
	for (size_t flags = 0; flags <= UINT8_MAX; flags++) {
		decoding->flag_meanings[flags].context = tg_context_of_byte((uint8_t)flags);
		decoding->flag_meanings[flags].flags = tg_flags_of_byte((uint8_t)flags);
	}
	tg_dat_names_init(&decoding->names, layout, names);
	for (size_t i = 0; i < layout->format_count; i++) {
		int id = tg_dat_format_id(layout->formats[i]);

		if (id < 0)
			continue;
		while (decoding->type_count <= (size_t)id)
			(void)tg_append(decoding->types, decoding->type_count);
		decoding->types[id].text = layout->formats[i];
	}
	return decoding;
}

void tg_dat_decoding_destroy(struct tg_dat_decoding *decoding)
{
	for (size_t id = 0; id < decoding->type_count; id++)
		tg_dat_format_destroy(decoding->types[id].format);
	free(decoding->types);
	tg_dat_names_deinit(&decoding->names);
	free(decoding);
}
