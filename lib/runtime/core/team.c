#include "runtime/core/team.h"

#include "runtime/core/numeric.h"

#include <sched.h>
#include <stdatomic.h>

enum {
    SPINS = 4096 /* before a waiting thread gives way, in case the cores are oversubscribed */
};

/* On a cache line of its own. */
typedef struct {
    _Alignas(64) atomic_uint value;
} counter;

struct itl_team {
    counter loop; /* the number of the last that was posted */
    counter finished;
    counter claims[ITL_TEAM_PARTS]; /* the last loop in which each part was taken */
    isitl_task_fn task;
    void *job;
    atomic_int arrived;
    atomic_bool dismissed;
    int32_t size;
    void (*lead)(itl_team *team, void *user);
    void *user;
};

static void wait_briefly(int *spins)
{
    if (++*spins > SPINS)
        sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

/* A claim keeps its loop alive, so the task and the job are stable while a part runs. */
static bool try_part(itl_team *team, unsigned loop, int32_t part)
{
    unsigned last = loop - 1;
    if (!atomic_compare_exchange_strong(&team->claims[part].value, &last, loop))
        return false;
    team->task(team->job, part);
    return true;
}

/* A member's own parts from their start, and then each other's from their end. */
static void take_parts(itl_team *team, int32_t member, unsigned loop)
{
    unsigned done = 0;
    for (int32_t turn = 0; turn < team->size; turn++) {
        const int32_t owner = (member + turn) % team->size,
                      first = (int32_t)itl_share(ITL_TEAM_PARTS, team->size, owner),
                      count = (int32_t)itl_share(ITL_TEAM_PARTS, team->size, owner + 1) - first;
        for (int32_t i = 0; i < count && try_part(team, loop, first + (turn ? count - 1 - i : i));
             i++)
            done++;
    }
    if (done)
        atomic_fetch_add(&team->finished.value, done);
}

void itl_team_for(itl_team *team, isitl_task_fn task, void *job)
{
    if (!team) {
        for (int32_t part = 0; part < ITL_TEAM_PARTS; part++)
            task(job, part);
        return;
    }
    team->task = task;
    team->job = job;
    const unsigned loop = atomic_fetch_add(&team->loop.value, 1) + 1;
    take_parts(team, 0, loop);
    for (int spins = 0; atomic_load(&team->finished.value) != loop * ITL_TEAM_PARTS;)
        wait_briefly(&spins);
}

static void join(void *user, int32_t index)
{
    (void)index;
    itl_team *team = user;
    const int32_t member = atomic_fetch_add(&team->arrived, 1);
    if (member == 0) {
        team->lead(team, team->user);
        atomic_store(&team->dismissed, true);
    }
    int spins = 0;
    for (unsigned seen = 0; !atomic_load(&team->dismissed); wait_briefly(&spins)) {
        const unsigned loop = atomic_load(&team->loop.value);
        if (loop != seen) {
            take_parts(team, member, seen = loop);
            spins = 0;
        }
    }
}

void itl_team_run(const isitl_context *context, void (*lead)(itl_team *team, void *user),
                  void *user)
{
    itl_team team = {.size = ITL_MIN(context->threads, ITL_TEAM_PARTS), .lead = lead, .user = user};
    if (team.size > 1)
        itl_parallel_for(context, team.size, join, &team);
    else
        lead(NULL, user);
}
