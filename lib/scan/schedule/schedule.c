/* A power schedule, made in one pass along the path.
 *
 * The preheat along a vector comes from earlier vectors alone, and their powers are by then chosen.
 * So each vector in turn waits if it must, has its preheat sampled, and is split where that varies.
 * Each piece then gets its power by the stepper's rule (runtime/history/power.h).
 */
#include "runtime/history/power.h"
#include "scan/part/part.h"
#include "scan/schedule/nominal.h"

/* A piece ends where the depth at one power would vary along it by more than this ratio. */
static constexpr double most_variation = 1.03;

/* A depth that is farther than this share from its target has missed it. */
static constexpr double tolerance = 0.05;

/* In seconds: the first wait that is tried. Each later try adds a third. */
static constexpr double shortest_wait = 1e-4;

/* In metres: the preheat is sampled about this often, or twice in the shortest piece if that is
 * longer. */
static constexpr double sample_spacing = 1e-4;

/* A pool starts at about this share of its steady size. Were the start of a stroke given the low
 * power that its hot turn calls for, the gap to the last track would stay unfused. So its first
 * half spot is a piece of its own, the run-in, with the power that makes up for that. */
static constexpr double starting_share = 0.72;

enum {
    PROBES = 4
};

typedef struct {
    itl_arrival arrival;
    double depth; /* at the nominal power */
} sample;

typedef struct {
    isitl_scan *scan;
    itl_arena *arena;
    itl_timeline timeline;
    itl_part *part;
    isitl_path *made;
    double *totals, marked;
    double spare_time; /* that waits may still take in this layer */

    /* The vector that is being scheduled. */
    size_t layer;
    itl_pass pass;
    itl_power_range range;
    double target, bottom;
    sample *samples;
    size_t sample_count, sample_capacity;
    size_t least_samples; /* in a piece */
} scheduler;

static bool is_capped(const isitl_stepper *stepper, double preheat)
{
    return preheat > itl_highest_preheat(stepper);
}

/* By the mean preheat. The part is not moved on, so its old heat is that of the vector's start. */
static isitl_status is_too_hot(const scheduler *s, bool *too_hot, isitl_error *error)
{
    isitl_stepper *stepper = &s->scan->stepper;
    itl_arrival mean = {};
    itl_part_advance(s->part, &s->pass, s->pass.segment.start);
    for (int i = 0; i < PROBES; i++) {
        itl_arrival arrival =
            itl_pass_arrival(&s->pass, (i + 0.5) / PROBES * s->pass.length, s->bottom);
        ITL_TRY(itl_part_arrive(s->part, stepper, &s->pass, &arrival, error));
        itl_add_to_mean_arrival(&mean, &arrival, PROBES);
    }
    const double preheat = itl_arrival_preheat(stepper, &mean);
    const double plate = stepper->options[ISITL_STEPPER_OPTION_PREHEAT];
    /* No wait helps if even the plate is too hot for the least power. */
    *too_hot = is_capped(stepper, preheat) ||
               (itl_depth_at_power(stepper, &s->pass, s->range.low, preheat) > s->target &&
                itl_depth_at_power(stepper, &s->pass, s->range.low, plate) < s->target);
    return ISITL_OK;
}

/* The beam is not switched off in the middle of a stroke. */
static isitl_status wait_to_cool(scheduler *s, isitl_error *error)
{
    if (itl_segments_join(&s->scan->stepper.last, &s->pass.segment))
        return ISITL_OK;
    double waited = 0;
    while (s->spare_time >= shortest_wait) {
        bool too_hot;
        ITL_TRY(is_too_hot(s, &too_hot, error));
        if (!too_hot)
            break;
        const double more = fmin(fmax(shortest_wait, waited / 3), s->spare_time);
        itl_vector later = s->pass.vector;
        later.delay += more;
        waited += more;
        s->spare_time -= more;
        ITL_TRY(itl_timeline_prepare(s->scan, s->layer, &later, &s->pass, error));
    }
    s->totals[ISITL_SCHEDULE_TOTAL_WAITS] += waited > 0;
    s->totals[ISITL_SCHEDULE_TOTAL_ADDED_TIME] += waited;
    return ISITL_OK;
}

/* Each sample is in the middle of an equal part of the vector. */
static isitl_status sample_vector(scheduler *s, isitl_error *error)
{
    isitl_stepper *stepper = &s->scan->stepper;
    const double shortest = s->scan->options[ISITL_SCAN_OPTION_SHORTEST_PIECE];
    s->sample_count = (size_t)fmax(s->pass.length / fmax(sample_spacing, shortest / 2) + 1e-6, 1);
    s->least_samples = shortest > sample_spacing ? 2 : 1;
    ITL_GROW(s->samples, s->sample_count, s->sample_capacity, s->arena, error);
    for (size_t i = 0; i < s->sample_count; i++) {
        itl_arrival *arrival = &s->samples[i].arrival;
        *arrival = itl_pass_arrival(
            &s->pass, ((double)i + 0.5) / (double)s->sample_count * s->pass.length, s->bottom);
        itl_part_advance(s->part, &s->pass, arrival->time);
        ITL_TRY(itl_part_arrive(s->part, stepper, &s->pass, arrival, error));
        double sizes[ISITL_TRACK_SIZES];
        itl_curve_sizes(stepper, &s->pass, itl_arrival_preheat(stepper, arrival), &stepper->curve,
                        sizes);
        s->samples[i].depth = sizes[ISITL_DEPTH];
    }
    return ISITL_OK;
}

/* The sample after the last of the piece that starts at `first`. */
static size_t piece_end(const scheduler *s, size_t first)
{
    double least = INFINITY, most = 0;
    for (size_t i = first; i + s->least_samples <= s->sample_count; i++) {
        least = fmin(least, s->samples[i].depth);
        most = fmax(most, s->samples[i].depth);
        if (i >= first + s->least_samples && most > most_variation * least)
            return i;
    }
    return s->sample_count;
}

static isitl_status mark(scheduler *s, const itl_vector *vector, isitl_error *error)
{
    itl_pass pass;
    ITL_TRY(itl_timeline_prepare(s->scan, s->layer, vector, &pass, error));
    itl_part_commit(s->part, &s->scan->stepper, &pass);
    return itl_path_append(s->made, vector, error);
}

static void count_piece(scheduler *s, itl_power_choice choice, bool capped, double length)
{
    double *totals = s->totals;
    s->marked += length;
    totals[ISITL_SCHEDULE_TOTAL_TARGET_DEPTH] += length * s->target;
    totals[ISITL_SCHEDULE_TOTAL_MEAN_DEPTH] += length * choice.depth;
    if (capped || choice.depth > (1 + tolerance) * s->target)
        totals[ISITL_SCHEDULE_TOTAL_TOO_DEEP] += length;
    else if (choice.depth < (1 - tolerance) * s->target)
        totals[ISITL_SCHEDULE_TOTAL_TOO_SHALLOW] += length;
}

/* Goes on at this power from a distance along the vector. `piece` is not yet marked, and grows if
 * its power is the same. */
static isitl_status change_power(scheduler *s, itl_vector *piece, double distance, double power,
                                 isitl_error *error)
{
    if (distance > 0 && power != piece->power) {
        const itl_arrival joint = itl_pass_arrival(&s->pass, distance, 0);
        memcpy(piece->to, joint.place, sizeof piece->to);
        ITL_TRY(mark(s, piece, error));
        memcpy(piece->from, piece->to, sizeof piece->from);
        piece->delay = 0;
    }
    s->scan->stepper.power = piece->power = power;
    double *lowest = &s->totals[ISITL_SCHEDULE_TOTAL_LOWEST_POWER],
           *highest = &s->totals[ISITL_SCHEDULE_TOTAL_HIGHEST_POWER];
    *lowest = fmin(*lowest, power);
    *highest = fmax(*highest, power);
    return ISITL_OK;
}

/* Its length, or 0 if the vector continues a stroke or the machine's pieces are too long. */
static double run_in(const scheduler *s)
{
    const double shortest = s->scan->options[ISITL_SCAN_OPTION_SHORTEST_PIECE];
    const double spot = s->pass.vector.spot, length = fmax(spot / 2, shortest);
    const double first_piece = s->pass.length * (double)piece_end(s, 0) / (double)s->sample_count;
    return s->pass.stroke.length == 0 && length <= spot && length + shortest <= first_piece ? length
                                                                                            : 0;
}

static isitl_status mark_pieces(scheduler *s, isitl_error *error)
{
    const isitl_stepper *stepper = &s->scan->stepper;
    const double part = s->pass.length / (double)s->sample_count, start = run_in(s);
    itl_vector piece = s->pass.vector;
    if (start > 0) {
        const itl_power_choice choice = itl_choose_power(stepper, &s->pass, &s->samples->arrival,
                                                         s->range, s->target / starting_share);
        ITL_TRY(change_power(s, &piece, 0, choice.power, error));
    }
    for (size_t first = 0, end = 0; first < s->sample_count; first = end) {
        end = piece_end(s, first);
        itl_arrival mean = {};
        for (size_t i = first; i < end; i++)
            itl_add_to_mean_arrival(&mean, &s->samples[i].arrival, (double)(end - first));
        const itl_power_choice choice =
            itl_choose_power(stepper, &s->pass, &mean, s->range, s->target);
        count_piece(s, choice, is_capped(stepper, itl_arrival_preheat(stepper, &mean)),
                    (double)(end - first) * part);
        ITL_TRY(change_power(s, &piece, first ? (double)first * part : start, choice.power, error));
    }
    memcpy(piece.to, s->pass.vector.to, sizeof piece.to);
    return mark(s, &piece, error);
}

static isitl_status schedule_pass(scheduler *s, isitl_error *error)
{
    isitl_scan *scan = s->scan;
    const double given = scan->options[ISITL_SCAN_OPTION_DEPTH];
    ITL_TRY(itl_power_range_of(&scan->stepper, &s->pass, &s->range, error));
    s->bottom = itl_pass_bottom(&scan->stepper, &s->pass, &scan->stepper.curve);
    s->target = isnan(given)
                    ? itl_nominal_depth(&scan->stepper, &s->pass, s->timeline.hatches[s->layer],
                                        scan->options[ISITL_SCAN_OPTION_TURN])
                    : given;
    if (!(s->target > 0))
        return mark(s, &s->pass.vector, error); /* it is not meant to melt */
    ITL_TRY(wait_to_cool(s, error));
    ITL_TRY(sample_vector(s, error));
    return mark_pieces(s, error);
}

static isitl_status schedule_vector(scheduler *s, size_t index, isitl_error *error)
{
    const itl_timeline *t = &s->timeline;
    itl_vector vector;
    ITL_TRY(itl_timeline_vector(s->scan, s->layer, index, &vector, error));
    if (index >= t->end)
        return itl_path_append(s->made, &vector, error);
    if (index % 16 == 0)
        ITL_TRY(
            itl_progress(s->arena->context, "scheduling", (double)index / (double)t->end, error));
    const bool starts_layer = index == s->scan->path->layers[s->layer].first;
    ITL_TRY(itl_timeline_prepare(s->scan, s->layer, &vector, &s->pass, error));
    if (starts_layer) {
        itl_part_recoat(s->part, s->layer, &s->pass);
        s->spare_time = 0;
    }
    if (index < t->first)
        return mark(s, &vector, error);

    const size_t before = s->made->vector_count;
    const bool is_track = s->pass.length > 0 && s->pass.segment.power > 0;
    ITL_TRY_IN(is_track ? schedule_pass(s, error) : mark(s, &vector, error), error,
               "vector %zu, in layer %zu", index, s->layer);
    const double time = itl_vector_duration(&vector) + (starts_layer ? 0 : vector.delay);
    s->spare_time += s->scan->options[ISITL_SCAN_OPTION_EXTRA_TIME] * time;
    s->totals[ISITL_SCHEDULE_TOTAL_SCANNING_TIME] += time;
    s->totals[ISITL_SCHEDULE_TOTAL_VECTORS]++;
    s->totals[ISITL_SCHEDULE_TOTAL_PIECES] += (double)(s->made->vector_count - before);
    return ISITL_OK;
}

static void note_misses(const scheduler *s)
{
    const double deep = s->totals[ISITL_SCHEDULE_TOTAL_TOO_DEEP],
                 shallow = s->totals[ISITL_SCHEDULE_TOTAL_TOO_SHALLOW];
    if (deep > 0)
        itl_note(s->arena->context, ISITL_NOTE_WARNING,
                 "%.2g%% of the path stays too deep, or is hotter than the model knows: allow a "
                 "lower power, larger changes of it, or more time",
                 100 * deep);
    if (shallow > 0)
        itl_note(
            s->arena->context, ISITL_NOTE_WARNING,
            "%.2g%% of the path stays too shallow: allow a higher power, or larger changes of it",
            100 * shallow);
    if (s->scan->stepper.history.coarsened)
        itl_note(s->arena->context, ISITL_NOTE_WARNING, ITL_COARSENED_NOTE);
}

static isitl_status schedule(scheduler *s, isitl_error *error)
{
    isitl_scan *scan = s->scan;
    const isitl_path *path = scan->path;
    ITL_TRY(itl_timeline_build(scan, &s->timeline, s->arena, error));
    ITL_TRY(itl_part_create(&s->timeline, s->arena, &s->part, error));
    s->made->format = "schedule";
    s->made->moves_form = path->moves_form;
    s->made->final_delay = path->final_delay;
    s->made->nominal_power = fmax(itl_scan_setting(scan, ITL_SETTING_POWER), 0);
    memset(s->totals, 0, sizeof scan->schedule_totals);
    s->totals[ISITL_SCHEDULE_TOTAL_LOWEST_POWER] = s->totals[ISITL_SCHEDULE_TOTAL_HIGHEST_POWER] =
        NAN;
    for (size_t i = 0; s->layer < path->layer_count; s->layer++) {
        ITL_TRY(itl_path_reach_layer(s->made, path->layers[s->layer].z, error));
        for (; i < itl_layer_end(path, s->layer); i++)
            ITL_TRY(schedule_vector(s, i, error));
    }
    for (int i = ISITL_SCHEDULE_TOTAL_TARGET_DEPTH; i <= ISITL_SCHEDULE_TOTAL_TOO_SHALLOW; i++)
        s->totals[i] /= s->marked;
    ITL_TRY(itl_progress(s->arena->context, "scheduling", 1, error));
    note_misses(s);
    scan->has_schedule = true;
    return ISITL_OK;
}

isitl_status isitl_scan_schedule(isitl_scan *scan, isitl_path **scheduled, isitl_error *error)
{
    ITL_REQUIRE(scheduled, error);
    *scheduled = nullptr;
    ITL_REQUIRE(scan, error);
    scan->has_schedule = false;
    if (!scan->stepper.model)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "a schedule needs a model: it cannot be made by conduction");
    itl_arena arena = itl_arena_on(scan->arena.context);
    isitl_path *made = itl_handle_create(arena.context, sizeof *made);
    scheduler s = {scan, &arena, .made = made, .totals = scan->schedule_totals};
    ITL_HAND_OVER(made, itl_arena_end(&arena, schedule(&s, error)), scheduled, error);
}
