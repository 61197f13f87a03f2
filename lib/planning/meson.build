host_sources += files(
  'layer_report.c',
  'planner.c',
  'regimes.c',
  'results.c',
  'solve.c',
)
