/* isitl predict --at: the temperature at each point of a table. */
#include "commands/predict.h"

static outcome print_points(app *a, const isitl_point_table *table)
{
    const int64_t count = isitl_point_table_count(table);
    double *temperatures = own(a, (size_t)count, sizeof *temperatures);
    uint8_t *regions = own(a, (size_t)count, 1);
    if (!temperatures || !regions)
        return FAILED;
    CALL(isitl_point_table_predict(table, a->pool, temperatures, regions, &a->error));
    TRY(begin_json_list(a, "points"));
    for (int64_t i = 0; i < count; i++) {
        const double *point = isitl_point_table_points(table) + 3 * i;
        TRY(print_json_item(a, json_pack("{sfsfsfsoss}", "x", point[0], "y", point[1], "z",
                                         point[2], "temperature", number(temperatures[i]), "region",
                                         isitl_region_name(regions[i]))));
    }
    end_json_list(a);
    return DONE;
}

static outcome put_points(app *a, const isitl_point_table *table, const char *path)
{
    if (!path && a->json)
        return print_points(a, table);
    CALL(path ? isitl_point_table_save(table, a->pool, path, &a->error)
              : isitl_point_table_write(table, a->pool, print_piece, nullptr, &a->error));
    return DONE;
}

outcome predict_points(app *a, const char *path)
{
    isitl_point_table *table;
    CALL(isitl_point_table_load(a->context, option_text(a, "at"), &table, &a->error));
    const outcome result = put_points(a, table, path);
    isitl_point_table_destroy(table);
    return result;
}
