test('released', find_program('released_test.py'), args: tracegap, timeout: 120)
