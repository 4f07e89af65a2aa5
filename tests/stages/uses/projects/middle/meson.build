project('middle', 'c', version: '1')
assert(not dependency('libcrypt', required: false).found(), 'found a library of the host')
base = dependency('base', method: 'cmake', modules: 'base')
library = shared_library('middle', 'middle.c', dependencies: base, install: true)
install_headers('middle.h', subdir: 'middle')
import('pkgconfig').generate(name: 'middle', description: 'Ten times base',
  subdirs: 'middle', libraries: ['-L${libdir}', '-lmiddle'])
