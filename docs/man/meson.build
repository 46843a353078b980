# SPDX-License-Identifier: GPL-2.0-or-later
man_targets = []
scdoc = find_program('scdoc', required: get_option('man'), native: true)
if not scdoc.found()
  subdir_done()
endif

man_pages = [
  'tracegap',
  'tracegap-compare',
  'tracegap-doctor',
  'tracegap-explain',
  'tracegap-record',
  'tracegap-report',
  'tracegap-skid',
  'tracegap-spikes',
  'tracegap-trim',
  'tracegap-tune',
  'tracegap-watch',
]

foreach page : man_pages
  man_targets += custom_target(
    input: page + '.1.scd',
    output: page + '.1',
    command: scdoc,
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endforeach
