/* Max pooling, alone and fused with a convolution of one channel. A template's kernel size of 0
 * stands for any. */
#include "runtime/backend/cuda/module.h"
#include "runtime/backend/cuda/sum_kernel.h"

namespace kernels
{

template <int Kernel>
void pool(const isitl_window w, const float *input, float *output, int32_t *argmax)
{
    const size_t count = position_count(w) * w.channels;
    const pixel_grid grid = {w.rows, w.columns};
    const divider channels(w.channels);
    each(count, {reads(input, value_count(w)), writes(output, count), writes(argmax, count)},
         [=] ON_DEVICE(int i) {
             const int kernel = Kernel ? Kernel : w.kernel;
             int number = i;
             const int channel = channels.split(number);
             const pixel at = grid[number];
             const float *corner =
                 input + offset_of(w, at.image, at.y * kernel, at.x * kernel) + channel;
             float largest = corner[0];
             int where = 0;
             UNROLLED
             for (int tap = 1; tap < kernel * kernel; tap++) {
                 const float value = corner[(tap / kernel * w.width + tap % kernel) * w.channels];
                 where = value > largest ? tap : where;
                 largest = value > largest ? value : largest;
             }
             output[i] = largest;
             if (argmax)
                 argmax[i] = where;
         });
}

void max_pool(const isitl_window *window, const float *input, float *output, int32_t *argmax)
{
    with_constant<2, 3, 0>(window->kernel, [&](auto kernel) {
        pool<decltype(kernel)::value>(*window, input, output, argmax);
    });
}

template <int Width>
void unpool(const isitl_window w, const int32_t *argmax, const float *output_gradient,
            float *input_gradient)
{
    const size_t pooled = position_count(w) * w.channels;
    const pixel_grid grid = {w.height, w.width};
    const divider channels(w.channels), kernel(w.kernel);
    each(value_count(w) / Width,
         {reads(argmax, pooled), reads(output_gradient, pooled),
          writes(input_gradient, value_count(w))},
         [=] ON_DEVICE(int i) {
             int number = i * Width;
             const int channel = channels.split(number);
             pixel at = grid[number];
             const int tap = kernel.split(at.y) * w.kernel + kernel.split(at.x);
             const int source =
                 ((at.image * w.rows + at.y) * w.columns + at.x) * w.channels + channel;
             pack<Width> gradient = {};
             if (at.y < w.rows && at.x < w.columns) {
                 gradient = pack<Width>::load(output_gradient + source);
                 UNROLLED
                 for (int lane = 0; lane < Width; lane++)
                     gradient[lane] = argmax[source + lane] == tap ? gradient[lane] : 0;
             }
             gradient.store(input_gradient + i * Width);
         });
}

void max_pool_gradient(const isitl_window *window, const int32_t *argmax,
                       const float *output_gradient, float *input_gradient)
{
    const bool packed = window->channels % 4 == 0 && suit_packs(output_gradient, input_gradient);
    (packed ? unpool<4> : unpool<1>)(*window, argmax, output_gradient, input_gradient);
}

enum {
    POOLING = 3 /* see itl_gpu_pools */
};

/* The square of one-channel pixels whose corner is at (top, left), with zeros in the padding. */
template <int Side>
ON_DEVICE void load_patch(const isitl_window &w, const float *input, int image, int top, int left,
                          float (&patch)[Side * Side])
{
    const float *corner = input + (image * w.height + top) * w.width + left;
    UNROLLED
    for (int y = 0; y < Side; y++) {
        const float *row = corner + y * w.width;
        UNROLLED
        for (int x = 0; x < Side; x++)
            patch[y * Side + x] =
                (unsigned)(top + y) < (unsigned)w.height && (unsigned)(left + x) < (unsigned)w.width
                    ? row[x]
                    : 0;
    }
}

/* A thread holds the pixels under one pooling window in registers, for `Width` filters. */
template <int Kernel, int Width> void convolve_and_pool(const itl_pooled_convolution c)
{
    const int filters = c.pooling.channels;
    const size_t count = position_count(c.pooling) * filters;
    const destination output = {c.output, c.epilogue, filters};
    const pixel_grid grid = {c.pooling.rows, c.pooling.columns};
    each(count / Width,
         output.with(count, {reads(c.input, value_count(c.window)),
                             reads(c.weights, Kernel * Kernel * filters), writes(c.argmax, count)}),
         [=] ON_DEVICE(int i) {
             constexpr int SIDE = Kernel + POOLING - 1;
             int number = i * Width;
             const int filter = output.channels.split(number);
             const pixel at = grid[number];
             float patch[SIDE * SIDE];
             load_patch<SIDE>(c.window, c.input, at.image, POOLING * at.y - c.window.padding,
                              POOLING * at.x - c.window.padding, patch);
             pack<Width> sums[POOLING * POOLING] = {};
             UNROLLED
             for (int tap = 0; tap < Kernel * Kernel; tap++) {
                 pack<Width> weight = pack<Width>::load(c.weights + tap * filters + filter);
                 UNROLLED
                 for (int e = 0; e < POOLING * POOLING * Width; e++) {
                     const int cell = e / Width, lane = e % Width;
                     sums[cell][lane] +=
                         weight[lane] * patch[(cell / POOLING + tap / Kernel) * SIDE +
                                              cell % POOLING + tap % Kernel];
                 }
             }
             UNROLLED
             for (int lane = 0; lane < Width; lane++) {
                 int where = 0;
                 UNROLLED
                 for (int cell = 1; cell < POOLING * POOLING; cell++) {
                     where = sums[cell][lane] > sums[0][lane] ? cell : where;
                     sums[0][lane] = fmaxf(sums[0][lane], sums[cell][lane]);
                 }
                 if (c.argmax)
                     c.argmax[i * Width + lane] = where;
             }
             output.write(i * Width, sums[0]);
         });
}

void pooled_convolution(const itl_pooled_convolution *c)
{
    const bool packed = c->pooling.channels % 4 == 0 &&
                        suit_packs(c->weights, c->output, c->epilogue.slope, c->epilogue.addend);
    with_constant<3, 5, 7>(c->window.kernel, [&](auto kernel) {
        constexpr int KERNEL = decltype(kernel)::value;
        (packed ? convolve_and_pool<KERNEL, 4> : convolve_and_pool<KERNEL, 1>)(*c);
    });
}

/* Only the largest sum of each pooling window has a gradient, so only its patch is read. */
template <int Kernel> void pooled_weight_gradient(const isitl_pooled_gradient g)
{
    const int filters = g.pooling.channels;
    const size_t count = position_count(g.pooling) * filters;
    const pixel_grid grid = {g.pooling.rows, g.pooling.columns};
    device::sum_columns<Kernel * Kernel>(
        position_count(g.pooling), filters, g.weight_gradient, false,
        {reads(g.input, value_count(g.window)), reads(g.gradient, count), reads(g.winners, count)},
        [=] ON_DEVICE(int position, int filter, float *sums) {
            const float gradient = g.gradient[position * filters + filter];
            const int cell = g.winners[position * filters + filter];
            const pixel at = grid[position];
            float patch[Kernel * Kernel];
            load_patch<Kernel>(g.window, g.input, at.image,
                               POOLING * at.y + cell / POOLING - g.window.padding,
                               POOLING * at.x + cell % POOLING - g.window.padding, patch);
            UNROLLED
            for (int tap = 0; tap < Kernel * Kernel; tap++)
                sums[tap] += gradient * patch[tap];
        });
}

void pooled_gradient(const isitl_pooled_gradient *gradient)
{
    with_constant<3, 5, 7>(gradient->window.kernel, [&](auto kernel) {
        pooled_weight_gradient<decltype(kernel)::value>(*gradient);
    });
}

} // namespace kernels
