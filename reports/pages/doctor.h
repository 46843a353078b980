/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The document of `tracegap doctor`. */
#pragma once

#include "model/audit.h"
#include "reports/render/document.h"

/* Unless verbose, checks that passed or could not be made are only named. */
struct tg_doc *tg_doctor_build(const struct tg_audit *audit, bool verbose);

/* What the page of tune shares with it. */
void tg_boot_line_describe(struct tg_doc *doc, const char *add, const char *remove);
json_t *tg_boot_line_json(const char *add, const char *remove);
json_t *tg_cpuset_json(const struct tg_cpuset *cpus);
