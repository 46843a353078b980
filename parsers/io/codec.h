/* SPDX-License-Identifier: GPL-2.0-or-later */
/* gzip, zlib, xz and zstd behind one interface. Each is optional when building. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/error.h"

#define TG_CODEC_MAGIC_SIZE 6

struct tg_decoder;

/* What is left to read and the room left to write. A step advances both. */
struct tg_flow {
	const uint8_t *in;
	size_t in_size;
	uint8_t *out;
	size_t out_size;
};

enum tg_decoder_status {
	TG_DECODER_MORE, /* it needs more input or more room */
	TG_DECODER_END, /* of a stream; another may follow */
	TG_DECODER_DAMAGED,
	TG_DECODER_TOO_WIDE, /* its window passes 128 MiB */
};

/* The compression that a file with this start has, or NULL. */
const char *tg_codec_detect(const uint8_t start[TG_CODEC_MAGIC_SIZE]);

/* Fails for a name that is unknown, or whose library this build lacks. */
struct tg_error *tg_decoder_create(const char *codec, struct tg_decoder **ret);
void tg_decoder_destroy(struct tg_decoder *decoder);
TG_DEFINE_AUTO(tg_decoder)

enum tg_decoder_status tg_decoder_step(struct tg_decoder *decoder, struct tg_flow *flow);

/* Starts afresh and decodes one whole stream. False unless it fills the room exactly. */
bool tg_decoder_expand(struct tg_decoder *decoder, struct tg_flow flow);
