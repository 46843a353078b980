# SPDX-License-Identifier: GPL-2.0-or-later
cures_page = executable(
  'cures-page',
  'cures-page.c',
  dependencies: internal,
  build_by_default: false,
)
shell = find_program('sh')
run_target('update-cures', command: [shell, '-c', '"$0" >"$1"', cures_page, files('cures.md')])
test('cures-page-is-current', shell, args: ['-c', '"$0" | diff -u "$1" -', cures_page, files('cures.md')])

subdir('man')
