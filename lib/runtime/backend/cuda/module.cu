/* The CUDA module's entry point, and its tables of kernels. */
#include "runtime/backend/cuda/module.h"

extern "C" {
ISITL_API const char *isitl_module_open(const isitl_backend **opened);
ISITL_API extern const char isitl_module_version[] = ITL_VERSION;
}

static void *allocate_zeros(size_t size)
{
    void *memory = device::allocate(size ? size : 1);
    if (memory)
        device::copy(memory, nullptr, size);
    return memory;
}

static double loss_on_host(size_t count, const isitl_loss *loss)
{
    float total = NAN, *sum = static_cast<float *>(device::allocate(sizeof total));
    if (sum) {
        kernels::loss(count, loss, sum);
        device::copy(&total, sum, sizeof total);
        device::release(sum);
    }
    return total;
}

static const itl_gpu gpu = {
    .device = {.allocate = allocate_zeros,
               .release = [](void *memory) { device::release(memory); },
               .copy = device::copy,
               .failure = device::take_failure,
               .query = kernels::query},
    .start_seconds = 1,
    .product = kernels::fused_product,
    .pooled_convolution = kernels::pooled_convolution,
    .draw = kernels::draw,
    .loss = kernels::loss,
    .adamw = kernels::adamw,
    .pinned = {.allocate = device::allocate_pinned,
               .release = device::release_pinned,
               .failure = device::take_failure},
    .begin_graph = device::begin_graph,
    .end_graph = device::end_graph,
    .launch = device::launch_graph,
    .wait = device::wait_for_graph,
    .destroy_graph = device::destroy_graph,
    .wait_for_stream = device::wait_for_stream,
    .heat_source = kernels::heat_source,
};

static const isitl_backend backend = {
    .size = sizeof backend,
    .version = ISITL_BACKEND_VERSION,
    .name = "cuda",
    .matmul = kernels::matmul,
    .unfold = kernels::unfold,
    .fold = kernels::fold,
    .depthwise = kernels::depthwise,
    .depthwise_gradient = kernels::depthwise_gradient,
    .max_pool = kernels::max_pool,
    .max_pool_gradient = kernels::max_pool_gradient,
    .pooled_gradient = kernels::pooled_gradient,
    .add = kernels::add,
    .multiply = kernels::multiply,
    .finish = kernels::finish,
    .sum_rows = kernels::sum_rows,
    .loss = loss_on_host,
    .adamw =
        [](size_t count, const isitl_adamw *step, const float *gradient) {
            kernels::adamw(count, step, nullptr, const_cast<float *>(gradient), false);
        },
    .device = &gpu.device,
};

const char *isitl_module_open(const isitl_backend **opened)
{
    *opened = &backend;
    return device::missing();
}
