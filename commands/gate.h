/* --fail-over: whether the program lost more than a limit allows. */
#pragma once

#include "model/result.h"

/* All zero never trips. */
struct tg_gate {
	bool is_set;
	int64_t limit_ns;
};

struct tg_error *tg_gate_parse(const char *text, struct tg_gate *gate);

/* Says why, if it does. */
bool tg_gate_trips(const struct tg_gate *gate, const struct tg_analysis *analysis);
