#include "scan/batch.h"

#include "scan/packing.h"
#include "scan/part/reflection.h"

enum {
    TEMPERATURE_SAMPLES = 64
};

isitl_status itl_step_batch_init(itl_step_batch *batch, size_t rows, itl_arena *arena,
                                 isitl_error *error)
{
    batch->most_rows = rows;
    batch->most_stretches = rows / 8;
    batch->most_bytes = 256 * rows + itl_most_packed_bytes(ITL_SCAN_PUFFS);
    ITL_NEW(batch->stretches, batch->most_stretches, arena, error);
    ITL_NEW(batch->old_rises, rows, arena, error);
    ITL_NEW(batch->results, rows, arena, error);
    ITL_NEW(batch->bytes, batch->most_bytes, arena, error);
    return ISITL_OK;
}

static bool has_room(const itl_step_batch *b)
{
    return b->stretch_count < b->most_stretches &&
           b->row_count + ITL_STRETCH_STEPS <= b->most_rows &&
           b->byte_count + itl_most_packed_bytes(ITL_SCAN_PUFFS) <= b->most_bytes;
}

/* The mean at the surface as the cursor's layer starts, at even intervals of its marking time. */
static isitl_status find_temperature(const itl_cursor *c, double *temperature, isitl_error *error)
{
    isitl_stepper *stepper = &c->timeline->scan->stepper;
    const itl_segment *first = c->timeline->segments + c->vector;
    const itl_segment *end =
        c->timeline->segments + itl_layer_end(c->timeline->scan->path, c->layer);
    double marking = 0;
    for (const itl_segment *s = first; s < end; s++)
        marking += s->power > 0 ? s->end - s->start : 0;
    *temperature = stepper->options[ISITL_STEPPER_OPTION_PREHEAT];
    double next = marking / TEMPERATURE_SAMPLES / 2;
    for (const itl_segment *s = first; s < end; s++) {
        const double duration = s->power > 0 ? s->end - s->start : 0;
        while (next < duration) {
            itl_arrival arrival = {.time = c->pass.segment.start};
            itl_segment_place(s, s->start + next, arrival.place);
            ITL_TRY(itl_part_arrive(c->part, stepper, &c->pass, &arrival, error));
            *temperature += arrival.rises[0] / TEMPERATURE_SAMPLES;
            next += marking / TEMPERATURE_SAMPLES;
        }
        next -= duration;
    }
    return ISITL_OK;
}

static isitl_status begin_pass(itl_step_batch *b, itl_cursor *c, isitl_error *error)
{
    ITL_TRY(itl_timeline_pass(c->timeline, c->layer, c->vector, &c->pass, error));
    if (c->vector > c->timeline->scan->path->layers[c->layer].first)
        return ISITL_OK;
    itl_part_recoat(c->part, c->layer, &c->pass);
    itl_part_advance(c->part, &c->pass, c->pass.segment.start);
    return c->layer < c->timeline->first_layer ? ISITL_OK
                                               : find_temperature(c, &b->temperature, error);
}

static itl_arrival arrival_at(const isitl_scan *scan, const itl_stretch *s, size_t step)
{
    double span[2];
    const double distance =
        itl_step_place(scan, s->pass.length, s->first_step + (int64_t)step, span);
    return itl_pass_arrival(&s->pass, distance, s->bottom);
}

/* A stretch ends where the part must take another step, since that changes the history. */
static void add_stretch(itl_step_batch *b, itl_cursor *c, int64_t step_count)
{
    isitl_scan *scan = c->timeline->scan;
    isitl_stepper *stepper = &scan->stepper;
    itl_stretch *s = &b->stretches[b->stretch_count++];
    *s = (itl_stretch){.pass = c->pass,
                       .vector = c->vector,
                       .bottom = itl_pass_bottom(stepper, &c->pass, &stepper->curve),
                       .first_step = c->step,
                       .first_row = b->row_count,
                       .first_byte = b->byte_count};
    itl_part_advance(c->part, &c->pass, arrival_at(scan, s, 0).time);
    for (; c->step < step_count && s->row_count < ITL_STRETCH_STEPS; c->step++, s->row_count++) {
        itl_arrival arrival = arrival_at(scan, s, s->row_count);
        if (c->part && arrival.time > c->part->time)
            break;
        itl_part_read(c->part, &arrival);
        memcpy(b->old_rises[b->row_count++], arrival.rises, sizeof arrival.rises);
    }
    b->byte_count += s->byte_count = itl_pack_history(&stepper->history, b->bytes + s->first_byte);
}

isitl_status itl_step_batch_fill(itl_step_batch *b, itl_cursor *c, isitl_error *error)
{
    isitl_scan *scan = c->timeline->scan;
    b->stretch_count = b->row_count = b->byte_count = 0;
    b->temperature = NAN;
    if (c->vector == c->end_vector)
        return ISITL_OK;
    while (c->vector == itl_layer_end(scan->path, c->layer))
        c->layer++;
    b->layer = c->layer;
    const size_t end = ITL_MIN(itl_layer_end(scan->path, c->layer), c->vector + b->most_stretches);
    while (c->vector < end && has_room(b)) {
        if (!c->step)
            ITL_TRY(begin_pass(b, c, error));
        const bool wanted = c->layer >= c->timeline->first_layer && c->pass.segment.power > 0;
        const int64_t step_count = wanted ? itl_step_count(scan, c->pass.length) : 0;
        if (wanted)
            add_stretch(b, c, step_count);
        if (c->step < step_count)
            continue;
        itl_part_commit(c->part, &scan->stepper, &c->pass);
        c->vector++;
        c->step = 0;
    }
    b->outline_top = c->part ? c->part->outline.top : 0;
    return ISITL_OK;
}

isitl_status itl_pool_finder_init(itl_pool_finder *finder, const isitl_stepper *stepper,
                                  itl_arena *arena, isitl_error *error)
{
    itl_sections *s = &finder->sections;
    finder->curve.point[0] = NAN;
    ITL_TRY(itl_heat_history_init(&s->history, ITL_SCAN_PUFFS, arena, error));
    itl_heat_history_clear(&s->history, itl_stepper_medium(stepper));
    return itl_terms_init(&s->terms, ITL_SCAN_PUFFS, ITL_SCAN_NODES, arena, error);
}

/* The part's own heat, beyond the history's in a half-space, is taken as even over a pool. */
static isitl_status measure_sections(itl_sections *s, const itl_timeline *t,
                                     const itl_step_batch *b, const itl_stretch *stretch,
                                     const double *part_rises, isitl_error *error)
{
    const isitl_stepper *stepper = &t->scan->stepper;
    const double whole = stepper->solidus - stepper->options[ISITL_STEPPER_OPTION_PREHEAT];
    itl_heat_history_add(&s->history, &stretch->pass.segment);
    s->later = t->segments + stretch->vector + 1;
    s->later_count = itl_layer_end(t->scan->path, b->layer) - stretch->vector - 1;
    for (size_t i = 0; i < stretch->row_count; i++) {
        double *results = b->results[stretch->first_row + i];
        s->melting_rise = fmax(whole - part_rises[i], whole / 10);
        results[ISITL_STEP_RESULT_FLAGS] +=
            part_rises[i] > 0.9 * whole ? ISITL_STEP_FLAG_CAPPED : 0;
        ITL_TRY(itl_sections_measure(s, &stretch->pass, results, error));
    }
    return ISITL_OK;
}

isitl_status itl_find_pools(itl_pool_finder *finder, const itl_timeline *t, const itl_part *part,
                            const itl_step_batch *b, const itl_stretch *stretch, isitl_error *error)
{
    const isitl_scan *scan = t->scan;
    itl_sections *s = &finder->sections;
    double part_rises[ITL_STRETCH_STEPS];
    itl_unpack_history(b->bytes + stretch->first_byte, stretch->byte_count, &s->history);
    for (size_t i = 0; i < stretch->row_count; i++) {
        double *results = b->results[stretch->first_row + i];
        itl_arrival arrival = arrival_at(scan, stretch, i);
        memcpy(arrival.rises, b->old_rises[stretch->first_row + i], sizeof arrival.rises);
        ITL_TRY(itl_arrival_terms(&arrival, &stretch->pass, &s->history, &s->terms, error));
        const double in_half_space =
            itl_add_recent_heat(scan->arena.context, part ? &part->outline : nullptr,
                                b->outline_top, &s->terms, &arrival);
        part_rises[i] = arrival.rises[0] - in_half_space;
        itl_step_results(&scan->stepper, &stretch->pass, &arrival, &finder->curve, results);
        results[ISITL_STEP_RESULT_LAYER] = (double)b->layer;
        results[ISITL_STEP_RESULT_VECTOR] = (double)stretch->vector;
        results[ISITL_STEP_RESULT_FLAGS] += s->history.coarsened ? ISITL_STEP_FLAG_COARSENED : 0;
    }
    return scan->stepper.model ? ISITL_OK : measure_sections(s, t, b, stretch, part_rises, error);
}
