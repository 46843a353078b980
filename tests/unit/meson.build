# SPDX-License-Identifier: GPL-2.0-or-later
check = dependency('check', required: get_option('tests'), include_type: 'system')
if not check.found()
  subdir_done()
endif

# One program for each file, which ends in TG_SUITE().
unit_tests = [
  'accounting',
  'analyzer',
  'block',
  'boot',
  'cgroups',
  'child',
  'core',
  'counting',
  'cure',
  'dat',
  'delays',
  'detector',
  'ftrace',
  'kallsyms',
  'ledger',
  'outliers',
  'perf-stat',
  'perfdata',
  'processes',
  'program',
  'recording',
  'sampler',
  'skid',
  'spikes',
  'spool',
  'statistics',
  'symbols',
  'text',
  'text-forms',
  'trace',
  'watch',
  'x86',
]
if features.get('TG_HAVE_LZMA') == 1 and features.get('TG_HAVE_ZSTD') == 1
  unit_tests += ['dat-captures', 'perfdata-captures']
else
  test('dat-captures', find_program('sh'), suite: 'unit',
    args: ['-c', 'echo "skipped: needs liblzma and libzstd"; exit 77'])
endif

unit_support = static_library(
  'unit-support',
  'dat-builder.c',
  'main.c',
  'reading.c',
  'script.c',
  dependencies: [check, internal],
)

foreach name : unit_tests
  program = executable(
    'test-' + name,
    name + '.c',
    link_with: unit_support,
    dependencies: [check, internal],
  )
  test(name, program, suite: 'unit', workdir: meson.project_source_root(), timeout: 120)
endforeach

foreach name, header : {'regions': '../../include', 'regions-released': '../released'}
  program = executable(
    'test-' + name,
    'regions.c',
    c_args: '-DKEEPS_SLOWEST=@0@'.format(name == 'regions' ? 1 : 0),
    include_directories: header,
    link_with: unit_support,
    dependencies: [check, internal],
  )
  test(name, program, suite: 'unit')
endforeach
