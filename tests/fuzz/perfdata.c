// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/perfdata/perfdata.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (tg_perfdata_detect(data, size))
		tg_fuzz_report(data, size);
	return 0;
}
