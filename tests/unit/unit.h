/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A unit test file ends in TG_SUITE() with its tests. They run in the top source folder. */
#pragma once

#include <check.h>
#include <string.h>

#include "core/error.h"

/* Ends in NULL. */
const TTest *const *tg_unit_tests(void);

#define TG_SUITE(...)                                        \
	const TTest *const *tg_unit_tests(void)              \
	{                                                    \
		const TTest *list[] = { __VA_ARGS__, NULL }; \
		static const TTest *kept[ARRAY_SIZE(list)];  \
		return memcpy(kept, list, sizeof(list));     \
	}

/* The call must succeed. */
#define assert_ok(call)                                                         \
	do {                                                                    \
		struct tg_error *failure = (call);                              \
		ck_assert_msg(!failure, "%s", failure ? failure->message : ""); \
	} while (0)

/* The call must fail with a message that contains the words. */
#define assert_fails(call, words)                                                                  \
	do {                                                                                       \
		TG_AUTO(tg_error) *failure = (call);                                               \
		ck_assert_msg(failure &&strstr(failure->message, words), "expected '%s', got: %s", \
			      words, failure ? failure->message : "success");                      \
	} while (0)
