host_sources += files(
  'planner.c',
  'regimes.c',
  'solve.c',
)
