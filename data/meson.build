materials = files(
  'materials/316l.json',
  'materials/ti-6al-4v.json',
  'materials/in625.json',
  'materials/in718.json',
)
if not wheel
  install_data(materials, install_dir: get_option('datadir') / 'isitl' / 'materials')
endif
