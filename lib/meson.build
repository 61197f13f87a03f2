private_headers = include_directories('.', '../include')

# Compiled once per vector variant; backend/backend.h lists the same variants.
simd_sources = files(
  'backend/simd/depthwise.c',
  'backend/simd/elementwise.c',
  'backend/simd/matmul.c',
  'backend/simd/patches.c',
  'backend/simd/pooling.c',
  'backend/simd/table.c',
  'backend/simd/transform.c',
  'depth/pixels_simd.c',
  'pool/query_simd.c',
  )
if not runtime_only
  simd_sources += files(
    'sim/conduction_simd.c',
    'sim/fluid/flow_simd.c',
    'sim/fluid/transport_simd.c',
  )
endif

# Needs only libc and libm.
runtime_sources = files(
  'backend/backend.c',
  'backend/reference/reference.c',
  'core/arena.c',
  'core/context.c',
  'core/error.c',
  'core/heap.c',
  'core/text.c',
  'core/units.c',
  'depth/camera.c',
  'depth/depth.c',
  'depth/model.c',
  'depth/shape.c',
  'depth/view.c',
  'model/blob.c',
  'model/correction.c',
  'model/describe.c',
  'model/estimate.c',
  'model/predict.c',
  'model/regression.c',
  'model/seal.c',
  'nn/fold.c',
  'nn/network.c',
  'nn/plan.c',
  'nn/winograd.c',
  'pool/cast.c',
  'pool/depths.c',
  'pool/derivatives.c',
  'pool/mesh.c',
  'pool/pool.c',
  'pool/rays.c',
  'pool/temperature.c',
)

host_sources = files(
  'backend/named.c',
  'backend/openblas/openblas.c',
  'core/threads.c',
  'io/built_in.c',
  'io/bytes.c',
  'io/dataset_file.c',
  'io/depths_file.c',
  'io/export.c',
  'io/fast_float.cpp',
  'io/field_export.c',
  'io/frames_format.c',
  'io/frames_hdf5.c',
  'io/frames_load.c',
  'io/frames_npy.c',
  'io/frames_tiff.c',
  'io/mesh_file.c',
  'io/model_file.c',
  'io/output.c',
  'io/output_guard.c',
  'io/sweep.c',
  'io/sweep_run.c',
  'io/sweep_table.c',
  'io/tiff.c',
  'io/tiff_description.c',
  'learn/algebra.c',
  'learn/apply.c',
  'learn/architecture.c',
  'learn/augment.c',
  'learn/depth_batch.c',
  'learn/depth_calibrate.c',
  'learn/depth_examples.c',
  'learn/depth_score.c',
  'learn/depth_set.c',
  'learn/depth_trainer.c',
  'learn/depth_training.c',
  'learn/evaluation.c',
  'learn/fit.c',
  'learn/gallery.c',
  'learn/gradient.c',
  'learn/job.c',
  'learn/lessons.c',
  'learn/metrics.c',
  'learn/modes.c',
  'learn/nested.c',
  'learn/paper.c',
  'learn/process.c',
  'learn/scalars.c',
  'learn/search.c',
  'learn/trainer.c',
  'sim/conduction.c',
  'sim/domain.c',
  'sim/fluid/bed.c',
  'sim/fluid/blocks.c',
  'sim/fluid/exchange.c',
  'sim/fluid/flow.c',
  'sim/fluid/metal.c',
  'sim/fluid/rays.c',
  'sim/fluid/snapshot.c',
  'sim/fluid/surface.c',
  'sim/fluid/track.c',
  'sim/fluid/window.c',
  'sim/material.c',
  'sim/simulation.c',
)
subdir('field')
subdir('process')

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
    embedded_materials,
    embedded_models,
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
  custom_target(
    input: ['backend/cuda/kernels.cu', 'pool/query_cuda.cu'],
    output: 'libisitl-cuda.so',
    command: [
      nvcc, '-std=c++17', '-O3', '--extended-lambda', '-arch=' + get_option('gpu_arch'), '--shared',
      '-Xcompiler=-fPIC,-fvisibility=hidden', '-diag-suppress=177', '-Werror=cross-execution-space-call',
      '-I@CURRENT_SOURCE_DIR@', '-I@CURRENT_SOURCE_DIR@/../include', '@INPUT@', '-lcublas', '-o', '@OUTPUT@',
    ],
    depends: variant_libraries, # which are made again when a shared header changes
    depend_files: files('backend/cuda/device.h', 'backend/cuda/lane.h', 'backend/cuda/module.h'),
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
