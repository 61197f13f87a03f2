/* isitl schedule. */
#include "commands/scan/scan.h"

#include <strings.h>

static outcome choose_form(app *a, isitl_path_form *form)
{
    static const char *const names[] = {[ISITL_PATH_FORM_TABLE] = "csv",
                                        [ISITL_PATH_FORM_CLI] = "cli",
                                        [ISITL_PATH_FORM_THESIS] = "3dthesis",
                                        [ISITL_PATH_FORM_ADDITIVEFOAM] = "additivefoam"};
    const char *given = option_text(a, "format"), *file = option_text(a, "output");
    *form = given ? ISITL_PATH_FORM_BY_NAME : isitl_path_form_of(a->path, file);
    for (int i = ISITL_PATH_FORM_TABLE; given && i <= ISITL_PATH_FORM_ADDITIVEFOAM; i++)
        *form = strcasecmp(given, names[i]) ? *form : (isitl_path_form)i;
    if (*form != ISITL_PATH_FORM_BY_NAME)
        return DONE;
    return given ? MISUSE(a, "--format is csv, cli, 3dthesis or additivefoam, not '%s'", given)
                 : MISUSE(a,
                          "%s ends in neither .csv nor .cli: add --format 3dthesis or "
                          "--format additivefoam",
                          file);
}

static void show_schedule(app *a)
{
    static const char *const keys[] = {
        "vectors",         "pieces",       "lowest_power_W", "highest_power_W",
        "target_depth_m",  "mean_depth_m", "too_deep_share", "too_shallow_share",
        "scanning_time_s", "waits",        "added_time_s"};
    double t[sizeof keys / sizeof *keys];
    a->result = json_object();
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        t[i] = isitl_scan_schedule_summary(a->scan, (isitl_schedule_total)i);
        const bool counts = i <= ISITL_SCHEDULE_TOTAL_PIECES || i == ISITL_SCHEDULE_TOTAL_WAITS;
        put(a->result, keys[i], counts ? json_integer((json_int_t)t[i]) : number(t[i]));
    }
    if (a->json)
        return;
    printf("%-12s%.0f, in %.0f pieces\n", "vectors", t[ISITL_SCHEDULE_TOTAL_VECTORS],
           t[ISITL_SCHEDULE_TOTAL_PIECES]);
    if (isnan(t[ISITL_SCHEDULE_TOTAL_TARGET_DEPTH])) {
        puts("None is a track that melts, so their powers are unchanged.");
        return;
    }
    printf("%-12s%.0f to %.0f W\n", "power", t[ISITL_SCHEDULE_TOTAL_LOWEST_POWER],
           t[ISITL_SCHEDULE_TOTAL_HIGHEST_POWER]);
    printf("%-12s%.1f um, %s\n", "target", 1e6 * t[ISITL_SCHEDULE_TOTAL_TARGET_DEPTH],
           option_text(a, "depth") ? "as given" : "the depth of the nominal hatch");
    printf("%-12s%.1f um by the model; %.1f%% of the path is within 5%% of the target\n",
           "mean depth", 1e6 * t[ISITL_SCHEDULE_TOTAL_MEAN_DEPTH],
           100 * (1 - t[ISITL_SCHEDULE_TOTAL_TOO_DEEP] - t[ISITL_SCHEDULE_TOTAL_TOO_SHALLOW]));
    printf("%-12s%.0f, which add %.1f%% to %.4g s of scanning\n", "waits",
           t[ISITL_SCHEDULE_TOTAL_WAITS],
           100 * t[ISITL_SCHEDULE_TOTAL_ADDED_TIME] / t[ISITL_SCHEDULE_TOTAL_SCANNING_TIME],
           t[ISITL_SCHEDULE_TOTAL_SCANNING_TIME]);
}

static outcome schedule(app *a)
{
    int32_t layers[2];
    isitl_path_form form;
    TRY(require_output(a, "NEW_PATH", ISITL_OUTPUT_PATH));
    TRY(open_scan(a, layers));
    TRY(choose_form(a, &form));
    TRY(forbid_unless(a, form != ISITL_PATH_FORM_CLI, "extra-time",
                      "formats that hold delays, which CLI does not"));
    if (form == ISITL_PATH_FORM_CLI)
        CALL(isitl_scan_set(a->scan, ISITL_SCAN_OPTION_EXTRA_TIME, 0, &a->error));
    TRY(outcome_of(isitl_scan_schedule(a->scan, &a->scheduled, &a->error)));
    CALL(isitl_path_save(a->scheduled, option_text(a, "output"), form, &a->error));
    show_schedule(a);
    return DONE;
}

const command schedule_command = {
    "schedule",
    "Choose the powers that hold a scan path's pool at one depth",
    "MODEL PATH",
    2,
    (const option[]){
        {"output", "NEW_PATH", "a .csv or .cli file, or one in the format of --format"},
        {"format", "NAME", "csv, cli, 3dthesis or additivefoam; default: by the name, or PATH's"},
        {"depth", "D", "to hold; default: that of each vector's settings in a plain hatch"},
        {"min-power", "P", "default: 0.25 of the vector's own, within the model's range"},
        {"max-power", "P", "default: 1.25 of the vector's own, within the model's range"},
        {"max-change", "P", "in power from one piece to the next; default: any"},
        {"resolution", "P", "of which each power is a multiple; default: none"},
        {"piece", "LENGTH", "the shortest into which a vector is split; default 40um"},
        {"extra-time", "SHARE", "the most that waits add to a layer's time; default 10%"},
        SCAN_OPTIONS,
        {"step", "LENGTH", "as for scan; it does not change the schedule"},
        {}},
    "isitl schedule warm.h5 part.cli --power 200 --speed 1 --spot 80um -o scheduled.csv",
    schedule};
