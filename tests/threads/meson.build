test('threads', find_program('run'), args: tracegap, timeout: 300)
