/* The reference backend: each slot as its definition, with sums in double. */
#include "runtime/backend/backend.h"
#include "runtime/core/numeric.h"

static float finished(const isitl_epilogue *epilogue, double sum, size_t index, int32_t channel)
{
    double value = sum + (epilogue->bias ? epilogue->bias[channel] : 0);
    double slope = 1;
    if (epilogue->activation == ISITL_RELU) {
        slope = value > 0;
        value *= slope;
    } else if (epilogue->activation == ISITL_SWISH) {
        const double sigmoid = 1 / (1 + exp(-value));
        slope = sigmoid * (1 + value * (1 - sigmoid));
        value *= sigmoid;
    }
    if (epilogue->slope)
        epilogue->slope[index] = (float)slope;
    return (float)(value + (epilogue->addend ? epilogue->addend[index] : 0));
}

static void matmul(const isitl_matmul *product)
{
    const size_t m = product->m, n = product->n, k = product->k;
    for (size_t index = 0; index < m * n; index++) {
        const size_t row = index / n, column = index % n;
        double sum = 0;
        for (size_t i = 0; i < k; i++)
            sum += (double)product->a[product->a_transposed ? i * m + row : row * k + i] *
                   product->b[product->b_transposed ? column * k + i : i * n + column];
        product->c[index] = finished(&product->epilogue, sum, index, (int32_t)column);
    }
}

/* An element of a [batch][y][x][channel] array. */
typedef struct {
    int32_t image, y, x, channel;
} element;

static element locate(size_t index, int32_t height, int32_t width, int32_t channels)
{
    const size_t pixel = index / channels, row = pixel / width;
    return (element){(int32_t)(row / height), (int32_t)(row % height), (int32_t)(pixel % width),
                     (int32_t)(index % channels)};
}

static size_t position_count(const isitl_window *window)
{
    return (size_t)window->batch * window->rows * window->columns * window->channels;
}

/* The image element under one tap of the window at a position, or -1 in the padding. */
static ptrdiff_t under_tap(const isitl_window *window, size_t position, int32_t tap)
{
    const element at = locate(position, window->rows, window->columns, window->channels);
    const int32_t y = at.y * window->stride - window->padding + tap / window->kernel;
    const int32_t x = at.x * window->stride - window->padding + tap % window->kernel;
    if (y < 0 || y >= window->height || x < 0 || x >= window->width)
        return -1;
    return (((ptrdiff_t)at.image * window->height + y) * window->width + x) * window->channels +
           at.channel;
}

static float tap_value(const isitl_window *window, const float *images, size_t position,
                       int32_t tap)
{
    const ptrdiff_t index = under_tap(window, position, tap);
    return index < 0 ? 0 : images[index];
}

static size_t patch_index(const isitl_window *window, size_t position, int32_t tap)
{
    const size_t channels = window->channels;
    return (position / channels * window->kernel * window->kernel + tap) * channels +
           position % channels;
}

static void unfold(const isitl_window *window, const float *images, float *patches)
{
    for (size_t position = 0; position < position_count(window); position++)
        for (int32_t tap = 0; tap < window->kernel * window->kernel; tap++)
            patches[patch_index(window, position, tap)] = tap_value(window, images, position, tap);
}

static void fold(const isitl_window *window, const float *patches, const isitl_epilogue *epilogue,
                 float *images)
{
    for (size_t index = 0; index < itl_window_pixels(window) * window->channels; index++) {
        const element at = locate(index, window->height, window->width, window->channels);
        double sum = 0;
        for (int32_t tap = 0; tap < window->kernel * window->kernel; tap++) {
            const int32_t y = at.y + window->padding - tap / window->kernel;
            const int32_t x = at.x + window->padding - tap % window->kernel;
            const int32_t row = y / window->stride, column = x / window->stride;
            if (y < 0 || x < 0 || y % window->stride || x % window->stride || row >= window->rows ||
                column >= window->columns)
                continue;
            const size_t pixel = ((size_t)at.image * window->rows + row) * window->columns + column;
            sum += patches[patch_index(window, pixel * window->channels + at.channel, tap)];
        }
        images[index] = finished(epilogue, sum, index, at.channel);
    }
}

static void transform(const isitl_transform *t)
{
    for (size_t index = 0; index < (size_t)t->to * t->to * t->channels; index++) {
        const element at = locate(index, t->to, t->to, t->channels);
        float *output =
            t->output + at.y * t->output_strides[0] + at.x * t->output_strides[1] + at.channel;
        double sum = 0;
        for (int32_t a = 0; a < t->from; a++)
            for (int32_t b = 0; b < t->from; b++)
                sum += (double)t->matrix[at.y * t->from + a] * t->matrix[at.x * t->from + b] *
                       t->input[a * t->input_strides[0] + b * t->input_strides[1] + at.channel];
        *output = (float)sum;
    }
}

static void depthwise(const isitl_window *window, const float *input, const float *weights,
                      int32_t flipped, const isitl_epilogue *epilogue, float *output)
{
    const int32_t taps = window->kernel * window->kernel;
    for (size_t position = 0; position < position_count(window); position++) {
        const int32_t channel = (int32_t)(position % window->channels);
        double sum = 0;
        for (int32_t tap = 0; tap < taps; tap++)
            sum += (double)tap_value(window, input, position, tap) *
                   weights[(flipped ? taps - 1 - tap : tap) * window->channels + channel];
        output[position] = finished(epilogue, sum, position, channel);
    }
}

static void depthwise_gradient(const isitl_window *window, const float *input,
                               const float *output_gradient, float *weight_gradient)
{
    const int32_t channels = window->channels;
    for (int32_t weight = 0; weight < window->kernel * window->kernel * channels; weight++) {
        double sum = 0;
        for (size_t position = weight % channels; position < position_count(window);
             position += channels)
            sum += (double)tap_value(window, input, position, weight / channels) *
                   output_gradient[position];
        weight_gradient[weight] += (float)sum;
    }
}

static void max_pool(const isitl_window *window, const float *input, float *output, int32_t *argmax)
{
    for (size_t position = 0; position < position_count(window); position++) {
        int32_t best = 0;
        for (int32_t tap = 1; tap < window->kernel * window->kernel; tap++)
            if (tap_value(window, input, position, tap) > tap_value(window, input, position, best))
                best = tap;
        output[position] = tap_value(window, input, position, best);
        if (argmax)
            argmax[position] = best;
    }
}

static void max_pool_gradient(const isitl_window *window, const int32_t *argmax,
                              const float *output_gradient, float *input_gradient)
{
    memset(input_gradient, 0, itl_window_pixels(window) * window->channels * sizeof(float));
    for (size_t position = 0; position < position_count(window); position++)
        input_gradient[under_tap(window, position, argmax[position])] = output_gradient[position];
}

static void pooled_gradient(const isitl_pooled_gradient *g)
{
    const size_t inputs = g->window.channels, outputs = g->pooling.channels;
    const size_t patch = inputs * g->window.kernel * g->window.kernel;
    if (g->input_gradient)
        memset(g->input_gradient, 0, itl_window_pixels(&g->window) * inputs * sizeof(float));
    for (size_t at = 0; at < position_count(&g->pooling); at++) {
        const size_t pixel = under_tap(&g->pooling, at, g->winners[at]) / outputs;
        for (size_t i = 0; i < patch; i++) {
            const ptrdiff_t under =
                under_tap(&g->window, pixel * inputs + i % inputs, (int32_t)(i / inputs));
            const size_t weight = i * outputs + at % outputs;
            if (under >= 0 && g->weight_gradient)
                g->weight_gradient[weight] += g->gradient[at] * g->input[under];
            if (under >= 0 && g->input_gradient)
                g->input_gradient[under] += g->gradient[at] * g->weights[weight];
        }
    }
}

static void add(size_t count, const float *a, const float *b, float *output)
{
    for (size_t i = 0; i < count; i++)
        output[i] = a[i] + b[i];
}

static void multiply(size_t count, const float *a, const float *b, float *output)
{
    for (size_t i = 0; i < count; i++)
        output[i] = a[i] * b[i];
}

static void finish(size_t rows, int32_t channels, const isitl_epilogue *epilogue, float *values)
{
    for (size_t i = 0; i < rows * channels; i++)
        values[i] = finished(epilogue, values[i], i, (int32_t)(i % channels));
}

static void sum_rows(size_t rows, int32_t channels, const float *values, float *sums)
{
    for (int32_t channel = 0; channel < channels; channel++) {
        double sum = 0;
        for (size_t row = 0; row < rows; row++)
            sum += values[row * channels + channel];
        sums[channel] += (float)sum;
    }
}

static double squared_error(size_t count, const isitl_loss *loss)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const bool excused = loss->rectified && loss->target[i] == 0 && loss->output[i] < 0;
        const double difference = excused ? 0 : loss->output[i] - loss->target[i];
        const double held = loss->knee && fabs(difference) > loss->knee
                                ? copysign(loss->knee, difference)
                                : difference;
        loss->gradient[i] = (float)(loss->scale * loss->weight[i] * held);
        sum += loss->weight[i] * held * (2 * difference - held);
    }
    return sum;
}

static void adamw(size_t count, const isitl_adamw *step, const float *gradient)
{
    for (size_t i = 0; i < count; i++) {
        const float g = gradient[i];
        step->mean[i] = step->beta1 * step->mean[i] + (1 - step->beta1) * g;
        step->square[i] = step->beta2 * step->square[i] + (1 - step->beta2) * g * g;
        const float move = step->mean[i] * step->correction1 /
                           (sqrtf(step->square[i] * step->correction2) + step->epsilon);
        step->weights[i] -= step->rate * (step->decay * step->weights[i] + move);
    }
}

const isitl_backend *isitl_backend_reference(void)
{
    static const isitl_backend backend = {sizeof backend,
                                          ISITL_BACKEND_VERSION,
                                          "reference",
                                          matmul,
                                          unfold,
                                          fold,
                                          transform,
                                          depthwise,
                                          depthwise_gradient,
                                          max_pool,
                                          max_pool_gradient,
                                          pooled_gradient,
                                          add,
                                          multiply,
                                          finish,
                                          sum_rows,
                                          squared_error,
                                          adamw};
    return &backend;
}
