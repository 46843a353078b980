# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The guest is the machine that the other checks take it for.

cpu_3_is_isolated() {
	expect_text /sys/devices/system/cpu/nohz_full 3
	expect_text /sys/devices/system/cpu/isolated 3
	taskset -c 3 subject syscalls 2
}
check cpu_3_is_isolated 6.1 6.12 6.12rt new
