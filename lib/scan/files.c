/* The table of pools, and maps as VTK images. */
#include "formats/export/csv_writer.h"
#include "formats/files/output.h"
#include "scan/run.h"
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
    const isitl_status status =
        itl_scan_run(scan, (itl_result_rows){wanted, numbers + 1, put_steps, csv}, true, error);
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

typedef struct {
    int32_t counts[3];
    double frame[6];          /* the origin and the spacings */
    const char *const *names; /* the first is melt_depth, by which the file is known as ours */
    float *const *arrays;
    size_t array_count;
} image;

static void put_image(isitl_output *output, const image *m)
{
    const int32_t x = m->counts[0] - 1, y = m->counts[1] - 1, z = m->counts[2] - 1;
    const uint64_t bytes =
        (uint64_t)m->counts[0] * (uint64_t)m->counts[1] * (uint64_t)m->counts[2] * sizeof(float);
    itl_put_format(output,
                   "<?xml version='1.0'?>\n<VTKFile type='ImageData' version='1.0' "
                   "byte_order='LittleEndian' header_type='UInt64'>\n"
                   "<ImageData WholeExtent='0 %d 0 %d 0 %d' Origin='",
                   x, y, z);
    for (size_t i = 0; i < ITL_LENGTH(m->frame); i++) {
        itl_put_text(output, i == 3 ? " Spacing='" : "");
        itl_put_number(output, m->frame[i], 12, i % 3 == 2 ? '\'' : ' ');
    }
    itl_put_format(output, ">\n<Piece Extent='0 %d 0 %d 0 %d'>\n<PointData Scalars='%s'>\n", x, y,
                   z, m->names[0]);
    for (unsigned long long i = 0; i < m->array_count; i++)
        itl_put_format(output,
                       "<DataArray type='Float32' Name='%s' format='appended' offset='%llu'/>\n",
                       m->names[i], i * (sizeof bytes + bytes));
    itl_put_text(output, "</PointData>\n</Piece>\n</ImageData>\n<AppendedData encoding='raw'>_");
    for (size_t i = 0; i < m->array_count; i++) {
        itl_put(output, &bytes, sizeof bytes);
        itl_put(output, m->arrays[i], bytes);
    }
    itl_put_text(output, "\n</AppendedData>\n</VTKFile>\n");
}

static isitl_status save_image(const isitl_scan *scan, const image *m, const char *file,
                               isitl_error *error)
{
    if (!itl_path_ends_with(file, ".vti"))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "maps are saved as .vti, not as %s", file);
    isitl_output *output;
    ITL_TRY(
        isitl_output_create(scan->arena.context, file, ISITL_OUTPUT_LAYER_MAPS, &output, error));
    put_image(output, m);
    return itl_output_close(output, ISITL_OK, error);
}

isitl_status isitl_scan_save_maps(const isitl_scan *scan, const char *file, isitl_error *error)
{
    static const char *const names[ITL_LAYER_MAPS] = {"melt_depth", "meltings", "preheat",
                                                      "unfused"};
    ITL_REQUIRE(scan && file, error);
    const itl_layer_maps *f = &scan->fusion;
    if (!scan->has_run || !f->maps[0])
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "there are no maps: choose a layer to map, and then run the scan");
    const image m = {{f->counts[0], f->counts[1], 1},
                     {f->origin[0], f->origin[1], f->z, f->cell, f->cell, f->cell},
                     names,
                     f->maps,
                     ITL_LAYER_MAPS};
    return save_image(scan, &m, file, error);
}

isitl_status isitl_scan_save_build_maps(const isitl_scan *scan, const char *file,
                                        isitl_error *error)
{
    static const char *const names[ITL_BUILD_MAPS] = {"melt_depth", "least_depth", "preheat"};
    ITL_REQUIRE(scan && file, error);
    image m = {.names = names, .arrays = scan->build_maps.values, .array_count = ITL_BUILD_MAPS};
    if (!isitl_scan_build_map(scan, ISITL_BUILD_MAP_PREHEAT, m.counts, m.frame))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "there are no maps of a build: run the scan, on a path of several layers");
    return save_image(scan, &m, file, error);
}
