# SPDX-License-Identifier: GPL-2.0-or-later
# One static program for each file. Checks find them on their PATH.
guest_programs = [
  'allocator',
  'incidents',
  'overhead',
  'planted',
  'subject',
  'team',
  'vcpu',
]

guest_depends = [tracegap]
foreach name : guest_programs
  guest_depends += executable(
    name,
    name + '.c',
    dependencies: dependency('threads'),
    include_directories: '../../include',
    c_args: '-fno-omit-frame-pointer',
    link_args: '-static',
    override_options: ['b_sanitize=none', 'optimization=2', 'debug=true'],
    build_by_default: false,
  )
endforeach

foreach guest : ['6.1', '6.12', '6.12/pair', '6.12/untuned', '6.12rt', 'new']
  test(
    'linux-' + guest.replace('/', '-'),
    find_program('run'),
    args: [meson.project_build_root(), guest],
    depends: guest_depends,
    suite: 'guest',
    is_parallel: false,
    timeout: 600,
  )
endforeach

test(
  'recorded-page',
  browser_test,
  args: [tracegap, 'Recorded'],
  depends: guest_depends,
  suite: 'guest',
  is_parallel: false,
  timeout: 300,
)
