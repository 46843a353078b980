// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/symbols.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config.h"

#if TG_HAVE_LIBDW
#include <elfutils/libdwfl.h>

#if TG_HAVE_DEMANGLE
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#endif

struct function {
	struct tg_symbol symbol;
	/* Among those at one address, the lowest is kept. */
	size_t obscurity;
	char *demangled;
};

/* A stretch of code from one compilation unit. */
struct unit_range {
	struct tg_symbol bounds;
	Dwarf_Die *unit;
	Dwarf_Addr bias;
};

struct tg_symbols {
	int fd;
	struct stat opened;
	Dwfl *dwfl;
	Dwfl_Module *module;
	Elf *elf;
	GElf_Ehdr header;
	GElf_Phdr *segments; /* the executable ones */
	size_t segment_count;
	char *build_id;
	bool indexed, ranges_indexed;
	struct function *functions; /* by address, and none inside another */
	size_t function_count;
	struct unit_range *ranges; /* by address */
	size_t range_count;
};

static const Dwfl_Callbacks callbacks = {
	.find_elf = dwfl_build_id_find_elf,
	.find_debuginfo = dwfl_standard_find_debuginfo,
	.section_address = dwfl_offline_section_address,
};

struct tg_error *tg_symbols_check(void)
{
	return NULL;
}

static void read_segments(struct tg_symbols *symbols)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(symbols->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			*tg_append(symbols->segments, symbols->segment_count) = segment;
}

struct tg_error *tg_symbols_adopt(int fd, const char *path, struct tg_symbols **ret)
{
	TG_AUTO(tg_symbols) *symbols = tg_alloc(1, sizeof(*symbols));
	GElf_Addr bias;

	symbols->fd = fd;
	if (fstat(fd, &symbols->opened) || !S_ISREG(symbols->opened.st_mode))
		return tg_error(TG_ERR_HOST, "%s is not a regular file", path);
	symbols->dwfl = dwfl_begin(&callbacks);
	if (!symbols->dwfl)
		tg_out_of_memory();

	/* A base of 0, added to p_vaddr, leaves every address as it is in the file. */
	symbols->module = dwfl_report_elf(symbols->dwfl, path, path, fd, 0, true);
	if (!symbols->module)
		return tg_error(TG_ERR_HOST, "%s: %s", path, dwfl_errmsg(-1));
	dwfl_report_end(symbols->dwfl, NULL, NULL);
	symbols->elf = dwfl_module_getelf(symbols->module, &bias);
	if (!gelf_getehdr(symbols->elf, &symbols->header))
		return tg_error(TG_ERR_HOST, "%s: %s", path, dwfl_errmsg(-1));
	read_segments(symbols);
	*ret = tg_take(symbols);
	return NULL;
}

struct tg_error *tg_symbols_open(const char *path, struct tg_symbols **ret)
{
	/* By now the path may name a FIFO. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	return fd < 0 ? tg_error_errno("cannot open %s", path) : tg_symbols_adopt(fd, path, ret);
}

void tg_symbols_destroy(struct tg_symbols *symbols)
{
	for (size_t i = 0; i < symbols->function_count; i++)
		free(symbols->functions[i].demangled);
	/* A module owns its descriptor. */
	if (!symbols->module)
		close(symbols->fd);
	dwfl_end(symbols->dwfl);
	free(symbols->functions);
	free(symbols->ranges);
	free(symbols->segments);
	free(symbols->build_id);
	free(symbols);
}

const char *tg_symbols_build_id(struct tg_symbols *symbols)
{
	const unsigned char *bits;
	GElf_Addr address;
	int length = symbols->build_id ? 0 : dwfl_module_build_id(symbols->module, &bits, &address);

	for (int i = 0; i < length; i++)
		tg_concat(&symbols->build_id, "%02x", bits[i]);
	return symbols->build_id;
}

bool tg_symbols_is_x86_64(const struct tg_symbols *symbols)
{
	return symbols->header.e_machine == EM_X86_64;
}

bool tg_symbols_changed(const struct tg_symbols *symbols)
{
	struct stat now;

	return fstat(symbols->fd, &now) || now.st_size != symbols->opened.st_size ||
	       memcmp(&now.st_mtim, &symbols->opened.st_mtim, sizeof(now.st_mtim)) != 0;
}

bool tg_symbols_address(const struct tg_symbols *symbols, uint64_t offset, uint64_t *address)
{
	for (size_t i = 0; i < symbols->segment_count; i++) {
		const GElf_Phdr *segment = &symbols->segments[i];

		if (offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

const uint8_t *tg_symbols_code(const struct tg_symbols *symbols, const struct tg_symbol *function)
{
	size_t size;
	const uint8_t *file = (const uint8_t *)elf_rawfile(symbols->elf, &size);

	for (size_t i = 0; file && i < symbols->segment_count; i++) {
		const GElf_Phdr *segment = &symbols->segments[i];
		uint64_t start = function->address - segment->p_vaddr;

		if (segment->p_offset <= size && segment->p_filesz <= size - segment->p_offset &&
		    start < segment->p_filesz && function->size <= segment->p_filesz - start)
			return file + segment->p_offset + start;
	}
	return NULL;
}

static void add_function(struct tg_symbols *symbols, struct tg_symbol symbol, size_t obscurity)
{
	if (tg_symbols_code(symbols, &symbol))
		*tg_append(symbols->functions, symbols->function_count) =
			(struct function){ .symbol = symbol, .obscurity = obscurity };
}

static void add_named_functions(struct tg_symbols *symbols)
{
	int count = dwfl_module_getsymtab(symbols->module);

	for (int i = 1; i < count; i++) {
		GElf_Sym entry;
		GElf_Addr address;
		GElf_Word section;
		const char *name = dwfl_module_getsym_info(symbols->module, i, &entry, &address,
							   &section, NULL, NULL);

		if (!name || !*name || section == SHN_UNDEF)
			continue;

		int type = GELF_ST_TYPE(entry.st_info);
		/* Assembly often leaves out .type and .size; a local label is no function. */
		bool exported = type == STT_NOTYPE && GELF_ST_BIND(entry.st_info) != STB_LOCAL;

		/* Of aliases, people know the shortest: malloc, not __libc_malloc. */
		if (type == STT_FUNC || type == STT_GNU_IFUNC || exported)
			add_function(symbols, (struct tg_symbol){ name, address, entry.st_size },
				     strlen(name));
	}
}

/*
 * strip leaves .eh_frame, where each entry starts with a function's bounds. Toolchains write
 * them as two 32-bit numbers, the first relative to itself; any other form points outside the
 * code and is dropped.
 */
static void add_unwound_functions(struct tg_symbols *symbols, Elf_Data *table, uint64_t address)
{
	Dwarf_CFI_Entry entry;
	int32_t bounds[2];

	for (Dwarf_Off offset = 0; table && dwarf_next_cfi(symbols->header.e_ident, table, true,
							   offset, &offset, &entry) == 0;) {
		if (dwarf_cfi_cie_p(&entry) ||
		    entry.fde.end - entry.fde.start < (ptrdiff_t)sizeof(bounds))
			continue;
		memcpy(bounds, entry.fde.start, sizeof(bounds));

		int64_t start = entry.fde.start - (const uint8_t *)table->d_buf + bounds[0];

		add_function(symbols,
			     (struct tg_symbol){ .address = address + (uint64_t)start,
						 .size = (uint32_t)bounds[1] },
			     SIZE_MAX);
	}
}

static void add_section_functions(struct tg_symbols *symbols)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(symbols->elf, &names))
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(symbols->elf, section));) {
		const char *name = gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS ?
					   elf_strptr(symbols->elf, names, header.sh_name) :
					   NULL;

		if (name && strcmp(name, ".eh_frame") == 0)
			add_unwound_functions(symbols, elf_rawdata(section, NULL), header.sh_addr);
		else if (name && strncmp(name, ".plt", strlen(".plt")) == 0)
			add_function(symbols,
				     (struct tg_symbol){ name, header.sh_addr, header.sh_size }, 0);
	}
}

static int compare_functions(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	if (a->symbol.address != b->symbol.address)
		return TG_COMPARE(a->symbol.address, b->symbol.address);
	if (a->obscurity != b->obscurity || !a->symbol.name)
		return TG_COMPARE(a->obscurity, b->obscurity);
	return strcmp(a->symbol.name, b->symbol.name);
}

static void index_functions(struct tg_symbols *symbols)
{
	struct tg_symbol *last = NULL;
	size_t kept = 0;

	symbols->indexed = true;
	add_named_functions(symbols);
	add_section_functions(symbols);
	tg_sort(symbols->functions, symbols->function_count, sizeof(*symbols->functions),
		compare_functions);

	for (size_t i = 0; i < symbols->function_count; i++) {
		struct function next = symbols->functions[i];

		/* A symbol without a size takes an alias's, or else runs up to the next one. */
		if (last && !last->size)
			last->size = next.symbol.address == last->address ?
					     next.symbol.size :
					     next.symbol.address - last->address;
		if (last && (next.symbol.address == last->address ||
			     next.symbol.address - last->address < last->size))
			continue;
		symbols->functions[kept] = next;
		last = &symbols->functions[kept++].symbol;
	}
	symbols->function_count = kept;
}

/* For any element that starts with a struct tg_symbol. */
static int compare_address(const void *key, const void *element)
{
	uint64_t address = *(const uint64_t *)key;
	const struct tg_symbol *symbol = element;

	return address < symbol->address ? -1 : address - symbol->address >= symbol->size;
}

const struct tg_symbol *tg_symbols_function(struct tg_symbols *symbols, uint64_t address)
{
	if (!symbols->indexed)
		index_functions(symbols);
	if (!symbols->function_count)
		return NULL;

	struct function *function = bsearch(&address, symbols->functions, symbols->function_count,
					    sizeof(*function), compare_address);

	if (!function)
		return NULL;
#if TG_HAVE_DEMANGLE
	if (function->symbol.name && !function->demangled &&
	    (function->demangled = cplus_demangle(function->symbol.name, DMGL_AUTO)))
		function->symbol.name = function->demangled;
#endif
	return &function->symbol;
}

static bool is_called(const char *symbol, const char *name)
{
	size_t length = strlen(name);
	TG_FREE char *plain = NULL;

#if TG_HAVE_DEMANGLE
	plain = cplus_demangle(symbol, DMGL_AUTO);
#endif
	return (plain && strcmp(plain, name) == 0 && !strstr(symbol, ".cold")) ||
	       (strncmp(symbol, name, length) == 0 &&
		fnmatch("*(.@(isra|constprop|lto_priv|llvm).+([0-9]))?(@*)", symbol + length,
			FNM_EXTMATCH) == 0);
}

size_t tg_symbols_find(struct tg_symbols *symbols, const char *name, uint64_t **offsets)
{
	const uint8_t *file = (const uint8_t *)elf_rawfile(symbols->elf, NULL);
	int symbol_count = dwfl_module_getsymtab(symbols->module);
	size_t count = 0;

	for (int i = 1; i < symbol_count; i++) {
		GElf_Sym entry;
		GElf_Addr address;
		GElf_Word section;
		const char *symbol = dwfl_module_getsym_info(symbols->module, i, &entry, &address,
							     &section, NULL, NULL);

		if (!symbol || section == SHN_UNDEF || GELF_ST_TYPE(entry.st_info) != STT_FUNC ||
		    !is_called(symbol, name))
			continue;

		const uint8_t *code =
			tg_symbols_code(symbols, &(struct tg_symbol){ NULL, address });
		size_t known = 0;

		while (code && known < count && file + (*offsets)[known] != code)
			known++;
		if (code && known == count)
			*tg_append(*offsets, count) = (uint64_t)(code - file);
	}
	return count;
}

bool tg_symbols_has_section(const struct tg_symbols *symbols, const char *name)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(symbols->elf, &names))
		return false;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(symbols->elf, section));)
		if (gelf_getshdr(section, &header) &&
		    strcmp(elf_strptr(symbols->elf, names, header.sh_name) ?: "", name) == 0)
			return true;
	return false;
}

static int compare_ranges(const void *left, const void *right)
{
	const struct unit_range *a = left, *b = right;

	return TG_COMPARE(a->bounds.address, b->bounds.address);
}

/* libdw's own index needs .debug_aranges, which clang does not write. */
static void index_ranges(struct tg_symbols *symbols)
{
	Dwarf_Addr bias, base, start, end;

	symbols->ranges_indexed = true;
	for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(symbols->module, unit, &bias));)
		for (ptrdiff_t next = 0;
		     (next = dwarf_ranges(unit, next, &base, &start, &end)) > 0;)
			/* The linker leaves the ranges of discarded code at 0. */
			if (start && start < end)
				*tg_append(symbols->ranges, symbols->range_count) =
					(struct unit_range){ { NULL, start + bias, end - start },
							     unit,
							     bias };
	tg_sort(symbols->ranges, symbols->range_count, sizeof(*symbols->ranges), compare_ranges);
}

bool tg_symbols_line(struct tg_symbols *symbols, uint64_t address, const char **file, int *line)
{
	if (!symbols->ranges_indexed)
		index_ranges(symbols);
	if (!symbols->range_count)
		return false;

	const struct unit_range *range = bsearch(&address, symbols->ranges, symbols->range_count,
						 sizeof(*range), compare_address);
	Dwarf_Line *row = range ? dwarf_getsrc_die(range->unit, address - range->bias) : NULL;

	return row && dwarf_lineno(row, line) == 0 && *line > 0 &&
	       (*file = dwarf_linesrc(row, NULL, NULL));
}
#else
struct tg_error *tg_symbols_check(void)
{
	return tg_error(TG_ERR_UNSUPPORTED,
			"cannot read symbols: tracegap was built without libdw");
}

/* No file opens, so nothing else is ever called. */
struct tg_error *tg_symbols_open(const char *path, struct tg_symbols **ret)
{
	return tg_symbols_check();
}

struct tg_error *tg_symbols_adopt(int fd, const char *path, struct tg_symbols **ret)
{
	close(fd);
	return tg_symbols_open(path, ret);
}

void tg_symbols_destroy(struct tg_symbols *symbols)
{
}

const char *tg_symbols_build_id(struct tg_symbols *symbols)
{
	return NULL;
}

bool tg_symbols_is_x86_64(const struct tg_symbols *symbols)
{
	return false;
}

bool tg_symbols_changed(const struct tg_symbols *symbols)
{
	return false;
}

bool tg_symbols_address(const struct tg_symbols *symbols, uint64_t offset, uint64_t *address)
{
	return false;
}

const struct tg_symbol *tg_symbols_function(struct tg_symbols *symbols, uint64_t address)
{
	return NULL;
}

size_t tg_symbols_find(struct tg_symbols *symbols, const char *name, uint64_t **offsets)
{
	return 0;
}

bool tg_symbols_has_section(const struct tg_symbols *symbols, const char *name)
{
	return false;
}

bool tg_symbols_line(struct tg_symbols *symbols, uint64_t address, const char **file, int *line)
{
	return false;
}

const uint8_t *tg_symbols_code(const struct tg_symbols *symbols, const struct tg_symbol *function)
{
	return NULL;
}
#endif
