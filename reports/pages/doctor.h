/* The document of `tracegap doctor`. */
#pragma once

#include "model/audit.h"
#include "reports/render/document.h"

/* Unless verbose, checks that passed or could not be made are only named. */
struct tg_doc *tg_doctor_build(const struct tg_audit *audit, bool verbose);
