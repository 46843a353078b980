// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/sites.h"

#include <string.h>

#include "capture/host/symbols.h"

/* The file of one mapping, opened when a site first needs it. */
struct file {
	bool tried;
	struct tg_symbols *symbols; /* NULL unless it is the file that was recorded */
};

/* NULL also if there are several: the task ran two programs, and the address may be of either. */
static const struct tg_mapping *find_mapping(const struct tg_recording *recording, int32_t pid,
					     uint64_t address)
{
	const struct tg_mapping *found = NULL;
	int32_t process = tg_recording_tgid(recording, pid) ?: pid;

	for (size_t i = 0; i < recording->mapping_count; i++) {
		const struct tg_mapping *mapping = &recording->mappings[i];

		if ((mapping->pid != pid && mapping->pid != process) ||
		    address < (uint64_t)mapping->start || address >= (uint64_t)mapping->end)
			continue;
		if (found && (strcmp(found->path, mapping->path) != 0 ||
			      found->start - found->offset != mapping->start - mapping->offset))
			return NULL;
		if (!found || !found->build_id)
			found = mapping;
	}
	return found;
}

static struct tg_symbols *open_unchanged(const struct tg_mapping *mapping)
{
	TG_AUTO(tg_symbols) *symbols = NULL;

	if (!mapping->build_id)
		return NULL;

	TG_AUTO(tg_error) *error = tg_symbols_open(mapping->path, &symbols);
	const char *id = error ? NULL : tg_symbols_build_id(symbols);

	return id && strcmp(id, mapping->build_id) == 0 ? tg_take(symbols) : NULL;
}

static void name_site(struct tg_site *site, uint64_t pointer, const struct tg_mapping *mapping,
		      struct file *file, struct tg_names *names)
{
	uint64_t offset = pointer - (uint64_t)mapping->start + (uint64_t)mapping->offset;
	uint64_t address;
	const char *source;

	if (!file->tried)
		*file = (struct file){ true, open_unchanged(mapping) };
	if (!file->symbols || !tg_symbols_address(file->symbols, offset, &address))
		return;

	const struct tg_symbol *function = tg_symbols_function(file->symbols, address);

	if (function && function->name)
		site->function = tg_names_get(names, function->name);
	if (tg_symbols_line(file->symbols, address, &source, &site->line))
		site->file = tg_names_get(names, source);
}

struct naming {
	const struct tg_recording *recording;
	struct file *files; /* one for each mapping */
	struct tg_names *names;
};

/* Processes share their libraries, and reading one's debug information is slow. */
static struct file *file_of(const struct naming *naming, const struct tg_mapping *mapping)
{
	const struct tg_mapping *all = naming->recording->mappings, *first = all;

	while (first != mapping && !(first->build_id && mapping->build_id &&
				     strcmp(first->build_id, mapping->build_id) == 0 &&
				     strcmp(first->path, mapping->path) == 0))
		first++;
	return &naming->files[first - all];
}

/* A return address lies behind its call, and may be on the next line or in the next function. */
static void name_sites(const struct naming *naming, int32_t pid, struct tg_site *sites,
		       size_t count, bool are_returns)
{
	for (size_t i = 0; i < count; i++) {
		uint64_t pointer = sites[i].address - are_returns;
		const struct tg_mapping *mapping = find_mapping(naming->recording, pid, pointer);

		if (mapping)
			name_site(&sites[i], pointer, mapping, file_of(naming, mapping),
				  naming->names);
	}
}

static void name_result(const struct naming *naming, struct tg_result *result)
{
	for (size_t i = 0; i < result->cause_count; i++)
		name_sites(naming, result->pid, result->causes[i].sites,
			   result->causes[i].site_count, false);
	for (size_t i = 0; i < result->wait_count; i++) {
		struct tg_wait *wait = &result->waits[i];

		name_sites(naming, result->pid, wait->sites, wait->site_count, false);
		name_sites(naming, result->pid, wait->callers, wait->caller_count, true);
	}
}

void tg_sites_name(struct tg_analysis *analysis, struct tg_names *names)
{
	const struct tg_recording *recording = analysis->input->recording;

	if (!recording)
		return;

	TG_FREE struct file *files = tg_alloc(recording->mapping_count, sizeof(*files));
	const struct naming naming = { recording, files, names };

	for (size_t i = 0; i < analysis->result_count || i < analysis->stored_results; i++)
		name_result(&naming, &analysis->results[i]);
	for (size_t i = 0; i < recording->mapping_count; i++)
		if (files[i].symbols)
			tg_symbols_destroy(files[i].symbols);
}
