executable(
  'kernels',
  'kernels.c',
  '../tests/runtime/kernel_cases.c',
  include_directories: '../tests/runtime',
  dependencies: isitl_private_dep,
  build_by_default: false,
)

executable('fields', 'fields.c', dependencies: [isitl_dep, libm], build_by_default: false)

shared_module('bridge', 'bridge.c', dependencies: isitl_private_dep, build_by_default: false)
