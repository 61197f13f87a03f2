#include "scan/hatched_area.h"

/* Tracks that are farther apart are separate walls, unless the spot is a tenth of that or more. */
static constexpr double widest_hatch = 1e-3;

double itl_track_spacing(const itl_segment *a, const itl_segment *b)
{
    const double *u = a->velocity, *v = b->velocity, speed = itl_segment_speed(a);
    if (!(fabs(u[0] * v[1] - u[1] * v[0]) < 0.02 * speed * itl_segment_speed(b)))
        return NAN;
    double end[2];
    itl_segment_place(a, a->end, end);
    return fabs(u[0] * (b->from[1] - end[1]) - u[1] * (b->from[0] - end[0])) / speed;
}

isitl_status itl_find_hatch(const itl_segment *segments, size_t count, double *hatch,
                            itl_arena *arena, isitl_error *error)
{
    double *spacings;
    size_t found = 0;
    ITL_NEW(spacings, count, arena, error);
    for (size_t i = 1; i < count; i++) {
        /* A serpentine may have a marked link between its tracks. */
        const double next = itl_track_spacing(&segments[i - 1], &segments[i]);
        const double gap =
            isnan(next) && i > 1 ? itl_track_spacing(&segments[i - 2], &segments[i]) : next;
        const double spot = 4 * sqrt(segments[i].variance);
        if (gap > spot / 10 && gap <= fmax(widest_hatch, 10 * spot))
            spacings[found++] = gap;
    }
    *hatch = found ? itl_median(spacings, found) : 0;
    itl_release(arena, spacings);
    return ISITL_OK;
}

static void draw_centre_line(itl_layer_maps *f, const itl_segment *s)
{
    const double duration = s->end - s->start;
    const int64_t pieces = (int64_t)(2 * duration * itl_segment_speed(s) / f->cell) + 1;
    for (int64_t i = 0; i <= pieces; i++) {
        double place[2];
        itl_segment_place(s, s->start + duration * (double)i / (double)pieces, place);
        f->hatched[lround((place[1] - f->origin[1]) / f->cell) * f->counts[0] +
                   lround((place[0] - f->origin[0]) / f->cell)] = true;
    }
}

/* For each node, how many rows up and down are within `radius` of the nearest set node in its own
 * row, or -1. */
static void find_reaches(const bool *row, int32_t columns, double radius, int32_t *reaches)
{
    for (int32_t i = 0, distance = INT32_MAX / 2; i < columns; i++)
        reaches[i] = distance = row[i] ? 0 : distance + 1;
    for (int32_t i = columns - 1, distance = INT32_MAX / 2; i >= 0; i--) {
        distance = ITL_MIN(reaches[i], distance + 1);
        reaches[i] =
            distance <= radius ? (int32_t)sqrt(radius * radius - itl_square(distance)) : -1;
    }
}

/* Replaces the mask by the complement of its dilation with a disc. Twice is a closing. */
static void dilate_and_invert(bool *mask, const int32_t counts[2], double radius, int32_t *reaches)
{
    const size_t columns = (size_t)counts[0], nodes = columns * (size_t)counts[1];
    for (size_t start = 0; start < nodes; start += columns)
        find_reaches(mask + start, counts[0], radius, reaches + start);
    for (size_t i = columns; i < nodes; i++)
        reaches[i] = ITL_MAX(reaches[i], reaches[i - columns] - 1);
    for (size_t i = nodes - columns; i-- > 0;)
        reaches[i] = ITL_MAX(reaches[i], reaches[i + columns] - 1);
    for (size_t i = 0; i < nodes; i++)
        mask[i] = reaches[i] < 0;
}

isitl_status itl_mark_hatched_area(itl_layer_maps *f, const itl_segment *segments, size_t count,
                                   double hatch, isitl_error *error)
{
    int32_t *reaches;
    ITL_NEW(reaches, (size_t)f->counts[0] * (size_t)f->counts[1], &f->arena, error);
    for (size_t i = 0; i < count; i++)
        if (segments[i].power > 0)
            draw_centre_line(f, &segments[i]);
    for (int i = 0; i < 2; i++)
        dilate_and_invert(f->hatched, f->counts, hatch / f->cell, reaches);
    itl_release(&f->arena, reaches);
    return ISITL_OK;
}
