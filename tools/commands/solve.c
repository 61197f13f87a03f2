/* isitl solve. */
#include "commands/plan.h"
#include "settings.h"

static void print_solution(const app *a, const double *inputs, const double *results)
{
    puts("settings");
    for (int32_t i = 0; i < isitl_model_input_count(a->model); i++) {
        char words[64];
        show_setting(a->model, i, inputs[i], 6, words, sizeof words);
        printf("  %-14s %s\n", isitl_model_setting_name(a->model, i), words);
    }
    putchar('\n');
    print_melt_pool(a->result);
    printf("regime: %s\n", regime_names[(int)results[ISITL_PLAN_REGIME]]);
    for (int defect = 0; defect < ISITL_MARGINAL; defect++)
        printf("  %-14s%4.0f%% likely\n", regime_names[defect],
               100 * results[ISITL_PLAN_RISKS + defect]);
    printf("  %-14s%7.1f um\n", "widest hatch", floor(1e7 * results[ISITL_PLAN_WIDEST_HATCH]) / 10);
    if (results[ISITL_PLAN_RATE] > 0)
        printf("  %-14s%7.2f mm^3/s\n", "build rate", 1e9 * results[ISITL_PLAN_RATE]);
}

static outcome solve(app *a)
{
    static const char *const names[] = {"length", "width", "depth", "keyhole-depth"};
    double targets[ISITL_TRACK_SIZES], inputs[ISITL_MAX_INPUTS], results[ISITL_PLAN_RESULTS];
    TRY(make_planner(a, NULL));
    for (int size = 0; size < ISITL_TRACK_SIZES; size++) {
        targets[size] = NAN;
        TRY(option_quantity(a, names[size], "m", &targets[size]));
    }
    TRY(outcome_of(isitl_planner_solve(a->planner, targets, inputs, results, &a->error)));
    json_t *settings = json_object();
    a->result = json_pack("{sosf}", "settings", settings, "solidus_K",
                          isitl_model_level(a->model, isitl_model_melt_level(a->model)));
    for (int32_t i = 0; i < isitl_model_input_count(a->model); i++)
        json_object_set_new_nocheck(settings, isitl_model_setting_name(a->model, i),
                                    number(inputs[i]));
    for (int result = 0; result < ISITL_PLAN_RESULTS; result++) {
        char name[64];
        name_result(result, name, sizeof name);
        put(a->result, name, result_value(result, results[result]));
    }
    put_reference(a->result, a->model);
    if (results[ISITL_PLAN_REGIME] != ISITL_SAFE)
        note("no settings that give this pool are safe; these are the least risky");
    if (results[ISITL_PLAN_EXTRAPOLATED] > 0)
        note("extrapolated: these settings lie outside the trained range");
    if (!a->json)
        print_solution(a, inputs, results);
    return DONE;
}

const command solve_command = {
    "solve",
    "Find the settings for a wanted pool, or for the fastest safe build",
    "MODEL",
    1,
    (const option[]){
        {"depth", "SIZE", "the wanted sizes; with none, the fastest safe build"},
        {"width", "SIZE", ""},
        {"length", "SIZE", ""},
        {"keyhole-depth", "SIZE", ""},
        {"power", "P|FIRST:LAST", "fixed, or free in a range; default: the trained one"},
        {"speed", "V|FIRST:LAST", "the same"},
        {"spot", "D|FIRST:LAST", "the model's other inputs, where it has these"},
        {"powder", "THICKNESS", "default: the layer's, or none"},
        CRITERIA_OPTIONS,
        {0}},
    "isitl solve 316L --spot 80um --depth 60um --speed 800mm/s",
    solve};
