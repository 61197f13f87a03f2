executable(
  'kernels',
  'kernels.c',
  '../tests/kernel_cases.c',
  include_directories: '../tests',
  dependencies: isitl_private_dep,
  build_by_default: false,
)
