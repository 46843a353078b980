/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What gets added to a line on its way: quote marks, log prefixes, a web page's characters. */
#pragma once

#include "parsers/text/scan.h"

/* Moves past quote marks and the prefixes of dmesg and syslog. Returns the depth of quoting. */
int tg_take_margin(struct tg_scan *scan);

/* Whether text starts with something that tg_restore_characters() would replace. */
bool tg_starts_with_substitute(struct tg_scan scan);

/* Undoes no-break spaces, HTML's escapes and terminal colours, into as much room, or in place. */
struct tg_slice tg_restore_characters(struct tg_slice text, char *room);
