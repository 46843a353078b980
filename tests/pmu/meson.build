# SPDX-License-Identifier: GPL-2.0-or-later
# tests/pmu/run is not part of `meson test`, and compiles this for arm64 itself.
executable('pmu-loop', 'loop.c', build_by_default: false)
