/* For commands that take long: whether their result will have somewhere to go. */
#pragma once

#include <stdbool.h>

#include "core/error.h"

/* Creates and changes nothing. Accepts NULL, which stands for a stream. */
struct tg_error *tg_check_writable(const char *path);

/* Also fails if it is one of the inputs, among which "-" is stdin. */
struct tg_error *tg_check_output(const char *path, char *const *inputs, size_t count);

/* Whether both name one file, which need not exist yet. Either may be NULL. */
bool tg_is_same_path(const char *a, const char *b);

/* Writes all of the bytes, or leaves an earlier file as it was. A NULL path is stdout. */
struct tg_error *tg_replace_file(const char *path, const char *bytes, size_t size);
