project('answers', 'c', 'cpp')

subdir('lib')
resource = import('windows').compile_resources('app.rc')
passes = executable(
  'passes', 'passes.cc', resource,
  link_with: [answer, static_library('twice', 'twice.c')],
)
test('passes', passes)
test('fails', executable('fails', 'fails.c'))
