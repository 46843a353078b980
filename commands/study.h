/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A choice of files, a target and a window, and the analysis that it leads to. */
#pragma once

#include "analyzer/account/timeline.h"
#include "analyzer/driver/analyze.h"
#include "analyzer/trim/redact.h"
#include "parsers/trace.h"

struct tg_selection {
	struct tg_trace_options trace;
	struct tg_query query;
	/* As typed, because their unit depends on the trace. They override the query's. */
	const char *from, *to, *region;
	/* A recording of several CPUs gives a result for each, unless a target is named. */
	bool all_if_several;
	struct tg_timeline_limits timeline;
	bool redact;
	/* The document has the warnings, and goes to the terminal that they would go to. */
	bool shows_warnings;
	/* To share aliases with another study; NULL gives it its own. */
	struct tg_aliases *aliases;
};

#define TG_SELECTION_DEFAULT ((struct tg_selection){ .query = TG_QUERY_DEFAULT })

/* The flags and files that give this selection, each after a space. The caller frees it. */
char *tg_selection_format(const struct tg_selection *selection);

/* Whether it asks for less than the default window. */
bool tg_selection_is_narrowed(const struct tg_selection *selection);

/* A trace with its analysis, which borrows from it. */
struct tg_study {
	struct tg_names *names;
	struct tg_aliases *aliases; /* if it has its own */
	struct tg_source *source;
	struct tg_query query;
	struct tg_analysis *analysis;
	struct tg_collector *collector;
	const struct tg_timeline *timeline; /* NULL unless the selection asks for one */
	const struct tg_region *region; /* the one that is the window, or NULL */
};

/* Opens and analyses the selection, and prints the input's warnings. */
struct tg_error *tg_study_create(const struct tg_selection *selection, struct tg_study **ret);
void tg_study_destroy(struct tg_study *study);
TG_DEFINE_AUTO(tg_study)
