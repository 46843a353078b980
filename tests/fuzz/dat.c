// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/dat/dat.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (tg_dat_detect(data, size))
		tg_fuzz_report(data, size);
	return 0;
}
