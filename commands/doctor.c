// SPDX-License-Identifier: GPL-2.0-or-later
#include "commands/doctor.h"

#include "capture/doctor/audit.h"
#include "reports/pages/doctor.h"

struct tg_error *tg_doctor_command(const struct tg_doctor_options *options)
{
	const struct tg_cpuset *cpus = tg_cpuset_count(&options->cpus) ? &options->cpus : NULL;
	struct tg_output output = options->output;
	TG_AUTO(tg_audit) *audit = NULL;

	TG_TRY(tg_audit_machine(options->sysroot, cpus, &audit));

	TG_AUTO(tg_doc) *doc = tg_doctor_build(audit, output.verbose);

	/* A list of things to do is no use with some left out, so it may run past one screen. */
	output.verbose = true;
	return tg_output_write(&output, &doc, 1);
}
