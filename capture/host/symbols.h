/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What an executable or shared library says about its own code: functions, lines
 * and bytes. An address is the file's own, as objdump prints it, wherever the file
 * was loaded. Whatever these calls return lives as long as the tg_symbols.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/error.h"

struct tg_symbols;

struct tg_symbol {
	/* Demangled. NULL in stripped code, where only the unwind table gives the bounds. */
	const char *name;
	uint64_t address, size;
};

/* Fails, naming libdw, in a build without it. So does opening a file. */
struct tg_error *tg_symbols_check(void);

/* Cheap: tables are read on first use. */
struct tg_error *tg_symbols_open(const char *path, struct tg_symbols **ret);
/* The same for an open file, which it takes over even if it fails. */
struct tg_error *tg_symbols_adopt(int fd, const char *path, struct tg_symbols **ret);
void tg_symbols_destroy(struct tg_symbols *symbols);
TG_DEFINE_AUTO(tg_symbols)

/* In hexadecimal, or NULL. */
const char *tg_symbols_build_id(struct tg_symbols *symbols);
bool tg_symbols_is_x86_64(const struct tg_symbols *symbols);
/* Whether the file was written to since it was opened. If so, ask nothing more of it. */
bool tg_symbols_changed(const struct tg_symbols *symbols);

/* For a pointer into a mapping, offset is pointer - start + the mapping's file offset. */
bool tg_symbols_address(const struct tg_symbols *symbols, uint64_t offset, uint64_t *address);

/* The function around the address, or NULL. */
const struct tg_symbol *tg_symbols_function(struct tg_symbols *symbols, uint64_t address);

/*
 * Where in the file the functions of that name begin, be it plain, mangled or one of several
 * aliases. Copies that the compiler specialised count too. The caller frees the list.
 */
size_t tg_symbols_find(struct tg_symbols *symbols, const char *name, uint64_t **offsets);

bool tg_symbols_has_section(const struct tg_symbols *symbols, const char *name);

/* False without debug information, in the file or installed beside it. */
bool tg_symbols_line(struct tg_symbols *symbols, uint64_t address, const char **file, int *line);

/* The function's size bytes, or NULL if the file lacks them. */
const uint8_t *tg_symbols_code(const struct tg_symbols *symbols, const struct tg_symbol *function);
