/* Whole jobs with each allocation failing in turn, each progress call cancelling, and writes cut
 * short or killed. Each must give a status, leak nothing, and leave the old file whole. */
#include "scenes.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zip.h>

/* Everything that a job makes, so that one function can destroy it however the job ends. */
typedef struct {
    isitl_context *context;
    isitl_material *material;
    isitl_simulation *simulation;
    isitl_sweep *sweep;
    isitl_field *field;
    isitl_reader *reader;
    isitl_contents *contents;
    isitl_runs *runs;
    isitl_imager *imager;
    isitl_dataset *dataset;
    isitl_trainer *trainer;
    isitl_model *parent, *model;
    isitl_pool *pool;
    isitl_heat_source *source;
    isitl_settings_table *settings;
    isitl_point_table *points;
    isitl_evaluation *evaluation;
    isitl_tracks *tracks;
    isitl_planner *planner;
    isitl_path *path, *scheduled;
    isitl_scan *scan;
    isitl_camera *camera;
    isitl_frames *frames;
    isitl_depth_trainer *depth_trainer;
    isitl_depth_model *depth_parent, *depth_model;
} handles;

static void destroy(const handles *h)
{
    isitl_depth_model_destroy(h->depth_model);
    isitl_depth_trainer_destroy(h->depth_trainer);
    isitl_depth_model_destroy(h->depth_parent);
    isitl_frames_destroy(h->frames);
    isitl_camera_destroy(h->camera);
    isitl_scan_destroy(h->scan);
    isitl_path_destroy(h->scheduled);
    isitl_path_destroy(h->path);
    isitl_planner_destroy(h->planner);
    isitl_tracks_destroy(h->tracks);
    isitl_evaluation_destroy(h->evaluation);
    isitl_point_table_destroy(h->points);
    isitl_settings_table_destroy(h->settings);
    isitl_heat_source_destroy(h->source);
    isitl_pool_destroy(h->pool);
    isitl_model_destroy(h->model);
    isitl_model_destroy(h->parent);
    isitl_trainer_destroy(h->trainer);
    isitl_dataset_destroy(h->dataset);
    isitl_imager_destroy(h->imager);
    isitl_runs_destroy(h->runs);
    isitl_contents_destroy(h->contents);
    isitl_reader_destroy(h->reader);
    isitl_field_destroy(h->field);
    isitl_sweep_destroy(h->sweep);
    isitl_simulation_destroy(h->simulation);
    isitl_material_destroy(h->material);
    isitl_context_destroy(h->context);
}

/* Calls a function with the error as its last argument, and passes on a failure. */
#define DO(function, ...)                                                    \
    do {                                                                     \
        const isitl_status returned = isitl_##function(__VA_ARGS__, &error); \
        if (returned != ISITL_OK)                                            \
            return returned;                                                 \
    } while (0)

/* ---- The jobs. Each ends by writing `path`. ---- */

static isitl_status set_up_track(handles *h, double power, double cell)
{
    DO(material_load, h->context, "316L", &h->material);
    DO(simulation_create, h->context, h->material, &h->simulation);
    DO(simulation_set, h->simulation, ISITL_POWER, power);
    DO(simulation_set, h->simulation, ISITL_SPEED, 1);
    DO(simulation_set, h->simulation, ISITL_SPOT, 70e-6);
    DO(simulation_set, h->simulation, ISITL_CELL, cell);
    return ISITL_OK;
}

static isitl_status conduct(handles *h, const char *path)
{
    const isitl_status status = set_up_track(h, 80, 14e-6);
    if (status != ISITL_OK)
        return status;
    DO(simulation_run, h->simulation, &h->field);
    DO(field_save, h->field, path);
    return ISITL_OK;
}

static isitl_status melt(handles *h, const char *path)
{
    const isitl_status status = set_up_track(h, 150, 20e-6);
    if (status != ISITL_OK)
        return status;
    DO(simulation_set_physics, h->simulation, ISITL_FLUID, ISITL_TRACED_RAYS);
    DO(simulation_set, h->simulation, ISITL_POWDER, 30e-6);
    DO(simulation_set, h->simulation, ISITL_TIME, 30e-6);
    DO(simulation_run, h->simulation, &h->field);
    DO(camera_create, h->context, 16, 16, 10e-6, &h->camera);
    DO(frames_create, h->camera, &h->frames);
    DO(frames_add_field, h->frames, h->field, 0);
    DO(frames_save, h->frames, path);
    return ISITL_OK;
}

static isitl_status measure(handles *h, const char *name, const char *path)
{
    double sizes[3], keyhole;
    DO(contents_load, h->context, scratch_path(name), &h->contents);
    DO(reader_create, h->context, &h->reader);
    DO(reader_field, h->reader, scratch_path(name), &h->field);
    DO(field_measure, h->field, (double[]){1658}, 1, sizes, &keyhole, NULL);
    DO(file_replace, path, sizes, sizeof sizes);
    return ISITL_OK;
}

static isitl_status set_up_scan(handles *h, const char *name)
{
    DO(path_load, h->context, scratch_path(name), &h->path);
    DO(material_load, h->context, "316L", &h->material);
    DO(scan_create_conduction, h->path, h->material, &h->scan);
    DO(scan_set, h->scan, ISITL_SCAN_OPTION_SPOT, 80e-6);
    return ISITL_OK;
}

static isitl_status scan_pools(handles *h, const char *path)
{
    const isitl_status status = set_up_scan(h, "vectors.csv");
    return status ? status : isitl_scan_save(h->scan, path, &error);
}

static isitl_status scan_maps(handles *h, const char *path)
{
    const isitl_status status = set_up_scan(h, "part.cli");
    if (status != ISITL_OK)
        return status;
    DO(scan_set, h->scan, ISITL_SCAN_OPTION_MAP_LAYER, 0);
    DO(scan_run, h->scan, NULL, 0, NULL, NULL);
    DO(scan_save_maps, h->scan, scratch_path("maps.vti"));
    DO(file_replace, path, "mapped", 6);
    return ISITL_OK;
}

static isitl_status scan_nodes(handles *h, const char *path)
{
    const isitl_status status = set_up_scan(h, "moves.txt");
    if (status != ISITL_OK)
        return status;
    DO(scan_set, h->scan, ISITL_SCAN_OPTION_CELL, 20e-6);
    DO(scan_save_solidification, h->scan, path, 1);
    return ISITL_OK;
}

/* The archive has two layers, so this is on the part's own shape. The second run resumes. */
static isitl_status scan_build(handles *h, const char *path)
{
    const isitl_status status = set_up_scan(h, "part.ilt");
    if (status != ISITL_OK)
        return status;
    remove(scratch_path("checkpoint"));
    DO(scan_set, h->scan, ISITL_SCAN_OPTION_RECOAT, 0.2);
    DO(scan_set, h->scan, ISITL_SCAN_OPTION_PLATE_THICKNESS, 5e-4);
    DO(scan_set_checkpoint, h->scan, scratch_path("checkpoint"));
    for (int last = 0; last < 2; last++) {
        DO(scan_set, h->scan, ISITL_SCAN_OPTION_LAST_LAYER, last);
        DO(scan_run, h->scan, NULL, 0, NULL, NULL);
    }
    DO(scan_save_build_maps, h->scan, scratch_path("build.vti"));
    DO(scan_save_layers, h->scan, path);
    return ISITL_OK;
}

static isitl_status schedule(handles *h, const char *path)
{
    DO(path_load, h->context, scratch_path("part.cli"), &h->path);
    DO(model_load, h->context, scratch_path("warm.h5"), &h->model);
    DO(material_load, h->context, "316L", &h->material);
    DO(scan_create, h->path, h->model, h->material, &h->scan);
    DO(scan_set, h->scan, ISITL_SCAN_OPTION_SPOT, 70e-6);
    DO(scan_set, h->scan, ISITL_SCAN_OPTION_CELL, 30e-6);
    DO(scan_solidify, h->scan, NULL, 0, NULL, NULL);
    DO(scan_run, h->scan, NULL, 0, NULL, NULL);
    DO(scan_layers, h->scan, NULL, 0, NULL, NULL);
    DO(scan_schedule, h->scan, &h->scheduled);
    DO(path_save, h->scheduled, path, ISITL_PATH_FORM_TABLE);
    return ISITL_OK;
}

/* The runs are removed first, or the sweep would resume. */
static isitl_status sweep_and_export(handles *h, const char *path)
{
    const isitl_status status = set_up_track(h, 80, 20e-6);
    if (status != ISITL_OK)
        return status;
    for (const char *const *name = (const char *[]){"sweep/run0001.h5", "sweep/run0002.h5", NULL};
         *name; name++)
        remove(scratch_path(*name));
    DO(sweep_create, h->simulation, &h->sweep);
    DO(sweep_set_values, h->sweep, ISITL_POWER, (double[]){80, 90}, 2);
    DO(sweep_run, h->sweep, scratch_path("sweep"));
    DO(model_load, h->context, scratch_path("model.h5"), &h->model);
    DO(pool_create, h->model, &h->pool);
    DO(pool_predict, h->pool, (double[]){80, 1}, 2);
    DO(pool_save_mesh, h->pool, scratch_path("pool.obj"));
    DO(model_export, h->model, scratch_path("model.bin"), NULL);
    DO(model_save, h->model, path);
    return ISITL_OK;
}

static isitl_status measure_vtk(handles *h, const char *path)
{
    return measure(h, "field.vti", path);
}

static isitl_status measure_rows(handles *h, const char *path)
{
    return measure(h, "field.csv", path);
}

static isitl_status measure_points(handles *h, const char *path)
{
    return measure(h, "points.csv", path);
}

static isitl_status image(handles *h, const char *path)
{
    DO(runs_load, h->context, scratch_path("runs.csv"), &h->runs);
    DO(imager_create, h->context, ISITL_RECIPE_NESTED, &h->imager);
    DO(imager_set_levels, h->imager, (double[]){1658}, 1);
    DO(runs_survey, h->runs, h->imager);
    DO(runs_image, h->runs, h->imager, &h->dataset);
    DO(dataset_save, h->dataset, path);
    return ISITL_OK;
}

static isitl_status learn_from(handles *h, const char *name, const char *path)
{
    DO(dataset_load, h->context, scratch_path(name), &h->dataset);
    DO(trainer_create, h->context, &h->trainer);
    DO(trainer_set_effort, h->trainer, 0.001);
    if (h->parent)
        DO(trainer_transfer, h->trainer, h->parent, h->dataset, &h->model);
    else
        DO(trainer_train, h->trainer, h->dataset, &h->model);
    DO(model_save, h->model, path);
    return ISITL_OK;
}

static isitl_status train(handles *h, const char *path)
{
    return learn_from(h, "nested.h5", path);
}

static isitl_status train_paper(handles *h, const char *path)
{
    return learn_from(h, "paper.h5", path);
}

static isitl_status transfer(handles *h, const char *path)
{
    DO(model_load, h->context, scratch_path("model.h5"), &h->parent);
    return train(h, path);
}

static isitl_status train_on_table(handles *h, const char *path)
{
    DO(trainer_create, h->context, &h->trainer);
    DO(trainer_set_effort, h->trainer, 0.001);
    DO(trainer_set_levels, h->trainer, (double[]){1658}, 1);
    DO(trainer_set_inputs, h->trainer, (const char *[]){"power"}, 1);
    DO(trainer_set_given, h->trainer, (const char *[]){"speed=1"}, 1);
    DO(trainer_set_dataset_file, h->trainer, scratch_path("saved.h5"));
    char table[512];
    (void)snprintf(table, sizeof table, "%s", scratch_path("five.csv"));
    DO(trainer_train_file, h->trainer, table, &h->dataset, &h->model);
    DO(model_save, h->model, path);
    return ISITL_OK;
}

static isitl_status predict_tables(handles *h, const char *path)
{
    DO(model_load, h->context, STORED "/model-1.h5", &h->model);
    DO(settings_table_load, h->model, scratch_path("runs.csv"), nullptr, 0, &h->settings);
    DO(settings_table_save, h->settings, scratch_path("sizes.csv"));
    DO(pool_create, h->model, &h->pool);
    DO(pool_predict, h->pool, (double[]){80, 1}, 2);
    DO(heat_source_create, h->model, &h->source);
    DO(point_table_load, h->context, scratch_path("points.csv"), &h->points);
    DO(point_table_save, h->points, h->pool, path);
    return ISITL_OK;
}

static isitl_status evaluate(handles *h, const char *path)
{
    DO(model_load, h->context, scratch_path("model.h5"), &h->model);
    DO(runs_load, h->context, scratch_path("runs.csv"), &h->runs);
    DO(runs_evaluate, h->runs, h->model, &h->evaluation);
    DO(pool_create, h->model, &h->pool);
    DO(pool_predict, h->pool, (double[]){80, 1}, 2);
    DO(pool_save, h->pool, path, 10e-6);
    return ISITL_OK;
}

static isitl_status calibrate(handles *h, const char *path)
{
    double inputs[4 * 4], results[4 * ISITL_PLAN_RESULTS];
    DO(model_load, h->context, "316L", &h->parent);
    DO(tracks_create, h->parent, &h->tracks);
    DO(tracks_add_table, h->tracks, scratch_path("tracks.csv"));
    DO(tracks_add_outcome, h->tracks, (double[]){200, 1, 80e-6, 30e-6}, 4, 90e-6, 30e-6,
       ISITL_OUTCOME_DENSE);
    DO(tracks_calibrate, h->tracks, "", NULL, &h->model);
    DO(planner_create, h->model, &h->planner);
    DO(planner_set_range, h->planner, 2, 80e-6, 80e-6);
    DO(planner_map, h->planner, 2, 2, inputs, results);
    DO(model_save, h->model, path);
    return ISITL_OK;
}

static isitl_status train_depth(handles *h, const char *path)
{
    DO(frames_load, h->context, scratch_path("frames.h5"), 0, &h->frames);
    DO(depth_trainer_create, h->context, ISITL_ARCHITECTURE_COMPACT, &h->depth_trainer);
    DO(depth_trainer_set_effort, h->depth_trainer, 0.001);
    DO(depth_trainer_train, h->depth_trainer, h->frames, &h->depth_model);
    DO(depth_model_save, h->depth_model, path);
    return ISITL_OK;
}

static isitl_status predict_depth(handles *h, const char *path)
{
    double results[16][ISITL_DEPTH_RESULTS], scores[2][ISITL_DEPTH_SCORES], depths[16];
    DO(frames_load, h->context, scratch_path("frames.h5"), 0, &h->frames);
    DO(frames_load_values, h->frames, scratch_path("frame-values.csv"));
    DO(depth_model_load, h->context, "316L", &h->depth_parent);
    DO(depth_model_predict, h->depth_parent, h->frames, NULL, ISITL_CAMERA_GRID, results[0]);
    for (int frame = 0; frame < isitl_frames_count(h->frames); frame++)
        depths[frame] = 1.5 * results[frame][ISITL_DEPTH];
    DO(depth_model_calibrate, h->depth_parent, h->frames, depths, &h->depth_model);
    DO(depth_model_evaluate, h->depth_model, h->frames, scores[0], NULL);
    DO(depth_model_predict, h->depth_model, h->frames, path, ISITL_CAMERA_GRID, results[0]);
    return ISITL_OK;
}

static int32_t one_rank(void *user, isitl_reduction reduction, double *values, int32_t count)
{
    (void)user, (void)reduction, (void)values, (void)count;
    return 0;
}

/* Particles and then a grid, each whole and as the only rank's part, imaged for both recipes. */
static isitl_status image_in_place(handles *h, const char *path)
{
    static double points[14 * 9 * 5][4];
    const double cell = 20e-6, all[2][3] = {{-1, -1, -1}, {1, 1, 1}};
    for (int i = 0; i < 14 * 9 * 5; i++) {
        const int node[3] = {i % 14 - 8, i / 14 % 9 - 4, i / 126 - 4};
        for (int axis = 0; axis < 3; axis++)
            points[i][axis] = cell * node[axis];
        points[i][3] = blob_temperature(&plain_blob, points[i]);
    }
    DO(field_create, h->context, &h->field);
    DO(field_set_beam, h->field, 0, 0);
    for (int kind = 0; kind < 4; kind++) {
        DO(field_set_part, h->field, all[0], all[1], kind % 2 ? one_rank : NULL, NULL);
        if (kind < 2) {
            DO(field_set_points, h->field, 630, ISITL_FLOAT64, *points, *points + 1, *points + 2,
               32);
            DO(field_set_point_kind, h->field, ISITL_PARTICLES, cell);
        } else {
            DO(field_set_grid, h->field, (int64_t[]){14, 9, 5}, *points,
               (double[]){cell, cell, cell}, ISITL_NODES);
        }
        DO(field_set_temperature, h->field, ISITL_FLOAT64, *points + 3, (int64_t[]){32, 448, 4032});
        isitl_dataset_destroy(h->dataset);
        isitl_imager_destroy(h->imager);
        h->dataset = NULL;
        DO(imager_create, h->context, kind == 2 ? ISITL_RECIPE_PAPER : ISITL_RECIPE_NESTED,
           &h->imager);
        DO(imager_set_levels, h->imager, (double[]){1658}, 1);
        DO(imager_survey, h->imager, h->field);
        DO(dataset_create, h->imager, &h->dataset);
        DO(dataset_add_setting, h->dataset, "power", NULL);
        DO(dataset_add, h->dataset, h->field, (double[]){80}, 1, -1);
    }
    DO(dataset_save, h->dataset, path);
    return ISITL_OK;
}

/* The calls that no other job makes. */
static isitl_status ask_around(handles *h, const char *path)
{
    double values[ISITL_PLAN_RESULTS] = {0}, inputs[4] = {0};
    const isitl_status status = set_up_track(h, 80, 14e-6);
    if (status != ISITL_OK)
        return status;
    DO(simulation_temperature, h->simulation, inputs, 1, values);
    DO(field_load, h->context, scratch_path("field.h5"), &h->field);
    DO(field_extent, h->field, 1658, values, values + 3);
    DO(field_temperature, h->field, (double[]){1658}, 1, inputs, 1, values);

    DO(camera_create, h->context, 16, 16, 10e-6, &h->camera);
    DO(camera_set_mask, h->camera, (uint8_t[256]){1});
    DO(frames_create, h->camera, &h->frames);
    DO(camera_load_table, h->camera, scratch_path("counts.csv"));
    DO(camera_set_wavelengths, h->camera, 7e-7, 9e-7, 1);
    DO(runs_load, h->context, scratch_path("runs.csv"), &h->runs);
    DO(runs_select, h->runs, (const char *[]){"power"}, 1);
    DO(runs_frames, h->runs, 0, h->frames);
    DO(frames_match_tracks, h->frames, scratch_path("depths.csv"), values);
    DO(model_load, h->context, scratch_path("model.h5"), &h->model);
    DO(planner_create, h->model, &h->planner);
    DO(planner_solve, h->planner, (double[]){NAN, NAN, 25e-6, NAN}, inputs, values);
    DO(depth_model_load, h->context, STORED "/depth-model-1.h5", &h->depth_model);
    DO(context_set_threads, h->context, 2);
    DO(file_replace, path, values, sizeof values);
    return ISITL_OK;
}

static isitl_status fine_tune_depth(handles *h, const char *path)
{
    DO(frames_load, h->context, scratch_path("frames.h5"), 0, &h->frames);
    DO(depth_trainer_create, h->context, ISITL_ARCHITECTURE_PAPER, &h->depth_trainer);
    DO(depth_trainer_set_effort, h->depth_trainer, 0.001);
    DO(depth_trainer_set_convolutions, h->depth_trainer, (int32_t[]){3, 3}, (int32_t[]){8, 8});
    DO(depth_trainer_train, h->depth_trainer, h->frames, &h->depth_parent);
    isitl_depth_trainer_destroy(h->depth_trainer);
    DO(depth_trainer_create_for, h->depth_parent, &h->depth_trainer);
    DO(depth_trainer_set_effort, h->depth_trainer, 0.001);
    DO(depth_trainer_train, h->depth_trainer, h->frames, &h->depth_model);
    DO(depth_model_save, h->depth_model, path);
    return ISITL_OK;
}

static isitl_status (*const jobs[])(handles *, const char *) = {conduct,
                                                                melt,
                                                                measure_vtk,
                                                                measure_points,
                                                                image,
                                                                train,
                                                                transfer,
                                                                evaluate,
                                                                calibrate,
                                                                train_paper,
                                                                train_depth,
                                                                predict_depth,
                                                                image_in_place,
                                                                ask_around,
                                                                fine_tune_depth,
                                                                measure_rows,
                                                                sweep_and_export,
                                                                train_on_table,
                                                                predict_tables,
                                                                scan_pools,
                                                                scan_maps,
                                                                scan_nodes,
                                                                scan_build,
                                                                schedule};

static void write_archive(void)
{
    static const char *const members[][2] = {
        {"a.cli", "$$HEADERSTART $$UNITS/1 $$HEADEREND $$LAYER/0.05 $$HATCHES/1,1,0,0,0.1,0 "
                  "$$LAYER/0.1 $$HATCHES/1,1,0,0,0.1,0 $$GEOMETRYEND"},
        {"param.txt", "[a.cli]\nLaserSpeed = 900 mm/s\nLaserPower = 150 watt\n"}};
    zip_t *archive = zip_open(scratch_path("part.ilt"), ZIP_CREATE | ZIP_TRUNCATE, NULL);
    ck_assert(archive);
    for (int i = 0; i < 2; i++)
        ck_assert(zip_file_add(archive, members[i][0],
                               zip_source_buffer(archive, members[i][1], strlen(members[i][1]), 0),
                               0) == i);
    ck_assert(!zip_close(archive));
}

/* A model with preheat among its inputs. */
static void write_warm_model(void)
{
    handles h = {context};
    OK(set_up_track(&h, 200, 20e-6));
    OK(isitl_sweep_create(h.simulation, &h.sweep, &error));
    OK(isitl_sweep_set_values(h.sweep, ISITL_POWER, (double[]){150, 200, 250}, 3, &error));
    OK(isitl_sweep_set_values(h.sweep, ISITL_PREHEAT, (double[]){300, 900}, 2, &error));
    OK(isitl_sweep_run(h.sweep, scratch_path("warm"), &error));
    OK(isitl_trainer_create(context, &h.trainer, &error));
    char table[512];
    (void)snprintf(table, sizeof table, "%s", scratch_path("warm/runs.csv"));
    OK(isitl_trainer_train_file(h.trainer, table, &h.dataset, &h.model, &error));
    OK(isitl_model_save(h.model, scratch_path("warm.h5"), &error));
    h.context = NULL;
    destroy(&h);
}

static void write_inputs(void)
{
    for (isitl_recipe recipe = ISITL_RECIPE_NESTED; recipe <= ISITL_RECIPE_PAPER; recipe++) {
        isitl_dataset *dataset = image_sweep(&(sweep){"316L", {70, 90}, {0.9, 1.1}, {3, 2}},
                                             new_imager(recipe, (double[]){1658}, 1));
        const bool nested = recipe == ISITL_RECIPE_NESTED;
        OK(isitl_dataset_save(dataset, scratch_path(nested ? "nested.h5" : "paper.h5"), &error));
        isitl_model *model = learn(NULL, dataset, 0.001);
        if (nested)
            OK(isitl_model_save(model, scratch_path("model.h5"), &error));
        isitl_model_destroy(model);
    }
    handles h = {context};
    OK(conduct(&h, scratch_path("field.h5")));
    OK(isitl_field_save(h.field, scratch_path("field.vti"), &error));
    OK(isitl_field_save(h.field, scratch_path("field.csv"), &error));
    h.frames = scene_frames(context, 8, 2, 1);
    OK(isitl_frames_save(h.frames, scratch_path("frames.h5"), &error));
    h.context = NULL;
    destroy(&h);
    scratch_file("frame-values.csv", "powder\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n0\n");
    scratch_file("runs.csv", "file,power,speed\nfield.h5,80,1\n");
    scratch_file("five.csv",
                 "file,power\nfield.h5,70\nfield.h5,75\nfield.h5,80\nfield.h5,85\nfield.h5,90\n");
    scratch_file("vectors.csv", "x0,y0,x1,y1,power,speed\n0,0,2e-4,0,200,1\n");
    scratch_file("part.cli",
                 "$$HEADERSTART $$UNITS/1 $$HEADEREND $$LAYER/0 $$POWER/200 $$SPEED/1000 "
                 "$$HATCHES/1,2,0,0,0.2,0,0,0.1,0.2,0.1 $$GEOMETRYEND");
    write_archive();
    scratch_file("moves.txt", "Mode X Y Z Power Param\n0 2e-4 0 0 200 1\n");
    scratch_file("counts.csv", "counts,temperature\n1,900\n99,3000\n");
    scratch_file("depths.csv", "power,speed,depth\n80,1,3e-5\n");
    scratch_file("tracks.csv", "power,speed,spot,width\n200,0.8,8e-5,1.2e-4\n");
    FILE *points = fopen(scratch_path("points.csv"), "w");
    ck_assert(points);
    fputs("x,y,z,T\n", points);
    for (int i = 0; i < 3000; i++) {
        const double at[3] = {fmod(i * 0.8191725, 1) * 400e-6 - 230e-6,
                              fmod(i * 0.6710436, 1) * 200e-6 - 100e-6,
                              -fmod(i * 0.5497005, 1) * 80e-6};
        fprintf(points, "%g,%g,%g,%g\n", at[0], at[1], at[2], blob_temperature(&plain_blob, at));
    }
    fclose(points);
}

/* ---- The faults ---- */

static long countdown, live;

static void *failing_allocate(void *fails, size_t size)
{
    void *memory = fails && countdown-- == 0 ? NULL : malloc(size);
    live += memory != NULL;
    return memory;
}

static void release(void *user, void *memory)
{
    (void)user;
    live--;
    free(memory);
}

static int32_t cancelling(void *user, const char *stage, double fraction)
{
    (void)user, (void)stage, (void)fraction;
    return countdown-- == 0;
}

static isitl_status attempt(int job, isitl_status fault)
{
    handles h = {0};
    error.message[0] = 0;
    isitl_status status = isitl_context_create_with(failing_allocate, release,
                                                    fault == ISITL_ERROR_MEMORY ? &countdown : NULL,
                                                    &h.context, &error);
    isitl_context_set_progress(h.context, fault == ISITL_ERROR_CANCELLED ? cancelling : NULL, NULL);
    char path[512];
    snprintf(path, sizeof path, "%s", scratch_path("out.h5"));
    status = status ? status : jobs[job](&h, path);
    destroy(&h);
    return status;
}

/* An output replaces only its own kind, so the old file is the job's own, with a mark at its end.
 */
static void make_old_file(int job)
{
    ck_assert_msg(attempt(job, ISITL_OK) == ISITL_OK, "%s", error.message);
    FILE *file = fopen(scratch_path("out.h5"), "ab");
    ck_assert(file && fputs("old", file) >= 0 && !fclose(file));
}

/* Returns the file's size. */
static long expect_old_file(bool old)
{
    char text[4] = "";
    FILE *file = fopen(scratch_path("out.h5"), "rb");
    ck_assert(file && !fseek(file, -3, SEEK_END));
    const long size = ftell(file) + 3;
    ck_assert(fread(text, 1, 3, file) == 3 && !strcmp(text, "old") == old);
    fclose(file);
    return size;
}

static void expect_clean_failure(isitl_status status, isitl_status fault, long place)
{
    glob_t left;
    ck_assert_msg(status == fault && *error.message && !live,
                  "fault %d at %ld gave status %d, \"%s\", and %ld allocations are left", fault,
                  place, status, error.message, live);
    ck_assert_int_eq(glob(scratch_path("*.tmp"), 0, NULL, &left), GLOB_NOMATCH);
    expect_old_file(true);
}

static void inject_each(int job, isitl_status fault)
{
    make_old_file(job);
    for (long place = 0;; place++) {
        countdown = place;
        const isitl_status status = attempt(job, fault);
        if (countdown >= 0) { /* the job ended before its turn came */
            ck_assert_msg(status == ISITL_OK && !live, "%s", error.message);
            expect_old_file(false);
            return;
        }
        expect_clean_failure(status, fault, place);
    }
}

/* A limit on the size of files cuts a write short, fails the next, and by default kills. */
static void cut_writes(int job)
{
    const long size = expect_old_file(false);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    make_old_file(job);
    signal(SIGXFSZ, SIG_IGN);
    for (const long *limit = (long[]){0, size / 2, size - 1, -1}; *limit >= 0; limit++) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){*limit, usual.rlim_max});
        const isitl_status status = attempt(job, ISITL_ERROR_FILE);
        setrlimit(RLIMIT_FSIZE, &usual);
        expect_clean_failure(status, ISITL_ERROR_FILE, *limit);
    }
    const pid_t child = fork();
    if (!child) {
        signal(SIGXFSZ, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){size / 2, usual.rlim_max});
        _exit(attempt(job, ISITL_ERROR_FILE));
    }
    int ending;
    ck_assert(waitpid(child, &ending, 0) == child && WIFSIGNALED(ending));
    expect_old_file(true);
}

START_TEST(every_fault_gives_a_status_and_loses_nothing)
{
    write_inputs();
    if (jobs[_i] == schedule)
        write_warm_model();
    inject_each(_i, ISITL_ERROR_MEMORY);
    inject_each(_i, ISITL_ERROR_CANCELLED);
    cut_writes(_i);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_fault_gives_a_status_and_loses_nothing, 0,
                        sizeof jobs / sizeof *jobs);
}
