/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A session's instances: which there are, and making and removing them through a keeper. */
#pragma once

#include "capture/ftrace/session.h"
#include "capture/ftrace/tracefs.h"
#include "capture/host/keeper.h"

/* Tracers and stacks are settings of a whole instance, and that is why there are several. */
enum tg_instance_role {
	TG_INSTANCE_MAIN, /* the targets, and the other CPUs if they are to get no less */
	TG_INSTANCE_OTHERS, /* the same events on the other CPUs, if not */
	TG_INSTANCE_SENDERS, /* once more, with a stack, what those aim at a target */
	TG_INSTANCE_STACKS, /* once more, with both stacks, each switch at which a task blocks */
	TG_INSTANCES,
};

struct tg_setup {
	/* The caller fills in these. */
	struct tg_session_options options;
	struct tg_cpuset targets;
	/* Nothing may wait for a kworker on these. */
	struct tg_cpuset starved;

	/* One that is not needed has no CPUs. */
	struct tg_instance instances[TG_INSTANCES];
	/* Whether the function tracer runs; why not, if it was wanted. */
	bool functions;
	char *functions_refusal;
	struct tg_keeper keeper;
};

#define tg_for_each_instance(instance, setup)                              \
	for (__auto_type instance = (setup)->instances;                    \
	     (instance) < (setup)->instances + TG_INSTANCES; (instance)++) \
		if ((instance)->handle)

/* Leaves the instances open and switched off. Call tg_setup_deinit() whether or not it fails. */
struct tg_error *tg_setup_init(struct tg_setup *setup);

/* Close their buffers first. False if the kernel is holding up their removal. */
bool tg_setup_deinit(struct tg_setup *setup);
