/* What the columns of a table of runs mean. */
#include "surrogate/tables/runs.h"

#include "field/reading/source.h"
#include "formats/files/files.h"
#include "runtime/core/text.h"
#include "runtime/model/model.h"
#include "runtime/settings/units.h"

static const char *const placement_names[ITL_PLACEMENT_COLUMNS] = {"laser_x", "laser_y",
                                                                   "surface_z", "heading"};
static const char *const group_names[] = {"run", "case", "id"};

/* A column that only numbers the rows, as spreadsheets and pandas add. */
static bool is_index(const char *name)
{
    return !*name || itl_name_among(name, "index|row|no|no.|nr|nr.|Unnamed: 0|case id|case no");
}

bool itl_runs_is_reserved(const isitl_runs *runs, int32_t column)
{
    const char *name = runs->table->columns[column].name;
    bool reserved = !*name || column == runs->file || column == runs->group;
    for (size_t i = 0; i < ITL_LENGTH(placement_names); i++)
        reserved |= column == runs->placement[i];
    for (size_t i = 0; i < ITL_LENGTH(group_names); i++)
        reserved |= itl_same_name(name, group_names[i]);
    return reserved;
}

/* Unless the column was taken in one, the unit in the header or else after the first number. */
const char *itl_runs_unit(const isitl_runs *runs, int32_t column)
{
    const itl_column *header = &runs->table->columns[column];
    if (header->unit)
        return header->unit;
    const char *first = header->given ? header->fill : itl_table_text(runs->table, 0, column);
    const itl_unit *unit = itl_unit_find(
        *header->symbol ? header->symbol : first + strspn(first, "+-0123456789.,eE "));
    return unit ? unit->si : header->symbol;
}

/* A column that is mostly numbers is a setting, so that one bad cell is an error and does not
 * silently remove an input. */
static bool is_setting(const isitl_runs *runs, int32_t column)
{
    const itl_column *header = &runs->table->columns[column];
    const char *unit = itl_runs_unit(runs, column);
    int32_t numbers = 0, filled = 0;
    bool grouped = false;
    for (int32_t row = 0; row < runs->count; row++) {
        double value;
        numbers += !isitl_table_number(runs->table, row, column, unit, &value, NULL);
        const char *text = itl_table_text(runs->table, row, column);
        filled += *text || header->fill;
        grouped |= strchr(text, ',') && !text[strspn(text, "+-0123456789.,")];
    }
    /* A layer beside a powder cannot be an input, because a model would take it for the powder. */
    const bool outranked = !header->role && itl_setting_find(header->name) >= 0;
    return !itl_runs_is_reserved(runs, column) && !is_index(header->name) && !outranked && filled &&
           (header->role || *header->symbol || grouped || 2 * numbers > filled);
}

/* The known settings, and then those of the user's own naming that were given. */
static isitl_status take_settings(isitl_runs *runs, bool *taken, isitl_error *error)
{
    isitl_table *table = runs->table;
    int32_t column;
    for (const itl_known_setting *s = itl_known_settings;
         s < itl_known_settings + ITL_SETTING_COUNT; s++) {
        ITL_TRY(itl_table_take(table, s->name, s->unit, &column, error));
        if (column >= 0)
            taken[column] = true;
    }
    table->absent_count = 0; /* a column that is not recognised is still a setting */
    for (int32_t i = 0; i < table->column_count; i++)
        if (table->columns[i].given && !table->columns[i].role) {
            ITL_TRY(itl_table_take(table, table->columns[i].name, itl_runs_unit(runs, i), &column,
                                   error));
            if (column >= 0)
                taken[column] = true;
        }
    return ISITL_OK;
}

static isitl_status find_settings(isitl_runs *runs, isitl_error *error)
{
    isitl_table *table = runs->table;
    bool *taken;
    ITL_NEW(taken, table->column_count, &table->arena, error);
    ITL_NEW(runs->settings, table->column_count, &table->arena, error);
    ITL_TRY(take_settings(runs, taken, error));
    for (int32_t column = 0; column < table->column_count; column++) {
        itl_column *c = &table->columns[column];
        if ((c->given && !taken[column]) || !is_setting(runs, column))
            continue;
        runs->settings[runs->setting_count++] = column;
        if (c->role)
            continue;
        if (c->meaning.rank > ITL_AMBIGUOUS &&
            itl_name_among(c->meaning.quantity->name, "length|width|depth|keyhole_depth"))
            itl_note(table->arena.context, ISITL_NOTE_WARNING,
                     "%s: '%s' is read as a setting; if it is a result, remove it or name the "
                     "inputs",
                     table->path, c->name);
        c->unit = itl_runs_unit(runs, column);
        c->role = c->name;
        c->meaning = (itl_meaning){0};
    }
    return ISITL_OK;
}

static isitl_status number_runs(isitl_runs *runs, isitl_error *error)
{
    const int32_t column = runs->group;
    int32_t count = 0, *firsts;
    ITL_NEW(runs->numbers, runs->count, &runs->table->arena, error);
    ITL_NEW(firsts, runs->count, &runs->table->arena, error);
    for (int32_t row = 0; row < runs->count; row++) {
        runs->numbers[row] = -1;
        if (column < 0)
            continue;
        const char *label = itl_table_text(runs->table, row, column);
        if (!*label)
            return itl_runs_blame(runs, row,
                                  ITL_FAIL(error, ISITL_ERROR_DATA, "its %s is empty",
                                           runs->table->columns[column].name),
                                  error);
        int32_t run = count - 1;
        while (run >= 0 && strcmp(label, itl_table_text(runs->table, firsts[run], column)) != 0)
            run--;
        if (run < 0)
            firsts[run = count++] = row;
        runs->numbers[row] = run;
    }
    return ISITL_OK;
}

static isitl_status take_placement(isitl_runs *runs, isitl_error *error)
{
    isitl_table *table = runs->table;
    for (int i = 0; i < ITL_PLACEMENT_COLUMNS; i++)
        ITL_TRY(itl_table_take(table, placement_names[i], i == ITL_HEADING ? "rad" : "m",
                               &runs->placement[i], error));
    if ((runs->placement[ITL_LASER_X] < 0) != (runs->placement[ITL_LASER_Y] < 0))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%s needs both laser_x and laser_y, or neither",
                        table->path);
    if (runs->placement[ITL_HEADING] >= 0 && !*table->columns[runs->placement[ITL_HEADING]].symbol)
        table->columns[runs->placement[ITL_HEADING]].symbol = "deg";
    return ISITL_OK;
}

/* A model is of one alloy, and fields from other programs do not say which they are. */
static void warn_of_alloys(const isitl_table *table)
{
    const int32_t column = itl_table_find_meaning(table, "alloy");
    const char *first = "";
    for (size_t row = 0; column >= 0 && !table->columns[column].role && row < table->row_count;
         row++) {
        const char *label = itl_table_text(table, row, column);
        if (*first && *label && !itl_same_name(first, label)) {
            itl_note(table->arena.context, ISITL_NOTE_WARNING,
                     "%s, row %u: its alloy is %s and an earlier row's is %s, but all are used as "
                     "runs of one alloy",
                     table->path, table->rows[row].line, label, first);
            return;
        }
        first = *first ? first : label;
    }
}

static isitl_status interpret(isitl_runs *runs, isitl_error *error)
{
    isitl_table *table = runs->table;
    if (table->row_count < 1 || table->row_count > ITL_MAX_SAMPLES)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%s lists %zu runs, which is too %s", table->path,
                        table->row_count, table->row_count ? "many" : "few");
    runs->count = (int32_t)table->row_count;
    ITL_TRY(itl_table_take(table, "file", NULL, &runs->file, error));
    runs->group = -1;
    for (size_t i = 0; i < ITL_LENGTH(group_names) && runs->group < 0; i++)
        ITL_TRY(itl_table_take(table, group_names[i], NULL, &runs->group, error));
    if (table->columns[runs->file].given || (runs->group >= 0 && table->columns[runs->group].given))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "a file or a run cannot be given as a setting");
    ITL_TRY(take_placement(runs, error));
    ITL_TRY(find_settings(runs, error));
    ITL_TRY(number_runs(runs, error));
    ITL_TRY(itl_table_report(table, error));
    warn_of_alloys(table);
    return ISITL_OK;
}

isitl_status isitl_runs_load_with(const isitl_context *context, const char *path,
                                  const char *const *given, int32_t given_count, isitl_runs **runs,
                                  isitl_error *error)
{
    ITL_REQUIRE(runs, error);
    *runs = NULL;
    isitl_table *table;
    ITL_TRY(itl_table_open(context, path,
                           &(itl_table_request){(const char *[]){"file"}, 1, given, given_count},
                           &table, error));
    isitl_runs *made = itl_allocate(&table->arena, 1, sizeof *made);
    if (made)
        *made = (isitl_runs){.table = table};
    const isitl_status status = made ? interpret(made, error) : ITL_OUT_OF_MEMORY(error);
    if (status != ISITL_OK)
        return itl_arena_end(&table->arena, status);
    *runs = made;
    return ISITL_OK;
}

isitl_status isitl_runs_load(const isitl_context *context, const char *path, isitl_runs **runs,
                             isitl_error *error)
{
    return isitl_runs_load_with(context, path, NULL, 0, runs, error);
}

void isitl_runs_destroy(isitl_runs *runs)
{
    if (runs)
        isitl_table_destroy(runs->table);
}

void isitl_runs_set_reader(isitl_runs *runs, const isitl_reader *reader)
{
    if (runs)
        runs->reader = reader;
}

int32_t isitl_runs_count(const isitl_runs *runs)
{
    return runs ? runs->count : 0;
}

const char *isitl_runs_file(const isitl_runs *runs, int32_t row)
{
    return row >= 0 && row < isitl_runs_count(runs) ? itl_table_text(runs->table, row, runs->file)
                                                    : NULL;
}

int32_t isitl_runs_setting_count(const isitl_runs *runs)
{
    return runs ? runs->setting_count : 0;
}

const char *isitl_runs_setting_name(const isitl_runs *runs, int32_t setting)
{
    if (setting < 0 || setting >= isitl_runs_setting_count(runs))
        return NULL;
    const itl_column *column = &runs->table->columns[runs->settings[setting]];
    return itl_same_setting(column->name, column->role) ? column->name : column->role;
}

isitl_status itl_runs_blame(const isitl_runs *runs, int32_t row, isitl_status status,
                            isitl_error *error)
{
    if (status != ISITL_OK)
        itl_error_prefix(error, "%s, row %u", runs->table->path, runs->table->rows[row].line);
    return status;
}

static isitl_status locate(const isitl_runs *runs, int32_t row, char path[PATH_MAX],
                           isitl_error *error)
{
    return itl_path_beside(runs->table->path, isitl_runs_file(runs, row), path, error);
}

/* A heading that is found can differ between the runs of one sweep, so it is not learnt from. */
static isitl_status place(const isitl_runs *runs, const isitl_reader *reader, const double *values,
                          isitl_field *field, isitl_error *error)
{
    if (runs->placement[ITL_LASER_X] >= 0)
        ITL_TRY(isitl_field_set_beam(field, values[ITL_LASER_X], values[ITL_LASER_Y], error));
    if (runs->placement[ITL_SURFACE_Z] >= 0)
        ITL_TRY(isitl_field_set_surface(field, values[ITL_SURFACE_Z], error));
    if (runs->placement[ITL_HEADING] >= 0)
        ITL_TRY(isitl_field_set_heading(field, values[ITL_HEADING], error));
    ITL_TRY(itl_reader_place(reader, field, error));
    if (field->placement.has_heading || field->placement.heading == 0)
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_DATA,
                    "the scan in %s seems to run at %.0f degrees from +x: give its direction in a "
                    "column named heading",
                    field->name, field->placement.heading * 180 / ITL_PI);
}

isitl_status isitl_runs_field(const isitl_runs *runs, int32_t row, isitl_field **field,
                              isitl_error *error)
{
    ITL_REQUIRE(field, error);
    *field = NULL;
    ITL_REQUIRE(runs && row >= 0 && row < runs->count, error);
    double values[ITL_PLACEMENT_COLUMNS] = {0};
    for (int i = 0; i < ITL_PLACEMENT_COLUMNS; i++)
        if (runs->placement[i] >= 0)
            ITL_TRY(itl_table_value(runs->table, row, runs->placement[i], &values[i], error));
    const isitl_reader defaults = {.arena.context = runs->table->arena.context},
                       *reader = runs->reader ? runs->reader : &defaults;
    char path[PATH_MAX];
    isitl_field *made;
    ITL_TRY(itl_runs_blame(runs, row, locate(runs, row, path, error), error));
    ITL_TRY(itl_runs_blame(runs, row, itl_reader_read(reader, path, &made, error), error));
    isitl_field_set_name(made, isitl_runs_file(runs, row));
    ITL_HAND_OVER(made, itl_runs_blame(runs, row, place(runs, reader, values, made, error), error),
                  field, error);
}
