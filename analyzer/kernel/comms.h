/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a task's name gives away. A program can choose any, so nothing else may rest on it. */
#pragma once

#include "core/name.h"

enum tg_comm_class {
	TG_COMM_USER,
	TG_COMM_KTHREAD,
	TG_COMM_KWORKER,
	TG_COMM_MIGRATION,
};

/* comm may be NULL. */
enum tg_comm_class tg_comm_class(const struct tg_name *comm);
