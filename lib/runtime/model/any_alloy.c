#include "runtime/model/any_alloy.h"

static const double usual_radius = 40e-6, usual_grain = 30e-6;

/* Keeps the logarithms of sizes finite where a pool vanishes. */
static const double least_size = 3e-6;

/* The absorbed power at which conduction brings the surface to this potential and enthalpy. It is a
 * fit to the peak of the Eagar-Tsai solution, for any speed. */
static double power_to_reach(const itl_alloy_pool *pool, double potential, double enthalpy)
{
    return 2.5 * pool->radius *
           sqrt(potential * (potential + pool->speed * pool->radius * enthalpy / 1.5));
}

void itl_alloy_groups(const itl_alloy_constants *c, const double inputs[ITL_ALLOY_INPUTS],
                      itl_alloy_pool *pool)
{
    const double radius = pool->radius = inputs[ITL_ALLOY_SPOT] / 2;
    const double powder = inputs[ITL_ALLOY_POWDER];
    pool->power = inputs[ITL_ALLOY_POWER];
    pool->speed = inputs[ITL_ALLOY_SPEED];
    pool->preheat = inputs[ITL_ALLOY_PREHEAT];
    const double root = sqrt(1 + pool->speed * radius / c->diffusivity);
    pool->thermal_length = radius / root;

    /* Kirchhoff's potential and the enthalpy, from the preheat to melting and to boiling. */
    const double warm = itl_warm_temperature(c->solidus), liquid_range = c->boiling - c->solidus;
    const double melt_potential = c->hot_conductivity * (c->solidus - fmax(pool->preheat, warm)) +
                                  c->cold_conductivity * fmax(warm - pool->preheat, 0);
    const double melt_enthalpy = c->solid_capacity * (c->solidus - pool->preheat) + c->fusion;
    const double boil_potential = melt_potential + c->liquid_conductivity * liquid_range;
    const double boil_enthalpy = melt_enthalpy + c->liquid_capacity * liquid_range;
    const double absorbed = c->absorptivity * pool->power;
    const double load = powder * pool->speed * radius * melt_enthalpy / absorbed;
    double *groups = pool->groups;
    groups[ITL_GROUP_MELTING] =
        log(absorbed / power_to_reach(pool, melt_potential, melt_enthalpy - c->fusion / 2));
    groups[ITL_GROUP_BOILING] = log(absorbed / power_to_reach(pool, boil_potential, boil_enthalpy));
    groups[ITL_GROUP_STILL_BOILING] = log(absorbed / power_to_reach(pool, boil_potential, 0));
    groups[ITL_GROUP_SLOWNESS] = -log(root);
    groups[ITL_GROUP_POWDER_LOAD] = -load / (1 + fabs(load));
    groups[ITL_GROUP_CAPILLARITY] = log(c->capillary_length / radius);
    groups[ITL_GROUP_INERTIA] = log(c->inertial_length / radius);
    groups[ITL_GROUP_POWDER] = powder / (powder + 2 * radius);
    groups[ITL_GROUP_PACKING] = powder / (powder + usual_grain);
    memcpy(groups + ITL_GROUP_MATERIAL, c->groups, sizeof c->groups);
}

/* The head's inputs are the groups, then 1, then the second hidden layer. The activation is the
 * algebraic sigmoid x / sqrt(1 + x^2), which rises everywhere. */
static void run_hidden_layers(const itl_hidden_layers *layers, const double *groups,
                              double head_inputs[ITL_HEAD_INPUTS])
{
    double first[ITL_HIDDEN_UNITS], second[ITL_HIDDEN_UNITS];
    memcpy(first, layers->first[ITL_GROUPS], sizeof first);
    for (int i = 0; i < ITL_GROUPS; i++)
        for (int unit = 0; unit < ITL_HIDDEN_UNITS; unit++)
            first[unit] += groups[i] * layers->first[i][unit];
    for (int unit = 0; unit < ITL_HIDDEN_UNITS; unit++)
        first[unit] /= sqrt(1 + first[unit] * first[unit]);
    memcpy(second, layers->second[ITL_HIDDEN_UNITS], sizeof second);
    for (int i = 0; i < ITL_HIDDEN_UNITS; i++)
        for (int unit = 0; unit < ITL_HIDDEN_UNITS; unit++)
            second[unit] += first[i] * layers->second[i][unit];
    memcpy(head_inputs, groups, ITL_GROUPS * sizeof *groups);
    head_inputs[ITL_GROUPS] = 1;
    for (int unit = 0; unit < ITL_HIDDEN_UNITS; unit++)
        head_inputs[ITL_GROUPS + 1 + unit] = second[unit] / sqrt(1 + second[unit] * second[unit]);
}

static inline void run_network(const itl_hidden_layers *layers, const double *head, int count,
                               const double *groups, double *restrict outputs)
{
    double inputs[ITL_HEAD_INPUTS];
    run_hidden_layers(layers, groups, inputs);
    memset(outputs, 0, count * sizeof *outputs);
    for (int i = 0; i < ITL_HEAD_INPUTS; i++, head += count)
        for (int output = 0; output < count; output++)
            outputs[output] += inputs[i] * head[output];
}

/* One output, the heating, decides both the onset of melting and the depth. Every other size
 * vanishes with the depth, and the peak then passes through the solidus. */
static void decode_sizes(const itl_alloy_constants *c, const double *outputs, itl_alloy_pool *pool)
{
    pool->heating = exp(outputs[ITL_OUTPUT_DEPTH]);
    const double depth = pool->thermal_length * fmax(pool->heating - 1, 0);
    const double share = itl_onset_share(pool->heating), scale = share * pool->radius;
    pool->sizes[ISITL_DEPTH] = depth;
    pool->sizes[ISITL_WIDTH] = scale * exp(outputs[ITL_OUTPUT_WIDTH]);
    pool->sizes[ISITL_LENGTH] = scale * exp(outputs[ITL_OUTPUT_LENGTH]);
    pool->sizes[ISITL_KEYHOLE] = depth * itl_clamp(outputs[ITL_OUTPUT_KEYHOLE], 0, 0.96);
    pool->peak = depth > 0 ? c->solidus + (c->boiling - c->solidus) * share * share *
                                              exp(outputs[ITL_OUTPUT_PEAK])
                           : pool->preheat + (c->solidus - pool->preheat) * pool->heating;
    pool->absorptance = 1 / (1 + exp(-outputs[ITL_OUTPUT_ABSORPTANCE]));
    pool->bead_height = scale * outputs[ITL_OUTPUT_BEAD];
    pool->keyhole_fluctuation = pool->sizes[ISITL_KEYHOLE] * exp(outputs[ITL_OUTPUT_FLUCTUATION]);
    pool->stretch[0] = pool->stretch[1] = pool->stretch[2] = 1;
}

/* The second and third terms rise with the depth, but too slowly for their weights to reverse its
 * trends. The depth has no weight on the last three, which could. */
void itl_measured_terms(const itl_alloy_pool *pool, double terms[ITL_MEASURED_TERMS])
{
    const double radius = pool->radius, depth = pool->sizes[ISITL_DEPTH];
    const double width = pool->sizes[ISITL_WIDTH];
    terms[0] = 1;
    terms[1] = depth / (depth + radius) - 0.65;
    terms[2] = depth / (depth + 5 * radius) - 0.3;
    terms[3] = pool->groups[ITL_GROUP_POWDER] - 0.15;
    terms[4] = (radius - usual_radius) / (radius + usual_radius);
    terms[5] = 2 * (pool->thermal_length / radius - 0.4);
    terms[6] = 3 * (width / (width + 3 * radius) - 0.5);
    terms[7] = itl_clamp(pool->groups[ITL_GROUP_BOILING] - 1, -2, 2) / 2;
}

void itl_alloy_stretch(itl_alloy_pool *pool, int axis, double factor)
{
    pool->stretch[axis] *= factor;
    pool->sizes[axis] *= factor;
    if (axis == ISITL_DEPTH) {
        pool->sizes[ISITL_KEYHOLE] *= factor;
        pool->keyhole_fluctuation *= factor;
    }
}

/* With the logarithms of the power and the spot moved further than the law moves them. */
static void predict_shifted(const itl_any_alloy *model, const double *inputs, double power,
                            double spot, itl_alloy_pool *pool)
{
    double effective[ITL_ALLOY_INPUTS], outputs[ITL_SIZE_OUTPUTS], terms[ITL_MEASURED_TERMS];
    memcpy(effective, inputs, sizeof effective);
    effective[ITL_ALLOY_POWER] *= exp(model->law.power + power);
    effective[ITL_ALLOY_SPOT] *= exp(model->law.spot + spot);
    effective[ITL_ALLOY_POWDER] /=
        sqrt(1 + itl_square(model->law.denudation * inputs[ITL_ALLOY_POWDER]));
    itl_alloy_groups(&model->constants, effective, pool);
    pool->power = inputs[ITL_ALLOY_POWER];
    run_network(&model->networks.for_sizes, (const double *)model->networks.size_head,
                ITL_SIZE_OUTPUTS, pool->groups, outputs);
    decode_sizes(&model->constants, outputs, pool);
    itl_measured_terms(pool, terms);
    for (int axis = 0; axis < 3; axis++)
        itl_alloy_stretch(pool, axis,
                          exp(itl_dot(model->law.weights[axis], terms, ITL_MEASURED_TERMS)));
}

void itl_alloy_predict(const itl_any_alloy *model, const double inputs[ITL_ALLOY_INPUTS],
                       itl_alloy_pool *pool)
{
    predict_shifted(model, inputs, 0, 0, pool);
}

/* The uncertain power and spot are each moved by one standard deviation, the way that deepens the
 * pool, so that the interval is wide where the pool is about to melt or to form a keyhole. */
void itl_alloy_intervals(const itl_any_alloy *model, const double inputs[ITL_ALLOY_INPUTS],
                         const itl_alloy_pool *pool, double widening, double low[ISITL_TRACK_SIZES],
                         double high[ISITL_TRACK_SIZES])
{
    const itl_measured_law *law = &model->law;
    itl_alloy_pool stronger, narrower;
    predict_shifted(model, inputs, sqrt(law->power_variance), 0, &stronger);
    predict_shifted(model, inputs, 0, -sqrt(law->spot_variance), &narrower);
    for (int size = 0; size < ISITL_TRACK_SIZES; size++) {
        const double own = pool->sizes[size] + least_size;
        const double variance = law->variances[size] +
                                itl_square(log((stronger.sizes[size] + least_size) / own)) +
                                itl_square(log((narrower.sizes[size] + least_size) / own));
        const double factor = exp(ITL_NORMAL_95 * widening * sqrt(variance));
        low[size] = pool->sizes[size] / factor;
        high[size] = fmax(pool->sizes[size], fmin(stronger.sizes[size], least_size)) * factor;
    }
}

/* Below the onset of melting the answer is only that nothing melts, so any power is familiar. */
double itl_alloy_beyond(const itl_any_alloy *model, const itl_alloy_pool *pool)
{
    const itl_alloy_networks *n = &model->networks;
    const double spot = 2 * pool->radius;
    const double size = fmax(pool->sizes[ISITL_DEPTH] / (spot * n->greatest_depth_over_spot),
                             pool->sizes[ISITL_LENGTH] / (spot * n->greatest_length_over_spot));
    double beyond = size > 1 ? log(size) : 0;
    for (int group = 0; group < ITL_DYNAMIC_GROUPS; group++) {
        beyond = fmax(beyond, pool->groups[group] - n->limits[group][1]);
        if (group == ITL_GROUP_SLOWNESS)
            beyond = fmax(beyond, n->limits[group][0] - pool->groups[group]);
    }
    return beyond;
}

void itl_alloy_shape(const itl_any_alloy *model, const itl_alloy_pool *pool,
                     double outputs[ITL_SHAPE_OUTPUTS])
{
    run_network(&model->networks.for_shape, (const double *)model->networks.shape_head,
                ITL_SHAPE_OUTPUTS, pool->groups, outputs);
}

/* The coldest must stay well above the highest preheat. A pure metal's liquidus is moved up, since
 * two levels cannot coincide. */
void itl_alloy_levels(const itl_alloy_constants *c, double levels[ITL_ALLOY_LEVELS])
{
    static const double superheats[] = {0.06, 0.16, 0.34, 0.62};
    levels[0] = round(0.95 * c->solidus);
    levels[ITL_ALLOY_MELT_LEVEL] = c->solidus;
    levels[2] = fmax(c->liquidus, round(1.01 * c->solidus));
    for (int i = 3; i < ITL_ALLOY_LEVELS; i++)
        levels[i] = round(levels[2] + superheats[i - 3] * (c->boiling - levels[2]));
}
