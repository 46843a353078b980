/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Audits a machine's set-up. It only reads, and reads nothing that interrupts another CPU. */
#pragma once

#include "core/cpuset.h"
#include "model/audit.h"
#include "model/recording.h"

/*
 * sysroot is a folder that holds a saved /proc and /sys, or NULL for this machine.
 * Without cpus, it audits those that are set apart, or else the last one.
 */
struct tg_error *tg_audit_machine(const char *sysroot, const struct tg_cpuset *cpus,
				  struct tg_audit **ret);

/* Stores this machine's findings in the recording; none if a CPU is not online. */
void tg_audit_record(const struct tg_cpuset *cpus, struct tg_recording *recording);
