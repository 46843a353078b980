/* Undoes what mailers, web pages, editors and system logs do to a trace. It knows no dialect. */
#pragma once

#include <stdbool.h>

#include "parsers/io/file.h"

/*
 * *ret is a copy with each record on a line of its own, between the lines of whatever else there
 * was; or NULL if the file needs no repair. *excerpt says whether the records had to be dug out of
 * other text, as opposed to only being in another encoding.
 */
struct tg_error *tg_posted_repair(const struct tg_file *file, struct tg_file **ret, bool *excerpt);
