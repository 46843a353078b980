// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/warnings.h"

#include <inttypes.h>

#include "reports/pages/wording.h"

char *tg_warning(const struct tg_analysis *analysis, size_t index)
{
	const struct tg_input *input = analysis->input;

	if (index < input->warning_count)
		return tg_strdup(input->warnings[index]);
	index -= input->warning_count;
	if (analysis->clock_steps && index-- == 0)
		return tg_format("%" PRId64 " records are stamped earlier than the one before on "
				 "their CPU, and count at that one's time",
				 analysis->clock_steps);
	if (analysis->unmerged && index == 0)
		return tg_strdup("one CPU's records follow another's, so senders and wake-ups may "
				 "be missed; give each CPU's part as a file of its own");
	return NULL;
}

/* A warning may quote a line of the trace, and a document is made to be posted. */
static char *public_warning(const struct tg_analysis *analysis, size_t index)
{
	TG_FREE char *warning = tg_warning(analysis, index);

	return warning ? tg_without_addresses(warning) : NULL;
}

void tg_warnings_describe(struct tg_doc *doc, const struct tg_analysis *analysis)
{
	enum tg_rank rank = doc->rank;
	char *warning;

	doc->rank = TG_RANK_ESSENTIAL;
	for (size_t i = 0; (warning = public_warning(analysis, i)); i++) {
		tg_doc_fact(doc, "Warning", "%s", warning);
		free(warning);
	}
	doc->rank = rank;
}

json_t *tg_warnings_json(const struct tg_analysis *analysis)
{
	json_t *list = json_array();
	char *warning;

	for (size_t i = 0; (warning = public_warning(analysis, i)); i++) {
		json_array_append_new(list, tg_json_text(warning));
		free(warning);
	}
	return list;
}
