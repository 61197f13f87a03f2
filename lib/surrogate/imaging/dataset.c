#include "surrogate/imaging/dataset.h"

#include "field/parts/part.h"
#include "runtime/core/text.h"
#include "runtime/settings/units.h"
#include "surrogate/imaging/imager.h"

isitl_status isitl_dataset_create(const isitl_imager *imager, isitl_dataset **dataset,
                                  isitl_error *error)
{
    ITL_REQUIRE(dataset, error);
    *dataset = NULL;
    ITL_REQUIRE(imager, error);
    isitl_dataset *made = itl_handle_create(imager->arena.context, sizeof *made);
    ITL_HAND_OVER(made, itl_imager_resolve(imager, &made->imaging, error), dataset, error);
}

void isitl_dataset_destroy(isitl_dataset *dataset)
{
    if (dataset)
        itl_arena_free(&dataset->arena);
}

int32_t itl_dataset_find(const isitl_dataset *dataset, const char *name)
{
    for (int32_t i = 0; i < dataset->setting_count; i++)
        if (itl_same_setting(dataset->labels[i].name, name))
            return i;
    return -1;
}

isitl_status isitl_dataset_add_setting(isitl_dataset *dataset, const char *name, const char *unit,
                                       isitl_error *error)
{
    ITL_REQUIRE(dataset && name && *name, error);
    if (dataset->count)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "name the settings before adding a snapshot");
    if (dataset->setting_count == ISITL_MAX_SETTINGS)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%s: a model holds at most %d settings", name,
                        ISITL_MAX_SETTINGS);
    if (itl_dataset_find(dataset, name) >= 0)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "the setting %s is given twice", name);
    const char *usual = isitl_setting_unit(name);
    if (usual && unit && strcmp(usual, unit) != 0)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%s must be in '%s', not '%s'", name, usual, unit);
    itl_label *label = &dataset->labels[dataset->setting_count];
    if (!itl_text_copy(label->name, sizeof label->name, name) ||
        !itl_text_copy(label->unit, sizeof label->unit,
                       unit    ? unit
                       : usual ? usual
                               : ""))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%s: a name may have %zu bytes and a unit %zu",
                        name, sizeof label->name - 1, sizeof label->unit - 1);
    dataset->setting_count++;
    return ISITL_OK;
}

isitl_status itl_dataset_reserve(isitl_dataset *dataset, int32_t more, isitl_error *error)
{
    const size_t count = (size_t)dataset->count + more;
    if (count > ITL_MAX_SAMPLES)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "a dataset holds at most %d snapshots",
                        ITL_MAX_SAMPLES);
    ITL_GROW(dataset->snapshots, count, dataset->snapshot_capacity, &dataset->arena, error);
    ITL_GROW(dataset->images, count * itl_image_size(&dataset->imaging) + ITL_OUTPUT_SLACK,
             dataset->image_capacity, &dataset->arena, error);
    return ISITL_OK;
}

static const char *find_difference(const isitl_dataset *a, const isitl_dataset *b)
{
    const itl_imaging *x = &a->imaging, *y = &b->imaging;
    if (x->recipe != y->recipe)
        return "recipe";
    if (!itl_same_alloy(&x->alloy, &y->alloy))
        return "alloy";
    if (x->level_count != y->level_count ||
        itl_squared_distance(x->levels, y->levels, x->level_count) > 0)
        return "set of levels";
    if (itl_squared_distance(x->window.low, y->window.low, 2) +
            itl_squared_distance(x->window.high, y->window.high, 2) >
        0)
        return "window";
    bool same = a->setting_count == b->setting_count;
    for (int32_t i = 0; same && i < a->setting_count; i++)
        same = itl_same_setting(a->labels[i].name, b->labels[i].name) &&
               !strcmp(a->labels[i].unit, b->labels[i].unit);
    return same ? NULL : "list of settings";
}

isitl_status itl_dataset_merge(isitl_dataset *dataset, const isitl_dataset *more,
                               isitl_error *error)
{
    const char *difference = find_difference(dataset, more);
    if (difference)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "its snapshots have another %s than the new ones",
                        difference);
    ITL_TRY(itl_dataset_reserve(dataset, more->count, error));
    const size_t size = itl_image_size(&dataset->imaging);
    memcpy(dataset->snapshots + dataset->count, more->snapshots,
           more->count * sizeof *more->snapshots);
    memcpy(dataset->images + dataset->count * size, more->images,
           more->count * size * sizeof(float));
    dataset->count += more->count;
    return ISITL_OK;
}

static isitl_status image(const isitl_dataset *dataset, int32_t place, const isitl_field *field,
                          const double *settings, int32_t run, itl_arena *scratch,
                          isitl_error *error)
{
    ITL_TRY(itl_require_beam(field, error));
    ITL_TRY(itl_alloy_override(field, dataset->imaging.alloy.solidus, error));
    for (int32_t i = 0; i < dataset->setting_count; i++)
        ITL_TRY(isitl_setting_check(dataset->labels[i].name, settings[i], error));
    const size_t size = itl_image_size(&dataset->imaging), start = place * size;
    itl_snapshot *snapshot = memset(dataset->snapshots + place, 0, sizeof *snapshot);
    float *images = memset(dataset->images + start, 0, size * sizeof(float));
    ITL_TRY(itl_image_field(&dataset->imaging, field, &snapshot->measures, images, scratch, error));
    itl_text_copy(snapshot->name, sizeof snapshot->name, field->name);
    memcpy(snapshot->settings, settings, dataset->setting_count * sizeof *settings);
    snapshot->run = run;
    return ISITL_OK;
}

isitl_status itl_dataset_fill(const isitl_dataset *dataset, int32_t place, const isitl_field *field,
                              const double *settings, int32_t run, isitl_error *error)
{
    itl_arena scratch = itl_arena_on(dataset->arena.context);
    const isitl_status status =
        itl_arena_end(&scratch, image(dataset, place, field, settings, run, &scratch, error));
    ITL_TRY_IN(itl_field_agree(field, status, error), error, "%s", field->name);
    return ISITL_OK;
}

isitl_status isitl_dataset_add(isitl_dataset *dataset, const isitl_field *field,
                               const double *settings, int32_t count, int32_t run,
                               isitl_error *error)
{
    ITL_REQUIRE(dataset && field && settings && run >= -1, error);
    if (count != dataset->setting_count)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "%d values for the dataset's %d settings",
                        count, dataset->setting_count);
    const isitl_status room = itl_dataset_reserve(dataset, 1, error);
    ITL_TRY(room ? itl_field_agree(field, room, error)
                 : itl_dataset_fill(dataset, dataset->count, field, settings, run, error));
    dataset->count++;
    return ISITL_OK;
}

bool itl_setting_varies(const double range[2])
{
    return range[1] - range[0] > 1e-7 * fmax(fabs(range[0]), fabs(range[1]));
}

bool itl_same_run(const isitl_dataset *dataset, const itl_snapshot *a, const itl_snapshot *b)
{
    if (a->run >= 0 || b->run >= 0)
        return a->run == b->run;
    for (int32_t i = 0; i < dataset->setting_count; i++)
        if (a->settings[i] != b->settings[i] && !itl_same_name(dataset->labels[i].name, "time"))
            return false;
    return true;
}

/* Getters answer a NULL dataset with this. */
static const isitl_dataset *or_empty(const isitl_dataset *dataset)
{
    static const isitl_dataset empty;
    return dataset ? dataset : &empty;
}

static bool has_snapshot(const isitl_dataset *dataset, int32_t snapshot)
{
    return dataset && snapshot >= 0 && snapshot < dataset->count;
}

static bool has_setting(const isitl_dataset *dataset, int32_t setting)
{
    return dataset && setting >= 0 && setting < dataset->setting_count;
}

isitl_recipe isitl_dataset_recipe(const isitl_dataset *dataset)
{
    return (isitl_recipe)or_empty(dataset)->imaging.recipe;
}

int32_t isitl_dataset_count(const isitl_dataset *dataset)
{
    return or_empty(dataset)->count;
}

const char *isitl_dataset_name(const isitl_dataset *dataset, int32_t snapshot)
{
    return has_snapshot(dataset, snapshot) ? dataset->snapshots[snapshot].name : NULL;
}

int32_t isitl_dataset_setting_count(const isitl_dataset *dataset)
{
    return or_empty(dataset)->setting_count;
}

const char *isitl_dataset_setting_name(const isitl_dataset *dataset, int32_t setting)
{
    return has_setting(dataset, setting) ? dataset->labels[setting].name : NULL;
}

const char *isitl_dataset_setting_unit(const isitl_dataset *dataset, int32_t setting)
{
    return has_setting(dataset, setting) ? dataset->labels[setting].unit : NULL;
}

void isitl_dataset_setting_range(const isitl_dataset *dataset, int32_t setting, double range[2])
{
    if (!range)
        return;
    range[0] = range[1] = NAN;
    for (int32_t i = 0; has_setting(dataset, setting) && i < dataset->count; i++) {
        range[0] = fmin(range[0], dataset->snapshots[i].settings[setting]);
        range[1] = fmax(range[1], dataset->snapshots[i].settings[setting]);
    }
}

int32_t isitl_dataset_level_count(const isitl_dataset *dataset)
{
    return or_empty(dataset)->imaging.level_count;
}

double isitl_dataset_level(const isitl_dataset *dataset, int32_t level)
{
    return level >= 0 && level < isitl_dataset_level_count(dataset) ? dataset->imaging.levels[level]
                                                                    : NAN;
}

const float *isitl_dataset_images(const isitl_dataset *dataset, int32_t snapshot, int32_t *channels)
{
    if (channels)
        *channels = itl_channels(&or_empty(dataset)->imaging);
    return has_snapshot(dataset, snapshot) ? itl_snapshot_images(dataset, snapshot) : NULL;
}

double isitl_dataset_misrepresented(const isitl_dataset *dataset, int32_t snapshot)
{
    return has_snapshot(dataset, snapshot) ? dataset->snapshots[snapshot].measures.misrepresented
                                           : NAN;
}
