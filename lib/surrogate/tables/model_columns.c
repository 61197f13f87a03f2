#include "surrogate/tables/model_columns.h"

#include "physics/material/built_in_materials.h"
#include "runtime/core/text.h"
#include "runtime/model/model.h"

#include <stdio.h>

/* A setting of the user's own naming goes first, since its heading may also spell a known one. */
static isitl_status take_settings(itl_model_columns *c, isitl_error *error)
{
    const isitl_model *model = c->model;
    for (int known = 0; known < 2; known++)
        for (int32_t i = 0; i < isitl_model_setting_count(model); i++) {
            const char *name = isitl_model_setting_name(model, i);
            if ((itl_setting_find(name) >= 0) == known)
                ITL_TRY(itl_table_take(c->table, name, isitl_model_setting_unit(model, i),
                                       &c->settings[i], error));
        }
    for (int32_t i = 0; i < isitl_model_setting_count(model); i++)
        if (c->settings[i] < 0 && isnan(isitl_model_setting_default(model, i)))
            return itl_table_lacks(c->table, isitl_model_setting_name(model, i), ITL_NEEDED_INPUT,
                                   error);
    for (int i = 0; i < ITL_SETTING_COUNT; i++) {
        const char *name = itl_known_settings[i].name;
        if (isitl_model_find_setting(model, name) >= 0 ||
            itl_table_find_meaning(c->table, name) < 0)
            continue;
        if (model->any_alloy && i >= ITL_SETTING_CORE_SHARE)
            return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                            "%s gives a ring beam's %s, and a material's model is for a Gaussian "
                            "beam: simulate that beam and train",
                            c->table->path, name);
        itl_list_append(c->unused, sizeof c->unused, name);
    }
    return ISITL_OK;
}

bool itl_model_columns_select(const itl_model_columns *columns, size_t row)
{
    const char *label =
        columns->alloy < 0 ? "" : itl_table_text(columns->table, row, columns->alloy);
    return itl_is_blank(label) || itl_names_alloy(label, columns->alloy_names);
}

/* The one alloy that the column names, "" for none, or NULL for several. */
static const char *only_alloy(const itl_model_columns *c)
{
    const char *only = "";
    for (size_t row = 0; row < c->table->row_count; row++) {
        const char *label = itl_table_text(c->table, row, c->alloy);
        if (itl_is_blank(label))
            continue;
        if (*only && !itl_same_name(label, only))
            return NULL;
        only = label;
    }
    return only;
}

/* A given alloy selects rows, so unlike a setting it is not overridden by the column. */
static const char *take_given_alloy(isitl_table *table)
{
    for (itl_column *c = table->columns; c < table->columns + table->column_count; c++)
        if (c->given && c->meaning.quantity == itl_quantity_named("alloy")) {
            const char *name = c->fill;
            memmove(c, c + 1, (size_t)(table->columns + --table->column_count - c) * sizeof *c);
            return name;
        }
    return NULL;
}

static isitl_status take_alloy(itl_model_columns *c, isitl_error *error)
{
    const char *given = take_given_alloy(c->table),
               *wanted = given ? given : isitl_model_material(c->model);
    ITL_TRY(itl_table_take(c->table, "alloy", NULL, &c->alloy, error));
    if (c->alloy < 0)
        return given ? ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                                "an alloy is given to select rows by, but %s has no column named "
                                "alloy or material",
                                c->table->path)
                     : ISITL_OK;
    itl_alloy_choice built_in;
    ITL_TRY(itl_find_built_in_alloy(wanted, &built_in, error));
    itl_text_copy(c->alloy_names, sizeof c->alloy_names,
                  built_in.index < 0 ? wanted : built_in.names);
    /* Only a built-in alloy's spellings are known, so one other name may be the same alloy. */
    const char *only = only_alloy(c);
    if (given || built_in.index >= 0 || !only || !*only || itl_names_alloy(only, c->alloy_names))
        return ISITL_OK;
    if (*wanted)
        itl_note(c->table->arena.context, ISITL_NOTE_WARNING,
                 "%s: its alloy, %s, is taken to be the model's, %s", c->table->path, only, wanted);
    c->alloy = -1;
    return ISITL_OK;
}

isitl_status itl_model_columns_open(itl_model_columns *columns, const isitl_model *model,
                                    const char *path, const char *key, const char *const *given,
                                    int32_t given_count, bool options_must_apply,
                                    isitl_error *error)
{
    *columns = (itl_model_columns){.model = model, .part = {-1, -1}};
    const char *keys[ISITL_MAX_SETTINGS + 1];
    int32_t count = 0;
    for (; count < isitl_model_setting_count(model); count++)
        keys[count] = isitl_model_setting_name(model, count);
    if (key)
        keys[count++] = key;
    ITL_TRY(itl_table_open(model->arena.context, path,
                           &(itl_table_request){keys, count, given, given_count}, &columns->table,
                           error));
    columns->table->options_must_apply = options_must_apply;
    ITL_TRY(take_alloy(columns, error));
    return take_settings(columns, error);
}

isitl_status itl_model_columns_take_part(itl_model_columns *columns, isitl_error *error)
{
    isitl_table *table = columns->table;
    ITL_TRY(itl_table_take(table, "hatch", "m", &columns->part[0], error));
    columns->part[1] = itl_table_take_layer(table);
    return ISITL_OK;
}

isitl_status itl_model_columns_part(const itl_model_columns *columns, size_t row, double part[2],
                                    isitl_error *error)
{
    for (int i = 0; i < 2; i++) {
        const int32_t column = columns->part[i];
        if (itl_table_is_blank(columns->table, row, column))
            continue;
        ITL_TRY(itl_table_value(columns->table, row, column, &part[i], error));
    }
    return ISITL_OK;
}

int32_t itl_model_columns_input_count(const itl_model_columns *columns)
{
    const int32_t full = isitl_model_full_input_count(columns->model);
    return columns->settings[full - 1] < 0 ? isitl_model_input_count(columns->model) : full;
}

isitl_status itl_model_columns_report(const itl_model_columns *columns, isitl_error *error)
{
    const isitl_table *table = columns->table;
    const isitl_model *model = columns->model;
    ITL_TRY(itl_table_report(table, error));
    for (int32_t i = 0; i < isitl_model_input_count(model); i++)
        if (columns->settings[i] < 0)
            itl_note(table->arena.context, ISITL_NOTE_READING,
                     "%s: no column or option gives the %s, so it is %g", table->path,
                     isitl_model_setting_name(model, i), isitl_model_setting_default(model, i));
    if (*columns->unused)
        itl_note(table->arena.context, ISITL_NOTE_WARNING, "%s: " ITL_NO_EFFECT "%s", table->path,
                 columns->unused);
    return ISITL_OK;
}

isitl_status itl_model_columns_value(const itl_model_columns *columns, size_t row, int32_t setting,
                                     double *value, isitl_error *error)
{
    const int32_t column = columns->settings[setting];
    *value = column < 0 ? isitl_model_setting_default(columns->model, setting) : NAN;
    if (column < 0)
        return ISITL_OK;
    if (itl_table_is_blank(columns->table, row, column) &&
        setting == isitl_model_find_setting(columns->model, "powder"))
        return itl_table_blame(columns->table, row, -1,
                               ITL_FAIL(error, ISITL_ERROR_DATA,
                                        "its powder is blank: write 0 for a bare plate, or give "
                                        "the powder as an option"),
                               error);
    ITL_TRY(itl_table_value(columns->table, row, column, value, error));
    return itl_table_blame(columns->table, row, column,
                           isitl_model_check_setting(columns->model, setting, *value, error),
                           error);
}
