/* The table of pools, and a layer's maps as a VTK image. */
#include "formats/export/csv_writer.h"
#include "formats/files/output.h"
#include "scan/scan.h"

static const struct {
    const char *heading;
    isitl_step_result result;
    int digits;
} columns[] = {{"layer", ISITL_STEP_RESULT_LAYER, 10},
               {"vector", ISITL_STEP_RESULT_VECTOR, 10},
               {"time_s", ISITL_STEP_RESULT_TIME, 12},
               {"x_m", ISITL_STEP_RESULT_X, 8},
               {"y_m", ISITL_STEP_RESULT_Y, 8},
               {"z_m", ISITL_STEP_RESULT_Z, 8},
               {"power_W", ISITL_STEP_RESULT_POWER, 6},
               {"preheat_K", ISITL_STEP_RESULT_PREHEAT, 5},
               {"length_m", ISITL_STEP_RESULT_LENGTH, 5},
               {"width_m", ISITL_STEP_RESULT_WIDTH, 5},
               {"depth_m", ISITL_STEP_RESULT_DEPTH, 5},
               {"keyhole_depth_m", ISITL_STEP_RESULT_KEYHOLE_DEPTH, 5}};

static const struct {
    const char *heading;
    isitl_step_flag flag;
} flags[] = {{"molten", ISITL_STEP_FLAG_MOLTEN},
             {"capped", ISITL_STEP_FLAG_CAPPED},
             {"extrapolated", ISITL_STEP_FLAG_EXTRAPOLATED}};

static constexpr size_t numbers = ITL_LENGTH(columns); /* in a row, before its flags */

static int32_t put_steps(void *csv, const double *values, int32_t row_count)
{
    for (int32_t row = 0; row < row_count; row++, values += numbers + 1) {
        for (size_t i = 0; i < numbers; i++)
            itl_csv_number(csv, values[i], columns[i].digits);
        for (size_t i = 0; i < ITL_LENGTH(flags); i++)
            itl_csv_text(csv, (uint32_t)values[numbers] & flags[i].flag ? "true" : "false");
        if (itl_csv_end_row(csv, nullptr))
            return 1;
    }
    return 0;
}

static isitl_status put_table(itl_csv_writer *csv, const void *source, isitl_error *error)
{
    isitl_scan *scan = *(isitl_scan *const *)source;
    int32_t wanted[numbers + 1] = {[numbers] = ISITL_STEP_RESULT_FLAGS};
    for (size_t i = 0; i < numbers; i++) {
        wanted[i] = columns[i].result;
        itl_csv_text(csv, columns[i].heading);
    }
    for (size_t i = 0; i < ITL_LENGTH(flags); i++)
        itl_csv_text(csv, flags[i].heading);
    ITL_TRY(itl_csv_end_row(csv, error));
    const isitl_status status = isitl_scan_run(scan, wanted, numbers + 1, put_steps, csv, error);
    /* A write that fails cancels the run, and its own message is the one to give. */
    if (status == ISITL_ERROR_CANCELLED)
        ITL_TRY(itl_csv_end_row(csv, error));
    return status;
}

isitl_status isitl_scan_save(isitl_scan *scan, const char *file, isitl_error *error)
{
    ITL_REQUIRE(scan && file, error);
    return itl_csv_write(scan->arena.context, (itl_csv_target){.path = file}, put_table,
                         (const void *)&scan, error);
}

static void put_image(isitl_output *output, const itl_layer_maps *f)
{
    static const char *const names[ITL_LAYER_MAPS] = {"melt_depth", "meltings", "preheat",
                                                      "unfused"};
    const uint64_t bytes = (uint64_t)f->counts[0] * (uint64_t)f->counts[1] * sizeof(float);
    const int32_t right = f->counts[0] - 1, top = f->counts[1] - 1;
    itl_put_format(output,
                   "<?xml version='1.0'?>\n<VTKFile type='ImageData' version='1.0' "
                   "byte_order='LittleEndian' header_type='UInt64'>\n"
                   "<ImageData WholeExtent='0 %d 0 %d 0 0' Origin='",
                   right, top);
    const double frame[] = {f->origin[0], f->origin[1], f->z, f->cell, f->cell, f->cell};
    for (size_t i = 0; i < ITL_LENGTH(frame); i++) {
        itl_put_text(output, i == 3 ? " Spacing='" : "");
        itl_put_number(output, frame[i], 12, i % 3 == 2 ? '\'' : ' ');
    }
    itl_put_format(output, ">\n<Piece Extent='0 %d 0 %d 0 0'>\n<PointData Scalars='melt_depth'>\n",
                   right, top);
    for (unsigned long long i = 0; i < ITL_LAYER_MAPS; i++)
        itl_put_format(output,
                       "<DataArray type='Float32' Name='%s' format='appended' offset='%llu'/>\n",
                       names[i], i * (sizeof bytes + bytes));
    itl_put_text(output, "</PointData>\n</Piece>\n</ImageData>\n<AppendedData encoding='raw'>_");
    for (int i = 0; i < ITL_LAYER_MAPS; i++) {
        itl_put(output, &bytes, sizeof bytes);
        itl_put(output, f->maps[i], bytes);
    }
    itl_put_text(output, "\n</AppendedData>\n</VTKFile>\n");
}

isitl_status isitl_scan_save_maps(const isitl_scan *scan, const char *file, isitl_error *error)
{
    ITL_REQUIRE(scan && file, error);
    if (!scan->has_run || !scan->fusion.maps[0])
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "there are no maps: choose a layer to map, and then run the scan");
    if (!itl_path_ends_with(file, ".vti"))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "maps are saved as .vti, not as %s", file);
    isitl_output *output;
    ITL_TRY(
        isitl_output_create(scan->arena.context, file, ISITL_OUTPUT_LAYER_MAPS, &output, error));
    put_image(output, &scan->fusion);
    return itl_output_close(output, ISITL_OK, error);
}
