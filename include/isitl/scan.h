/* A scan: the pool at every step of a path, with the heat that has accumulated there. It also gives
 * maps of a layer's fusion, and solidification data. docs/scan.md has the method and its limits.
 * isitl/build.h has what it gives for a build of many layers.
 *
 * One thread may use a scan at a time. What it assumes goes to the context's notes. */
#ifndef ISITL_SCAN_H
#define ISITL_SCAN_H

#include <isitl/material.h>
#include <isitl/path.h>

ISITL_BEGIN_DECLS

typedef struct isitl_scan isitl_scan;

typedef enum isitl_scan_option {
    ISITL_SCAN_OPTION_POWER = 0, /* these three are for vectors that give none */
    ISITL_SCAN_OPTION_SPEED = 1,
    ISITL_SCAN_OPTION_SPOT = 2,
    ISITL_SCAN_OPTION_PREHEAT = 3,      /* of the plate; default 300 K */
    ISITL_SCAN_OPTION_ABSORPTIVITY = 4, /* net; default: the model's, or else the scaling law's */
    /* Where the heat source falls to 1/e^2. The default is 0, or for a material's model it follows
     * the pools' mean depth. */
    ISITL_SCAN_OPTION_SOURCE_DEPTH = 5,
    ISITL_SCAN_OPTION_CONDUCTIVITY = 6,  /* default: the material's mean up to the solidus */
    ISITL_SCAN_OPTION_HEAT_CAPACITY = 7, /* per volume; the same default */
    ISITL_SCAN_OPTION_STEP = 8,          /* between pools along a vector; default 50 um */
    ISITL_SCAN_OPTION_CELL = 9, /* default 10 um, or for the map of a large layer a multiple */
    /* These three are for vectors that give no delay. */
    ISITL_SCAN_OPTION_JUMP_SPEED = 10,  /* default 5 m/s */
    ISITL_SCAN_OPTION_TURN = 11,        /* the least time that a jump takes; default 0.5 ms */
    ISITL_SCAN_OPTION_RECOAT = 12,      /* the time between layers; default 10 s */
    ISITL_SCAN_OPTION_FIRST_LAYER = 13, /* earlier ones give their heat, but no pools */
    ISITL_SCAN_OPTION_LAST_LAYER = 14,
    ISITL_SCAN_OPTION_THICKNESS = 15, /* of a layer; default: from the heights in the path */
    ISITL_SCAN_OPTION_MAP_LAYER = 16, /* the layer whose fusion a run maps; default: none */
    /* These four are for a path of several layers, which lie on the part's own shape. */
    ISITL_SCAN_OPTION_HALF_SPACE = 17, /* 1 to have them lie on a half-space instead */
    ISITL_SCAN_OPTION_PART_CELL = 18, /* of its grid; default: from 0.1 mm up, by the part's size */
    ISITL_SCAN_OPTION_PLATE_THICKNESS = 19,     /* default 20 mm */
    ISITL_SCAN_OPTION_POWDER_CONDUCTIVITY = 20, /* default 0.2 W/m/K */
    /* The rest are for isitl_scan_schedule. */
    ISITL_SCAN_OPTION_DEPTH = 21,     /* to hold; default: that of each vector's nominal hatch */
    ISITL_SCAN_OPTION_MIN_POWER = 22, /* these four are as isitl_stepper_option's */
    ISITL_SCAN_OPTION_MAX_POWER = 23,
    ISITL_SCAN_OPTION_MAX_POWER_CHANGE = 24,
    ISITL_SCAN_OPTION_POWER_RESOLUTION = 25,
    ISITL_SCAN_OPTION_SHORTEST_PIECE = 26, /* into which a vector is split; default 40 um */
    ISITL_SCAN_OPTION_EXTRA_TIME = 27      /* for waits, as a share of a layer's; default 0.1 */
} isitl_scan_option;

/* Figures of the last run. */
typedef enum isitl_scan_total {
    ISITL_SCAN_TOTAL_STEPS = 0,
    ISITL_SCAN_TOTAL_DURATION = 1,
    ISITL_SCAN_TOTAL_MEAN_WIDTH = 2,
    ISITL_SCAN_TOTAL_MEAN_DEPTH = 3,
    ISITL_SCAN_TOTAL_MOLTEN_STEPS = 4, /* these three count the steps with an isitl_step_flag */
    ISITL_SCAN_TOTAL_CAPPED_STEPS = 5,
    ISITL_SCAN_TOTAL_EXTRAPOLATED_STEPS = 6,
    /* These six are of the mapped layer. */
    ISITL_SCAN_TOTAL_HATCHED_AREA = 7,   /* on and between the tracks' centre lines */
    ISITL_SCAN_TOTAL_UNMELTED_AREA = 8,  /* the part of that which no pool reached */
    ISITL_SCAN_TOTAL_UNFUSED_VOLUME = 9, /* under it; NaN if the thickness is not known */
    ISITL_SCAN_TOTAL_UNFUSED_SHARE = 10, /* that over the volume of the hatched area */
    ISITL_SCAN_TOTAL_UNFUSED_X = 11,     /* the place where most is unfused, or NaN */
    ISITL_SCAN_TOTAL_UNFUSED_Y = 12,
    ISITL_SCAN_TOTAL_DEPTH_DEVIATION = 13, /* standard, of the steps away from a stroke's ends */
    ISITL_SCAN_TOTAL_PART_CELL = 14,       /* NaN for a half-space */
    /* From the path's start to the last chosen layer's end. The first is the sum of the others. */
    ISITL_SCAN_TOTAL_ABSORBED_ENERGY = 15,
    ISITL_SCAN_TOTAL_STORED_ENERGY = 16,
    ISITL_SCAN_TOTAL_LOST_ENERGY = 17 /* through the plate's underside */
} isitl_scan_total;

/* The last two leave out the steps within two spots of where the beam comes on or goes off. */
typedef enum isitl_extreme {
    ISITL_EXTREME_HOTTEST = 0, /* by preheat */
    ISITL_EXTREME_DEEPEST = 1,
    ISITL_EXTREME_SHALLOWEST = 2,
    ISITL_EXTREME_NARROWEST = 3
} isitl_extreme;

typedef enum isitl_layer_map {
    ISITL_LAYER_MAP_MELT_DEPTH = 0,
    ISITL_LAYER_MAP_MELTINGS = 1, /* how many passes melted the surface */
    ISITL_LAYER_MAP_PREHEAT = 2,  /* the highest of those passes'; NaN if there was none */
    ISITL_LAYER_MAP_UNFUSED = 3   /* the share of the thickness; NaN outside the hatched area */
} isitl_layer_map;

/* What is known of one melting of one node. */
typedef enum isitl_melting_result {
    ISITL_MELTING_RESULT_X = 0,
    ISITL_MELTING_RESULT_Y = 1,
    ISITL_MELTING_RESULT_Z = 2,
    ISITL_MELTING_RESULT_MELT_TIME = 3,    /* when it rises above the liquidus */
    ISITL_MELTING_RESULT_FREEZE_TIME = 4,  /* when it falls below it; the rest are at that time */
    ISITL_MELTING_RESULT_COOLING_RATE = 5, /* positive */
    ISITL_MELTING_RESULT_GRADIENT = 6,     /* G */
    ISITL_MELTING_RESULT_GROWTH_RATE = 7   /* R, the speed of the liquidus along its normal */
} isitl_melting_result;

/* Takes the next rows, values[row_count][wanted_count], on the caller's thread. Returning non-zero
 * cancels the call. */
typedef int32_t (*isitl_rows_fn)(void *user, const double *values, int32_t row_count);

/* With a model, the pool is the model's at the local preheat; isitl_stepper_create says which
 * models will do. `material` conducts the heat, and may be NULL for the built-in one that the model
 * names. The path and the model must outlive the scan, and the material is copied. */
ISITL_API isitl_status isitl_scan_create(const isitl_path *path, const isitl_model *model,
                                         const isitl_material *material, isitl_scan **scan,
                                         isitl_error *error);

/* With no model, the pool is the solidus isotherm of linear conduction from the whole path. */
ISITL_API isitl_status isitl_scan_create_conduction(const isitl_path *path,
                                                    const isitl_material *material,
                                                    isitl_scan **scan, isitl_error *error);

ISITL_API void isitl_scan_destroy(isitl_scan *scan);

ISITL_API isitl_status isitl_scan_set(isitl_scan *scan, isitl_scan_option option, double value,
                                      isitl_error *error);

/* One of the model's settings that is no option. Powder is by default as thick as a layer. */
ISITL_API isitl_status isitl_scan_set_input(isitl_scan *scan, int32_t setting, double value,
                                            isitl_error *error);

/* Finds the pool at each step. `take` gets what `wanted` lists, by isitl_step_result, and may be
 * NULL. Memory does not grow with the number of steps. */
ISITL_API isitl_status isitl_scan_run(isitl_scan *scan, const int32_t *wanted, int32_t wanted_count,
                                      isitl_rows_fn take, void *user, isitl_error *error);

/* The same run, written as a table. */
ISITL_API isitl_status isitl_scan_save(isitl_scan *scan, const char *file, isitl_error *error);

/* These two are NaN unless the last run succeeded and has such a figure or place. */
ISITL_API double isitl_scan_summary(const isitl_scan *scan, isitl_scan_total total);
ISITL_API double isitl_scan_extreme(const isitl_scan *scan, isitl_extreme extreme,
                                    isitl_step_result result);

/* A map of the last run, [rows][columns], or NULL if it made none. It lasts until the next run.
 * `counts` gets the columns and rows, and `frame` the first node's x and y and then the cell. */
ISITL_API const float *isitl_scan_map(const isitl_scan *scan, isitl_layer_map map,
                                      int32_t counts[2], double frame[3]);

/* All of those maps as a VTK image, whose name ends in .vti. */
ISITL_API isitl_status isitl_scan_save_maps(const isitl_scan *scan, const char *file,
                                            isitl_error *error);

/* Finds each melting of each node, at multiples of the cell, roughly in the order of freezing.
 * `take` gets what `wanted` lists, by isitl_melting_result. */
ISITL_API isitl_status isitl_scan_solidify(isitl_scan *scan, const int32_t *wanted,
                                           int32_t wanted_count, isitl_rows_fn take, void *user,
                                           isitl_error *error);

/* The same as ExaCA reads it: a table, or little-endian doubles if the name ends in .catemp. With
 * `gradients` a table also has G and R. */
ISITL_API isitl_status isitl_scan_save_solidification(isitl_scan *scan, const char *file,
                                                      int32_t gradients, isitl_error *error);

ISITL_END_DECLS
#endif
