#include "commands/gate.h"

#include "commands/messages.h"
#include "reports/pages/wording.h"

/* A gate passes only on proof, so an interruption of unknown length trips it too. */
static bool trips_gate(const struct tg_result *result, int64_t limit)
{
	TG_FREE char *target = tg_target_words(result);

	if (result->verdict == TG_VERDICT_INCONCLUSIVE) {
		tg_warn("--fail-over: %s: the verdict is inconclusive", target);
		return true;
	}
	for (size_t i = 0; i < result->cause_count; i++) {
		const struct tg_cause *cause = &result->causes[i];
		int64_t longest = result->timed ? cause->max : TG_UNKNOWN;

		if (tg_is_interruption(cause->kind, cause->name) &&
		    (longest > limit || longest == TG_UNKNOWN)) {
			TG_FREE char *words = tg_cause_words(cause->kind, cause->name);

			tg_warn("--fail-over: %s: %s took %s", target, words,
				longest == TG_UNKNOWN ? "an unknown time" :
							tg_duration(longest).text);
			return true;
		}
	}
	return false;
}

bool tg_gate_trips(const struct tg_gate *gate, const struct tg_analysis *analysis)
{
	bool tripped = false;

	for (size_t i = 0; gate->is_set && i < analysis->result_count; i++)
		tripped |= trips_gate(&analysis->results[i], gate->limit_ns);
	return tripped;
}

struct tg_error *tg_gate_parse(const char *text, struct tg_gate *gate)
{
	gate->is_set = true;
	return tg_parse_duration(text, &gate->limit_ns);
}
