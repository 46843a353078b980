/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Mail as a mailer saves it: one message or a whole mbox. */
#pragma once

#include "parsers/io/file.h"
#include "parsers/text/scan.h"

/* Whether a file that starts so has the headers of a message. */
bool tg_is_mail(struct tg_slice head);

/* Whether it is a quoted-printable body that was copied without its headers. */
bool tg_is_quoted_printable(struct tg_slice head);

/* It may replace the part. */
typedef struct tg_error *tg_part_sink(void *context, struct tg_file **part);

/* Passes on each body and attachment, decoded. Both fail in a build without GMime. */
struct tg_error *tg_mail_read(const struct tg_file *file, tg_part_sink *sink, void *context);
struct tg_error *tg_quoted_printable_read(const struct tg_file *file, tg_part_sink *sink,
					  void *context);
