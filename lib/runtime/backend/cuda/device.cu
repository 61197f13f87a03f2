#include "runtime/backend/cuda/device.h"

#include <cstring>
#include <map>
#include <new>
#include <unistd.h>
#include <utility>

struct itl_graph {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaStream_t transfers = nullptr;
    cudaEvent_t event = nullptr;

    /* Kernels with one output never run at once, so they can share a workspace. */
    std::map<std::pair<const void *, size_t>, void *> workspaces;
    std::vector<cudaGraphNode_t> nodes;
    device::dependencies order;
};

namespace device
{

static thread_local const char *failure;
static thread_local itl_graph *recording;

static bool check(cudaError_t status)
{
    if (status != cudaSuccess && !failure)
        failure = cudaGetErrorString(status);
    return status == cudaSuccess;
}

const char *take_failure()
{
    return std::exchange(failure, nullptr);
}

static cudaStream_t stream_of(void *stream)
{
    return stream ? static_cast<cudaStream_t>(stream) : cudaStreamPerThread;
}

const char *missing()
{
    /* Asking the driver starts it, which takes longer than most commands do. So where its device
     * file exists, any fault is left to be reported by the first use. */
    if (::access("/dev/nvidiactl", F_OK) == 0)
        return nullptr;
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

static int attribute(cudaDeviceAttr which)
{
    int gpu = 0, value = 1;
    if (check(cudaGetDevice(&gpu)))
        check(cudaDeviceGetAttribute(&value, which, gpu));
    return value;
}

int multiprocessors()
{
    return attribute(cudaDevAttrMultiProcessorCount);
}

void *allocate(size_t size, void *stream)
{
    void *memory = nullptr;
    return check(cudaMallocAsync(&memory, size, stream_of(stream))) ? memory : nullptr;
}

void release(void *memory, void *stream)
{
    check(cudaFreeAsync(memory, stream_of(stream)));
}

void copy(void *target, const void *source, size_t size)
{
    if (!source)
        check(cudaMemsetAsync(target, 0, size, cudaStreamPerThread));
    /* CUDA does not promise that a copy of pageable memory is done on returning. */
    else if (check(cudaMemcpyAsync(target, source, size, cudaMemcpyDefault, cudaStreamPerThread)))
        check(cudaStreamSynchronize(cudaStreamPerThread));
}

void *allocate_pinned(size_t size)
{
    void *memory = nullptr;
    return check(cudaMallocHost(&memory, size)) ? memset(memory, 0, size) : nullptr;
}

void release_pinned(void *memory)
{
    check(cudaFreeHost(memory));
}

static bool follow(cudaStream_t stream, cudaStream_t awaited, cudaEvent_t event)
{
    return check(cudaEventRecord(event, awaited)) && check(cudaStreamWaitEvent(stream, event));
}

void wait_for_stream(void *stream, void *awaited)
{
    cudaEvent_t event;
    if (!check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming)))
        return;
    follow(stream_of(stream), stream_of(awaited), event);
    check(cudaEventDestroy(event));
}

workspace::workspace(const void *output, size_t size, size_t zeroed)
{
    void *own = nullptr, *&kept = recording ? recording->workspaces[{output, size}] : own;
    if (size && !kept && (kept = allocate(size)))
        copy(kept, nullptr, zeroed);
    memory = static_cast<char *>(kept);
}

workspace::~workspace()
{
    if (memory && !recording)
        release(memory);
}

static void record(const cudaKernelNodeParams &kernel, const accesses &memory)
{
    cudaGraphNode_t node = nullptr;
    if (failure || !check(cudaGraphAddKernelNode(&node, recording->graph, nullptr, 0, &kernel)))
        return;
    recording->nodes.push_back(node);
    const std::vector<size_t> parents = recording->order.add(memory);
    cudaFuncAttributes compiled = {};
    check(cudaFuncGetAttributes(&compiled, kernel.func));
    for (const size_t parent : parents) {
        cudaGraphEdgeData edge = {};
        /* Only code built for compute capability 9.0 or later awaits earlier kernels by itself. An
         * early start pays only along a chain. */
        if (compiled.ptxVersion >= 90 && parents.size() == 1) {
            edge.from_port = cudaGraphKernelNodePortProgrammatic;
            edge.type = cudaGraphDependencyTypeProgrammatic;
        }
        check(
            cudaGraphAddDependencies(recording->graph, &recording->nodes[parent], &node, &edge, 1));
    }
}

void launch(const void *kernel, launch_shape shape, void **arguments, const accesses &memory,
            void *stream)
{
    if (shape.shared_bytes > 48 * 1024)
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   shape.shared_bytes));
    if (recording)
        record({const_cast<void *>(kernel), shape.blocks, shape.threads,
                (unsigned)shape.shared_bytes, arguments},
               memory);
    else
        check(cudaLaunchKernel(kernel, shape.blocks, shape.threads, arguments, shape.shared_bytes,
                               stream_of(stream)));
}

void begin_graph()
{
    recording = new (std::nothrow) itl_graph;
    check(recording ? cudaGraphCreate(&recording->graph, 0) : cudaErrorMemoryAllocation);
}

itl_graph *end_graph()
{
    itl_graph *made = std::exchange(recording, nullptr);
    if (!failure && check(cudaGraphInstantiate(&made->executable, made->graph)) &&
        check(cudaStreamCreateWithFlags(&made->transfers, cudaStreamNonBlocking)) &&
        check(cudaEventCreateWithFlags(&made->event, cudaEventDisableTiming)) &&
        /* The first upload must follow the allocation and the zeroing of its target. */
        follow(made->transfers, cudaStreamPerThread, made->event))
        return made;
    destroy_graph(made);
    return nullptr;
}

static bool queue(const itl_transfer *transfer, cudaStream_t stream)
{
    return check(cudaMemcpyAsync(transfer->target, transfer->source, transfer->size,
                                 cudaMemcpyDefault, stream));
}

void launch_graph(itl_graph *graph, const itl_transfer *upload, const itl_transfer *download)
{
    if (queue(upload, graph->transfers) &&
        follow(cudaStreamPerThread, graph->transfers, graph->event) &&
        check(cudaGraphLaunch(graph->executable, cudaStreamPerThread)) &&
        follow(graph->transfers, cudaStreamPerThread, graph->event))
        queue(download, graph->transfers);
}

void wait_for_graph(itl_graph *graph)
{
    check(cudaStreamSynchronize(graph->transfers));
}

void destroy_graph(itl_graph *graph)
{
    if (!graph)
        return;
    if (graph->transfers) {
        wait_for_graph(graph);
        check(cudaStreamDestroy(graph->transfers));
    }
    if (graph->event)
        check(cudaEventDestroy(graph->event));
    if (graph->executable)
        check(cudaGraphExecDestroy(graph->executable));
    if (graph->graph)
        check(cudaGraphDestroy(graph->graph));
    for (const auto &[key, memory] : graph->workspaces)
        if (memory)
            release(memory);
    delete graph;
}

} // namespace device
