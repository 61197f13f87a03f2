# These need only libc and libm.
runtime_sources = files(
  'backend/backend.c',
  'backend/reference/reference.c',
  'blob/blob.c',
  'camera/beam_search.c',
  'camera/camera.c',
  'camera/depth.c',
  'camera/inference.c',
  'camera/model.c',
  'camera/prior.c',
  'camera/shape.c',
  'camera/view.c',
  'core/arena.c',
  'core/context.c',
  'core/error.c',
  'core/heap.c',
  'core/text.c',
  'history/history.c',
  'history/power.c',
  'history/step.c',
  'history/stepper.c',
  'history/terms.c',
  'history/vector.c',
  'model/any_alloy.c',
  'model/correction.c',
  'model/describe.c',
  'model/estimate.c',
  'model/model_blob.c',
  'model/predict.c',
  'model/regression.c',
  'nn/fold.c',
  'nn/network.c',
  'nn/plan.c',
  'nn/winograd.c',
  'pool/alloy_shape.c',
  'pool/cast.c',
  'pool/depths.c',
  'pool/derivatives.c',
  'pool/far_field.c',
  'pool/mesh.c',
  'pool/pool.c',
  'pool/prediction.c',
  'pool/rays.c',
  'pool/temperature.c',
  'settings/settings.c',
  'settings/units.c',
  'source/cells.c',
  'source/fit.c',
  'source/source.c',
)

# Firmware has no use for these.
hosted_runtime_sources = files(
  'core/team.c',
  'core/threads.c',
  'loading/alloy_bank.c',
  'loading/built_in.c',
  'loading/load.c',
)

# Only libisitl-runtime has this, in place of the loaders that read HDF5.
runtime_loader_sources = files('loading/without_hdf5.c')

# Only libisitl has these. Each later folder adds its own.
host_sources = files('material/alloy_constants.c', 'material/material.c', 'material/optics.c')

# Compiled once per vector variant; backend/backend.h lists the same variants.
simd_sources = files(
  'backend/simd/depthwise.c',
  'backend/simd/elementwise.c',
  'backend/simd/matmul.c',
  'backend/simd/patches.c',
  'backend/simd/pooling.c',
  'backend/simd/table.c',
  'backend/simd/transform.c',
  'camera/pixels_simd.c',
  'history/terms_simd.c',
  'pool/query_simd.c',
)
