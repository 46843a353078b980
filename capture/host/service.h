/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What systemd wants to hear from a service of Type=notify. */
#pragma once

/* As sd_notify(3), but it never blocks. Does nothing outside such a service. */
void tg_service_notify(const char *state);
