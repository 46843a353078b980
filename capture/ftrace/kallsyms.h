/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel's function names, of which a recording keeps only those that it needs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct tg_kallsyms;

/* Whether the kernel shows us zeros for addresses. Much quicker than loading them. */
bool tg_kallsyms_are_hidden(void);

/* Reads a file like /proc/kallsyms. If that cannot be read or is hidden, the table is empty. */
struct tg_kallsyms *tg_kallsyms_create(const char *path);
void tg_kallsyms_destroy(struct tg_kallsyms *kallsyms);

/* Marks each function that any 4-byte-aligned word of the data points into. */
void tg_kallsyms_mark(struct tg_kallsyms *kallsyms, const char *data, size_t size);

void tg_kallsyms_mark_all(struct tg_kallsyms *kallsyms);

/* The lines of the marked functions, which it unmarks. The caller frees them. */
char *tg_kallsyms_take_marked(struct tg_kallsyms *kallsyms);
