#include "scan/fusion.h"

#include "scan/hatched_area.h"
#include "scan/scan.h"

static constexpr double usual_most_nodes = 4e6;
static constexpr double most_nodes = 64e6;

/* In metres, on the odometer. It is more than a stroke is long. */
static constexpr double stroke_gap = 1e3;

static size_t node_count(const itl_layer_maps *f)
{
    return (size_t)f->counts[0] * (size_t)f->counts[1];
}

static isitl_status lay_out(itl_layer_maps *f, const itl_segment *segments, size_t count,
                            double hatch, isitl_error *error)
{
    double low[] = {INFINITY, INFINITY}, high[] = {-INFINITY, -INFINITY}, margin = 2 * hatch;
    for (const itl_segment *s = segments; s < segments + count; s++) {
        double end[2];
        itl_segment_place(s, s->end, end);
        margin = fmax(margin, 12 * sqrt(s->variance)); /* three spots */
        for (int axis = 0; axis < 2; axis++) {
            low[axis] = fmin(low[axis], fmin(s->from[axis], end[axis]));
            high[axis] = fmax(high[axis], fmax(s->from[axis], end[axis]));
        }
    }
    const double area = (high[0] - low[0] + 2 * margin) * (high[1] - low[1] + 2 * margin);
    if (isnan(f->cell))
        f->cell = ITL_USUAL_CELL * ceil(sqrt(area / usual_most_nodes) / ITL_USUAL_CELL);
    for (int axis = 0; axis < 2; axis++) {
        const double first = floor((low[axis] - margin) / f->cell) - 1;
        f->origin[axis] = first * f->cell;
        f->counts[axis] = (int32_t)(ceil((high[axis] + margin) / f->cell) - first) + 2;
    }
    if ((double)node_count(f) > most_nodes)
        return ITL_FAIL(
            error, ISITL_ERROR_DATA,
            "a map of %d by %d nodes is past the limit of %.0f million: enlarge the cell",
            f->counts[0], f->counts[1], most_nodes / 1e6);
    if (f->cell > hatch / 4 && hatch > 0)
        itl_note(f->arena.context, ISITL_NOTE_WARNING,
                 "the map's cell of %g um is coarse for a hatch of %.0f um, so what is unfused is "
                 "only sampled",
                 1e6 * f->cell, 1e6 * hatch);
    return ISITL_OK;
}

isitl_status itl_fusion_begin(itl_layer_maps *f, const itl_segment *segments, size_t count,
                              double hatch, isitl_error *error)
{
    ITL_TRY(lay_out(f, segments, count, hatch, error));
    const size_t nodes = node_count(f);
    for (int i = 0; i < ITL_LAYER_MAPS; i++)
        ITL_NEW(f->maps[i], nodes, &f->arena, error);
    ITL_NEW(f->visits, nodes, &f->arena, error);
    ITL_NEW(f->hatched, nodes, &f->arena, error);
    for (size_t i = 0; i < nodes; i++)
        f->maps[ISITL_LAYER_MAP_PREHEAT][i] = NAN;
    return itl_mark_hatched_area(f, segments, count, hatch, error);
}

static void melt_node(itl_layer_maps *f, size_t node, double depth, double visit,
                      const double *results)
{
    float *deepest = &f->maps[ISITL_LAYER_MAP_MELT_DEPTH][node];
    float *preheat = &f->maps[ISITL_LAYER_MAP_PREHEAT][node];
    *deepest = fmaxf(*deepest, (float)depth);
    *preheat = fmaxf(*preheat, (float)results[ISITL_STEP_RESULT_PREHEAT]);
    if (visit - f->visits[node] > 2 * results[ISITL_STEP_RESULT_WIDTH])
        f->maps[ISITL_LAYER_MAP_MELTINGS][node]++;
    f->visits[node] = visit;
}

void itl_fusion_sweep(itl_layer_maps *f, const itl_pass *pass,
                      const double results[ITL_STEP_RESULTS], const double span[2])
{
    const double half = results[ISITL_STEP_RESULT_WIDTH] / 2, *d = pass->direction;
    const double offset = results[ISITL_STEP_RESULT_OFFSET];
    const double from[] = {pass->vector.from[0] - offset * d[1] - f->origin[0],
                           pass->vector.from[1] + offset * d[0] - f->origin[1]};
    f->odometer += pass->stroke.length == 0 && span[0] == 0 ? stroke_gap : 0;
    if (!(half > 0))
        return;
    size_t low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        const double a = from[axis] + span[0] * d[axis], b = from[axis] + span[1] * d[axis];
        low[axis] = (size_t)itl_clamp((fmin(a, b) - half) / f->cell, 0, f->counts[axis] - 1);
        high[axis] = (size_t)itl_clamp((fmax(a, b) + half) / f->cell, 0, f->counts[axis] - 1);
    }
    for (size_t row = low[1]; row <= high[1]; row++)
        for (size_t column = low[0]; column <= high[0]; column++) {
            const double x = (double)column * f->cell - from[0],
                         y = (double)row * f->cell - from[1];
            /* A node belongs to the nearest point of the vector, which rounds the track's ends. */
            const double along = itl_clamp(x * d[0] + y * d[1], 0, pass->length);
            const double inside =
                1 - (itl_square(x - along * d[0]) + itl_square(y - along * d[1])) / (half * half);
            if (inside > 0 && along >= span[0] - ITL_SAME_PLACE &&
                along <= span[1] + ITL_SAME_PLACE)
                melt_node(f, row * (size_t)f->counts[0] + column,
                          results[ISITL_STEP_RESULT_DEPTH] * sqrt(inside),
                          f->odometer + pass->stroke.length + along, results);
        }
}

void itl_fusion_finish(itl_layer_maps *f, double thickness, double powder, double *totals)
{
    const double needed = thickness > powder ? thickness - powder : 0;
    double hatched = 0, unmelted = 0, unfused = 0, worst = 0;
    for (size_t node = 0; node < node_count(f); node++) {
        const double depth = f->maps[ISITL_LAYER_MAP_MELT_DEPTH][node];
        const double share = depth == 0 ? 1 : depth < needed ? (needed - depth) / thickness : 0;
        f->maps[ISITL_LAYER_MAP_UNFUSED][node] = f->hatched[node] ? (float)share : NAN;
        if (!f->hatched[node])
            continue;
        hatched++;
        unmelted += depth == 0;
        unfused += share;
        if (share > worst) {
            const size_t row = node / (size_t)f->counts[0], column = node % (size_t)f->counts[0];
            worst = share;
            totals[ISITL_SCAN_TOTAL_UNFUSED_X] = f->origin[0] + (double)column * f->cell;
            totals[ISITL_SCAN_TOTAL_UNFUSED_Y] = f->origin[1] + (double)row * f->cell;
        }
    }
    const double area = f->cell * f->cell;
    totals[ISITL_SCAN_TOTAL_HATCHED_AREA] = hatched * area;
    totals[ISITL_SCAN_TOTAL_UNMELTED_AREA] = unmelted * area;
    totals[ISITL_SCAN_TOTAL_UNFUSED_VOLUME] = unfused * area * thickness;
    totals[ISITL_SCAN_TOTAL_UNFUSED_SHARE] = isnan(thickness) ? NAN : unfused / hatched;
}

void itl_fusion_free(itl_layer_maps *fusion)
{
    itl_arena_free(&fusion->arena);
    *fusion = (itl_layer_maps){};
}
