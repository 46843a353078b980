/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The code of the profiled processes: read from their files and decoded as the analyzer asks. */
#pragma once

#include "capture/perf/processes.h"

struct tg_program;

/* Borrows the processes, once sampling is over. */
struct tg_program *tg_program_create(struct tg_processes *processes);
void tg_program_destroy(struct tg_program *program);
TG_DEFINE_AUTO(tg_program)

/* Its routines live as long as the program. */
struct tg_code tg_program_code(struct tg_program *program);

/* Fills in the instruction's text, file and line, which live as long as the program. */
void tg_program_describe(struct tg_program *program, struct tg_hot_instruction *hot);
