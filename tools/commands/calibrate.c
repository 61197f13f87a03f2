/* isitl calibrate. */
#include "commands/plan.h"
#include "plots.h"
#include "settings.h"

json_t *describe_calibration(const isitl_model *model)
{
    static const char *const keys[] = {"tracks", "error_before", "error_after", "coverage"};
    if (!*isitl_model_calibration_origin(model))
        return json_null();
    json_t *all = json_pack("{so}", "origin", text(isitl_model_calibration_origin(model)));
    if (isitl_model_outcome_count(model))
        put(all, "outcomes", json_integer(isitl_model_outcome_count(model)));
    for (int size = 0; size < ISITL_TRACK_SIZES; size++) {
        const json_int_t tracks =
            (json_int_t)isitl_model_calibration(model, size, ISITL_CALIBRATION_TRACKS);
        if (!tracks)
            continue;
        json_t *figures = json_pack("{sI}", keys[0], tracks);
        for (int figure = 1; figure < ISITL_CALIBRATION_FIGURES; figure++)
            put(figures, keys[figure], number(isitl_model_calibration(model, size, figure)));
        put(figures, "inherited", json_boolean(isitl_model_calibration_inherited(model, size)));
        put(all, size_names[size], figures);
    }
    return all;
}

void print_calibration(const isitl_model *model)
{
    if (!*isitl_model_calibration_origin(model))
        return;
    printf("%-12s%s\n\n%-14s%7s%14s%22s%21s\n", "calibrated", isitl_model_calibration_origin(model),
           "", "tracks", "error before", "leave-one-out after", "in the 90% interval");
    bool inherited = false;
    for (int size = 0; size < ISITL_TRACK_SIZES; size++) {
        inherited |= isitl_model_calibration_inherited(model, size);
        const double tracks = isitl_model_calibration(model, size, ISITL_CALIBRATION_TRACKS);
        if (tracks > 0)
            printf("%-14s%7.0f%13.1f%%%21.1f%%%20.0f%%%s\n", size_names[size], tracks,
                   100 * isitl_model_calibration(model, size, ISITL_CALIBRATION_BEFORE),
                   100 * isitl_model_calibration(model, size, ISITL_CALIBRATION_AFTER),
                   100 * isitl_model_calibration(model, size, ISITL_CALIBRATION_COVERAGE),
                   isitl_model_calibration_inherited(model, size) ? "  inherited" : "");
    }
    puts(isitl_model_reference(model) == ISITL_REFERENCE_NEW_LABORATORY
             ? "Errors are medians against the measurements of all alloys, with each laboratory "
               "left out."
             : "Errors are medians against the measurements.");
    if (isitl_model_outcome_count(model))
        printf("Its %d outcomes move the limits of check, map and solve.\n",
               isitl_model_outcome_count(model));
    if (inherited)
        puts("Inherited figures are from an earlier calibration: the last had nothing new there.");
}

static outcome calibrate(app *a)
{
    const char *origin = option_text(a, "origin");
    TRY(require_output(a, "NEW.h5", ISITL_OUTPUT_MODEL));
    TRY(load_model(a, false, &a->parent));
    CALL(isitl_tracks_create(a->parent, &a->tracks, &a->error));
    given_settings given;
    TRY(collect_given(a, &given));
    TRY(outcome_of(isitl_tracks_add_table_with(a->tracks, a->operands[1], given.texts, given.count,
                                               &a->error)));
    TRY(forbid_unless(a, isitl_tracks_count(a->tracks), "plot", "measured sizes"));
    double (*comparison)[ISITL_TRACK_SIZES][3] =
        own(a, isitl_tracks_count(a->tracks) + 1, sizeof *comparison);
    TRY(comparison ? DONE : FAILED);
    CALL(isitl_tracks_calibrate(a->tracks, origin ? origin : base_name(a->operands[1]),
                                comparison[0][0], &a->model, &a->error));
    CALL(isitl_model_save(a->model, option_text(a, "output"), &a->error));
    TRY(plot_calibration(a, comparison[0][0]));
    a->result = describe_calibration(a->model);
    put(a->result, "tracks", json_integer(isitl_tracks_count(a->tracks)));
    if (!a->json)
        print_calibration(a->model);
    return DONE;
}

const command calibrate_command = {
    "calibrate",
    "Fit a model to measured tracks, or to how parts came out",
    "MODEL TRACKS.csv -o NEW.h5",
    2,
    (const option[]){
        {"output", "NEW.h5", "the model to write"},
        {"origin", "WORDS", "about the tracks, for the model to carry; default: the file's name"},
        {"plot", "FILE.png", "measured against predicted; also .svg or .pdf"},
        {"alloy", "NAME", "the rows to use, by their column of alloys; default: the model's alloy"},
        {"layer", "THICKNESS", "for outcomes in a table that has no column for it"},
        {"hatch", "SPACING", "the same"},
        GIVEN_OPTIONS,
        {0}},
    "isitl calibrate 316L tracks.csv -o mine.h5",
    calibrate};
