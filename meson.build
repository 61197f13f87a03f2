project(
  'isitl',
  'c',
  version: '0.2.0',
  license: 'BSD-3-Clause',
  meson_version: '>=1.0',
  default_options: [
    'buildtype=release',
    'warning_level=2',
    'default_library=both',
  ],
)

# It changes only when the ABI breaks: see docs/embedding.md.
soversion = '0'

runtime_only = get_option('runtime_only')
wheel = get_option('wheel')
tests = get_option('tests') and not (runtime_only or wheel or meson.is_subproject())

cc = meson.get_compiler('c')
# The runtime alone is for firmware, whose cross compilers are older.
oldest = runtime_only ? {'gcc': '12', 'clang': '14'} : {'gcc': '16', 'clang': '22'}
if cc.version().version_compare('<' + oldest.get(cc.get_id(), '0'))
  error('This needs GCC @0@ or Clang @1@, and CC is @2@ @3@.'.format(oldest['gcc'], oldest['clang'], cc.get_id(), cc.version()))
endif
c_standard = cc.first_supported_argument('-std=c23', '-std=c2x') # Meson 1.0's c_std does not know C23
add_project_arguments(
  c_standard,
  '-D_GNU_SOURCE',
  '-ffp-contract=fast',
  '-fno-math-errno',
  cc.get_supported_arguments(
    '-Wshadow', '-Wmissing-prototypes', '-Wvla', '-Wno-psabi', '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

libm = cc.find_library('m', required: false)
python = find_program('python3', native: true, required: not runtime_only)
if not runtime_only
  # Look for everything before stopping, so that one message names all that is missing.
  has_cpp = add_languages('cpp', native: false, required: false)
  add_project_arguments('-std=c++23', language: 'cpp')
  openblas = dependency('openblas', required: false)
  lapacke = dependency('lapacke', required: false)
  hdf5 = dependency('hdf5', language: 'c', version: '>=1.10', required: false)
  qhull = dependency('qhull_r', required: false)
  jansson = dependency('jansson', required: false)
  libcsv = cc.find_library('csv', has_headers: 'csv.h', required: false)
  expat = dependency('expat', required: false)
  zlib = dependency('zlib', required: false)
  lz4 = dependency('liblz4', required: false)
  lzma = dependency('liblzma', required: false)
  tiff = dependency('libtiff-4', version: '>=4.5', required: false)
  libzip = dependency('libzip', required: false)
  cairo = dependency('cairo', required: false)
  check = dependency(tests ? 'check' : '', required: false)
  found = {
    'g++': has_cpp,
    'pkg-config': openblas.found() or find_program('pkg-config', required: false).found(),
    'libopenblas-dev': openblas.found(),
    'liblapacke-dev': lapacke.found(),
    'libhdf5-dev': hdf5.found(),
    'libqhull-dev': qhull.found(),
    'libjansson-dev': jansson.found(),
    'libcsv-dev': libcsv.found(),
    'libfast-float-dev': has_cpp and meson.get_compiler('cpp').has_header('fast_float/fast_float.h'),
    'libexpat1-dev': expat.found(),
    'zlib1g-dev': zlib.found(),
    'liblz4-dev': lz4.found(),
    'liblzma-dev': lzma.found(),
    'libtiff-dev': tiff.found(),
    'libzip-dev': libzip.found(),
    'libcairo2-dev': cairo.found(),
    'check': check.found() or not tests,
  }
  missing = []
  foreach package, present : found
    if not present
      missing += package
    endif
  endforeach
  if missing.length() > 0
    error('Packages are missing. On Debian or Ubuntu, run:\n\n    sudo apt-get install ' + ' '.join(missing) + '\n')
  endif
  subdir('data')
endif

subdir('include')
subdir('lib')
if runtime_only
  subdir_done()
endif
subdir('tools')
subdir('bindings')
subdir('docs')

# Declared here so that it lands at the top of the build folder. It sees only the public headers,
# and holds the library itself so that it can be copied anywhere.
program = executable(
  'isitl',
  program_sources,
  include_directories: [public_headers, program_headers],
  link_with: [figures, libisitl_static],
  link_language: 'c',
  dependencies: [libm, threads, openblas, jansson, cairo],
  build_rpath: nvcc.found() ? '$ORIGIN/lib' : '',
  install: true,
)
meson.override_find_program('isitl', program)

if tests
  subdir('scripts/any_alloy')
  subdir('tests')
  subdir('examples')
  subdir('bench')
endif
