/* The survey of a whole field, combined from each rank's part. */
#include "field/parts/part.h"

static void find_owned_nodes(itl_rank_part *part, int axis)
{
    const double *at = part->grid.axes[axis];
    const itl_share_box *share = &part->field->share;
    int32_t first = 0, end = part->grid.counts[axis];
    while (first < end && at[first] < share->low[axis])
        first++;
    while (end > first && at[end - 1] >= share->high[axis])
        end--;
    part->first[axis] = first;
    part->end[axis] = end;
}

static bool owns_any(const itl_rank_part *part)
{
    return part->first[0] < part->end[0] && part->first[1] < part->end[1] &&
           part->first[2] < part->end[2];
}

/* Keeps one ghost layer on each side, except at the whole field's faces. */
static isitl_status trim_ghosts(itl_rank_part *part, int axis, isitl_error *error)
{
    itl_grid *grid = &part->grid;
    const int32_t own_first = part->first[axis], own_end = part->end[axis];
    const double *at = grid->axes[axis], slack = 1e-9 * (part->high[axis] - part->low[axis]);
    const bool bottom = at[own_first] < part->low[axis] + slack;
    const bool top = at[own_end - 1] > part->high[axis] - slack;
    /* The stencil of a node on a face reaches two nodes inward. */
    const int32_t first = ITL_MIN(own_first - !bottom, top ? own_end - 3 : own_end);
    const int32_t end = ITL_MAX(own_end + !top, bottom ? own_first + 3 : 0);
    if (first < 0 || end > grid->counts[axis] || at[first] < part->low[axis] - slack ||
        at[end - 1] > part->high[axis] + slack)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "this part needs a ghost layer on its %c%c side, and at a face of the "
                        "field two layers of its own",
                        first < 0 ? '-' : '+', "xyz"[axis]);
    grid->axes[axis] += first;
    grid->counts[axis] = end - first;
    grid->temperature.data += first * grid->temperature.strides[axis];
    if (grid->metal.data)
        grid->metal.data += first * grid->metal.strides[axis];
    part->first[axis] -= first;
    part->end[axis] -= first;
    return ISITL_OK;
}

static isitl_status find_bounds(itl_rank_part *part, isitl_error *error)
{
    double bounds[2][3];
    for (int axis = 0; axis < 3; axis++)
        find_owned_nodes(part, axis);
    const bool any = owns_any(part);
    for (int axis = 0; axis < 3; axis++) {
        bounds[0][axis] = any ? -part->grid.axes[axis][part->first[axis]] : -INFINITY;
        bounds[1][axis] = any ? part->grid.axes[axis][part->end[axis] - 1] : -INFINITY;
    }
    ITL_TRY(itl_field_combine(part->field, ISITL_REDUCE_MAX, bounds[0], 6, error));
    for (int axis = 0; axis < 3; axis++) {
        part->low[axis] = -bounds[0][axis];
        part->high[axis] = bounds[1][axis];
    }
    if (isinf(part->low[0]))
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "no rank's box holds any of its nodes: check the boxes and their unit");
    for (int axis = 0; axis < 3; axis++) {
        if (any)
            ITL_TRY(trim_ghosts(part, axis, error));
        else
            part->grid.counts[axis] = part->first[axis] = part->end[axis] = 0;
    }
    return ISITL_OK;
}

/* What each rank knows of the whole field's faces. Lengths are negated, so that one MAX reduction
 * also finds the smallest. */
typedef struct {
    double peak, has_metal, cell[3];
    double steps[3][2], temperatures[3][2];
} face_summary;

static void summarise_faces(const itl_rank_part *part, const itl_grid_survey *own, face_summary *o)
{
    *o = (face_summary){own->peak, part->grid.metal.data && owns_any(part)};
    for (int axis = 0; axis < 3; axis++) {
        const double *at = part->grid.axes[axis];
        const int32_t last = part->grid.counts[axis] - 1;
        o->cell[axis] = -INFINITY;
        for (int32_t i = 0; i < last; i++)
            o->cell[axis] = fmax(o->cell[axis], at[i] - at[i + 1]);
        const bool faces[2] = {last > 0 && part->first[axis] == 0,
                               last > 0 && part->end[axis] > last};
        for (int side = 0; side < 2; side++) {
            o->steps[axis][side] = !faces[side] ? -INFINITY
                                   : side       ? at[last - 1] - at[last]
                                                : at[0] - at[1];
            o->temperatures[axis][side] = faces[side] ? own->hottest[axis][side ? last : 0] : 0;
        }
    }
}

/* Classifies the whole field's faces on a proxy grid of four nodes along each axis, which has the
 * same outermost nodes and temperatures. */
static isitl_status classify_faces(itl_rank_part *part, const face_summary *o, isitl_error *error)
{
    double axes[3][4];
    float hottest[3][4];
    itl_grid proxy = {{4, 4, 4}, {axes[0], axes[1], axes[2]}, part->grid.cell_centred};
    part->survey = (itl_grid_survey){{hottest[0], hottest[1], hottest[2]}, o->peak};
    for (int axis = 0; axis < 3; axis++) {
        const double low = part->low[axis], high = part->high[axis], *ends = o->temperatures[axis];
        memcpy(axes[axis], (double[]){low, low - o->steps[axis][0], high + o->steps[axis][1], high},
               sizeof axes[axis]);
        memcpy(hottest[axis], (float[]){(float)ends[0], (float)o->peak, 0, (float)ends[1]},
               sizeof hottest[axis]);
    }
    const isitl_status status =
        itl_grid_survey_faces(&proxy, &part->field->placement, &part->survey, error);
    memset(part->survey.hottest, 0, sizeof part->survey.hottest);
    return status;
}

isitl_status itl_part_survey(itl_rank_part *part, const isitl_field *field, double level,
                             itl_arena *arena, isitl_error *error)
{
    part->field = field;
    part->grid = field->grid;
    if (!field->placement.has_beam)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "a part of a field needs the beam's position");
    if (!itl_field_is_grid(field))
        ITL_TRY(itl_part_lattice(field, level, &part->grid, arena, error));
    else if (!field->grid.temperature.data)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "it has no temperature yet");
    ITL_TRY(find_bounds(part, error));

    itl_grid_survey own;
    face_summary o;
    ITL_TRY(itl_grid_survey_values(&part->grid, &own, arena, error));
    memcpy(part->hottest, own.hottest, sizeof part->hottest);
    summarise_faces(part, &own, &o);
    ITL_TRY(itl_field_combine(field, ISITL_REDUCE_MAX, &o.peak, sizeof o / sizeof(double), error));
    if (o.has_metal && owns_any(part) && !part->grid.metal.data)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "other ranks have a metal fraction, and this one has none");
    ITL_TRY(classify_faces(part, &o, error));
    if (part->block) {
        *part->block = itl_block_without_nodes(field, &part->survey);
        part->block->has_gas = o.has_metal != 0;
        for (int axis = 0; axis < 3; axis++)
            part->block->cell[axis] = -o.cell[axis];
    }
    return ISITL_OK;
}
