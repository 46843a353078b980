// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds names in what people type and paste. */
#include "reports/cures/explain.h"

#include <ctype.h>
#include <string.h>

#include "core/pattern.h"
#include "reports/cures/lookup.h"

enum { MAX_NAME = 128, MAX_SEEN = 10000, MAX_UNKNOWN = 50, MAX_NEAR = 3, MIN_STEM = 5 };

/* In running text, only these are taken for names. */
#define KERNEL_NAMES                                                              \
	"*[a-zA-Z]_[a-zA-Z]*|[a-z]*/[0-9uR]*|khugepaged|kcompactd*|kswapd*|ksmd|" \
	"nvme*q[1-9]*|virtio[0-9]*-req*|hrtick|hwlat|isolcpus|irqbalance|membarrier|NMI|SMI"

void tg_glossary_deinit(struct tg_glossary *glossary)
{
	for (size_t i = 0; i < glossary->entry_count; i++) {
		free(glossary->entries[i].name);
		tg_cure_deinit(&glossary->entries[i].cure);
	}
	for (size_t i = 0; i < glossary->unknown_count; i++) {
		free(glossary->unknown[i].name);
		free(glossary->unknown[i].near);
	}
	free(glossary->entries);
	free(glossary->unknown);
	if (glossary->seen)
		tg_names_destroy(glossary->seen);
}

static bool is_new(struct tg_glossary *glossary, const char *name)
{
	if (!glossary->seen)
		glossary->seen = tg_names_create();
	if (tg_names_get(glossary->seen, name)->id < glossary->seen_count)
		return false;
	glossary->seen_count++;
	return true;
}

static void cut_at(char *name, const char *mark)
{
	char *found = strstr(name, mark);

	if (found && found > name)
		*found = '\0';
}

/* "vmstat_update" for "vmstat_update.isra.0+0x1c/0x50 [module]". */
static char *bare_name(const char *typed)
{
	static const char *const marks[] = { "+0x",	   " [",     "(",     ".isra",
					     ".constprop", ".part.", ".cold", ".llvm." };
	char *name = tg_strndup(typed + strspn(typed, " \t"), MAX_NAME);

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		cut_at(name, marks[i]);
	for (size_t length = strlen(name); length > 1 && strchr(" \t:,", name[length - 1]);)
		name[--length] = '\0';
	return name;
}

/* Also as an entry point, a syscall's handler or an event spells it. */
static bool look_up_variants(const char *name, struct tg_entry_of_name *entry)
{
	TG_FREE char *copy = tg_strdup(name);
	char *stem = copy;

	if (tg_look_up(name, entry))
		return true;
	if (tg_matches("*_entry|*_exit", stem))
		*strrchr(stem, '_') = '\0';
	if (tg_matches("sys_enter_*|sys_exit_*", stem))
		stem = strchr(stem + strlen("sys_"), '_') + 1;
	else if (tg_matches("sys_*|__*_sys_*", stem))
		stem = strstr(stem, "sys_") + strlen("sys_");
	else if (tg_matches("sysvec_*|__sysvec_*|asm_sysvec_*", stem))
		stem = strstr(stem, "sysvec_") + strlen("sysvec_");
	if (strcmp(stem, name) != 0)
		return tg_look_up(stem, entry);
	for (char *c = stem; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return strcmp(stem, name) != 0 && tg_look_up(stem, entry);
}

/* "stat_interval" for "vm.stat_interval=120" and for its path, "msr/smi" for "msr/smi/". */
static bool look_up_qualified(const char *name, struct tg_entry_of_name *entry)
{
	TG_FREE char *stem = tg_strndup(name, strcspn(name, "="));

	if (tg_matches("?*/", stem))
		*strrchr(stem, '/') = '\0';
	if (tg_look_up(stem, entry))
		return true;
	if (tg_matches("kernel.*_*|vm.*_*|workqueue.*_*|kfence.*_*", stem))
		return tg_look_up(strchr(stem, '.') + 1, entry);
	return tg_matches("*/*_*", stem) && tg_look_up(strrchr(stem, '/') + 1, entry);
}

static bool add_entry(struct tg_glossary *glossary, const char *name)
{
	struct tg_entry_of_name entry = {};

	if (!look_up_variants(name, &entry) && !look_up_qualified(name, &entry))
		return false;
	entry.name = tg_strdup(name);
	*tg_append(glossary->entries, glossary->entry_count) = entry;
	return true;
}

/* A slip of the fingers is nearer than a name of which this is only a part. 0 is far. */
static size_t nearness(const char *typed, const char *known)
{
	size_t length = strlen(typed), distance = tg_edit_distance(typed, known);

	if (distance <= 1 + length / 6 && distance < length / 2)
		return (size_t)2 * MAX_NAME - distance;
	if ((length >= 3 && strcasestr(known, typed)) ||
	    (strlen(known) >= MIN_STEM && strchr(known, '_') && strstr(typed, known)))
		return MAX_NAME - distance;
	return 0;
}

static char *find_near(const char *typed)
{
	TG_FREE char *names = tg_known_names();
	struct near {
		const char *name;
		size_t score;
	} best[MAX_NEAR + 1] = {};
	char *text = NULL;

	for (char *rest = names; *rest;) {
		const char *known = strsep(&rest, "\n");
		struct near next = { known, nearness(typed, known) };

		for (size_t i = 0; i < MAX_NEAR && next.score; i++) {
			struct near held = best[i];

			if (held.name && strcmp(held.name, next.name) == 0)
				break;
			if (next.score > held.score || next.name != known) {
				best[i] = next;
				next = held;
			}
		}
	}
	for (const struct near *near = best; near->name; near++)
		tg_concat(&text, "%s%s", text ? " " : "", near->name);
	return text;
}

static void add_name(struct tg_glossary *glossary, const char *typed)
{
	TG_FREE char *name = bare_name(typed);

	if (!is_new(glossary, name) || add_entry(glossary, name))
		return;

	char *near = glossary->unknown_count < MAX_UNKNOWN ? find_near(name) : NULL;

	*tg_append(glossary->unknown, glossary->unknown_count) =
		(struct tg_unknown_name){ tg_strdup(name), near };
}

static bool is_name_byte(char c)
{
	return isalnum((unsigned char)c) || (c && strchr("_./-", c));
}

/* A word may be a name with punctuation in it, as a thread's is, or several, as a path is. */
static void add_word(struct tg_glossary *glossary, const char *word)
{
	TG_FREE char *whole = bare_name(word + strspn(word, "./-"));

	for (size_t length = strlen(whole); length && strchr("./-", whole[length - 1]);)
		whole[--length] = '\0';
	if (!tg_matches(KERNEL_NAMES, whole) || !is_new(glossary, whole) ||
	    add_entry(glossary, whole))
		return;
	if (!strpbrk(whole, "./-") && glossary->unknown_count < MAX_UNKNOWN)
		tg_append(glossary->unknown, glossary->unknown_count)->name = tg_strdup(whole);
	for (char *rest = whole; rest;) {
		const char *part = strsep(&rest, "./-");

		if (tg_matches(KERNEL_NAMES, part) && is_new(glossary, part))
			add_entry(glossary, part);
	}
}

/* With one word to a line, each is meant as a name. */
static bool is_list(const char *text, size_t length)
{
	bool has_word = false;

	for (size_t i = 0; i < length; i++) {
		if (has_word && isblank((unsigned char)text[i - 1]) &&
		    isgraph((unsigned char)text[i]))
			return false;
		has_word = text[i] != '\n' && (has_word || isalnum((unsigned char)text[i]));
	}
	return true;
}

static bool scan(struct tg_glossary *glossary, const char *text, size_t length, size_t max_entries,
		 void (*add)(struct tg_glossary *, const char *))
{
	TG_AUTO(tg_names) *words = tg_names_create();
	const char *end = text + length;
	size_t word_count = 0;

	for (const char *word = text, *next; word < end && glossary->entry_count < max_entries;
	     word = next + 1) {
		for (next = word; next < end && is_name_byte(*next);)
			next++;
		if (next == word || next - word > MAX_NAME || isdigit((unsigned char)*word))
			continue;

		const struct tg_name *name = tg_names_intern(words, word, (size_t)(next - word));

		if (name->id == word_count) {
			word_count++;
			add(glossary, name->text);
		}
		if (glossary->seen_count > MAX_SEEN)
			return false;
	}
	return true;
}

bool tg_glossary_add_text(struct tg_glossary *glossary, const char *text, size_t length)
{
	return scan(glossary, text, length, SIZE_MAX, is_list(text, length) ? add_name : add_word);
}

void tg_glossary_add_name(struct tg_glossary *glossary, const char *name)
{
	TG_FREE char *bare = bare_name(name);
	size_t count = glossary->entry_count;

	/* A few names have a space in them, but most often it is a line from a trace. */
	if (strchr(bare, ' '))
		scan(glossary, name, strlen(name), SIZE_MAX, add_word);
	if (glossary->entry_count == count)
		add_name(glossary, name);
}

bool tg_has_known_names(const char *text)
{
	__attribute__((cleanup(tg_glossary_deinit))) struct tg_glossary glossary = {};

	scan(&glossary, text, strlen(text), 1, add_word);
	return glossary.entry_count > 0;
}
