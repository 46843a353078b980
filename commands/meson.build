sources += files(
  'compare.c',
  'gate.c',
  'instruments.c',
  'messages.c',
  'output.c',
  'program.c',
  'report.c',
  'skid.c',
  'spikes.c',
  'study.c',
  'trim.c',
  'writable.c',
)
