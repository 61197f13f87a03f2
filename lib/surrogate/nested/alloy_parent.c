#include "surrogate/nested/alloy_parent.h"

#include "runtime/core/random.h"
#include "runtime/pool/pool.h"
#include "surrogate/imaging/imager.h"

constexpr int32_t FIELDS_PER_INPUT = 32;
constexpr double MARGIN = 0.15; /* beyond the runs' range, as a share of it */
static const int64_t counts[3] = {128, 41, 40};

typedef struct {
    const isitl_model *model;
    double ranges[ITL_ALLOY_INPUTS][2]; /* normalised */
    int32_t varying;
    isitl_imager *imager;
    isitl_pool *pool;
    isitl_field *field;
    double *temperatures, *metal;
    uint8_t *regions;
} sampler;

static isitl_status find_ranges(sampler *s, const isitl_dataset *runs, isitl_error *error)
{
    for (int32_t i = 0; i < ITL_ALLOY_INPUTS; i++) {
        const itl_setting *setting = &s->model->description->settings[i];
        const int32_t column = itl_dataset_find(runs, setting->label.name);
        const double usual = isitl_model_setting_default(s->model, i);
        double range[2] = {usual, usual}, *own = s->ranges[i];
        if (column >= 0)
            isitl_dataset_setting_range(runs, column, range);
        else if (isnan(usual))
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the runs have no %s, which is an input of the model",
                            setting->label.name);
        for (int end = 0; end < 2; end++) {
            ITL_TRY(isitl_model_check_setting(s->model, i, range[end], error));
            own[end] = itl_normalise(setting, range[itl_setting_varies(range) ? end : 0]);
        }
        const double margin = MARGIN * (own[1] - own[0]);
        own[0] = fmin(own[0], fmax(own[0] - margin, -1));
        own[1] = fmax(own[1], fmin(own[1] + margin, 1));
        s->varying += margin > 0;
    }
    return ISITL_OK;
}

/* The pool's whole field, on a grid around its coldest level. */
static isitl_status fill_field(const sampler *s, isitl_error *error)
{
    const itl_extent extent = itl_ray_extent(&s->pool->surfaces, 0);
    double origin[3], spacing[3];
    for (int axis = 0; axis < 3; axis++) {
        const double size = fmax(extent.high[axis] - extent.low[axis], 1e-5);
        spacing[axis] = size / (double)(counts[axis] - 11);
        origin[axis] = (floor(extent.low[axis] / spacing[axis]) - 5) * spacing[axis];
    }
    ITL_TRY(isitl_field_set_grid(s->field, counts, origin, spacing, ISITL_NODES, error));
    double *const *axes = s->field->grid.axes;
    ITL_TRY(isitl_pool_temperature_grid(s->pool, counts, axes[0], axes[1], axes[2], s->temperatures,
                                        s->regions, error));
    for (size_t node = 0; node < itl_grid_size(s->field->grid.counts); node++)
        s->metal[node] = s->regions[node] != ISITL_GAS;
    ITL_TRY(isitl_field_set_temperature(s->field, ISITL_FLOAT64, s->temperatures, nullptr, error));
    ITL_TRY(isitl_field_set_metal_fraction(s->field, ISITL_FLOAT64, s->metal, nullptr, error));
    s->field->placement = (itl_placement){.has_beam = true, .has_surface = true};
    s->field->alloy = s->pool->surfaces.imaging->alloy;
    return ISITL_OK;
}

/* At the settings that `index` draws. */
static isitl_status predict(const sampler *s, int32_t index, double inputs[ITL_ALLOY_INPUTS],
                            isitl_error *error)
{
    itl_random random = itl_random_stream(1, 4, index);
    for (int32_t i = 0; i < ITL_ALLOY_INPUTS; i++) {
        double drawn = itl_random_between(&random, s->ranges[i][0], s->ranges[i][1]);
        /* If the runs have a bare plate, the copy must have one too. */
        drawn = i == ITL_ALLOY_POWDER && index % 3 == 0 ? s->ranges[i][0] : drawn;
        inputs[i] = fmax(itl_denormalise(&s->model->description->settings[i], drawn), 0);
    }
    return isitl_pool_predict(s->pool, inputs, ITL_ALLOY_INPUTS, error);
}

/* The dataset has the levels that some of the pools reach with room to spare. */
static isitl_status create_dataset(const sampler *s, int32_t count, isitl_dataset **dataset,
                                   isitl_error *error)
{
    double inputs[ITL_ALLOY_INPUTS], peak = 0;
    for (int32_t index = 0; index < count; index++) {
        ITL_TRY(predict(s, index, inputs, error));
        peak = fmax(peak, isitl_pool_peak(s->pool));
    }
    itl_imaging *imaging = &s->imager->parent;
    while (imaging->level_count > 2 && 1.15 * imaging->levels[imaging->level_count - 1] > peak)
        imaging->level_count--;
    ITL_TRY(isitl_dataset_create(s->imager, dataset, error));
    for (int32_t i = 0; i < ITL_ALLOY_INPUTS; i++)
        ITL_TRY(isitl_dataset_add_setting(*dataset, isitl_model_setting_name(s->model, i), nullptr,
                                          error));
    return ISITL_OK;
}

static isitl_status add_prediction(const sampler *s, int32_t index, isitl_dataset *dataset,
                                   isitl_error *error)
{
    double inputs[ITL_ALLOY_INPUTS];
    ITL_TRY(predict(s, index, inputs, error));
    if (s->pool->surfaces.reached <= ITL_ALLOY_MELT_LEVEL)
        return ISITL_OK;
    ITL_TRY(fill_field(s, error));
    return isitl_dataset_add(dataset, s->field, inputs, ITL_ALLOY_INPUTS, index, error);
}

static isitl_status sample(sampler *s, const isitl_dataset *runs, isitl_dataset **dataset,
                           itl_arena *arena, isitl_error *error)
{
    const size_t nodes = counts[0] * counts[1] * counts[2];
    ITL_TRY(find_ranges(s, runs, error));
    ITL_NEW(s->temperatures, nodes, arena, error);
    ITL_NEW(s->metal, nodes, arena, error);
    ITL_NEW(s->regions, nodes, arena, error);
    ITL_TRY(isitl_field_create(arena->context, &s->field, error));
    ITL_TRY(isitl_pool_create(s->model, &s->pool, error));
    ITL_TRY(isitl_pool_set_whole_field(s->pool, true, error));
    isitl_pool_set_clamping(s->pool, true);
    ITL_TRY(isitl_imager_create_for(s->model, &s->imager, error));
    const int32_t count = FIELDS_PER_INPUT * ITL_MAX(s->varying, 1);
    ITL_TRY(create_dataset(s, count, dataset, error));
    for (int32_t index = 0; index < count; index++) {
        ITL_TRY(itl_progress(arena->context, "sampling the parent", (double)index / count, error));
        ITL_TRY(add_prediction(s, index, *dataset, error));
    }
    return itl_progress(arena->context, "sampling the parent", 1, error);
}

isitl_status itl_dataset_of_predictions(const isitl_model *model, const isitl_dataset *runs,
                                        isitl_dataset **dataset, isitl_error *error)
{
    itl_arena arena = itl_arena_on(model->arena.context);
    sampler s = {model};
    const isitl_status status = sample(&s, runs, dataset, &arena, error);
    isitl_imager_destroy(s.imager);
    isitl_pool_destroy(s.pool);
    isitl_field_destroy(s.field);
    return itl_arena_end(&arena, status);
}
