/* isitl solve. */
#include "commands/plan.h"
#include "settings.h"

static void print_solution(const app *a, const double *inputs, const double *part,
                           const double *results)
{
    printf("settings:");
    for (int32_t i = 0; i < isitl_model_input_count(a->model); i++) {
        const char *name = isitl_model_setting_name(a->model, i);
        char words[64], dashed[32];
        show_setting(a->model, i, inputs[i], 4, words, sizeof words);
        option_name(name, dashed);
        if (isitl_setting_unit(name))
            printf(" --%s %s", dashed, words);
        else
            printf(" --set '%s=%s'", name, words);
    }
    for (int i = 1; i >= 0; i--)
        if (part[i] > 0)
            printf(" --%s %.4gum", i ? "layer" : "hatch", 1e6 * part[i]);
    puts("\n");
    print_melt_pool(a->result);
    printf("regime: %s\n", regime_names[(int)results[ISITL_PLAN_REGIME]]);
    for (int defect = 0; defect < ISITL_MARGINAL; defect++)
        if (!isnan(results[ISITL_PLAN_RISKS + defect]))
            printf("  %-14s%4.0f%% likely\n", regime_names[defect],
                   100 * results[ISITL_PLAN_RISKS + defect]);
    if (results[ISITL_PLAN_RATE] > 0) {
        printf("  %-14s%7.1f um\n", "widest hatch",
               floor(1e7 * results[ISITL_PLAN_WIDEST_HATCH] + 1e-6) / 10);
        printf("  %-14s%7.2f mm^3/s\n", "build rate", 1e9 * results[ISITL_PLAN_RATE]);
    }
}

static outcome solve(app *a)
{
    static const char *const names[] = {"length", "width", "depth", "keyhole-depth"};
    double targets[ISITL_TRACK_SIZES], inputs[ISITL_MAX_INPUTS], results[ISITL_PLAN_RESULTS],
        part[2];
    TRY(make_planner(a, NULL));
    for (int size = 0; size < ISITL_TRACK_SIZES; size++) {
        targets[size] = NAN;
        TRY(option_quantity(a, names[size], "m", &targets[size]));
    }
    TRY(outcome_of(
        isitl_planner_solve_part(a->planner, targets, inputs, part, results, &a->error)));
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
    put(a->result, "hatch_m", number(part[0] > 0 ? part[0] : NAN));
    put(a->result, "layer_m", number(part[1] > 0 ? part[1] : NAN));
    note_assumptions(a, part[0] > 0, part[1] > 0, option_text(a, "preheat"));
    const double *risks = results + ISITL_PLAN_RISKS;
    if (fmax(risks[0], fmax(risks[1], risks[2])) > isitl_planner_get(a->planner, ISITL_RISK))
        note("no settings that give this pool are safe; these are the least risky");
    if (results[ISITL_PLAN_EXTRAPOLATED] > 0)
        note("extrapolated: these settings lie outside the trained range");
    if (!a->json)
        print_solution(a, inputs, part, results);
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
    "isitl solve 316L --spot 80um --layer 20um:60um --hatch 60um:140um",
    solve};
