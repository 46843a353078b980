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
