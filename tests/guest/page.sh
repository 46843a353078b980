# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# The page that tests/formats/browser_test.py opens. That test boots the guest.

record_writes_a_page() {
	tracegap record -c 3 --format html --report "$KEEP/recorded.html" -- subject shootdown 3
	expect_text "$KEEP/recorded.html" 'from sibling'
}
check record_writes_a_page
