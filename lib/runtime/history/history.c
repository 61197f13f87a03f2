#include "runtime/history/history.h"

/* What one puff may stand for. The first is the variance of its parts' centres, and the second the
 * standard deviation of their variances, each over their mean variance. */
static const double most_spread = 0.08, most_scatter = 0.04;

enum {
    MERGE_EVERY = 32 /* new puffs */
};

typedef struct {
    double at[ITL_PUFF_VALUES];
} puff;

isitl_status itl_heat_history_init(itl_heat_history *history, int32_t capacity, itl_arena *arena,
                                   isitl_error *error)
{
    history->puff_capacity = capacity;
    for (int i = 0; i < ITL_PUFF_VALUES; i++)
        ITL_NEW(history->puffs[i], capacity, arena, error);
    return ISITL_OK;
}

void itl_heat_history_clear(itl_heat_history *history, itl_medium medium)
{
    history->medium = medium;
    history->puff_count = history->recent_count = 0;
    history->next_merge = MERGE_EVERY;
    history->coarsened = false;
}

static puff get_puff(const itl_heat_history *h, int32_t index)
{
    puff p;
    for (int i = 0; i < ITL_PUFF_VALUES; i++)
        p.at[i] = h->puffs[i][index];
    return p;
}

static void put_puff(itl_heat_history *h, int32_t index, const puff *p)
{
    for (int i = 0; i < ITL_PUFF_VALUES; i++)
        h->puffs[i][index] = (float)p->at[i];
}

/* The Gaussian with the moments of both. */
static puff merged(const puff *a, const puff *b)
{
    const double energy = a->at[ITL_PUFF_ENERGY] + b->at[ITL_PUFF_ENERGY];
    const double share = b->at[ITL_PUFF_ENERGY] / energy, both = share * (1 - share);
    puff sum, gap;
    for (int i = 0; i < ITL_PUFF_VALUES; i++) {
        gap.at[i] = b->at[i] - a->at[i];
        sum.at[i] = a->at[i] + share * gap.at[i];
    }
    sum.at[ITL_PUFF_ENERGY] = energy;
    sum.at[ITL_PUFF_XX] += both * gap.at[ITL_PUFF_X] * gap.at[ITL_PUFF_X];
    sum.at[ITL_PUFF_XY] += both * gap.at[ITL_PUFF_X] * gap.at[ITL_PUFF_Y];
    sum.at[ITL_PUFF_YY] += both * gap.at[ITL_PUFF_Y] * gap.at[ITL_PUFF_Y];
    sum.at[ITL_PUFF_SCATTER] +=
        both * ITL_MAX(itl_square(gap.at[ITL_PUFF_ZZ]), itl_square(gap.at[ITL_PUFF_OWN]));
    return sum;
}

static bool is_accurate(const puff *p, double slack)
{
    const double own = p->at[ITL_PUFF_OWN], least = ITL_MIN(own, p->at[ITL_PUFF_ZZ]);
    return p->at[ITL_PUFF_XX] + p->at[ITL_PUFF_YY] - 2 * own <= slack * most_spread * own &&
           p->at[ITL_PUFF_SCATTER] <= itl_square(slack * most_scatter * least);
}

/* Each puff takes in the later ones that it can. Those are left with no energy, and are dropped. */
static void merge_puffs(itl_heat_history *h, double slack)
{
    float *energy = h->puffs[ITL_PUFF_ENERGY];
    const float *x = h->puffs[ITL_PUFF_X], *y = h->puffs[ITL_PUFF_Y], *zz = h->puffs[ITL_PUFF_ZZ];
    int32_t kept = 0;
    for (int32_t i = 0; i < h->puff_count; i++) {
        if (!(energy[i] > 0))
            continue;
        puff p = get_puff(h, i);
        /* Two equal puffs could not be farther apart. These also keep a faint puff from being
         * taken in by a strong one far away, which would hardly change that one's moments. */
        const float reach = (float)(4 * slack * most_spread * p.at[ITL_PUFF_OWN]);
        const float youngest = zz[i] * (float)(1 - 2 * slack * most_scatter);
        for (int32_t j = i + 1; j < h->puff_count && zz[j] >= youngest; j++) {
            const float dx = x[j] - x[i], dy = y[j] - y[i];
            if (dx * dx + dy * dy > reach || !(energy[j] > 0))
                continue;
            const puff other = get_puff(h, j), sum = merged(&p, &other);
            if (is_accurate(&sum, slack)) {
                p = sum;
                energy[j] = 0;
            }
        }
        put_puff(h, kept++, &p);
    }
    h->puff_count = kept;
}

static void move_epoch(itl_heat_history *h, double now)
{
    static const int growing[] = {ITL_PUFF_XX, ITL_PUFF_YY, ITL_PUFF_ZZ, ITL_PUFF_OWN};
    const float growth = (float)(2 * h->medium.diffusivity * (now - h->epoch));
    for (size_t k = 0; k < ITL_LENGTH(growing); k++)
        for (int32_t i = 0; i < h->puff_count; i++)
            h->puffs[growing[k]][i] += growth;
    h->epoch = now;
}

static void make_room(itl_heat_history *h, double now)
{
    move_epoch(h, now);
    merge_puffs(h, 1);
    for (double slack = 1; h->puff_count + MERGE_EVERY > h->puff_capacity;) {
        slack *= 1.5;
        merge_puffs(h, slack);
        h->coarsened = true;
    }
    const int32_t next = h->puff_count + ITL_MAX(MERGE_EVERY, h->puff_count / 8);
    h->next_merge = ITL_MIN(next, h->puff_capacity);
}

/* Turns the start of a segment, up to `end`, into a puff. */
static void cut_puff(itl_heat_history *h, itl_segment *s, double end, double now)
{
    if (h->puff_count >= h->next_merge)
        make_room(h, now);
    const double duration = end - s->start, middle = s->start + duration / 2;
    const double rate = 2 * h->medium.diffusivity, grown = rate * (h->epoch - middle);
    const double time_variance = duration * duration / 12, own = s->variance + grown,
                 *v = s->velocity;
    double place[2];
    itl_segment_place(s, middle, place);
    const puff p = {{[ITL_PUFF_ENERGY] = s->power * duration,
                     [ITL_PUFF_X] = place[0] - h->origin[0],
                     [ITL_PUFF_Y] = place[1] - h->origin[1],
                     [ITL_PUFF_XX] = own + time_variance * v[0] * v[0],
                     [ITL_PUFF_XY] = time_variance * v[0] * v[1],
                     [ITL_PUFF_YY] = own + time_variance * v[1] * v[1],
                     [ITL_PUFF_ZZ] = h->medium.depth_variance + grown,
                     [ITL_PUFF_OWN] = own,
                     [ITL_PUFF_SCATTER] = rate * rate * time_variance}};
    put_puff(h, h->puff_count++, &p);
    itl_segment_place(s, end, s->from);
    s->start = end;
}

/* The end of the longest start of a segment that one puff can stand for. */
static double puff_end(const itl_heat_history *h, const itl_segment *s, double now)
{
    const double rate = 2 * h->medium.diffusivity, grown = rate * (now - s->start);
    const double own = s->variance + grown, least = fmin(own, h->medium.depth_variance + grown);
    const double speed = itl_segment_speed(s), by_age = most_scatter * least / rate;
    const double deviation = speed > 0 ? fmin(by_age, sqrt(most_spread * own) / speed) : by_age;
    return fmin(s->start + sqrt(12) * deviation, s->end);
}

static void drop_recent(itl_heat_history *h, int32_t count)
{
    h->recent_count -= count;
    memmove(h->recent, h->recent + count, (size_t)h->recent_count * sizeof *h->recent);
}

void itl_heat_history_compress(itl_heat_history *h, double now, double until)
{
    /* A new puff's variances are held in floats at the epoch, so that must not be long ago. */
    if (now - h->epoch > 16 * ITL_RECENT_AGE)
        move_epoch(h, now);
    int32_t done = 0;
    while (done < h->recent_count) {
        itl_segment *s = &h->recent[done];
        const double end = puff_end(h, s, now);
        if (end > until || !(end > s->start))
            break;
        cut_puff(h, s, end, now);
        done += end == s->end;
    }
    drop_recent(h, done);
}

void itl_heat_history_add(itl_heat_history *h, const itl_segment *segment)
{
    if (!(segment->end > segment->start && segment->power > 0))
        return;
    if (itl_heat_history_is_empty(h)) {
        memcpy(h->origin, segment->from, sizeof h->origin);
        h->epoch = segment->start;
    }
    if (h->recent_count == ITL_RECENT_SEGMENTS)
        itl_heat_history_compress(h, segment->start, h->recent[0].end);
    if (h->recent_count == ITL_RECENT_SEGMENTS) { /* too brief for the clock to divide */
        cut_puff(h, &h->recent[0], h->recent[0].end, segment->start);
        drop_recent(h, 1);
    }
    h->recent[h->recent_count++] = *segment;
}
