/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the fuzz targets share. A target aborts where a promise of the headers is broken. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/error.h"
#include "reports/render/document.h"

/* assert() that NDEBUG leaves alone. */
#define require(condition)                                                              \
	do {                                                                            \
		if (!(condition)) {                                                     \
			fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
			abort();                                                        \
		}                                                                       \
	} while (0)

/* Each target defines it. libFuzzer or replay.c calls it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whether the call succeeded. Destroys the error, which must have a message. */
bool tg_fuzz_succeeds(struct tg_error *error);

/* Renders the document, which must give ASCII as text and valid JSON. */
void tg_fuzz_render(const struct tg_doc *doc);

/* Does what `tracegap report` does with a file of these bytes. */
void tg_fuzz_report(const void *data, size_t size);
