/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text from a trace may hold any byte. These keep it text. The caller frees each result. */
#pragma once

#include <stddef.h>

/* Printable ASCII; every other byte becomes \xNN. */
char *tg_escape_ascii(const char *text);

/* Valid UTF-8; each byte that is no part of a character becomes \xNN. */
char *tg_escape_utf8(const char *text);

/* As tg_escape_utf8(), and so do controls, among them those that turn the writing direction. */
char *tg_escape_printable(const char *text);

/* As tg_escape_printable(), for an element's content or an attribute in double quotes. */
char *tg_escape_html(const char *text);

/* One word for a shell, quoted only where it has to be. */
char *tg_escape_shell(const char *word);

/* A command line for a shell, from a list that ends in NULL. */
char *tg_escape_command(char *const *words);
