/* Finding where rays cross a level. It uses only the point query, so it serves both kinds of image.
 */
#include "runtime/pool/surfaces.h"

enum {
    STEPS = 24,
    HALVINGS = 16
};

static void query_at(const itl_surfaces *surfaces, const itl_rays *rays, const float *distances,
                     itl_batch *batch)
{
    for (int axis = 0; axis < 3; axis++)
        for (int32_t i = 0; i < rays->count; i++)
            batch->at[axis][i] = rays->origin[axis][i] + distances[i] * rays->direction[axis][i];
    itl_surfaces_query(surfaces, batch);
}

void itl_surfaces_cast(const itl_surfaces *surfaces, int32_t level, float limit, itl_rays *rays)
{
    const float temperature = (float)surfaces->imaging->levels[level];
    itl_batch batch = {.count = rays->count};
    float trial[ITL_BATCH] = {0}, step = limit / STEPS;
    bool met[ITL_BATCH] = {0};
    memset(rays->distance, 0, sizeof rays->distance);
    for (int round = 0; round < STEPS + HALVINGS && level < surfaces->reached; round++) {
        step /= round < STEPS ? 1 : 2;
        for (int32_t i = 0; i < rays->count; i++)
            trial[i] = round < STEPS ? step * (float)round : rays->distance[i] + step;
        query_at(surfaces, rays, trial, &batch);
        for (int32_t i = 0; i < rays->count; i++)
            if (batch.temperature[i] >= temperature && (round < STEPS || met[i])) {
                rays->distance[i] = trial[i];
                met[i] = true;
            }
    }
}

void itl_surfaces_depth_image(const itl_surfaces *surfaces, int32_t level, const itl_window *window,
                              double *depths)
{
    const double deepest = -itl_surfaces_extent(surfaces, level).low[2];
    itl_rays rays = {.count = ITL_BATCH};
    for (int32_t first = 0; first < ITL_PIXELS; first += ITL_BATCH) {
        for (int32_t i = 0; i < ITL_BATCH; i++) {
            const int32_t row = (first + i) / ITL_SIDE, column = (first + i) % ITL_SIDE;
            rays.origin[0][i] = (float)itl_window_place(window, 0, row);
            rays.origin[1][i] = (float)itl_window_place(window, 1, column);
            rays.direction[2][i] = -1;
        }
        itl_surfaces_cast(surfaces, level, (float)fmax(1.1 * deepest, 0), &rays);
        for (int32_t i = 0; i < ITL_BATCH; i++)
            depths[first + i] = rays.distance[i];
    }
}
