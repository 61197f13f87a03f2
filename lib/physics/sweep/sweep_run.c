/* Running a sweep into a folder, on several threads and perhaps in several jobs.
 *
 * Until every run is there, the folder is held by a copy of the table, runs.csv.pending. Jobs read
 * and write either table only under the folder's lock. */
#include "formats/files/files.h"
#include "physics/sweep/sweep.h"
#include "runtime/core/numeric.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

/* What the threads share. */
typedef struct {
    isitl_sweep *sweep;
    const char *folder;
    char table[PATH_MAX], pending[PATH_MAX];
    itl_arena arena;
    int32_t *queue, count; /* the runs that this job has to simulate */
    atomic_int next, ended;
    atomic_bool stopping;
    isitl_status status; /* that stopped the sweep, with its message in `error` */
    isitl_error *error;
    pthread_t caller;
} sweep_job;

/* One run, on one thread. */
typedef struct {
    sweep_job *job;
    int32_t index;
    isitl_status saved;
    isitl_error cause; /* of a failure to save */
} sweep_run;

/* Builds a snapshot's path. `ending` is ".part" until its run has finished, and "" afterwards. */
static const char *locate(const sweep_job *job, int32_t run, int32_t snapshot, const char *ending,
                          char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s%s", job->folder, isitl_sweep_file(job->sweep, run, snapshot),
             ending);
    return path;
}

static int32_t saved_snapshots(const sweep_job *job, int32_t run)
{
    char path[PATH_MAX];
    int32_t count = 0;
    for (int32_t snapshot = 0; snapshot < job->sweep->snapshots; snapshot++)
        count += itl_file_is_regular(locate(job, run, snapshot, "", path));
    return count;
}

/* ---- The runs ---- */

/* The first failure is the one that is reported. */
static void stop(sweep_job *job, isitl_status status, const isitl_error *cause)
{
    if (atomic_exchange(&job->stopping, true))
        return;
    job->status = status;
    if (job->error)
        *job->error = *cause;
}

/* Stands for the host's callback in each run, and reports the whole sweep's progress to that. */
static int32_t follow_run(void *user, const char *stage, double fraction)
{
    (void)stage;
    sweep_job *job = user;
    isitl_error cause;
    if (pthread_equal(pthread_self(), job->caller) && !job->stopping &&
        itl_progress(job->arena.context, "simulating",
                     fmin((job->ended + fraction) / job->count, 0.999), &cause))
        stop(job, ISITL_ERROR_CANCELLED, &cause);
    return job->stopping;
}

static int32_t save_snapshot(void *user, int32_t snapshot, const isitl_field *field,
                             const double *report)
{
    sweep_run *run = user;
    isitl_sweep *sweep = run->job->sweep;
    itl_sweep_snapshot *result = &sweep->results[run->index * sweep->snapshots + snapshot];
    char path[PATH_MAX];
    memcpy(result->report, report, sizeof result->report);
    run->saved =
        isitl_field_save(field, locate(run->job, run->index, snapshot, ".part", path), &run->cause);
    return run->saved || run->job->stopping;
}

/* Gives a run's snapshots their names, or after a failure removes them. */
static isitl_status end_run(const sweep_run *run, isitl_status status, isitl_error *error)
{
    char part[PATH_MAX], path[PATH_MAX];
    for (int32_t snapshot = 0; snapshot < run->job->sweep->snapshots; snapshot++) {
        locate(run->job, run->index, snapshot, ".part", part);
        locate(run->job, run->index, snapshot, "", path);
        /* Another job of the very same sweep may have moved it first. */
        if (status)
            remove(part);
        else if (itl_file_rename(part, path, error) && !itl_file_is_regular(path))
            status = ISITL_ERROR_FILE;
    }
    return status;
}

/* A run that the solver gives up on is passed over. Any other failure stops the sweep. */
static void simulate(sweep_job *job, int32_t index, const isitl_context *context)
{
    sweep_run run = {job, index};
    isitl_simulation simulation;
    isitl_error cause;
    itl_sweep_simulation(job->sweep, index, context, &simulation);
    isitl_status status =
        isitl_simulation_record(&simulation, job->sweep->snapshots, save_snapshot, &run, &cause);
    if (run.saved)
        stop(job, run.saved, &run.cause);
    status = end_run(&run, status, &cause);
    job->sweep->states[index] = status == ISITL_OK           ? ISITL_RUN_STATE_SIMULATED
                                : status == ISITL_ERROR_DATA ? ISITL_RUN_STATE_FAILED
                                                             : ISITL_RUN_STATE_MISSING;
    if (status == ISITL_OK || job->stopping)
        return;
    itl_error_prefix(&cause, "run %d, at %g W and %g m/s", index + 1,
                     simulation.values[ISITL_POWER], simulation.values[ISITL_SPEED]);
    if (status == ISITL_ERROR_DATA && job->sweep->run_count > 1)
        itl_note(context, ISITL_NOTE_WARNING, "%s", cause.message);
    else
        stop(job, status, &cause);
}

/* Runs are too small to share out well, so with several each has a thread of its own. */
static void take_runs(void *user, int32_t worker)
{
    (void)worker;
    sweep_job *job = user;
    isitl_context context = *job->arena.context;
    if (job->count > 1) {
        context.threads = 1;
        context.parallel_for = NULL;
    }
    context.progress = follow_run;
    context.progress_user = job;
    for (int32_t place; !follow_run(job, "", 0) && (place = job->next++) < job->count; job->ended++)
        simulate(job, job->queue[place], &context);
}

/* ---- The folder ---- */

/* Whether a file has exactly this text, or with `whole` false starts with it. */
static isitl_status compare(const char *path, const char *text, size_t size, bool whole, bool *same,
                            itl_arena *arena, isitl_error *error)
{
    char *found;
    ITL_NEW(found, size + 2, arena, error);
    const size_t length = itl_file_head(path, found, size + 2);
    *same = (whole ? length == size : length >= size) && !memcmp(found, text, size);
    itl_release(arena, found);
    return ISITL_OK;
}

/* The same sweep may be run again. Another one would mix its files with the first's. */
static isitl_status check_folder(sweep_job *job, const char *text, size_t size, isitl_error *error)
{
    const bool interrupted = itl_file_exists(job->pending), listed = itl_file_exists(job->table);
    bool pending_is_ours = true, table_is_ours = true;
    if (interrupted)
        ITL_TRY(compare(job->pending, text, size, true, &pending_is_ours, &job->arena, error));
    /* Beside a pending table, the other lacks the runs that failed. */
    if (listed)
        ITL_TRY(compare(job->table, text, interrupted ? strcspn(text, "\n") + 1 : size,
                        !interrupted, &table_is_ours, &job->arena, error));
    if (!pending_is_ours || !table_is_ours)
        return ITL_FAIL(error, ISITL_ERROR_FILE,
                        "%s lists another sweep, which this one would overwrite: choose another "
                        "folder, or empty this one",
                        pending_is_ours ? job->table : job->pending);
    for (int32_t run = 0; !interrupted && !listed && run < job->sweep->run_count; run++)
        if (saved_snapshots(job, run))
            return ITL_FAIL(error, ISITL_ERROR_FILE,
                            "%s has runs of another sweep, which this one would overwrite: choose "
                            "another folder, or empty it",
                            job->folder);
    return ISITL_OK;
}

static isitl_status claim_folder(sweep_job *job, isitl_error *error)
{
    const isitl_sweep *sweep = job->sweep;
    char *text;
    size_t size;
    ITL_TRY(itl_sweep_table(sweep, &text, &size, &job->arena, error));
    ITL_TRY(check_folder(job, text, size, error));
    for (int64_t run = sweep->share_index; run < sweep->run_count; run += sweep->share_count)
        if (saved_snapshots(job, (int32_t)run) == sweep->snapshots)
            sweep->states[run] = ISITL_RUN_STATE_RESUMED;
        else
            job->queue[job->count++] = (int32_t)run;
    ITL_TRY(job->count ? isitl_file_replace(job->pending, text, size, error) : ISITL_OK);
    itl_release(&job->arena, text);
    return ISITL_OK;
}

static int32_t count_runs(const isitl_sweep *sweep, isitl_run_state state)
{
    int32_t count = 0;
    for (int32_t run = 0; run < sweep->run_count; run++)
        count += sweep->states[run] == state;
    return count;
}

/* Whichever share ends last writes the table. */
static isitl_status list_runs(sweep_job *job, isitl_error *error)
{
    const isitl_sweep *sweep = job->sweep;
    for (int32_t run = 0; run < sweep->run_count; run++)
        if (sweep->states[run] == ISITL_RUN_STATE_MISSING &&
            saved_snapshots(job, run) == sweep->snapshots)
            sweep->states[run] = ISITL_RUN_STATE_ELSEWHERE;
    const int32_t failed = count_runs(sweep, ISITL_RUN_STATE_FAILED);
    const bool lists = !count_runs(sweep, ISITL_RUN_STATE_MISSING) && failed < sweep->run_count;
    if (lists) {
        char *text;
        size_t size;
        ITL_TRY(itl_sweep_table(sweep, &text, &size, &job->arena, error));
        ITL_TRY(isitl_file_replace(job->table, text, size, error));
    }
    if (failed)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%d of the %d runs failed, and left no files%s",
                        failed, sweep->run_count, lists ? "; runs.csv lists the others" : "");
    if (lists)
        remove(job->pending);
    return ISITL_OK;
}

static isitl_status with_lock(isitl_status (*step)(sweep_job *, isitl_error *), sweep_job *job,
                              isitl_error *error)
{
    char lock[PATH_MAX];
    ITL_TRY(itl_lock_take(job->table, lock, error));
    const isitl_status status = step(job, error);
    itl_lock_release(lock);
    return status;
}

/* ---- The whole ---- */

static isitl_status name_snapshots(isitl_sweep *sweep, isitl_error *error)
{
    const int64_t runs = itl_sweep_runs(sweep);
    if (runs > ISITL_MAX_SWEEP_SNAPSHOTS / sweep->snapshots)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "that makes at least %lld runs of %d snapshots, and the limit is %d in all",
                        (long long)runs, sweep->snapshots, ISITL_MAX_SWEEP_SNAPSHOTS);
    itl_release(&sweep->arena, sweep->states);
    itl_release(&sweep->arena, sweep->results);
    sweep->results = NULL;
    sweep->run_count = 0;
    ITL_NEW(sweep->states, runs, &sweep->arena, error);
    ITL_NEW(sweep->results, runs * sweep->snapshots, &sweep->arena, error);
    sweep->run_count = (int32_t)runs;
    for (int32_t i = 0; i < runs * sweep->snapshots; i++)
        snprintf(sweep->results[i].file, sizeof sweep->results[i].file,
                 sweep->snapshots > 1 ? "run%04d-%03d.h5" : "run%04d.h5", i / sweep->snapshots + 1,
                 i % sweep->snapshots + 1);
    return ISITL_OK;
}

static isitl_status run_job(sweep_job *job, isitl_error *error)
{
    isitl_sweep *sweep = job->sweep;
    const isitl_context *context = job->arena.context;
    ITL_TRY(name_snapshots(sweep, error));
    for (int32_t run = 0; run < sweep->run_count; run++) {
        isitl_simulation simulation;
        itl_sweep_simulation(sweep, run, context, &simulation);
        ITL_TRY(itl_simulation_check(&simulation, error));
    }
    ITL_NEW(job->queue, sweep->run_count, &job->arena, error);
    ITL_TRY(itl_folder_create(job->folder, error));
    ITL_TRY(with_lock(claim_folder, job, error));
    if (count_runs(sweep, ISITL_RUN_STATE_RESUMED))
        itl_note(context, ISITL_NOTE_READING, "%d of the runs are there already, and are kept",
                 count_runs(sweep, ISITL_RUN_STATE_RESUMED));
    itl_parallel_for(context, ITL_MIN(job->count, context->threads), take_runs, job);
    /* A sweep that has left nothing does not hold its folder. */
    if (count_runs(sweep, ISITL_RUN_STATE_FAILED) == sweep->run_count)
        remove(job->pending);
    ITL_TRY(job->status);
    ITL_TRY(itl_progress(context, "simulating", 1, error));
    return with_lock(list_runs, job, error);
}

isitl_status isitl_sweep_run(isitl_sweep *sweep, const char *folder, isitl_error *error)
{
    ITL_REQUIRE(sweep && folder && *folder && strlen(folder) < PATH_MAX - 64, error);
    sweep_job job = {sweep, folder, .arena = itl_arena_on(sweep->arena.context), .error = error,
                     .caller = pthread_self()};
    snprintf(job.table, PATH_MAX, "%s/runs.csv", folder);
    snprintf(job.pending, PATH_MAX, "%s/runs.csv.pending", folder);
    return itl_arena_end(&job.arena, run_job(&job, error));
}
