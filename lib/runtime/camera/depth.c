/* The depth predictor: from a camera's frame to both maps, and whether to trust them. */
#include "runtime/camera/depth.h"

#include "runtime/core/numeric.h"

enum {
    REFUSED_NOVELTY = 3
};

static void clear_results(isitl_depth *depth, int32_t flags, float value)
{
    depth->flags = flags;
    depth->interval[0] = depth->interval[1] = value;
    depth->expected = NAN;
    for (int map = 0; map < ITL_MAPS; map++) {
        for (size_t i = 0; i < itl_window_size(&depth->view.optics); i++)
            depth->maps[map][i] = value;
        depth->sizes[map][0] = depth->sizes[map][1] = depth->sizes[map][2] = value;
    }
}

static const float *run_network(isitl_depth *depth, int32_t set)
{
    const itl_depth_description *d = depth->model->description;
    const itl_plan *plan = &depth->plans[set];
    const float *weights = depth->model->weights + (size_t)set * d->network.weight_count;
    itl_window_to_input(depth->view.kernels, &d->optics, depth->window, plan->tensors[0]);
    if (d->architecture == ISITL_ARCHITECTURE_PAPER)
        return itl_plan_forward(plan, weights, 1);
    memcpy(depth->features, itl_plan_forward_layers(plan, weights, 1, 0, ITL_STATE_LAYERS),
           ITL_STATE_SIZE * sizeof(float));
    return itl_plan_forward_layers(plan, weights, 1, ITL_STATE_LAYERS, d->network.layer_count);
}

static void run_networks(isitl_depth *depth)
{
    const itl_depth_description *d = depth->model->description;
    const itl_pixel_kernels *kernels = depth->view.kernels;
    const int32_t sets = itl_weight_sets(d);
    const float *output = NULL;
    for (int32_t map = 0; map < ITL_MAPS; map++) {
        if (depth->outputs[map])
            output = depth->outputs[map];
        else if (map < sets)
            output = run_network(depth, map);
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
    if (model->parts.alloy)
        depth->view.reduction = model->parts.alloy->reduction;
    if (model->parts.head) {
        depth->view.beam_rule = model->parts.head->beam_rule;
        depth->head_network = itl_depth_head_network();
        ITL_TRY(
            itl_plan_init(&depth->head_plan, &depth->head_network, 1, ITL_SINGLES, arena, error));
    }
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
    for (int i = 0; i < ITL_ALLOY_INPUTS; i++)
        depth->prior.settings[i] = NAN;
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

static void measure_isotherms(isitl_depth *depth)
{
    const itl_optics *optics = &depth->view.optics;
    const itl_isotherm_sizes sizes =
        depth->view.kernels->measure_isotherms(optics->side, (float)optics->melting, depth->window);
    float *features = depth->features + ITL_ISOTHERM_FEATURES, total = 0;
    for (int level = 0; level < ITL_ISOTHERMS; level++) {
        *features++ = logf(sizes.areas[level] + 4) / 2;
        *features++ = logf(sizes.widths[level] + 2);
        total += sizes.areas[level];
    }
    *features++ = logf(fmaxf(itl_view_peak(&depth->view) / (float)optics->melting, 1));
    *features = logf((total + 1) / (sizes.areas[0] + 1));
}

/* Measures the maps, and then scales both to the depth that is inferred. */
static void measure(isitl_depth *depth)
{
    const itl_optics *optics = &depth->view.optics;
    itl_depth_measure(depth, depth->maps[ISITL_KEYHOLE_DEPTH], depth->sizes[ISITL_KEYHOLE_DEPTH]);
    depth->flags |= itl_depth_cuts(depth, itl_depth_measure(depth, depth->maps[ISITL_MELT_DEPTH],
                                                            depth->sizes[ISITL_MELT_DEPTH]));
    for (int i = 0; i < 2 * ITL_MAPS; i++)
        depth->features[ITL_MAP_FEATURES + i] =
            (float)itl_log_depth(optics, depth->sizes[i / 2][ISITL_WIDTH + i % 2]);
    const double mapped = depth->sizes[ISITL_MELT_DEPTH][ISITL_DEPTH];
    const float factor = (float)(itl_depth_infer(depth) / mapped);
    for (int map = 0; mapped > 0 && factor != 1 && map < ITL_MAPS; map++) {
        depth->view.kernels->rescale(itl_window_size(optics), depth->maps[map], 1, factor, 0, 0,
                                     depth->maps[map]);
        depth->sizes[map][ISITL_DEPTH] = (float)depth->sizes[map][ISITL_DEPTH] * factor;
    }
    const double found = depth->sizes[ISITL_MELT_DEPTH][ISITL_DEPTH];
    depth->interval[0] = found < depth->interval[0] ? found : depth->interval[0];
    depth->interval[1] = found > depth->interval[1] ? found : depth->interval[1];
}

static isitl_status predict(isitl_depth *depth, isitl_scalar type, const void *frame,
                            int64_t row_stride, isitl_error *error)
{
    itl_raw_frame raw;
    depth->novelty = NAN;
    ITL_TRY(itl_raw_frame_init(&raw, depth->camera, type, frame, row_stride, error));
    ITL_TRY(itl_view_take(&depth->view, &raw, depth->pose, depth->window, error));
    if (depth->view.survey.molten < ITL_LEAST_MOLTEN_PIXELS && !depth->view.beam_hidden) {
        depth->novelty = 0;
        clear_results(depth, ISITL_NO_POOL, 0);
        itl_depth_infer_no_pool(depth);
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
    measure_isotherms(depth);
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
    isitl_depth_get_row(depth, ISITL_DEPTH_RESULTS, results);
}

void isitl_depth_get_row(const isitl_depth *depth, int32_t count, double *results)
{
    for (int32_t i = 0; results && i < ITL_MIN(count, ITL_DEPTH_RESULTS); i++)
        results[i] = isitl_depth_get(depth, i);
}

double isitl_depth_get(const isitl_depth *depth, int32_t result)
{
    if (result == ISITL_RESULT_FLAGS)
        return isitl_depth_flags(depth);
    if (!depth || !itl_within(result, 0, ITL_DEPTH_RESULTS - 1))
        return NAN;
    if (result < ISITL_RESULT_FLAGS)
        return depth->sizes[result / 3][result % 3];
    const itl_pose *pose = &depth->view.pose;
    const double later[] = {depth->novelty,  pose->heading, depth->interval[0], depth->interval[1],
                            depth->expected, pose->column,  pose->row};
    return later[result - ISITL_RESULT_NOVELTY];
}
