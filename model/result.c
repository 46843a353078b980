#include "model/result.h"

const char *tg_edges_key(enum tg_edges edges)
{
	static const char *const keys[] = { "none", "inferred", "context-tracking", "vtime" };

	return keys[edges];
}

const char *tg_evidence_key(enum tg_evidence evidence)
{
	static const char *const keys[] = { "lossy", "excerpt", "functions", "events" };

	return keys[evidence];
}

const char *tg_verdict_key(enum tg_verdict verdict)
{
	static const char *const keys[] = { "undisturbed", "disturbed", "inconclusive" };

	return keys[verdict];
}

const char *tg_state_key(enum tg_state state)
{
	static const char *const keys[] = { "user", "kernel", "preempted", "sleeping", "unknown" };

	return keys[state];
}

void tg_result_deinit(struct tg_result *result)
{
	for (size_t i = 0; i < result->listed_interruptions; i++)
		free(result->interruptions[i].calls);
	for (size_t i = 0; i < result->cause_count; i++) {
		free(result->causes[i].senders);
		free(result->causes[i].sites);
	}
	for (size_t i = 0; i < result->quote_count; i++)
		free((char *)result->quotes[i].event.text);
	free(result->alternatives);
	free(result->gaps);
	free(result->interruptions);
	free(result->causes);
	free(result->tick_dependencies);
	free(result->quotes);
}

void tg_analysis_destroy(struct tg_analysis *analysis)
{
	for (size_t i = 0; i < analysis->result_count; i++)
		tg_result_deinit(&analysis->results[i]);
	free(analysis->results);
	free(analysis->tasks);
	free(analysis->cpus);
	free(analysis);
}
