/* The context's own parallel_for, on POSIX threads. */
#include "runtime/core/context.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

/* A training step lasts under a millisecond, so a thread polls this often before it sleeps. */
enum {
    POLLS = 2000
};

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t wake;
    atomic_flag busy;     /* one loop at a time; other callers run theirs alone */
    atomic_int unclaimed; /* tasks of the current loop */
    atomic_int unfinished;
    atomic_bool stopping;
    isitl_task_fn task;
    void *job;
    int32_t count;
    pid_t owner; /* a forked child has none of the workers */
    int32_t started;
    pthread_t workers[];
} thread_pool;

static void run_tasks(thread_pool *pool)
{
    int left = atomic_load(&pool->unclaimed);
    while (left > 0) {
        if (!atomic_compare_exchange_weak(&pool->unclaimed, &left, left - 1))
            continue;
        /* A claim keeps its loop alive, so `task`, `job` and `count` are stable here. */
        pool->task(pool->job, pool->count - left);
        atomic_fetch_sub(&pool->unfinished, 1);
        left = atomic_load(&pool->unclaimed);
    }
}

static bool idle(thread_pool *pool)
{
    return atomic_load(&pool->unclaimed) == 0 && !atomic_load(&pool->stopping);
}

static void *work(void *argument)
{
    thread_pool *pool = argument;
    while (!atomic_load(&pool->stopping)) {
        run_tasks(pool);
        for (int poll = 0; poll < POLLS && idle(pool); poll++)
            sched_yield();
        if (!idle(pool))
            continue;
        pthread_mutex_lock(&pool->lock);
        while (idle(pool))
            pthread_cond_wait(&pool->wake, &pool->lock);
        pthread_mutex_unlock(&pool->lock);
    }
    return NULL;
}

static void wake_workers(thread_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
}

static void parallel_for(void *user, int32_t count, isitl_task_fn task, void *job)
{
    thread_pool *pool = user;
    if (getpid() != pool->owner || atomic_flag_test_and_set(&pool->busy)) {
        for (int32_t index = 0; index < count; index++)
            task(job, index);
        return;
    }
    pool->task = task;
    pool->job = job;
    pool->count = count;
    atomic_store(&pool->unfinished, count);
    atomic_store(&pool->unclaimed, count);
    wake_workers(pool);
    run_tasks(pool);
    /* A task may be a whole simulation, which is too long to keep a core busy waiting for. */
    for (long poll = 0; atomic_load(&pool->unfinished) > 0; poll++)
        if (poll < 100L * POLLS)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    atomic_flag_clear(&pool->busy);
}

static void destroy_pool(const isitl_context *context, thread_pool *pool)
{
    if (getpid() == pool->owner) {
        atomic_store(&pool->stopping, true);
        wake_workers(pool);
        for (int32_t i = 0; i < pool->started; i++)
            pthread_join(pool->workers[i], NULL);
        pthread_cond_destroy(&pool->wake);
        pthread_mutex_destroy(&pool->lock);
    }
    context->release(context->allocator_user, pool);
}

static void stop_threads(isitl_context *context)
{
    destroy_pool(context, context->parallel_user);
}

/* Workers start with signals blocked, so that the host's handlers run on the host's threads. */
static void start_workers(thread_pool *pool, int32_t count)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (pool->started < count &&
           !pthread_create(&pool->workers[pool->started], NULL, work, pool))
        pool->started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static int32_t usable_cores(void)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (!sched_getaffinity(0, sizeof allowed, &allowed))
        cores = CPU_COUNT(&allowed);
#endif
    return cores < 1 ? 1 : cores > ITL_MAX_THREADS ? ITL_MAX_THREADS : (int32_t)cores;
}

isitl_status isitl_context_set_threads(isitl_context *context, int32_t count, isitl_error *error)
{
    ITL_REQUIRE(context, error);
    if (count < 0 || count > ITL_MAX_THREADS)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "%d threads: give 1 to %d, or 0 for every core", count, ITL_MAX_THREADS);
    if (count == 0)
        count = usable_cores();
    if (count == 1)
        return isitl_context_set_parallel_for(context, NULL, NULL, 1, error);

    if (context->region)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "a context with no heap cannot start threads: give it the host's own");
    thread_pool *pool =
        context->allocate(context->allocator_user, sizeof *pool + count * sizeof(pthread_t));
    if (!pool)
        return ITL_FAIL(error, ISITL_ERROR_MEMORY, "out of memory for %d threads", count);
    *pool = (thread_pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .wake = PTHREAD_COND_INITIALIZER,
                          .busy = ATOMIC_FLAG_INIT,
                          .owner = getpid()};
    start_workers(pool, count - 1);
    if (pool->started < count - 1) {
        destroy_pool(context, pool);
        return ITL_FAIL(error, ISITL_ERROR_MEMORY, "the system refused %d threads: ask for fewer",
                        count);
    }
    ITL_TRY(isitl_context_set_parallel_for(context, parallel_for, pool, count, error));
    context->stop_threads = stop_threads;
    return ISITL_OK;
}
