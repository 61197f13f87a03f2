/* Recognising gas by its constant temperature, in a field with no metal fraction. */
#include "field/grid/isolate.h"

enum {
    LEAST_COLUMNS = 4 /* that show the jump from hot metal to gas */
};

static const double same_temperature = 0.01; /* K */

double itl_cold_gas_find(const itl_grid *grid, const itl_grid_survey *survey)
{
    const double range = survey->peak - survey->coldest, hot = survey->coldest + 0.3 * range;
    if (grid->metal.data || range < 100 || survey->hottest[2][0] >= survey->peak)
        return 0;
    int32_t first[3], last[3], columns = 0;
    double gas = 0;
    itl_grid_survey_box(grid, survey, hot, first, last);
    for (int32_t k = first[2]; k <= ITL_MIN(last[2], grid->counts[2] - 2); k++)
        for (int32_t j = first[1]; j <= last[1]; j++)
            for (int32_t i = first[0]; i <= last[0]; i++) {
                const double above = itl_array_at(&grid->temperature, i, j, k + 1);
                if (above > survey->coldest + 0.02 * range ||
                    itl_array_at(&grid->temperature, i, j, k) < hot)
                    continue;
                gas = columns ? gas : above;
                columns += fabs(above - gas) <= same_temperature;
            }
    return columns >= LEAST_COLUMNS ? gas : 0;
}

/* Metal far from the beam may be exactly as cold as the gas. Heat comes from above, so such a value
 * is gas if it lies over a warmer one, or above the surface. */
static void mark_column(const itl_grid *grid, int32_t i, int32_t j, double gas, double surface,
                        float *metal)
{
    bool over_warmer = false;
    for (int32_t k = 0; k < grid->counts[2]; k++) {
        const bool cold = fabs(itl_array_at(&grid->temperature, i, j, k) - gas) <= same_temperature;
        over_warmer |= !cold;
        metal[itl_grid_index(grid->counts, i, j, k)] =
            cold && (over_warmer || grid->axes[2][k] > surface) ? 0.0f : 1.0f;
    }
}

static void mark_columns(const itl_grid *grid, double gas, double surface, float *metal)
{
    for (int32_t j = 0; j < grid->counts[1]; j++)
        for (int32_t i = 0; i < grid->counts[0]; i++)
            mark_column(grid, i, j, gas, surface, metal);
}

isitl_status itl_cold_gas_mark(itl_grid *grid, double gas, itl_placement *placement,
                               itl_arena *arena, isitl_error *error)
{
    float *metal;
    ITL_NEW(metal, itl_grid_size(grid->counts), arena, error);
    grid->metal = itl_dense_array(metal, grid->counts);
    if (!placement->has_surface) {
        /* A column that is cold throughout is marked as gas for now, so that it does not count
         * toward the height of the surface. */
        mark_columns(grid, gas, -INFINITY, metal);
        ITL_TRY(itl_find_plate(grid, placement, arena, error));
    }
    mark_columns(grid, gas, placement->has_surface ? placement->surface : INFINITY, metal);
    return ISITL_OK;
}
