#include "surrogate/nested/scalars.h"

enum {
    TUNING_POINTS = 128, /* the kernel is chosen on at most this many */
    /* The peak, the semi-axes and the front. The centre is too noisy to say much about
     * the kernel. */
    TUNING_COLUMNS = ITL_FRONT + 1,
};

static void encode(const itl_imaging *imaging, const itl_measures *measures, double *scalars)
{
    for (int32_t i = 0; i < itl_scalar_count(imaging); i++)
        scalars[i] = NAN;
    scalars[ITL_LOG_PEAK] = log(measures->ray_basis.peak);
    if (measures->reached)
        itl_ray_basis_encode(&measures->ray_basis, imaging->levels[0], scalars);
    for (int32_t i = 0; i < 3 * measures->reached; i++)
        scalars[ITL_LOG_SIZES + i] =
            itl_size_encode(scalars, i % 3, measures->sizes[i / 3][i % 3],
                            itl_level_scale(measures->ray_basis.peak, imaging->levels[i / 3]));
}

static int32_t parent_column(const itl_regressor *regressor, int32_t column)
{
    const int32_t size = column - ITL_LOG_SIZES;
    if (size < 0)
        return column;
    const itl_imaging *parent = &regressor->config->parent->description->imaging;
    return ITL_LOG_SIZES +
           3 * itl_parent_level(parent, &regressor->description->imaging, size / 3, NULL) +
           size % 3;
}

/* Normalises the support points, and sets each target to the true value minus the parent's weighted
 * prediction. */
static void set_targets(const itl_regressor *regressor)
{
    const int32_t inputs = regressor->description->input_count;
    const isitl_model *parent = regressor->config->parent;
    itl_configuration_points(regressor->config, regressor->description, regressor->all_points);
    for (size_t i = 0; i < (size_t)regressor->count; i++) {
        double *point = regressor->points + i * inputs, inherited[ITL_MAX_SCALARS];
        memcpy(point, regressor->all_points + (size_t)regressor->support[i] * inputs,
               inputs * sizeof(double));
        if (parent)
            itl_model_scalars(parent, point, itl_scalar_count(&parent->description->imaging),
                              inherited);
        for (int32_t column = 0; column < regressor->columns; column++)
            regressor->targets[i * regressor->columns + column] =
                regressor->truths[i * regressor->columns + column] -
                (parent ? regressor->parent_weight * inherited[parent_column(regressor, column)]
                        : 0);
    }
}

static isitl_status tabulate(itl_regressor *regressor, itl_arena *arena, isitl_error *error)
{
    const itl_configuration *config = regressor->config;
    const int32_t inputs = regressor->description->input_count;
    regressor->count = ITL_MIN(config->count, ITL_MAX_SUPPORT);
    regressor->columns = itl_scalar_count(&regressor->description->imaging);
    ITL_NEW(regressor->all_points, (size_t)config->count * inputs, arena, error);
    ITL_NEW(regressor->support, regressor->count, arena, error);
    ITL_NEW(regressor->points, regressor->count * inputs, arena, error);
    ITL_NEW(regressor->truths, regressor->count * regressor->columns, arena, error);
    ITL_NEW(regressor->targets, regressor->count * regressor->columns, arena, error);
    ITL_NEW(regressor->runs, regressor->count, arena, error);
    itl_configuration_points(config, regressor->description, regressor->all_points);
    ITL_TRY(itl_farthest_point_sample(regressor->all_points, config->count, inputs,
                                      regressor->count, regressor->support, arena, error));
    for (size_t i = 0; i < (size_t)regressor->count; i++) {
        regressor->runs[i] = config->runs[regressor->support[i]];
        encode(&regressor->description->imaging,
               &itl_configuration_snapshot(config, regressor->support[i])->measures,
               regressor->truths + i * regressor->columns);
    }
    set_targets(regressor);
    return ISITL_OK;
}

isitl_status itl_regressor_select(itl_regressor *regressor, int32_t scalar, int32_t limit,
                                  isitl_error *error)
{
    bool known[ITL_MAX_SUPPORT];
    for (int32_t i = 0; i < regressor->count; i++)
        known[i] = !isnan(regressor->truths[i * regressor->columns + scalar]) && limit-- > 0;
    return itl_gp_select(&regressor->gp, known, error);
}

/* How a parent is applied: a shift of each normalised input, and then the weight of its
 * predictions. */
typedef struct {
    double values[ISITL_MAX_INPUTS + 1];
    double cost;
} alignment;

static void apply_alignment(itl_regressor *regressor, alignment *a, double *scratch)
{
    const int32_t inputs = regressor->description->input_count;
    for (int32_t k = 0; k < inputs; k++) {
        const itl_setting *inherited = &regressor->config->description.settings[k];
        regressor->description->settings[k].centre =
            inherited->centre - a->values[k] * inherited->scale;
    }
    regressor->parent_weight = a->values[inputs] = itl_clamp(a->values[inputs], 0, 1.5);
    set_targets(regressor);
    /* The last two terms are Gaussian priors, which penalise a shift and a weight other than 1. */
    a->cost = itl_gp_reml_cost(&regressor->gp, regressor->targets, TUNING_COLUMNS,
                               regressor->columns, scratch) +
              0.5 * itl_squared_distance(a->values, (double[ISITL_MAX_INPUTS]){0}, inputs) +
              itl_square(regressor->parent_weight - 1);
}

static void compass_search(itl_regressor *regressor, alignment *best, double *scratch)
{
    const int32_t inputs = regressor->description->input_count;
    apply_alignment(regressor, best, scratch);
    for (int round = 0, halvings = 0; round < 100 && halvings < 7; round++) {
        const double before = best->cost;
        for (int32_t move = 0; move < 2 * (inputs + 1); move++) {
            alignment trial = *best;
            trial.values[move / 2] += ldexp(move % 2 ? 0.25 : -0.25, -halvings);
            apply_alignment(regressor, &trial, scratch);
            *best = trial.cost < best->cost ? trial : *best;
        }
        halvings += best->cost == before;
    }
}

/* Another alloy or machine mostly rescales the inputs: conductivity does that to power, and
 * diffusivity to speed. In logarithms that is a shift. A compass search from several starts finds
 * the shift and the weight under which the residuals are most likely. A parent that is unlike the
 * runs gets a weight near zero, and so does little harm. */
static isitl_status align_with_parent(itl_regressor *regressor, itl_arena *arena,
                                      isitl_error *error)
{
    const int32_t inputs = regressor->description->input_count;
    double *scratch;
    ITL_NEW(scratch, ITL_MAX_BASIS * TUNING_COLUMNS, arena, error);
    alignment best = {.cost = INFINITY};
    for (int32_t start = -1; start < 2 * inputs; start++) {
        alignment found = {{0}};
        found.values[inputs] = 1;
        if (start >= 0)
            found.values[start / 2] = start % 2 ? 1.5 : -1.5;
        compass_search(regressor, &found, scratch);
        best = found.cost < best.cost ? found : best;
    }
    apply_alignment(regressor, &best, scratch);
    return ISITL_OK;
}

/* The gradient of the depth's linear trend, as a first guess at the kernel's projection direction.
 */
static isitl_status depth_direction(const itl_regressor *regressor, double *direction,
                                    itl_arena *arena, isitl_error *error)
{
    const itl_gp *gp = &regressor->gp;
    const int32_t column = ITL_LOG_SEMI_AXES + 2;
    double *coefficients, norm = 1e-30;
    ITL_NEW(coefficients, ITL_MAX_BASIS * regressor->columns, arena, error);
    ITL_TRY(itl_gp_solve(gp, regressor->truths + column, 1, regressor->columns, coefficients, arena,
                         error));
    for (int32_t k = 0; k < gp->inputs; k++)
        norm += itl_square(
            direction[k] = coefficients[(size_t)(regressor->count + 1 + k) * regressor->columns]);
    for (int32_t k = 0; k < gp->inputs; k++)
        direction[k] /= sqrt(norm);
    return ISITL_OK;
}

static isitl_status choose_kernel(itl_regressor *regressor, itl_arena *arena, isitl_error *error)
{
    const isitl_model *parent = regressor->config->parent;
    const int32_t inputs = regressor->description->input_count;
    itl_gp *gp = &regressor->gp;
    itl_matern_kernel kernel = {.order = 2, .nugget = 1};
    if (parent) {
        kernel = parent->description->stages[parent->description->stage_count - 1];
        /* The parent's errors may be rougher than the parent itself. */
        kernel.nugget = fmax(kernel.nugget, 1e-6);
        kernel.order = ITL_MIN(kernel.order, 2);
        for (int32_t k = 0; k < inputs; k++)
            kernel.inverse_length_scales[k] = fmax(kernel.inverse_length_scales[k], 0.2);
    }
    kernel.count = regressor->count;
    ITL_TRY(itl_gp_init(gp, &kernel, inputs, regressor->points, regressor->runs, arena, error));
    ITL_TRY(itl_regressor_select(regressor, ITL_FRONT, TUNING_POINTS, error));
    if (parent)
        ITL_TRY(align_with_parent(regressor, arena, error));
    /* A few new runs cannot choose a kernel better than the parent's many did. */
    if (parent && gp->selected < 4 * (inputs + 1)) {
        gp->selected = -1;
        return ISITL_OK;
    }
    double direction[ISITL_MAX_INPUTS];
    ITL_TRY(depth_direction(regressor, direction, arena, error));
    return itl_gp_tune(gp, regressor->targets, TUNING_COLUMNS, regressor->columns, direction, arena,
                       error);
}

static void inherit_stages(const itl_regressor *regressor, isitl_model *model)
{
    const isitl_model *parent = regressor->config->parent;
    const itl_description *old = parent->description;
    const size_t old_columns = itl_scalar_count(&old->imaging);
    for (int32_t stage = 0; stage < old->stage_count; stage++) {
        memcpy(model->support[stage], parent->support[stage],
               (size_t)old->stages[stage].count * old->input_count * sizeof(double));
        for (int32_t row = 0; row < itl_basis_size(&old->stages[stage], old->input_count); row++)
            for (int32_t column = 0; column < regressor->columns; column++)
                model->coefficients[stage][row * regressor->columns + column] =
                    regressor->parent_weight *
                    parent
                        ->coefficients[stage][row * old_columns + parent_column(regressor, column)];
    }
}

isitl_status itl_regressor_store(itl_regressor *regressor, isitl_model *model, itl_arena *arena,
                                 isitl_error *error)
{
    itl_description *d = model->description;
    const itl_gp *gp = &regressor->gp;
    const int32_t stage = d->stage_count - 1, size = itl_basis_size(&gp->kernel, d->input_count);
    if (regressor->config->parent)
        inherit_stages(regressor, model);
    memcpy(model->support[stage], regressor->points,
           (size_t)regressor->count * d->input_count * sizeof(double));
    for (int32_t column = 0; column < regressor->columns; column++) {
        double *coefficients = model->coefficients[stage] + column;
        ITL_TRY(itl_regressor_select(regressor, column, regressor->count, error));
        ITL_TRY(itl_gp_solve(gp, regressor->targets + column, 1, regressor->columns, coefficients,
                             arena, error));
        /* A level that hardly any run reaches is far less certain than the one before it. */
        const double factor = itl_gp_conformal_factor(gp, coefficients, regressor->columns);
        d->interval_factors[column] = !isnan(factor) ? factor
                                      : column >= 3  ? 10 * d->interval_factors[column - 3]
                                                     : 1;
    }
    ITL_TRY(itl_regressor_select(regressor, ITL_LOG_PEAK, regressor->count, error));
    double *packed = model->whitener;
    for (size_t row = 0; row < (size_t)size; packed += ++row)
        memcpy(packed, gp->whitener + row * size, (row + 1) * sizeof(double));
    return ISITL_OK;
}

isitl_status itl_regressor_init(itl_regressor *regressor, const itl_configuration *config,
                                itl_description *description, itl_arena *arena, isitl_error *error)
{
    if (config->parent) {
        description->stage_count = config->parent->description->stage_count;
        memcpy(description->stages, config->parent->description->stages,
               sizeof description->stages);
    }
    if (description->stage_count == ITL_MAX_STAGES)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "this model has been transferred %d times, which is the limit: start from "
                        "an earlier one",
                        ITL_MAX_STAGES - 1);
    *regressor = (itl_regressor){config, description};
    ITL_TRY(tabulate(regressor, arena, error));
    ITL_TRY(choose_kernel(regressor, arena, error));
    description->stages[description->stage_count++] = regressor->gp.kernel;
    return ISITL_OK;
}
