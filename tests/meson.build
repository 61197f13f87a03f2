support = static_library(
  'support',
  'support.c',
  'fixtures.c',
  'scenes.c',
  'kernel_cases.c',
  'kernel_check.c',
  c_args: '-Wno-shadow', # the fixture's context and error are globals
  dependencies: [isitl_private_dep, check],
  build_by_default: false,
)

# The CUDA backend's own sources, with the host in place of the GPU.
host_device = shared_module(
  'host_device',
  'host_device/module.cpp',
  include_directories: [include_directories('host_device'), private_headers],
  cpp_args: ['-Wno-missing-field-initializers', '-Wno-class-memaccess'],
  dependencies: openblas,
  build_by_default: false,
)

suites = [
  'faults',
  'recipes',
  'trainer',
  'depth_trainer',
  'depth',
  'pool',
  'backends',
  'calibration',
  'camera',
  'core',
  'damage',
  'device',
  'embedding',
  'engine',
  'files',
  'fluid',
  'frames',
  'images',
  'measure',
  'parts',
  'planner',
  'properties',
  'regression',
  'simulation',
  'tables',
]
more_suites = []
more_scripts = []
subdir('field')
subdir('table')
stored = '-DSTORED="@0@"'.format(meson.current_source_dir() / 'stored')
foreach path : suites + more_suites
  name = path.split('/')[-1]
  suite = executable(
    'test_' + name,
    path.contains('/') ? path.replace('/', '/test_') + '.c' : 'test_@0@.c'.format(name),
    c_args: ['-Wno-shadow', stored],
    link_with: [support, test_variant_libraries],
    link_language: 'c',
    dependencies: [isitl_private_dep, check],
    build_by_default: false,
  )
  # These two run long for their accuracy, and quicker tests take the sanitizers through their code.
  test(
    name,
    suite,
    timeout: 900,
    suite: name in ['recipes', 'fluid'] ? 'long' : [],
    env: name == 'device' ? {'DEVICE': host_device.full_path()} : {},
    depends: name == 'device' ? host_device : [],
  )
endforeach

# Only scripts/fuzz builds this, with Clang.
executable(
  'fuzzer',
  'fuzz/targets.c',
  c_args: stored,
  link_args: '-fsanitize=fuzzer',
  dependencies: isitl_private_dep,
  build_by_default: false,
)

runtime_alone = executable(
  'runtime_alone',
  'runtime_alone.c',
  'kernel_cases.c',
  'kernel_check.c',
  objects: libisitl.get_shared_lib().extract_objects(runtime_sources),
  link_with: variant_libraries,
  include_directories: private_headers,
  dependencies: libm,
  build_by_default: false,
)
test('runtime', runtime_alone, timeout: 900)
test('layout', python, args: [files('test_layout.py'), libisitl.get_shared_lib(), runtime_alone])

# These use the library as other programs do, which a sanitizer's build does not allow.
if get_option('b_sanitize') == 'none'
  foreach name : ['manual', 'hosts', 'python', 'arguments', 'tiff', 'outputs']
    test(
      name,
      find_program('/usr/bin/python3', python.full_path()),
      args: [files('test_@0@.py'.format(name)), program],
      env: {'PYTHONPATH': package_parent},
      depends: [package, fortran_module, libisitl, reference],
      timeout: 900,
    )
  endforeach
endif
foreach name : ['cli', 'cli_depth', 'cli_fluid', 'cli_formats', 'cli_options', 'cli_plots', 'cli_process']
  test(name, python, args: [files('test_@0@.py'.format(name)), program], timeout: 900)
endforeach
foreach path : more_scripts
  test(
    path.split('/')[-1],
    find_program('/usr/bin/python3', python.full_path()),
    args: [files(path.replace('/', '/test_') + '.py'), program],
    env: {'PYTHONPATH': meson.current_source_dir()},
    timeout: 900,
  )
endforeach
