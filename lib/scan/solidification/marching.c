#include "scan/solidification/marching.h"

#include "scan/part/part.h"
#include "scan/solidification/melt.h"

/* In seconds: a gap that is shorter gets no step of its own. */
static constexpr double least_step = 1e-9;

/* After the beam comes on or goes off, a step may be this share of the time since then. */
static constexpr double step_growth = 0.15;

typedef struct {
    const itl_timeline *timeline;
    itl_heat_history history;
    itl_lattice_melt *melt;
    itl_lattice lattice;
    const itl_segment *last; /* that gave heat in this layer, or NULL */
    double time, onset;      /* of the last step, and at which the beam came on */
    size_t vector, steps;
} march;

/* The time in which the beam moves by 0.3 of its spot. */
static double passing_time(const itl_segment *s)
{
    const double speed = itl_segment_speed(s);
    return speed > 0 ? 1.2 * sqrt(s->variance) / speed : INFINITY;
}

static double step_since(const march *m, const itl_segment *s, double change)
{
    const double diffusing = s->variance / (4 * m->history.medium.diffusivity);
    return fmax(fmin(diffusing, passing_time(s)), step_growth * (m->time - change));
}

/* One of the even steps, of at most `longest`, that lead to `end`. */
static isitl_status step_toward(march *m, double end, double longest, const itl_segment *beam,
                                isitl_error *error)
{
    const itl_timeline *t = m->timeline;
    if (m->steps++ % 1024 == 0)
        ITL_TRY(itl_progress(t->scan->arena.context, "solidifying",
                             (double)(m->vector - t->first) / (double)(t->end - t->first), error));
    const double left = end - m->time, count = ceil(left / longest - 1e-6);
    const double next = isinf(end) ? m->time + longest : count > 1 ? m->time + left / count : end;
    m->time = fmax(next, nextafter(m->time, INFINITY));
    if (isfinite(end))
        itl_heat_history_compress(&m->history, m->time, m->time - ITL_RECENT_AGE);
    return itl_lattice_melt_advance(m->melt, m->time, beam, error);
}

/* With the beam off, until `end` or until all has frozen. With no end the history is left as it is,
 * since the next layer may start sooner. */
static isitl_status cool(march *m, double end, isitl_error *error)
{
    while (!itl_lattice_melt_is_frozen(m->melt) && end - m->time > least_step)
        ITL_TRY(step_toward(m, end, step_since(m, m->last, m->last->end), nullptr, error));
    return ISITL_OK;
}

static isitl_status mark(march *m, const itl_segment *s, isitl_error *error)
{
    if (m->last)
        ITL_TRY(cool(m, s->start, error));
    if (!m->last || s->start - m->time > least_step) {
        m->time = s->start;
        ITL_TRY(itl_lattice_melt_start(m->melt, m->lattice, m->time, s, error));
    }
    if (!m->last || !itl_segments_join(m->last, s) || s->power != m->last->power)
        m->onset = s->start;
    m->last = s;
    itl_heat_history_add(&m->history, s);
    while (m->time < s->end)
        ITL_TRY(
            step_toward(m, s->end, fmin(step_since(m, s, m->onset), passing_time(s)), s, error));
    return ISITL_OK;
}

isitl_status itl_march_conduction(const itl_timeline *timeline, double cell, itl_result_rows *rows,
                                  itl_arena *arena, isitl_error *error)
{
    const isitl_scan *scan = timeline->scan;
    march *m;
    ITL_NEW(m, 1, arena, error);
    m->timeline = timeline;
    m->vector = timeline->first;
    ITL_TRY(itl_heat_history_init(&m->history, ITL_SCAN_PUFFS, arena, error));
    itl_heat_history_clear(&m->history, itl_stepper_medium(&scan->stepper));
    ITL_TRY(itl_lattice_melt_create(&m->history,
                                    scan->liquidus - scan->options[ISITL_SCAN_OPTION_PREHEAT], rows,
                                    arena, &m->melt, error));
    for (const itl_segment *s = timeline->segments; s < timeline->segments + timeline->first; s++) {
        itl_heat_history_add(&m->history, s);
        itl_heat_history_compress(&m->history, s->end, s->end - ITL_RECENT_AGE);
    }
    if (itl_has_part(scan))
        itl_note(arena->context, ISITL_NOTE_WARNING,
                 "solidification by conduction is that of a half-space, not of the part's shape");
    for (size_t layer = timeline->first_layer; layer < timeline->end_layer; layer++) {
        m->lattice = itl_lattice_under(scan->path->layers[layer].z, cell);
        m->last = nullptr;
        for (; m->vector < itl_layer_end(scan->path, layer); m->vector++) {
            const itl_segment *s = timeline->segments + m->vector;
            if (s->power > 0)
                ITL_TRY(mark(m, s, error));
        }
        if (m->last)
            ITL_TRY(cool(m, INFINITY, error));
    }
    if (m->history.coarsened)
        itl_note(arena->context, ISITL_NOTE_WARNING, ITL_COARSENED_NOTE);
    return ISITL_OK;
}
