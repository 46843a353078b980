/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A stretch in which tracing was off looks like silence. This makes it a loss of records. */
#pragma once

#include "model/source.h"

/* Adopts the events and borrows the recording. The result's input is empty. */
struct tg_source *tg_pauses_create(struct tg_source *events, const struct tg_recording *recording);

/* NULL if there is no recording or no pause. The caller frees it. */
char *tg_pauses_warning(const struct tg_recording *recording);
