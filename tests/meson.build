support = static_library(
  'support',
  'support.c',
  'kernel_cases.c',
  dependencies: [isitl_private_dep, check],
  build_by_default: false,
)

foreach name : ['backends', 'engine']
  executed = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    c_args: '-Wno-shadow', # the fixture's context and error are globals
    link_with: [support, test_variant_libraries],
    dependencies: [isitl_private_dep, check],
    build_by_default: false,
  )
  test(name, executed, timeout: 900)
endforeach
