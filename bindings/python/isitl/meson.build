# The build folder holds the whole package too, so that the tests can import it from there.
package_sources = files(
  '__init__.py',
  '_c.py',
  '_checks.py',
  '_cuda.py',
  'columns.py',
  'context.py',
  'dataset.py',
  'depth.py',
  'field.py',
  'frames.py',
  'heat_source.py',
  'material.py',
  'model.py',
  'output.py',
  'picture.py',
  'pool.py',
  'process.py',
  'py.typed',
  'reader.py',
  'scan.py',
  'simulation.py',
  'sweep.py',
  'tables.py',
  'training.py',
)
package_folder = wheel ? import('python').find_installation(pure: false).get_install_dir() / 'isitl' : ''

package_library = shared_library(
  'libisitl',
  name_prefix: '',
  name_suffix: 'so',
  link_whole: libisitl_static,
  link_language: 'c',
  link_args: export_arguments,
  dependencies: library_dependencies,
  install: wheel,
  install_dir: package_folder,
)
package = [
  package_library,
  # Apart, so that Cairo is loaded only for a picture.
  shared_module(
    'libisitl-figures',
    name_prefix: '',
    name_suffix: 'so',
    link_whole: figures,
    link_with: package_library,
    link_language: 'c',
    dependencies: [libm, jansson, cairo],
    install: wheel,
    install_dir: package_folder,
    install_rpath: '$ORIGIN',
  ),
]
foreach output, headers : {'_declarations.py': header_files, '_figures.py': figure_header}
  package += custom_target(
    output: output,
    input: [declare, headers],
    command: [python, '@INPUT0@', '@OUTPUT@', headers],
    build_by_default: true,
    install: wheel,
    install_dir: package_folder,
  )
endforeach
foreach source : package_sources
  package += import('fs').copyfile(source, install: wheel, install_dir: package_folder)
endforeach
package_parent = meson.current_build_dir() / '..'
