# SPDX-License-Identifier: GPL-2.0-or-later
# Only built, so that the linter knows its flags.
executable('header-user', 'user.c', include_directories: '../../include')

test('header', find_program('run'), timeout: 120)
