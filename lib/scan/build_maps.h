/* Maps of a whole build: the extremes of the steps in each voxel, and the hottest places. */
#ifndef ITL_SCAN_BUILD_MAPS_H
#define ITL_SCAN_BUILD_MAPS_H

#include "scan/paths/path.h"

#include <isitl/build.h>

enum {
    ITL_BUILD_MAPS = ISITL_BUILD_MAP_PREHEAT + 1,
    ITL_HOT_SPOTS = 10
};

typedef struct {
    int32_t counts[3];
    double frame[6];               /* the first voxel's centre, and the spacings */
    float *values[ITL_BUILD_MAPS]; /* [z][y][x], or NULL */
    int32_t hot_spot_count;
    size_t hot_spots[ITL_HOT_SPOTS]; /* voxels, from the hottest down */
} itl_build_maps;

/* Voxels are at least `least` wide and a layer thick. A path of one layer gets no maps. */
isitl_status itl_build_maps_init(itl_build_maps *maps, const isitl_path *path, double least,
                                 itl_arena *arena, isitl_error *error);

static inline size_t itl_voxel_count(const itl_build_maps *maps)
{
    return (size_t)maps->counts[0] * (size_t)maps->counts[1] * (size_t)maps->counts[2];
}

/* `results` are by isitl_step_result. */
void itl_build_maps_add(itl_build_maps *maps, const double *results, bool is_steady);

void itl_find_hot_spots(itl_build_maps *maps);

double itl_hot_spot_result(const itl_build_maps *maps, int32_t rank, isitl_step_result result);

#endif
