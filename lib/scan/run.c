/* Stepping along a path, and summing up what is found. */
#include "scan/run.h"

#include "scan/checkpoint.h"
#include "scan/walk.h"

static constexpr double steps_between_checkpoints = 1e6;

typedef struct {
    isitl_scan *scan;
    itl_timeline timeline;
    itl_part *part;
    itl_result_rows rows;
    bool on_any_thread;
    double mapped_powder; /* the thickness that the mapped layer's pools had */
} run;

static isitl_status begin_layer(void *user, size_t layer, double temperature,
                                [[maybe_unused]] isitl_error *error)
{
    const run *r = user;
    const isitl_path *path = r->scan->path;
    itl_layer_summary *summary = &r->scan->layers[layer];
    *summary = (itl_layer_summary){.z = path->layers[layer].z,
                                   .thickness = itl_layer_thickness(r->scan, layer),
                                   .hatch = r->timeline.hatches[layer],
                                   .start = r->timeline.segments[path->layers[layer].first].start,
                                   .end = r->timeline.segments[itl_layer_end(path, layer) - 1].end,
                                   .temperature = temperature};
    itl_summary_clear(&summary->steps);
    return ISITL_OK;
}

static isitl_status take_step(void *user, const itl_step *step, isitl_error *error)
{
    run *r = user;
    isitl_scan *scan = r->scan;
    const bool is_steady = itl_step_is_steady(step->pass, step->distance);
    itl_summary_add(&scan->layers[step->layer].steps, &scan->stepper, step->pass, step->results,
                    is_steady);
    itl_build_maps_add(&scan->build_maps, step->results, is_steady);
    if ((double)step->layer == scan->options[ISITL_SCAN_OPTION_MAP_LAYER]) {
        const int32_t place = scan->stepper.places[ITL_SETTING_POWDER];
        r->mapped_powder = place < 0 ? 0 : step->pass->inputs[place];
        itl_fusion_sweep(&scan->fusion, step->pass, step->results, step->span);
    }
    return r->rows.take ? itl_result_rows_put(&r->rows, step->results, error) : ISITL_OK;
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
    return itl_fusion_begin(&scan->fusion, r->timeline.segments + first, end - first,
                            r->timeline.hatches[layer], error);
}

static isitl_status begin(run *r, itl_arena *arena, isitl_error *error)
{
    isitl_scan *scan = r->scan;
    ITL_TRY(itl_result_rows_begin(&r->rows, ITL_STEP_RESULTS, arena, error));
    ITL_TRY(itl_timeline_build(scan, &r->timeline, arena, error));
    ITL_TRY(itl_part_create(&r->timeline, arena, &r->part, error));
    scan->layer_count = scan->path->layer_count;
    ITL_NEW(scan->layers, scan->layer_count, &scan->results, error);
    const double two_spots = 8 * sqrt(r->timeline.segments->variance);
    ITL_TRY(itl_build_maps_init(&scan->build_maps, scan->path,
                                fmax(two_spots, scan->options[ISITL_SCAN_OPTION_STEP]),
                                &scan->results, error));
    return isnan(scan->options[ISITL_SCAN_OPTION_MAP_LAYER]) ? ISITL_OK : begin_map(r, error);
}

/* The first layer whose steps are wanted for more than the report, which a checkpoint holds. */
static size_t first_needed_layer(const run *r)
{
    const double mapped = r->scan->options[ISITL_SCAN_OPTION_MAP_LAYER];
    return r->rows.take     ? r->timeline.first_layer
           : !isnan(mapped) ? (size_t)mapped
                            : r->timeline.end_layer;
}

static size_t next_checkpoint(const run *r, size_t layer)
{
    const isitl_path *path = r->scan->path;
    if (!r->scan->checkpoint)
        return r->timeline.end_layer;
    for (double steps = 0; layer < r->timeline.end_layer && steps < steps_between_checkpoints;
         layer++)
        steps += itl_count_steps(r->scan, path->layers[layer].first, itl_layer_end(path, layer));
    return layer;
}

static isitl_status walk_path(run *r, itl_arena *arena, isitl_error *error)
{
    const itl_visitor visitor = {r, begin_layer, take_step, r->on_any_thread, "scanning"};
    itl_checkpoint checkpoint = {&r->timeline, r->part};
    itl_walk *walk;
    size_t layer = 0;
    ITL_TRY(itl_walk_create(&r->timeline, r->part, &visitor, arena, &walk, error));
    if (r->scan->checkpoint)
        ITL_TRY(itl_checkpoint_resume(&checkpoint, first_needed_layer(r), &layer, error));
    while (layer < r->timeline.end_layer) {
        const size_t end = next_checkpoint(r, layer);
        ITL_TRY(itl_walk_layers(walk, layer, end, error));
        if (r->scan->checkpoint)
            ITL_TRY(itl_checkpoint_save(&checkpoint, end, error));
        layer = end;
    }
    return itl_result_rows_flush(&r->rows, error);
}

static void sum_up(const run *r)
{
    isitl_scan *scan = r->scan;
    const itl_timeline *t = &r->timeline;
    itl_summary *all = &scan->summary;
    double *totals = scan->totals, start = t->first ? INFINITY : 0;
    itl_summary_clear(all);
    for (const itl_layer_summary *l = scan->layers; l < scan->layers + t->end_layer; l++)
        if (l->steps.sums[ITL_SUM_STEPS] > 0) {
            itl_summary_merge(all, &l->steps);
            start = fmin(start, l->start);
        }
    for (int i = 0; i < ITL_SCAN_TOTALS; i++)
        totals[i] = NAN;
    totals[ISITL_SCAN_TOTAL_STEPS] = all->sums[ITL_SUM_STEPS];
    totals[ISITL_SCAN_TOTAL_DURATION] =
        t->segments[t->end - 1].end - start +
        (t->end == scan->path->vector_count ? scan->path->final_delay : 0);
    totals[ISITL_SCAN_TOTAL_MEAN_WIDTH] = itl_summary_mean(all, ITL_SUM_WIDTH);
    totals[ISITL_SCAN_TOTAL_MEAN_DEPTH] = itl_summary_mean(all, ITL_SUM_DEPTH);
    totals[ISITL_SCAN_TOTAL_DEPTH_DEVIATION] = itl_depth_deviation(all);
    totals[ISITL_SCAN_TOTAL_MOLTEN_STEPS] = all->sums[ITL_SUM_MOLTEN];
    totals[ISITL_SCAN_TOTAL_CAPPED_STEPS] = all->sums[ITL_SUM_CAPPED];
    totals[ISITL_SCAN_TOTAL_EXTRAPOLATED_STEPS] = all->sums[ITL_SUM_EXTRAPOLATED];
    totals[ISITL_SCAN_TOTAL_PART_CELL] = r->part ? r->part->grid.cell : NAN;
    totals[ISITL_SCAN_TOTAL_ABSORBED_ENERGY] = 0;
    for (const itl_segment *s = t->segments; s < t->segments + t->end; s++)
        totals[ISITL_SCAN_TOTAL_ABSORBED_ENERGY] += s->power * (s->end - s->start);
    itl_part_energy(r->part, &scan->stepper.history, &totals[ISITL_SCAN_TOTAL_STORED_ENERGY],
                    &totals[ISITL_SCAN_TOTAL_LOST_ENERGY]);
}

static isitl_status scan_path(run *r, itl_arena *arena, isitl_error *error)
{
    isitl_scan *scan = r->scan;
    ITL_TRY(begin(r, arena, error));
    ITL_TRY(walk_path(r, arena, error));
    ITL_TRY(itl_progress(scan->arena.context, "scanning", 1, error));
    sum_up(r);
    const double mapped = scan->options[ISITL_SCAN_OPTION_MAP_LAYER];
    if (!isnan(mapped))
        itl_fusion_finish(&scan->fusion, itl_layer_thickness(scan, (size_t)mapped),
                          r->mapped_powder, scan->totals);
    itl_find_hot_spots(&scan->build_maps);
    scan->has_run = true;
    itl_note_doubts(scan, scan->summary.sums);
    return ISITL_OK;
}

isitl_status itl_scan_run(isitl_scan *scan, itl_result_rows rows, bool on_any_thread,
                          isitl_error *error)
{
    scan->has_run = false;
    itl_fusion_free(&scan->fusion);
    itl_arena_free(&scan->results);
    scan->build_maps = (itl_build_maps){};
    itl_arena arena = itl_arena_on(scan->arena.context);
    run r = {scan, .rows = rows, .on_any_thread = on_any_thread};
    return itl_arena_end(&arena, scan_path(&r, &arena, error));
}

isitl_status isitl_scan_run(isitl_scan *scan, const int32_t *wanted, int32_t wanted_count,
                            isitl_rows_fn take, void *user, isitl_error *error)
{
    ITL_REQUIRE(scan, error);
    return itl_scan_run(scan, (itl_result_rows){wanted, wanted_count, take, user}, !take, error);
}
