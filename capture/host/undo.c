// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/host/undo.h"

#include <stdbool.h>

#include "core/memory.h"

static struct entry {
	void (*undo)(void *context);
	void *context;
	struct entry *older;
} * newest;

static void undo_all(void)
{
	while (newest)
		tg_undo_now(newest->context);
}

void tg_undo_add(void (*undo)(void *context), void *context)
{
	static bool registered;
	struct entry *entry = tg_alloc(1, sizeof(*entry));

	if (!registered)
		registered = atexit(undo_all) == 0;
	*entry = (struct entry){ undo, context, newest };
	newest = entry;
}

void tg_undo_now(const void *context)
{
	for (struct entry **link = &newest; *link;) {
		if ((*link)->context != context) {
			link = &(*link)->older;
			continue;
		}

		TG_FREE struct entry *entry = *link;

		*link = entry->older;
		entry->undo(entry->context);
	}
}
