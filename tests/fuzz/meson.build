# SPDX-License-Identifier: GPL-2.0-or-later
# With -Dfuzzer=true these are libFuzzer programs, for scripts/fuzz.
# Otherwise each is a test that replays the inputs in testdata/fuzz/NAME.
fuzzer = get_option('fuzzer')
fuzz_support = static_library(
  'fuzz-support',
  ['render.c', 'report.c'] + (fuzzer ? [] : ['replay.c']),
  dependencies: internal,
)

foreach name : ['dat', 'perf-stat', 'perfdata', 'recording', 'text']
  program = executable(
    'fuzz-' + name,
    name + '.c',
    link_with: fuzz_support,
    link_args: fuzzer ? ['-fsanitize=fuzzer'] : [],
    dependencies: internal,
  )
  if not fuzzer
    test(
      name,
      program,
      args: 'testdata/fuzz' / name,
      suite: 'fuzz',
      workdir: meson.project_source_root(),
      timeout: 120,
    )
  endif
endforeach
