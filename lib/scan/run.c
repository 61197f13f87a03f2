/* Stepping along a path, and summing up what is found. */
#include "scan/rows.h"
#include "scan/sections.h"
#include "scan/timeline.h"

static constexpr double most_steps = 2e9;

typedef struct {
    isitl_scan *scan;
    itl_timeline timeline;
    itl_sections *sections; /* or NULL with a model */
    itl_rows rows;
    double planned_steps;
} run;

static void add_to_summary(isitl_scan *scan, const double *results, bool is_steady)
{
    static const struct {
        isitl_step_result result;
        double sign;
    } extremes[] = {[ISITL_EXTREME_HOTTEST] = {ISITL_STEP_RESULT_PREHEAT, 1},
                    [ISITL_EXTREME_DEEPEST] = {ISITL_STEP_RESULT_DEPTH, 1},
                    [ISITL_EXTREME_SHALLOWEST] = {ISITL_STEP_RESULT_DEPTH, -1},
                    [ISITL_EXTREME_NARROWEST] = {ISITL_STEP_RESULT_WIDTH, -1}};
    for (int i = 0; i < ITL_EXTREMES; i++) {
        const double sign = extremes[i].sign, record = scan->extremes[i][extremes[i].result];
        if ((sign > 0 || is_steady) && !(sign * results[extremes[i].result] <= sign * record))
            memcpy(scan->extremes[i], results, sizeof scan->extremes[i]);
    }
    const int32_t flags = (int32_t)results[ISITL_STEP_RESULT_FLAGS];
    double *totals = scan->totals;
    totals[ISITL_SCAN_TOTAL_STEPS]++;
    totals[ISITL_SCAN_TOTAL_MEAN_WIDTH] += results[ISITL_STEP_RESULT_WIDTH];
    totals[ISITL_SCAN_TOTAL_MEAN_DEPTH] += results[ISITL_STEP_RESULT_DEPTH];
    totals[ISITL_SCAN_TOTAL_MOLTEN_STEPS] += (flags & ISITL_STEP_FLAG_MOLTEN) != 0;
    totals[ISITL_SCAN_TOTAL_CAPPED_STEPS] += (flags & ISITL_STEP_FLAG_CAPPED) != 0;
    totals[ISITL_SCAN_TOTAL_EXTRAPOLATED_STEPS] += (flags & ISITL_STEP_FLAG_EXTRAPOLATED) != 0;
}

static isitl_status step_along(run *r, const itl_pass *pass, size_t layer, size_t index,
                               isitl_error *error)
{
    isitl_scan *scan = r->scan;
    const double margin = 2 * pass->vector.spot;
    const bool continues =
        index + 1 < r->timeline.end &&
        itl_segments_join(&pass->segment, itl_timeline_segment(&r->timeline, index + 1));
    const int64_t count = itl_step_count(scan, pass->length);
    for (int64_t i = 0; i < count; i++) {
        double span[2];
        const double distance = itl_step_place(scan, pass->length, i, span);
        const double done = scan->totals[ISITL_SCAN_TOTAL_STEPS];
        if ((int64_t)done % 4096 == 0)
            ITL_TRY(itl_progress(scan->arena.context, "scanning", done / r->planned_steps, error));
        double results[ITL_STEP_RESULTS];
        ITL_TRY(itl_stepper_step(&scan->stepper, pass, distance, results, error));
        if (r->sections)
            ITL_TRY(itl_sections_measure(r->sections, pass, results, error));
        results[ISITL_STEP_RESULT_LAYER] = (double)layer;
        results[ISITL_STEP_RESULT_VECTOR] = (double)index;
        add_to_summary(scan, results,
                       pass->stroke.length + distance >= margin &&
                           (continues || pass->length - distance >= margin));
        if ((double)layer == scan->options[ISITL_SCAN_OPTION_MAP_LAYER])
            itl_fusion_sweep(&scan->fusion, pass, results, span);
        ITL_TRY(itl_rows_put(&r->rows, results, error));
    }
    return ISITL_OK;
}

static isitl_status scan_layer(run *r, size_t layer, isitl_error *error)
{
    isitl_scan *scan = r->scan;
    const size_t end = itl_layer_end(scan->path, layer);
    for (size_t i = scan->path->layers[layer].first; i < end; i++) {
        itl_pass pass;
        ITL_TRY(itl_timeline_pass(&r->timeline, layer, i, &pass, error));
        if (r->sections) {
            itl_heat_history_add(&r->sections->history, &pass.segment);
            r->sections->later = itl_timeline_segment(&r->timeline, i + 1);
            r->sections->later_count = end - i - 1;
        }
        if (pass.segment.power > 0)
            ITL_TRY(step_along(r, &pass, layer, i, error));
        itl_stepper_commit(&scan->stepper, &pass);
    }
    if ((double)layer != scan->options[ISITL_SCAN_OPTION_MAP_LAYER])
        return ISITL_OK;
    const int32_t place = scan->stepper.places[ITL_SETTING_POWDER];
    itl_fusion_finish(&scan->fusion, itl_layer_thickness(scan, layer),
                      place < 0 ? 0 : scan->stepper.inputs[place], scan->totals);
    return ISITL_OK;
}

static isitl_status begin_sections(run *r, itl_arena *arena, isitl_error *error)
{
    const isitl_stepper *stepper = &r->scan->stepper;
    ITL_NEW(r->sections, 1, arena, error);
    ITL_TRY(itl_heat_history_init(&r->sections->history, ITL_SCAN_PUFFS, arena, error));
    itl_heat_history_clear(&r->sections->history, itl_stepper_medium(stepper));
    r->sections->melting_rise = stepper->solidus - stepper->options[ISITL_STEPPER_OPTION_PREHEAT];
    return itl_terms_init(&r->sections->terms, ITL_SCAN_PUFFS, ITL_SCAN_NODES, arena, error);
}

static isitl_status begin_map(const run *r, isitl_error *error)
{
    isitl_scan *scan = r->scan;
    const size_t layer = (size_t)scan->options[ISITL_SCAN_OPTION_MAP_LAYER];
    const size_t first = scan->path->layers[layer].first, end = itl_layer_end(scan->path, layer);
    if (layer < r->timeline.first_layer || layer >= r->timeline.end_layer || first == end)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "layer %zu cannot be mapped, since none of it is scanned", layer);
    scan->fusion = (itl_layer_maps){.arena = itl_arena_on(scan->arena.context),
                                    .cell = scan->options[ISITL_SCAN_OPTION_CELL],
                                    .z = scan->path->layers[layer].z};
    return itl_fusion_begin(&scan->fusion, itl_timeline_segment(&r->timeline, first), end - first,
                            error);
}

static isitl_status begin(run *r, itl_arena *arena, isitl_error *error)
{
    isitl_scan *scan = r->scan;
    ITL_TRY(itl_rows_begin(&r->rows, ITL_STEP_RESULTS, arena, error));
    ITL_TRY(itl_timeline_build(scan, &r->timeline, arena, error));
    for (size_t i = r->timeline.first; i < r->timeline.end; i++)
        r->planned_steps +=
            (double)itl_step_count(scan, itl_vector_length(&scan->path->vectors[i]));
    if (r->planned_steps > most_steps)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the scan would take %.3g steps, and the limit is %g: lengthen the step, "
                        "or choose fewer layers",
                        r->planned_steps, most_steps);
    for (int i = 0; i < ITL_SCAN_TOTALS; i++)
        scan->totals[i] = i < ISITL_SCAN_TOTAL_HATCHED_AREA ? 0 : NAN;
    for (int i = 0; i < ITL_EXTREMES; i++)
        for (int k = 0; k < ITL_STEP_RESULTS; k++)
            scan->extremes[i][k] = NAN;
    if (!isnan(scan->options[ISITL_SCAN_OPTION_MAP_LAYER]))
        ITL_TRY(begin_map(r, error));
    return scan->stepper.model ? ISITL_OK : begin_sections(r, arena, error);
}

static isitl_status scan_path(run *r, itl_arena *arena, isitl_error *error)
{
    isitl_scan *scan = r->scan;
    ITL_TRY(begin(r, arena, error));
    for (size_t layer = r->timeline.first_layer; layer < r->timeline.end_layer; layer++)
        ITL_TRY(scan_layer(r, layer, error));
    ITL_TRY(itl_rows_flush(&r->rows, error));
    ITL_TRY(itl_progress(scan->arena.context, "scanning", 1, error));
    scan->totals[ISITL_SCAN_TOTAL_DURATION] = r->timeline.duration;
    scan->totals[ISITL_SCAN_TOTAL_MEAN_WIDTH] /= scan->totals[ISITL_SCAN_TOTAL_STEPS];
    scan->totals[ISITL_SCAN_TOTAL_MEAN_DEPTH] /= scan->totals[ISITL_SCAN_TOTAL_STEPS];
    scan->has_run = true;
    itl_note_doubts(scan, scan->totals[ISITL_SCAN_TOTAL_STEPS],
                    scan->totals[ISITL_SCAN_TOTAL_CAPPED_STEPS],
                    scan->totals[ISITL_SCAN_TOTAL_EXTRAPOLATED_STEPS]);
    return ISITL_OK;
}

isitl_status isitl_scan_run(isitl_scan *scan, const int32_t *wanted, int32_t wanted_count,
                            isitl_rows_fn take, void *user, isitl_error *error)
{
    ITL_REQUIRE(scan, error);
    scan->has_run = false;
    itl_fusion_free(&scan->fusion);
    itl_arena arena = itl_arena_on(scan->arena.context);
    run r = {scan, .rows = {wanted, wanted_count, take, user}};
    return itl_arena_end(&arena, scan_path(&r, &arena, error));
}
