#include "monitoring/training/examples.h"

#include "monitoring/training/distortion.h"

enum {
    CANVAS = 3 * ITL_MAX_WINDOW / 2, /* holds a window at any heading */
    NORMALS = 4 * CANVAS * CANVAS
};

static const double paper_speckle = 0.05, paper_boundary_weight = 4; /* Eq. 10 and 11 */
static const float keyhole_weight = 2;

/* Standard deviations of a beam's place that is found from the frame, along and across the scan. */
static const double beam_errors[2] = {14e-6, 4e-6};

isitl_status itl_depth_examples_init(itl_depth_examples *examples, itl_arena *arena,
                                     isitl_error *error)
{
    itl_random random = itl_random_stream(0, 0, 0);
    examples->kernels = itl_pixel_kernels_of(arena->context);
    ITL_NEW(examples->normals, NORMALS, arena, error);
    for (int32_t i = 0; i < NORMALS; i++)
        examples->normals[i] = (float)itl_random_normal(&random);
    return ISITL_OK;
}

/* Sensor noise, and then a sensor's range. Below `low` it reads `floor`. */
static void sense(const itl_depth_examples *e, itl_random *random, double speckle,
                  const float range[3], size_t count, float *restrict pixels)
{
    const float *normals = e->normals + itl_random_bits(random) % (NORMALS - count);
    const float noise = (float)speckle, floor = range[0], low = range[1], high = range[2];
    for (size_t i = 0; i < count; i++) {
        const float value = pixels[i] * (1 + noise * normals[i]),
                    capped = value < high ? value : high;
        pixels[i] = value > low ? capped : floor;
    }
}

static void draw_range(const itl_depth_examples *e, itl_random *random, float range[3])
{
    const double melting = e->set->optics.melting;
    const bool any = e->architecture == ISITL_ARCHITECTURE_COMPACT;
    const double low = e->camera.detection_limit ? e->camera.detection_limit
                       : any && itl_chance(random, 0.3)
                           ? melting * itl_random_between(random, 0.3, 0.85)
                           : 0;
    const double high = e->camera.saturation ? e->camera.saturation
                        : any && itl_chance(random, 0.6)
                            ? melting * itl_random_between(random, 1.45, 2.2)
                            : INFINITY;
    range[0] = itl_chance(random, 0.5) ? 0 : (float)low;
    range[1] = (float)low;
    range[2] = (float)high;
}

/* Some dead pixels, or a patch behind a plume. */
static void hide(itl_random *random, int32_t side, float *pixels)
{
    if (itl_chance(random, 0.5)) {
        for (int32_t left = (int32_t)(itl_random_between(random, 0, 0.04) * side * side); left > 0;
             left--)
            pixels[itl_random_bits(random) % ITL_MAX((size_t)side * side, 1)] = NAN;
        return;
    }
    int32_t first[2], end[2];
    for (int axis = 0; axis < 2; axis++) {
        first[axis] = (int32_t)(itl_random_between(random, 0.15, 0.65) * side);
        end[axis] = first[axis] + 1 + (int32_t)(itl_random_between(random, 0, 0.22) * side);
    }
    for (int32_t y = first[1]; y < end[1]; y++)
        for (int32_t x = first[0]; x < end[0]; x++)
            pixels[y * side + x] = NAN;
}

/* The means of squares of `bin` pixels, in place. */
static void shrink(int32_t side, int32_t bin, float *pixels)
{
    float sums[CANVAS];
    for (size_t row = 0; bin > 1 && row < (size_t)side; row++) {
        memset(sums, 0, sizeof sums);
        for (size_t k = 0; k < (size_t)bin; k++)
            itl_add_binned(pixels + (row * bin + k) * side * bin, bin, side, sums);
        memcpy(pixels + row * side, sums, side * sizeof(float));
    }
}

static void resample_by_camera(const itl_depth_examples *e, itl_random *random, double ratio,
                               const float range[3], float *window)
{
    const int32_t side = e->set->optics.side;
    /* Large pixels gather light over their area, but other software may have only sampled them. */
    const int32_t bin = itl_chance(random, 0.75) ? (int32_t)ratio : 1;
    const int32_t count = (int32_t)fmax(side * itl_random_between(random, 1, 1.3) / ratio, 4);
    const double heading = itl_chance(random, 0.15) ? 0 : itl_random_between(random, 0, 2 * ITL_PI);
    const double middle = (side - 1) / 2.0, centre = (count - 1) / 2.0;
    float canvas[CANVAS * CANVAS];
    itl_affine map =
        itl_affine_about((double[]){middle, middle}, -heading, ratio / bin, count * bin);
    e->kernels->warp(&(itl_image){window, side, side, side}, &map, count * bin, count * bin,
                     canvas);
    shrink(count, bin, canvas);
    sense(e, random, itl_random_between(random, 0, 0.08), range, (size_t)count * count, canvas);
    const bool hidden = itl_chance(random, 0.15);
    if (hidden)
        hide(random, count, canvas);

    /* The beam's place and heading are never known exactly. */
    const float *slips = e->normals + itl_random_bits(random) % (NORMALS - 3);
    map = itl_affine_about(
        (double[]){centre + 0.1 * slips[0] / ratio, centre + 0.1 * slips[1] / ratio},
        heading + 0.01 * slips[2], 1 / ratio, side);
    e->kernels->warp(&(itl_image){canvas, count, count, count}, &map, side, side, window);
    if (hidden)
        itl_fill_hidden(side, window);
}

/* A window of temperatures as one sensor, drawn at random, would give it back. */
static void imitate_sensor(const itl_depth_examples *e, itl_random *random, float *window)
{
    const itl_optics *optics = &e->set->optics;
    const bool compact = e->architecture == ISITL_ARCHITECTURE_COMPACT;
    float range[3];
    draw_range(e, random, range);
    if (e->camera.pixel_size)
        resample_by_camera(
            e, random, itl_clamp(e->camera.pixel_size / optics->pixel_size, 1, optics->side / 4.0),
            range, window);
    else if (compact && itl_chance(random, 0.85))
        resample_by_camera(e, random,
                           itl_chance(random, 0.65)
                               ? itl_random_between(random, 1, 1.3)
                               : 1.3 * pow(optics->side / 19.0, itl_random_between(random, 0, 1)),
                           range, window);
    else
        sense(e, random, compact ? itl_random_between(random, 0, 0.08) : paper_speckle, range,
              itl_window_size(optics), window);
}

/* One of a square's symmetries: where pixel (x, y) comes from. */
typedef struct {
    ptrdiff_t origin, across, down;
} symmetry;

static symmetry turned(ptrdiff_t side, int quarters)
{
    const symmetry turns[4] = {{0, 1, side},
                               {side - 1, side, -1},
                               {side * side - 1, -1, -side},
                               {side * (side - 1), -side, 1}};
    return turns[quarters];
}

static void gather(const float *source, symmetry from, ptrdiff_t side, float *restrict target)
{
    for (ptrdiff_t y = 0; y < side; y++) {
        const float *row = source + from.origin + y * from.down;
        if (from.across == 1)
            memcpy(target + y * side, row, side * sizeof(float));
        else
            for (ptrdiff_t x = 0; x < side; x++)
                target[y * side + x] = row[x * from.across];
    }
}

/* The paper's five copies of a frame: four turns by a right angle, and one with speckle. */
static void paper_example(const itl_depth_examples *e, const float *window, const float *maps,
                          itl_random *random, const itl_example *example)
{
    const int32_t side = e->set->optics.side;
    const size_t size = itl_window_size(&e->set->optics);
    const int copy = (int)(itl_random_bits(random) % 5);
    gather(window, turned(side, copy % 4), side, example->input);
    if (copy == 4 || e->camera.pixel_size || e->camera.detection_limit || e->camera.saturation)
        imitate_sensor(e, random, example->input);
    gather(maps + e->map * size, turned(side, copy % 4), side, example->target);
    for (size_t i = 0; i < size; i++) {
        const float depth = example->target[i];
        example->weight[i] = depth > 0 ? 1 : depth == 0 ? (float)paper_boundary_weight : 0;
        example->target[i] = depth > 0 ? depth / (float)e->depth_scale : 0;
    }
}

/* One row of a window or a map, as it is placed. Within `margin` pixels of a side, which the camera
 * does not see, the last value that it sees goes on. */
static void place_row(const float *source, int32_t side, const itl_placement *p, int32_t margin,
                      int32_t y, float *restrict row)
{
    const int32_t seen = (int32_t)itl_clamp(y, margin, side - 1 - margin);
    const int32_t moved = (int32_t)itl_clamp(seen - p->shift[1], 0, side - 1);
    source += (size_t)side * (p->mirrored ? side - 1 - moved : moved);
    const int32_t first = ITL_MAX(margin, p->shift[0]), end = side + ITL_MIN(-margin, p->shift[0]);
    memcpy(row + first, source + first - p->shift[0], (end - first) * sizeof(float));
    for (int32_t x = 0; x < first; x++)
        row[x] = row[first];
    for (int32_t x = end; x < side; x++)
        row[x] = row[end - 1];
}

/* The source itself, or a magnified copy in `buffer`. */
static const float *magnified(const itl_depth_examples *e, const itl_placement *p,
                              const float *source, float *buffer)
{
    if (p->magnification == 1)
        return source;
    const int32_t side = e->set->optics.side;
    const double middle = (side - 1) / 2.0;
    const itl_affine map =
        itl_affine_about((double[]){middle, middle}, 0, 1 / p->magnification, side);
    e->kernels->warp(&(itl_image){source, side, side, side}, &map, side, side, buffer);
    return buffer;
}

/* The predictor turns every frame to one heading, so the only symmetry left is the mirror. */
itl_placement itl_draw_window(const itl_depth_examples *e, int32_t frame, itl_random *random,
                              float *window)
{
    const itl_optics *optics = &e->set->optics;
    const int32_t side = optics->side;
    const bool compact = e->architecture == ISITL_ARCHITECTURE_COMPACT;
    const bool distorted = itl_chance(random, e->distortion);
    itl_placement placement = {itl_chance(random, 0.5), distorted, 1};
    /* A magnified pool is that of another alloy, under another beam. */
    if (distorted && itl_chance(random, e->distortion))
        placement.magnification = exp(itl_random_between(random, -0.22, 0.25));
    if (distorted && itl_chance(random, 0.4))
        for (int axis = 0; axis < 2; axis++)
            placement.shift[axis] = (int32_t)lround(itl_clamp(
                beam_errors[axis] * itl_random_normal(random) / optics->pixel_size, -6, 6));
    const int32_t margin = itl_chance(random, 0.6 * e->distortion)
                               ? (int32_t)(itl_random_between(random, 0.04, 0.17) * side)
                               : 0;
    float buffer[ITL_MAX_WINDOW * ITL_MAX_WINDOW];
    const float *source =
        magnified(e, &placement, e->set->windows + frame * itl_window_size(optics), buffer);
    for (int32_t y = 0; y < side; y++)
        place_row(source, side, &placement, margin, y, window + (size_t)y * side);
    if (distorted)
        itl_distort(optics, random, window);
    if (itl_chance(random, compact ? 0.55 : 0.2))
        imitate_sensor(e, random, window);
    return placement;
}

static void compact_example(const itl_depth_examples *e, int32_t frame, itl_random *random,
                            const itl_example *example)
{
    const int32_t side = e->set->optics.side;
    const size_t size = itl_window_size(&e->set->optics);
    const itl_placement placement = itl_draw_window(e, frame, random, example->input);
    const float scale = (float)(placement.magnification / e->depth_scale);
    float buffers[ITL_MAPS][ITL_MAX_WINDOW * ITL_MAX_WINDOW];
    const float *maps[ITL_MAPS];
    for (size_t map = 0; map < ITL_MAPS; map++)
        maps[map] = magnified(e, &placement, e->set->maps + (ITL_MAPS * (size_t)frame + map) * size,
                              buffers[map]);
    /* The less that a frame tells, the more its error is in proportion to its depth. The deepest
     * pools would then be all that is learned. */
    const float emphasis =
        powf(0.3f / (0.08f + scale * e->set->deepest[frame]), (float)e->distortion);
    for (int32_t y = 0; y < side; y++) {
        float rows[ITL_MAPS][ITL_MAX_WINDOW];
        for (size_t map = 0; map < ITL_MAPS; map++)
            place_row(maps[map], side, &placement, 0, y, rows[map]);
        float *restrict target = example->target + (size_t)2 * y * side;
        float *restrict weight = example->weight + (size_t)2 * y * side;
        for (ptrdiff_t x = 0; x < side; x++) {
            const float depths[2] = {rows[0][x] * scale, rows[1][x] * scale};
            target[2 * x] = depths[0] > 0 ? depths[0] : 0;
            target[2 * x + 1] = depths[1] > 0 ? depths[1] : 0;
            weight[2 * x] = isnan(depths[0]) ? 0.0f : emphasis;
            weight[2 * x + 1] = isnan(depths[1]) ? 0.0f : emphasis * keyhole_weight;
        }
    }
}

void itl_depth_example(const void *examples, int32_t index, itl_random *random,
                       const itl_example *example)
{
    const itl_depth_examples *e = examples;
    const size_t start = e->rows[index] * itl_window_size(&e->set->optics);
    if (e->architecture == ISITL_ARCHITECTURE_PAPER)
        paper_example(e, e->set->windows + start, e->set->maps + ITL_MAPS * start, random, example);
    else
        compact_example(e, e->rows[index], random, example);
    itl_window_to_input(e->kernels, &e->set->optics, example->input, example->input);
}
