# SPDX-License-Identifier: GPL-2.0-or-later
test('compare', find_program('run'), args: tracegap, timeout: 120)
test('ci-recipe', find_program('recipe'), args: tracegap, timeout: 120)
