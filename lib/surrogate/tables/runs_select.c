/* Choosing which of a table of runs' settings to use. */
#include "surrogate/tables/runs.h"

#include "runtime/core/text.h"
#include "runtime/model/model.h"

#include <string.h>

static bool is_constant(const isitl_runs *runs, int32_t column)
{
    double first = 0, value;
    for (int32_t row = 0; row < runs->count; row++) {
        if (itl_table_value(runs->table, row, column, &value, NULL) || (row && value != first))
            return false;
        first = value;
    }
    return true;
}

int32_t itl_runs_find(const isitl_runs *runs, const char *name)
{
    const isitl_table *table = runs->table;
    for (int by_heading = 0; by_heading < 2; by_heading++)
        for (int32_t i = 0; i < table->column_count; i++) {
            const itl_column *c = &table->columns[i];
            const char *own = by_heading ? c->name : c->role;
            if (own && itl_same_setting(own, name) && !itl_runs_is_reserved(runs, i))
                return i;
        }
    return -1;
}

itl_column itl_runs_column_as(const isitl_runs *runs, int32_t column, const isitl_model *model,
                              int32_t setting)
{
    itl_column c = runs->table->columns[column];
    const char *name = isitl_model_setting_name(model, setting);
    if (!c.role || !itl_same_setting(c.role, name)) {
        c.role = c.name;
        c.meaning.half = false;
    }
    c.unit = isitl_model_setting_unit(model, setting);
    return c;
}

/* Adds the constant settings to the `*count` chosen ones, and says which others are dropped. */
static void keep_constants(const isitl_runs *runs, int32_t *chosen, int32_t *count)
{
    char dropped[512] = "";
    const int32_t named_count = *count;
    for (int32_t i = 0; i < runs->setting_count; i++) {
        bool named = false;
        for (int32_t j = 0; j < named_count; j++)
            named |= chosen[j] == runs->settings[i];
        if (!named && is_constant(runs, runs->settings[i]))
            chosen[(*count)++] = runs->settings[i];
        else if (!named)
            itl_list_append(dropped, sizeof dropped, isitl_runs_setting_name(runs, i));
    }
    if (*dropped)
        itl_note(runs->table->arena.context, ISITL_NOTE_READING,
                 "%s: ignored, as they are not inputs: %s", runs->table->path, dropped);
}

isitl_status isitl_runs_select(isitl_runs *runs, const char *const *names, int32_t count,
                               isitl_error *error)
{
    ITL_REQUIRE(runs && names && count >= 0, error);
    if (count > ISITL_MAX_SETTINGS)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "%d settings are named, and the limit is %d",
                        count, ISITL_MAX_SETTINGS);
    int32_t *chosen;
    ITL_NEW(chosen, (size_t)count + runs->setting_count, &runs->table->arena, error);
    for (int32_t i = 0; i < count; i++) {
        ITL_REQUIRE(names[i], error);
        if ((chosen[i] = itl_runs_find(runs, names[i])) < 0) {
            char known[512] = "";
            for (int32_t j = 0; j < runs->setting_count; j++)
                itl_list_append(known, sizeof known, isitl_runs_setting_name(runs, j));
            return ITL_FAIL(error, ISITL_ERROR_DATA, "%s has no setting named %s, only: %s",
                            runs->table->path, names[i], known);
        }
        itl_column *column = &runs->table->columns[chosen[i]];
        column->unit = itl_runs_unit(runs, chosen[i]);
        column->role = column->role ? column->role : column->name;
    }
    keep_constants(runs, chosen, &count);
    runs->settings = chosen;
    runs->setting_count = count;
    return ISITL_OK;
}

isitl_status isitl_runs_select_for(isitl_runs *runs, const isitl_model *model, isitl_error *error)
{
    ITL_REQUIRE(runs && model, error);
    const char *names[ISITL_MAX_SETTINGS];
    int32_t count = 0;
    for (int32_t i = 0; i < isitl_model_setting_count(model); i++) {
        const char *name = isitl_model_setting_name(model, i);
        const int32_t column = itl_runs_find(runs, name);
        const bool needed = i < isitl_model_input_count(model) &&
                            (!model->any_alloy || isnan(isitl_model_setting_default(model, i)));
        if (needed || column >= 0)
            names[count++] = name;
        if (column < 0)
            continue;
        /* The runs may outlive the model. */
        itl_column as_setting = itl_runs_column_as(runs, column, model, i);
        const size_t size = strlen(as_setting.unit) + 1;
        char *unit;
        ITL_NEW(unit, size, &runs->table->arena, error);
        as_setting.unit = memcpy(unit, as_setting.unit, size);
        runs->table->columns[column] = as_setting;
    }
    return isitl_runs_select(runs, names, count, error);
}
