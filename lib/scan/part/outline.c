#include "scan/part/outline.h"

#include "scan/hatched_area.h"

/* In spots: the width of a track on its own, and the widest spacing at which tracks still fuse. */
static constexpr double lone_width = 1.5;
static constexpr double widest_fused = 3;

static size_t pixel_count(const itl_outline_level *level)
{
    return (size_t)level->counts[0] * (size_t)level->counts[1];
}

isitl_status itl_outline_init(itl_part_outline *o, const int32_t counts[2], double cell,
                              double plate_z, double thickness, itl_arena *arena,
                              isitl_error *error)
{
    for (int32_t i = 0; i < o->level_count; i++) {
        itl_outline_level *level = &o->levels[i];
        const int32_t factor = 1 << (o->level_count - 1 - i);
        *level = (itl_outline_level){cell / factor, {counts[0] * factor, counts[1] * factor}};
        level->stride = (size_t)level->counts[0] + 2 * (size_t)ITL_WINDOW;
        level->size = level->stride * ((size_t)level->counts[1] + 2 * (size_t)ITL_WINDOW);
        const double reach = 3 * itl_widest_in_pixels * level->pixel;
        level->kept = (size_t)itl_clamp(reach / thickness + 3, 4, ITL_KEPT_LAYERS);
        ITL_NEW(level->metal, level->kept * level->size, arena, error);
    }
    const size_t pixels = pixel_count(o->levels);
    for (int i = 0; i < ITL_COVERS; i++) {
        ITL_NEW(o->covers[i], pixels, arena, error);
        for (size_t k = 0; k < pixels; k++)
            o->covers[i][k] = 1; /* the plate */
    }
    ITL_NEW(o->coarser, pixels / 4 + 1, arena, error);
    o->heights[0] = plate_z;
    return ISITL_OK;
}

/* A track is as wide as its spacing from the one before or after it, so that a hatch is solid. */
static double track_width(const itl_segment *segments, size_t count, size_t index, double hatch)
{
    const itl_segment *s = &segments[index];
    const double spot = 4 * sqrt(s->variance);
    double spacing = hatch > 0 ? hatch : INFINITY, own = INFINITY;
    for (size_t other = index ? index - 1 : 1; other < ITL_MIN(index + 2, count); other += 2) {
        const double gap = itl_track_spacing(s, &segments[other]);
        own = gap > spot / 10 ? fmin(own, gap) : own;
    }
    spacing = own <= widest_fused * spot ? own : spacing;
    return spacing <= widest_fused * spot ? fmax(spacing, spot) : lone_width * spot;
}

/* The share of a pixel that lies within `half` of a line, from which it is `offset`, in pixels. */
static float overlap(float offset, float half)
{
    const float low = ITL_MAX(offset - 0.5f, -half), high = ITL_MIN(offset + 0.5f, half);
    return ITL_MAX(high - low, 0.0f);
}

/* Narrows `ends` to the x at which |slope x + offset| is under `limit`. */
static void clip(double slope, double offset, double limit, double ends[2])
{
    if (fabs(slope) < 1e-9)
        return;
    const double middle = -offset / slope, half = limit / fabs(slope);
    ends[0] = fmax(ends[0], middle - half);
    ends[1] = fmin(ends[1], middle + half);
}

/* Adds a rectangle with smooth edges, so that abutting tracks sum to one. Lengths are in pixels. */
static void draw_track(itl_part_outline *o, const itl_segment *s, double width)
{
    const itl_outline_level *level = o->levels;
    const double speed = itl_segment_speed(s), spot = 4 * sqrt(s->variance);
    const double d[] = {speed > 0 ? s->velocity[0] / speed : 1,
                        speed > 0 ? s->velocity[1] / speed : 0};
    const double length = speed * (s->end - s->start) + fmin(width, lone_width * spot);
    const double along = length / 2 / level->pixel, across = width / 2 / level->pixel;
    double centre[2];
    itl_segment_place(s, (s->start + s->end) / 2, centre);
    for (int axis = 0; axis < 2; axis++)
        centre[axis] = (centre[axis] - o->origin[axis]) / level->pixel - 0.5;
    const double reach = fabs(d[1]) * along + fabs(d[0]) * across + 1;
    const int32_t last = (int32_t)itl_clamp(centre[1] + reach, 0, level->counts[1] - 1);
    for (int32_t row = (int32_t)itl_clamp(centre[1] - reach, 0, last); row <= last; row++) {
        const double y = row - centre[1];
        double ends[] = {-centre[0], level->counts[0] - 1 - centre[0]};
        clip(d[0], y * d[1], along + 0.5, ends);
        clip(-d[1], y * d[0], across + 0.5, ends);
        if (ends[0] > ends[1])
            continue;
        float *pixels = o->covers[0] + (size_t)row * (size_t)level->counts[0];
        for (int32_t i = (int32_t)(centre[0] + ends[0]); i <= (int32_t)(centre[0] + ends[1]); i++) {
            const double x = i - centre[0];
            pixels[i] += overlap((float)(x * d[0] + y * d[1]), (float)along) *
                         overlap((float)(y * d[0] - x * d[1]), (float)across);
        }
    }
}

/* `coarse` may be `fine`. */
static void halve(const float *fine, const itl_outline_level *level, float *coarse)
{
    const size_t columns = (size_t)level->counts[0];
    for (size_t row = 0; row < (size_t)level->counts[1]; row++) {
        const float *lower = fine + 4 * row * columns, *upper = lower + 2 * columns;
        for (size_t i = 0; i < columns; i++)
            *coarse++ = (lower[2 * i] + lower[2 * i + 1] + upper[2 * i] + upper[2 * i + 1]) / 4;
    }
}

static void pile_up(const itl_outline_level *level, size_t top, const float *cover, float thickness)
{
    const float *below = itl_outline_metal(level, top - 1);
    float *metal = itl_outline_metal(level, top);
    const size_t columns = (size_t)level->counts[0];
    for (size_t row = 0; row < (size_t)level->counts[1]; row++, cover += columns)
        for (size_t i = 0, at = row * level->stride; i < columns; i++, at++)
            metal[at] = below[at] + thickness * cover[i];
}

void itl_outline_add(itl_part_outline *o, const itl_segment *segments, size_t count, double hatch,
                     double z)
{
    const size_t pixels = pixel_count(o->levels);
    float *cover = o->covers[ITL_COVERS - 1];
    for (int i = ITL_COVERS - 1; i > 0; i--)
        o->covers[i] = o->covers[i - 1];
    o->covers[0] = memset(cover, 0, pixels * sizeof *cover);
    for (size_t i = 0; i < count; i++)
        if (segments[i].power > 0)
            draw_track(o, &segments[i], track_width(segments, count, i, hatch));
    for (size_t i = 0; i < pixels; i++)
        cover[i] = ITL_MIN(cover[i], 1.0f);

    const float thickness = (float)(z - itl_outline_height(o, o->top));
    o->heights[++o->top % ITL_KEPT_LAYERS] = z;
    for (int32_t i = 0; i < o->level_count; i++) {
        if (i) {
            halve(cover, &o->levels[i], o->coarser);
            cover = o->coarser;
        }
        pile_up(&o->levels[i], o->top, cover, thickness);
    }
}
