public_headers = include_directories('.')
header_files = files(
  'isitl/backend.h',
  'isitl/camera.h',
  'isitl/context.h',
  'isitl/dataset.h',
  'isitl/depth.h',
  'isitl/depth_batch.h',
  'isitl/depth_model.h',
  'isitl/depth_trainer.h',
  'isitl/evaluation.h',
  'isitl/field.h',
  'isitl/file.h',
  'isitl/frames.h',
  'isitl/imager.h',
  'isitl/isitl.h',
  'isitl/material.h',
  'isitl/model.h',
  'isitl/planner.h',
  'isitl/pool.h',
  'isitl/reader.h',
  'isitl/runs.h',
  'isitl/settings_table.h',
  'isitl/simulation.h',
  'isitl/status.h',
  'isitl/sweep.h',
  'isitl/table.h',
  'isitl/tracks.h',
  'isitl/trainer.h',
  'isitl/units.h',
)
if not wheel
  install_headers(header_files, subdir: 'isitl')
endif
