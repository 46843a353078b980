# SPDX-License-Identifier: GPL-2.0-or-later
test(
  'install',
  find_program('test-install'),
  args: [meson.project_build_root(), scdoc.found().to_string()],
  depends: [tracegap, man_targets],
  suite: 'slow',
  timeout: 120,
)
