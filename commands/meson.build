sources += files(
  'instruments.c',
  'program.c',
  'reporting.c',
  'writable.c',
)
