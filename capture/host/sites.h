/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From the user addresses of a recording to functions and lines, through the files on this disk. */
#pragma once

#include "model/result.h"

/*
 * Names each site of the analysis that lies in a file with the build id that was recorded.
 * The others stay as they are, and so does everything if the input is no recording.
 */
void tg_sites_name(struct tg_analysis *analysis, struct tg_names *names);
