# SPDX-License-Identifier: GPL-2.0-or-later
project(
  'tracegap',
  'c',
  version: '0.1.0',
  license: 'GPL-2.0-or-later',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DTG_VERSION="@0@"'.format(meson.project_version()),
  '-Wconversion',
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wformat-security',
  # Callbacks have the parameters of their type, and table rows leave out what is zero.
  '-Wno-unused-parameter',
  '-Wno-missing-field-initializers',
  language: 'c',
)

# Only a tuning. By default gcc clears a struct of over 80 bytes with rep stos, which is slow to
# start, and every event and frame is one.
add_project_arguments(cc.get_supported_arguments('-mtune=skylake'), language: 'c')

cc.has_header('uthash.h', required: true)

# Each folder adds its sources and the libraries that only it needs.
sources = []
libraries = [
  dependency('jansson', version: '>= 2.13', include_type: 'system'),
  dependency('libtraceevent', include_type: 'system'),
  dependency('threads'),
  cc.find_library('m'),
]
# Defines TG_HAVE_X as 1 or 0 for each optional library, in config.h.
features = configuration_data()

subdir('core')
subdir('model')
subdir('parsers')
subdir('analyzer')
subdir('reports')
subdir('capture')
subdir('commands')
subdir('cli')

configure_file(output: 'config.h', configuration: features)

internal = declare_dependency(
  link_with: static_library('tracegap', sources, dependencies: libraries),
  include_directories: '.',
  dependencies: libraries,
)
tracegap = executable('tracegap', cli_sources, dependencies: internal, install: true)

subdir('completions')
subdir('docs')
subdir('fleet')
subdir('tests')
