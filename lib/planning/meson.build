host_sources += files(
  'experience.c',
  'hatch.c',
  'layer_report.c',
  'learning.c',
  'mend.c',
  'planner.c',
  'regimes.c',
  'results.c',
  'solve.c',
)
