/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Parses a file's chunks ahead on threads, and hands them over in order. */
#pragma once

#include "parsers/text/chunk.h"

struct tg_pipeline;

/* chunking is borrowed. jobs counts the calling thread, which parses when it would have to wait. */
struct tg_pipeline *tg_pipeline_create(const struct tg_chunking *chunking, int jobs);
void tg_pipeline_destroy(struct tg_pipeline *pipeline);

/* *ret is NULL at the end. The chunk is the caller's to change until the next call. */
struct tg_error *tg_pipeline_next(struct tg_pipeline *pipeline, struct tg_chunk **ret);

void tg_pipeline_rewind(struct tg_pipeline *pipeline);
