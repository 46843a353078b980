/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a source on a thread of its own, so that decoding and analysis overlap. */
#pragma once

#include "model/source.h"

/*
 * Adopts the source. Its thread runs from the first next() until the end, an error or a
 * rewind; only outside that time may the caller look at what the source shares.
 * The result's input is empty.
 */
struct tg_source *tg_ahead_create(struct tg_source *inner);
