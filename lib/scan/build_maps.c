#include "scan/build_maps.h"

static constexpr double most_voxels = 2e6;

/* Hot spots are at least this far apart, and this share of the part's longest side. */
static constexpr double least_separation = 1e-3;
static constexpr double separation_share = 0.1;

isitl_status itl_build_maps_init(itl_build_maps *maps, const isitl_path *path, double least,
                                 itl_arena *arena, isitl_error *error)
{
    const itl_path_extent e = itl_path_extent_of(path);
    if (e.marked_layers < 2)
        return ISITL_OK;
    const double layer = (e.high[2] - e.low[2]) / (double)(e.marked_layers - 1);
    double *spacings = maps->frame + 3;
    for (double side = least, count = INFINITY; count > most_voxels;) {
        spacings[0] = spacings[1] = side;
        spacings[2] = layer * (side > least ? ceil(side / layer - 0.5) : 1);
        spacings[2] = fmax(spacings[2], layer);
        count = 1;
        for (int axis = 0; axis < 3; axis++) {
            const double span = e.high[axis] - e.low[axis];
            maps->counts[axis] = (int32_t)(span / spacings[axis] + 1e-6) + 1;
            maps->frame[axis] =
                e.low[axis] +
                (axis < 2 ? span - (maps->counts[axis] - 1) * side : spacings[2] - layer) / 2;
            count *= maps->counts[axis];
        }
        side *= 1.1;
    }
    const size_t count = itl_voxel_count(maps);
    for (int i = 0; i < ITL_BUILD_MAPS; i++) {
        ITL_NEW(maps->values[i], count, arena, error);
        for (size_t k = 0; k < count; k++)
            maps->values[i][k] = NAN;
    }
    return ISITL_OK;
}

void itl_build_maps_add(itl_build_maps *maps, const double *results, bool is_steady)
{
    if (!maps->values[0])
        return;
    size_t at = 0;
    for (int axis = 2; axis >= 0; axis--) {
        const double place =
            (results[ISITL_STEP_RESULT_X + axis] - maps->frame[axis]) / maps->frame[3 + axis];
        at = at * (size_t)maps->counts[axis] +
             (size_t)itl_clamp(place + 0.5, 0, maps->counts[axis] - 1);
    }
    const float depth = (float)results[ISITL_STEP_RESULT_DEPTH],
                preheat = (float)results[ISITL_STEP_RESULT_PREHEAT];
    float *greatest = maps->values[ISITL_BUILD_MAP_GREATEST_DEPTH] + at,
          *least = maps->values[ISITL_BUILD_MAP_LEAST_DEPTH] + at,
          *hottest = maps->values[ISITL_BUILD_MAP_PREHEAT] + at;
    *greatest = ITL_MAX(*greatest, depth); /* which also replaces a NaN */
    *least = is_steady ? ITL_MIN(*least, depth) : *least;
    *hottest = ITL_MAX(*hottest, preheat);
}

static void voxel_centre(const itl_build_maps *maps, size_t voxel, double centre[3])
{
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = maps->frame[axis] +
                       (double)(voxel % (size_t)maps->counts[axis]) * maps->frame[3 + axis];
        voxel /= (size_t)maps->counts[axis];
    }
}

static bool is_apart(const itl_build_maps *maps, size_t voxel, double separation)
{
    double own[3], other[3];
    voxel_centre(maps, voxel, own);
    for (int32_t i = 0; i < maps->hot_spot_count; i++) {
        voxel_centre(maps, maps->hot_spots[i], other);
        if (itl_squared_distance(own, other, 3) < separation * separation)
            return false;
    }
    return true;
}

void itl_find_hot_spots(itl_build_maps *maps)
{
    const float *preheats = maps->values[ISITL_BUILD_MAP_PREHEAT];
    const size_t count = itl_voxel_count(maps);
    double separation = least_separation;
    for (int axis = 0; axis < 3; axis++)
        separation =
            fmax(separation, separation_share * maps->counts[axis] * maps->frame[3 + axis]);
    for (maps->hot_spot_count = 0; maps->hot_spot_count < ITL_HOT_SPOTS; maps->hot_spot_count++) {
        float hottest = 0;
        for (size_t voxel = 0; voxel < count; voxel++)
            if (preheats[voxel] > hottest && is_apart(maps, voxel, separation)) {
                hottest = preheats[voxel];
                maps->hot_spots[maps->hot_spot_count] = voxel;
            }
        if (hottest == 0)
            return;
    }
}

double itl_hot_spot_result(const itl_build_maps *maps, int32_t rank, isitl_step_result result)
{
    const size_t voxel = maps->hot_spots[rank];
    double centre[3];
    voxel_centre(maps, voxel, centre);
    if (result >= ISITL_STEP_RESULT_X && result <= ISITL_STEP_RESULT_Z)
        return centre[result - ISITL_STEP_RESULT_X];
    return result == ISITL_STEP_RESULT_PREHEAT ? maps->values[ISITL_BUILD_MAP_PREHEAT][voxel]
           : result == ISITL_STEP_RESULT_DEPTH ? maps->values[ISITL_BUILD_MAP_GREATEST_DEPTH][voxel]
                                               : NAN;
}
