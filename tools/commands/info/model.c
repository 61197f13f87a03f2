/* isitl info, of a model or a dataset. */
#include "commands/info/info.h"

#include <sys/stat.h>

static const char *recipe_name(isitl_recipe recipe)
{
    return recipe == ISITL_RECIPE_PAPER ? "paper" : "nested";
}

static json_t *setting(const char *name, const char *unit, const double range[2])
{
    return json_pack("{sosososo}", "name", text(name), "unit", text(unit), "low", number(range[0]),
                     "high", number(range[1]));
}

static void print_setting(const char *heading, const char *name, const char *unit,
                          const double range[2])
{
    printf("%-12s%s %g", heading, name, range[0]);
    if (range[1] > range[0])
        printf(" to %g", range[1]);
    printf("%s%s\n", *unit ? " " : "", unit);
}

/* 0 for an input, 1 for an optional one, and 2 for a constant. */
static int role_of(const isitl_model *model, int32_t setting)
{
    return (setting >= isitl_model_input_count(model)) +
           (setting >= isitl_model_full_input_count(model));
}

json_t *describe_model(const isitl_model *model)
{
    json_t *lists[3] = {json_array(), json_array(), json_array()}, *levels = json_array(),
           *errors = json_object();
    for (int32_t i = 0; i < isitl_model_setting_count(model); i++) {
        double range[2];
        isitl_model_setting_range(model, i, range);
        json_array_append_new(
            lists[role_of(model, i)],
            setting(isitl_model_setting_name(model, i), isitl_model_setting_unit(model, i), range));
    }
    for (int32_t level = 0; level < isitl_model_level_count(model); level++)
        json_array_append_new(levels, number(isitl_model_level(model, level)));
    double error[3];
    put(errors, "snapshots", json_integer(isitl_model_test_error(model, error)));
    put_sizes(errors, "", error);
    return json_pack(
        "{ss ss so so so so so so sb si so so so so}", "kind", "model", "recipe",
        recipe_name(isitl_model_recipe(model)), "material", text(isitl_model_material(model)),
        "solidus_K", number(isitl_model_level(model, isitl_model_melt_level(model))), "inputs",
        lists[0], "optional_inputs", lists[1], "constants", lists[2], "levels_K", levels,
        "free_surface", isitl_model_has_free_surface(model), "runs", isitl_model_run_count(model),
        "test_error", errors, "misrepresented_volume_share",
        number(isitl_model_misrepresented(model)), "origin", text(isitl_model_origin(model)),
        "calibration", describe_calibration(model));
}

void print_model(const isitl_model *model)
{
    const char *material = isitl_model_material(model);
    printf("%-12s%s recipe, %d runs%s%s%s\n", "model", recipe_name(isitl_model_recipe(model)),
           isitl_model_run_count(model),
           !*material ? ""
           : isitl_model_full_input_count(model) > isitl_model_input_count(model)
               ? " of invented alloys, for "
               : " of ",
           material, isitl_model_has_free_surface(model) ? ", with a free surface" : "");
    for (int32_t i = 0; i < isitl_model_setting_count(model); i++) {
        double range[2];
        isitl_model_setting_range(model, i, range);
        print_setting((const char *[]){"input", "optional", "constant"}[role_of(model, i)],
                      isitl_model_setting_name(model, i), isitl_model_setting_unit(model, i),
                      range);
    }
    printf("%-11s", "levels (K)");
    for (int32_t level = 0; level < isitl_model_level_count(model); level++)
        printf(" %g%s", isitl_model_level(model, level),
               level == isitl_model_melt_level(model) ? " (solidus)" : "");
    double error[3];
    const int32_t tested = isitl_model_test_error(model, error);
    if (tested)
        printf("\n%-12slength %.2g%%, width %.2g%%, depth %.2g%%, on %d held-out snapshot%s\n",
               "test error", 100 * error[0], 100 * error[1], 100 * error[2], tested,
               tested == 1 ? "" : "s");
    else
        printf("\n%-12sunknown: no run could be held out; --validate measures it\n", "test error");
    if (!isnan(isitl_model_misrepresented(model)))
        printf("%-12sat most %.2g%% of a pool's volume is misrepresented\n", "imaging",
               100 * isitl_model_misrepresented(model));
    printf("%-12s%s\n", "origin", isitl_model_origin(model));
    print_calibration(model);
}

static void show_model(app *a)
{
    a->result = describe_model(a->model);
    if (!a->json)
        print_model(a->model);
}

/* Only a file that `isitl export` wrote gets this line. */
static void show_blob_size(app *a)
{
    struct stat status;
    if (!ends_with(a->operands[0], ".bin") || stat(a->operands[0], &status))
        return;
    put(a->result, "blob_bytes", json_integer(status.st_size));
    if (!a->json)
        printf("%-12s%lld bytes, exported for firmware\n", "blob", (long long)status.st_size);
}

outcome model_info(app *a)
{
    CALL(isitl_model_load(a->context, a->operands[0], &a->model, &a->error));
    show_model(a);
    show_blob_size(a);
    return DONE;
}

outcome dataset_info(app *a)
{
    CALL(isitl_dataset_load(a->context, a->operands[0], &a->dataset, &a->error));
    const isitl_dataset *d = a->dataset;
    json_t *settings = json_array(), *levels = json_array();
    a->result = json_pack("{ss ss si so so}", "kind", "dataset", "recipe",
                          recipe_name(isitl_dataset_recipe(d)), "snapshots", isitl_dataset_count(d),
                          "settings", settings, "levels_K", levels);
    if (!a->json)
        printf("%-12s%s recipe, %d snapshots\n", "dataset", recipe_name(isitl_dataset_recipe(d)),
               isitl_dataset_count(d));
    for (int32_t i = 0; i < isitl_dataset_setting_count(d); i++) {
        const char *name = isitl_dataset_setting_name(d, i),
                   *unit = isitl_dataset_setting_unit(d, i);
        double range[2];
        isitl_dataset_setting_range(d, i, range);
        json_array_append_new(settings, setting(name, unit, range));
        if (!a->json)
            print_setting("setting", name, unit, range);
    }
    for (int32_t level = 0; level < isitl_dataset_level_count(d); level++) {
        json_array_append_new(levels, number(isitl_dataset_level(d, level)));
        if (!a->json)
            printf("%-12s%g K\n", "level", isitl_dataset_level(d, level));
    }
    return DONE;
}

outcome depth_model_info(app *a)
{
    CALL(isitl_depth_model_load(a->context, a->operands[0], &a->depth_model, &a->error));
    show_depth_model(a, a->depth_model);
    show_blob_size(a);
    return DONE;
}
