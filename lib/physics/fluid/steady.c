/* The track is run in stretches. It has settled when the mean length, width and depth of one
 * stretch agree with those of the previous one. The average starts with the later of the two, and
 * goes on for more stretches while the sizes fluctuate too much for their means to be known. */
#include "physics/fluid/steady.h"

constexpr double STRETCH_IN_LENGTHS = 0.45;
constexpr double STRETCH_IN_SPOTS = 3;     /* if that is longer */
constexpr double CORRELATION_IN_SPOTS = 2; /* the distance over which a fluctuation is forgotten */
constexpr double AGREEMENT = 0.03;
constexpr double STANDARD_ERROR = 0.015;
constexpr int SAMPLES_PER_STRETCH = 24;
constexpr int MOST_TO_SETTLE =
    10; /* stretches, after which a pool that still wanders is averaged */
constexpr int MOST_TO_AVERAGE = 3;

static const itl_gauge judged[] = {ITL_POOL_LENGTH, ITL_SECTION_WIDTH, ITL_SECTION_DEPTH};

static double standard_error(const itl_track *t, const itl_totals *from, const itl_totals *to,
                             itl_gauge gauge)
{
    const double travel = t->settings.speed * (to->time - from->time);
    return itl_gauge_deviation(from, to, gauge) /
           sqrt(travel / (CORRELATION_IN_SPOTS * t->settings.spot));
}

/* Compares the stretch from `earlier` to `later` with that from `later` to now. */
static bool stretches_agree(const itl_track *t, const itl_totals *earlier, const itl_totals *later)
{
    const itl_totals *now = &t->gauges.totals;
    for (size_t i = 0; i < ITL_LENGTH(judged); i++) {
        const double before = itl_gauge_mean(earlier, later, judged[i]),
                     after = itl_gauge_mean(later, now, judged[i]);
        /* The length is counted in whole cells. */
        const double noise =
            1.4 * standard_error(t, later, now, judged[i]) + (i ? 0.05 : 0.5) * t->melt.cell;
        if (fabs(after - before) > AGREEMENT * after + noise)
            return false;
    }
    return true;
}

static bool means_are_known(const itl_track *t, const itl_totals *since)
{
    const itl_totals *now = &t->gauges.totals;
    for (size_t i = 0; i < ITL_LENGTH(judged); i++)
        if (standard_error(t, since, now, judged[i]) >
            STANDARD_ERROR * itl_gauge_mean(since, now, judged[i]) + 0.05 * t->melt.cell)
            return false;
    return true;
}

static isitl_status run_stretch(itl_track *t, int number, itl_average *average, isitl_error *error)
{
    const itl_track_settings *s = &t->settings;
    const double start = t->time;
    const double travel =
        fmax(STRETCH_IN_LENGTHS * t->gauges.length * s->cell, STRETCH_IN_SPOTS * s->spot);
    for (int sample = 1; sample <= SAMPLES_PER_STRETCH; sample++) {
        const double done = (double)sample / SAMPLES_PER_STRETCH;
        ITL_TRY(itl_track_advance(t, start + done * travel / s->speed, error));
        itl_average_add(average, t);
        /* Most runs take about eight stretches, of which the later are slower. */
        ITL_TRY(itl_progress(t->melt.arena.context, "simulating",
                             1 - exp(-itl_square((number + done) / 6)), error));
    }
    return ISITL_OK;
}

static isitl_status settle(itl_track *t, isitl_field *field, itl_totals *since, itl_arena *arena,
                           isitl_error *error)
{
    itl_average average;
    itl_totals earlier;
    int stretches = 0;
    *since = t->gauges.totals;
    for (bool settled = false; !settled;) {
        /* Until the pool has left the start of the track, it can only grow. */
        const bool has_left = stretches > 1 && t->gauges.tail > 0;
        earlier = *since;
        *since = t->gauges.totals;
        itl_arena_free(arena);
        *arena = itl_arena_on(arena->context);
        ITL_TRY(itl_average_start(&average, t, true, arena, error));
        ITL_TRY(run_stretch(t, stretches++, &average, error));
        settled = has_left && (stretches_agree(t, &earlier, since) || stretches >= MOST_TO_SETTLE);
    }
    for (int averaged = 1; averaged < MOST_TO_AVERAGE && !means_are_known(t, since); averaged++)
        ITL_TRY(run_stretch(t, stretches++, &average, error));
    return itl_average_to_field(&average, t, field, error);
}

isitl_status itl_track_settle(itl_track *t, isitl_field *field, itl_totals *since,
                              isitl_error *error)
{
    itl_arena arena = itl_arena_on(t->melt.arena.context);
    return itl_arena_end(&arena, settle(t, field, since, &arena, error));
}
