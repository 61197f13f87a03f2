host_sources += files(
  'planner.c',
  'regimes.c',
  'results.c',
  'solve.c',
)
