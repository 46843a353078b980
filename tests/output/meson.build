# SPDX-License-Identifier: GPL-2.0-or-later
test('output', find_program('run'), args: tracegap)
