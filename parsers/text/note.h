/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lines of a trace that are no records: headers, tools' remarks and reports of loss. */
#pragma once

#include "model/source.h"
#include "parsers/text/scan.h"

/* scan starts after any indentation. */
bool tg_is_note(struct tg_scan scan);

/* Adds what the note says of the machine or of overwritten records, if anything. */
void tg_note_apply(struct tg_scan scan, struct tg_names *names, struct tg_input *input);

/* Adds what the note says, if it is a line of a latency tracer's header. Start with it zeroed. */
void tg_note_latency(struct tg_scan scan, struct tg_name_cache *cache,
		     struct tg_latency_header *header);

/* The header line that counts the records, and so shows whether any were overwritten. */
bool tg_take_record_counts(struct tg_scan *scan, int64_t *overwritten);

/* The same for any copy of that line, and so a sign of one run. 0 for another line. */
uint64_t tg_record_counts_hash(struct tg_scan scan);

/* "CPU:2 [LOST 5120 EVENTS]" and its kin, as a TG_EVENT_LOST. */
bool tg_take_loss(struct tg_scan *scan, struct tg_event *event);
