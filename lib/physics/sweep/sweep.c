/* A sweep's design: which runs it has. */
#include "physics/sweep/sweep.h"

#include "formats/text/number.h"
#include "runtime/core/numeric.h"

#include <stdlib.h>

isitl_status isitl_sweep_create(const isitl_simulation *base, isitl_sweep **sweep,
                                isitl_error *error)
{
    ITL_REQUIRE(sweep, error);
    *sweep = NULL;
    ITL_REQUIRE(base, error);
    isitl_sweep *made = *sweep = itl_handle_create(base->arena.context, sizeof *made);
    if (!made)
        return ITL_OUT_OF_MEMORY(error);
    made->base = *base;
    made->base.arena = itl_arena_on(base->arena.context);
    made->snapshots = made->share_count = 1;
    return ISITL_OK;
}

void isitl_sweep_destroy(isitl_sweep *sweep)
{
    if (sweep)
        itl_arena_free(&sweep->arena);
}

/* What runs.csv will say, so that the table and the simulation agree to the last bit. */
static double as_written(double value)
{
    char text[ITL_NUMBER_TEXT];
    itl_number_text(value, 10, text);
    itl_parse_double(text, text + strlen(text), &value);
    return value;
}

isitl_status isitl_sweep_set_values(isitl_sweep *sweep, isitl_parameter parameter,
                                    const double *values, int32_t count, isitl_error *error)
{
    ITL_REQUIRE(sweep && values && count > 0 && count <= ISITL_MAX_SWEEP_VALUES, error);
    if (!(isitl_parameter_flags(parameter) & ITL_SWEPT))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "parameter %d cannot be swept: set it in the simulation", (int)parameter);
    const ptrdiff_t swept = itl_parameter_find(parameter) - itl_parameters;
    isitl_simulation trial = sweep->base;
    for (int32_t i = 0; i < count; i++)
        ITL_TRY(isitl_simulation_set(&trial, parameter, as_written(values[i]), error));
    for (int32_t i = 0; i < count; i++)
        sweep->values[swept][i] = as_written(values[i]);
    sweep->counts[swept] = count;
    sweep->sample = sweep->run_count = 0;
    return ISITL_OK;
}

static int64_t combinations(const isitl_sweep *sweep)
{
    int64_t runs = 1;
    for (int i = 0; i < ITL_SETTING_COUNT && runs <= ISITL_MAX_SWEEP_SNAPSHOTS; i++)
        runs *= ITL_MAX(sweep->counts[i], 1);
    return runs;
}

int64_t itl_sweep_runs(const isitl_sweep *sweep)
{
    return sweep->sample ? sweep->sample : combinations(sweep);
}

/* The digits of `term` in a base, mirrored about the point. */
static double radical_inverse(int64_t term, int base)
{
    double value = 0, weight = 1;
    for (; term; term /= base)
        value += (weight /= base) * (double)(term % base);
    return value;
}

/* Halton's sequence, without its repeats. It fills the settings evenly wherever it is cut off. */
isitl_status isitl_sweep_set_sample(isitl_sweep *sweep, int32_t runs, isitl_error *error)
{
    static const int primes[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};
    static_assert(ITL_LENGTH(primes) >= ITL_SETTING_COUNT, "each setting needs a base");
    ITL_REQUIRE(sweep, error);
    const int64_t most = ITL_MIN(combinations(sweep), ISITL_MAX_SWEEP_VALUES);
    if (runs < 1 || runs > most)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "a sample of these settings has from 1 to %d runs, not %d", (int)most,
                        runs);
    for (int64_t run = 0, term = 1; run < runs; term++) {
        const int *base = primes;
        for (int i = 0; i < ITL_SETTING_COUNT; i++) {
            const double position = sweep->counts[i] > 1 ? radical_inverse(term, *base++) : 0;
            sweep->picks[run][i] = (int16_t)(position * sweep->counts[i] + 1e-9);
        }
        int64_t earlier = 0;
        while (memcmp(sweep->picks[earlier], sweep->picks[run], sizeof *sweep->picks) != 0)
            earlier++;
        run += earlier == run;
    }
    sweep->sample = runs;
    sweep->run_count = 0;
    return ISITL_OK;
}

isitl_status isitl_sweep_set_snapshots(isitl_sweep *sweep, int32_t count, isitl_error *error)
{
    ITL_REQUIRE(sweep && count > 0 && count <= ISITL_MAX_SWEEP_VALUES, error);
    isitl_simulation trial = sweep->base;
    ITL_TRY(isitl_simulation_set(&trial, ISITL_TIME, trial.values[ISITL_TIME] / count, error));
    sweep->snapshots = count;
    sweep->run_count = 0;
    return ISITL_OK;
}

/* A whole number from 0, or else -1. */
static int32_t from_environment(const char *name)
{
    const char *text = getenv(name);
    char *end;
    const long value = text && *text ? strtol(text, &end, 10) : -1;
    return value >= 0 && value <= INT32_MAX && !*end ? (int32_t)value : -1;
}

isitl_status isitl_sweep_set_share(isitl_sweep *sweep, int32_t index, int32_t count,
                                   isitl_error *error)
{
    static const char *const launchers[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    ITL_REQUIRE(sweep && index >= 0 && count >= 0 && count <= 1 << 24, error);
    ITL_REQUIRE(index < ITL_MAX(count, 1), error);
    for (size_t i = 0; !count && i < ITL_LENGTH(launchers); i++) {
        const int32_t rank = from_environment(launchers[i][0]),
                      ranks = from_environment(launchers[i][1]);
        if (rank >= 0 && rank < ranks) {
            index = rank;
            count = ranks;
        }
    }
    sweep->share_index = index;
    sweep->share_count = ITL_MAX(count, 1);
    return ISITL_OK;
}

void itl_sweep_simulation(const isitl_sweep *sweep, int32_t run, const isitl_context *context,
                          isitl_simulation *simulation)
{
    *simulation = sweep->base;
    simulation->arena = itl_arena_on(context);
    if (sweep->snapshots > 1 && isinf(simulation->values[ISITL_TIME]))
        simulation->values[ISITL_TIME] = 1e-3;
    for (int32_t i = ITL_SETTING_COUNT - 1, rest = run; i >= 0; i--) {
        if (!sweep->counts[i])
            continue;
        simulation->values[itl_parameters[i].id] =
            sweep->values[i][sweep->sample ? sweep->picks[run][i] : rest % sweep->counts[i]];
        rest /= sweep->counts[i];
    }
}

int32_t isitl_sweep_run_count(const isitl_sweep *sweep)
{
    return sweep ? (int32_t)itl_sweep_runs(sweep) : 0;
}

double isitl_sweep_get(const isitl_sweep *sweep, int32_t run, isitl_parameter parameter)
{
    if (run < 0 || run >= isitl_sweep_run_count(sweep))
        return NAN;
    isitl_simulation simulation;
    itl_sweep_simulation(sweep, run, sweep->arena.context, &simulation);
    return isitl_simulation_get(&simulation, parameter);
}

isitl_run_state isitl_sweep_state(const isitl_sweep *sweep, int32_t run)
{
    return sweep && run >= 0 && run < sweep->run_count ? sweep->states[run]
                                                       : ISITL_RUN_STATE_MISSING;
}

static const itl_sweep_snapshot *result_of(const isitl_sweep *sweep, int32_t run, int32_t snapshot)
{
    return sweep && run >= 0 && run < sweep->run_count && snapshot >= 0 &&
                   snapshot < sweep->snapshots
               ? &sweep->results[run * sweep->snapshots + snapshot]
               : NULL;
}

const char *isitl_sweep_file(const isitl_sweep *sweep, int32_t run, int32_t snapshot)
{
    const itl_sweep_snapshot *result = result_of(sweep, run, snapshot);
    return result ? result->file : NULL;
}

double isitl_sweep_report(const isitl_sweep *sweep, int32_t run, int32_t snapshot,
                          isitl_report_value which)
{
    const itl_sweep_snapshot *result = result_of(sweep, run, snapshot);
    return result && sweep->states[run] == ISITL_RUN_STATE_SIMULATED &&
                   (unsigned)which < ITL_REPORT_VALUES
               ? result->report[which]
               : NAN;
}
