/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text that an editor or a Windows shell saved in another encoding. */
#pragma once

#include "parsers/io/file.h"

/*
 * If the file has a byte-order mark or ends its lines in CR alone, *ret is a copy in UTF-8 with
 * neither. Otherwise it is NULL.
 */
struct tg_error *tg_recode(const struct tg_file *file, struct tg_file **ret);
