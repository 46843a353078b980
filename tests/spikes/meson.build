# SPDX-License-Identifier: GPL-2.0-or-later
test('spikes', find_program('spikes_test.py'), args: tracegap, suite: 'spikes', timeout: 120)
