# SPDX-License-Identifier: GPL-2.0-or-later
test('explain', find_program('explain_test.py'), args: tracegap, timeout: 120)
