from_memory = executable(
  'from_memory',
  'from_memory.c',
  dependencies: [isitl_dep, libm],
  build_by_default: false,
)
test('example', from_memory, timeout: 600)
