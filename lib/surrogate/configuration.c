#include "surrogate/configuration.h"

#include "runtime/core/text.h"

int32_t itl_parent_level(const itl_imaging *parent, const itl_imaging *child, int32_t level,
                         double *scaled)
{
    const bool both = parent->alloy.solidus && child->alloy.solidus;
    const double wanted =
        child->levels[level] * (both ? parent->alloy.solidus / child->alloy.solidus : 1);
    int32_t nearest = 0;
    for (int32_t i = 1; i < parent->level_count; i++)
        if (fabs(parent->levels[i] - wanted) < fabs(parent->levels[nearest] - wanted))
            nearest = i;
    if (scaled)
        *scaled = wanted;
    return nearest;
}

int32_t itl_configuration_minimum(const itl_configuration *config)
{
    return config->description.input_count + (config->parent ? 3 : 4);
}

isitl_status itl_find_inputs(const itl_description *description, const isitl_dataset *dataset,
                             int32_t *columns, isitl_error *error)
{
    for (int32_t i = 0; i < description->input_count; i++) {
        const itl_label *label = &description->settings[i].label;
        columns[i] = itl_dataset_find(dataset, label->name);
        if (columns[i] < 0)
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the runs have no %s, which is an input of the model", label->name);
        if (strcmp(dataset->labels[columns[i]].unit, label->unit) != 0)
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "%s is in '%s' in the runs but in '%s' in the model", label->name,
                            dataset->labels[columns[i]].unit, label->unit);
    }
    return ISITL_OK;
}

static itl_setting setting_from(const isitl_dataset *dataset, int32_t column)
{
    double range[2];
    isitl_dataset_setting_range(dataset, column, range);
    itl_setting setting = itl_setting_spanning(&dataset->labels[column], range[0],
                                               range[itl_setting_varies(range)], range[0] > 0);
    setting.high = range[1];
    return setting;
}

/* A transferred model keeps its parent's inputs and their normalisation, but has its own range. */
static isitl_status inherit_inputs(itl_configuration *config, isitl_error *error)
{
    const itl_description *parent = config->parent->description;
    itl_description *d = &config->description;
    ITL_TRY(itl_find_inputs(parent, config->dataset, config->columns, error));
    for (; d->input_count < parent->input_count; d->input_count++) {
        const itl_setting own = setting_from(config->dataset, config->columns[d->input_count]);
        itl_setting *setting = &d->settings[d->input_count];
        *setting = parent->settings[d->input_count];
        setting->low = own.low;
        setting->high = own.high;
        if (setting->logarithmic && own.low <= 0)
            return ITL_FAIL(
                error, ISITL_ERROR_DATA,
                "%s is %g in a run, and the model knows only positive values: train afresh",
                setting->label.name, own.low);
    }
    return ISITL_OK;
}

static bool is_input(const itl_configuration *config, int32_t column)
{
    for (int32_t i = 0; i < config->description.input_count; i++)
        if (config->columns[i] == column)
            return true;
    return false;
}

static isitl_status choose_settings(itl_configuration *config, isitl_error *error)
{
    const isitl_dataset *dataset = config->dataset;
    itl_description *d = &config->description;
    if (config->parent)
        ITL_TRY(inherit_inputs(config, error));
    for (int32_t column = 0; column < dataset->setting_count; column++) {
        const itl_setting setting = setting_from(dataset, column);
        if (is_input(config, column) || !itl_setting_varies((double[]){setting.low, setting.high}))
            continue;
        if (config->parent)
            return ITL_FAIL(
                error, ISITL_ERROR_DATA,
                "%s varies between the runs but is not an input of the model: train afresh",
                setting.label.name);
        if (d->input_count == ISITL_MAX_INPUTS)
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "more than %d settings vary, %s among them: choose the inputs",
                            ISITL_MAX_INPUTS, setting.label.name);
        config->columns[d->input_count] = column;
        d->settings[d->input_count++] = setting;
    }
    d->setting_count = d->input_count;
    for (int32_t column = 0; column < dataset->setting_count; column++)
        if (!is_input(config, column))
            d->settings[d->setting_count++] = setting_from(dataset, column);
    return ISITL_OK;
}

static isitl_status check_enough(const itl_configuration *config, const double *points,
                                 isitl_error *error)
{
    const int32_t inputs = config->description.input_count,
                  needed = itl_configuration_minimum(config);
    int32_t distinct[ISITL_MAX_INPUTS + 4], found = 0;
    char names[400] = "";
    for (int32_t i = 0; i < config->count && found < needed; i++) {
        bool fresh = true;
        for (int32_t j = 0; j < found; j++)
            fresh &= itl_squared_distance(points + (size_t)i * inputs,
                                          points + (size_t)distinct[j] * inputs, inputs) > 0;
        if (fresh) {
            distinct[found++] = i;
            itl_list_append(names, sizeof names, itl_configuration_snapshot(config, i)->name);
        }
    }
    if (inputs == 0)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "too few runs: no setting varies between the %d given (%s), and a model "
                        "needs at least 5 that differ",
                        config->count, names);
    if (found < needed)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "too few runs: %d with distinct settings (%s), and %d input%s at least %d",
                        found, names, inputs, inputs == 1 ? " needs" : "s need", needed);
    return ISITL_OK;
}

/* Detects collinear inputs by Gram-Schmidt orthogonalisation, in place. An input that the others
 * determine, such as power over speed, would let a query lie far from every run while each input
 * stayed within its range. */
static isitl_status check_independent(const itl_configuration *config, double *points,
                                      isitl_error *error)
{
    const size_t inputs = config->description.input_count, size = inputs * config->count;
    for (size_t k = 0; k < inputs; k++) {
        double mean = 0, norm = 0;
        for (size_t i = k; i < size; i += inputs)
            mean += points[i] / config->count;
        for (size_t i = k; i < size; i += inputs)
            norm += itl_square(points[i] -= mean);
        if (norm < 1e-4 * config->count)
            return ITL_FAIL(
                error, ISITL_ERROR_DATA,
                "in these runs %s is fixed or follows from the other inputs, so its "
                "effect cannot be learned: leave it out of the inputs, or vary it alone",
                config->description.settings[k].label.name);
        for (size_t later = k + 1; later < inputs; later++) {
            double product = 0;
            for (size_t i = 0; i < size; i += inputs)
                product += points[i + k] * points[i + later];
            for (size_t i = 0; i < size; i += inputs)
                points[i + later] -= product / norm * points[i + k];
        }
    }
    return ISITL_OK;
}

static isitl_status check_levels(const itl_configuration *config, isitl_error *error)
{
    const itl_imaging *imaging = &config->dataset->imaging;
    const itl_snapshot *hottest = config->dataset->snapshots;
    int32_t imaged = 0, reached = 0;
    for (const itl_snapshot *s = hottest; s < config->dataset->snapshots + config->count; s++) {
        hottest = s->measures.ray_basis.peak > hottest->measures.ray_basis.peak ? s : hottest;
        reached = ITL_MAX(reached, s->measures.reached);
        imaged += s->measures.reached > 0;
    }
    if (reached < imaging->level_count)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the %g K level is never reached: the hottest run, %s, peaks at %.0f K",
                        imaging->levels[reached], hottest->name, hottest->measures.ray_basis.peak);
    if (imaged < itl_configuration_minimum(config))
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "too few runs reach %g K: %d, and at least %d must; add a colder level",
                        imaging->levels[0], imaged, itl_configuration_minimum(config));
    return ISITL_OK;
}

/* The surface channel is kept only if some run has a keyhole, a bead or powder. */
static void summarise(itl_configuration *config)
{
    const isitl_dataset *dataset = config->dataset;
    const size_t channels = itl_channels(&dataset->imaging);
    itl_description *d = &config->description;
    d->imaging = dataset->imaging;
    d->imaging.has_surface = false;
    for (int32_t i = 0; i < dataset->count; i++) {
        d->misrepresented = fmax(d->misrepresented, dataset->snapshots[i].measures.misrepresented);
        for (size_t pixel = 1; dataset->imaging.has_surface && pixel <= ITL_PIXELS; pixel++)
            d->imaging.has_surface |= itl_snapshot_images(dataset, i)[pixel * channels - 1] > 0;
    }
}

static isitl_status number_runs(itl_configuration *config, itl_arena *arena, isitl_error *error)
{
    const isitl_dataset *dataset = config->dataset;
    int32_t *rows, *runs, *firsts, count = 0;
    ITL_NEW(rows, dataset->count, arena, error);
    ITL_NEW(runs, dataset->count, arena, error);
    ITL_NEW(firsts, dataset->count, arena, error);
    for (int32_t i = 0; i < dataset->count; i++) {
        int32_t run = count - 1;
        while (run >= 0 &&
               !itl_same_run(dataset, &dataset->snapshots[i], &dataset->snapshots[firsts[run]]))
            run--;
        if (run < 0)
            firsts[run = count++] = i;
        rows[i] = i;
        runs[i] = run;
    }
    config->rows = rows;
    config->runs = runs;
    config->count = dataset->count;
    config->description.run_count = count;
    return ISITL_OK;
}

isitl_status itl_configuration_describe(itl_configuration *config, itl_arena *arena,
                                        isitl_error *error)
{
    if (config->parent &&
        isitl_model_recipe(config->parent) != isitl_dataset_recipe(config->dataset))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "the dataset was imaged for the other recipe");
    summarise(config);
    ITL_TRY(number_runs(config, arena, error));
    ITL_TRY(choose_settings(config, error));
    double *points;
    ITL_NEW(points, (size_t)config->count * config->description.input_count, arena, error);
    itl_configuration_points(config, &config->description, points);
    ITL_TRY(check_enough(config, points, error));
    ITL_TRY(check_independent(config, points, error));
    return check_levels(config, error);
}
