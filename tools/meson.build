program_sources = files(
  'evaluate.c',
  'info.c',
  'main.c',
  'measure.c',
  'options.c',
  'output.c',
  'predict.c',
  'predict_rows.c',
  'report.c',
  'simulate.c',
  'train.c',
)
