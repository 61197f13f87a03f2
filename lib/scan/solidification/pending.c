#include "scan/solidification/pending.h"

static itl_melting *slot_of(const itl_pending *p, const int32_t node[3])
{
    const uint64_t key =
        (uint32_t)node[0] + ((uint64_t)(uint32_t)node[1] << 20) + ((uint64_t)node[2] << 44);
    size_t at = (size_t)(key * 0x9e3779b97f4a7c15 >> 32) % p->capacity;
    while (p->slots[at].is_used && memcmp(p->slots[at].node, node, sizeof p->slots->node) != 0)
        at = (at + 1) % p->capacity;
    return &p->slots[at];
}

/* Gives away what has frozen before `horizon`, and puts the rest in a table with room to spare. */
static isitl_status settle(itl_pending *p, double horizon, isitl_error *error)
{
    itl_melting *old = p->slots;
    const size_t old_capacity = p->capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].is_used && old[i].results[ISITL_MELTING_RESULT_FREEZE_TIME] < horizon) {
            old[i].is_used = false;
            p->count--;
            ITL_TRY(itl_result_rows_put(p->rows, old[i].results, error));
        }
    p->capacity = 4 * p->count + 4096;
    ITL_NEW(p->slots, p->capacity, p->arena, error);
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].is_used)
            *slot_of(p, old[i].node) = old[i];
    itl_release(p->arena, old);
    return ISITL_OK;
}

isitl_status itl_pending_add(itl_pending *p, const itl_melting *melting, double horizon,
                             isitl_error *error)
{
    enum {
        MELTS = ISITL_MELTING_RESULT_MELT_TIME,
        FREEZES = ISITL_MELTING_RESULT_FREEZE_TIME
    };
    if (2 * p->count >= p->capacity) {
        p->settled = fmax(p->settled, horizon);
        ITL_TRY(settle(p, p->settled, error));
    }
    itl_melting *slot = slot_of(p, melting->node);
    double melts = fmax(melting->results[MELTS], p->settled);
    if (melts >= melting->results[FREEZES])
        return ISITL_OK;
    const bool overlaps = slot->is_used && melts <= slot->results[FREEZES];
    if (overlaps)
        melts = fmin(melts, slot->results[MELTS]);
    else if (slot->is_used)
        ITL_TRY(itl_result_rows_put(p->rows, slot->results, error));
    else
        p->count++;
    if (!overlaps || melting->results[FREEZES] > slot->results[FREEZES])
        *slot = *melting;
    slot->is_used = true;
    slot->results[MELTS] = melts;
    return ISITL_OK;
}

isitl_status itl_pending_flush(itl_pending *pending, isitl_error *error)
{
    pending->settled = 0;
    return pending->count ? settle(pending, INFINITY, error) : ISITL_OK;
}
