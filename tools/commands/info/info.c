/* isitl info: what a file holds. */
#include "commands/info/info.h"
#include "commands/scan/scan.h"
#include "reading.h"

#include <sys/stat.h>

static void list_arrays(app *a)
{
    int64_t counts[2];
    json_t *arrays = json_array();
    isitl_contents_counts(a->contents, counts);
    a->result = json_pack("{ss ss sI sI so}", "kind", "field", "format",
                          isitl_contents_format(a->contents), "points", (json_int_t)counts[0],
                          "cells", (json_int_t)counts[1], "arrays", arrays);
    if (!a->json)
        printf("%-12s%lld points, %lld cells\n", isitl_contents_format(a->contents),
               (long long)counts[0], (long long)counts[1]);
    for (int32_t i = 0; i < isitl_contents_array_count(a->contents); i++) {
        double range[2];
        const int32_t components = isitl_contents_array_range(a->contents, i, range);
        const char *name = isitl_contents_array_name(a->contents, i),
                   *place = isitl_contents_array_centring(a->contents, i) == ISITL_CELLS ? "cell"
                                                                                         : "point";
        json_array_append_new(arrays, json_pack("{so ss si so so}", "name", text(name),
                                                "association", place, "components", components,
                                                "min", number(range[0]), "max", number(range[1])));
        if (!a->json)
            printf(components > 1 ? "%-5s array %s: %g to %g, in %d components\n"
                                  : "%-5s array %s: %g to %g\n",
                   place, name, range[0], range[1], components);
    }
}

/* A file that is no field of temperatures is still listed, with the reason. */
static outcome field_info(app *a)
{
    TRY(make_reader(a));
    if (!a->contents)
        CALL(isitl_contents_load(a->context, a->operands[0], &a->contents, &a->error));
    list_arrays(a);
    if (isitl_reader_field(a->reader, a->operands[0], &a->field, &a->error)) {
        put(a->result, "unusable", text(a->error.message));
        note("as a field it would be refused: %s", a->error.message);
        return DONE;
    }
    int64_t counts[3];
    isitl_field_counts(a->field, counts);
    const int x = (int)counts[0], y = (int)counts[1], z = (int)counts[2];
    const double solidus = isitl_field_solidus(a->field);
    const bool metal = isitl_field_has_metal_fraction(a->field);
    json_object_update_new(a->result, json_pack("{sb s[iii] sb so}", "grid", y > 1, "counts", x, y,
                                                z, "metal_fraction", metal, "solidus_K",
                                                number(solidus ? solidus : NAN)));
    if (a->json)
        return DONE;
    printf(y > 1 ? "%-12s%d x %d x %d" : "%-12s%d scattered", "field", x, y, z);
    printf(" temperatures%s\n", metal ? " and metal fractions" : "");
    if (solidus)
        printf("%-12s%g K\n", "solidus", solidus);
    return DONE;
}

static outcome list_settings(app *a)
{
    json_t *names = json_array();
    put(a->result, "settings", names);
    CALL(isitl_runs_load(a->context, a->operands[0], &a->runs, &a->error));
    put(a->result, "snapshots", json_integer(isitl_runs_count(a->runs)));
    if (!a->json)
        printf("%-12s%d snapshots\n", "runs", isitl_runs_count(a->runs));
    for (int32_t i = 0; i < isitl_runs_setting_count(a->runs); i++) {
        json_array_append_new(names, text(isitl_runs_setting_name(a->runs, i)));
        if (!a->json)
            printf("%-12s%s\n", "setting", isitl_runs_setting_name(a->runs, i));
    }
    return DONE;
}

static outcome table_info(app *a)
{
    static const char *const kinds[][2] = {
        [ISITL_TABLE_UNKNOWN] = {"table", "for no command"},
        [ISITL_TABLE_RUNS] = {"runs", ""},
        [ISITL_TABLE_TRACKS] = {"tracks", "of measured sizes, for calibrate"},
        [ISITL_TABLE_SECTIONS] = {"sections", "of measured depths, for depth calibrate"},
        [ISITL_TABLE_SETTINGS] = {"settings", "for predict --table"},
        [ISITL_TABLE_POINTS] = {"points", "for predict --at"},
        [ISITL_TABLE_CAMERA] = {"camera", "of a camera's temperatures, for depth's --table"}};
    const isitl_table_kind kind = isitl_table_identify(a->table);
    const long long rows = isitl_table_row_count(a->table);
    const bool print = !a->json && kind != ISITL_TABLE_RUNS;
    json_t *columns = json_array();
    a->result = json_pack("{ss sI so}", "kind", kinds[kind][0], "rows", (json_int_t)rows, "columns",
                          columns);
    if (print)
        printf("%-12s%lld row%s %s\n", kinds[kind][0], rows, rows == 1 ? "" : "s", kinds[kind][1]);
    for (int32_t i = 0; i < isitl_table_column_count(a->table); i++) {
        const char *name = isitl_table_column_name(a->table, i),
                   *unit = isitl_table_column_unit(a->table, i),
                   *meaning = isitl_table_column_meaning(a->table, i);
        json_array_append_new(columns,
                              json_pack("{sososo}", "name", text(name), "unit", text(unit),
                                        "meaning", *meaning ? text(meaning) : json_null()));
        if (print && *name)
            printf("%-12s'%s'%s%s: %s\n", "column", name, *unit ? " in " : "", unit,
                   *meaning ? meaning : "other");
    }
    return kind == ISITL_TABLE_RUNS ? list_settings(a) : DONE;
}

/* Text with coordinates and something more is a field, unless it lists files or measured sizes. */
static outcome text_info(app *a)
{
    isitl_error as_field;
    bool field = !isitl_contents_load(a->context, a->operands[0], &a->contents, &as_field) &&
                 isitl_contents_array_count(a->contents) > 3;
    for (int32_t i = 0; i < isitl_contents_array_count(a->contents); i++) {
        const char *name = isitl_contents_array_name(a->contents, i);
        field &= strcasecmp(name, "file") != 0 && strcasecmp(name, "power") != 0;
    }
    if (field)
        return field_info(a);
    const bool table = !isitl_table_inspect(a->context, a->operands[0], &a->table, &a->error);
    const isitl_table_kind kind = isitl_table_identify(a->table);
    if (a->contents && kind == ISITL_TABLE_UNKNOWN)
        return field_info(a);
    if (!table)
        return FAIL(a, "as a field, %s\nas a table, %s", as_field.message, a->error.message);
    /* Coordinates with something more are a field that could not be read. */
    if (!a->contents && kind == ISITL_TABLE_POINTS && isitl_table_column_count(a->table) > 3)
        return FAIL(a, "%s", as_field.message);
    return table_info(a);
}

/* Files that isitl_file_identify does not tell apart. */
static outcome other_info(app *a)
{
    if (isitl_path_recognise(a->operands[0]))
        return path_info(a);
    struct stat status;
    char head[256] = "";
    FILE *file = !stat(a->operands[0], &status) && S_ISREG(status.st_mode)
                     ? fopen(a->operands[0], "rbe")
                     : NULL;
    if (!file)
        return text_info(a);
    head[fread(head, 1, sizeof head - 1, file)] = 0;
    const outcome result = head[strspn(head, "\xef\xbb\xbf \t\r\n")] == '{'
                               ? material_info(a, a->operands[0])
                               : text_info(a);
    fclose(file);
    return result;
}

static outcome frames_info(app *a)
{
    /* Any size of pixel will do for opening a file that gives none. */
    const bool sized = !isitl_frames_load(a->context, a->operands[0], 0, &a->frames, NULL);
    if (!sized)
        CALL(isitl_frames_load(a->context, a->operands[0], 1e-5, &a->frames, &a->error));
    return show_frames(a, a->frames, sized);
}

static outcome depths_info(app *a)
{
    a->result = json_pack("{ss}", "kind", "depths");
    if (!a->json)
        printf("%-12smelt and keyhole depths, predicted from frames\n", "depths");
    return DONE;
}

static outcome info(app *a)
{
    static outcome (*const by_kind[])(app *) = {[ISITL_FILE_OTHER] = other_info,
                                                [ISITL_FILE_FIELD] = field_info,
                                                [ISITL_FILE_DATASET] = dataset_info,
                                                [ISITL_FILE_MODEL] = model_info,
                                                [ISITL_FILE_DEPTH_MODEL] = depth_model_info,
                                                [ISITL_FILE_FRAMES] = frames_info,
                                                [ISITL_FILE_DEPTHS] = depths_info};
    isitl_file_kind kind;
    const char *material = option_text(a, "material");
    if (!material == !a->operands[0])
        return MISUSE(a, "it takes FILE, or --material NAME");
    if (material)
        return material_info(a, material);
    if (isitl_file_identify(a->operands[0], &kind, &a->error))
        return isitl_material_load(a->context, a->operands[0], &a->material, NULL)
                   ? FAILED
                   : material_info(a, a->operands[0]);
    return by_kind[kind](a);
}

const command info_command = {
    "info",
    "Say what a model, dataset, field, stack, path, table or material holds",
    "FILE",
    1,
    (const option[]){
        {"material", "NAME", "in place of FILE: the properties of a built-in material"},
        READER_OPTIONS,
        {0}},
    "isitl info model.h5",
    info,
    .operands_are_optional = true};
