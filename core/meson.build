sources += files(
  'cpuset.c',
  'error.c',
  'escape.c',
  'memory.c',
  'name.c',
  'pattern.c',
  'time.c',
)
