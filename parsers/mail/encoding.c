// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/mail/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

#define BLOCK (16 << 10)

static size_t block_at(const struct tg_file *file, uint64_t offset)
{
	return file->size - offset < BLOCK ? (size_t)(file->size - offset) : BLOCK;
}

static bool ends_lines_in_cr(const char *block, size_t size)
{
	return size && memchr(block, '\r', size - 1) && !memchr(block, '\n', size);
}

static struct tg_error *append(struct tg_file *copy, char *block, size_t size)
{
	if (!memchr(block, '\n', size)) {
		for (size_t i = 0; i < size; i++)
			block[i] = (char)(block[i] == '\r' ? '\n' : block[i]);
	}
	return tg_file_append(copy, block, size);
}

static struct tg_error *copy_from(const struct tg_file *file, uint64_t offset, struct tg_file *copy)
{
	char block[BLOCK];

	for (size_t size; (size = block_at(file, offset)); offset += size) {
		TG_TRY(tg_file_read(file, offset, block, size));
		TG_TRY(append(copy, block, size));
	}
	return NULL;
}

static struct tg_error *convert_from(const struct tg_file *file, uint64_t offset, iconv_t converter,
				     struct tg_file *copy)
{
	char from[BLOCK], to[2 * BLOCK];

	for (size_t size; (size = block_at(file, offset));) {
		char *in = from, *out = to;
		size_t left = size, room = sizeof(to);

		TG_TRY(tg_file_read(file, offset, from, size));
		if (iconv(converter, &in, &left, &out, &room) == (size_t)-1 && errno != EINVAL)
			return tg_error(TG_ERR_BAD_INPUT,
					"byte %" PRIu64 " is not in the encoding that its "
					"byte-order mark names",
					offset + size - left);
		/* The file ends within a character. */
		if (left == size)
			break;
		TG_TRY(append(copy, to, sizeof(to) - room));
		offset += size - left;
	}
	return NULL;
}

static struct tg_error *recode_from(const struct tg_file *file, uint64_t offset,
				    const char *encoding, struct tg_file *copy)
{
	if (!encoding)
		return copy_from(file, offset, copy);

	iconv_t converter = iconv_open("UTF-8", encoding);

	if ((intptr_t)converter == -1)
		return tg_error_errno("it is in %s, which iconv cannot convert here", encoding);

	struct tg_error *error = convert_from(file, offset, converter, copy);

	iconv_close(converter);
	return error;
}

struct tg_error *tg_recode(const struct tg_file *file, struct tg_file **ret)
{
	static const struct {
		const char *bytes;
		size_t length;
		const char *encoding;
	} marks[] = {
		{ "\xef\xbb\xbf", 3, NULL },	   { "\xff\xfe\0\0", 4, "UTF-32LE" },
		{ "\0\0\xfe\xff", 4, "UTF-32BE" }, { "\xff\xfe", 2, "UTF-16LE" },
		{ "\xfe\xff", 2, "UTF-16BE" },
	};
	char start[BLOCK];
	size_t size = block_at(file, 0), mark = 0;
	const char *encoding = NULL;
	TG_AUTO(tg_file) *copy = NULL;

	*ret = NULL;
	TG_TRY(tg_file_read(file, 0, start, size));
	for (size_t i = 0; i < ARRAY_SIZE(marks) && !mark; i++) {
		if (size >= marks[i].length &&
		    memcmp(start, marks[i].bytes, marks[i].length) == 0) {
			mark = marks[i].length;
			encoding = marks[i].encoding;
		}
	}
	if (!mark && !ends_lines_in_cr(start, size))
		return NULL;
	TG_TRY(tg_file_create(file->name, &copy));
	TG_TRY(recode_from(file, mark, encoding, copy));
	*ret = tg_take(copy);
	return NULL;
}
