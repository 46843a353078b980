foreach name : ['browser', 'markdown', 'perfetto', 'report', 'schema']
  test(
    name,
    find_program(name + '_test.py'),
    args: tracegap,
    suite: name == 'browser' ? ['formats', 'slow'] : 'formats',
    timeout: 300,
  )
endforeach
