/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Undoes what mailers, web pages, editors and system logs do to a trace. It knows no dialect. */
#pragma once

#include "parsers/text/text.h"

/*
 * tg_text_open_with(), on a copy if the file needs repair: one with each record on a line of its
 * own, between the lines of whatever else there was.
 */
struct tg_error *tg_posted_open(const struct tg_file *file, struct tg_names *names,
				struct tg_text_options options, struct tg_source **ret);
