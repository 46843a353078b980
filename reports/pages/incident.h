/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The line that `watch` prints for an incident. */
#pragma once

#include <stdio.h>

#include "model/incident.h"
#include "model/result.h"

struct tg_incident_line {
	const struct tg_incident *incident;
	int64_t epoch_ns; /* when it began, on the wall clock */
	const char *host;
	const char *file; /* or NULL */
	const struct tg_analysis *analysis; /* of that file, or NULL if it failed */
	int64_t skipped; /* incidents since the line before that got none */
	char **warnings;
	size_t warning_count;
};

void tg_incident_write_words(const struct tg_incident_line *line, FILE *out);
void tg_incident_write_json(const struct tg_incident_line *line, FILE *out);

/* "poll-3 (pid 204)". The caller frees it. */
char *tg_stall_thread_words(const struct tg_stall *stall);
