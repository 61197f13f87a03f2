/* libFuzzer's entry to each parser and loader. scripts/fuzz builds it, and TARGET chooses one.
 *
 * Whatever is accepted is also used, since a reader's fault often shows only in what follows it.
 */
#include "runtime/camera/model.h"
#include "runtime/model/model.h"

#include <isitl/isitl.h>

#include <stdio.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static isitl_context *context;
static isitl_error error;
static isitl_model *models[2], *stored_model;
static isitl_depth_model *depth_model;
static float frame[32 * 32];
static const char path[] = "input";

static void *capped_allocate(void *user, size_t size)
{
    (void)user;
    return size > 64 << 20 ? NULL : malloc(size);
}

static void release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

static void read_field(const uint8_t *data, size_t size)
{
    (void)data;
    isitl_contents *contents;
    isitl_field *field;
    double sizes[3], keyhole, peak;
    if (size % 4 == 0 && !isitl_contents_load(context, path, &contents, &error))
        isitl_contents_destroy(contents);
    if (isitl_field_load(context, path, &field, &error))
        return;
    isitl_field_measure(field, (double[]){1658}, 1, sizes, &keyhole, &peak, &error);
    isitl_field_destroy(field);
}

static void read_table(const uint8_t *data, size_t size)
{
    (void)data, (void)size;
    isitl_runs *runs;
    isitl_tracks *tracks;
    isitl_camera *camera;
    if (!isitl_runs_load(context, path, &runs, &error)) {
        isitl_imager *imager;
        if (!isitl_imager_create(context, ISITL_RECIPE_NESTED, &imager, &error))
            isitl_runs_survey(runs, imager, &error);
        isitl_imager_destroy(imager);
        isitl_runs_select_for(runs, stored_model, &error);
        isitl_runs_destroy(runs);
    }
    if (!isitl_tracks_create(stored_model, &tracks, &error))
        isitl_tracks_add_table(tracks, path, &error);
    isitl_tracks_destroy(tracks);
    if (!isitl_camera_create(context, 32, 32, 1e-5, &camera, &error) &&
        !isitl_camera_load_table(camera, path, &error)) {
        float temperatures[32 * 32];
        isitl_camera_convert(camera, ISITL_FLOAT32, frame, 0, temperatures, &error);
    }
    isitl_frames *frames = NULL;
    if (!isitl_frames_create(camera, &frames, &error) &&
        !isitl_frames_add(frames, frame, NULL, NULL, &error))
        isitl_frames_load_values(frames, path, &error);
    isitl_frames_destroy(frames);
    isitl_camera_destroy(camera);
}

static void read_material(const uint8_t *data, size_t size)
{
    char text[64] = "";
    double value;
    memcpy(text, data, ITL_MIN(size, sizeof text - 1));
    isitl_quantity_parse(text, size % 2 ? "m/s" : "K", &value, &error);
    isitl_material *material;
    isitl_simulation *simulation;
    if (isitl_material_load(context, path, &material, &error))
        return;
    if (!isitl_simulation_create(context, material, &simulation, &error) &&
        !isitl_simulation_set(simulation, ISITL_POWER, 100, &error) &&
        !isitl_simulation_set(simulation, ISITL_SPEED, 1, &error) &&
        !isitl_simulation_set(simulation, ISITL_SPOT, 7e-5, &error)) {
        isitl_simulation_temperature(simulation, (double[3]){0}, 1, &value, &error);
        isitl_simulation_set_physics(simulation, ISITL_FLUID, ISITL_USUAL_ABSORPTION, &error);
        isitl_simulation_get(simulation, ISITL_CELL);
    }
    isitl_simulation_destroy(simulation);
    isitl_material_destroy(material);
}

static void read_frames(const uint8_t *data, size_t size)
{
    (void)data, (void)size;
    isitl_frames *frames;
    double results[4][ISITL_DEPTH_RESULTS];
    if (isitl_frames_load(context, path, 2e-5, &frames, &error))
        return;
    if (isitl_frames_count(frames) <= 4)
        isitl_depth_model_predict(depth_model, frames, NULL, ISITL_CAMERA_GRID, *results, &error);
    isitl_frames_destroy(frames);
}

/* The slower questions are asked of a few. */
static void use_model(isitl_model *model, bool at_length)
{
    static double vertices[ISITL_MESH_VERTICES][3];
    static const double points[][3] = {{0, 0, -2e-5}, {-1e-4, 3e-5, -1e-5}, {2e-5, -4e-5, 0}};
    double inputs[ISITL_MAX_INPUTS], range[2], low[3], high[3], gradients[3][3];
    for (int32_t i = 0; i < isitl_model_input_count(model); i++) {
        isitl_model_setting_range(model, i, range);
        inputs[i] = (range[0] + range[1]) / 2;
    }
    isitl_pool *pool;
    if (!isitl_pool_create(model, &pool, &error) &&
        !isitl_pool_predict(pool, inputs, isitl_model_input_count(model), &error)) {
        isitl_pool_size(pool, 0, low, &error);
        isitl_pool_size_interval(pool, 0, low, high, &error);
        isitl_pool_temperature(pool, *points, 3, low, NULL, &error);
        isitl_pool_gradient(pool, *points, 3, *gradients, &error);
        if (at_length && !isitl_pool_mesh(pool, 0, *vertices, NULL, &error))
            isitl_pool_volume(pool, isitl_model_melt_level(model), low, &error);
    }
    isitl_pool_destroy(pool);
    isitl_model_destroy(model);
}

static void use_depth_model(isitl_depth_model *model)
{
    isitl_camera *camera;
    isitl_depth *depth = NULL;
    float pixels[32 * 32];
    if (!isitl_camera_create(context, 32, 32, 1e-5, &camera, &error) &&
        !isitl_depth_create(model, camera, &depth, &error) &&
        !isitl_depth_predict(depth, ISITL_FLOAT32, frame, 0, &error))
        isitl_depth_project(depth, ISITL_MELT_DEPTH, pixels, &error);
    isitl_depth_destroy(depth);
    isitl_camera_destroy(camera);
    isitl_depth_model_destroy(model);
}

/* The first byte chooses a blob, and each 12 after it put 8 bytes somewhere: by turns near its
 * start, near its end and anywhere. Its checksums are then written again, or they would stop
 * them all. */
static void open_blob(const uint8_t *data, size_t size)
{
    static _Alignas(64) char copy[1 << 19];
    const int which = size ? data[0] % 4 : 0;
    size_t length;
    const void *original = which == 3   ? isitl_depth_model_blob(depth_model, &length)
                           : which == 2 ? isitl_model_blob(stored_model, &length)
                                        : isitl_model_blob(models[which], &length);
    char *blob = memcpy(copy + sizeof copy - length, original, length);
    const size_t table_size = 64 + 64 * (((size_t)blob[32] + 1) / 2); /* with the header */
    for (size_t at = 1; at + 12 <= size; at += 12) {
        uint32_t place;
        memcpy(&place, data + at, sizeof place);
        const size_t reach = place % 4 < 2    ? (which == 3 ? 2800 : 7528)
                             : place % 4 == 2 ? 36000
                                              : length - table_size - 8;
        const size_t offset = place % reach / 4 * 4;
        memcpy(blob + (place % 4 == 2 ? length - 8 - offset : table_size + offset), data + at + 4,
               place % 4 ? 8 : 4);
    }
    isitl_model *model;
    isitl_depth_model *depth;
    if (which == 3) {
        itl_blob_write_checksums((itl_blob){blob, length});
        if (!isitl_depth_model_open_blob(context, blob, length, &depth, &error))
            use_depth_model(depth);
    } else {
        itl_blob_write_checksums((itl_blob){blob, length});
        if (!isitl_model_open_blob(context, blob, length, &model, &error))
            use_model(model, size && data[0] < 16);
    }
}

static void load_model(const uint8_t *data, size_t size)
{
    (void)data, (void)size;
    isitl_model *model;
    isitl_depth_model *depth;
    if (!isitl_model_load(context, path, &model, &error))
        use_model(model, false);
    if (!isitl_depth_model_load(context, path, &depth, &error))
        use_depth_model(depth);
}

static void read_path(const uint8_t *data, size_t size)
{
    (void)data, (void)size;
    isitl_path *vectors;
    isitl_material *material;
    isitl_scan *scan = NULL;
    if (isitl_path_load(context, path, &vectors, &error))
        return;
    const bool small =
        isitl_path_vector_count(vectors) < 16 && isitl_path_marked_length(vectors) < 0.01;
    if (!isitl_material_load(context, "316L", &material, &error) && small &&
        !isitl_scan_create_conduction(vectors, material, &scan, &error)) {
        const double settings[] = {100, 1, 8e-5};
        for (int i = 0; i <= ISITL_SCAN_OPTION_SPOT; i++)
            isitl_scan_set(scan, i, settings[i], &error);
        isitl_scan_set(scan, ISITL_SCAN_OPTION_STEP, 1e-3, &error);
        isitl_scan_set(scan, ISITL_SCAN_OPTION_PART_CELL, 2e-3, &error);
        isitl_scan_run(scan, NULL, 0, NULL, NULL, &error);
    }
    isitl_scan_destroy(scan);
    isitl_material_destroy(material);
    isitl_path_destroy(vectors);
}

static const struct target {
    const char *name;
    void (*run)(const uint8_t *data, size_t size);
} targets[] = {{"text", read_field},         {"vtk", read_field},     {"tables", read_table},
               {"materials", read_material}, {"frames", read_frames}, {"blobs", open_blob},
               {"models", load_model},       {"cli", read_path},      {"ilt", read_path},
               {"moves", read_path},         {"vectors", read_path}},
  *chosen;

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    const char *name = getenv("TARGET");
    for (size_t i = 0; name && i < ITL_LENGTH(targets); i++)
        chosen = strcmp(name, targets[i].name) ? chosen : &targets[i];
    isitl_frames *frames;
    if (!chosen || isitl_context_create_with(capped_allocate, release, NULL, &context, &error) ||
        isitl_model_load(context, "316L", &models[0], &error) ||
        isitl_model_load(context, "../paper.h5", &models[1], &error) ||
        isitl_model_load(context, STORED "/model-1.h5", &stored_model, &error) ||
        isitl_depth_model_load(context, STORED "/depth-model-1.h5", &depth_model, &error) ||
        isitl_frames_load(context, STORED "/frames.h5", 0, &frames, &error) ||
        isitl_frames_read(frames, 3, 1, frame, NULL, NULL, &error)) {
        fprintf(stderr, "%s\n", chosen ? error.message : "TARGET names no target");
        exit(EXIT_FAILURE);
    }
    isitl_frames_destroy(frames);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    remove(path); /* some file systems flush a file that is overwritten */
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file))
        abort();
    chosen->run(data, size);
    return 0;
}
