/* Predicting a pool, and its sizes. */
#include "runtime/pool/pool.h"

#include "runtime/pool/alloy_shape.h"
#include "runtime/pool/far_field.h"

static isitl_status set_up(isitl_pool *pool, const isitl_model *model, isitl_error *error)
{
    const itl_description *d = model->description;
    pool->model = model;
    pool->place.cosine = 1;
    pool->surfaces.imaging = &d->imaging;
    pool->surfaces.kernels = itl_query_kernels_for(pool->arena.context);
    pool->surfaces.log_thicknesses = model->any_alloy;
    if (d->imaging.recipe == ISITL_RECIPE_PAPER)
        ITL_NEW(pool->images, itl_image_size(&d->imaging) + ITL_OUTPUT_SLACK, &pool->arena, error);
    return itl_model_plan_init(model, &pool->plan, &pool->arena, error);
}

isitl_status isitl_pool_create(const isitl_model *model, isitl_pool **pool, isitl_error *error)
{
    ITL_REQUIRE(pool, error);
    *pool = NULL;
    ITL_REQUIRE(model, error);
    isitl_pool *made = itl_handle_create(model->arena.context, sizeof *made);
    ITL_HAND_OVER(made, set_up(made, model, error), pool, error);
}

size_t isitl_pool_memory(const isitl_model *model)
{
    if (!model)
        return 0;
    itl_region region;
    isitl_pool counted = {itl_arena_counting(model->arena.context, &region, sizeof counted)};
    set_up(&counted, model, NULL);
    return region.used;
}

isitl_status isitl_pool_create_in(const isitl_model *model, void *memory, size_t size,
                                  isitl_pool **pool, isitl_error *error)
{
    ITL_REQUIRE(pool, error);
    *pool = NULL;
    ITL_REQUIRE(model, error);
    itl_arena arena;
    ITL_TRY(
        itl_arena_in(model->arena.context, memory, size, isitl_pool_memory(model), &arena, error));
    isitl_pool *made = itl_handle_in(arena, sizeof *made);
    ITL_HAND_OVER(made, set_up(made, model, error), pool, error);
}

void isitl_pool_destroy(isitl_pool *pool)
{
    if (pool)
        itl_arena_free(&pool->arena);
}

void itl_pool_evaluate(isitl_pool *pool, const double *point)
{
    const isitl_model *model = pool->model;
    const itl_imaging *imaging = &model->description->imaging;
    if (imaging->recipe == ISITL_RECIPE_NESTED) {
        itl_model_estimate(model, point, &pool->estimate);
        if (model->any_alloy) {
            itl_surfaces_from_alloy(&pool->surfaces, model, &pool->estimate.alloy, &pool->plan);
        } else {
            const itl_ray_basis ray_basis =
                itl_ray_basis_decode(pool->estimate.scalars, imaging->levels[0]);
            itl_surfaces_from_rays(&pool->surfaces, &ray_basis,
                                   itl_model_images(model, &pool->plan, point, 0));
        }
        if (pool->surfaces.whole)
            pool->surfaces.far = itl_far_field_of(model, point, &pool->estimate, &pool->surfaces);
        return;
    }
    const float scale = (float)model->description->depth_scale;
    for (int32_t level = 0; level < imaging->level_count; level++) {
        const float *image = itl_model_images(model, &pool->plan, point, level);
        for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++)
            pool->images[pixel * imaging->level_count + level] = scale * image[pixel];
    }
    itl_surfaces_from_depths(&pool->surfaces, pool->images);
}

static isitl_status check_window(const isitl_pool *pool, isitl_error *error)
{
    const itl_imaging *imaging = pool->surfaces.imaging;
    if (imaging->recipe != ISITL_RECIPE_PAPER || !pool->surfaces.reached)
        return ISITL_OK;
    const itl_extent extent = itl_surfaces_extent(&pool->surfaces, 0);
    for (int axis = 0; axis < 2; axis++)
        if (extent.low[axis] <= itl_window_place(&imaging->window, axis, 1e-6) ||
            extent.high[axis] >= itl_window_place(&imaging->window, axis, ITL_SIDE - 1 - 1e-6))
            return ITL_FAIL(error, ISITL_ERROR_CLIPPED,
                            "at these settings the %g K isotherm leaves the model's image window "
                            "along %c: train on runs nearer to them, or use the nested recipe",
                            imaging->levels[0], "xy"[axis]);
    return ISITL_OK;
}

isitl_status isitl_pool_predict(isitl_pool *pool, const double *inputs, int32_t count,
                                isitl_error *error)
{
    ITL_REQUIRE(pool, error);
    pool->predicted = false;
    ITL_REQUIRE(inputs, error);
    pool->input_count = count;
    double with_preheat[ITL_ALLOY_INPUTS] = {[ITL_ALLOY_PREHEAT] = pool->preheat};
    if (pool->preheat > 0 && count == ITL_ALLOY_PREHEAT) {
        inputs = memcpy(with_preheat, inputs, count * sizeof *inputs);
        count++;
    }
    ITL_TRY(itl_model_point(pool->model, inputs, count, pool->point, &pool->extrapolated, error));
    itl_pool_evaluate(pool, pool->point);
    pool->extrapolated |= itl_estimate_is_unfamiliar(pool->model, &pool->estimate);
    ITL_TRY(check_window(pool, error));
    pool->predicted = true;
    return ISITL_OK;
}

isitl_status isitl_pool_set_preheat(isitl_pool *pool, double preheat, isitl_error *error)
{
    ITL_REQUIRE(pool, error);
    const int32_t setting = isitl_model_find_setting(pool->model, "preheat");
    if (setting < isitl_model_input_count(pool->model))
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        setting < 0 ? "the model's runs did not record a preheat"
                                    : "preheat is one of this model's inputs: give it with them");
    ITL_TRY(isitl_model_check_setting(pool->model, setting, preheat, error));
    pool->preheat = pool->model->any_alloy ? preheat : 0;
    return ISITL_OK;
}

isitl_status isitl_pool_set_whole_field(isitl_pool *pool, int32_t on, isitl_error *error)
{
    ITL_REQUIRE(pool, error);
    if (on && pool->surfaces.imaging->recipe != ISITL_RECIPE_NESTED)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "the paper recipe has no peak, and so no whole field: train with the "
                        "nested recipe");
    pool->surfaces.whole = on;
    if (on && pool->predicted)
        pool->surfaces.far =
            itl_far_field_of(pool->model, pool->point, &pool->estimate, &pool->surfaces);
    return ISITL_OK;
}

isitl_status isitl_pool_place(isitl_pool *pool, const double position[3], double heading,
                              isitl_error *error)
{
    ITL_REQUIRE(pool && position, error);
    ITL_REQUIRE(itl_is_moderate(fabs(position[0]) + fabs(position[1]) + fabs(position[2])) &&
                    itl_is_moderate(heading),
                error);
    memcpy(pool->place.position, position, sizeof pool->place.position);
    pool->place.cosine = cos(heading);
    pool->place.sine = sin(heading);
    return ISITL_OK;
}

void isitl_pool_set_clamping(isitl_pool *pool, int32_t on)
{
    if (pool)
        pool->clamping = on;
}

int32_t isitl_pool_extrapolated(const isitl_pool *pool)
{
    return pool && pool->predicted && pool->extrapolated;
}

double isitl_pool_peak(const isitl_pool *pool)
{
    return pool && pool->predicted ? pool->surfaces.basis.peak : NAN;
}

double isitl_pool_keyhole_depth(const isitl_pool *pool)
{
    return pool && pool->predicted && pool->surfaces.imaging->has_surface
               ? pool->surfaces.basis.keyhole_depth
               : NAN;
}

static const itl_alloy_pool *alloy_pool(const isitl_pool *pool)
{
    static const itl_alloy_pool unknown = {
        .absorptance = NAN, .bead_height = NAN, .keyhole_fluctuation = NAN};
    return pool && pool->predicted && pool->model->any_alloy ? &pool->estimate.alloy : &unknown;
}

double isitl_pool_absorbed_power(const isitl_pool *pool)
{
    return alloy_pool(pool)->absorptance * alloy_pool(pool)->power;
}

double isitl_pool_bead_height(const isitl_pool *pool)
{
    return alloy_pool(pool)->bead_height;
}

double isitl_pool_keyhole_fluctuation(const isitl_pool *pool)
{
    return alloy_pool(pool)->keyhole_fluctuation;
}

double isitl_pool_penetration(const isitl_pool *pool)
{
    return pool && pool->predicted ? pool->surfaces.penetration : NAN;
}

isitl_status itl_check_level(const itl_imaging *imaging, int32_t level, isitl_error *error)
{
    const int32_t count = imaging->level_count;
    if (level < 0 || level >= count)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "there is no level %d: the model has 0 to %d",
                        level, count - 1);
    return ISITL_OK;
}

isitl_status itl_pool_check(const isitl_pool *pool, int32_t level, isitl_error *error)
{
    if (!pool || !pool->predicted)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "the pool holds no prediction: isitl_pool_predict must succeed first");
    return itl_check_level(pool->surfaces.imaging, level, error);
}

void itl_pool_sizes(const isitl_pool *pool, int32_t level, double sizes[3])
{
    const itl_imaging *imaging = pool->surfaces.imaging;
    if (imaging->recipe == ISITL_RECIPE_PAPER) {
        const itl_extent extent = itl_surfaces_extent(&pool->surfaces, level);
        itl_extent_sizes(&extent, sizes);
        return;
    }
    if (!itl_estimates_level(pool->model, level)) {
        itl_symmetric_sizes(&pool->surfaces, level, sizes);
        return;
    }
    double all[ISITL_TRACK_SIZES];
    itl_estimate_sizes(pool->model, &pool->estimate, level, all);
    memcpy(sizes, all, 3 * sizeof *sizes);
}

isitl_status isitl_pool_size(const isitl_pool *pool, int32_t level, double sizes[3],
                             isitl_error *error)
{
    ITL_REQUIRE(sizes, error);
    ITL_TRY(itl_pool_check(pool, level, error));
    itl_pool_sizes(pool, level, sizes);
    return ISITL_OK;
}

isitl_status itl_pool_intervals(const isitl_pool *pool, int32_t level, double *low, double *high,
                                isitl_error *error)
{
    ITL_TRY(itl_pool_check(pool, level, error));
    if (pool->surfaces.imaging->recipe != ISITL_RECIPE_NESTED)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "the paper recipe has no intervals: train with the nested recipe");
    itl_estimate_intervals(pool->model, pool->point, &pool->estimate, level, low, high);
    if (itl_estimates_level(pool->model, level))
        return ISITL_OK;
    /* Another level is as uncertain as the melt pool, in proportion. */
    double sizes[3];
    itl_pool_sizes(pool, level, sizes);
    for (int i = 0; i < 3; i++) {
        const double melt = pool->estimate.alloy.sizes[i];
        low[i] = melt > 0 ? low[i] * sizes[i] / melt : 0;
        high[i] = melt > 0 ? high[i] * sizes[i] / melt : high[i] + 2 * sizes[i];
    }
    return ISITL_OK;
}

isitl_status isitl_pool_size_interval(const isitl_pool *pool, int32_t level, double low[3],
                                      double high[3], isitl_error *error)
{
    ITL_REQUIRE(low && high, error);
    double ends[2][ISITL_TRACK_SIZES];
    ITL_TRY(itl_pool_intervals(pool, level, ends[0], ends[1], error));
    memcpy(low, ends[0], 3 * sizeof *low);
    memcpy(high, ends[1], 3 * sizeof *high);
    return ISITL_OK;
}

isitl_status isitl_pool_keyhole_interval(const isitl_pool *pool, double *low, double *high,
                                         isitl_error *error)
{
    ITL_REQUIRE(low && high, error);
    double all[2][ISITL_TRACK_SIZES];
    ITL_TRY(itl_pool_intervals(pool, 0, all[0], all[1], error));
    *low = all[0][ISITL_KEYHOLE];
    *high = all[1][ISITL_KEYHOLE];
    return ISITL_OK;
}
