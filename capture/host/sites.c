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

	for (size_t i = 0; i < recording->mapping_count; i++) {
		const struct tg_mapping *mapping = &recording->mappings[i];

		if (mapping->pid != pid || address < (uint64_t)mapping->start ||
		    address >= (uint64_t)mapping->end)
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

static void name_site(struct tg_site *site, const struct tg_mapping *mapping, struct file *file,
		      struct tg_names *names)
{
	uint64_t offset = site->address - (uint64_t)mapping->start + (uint64_t)mapping->offset;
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

static void name_sites(const struct tg_recording *recording, int32_t pid, struct tg_site *sites,
		       size_t count, struct file *files, struct tg_names *names)
{
	for (size_t i = 0; i < count; i++) {
		const struct tg_mapping *mapping = find_mapping(recording, pid, sites[i].address);

		if (mapping)
			name_site(&sites[i], mapping, &files[mapping - recording->mappings], names);
	}
}

void tg_sites_name(struct tg_analysis *analysis, struct tg_names *names)
{
	const struct tg_recording *recording = analysis->input->recording;

	if (!recording)
		return;

	TG_FREE struct file *files = tg_alloc(recording->mapping_count, sizeof(*files));

	for (size_t i = 0; i < analysis->result_count || i < analysis->stored_results; i++) {
		struct tg_result *result = &analysis->results[i];

		for (size_t j = 0; j < result->cause_count; j++)
			name_sites(recording, result->pid, result->causes[j].sites,
				   result->causes[j].site_count, files, names);
		for (size_t j = 0; j < result->wait_count; j++)
			name_sites(recording, result->pid, result->waits[j].sites,
				   result->waits[j].site_count, files, names);
	}
	for (size_t i = 0; i < recording->mapping_count; i++)
		if (files[i].symbols)
			tg_symbols_destroy(files[i].symbols);
}
