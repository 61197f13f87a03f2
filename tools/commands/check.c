/* isitl check. */
#include "commands/plan.h"

enum {
    CHANGES = 4
};

/* As isitl_planner_mend has them. */
static const struct {
    const char *name, *unit;
    double factor;
} changes[CHANGES] = {
    {"power", "W", 1}, {"speed", "mm/s", 1e3}, {"hatch", "um", 1e6}, {"layer", "um", 1e6}};

typedef struct {
    double inputs[ISITL_MAX_INPUTS], part[2];
    int32_t input_count;
    double results[ALL_RESULTS], changed[CHANGES];
} verdict;

static outcome judge(app *a, verdict *v)
{
    int32_t wanted[ALL_RESULTS];
    for (int32_t i = 0; i < ALL_RESULTS; i++)
        wanted[i] = i;
    CALL(isitl_planner_check(a->planner, v->inputs, v->input_count, v->part, wanted, ALL_RESULTS,
                             v->results, &a->error));
    CALL(isitl_planner_mend(a->planner, v->inputs, v->input_count, v->part, v->changed, &a->error));
    return DONE;
}

static void explain_fusion(const double *r, char *words, size_t size)
{
    if (isnan(r[ISITL_PLAN_RISKS + ISITL_LACK_OF_FUSION]))
        snprintf(words, size, "it needs a layer");
    else if (isnan(r[ISITL_PLAN_UNFUSED]))
        snprintf(words, size, "a single track is %.0f um deep", 1e6 * r[ISITL_DEPTH]);
    else
        snprintf(words, size,
                 "in the hatch the pool is %.0f um wide and %.0f deep, and leaves %.1f%% unfused",
                 1e6 * r[ISITL_PLAN_HATCH_WIDTH], 1e6 * r[ISITL_PLAN_HATCH_DEPTH],
                 100 * r[ISITL_PLAN_UNFUSED]);
}

static void explain_keyhole(const app *a, const double *r, char *words, size_t size)
{
    if (isnan(r[ISITL_PLAN_POROUS_SPEED]))
        snprintf(words, size, "the width is %.2f times the depth, and the limit is %.3g",
                 r[ISITL_WIDTH] / r[ISITL_DEPTH],
                 isitl_planner_get(a->planner, ISITL_KEYHOLE_LIMIT));
    else if (r[ISITL_PLAN_POROUS_SPEED] == 0)
        snprintf(words, size, "there is no keyhole");
    else
        snprintf(words, size, "such a keyhole leaves pores below %.0f mm/s",
                 1e3 * r[ISITL_PLAN_POROUS_SPEED]);
    if (r[ISITL_PLAN_EXCESS_ENERGY] > 0)
        snprintf(strchr(words, 0), size - strlen(words),
                 "; the energy density is %.0f%% of the limit", 100 * r[ISITL_PLAN_EXCESS_ENERGY]);
}

static void explain(const app *a, const double *r, int defect, char *words, size_t size)
{
    if (!(fmax(r[ISITL_DEPTH], r[ISITL_PLAN_HATCH_DEPTH]) > 0))
        snprintf(words, size, "the substrate does not melt");
    else if (defect == ISITL_LACK_OF_FUSION)
        explain_fusion(r, words, size);
    else if (defect == ISITL_KEYHOLING && !(r[ISITL_DEPTH] > 0))
        snprintf(words, size, "there is no keyhole");
    else if (defect == ISITL_KEYHOLING)
        explain_keyhole(a, r, words, size);
    else
        snprintf(words, size,
                 "the pool is %.1f times as long as it is thick, and the limit is %.3g",
                 r[ISITL_PLAN_SLENDERNESS], isitl_planner_get(a->planner, ISITL_BALLING_LIMIT));
}

static json_t *describe(const app *a, const verdict *v)
{
    json_t *all = json_object(), *reasons = json_object(), *change = json_object();
    char words[200];
    for (int result = 0; result < ALL_RESULTS; result++) {
        name_result(result, words, sizeof words);
        put(all, words, result_value(result, v->results[result]));
    }
    for (int defect = 0; defect < ISITL_MARGINAL; defect++) {
        explain(a, v->results, defect, words, sizeof words);
        put(reasons, regime_names[defect], text(words));
    }
    for (int i = 0; i < CHANGES; i++)
        if (!isnan(v->changed[i]))
            put(change, changes[i].name, number(v->changed[i]));
    put(all, "reasons", reasons);
    put(all, "change", change);
    return all;
}

/* As options. Returns whether there is one. */
static bool word_change(const verdict *v, char *words, size_t size)
{
    words[0] = 0;
    for (int i = 0; i < CHANGES; i++)
        if (!isnan(v->changed[i]))
            snprintf(strchr(words, 0), size - strlen(words), "%s--%s %.4g%s", *words ? " " : "",
                     changes[i].name, changes[i].factor * v->changed[i], changes[i].unit);
    return *words;
}

static void print_verdict(const app *a, const verdict *v)
{
    const double *r = v->results;
    char words[200];
    printf("verdict: %s\n", regime_names[(int)r[ISITL_PLAN_REGIME]]);
    for (int defect = 0; defect < ISITL_MARGINAL; defect++) {
        const double risk = r[ISITL_PLAN_RISKS + defect];
        explain(a, r, defect, words, sizeof words);
        if (isnan(risk))
            printf("  %-15s not judged  %s\n", regime_names[defect], words);
        else
            printf("  %-15s%3.0f%% likely  %s\n", regime_names[defect], 100 * risk, words);
    }
    if (r[ISITL_DEPTH] > 0)
        printf("mode of melting: %s, which is no defect\n",
               r[ISITL_PLAN_KEYHOLE_MODE] > 0 ? "keyhole" : "conduction");
    if (isitl_model_outcome_count(a->model))
        printf("The risks allow for the model's %d outcomes; the limits above do not.\n",
               isitl_model_outcome_count(a->model));
    if (word_change(v, words, sizeof words))
        printf("nearest safe change: %s\n", words);
    else if (r[ISITL_PLAN_REGIME] != ISITL_SAFE && r[ISITL_PLAN_LAYER] > 0)
        puts("No near change is safe. 'isitl solve' searches further.");
}

static outcome check_one(app *a)
{
    const char *texts[ISITL_MAX_SETTINGS];
    const double layer = isitl_planner_get(a->planner, ISITL_LAYER);
    verdict v = {.part = {NAN, NAN}, .input_count = isitl_model_input_count(a->model)};
    TRY(option_settings(a, texts));
    for (int32_t i = 0; i < isitl_model_setting_count(a->model); i++) {
        const char *name = isitl_model_setting_name(a->model, i);
        double value = isitl_model_setting_default(a->model, i);
        const bool is_input = i < isitl_model_full_input_count(a->model);
        if (texts[i])
            TRY(parse_setting(a, i, texts[i], &value));
        else if (is_input && i == isitl_model_find_setting(a->model, "powder") && !isnan(layer))
            value = layer;
        if (isnan(value))
            return MISUSE(a, "%s is missing, and is an input of the model", name);
        if (is_input)
            v.inputs[i] = value;
        if (is_input && texts[i] && i >= v.input_count)
            v.input_count = i + 1;
    }
    TRY(judge(a, &v));
    note_assumptions(a, v.results[ISITL_PLAN_HATCH] > 0, v.results[ISITL_PLAN_LAYER] > 0,
                     v.input_count > isitl_model_input_count(a->model));
    if (v.results[ISITL_PLAN_EXTRAPOLATED] > 0)
        note("extrapolated: these settings lie outside the trained range");
    a->result = describe(a, &v);
    put_reference(a->result, a->model);
    if (!a->json)
        print_verdict(a, &v);
    return DONE;
}

/* `v` is NULL for a row that was refused. */
static outcome write_row(app *a, int64_t row, const verdict *v)
{
    char quoted[2 * sizeof a->error.message + 8];
    fprintf(a->stream, "%lld,%s,", (long long)row + 1,
            v ? regime_names[(int)v->results[ISITL_PLAN_REGIME]] : "");
    for (int defect = 0; defect < ISITL_MARGINAL; defect++)
        write_significant(a->stream, v ? v->results[ISITL_PLAN_RISKS + defect] : NAN, 4);
    write_significant(a->stream, v ? v->results[ISITL_PLAN_UNFUSED] : NAN, 3);
    fputs(!v ? "," : v->results[ISITL_PLAN_EXTRAPOLATED] > 0 ? "true," : "false,", a->stream);
    for (int i = 0; i < CHANGES; i++)
        write_significant(a->stream, v ? v->changed[i] : NAN, 4);
    isitl_table_format_text(v ? "" : a->error.message, quoted, sizeof quoted);
    fprintf(a->stream, "%s\n", quoted);
    return drain_text(a);
}

static outcome check_rows(app *a, const isitl_settings_table *table)
{
    const char *path = option_text(a, "output");
    const bool as_table = path || !a->json;
    int64_t refused = 0;
    bool has_hatch = true, has_layer = true;
    verdict v = {.input_count = isitl_settings_table_input_count(table)};
    TRY(a->json ? begin_json_list(a, nullptr) : DONE);
    TRY(as_table ? begin_text(a, path, ISITL_OUTPUT_RESULTS) : DONE);
    if (as_table)
        fputs(
            "row,regime,lack_of_fusion_risk,keyholing_risk,balling_risk,unfused_share,extrapolated,"
            "safe_power_W,safe_speed_m_per_s,safe_hatch_m,safe_layer_m,error\n",
            a->stream);
    for (int64_t row = 0; row < isitl_settings_table_row_count(table); row++) {
        const bool judged =
            !isitl_settings_table_row(table, row, v.inputs, v.input_count, &a->error) &&
            !isitl_settings_table_part(table, row, v.part, &a->error) && judge(a, &v) == DONE;
        if (!judged && !refused++)
            note("%s", a->error.message);
        has_hatch &= !judged || v.results[ISITL_PLAN_HATCH] > 0;
        has_layer &= !judged || v.results[ISITL_PLAN_LAYER] > 0;
        TRY(as_table ? write_row(a, row, judged ? &v : nullptr) : DONE);
        if (a->json)
            TRY(print_json_item(a, judged ? describe(a, &v)
                                          : json_pack("{so}", "error", text(a->error.message))));
    }
    if (a->json)
        end_json_list(a);
    if (refused && refused == isitl_settings_table_row_count(table))
        return FAIL(a, "no row can be judged");
    if (refused)
        note("%lld of the rows could not be judged, and each says why", (long long)refused);
    note_assumptions(a, has_hatch, has_layer, v.input_count > isitl_model_input_count(a->model));
    return as_table ? end_text(a) : DONE;
}

static outcome check(app *a)
{
    const char *path = option_text(a, "table");
    TRY(forbid_unless(a, path, "output", "--table"));
    TRY(check_output(a, "output", ISITL_OUTPUT_RESULTS));
    TRY(open_planner(a));
    if (!path)
        return check_one(a);
    given_settings given;
    isitl_settings_table *table;
    TRY(collect_given(a, &given));
    TRY(outcome_of(isitl_settings_table_load_parts(a->model, path, given.texts, given.count, &table,
                                                   &a->error)));
    const outcome result = check_rows(a, table);
    isitl_settings_table_destroy(table);
    return result;
}

const command check_command = {
    "check",
    "Judge a set of settings: each defect's risk, and the nearest safe change",
    "MODEL",
    1,
    (const option[]){{"power", "P", "the model's inputs"},
                     {"speed", "V", ""},
                     {"spot", "D", ""},
                     {"powder", "THICKNESS", "default: the layer's, or none"},
                     CRITERIA_OPTIONS,
                     {"table", "FILE.csv", "a set in each row; options give what it lacks"},
                     {"output", "FILE.csv", "for the table's verdicts; default: standard output"},
                     {0}},
    "isitl check IN718 --power 285 --speed 960mm/s --spot 80um --layer 40um --hatch 110um",
    check};
