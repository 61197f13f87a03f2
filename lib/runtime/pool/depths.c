/* Surfaces from depth images, and their extents.
 *
 * Depth rises from a rim as a square root, which no polynomial follows. Its square is smooth there,
 * and once continued below zero outside, it places the rim to a fraction of a pixel. */
#include "runtime/pool/surfaces.h"

/* Below this share of its deepest point, a predicted depth says too little about the rim. */
static const float faint = 0.1f;

/* The paper moves crossing points apart until they are in order. That converges to isotonic
 * regression, which the pool-adjacent-violators algorithm computes directly: each run of depths
 * that are out of order takes its mean. Returns whether any depth moved. */
static bool pool_adjacent_violators(float *depths, int32_t count)
{
    float means[ISITL_MAX_LEVELS];
    int32_t lengths[ISITL_MAX_LEVELS], runs = 0;
    for (int32_t level = 0; level < count; level++) {
        means[runs] = depths[level];
        lengths[runs++] = 1;
        for (; runs > 1 && means[runs - 1] > means[runs - 2]; runs--) {
            lengths[runs - 2] += lengths[runs - 1];
            means[runs - 2] += (means[runs - 1] - means[runs - 2]) * (float)lengths[runs - 1] /
                               (float)lengths[runs - 2];
        }
    }
    for (int32_t run = 0; runs < count && run < runs; run++)
        for (int32_t i = 0; i < lengths[run]; i++)
            *depths++ = means[run];
    return runs < count;
}

enum {
    BORDER = 3,
    PADDED = ITL_SIDE + 2 * BORDER,
    UNKNOWN = UINT8_MAX,
    OUTSIDE = UINT8_MAX - 1
};

/* One level, filled outward ring by ring from its pool, which is ring 0. */
typedef struct {
    float squares[PADDED * PADDED];
    uint8_t rings[PADDED * PADDED];
    float deepest;
} ring_grid;

static const int32_t neighbours[4] = {1, -1, PADDED, -PADDED};

static int32_t padded(int32_t pixel)
{
    return (pixel / ITL_SIDE + BORDER) * PADDED + pixel % ITL_SIDE + BORDER;
}

/* Extrapolates along each line that comes from an earlier ring, trusting the steeper ones more. */
static float extrapolate(const ring_grid *c, int32_t at)
{
    const uint8_t ring = c->rings[at];
    float sum = 0, total = 0;
    for (int i = 0; i < 4; i++) {
        const int32_t first = at + neighbours[i], second = first + neighbours[i];
        const int32_t third = second + neighbours[i];
        if (c->rings[first] >= ring)
            continue;
        const float *s = c->squares, least = 0.02f * c->deepest * c->deepest;
        float drop = c->rings[second] < ring ? s[second] - s[first] : 0;
        if (ring == 1 && drop > 0 && c->rings[third] == 0)
            drop += ITL_MAX(drop - (s[third] - s[second]), 0);
        /* Without this bound, an error would grow from ring to ring until the cubic overshot zero.
         */
        drop = ITL_MIN(drop, c->deepest * c->deepest);
        const float weight = (float)itl_square(ITL_MAX(drop, least) / least);
        sum += weight * (s[first] - (drop > 0 || ring > 1 ? ITL_MAX(drop, least) : 2 * s[first]));
        total += weight;
    }
    return ITL_MIN(sum / total, c->squares[at]);
}

/* Flood-fills ring 0 from the deepest pixel, so that isolated pixels elsewhere are not part of the
 * pool. */
static int32_t flood_pool(ring_grid *c, int32_t deepest, int16_t *queue)
{
    const float least = (float)itl_square(faint * c->deepest);
    int32_t queued = 0;
    if (c->squares[deepest] > 0)
        c->rings[queue[queued++] = (int16_t)deepest] = 0;
    for (int32_t next = 0; next < queued; next++)
        for (int i = 0; i < 4; i++) {
            const int32_t at = queue[next] + neighbours[i];
            if (c->rings[at] == UNKNOWN && c->squares[at] > least)
                c->rings[queue[queued++] = (int16_t)at] = 0;
        }
    return queued;
}

static void square_and_continue(float *image, size_t stride)
{
    ring_grid c = {.deepest = 0};
    int32_t deepest = 0;
    memset(c.rings, OUTSIDE, sizeof c.rings);
    for (int32_t pixel = 0; pixel < ITL_PIXELS; pixel++) {
        const float depth = image[pixel * stride];
        c.squares[padded(pixel)] = depth * depth;
        c.rings[padded(pixel)] = UNKNOWN;
        if (depth > c.deepest) {
            c.deepest = depth;
            deepest = padded(pixel);
        }
    }
    int16_t queue[ITL_PIXELS];
    int32_t queued = flood_pool(&c, deepest, queue);
    for (int32_t next = 0; next < queued; next++) {
        const int32_t at = queue[next];
        if (c.rings[at])
            c.squares[at] = extrapolate(&c, at);
        for (int i = 0; i < 4; i++)
            if (c.rings[at + neighbours[i]] == UNKNOWN) {
                c.rings[at + neighbours[i]] = c.rings[at] + 1;
                queue[queued++] = (int16_t)(at + neighbours[i]);
            }
    }
    for (int32_t pixel = 0; pixel < ITL_PIXELS; pixel++)
        image[pixel * stride] = queued ? c.squares[padded(pixel)] : -1e-6f;
}

void itl_surfaces_from_depths(itl_surfaces *surfaces, float *image)
{
    const int32_t count = surfaces->imaging->level_count;
    float deepest[ISITL_MAX_LEVELS] = {0};
    for (int32_t i = 0; i < ITL_PIXELS * count; i++) {
        image[i] = ITL_MAX(image[i], 0);
        deepest[i % count] = ITL_MAX(deepest[i % count], image[i]);
    }
    int32_t melted = 0, crossed = 0;
    for (float *pixel = image; pixel < image + (size_t)ITL_PIXELS * count; pixel += count) {
        const bool moved = pool_adjacent_violators(pixel, count);
        melted += pixel[0] > faint * deepest[0];
        crossed += moved && pixel[0] > faint * deepest[0];
    }
    surfaces->image = image;
    surfaces->penetration = melted ? (double)crossed / melted : 0;
    surfaces->reached = 0;
    for (int32_t level = 0; level < count; level++) {
        square_and_continue(image + level, count);
        surfaces->reached += deepest[level] > 0;
    }

    const itl_extent inner = itl_surfaces_extent(surfaces, ITL_MAX(surfaces->reached - 1, 0));
    const itl_extent outer = itl_surfaces_extent(surfaces, 0);
    surfaces->basis =
        (itl_ray_basis){.semi_axes[2] = fmax(deepest[0], 1e-9), .peak = NAN, .keyhole_depth = NAN};
    for (int axis = 0; axis < 2; axis++) {
        surfaces->basis.centre[axis] = (inner.low[axis] + inner.high[axis]) / 2;
        surfaces->basis.semi_axes[axis] = fmax((outer.high[axis] - outer.low[axis]) / 2, 1e-9);
    }
}

static double top_of(const double *values, int32_t count)
{
    int32_t best = 0;
    for (int32_t i = 1; i < count; i++)
        best = values[i] > values[best] ? i : best;
    if (best == 0 || best == count - 1 || !isfinite(values[best - 1] + values[best + 1]))
        return values[best];
    return itl_parabola_top(values[best - 1], values[best], values[best + 1]);
}

/* How many pixels the rim lies from the image's centre, on one side of one axis. */
static double rim(const float *squares, size_t stride, int axis, int sign)
{
    const ptrdiff_t along = (ptrdiff_t)stride * (axis ? 1 : ITL_SIDE) * sign;
    const ptrdiff_t across = (ptrdiff_t)stride * (axis ? ITL_SIDE : 1);
    double reach[ITL_SIDE];
    for (int32_t line = 0; line < ITL_SIDE; line++) {
        const float *start = squares + line * across - (sign < 0 ? (ITL_SIDE - 1) * along : 0);
        int32_t i = ITL_SIDE - 1;
        while (i >= 0 && start[i * along] <= 0)
            i--;
        reach[line] = i < 0 ? -INFINITY : i - (ITL_SIDE - 1) / 2.0;
        if (i >= 0 && i < ITL_SIDE - 1)
            reach[line] += start[i * along] / (start[i * along] - start[(i + 1) * along]);
    }
    return top_of(reach, ITL_SIDE);
}

itl_extent itl_depth_extent(const itl_surfaces *surfaces, int32_t level)
{
    const size_t stride = surfaces->imaging->level_count;
    const float *squares = surfaces->image + level;
    itl_extent extent = {0};
    double rows[ITL_SIDE], row[ITL_SIDE];
    for (size_t i = 0; i < ITL_SIDE; i++) {
        for (size_t j = 0; j < ITL_SIDE; j++)
            row[j] = ITL_MAX(squares[(i * ITL_SIDE + j) * stride], 0);
        rows[i] = top_of(row, ITL_SIDE);
    }
    if (top_of(rows, ITL_SIDE) <= 0)
        return extent;
    extent.low[2] = -sqrt(top_of(rows, ITL_SIDE));
    const double middle = (ITL_SIDE - 1) / 2.0;
    for (int axis = 0; axis < 2; axis++) {
        const itl_window *window = &surfaces->imaging->window;
        extent.low[axis] = itl_window_place(window, axis, middle - rim(squares, stride, axis, -1));
        extent.high[axis] = itl_window_place(window, axis, middle + rim(squares, stride, axis, 1));
    }
    extent.width = extent.high[1] - extent.low[1];
    return extent;
}
