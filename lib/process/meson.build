runtime_sources += files('../core/settings.c')
host_sources += files(
  '../core/unit_names.c',
  '../io/camera_tables.c',
  '../io/formats.c',
  '../io/material_file.c',
  '../io/number.c',
  '../io/runs.c',
  '../io/runs_visit.c',
  '../io/table.c',
  '../io/table_numbers.c',
  '../io/tracks_file.c',
  'calibrate.c',
  'discrepancy.c',
  'planner.c',
  'regimes.c',
  'solve.c',
  'tracks.c',
)
