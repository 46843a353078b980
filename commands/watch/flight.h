/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A flight recorder: reads an open window as it grows, finds its incidents and forgets its past. */
#pragma once

#include "analyzer/incident/detector.h"
#include "capture/ftrace/run.h"

struct tg_flight;

/*
 * After tg_session_prepare(). It keeps history bytes of records, and takes the program from the
 * run, which it borrows.
 */
struct tg_flight *tg_flight_create(struct tg_session *session, const struct tg_run_options *run,
				   struct tg_detector_options options, size_t history);
void tg_flight_destroy(struct tg_flight *flight);
TG_DEFINE_AUTO(tg_flight)

/* Call it in place of tg_session_drain(). It returns soon, even if it is far behind. */
struct tg_error *tg_flight_step(struct tg_flight *flight);

/* Once the window is closed: reads the rest, and hands out every incident that is left. */
struct tg_error *tg_flight_finish(struct tg_flight *flight);

struct tg_detector *tg_flight_detector(const struct tg_flight *flight);

/* Every record up to this time has been read. */
int64_t tg_flight_clock(const struct tg_flight *flight);
