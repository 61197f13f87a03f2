/* isitl predict --at: the temperature at each point of a table. */
#include "commands/predict.h"

static const char *const region_names[] = {"inside", "colder", "hotter", "gas"};

static outcome read_points(app *a, double (**points)[3], int64_t *count)
{
    const char *path = option_text(a, "at");
    CALL(isitl_table_load(a->context, path, "x", &a->table, &a->error));
    *count = isitl_table_row_count(a->table);
    if (!(*points = own(a, (size_t)*count, sizeof **points)))
        return FAILED;
    int32_t columns[3];
    for (int axis = 0; axis < 3; axis++)
        if ((columns[axis] = isitl_table_find(a->table, (char[]){"xyz"[axis], 0})) < 0)
            return FAIL(a, "%s has no column named %c", path, "xyz"[axis]);
    double nearest = INFINITY;
    for (int64_t row = 0; row < *count; row++) {
        double *point = (*points)[row];
        for (int axis = 0; axis < 3; axis++)
            CALL(isitl_table_number(a->table, row, columns[axis], "m", &point[axis], &a->error));
        const double distance = fabs(point[0]) + fabs(point[1]) + fabs(point[2]);
        nearest = distance > 0 && distance < nearest ? distance : nearest;
    }
    isitl_table_destroy(a->table);
    a->table = NULL;
    if (isfinite(nearest) && nearest >= 0.5)
        return FAIL(
            a, "every point of %s is at least %g m from the beam: give their unit, as in 'x (um)'",
            path, nearest);
    return DONE;
}

outcome predict_points(app *a, const char *path)
{
    double (*points)[3];
    int64_t count;
    TRY(read_points(a, &points, &count));
    double *temperatures = own(a, (size_t)count, sizeof *temperatures);
    uint8_t *regions = own(a, (size_t)count, 1);
    if (!temperatures || !regions)
        return FAILED;
    CALL(isitl_pool_temperature(a->pool, points[0], count, temperatures, regions, &a->error));
    if (count && !memchr(regions, ISITL_INSIDE, (size_t)count) &&
        !memchr(regions, ISITL_HOTTER, (size_t)count))
        note("no point lies in the pool; points are measured from the beam, in metres unless the "
             "header gives a unit");
    if (a->json && !path) {
        TRY(begin_json_list(a, "points"));
        for (int64_t i = 0; i < count; i++)
            TRY(print_json_item(a,
                                json_pack("{sfsfsfsoss}", "x", points[i][0], "y", points[i][1], "z",
                                          points[i][2], "temperature", number(temperatures[i]),
                                          "region", region_names[regions[i]])));
        end_json_list(a);
        return DONE;
    }
    TRY(begin_text(a, path, ISITL_OUTPUT_RESULTS));
    fputs("x,y,z,temperature,region\n", a->stream);
    for (int64_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++)
            write_significant(a->stream, points[i][axis], 15);
        if (isnan(temperatures[i]))
            fputs("nan,", a->stream);
        else
            write_significant(a->stream, temperatures[i], 7);
        fputs(region_names[regions[i]], a->stream);
        fputc('\n', a->stream);
        TRY(drain_text(a));
    }
    return end_text(a);
}
