/* isitl map. */
#include "commands/plan.h"
#include "plots.h"
#include "settings.h"

static outcome write_map(app *a, const process_map *m, const char *path)
{
    const int32_t inputs = isitl_model_input_count(a->model);
    char name[64];
    TRY(begin_text(a, path, ISITL_OUTPUT_RESULTS));
    write_input_names(a);
    for (int result = 0; result < ISITL_PLAN_RESULTS; result++) {
        name_result(result, name, sizeof name);
        fprintf(a->stream, result + 1 < ISITL_PLAN_RESULTS ? "%s," : "%s\n", name);
    }
    for (size_t place = 0; place < m->size; place++) {
        const double *results = m->results[place];
        for (int32_t i = 0; i < inputs; i++)
            write_significant(a->stream, m->inputs[place * inputs + i], 8);
        for (int result = 0; result < ISITL_PLAN_EXTRAPOLATED; result++)
            if (result == ISITL_PLAN_REGIME)
                fprintf(a->stream, "%s,", regime_names[(int)results[result]]);
            else
                write_significant(a->stream, results[result], 5);
        fputs(results[ISITL_PLAN_EXTRAPOLATED] > 0 ? "true\n" : "false\n", a->stream);
        TRY(drain_text(a));
    }
    return end_text(a);
}

static void describe_shares(app *a, const process_map *m)
{
    double counts[ISITL_SAFE + 1] = {0};
    json_t *shares = json_object();
    a->result =
        json_pack("{sisiso}", "powers", m->counts[0], "speeds", m->counts[1], "shares", shares);
    for (size_t place = 0; place < m->size; place++)
        counts[(int)m->results[place][ISITL_PLAN_REGIME]]++;
    for (int regime = 0; regime <= ISITL_SAFE; regime++)
        put(shares, regime_names[regime], number(counts[regime] / (double)m->size));
}

/* Prints a member whose value is a list of every `stride`th value. `result` is the
 * isitl_plan_result that they are, or -1 for an input. */
static outcome print_column(app *a, const char *name, const double *values, size_t stride,
                            size_t count, int result)
{
    TRY(print_json_value(a, text(name)));
    fputs(": [", stdout);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", stdout);
        TRY(print_json_value(a, result_value(result, values[i * stride])));
    }
    putchar(']');
    return DONE;
}

static outcome print_columns(app *a, const process_map *m)
{
    const int32_t inputs = isitl_model_input_count(a->model);
    TRY(begin_json_object(a));
    for (int32_t i = 0; i < inputs; i++) {
        fputs(i ? ",\n    " : ",\n  \"inputs\": {\n    ", stdout);
        TRY(print_column(a, isitl_model_setting_name(a->model, i), m->inputs + i, inputs, m->size,
                         -1));
    }
    fputs("\n  }", stdout);
    for (int result = 0; result < ISITL_PLAN_RESULTS; result++) {
        char name[64];
        name_result(result, name, sizeof name);
        fputs(",\n  ", stdout);
        TRY(print_column(a, name, m->results[0] + result, ISITL_PLAN_RESULTS, m->size, result));
    }
    end_json_object();
    return DONE;
}

/* A sample of the map, one letter to a point, with power up the side. */
static void print_map(const app *a, const process_map *m)
{
    static const char letters[] = "FKB-.";
    const int32_t inputs = isitl_model_input_count(a->model);
    const int32_t power = isitl_model_find_setting(a->model, "power"),
                  speed = isitl_model_find_setting(a->model, "speed");
    const int rows = m->counts[0] < 21 ? m->counts[0] : 21,
              columns = m->counts[1] < 64 ? m->counts[1] : 64;
    char words[2][64];
    for (int row = rows - 1; row >= 0; row--) {
        const size_t first = (size_t)lround(row * (m->counts[0] - 1) / fmax(rows - 1, 1));
        show_setting(a->model, power, m->inputs[first * inputs + power], 4, words[0],
                     sizeof *words);
        printf("%7s |", words[0]);
        for (int column = 0; column < columns; column++) {
            const size_t along = (size_t)lround(column * (m->counts[1] - 1) / fmax(columns - 1, 1));
            putchar(letters[(int)m->results[along * m->counts[0] + first][ISITL_PLAN_REGIME]]);
        }
        putchar('\n');
    }
    for (int end = 0; end < 2; end++)
        show_setting(a->model, speed, m->inputs[end * (m->size - 1) * inputs + speed], 5,
                     words[end], sizeof *words);
    printf("%9s%-*s %s\n\n", "", columns > 12 ? columns - 1 - (int)strlen(words[1]) : 0, words[0],
           words[1]);
    for (int regime = ISITL_SAFE; regime >= 0; regime--)
        printf("  %c %-16s%5.1f%%\n", letters[regime], regime_names[regime],
               100 * json_number_value(json_object_get(json_object_get(a->result, "shares"),
                                                       regime_names[regime])));
}

static bool has_layer(const process_map *m)
{
    for (size_t place = 0; place < m->size; place++)
        if (isnan(m->results[place][ISITL_PLAN_RISKS + ISITL_LACK_OF_FUSION]))
            return false;
    return true;
}

static outcome map(app *a)
{
    const char *path = option_text(a, "output");
    if (path && !ends_with(path, ".csv"))
        return MISUSE(a, "-o takes FILE.csv for the table; --plot draws the picture");
    TRY(check_output(a, "output", ISITL_OUTPUT_RESULTS));
    process_map m = {{200, 200}};
    TRY(make_planner(a, m.counts));
    if (option_text(a, "plot") && (m.counts[0] < 2 || m.counts[1] < 2))
        return MISUSE(a, "--plot needs a range of both power and speed");
    m.size = (size_t)m.counts[0] * m.counts[1];
    m.inputs = own(a, m.size, isitl_model_input_count(a->model) * sizeof *m.inputs);
    m.results = own(a, m.size, sizeof *m.results);
    TRY(m.inputs && m.results ? DONE : FAILED);
    TRY(outcome_of(isitl_planner_map(a->planner, m.counts[0], m.counts[1], m.inputs, m.results[0],
                                     &a->error)));
    note_assumptions(a, isitl_planner_get(a->planner, ISITL_HATCH) > 0, has_layer(&m),
                     option_text(a, "preheat"));
    size_t extrapolated = 0;
    for (size_t place = 0; place < m.size; place++)
        extrapolated += m.results[place][ISITL_PLAN_EXTRAPOLATED] > 0;
    if (extrapolated)
        note("extrapolated: %zu of the %zu points lie outside the trained range", extrapolated,
             m.size);
    TRY(path ? write_map(a, &m, path) : DONE);
    TRY(plot_map(a, &m));
    describe_shares(a, &m);
    put_reference(a->result, a->model);
    if (!a->json)
        print_map(a, &m);
    return a->json && !path ? print_columns(a, &m) : DONE;
}

const command map_command = {
    "map",
    "Map pool size and defects over power and speed",
    "MODEL",
    1,
    (const option[]){{"power", "FIRST:LAST:COUNT", "default: 200 steps over the trained range"},
                     {"speed", "FIRST:LAST:COUNT", "the same"},
                     {"spot", "D", "the model's other inputs, where it has these"},
                     {"powder", "THICKNESS", "default: the layer's, or none"},
                     CRITERIA_OPTIONS,
                     {"output", "FILE.csv", "a row for each point"},
                     {"plot", "FILE.png", "the picture; also .svg or .pdf"},
                     {0}},
    "isitl map 316L --spot 80um --layer 30um --hatch 90um --plot map.png -o map.csv",
    map};
