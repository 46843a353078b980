/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The fast way through ftrace text. A line mostly repeats the columns of the one before, but for
 * its flags and the end of its timestamp, and its body has mostly been seen before. A memo keeps
 * both, and so reads such a line with a few comparisons. It only gives back what tg_line_read()
 * gave it, so the events never depend on what it holds.
 */
#pragma once

#include "parsers/text/line.h"

/* It reads this far past the start of any line. */
#define TG_MEMO_OVERREAD 256

/* For one thread. */
struct tg_memo;

/* It uses about size bytes. */
struct tg_memo *tg_memo_create(size_t size);
void tg_memo_destroy(struct tg_memo *memo);

/* Takes note of a record that has just been read. */
void tg_memo_learn(struct tg_memo *memo, const struct tg_line *line);
/* The same for one of which tg_memo_read() knew only the columns. */
void tg_memo_learn_body(struct tg_memo *memo, const struct tg_line *line);

/*
 * Turns lines into one event each, from *at until one is unknown, starts at or after end, or
 * does not fit into room. Moves *at past them, and returns how many there were.
 */
size_t tg_memo_read(struct tg_memo *memo, const char **at, const char *end, struct tg_event *events,
		    size_t room);

/*
 * If tg_memo_read() stopped at a line of which only the body is new, where that starts; the event
 * after the last has its columns. Otherwise NULL.
 */
const char *tg_memo_new_body(const struct tg_memo *memo);
