# SPDX-License-Identifier: GPL-2.0-or-later
install_data(
  'tracegap.bash',
  rename: 'tracegap',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
install_data('_tracegap', install_dir: get_option('datadir') / 'zsh/site-functions')
