/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fails if the markers do anything while nothing records. */
#include <errno.h>
#include <tracegap.h>

int main(void)
{
	struct tracegap_region region = tracegap_begin("main");

#ifdef __cplusplus
	tracegap_scope scope("scope");
#endif
	tracegap_end(region);
	return region.begin_ns != 0 || errno != 0;
}
