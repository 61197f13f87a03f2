/* A scan of a whole build: a report on each layer, its hot spots in three dimensions, and a power
 * schedule that removes them. docs/builds.md has the method and its limits. */
#ifndef ISITL_BUILD_H
#define ISITL_BUILD_H

#include <isitl/scan.h>

ISITL_BEGIN_DECLS

/* What is known of one layer. */
typedef enum isitl_layer_result {
    ISITL_LAYER_RESULT_LAYER = 0,
    ISITL_LAYER_RESULT_Z = 1,
    ISITL_LAYER_RESULT_START_TIME = 2,
    ISITL_LAYER_RESULT_DURATION = 3,
    ISITL_LAYER_RESULT_STEPS = 4,
    ISITL_LAYER_RESULT_TEMPERATURE = 5, /* the mean along its tracks, just before it is scanned */
    ISITL_LAYER_RESULT_MEAN_PREHEAT = 6,
    ISITL_LAYER_RESULT_HIGHEST_PREHEAT = 7,
    ISITL_LAYER_RESULT_HOTTEST_X = 8,
    ISITL_LAYER_RESULT_HOTTEST_Y = 9,
    ISITL_LAYER_RESULT_LEAST_DEPTH = 10, /* away from a stroke's ends; NaN if no step is */
    ISITL_LAYER_RESULT_MEAN_DEPTH = 11,
    ISITL_LAYER_RESULT_GREATEST_DEPTH = 12,
    ISITL_LAYER_RESULT_DEPTH_DEVIATION = 13, /* standard, away from a stroke's ends */
    /* The planner's probabilities, each the largest at the layer's isitl_extreme steps. They are
     * NaN by conduction. */
    ISITL_LAYER_RESULT_LACK_OF_FUSION_RISK = 14,
    ISITL_LAYER_RESULT_KEYHOLING_RISK = 15,
    ISITL_LAYER_RESULT_BALLING_RISK = 16
} isitl_layer_result;

/* Each is of the steps in a voxel, and is NaN where there is none. */
typedef enum isitl_build_map {
    ISITL_BUILD_MAP_GREATEST_DEPTH = 0,
    ISITL_BUILD_MAP_LEAST_DEPTH = 1, /* away from a stroke's ends */
    ISITL_BUILD_MAP_PREHEAT = 2      /* the highest */
} isitl_build_map;

/* Figures of the last schedule, for the chosen layers. */
typedef enum isitl_schedule_total {
    ISITL_SCHEDULE_TOTAL_VECTORS = 0,
    ISITL_SCHEDULE_TOTAL_PIECES = 1, /* that they became */
    ISITL_SCHEDULE_TOTAL_LOWEST_POWER = 2,
    ISITL_SCHEDULE_TOTAL_HIGHEST_POWER = 3,
    /* These four are over the marked length, and are of the steady pools of the pieces. */
    ISITL_SCHEDULE_TOTAL_TARGET_DEPTH = 4, /* the mean */
    ISITL_SCHEDULE_TOTAL_MEAN_DEPTH = 5,
    ISITL_SCHEDULE_TOTAL_TOO_DEEP = 6, /* the share that is over 5% from its target, or is capped */
    ISITL_SCHEDULE_TOTAL_TOO_SHALLOW = 7,
    ISITL_SCHEDULE_TOTAL_SCANNING_TIME = 8, /* as it was, with jumps and without recoating */
    ISITL_SCHEDULE_TOTAL_WAITS = 9,
    ISITL_SCHEDULE_TOTAL_ADDED_TIME = 10
} isitl_schedule_total;

/* The last run's layers that have any step. `take` gets what `wanted` lists, by
 * isitl_layer_result. */
ISITL_API isitl_status isitl_scan_layers(const isitl_scan *scan, const int32_t *wanted,
                                         int32_t wanted_count, isitl_rows_fn take, void *user,
                                         isitl_error *error);

/* A result's heading in a table, with its unit, or NULL past the last. */
ISITL_API const char *isitl_layer_result_name(isitl_layer_result result);

/* All results of those layers, written as a table. */
ISITL_API isitl_status isitl_scan_save_layers(const isitl_scan *scan, const char *file,
                                              isitl_error *error);

/* A map of the last run, [z][y][x], or NULL if the path has only one layer. It lasts until the next
 * run. `frame` gets the first voxel's centre, and then the spacings. */
ISITL_API const float *isitl_scan_build_map(const isitl_scan *scan, isitl_build_map map,
                                            int32_t counts[3], double frame[6]);

/* All of those maps as a VTK image, whose name ends in .vti. */
ISITL_API isitl_status isitl_scan_save_build_maps(const isitl_scan *scan, const char *file,
                                                  isitl_error *error);

/* The hottest voxels that are at least 1 mm and a tenth of the part's size apart, from rank 0 to
 * 9. It gives the centre's x, y and z, the preheat, and the greatest depth, or else NaN. */
ISITL_API double isitl_scan_hot_spot(const isitl_scan *scan, int32_t rank,
                                     isitl_step_result result);

/* Has each run keep its state in a file, after every million steps or so and at its end, or with
 * NULL in none. A run resumes from that file unless it wants rows or maps of the layers in it, and
 * its report then has those layers too. A file from another path or other settings is refused. */
ISITL_API isitl_status isitl_scan_set_checkpoint(isitl_scan *scan, const char *file,
                                                 isitl_error *error);

/* A new path with the same geometry, in which each vector of the chosen layers has the power that
 * holds the depth. Vectors are split where the preheat varies along them, and wait where the least
 * power would be too much. Every vector gets its speed, spot and delay. It needs a model with power
 * among its inputs. */
ISITL_API isitl_status isitl_scan_schedule(isitl_scan *scan, isitl_path **scheduled,
                                           isitl_error *error);

/* NaN unless the last schedule succeeded. */
ISITL_API double isitl_scan_schedule_summary(const isitl_scan *scan, isitl_schedule_total total);

ISITL_END_DECLS
#endif
