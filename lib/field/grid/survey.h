/* A survey: one pass over a grid that checks its values, finds its peak and its surface, and tells
 * which of its faces are symmetry planes and which cut the pool. */
#ifndef ITL_FIELD_GRID_SURVEY_H
#define ITL_FIELD_GRID_SURVEY_H

#include "field/field.h"

typedef struct {
    float *hottest[3]; /* the hottest metal in each plane across an axis */
    double peak, coldest;
    double origin[3]; /* of pool coordinates; with no beam position, above the hottest node */
    double ceiling;   /* the top of the data */
    /* Beyond the low and high face of each axis, the plane that mirrors the data, or NaN. */
    double mirrors[3][2];
    /* The highest temperature where the data ends: on a side or bottom face that is not a symmetry
     * plane, or at `cut_by`. Only hotter isotherms are closed. */
    double cut_temperature;
    int cut_axis, cut_side;
    const char *cut_by;    /* what cuts instead of a face, or NULL */
    const char *surface;   /* how the surface was found, in words */
    double gas;            /* the constant temperature that was taken for gas, or 0 */
    int32_t other_regions; /* hot regions that are not connected to the pool */
} itl_grid_survey;

/* The first function surveys the temperatures. The second needs those, and classifies the faces. */
isitl_status itl_grid_survey_values(const itl_grid *grid, itl_grid_survey *survey, itl_arena *arena,
                                    isitl_error *error);
isitl_status itl_grid_survey_faces(const itl_grid *grid, const itl_placement *placement,
                                   itl_grid_survey *survey, isitl_error *error);

/* The first and last nodes along each axis that reach a level, which the peak must reach. */
void itl_grid_survey_box(const itl_grid *grid, const itl_grid_survey *survey, double level,
                         int32_t first[3], int32_t last[3]);

bool itl_top_is_mostly_gas(const itl_grid *grid);

/* Sets the surface to the height at which most of the plate ends, if it ends anywhere. */
isitl_status itl_find_plate(const itl_grid *grid, itl_placement *placement, itl_arena *arena,
                            isitl_error *error);

/* Counts gas that reaches the bottom of the data as a face that cuts it. */
void itl_grid_survey_gaps(const itl_grid *grid, const char *what, itl_grid_survey *survey);

/* Fails if there is gas under the metal, and none above it. */
isitl_status itl_grid_survey_check_bottom(const itl_grid *grid, const itl_grid_survey *survey,
                                          isitl_error *error);

/* Fails if the top of the data is taken for the surface, but the heat is not there. */
isitl_status itl_grid_survey_check_top(const itl_grid *grid, const itl_grid_survey *survey,
                                       isitl_error *error);

/* Fails, naming the side, unless the level closes. */
isitl_status itl_grid_survey_check_closed(const itl_grid_survey *survey, double level,
                                          isitl_error *error);

/* Refuses a metal fraction, or a metal's temperature, that cannot be right. */
isitl_status itl_check_value(double temperature, double metal, const double at[3],
                             isitl_error *error);

static inline bool itl_value_plausible(double temperature, double metal)
{
    return metal >= -0.1 && metal <= 1.1 &&
           (metal < 0.5 || (temperature >= 250 && temperature < 1e6));
}

#endif
