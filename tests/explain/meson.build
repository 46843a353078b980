test('explain', find_program('explain_test.py'), args: tracegap, timeout: 120)
