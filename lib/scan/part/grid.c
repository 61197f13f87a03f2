#include "scan/part/grid.h"

/* From each of the plate's outer columns to the next, and from each of its rows. */
static constexpr double column_growth = 1.5;
static constexpr double row_growth = 1.45;

/* Two rows merge once they are together no thicker than this share of their depth. */
static constexpr double merging_share = 0.35;

/* In kelvin. Heat that diffused into exact zeros would leave denormal numbers, which are slow. */
static constexpr float least_rise = 1e-10f;

isitl_status itl_grid_array(const itl_part_grid *g, float **array, itl_arena *arena,
                            isitl_error *error)
{
    ITL_NEW(*array, ((size_t)g->capacity + 2) * g->plane, arena, error);
    *array += g->plane;
    return ISITL_OK;
}

static void lay_columns(itl_part_grid *g, const double origin[2], const int32_t counts[2],
                        double reach)
{
    double offsets[ITL_MOST_MARGIN + 1] = {};
    for (double width = g->cell; offsets[g->margin] < reach && g->margin < ITL_MOST_MARGIN;) {
        offsets[g->margin + 1] = offsets[g->margin] + width;
        width *= column_growth;
        g->margin++;
    }
    for (int axis = 0; axis < 2; axis++) {
        double *even = g->edges[axis] + g->margin;
        g->counts[axis] = counts[axis] + 2 * g->margin;
        for (int32_t i = 0; i <= counts[axis]; i++)
            even[i] = origin[axis] + i * g->cell;
        for (int32_t i = 1; i <= g->margin; i++) {
            even[-i] = even[0] - offsets[i];
            even[counts[axis] + i] = even[counts[axis]] + offsets[i];
        }
    }
    g->plane = itl_round_up((size_t)g->counts[0] * (size_t)g->counts[1], 16);
}

static void lay_plate_rows(itl_part_grid *g, double plate_thickness)
{
    /* A thinner plate would need a shorter step. */
    double left = fmax(plate_thickness, g->cell), from_top[ITL_MOST_ROWS];
    for (double next = itl_thinnest_row * g->cell; left > 0; g->rows++) {
        from_top[g->rows] = left < 2 * next ? left : next;
        left -= from_top[g->rows];
        next *= row_growth;
    }
    g->plate_rows = g->rows;
    for (int32_t row = 0; row < g->rows; row++)
        g->thicknesses[row] = from_top[g->rows - 1 - row];
}

static void fill_plate(itl_part_grid *g)
{
    for (int32_t row = 0; row < g->rows; row++)
        for (int32_t j = 0; j < g->counts[1]; j++)
            for (int32_t i = 0; i < g->counts[0]; i++) {
                const size_t at = (size_t)row * g->plane + (size_t)(j * g->counts[0] + i);
                const double dx = itl_column_width(g, 0, i), dy = itl_column_width(g, 1, j),
                             dz = g->thicknesses[row];
                g->metal[0][at] = (float)(dy * dz);
                g->metal[1][at] = (float)(dx * dz);
                g->metal[ITL_METAL_BELOW][at] = (float)(dx * dy);
                g->metal[ITL_METAL_VOLUME][at] = (float)(dx * dy * dz);
                g->rises[at] = least_rise;
            }
}

isitl_status itl_grid_init(itl_part_grid *g, const double origin[2], const int32_t counts[2],
                           double cell, double plate_thickness, double height, itl_arena *arena,
                           isitl_error *error)
{
    g->cell = cell;
    lay_columns(g, origin, counts, plate_thickness);
    lay_plate_rows(g, plate_thickness);
    /* Each pair of rows is deeper than the last by at least the merging share. */
    const double in_rows = height / (itl_thinnest_row * cell);
    const double part_rows = fmin(in_rows, 2 * log1p(in_rows) / log1p(merging_share));
    g->capacity = (int32_t)fmin(g->rows + part_rows + 4, ITL_MOST_ROWS - 1);
    for (int i = 0; i < ITL_METAL_VALUES; i++)
        ITL_TRY(itl_grid_array(g, &g->metal[i], arena, error));
    ITL_TRY(itl_grid_array(g, &g->rises, arena, error));
    ITL_TRY(itl_grid_array(g, &g->powder_rises, arena, error));
    fill_plate(g);
    return ISITL_OK;
}

static float powder_volume(double whole, float metal)
{
    return metal < 0.9999 * whole ? (float)whole - metal : 0;
}

static double column_area(const itl_part_grid *g, size_t column)
{
    const int32_t j = (int32_t)column / g->counts[0], i = (int32_t)column % g->counts[0];
    return j < g->counts[1] ? itl_column_width(g, 0, i) * itl_column_width(g, 1, j) : 0;
}

void itl_row_powder(const itl_part_grid *g, int32_t row, float *volumes)
{
    const double thickness = itl_row_thickness(g, row);
    size_t at = (size_t)row * g->plane;
    for (int32_t j = 0; j < g->counts[1]; j++)
        for (int32_t i = 0; i < g->counts[0]; i++, at++)
            *volumes++ =
                powder_volume(itl_column_width(g, 0, i) * itl_column_width(g, 1, j) * thickness,
                              itl_cell_metal(g, ITL_METAL_VOLUME, at));
}

/* The mean of two rises, by their volumes. */
static float mixed(float rise, float volume, float other_rise, float other_volume)
{
    const float both = volume + other_volume;
    return both > 0 ? rise * (volume / both) + other_rise * (other_volume / both) : least_rise;
}

/* Of a layer in one even column, in pixels. */
typedef struct {
    float area, faces[2];
    float contacts[ITL_COVERS - 1]; /* with each of the layers below */
} section;

static section measure_section(const itl_part_outline *o, int32_t i, int32_t j)
{
    const size_t side = (size_t)1 << (o->level_count - 1), stride = (size_t)o->levels->counts[0];
    const size_t corner = side * ((size_t)j * stride + (size_t)i);
    const float *cover = o->covers[0];
    section s = {};
    for (size_t row = 0; row < side; row++)
        for (size_t at = corner + row * stride, end = at + side; at < end; at++)
            s.area += cover[at];
    if (s.area == 0)
        return s;
    for (size_t row = 0; row < side; row++) {
        for (size_t at = corner + row * stride, end = at + side; at < end; at++)
            for (int k = 1; k < ITL_COVERS; k++)
                s.contacts[k - 1] += ITL_MIN(cover[at], o->covers[k][at]);
        const size_t right = corner + row * stride + side - 1,
                     back = corner + (side - 1) * stride + row;
        s.faces[0] += ITL_MIN(cover[right], cover[right + 1]);
        s.faces[1] += ITL_MIN(cover[back], cover[back + stride]);
    }
    return s;
}

/* Supports are often scanned in every second layer, and melt through the one between. */
static float contact(float direct, float skipping)
{
    return direct < skipping / 4 ? skipping : direct;
}

static void gather_layer(itl_part_grid *g, const itl_part_outline *o, double thickness)
{
    const itl_outline_level *coarsest = &o->levels[o->level_count - 1];
    const float pixel = (float)o->levels->pixel, dz = (float)thickness;
    const size_t top = itl_part_grid_size(g) - g->plane;
    const double before = itl_row_thickness(g, g->rows - 1);
    for (size_t column = 0; column < g->plane; column++) {
        const int32_t i = (int32_t)column % g->counts[0] - g->margin,
                      j = (int32_t)column / g->counts[0] - g->margin;
        /* The outline's last columns are always bare. */
        const bool even =
            i >= 0 && j >= 0 && i + 1 < coarsest->counts[0] && j + 1 < coarsest->counts[1];
        const section s = even ? measure_section(o, i, j) : (section){};
        const size_t at = top + column, above = at + g->plane;
        const double area = column_area(g, column);
        const float had = itl_cell_metal(g, ITL_METAL_VOLUME, at),
                    added = s.area * pixel * pixel * dz;
        g->rises[at] = mixed(g->rises[at], had, least_rise, added);
        g->powder_rises[at] = mixed(g->powder_rises[at], powder_volume(area * before, had),
                                    least_rise, powder_volume(area * thickness, added));
        g->metal[ITL_METAL_VOLUME][above] += added;
        for (int axis = 0; axis < 2; axis++)
            g->metal[axis][above] += s.faces[axis] * pixel * dz;
        float *below = &g->metal[ITL_METAL_BELOW][above];
        if (g->gathered_layers < 2)
            *below = contact(g->gathered_layers ? *below : s.contacts[0] * pixel * pixel,
                             s.contacts[1] * pixel * pixel);
    }
    g->thicknesses[g->rows] += thickness;
    g->gathered_layers++;
}

/* Makes one row of this and the next. Nothing has gathered above the last. */
static void merge_rows(itl_part_grid *g, int32_t row)
{
    const size_t first = (size_t)row * g->plane;
    const float *volumes = g->metal[ITL_METAL_VOLUME];
    for (size_t at = first, above = first + g->plane; at < first + g->plane; at++, above++) {
        const double area = column_area(g, at - first);
        g->rises[at] = mixed(g->rises[at], volumes[at], g->rises[above], volumes[above]);
        g->powder_rises[at] = mixed(
            g->powder_rises[at], powder_volume(area * g->thicknesses[row], volumes[at]),
            g->powder_rises[above], powder_volume(area * g->thicknesses[row + 1], volumes[above]));
        for (int i = 0; i < ITL_METAL_VALUES; i++)
            g->metal[i][at] += i == ITL_METAL_BELOW ? 0 : g->metal[i][above];
    }
    /* The empty row above the last moves down too. */
    const size_t moved = (size_t)(g->rows - row - 1);
    float *arrays[2 + ITL_METAL_VALUES] = {g->rises, g->powder_rises};
    for (int i = 0; i < ITL_METAL_VALUES; i++)
        arrays[2 + i] = g->metal[i];
    for (size_t i = 0; i < ITL_LENGTH(arrays); i++)
        memmove(arrays[i] + first + g->plane, arrays[i] + first + 2 * g->plane,
                moved * g->plane * sizeof(float));
    g->thicknesses[row] += g->thicknesses[row + 1];
    memmove(g->thicknesses + row + 1, g->thicknesses + row + 2, moved * sizeof *g->thicknesses);
    g->plate_rows -= row < g->plate_rows;
    g->rows--;
}

/* The plate's rows are not merged with the part's, whose shape is so different. */
static void merge_buried_rows(itl_part_grid *g)
{
    double depth = 0;
    for (int32_t row = g->rows - 2; row >= 0; row--) {
        const double pair = g->thicknesses[row] + g->thicknesses[row + 1];
        const bool is_full = row == g->plate_rows && g->rows == g->capacity;
        if (row + 1 != g->plate_rows && (pair <= merging_share * depth || is_full))
            merge_rows(g, row);
        else
            depth += g->thicknesses[row + 1];
    }
}

void itl_grid_add_layer(itl_part_grid *g, const itl_part_outline *o)
{
    gather_layer(g, o, itl_outline_height(o, o->top) - itl_outline_height(o, o->top - 1));
    if (g->thicknesses[g->rows] < itl_thinnest_row * g->cell)
        return;
    const size_t above = itl_part_grid_size(g), bytes = g->plane * sizeof(float);
    memcpy(g->rises + above, g->rises + above - g->plane, bytes);
    memcpy(g->powder_rises + above, g->powder_rises + above - g->plane, bytes);
    g->rows++;
    g->gathered_layers = 0;
    merge_buried_rows(g);
}
