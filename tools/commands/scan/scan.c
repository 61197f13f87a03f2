/* isitl scan. */
#include "commands/scan/scan.h"
#include "plots.h"

static outcome check_files(app *a)
{
    const char *table = option_text(a, "output"), *exaca = option_text(a, "exaca");
    if (table && (ends_with(table, ".vti") || ends_with(table, ".png")))
        return MISUSE(a, "-o takes FILE.csv for the pools; --maps and --plot are for a layer");
    for (const char *const *name = (const char *[]){"maps", "build-maps", nullptr}; *name; name++) {
        if (option_text(a, *name) && !ends_with(option_text(a, *name), ".vti"))
            return MISUSE(a, "--%s takes FILE.vti", *name);
        TRY(check_output(a, *name, ISITL_OUTPUT_LAYER_MAPS));
    }
    TRY(forbid_unless(a, exaca && !ends_with(exaca, ".catemp"), "gradients", "--exaca FILE.csv"));
    TRY(check_output(a, "output", ISITL_OUTPUT_RESULTS));
    TRY(check_output(a, "report", ISITL_OUTPUT_RESULTS));
    TRY(check_output(a, "checkpoint", ISITL_OUTPUT_CHECKPOINT));
    return check_output(a, "exaca", ISITL_OUTPUT_SOLIDIFICATION);
}

static outcome save_reports(app *a)
{
    const char *maps = option_text(a, "maps"), *report = option_text(a, "report"),
               *build_maps = option_text(a, "build-maps");
    if (maps)
        CALL(isitl_scan_save_maps(a->scan, maps, &a->error));
    if (report)
        CALL(isitl_scan_save_layers(a->scan, report, &a->error));
    if (build_maps)
        CALL(isitl_scan_save_build_maps(a->scan, build_maps, &a->error));
    return DONE;
}

static outcome scan(app *a)
{
    const char *table = option_text(a, "output"), *exaca = option_text(a, "exaca");
    int32_t layers[2];
    TRY(check_files(a));
    TRY(open_scan(a, layers));
    TRY(forbid_unless(a, is_build(a->path), "build-maps", "a part of several layers"));
    const bool several = layers[0] < layers[1];
    const bool is_mapped = option_text(a, "maps") || (option_text(a, "plot") && !several);
    TRY(forbid_unless(a, exaca || is_mapped, "cell",
                      "--exaca, --maps and the --plot of one layer"));
    if (is_mapped)
        CALL(isitl_scan_set(a->scan, ISITL_SCAN_OPTION_MAP_LAYER, layers[1], &a->error));
    CALL(isitl_scan_set_checkpoint(a->scan, option_text(a, "checkpoint"), &a->error));
    if (exaca)
        TRY(outcome_of(isitl_scan_save_solidification(
            a->scan, exaca, option_text(a, "gradients") != nullptr, &a->error)));
    TRY(outcome_of(table ? isitl_scan_save(a->scan, table, &a->error)
                         : isitl_scan_run(a->scan, nullptr, 0, nullptr, nullptr, &a->error)));
    TRY(save_reports(a));
    TRY(several ? plot_build(a) : plot_layer(a, layers[1]));
    show_scan(a, is_mapped ? layers[1] : -1);
    return several ? show_build(a) : DONE;
}

const command scan_command = {
    "scan",
    "Give every pool along a scan path, with the heat that accumulates",
    "MODEL PATH",
    2,
    (const option[]){
        {"physics", "NAME", "model (default), or conduction, for which MODEL is a material"},
        SCAN_OPTIONS,
        {"step", "LENGTH", "between pools; default 50um"},
        {"output", "FILE.csv", "a row for each step"},
        {"maps", "FILE.vti", "the last layer's melt depth, meltings, preheat and unfused share"},
        {"report", "FILE.csv", "a row for each layer: its temperature, depths and risks"},
        {"build-maps", "FILE.vti", "the highest preheat and the range of depths, through the part"},
        {"plot", "FILE.png", "a picture of the build, or of one layer's maps; also .svg or .pdf"},
        {"checkpoint", "FILE", "in which the scan keeps its state, and from which it resumes"},
        {"exaca", "FILE", "each melting of each node, as .csv or .catemp"},
        {"gradients", nullptr, "add G and R to that table"},
        {"cell", "SIZE", "of those nodes and of the maps; default 10um"},
        {}},
    "isitl scan 316L rectangle:2mm,1mm --hatch 100um --physics conduction --power 200 --speed 1 "
    "--spot 80um --absorptivity 0.4 -o pools.csv --plot layer.png",
    scan};
