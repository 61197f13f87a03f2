/* The coarse grid of finite volumes that holds the part's old heat.
 *
 * Cells are cut: each knows its volume of metal, and the metal in its faces. The rest is powder.
 * Columns are even over the part, and widen through the plate around it. A row is a stack of
 * layers. Rows merge as they are buried, so their number grows with the logarithm of the height.
 */
#ifndef ITL_SCAN_PART_GRID_H
#define ITL_SCAN_PART_GRID_H

#include "scan/part/outline.h"

enum {
    ITL_MOST_EVEN_COLUMNS = 256, /* along x or y */
    ITL_MOST_MARGIN = 24,
    ITL_MOST_COLUMNS = ITL_MOST_EVEN_COLUMNS + 2 * ITL_MOST_MARGIN,
    ITL_MOST_ROWS = 96
};

/* A cell's metal: its faces toward +x, toward +y and below, and its volume. */
enum {
    ITL_METAL_BELOW = 2,
    ITL_METAL_VOLUME,
    ITL_METAL_VALUES
};

/* In cells: the least thickness of a row. */
constexpr double itl_thinnest_row = 0.7;

/* Arrays of cells are [row][y][x] from the bottom up. Rows are `plane` apart, and there is a spare
 * one below the first and above the last. */
typedef struct {
    double cell;
    int32_t counts[2], margin; /* the even columns start after the margin */
    double edges[2][ITL_MOST_COLUMNS + 1];
    size_t plane;
    int32_t rows, plate_rows, capacity;

    /* New layers gather in the row above the last. Until that is thick enough to stand alone, it is
     * part of the last row's cells. */
    double thicknesses[ITL_MOST_ROWS];
    int32_t gathered_layers;
    float *metal[ITL_METAL_VALUES];

    float *rises, *powder_rises; /* in temperature, above the plate's */
} itl_part_grid;

/* The plate, with `counts` even columns from `origin`, and room for a part of this height. */
isitl_status itl_grid_init(itl_part_grid *grid, const double origin[2], const int32_t counts[2],
                           double cell, double plate_thickness, double height, itl_arena *arena,
                           isitl_error *error);

/* An array of cells. */
isitl_status itl_grid_array(const itl_part_grid *grid, float **array, itl_arena *arena,
                            isitl_error *error);

/* Adds the outline's top layer, at the plate's temperature. */
void itl_grid_add_layer(itl_part_grid *grid, const itl_part_outline *outline);

static inline size_t itl_part_grid_size(const itl_part_grid *grid)
{
    return (size_t)grid->rows * grid->plane;
}

static inline double itl_column_width(const itl_part_grid *grid, int axis, int32_t column)
{
    return grid->edges[axis][column + 1] - grid->edges[axis][column];
}

/* These two count what has gathered above the last row. */
static inline double itl_row_thickness(const itl_part_grid *grid, int32_t row)
{
    return grid->thicknesses[row] + (row + 1 == grid->rows ? grid->thicknesses[row + 1] : 0);
}

static inline float itl_cell_metal(const itl_part_grid *grid, int value, size_t cell)
{
    const float *metal = grid->metal[value];
    const bool has_gathered =
        value != ITL_METAL_BELOW && cell + grid->plane >= itl_part_grid_size(grid);
    return metal[cell] + (has_gathered ? metal[cell + grid->plane] : 0);
}

/* The volumes of a row's cells, less their metal. */
void itl_row_powder(const itl_part_grid *grid, int32_t row, float *volumes);

#endif
