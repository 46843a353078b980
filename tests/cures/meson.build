# SPDX-License-Identifier: GPL-2.0-or-later
test('cures', find_program('cures_test.py'), args: tracegap, timeout: 180)
