/* Values that a file marks as absent, and those that a predicted pool gives only as bounds. */
#include "field/reading/source.h"
#include "runtime/core/text.h"

#include <isitl/pool.h>

/* The bits of vtkGhostType, as vtkDataSetAttributes names them. */
enum {
    DUPLICATE = 1,
    HIDDEN_POINT = 2,
    REFINED_CELL = 8,
    HIDDEN_CELL = 32
};

itl_marking itl_marking_of(const char *label)
{
    if (itl_same_name(label, "vtkGhostLevels") || itl_same_name(label, "avtGhostZones"))
        return ITL_GHOST_LEVELS;
    return itl_same_name(label, "vtkGhostType")        ? ITL_GHOST_BITS
           : itl_same_name(label, "vtkValidPointMask") ? ITL_VALID_MASK
                                                       : ITL_NO_MARKING;
}

itl_presence itl_presence_of(itl_marking marking, double value, bool on_cells)
{
    if (marking != ITL_GHOST_BITS)
        return marking == ITL_VALID_MASK ? (value == 0 ? ITL_HIDDEN : ITL_PRESENT)
                                         : (value > 0 ? ITL_REPEATED : ITL_PRESENT);
    const int bits = (int)itl_clamp(value, 0, 255);
    return bits & (DUPLICATE | REFINED_CELL)                      ? ITL_REPEATED
           : bits & (HIDDEN_CELL | (on_cells ? 0 : HIDDEN_POINT)) ? ITL_HIDDEN
                                                                  : ITL_PRESENT;
}

/* The planes along each axis that hold any value. False if there are none. */
static bool find_present(const itl_source *source, int64_t first[3], int64_t last[3])
{
    const float *temperature = source->columns[ITL_TEMPERATURE];
    int64_t node[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = source->counts[axis];
        last[axis] = -1;
    }
    for (node[2] = 0; node[2] < source->counts[2]; node[2]++)
        for (node[1] = 0; node[1] < source->counts[1]; node[1]++)
            for (node[0] = 0; node[0] < source->counts[0]; node[0]++, temperature++)
                for (int axis = 0; *temperature != ITL_ABSENT_VALUE && axis < 3; axis++) {
                    first[axis] = ITL_MIN(first[axis], node[axis]);
                    last[axis] = ITL_MAX(last[axis], node[axis]);
                }
    return last[0] >= 0;
}

/* Drops a grid's outer planes that hold nothing, so that its faces are those of the data. */
static void trim_grid(itl_source *source, const int64_t first[3], const int64_t last[3])
{
    const int64_t *counts = source->counts, row = last[0] - first[0] + 1;
    for (int column = ITL_TEMPERATURE; column < ITL_SOURCE_COLUMNS; column++) {
        float *values = source->columns[column], *to = values;
        for (int64_t k = first[2]; values && k <= last[2]; k++)
            for (int64_t j = first[1]; j <= last[1]; j++, to += row)
                memmove(to, values + (k * counts[1] + j) * counts[0] + first[0], row * sizeof *to);
    }
    source->count = 1;
    for (int axis = 0; axis < 3; axis++) {
        /* A cell ends as far beyond its centre as it began before it. */
        const double *at = source->axes[axis];
        const int rising = at[counts[axis] - 1] > at[0];
        double *start = &source->box[!rising][axis], *end = &source->box[rising][axis];
        for (int64_t i = 0; source->box_is_grid && i < first[axis]; i++)
            *start = 2 * at[i] - *start;
        for (int64_t i = counts[axis] - 1; source->box_is_grid && i > last[axis]; i--)
            *end = 2 * at[i] - *end;
        source->axes[axis] += first[axis];
        source->count *= source->counts[axis] = last[axis] - first[axis] + 1;
    }
}

/* Drops a cloud's absent points, but for those that mark a hollow among the others. In a file of
 * several pieces, another piece fills what one hides. False if nothing is left. */
static bool trim_cloud(itl_source *source)
{
    float **columns = source->columns;
    double ranges[3][2] = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
    for (size_t i = 0; i < source->count; i++)
        for (int axis = 0; columns[ITL_TEMPERATURE][i] != ITL_ABSENT_VALUE && axis < 3; axis++)
            itl_range_include(ranges[axis], columns[axis][i]);
    size_t kept = 0;
    for (size_t i = 0; i < source->count; i++) {
        bool hollow = !source->pieces_overlap;
        for (int axis = 0; axis < 3; axis++)
            hollow &= columns[axis][i] >= ranges[axis][0] && columns[axis][i] <= ranges[axis][1];
        /* A mesh's nodes on the surface belong to the absent elements above it too. */
        for (int axis = 0; !source->on_cells && axis < 3; axis++)
            hollow &= columns[axis][i] > ranges[axis][0] && columns[axis][i] < ranges[axis][1];
        if (columns[ITL_TEMPERATURE][i] == ITL_ABSENT_VALUE && !hollow)
            continue;
        for (int column = 0; column < ITL_SOURCE_COLUMNS && columns[column]; column++)
            columns[column][kept] = columns[column][i];
        kept++;
    }
    source->count = kept;
    return kept;
}

static isitl_status absent_to_gas(itl_source *source, isitl_error *error)
{
    float *temperature = source->columns[ITL_TEMPERATURE], **metal = &source->columns[ITL_METAL];
    for (size_t i = 0; i < source->count; i++) {
        if (temperature[i] != ITL_ABSENT_VALUE)
            continue;
        if (!*metal) {
            ITL_NEW(*metal, source->count, &source->arena, error);
            for (size_t j = 0; j < source->count; j++)
                (*metal)[j] = 1;
        }
        (*metal)[i] = 0;
        temperature[i] = NAN;
        source->gaps = "values that the file marks as absent";
    }
    return ISITL_OK;
}

isitl_status itl_source_drop_absent(itl_source *source, isitl_error *error)
{
    int64_t first[3] = {0}, last[3] = {0};
    if (!(source->axes[0] ? find_present(source, first, last) : trim_cloud(source)))
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "all of its temperatures are 0 K or marked absent");
    if (source->axes[0])
        trim_grid(source, first, last);
    return absent_to_gas(source, error);
}

/* Whether the column of regions is one that this library saved with a predicted pool, and not
 * another program's own numbering. In ours, a point outside the levels has no temperature, or the
 * nearest level's, unless the field is `whole`. Also gives the range of the temperatures inside. */
static bool regions_are_ours(const itl_source *source, double known[2], bool *whole)
{
    const float *temperature = source->columns[ITL_TEMPERATURE],
                *region = source->columns[ITL_METAL];
    double ranges[4][2];
    size_t outside = 0;
    for (int i = 0; i < 4; i++)
        memcpy(ranges[i], (double[]){INFINITY, -INFINITY}, sizeof ranges[i]);
    for (size_t i = 0; i < source->count; i++) {
        if (!(region[i] >= 0 && region[i] < 4) || (region[i] == 0 && isnan(temperature[i])))
            return false;
        itl_range_include(ranges[(int)region[i]], temperature[i]);
        outside += region[i] == ISITL_COLDER;
    }
    memcpy(known, ranges[ISITL_INSIDE], sizeof ranges[0]);
    *whole = ranges[ISITL_COLDER][0] < ranges[ISITL_COLDER][1];
    return outside && known[0] < known[1] && !(ranges[ISITL_COLDER][1] > known[0] + 0.01) &&
           !(*whole && isfinite(ranges[ISITL_GAS][0]));
}

/* Extrapolates the temperature from inside the coldest level to a node outside, so that
 * interpolation finds that isotherm in its place. */
static float continue_outward(const itl_source *source, size_t node, double coldest)
{
    const float *temperature = source->columns[ITL_TEMPERATURE],
                *region = source->columns[ITL_METAL];
    double sum = 0, count = 0;
    int64_t stride = 1;
    for (int axis = 0; axis < 3; stride *= source->counts[axis++])
        for (int sign = -1; sign < 2; sign += 2) {
            const int64_t place = (int64_t)node / stride % source->counts[axis] + 2L * sign;
            const size_t near = node + sign * stride, far = near + sign * stride;
            if (place < 0 || place >= source->counts[axis] || region[near] != ISITL_INSIDE)
                continue;
            sum += region[far] == ISITL_INSIDE ? 2 * temperature[near] - temperature[far]
                                               : 0.98 * coldest;
            count++;
        }
    return (float)itl_clamp(count > 0 ? sum / count : 0.95 * coldest, 0.9 * coldest,
                            0.9995 * coldest);
}

void itl_source_use_regions(itl_source *source, double known[2])
{
    float *temperature = source->columns[ITL_TEMPERATURE], *region = source->columns[ITL_METAL];
    double range[2];
    bool gas = false, whole;
    if (source->axes[0] && regions_are_ours(source, range, &whole)) {
        known[0] = whole ? known[0] : range[0];
        for (size_t i = 0; !whole && i < source->count; i++) {
            if (region[i] == ISITL_COLDER)
                temperature[i] = continue_outward(source, i, range[0]);
            if (region[i] == ISITL_HOTTER)
                temperature[i] = (float)(known[1] = range[1]);
        }
        for (size_t i = 0; i < source->count; i++) {
            gas |= region[i] == ISITL_GAS;
            region[i] = region[i] == ISITL_GAS ? 0.0f : 1.0f;
        }
    }
    if (!gas) {
        itl_release(&source->arena, region);
        source->columns[ITL_METAL] = NULL;
    }
}
