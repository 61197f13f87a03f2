project(
  'isitl',
  'c', 'cpp',
  version: '0.1.0',
  license: 'BSD-3-Clause',
  meson_version: '>=1.0',
  default_options: [
    'c_std=c11',
    'cpp_std=c++17',
    'buildtype=release',
    'warning_level=2',
    'default_library=both',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-ffp-contract=fast',
  '-fno-math-errno',
  cc.get_supported_arguments(
    '-Wshadow', '-Wmissing-prototypes', '-Wvla', '-Wno-psabi', '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

# Look for everything before stopping, so that one message names all that is missing.
libm = cc.find_library('m', required: false)
threads = dependency('threads')
openblas = dependency('openblas', required: false)
hdf5 = dependency('hdf5', language: 'c', version: '>=1.10', required: false)
qhull = dependency('qhull_r', required: false)
jansson = dependency('jansson', required: false)
libcsv = cc.find_library('csv', has_headers: 'csv.h', required: false)
check = dependency('check', required: false)
found = {
  'libopenblas-dev': openblas.found(),
  'libhdf5-dev': hdf5.found(),
  'libqhull-dev': qhull.found(),
  'libjansson-dev': jansson.found(),
  'libcsv-dev': libcsv.found(),
  'libfast-float-dev': meson.get_compiler('cpp').has_header('fast_float/fast_float.h'),
  'check': check.found() or not get_option('tests'),
}
missing = []
foreach package, present : found
  if not present
    missing += package
  endif
endforeach
if missing.length() > 0
  error('Install these packages (Debian names), or run scripts/build: ' + ' '.join(missing))
endif

python = find_program('python3')
public_headers = include_directories('include')
install_subdir('include/isitl', install_dir: get_option('includedir'))

subdir('data')
subdir('lib')
subdir('tools')

# Declared here so that it lands at the top of the build folder. It sees only the public headers,
# and holds the library itself so that it can be copied anywhere.
program = executable(
  'isitl',
  program_sources,
  include_directories: public_headers,
  link_with: libisitl.get_static_lib(),
  link_language: 'c',
  dependencies: [libm, openblas, jansson],
  install: true,
)

if get_option('tests')
  subdir('tests')
  subdir('examples')
  subdir('bench')
endif
