// SPDX-License-Identifier: GPL-2.0-or-later
/* replay FOLDER...: gives a fuzz target each file in the folders once, without libFuzzer. */
#include <glob.h>

#include "parsers/io/file.h"
#include "tests/fuzz/fuzz.h"

static void replay(const char *path)
{
	TG_AUTO(tg_file) *file = NULL;

	puts(path);
	fflush(stdout);
	require(tg_fuzz_succeeds(tg_file_open(path, &file)));
	TG_FREE uint8_t *data = tg_alloc((size_t)file->size, 1);

	require(tg_fuzz_succeeds(tg_file_read(file, 0, data, (size_t)file->size)));
	LLVMFuzzerTestOneInput(data, (size_t)file->size);
}

int main(int argc, char **argv)
{
	require(argc > 1);
	for (int i = 1; i < argc; i++) {
		TG_FREE char *pattern = tg_format("%s/*", argv[i]);
		glob_t found;

		require(!glob(pattern, 0, NULL, &found));
		for (size_t n = 0; n < found.gl_pathc; n++)
			replay(found.gl_pathv[n]);
		globfree(&found);
	}
	return 0;
}
