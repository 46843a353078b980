/* Sums occurrences into one row for each cause. */
#pragma once

#include "analyzer/driver/pass.h"

struct tg_causes {
	struct tg_cause_row *rows;
};

void tg_causes_deinit(struct tg_causes *causes);

/* An occurrence that began outside the window adds its time, but is not counted. */
void tg_causes_add(struct tg_causes *causes, const struct tg_episode *episode,
		   const struct tg_occurrence *occurrence, bool counted);

/* Moves the rows into the result, with tasks under their last names. */
void tg_causes_finish(struct tg_causes *causes, struct tg_pass *pass, struct tg_result *result);

/* For a list of causes that is made from an observer's occurrences. */
void tg_cause_add_occurrence(struct tg_cause *cause, const struct tg_occurrence *occurrence);
void tg_causes_sort(struct tg_cause *causes, size_t count);

/* What a task is called as a cause: its comm, or its pid if the trace never gives one. */
const struct tg_name *tg_process_label(const struct tg_process *process, struct tg_names *names);
