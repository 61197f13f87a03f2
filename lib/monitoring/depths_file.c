/* Predicted depths in HDF5. The maps go to the disk a block at a time. */
#include "monitoring/batch.h"
#include "monitoring/frames/frames_hdf5.h"
#include "runtime/core/numeric.h"

static const struct {
    const char *name, *units;
} columns[ITL_DEPTH_RESULTS] = {{"pool_length", "m"},
                                {"pool_width", "m"},
                                {"pool_depth", "m"},
                                {"cavity_length", "m"},
                                {"cavity_width", "m"},
                                {"cavity_depth", "m"},
                                {"flags"},
                                {ITL_DEPTHS_ARRAY},
                                {"heading", "deg"},
                                {"pool_depth_low", "m"},
                                {"pool_depth_high", "m"},
                                {"expected_depth", "m"},
                                {"beam_column"},
                                {"beam_row"}};

typedef struct {
    itl_depth_batch batch;
    itl_arena arena;
    bool on_window;
    size_t rows, columns;
    itl_output output;
    uint64_t map_offsets[ITL_MAPS], column_offsets[ITL_DEPTH_RESULTS];
    float *maps[ITL_MAPS]; /* of one block */
} writing;

static isitl_status lay_out(itl_hdf5 *file, void *user, isitl_error *error)
{
    writing *w = user;
    const isitl_frames *frames = w->batch.frames;
    itl_hdf5_put_text(file, "/", "format", "libisitl depths");
    itl_hdf5_put_text(file, "/", "grid", w->on_window ? "window" : "camera");
    itl_hdf5_put_numbers(file, "pixel_size_m",
                         w->on_window ? &w->batch.model->description->optics.pixel_size
                                      : &frames->camera->pixel_size,
                         1);
    ITL_TRY(itl_frames_put_values(file, frames, ISITL_FRAME_RUN, &w->arena, error));
    for (int i = 0; i < ITL_DEPTH_RESULTS; i++)
        w->column_offsets[i] =
            itl_hdf5_reserve(file,
                             &(itl_hdf5_array){columns[i].name,
                                               i == ISITL_RESULT_FLAGS ? ITL_INTEGERS : ITL_DOUBLES,
                                               1,
                                               {frames->count}},
                             columns[i].units);
    itl_hdf5_put_text(file, "flags", "meaning",
                      "a sum of: 1 no pool, 2 length is a lower bound, 4 width is a lower bound, 8 "
                      "unfamiliar, 16 refused, 32 contradicts its settings");
    for (int map = 0; map < ITL_MAPS; map++)
        w->map_offsets[map] = itl_hdf5_reserve(
            file,
            &(itl_hdf5_array){
                itl_map_names[map], ITL_FLOATS, 3, {frames->count, w->rows, w->columns}},
            "m");
    return ISITL_OK;
}

static void project(void *user, const itl_predicted *p)
{
    const writing *w = user;
    const size_t size = w->rows * w->columns;
    for (int map = 0; map < ITL_MAPS; map++) {
        float *target = w->maps[map] + (p->frame - p->block->first) * size;
        if (w->on_window)
            memcpy(target, p->depth->maps[map], size * sizeof(float));
        else
            isitl_depth_project(p->depth, map, target, NULL);
    }
}

static isitl_status write_block(void *user, const itl_frame_block *block, isitl_error *error)
{
    writing *w = user;
    const size_t bytes = w->rows * w->columns * sizeof(float);
    for (int map = 0; map < ITL_MAPS; map++)
        ITL_TRY(itl_output_write(&w->output, w->map_offsets[map] + (uint64_t)block->first * bytes,
                                 w->maps[map], block->count * bytes, error));
    return ISITL_OK;
}

static isitl_status write_values(writing *w, isitl_error *error)
{
    const isitl_frames *frames = w->batch.frames;
    const size_t count = frames->count;
    for (int map = 0; map < ITL_MAPS; map++)
        ITL_NEW(w->maps[map], itl_frames_per_block(frames) * w->rows * w->columns, &w->arena,
                error);
    ITL_TRY(itl_depth_batch_run(&w->batch, error));
    double *values;
    int32_t *flags;
    ITL_NEW(values, count, &w->arena, error);
    ITL_NEW(flags, count, &w->arena, error);
    for (int i = 0; i < ITL_DEPTH_RESULTS; i++) {
        for (size_t frame = 0; frame < count; frame++) {
            const double *results = w->batch.results + frame * ITL_DEPTH_RESULTS;
            values[frame] = results[i] * (i == ISITL_RESULT_HEADING ? 180 / ITL_PI : 1);
            flags[frame] = (int32_t)results[ISITL_RESULT_FLAGS];
        }
        const bool whole = i == ISITL_RESULT_FLAGS;
        ITL_TRY(itl_output_write(&w->output, w->column_offsets[i], whole ? (void *)flags : values,
                                 count * (whole ? sizeof *flags : sizeof *values), error));
    }
    return ISITL_OK;
}

isitl_status itl_depth_predict_all(const isitl_depth_model *model, const isitl_frames *frames,
                                   const char *path, isitl_depth_grid grid, double *results,
                                   isitl_error *error)
{
    ITL_REQUIRE(model && frames && frames->count && results, error);
    ITL_REQUIRE(grid == ISITL_CAMERA_GRID || grid == ISITL_WINDOW_GRID, error);
    writing w = {
        {model, frames, "predicting", .results = results, .result_count = ITL_DEPTH_RESULTS},
        itl_arena_on(model->arena.context)};
    if (!path)
        return itl_depth_batch_run(&w.batch, error);
    ITL_TRY(isitl_output_check(path, ISITL_OUTPUT_DEPTHS, error));
    w.on_window = grid == ISITL_WINDOW_GRID;
    w.rows = w.on_window ? model->description->optics.side : frames->camera->rows;
    w.columns = w.on_window ? model->description->optics.side : frames->camera->columns;
    w.batch.visit = project;
    w.batch.finish = write_block;
    w.batch.user = &w;
    isitl_status status = itl_hdf5_begin(&w.output, path, lay_out, &w, error);
    if (status == ISITL_OK)
        status = itl_output_end(&w.output, write_values(&w, error), error);
    return itl_arena_end(&w.arena, status);
}
