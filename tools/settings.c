#include "settings.h"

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
        } else if (isitl_setting_unit(name) || !strcmp(name, "alloy")) {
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
