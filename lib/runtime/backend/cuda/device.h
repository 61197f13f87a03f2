/* All that the CUDA backend asks of the GPU. The tests put a header of their own in this one's
 * place, and so run every kernel on the host. */
#ifndef ITL_RUNTIME_BACKEND_CUDA_DEVICE_H
#define ITL_RUNTIME_BACKEND_CUDA_DEVICE_H

#include <cublas_v2.h>
#include <cuda_runtime.h>

#define ON_DEVICE __device__

namespace device
{

/* Each thread works on its own default stream, unless the caller names one. */
struct state {
    const char *failure = nullptr;
    cublasHandle_t blas = nullptr;
    ~state()
    {
        if (blas)
            cublasDestroy(blas);
    }
};

inline thread_local state own;

inline bool check(const char *failure)
{
    own.failure = own.failure ? own.failure : failure;
    return !failure;
}

inline bool check(cudaError_t status)
{
    return check(status == cudaSuccess ? nullptr : cudaGetErrorString(status));
}

inline bool check(cublasStatus_t status)
{
    return check(status == CUBLAS_STATUS_SUCCESS ? nullptr : cublasGetStatusString(status));
}

inline const char *take_failure()
{
    const char *failure = own.failure;
    own.failure = nullptr;
    return failure;
}

inline cudaStream_t stream_of(void *stream)
{
    return stream ? static_cast<cudaStream_t>(stream) : cudaStreamPerThread;
}

inline const char *missing()
{
    int version = 0, count = 0;
    cudaDriverGetVersion(&version);
    if (!version)
        return "there is no NVIDIA driver";
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver)
        return "the NVIDIA driver is older than the CUDA toolkit that built the module";
    if (status != cudaSuccess && status != cudaErrorNoDevice)
        return cudaGetErrorString(status);
    return count ? nullptr : "there is no GPU";
}

/* Both are in the stream's order, and draw on a pool. */
inline void *allocate(size_t size, void *stream = nullptr)
{
    void *memory = nullptr;
    return check(cudaMallocAsync(&memory, size, stream_of(stream))) ? memory : nullptr;
}

inline void release(void *memory, void *stream = nullptr)
{
    check(cudaFreeAsync(memory, stream_of(stream)));
}

/* The host's memory is not pinned, so a copy to or from it is done with it on returning. */
inline void copy(void *target, const void *source, size_t size, void *stream = nullptr)
{
    check(source ? cudaMemcpyAsync(target, source, size, cudaMemcpyDefault, stream_of(stream))
                 : cudaMemsetAsync(target, 0, size, stream_of(stream)));
}

template <typename Body> __global__ void run_each(size_t count, Body body)
{
    const size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < count; i += step)
        body(i);
}

template <typename Body> void each(size_t count, Body body, void *stream = nullptr)
{
    const size_t threads = 256, blocks = (count + threads - 1) / threads, most = 1 << 20;
    void *arguments[] = {&count, &body};
    if (count)
        check(cudaLaunchKernel(run_each<Body>, dim3(blocks < most ? blocks : most), dim3(threads),
                               arguments, 0, stream_of(stream)));
}

/* As BLAS's sgemm, in column-major order and with alpha 1. */
inline void product(bool a_transposed, bool b_transposed, int m, int n, int k, const float *a,
                    int a_stride, const float *b, int b_stride, float beta, float *c)
{
    const float alpha = 1;
    if (own.blas ||
        (check(cublasCreate(&own.blas)) && check(cublasSetStream(own.blas, cudaStreamPerThread))))
        check(cublasSgemm(own.blas, a_transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                          b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N, m, n, k, &alpha, a, a_stride, b,
                          b_stride, &beta, c, m));
}

} // namespace device

#endif
