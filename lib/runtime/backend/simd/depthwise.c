/* Depthwise convolution. The 3x3 case keeps its nine weights in registers along a row. */
#include "runtime/backend/simd/kernels.h"

/* One image row of a convolution, and which of the window's rows lie on the image. */
typedef struct {
    const float *input; /* the same row of the input */
    ptrdiff_t size;     /* of a row, in floats */
    int32_t width, channels, kernel;
    itl_span down;
} image_row;

static image_row row_at(const isitl_window *window, const float *input, int32_t line)
{
    const ptrdiff_t size = (ptrdiff_t)window->width * window->channels;
    return (image_row){
        input + line * size, size,
        window->width,       window->channels,
        window->kernel,      itl_window_span(window, line % window->height, window->height)};
}

/* The three input rows of a 3x3 window. One beyond the image is replaced by the middle row, and
 * `present` is then 0, to cancel it. */
typedef struct {
    const float *row[3];
    float present[3];
} three_rows;

INLINE three_rows rows_of(const image_row *row, int32_t channel)
{
    const bool above = row->down.first == 0, below = row->down.last == 3;
    const float *middle = row->input + channel;
    return (three_rows){
        {above ? middle - row->size : middle, middle, below ? middle + row->size : middle},
        {above, 1, below}};
}

/* Each input column is loaded once and feeds the three outputs that it touches. */
INLINE void convolve_3x3(const image_row *row, const float *weights, bool flipped, int32_t channel,
                         const float *addend, float *output)
{
    const three_rows in = rows_of(row, channel);
    const size_t channels = row->channels, end = row->size;
    vec w[9];
    UNROLL
    for (int tap = 0; tap < 9; tap++)
        w[tap] =
            in.present[tap / 3] * load(weights + (flipped ? 8 - tap : tap) * channels + channel);
    vec previous = {0}, current = {0};
    for (size_t x = 0; x < end; x += channels) {
        const vec a = load(in.row[0] + x), b = load(in.row[1] + x), c = load(in.row[2] + x);
        if (addend)
            current += load(addend + x + channel);
        if (x)
            store(output + x - channels + channel, previous + a * w[2] + b * w[5] + c * w[8]);
        previous = current + a * w[1] + b * w[4] + c * w[7];
        current = a * w[0] + b * w[3] + c * w[6];
    }
    store(output + end - channels + channel, previous);
}

INLINE void correlate_3x3(const image_row *row, const float *gradient, int32_t channel, float *sums)
{
    const three_rows in = rows_of(row, channel);
    const size_t channels = row->channels, end = row->size;
    vec total[9] = {{0}};
    vec left = {0}, middle = load(gradient + channel);
    for (size_t x = 0; x < end; x += channels) {
        const vec right = x + channels < end ? load(gradient + x + channels + channel) : splat(0);
        UNROLL
        for (size_t ky = 0; ky < 3; ky++) {
            const vec value = load(in.row[ky] + x);
            total[3 * ky] += value * right;
            total[3 * ky + 1] += value * middle;
            total[3 * ky + 2] += value * left;
        }
        left = middle;
        middle = right;
    }
    UNROLL
    for (int tap = 0; tap < 9; tap++) {
        float *sum = sums + tap * channels + channel;
        store(sum, load(sum) + in.present[tap / 3] * total[tap]);
    }
}

/* The part of a row that one tap touches: outputs from `first` for `count` floats. */
typedef struct {
    const float *input;
    ptrdiff_t first, count;
} tap_run;

INLINE tap_run run_of(const image_row *row, int32_t ky, int32_t kx)
{
    const ptrdiff_t shift = (ptrdiff_t)(kx - row->kernel / 2) * row->channels;
    const ptrdiff_t count = row->size - (shift < 0 ? -shift : shift);
    if (count <= 0)
        return (tap_run){row->input, 0, 0};
    const ptrdiff_t first = ITL_MAX(-shift, 0);
    return (tap_run){row->input + (ky - row->kernel / 2) * row->size + first + shift, first, count};
}

/* Any other shape goes tap by tap, in loops that the compiler vectorises: along the row for one
 * channel, and along the channels otherwise. */
static void convolve_taps(const image_row *row, const float *weights, bool flipped, float *output)
{
    const int32_t kernel = row->kernel, channels = row->channels;
    for (int32_t tap = row->down.first * kernel; tap < row->down.last * kernel; tap++) {
        const tap_run run = run_of(row, tap / kernel, tap % kernel);
        const float *restrict w =
            weights + (size_t)(flipped ? kernel * kernel - 1 - tap : tap) * channels;
        const float *restrict input = run.input;
        float *restrict target = output + run.first;
        if (channels == 1)
            for (ptrdiff_t i = 0; i < run.count; i++)
                target[i] += w[0] * input[i];
        else
            for (ptrdiff_t i = 0; i < run.count; i += channels)
                for (int32_t c = 0; c < channels; c++)
                    target[i + c] += w[c] * input[i + c];
    }
}

static void correlate_taps(const image_row *row, const float *gradient, float *sums)
{
    const int32_t kernel = row->kernel, channels = row->channels;
    for (int32_t tap = row->down.first * kernel; tap < row->down.last * kernel; tap++) {
        const tap_run run = run_of(row, tap / kernel, tap % kernel);
        const float *restrict input = run.input, *restrict factor = gradient + run.first;
        float *restrict sum = sums + (size_t)tap * channels;
        if (channels == 1) {
            vec total = {0};
            EACH_PIECE((size_t)run.count,
                       total += load_some(input + i, some) * load_some(factor + i, some));
            *sum += vsum(total);
            continue;
        }
        for (ptrdiff_t i = 0; i < run.count; i += channels)
            for (int32_t c = 0; c < channels; c++)
                sum[c] += input[i + c] * factor[i + c];
    }
}

static bool fits_registers(const isitl_window *window)
{
    return window->kernel == 3 && window->channels % LANES == 0;
}

void VARIANT(itl_depthwise)(const isitl_window *window, const float *input, const float *weights,
                            int32_t flipped, const isitl_epilogue *epilogue, float *output)
{
    const bool accumulate = epilogue->addend == output;
    isitl_epilogue rest = *epilogue;
    if (accumulate)
        rest.addend = NULL;
    for (int32_t line = 0; line < window->batch * window->height; line++) {
        const image_row row = row_at(window, input, line);
        float *target = output + line * row.size;
        if (!fits_registers(window)) {
            if (!accumulate)
                memset(target, 0, row.size * sizeof(float));
            convolve_taps(&row, weights, flipped, target);
        } else if (accumulate) {
            for (int32_t channel = 0; channel < row.channels; channel += LANES)
                convolve_3x3(&row, weights, flipped, channel, target, target);
        } else {
            for (int32_t channel = 0; channel < row.channels; channel += LANES)
                convolve_3x3(&row, weights, flipped, channel, NULL, target);
        }
        VARIANT(itl_finish_rows)(&rest, target, row.width, row.channels, line * row.size, output);
    }
}

void VARIANT(itl_depthwise_gradient)(const isitl_window *window, const float *input,
                                     const float *output_gradient, float *weight_gradient)
{
    for (int32_t line = 0; line < window->batch * window->height; line++) {
        const image_row row = row_at(window, input, line);
        const float *gradient = output_gradient + line * row.size;
        if (fits_registers(window))
            for (int32_t channel = 0; channel < row.channels; channel += LANES)
                correlate_3x3(&row, gradient, channel, weight_gradient);
        else
            correlate_taps(&row, gradient, weight_gradient);
    }
}
