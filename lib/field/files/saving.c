/* Saving a field: as VTK, as a table, or as HDF5. */
#include "field/files/saving.h"

#include "formats/files/output.h"
#include "formats/text/number.h"

#include <stdio.h>

typedef struct {
    const isitl_field *field;
    const uint8_t *regions;
    itl_arena arena;
    isitl_output *output;
} writing;

static bool is_even(const itl_grid *grid)
{
    bool even = true;
    for (int axis = 0; axis < 3; axis++) {
        const double *at = grid->axes[axis],
                     step = (at[grid->counts[axis] - 1] - at[0]) / (grid->counts[axis] - 1);
        for (int32_t i = 0; i < grid->counts[axis]; i++)
            even &= fabs(at[i] - at[0] - i * step) < 1e-4 * step;
    }
    return even;
}

/* An image of cells starts half a cell before the first centre. */
static void write_image_header(const writing *w, char *text, size_t size)
{
    const itl_grid *grid = &w->field->grid;
    char origin[3][ITL_NUMBER_TEXT], spacing[3][ITL_NUMBER_TEXT], extent[80], arrays[400] = "";
    for (int axis = 0; axis < 3; axis++) {
        const double *at = grid->axes[axis],
                     step = (at[grid->counts[axis] - 1] - at[0]) / (grid->counts[axis] - 1);
        itl_number_text(at[0] - grid->cell_centred * step / 2, 15, origin[axis]);
        itl_number_text(step, 15, spacing[axis]);
    }
    const int32_t less = !grid->cell_centred;
    snprintf(extent, sizeof extent, "0 %d 0 %d 0 %d", grid->counts[0] - less,
             grid->counts[1] - less, grid->counts[2] - less);
    const char *const names[] = {"temperature", grid->metal.data ? "metal_fraction" : NULL,
                                 w->regions ? "region" : NULL};
    for (size_t i = 0, offset = 0; i < ITL_LENGTH(names);
         offset += names[i++] ? 8 + 4 * itl_grid_size(grid->counts) : 0)
        if (names[i])
            snprintf(strchr(arrays, 0), 130,
                     "<DataArray type='%s' Name='%s' format='appended' offset='%zu'/>\n",
                     i < 2 ? "Float32" : "UInt8", names[i], offset);
    const char *where = grid->cell_centred ? "Cell" : "Point";
    snprintf(text, size,
             "<?xml version='1.0'?>\n<VTKFile type='ImageData' version='1.0' "
             "byte_order='LittleEndian' header_type='UInt64'>\n"
             "<ImageData WholeExtent='%s' Origin='%s %s %s' Spacing='%s %s %s'>\n<Piece "
             "Extent='%s'>\n<%sData Scalars='temperature'>\n%s</%sData>\n"
             "</Piece>\n</ImageData>\n<AppendedData encoding='raw'>_",
             extent, origin[0], origin[1], origin[2], spacing[0], spacing[1], spacing[2], extent,
             where, arrays, where);
}

static isitl_status write_image(writing *w, isitl_error *error)
{
    const itl_grid *grid = &w->field->grid;
    const size_t size = itl_grid_size(grid->counts);
    char header[1200];
    float *dense;
    write_image_header(w, header, sizeof header);
    itl_put_text(w->output, header);
    ITL_NEW(dense, size, &w->arena, error);
    for (int i = 0; i < (grid->metal.data ? 2 : 1); i++) {
        itl_array_copy(i ? &grid->metal : &grid->temperature, grid->counts, dense);
        itl_put(w->output, &(uint64_t){size * sizeof *dense}, sizeof(uint64_t));
        itl_put(w->output, dense, size * sizeof *dense);
    }
    if (w->regions) {
        itl_put(w->output, &(uint64_t){size}, sizeof(uint64_t));
        itl_put(w->output, w->regions, size);
    }
    itl_put_text(w->output, "\n</AppendedData>\n</VTKFile>\n");
    return ISITL_OK;
}

static isitl_status write_table(writing *w, isitl_error *error)
{
    static const char *const region_names[] = {"inside\n", "colder\n", "hotter\n", "gas\n"};
    const itl_grid *grid = &w->field->grid;
    const uint8_t *region = w->regions;
    char (*coordinates[3])[ITL_NUMBER_TEXT + 1];
    for (int axis = 0; axis < 3; axis++) {
        ITL_NEW(coordinates[axis], grid->counts[axis], &w->arena, error);
        for (int32_t i = 0; i < grid->counts[axis]; i++)
            *strchr(itl_number_text(grid->axes[axis][i], 12, coordinates[axis][i]), 0) = ',';
    }
    itl_put_format(w->output, "x (m),y (m),z (m),temperature (K)%s%s\n",
                   grid->metal.data ? ",metal_fraction" : "", region ? ",region" : "");
    for (int32_t k = 0; k < grid->counts[2]; k++)
        for (int32_t j = 0; j < grid->counts[1]; j++)
            for (int32_t i = 0; i < grid->counts[0]; i++) {
                itl_put_text(w->output, coordinates[0][i]);
                itl_put_text(w->output, coordinates[1][j]);
                itl_put_text(w->output, coordinates[2][k]);
                itl_put_number(w->output, itl_array_at(&grid->temperature, i, j, k), 8,
                               grid->metal.data || region ? ',' : '\n');
                if (grid->metal.data)
                    itl_put_number(w->output, itl_array_at(&grid->metal, i, j, k), 7,
                                   region ? ',' : '\n');
                if (region)
                    itl_put_text(w->output, region_names[*region++]);
            }
    return ISITL_OK;
}

isitl_status itl_field_save(const isitl_field *field, const uint8_t *regions, const char *path,
                            isitl_error *error)
{
    const bool image = itl_path_ends_with(path, ".vti"), table = itl_path_ends_with(path, ".csv");
    const isitl_output_kind kind = !regions ? ISITL_OUTPUT_FIELD
                                   : table  ? ISITL_OUTPUT_RESULTS
                                            : ISITL_OUTPUT_PREDICTED_FIELD;
    if (!image && !table) {
        ITL_TRY(isitl_output_check(path, kind, error));
        return itl_write_hdf5_field(field, regions, path, error);
    }
    if (image && !is_even(&field->grid))
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "a VTK image needs an even grid: save this one as .csv or .h5");
    writing w = {field, regions, itl_arena_on(field->arena.context)};
    ITL_TRY(isitl_output_create(w.arena.context, path, kind, &w.output, error));
    return itl_arena_end(
        &w.arena,
        itl_output_close(w.output, (image ? write_image : write_table)(&w, error), error));
}

isitl_status isitl_field_save(const isitl_field *field, const char *path, isitl_error *error)
{
    ITL_REQUIRE(field && path, error);
    ITL_TRY(itl_require_whole(field, error));
    if (!itl_field_is_grid(field) || !field->grid.temperature.data)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "only a grid with temperatures can be saved");
    return itl_field_save(field, NULL, path, error);
}
