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

static isitl_status scan_row(const itl_grid *grid, int32_t j, int32_t k, itl_grid_survey *scan,
                             isitl_error *error)
{
    const itl_array temperatures = grid->temperature, metals = grid->metal;
    float hottest = 0, coldest = (float)scan->coldest;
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
        scan->hottest[0][i] = ITL_MAX(scan->hottest[0][i], value);
        hottest = ITL_MAX(hottest, value);
        coldest = ITL_MIN(coldest, value);
    }
    scan->hottest[1][j] = ITL_MAX(scan->hottest[1][j], hottest);
    scan->hottest[2][k] = ITL_MAX(scan->hottest[2][k], hottest);
    scan->peak = ITL_MAX(scan->peak, hottest);
    scan->coldest = coldest;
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
                                 itl_grid_survey *scan, isitl_error *error)
{
    const face top = face_of(grid, 2, 1);
    scan->ceiling = top.at + (grid->cell_centred ? top.outward / 2 : 0);
    scan->origin[2] = placement->has_surface ? placement->surface : scan->ceiling;
    if (scan->origin[2] > top.at + 1.01 * top.outward || scan->origin[2] <= grid->axes[2][0])
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the surface, z = %g m, lies outside the data, z = %g to %g m: check its "
                        "value and unit",
                        scan->origin[2], grid->axes[2][0], top.at);
    scan->ceiling = fmax(scan->ceiling, scan->origin[2]);
    /* Little heat leaves by the top, so above the last node the field is nearly its own mirror. */
    if (scan->ceiling > top.at + 0.05 * top.outward)
        scan->mirrors[2][1] = scan->ceiling;
    return ISITL_OK;
}

static double symmetry_plane(const itl_grid *grid, const itl_placement *placement,
                             const itl_grid_survey *scan, int axis, int side)
{
    const face edge = face_of(grid, axis, side);
    const double across = axis == 0 ? cos(placement->heading) : sin(placement->heading);
    if (fabs(across) > 1e-3)
        return NAN;
    if (!placement->has_beam && scan->hottest[axis][edge.index] < scan->peak)
        return NAN;
    /* Without a beam, a face half a cell from zero is taken for a cell centre next to
     * that plane. */
    const double cells =
        ((placement->has_beam ? placement->beam[axis] : 0) - edge.at) / edge.outward;
    if (cells > 0.25 && cells < 0.75)
        return edge.at + cells * edge.outward;
    if (placement->has_beam)
        return fabs(cells) <= 0.25 ? edge.at : NAN;
    return edge.at + (grid->cell_centred ? edge.outward / 2 : 0);
}

static void classify_faces(const itl_grid *grid, const itl_placement *placement,
                           itl_grid_survey *scan)
{
    for (int axis = 0; axis < (placement->has_no_bottom ? 2 : 3); axis++)
        for (int side = 0; side < (axis == 2 ? 1 : 2); side++) {
            if (axis < 2 && (side == 0 || isnan(scan->mirrors[axis][0])))
                scan->mirrors[axis][side] = symmetry_plane(grid, placement, scan, axis, side);
            const double temperature = scan->hottest[axis][face_of(grid, axis, side).index];
            if (isnan(scan->mirrors[axis][side]) && temperature > scan->cut_temperature) {
                scan->cut_temperature = temperature;
                scan->cut_axis = axis;
                scan->cut_side = side;
            }
        }
}

static isitl_status find_beam(const itl_grid *grid, const itl_placement *placement,
                              itl_grid_survey *scan, isitl_error *error)
{
    for (int axis = 0; axis < 2; axis++) {
        /* Some solvers cap the temperature, and the beam is then amid the cap. */
        int32_t hottest = 0, last = grid->counts[axis] - 1;
        while (scan->hottest[axis][hottest] < scan->peak)
            hottest++;
        while (scan->hottest[axis][last] < scan->peak)
            last--;
        const double *at = grid->axes[axis], span = at[grid->counts[axis] - 1] - at[0];
        scan->origin[axis] =
            placement->has_beam ? placement->beam[axis] : (at[hottest] + at[last]) / 2;
        if (fabs(scan->origin[axis] - at[hottest]) > 3 * span + 1e-3)
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the beam, at %c = %g m, is far from the hottest metal, at %g m: check "
                            "its position and unit",
                            'x' + axis, scan->origin[axis], at[hottest]);
    }
    return ISITL_OK;
}

isitl_status itl_grid_survey_values(const itl_grid *grid, itl_grid_survey *scan, itl_arena *arena,
                                    isitl_error *error)
{
    *scan = (itl_grid_survey){.coldest = INFINITY};
    for (int axis = 0; axis < 3; axis++)
        ITL_NEW(scan->hottest[axis], grid->counts[axis], arena, error);
    for (int32_t k = 0; k < grid->counts[2]; k++)
        for (int32_t j = 0; j < grid->counts[1]; j++)
            ITL_TRY(scan_row(grid, j, k, scan, error));
    return ISITL_OK;
}

isitl_status itl_grid_survey_faces(const itl_grid *grid, const itl_placement *placement,
                                   itl_grid_survey *scan, isitl_error *error)
{
    for (int axis = 0; axis < 3; axis++)
        scan->mirrors[axis][0] = scan->mirrors[axis][1] = NAN;
    if (scan->peak == 0)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "there is no metal: its fraction is always below 0.5");
    ITL_TRY(find_surface(grid, placement, scan, error));
    classify_faces(grid, placement, scan);
    return find_beam(grid, placement, scan, error);
}

void itl_grid_survey_box(const itl_grid *grid, const itl_grid_survey *scan, double level,
                         int32_t first[3], int32_t last[3])
{
    for (int axis = 0; axis < 3; axis++) {
        for (first[axis] = 0; scan->hottest[axis][first[axis]] < level;)
            first[axis]++;
        for (last[axis] = grid->counts[axis] - 1; scan->hottest[axis][last[axis]] < level;)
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

void itl_grid_survey_gaps(const itl_grid *grid, const char *what, itl_grid_survey *scan)
{
    for (int32_t j = 0; j < grid->counts[1]; j++)
        for (int32_t i = 0; i < grid->counts[0]; i++)
            for (int32_t k = 0; k < grid->counts[2] && itl_is_gas(grid, i, j, k); k++) {
                const double temperature = hottest_beside(grid, i, j, k);
                scan->cut_by = temperature > scan->cut_temperature ? what : scan->cut_by;
                scan->cut_temperature = fmax(scan->cut_temperature, temperature);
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

isitl_status itl_grid_survey_check_bottom(const itl_grid *grid, const itl_grid_survey *scan,
                                          isitl_error *error)
{
    if (scan->hottest[2][0] > 0 || scan->peak == 0 || itl_top_is_mostly_gas(grid))
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_DATA,
                    "its metal lies above its gas: if that fraction is the gas's, name the metal's "
                    "with --metal-array; if z does not point up, add --up");
}

/* Going up, the plate ends at the first gas. Powder and the bead raise that and the keyhole lowers
 * it, but the plate is the level that most columns share. */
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

isitl_status itl_grid_survey_check_top(const itl_grid *grid, const itl_grid_survey *scan,
                                       isitl_error *error)
{
    const int32_t top = grid->counts[2] - 1;
    if (scan->origin[2] < grid->axes[2][top] || scan->hottest[2][top] == 0 ||
        scan->hottest[2][top] >= scan->coldest + fmin(0.15 * (scan->peak - scan->coldest), 400))
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_DATA,
                    "the top of the data is taken for the surface, but reaches only %.0f K of the "
                    "%.0f K below it: if z does not point up, add --up; if there is gas or powder "
                    "above the plate, give the surface's height",
                    scan->hottest[2][top], scan->peak);
}

isitl_status itl_grid_survey_check_closed(const itl_grid_survey *scan, double level,
                                          isitl_error *error)
{
    static const char *const sides[3][2] = {
        {"-x side", "+x side"}, {"-y side", "+y side"}, {"bottom"}};
    if (level > scan->cut_temperature)
        return ISITL_OK;
    if (scan->cut_by)
        return ITL_FAIL(
            error, ISITL_ERROR_CLIPPED,
            "the %g K isotherm is cut off by %s; the coldest level that closes is %.0f K", level,
            scan->cut_by, floor(scan->cut_temperature) + 1);
    return ITL_FAIL(error, ISITL_ERROR_CLIPPED,
                    "the %g K isotherm is cut off by the %s of the data; the coldest level that "
                    "closes is %.0f K, so raise the level or export a larger region",
                    level, sides[scan->cut_axis][scan->cut_side], floor(scan->cut_temperature) + 1);
}
