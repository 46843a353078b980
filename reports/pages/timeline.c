// SPDX-License-Identifier: GPL-2.0-or-later
#include "reports/pages/timeline.h"

#include <inttypes.h>

#include "reports/render/document.h"

const char *tg_timeline_absence(const struct tg_timeline *timeline)
{
	switch (timeline->analysis->input->time_unit) {
	case TG_UNIT_TICKS:
		return "the trace is stamped in ticks, so a timeline needs --clock-hz";
	case TG_UNIT_NONE:
		return "the trace has no timestamps, so it has no timeline";
	default:
		return NULL;
	}
}

char *tg_timeline_omissions(const struct tg_timeline *timeline)
{
	if (!timeline->merged_interruptions && !timeline->merged_others)
		return NULL;
	return tg_format("%" PRId64 " interruption%s and %" PRId64 " other slice%s, the shortest "
			 "of each cause and state",
			 timeline->merged_interruptions, tg_plural(timeline->merged_interruptions),
			 timeline->merged_others, tg_plural(timeline->merged_others));
}

bool tg_timeline_is_blank(const struct tg_timeline *timeline)
{
	for (size_t i = 0; i < timeline->lane_count; i++) {
		const struct tg_lane *lane = &timeline->lanes[i];

		if (lane->bins || lane->result->wakeups.late || lane->slice_count > 1 ||
		    (lane->slice_count && !tg_is_stretch(lane->slices)))
			return false;
	}
	return true;
}

int tg_timeline_waker(const struct tg_timeline *timeline, const struct tg_interval *slice)
{
	if (slice->state != TG_STATE_SLEEPING || !slice->sender || slice->sender->direct.pid <= 0)
		return -1;
	for (size_t i = 0; i < timeline->lane_count; i++) {
		const struct tg_result *result = timeline->lanes[i].result;

		if (result->pid == slice->sender->direct.pid &&
		    tg_span_has(result->window, slice->span.end))
			return (int)i;
	}
	return -1;
}
