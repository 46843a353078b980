# SPDX-License-Identifier: GPL-2.0-or-later
replay = executable('replay', 'replay.c', dependencies: internal, build_by_default: false)
benchmark('watch', replay, args: '100000000', timeout: 300, verbose: true)
# A sanitizer has a heap of its own.
test(
  'flat-memory',
  find_program('flat-memory'),
  args: replay,
  suite: ['watch', 'plain'],
  timeout: 120,
)

with_programs = find_program('with-programs')
foreach name, args : {'duckdb': [], 'prometheus': [replay]}
  test(
    name,
    with_programs,
    args: [name, files(name + '_test.py'), args],
    suite: ['watch', 'slow'],
    timeout: 300,
  )
endforeach
