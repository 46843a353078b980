# SPDX-License-Identifier: GPL-2.0-or-later
foreach name : ['markdown', 'perfetto', 'report', 'schema']
  test(name, find_program(name + '_test.py'), args: tracegap, suite: 'formats', timeout: 300)
endforeach

browser_test = find_program('browser_test.py')
test('browser', browser_test, args: [tracegap, 'Page'], suite: ['formats', 'slow'], timeout: 300)
