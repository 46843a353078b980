# SPDX-License-Identifier: GPL-2.0-or-later
test('cases', find_program('cases_test.py'), args: tracegap, timeout: 300)
