// SPDX-License-Identifier: GPL-2.0-or-later
/* Every dialect and posted form, and compressed files. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	tg_fuzz_report(data, size);
	return 0;
}
