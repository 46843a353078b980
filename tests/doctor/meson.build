# SPDX-License-Identifier: GPL-2.0-or-later
test('doctor', find_program('doctor_test.py'), args: tracegap, timeout: 180)
test('tune', find_program('tune_test.py'), args: tracegap, timeout: 180)
