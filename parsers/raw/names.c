// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/raw/names.h"

#include <sys/param.h>

#include "parsers/raw/digits.h"

/* An address further from its symbol than this is in code that the table leaves out. */
#define MAX_FUNCTION_SIZE (128 << 10)
#define MAX_NAME_LENGTH 512
#define COMM_LENGTH 15
/* Ten times the symbols of a large kernel. Later lines are ignored. */
#define MAX_ENTRIES (4 << 20)
#define MIN_ADDRESS_BITS 10
#define MAX_ADDRESS_BITS 19
#define PROBES 8

/* Fills the entry from a line, or returns false. */
typedef bool parse_line(const char *line, const char *end, struct tg_raw_entry *entry);

/* "ffffffff81000000 T function\t[module]" */
static bool parse_symbol(const char *line, const char *end, struct tg_raw_entry *entry)
{
	const char *rest = tg_read_hex(line, end, &entry->key);

	if (!entry->key || rest[0] != ' ' || !rest[1] || rest[2] != ' ')
		return false;
	char type = rest[1] | ('a' ^ 'A');
	const char *name = rest + 3;
	bool ends_code = name[0] == '_' && name[1] == 'e' &&
			 (!strncmp(name, "_etext\n", 7) || !strncmp(name, "_einittext\n", 11));

	entry->text = (type == 't' || type == 'w') && !ends_code ? name : NULL;
	/* Absolute symbols are no addresses, and Arm marks its code and data with "$x" and "$d". */
	return type != 'a' && name[0] != '$';
}

/* 0xffffffff81000000 : "text" */
static bool parse_string(const char *line, const char *end, struct tg_raw_entry *entry)
{
	if (strncmp(line, "0x", 2) != 0)
		return false;
	const char *rest = tg_read_hex(line + 2, end, &entry->key);

	if (strncmp(rest, " : \"", 4) != 0)
		return false;
	entry->text = rest + 4;
	return true;
}

/* "196 a.out" */
static bool parse_comm(const char *line, const char *end, struct tg_raw_entry *entry)
{
	char *rest;

	if (*line < '0' || *line > '9')
		return false;
	entry->key = strtoull(line, &rest, 10);
	entry->text = rest + 1;
	return *rest == ' ' && strncmp(entry->text, "<...>\n", 6) != 0;
}

/* Of several names for one address the kernel prints the first. */
static int compare_entries(const void *left, const void *right)
{
	const struct tg_raw_entry *a = left, *b = right;

	if (a->key != b->key)
		return TG_COMPARE(a->key, b->key);
	return TG_COMPARE((uintptr_t)a->text - 1, (uintptr_t)b->text - 1);
}

static void index_table(struct tg_raw_table *table, parse_line *parse)
{
	bool sorted = true;

	table->indexed = true;
	for (const char *line = table->text; line && table->count < MAX_ENTRIES;) {
		const char *end = strchrnul(line, '\n');
		struct tg_raw_entry entry;

		if (parse(line, end, &entry)) {
			struct tg_raw_entry *last =
				table->count ? &table->entries[table->count - 1] : NULL;

			if (last && last->key == entry.key) {
				last->text = last->text ?: entry.text;
			} else {
				sorted &= !last || last->key < entry.key;
				*tg_append(table->entries, table->count) = entry;
			}
		}
		line = *end ? end + 1 : NULL;
	}
	if (!sorted)
		tg_sort(table->entries, table->count, sizeof(*table->entries), compare_entries);
}

/* How many entries have a key below this one. */
static size_t count_below(const struct tg_raw_table *table, uint64_t key)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->entries[middle].key < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The text of the nearest entry at or up to reach below the key, to the end of its line. */
static struct tg_slice look_up(struct tg_raw_table *table, parse_line *parse, uint64_t key,
			       uint64_t reach)
{
	if (!table->indexed)
		index_table(table, parse);
	size_t at = count_below(table, key);

	if (at && (at == table->count || table->entries[at].key != key))
		at = count_below(table, table->entries[at - 1].key);
	if (at == table->count || table->entries[at].key > key ||
	    key - table->entries[at].key > reach || !table->entries[at].text)
		return (struct tg_slice){ 0 };

	const char *text = table->entries[at].text;
	size_t length = 0;

	while (length < MAX_NAME_LENGTH && text[length] && text[length] != '\n')
		length++;
	return (struct tg_slice){ text, length };
}

static const struct tg_name *name_address(struct tg_raw_names *names, uint64_t address)
{
	struct tg_slice symbol = look_up(&names->functions, parse_symbol, address - names->offset,
					 MAX_FUNCTION_SIZE);

	if (!symbol.text) {
		names->missed_function = true;
		return NULL;
	}
	const char *module = memchr(symbol.text, '\t', symbol.length);

	if (module)
		symbol.length = (size_t)(module - symbol.text);
	return tg_function_name(&names->cache, symbol);
}

/* Starts afresh, with a size that follows the trace: a small table stays in the CPU's cache. */
static void reset_addresses(struct tg_raw_names *names, int bits)
{
	free(names->addresses);
	names->address_bits = MIN(bits, MAX_ADDRESS_BITS);
	names->addresses =
		tg_alloc((1U << names->address_bits) + PROBES, sizeof(*names->addresses));
	names->address_count = 0;
}

const struct tg_name *tg_raw_find_function(struct tg_raw_names *names, uint64_t address)
{
	if (!address)
		return NULL;
	if (names->address_count > (1U << names->address_bits) / 4)
		reset_addresses(names, names->address_bits + 1);
	struct tg_raw_address *slot = &names->addresses[tg_raw_address_slot(names, address)];

	for (int probe = 1; probe < PROBES && slot->address && slot->address != address; probe++)
		slot++;
	if (slot->address != address) {
		*slot = (struct tg_raw_address){ address, name_address(names, address) };
		names->address_count++;
	}
	return slot->name;
}

struct tg_slice tg_raw_string(struct tg_raw_names *names, uint64_t address)
{
	struct tg_slice string = look_up(&names->strings, parse_string, address, 0);

	if (string.length && string.text[string.length - 1] == '"')
		string.length--;
	return string;
}

const struct tg_name *tg_raw_comm(struct tg_raw_names *names, int32_t pid)
{
	if (!pid)
		return names->idle;

	struct tg_raw_task *task = &names->tasks[(uint32_t)pid % ARRAY_SIZE(names->tasks)];

	if (task->pid != pid) {
		struct tg_slice comm = look_up(&names->comms, parse_comm, (uint64_t)pid, 0);

		comm.length = MIN(comm.length, COMM_LENGTH);
		*task = (struct tg_raw_task){ pid, comm.length ?
							   tg_cached_name(&names->cache, comm) :
							   NULL };
	}
	return task->comm;
}

const char *tg_raw_names_warning(const struct tg_raw_names *names)
{
	const char *table = names->functions.text;

	if (!names->missed_function || names->functions.count)
		return NULL;
	if (!table || !*table)
		return "The file holds no kernel symbols, so its functions have no names.";
	return "The kernel's symbols were saved without addresses, so functions have no names. "
	       "Record as root, after: sysctl kernel.kptr_restrict=1";
}

void tg_raw_names_init(struct tg_raw_names *names, const struct tg_tracing_data *data,
		       struct tg_names *table)
{
	names->cache.names = table;
	names->offset = data->kallsyms_offset;
	names->idle = tg_names_get(table, "<idle>");
	names->functions.text = data->kallsyms;
	names->strings.text = data->printk_formats;
	names->comms.text = data->cmdlines;
	reset_addresses(names, MIN_ADDRESS_BITS);
}

void tg_raw_names_deinit(struct tg_raw_names *names)
{
	free(names->functions.entries);
	free(names->strings.entries);
	free(names->comms.entries);
	free(names->addresses);
}
