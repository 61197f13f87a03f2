# The build folder holds the whole package too, so that the tests can import it from there.
package_sources = files(
  '__init__.py',
  '_c.py',
  '_cuda.py',
  'context.py',
  'dataset.py',
  'depth.py',
  'field.py',
  'frames.py',
  'material.py',
  'model.py',
  'output.py',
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

package = [
  custom_target(
    output: '_declarations.py',
    input: [declare, header_files],
    command: [python, '@INPUT0@', '@OUTPUT@', header_files],
    build_by_default: true,
    install: wheel,
    install_dir: package_folder,
  ),
  shared_module(
    'libisitl',
    name_prefix: '',
    name_suffix: 'so',
    link_whole: libisitl_static,
    link_language: 'c',
    link_args: export_arguments,
    dependencies: library_dependencies,
    install: wheel,
    install_dir: package_folder,
  ),
]
foreach source : package_sources
  package += import('fs').copyfile(source, install: wheel, install_dir: package_folder)
endforeach
package_parent = meson.current_build_dir() / '..'
