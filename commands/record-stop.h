/* record --stop-over: watches an open window with the report's own analyzer. */
#pragma once

#include "capture/ftrace/session.h"

struct tg_stop_over {
	int64_t limit_ns;
	/* The length of the interruption that went over it; 0 until then. */
	int64_t found_ns;
	int64_t next_look_ns;
};

/* Call it in place of tg_session_drain(). */
struct tg_error *tg_stop_over_drain(struct tg_stop_over *stop, struct tg_session *session);

/* Says on stderr whether the recording that was saved there holds such an interruption. */
struct tg_error *tg_stop_over_conclude(const struct tg_stop_over *stop, char *path);
