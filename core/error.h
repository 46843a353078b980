/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Errors are values. A function that can fail returns NULL on success, and
 * otherwise an error that the caller passes on or destroys. Only cli/ prints one.
 */
#pragma once

#include "core/memory.h"

enum tg_error_code {
	TG_ERR_SYSTEM, /* a system call failed: see errnum */
	TG_ERR_USAGE, /* what was asked for makes no sense */
	TG_ERR_BAD_INPUT, /* a file is damaged, or of another kind */
	TG_ERR_LIMIT, /* the input passes a documented limit */
	TG_ERR_NO_MATCH, /* the trace is sound, but has no such task, CPU or window */
	TG_ERR_UNSUPPORTED, /* this build lacks the library for it */
	TG_ERR_HOST, /* this machine or its kernel cannot do it */
};

struct tg_error {
	enum tg_error_code code;
	/* What went wrong, where, and what to do about it. May span lines. */
	char *message;
	/* The errno behind it, or 0. */
	int errnum;
};

#define TG_MUST_CHECK __attribute__((warn_unused_result, returns_nonnull))

struct tg_error *tg_error(enum tg_error_code code, const char *format, ...)
	TG_PRINTF(2, 3) TG_MUST_CHECK;

/* A TG_ERR_SYSTEM, with ": " and the description of errno added. */
struct tg_error *tg_error_errno(const char *format, ...) TG_PRINTF(1, 2) TG_MUST_CHECK;

/* Puts a place, such as a file name, and ": " in front of the message. Returns error. */
struct tg_error *tg_error_at(struct tg_error *error, const char *format, ...)
	TG_PRINTF(2, 3) TG_MUST_CHECK;

/* Accepts NULL. */
void tg_error_destroy(struct tg_error *error);
TG_DEFINE_AUTO(tg_error)

/* Returns from the calling function if the call failed. */
#define TG_TRY(call)                               \
	do {                                       \
		struct tg_error *failure = (call); \
		if (failure)                       \
			return failure;            \
	} while (0)
