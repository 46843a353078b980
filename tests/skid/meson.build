# SPDX-License-Identifier: GPL-2.0-or-later
subjects = []
if host_machine.cpu_family() == 'x86_64'
  plain = ['b_sanitize=none', 'optimization=2', 'debug=true']
  callee = shared_library('skid-callee', 'library.c', override_options: plain)
  foreach name, flags : {'skid-subject': [], 'skid-stripped': ['-no-pie', '-s']}
    subjects += executable(
      name,
      'subject.c',
      pie: flags == [],
      link_args: flags,
      link_with: callee,
      dependencies: dependency('threads'),
      override_options: plain,
    )
  endforeach
endif

test('skid', find_program('skid_test.py'), args: [tracegap, subjects], suite: 'skid', timeout: 120)
