// SPDX-License-Identifier: GPL-2.0-or-later
#include "parsers/summary.h"

#include <string.h>

#include "core/memory.h"

#define NO_TRACE "a summary and no trace. "
#define GIVE_PERF_DATA "Give the file that it was made from:\n  tracegap report perf.data"

static const struct {
	/* Any of them will do. A mailer may have changed the spaces between columns. */
	const char *signs[5];
	const char *advice;
} summaries[] = {
	{ { "hit stop tracing, analyzing it", "IRQ handler delay:", "Thread Timer Latency (",
	    "RTLA timerlat histogram" },
	  "This is from rtla timerlat: " NO_TRACE "With -a LIMIT, rtla saves the trace too:\n"
	  "  tracegap report timerlat_trace.txt" },
	{ { "Operating System Noise", "RTLA osnoise histogram", "Hardware-related Noise" },
	  "This is from rtla osnoise or hwnoise: " NO_TRACE
	  "With -a LIMIT, rtla saves the trace too:\n  tracegap report osnoise_trace.txt" },
	{ { "sch delay", "sched-in " },
	  "This is from perf sched timehist: " NO_TRACE GIVE_PERF_DATA },
	{ { "Runtime ms " }, "This is from perf sched latency: " NO_TRACE GIVE_PERF_DATA },
	{ { " secs A0 => " }, "This is from perf sched map: " NO_TRACE GIVE_PERF_DATA },
	{ { "# Event count (approx.)", "# Overhead " },
	  "This is from perf report: " NO_TRACE "If it recorded tracepoints, give its file:\n"
	  "  tracegap report perf.data\nOtherwise record them: tracegap record -- COMMAND" },
	{ { "Max Latencies:", " Act:" },
	  "This is from cyclictest: " NO_TRACE "To see why it woke late, record it:\n"
	  "  sudo tracegap record -- cyclictest OPTIONS" },
	{ { "oslat V ", "Max-Min:" },
	  "This is from oslat: " NO_TRACE "To see what stopped it, record it:\n"
	  "  sudo tracegap record -- oslat OPTIONS" },
	{ { "hwlatdetect:" },
	  "This is from hwlatdetect: " NO_TRACE "Give the text that the hwlat tracer leaves in\n"
	  "/sys/kernel/tracing/trace, or measure again with: tracegap spikes" },
	{ { "Performance counter stats", "seconds time elapsed" },
	  "This is from perf stat: " NO_TRACE "To set two runs against each other:\n"
	  "  tracegap compare FAST SLOW" },
};

const char *tg_summary_advice(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(summaries); i++)
		for (const char *const *sign = summaries[i].signs; *sign; sign++)
			if (strstr(text, *sign))
				return summaries[i].advice;
	return NULL;
}
