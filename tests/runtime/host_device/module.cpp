/* The CUDA module, as C++ for the host. */
#include "runtime/backend/cuda/kernels.cu"
#include "runtime/pool/query_cuda.cu"
