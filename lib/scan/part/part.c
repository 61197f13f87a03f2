#include "scan/part/part.h"

#include "scan/part/exchange.h"
#include "scan/part/reflection.h"

/* The default cell is the finest, from `finest_cell` up, whose work is within a budget. That is in
 * updates of a cell: so many for each metre of the path, or the least budget if that is more. */
static constexpr double finest_cell = 100e-6;
static constexpr double budget_per_metre = 5e7;
static constexpr double least_budget = 2e9;
static constexpr double usual_turn = 5e-4; /* in seconds, for that estimate */

static constexpr double finest_pixel = 25e-6;
static constexpr double most_pixels = 2e6;

/* In explicit steps: a pause that is longer is taken as one wait. */
static constexpr double shortest_wait = 64;

/* A layer is laid this share of the pause before its scan, so that it takes up heat, but never so
 * early that a second wait is needed. */
static constexpr double settling_share = 0.08;

bool itl_has_part(const isitl_scan *scan)
{
    const isitl_path *path = scan->path;
    return scan->options[ISITL_SCAN_OPTION_HALF_SPACE] == 0 && path->vector_count &&
           path->vectors[0].z != path->vectors[path->vector_count - 1].z;
}

/* Of the whole path, so that the grid does not depend on which layers are chosen. */
typedef struct {
    itl_path_extent extent;
    double spot, length, duration;
    double waits; /* the sum of their roots, to which their cost is proportional */
} survey;

static survey survey_path(const itl_timeline *t)
{
    const isitl_scan *scan = t->scan;
    const double usual_speed = itl_scan_setting(scan, ITL_SETTING_SPEED);
    survey s = {itl_path_extent_of(scan->path), fmax(itl_scan_setting(scan, ITL_SETTING_SPOT), 0)};
    for (size_t i = 0; i < scan->path->vector_count; i++) {
        const itl_vector *v = &scan->path->vectors[i];
        const double length = itl_vector_length(v),
                     speed = isnan(v->speed) ? usual_speed : v->speed;
        s.spot = fmax(s.spot, v->spot);
        s.length += length;
        s.duration += fmax(length / speed, 0) + fmax(v->exposure, 0);
        s.duration += i && itl_distance(v[-1].to, v->from) > ITL_SAME_PLACE ? usual_turn : 0;
        const double recoat = i && v->z != v[-1].z ? scan->options[ISITL_SCAN_OPTION_RECOAT] : 0;
        const double delay = isnan(v->delay) ? recoat : v->delay;
        s.waits += delay > 20 * usual_turn ? sqrt(delay) : 0;
    }
    return s;
}

/* The even columns hold every track, and have a bare one beyond. */
static void count_columns(const survey *s, double cell, double origin[2], int32_t counts[2])
{
    for (int axis = 0; axis < 2; axis++) {
        const double middle = (s->extent.low[axis] + s->extent.high[axis]) / 2;
        const double width = s->extent.high[axis] - s->extent.low[axis] + 3.5 * s->spot;
        counts[axis] = (int32_t)ceil(width / cell) + 2;
        origin[axis] = middle - counts[axis] * cell / 2;
    }
}

static bool is_affordable(const isitl_scan *scan, const survey *s, const int32_t counts[2],
                          double cell)
{
    const double rows = 24, margins = 18; /* about */
    const double dt = itl_explicit_step(cell, itl_stepper_medium(&scan->stepper).diffusivity);
    const double steps = s->duration / dt + s->waits * itl_wait_terms(1 / dt);
    return steps * rows * (counts[0] + margins) * (counts[1] + margins) <=
           fmax(budget_per_metre * s->length, least_budget);
}

static isitl_status choose_cell(const isitl_scan *scan, const survey *s, double *cell,
                                double origin[2], int32_t counts[2], isitl_error *error)
{
    const double given = scan->options[ISITL_SCAN_OPTION_PART_CELL];
    for (*cell = isnan(given) ? fmax(finest_cell, s->spot) : given;; *cell *= 1.05) {
        count_columns(s, *cell, origin, counts);
        const bool fits = ITL_MAX(counts[0], counts[1]) <= ITL_MOST_EVEN_COLUMNS;
        if (!isnan(given) && !fits)
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the part is %d cells across, and the limit is %d: enlarge its cell",
                            ITL_MAX(counts[0], counts[1]), ITL_MOST_EVEN_COLUMNS);
        if (fits &&
            (!isnan(given) || counts[0] * counts[1] <= 16 || is_affordable(scan, s, counts, *cell)))
            return ISITL_OK;
    }
}

/* A model's part cools by the material's conductivity at its own temperature, which when cold may
 * be far from the mean. */
static itl_conductors conductors_of(const isitl_scan *scan)
{
    const double *own = scan->stepper.options, plate = own[ISITL_STEPPER_OPTION_PREHEAT];
    const bool varies = scan->stepper.model && isnan(scan->options[ISITL_SCAN_OPTION_CONDUCTIVITY]);
    itl_conductors c = {.conductivity = own[ISITL_STEPPER_OPTION_CONDUCTIVITY],
                        .heat_capacity = own[ISITL_STEPPER_OPTION_HEAT_CAPACITY],
                        .powder_conductivity = scan->options[ISITL_SCAN_OPTION_POWDER_CONDUCTIVITY],
                        .interval =
                            (float)((scan->stepper.solidus - plate) / ITL_CONDUCTIVITY_POINTS)};
    for (int i = 0; i < ITL_CONDUCTIVITY_POINTS; i++)
        c.conductivities[i] =
            (float)(varies ? itl_curve_at(&scan->conductivity, plate + i * (double)c.interval)
                           : c.conductivity);
    return c;
}

static isitl_status set_up(itl_part *p, itl_arena *arena, isitl_error *error)
{
    const isitl_scan *scan = p->timeline->scan;
    const survey s = survey_path(p->timeline);
    itl_part_outline *o = &p->outline;
    double cell;
    int32_t counts[2];
    ITL_TRY(choose_cell(scan, &s, &cell, o->origin, counts, error));
    for (o->level_count = 1; o->level_count < ITL_OUTLINE_LEVELS; o->level_count++) {
        const double factor = 1 << o->level_count;
        if (cell / factor < finest_pixel || factor * factor * counts[0] * counts[1] > most_pixels)
            break;
    }
    const double height = s.extent.high[2] - s.extent.low[2];
    const double thickness = height / (double)(s.extent.marked_layers - 1);
    const double given = scan->options[ISITL_SCAN_OPTION_THICKNESS];
    const double first = isnan(given) ? thickness : given;
    ITL_TRY(itl_outline_init(o, counts, cell, s.extent.low[2] - first, thickness, arena, error));
    ITL_TRY(itl_grid_init(&p->grid, o->origin, counts, cell,
                          scan->options[ISITL_SCAN_OPTION_PLATE_THICKNESS], height + first, arena,
                          error));
    p->diffusion = (itl_diffusion){&p->grid, conductors_of(scan)};
    return itl_diffusion_init(&p->diffusion, arena, error);
}

isitl_status itl_part_create(const itl_timeline *timeline, itl_arena *arena, itl_part **part,
                             isitl_error *error)
{
    *part = nullptr;
    if (!itl_has_part(timeline->scan))
        return ISITL_OK;
    ITL_NEW(*part, 1, arena, error);
    (*part)->timeline = timeline;
    return set_up(*part, arena, error);
}

void itl_part_add_layer(itl_part *p, size_t layer)
{
    const itl_timeline *t = p->timeline;
    const isitl_path *path = t->scan->path;
    const size_t first = path->layers[layer].first;
    itl_outline_add(&p->outline, t->segments + first, itl_layer_end(path, layer) - first,
                    t->hatches[layer], path->layers[layer].z);
    itl_grid_add_layer(&p->grid, &p->outline);
    p->diffusion.is_for_scanning = p->has_earlier = false;
}

/* A stroke's own heat must stay apart, so the history is compressed only between strokes. */
static void step(itl_part *p, const itl_pass *pass)
{
    isitl_stepper *stepper = &p->timeline->scan->stepper;
    if (!itl_segments_join(&stepper->last, &pass->segment))
        itl_heat_history_compress(&stepper->history, p->time, p->time - ITL_RECENT_AGE);
    itl_hand_over_heat(&stepper->history, p->time, &p->grid);
    itl_diffusion_step(&p->diffusion);
    p->time += p->diffusion.dt;
    p->has_earlier = true;
}

void itl_part_recoat(itl_part *p, size_t layer, const itl_pass *first)
{
    if (!p)
        return;
    const double start = first->segment.start;
    while (p->time < start && !itl_heat_history_is_empty(&p->timeline->scan->stepper.history))
        step(p, first);
    const double settling = settling_share * first->vector.delay;
    itl_part_advance(p, first, start - fmin(settling, shortest_wait / 2 * p->diffusion.dt));
    itl_part_add_layer(p, layer);
}

void itl_part_advance(itl_part *p, const itl_pass *pass, double time)
{
    while (p && p->time < time) {
        if (time - p->time < shortest_wait * p->diffusion.dt ||
            !itl_heat_history_is_empty(&p->timeline->scan->stepper.history)) {
            step(p, pass);
            continue;
        }
        itl_diffusion_wait(&p->diffusion, time - p->time);
        p->time = time;
        p->has_earlier = false;
    }
}

void itl_part_commit(itl_part *p, isitl_stepper *stepper, const itl_pass *pass)
{
    itl_part_advance(p, pass, pass->segment.end);
    itl_stepper_commit(stepper, pass);
}

void itl_part_read(const itl_part *p, itl_arrival *arrival)
{
    arrival->rises[0] = arrival->rises[1] = 0;
    if (p)
        itl_read_grid(&p->grid, p->has_earlier ? p->diffusion.earlier : p->grid.rises,
                      itl_clamp((p->time - arrival->time) / p->diffusion.dt, 0, 1), arrival);
}

isitl_status itl_part_arrive(const itl_part *p, isitl_stepper *stepper, const itl_pass *pass,
                             itl_arrival *arrival, isitl_error *error)
{
    itl_part_read(p, arrival);
    ITL_TRY(itl_arrival_terms(arrival, pass, &stepper->history, &stepper->terms, error));
    itl_add_recent_heat(stepper->arena.context, p ? &p->outline : nullptr, p ? p->outline.top : 0,
                        &stepper->terms, arrival);
    return ISITL_OK;
}

void itl_part_energy(const itl_part *p, const itl_heat_history *history, double *stored,
                     double *lost)
{
    *stored = p ? itl_diffusion_energy(&p->diffusion) : 0;
    *lost = p ? p->diffusion.lost : 0;
    for (int32_t i = 0; i < history->puff_count; i++)
        *stored += history->puffs[ITL_PUFF_ENERGY][i];
    for (const itl_segment *s = history->recent; s < history->recent + history->recent_count; s++)
        *stored += s->power * (s->end - s->start);
}
