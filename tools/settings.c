#include "settings.h"

#include <unistd.h>

static bool names_material(const char *operand)
{
    isitl_file_kind kind;
    return ends_with(operand, ".json") ||
           (access(operand, F_OK) && !isitl_file_identify(operand, &kind, nullptr) &&
            kind == ISITL_FILE_MODEL);
}

outcome load_model(app *a, bool for_solver, isitl_model **model)
{
    const char *operand = a->operands[0], *beam = option_text(a, "beam");
    const bool as_simulated = option_text(a, "as-simulated");
    if (beam && !for_solver && strcasecmp(beam, "gaussian") != 0)
        return MISUSE(a,
                      "a material's model is for a Gaussian beam, not %s, and a trained model "
                      "is for its runs' beam: simulate that beam and train",
                      beam);
    TRY(forbid_unless(a, names_material(operand), "as-simulated", "a material"));
    double wavelength = 0;
    TRY(option_quantity(a, "wavelength", "m", &wavelength));
    if (!names_material(operand) || !(for_solver || as_simulated || option_text(a, "wavelength"))) {
        CALL(isitl_model_load(a->context, operand, model, &a->error));
        const int32_t own = isitl_model_find_setting(*model, "wavelength");
        if (wavelength > 0 && own >= 0)
            CALL(isitl_model_check_setting(*model, own, wavelength, &a->error));
        return DONE;
    }
    isitl_material *material;
    CALL(isitl_material_load(a->context, operand, &material, &a->error));
    const isitl_status status = isitl_model_from_material(
        material, wavelength,
        for_solver || as_simulated ? ISITL_REFERENCE_SOLVER : ISITL_REFERENCE_NEW_LABORATORY, model,
        &a->error);
    isitl_material_destroy(material);
    return outcome_of(status);
}

outcome collect_given(app *a, given_settings *given)
{
    size_t size = 1;
    for (int i = 0; i < a->given_count; i++)
        size += strlen(a->given[i].name) + strlen(a->given[i].value) + 2;
    char *next = own(a, size, 1);
    TRY(next ? DONE : FAILED);
    const char *end = next + size;
    given->count = 0;
    for (int i = 0; i < a->given_count; i++) {
        const char *name = a->given[i].name, *value = a->given[i].value;
        if (!strcmp(name, "set")) {
            given->texts[given->count++] = value;
        } else if (isitl_setting_unit(name) || !strcmp(name, "alloy") || !strcmp(name, "hatch") ||
                   !strcmp(name, "layer")) {
            given->texts[given->count++] = next;
            next += snprintf(next, (size_t)(end - next), "%s=%s", name, value) + 1;
        }
    }
    return DONE;
}

outcome open_runs(app *a, const char *path, isitl_runs **runs)
{
    given_settings given;
    TRY(make_reader(a));
    TRY(collect_given(a, &given));
    TRY(outcome_of(
        isitl_runs_load_with(a->context, path, given.texts, given.count, runs, &a->error)));
    isitl_runs_set_reader(*runs, a->reader);
    return DONE;
}

void list_inputs(const isitl_model *model, char *list, size_t size)
{
    list[0] = 0;
    for (int32_t i = 0; i < isitl_model_input_count(model); i++)
        snprintf(list + strlen(list), size - strlen(list), "%s%s", i ? ", " : "",
                 isitl_model_setting_name(model, i));
}

static outcome take_setting(app *a, const char *name, const char *given, const char **texts)
{
    const int32_t setting = isitl_model_find_setting(a->model, name);
    if (setting < 0) {
        char list[600];
        list_inputs(a->model, list, sizeof list);
        return MISUSE(
            a, "the model's runs did not record %s, so it cannot account for it; its inputs are %s",
            name, list);
    }
    if (texts[setting])
        return MISUSE(a, "%s is given twice", name);
    texts[setting] = given;
    return DONE;
}

outcome option_settings(app *a, const char *texts[ISITL_MAX_SETTINGS])
{
    for (int i = 0; i < ISITL_MAX_SETTINGS; i++)
        texts[i] = NULL;
    for (int i = 0; i < a->given_count; i++)
        if (isitl_setting_unit(a->given[i].name))
            TRY(take_setting(a, a->given[i].name, a->given[i].value, texts));
    for (int i = 0; i < a->given_count; i++) {
        const char *pair = a->given[i].value, *equals = strrchr(pair, '=');
        if (strcmp(a->given[i].name, "set") != 0)
            continue;
        if (!equals)
            return MISUSE(a, "--set takes NAME=VALUE, not '%s'", pair);
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)(equals - pair), pair);
        TRY(take_setting(a, name, equals + 1, texts));
    }
    return DONE;
}

outcome parse_setting(app *a, int32_t setting, const char *given, double *value)
{
    TRY(parse_quantity(a, isitl_model_setting_name(a->model, setting), given,
                       isitl_model_setting_unit(a->model, setting), value));
    CALL(isitl_model_check_setting(a->model, setting, *value, &a->error));
    return DONE;
}

void write_input_names(const app *a)
{
    for (int32_t i = 0; i < isitl_model_input_count(a->model); i++) {
        const char *unit = isitl_model_setting_unit(a->model, i);
        char label[128], cell[2 * sizeof label + 4];
        snprintf(label, sizeof label, *unit ? "%s (%s)" : "%s",
                 isitl_model_setting_name(a->model, i), unit);
        isitl_table_format_text(label, cell, sizeof cell);
        fprintf(a->stream, "%s,", cell);
    }
}
