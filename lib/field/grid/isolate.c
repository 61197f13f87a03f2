/* A pool is the connected molten region at the beam. */
#include "field/grid/isolate.h"

#include "field/grid/components.h"

typedef struct {
    itl_grid *grid;
    const itl_grid_survey *survey;
    const itl_placement *placement;
    itl_arena *arena;
    float *temperature, *metal; /* the copies, once there is something to change */
    itl_run seed;               /* lies in the pool */
    int32_t removed;
} isolation;

static isitl_status copy_array(isolation *s, itl_array *array, float **copy, isitl_error *error)
{
    if (*copy)
        return ISITL_OK;
    ITL_NEW(*copy, itl_grid_size(s->grid->counts), s->arena, error);
    itl_array_copy(array, s->grid->counts, *copy);
    *array = itl_dense_array(*copy, s->grid->counts);
    return ISITL_OK;
}

/* The component that holds the seed, or -1. */
static int32_t component_of(const itl_components *found, const itl_run *seed)
{
    for (const itl_run *run = found->runs; run < found->runs + found->run_count; run++)
        if (run->k == seed->k && run->j == seed->j && run->first <= seed->first &&
            run->last >= seed->first)
            return run->component;
    return -1;
}

/* Metal that is joined to neither the bottom of the data nor the pool becomes gas. */
static isitl_status remove_spatter(isolation *s, bool *any, isitl_error *error)
{
    itl_grid *grid = s->grid;
    const int32_t *counts = grid->counts;
    itl_components found;
    if (!grid->metal.data)
        return ISITL_OK;
    ITL_TRY(itl_components_find(grid, &grid->metal, 0.5, (int32_t[3]){0},
                                (int32_t[]){counts[0] - 1, counts[1] - 1, counts[2] - 1}, &found,
                                s->arena, error));
    const int32_t pool = component_of(&found, &s->seed);
    for (const itl_run *run = found.runs; run < found.runs + found.run_count; run++) {
        if (run->component == pool || found.runs[run->component].k == found.runs->k)
            continue;
        ITL_TRY(copy_array(s, &grid->metal, &s->metal, error));
        memset(s->metal + itl_grid_index(counts, run->first, run->j, run->k), 0,
               (run->last - run->first + 1) * sizeof(float));
        *any = true;
    }
    return ISITL_OK;
}

/* Sets the marks of a run's nodes and of their neighbours. */
static void mark_around(const int32_t counts[3], const itl_run *run, uint8_t mark, uint8_t *marks)
{
    const int32_t first = ITL_MAX(run->first - 1, 0), last = ITL_MIN(run->last + 1, counts[0] - 1);
    for (int32_t k = ITL_MAX(run->k - 1, 0); k <= ITL_MIN(run->k + 1, counts[2] - 1); k++)
        for (int32_t j = ITL_MAX(run->j - 1, 0); j <= ITL_MIN(run->j + 1, counts[1] - 1); j++)
            memset(marks + itl_grid_index(counts, first, j, k), mark, last - first + 1);
}

/* Caps the temperature of hot regions other than the pool. Their neighbouring nodes are capped too,
 * or the cubic would overshoot the level at their rim. The pool's own neighbours decide where its
 * boundary lies, so they stay as they are. */
static isitl_status cap_other_regions(isolation *s, const itl_components *found, int32_t pool,
                                      float cap, isitl_error *error)
{
    const size_t size = itl_grid_size(s->grid->counts);
    uint8_t *marks;
    ITL_TRY(copy_array(s, &s->grid->temperature, &s->temperature, error));
    ITL_NEW(marks, size, s->arena, error);
    for (int of_pool = 0; of_pool < 2; of_pool++)
        for (const itl_run *run = found->runs; run < found->runs + found->run_count; run++)
            if ((run->component == pool) == of_pool)
                mark_around(s->grid->counts, run, !of_pool, marks);
    for (size_t node = 0; node < size; node++)
        if (marks[node] && s->temperature[node] > cap)
            s->temperature[node] = cap;
    itl_release(s->arena, marks);
    return ISITL_OK;
}

/* Removes other regions at one level. With `choose` the pool is chosen afresh, and otherwise it is
 * the region that holds the seed. What is removed stays hotter than the level `below`. */
static isitl_status isolate_level(isolation *s, double level, double below, bool choose,
                                  isitl_error *error)
{
    int32_t first[3], last[3];
    itl_components found;
    itl_grid_survey_box(s->grid, s->survey, level, first, last);
    ITL_TRY(itl_components_find(s->grid, &s->grid->temperature, level, first, last, &found,
                                s->arena, error));
    if (!found.count)
        return ISITL_OK;
    int32_t pool = choose ? 0 : component_of(&found, &s->seed);
    if (choose && found.count > 1)
        ITL_TRY(itl_components_choose(&found, s->grid, s->placement, s->survey->origin[2], &pool,
                                      s->arena, error));
    if (pool < 0)
        return ISITL_OK;
    s->seed = found.runs[pool];
    if (found.count == 1)
        return ISITL_OK;
    ITL_TRY(s->removed ? ISITL_OK : remove_spatter(s, &(bool){false}, error));
    s->removed = ITL_MAX(s->removed, found.count - 1);
    return cap_other_regions(s, &found, pool,
                             (float)fmax(ITL_COOLED_SHARE * level, sqrt(level * below)), error);
}

isitl_status itl_isolate_pool(itl_grid *grid, const itl_grid_survey *survey,
                              const itl_placement *placement, double solidus, const double *levels,
                              int32_t count, int32_t *removed, itl_arena *arena, isitl_error *error)
{
    isolation s = {grid, survey, placement, arena, .seed.k = -1};
    bool spatter = false, choose = true;
    if (!solidus && !count)
        ITL_TRY(remove_spatter(&s, &spatter, error));
    /* With no solidus, the pool is chosen at each level among the regions that the colder level
     * kept. */
    for (int32_t i = 0; !solidus && i < count && levels[i] <= survey->peak; i++)
        ITL_TRY(isolate_level(&s, levels[i], i ? levels[i - 1] : 0, true, error));
    /* With a solidus, the pool is chosen there, and each colder level keeps the region around
     * it. */
    int32_t colder = 0;
    while (colder < count && levels[colder] < solidus - 0.5)
        colder++;
    for (int32_t i = colder; solidus && i >= 0; i--) {
        const double level = i < colder ? levels[i] : solidus;
        if (level > survey->peak)
            continue;
        ITL_TRY(isolate_level(&s, level, i ? levels[i - 1] : 0, choose, error));
        choose = false;
    }
    *removed = s.removed + spatter;
    return ISITL_OK;
}
