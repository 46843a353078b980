// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/symbols.h"

#include <link.h>

#include "config.h"
#include "tests/unit/unit.h"

#if TG_HAVE_LIBDW
struct search {
	uintptr_t pointer;
	const char *path;
	uint64_t offset;
};

static int find_offset(struct dl_phdr_info *object, size_t size, void *context)
{
	struct search *search = context;

	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		uint64_t start = search->pointer - object->dlpi_addr - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && start < segment->p_filesz) {
			search->path = *object->dlpi_name ? object->dlpi_name : "/proc/self/exe";
			search->offset = segment->p_offset + start;
			return 1;
		}
	}
	return 0;
}

static struct tg_symbols *open_around(uintptr_t pointer, uint64_t *address)
{
	struct search search = { .pointer = pointer };
	struct tg_symbols *symbols;

	ck_assert(dl_iterate_phdr(find_offset, &search));
	assert_ok(tg_symbols_open(search.path, &symbols));
	ck_assert(tg_symbols_address(symbols, search.offset, address));
	return symbols;
}

START_TEST(finds_a_function_by_its_name)
{
	struct search search = { .pointer = (uintptr_t)find_offset };
	TG_AUTO(tg_symbols) *symbols = NULL;
	TG_FREE uint64_t *offsets = NULL;

	ck_assert(dl_iterate_phdr(find_offset, &search));
	assert_ok(tg_symbols_open(search.path, &symbols));
	ck_assert_uint_eq(tg_symbols_find(symbols, "find_offse", &offsets), 0);
	ck_assert_uint_eq(tg_symbols_find(symbols, "find_offset", &offsets), 1);
	ck_assert_uint_eq(*offsets, search.offset);
	ck_assert(tg_symbols_has_section(symbols, ".text"));
	ck_assert(!tg_symbols_has_section(symbols, ".gopclntab"));
}

START_TEST(finds_its_own_code)
{
	uint64_t address;
	TG_AUTO(tg_symbols) *symbols = open_around((uintptr_t)find_offset + 4, &address);
	const struct tg_symbol *function = tg_symbols_function(symbols, address);
	const char *file;
	int line;

	ck_assert_str_eq(function->name, "find_offset");
	ck_assert_uint_eq(function->address, address - 4);
	ck_assert_mem_eq(tg_symbols_code(symbols, function), (void *)find_offset, function->size);
	ck_assert_ptr_null(tg_symbols_function(symbols, 1));
	ck_assert(!tg_symbols_changed(symbols));

	/* A release build has no lines. */
	if (tg_symbols_line(symbols, address, &file, &line)) {
		ck_assert_str_eq(basename(file), "symbols.c");
		ck_assert_int_lt(line, __LINE__);
	}
}

START_TEST(finds_code_in_a_library)
{
	uint64_t address;
	TG_AUTO(tg_symbols) *symbols = open_around((uintptr_t)lldiv, &address);

	ck_assert_uint_eq(tg_symbols_function(symbols, address + 1)->address, address);
	ck_assert_ptr_nonnull(strstr(tg_symbols_function(symbols, address)->name, "div"));
	ck_assert_uint_ge(strlen(tg_symbols_build_id(symbols)), 16);
}

START_TEST(refuses_what_is_no_program)
{
	struct tg_symbols *symbols;

	assert_fails(tg_symbols_open("meson.build", &symbols), "ELF");
	assert_fails(tg_symbols_open("tests", &symbols), "not a regular file");
	assert_fails(tg_symbols_open("missing", &symbols), "No such file");
}

TG_SUITE(finds_a_function_by_its_name, finds_its_own_code, finds_code_in_a_library,
	 refuses_what_is_no_program)
#else
START_TEST(names_the_missing_library)
{
	struct tg_symbols *symbols;

	assert_fails(tg_symbols_open("/proc/self/exe", &symbols), "without libdw");
}

TG_SUITE(names_the_missing_library)
#endif
