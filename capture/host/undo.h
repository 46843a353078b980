/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The one list of what must be put back on this machine. What is still on it when the
 * process calls exit(), as it does if memory runs out, is undone then.
 */
#pragma once

/* Notes that undo(context) puts back a change. */
void tg_undo_add(void (*undo)(void *context), void *context);

/* Runs and forgets the entries with that context, newest first. */
void tg_undo_now(const void *context);
