# For the sources of ../cmake/project.
project('calc', 'c')
subdir('sum')
calc = executable('calc', 'calc.c', dependencies: sum, install: true)

test('adds', calc, args: ['expect', '3'], suite: 'quick')
test('fails [x] & why', calc, args: ['expect', get_option('expected')])
test('crashes', calc, args: 'crash')
test('hangs', calc, args: 'hang', timeout: 1)
test('skips', calc, args: 'skip')
test('should fail', calc, args: ['expect', '4'], should_fail: true)
test('built late', executable('late', 'calc.c', dependencies: sum, build_by_default: false))

script = 'import subprocess, sys; assert b"= 3" in subprocess.check_output([sys.argv[1], "show"])'
test('from Python', find_program('python3'), args: ['-c', script, calc.full_path()], depends: calc)
