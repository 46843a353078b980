# SPDX-License-Identifier: GPL-2.0-or-later
sources += files(
  'cpuset.c',
  'error.c',
  'escape.c',
  'memory.c',
  'name.c',
  'pattern.c',
  'time.c',
)
