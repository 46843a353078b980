/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Other tools' summaries, which people take for traces. */
#pragma once

/* If the text holds one, sentences that name it and what would do instead; otherwise NULL. */
const char *tg_summary_advice(const char *text);
