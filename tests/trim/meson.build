# SPDX-License-Identifier: GPL-2.0-or-later
test('trim', find_program('trim_test.py'), args: tracegap, timeout: 300)
