/* The CUDA backend: cuBLAS for deep products, and a thread for each output of everything else. */
#include "runtime/backend/cuda/device.h"
#include "runtime/backend/cuda/module.h"

#include <math.h>

using device::each;

enum {
    SHALLOW = 32, /* a product no deeper than this is one kernel with its epilogue */
    TERMS = 64    /* that one thread adds up */
};

static ON_DEVICE float finished(const isitl_epilogue &epilogue, float sum, size_t index,
                                size_t channel)
{
    float value = sum + (epilogue.bias ? epilogue.bias[channel] : 0), slope = 1;
    if (epilogue.activation == ISITL_RELU) {
        slope = value > 0;
        value = fmaxf(value, 0);
    } else if (epilogue.activation == ISITL_SWISH) {
        const float sigmoid = 1 / (1 + expf(-value));
        value *= sigmoid;
        slope = value + sigmoid * (1 - value);
    }
    if (epilogue.slope)
        epilogue.slope[index] = slope;
    return value + (epilogue.addend ? epilogue.addend[index] : 0);
}

static void finish(size_t rows, int32_t channels, const isitl_epilogue *shared, float *values)
{
    const isitl_epilogue epilogue = *shared;
    if (epilogue.bias || epilogue.addend || epilogue.activation != ISITL_IDENTITY)
        each(rows * channels, [=] ON_DEVICE(size_t i) {
            values[i] = finished(epilogue, values[i], i, i % channels);
        });
}

static void matmul(const isitl_matmul *product)
{
    const isitl_matmul p = *product;
    const size_t m = p.m, n = p.n, k = p.k;
    if (k <= SHALLOW) {
        each(m * n, [=] ON_DEVICE(size_t index) {
            const size_t row = index / n, column = index % n;
            float sum = 0;
            for (size_t i = 0; i < k; i++)
                sum += p.a[p.a_transposed ? i * m + row : row * k + i] *
                       p.b[p.b_transposed ? column * k + i : i * n + column];
            p.c[index] = finished(p.epilogue, sum, index, column);
        });
        return;
    }
    isitl_epilogue rest = p.epilogue;
    const bool accumulate = rest.addend == p.c;
    rest.addend = accumulate ? nullptr : rest.addend;
    /* In columns, this is the transpose of each operand, so their order turns. */
    device::product(p.b_transposed, p.a_transposed, p.n, p.m, p.k, p.b, p.b_transposed ? p.k : p.n,
                    p.a, p.a_transposed ? p.m : p.k, accumulate, p.c);
    finish(m, p.n, &rest, p.c);
}

static ON_DEVICE size_t index_in(size_t image, int y, int x, int channel, int height, int width,
                                 int channels)
{
    return ((image * height + y) * width + x) * channels + channel;
}

/* The image's element under a tap of the window at a position, or -1 in the padding. */
static ON_DEVICE ptrdiff_t under(const isitl_window &w, size_t position, int tap, int channel)
{
    const size_t line = position / w.columns;
    const int y = (int)(line % w.rows) * w.stride - w.padding + tap / w.kernel;
    const int x = (int)(position % w.columns) * w.stride - w.padding + tap % w.kernel;
    return y < 0 || y >= w.height || x < 0 || x >= w.width
               ? -1
               : (ptrdiff_t)index_in(line / w.rows, y, x, channel, w.height, w.width, w.channels);
}

static ON_DEVICE float value_under(const isitl_window &w, const float *images, size_t position,
                                   int tap, int channel)
{
    const ptrdiff_t index = under(w, position, tap, channel);
    return index < 0 ? 0 : images[index];
}

static size_t positions_of(const isitl_window &w)
{
    return (size_t)w.batch * w.rows * w.columns;
}

static size_t values_of(const isitl_window &w)
{
    return (size_t)w.batch * w.height * w.width * w.channels;
}

static void unfold(const isitl_window *window, const float *images, float *patches)
{
    const isitl_window w = *window;
    const int taps = w.kernel * w.kernel;
    each(positions_of(w) * taps * w.channels, [=] ON_DEVICE(size_t i) {
        const size_t piece = i / w.channels;
        patches[i] = value_under(w, images, piece / taps, piece % taps, i % w.channels);
    });
}

static void fold(const isitl_window *window, const float *patches, const isitl_epilogue *shared,
                 float *images)
{
    const isitl_window w = *window;
    const isitl_epilogue epilogue = *shared;
    each(values_of(w), [=] ON_DEVICE(size_t i) {
        const size_t pixel = i / w.channels, line = pixel / w.width;
        const int y = line % w.height + w.padding, x = pixel % w.width + w.padding,
                  channel = i % w.channels;
        float sum = 0;
        for (int ky = y % w.stride; ky < w.kernel && ky <= y; ky += w.stride)
            for (int kx = x % w.stride; kx < w.kernel && kx <= x; kx += w.stride) {
                const int row = (y - ky) / w.stride, column = (x - kx) / w.stride;
                if (row < w.rows && column < w.columns)
                    sum += patches[index_in(line / w.height, row, column,
                                            (ky * w.kernel + kx) * w.channels + channel, w.rows,
                                            w.columns, w.kernel * w.kernel * w.channels)];
            }
        images[i] = finished(epilogue, sum, i, channel);
    });
}

static void depthwise(const isitl_window *window, const float *input, const float *weights,
                      int32_t flipped, const isitl_epilogue *shared, float *output)
{
    const isitl_window w = *window;
    const isitl_epilogue epilogue = *shared;
    each(values_of(w), [=] ON_DEVICE(size_t i) {
        const int taps = w.kernel * w.kernel, channel = i % w.channels;
        float sum = 0;
        for (int tap = 0; tap < taps; tap++)
            sum += value_under(w, input, i / w.channels, tap, channel) *
                   weights[(flipped ? taps - 1 - tap : tap) * w.channels + channel];
        output[i] = finished(epilogue, sum, i, channel);
    });
}

static void sum_rows(size_t rows, int32_t channels, const float *values, float *sums);

/* Adds term(row, column) to each column's sum, TERMS rows at a time. The tree has a fixed shape and
 * no atomics, so that the same seed gives the same bytes. */
template <typename Term> static void sum_terms(size_t rows, int32_t columns, Term term, float *sums)
{
    const size_t piece_rows = (rows + TERMS - 1) / TERMS, count = piece_rows * columns;
    float *pieces = static_cast<float *>(device::allocate(count * sizeof(float)));
    if (!pieces)
        return;
    each(count, [=] ON_DEVICE(size_t i) {
        float sum = 0;
        for (size_t row = i / columns * TERMS, end = row + TERMS; row < end && row < rows; row++)
            sum += term(row, i % columns);
        pieces[i] = sum;
    });
    sum_rows(piece_rows, columns, pieces, sums);
    device::release(pieces);
}

static void sum_rows(size_t rows, int32_t channels, const float *values, float *sums)
{
    if (rows == 1)
        each(channels, [=] ON_DEVICE(size_t i) { sums[i] += values[i]; });
    else
        sum_terms(
            rows, channels,
            [=] ON_DEVICE(size_t row, size_t column) -> float {
                return values[row * channels + column];
            },
            sums);
}

static void depthwise_gradient(const isitl_window *window, const float *input,
                               const float *output_gradient, float *weight_gradient)
{
    const isitl_window w = *window;
    sum_terms(
        positions_of(w), w.kernel * w.kernel * w.channels,
        [=] ON_DEVICE(size_t position, size_t weight) -> float {
            const int channel = weight % w.channels;
            return value_under(w, input, position, weight / w.channels, channel) *
                   output_gradient[position * w.channels + channel];
        },
        weight_gradient);
}

static void max_pool(const isitl_window *window, const float *input, float *output,
                     int32_t *winners)
{
    const isitl_window w = *window;
    each(positions_of(w) * w.channels, [=] ON_DEVICE(size_t i) {
        float best = 0;
        int winner = 0;
        for (int tap = 0; tap < w.kernel * w.kernel; tap++) {
            const float value = value_under(w, input, i / w.channels, tap, i % w.channels);
            winner = !tap || value > best ? tap : winner;
            best = winner == tap ? value : best;
        }
        output[i] = best;
        if (winners)
            winners[i] = winner;
    });
}

static void max_pool_gradient(const isitl_window *window, const int32_t *winners,
                              const float *output_gradient, float *input_gradient)
{
    const isitl_window w = *window;
    device::copy(input_gradient, nullptr, values_of(w) * sizeof(float));
    each(positions_of(w) * w.channels, [=] ON_DEVICE(size_t i) {
        input_gradient[under(w, i / w.channels, winners[i], i % w.channels)] = output_gradient[i];
    });
}

static void add(size_t count, const float *a, const float *b, float *output)
{
    each(count, [=] ON_DEVICE(size_t i) { output[i] = a[i] + b[i]; });
}

static void multiply(size_t count, const float *a, const float *b, float *output)
{
    each(count, [=] ON_DEVICE(size_t i) { output[i] = a[i] * b[i]; });
}

static void *allocate(size_t size)
{
    void *memory = device::allocate(size ? size : 1);
    if (memory)
        device::copy(memory, nullptr, size);
    return memory;
}

static double loss(size_t count, const isitl_loss *shared)
{
    const isitl_loss l = *shared;
    float total = NAN, *sum = static_cast<float *>(allocate(sizeof total));
    if (!sum)
        return total;
    sum_terms(
        count, 1,
        [=] ON_DEVICE(size_t i, size_t) -> float {
            const bool excused = l.rectified && l.target[i] == 0 && l.output[i] < 0;
            const float difference = excused ? 0 : l.output[i] - l.target[i];
            const float held = l.knee ? fminf(fmaxf(difference, -l.knee), l.knee) : difference;
            l.gradient[i] = l.scale * l.weight[i] * held;
            return l.weight[i] * held * (2 * difference - held);
        },
        sum);
    device::copy(&total, sum, sizeof total);
    device::release(sum);
    return total;
}

static void adamw(size_t count, const isitl_adamw *step, const float *gradient)
{
    const isitl_adamw s = *step;
    each(count, [=] ON_DEVICE(size_t i) {
        const float mean = s.mean[i] = s.beta1 * s.mean[i] + (1 - s.beta1) * gradient[i];
        const float square = s.square[i] =
            s.beta2 * s.square[i] + (1 - s.beta2) * gradient[i] * gradient[i];
        s.weights[i] -=
            s.rate * (s.decay * s.weights[i] +
                      mean * s.correction1 / (sqrtf(square * s.correction2) + s.epsilon));
    });
}

const char *isitl_module_open(const isitl_backend **opened)
{
    static const isitl_device gpu = {
        allocate, [](void *memory) { device::release(memory); },
        [](void *target, const void *source, size_t size) { device::copy(target, source, size); },
        device::take_failure, itl_cuda_query};
    static const isitl_backend backend = {sizeof backend,
                                          ISITL_BACKEND_VERSION,
                                          "cuda",
                                          matmul,
                                          unfold,
                                          fold,
                                          nullptr,
                                          depthwise,
                                          depthwise_gradient,
                                          max_pool,
                                          max_pool_gradient,
                                          nullptr,
                                          add,
                                          multiply,
                                          finish,
                                          sum_rows,
                                          loss,
                                          adamw,
                                          &gpu};
    *opened = &backend;
    return device::missing();
}
