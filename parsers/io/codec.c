// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/io/codec.h"

#include <string.h>

#include "config.h"

#if TG_HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#if TG_HAVE_LZMA
#include <lzma.h>
#endif
#if TG_HAVE_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

struct library {
	/* Makes the state ready for a new stream; the first call gets NULL and allocates it. */
	void *(*reset)(void *state);
	enum tg_decoder_status (*step)(void *state, struct tg_flow *flow);
	void (*destroy)(void *state);
};

struct tg_decoder {
	const struct library *library;
	void *state;
};

static __attribute__((unused)) void advance(struct tg_flow *flow, size_t read, size_t written)
{
	flow->in += read;
	flow->in_size -= read;
	flow->out += written;
	flow->out_size -= written;
}

#if TG_HAVE_ZLIB
static void *zlib_reset(void *state)
{
	z_stream *stream = state ?: tg_alloc(1, sizeof(*stream));

	/* Adding 32 accepts both the zlib and the gzip header. */
	if ((state ? inflateReset(stream) : inflateInit2(stream, MAX_WBITS + 32)) != Z_OK)
		tg_out_of_memory();
	return stream;
}

static enum tg_decoder_status zlib_step(void *state, struct tg_flow *flow)
{
	z_stream *stream = state;

	stream->next_in = flow->in;
	stream->avail_in = (uInt)flow->in_size;
	stream->next_out = flow->out;
	stream->avail_out = (uInt)flow->out_size;
	int status = inflate(stream, Z_NO_FLUSH);

	advance(flow, flow->in_size - stream->avail_in, flow->out_size - stream->avail_out);
	if (status == Z_STREAM_END)
		return TG_DECODER_END;
	return status == Z_OK || status == Z_BUF_ERROR ? TG_DECODER_MORE : TG_DECODER_DAMAGED;
}

static void zlib_destroy(void *state)
{
	inflateEnd(state);
	free(state);
}

static const struct library zlib = { zlib_reset, zlib_step, zlib_destroy };
#else
static const struct library zlib = { 0 };
#endif

#if TG_HAVE_LZMA
/* As zstd's own default limit. xz -9 needs 65 MiB. */
#define XZ_MEMORY_LIMIT (128 << 20)

static void *xz_reset(void *state)
{
	lzma_stream *stream = state ?: tg_alloc(1, sizeof(*stream));

	if (lzma_stream_decoder(stream, XZ_MEMORY_LIMIT, 0) != LZMA_OK)
		tg_out_of_memory();
	return stream;
}

static enum tg_decoder_status xz_step(void *state, struct tg_flow *flow)
{
	lzma_stream *stream = state;

	stream->next_in = flow->in;
	stream->avail_in = flow->in_size;
	stream->next_out = flow->out;
	stream->avail_out = flow->out_size;
	lzma_ret status = lzma_code(stream, LZMA_RUN);

	advance(flow, flow->in_size - stream->avail_in, flow->out_size - stream->avail_out);
	if (status == LZMA_STREAM_END)
		return TG_DECODER_END;
	if (status == LZMA_MEMLIMIT_ERROR)
		return TG_DECODER_TOO_WIDE;
	return status == LZMA_OK || status == LZMA_BUF_ERROR ? TG_DECODER_MORE : TG_DECODER_DAMAGED;
}

static void xz_destroy(void *state)
{
	lzma_end(state);
	free(state);
}

static const struct library xz = { xz_reset, xz_step, xz_destroy };
#else
static const struct library xz = { 0 };
#endif

#if TG_HAVE_ZSTD
static void *zstd_reset(void *state)
{
	ZSTD_DCtx *context = state ?: ZSTD_createDCtx();

	if (!context)
		tg_out_of_memory();
	ZSTD_DCtx_reset(context, ZSTD_reset_session_only);
	return context;
}

static enum tg_decoder_status zstd_step(void *state, struct tg_flow *flow)
{
	ZSTD_inBuffer in = { flow->in, flow->in_size };
	ZSTD_outBuffer out = { flow->out, flow->out_size };
	size_t status = ZSTD_decompressStream(state, &out, &in);

	advance(flow, in.pos, out.pos);
	if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
		return TG_DECODER_TOO_WIDE;
	if (ZSTD_isError(status))
		return TG_DECODER_DAMAGED;
	return status ? TG_DECODER_MORE : TG_DECODER_END;
}

static void zstd_destroy(void *state)
{
	ZSTD_freeDCtx(state);
}

static const struct library zstd = { zstd_reset, zstd_step, zstd_destroy };
#else
static const struct library zstd = { 0 };
#endif

static const struct codec {
	const char *name, *library_name;
	const struct library *library;
	size_t magic_size;
	const char *magic;
} codecs[] = {
	{ "gzip", "zlib", &zlib, 3, "\x1f\x8b\x08" },
	{ "xz", "liblzma", &xz, 6, "\3757zXZ" },
	{ "zlib", "zlib", &zlib },
	{ "zstd", "libzstd", &zstd, 4, "\x28\xb5\x2f\xfd" },
	/* pzstd starts with a frame for decoders to skip. */
	{ "zstd", "libzstd", &zstd, 4, "\x50\x2a\x4d\x18" },
};

const char *tg_codec_detect(const uint8_t start[TG_CODEC_MAGIC_SIZE])
{
	for (const struct codec *codec = codecs; codec < codecs + ARRAY_SIZE(codecs); codec++)
		if (codec->magic && !memcmp(start, codec->magic, codec->magic_size))
			return codec->name;
	return NULL;
}

struct tg_error *tg_decoder_create(const char *codec, struct tg_decoder **ret)
{
	for (const struct codec *row = codecs; row < codecs + ARRAY_SIZE(codecs); row++) {
		if (strcmp(row->name, codec) != 0)
			continue;
		if (!row->library->reset)
			return tg_error(TG_ERR_UNSUPPORTED,
					"compressed with %s, and tracegap was built without %s",
					codec, row->library_name);
		*ret = tg_alloc(1, sizeof(**ret));
		**ret = (struct tg_decoder){ row->library, row->library->reset(NULL) };
		return NULL;
	}
	return tg_error(TG_ERR_BAD_INPUT, "its compression is none of zlib, zstd and xz");
}

void tg_decoder_destroy(struct tg_decoder *decoder)
{
	decoder->library->destroy(decoder->state);
	free(decoder);
}

enum tg_decoder_status tg_decoder_step(struct tg_decoder *decoder, struct tg_flow *flow)
{
	enum tg_decoder_status step = decoder->library->step(decoder->state, flow);

	if (step == TG_DECODER_END)
		decoder->library->reset(decoder->state);
	return step;
}

bool tg_decoder_expand(struct tg_decoder *decoder, struct tg_flow flow)
{
	decoder->library->reset(decoder->state);
	return decoder->library->step(decoder->state, &flow) == TG_DECODER_END && !flow.out_size;
}
