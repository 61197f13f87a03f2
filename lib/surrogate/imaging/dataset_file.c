/* A dataset in HDF5. One list of arrays serves both reading and writing. */
#include "formats/hdf5/h5.h"
#include "runtime/settings/settings.h"
#include "runtime/settings/units.h"
#include "surrogate/imaging/dataset.h"
#include "surrogate/imaging/imager.h"

enum {
    VERSION = 1,
    ARRAYS = 15
};

/* An array whose rows lie `stride` apart in memory. */
typedef struct {
    itl_hdf5_array array;
    void *first;
    size_t stride;
    const char *units;
} strided;

static void list_arrays(isitl_dataset *d, strided list[ARRAYS])
{
    const size_t n = d->count, levels = d->imaging.level_count, settings = d->setting_count;
    const size_t step = sizeof(itl_snapshot);
    itl_snapshot *s = d->snapshots;
    itl_ray_basis *ray_basis = &s->measures.ray_basis;
    const strided arrays[ARRAYS] = {
        {{"levels", ITL_DOUBLES, 1, {levels}}, d->imaging.levels, sizeof(double), "K"},
        {{"window", ITL_DOUBLES, 2, {2, 2}}, &d->imaging.window, 2 * sizeof(double), "m"},
        {{"setting_names", ITL_TEXT, 2, {settings, sizeof d->labels->name}},
         d->labels->name,
         sizeof(itl_label)},
        {{"setting_units", ITL_TEXT, 2, {settings, sizeof d->labels->unit}},
         d->labels->unit,
         sizeof(itl_label)},
        {{"names", ITL_TEXT, 2, {n, sizeof s->name}}, s->name, step},
        {{"runs", ITL_INTEGERS, 1, {n}}, &s->run, step},
        {{"settings", ITL_DOUBLES, 2, {n, settings}}, s->settings, step},
        {{"centres", ITL_DOUBLES, 2, {n, 3}}, ray_basis->centre, step, "m"},
        {{"semi_axes", ITL_DOUBLES, 2, {n, 3}}, ray_basis->semi_axes, step, "m"},
        {{"fronts", ITL_DOUBLES, 1, {n}}, &ray_basis->front, step, "m"},
        {{"peaks", ITL_DOUBLES, 1, {n}}, &ray_basis->peak, step, "K"},
        {{"keyhole_depths", ITL_DOUBLES, 1, {n}}, &ray_basis->keyhole_depth, step, "m"},
        {{"sizes", ITL_DOUBLES, 3, {n, levels, 3}}, s->measures.sizes, step, "m"},
        {{"misrepresented", ITL_DOUBLES, 1, {n}}, &s->measures.misrepresented, step},
        {{"levels_reached", ITL_INTEGERS, 1, {n}}, &s->measures.reached, step},
    };
    memcpy(list, arrays, sizeof arrays);
}

static itl_hdf5_array images_array(const isitl_dataset *d)
{
    return (itl_hdf5_array){ITL_DATASET_ARRAY,
                            ITL_FLOATS,
                            4,
                            {d->count, ITL_SIDE, ITL_SIDE, itl_channels(&d->imaging)}};
}

/* Moves every array but the images to the file, or from it. */
static isitl_status move_arrays(itl_hdf5 *file, isitl_dataset *dataset, bool writing,
                                itl_arena *arena, isitl_error *error)
{
    strided list[ARRAYS];
    list_arrays(dataset, list);
    for (const strided *item = list; item < list + ARRAYS; item++) {
        const itl_hdf5_array *array = &item->array;
        size_t row = array->element == ITL_TEXT ? 1 : array->element == ITL_DOUBLES ? 8 : 4;
        for (int i = 1; i < array->rank; i++)
            row *= array->dimensions[i];
        char *dense;
        ITL_NEW(dense, array->dimensions[0] * row, arena, error);
        if (!writing)
            ITL_TRY(itl_hdf5_get(file, array, dense, error));
        for (size_t i = 0; i < array->dimensions[0]; i++) {
            char *own = (char *)item->first + i * item->stride;
            memcpy(writing ? dense + i * row : own, writing ? own : dense + i * row, row);
            if (!writing && array->element == ITL_TEXT)
                own[row - 1] = 0;
        }
        if (writing)
            itl_hdf5_put(file, array, dense, item->units);
    }
    return ISITL_OK;
}

static isitl_status write_dataset(itl_hdf5 *file, void *user, isitl_error *error)
{
    isitl_dataset *d = user;
    const itl_hdf5_array images = images_array(d);
    itl_hdf5_put_text(file, "/", "format", "libisitl dataset");
    itl_hdf5_put_numbers(file, "version", &(double){VERSION}, 1);
    itl_hdf5_put_text(file, "/", "recipe",
                      d->imaging.recipe == ISITL_RECIPE_PAPER ? "paper" : "nested");
    itl_hdf5_put_text(file, "/", "material", d->imaging.alloy.name);
    itl_hdf5_put_numbers(file, "solidus", &d->imaging.alloy.solidus, 1);
    itl_hdf5_put_numbers(file, "liquidus", &d->imaging.alloy.liquidus, 1);
    itl_hdf5_put(file, &images, d->images, NULL);
    itl_arena arena = itl_arena_on(d->arena.context);
    return itl_arena_end(&arena, move_arrays(file, d, true, &arena, error));
}

isitl_status isitl_dataset_save(const isitl_dataset *dataset, const char *path, isitl_error *error)
{
    ITL_REQUIRE(dataset && path && dataset->count > 0, error);
    ITL_TRY(isitl_output_check(path, ISITL_OUTPUT_DATASET, error));
    return itl_hdf5_write(path, write_dataset, (void *)dataset, error);
}

static isitl_status read_header(itl_hdf5 *file, isitl_dataset *d, isitl_error *error)
{
    itl_hdf5_array images = {ITL_DATASET_ARRAY}, names = {"setting_names"};
    char recipe[16] = "", material[sizeof d->imaging.alloy.name] = "";
    double version = 0, solidus = 0, liquidus = 0;
    ITL_TRY_IN(itl_hdf5_inspect(file, &images, error), error, "not a dataset");
    ITL_TRY(itl_hdf5_get_number(file, "version", &version, error));
    if (version != VERSION)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "the dataset has format %g, and this library reads %d: upgrade it", version,
                        VERSION);
    ITL_TRY(itl_hdf5_inspect(file, &names, error));
    ITL_TRY(itl_hdf5_get_text(file, "/", "recipe", recipe, sizeof recipe, error));
    ITL_TRY(itl_hdf5_get_text(file, "/", "material", material, sizeof material, error));
    ITL_TRY(itl_hdf5_get_number(file, "solidus", &solidus, error));
    ITL_TRY(itl_hdf5_get_number(file, "liquidus", &liquidus, error));
    const bool nested = !strcmp(recipe, "nested");
    const size_t levels = images.dimensions[3] - nested;
    if ((!nested && strcmp(recipe, "paper") != 0) || levels < 1 || levels > ISITL_MAX_LEVELS ||
        images.dimensions[0] < 1 || images.dimensions[0] > ITL_MAX_SAMPLES ||
        names.dimensions[0] > ISITL_MAX_SETTINGS)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "the dataset's recipe or sizes are not valid");
    d->imaging =
        (itl_imaging){nested ? ISITL_RECIPE_NESTED : ISITL_RECIPE_PAPER, (int32_t)levels, nested};
    d->count = (int32_t)images.dimensions[0];
    d->setting_count = (int32_t)names.dimensions[0];
    return itl_alloy_set(&d->imaging.alloy, material, solidus, liquidus, error);
}

static isitl_status check_snapshot(const isitl_dataset *d, int32_t index, isitl_error *error)
{
    const itl_snapshot *s = &d->snapshots[index];
    const itl_ray_basis *ray_basis = &s->measures.ray_basis;
    const int32_t reached = s->measures.reached, levels = d->imaging.level_count;
    bool valid = d->imaging.recipe == ISITL_RECIPE_PAPER
                     ? reached == levels && itl_window_is_set(&d->imaging.window)
                     : reached >= 0 && reached <= levels && isfinite(ray_basis->peak) &&
                           ray_basis->peak > (reached ? d->imaging.levels[reached - 1] : 0);
    for (size_t i = 0; i < itl_image_size(&d->imaging); i++)
        valid &= isfinite(itl_snapshot_images(d, index)[i]) != 0;
    for (int32_t i = 0; i < d->setting_count; i++)
        ITL_TRY_IN(
            itl_stored_setting_check(d->labels[i].name, d->labels[i].unit, s->settings[i], error),
            error, "%s", s->name);
    return valid ? ISITL_OK
                 : ITL_FAIL(error, ISITL_ERROR_FORMAT, "the images of %s are not valid", s->name);
}

static isitl_status read_dataset(itl_hdf5 *file, void *user, isitl_error *error)
{
    isitl_dataset *d = user;
    ITL_TRY(read_header(file, d, error));
    const itl_hdf5_array images = images_array(d);
    d->snapshot_capacity = d->count;
    d->image_capacity = d->count * itl_image_size(&d->imaging);
    ITL_NEW(d->snapshots, d->snapshot_capacity, &d->arena, error);
    ITL_NEW(d->images, d->image_capacity, &d->arena, error);
    ITL_TRY(itl_hdf5_get(file, &images, d->images, error));
    itl_arena arena = itl_arena_on(d->arena.context);
    ITL_TRY(itl_arena_end(&arena, move_arrays(file, d, false, &arena, error)));
    ITL_TRY(itl_levels_check(d->imaging.levels, d->imaging.level_count, error));
    for (int32_t i = 0; i < d->count; i++)
        ITL_TRY(check_snapshot(d, i, error));
    return ISITL_OK;
}

isitl_status isitl_dataset_load(const isitl_context *context, const char *path,
                                isitl_dataset **dataset, isitl_error *error)
{
    ITL_REQUIRE(dataset, error);
    *dataset = NULL;
    ITL_REQUIRE(context && path, error);
    isitl_dataset *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, itl_hdf5_read(path, read_dataset, made, error), dataset, error);
}

static isitl_status append(const isitl_dataset *dataset, const char *path, isitl_error *error)
{
    if (!itl_file_exists(path))
        return isitl_dataset_save(dataset, path, error);
    isitl_dataset *all;
    ITL_TRY(isitl_dataset_load(dataset->arena.context, path, &all, error));
    const isitl_status status = itl_dataset_merge(all, dataset, error);
    if (status != ISITL_OK)
        itl_error_prefix(error, "%s", path);
    return itl_arena_end(&all->arena, status ? status : isitl_dataset_save(all, path, error));
}

isitl_status isitl_dataset_append(const isitl_dataset *dataset, const char *path,
                                  isitl_error *error)
{
    ITL_REQUIRE(dataset && path && dataset->count > 0, error);
    char lock[PATH_MAX];
    ITL_TRY(itl_lock_take(path, lock, error));
    const isitl_status status = append(dataset, path, error);
    itl_lock_release(lock);
    return status;
}
