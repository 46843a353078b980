# SPDX-License-Identifier: GPL-2.0-or-later
test('released', find_program('released_test.py'), args: tracegap, timeout: 120)
