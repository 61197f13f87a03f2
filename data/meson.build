materials = files(
  'materials/316l.json',
  'materials/ti-6al-4v.json',
  'materials/in625.json',
  'materials/in718.json',
)
if not wheel
  install_data(materials, install_dir: get_option('datadir') / 'isitl' / 'materials')
endif
embedded_materials = custom_target(
  output: 'materials.inc',
  input: ['embed.py', materials],
  command: [python, '@INPUT0@', '@OUTPUT@', materials],
)

# In the order of lib/formats/files/built_in.c. scripts/models rebuilds them.
models = files(
  'models/316l.bin',
  'models/ti-6al-4v.bin',
  'models/in625.bin',
  'models/in718.bin',
  'models/316l-depth.bin',
  'models/ti-6al-4v-depth.bin',
)
embedded_models = custom_target(
  output: 'models.inc',
  input: ['embed.py', models],
  command: [python, '@INPUT0@', '@OUTPUT@', models],
)
