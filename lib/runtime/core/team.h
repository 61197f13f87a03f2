/* A team of threads for loops that last microseconds, which is less than it takes to wake a thread.
 *
 * One thread leads, and the others spin until it posts a loop. Each takes the same parts of every
 * loop if it can, so that their data stays in its cache. The leader does whatever no other has
 * taken, so the result is the same even if the host's parallel_for runs its tasks one by one. */
#ifndef ITL_RUNTIME_CORE_TEAM_H
#define ITL_RUNTIME_CORE_TEAM_H

#include "runtime/core/context.h"

enum {
    ITL_TEAM_PARTS = 16
};

typedef struct itl_team itl_team;

/* Calls `lead` once, on any of the context's threads. The team is NULL if there is only one. */
void itl_team_run(const isitl_context *context, void (*lead)(itl_team *team, void *user),
                  void *user);

/* Runs task(job, 0) ... task(job, ITL_TEAM_PARTS - 1). Only the leader may call this. */
void itl_team_for(itl_team *team, isitl_task_fn task, void *job);

#endif
