#include "scan/packing.h"

typedef struct {
    double origin[2], epoch;
    int32_t puff_count, recent_count, next_merge, coarsened;
} header;

static size_t packed_bytes(int32_t puffs, int32_t recent)
{
    return sizeof(header) + (size_t)recent * sizeof(itl_segment) +
           (size_t)puffs * ITL_PUFF_VALUES * sizeof(float);
}

size_t itl_most_packed_bytes(int32_t puffs)
{
    return packed_bytes(puffs, ITL_RECENT_SEGMENTS);
}

size_t itl_pack_history(const itl_heat_history *h, char *bytes)
{
    const header head = {{h->origin[0], h->origin[1]},
                         h->epoch,
                         h->puff_count,
                         h->recent_count,
                         h->next_merge,
                         h->coarsened};
    char *at = mempcpy(bytes, &head, sizeof head);
    at = mempcpy(at, h->recent, (size_t)h->recent_count * sizeof *h->recent);
    for (int i = 0; i < ITL_PUFF_VALUES; i++)
        at = mempcpy(at, h->puffs[i], (size_t)h->puff_count * sizeof(float));
    return (size_t)(at - bytes);
}

bool itl_unpack_history(const char *bytes, size_t size, itl_heat_history *h)
{
    header head;
    if (size < sizeof head)
        return false;
    memcpy(&head, bytes, sizeof head);
    if ((uint32_t)head.puff_count > (uint32_t)h->puff_capacity ||
        (uint32_t)head.next_merge > (uint32_t)h->puff_capacity ||
        (uint32_t)head.recent_count > ITL_RECENT_SEGMENTS ||
        size != packed_bytes(head.puff_count, head.recent_count))
        return false;
    memcpy(h->origin, head.origin, sizeof h->origin);
    h->epoch = head.epoch;
    h->puff_count = head.puff_count;
    h->recent_count = head.recent_count;
    h->next_merge = head.next_merge;
    h->coarsened = head.coarsened;
    const size_t recent = (size_t)h->recent_count * sizeof *h->recent,
                 values = (size_t)h->puff_count * sizeof(float);
    memcpy(h->recent, bytes + sizeof head, recent);
    for (size_t i = 0; i < ITL_PUFF_VALUES; i++)
        memcpy(h->puffs[i], bytes + sizeof head + recent + i * values, values);
    return true;
}
