private_headers = include_directories('.', '../include')

# Each folder lists its own sources. It includes only from those before it.
subdir('runtime')
if not runtime_only
  foreach folder : ['numerics', 'formats', 'field', 'physics', 'surrogate', 'monitoring', 'planning']
    subdir(folder)
  endforeach
endif

# symbol suffix: [name, lanes, flags]
bases = {'x86_64': ['sse2', 4, []], 'aarch64': ['neon', 4, []], 'ppc64': ['vsx', 4, []]}
variants = {'base': bases.get(host_machine.cpu_family(), ['scalar', 1, []])}
if host_machine.cpu_family() == 'x86_64'
  variants += {
    'avx2': ['avx2', 8, ['-mavx2', '-mfma']],
    'avx512': ['avx512', 16, ['-mavx512f', '-mavx512dq', '-mavx512vl', '-mavx512bw', '-mfma']],
  }
endif
test_variants = {'wide1': ['wide1', 1, []], 'wide8': ['wide8', 8, []], 'wide16': ['wide16', 16, []]}

variant_libraries = []
test_variant_libraries = []
foreach suffix, variant : variants + (tests ? test_variants : {})
  library = static_library(
    'simd_' + suffix,
    simd_sources,
    c_args: variant[2] + [
      '-DITL_VARIANT=' + suffix,
      '-DITL_VARIANT_NAME="simd-@0@"'.format(variant[0]),
      '-DITL_LANES=@0@'.format(variant[1]),
    ],
    include_directories: private_headers,
    gnu_symbol_visibility: 'hidden',
    build_by_default: false,
    override_options: suffix in variants ? [] : ['optimization=1'],
  )
  if suffix in variants
    variant_libraries += library
  else
    test_variant_libraries += library
  endif
endforeach

# In a header of its own, so that changing it rebuilds one file.
configure_file(
  output: 'max_simd.h',
  configuration: {'ITL_WIDEST_VARIANT': {'avx512': 0, 'avx2': 1, 'sse2': 2}[get_option('max_simd')]},
)

version_argument = '-DITL_VERSION="@0@"'.format(meson.project_version())
if runtime_only
  libisitl = static_library(
    'isitl',
    runtime_sources,
    c_args: version_argument,
    include_directories: private_headers,
    dependencies: libm,
    link_whole: variant_libraries,
    install: true,
  )
else
  library_dependencies = [libm, threads, dependency('dl'), openblas, hdf5, qhull, jansson, libcsv, expat, zlib, lz4, lzma, tiff]
  export_map = meson.project_source_root() / 'abi' / 'libisitl.map'
  export_arguments = host_machine.system() == 'darwin' ? [] : ['-Wl,--version-script=' + export_map]
  libisitl = both_libraries(
    'isitl',
    runtime_sources,
    host_sources,
    c_args: version_argument,
    cpp_args: ['-fno-exceptions', '-fno-rtti'],
    include_directories: private_headers,
    dependencies: library_dependencies,
    link_whole: variant_libraries,
    link_language: 'c',
    link_args: export_arguments,
    link_depends: export_map,
    gnu_symbol_visibility: 'hidden',
    version: meson.project_version(),
    soversion: soversion,
    install: not wheel,
  )
  libisitl_static = libisitl.get_static_lib()
endif

# A module, so that the library itself never links CUDA.
nvcc = find_program('nvcc', required: get_option('cuda').disable_auto_if(runtime_only or wheel))
if nvcc.found()
  # CUDA 13.0 takes no host compiler after GCC 15, and no standard after C++20.
  nvcc_host = find_program('g++-15', 'g++-14', 'g++-13', 'g++-12', 'g++')
  custom_target(
    input: ['runtime/backend/cuda/kernels.cu', 'runtime/pool/query_cuda.cu'],
    output: 'libisitl-cuda.so',
    command: [
      nvcc, '-ccbin', nvcc_host.full_path(), '-std=c++20', '-O3', '--extended-lambda', '-arch=' + get_option('gpu_arch'), '--shared',
      '-Xcompiler=-fPIC,-fvisibility=hidden', '-diag-suppress=177', '-Werror=cross-execution-space-call',
      '-I@CURRENT_SOURCE_DIR@', '-I@CURRENT_SOURCE_DIR@/../include', '@INPUT@', '-lcublas', '-o', '@OUTPUT@',
    ],
    depends: variant_libraries, # which are made again when a shared header changes
    depend_files: files('runtime/backend/cuda/device.h', 'runtime/backend/cuda/lane.h', 'runtime/backend/cuda/module.h'),
    install: true,
    install_dir: get_option('libdir'),
  )
endif

statically = not runtime_only and get_option('default_library') == 'static'
isitl_dep = declare_dependency(
  link_with: statically ? libisitl_static : libisitl,
  include_directories: public_headers,
)
meson.override_dependency('isitl', isitl_dep)

if not wheel
  import('pkgconfig').generate(
    libisitl,
    name: 'isitl',
    description: 'Melt-pool temperature fields in microseconds',
  )
endif
if runtime_only or wheel
  subdir_done()
endif

# From where CMake finds these to the headers, so that an installed tree can be moved.
to_prefix = '../..'
foreach _ : get_option('libdir').split('/')
  to_prefix = to_prefix / '..'
endforeach
foreach name : ['isitlConfig.cmake', 'isitlConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'INCLUDE_DIR': to_prefix / get_option('includedir'),
      'LIBRARY': import('fs').name(libisitl.get_shared_lib().full_path()),
      'VERSION': meson.project_version(),
      'SOVERSION': soversion,
    },
    install_dir: get_option('libdir') / 'cmake' / 'isitl',
  )
endforeach

# For tests and benchmarks that reach behind the public API.
isitl_private_dep = declare_dependency(
  link_with: libisitl_static,
  include_directories: private_headers,
  dependencies: library_dependencies,
)
