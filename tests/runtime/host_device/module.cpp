/* The CUDA module, as C++ for the host. */
#include "runtime/backend/cuda/module.cu"
#include "runtime/backend/cuda/elementwise.cu"
#include "runtime/backend/cuda/pooling.cu"
#include "runtime/backend/cuda/products.cu"
#include "runtime/backend/cuda/windows.cu"
#include "runtime/pool/query_cuda.cu"
#include "runtime/source/shape_cuda.cu"
