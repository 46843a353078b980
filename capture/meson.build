# SPDX-License-Identifier: GPL-2.0-or-later
sources += files(
  'doctor/audit.c',
  'doctor/check.c',
  'doctor/hardware.c',
  'doctor/isolation.c',
  'doctor/neighbors.c',
  'doctor/settings.c',
  'doctor/table.c',
  'doctor/tasks.c',
  'ftrace/datfile.c',
  'ftrace/events.c',
  'ftrace/kallsyms.c',
  'ftrace/pauses.c',
  'ftrace/run.c',
  'ftrace/session.c',
  'ftrace/setup.c',
  'ftrace/spool.c',
  'ftrace/survey.c',
  'ftrace/tracefs.c',
  'host/census.c',
  'host/cgroup.c',
  'host/child.c',
  'host/coin.c',
  'host/factors.c',
  'host/hook.c',
  'host/host.c',
  'host/interrupts.c',
  'host/keeper.c',
  'host/mappings.c',
  'host/placement.c',
  'host/quota.c',
  'host/regions.c',
  'host/service.c',
  'host/signals.c',
  'host/sites.c',
  'host/starvation.c',
  'host/symbols.c',
  'host/sysroot.c',
  'host/timed-run.c',
  'host/undo.c',
  'host/usage.c',
  'perf/counters.c',
  'perf/perf-event.c',
  'perf/processes.c',
  'perf/sampler.c',
  'perf/samples.c',
  'spikes/loop.c',
  'spikes/stalls.c',
  'spikes/stopwatch.c',
  'spikes/ticks.c',
  'tune/affinity.c',
  'tune/files.c',
  'tune/journal.c',
  'tune/partition.c',
  'tune/plan.c',
  'tune/tuner.c',
)
libraries += dependency('libtracefs', version: '>= 1.6', include_type: 'system')

libdw = dependency('libdw', required: get_option('libdw'), include_type: 'system')
libiberty = cc.find_library(
  'iberty',
  has_headers: 'libiberty/demangle.h',
  required: get_option('demangle'),
)
features.set10('TG_HAVE_LIBDW', libdw.found())
features.set10('TG_HAVE_DEMANGLE', libiberty.found())
libraries += [libdw, libiberty]

libpfm = cc.find_library(
  'pfm',
  has_headers: 'perfmon/pfmlib_perf_event.h',
  required: get_option('pfm'),
)
features.set10('TG_HAVE_PFM', libpfm.found())
libraries += libpfm

install_headers('../include/tracegap.h')
libraries += declare_dependency(include_directories: '../include')
