/* The depth predictor: from a camera's frame to both maps, and whether to trust them. */
#include "runtime/camera/depth.h"

#include "runtime/core/numeric.h"

#include <float.h>

enum {
    LEAST_MOLTEN_PIXELS = 5, /* resampling spreads one stuck pixel over four */
    REFUSED_NOVELTY = 3
};

static void clear_results(isitl_depth *depth, int32_t flags, float value)
{
    depth->flags = flags;
    for (int map = 0; map < ITL_MAPS; map++) {
        for (size_t i = 0; i < itl_window_size(&depth->view.optics); i++)
            depth->maps[map][i] = value;
        depth->sizes[map][0] = depth->sizes[map][1] = depth->sizes[map][2] = value;
    }
}

static void run_networks(isitl_depth *depth)
{
    const itl_depth_description *d = depth->model->description;
    const itl_pixel_kernels *kernels = depth->view.kernels;
    const int32_t sets = itl_weight_sets(d);
    const float *output = NULL;
    for (int32_t map = 0; map < ITL_MAPS; map++) {
        if (depth->outputs[map]) {
            output = depth->outputs[map];
        } else if (map < sets) {
            itl_window_to_input(kernels, &d->optics, depth->window, depth->plans[map].tensors[0]);
            output =
                itl_plan_forward(&depth->plans[map],
                                 depth->model->weights + (size_t)map * d->network.weight_count, 1);
        }
        kernels->rescale(itl_window_size(&d->optics), output + map / sets, ITL_MAPS / sets,
                         (float)d->depth_scale, 0, 0, depth->maps[map]);
    }
}

static isitl_status allocate(isitl_depth *depth, const isitl_depth_model *model,
                             const isitl_camera *camera, isitl_error *error)
{
    const itl_depth_description *d = model->description;
    const itl_optics *optics = &d->optics;
    itl_arena *arena = &depth->arena;
    depth->model = model;
    depth->window_camera = (isitl_camera){
        .columns = optics->side, .rows = optics->side, .pixel_size = optics->pixel_size};
    depth->camera = camera ? camera : &depth->window_camera;
    ITL_TRY(itl_view_init(&depth->view, depth->camera, optics, arena, error));
    ITL_NEW(depth->descriptor, itl_descriptor_size(optics->side), arena, error);
    for (int32_t map = 0; map < ITL_MAPS; map++)
        ITL_NEW(depth->maps[map], itl_window_size(optics), arena, error);
    for (int32_t set = 0; set < itl_weight_sets(d); set++)
        ITL_TRY(itl_plan_init(&depth->plans[set], &d->network, 1, ITL_SINGLES, arena, error));
    /* The last map is written only after the last network has read the temperatures. */
    depth->window = depth->maps[ITL_MAPS - 1];
    return ISITL_OK;
}

static isitl_status set_up(isitl_depth *depth, const isitl_depth_model *model,
                           const isitl_camera *camera, isitl_error *error)
{
    ITL_TRY(allocate(depth, model, camera, error));
    /* Whatever a plan does only once is done now, so that the first frame is as quick as any. */
    run_networks(depth);
    clear_results(depth, ISITL_REFUSED, NAN);
    depth->pose = depth->view.pose = (itl_pose){NAN, NAN, NAN};
    depth->novelty = NAN;
    return ISITL_OK;
}

isitl_status isitl_depth_create(const isitl_depth_model *model, const isitl_camera *camera,
                                isitl_depth **depth, isitl_error *error)
{
    ITL_REQUIRE(depth, error);
    *depth = NULL;
    ITL_REQUIRE(model, error);
    isitl_depth *made = itl_handle_create(model->arena.context, sizeof *made);
    ITL_HAND_OVER(made, set_up(made, model, camera, error), depth, error);
}

static isitl_status count_memory(const isitl_depth_model *model, const isitl_camera *camera,
                                 itl_region *region, isitl_error *error)
{
    ITL_REQUIRE(model, error);
    isitl_depth counted = {itl_arena_counting(model->arena.context, region, sizeof counted)};
    return allocate(&counted, model, camera, error);
}

size_t isitl_depth_memory(const isitl_depth_model *model, const isitl_camera *camera)
{
    itl_region region;
    return count_memory(model, camera, &region, NULL) ? 0 : region.used;
}

isitl_status isitl_depth_create_in(const isitl_depth_model *model, const isitl_camera *camera,
                                   void *memory, size_t size, isitl_depth **depth,
                                   isitl_error *error)
{
    ITL_REQUIRE(depth, error);
    *depth = NULL;
    itl_region region;
    itl_arena arena;
    ITL_TRY(count_memory(model, camera, &region, error));
    ITL_TRY(itl_arena_in(model->arena.context, memory, size, region.used, &arena, error));
    isitl_depth *made = itl_handle_in(arena, sizeof *made);
    ITL_HAND_OVER(made, set_up(made, model, camera, error), depth, error);
}

void isitl_depth_destroy(isitl_depth *depth)
{
    if (depth)
        itl_arena_free(&depth->arena);
}

isitl_status isitl_depth_place(isitl_depth *depth, double column, double row, double heading,
                               isitl_error *error)
{
    ITL_REQUIRE(depth, error);
    ITL_TRY(itl_pose_check(depth->camera, (itl_pose){column, row, heading}, error));
    depth->pose = (itl_pose){column, row, heading};
    return ISITL_OK;
}

static double novelty(const isitl_depth *depth)
{
    const isitl_depth_model *model = depth->model;
    const itl_depth_description *d = model->description;
    const itl_pixel_kernels *kernels = depth->view.kernels;
    const float asymmetry =
        kernels->describe_window(d->optics.side, d->band, depth->window, depth->descriptor);
    return sqrtf(kernels->nearest(model->references, model->reference_weights, d->reference_count,
                                  itl_descriptor_size(d->optics.side), depth->descriptor,
                                  asymmetry)) /
           d->familiar;
}

double itl_calibration_factor(const itl_calibration *calibration, double pool_depth)
{
    /* pow would add 2 kB to firmware. */
    const double depth = itl_clamp(pool_depth, calibration->range[0], calibration->range[1]);
    return calibration->gain * exp(calibration->slope * log(fmax(depth, DBL_MIN)));
}

static void measure(isitl_depth *depth)
{
    const itl_depth_description *d = depth->model->description;
    itl_depth_measure(depth, depth->maps[ISITL_KEYHOLE_DEPTH], depth->sizes[ISITL_KEYHOLE_DEPTH]);
    depth->flags |= itl_depth_cuts(depth, itl_depth_measure(depth, depth->maps[ISITL_MELT_DEPTH],
                                                            depth->sizes[ISITL_MELT_DEPTH]));
    if (!d->calibration.track_count || depth->raw)
        return;
    const float factor =
        (float)itl_calibration_factor(&d->calibration, depth->sizes[ISITL_MELT_DEPTH][2]);
    for (int map = 0; map < ITL_MAPS; map++) {
        depth->view.kernels->rescale(itl_window_size(&d->optics), depth->maps[map], 1, factor, 0, 0,
                                     depth->maps[map]);
        depth->sizes[map][2] = (float)depth->sizes[map][2] * factor;
    }
}

static isitl_status predict(isitl_depth *depth, isitl_scalar type, const void *frame,
                            int64_t row_stride, isitl_error *error)
{
    itl_raw_frame raw;
    depth->novelty = NAN;
    ITL_TRY(itl_raw_frame_init(&raw, depth->camera, type, frame, row_stride, error));
    ITL_TRY(itl_view_take(&depth->view, &raw, depth->pose, depth->window, error));
    if (depth->view.survey.molten < LEAST_MOLTEN_PIXELS && !depth->view.beam_hidden) {
        depth->novelty = 0;
        clear_results(depth, ISITL_NO_POOL, 0);
        return ISITL_OK;
    }
    depth->novelty = novelty(depth);
    if (!(depth->novelty <= REFUSED_NOVELTY) && !depth->raw)
        return ITL_FAIL(
            error, ISITL_ERROR_RANGE,
            "the frame is far from all those in training (novelty %.1f): check its unit, its "
            "pixel size and the beam's place, or calibrate the model on this camera",
            depth->novelty);
    depth->flags = depth->novelty > 1 ? ISITL_UNFAMILIAR : 0;
    if (depth->input) {
        itl_window_to_input(depth->view.kernels, &depth->model->description->optics, depth->window,
                            depth->input);
        return ISITL_OK;
    }
    run_networks(depth);
    measure(depth);
    return ISITL_OK;
}

isitl_status isitl_depth_predict(isitl_depth *depth, isitl_scalar type, const void *frame,
                                 int64_t row_stride, isitl_error *error)
{
    ITL_REQUIRE(depth, error);
    const isitl_status status = predict(depth, type, frame, row_stride, error);
    if (status != ISITL_OK)
        clear_results(depth, ISITL_UNFAMILIAR | ISITL_REFUSED, NAN);
    return status;
}

int32_t isitl_depth_flags(const isitl_depth *depth)
{
    return depth ? depth->flags : ISITL_REFUSED;
}

double isitl_depth_novelty(const isitl_depth *depth)
{
    return depth ? depth->novelty : NAN;
}

double isitl_depth_heading(const isitl_depth *depth)
{
    return depth ? depth->view.pose.heading : NAN;
}

isitl_status isitl_depth_size(const isitl_depth *depth, isitl_map map, double sizes[3],
                              isitl_error *error)
{
    ITL_REQUIRE(isitl_depth_map(depth, map) && sizes, error);
    memcpy(sizes, depth->sizes[map], sizeof depth->sizes[map]);
    return ISITL_OK;
}

void isitl_depth_results(const isitl_depth *depth, double results[ISITL_DEPTH_RESULTS])
{
    if (!results)
        return;
    for (int i = 0; i < ISITL_RESULT_FLAGS; i++)
        results[i] = depth ? depth->sizes[i / 3][i % 3] : NAN;
    results[ISITL_RESULT_FLAGS] = isitl_depth_flags(depth);
    results[ISITL_RESULT_NOVELTY] = isitl_depth_novelty(depth);
    results[ISITL_RESULT_HEADING] = isitl_depth_heading(depth);
}

double isitl_depth_get(const isitl_depth *depth, int32_t result)
{
    double results[ISITL_DEPTH_RESULTS];
    isitl_depth_results(depth, results);
    return itl_within(result, 0, ISITL_DEPTH_RESULTS - 1) ? results[result] : NAN;
}
