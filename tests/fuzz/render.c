// SPDX-License-Identifier: GPL-2.0-or-later
#include <jansson.h>

#include "reports/render/render.h"
#include "tests/fuzz/fuzz.h"

typedef void renderer(const struct tg_doc *doc, struct tg_style style, FILE *out);

bool tg_fuzz_succeeds(struct tg_error *error)
{
	bool succeeded = !error;

	require(succeeded || error->message[0]);
	tg_error_destroy(error);
	return succeeded;
}

static char *print(renderer *render, const struct tg_doc *doc, bool verbose)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	require(out);
	render(doc, (struct tg_style){ .verbose = verbose }, out);
	require(!fclose(out));
	return text;
}

void tg_fuzz_render(const struct tg_doc *doc)
{
	for (int verbose = 0; verbose < 2; verbose++) {
		TG_FREE char *text = print(tg_render_text, doc, verbose);

		for (const char *c = text; *c; c++)
			require(*c == '\n' || (*c >= ' ' && *c <= '~'));
	}
	TG_FREE char *text = print(tg_render_json, doc, false);
	json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, NULL);

	require(json);
	json_decref(json);
}
