/* A small matrix applied along both axes of a tile. */
#include "runtime/backend/simd/kernels.h"

enum {
    TILE = ISITL_MAX_TILE
};

/* sums[i] = the sum of matrix[i][a] values[a]. */
INLINE void combine(const float *matrix, const int from, const int to, const vec *values, vec *sums)
{
    UNROLL
    for (int i = 0; i < to; i++) {
        sums[i] = matrix[(size_t)i * from] * values[0];
        UNROLL
        for (int a = 1; a < from; a++)
            sums[i] += matrix[i * from + a] * values[a];
    }
}

INLINE void transform_lanes(const isitl_transform *t, const int from, const int to, size_t channel,
                            size_t some)
{
    vec across[TILE][TILE], values[TILE] = {{0}}, sums[TILE] = {{0}};
    for (int a = 0; a < from; a++) {
        const float *row = t->input + a * t->input_strides[0] + channel;
        UNROLL
        for (int b = 0; b < from; b++)
            values[b] = load_some(row + b * t->input_strides[1], some);
        combine(t->matrix, from, to, values, across[a]);
    }
    for (int j = 0; j < to; j++) {
        float *column = t->output + j * t->output_strides[1] + channel;
        UNROLL
        for (int a = 0; a < from; a++)
            values[a] = across[a][j];
        combine(t->matrix, from, to, values, sums);
        UNROLL
        for (int i = 0; i < to; i++)
            store_some(column + i * t->output_strides[0], sums[i], some);
    }
}

/* Returns the channels done. */
INLINE size_t transform_vectors(const isitl_transform t, const int from, const int to)
{
    size_t channel = 0;
    for (; t.from == from && t.to == to && channel + LANES <= (size_t)t.channels; channel += LANES)
        transform_lanes(&t, from, to, channel, LANES);
    return channel;
}

/* The sizes of a 5x5 convolution are unrolled. */
void VARIANT(itl_transform)(const isitl_transform *transform)
{
    const isitl_transform t = *transform;
    size_t channel = transform_vectors(t, TILE, TILE) + transform_vectors(t, TILE, 3) +
                     transform_vectors(t, 5, TILE);
    for (; channel < (size_t)t.channels; channel += LANES)
        transform_lanes(&t, ITL_MIN(t.from, TILE), ITL_MIN(t.to, TILE), channel,
                        t.channels - channel);
}
