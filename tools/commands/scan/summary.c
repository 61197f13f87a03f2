/* The summary of a scan. */
#include "commands/scan/scan.h"

static const char *const extreme_names[] = {"hottest", "deepest", "shallowest", "narrowest"};

static json_t *total(const app *a, isitl_scan_total which)
{
    return number(isitl_scan_summary(a->scan, which));
}

static json_t *count(const app *a, isitl_scan_total which)
{
    return json_integer((json_int_t)isitl_scan_summary(a->scan, which));
}

static json_t *describe_extreme(const app *a, isitl_extreme extreme)
{
    static const struct {
        const char *key;
        isitl_step_result result;
    } members[] = {{"layer", ISITL_STEP_RESULT_LAYER},
                   {"vector", ISITL_STEP_RESULT_VECTOR},
                   {"time_s", ISITL_STEP_RESULT_TIME},
                   {"x_m", ISITL_STEP_RESULT_X},
                   {"y_m", ISITL_STEP_RESULT_Y},
                   {"z_m", ISITL_STEP_RESULT_Z},
                   {"preheat_K", ISITL_STEP_RESULT_PREHEAT},
                   {"length_m", ISITL_STEP_RESULT_LENGTH},
                   {"width_m", ISITL_STEP_RESULT_WIDTH},
                   {"depth_m", ISITL_STEP_RESULT_DEPTH}};
    if (isnan(isitl_scan_extreme(a->scan, extreme, ISITL_STEP_RESULT_TIME)))
        return json_null();
    json_t *place = json_object();
    for (size_t i = 0; i < sizeof members / sizeof *members; i++) {
        const double value = isitl_scan_extreme(a->scan, extreme, members[i].result);
        put(place, members[i].key,
            members[i].result <= ISITL_STEP_RESULT_VECTOR ? json_integer((json_int_t)value)
                                                          : number(value));
    }
    return place;
}

static void describe(app *a, int32_t mapped)
{
    json_t *result = a->result = json_pack("{ss}", "physics", a->model ? "model" : "conduction");
    put(result, "steps", count(a, ISITL_SCAN_TOTAL_STEPS));
    put(result, "duration_s", total(a, ISITL_SCAN_TOTAL_DURATION));
    put(result, "mean_width_m", total(a, ISITL_SCAN_TOTAL_MEAN_WIDTH));
    put(result, "mean_depth_m", total(a, ISITL_SCAN_TOTAL_MEAN_DEPTH));
    put(result, "depth_deviation_m", total(a, ISITL_SCAN_TOTAL_DEPTH_DEVIATION));
    put(result, "molten_steps", count(a, ISITL_SCAN_TOTAL_MOLTEN_STEPS));
    put(result, "capped_steps", count(a, ISITL_SCAN_TOTAL_CAPPED_STEPS));
    put(result, "extrapolated_steps", count(a, ISITL_SCAN_TOTAL_EXTRAPOLATED_STEPS));
    for (int i = 0; i <= ISITL_EXTREME_NARROWEST; i++)
        put(result, extreme_names[i], describe_extreme(a, i));
    if (mapped < 0)
        return;
    json_t *fusion = json_pack("{si}", "layer", mapped);
    put(fusion, "hatched_area_m2", total(a, ISITL_SCAN_TOTAL_HATCHED_AREA));
    put(fusion, "unmelted_area_m2", total(a, ISITL_SCAN_TOTAL_UNMELTED_AREA));
    put(fusion, "unfused_volume_m3", total(a, ISITL_SCAN_TOTAL_UNFUSED_VOLUME));
    put(fusion, "unfused_share", total(a, ISITL_SCAN_TOTAL_UNFUSED_SHARE));
    put(fusion, "worst_x_m", total(a, ISITL_SCAN_TOTAL_UNFUSED_X));
    put(fusion, "worst_y_m", total(a, ISITL_SCAN_TOTAL_UNFUSED_Y));
    put(result, "fusion", fusion);
}

static void print_extremes(const isitl_scan *scan)
{
    printf("\n%-12s%7s%9s%10s%10s%13s%12s%12s\n", "", "layer", "vector", "x (mm)", "y (mm)",
           "preheat (K)", "width (um)", "depth (um)");
    for (int i = 0; i <= ISITL_EXTREME_NARROWEST; i++) {
        double at[ISITL_STEP_RESULT_DEPTH + 1];
        for (int k = 0; k <= ISITL_STEP_RESULT_DEPTH; k++)
            at[k] = isitl_scan_extreme(scan, i, k);
        if (!isnan(at[ISITL_STEP_RESULT_TIME]))
            printf("%-12s%7.0f%9.0f%10.3f%10.3f%13.0f%12.1f%12.1f\n", extreme_names[i],
                   at[ISITL_STEP_RESULT_LAYER], at[ISITL_STEP_RESULT_VECTOR],
                   1e3 * at[ISITL_STEP_RESULT_X], 1e3 * at[ISITL_STEP_RESULT_Y],
                   at[ISITL_STEP_RESULT_PREHEAT], 1e6 * at[ISITL_STEP_RESULT_WIDTH],
                   1e6 * at[ISITL_STEP_RESULT_DEPTH]);
    }
}

static void print_fusion(const double *totals, int32_t layer)
{
    const double area = totals[ISITL_SCAN_TOTAL_HATCHED_AREA];
    printf("\nlayer %-6d%.4g mm^2 hatched, of which %.3g%% is not melted\n", layer, 1e6 * area,
           100 * totals[ISITL_SCAN_TOTAL_UNMELTED_AREA] / area);
    if (isnan(totals[ISITL_SCAN_TOTAL_UNFUSED_VOLUME]))
        printf("%-12snot known without the layer's thickness (--layer)\n", "unfused");
    else
        printf("%-12s%.3g mm^3, or %.3g%% of the layer\n", "unfused",
               1e9 * totals[ISITL_SCAN_TOTAL_UNFUSED_VOLUME],
               100 * totals[ISITL_SCAN_TOTAL_UNFUSED_SHARE]);
    if (!isnan(totals[ISITL_SCAN_TOTAL_UNFUSED_X]))
        printf("%-12sat x = %.3f mm, y = %.3f mm\n", "least fused",
               1e3 * totals[ISITL_SCAN_TOTAL_UNFUSED_X], 1e3 * totals[ISITL_SCAN_TOTAL_UNFUSED_Y]);
}

void show_scan(app *a, int32_t mapped)
{
    describe(a, mapped);
    if (a->json)
        return;
    double totals[ISITL_SCAN_TOTAL_DEPTH_DEVIATION + 1];
    for (int i = 0; i <= ISITL_SCAN_TOTAL_DEPTH_DEVIATION; i++)
        totals[i] = isitl_scan_summary(a->scan, i);
    printf("%-12s%.0f in %.6g s, by %s\n", "pools", totals[ISITL_SCAN_TOTAL_STEPS],
           totals[ISITL_SCAN_TOTAL_DURATION],
           a->model ? "the model at the local preheat" : "linear conduction");
    printf("%-12s%.1f um wide and %.1f um deep\n", "mean",
           1e6 * totals[ISITL_SCAN_TOTAL_MEAN_WIDTH], 1e6 * totals[ISITL_SCAN_TOTAL_MEAN_DEPTH]);
    if (!isnan(totals[ISITL_SCAN_TOTAL_DEPTH_DEVIATION]))
        printf("%-12s%.2f um in depth, away from the ends of strokes\n", "deviation",
               1e6 * totals[ISITL_SCAN_TOTAL_DEPTH_DEVIATION]);
    if (totals[ISITL_SCAN_TOTAL_MOLTEN_STEPS] > 0)
        printf("%-12sat %.0f steps the beam arrives on metal that has not yet frozen\n", "molten",
               totals[ISITL_SCAN_TOTAL_MOLTEN_STEPS]);
    print_extremes(a->scan);
    if (mapped >= 0)
        print_fusion(totals, mapped);
}
