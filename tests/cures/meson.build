test('cures', find_program('cures_test.py'), args: tracegap, timeout: 180)
