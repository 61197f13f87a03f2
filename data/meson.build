materials = files(
  'materials/316l.json',
  'materials/ti-6al-4v.json',
  'materials/in625.json',
  'materials/in718.json',
  'materials/alsi10mg.json',
  'materials/al6061.json',
  'materials/17-4ph.json',
  'materials/304l.json',
  'materials/maraging-steel.json',
  'materials/h13.json',
  'materials/cocr.json',
  'materials/hastelloy-x.json',
  'materials/cucrzr.json',
  'materials/tungsten.json',
)
if not wheel
  install_data(materials, install_dir: get_option('datadir') / 'isitl' / 'materials')
endif
