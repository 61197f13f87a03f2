private_headers = include_directories('.', '../include')
version_argument = '-DITL_VERSION="@0@"'.format(meson.project_version())

# Each folder lists its own sources. It includes only from those before it.
subdir('runtime')
if not runtime_only
  foreach folder : ['numerics', 'formats', 'field', 'physics', 'surrogate', 'monitoring', 'scan', 'planning']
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

# Compiled once, for each of the libraries below.
runtime_core = static_library(
  'runtime_core',
  runtime_sources,
  c_args: version_argument,
  include_directories: private_headers,
  gnu_symbol_visibility: 'hidden',
  build_by_default: false,
)
runtime_parts = [runtime_core, variant_libraries]

# The runtime library lacks most of the functions that this lists.
export_map = meson.project_source_root() / 'abi' / 'libisitl.map'
export_arguments = host_machine.system() == 'darwin' ? [] : [
  '-Wl,--version-script=' + export_map,
  cc.get_supported_link_arguments('-Wl,--undefined-version'),
]

# libisitl-runtime needs an operating system, and #embed for the built-in models.
hosted = host_machine.system() != 'none' and cc.get_define('__STDC_EMBED_FOUND__', args: c_standard) != ''
if hosted
  threads = dependency('threads')
  hosted_runtime = static_library(
    'hosted_runtime',
    hosted_runtime_sources,
    include_directories: private_headers,
    dependencies: threads,
    gnu_symbol_visibility: 'hidden',
    build_by_default: false,
  )
  libisitl_runtime = both_libraries(
    'isitl-runtime',
    runtime_loader_sources,
    include_directories: private_headers,
    dependencies: [libm, threads],
    link_whole: [runtime_parts, hosted_runtime],
    link_args: export_arguments,
    link_depends: export_map,
    gnu_symbol_visibility: 'hidden',
    version: meson.project_version(),
    soversion: soversion,
    install: not wheel,
  )
endif

if runtime_only
  libisitl = static_library('isitl', dependencies: libm, link_whole: runtime_parts, install: true)
else
  # For std::to_chars, which libstdc++ has had since GCC 11.
  # A wheel has it built in, since Python may already have loaded an older one.
  cpp_library = cc.find_library(host_machine.system() == 'darwin' ? 'c++' : 'stdc++', static: wheel and host_machine.system() == 'linux')
  library_dependencies = [libm, cpp_library, threads, dependency('dl'), openblas, lapacke, hdf5, qhull, jansson, libcsv, expat, zlib, lz4, lzma, tiff, libzip]
  libisitl = both_libraries(
    'isitl',
    host_sources,
    cpp_args: ['-fno-exceptions', '-fno-rtti'],
    include_directories: private_headers,
    dependencies: library_dependencies,
    link_whole: [runtime_parts, hosted_runtime],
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
cuda_sources = files(
  'runtime/backend/cuda/device.cu',
  'runtime/backend/cuda/elementwise.cu',
  'runtime/backend/cuda/module.cu',
  'runtime/backend/cuda/pooling.cu',
  'runtime/backend/cuda/products.cu',
  'runtime/backend/cuda/windows.cu',
  'runtime/pool/query_cuda.cu',
  'runtime/source/shape_cuda.cu',
)
nvcc = find_program('nvcc', required: get_option('cuda').disable_auto_if(runtime_only or wheel))
if nvcc.found()
  # CUDA 13.0 takes no host compiler after GCC 15, and no standard after C++20.
  nvcc_host = find_program('g++-15', 'g++-14', 'g++-13', 'g++-12', 'g++')
  gpu_arguments = []
  foreach architecture : get_option('gpu_arch').split(',')
    virtual = architecture.replace('sm_', 'compute_')
    gpu_arguments += '-gencode=arch=@0@,code=[@0@,@1@]'.format(virtual, architecture)
  endforeach
  cuda_objects = generator(
    nvcc,
    output: '@BASENAME@.o',
    depfile: '@BASENAME@.d',
    arguments: gpu_arguments + [
      '-ccbin', nvcc_host.full_path(), '-std=c++20', '-O3', '--extended-lambda', '--use_fast_math',
      '-Xcompiler=-fPIC,-fvisibility=hidden', '-diag-suppress=128,177,2361', '-Xcompiler=-Wno-narrowing', '-Werror=cross-execution-space-call',
      version_argument, '-I' + meson.current_source_dir(), '-I' + meson.project_source_root() / 'include',
      '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
    ],
  ).process(cuda_sources)
  custom_target(
    input: cuda_objects,
    output: 'libisitl-cuda.so',
    command: [nvcc, '-ccbin', nvcc_host.full_path(), gpu_arguments, '--shared', '@INPUT@', '-o', '@OUTPUT@'],
    install: true,
    install_dir: get_option('libdir'),
  )
endif

statically = get_option('default_library') == 'static'
isitl_dep = declare_dependency(
  link_with: statically and not runtime_only ? libisitl_static : libisitl,
  include_directories: public_headers,
)
meson.override_dependency('isitl', isitl_dep)
if hosted
  isitl_runtime_dep = declare_dependency(
    link_with: statically ? libisitl_runtime.get_static_lib() : libisitl_runtime,
    include_directories: public_headers,
  )
  meson.override_dependency('isitl-runtime', isitl_runtime_dep)
endif
if wheel
  subdir_done()
endif

pkgconfig = import('pkgconfig')
pkgconfig.generate(
  libisitl,
  name: 'isitl',
  description: 'Melt-pool temperature fields in microseconds',
  variables: runtime_only ? {} : {'fortran_module': '${includedir}/isitl/isitl.f90'},
  uninstalled_variables: {'fortran_module': meson.project_build_root() / 'bindings/isitl.f90'},
)
cmake_packages = runtime_only ? {} : {'isitl': libisitl}
if hosted
  pkgconfig.generate(
    libisitl_runtime,
    name: 'isitl-runtime',
    description: 'Prediction with the models of libisitl, on libc and libm alone',
  )
  cmake_packages += {'isitl-runtime': libisitl_runtime}
endif

# From where CMake finds these to the headers, so that an installed tree can be moved.
to_prefix = '../..'
foreach _ : get_option('libdir').split('/')
  to_prefix = to_prefix / '..'
endforeach
foreach name, built : cmake_packages
  foreach part : ['Config.cmake', 'ConfigVersion.cmake']
    configure_file(
      input: 'isitl' + part + '.in',
      output: name + part,
      format: 'cmake@',
      configuration: {
        'NAME': name,
        'TARGET': name.split('-')[-1],
        'INCLUDE_DIR': to_prefix / get_option('includedir'),
        'LIBRARY': import('fs').name(built.get_shared_lib().full_path()),
        'VERSION': meson.project_version(),
        'SOVERSION': soversion,
      },
      install_dir: get_option('libdir') / 'cmake' / name,
    )
  endforeach
endforeach
if runtime_only
  subdir_done()
endif

# For tests and benchmarks that reach behind the public API.
isitl_private_dep = declare_dependency(
  link_with: libisitl_static,
  include_directories: private_headers,
  dependencies: library_dependencies,
)
