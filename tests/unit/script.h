/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Small traces that are written in a test, and their analysis. */
#pragma once

#include <stdio.h>

#include "analyzer/driver/analyze.h"
#include "parsers/mail/posted.h"
#include "tests/unit/unit.h"

/* A line is "MICROSECONDS TASK CPU FLAGS BODY", or anything else as it stands. */
#define LOOP(time, body) #time " loop-10 3 ..... " body "\n"
#define LOOP_IRQ(time, body) #time " loop-10 3 d.h.. " body "\n"
#define LOOP_SOFT(time, body) #time " loop-10 3 ..s.. " body "\n"
#define AS(task, time, body) #time " " task " " body "\n"
#define ENTER(time) LOOP(time, "user_enter:")
#define EXIT(time) LOOP(time, "user_exit:")
#define SWITCH(from, from_pid, state, to, to_pid)                                                 \
	"sched_switch: prev_comm=" from " prev_pid=" #from_pid " prev_prio=120 prev_state=" state \
	" ==> next_comm=" to " next_pid=" #to_pid " next_prio=120"

/* These take the task as "loop-10 3", and priorities as the kernel logs them. */
#define ON(task, time, body) #time " " task " ..... " body "\n"
#define IN_IRQ(task, time, body) #time " " task " d.h.. " body "\n"
#define PASS(from, from_pid, from_prio, state, to, to_pid, to_prio)                     \
	"sched_switch: prev_comm=" from " prev_pid=" #from_pid " prev_prio=" #from_prio \
	" prev_state=" state " ==> next_comm=" to " next_pid=" #to_pid " next_prio=" #to_prio
#define WAKE(comm, pid, prio, cpu) \
	"sched_waking: comm=" comm " pid=" #pid " prio=" #prio " target_cpu=00" #cpu

struct study {
	struct tg_names *names;
	struct tg_file *file;
	struct tg_source *source;
	struct tg_analysis *analysis;
	const struct tg_result *result;
};

void study_deinit(struct study *study);
#define STUDY __attribute__((cleanup(study_deinit))) struct study

struct study analyze_with(const char *script, struct tg_query query);
struct study analyze(const char *script);

/* "disturbed: user 90 kernel 10; ipi ipi_mb 1x10 from ...", in microseconds. */
char *spell(const struct tg_result *result);

#define assert_result(study, expected)                         \
	do {                                                   \
		TG_FREE char *spelled = spell((study).result); \
		ck_assert_str_eq(spelled, expected);           \
	} while (0)

#define SCENARIO(name, expected, script)        \
	START_TEST(name)                        \
	{                                       \
		STUDY study = analyze(script);  \
		assert_result(study, expected); \
	}                                       \
	END_TEST
