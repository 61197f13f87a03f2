#include "field/measure/overlay.h"

/* The grid's nodes under both boxes, and one more on each side for differences. */
static void crop(const itl_grid *grid, const itl_block *block, const itl_extent boxes[2],
                 itl_overlay *overlay)
{
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int corner = 0; corner < 16; corner++) {
            const itl_extent *box = &boxes[corner >> 3];
            double point[3];
            for (int i = 0; i < 3; i++)
                point[i] = (corner >> i & 1 ? box->high : box->low)[i];
            itl_block_turn(block, -1, point, point);
            low = fmin(low, point[axis] + block->origin[axis]);
            high = fmax(high, point[axis] + block->origin[axis]);
        }
        int32_t first = 0, last = grid->counts[axis] - 1;
        while (first < last && grid->axes[axis][first + 1] < low)
            first++;
        while (last > first && grid->axes[axis][last - 1] > high)
            last--;
        overlay->first[axis] = first;
        overlay->counts[axis] = last - first + 1;
    }
}

static double cell_volume(const itl_grid *grid, const int32_t index[3])
{
    double volume = 1;
    for (int axis = 0; axis < 3 && grid->axes[0]; axis++) {
        const int32_t before = ITL_MAX(index[axis] - 1, 0);
        const int32_t after = ITL_MIN(index[axis] + 1, grid->counts[axis] - 1);
        volume *= 1e6 * (grid->axes[axis][after] - grid->axes[axis][before]) / (after - before);
    }
    return volume;
}

/* Fills in the field's side of a node, and puts its place in the batch. */
static void read_node(const isitl_field *field, const itl_block *block, const itl_extent *box,
                      const int32_t index[3], itl_comparison *node, itl_batch *batch)
{
    double point[3];
    itl_field_position(field, index[0], index[1], index[2], point);
    node->volume = itl_field_owns(field, point) ? (float)cell_volume(&field->grid, index) : 0;
    for (int axis = 0; axis < 3; axis++)
        point[axis] -= block->origin[axis];
    itl_block_turn(block, 1, point, point);
    node->in_box = true;
    for (int axis = 0; axis < 3; axis++) {
        batch->at[axis][batch->count] = (float)point[axis];
        node->in_box &=
            point[axis] >= box->low[axis] - 1e-10 && point[axis] <= box->high[axis] + 1e-10;
    }
    batch->count++;
    node->truth = itl_is_gas(&field->grid, index[0], index[1], index[2])
                      ? NAN
                      : (float)itl_array_at(&field->grid.temperature, index[0], index[1], index[2]);
}

isitl_status itl_overlay_build(const isitl_field *field, const itl_block *block,
                               const itl_extent *box, const itl_surfaces *surfaces,
                               itl_overlay *overlay, itl_arena *arena, isitl_error *error)
{
    *overlay = (itl_overlay){.counts = {field->grid.counts[0], 1, 1}};
    if (itl_field_is_grid(field))
        crop(&field->grid, block, (itl_extent[]){*box, itl_surfaces_extent(surfaces, 0)}, overlay);
    const size_t size = itl_grid_size(overlay->counts);
    ITL_NEW(overlay->nodes, size, arena, error);

    itl_batch batch = {0};
    int32_t index[3] = {overlay->first[0], overlay->first[1], overlay->first[2]};
    for (size_t first = 0; first < size; first += ITL_BATCH) {
        itl_comparison *nodes = overlay->nodes + first;
        for (batch.count = 0; batch.count < (int32_t)ITL_MIN(size - first, ITL_BATCH);) {
            read_node(field, block, box, index, nodes + batch.count, &batch);
            for (int axis = 0;
                 axis < 3 && ++index[axis] == overlay->first[axis] + overlay->counts[axis]; axis++)
                index[axis] = overlay->first[axis];
        }
        itl_surfaces_query(surfaces, &batch);
        for (int32_t i = 0; i < batch.count; i++) {
            nodes[i].guess = surfaces->reached ? batch.temperature[i] : 0;
            nodes[i].guessed_gas = batch.region[i] == ISITL_GAS;
        }
    }
    return ISITL_OK;
}

itl_volumes itl_overlay_volumes(const itl_overlay *overlay, double level)
{
    itl_volumes volumes = {0};
    const itl_comparison *end = overlay->nodes + itl_grid_size(overlay->counts);
    for (const itl_comparison *node = overlay->nodes; node < end; node++) {
        const bool truth = node->truth >= level, guess = node->guess >= level && !node->guessed_gas;
        volumes.truth += truth ? node->volume : 0;
        volumes.guess += guess ? node->volume : 0;
        volumes.both += truth && guess ? node->volume : 0;
    }
    return volumes;
}
