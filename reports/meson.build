sources += files(
  'cures/cure.c',
  'cures/general.c',
  'cures/memory.c',
  'cures/program.c',
  'cures/scheduler.c',
  'cures/system.c',
  'cures/tick.c',
  'pages/causes.c',
  'pages/compare-advice.c',
  'pages/compare.c',
  'pages/counters.c',
  'pages/doctor.c',
  'pages/regions.c',
  'pages/report-data.c',
  'pages/report-evidence.c',
  'pages/report-verdict.c',
  'pages/report.c',
  'pages/series.c',
  'pages/skid-data.c',
  'pages/skid.c',
  'pages/spikes-data.c',
  'pages/spikes-suspects.c',
  'pages/spikes.c',
  'pages/timeline.c',
  'pages/trimmed.c',
  'pages/wording.c',
  'render/document.c',
  'render/ftrace.c',
  'render/html/data.c',
  'render/html/page.c',
  'render/json.c',
  'render/markdown.c',
  'render/perfetto.c',
  'render/text.c',
)

# Each becomes a list of bytes. Only POSIX tools run, so a cross build needs nothing more.
foreach name, inputs : {
  'script': ['render/html/lanes.js', 'render/html/details.js', 'render/html/script.js'],
  'style': ['render/html/style.css'],
}
  sources += custom_target(
    input: inputs,
    output: 'html-' + name + '.h',
    command: ['sh', '-c', 'od -An -v -tu1 "$@" | sed "s/[0-9][0-9]*/&,/g"', 'sh', '@INPUT@'],
    capture: true,
  )
endforeach
