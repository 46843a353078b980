/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A binary trace that came by mail, which must not go through the repairs of text. */
#pragma once

#include <stdbool.h>

#include "parsers/io/file.h"

typedef bool tg_detector(const void *start, size_t size);

/* If the file is a mail with one attachment that detect() accepts, replaces it by that. */
struct tg_error *tg_detach(struct tg_file **file, tg_detector *detect);
