// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/recording.h"

#include <string.h>

#include "tests/fuzz/fuzz.h"

#define RECORDS                                                                \
	"a.out-196 [003] d..1. 1.000100: vtime_user_enter <-__ct_user_enter\n" \
	"a.out-196 [003] d..1. 1.500000: vtime_user_exit <-__ct_user_exit\n"   \
	"a.out-196 [003] d.h1. 1.500010: local_timer_entry: vector=236\n"      \
	"a.out-196 [003] d.h1. 1.500020: local_timer_exit: vector=236\n"       \
	"a.out-196 [003] d..1. 1.500030: vtime_user_enter <-__ct_user_enter\n"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	TG_AUTO(tg_recording) *recording = NULL;
	TG_AUTO(tg_recording) *copy = NULL;

	if (!tg_fuzz_succeeds(tg_recording_decode((const char *)data, size, &recording)))
		return 0;
	TG_FREE char *json = tg_recording_encode(recording);

	require(tg_fuzz_succeeds(tg_recording_decode(json, strlen(json), &copy)));
	TG_FREE char *again = tg_recording_encode(copy);
	TG_FREE char *trace =
		tg_format(TG_RECORDING_COMMENT "%s\n%s", json, size & 8 ? RECORDS : "");

	require(!strcmp(json, again));
	tg_fuzz_report(trace, strlen(trace));
	return 0;
}
