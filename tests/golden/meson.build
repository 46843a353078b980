# SPDX-License-Identifier: GPL-2.0-or-later
pages = executable('golden-pages', 'pages.c', dependencies: internal)
golden = find_program('run')
test('golden', golden, args: tracegap, depends: pages, timeout: 300)
run_target('update-golden', command: [golden, tracegap, '--update'], depends: pages)

test('screen', find_program('screen'), args: tracegap, timeout: 300)
test('manual', find_program('manual'), args: tracegap)
