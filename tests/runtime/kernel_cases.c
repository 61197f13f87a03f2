#include "kernel_cases.h"

#include "runtime/core/random.h"

#include <stdlib.h>

static isitl_epilogue epilogue_of(const kernel_case *shape, const kernel_buffers *buffers)
{
    switch (shape->epilogue) {
    case BIAS_RELU:
        return (isitl_epilogue){buffers->bias, NULL, NULL, ISITL_RELU};
    case BIAS_SWISH_ADDEND:
        return (isitl_epilogue){buffers->bias, buffers->addend, buffers->slope, ISITL_SWISH};
    case ACCUMULATE:
        return (isitl_epilogue){NULL, buffers->output, NULL, ISITL_IDENTITY};
    default:
        return (isitl_epilogue){0};
    }
}

static isitl_window window_of(const kernel_case *shape)
{
    const int32_t room = 2 * shape->padding - shape->kernel + shape->stride;
    return (isitl_window){2,
                          shape->m,
                          shape->n,
                          shape->k,
                          shape->kernel,
                          shape->stride,
                          shape->padding,
                          (shape->m + room) / shape->stride,
                          (shape->n + room) / shape->stride};
}

static double taps_of(const isitl_window *window)
{
    return (double)window->batch * window->rows * window->columns * window->channels *
           window->kernel * window->kernel;
}

static double values_of(const isitl_window *window)
{
    return (double)itl_window_pixels(window) * window->channels;
}

/* Floats that the epilogue reads or writes. */
static double outputs_of(const kernel_case *shape, double count)
{
    return count * (shape->epilogue == BIAS_SWISH_ADDEND ? 3
                    : shape->epilogue == ACCUMULATE      ? 2
                                                         : 1);
}

static kernel_work matmul(const kernel_case *shape, const isitl_backend *backend,
                          const kernel_buffers *buffers)
{
    backend->matmul(&(isitl_matmul){shape->m, shape->n, shape->k, shape->first_flag,
                                    shape->second_flag, buffers->a, buffers->b, buffers->output,
                                    epilogue_of(shape, buffers)});
    return (kernel_work){2.0 * shape->m * shape->n * shape->k,
                         (double)shape->k * (shape->m + shape->n) +
                             outputs_of(shape, (double)shape->m * shape->n)};
}

static kernel_work unfold(const kernel_case *shape, const isitl_backend *backend,
                          const kernel_buffers *buffers)
{
    const isitl_window window = window_of(shape);
    backend->unfold(&window, buffers->a, buffers->output);
    return (kernel_work){0, taps_of(&window) + values_of(&window)};
}

static kernel_work fold(const kernel_case *shape, const isitl_backend *backend,
                        const kernel_buffers *buffers)
{
    const isitl_window window = window_of(shape);
    const isitl_epilogue epilogue = epilogue_of(shape, buffers);
    backend->fold(&window, buffers->a, &epilogue, buffers->output);
    return (kernel_work){0, taps_of(&window) + outputs_of(shape, values_of(&window))};
}

/* The tile's sides are the kernel and the stride, and there are `k` channels. */
static kernel_work transform(const kernel_case *shape, const isitl_backend *backend,
                             const kernel_buffers *buffers)
{
    const size_t from = shape->kernel, to = shape->stride, channels = shape->k;
    backend->transform(&(isitl_transform){shape->kernel,
                                          shape->stride,
                                          shape->k,
                                          buffers->b,
                                          buffers->a,
                                          buffers->output,
                                          {(from + 1) * channels, channels},
                                          {channels + 1, to * (channels + 1)}});
    return (kernel_work){2.0 * (double)(channels * from * to * (from + to)),
                         (double)(channels * (from * from + to * to))};
}

static kernel_work depthwise(const kernel_case *shape, const isitl_backend *backend,
                             const kernel_buffers *buffers)
{
    const isitl_window window = window_of(shape);
    const isitl_epilogue epilogue = epilogue_of(shape, buffers);
    backend->depthwise(&window, buffers->a, buffers->b, shape->first_flag, &epilogue,
                       buffers->output);
    return (kernel_work){2 * taps_of(&window), 2 * values_of(&window)};
}

static kernel_work depthwise_gradient(const kernel_case *shape, const isitl_backend *backend,
                                      const kernel_buffers *buffers)
{
    const isitl_window window = window_of(shape);
    backend->depthwise_gradient(&window, buffers->a, buffers->b, buffers->output);
    return (kernel_work){2 * taps_of(&window), 2 * values_of(&window)};
}

/* Every tap of the window wins somewhere. */
static const int32_t *winners_of(const isitl_window *window, const kernel_buffers *buffers)
{
    return buffers->winners[window->kernel == 3];
}

static kernel_work max_pool(const kernel_case *shape, const isitl_backend *backend,
                            const kernel_buffers *buffers)
{
    const isitl_window window = window_of(shape);
    const double results = taps_of(&window) / (shape->kernel * shape->kernel);
    if (shape->first_flag)
        backend->max_pool_gradient(&window, winners_of(&window, buffers), buffers->b,
                                   buffers->output);
    else
        backend->max_pool(&window, buffers->a, buffers->output,
                          shape->second_flag ? buffers->found : NULL);
    return (kernel_work){taps_of(&window),
                         values_of(&window) +
                             results * (1 + (shape->first_flag || shape->second_flag))};
}

/* The flags leave out the input's gradient, and the weights'. The epilogue varies the outputs. */
static kernel_work pooled_gradient(const kernel_case *shape, const isitl_backend *backend,
                                   const kernel_buffers *buffers)
{
    const isitl_window window = window_of(shape);
    const int32_t outputs = 32 - 7 * (int32_t)shape->epilogue,
                  side = ITL_MIN(window.rows, window.columns) < 6 ? 2 : 3;
    const isitl_window pooling = {2, window.rows,        window.columns,       outputs, side, side,
                                  0, window.rows / side, window.columns / side};
    backend->pooled_gradient(&(isitl_pooled_gradient){
        window, pooling, buffers->a, buffers->b, buffers->addend, winners_of(&pooling, buffers),
        shape->second_flag ? NULL : buffers->output, shape->first_flag ? NULL : buffers->slope,
        buffers->scratch});
    const double taps =
        taps_of(&window) * outputs / (side * side) * (2 - shape->first_flag - shape->second_flag);
    return (kernel_work){2 * taps, 2 * values_of(&window) + values_of(&pooling) / 2};
}

static kernel_work add_multiply(const kernel_case *shape, const isitl_backend *backend,
                                const kernel_buffers *buffers)
{
    const size_t count = (size_t)shape->m * shape->n;
    backend->add(count, buffers->a, buffers->b, buffers->output);
    backend->multiply(count, buffers->output, buffers->addend, buffers->output);
    return (kernel_work){2.0 * (double)count, 6.0 * (double)count};
}

static kernel_work finish(const kernel_case *shape, const isitl_backend *backend,
                          const kernel_buffers *buffers)
{
    const isitl_epilogue epilogue =
        shape->epilogue == ACCUMULATE ? (isitl_epilogue){0} : epilogue_of(shape, buffers);
    itl_copy(backend->device, buffers->output, buffers->a, (size_t)shape->m * shape->n);
    backend->finish(shape->m, shape->n, &epilogue, buffers->output);
    return (kernel_work){(double)shape->m * shape->n,
                         3.0 * shape->m * shape->n +
                             outputs_of(shape, (double)shape->m * shape->n)};
}

static kernel_work sum_rows(const kernel_case *shape, const isitl_backend *backend,
                            const kernel_buffers *buffers)
{
    backend->sum_rows(shape->m, shape->n, buffers->a, buffers->output);
    return (kernel_work){(double)shape->m * shape->n, (double)shape->m * shape->n};
}

static kernel_work loss(const kernel_case *shape, const isitl_backend *backend,
                        const kernel_buffers *buffers)
{
    const isitl_loss terms = {buffers->a,       buffers->b, buffers->extra,
                              buffers->output,  0.5f,       shape->second_flag ? 0.25f : 0,
                              shape->first_flag};
    itl_copy(backend->device, buffers->slope,
             &(float){(float)backend->loss((size_t)shape->m * shape->n, &terms)}, 1);
    return (kernel_work){5.0 * shape->m * shape->n, 4.0 * shape->m * shape->n};
}

static kernel_work adamw(const kernel_case *shape, const isitl_backend *backend,
                         const kernel_buffers *buffers)
{
    const isitl_adamw step = {0.1f, 0.01f,           0.9f,           0.999f,        1e-8f, 1.5f,
                              2.5f, buffers->output, buffers->slope, buffers->extra};
    backend->adamw((size_t)shape->m * shape->n, &step, buffers->a);
    return (kernel_work){14.0 * shape->m * shape->n, 7.0 * shape->m * shape->n};
}

/* clang-format off */
const kernel_case kernel_cases[] = {
    {"pointwise 32>64",     matmul, 1024, 64, 32,   .epilogue = PLAIN},
    {"pointwise, Swish",    matmul, 1024, 64, 32,   .epilogue = BIAS_SWISH_ADDEND},
    {"pointwise 16>16",     matmul, 1024, 16, 16,   .epilogue = PLAIN},
    {"pointwise 64>1",      matmul, 1024, 1, 64,    .epilogue = PLAIN},
    {"input gradient",      matmul, 1024, 32, 64,   .second_flag = true},
    {"weight gradient",     matmul, 32, 64, 1024,   .first_flag = true, .epilogue = ACCUMULATE},
    {"head gradient",       matmul, 64, 1, 1024,    .first_flag = true, .epilogue = ACCUMULATE},
    {"dense, one row",      matmul, 1, 512, 256,    .epilogue = BIAS_RELU},
    {"large product",       matmul, 320, 320, 320,  .first_flag = true, .second_flag = true},
    {"dense, wide",         matmul, 1, 2560, 100,   .epilogue = BIAS_RELU},
    {"trend, wide",         matmul, 1, 7168, 3,     .epilogue = ACCUMULATE},
    {"tile to points",      transform, .k = 128,    7, 7},
    {"points to outputs",   transform, .k = 128,    7, 3},
    {"kernel to points",    transform, .k = 128,    4, 7},
    {"unfold 2x2",          unfold, 32, 32, 32,     2, 2, 0},
    {"unfold 5x5",          unfold, 16, 16, 8,      5, 1, 1},
    {"unfold 4x4, tiled",   unfold, 64, 64, 1,      4, 4, 0},
    {"fold 4x4, tiled",     fold, 64, 64, 2,        4, 4, 0, .epilogue = BIAS_RELU},
    {"fold 2x2",            fold, 32, 32, 32,       2, 2, 0},
    {"fold 4x4",            fold, 32, 32, 8,        4, 2, 1},
    {"depthwise 3x3",       depthwise, 32, 32, 32,  3, 1, 1},
    {"depthwise 5x5",       depthwise, 16, 16, 16,  5, 1, 2, .first_flag = true},
    {"depthwise gradient",  depthwise_gradient, 32, 32, 32, 3, 1, 1},
    {"depthwise grad. 5x5", depthwise_gradient, 16, 16, 16, 5, 1, 2},
    {"max pool 2x2",        max_pool, 32, 32, 64,   2, 2, 0},
    {"max pool, winners",   max_pool, 32, 32, 32,   3, 3, 0, .second_flag = true},
    {"max pool gradient",   max_pool, 32, 32, 32,   3, 3, 0, .first_flag = true},
    {"max pool grad. 2x2",  max_pool, 32, 32, 64,   2, 2, 0, .first_flag = true},
    {"pooled, wide",        pooled_gradient, 14, 14, 64, 5, 1, 1},
    {"pooled, narrow",      pooled_gradient, 32, 32, 1,  5, 1, 1, .first_flag = true},
    {"pooled, frozen",      pooled_gradient, 14, 14, 16, 3, 2, 2, .second_flag = true},
    {"add, multiply",       add_multiply, 256, 64},
    {"bias and Swish",      finish, 256, 64,        .epilogue = BIAS_SWISH_ADDEND},
    {"sum of rows",         sum_rows, 1024, 64},
    {"loss",                loss, 256, 64,          .first_flag = true},
    {"Huber's loss",        loss, 256, 64,          .second_flag = true},
    {"AdamW",               adamw, 256, 64},
};
/* clang-format on */

const int kernel_case_count = ITL_LENGTH(kernel_cases);

/* Values are multiples of 1/32, so that zeros and ties occur. */
static float *random_buffer(uint64_t stream, double low)
{
    itl_random random = itl_random_stream(1, stream, 0);
    float *values = aligned_alloc(64, KERNEL_FLOATS * sizeof(float));
    for (size_t i = 0; values && i < KERNEL_FLOATS; i++)
        values[i] = (float)round(32 * itl_random_between(&random, low, 1)) / 32;
    return values;
}

static int32_t *random_winners(int32_t taps)
{
    itl_random random = itl_random_stream(1, 7, taps);
    int32_t *winners = aligned_alloc(64, KERNEL_FLOATS * sizeof *winners);
    for (size_t i = 0; winners && i < KERNEL_FLOATS; i++)
        winners[i] = (int32_t)itl_random_between(&random, 0, taps);
    return winners;
}

kernel_buffers kernel_buffers_create(void)
{
    return (kernel_buffers){{random_buffer(0, -1),
                             random_buffer(1, -1),
                             random_buffer(2, -1),
                             random_buffer(3, -1),
                             random_buffer(4, -1),
                             random_buffer(5, -1),
                             random_buffer(6, 0.1),
                             random_buffer(7, -1),
                             {random_winners(4), random_winners(9)},
                             random_winners(1)}};
}

void kernel_buffers_destroy(const kernel_buffers *buffers)
{
    for (size_t i = 0; i < ITL_LENGTH(buffers->all); i++)
        free(buffers->all[i]);
}

bool kernel_case_suits_devices(const kernel_case *shape)
{
    return shape->run != transform && shape->run != pooled_gradient;
}
