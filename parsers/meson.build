# SPDX-License-Identifier: GPL-2.0-or-later
sources += files(
  'dat/dat.c',
  'dat/layout.c',
  'dat/options.c',
  'dat/pauses.c',
  'dat/stream.c',
  'io/ahead.c',
  'io/codec.c',
  'io/cursor.c',
  'io/file.c',
  'io/input.c',
  'io/merge.c',
  'mail/attachment.c',
  'mail/collate.c',
  'mail/encoding.c',
  'mail/mail.c',
  'mail/margin.c',
  'mail/posted.c',
  'mail/runs.c',
  'mail/unwrap.c',
  'mail/wrap.c',
  'part.c',
  'perfdata/convert.c',
  'perfdata/header.c',
  'perfdata/index.c',
  'perfdata/order.c',
  'perfdata/perfdata.c',
  'perfdata/record.c',
  'perfdata/symbols.c',
  'perfstat/line.c',
  'perfstat/perf-stat.c',
  'raw/format.c',
  'raw/live.c',
  'raw/names.c',
  'raw/page.c',
  'raw/record.c',
  'raw/symbol.c',
  'raw/tracepoint.c',
  'raw/tracing-data.c',
  'series.c',
  'summary.c',
  'text/body.c',
  'text/chunk.c',
  'text/cut.c',
  'text/fields.c',
  'text/ftrace.c',
  'text/graph.c',
  'text/line.c',
  'text/lines.c',
  'text/memo.c',
  'text/nesting.c',
  'text/note.c',
  'text/perf.c',
  'text/pipeline.c',
  'text/scan.c',
  'text/stitch.c',
  'text/text.c',
  'text/verbose.c',
  'trace.c',
  'x86.c',
)

foreach option, package : {'lzma': 'liblzma', 'zlib': 'zlib', 'zstd': 'libzstd'}
  codec = dependency(package, required: get_option(option), include_type: 'system')
  features.set10('TG_HAVE_' + option.to_upper(), codec.found())
  libraries += codec
endforeach

# Zydis 4 ships no pkg-config file.
zydis = cc.find_library('Zydis', has_headers: 'Zydis/Disassembler.h', required: get_option('zydis'))
features.set10('TG_HAVE_ZYDIS', zydis.found())
libraries += zydis

gmime = dependency('gmime-3.0', required: get_option('gmime'), include_type: 'system')
features.set10('TG_HAVE_GMIME', gmime.found())
libraries += gmime
