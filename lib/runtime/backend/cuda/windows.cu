/* Unfolding, folding and depthwise convolution, with a thread for each output. A template's kernel
 * size of 0 stands for any. */
#include "runtime/backend/cuda/module.h"
#include "runtime/backend/cuda/sum_kernel.h"

namespace kernels
{

void unfold(const isitl_window *window, const float *images, float *patches)
{
    const layout shape = layout::patches(*window);
    const divider patch(shape.fast.count);
    const size_t count = (size_t)shape.slow.count * shape.fast.count;
    each(count, {reads(images, shape.size), writes(patches, count)}, [=] ON_DEVICE(int i) {
        int position = i;
        const int element = patch.split(position);
        const int offset = shape.find(shape.slow.at(position), shape.fast.at(element));
        patches[i] = offset < 0 ? 0 : images[offset];
    });
}

void fold(const isitl_window *window, const float *patches, const isitl_epilogue *epilogue,
          float *images)
{
    const isitl_window w = *window;
    const destination output = {images, *epilogue, w.channels};
    const pixel_grid grid = {w.height, w.width};
    const int patch = w.kernel * w.kernel * w.channels;
    each(
        value_count(w), output.with(value_count(w), {reads(patches, position_count(w) * patch)}),
        [=] ON_DEVICE(int i) {
            int number = i;
            const int channel = output.channels.split(number);
            const pixel at = grid[number];
            const int y = at.y + w.padding, x = at.x + w.padding;
            pack<1> sum = {};
            for (int ky = y % w.stride; ky < w.kernel && ky <= y; ky += w.stride)
                for (int kx = x % w.stride; kx < w.kernel && kx <= x; kx += w.stride) {
                    const int row = (y - ky) / w.stride, column = (x - kx) / w.stride;
                    const size_t position = (at.image * w.rows + row) * w.columns + column;
                    if (row < w.rows && column < w.columns)
                        sum[0] +=
                            patches[position * patch + (ky * w.kernel + kx) * w.channels + channel];
                }
            output.write(i, sum);
        });
}

template <int Kernel, int Width>
void filter(const isitl_window w, const float *input, const float *weights, bool flipped,
            const destination output)
{
    const pixel_grid grid = {w.height, w.width};
    const size_t count = value_count(w);
    each(
        count / Width,
        output.with(count, {reads(input, count), reads(weights, w.kernel * w.kernel * w.channels)}),
        [=] ON_DEVICE(int i) {
            const int kernel = Kernel ? Kernel : w.kernel, taps = kernel * kernel;
            int number = i * Width;
            const int channel = output.channels.split(number);
            const pixel at = grid[number];
            pack<Width> sum = {};
            UNROLLED
            for (int tap = 0; tap < taps; tap++) {
                const int offset = offset_of(w, at.image, at.y - w.padding + tap / kernel,
                                             at.x - w.padding + tap % kernel);
                pack<Width> value =
                    offset < 0 ? pack<Width>{} : pack<Width>::load(input + offset + channel);
                pack<Width> weight = pack<Width>::load(
                    weights + (flipped ? taps - 1 - tap : tap) * w.channels + channel);
                UNROLLED
                for (int lane = 0; lane < Width; lane++)
                    sum[lane] += value[lane] * weight[lane];
            }
            output.write(i * Width, sum);
        });
}

void depthwise(const isitl_window *window, const float *input, const float *weights,
               int32_t flipped, const isitl_epilogue *epilogue, float *output)
{
    const destination target = {output, *epilogue, window->channels};
    const bool packed =
        window->channels % 4 == 0 && target.suits_packs() && suit_packs(input, weights);
    (window->kernel != 3 ? filter<0, 1>
     : packed            ? filter<3, 4>
                         : filter<3, 1>)(*window, input, weights, flipped, target);
}

/* A thread sums all the taps of a channel if their number is known, and otherwise one. */
template <int Kernel>
void filter_gradient(const isitl_window w, const float *input, const float *output_gradient,
                     float *weight_gradient)
{
    constexpr int TERMS = Kernel ? Kernel * Kernel : 1;
    const pixel_grid grid = {w.height, w.width};
    device::sum_columns<TERMS>(
        position_count(w), w.kernel * w.kernel * w.channels / TERMS, weight_gradient, false,
        {reads(input, value_count(w)), reads(output_gradient, value_count(w))},
        [=] ON_DEVICE(int position, int column, float *sums) {
            const int kernel = Kernel ? Kernel : w.kernel;
            const int channel = Kernel ? column : column % w.channels;
            const pixel at = grid[position];
            const float gradient = output_gradient[position * w.channels + channel];
            UNROLLED
            for (int term = 0; term < TERMS; term++) {
                const int tap = Kernel ? term : column / w.channels;
                const int offset = offset_of(w, at.image, at.y - w.padding + tap / kernel,
                                             at.x - w.padding + tap % kernel);
                sums[term] += gradient * (offset < 0 ? 0 : input[offset + channel]);
            }
        });
}

void depthwise_gradient(const isitl_window *window, const float *input,
                        const float *output_gradient, float *weight_gradient)
{
    (window->kernel == 3 ? filter_gradient<3> : filter_gradient<0>)(*window, input, output_gradient,
                                                                    weight_gradient);
}

} // namespace kernels
