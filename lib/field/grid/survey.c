#include "field/grid/survey.h"

isitl_status itl_check_value(double temperature, double metal, const double at[3],
                             isitl_error *error)
{
    if (itl_value_plausible(temperature, metal))
        return ISITL_OK;
    if (!itl_value_plausible(300, metal))
        itl_error_set(error, "the metal fraction is %g, outside 0 to 1", metal);
    else if (isnan(temperature))
        itl_error_set(error, "the temperature is NaN or empty, as it may be only where a metal "
                             "fraction is below 0.5");
    else if (temperature < 250)
        itl_error_set(error,
                      "metal at %g K cannot be right; if the values are in Celsius add "
                      "--temperature-unit C, and if that is gas give a metal fraction",
                      temperature);
    else
        itl_error_set(error, "metal at %g K cannot be right; the simulation may have diverged",
                      temperature);
    itl_error_prefix(error, "at (%g, %g, %g) m", at[0], at[1], at[2]);
    return ISITL_ERROR_DATA;
}

static isitl_status survey_row(const itl_grid *grid, int32_t j, int32_t k, itl_grid_survey *survey,
                               isitl_error *error)
{
    const itl_array temperatures = grid->temperature, metals = grid->metal;
    float hottest = 0, coldest = (float)survey->coldest;
    for (int32_t i = 0; i < grid->counts[0]; i++) {
        const double metal = metals.data ? itl_array_at(&metals, i, j, k) : 1;
        const double temperature = itl_array_at(&temperatures, i, j, k);
        if (!itl_value_plausible(temperature, metal))
            return itl_check_value(temperature, metal,
                                   (double[]){grid->axes[0][i], grid->axes[1][j], grid->axes[2][k]},
                                   error);
        if (metal < 0.5)
            continue;
        const float value = (float)temperature;
        survey->hottest[0][i] = ITL_MAX(survey->hottest[0][i], value);
        hottest = ITL_MAX(hottest, value);
        coldest = ITL_MIN(coldest, value);
    }
    survey->hottest[1][j] = ITL_MAX(survey->hottest[1][j], hottest);
    survey->hottest[2][k] = ITL_MAX(survey->hottest[2][k], hottest);
    survey->peak = ITL_MAX(survey->peak, hottest);
    survey->coldest = coldest;
    return ISITL_OK;
}

/* The outermost node on one side of an axis, and the step to the next one beyond it. */
typedef struct {
    int32_t index;
    double at, outward;
} face;

static face face_of(const itl_grid *grid, int axis, int side)
{
    const double *at = grid->axes[axis];
    const int32_t index = side ? grid->counts[axis] - 1 : 0;
    return (face){index, at[index], at[index] - at[side ? index - 1 : 1]};
}

static isitl_status find_surface(const itl_grid *grid, const itl_placement *placement,
                                 itl_grid_survey *survey, isitl_error *error)
{
    const face top = face_of(grid, 2, 1);
    survey->ceiling = top.at + (grid->cell_centred ? top.outward / 2 : 0);
    survey->origin[2] = placement->has_surface ? placement->surface : survey->ceiling;
    if (survey->origin[2] > top.at + 1.01 * top.outward || survey->origin[2] <= grid->axes[2][0])
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the surface, z = %g m, lies outside the data, z = %g to %g m: check its "
                        "value and unit",
                        survey->origin[2], grid->axes[2][0], top.at);
    survey->ceiling = fmax(survey->ceiling, survey->origin[2]);
    /* Little heat leaves by the top, so it is treated as adiabatic, which is a symmetry plane. */
    if (survey->ceiling > top.at + 0.05 * top.outward)
        survey->mirrors[2][1] = survey->ceiling;
    return ISITL_OK;
}

static double symmetry_plane(const itl_grid *grid, const itl_placement *placement,
                             const itl_grid_survey *survey, int axis, int side)
{
    const face edge = face_of(grid, axis, side);
    const double across = axis == 0 ? cos(placement->heading) : sin(placement->heading);
    if (fabs(across) > 1e-3)
        return NAN;
    if (!placement->has_beam && survey->hottest[axis][edge.index] < survey->peak)
        return NAN;
    /* With no beam position, a face half a cell from zero is taken to be the cell centres beside a
     * symmetry plane at zero. */
    const double cells =
        ((placement->has_beam ? placement->beam[axis] : 0) - edge.at) / edge.outward;
    if (cells > 0.25 && cells < 0.75)
        return edge.at + cells * edge.outward;
    if (placement->has_beam)
        return fabs(cells) <= 0.25 ? edge.at : NAN;
    return edge.at + (grid->cell_centred ? edge.outward / 2 : 0);
}

static void classify_faces(const itl_grid *grid, const itl_placement *placement,
                           itl_grid_survey *survey)
{
    for (int axis = 0; axis < (placement->has_no_bottom ? 2 : 3); axis++)
        for (int side = 0; side < (axis == 2 ? 1 : 2); side++) {
            if (axis < 2 && (side == 0 || isnan(survey->mirrors[axis][0])))
                survey->mirrors[axis][side] = symmetry_plane(grid, placement, survey, axis, side);
            const double temperature = survey->hottest[axis][face_of(grid, axis, side).index];
            if (isnan(survey->mirrors[axis][side]) && temperature > survey->cut_temperature) {
                survey->cut_temperature = temperature;
                survey->cut_axis = axis;
                survey->cut_side = side;
            }
        }
}

static isitl_status find_beam(const itl_grid *grid, const itl_placement *placement,
                              itl_grid_survey *survey, isitl_error *error)
{
    for (int axis = 0; axis < 2; axis++) {
        /* Some solvers cap the temperature. The beam is then taken to be at the middle of the
         * capped nodes. */
        int32_t hottest = 0, last = grid->counts[axis] - 1;
        while (survey->hottest[axis][hottest] < survey->peak)
            hottest++;
        while (survey->hottest[axis][last] < survey->peak)
            last--;
        const double *at = grid->axes[axis], span = at[grid->counts[axis] - 1] - at[0];
        survey->origin[axis] =
            placement->has_beam ? placement->beam[axis] : (at[hottest] + at[last]) / 2;
        if (fabs(survey->origin[axis] - at[hottest]) > 3 * span + 1e-3)
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the beam, at %c = %g m, is far from the hottest metal, at %g m: check "
                            "its position and unit",
                            'x' + axis, survey->origin[axis], at[hottest]);
    }
    return ISITL_OK;
}

isitl_status itl_grid_survey_values(const itl_grid *grid, itl_grid_survey *survey, itl_arena *arena,
                                    isitl_error *error)
{
    *survey = (itl_grid_survey){.coldest = INFINITY};
    for (int axis = 0; axis < 3; axis++)
        ITL_NEW(survey->hottest[axis], grid->counts[axis], arena, error);
    for (int32_t k = 0; k < grid->counts[2]; k++)
        for (int32_t j = 0; j < grid->counts[1]; j++)
            ITL_TRY(survey_row(grid, j, k, survey, error));
    return ISITL_OK;
}

isitl_status itl_grid_survey_faces(const itl_grid *grid, const itl_placement *placement,
                                   itl_grid_survey *survey, isitl_error *error)
{
    for (int axis = 0; axis < 3; axis++)
        survey->mirrors[axis][0] = survey->mirrors[axis][1] = NAN;
    if (survey->peak == 0)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "there is no metal: its fraction is always below 0.5");
    ITL_TRY(find_surface(grid, placement, survey, error));
    classify_faces(grid, placement, survey);
    return find_beam(grid, placement, survey, error);
}

void itl_grid_survey_box(const itl_grid *grid, const itl_grid_survey *survey, double level,
                         int32_t first[3], int32_t last[3])
{
    for (int axis = 0; axis < 3; axis++) {
        for (first[axis] = 0; survey->hottest[axis][first[axis]] < level;)
            first[axis]++;
        for (last[axis] = grid->counts[axis] - 1; survey->hottest[axis][last[axis]] < level;)
            last[axis]--;
    }
}

/* The hottest metal that shares a face with a node. */
static double hottest_beside(const itl_grid *grid, int32_t i, int32_t j, int32_t k)
{
    double hottest = 0;
    for (int move = 0; move < 6; move++) {
        int32_t node[3] = {i, j, k};
        const int32_t place = node[move / 2] += move % 2 ? 1 : -1;
        if (place >= 0 && place < grid->counts[move / 2] &&
            !itl_is_gas(grid, node[0], node[1], node[2]))
            hottest = fmax(hottest, itl_array_at(&grid->temperature, node[0], node[1], node[2]));
    }
    return hottest;
}

void itl_grid_survey_gaps(const itl_grid *grid, const char *what, itl_grid_survey *survey)
{
    for (int32_t j = 0; j < grid->counts[1]; j++)
        for (int32_t i = 0; i < grid->counts[0]; i++)
            for (int32_t k = 0; k < grid->counts[2] && itl_is_gas(grid, i, j, k); k++) {
                const double temperature = hottest_beside(grid, i, j, k);
                survey->cut_by = temperature > survey->cut_temperature ? what : survey->cut_by;
                survey->cut_temperature = fmax(survey->cut_temperature, temperature);
            }
}

static double share_of_gas_at_top(const itl_grid *grid)
{
    const int32_t *counts = grid->counts;
    double gas = 0;
    for (int32_t j = 0; grid->metal.data && j < counts[1]; j++)
        for (int32_t i = 0; i < counts[0]; i++)
            gas += itl_is_gas(grid, i, j, counts[2] - 1);
    return gas / counts[0] / counts[1];
}

bool itl_top_is_mostly_gas(const itl_grid *grid)
{
    return share_of_gas_at_top(grid) > 0.5;
}

isitl_status itl_grid_survey_check_bottom(const itl_grid *grid, const itl_grid_survey *survey,
                                          isitl_error *error)
{
    if (survey->hottest[2][0] > 0 || survey->peak == 0 || itl_top_is_mostly_gas(grid))
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_DATA,
                    "its metal lies above its gas: if that fraction is the gas's, name the metal's "
                    "with --metal-array; if z does not point up, add --up");
}

/* In each column the metal ends at the lowest gas. Powder and the bead raise that height and the
 * keyhole lowers it, so the plate's surface is its mode over the columns. */
isitl_status itl_find_plate(const itl_grid *grid, itl_placement *placement, itl_arena *arena,
                            isitl_error *error)
{
    const int32_t *counts = grid->counts;
    double *heights;
    size_t count = 0, best = 0, most = 0;
    ITL_NEW(heights, (size_t)counts[0] * counts[1], arena, error);
    for (int32_t j = 0; j < counts[1]; j++)
        for (int32_t i = 0; i < counts[0]; i++) {
            int32_t k = 0;
            while (k < counts[2] && !itl_is_gas(grid, i, j, k))
                k++;
            if (!k || k == counts[2])
                continue;
            const double *z = grid->axes[2] + k, below = itl_array_at(&grid->metal, i, j, k - 1);
            heights[count++] = z[-1] + (z[0] - z[-1]) * (below - 0.5) /
                                           (below - itl_array_at(&grid->metal, i, j, k));
        }
    itl_sort(heights, count);
    const double near = 0.1 * (grid->axes[2][counts[2] - 1] - grid->axes[2][0]) / counts[2];
    for (size_t first = 0, end = 0; first < count; first++) {
        while (end < count && heights[end] <= heights[first] + near)
            end++;
        best = end - first > most ? (first + end) / 2 : best;
        most = ITL_MAX(most, end - first);
    }
    placement->surface = heights[best];
    placement->has_surface = count;
    return ISITL_OK;
}

isitl_status itl_grid_survey_check_top(const itl_grid *grid, const itl_grid_survey *survey,
                                       isitl_error *error)
{
    const int32_t top = grid->counts[2] - 1;
    if (survey->origin[2] < grid->axes[2][top] || survey->hottest[2][top] == 0 ||
        survey->hottest[2][top] >=
            survey->coldest + fmin(0.15 * (survey->peak - survey->coldest), 400))
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_DATA,
                    "the top of the data is taken for the surface, but reaches only %.0f K of the "
                    "%.0f K below it: if z does not point up, add --up; if there is gas or powder "
                    "above the plate, give the surface's height",
                    survey->hottest[2][top], survey->peak);
}

isitl_status itl_grid_survey_check_closed(const itl_grid_survey *survey, double level,
                                          isitl_error *error)
{
    static const char *const sides[3][2] = {
        {"-x side", "+x side"}, {"-y side", "+y side"}, {"bottom"}};
    if (level > survey->cut_temperature)
        return ISITL_OK;
    if (survey->cut_by)
        return ITL_FAIL(
            error, ISITL_ERROR_CLIPPED,
            "the %g K isotherm is cut off by %s; the coldest level that closes is %.0f K", level,
            survey->cut_by, floor(survey->cut_temperature) + 1);
    return ITL_FAIL(error, ISITL_ERROR_CLIPPED,
                    "the %g K isotherm is cut off by the %s of the data; the coldest level that "
                    "closes is %.0f K, so raise the level or export a larger region",
                    level, sides[survey->cut_axis][survey->cut_side],
                    floor(survey->cut_temperature) + 1);
}
