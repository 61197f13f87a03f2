/* Kernels that treat each element alone. */
#include "runtime/backend/simd/kernels.h"

/* 1 + exp(t) for t >= 0, as 1 + p(t)^8. The polynomial is fitted to hold Swish within 4e-7, for
 * which it need only be exact where the sigmoid is not yet flat, so it takes no range reduction. */
INLINE vec one_plus_exp(vec t)
{
    const vec p =
        1 + t * (0.125001604f +
                 t * (0.00780839885f +
                      t * (0.000328732418f + t * (9.14559738e-06f + t * 3.90055678e-07f))));
    const vec square = p * p, fourth = square * square;
    return fourth * fourth + 1;
}

/* `count` vectors, or `some` lanes of one. */
INLINE void activate_vectors(isitl_activation activation, const isitl_epilogue *epilogue,
                             const float *sums, const int count, size_t some, size_t at,
                             float *output)
{
    vec values[4], sizes[4], divisors[4];
    UNROLL
    for (int i = 0; i < count; i++) {
        values[i] = load_some(sums + (size_t)i * LANES, some);
        sizes[i] = vabs(values[i]);
        /* Training goes on to multiply by the slope, which must not become a denormal. */
        if (epilogue->slope)
            sizes[i] = vmin(sizes[i], splat(30));
        if (activation == ISITL_SWISH)
            divisors[i] = one_plus_exp(sizes[i]);
    }
    UNROLL
    for (int i = 0; i < count; i++, at += LANES) {
        vec value = values[i], slope = splat(1);
        if (activation == ISITL_RELU) {
            slope = choose(value > 0, slope, splat(0));
            value = vmax(value, splat(0));
        } else if (activation == ISITL_SWISH && epilogue->slope) {
            const vec tail = 1 / divisors[i], sigmoid = choose(value > 0, 1 - tail, tail);
            value *= sigmoid;
            slope = value + sigmoid * (1 - value);
        } else if (activation == ISITL_SWISH) {
            value = vmax(value, splat(0)) - sizes[i] / divisors[i];
        }
        if (epilogue->slope)
            store_some(epilogue->slope + at, slope, some);
        if (epilogue->addend)
            value += load_some(epilogue->addend + at, some);
        store_some(output + at, value, some);
    }
}

INLINE void activate_all(isitl_activation activation, isitl_epilogue epilogue, const float *sums,
                         size_t count, size_t offset, float *output)
{
    const size_t four = 4 * (size_t)LANES;
    for (; count >= four; count -= four, sums += four, offset += four)
        activate_vectors(activation, &epilogue, sums, 4, LANES, offset, output);
    EACH_PIECE(count,
               activate_vectors(activation, &epilogue, sums + i, 1, some, offset + i, output));
}

void VARIANT(itl_activate)(const isitl_epilogue *epilogue, const float *sums, size_t count,
                           size_t offset, float *output)
{
    if (epilogue->activation == ISITL_SWISH && !epilogue->slope && !epilogue->addend)
        activate_all(ISITL_SWISH, (isitl_epilogue){0}, sums, count, offset, output);
    else if (epilogue->activation == ISITL_SWISH)
        activate_all(ISITL_SWISH, *epilogue, sums, count, offset, output);
    else if (epilogue->activation == ISITL_RELU)
        activate_all(ISITL_RELU, *epilogue, sums, count, offset, output);
    else if (epilogue->addend || sums != output + offset)
        activate_all(ISITL_IDENTITY, *epilogue, sums, count, offset, output);
}

INLINE void add(size_t count, const float *a, const float *b, float *output)
{
    EACH_PIECE(count,
               store_some(output + i, load_some(a + i, some) + load_some(b + i, some), some));
}

void VARIANT(itl_finish_rows)(const isitl_epilogue *epilogue, float *sums, size_t rows,
                              int32_t channels, size_t offset, float *output)
{
    const float *bias = epilogue->bias;
    const size_t count = rows * channels;
    size_t period = channels;
    /* A few channels make a poor vector, but LANES rows of them make whole ones. */
    float repeated[2 * LANES * LANES];
    if (bias && channels % LANES && channels < 2 * LANES && rows >= 2 * (size_t)LANES) {
        for (period = 0; period < (size_t)channels * LANES; period += channels)
            copy_floats(repeated + period, bias, channels);
        bias = repeated;
    }
    for (size_t at = 0; bias && at < count; at += period)
        add(ITL_MIN(period, count - at), sums + at, bias, sums + at);
    VARIANT(itl_activate)(epilogue, sums, rows * channels, offset, output);
}

void VARIANT(itl_finish)(size_t rows, int32_t channels, const isitl_epilogue *epilogue,
                         float *values)
{
    const size_t block = ITL_MAX(BLOCK_FLOATS / channels, 1);
    for (size_t row = 0; row < rows; row += block)
        VARIANT(itl_finish_rows)
    (epilogue, values + row * channels, ITL_MIN(block, rows - row), channels, row * channels,
     values);
}

void VARIANT(itl_add)(size_t count, const float *a, const float *b, float *output)
{
    add(count, a, b, output);
}

void VARIANT(itl_multiply)(size_t count, const float *a, const float *b, float *output)
{
    EACH_PIECE(count,
               store_some(output + i, load_some(a + i, some) * load_some(b + i, some), some));
}

/* Rows are taken several at a time as one wide row of whole vectors, whatever the channel count. */
void VARIANT(itl_sum_rows)(size_t rows, int32_t channels, const float *values, float *sums)
{
    size_t row = 0;
    if (channels * LANES <= BLOCK_FLOATS && rows >= 4 * (size_t)LANES) {
        const size_t width = (size_t)channels * LANES;
        float wide[BLOCK_FLOATS];
        memset(wide, 0, width * sizeof(float));
        for (; row + LANES <= rows; row += LANES)
            add(width, wide, values + row * channels, wide);
        for (size_t part = 0; part < width; part += channels)
            add(channels, sums, wide + part, sums);
    }
    for (; row < rows; row++)
        add(channels, sums, values + row * channels, sums);
}

INLINE vec loss_vector(const isitl_loss *loss, size_t i, size_t some)
{
    const vec output = load_some(loss->output + i, some);
    const vec target = load_some(loss->target + i, some);
    vec difference = output - target;
    if (loss->rectified)
        difference = choose((target == 0) & (output < 0), splat(0), difference);
    const vec held = vclamp(difference, -loss->knee, loss->knee);
    const vec weighted = load_some(loss->weight + i, some) * held;
    store_some(loss->gradient + i, loss->scale * weighted, some);
    return weighted * (2 * difference - held);
}

double VARIANT(itl_loss)(size_t count, const isitl_loss *loss)
{
    isitl_loss local = *loss;
    local.knee = loss->knee ? loss->knee : INFINITY;
    vec sum = {0};
    EACH_PIECE(count, sum += loss_vector(&local, i, some));
    return vsum(sum);
}

/* The moments of a weight with no gradient decay into denormals, which are slow. */
INLINE vec flush_tiny(vec value)
{
    return choose(vabs(value) < 1e-35f, splat(0), value);
}

INLINE void adamw_vector(const isitl_adamw *step, vec gradient, size_t i, size_t some)
{
    const vec mean =
        flush_tiny(step->beta1 * load_some(step->mean + i, some) + (1 - step->beta1) * gradient);
    const vec square = flush_tiny(step->beta2 * load_some(step->square + i, some) +
                                  (1 - step->beta2) * gradient * gradient);
    const vec move = mean * step->correction1 / (vsqrt(square * step->correction2) + step->epsilon);
    const vec weights = load_some(step->weights + i, some);
    store_some(step->mean + i, mean, some);
    store_some(step->square + i, square, some);
    store_some(step->weights + i, weights - step->rate * (step->decay * weights + move), some);
}

void VARIANT(itl_adamw)(size_t count, const isitl_adamw *step, const float *gradient)
{
    const isitl_adamw local = *step;
    EACH_PIECE(count, adamw_vector(&local, load_some(gradient + i, some), i, some));
}
