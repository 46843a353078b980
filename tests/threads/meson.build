# SPDX-License-Identifier: GPL-2.0-or-later
test('threads', find_program('run'), args: tracegap, timeout: 300)
