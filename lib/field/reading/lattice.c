/* Recognising a grid in a cloud of points, in any order and in linear time. */
#include "field/reading/source.h"

enum {
    MAX_PLANES = 1 << 15, /* along one axis */
    SLOTS = 4 * MAX_PLANES
};

/* The distinct coordinates along one axis, and the plane that each belongs to. */
typedef struct {
    struct {
        float place;
        int32_t plane; /* from 1, and 0 in an empty slot */
    } slots[SLOTS];
    double places[MAX_PLANES];
    int32_t count;
} planes;

static inline size_t slot_of(const planes *p, float place)
{
    uint32_t bits;
    place += 0; /* so that zero has one sign */
    memcpy(&bits, &place, sizeof bits);
    size_t slot = (bits * 0x9e3779b97f4a7c15u >> 40) % SLOTS;
    while (p->slots[slot].plane && p->slots[slot].place != place)
        slot = (slot + 1) % SLOTS;
    return slot;
}

/* False if there are too many for a grid. */
static bool collect(planes *p, const float *places, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i && places[i] == places[i - 1])
            continue;
        const size_t slot = slot_of(p, places[i]);
        if (p->slots[slot].plane)
            continue;
        if (p->count == MAX_PLANES)
            return false;
        p->slots[slot].place = places[i];
        p->slots[slot].plane = 1;
        p->places[p->count++] = places[i];
    }
    return true;
}

/* Coordinates that differ only in their last printed digit are one plane, at their mean. */
static void merge(planes *p, double origin)
{
    const int32_t distinct = p->count;
    itl_sort(p->places, distinct);
    double widest = 0, sum = 0, before = p->places[0];
    for (int32_t i = 1; i < distinct; i++)
        widest = fmax(widest, p->places[i] - p->places[i - 1]);
    const double farthest =
        fmax(fabs(origin + p->places[0]), fabs(origin + p->places[distinct - 1]));
    const double rounding = fmin(2e-5 * farthest, 0.02 * widest);
    p->count = 1;
    for (int32_t i = 0, members = 0; i < distinct; i++) {
        const double place = p->places[i];
        if (place - before > rounding) {
            p->count++;
            sum = members = 0;
        }
        before = place;
        p->slots[slot_of(p, (float)place)].plane = p->count;
        p->places[p->count - 1] = origin + (sum += place) / ++members;
    }
}

/* Returns the nodes that have a value. */
static size_t scatter(const itl_source *source, const planes *axes, float *const grids[2],
                      bool *seen, size_t *conflicts)
{
    size_t filled = 0;
    for (size_t i = 0; i < source->count; i++) {
        size_t node = 0;
        for (int axis = 2; axis >= 0; axis--)
            node = node * axes[axis].count +
                   axes[axis].slots[slot_of(&axes[axis], source->columns[axis][i])].plane - 1;
        const float temperature = source->columns[ITL_TEMPERATURE][i];
        /* A node that an absent element shares with a present one has the latter's value. */
        if (seen[node] && grids[0][node] != ITL_ABSENT_VALUE) {
            *conflicts += temperature != ITL_ABSENT_VALUE &&
                          fabsf(temperature - grids[0][node]) > 0.05f * fabsf(temperature);
            continue;
        }
        filled += !seen[node];
        seen[node] = true;
        grids[0][node] = temperature;
        if (grids[1])
            grids[1][node] = source->columns[ITL_METAL][i];
    }
    return filled;
}

static isitl_status find_grid(itl_source *source, itl_arena *scratch, isitl_error *error)
{
    planes *axes;
    double nodes = 1;
    ITL_NEW(axes, 3, scratch, error);
    for (int axis = 0; axis < 3; axis++) {
        if (!collect(&axes[axis], source->columns[axis], source->count))
            return ISITL_OK;
        merge(&axes[axis], source->origin[axis]);
        nodes *= axes[axis].count;
    }
    if (nodes > (double)source->count)
        return ISITL_OK;
    float *grids[2] = {0};
    bool *seen;
    size_t conflicts = 0;
    ITL_NEW(seen, nodes, scratch, error);
    for (int i = 0; i < (source->columns[ITL_METAL] ? 2 : 1); i++)
        ITL_NEW(grids[i], nodes, &source->arena, error);
    const size_t filled = scatter(source, axes, grids, seen, &conflicts);
    if (conflicts > filled / 200 && source->count >= 2 * filled)
        return ITL_FAIL(
            error, ISITL_ERROR_DATA,
            "its points are repeated with other temperatures: export one time step to each file");
    const bool complete = (double)filled == nodes;
    for (int column = 0; column < ITL_SOURCE_COLUMNS; column++) {
        float *grid = column < ITL_TEMPERATURE ? NULL : grids[column - ITL_TEMPERATURE];
        itl_release(&source->arena, complete ? source->columns[column] : grid);
        source->columns[column] = complete ? grid : source->columns[column];
    }
    for (int axis = 0; complete && axis < 3; axis++) {
        source->counts[axis] = axes[axis].count;
        ITL_NEW(source->axes[axis], axes[axis].count, &source->arena, error);
        memcpy(source->axes[axis], axes[axis].places, axes[axis].count * sizeof(double));
    }
    source->count = complete ? filled : source->count;
    return ISITL_OK;
}

isitl_status itl_source_find_grid(itl_source *source, isitl_error *error)
{
    itl_arena scratch = itl_arena_on(source->arena.context);
    return source->axes[0] || !source->count
               ? ISITL_OK
               : itl_arena_end(&scratch, find_grid(source, &scratch, error));
}
