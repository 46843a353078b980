test('output', find_program('run'), args: tracegap)
