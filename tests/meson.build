test_headers = include_directories('support', 'runtime')
support = static_library(
  'support',
  'support/support.c',
  'support/fixtures.c',
  'support/scenes.c',
  'runtime/kernel_cases.c',
  'runtime/kernel_check.c',
  c_args: '-Wno-shadow', # the fixture's context and error are globals
  include_directories: test_headers,
  dependencies: [isitl_private_dep, check],
  build_by_default: false,
)

# The CUDA backend's own sources, with the host in place of the GPU.
host_device = shared_module(
  'host_device',
  'runtime/host_device/module.cpp',
  include_directories: [include_directories('runtime/host_device'), private_headers],
  cpp_args: [version_argument, '-Wno-missing-field-initializers', '-Wno-class-memaccess', '-Wno-narrowing'],
  dependencies: openblas,
  build_by_default: false,
)

# Each folder names its own tests: test_NAME.c in `suites`, and test_NAME.py in `program_scripts` if it
# runs only the program, or in `package_scripts` if it loads the library as other programs do.
suites = {}
program_scripts = {}
package_scripts = {}
foreach folder : [
  'robustness',
  'surrogate',
  'monitoring',
  'runtime',
  'numerics',
  'formats',
  'field',
  'physics',
  'scan',
  'planning',
  'hosts',
  'cli',
]
  subdir(folder)
endforeach

stored = '-DSTORED="@0@"'.format(meson.current_source_dir() / 'stored')
foreach folder, names : suites
  foreach name : names
    suite = executable(
      'test_' + name,
      folder / 'test_@0@.c'.format(name),
      c_args: ['-Wno-shadow', stored],
      include_directories: test_headers,
      link_with: [support, test_variant_libraries],
      link_language: 'c',
      dependencies: [isitl_private_dep, check],
      build_by_default: false,
    )
    # These run long, and the sanitizers leave them out. Quicker tests go through the first two's code.
    test(
      name,
      suite,
      timeout: 900,
      suite: name in ['recipes', 'fluid', 'device'] ? 'long' : [],
      env: name == 'device' ? {'DEVICE': host_device.full_path()} : {},
      depends: name == 'device' ? host_device : [],
    )
  endforeach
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
  'runtime/runtime_alone.c',
  'runtime/kernel_cases.c',
  'runtime/kernel_check.c',
  link_whole: runtime_core,
  link_with: variant_libraries,
  include_directories: private_headers,
  dependencies: libm,
  build_by_default: false,
)
test('runtime', runtime_alone, timeout: 900)
test('layout', python, args: [files('test_layout.py'), libisitl.get_shared_lib(), runtime_alone], depends: program)

system_python = find_program('/usr/bin/python3', python.full_path())
script_path = '@0@/support:@1@'.format(meson.current_source_dir(), package_parent)

# A sanitizer's build cannot be loaded into Python.
foreach folder, names : get_option('b_sanitize') == 'none' ? package_scripts : {}
  foreach name : names
    test(
      name,
      system_python,
      args: [files(folder / 'test_@0@.py'.format(name)), program],
      env: {'PYTHONPATH': script_path},
      depends: [package, fortran_module, libisitl, libisitl_runtime, libisitl_runtime.get_static_lib(), reference, alloy_bridge],
      timeout: 900,
    )
  endforeach
endforeach
foreach folder, names : program_scripts
  foreach name : names
    test(
      name,
      system_python,
      args: [files(folder / 'test_@0@.py'.format(name)), program],
      env: {'PYTHONPATH': script_path},
      timeout: 900,
    )
  endforeach
endforeach
