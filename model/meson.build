# SPDX-License-Identifier: GPL-2.0-or-later
sources += files(
  'audit.c',
  'boot.c',
  'cause.c',
  'counters.c',
  'incident.c',
  'recording.c',
  'result.c',
  'setting.c',
  'shell.c',
  'tuning.c',
)
