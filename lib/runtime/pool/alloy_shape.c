#include "runtime/pool/alloy_shape.h"

enum {
    CHANNELS = ITL_ALLOY_LEVELS + 1,
    HALF = ITL_SIDE / 2
};

/* In radii of the spot. The modes hold a height over the top of the pool plus the first, and a
 * depression over the keyhole's depth plus the second. */
static const double height_unit = 0.15, depression_unit = 0.1;

static const double largest_refit = 2; /* of an axis, to draw the pool at its predicted size */

/* The cosine and the sine of each row's or column's angle, by a recurrence. */
typedef struct {
    double cosines[ITL_SIDE], sines[ITL_SIDE];
} angles;

static void find_angles(angles *a)
{
    const double cosine = cos(ITL_PI / (ITL_SIDE - 1)), sine = sin(ITL_PI / (ITL_SIDE - 1));
    a->cosines[0] = 1;
    a->sines[0] = 0;
    for (int i = 1; i < ITL_SIDE; i++) {
        a->cosines[i] = a->cosines[i - 1] * cosine - a->sines[i - 1] * sine;
        a->sines[i] = a->sines[i - 1] * cosine + a->cosines[i - 1] * sine;
    }
}

static void point_at(const itl_surfaces *surfaces, const angles *a, int32_t level, int row,
                     int column, double point[3])
{
    const double direction[3] = {a->cosines[row], a->sines[row] * a->cosines[column],
                                 -a->sines[row] * a->sines[column]};
    itl_ray_point(surfaces, level, row * ITL_SIDE + column, direction, point);
}

/* The top of the parabola through three samples, of which the middle is the largest. */
static double refined_largest(const double *values, int count)
{
    int best = 0;
    for (int i = 1; i < count; i++)
        best = values[i] > values[best] ? i : best;
    if (best == 0 || best == count - 1)
        return values[best];
    const double bend = 2 * values[best] - values[best - 1] - values[best + 1];
    return values[best] + itl_square(values[best + 1] - values[best - 1]) / (8 * bend + 1e-30);
}

/* Where a level's outline passes through the plate's surface between two points, along `axis`. */
static double at_surface(const double above[3], const double below[3], int axis)
{
    return above[axis] + (below[axis] - above[axis]) * above[2] / (above[2] - below[2]);
}

/* The level's section along the middle, as [ITL_SIDE] points. Returns its depth. */
static double trace_keel(const itl_surfaces *surfaces, const angles *a, int32_t level,
                         double keel[][3])
{
    double depths[ITL_SIDE];
    for (int row = 0; row < ITL_SIDE; row++) {
        point_at(surfaces, a, level, row, HALF - 1, keel[row]);
        depths[row] = -keel[row][2];
    }
    return refined_largest(depths, ITL_SIDE);
}

static double length_in_plate(double keel[][3])
{
    double front = -INFINITY, rear = INFINITY;
    for (int row = 0; row < ITL_SIDE; row++)
        for (int side = -1; keel[row][2] < 0 && side <= 1; side += 2) {
            const double *next = keel[(int)itl_clamp(row + side, 0, ITL_SIDE - 1)];
            const double x = next[2] < 0 ? keel[row][0] : at_surface(next, keel[row], 0);
            front = ITL_MAX(front, ITL_MAX(x, keel[row][0]));
            rear = ITL_MIN(rear, ITL_MIN(x, keel[row][0]));
        }
    return ITL_MAX(front - rear, 0);
}

static double width_at_surface(const itl_surfaces *surfaces, const angles *a, int32_t level,
                               double keel[][3])
{
    double half_widths[ITL_SIDE] = {0};
    /* Each row crosses the surface near the column where the last did. */
    int column = HALF - 1;
    for (int row = 0; row < ITL_SIDE; row++) {
        if (keel[row][2] >= 0)
            continue;
        double above[3], below[3];
        point_at(surfaces, a, level, row, column, below);
        while (below[2] >= 0 && column < HALF - 1)
            point_at(surfaces, a, level, row, ++column, below);
        point_at(surfaces, a, level, row, column - 1, above);
        while (above[2] < 0 && column > 1) {
            memcpy(below, above, sizeof below);
            point_at(surfaces, a, level, row, --column - 1, above);
        }
        half_widths[row] = above[2] < 0 ? above[1] : at_surface(above, below, 1);
    }
    return 2 * refined_largest(half_widths, ITL_SIDE);
}

void itl_symmetric_sizes(const itl_surfaces *surfaces, int32_t level, double sizes[3])
{
    sizes[0] = sizes[1] = sizes[2] = 0;
    if (level >= surfaces->reached)
        return;
    angles a;
    double keel[ITL_SIDE][3];
    find_angles(&a);
    sizes[ISITL_DEPTH] = fmax(trace_keel(surfaces, &a, level, keel), 0);
    sizes[ISITL_LENGTH] = length_in_plate(keel);
    sizes[ISITL_WIDTH] = width_at_surface(surfaces, &a, level, keel);
}

static void stretch_length(itl_surfaces *surfaces, double factor)
{
    surfaces->basis.centre[0] *= factor;
    surfaces->basis.semi_axes[0] *= factor;
    surfaces->basis.front *= factor;
    surfaces->warp.nose *= factor;
}

static double refit(double wanted, double drawn)
{
    return drawn > 0 ? itl_clamp(wanted / drawn, 1 / largest_refit, largest_refit) : 1;
}

/* The images are less accurate than the sizes, so the ray basis is adjusted until they agree. The
 * depth goes first, since it moves the place where the pool meets the plate's surface. */
static void match_sizes(itl_surfaces *surfaces, const double sizes[3])
{
    itl_ray_basis *basis = &surfaces->basis;
    const double top = basis->centre[2];
    angles a;
    double keel[ITL_SIDE][3];
    find_angles(&a);
    const double factor =
        refit(top + sizes[ISITL_DEPTH], top + trace_keel(surfaces, &a, ITL_ALLOY_MELT_LEVEL, keel));
    basis->semi_axes[2] *= factor;
    for (int row = 0; row < ITL_SIDE; row++)
        keel[row][2] = top + (keel[row][2] - top) * factor;
    basis->semi_axes[1] *=
        refit(sizes[ISITL_WIDTH], width_at_surface(surfaces, &a, ITL_ALLOY_MELT_LEVEL, keel));
    stretch_length(surfaces, refit(sizes[ISITL_LENGTH], length_in_plate(keel)));
}

/* The coldest level appears a little before the solidus does, and grows from nothing in the same
 * way. Below that the semi-axes stay tiny, since queries divide by them. */
static void outline(itl_surfaces *surfaces, const itl_alloy_pool *pool, const double *outputs,
                    const float *image)
{
    const double *levels = surfaces->imaging->levels;
    const double heating = fmax(pool->heating * (levels[ITL_ALLOY_MELT_LEVEL] - pool->preheat) /
                                    (levels[0] - pool->preheat),
                                1 + 1e-4);
    const double scale = pool->radius * itl_onset_share(heating);
    const double nose = scale * exp(outputs[ITL_SHAPE_NOSE]);
    const double tail = fmax(scale * exp(outputs[ITL_SHAPE_TAIL]), nose);
    const double centre = pool->radius * outputs[ITL_SHAPE_CENTRE];
    const double top = scale * fmax(outputs[ITL_SHAPE_TOP], 0);
    const double depth = pool->thermal_length * (heating - 1) * exp(outputs[ITL_SHAPE_DEPTH]);
    const itl_ray_basis basis = {
        .centre = {centre, 0, top},
        .semi_axes = {(nose + tail) / 2,
                      scale * exp(outputs[ITL_SHAPE_HALF_WIDTH]) * pool->stretch[ISITL_WIDTH],
                      top + depth * pool->stretch[ISITL_DEPTH]},
        .front = centre + nose,
        .peak = pool->peak,
        .keyhole_depth = pool->sizes[ISITL_KEYHOLE]};
    itl_surfaces_from_rays(surfaces, &basis, image);
    surfaces->warp = (itl_warp){nose, tail / nose - 1};
    stretch_length(surfaces, pool->stretch[ISITL_LENGTH]);
}

/* In place. The half image lies at the start, so the last row moves first. */
static void mirror(float *image)
{
    float (*pixels)[CHANNELS] = (float (*)[CHANNELS])image;
    for (size_t row = ITL_SIDE; row-- > 0;)
        for (size_t column = 0; column < HALF; column++) {
            const float *source = pixels[row * HALF + column];
            memcpy(pixels[(row + 1) * ITL_SIDE - 1 - column], source, sizeof *pixels);
            memmove(pixels[row * ITL_SIDE + column], source, sizeof *pixels);
        }
}

/* Turns the last channel into what the query reads. The border stands for all the plate beyond it,
 * so it is never sunk. */
static void draw_free_surface(const itl_ray_basis *basis, double radius, float *image)
{
    float (*pixels)[ITL_SIDE][CHANNELS] = (float (*)[ITL_SIDE][CHANNELS])image;
    double depressions[ITL_SIDE];
    for (int row = 0; row < ITL_SIDE; row++) /* midway between the middle columns, by the cubic */
        depressions[row] = (pixels[row][HALF - 2][ITL_ALLOY_LEVELS] -
                            9 * pixels[row][HALF - 1][ITL_ALLOY_LEVELS]) /
                           8;
    const double keyhole = basis->keyhole_depth, unit = keyhole + depression_unit * radius;
    const double deepest = fmax(refined_largest(depressions, ITL_SIDE), 1e-9);
    const float top = (float)(basis->centre[2] / basis->semi_axes[2]);
    const float up = (float)((basis->centre[2] + height_unit * radius) / basis->semi_axes[2]);
    const float down =
        (float)(fmin(keyhole / deepest, 2 * largest_refit * unit) / basis->semi_axes[2]);
    for (int row = 0; row < ITL_SIDE; row++)
        for (int column = 0; column < HALF; column++) {
            const bool border = row == 0 || row == ITL_SIDE - 1 || column == 0;
            const float height = pixels[row][column][ITL_ALLOY_LEVELS];
            pixels[row][column][ITL_ALLOY_LEVELS] =
                pixels[row][ITL_SIDE - 1 - column][ITL_ALLOY_LEVELS] =
                    top - height * (height > 0 ? up
                                    : border   ? 0
                                               : down);
        }
}

void itl_surfaces_from_alloy(itl_surfaces *surfaces, const isitl_model *model,
                             const itl_alloy_pool *pool, const itl_plan *plan)
{
    double outputs[ITL_SHAPE_OUTPUTS];
    itl_alloy_shape(model->any_alloy, pool, outputs);
    float amplitudes[1 + ITL_SHAPE_MODES] = {1}, *image = plan->tensors[0];
    for (int mode = 0; mode < ITL_SHAPE_MODES; mode++)
        amplitudes[1 + mode] = (float)outputs[ITL_SHAPE_AMPLITUDES + mode];
    plan->backend.matmul(&(isitl_matmul){.m = 1,
                                         .n = ITL_HALF_IMAGE,
                                         .k = 1 + ITL_SHAPE_MODES,
                                         .a = amplitudes,
                                         .b = model->shape_modes,
                                         .c = image});
    mirror(image);
    outline(surfaces, pool, outputs, image);
    if (surfaces->reached > ITL_ALLOY_MELT_LEVEL)
        match_sizes(surfaces, pool->sizes);
    draw_free_surface(&surfaces->basis, pool->radius, image);
}
