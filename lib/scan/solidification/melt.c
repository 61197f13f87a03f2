#include "scan/solidification/melt.h"

#include "runtime/backend/backend.h"
#include "scan/scan.h"
#include "scan/solidification/crossing.h"

ITL_VARIANT_TABLE(itl_tile_kernels, tile_kernels);

enum {
    BUCKETS = 4096,
    MOST_TILES = 1 << 16
};

enum {
    NOW,
    BEFORE,
    EARLIER,
    TIMES
};

typedef struct tile {
    struct tile *next;   /* in its bucket, or among the spare ones */
    int32_t place[2];    /* in tiles */
    int32_t capacity;    /* in levels */
    int32_t known;       /* levels of the last step's rises */
    int32_t molten;      /* levels that then held any melt */
    float *rises[TIMES]; /* [level][column] */
    double *melt_times;  /* the same; the rises lie in its allocation */
} tile;

/* The field at one time. */
typedef struct {
    itl_terms terms;
    float *limits;
    float *factors;          /* [level][the terms' capacity] */
    int32_t ready, capacity; /* in levels */
} snapshot;

struct itl_lattice_melt {
    const itl_heat_history *history;
    const itl_tile_kernels *kernels;
    itl_arena *arena;
    itl_result_rows *rows;
    itl_lattice lattice;
    itl_crossing_step step;
    snapshot snapshots[2]; /* now and before */
    itl_tile_terms gathered;
    tile *buckets[BUCKETS], *spare, **active;
    size_t count, capacity;
};

isitl_status itl_lattice_melt_create(const itl_heat_history *history, double rise,
                                     itl_result_rows *rows, itl_arena *arena,
                                     itl_lattice_melt **melt, isitl_error *error)
{
    ITL_NEW(*melt, 1, arena, error);
    itl_lattice_melt *m = *melt;
    m->history = history;
    m->kernels = tile_kernels[itl_variant(arena->context)];
    m->arena = arena;
    m->rows = rows;
    m->step = (itl_crossing_step){.threshold = (float)rise,
                                  .diffusivity = history->medium.diffusivity,
                                  .terms = {&m->snapshots[NOW].terms, &m->snapshots[BEFORE].terms}};
    for (int32_t i = 0; i < rows->wanted_count; i++)
        m->step.wants_gradient |= rows->wanted[i] >= ISITL_MELTING_RESULT_GRADIENT;
    for (int i = 0; i < 2; i++)
        ITL_TRY(
            itl_terms_init(&m->snapshots[i].terms, ITL_SCAN_PUFFS, ITL_SCAN_NODES, arena, error));
    const size_t terms = (size_t)m->snapshots[NOW].terms.capacity;
    for (int i = 0; i < 2; i++)
        ITL_NEW(m->snapshots[i].limits, terms, arena, error);
    ITL_NEW(m->gathered.terms, terms, arena, error);
    ITL_NEW(m->gathered.values, terms * ITL_TILE_COLUMNS, arena, error);
    return ISITL_OK;
}

static tile **bucket_of(itl_lattice_melt *m, int32_t x, int32_t y)
{
    return &m->buckets[((uint32_t)x + 67 * (uint32_t)y) % BUCKETS];
}

/* Has the tile evaluated in this step, if it is not to be already. */
static isitl_status activate(itl_lattice_melt *m, int32_t x, int32_t y, isitl_error *error)
{
    tile **bucket = bucket_of(m, x, y);
    for (const tile *t = *bucket; t; t = t->next)
        if (t->place[0] == x && t->place[1] == y)
            return ISITL_OK;
    if (m->count == MOST_TILES)
        return itl_too_many_nodes(error);
    ITL_GROW(m->active, m->count, m->capacity, m->arena, error);
    if (!m->spare)
        ITL_NEW(m->spare, 1, m->arena, error);
    tile *t = m->active[m->count++] = m->spare;
    m->spare = t->next;
    t->next = *bucket;
    t->place[0] = x;
    t->place[1] = y;
    t->known = t->molten = 0;
    *bucket = t;
    return ISITL_OK;
}

static void retire(itl_lattice_melt *m, tile *t)
{
    tile **link = bucket_of(m, t->place[0], t->place[1]);
    while (*link != t)
        link = &(*link)->next;
    *link = t->next;
    t->next = m->spare;
    m->spare = t;
}

static isitl_status deepen(itl_lattice_melt *m, tile *t, isitl_error *error)
{
    const int32_t capacity = ITL_MAX(2 * t->capacity, 4 * ITL_LEVELS_AT_ONCE);
    if (capacity > ITL_MOST_LEVELS)
        return itl_too_many_nodes(error);
    const size_t old = (size_t)t->capacity * ITL_TILE_COLUMNS,
                 nodes = (size_t)capacity * ITL_TILE_COLUMNS;
    double *times = itl_allocate(m->arena, nodes, sizeof(double) + TIMES * sizeof(float));
    if (!times)
        return ITL_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < TIMES; i++) {
        float *rises = (float *)(times + nodes) + i * nodes;
        t->rises[i] = old ? memcpy(rises, t->rises[i], old * sizeof *rises) : rises;
    }
    if (old) {
        memcpy(times, t->melt_times, old * sizeof *times);
        itl_release(m->arena, t->melt_times);
    }
    t->melt_times = times;
    t->capacity = capacity;
    return ISITL_OK;
}

static void gather(itl_lattice_melt *m, const tile *t, int when)
{
    const double cell = m->lattice.cell, middle = (ITL_TILE_SIDE - 1) / 2.0;
    const double centre[] = {((double)t->place[0] * ITL_TILE_SIDE + middle) * cell,
                             ((double)t->place[1] * ITL_TILE_SIDE + middle) * cell};
    m->kernels->gather(&m->snapshots[when].terms, m->snapshots[when].limits, centre, cell,
                       &m->gathered);
}

/* The next few levels of the tile that was last gathered. */
static isitl_status sum_levels(itl_lattice_melt *m, tile *t, int when, int32_t level,
                               isitl_error *error)
{
    snapshot *s = &m->snapshots[when];
    const size_t stride = (size_t)s->terms.capacity;
    if (level == t->capacity)
        ITL_TRY(deepen(m, t, error));
    if (s->capacity < t->capacity) {
        itl_release(m->arena, s->factors);
        ITL_NEW(s->factors, (size_t)t->capacity * stride, m->arena, error);
        s->capacity = t->capacity;
        s->ready = 0;
    }
    for (; s->ready < level + ITL_LEVELS_AT_ONCE; s->ready++)
        m->kernels->depth_factors(&s->terms, itl_level_depth(&m->lattice, s->ready),
                                  s->factors + (size_t)s->ready * stride);
    m->kernels->sum_levels(&m->gathered, s->factors + (size_t)level * stride, stride,
                           t->rises[when] + (size_t)level * ITL_TILE_COLUMNS);
    return ISITL_OK;
}

/* A bit for each column that is molten at this level. */
static uint32_t molten_columns(const itl_lattice_melt *m, const tile *t, int when, int32_t level)
{
    const float *rises = t->rises[when] + (size_t)level * ITL_TILE_COLUMNS;
    uint32_t bits = 0;
    for (int i = 0; i < ITL_TILE_COLUMNS; i++)
        bits |= rises[i] >= m->step.threshold ? 1U << i : 0;
    return bits;
}

static isitl_status report_crossings(itl_lattice_melt *m, tile *t, int32_t level,
                                     isitl_error *error)
{
    const uint32_t now = molten_columns(m, t, NOW, level);
    const uint32_t before = level < t->molten ? molten_columns(m, t, BEFORE, level) : 0;
    for (uint32_t changed = now ^ before; changed; changed &= changed - 1) {
        const int i = __builtin_ctz(changed), row = i / ITL_TILE_SIDE, column = i % ITL_TILE_SIDE;
        const size_t node = (size_t)level * ITL_TILE_COLUMNS + (size_t)i;
        const double rises[] = {t->rises[NOW][node], t->rises[BEFORE][node],
                                t->rises[EARLIER][node]};
        if (now >> i & 1) {
            t->melt_times[node] = itl_melting_time(&m->step, rises);
            continue;
        }
        double results[ITL_MELTING_RESULTS] = {
            ((double)t->place[0] * ITL_TILE_SIDE + column) * m->lattice.cell,
            ((double)t->place[1] * ITL_TILE_SIDE + row) * m->lattice.cell,
            itl_level_height(&m->lattice, level), t->melt_times[node]};
        itl_describe_freezing(&m->step, rises, itl_level_depth(&m->lattice, level), results);
        ITL_TRY(itl_result_rows_put(m->rows, results, error));
    }
    return ISITL_OK;
}

static isitl_status spread(itl_lattice_melt *m, const tile *t, isitl_error *error)
{
    static const struct {
        uint32_t columns;
        int32_t x, y;
    } sides[] = {{0x1111, -1, 0}, {0x8888, 1, 0}, {0x000f, 0, -1}, {0xf000, 0, 1}};
    const uint32_t molten = molten_columns(m, t, NOW, 0);
    for (size_t i = 0; i < ITL_LENGTH(sides); i++)
        if (molten & sides[i].columns)
            ITL_TRY(activate(m, t->place[0] + sides[i].x, t->place[1] + sides[i].y, error));
    return ISITL_OK;
}

static isitl_status update(itl_lattice_melt *m, tile *t, isitl_error *error)
{
    float *oldest = t->rises[EARLIER];
    t->rises[EARLIER] = t->rises[BEFORE];
    t->rises[BEFORE] = t->rises[NOW];
    t->rises[NOW] = oldest;

    int32_t levels = 0, molten = 0;
    gather(m, t, NOW);
    while (molten == levels || levels < t->molten) {
        ITL_TRY(sum_levels(m, t, NOW, levels, error));
        levels += ITL_LEVELS_AT_ONCE;
        while (molten < levels && molten_columns(m, t, NOW, molten))
            molten++;
    }
    if (t->known < molten)
        gather(m, t, BEFORE);
    for (int32_t level = t->known; level < molten; level += ITL_LEVELS_AT_ONCE)
        ITL_TRY(sum_levels(m, t, BEFORE, level, error));
    for (int32_t level = 0; level < ITL_MAX(molten, t->molten); level++)
        ITL_TRY(report_crossings(m, t, level, error));
    t->known = levels;
    t->molten = molten;
    return spread(m, t, error);
}

static isitl_status take_snapshot(itl_lattice_melt *m, double time, const itl_segment *beam,
                                  isitl_error *error)
{
    const snapshot spare = m->snapshots[BEFORE];
    m->snapshots[BEFORE] = m->snapshots[NOW];
    m->snapshots[NOW] = spare;
    m->snapshots[NOW].ready = 0;
    itl_crossing_step *step = &m->step;
    step->times[EARLIER] = step->times[BEFORE];
    step->times[BEFORE] = step->times[NOW];
    step->times[NOW] = time;
    step->spot = beam ? 4 * sqrt(beam->variance) : 0;
    if (beam)
        itl_segment_place(beam, time, step->beam);
    snapshot *now = &m->snapshots[NOW];
    ITL_TRY(itl_terms_build(&now->terms, m->history, &(itl_terms_request){time, time, step->beam},
                            error));
    m->kernels->find_limits(&now->terms, m->lattice.cell, now->limits);
    return ISITL_OK;
}

isitl_status itl_lattice_melt_start(itl_lattice_melt *melt, itl_lattice lattice, double time,
                                    const itl_segment *beam, isitl_error *error)
{
    melt->lattice = lattice;
    return take_snapshot(melt, time, beam, error);
}

/* Melting starts within the spot, a little behind the beam's centre. */
static isitl_status activate_under_beam(itl_lattice_melt *m, isitl_error *error)
{
    const double reach = m->step.spot / 2 / m->lattice.cell + 0.5;
    int32_t low[2], high[2];
    for (int axis = 0; axis < 2; axis++) {
        const double centre = m->step.beam[axis] / m->lattice.cell + 0.5;
        low[axis] = (int32_t)floor((centre - reach) / ITL_TILE_SIDE);
        high[axis] = (int32_t)floor((centre + reach) / ITL_TILE_SIDE);
    }
    for (int32_t y = low[1]; y <= high[1]; y++)
        for (int32_t x = low[0]; x <= high[0]; x++)
            ITL_TRY(activate(m, x, y, error));
    return ISITL_OK;
}

isitl_status itl_lattice_melt_advance(itl_lattice_melt *m, double time, const itl_segment *beam,
                                      isitl_error *error)
{
    ITL_TRY(take_snapshot(m, time, beam, error));
    if (beam)
        ITL_TRY(activate_under_beam(m, error));
    for (size_t i = 0; i < m->count; i++) /* which grows as the melt spreads */
        ITL_TRY(update(m, m->active[i], error));
    size_t kept = 0;
    for (size_t i = 0; i < m->count; i++)
        if (m->active[i]->molten)
            m->active[kept++] = m->active[i];
        else
            retire(m, m->active[i]);
    m->count = kept;
    return ISITL_OK;
}

bool itl_lattice_melt_is_frozen(const itl_lattice_melt *melt)
{
    return !melt->count;
}
