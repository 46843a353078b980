/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The document of `tracegap spikes`. */
#pragma once

#include "model/timing.h"
#include "reports/render/document.h"

struct tg_spikes_run {
	const struct tg_timing *timing;
	const struct tg_spike_findings *findings;
	/* Why there is no trace, if there is none. */
	const char *untraced;
	bool privileged;
};

struct tg_doc *tg_spikes_build(const struct tg_spikes_run *run);

/* Parts of that: what may lie behind the hidden time, as blocks and as data; all the data. */
void tg_suspects_describe(struct tg_doc *doc, const struct tg_spikes_run *run);
json_t *tg_suspects_json(const struct tg_spikes_run *run);
void tg_spikes_add_data(struct tg_doc *doc, const struct tg_spikes_run *run, const char *verdict);
