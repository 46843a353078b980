# SPDX-License-Identifier: GPL-2.0-or-later
install_data(
  'alerts.yml',
  'dashboard.json',
  'hosts-that-differ.sql',
  'top-causes.sql',
  install_dir: get_option('datadir') / 'tracegap',
)
configure_file(
  input: 'tracegap-watch.service.in',
  output: 'tracegap-watch.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: 'lib/systemd/system',
)
