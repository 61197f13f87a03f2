host_sources += files(
  'algebra.c',
  'backend_names.c',
  'gaussian_process.c',
  'openblas_backend.c',
  'parzen_search.c',
  'training/architecture.c',
  'training/backpropagation.c',
  'training/batch_inference.c',
  'training/training_loop.c',
)
