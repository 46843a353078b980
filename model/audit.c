// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/audit.h"

static const char *const status_keys[TG_STATUSES] = {
	[TG_STATUS_WARN] = "warn",
	[TG_STATUS_UNKNOWN] = "unknown",
	[TG_STATUS_OK] = "ok",
};

const char *tg_status_key(enum tg_status status)
{
	return status_keys[status];
}

void tg_audit_destroy(struct tg_audit *audit)
{
	for (size_t i = 0; i < audit->finding_count; i++) {
		free(audit->findings[i].found);
		free(audit->findings[i].fix);
		free(audit->findings[i].command);
		free(audit->findings[i].wish);
	}
	free(audit->findings);
	free(audit->boot_add);
	free(audit->boot_remove);
	free(audit);
}
