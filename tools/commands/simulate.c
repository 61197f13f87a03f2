/* isitl simulate. */
#include "cli.h"

#include <limits.h>

static outcome read_physics(app *a, bool *fluid)
{
    const char *physics = option_text(a, "physics"), *light = option_text(a, "absorption");
    *fluid = physics && !strcmp(physics, "fluid");
    if (physics && !*fluid && strcmp(physics, "conduction") != 0)
        return MISUSE(a, "there is no physics '%s': choose conduction or fluid", physics);
    const isitl_absorption absorption = !light                  ? ISITL_USUAL_ABSORPTION
                                        : strcmp(light, "rays") ? ISITL_SCALING_LAW
                                                                : ISITL_TRACED_RAYS;
    if (absorption == ISITL_SCALING_LAW && strcmp(light, "scaling") != 0)
        return MISUSE(a,
                      "there is no absorption '%s': choose rays or scaling, or give a constant "
                      "--absorptivity",
                      light);
    if (light && option_text(a, "absorptivity"))
        return MISUSE(a, "give --absorption or a constant --absorptivity, not both");
    if (!*fluid && absorption == ISITL_TRACED_RAYS)
        return MISUSE(a, "rays need --physics fluid");
    CALL(isitl_material_load(a->context, option_text(a, "material"), &a->material, &a->error));
    CALL(isitl_simulation_create(a->context, a->material, &a->simulation, &a->error));
    CALL(isitl_simulation_set_physics(a->simulation, *fluid ? ISITL_FLUID : ISITL_CONDUCTION,
                                      absorption, &a->error));
    if (option_text(a, "beam"))
        CALL(isitl_simulation_set_beam(a->simulation, option_text(a, "beam"), &a->error));
    return DONE;
}

static outcome read_parameter(app *a, const char *name, isitl_parameter parameter)
{
    double value = NAN;
    TRY(option_quantity(a, name, isitl_parameter_unit(parameter), &value));
    if (option_text(a, name))
        CALL(isitl_simulation_set(a->simulation, parameter, value, &a->error));
    return DONE;
}

static bool wants_coarse_cells(const app *a)
{
    return option_text(a, "cell") && !strcmp(option_text(a, "cell"), "coarse");
}

static outcome read_cell(app *a, bool fluid)
{
    if (!wants_coarse_cells(a))
        return read_parameter(a, "cell", ISITL_CELL);
    if (!fluid)
        return MISUSE(a, "--cell coarse needs --physics fluid");
    CALL(isitl_simulation_set(a->simulation, ISITL_PARAMETER_COARSENING, 2, &a->error));
    return DONE;
}

/* One value, a list with commas, or FIRST:LAST:COUNT. */
static outcome read_values(app *a, const char *name, const char *unit, double *values, int *count)
{
    const char *given = option_text(a, name);
    if (!given || !strchr(given, ':'))
        return option_list(a, name, unit, values, ISITL_MAX_SWEEP_VALUES, count);
    double ends[2];
    TRY(parse_range(a, name, given, unit, ends, ISITL_MAX_SWEEP_VALUES, count));
    if (!*count)
        return MISUSE(a, "--%s %s: a range is FIRST:LAST:COUNT", name, given);
    for (int i = 0; i < *count; i++)
        values[i] = ends[0] + (ends[1] - ends[0]) * i / fmax(*count - 1, 1);
    return DONE;
}

static outcome read_swept(app *a, isitl_parameter parameter, bool fluid)
{
    const int32_t flags = isitl_parameter_flags(parameter),
                  other_solver = fluid ? ISITL_PARAMETER_FLAG_CONDUCTION_ONLY
                                       : ISITL_PARAMETER_FLAG_FLUID_ONLY;
    double values[ISITL_MAX_SWEEP_VALUES];
    char name[32];
    int count;
    option_name(isitl_parameter_name(parameter), name);
    TRY(read_values(a, name, isitl_parameter_unit(parameter), values, &count));
    if (!count)
        return flags & ISITL_PARAMETER_FLAG_REQUIRED &&
                       isnan(isitl_simulation_get(a->simulation, parameter))
                   ? MISUSE(a, "--%s is required", name)
                   : DONE;
    for (int i = 0; i < count; i++)
        if (flags & other_solver && values[i] != isitl_parameter_default(parameter))
            return MISUSE(a, "--%s needs --physics %s", name, fluid ? "conduction" : "fluid");
    CALL(isitl_sweep_set_values(a->sweep, parameter, values, count, &a->error));
    return DONE;
}

static outcome read_share(app *a)
{
    const char *given = option_text(a, "share");
    char *slash = "", *end = "";
    const long index = given ? strtol(given, &slash, 10) : 0,
               count = *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    if (given && (slash == given || *end || index < 0 || index >= count || count > 1 << 24))
        return MISUSE(a, "--share takes INDEX/COUNT, with an index from 0 to COUNT - 1, not '%s'",
                      given);
    CALL(isitl_sweep_set_share(a->sweep, (int32_t)index, (int32_t)count, &a->error));
    return DONE;
}

static outcome read_sweep(app *a, bool *fluid, long long *snapshots)
{
    long long seed = 1, runs = 0;
    TRY(read_physics(a, fluid));
    TRY(forbid_unless(a, *fluid && option_text(a, "powder"), "seed",
                      "packing the --powder of --physics fluid"));
    TRY(option_integer(a, "seed", 0, 1LL << 53, &seed));
    CALL(isitl_simulation_set(a->simulation, ISITL_SEED, (double)seed, &a->error));
    TRY(read_parameter(a, "duration", ISITL_TIME));
    TRY(read_cell(a, *fluid));
    CALL(isitl_sweep_create(a->simulation, &a->sweep, &a->error));
    for (int parameter = 0; isitl_parameter_name(parameter); parameter++)
        if (isitl_parameter_flags(parameter) & ISITL_PARAMETER_FLAG_SWEPT)
            TRY(read_swept(a, parameter, *fluid));
    TRY(option_integer(a, "runs", 1, ISITL_MAX_SWEEP_VALUES, &runs));
    if (runs && isitl_sweep_set_sample(a->sweep, (int32_t)runs, &a->error))
        return MISUSE(a, "--runs: %s", a->error.message);
    TRY(option_integer(a, "snapshots", 1, ISITL_MAX_SWEEP_VALUES, snapshots));
    CALL(isitl_sweep_set_snapshots(a->sweep, (int32_t)*snapshots, &a->error));
    return read_share(a);
}

static json_t *path_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return text(path);
}

static json_t *describe_snapshot(const app *a, bool fluid, int32_t run, int32_t snapshot)
{
    const isitl_sweep *sweep = a->sweep;
    double report[ISITL_REPORT_VALUE_AVERAGED_TIME + 1];
    for (int i = 0; i <= ISITL_REPORT_VALUE_AVERAGED_TIME; i++)
        report[i] = isitl_sweep_report(sweep, run, snapshot, i);
    json_t *entry = json_object();
    put(entry, "file", path_in(option_text(a, "output"), isitl_sweep_file(sweep, run, snapshot)));
    put(entry, "power_W", number(isitl_sweep_get(sweep, run, ISITL_POWER)));
    put(entry, "speed_m_per_s", number(isitl_sweep_get(sweep, run, ISITL_SPEED)));
    put(entry, "absorptivity", number(report[ISITL_REPORT_ABSORBED]));
    put(entry, "time_s", number(report[ISITL_REPORT_TIME]));
    put(entry, "cell_m", number(report[ISITL_REPORT_CELL]));
    if (!fluid) {
        put(entry, "conductivity_W_per_m_K",
            number(isitl_sweep_get(sweep, run, ISITL_CONDUCTIVITY)));
        put(entry, "heat_capacity_J_per_m3_K",
            number(isitl_sweep_get(sweep, run, ISITL_HEAT_CAPACITY)));
        return entry;
    }
    put(entry, "lost_share", number(report[ISITL_REPORT_LOST]));
    put(entry, "mass_error", number(report[ISITL_REPORT_MASS_ERROR]));
    put(entry, "energy_error", number(report[ISITL_REPORT_ENERGY_ERROR]));
    put(entry, "steps", json_integer((json_int_t)report[ISITL_REPORT_STEPS]));
    static const char *const keys[] = {
        [ISITL_REPORT_VALUE_NET_ABSORPTANCE] = "net_absorptance",
        [ISITL_REPORT_VALUE_OPTICAL_ABSORPTIVITY] = "optical_absorptivity",
        [ISITL_REPORT_VALUE_LENGTH] = "length_m",
        [ISITL_REPORT_VALUE_WIDTH] = "width_m",
        [ISITL_REPORT_VALUE_DEPTH] = "depth_m",
        [ISITL_REPORT_VALUE_KEYHOLE_DEPTH] = "keyhole_depth_m",
        [ISITL_REPORT_VALUE_BEAD_HEIGHT] = "bead_height_m",
        [ISITL_REPORT_VALUE_WIDTH_FLUCTUATION] = "width_fluctuation_m",
        [ISITL_REPORT_VALUE_DEPTH_FLUCTUATION] = "depth_fluctuation_m",
        [ISITL_REPORT_VALUE_KEYHOLE_FLUCTUATION] = "keyhole_fluctuation_m",
        [ISITL_REPORT_VALUE_AVERAGED_TIME] = "averaged_time_s",
    };
    for (size_t i = ISITL_REPORT_VALUES; i < sizeof keys / sizeof *keys; i++)
        put(entry, keys[i], number(report[i]));
    return entry;
}

static void note_physics(const app *a, bool fluid)
{
    const char *name = isitl_material_name(a->material);
    const char *light = option_text(a, "absorptivity") ? ""
                        : isnan(isitl_sweep_get(a->sweep, 0, ISITL_ABSORPTIVITY))
                            ? "; absorption by traced rays"
                            : "; absorptivity by the scaling law";
    if (fluid)
        note("melting and flow in %s%s%s", name, wants_coarse_cells(a) ? ", on coarse cells" : "",
             light);
    else
        note("conduction in %s, with %.4g W/(m K) and %.4g J/(m^3 K)%s", name,
             isitl_sweep_get(a->sweep, 0, ISITL_CONDUCTIVITY),
             isitl_sweep_get(a->sweep, 0, ISITL_HEAT_CAPACITY), light);
}

static int32_t count_runs(const isitl_sweep *sweep, isitl_run_state state)
{
    int32_t count = 0;
    for (int32_t run = 0; run < isitl_sweep_run_count(sweep); run++)
        count += isitl_sweep_state(sweep, run) == state;
    return count;
}

static outcome print_runs(app *a, bool fluid, int32_t snapshots)
{
    a->result = json_pack("{so si sb}", "table", path_in(option_text(a, "output"), "runs.csv"),
                          "resumed_runs", count_runs(a->sweep, ISITL_RUN_STATE_RESUMED), "complete",
                          !count_runs(a->sweep, ISITL_RUN_STATE_MISSING));
    TRY(begin_json_list(a, "snapshots"));
    for (int32_t run = 0; run < isitl_sweep_run_count(a->sweep); run++)
        for (int32_t snapshot = 0;
             snapshot < snapshots && isitl_sweep_state(a->sweep, run) == ISITL_RUN_STATE_SIMULATED;
             snapshot++)
            TRY(print_json_item(a, describe_snapshot(a, fluid, run, snapshot)));
    end_json_list(a);
    return DONE;
}

/* Of the steady runs that this job made, in micrometres. */
static void print_sizes(const isitl_sweep *sweep)
{
    if (!count_runs(sweep, ISITL_RUN_STATE_SIMULATED))
        return;
    printf("%-12s%8s%8s%8s%14s%16s%8s%17s\n", "sizes (um)", "cell", "length", "width", "depth",
           "keyhole", "bead", "net absorptance");
    for (int32_t run = 0; run < isitl_sweep_run_count(sweep); run++) {
        double um[ISITL_REPORT_VALUE_AVERAGED_TIME];
        for (int i = 0; i < ISITL_REPORT_VALUE_AVERAGED_TIME; i++)
            um[i] = 1e6 * isitl_sweep_report(sweep, run, 0, i);
        if (isitl_sweep_state(sweep, run) == ISITL_RUN_STATE_SIMULATED)
            printf("%-12s%8.1f%8.0f%8.1f%8.1f +-%4.1f%9.1f +-%4.1f%7.1f%17.2f\n",
                   isitl_sweep_file(sweep, run, 0), um[ISITL_REPORT_CELL],
                   um[ISITL_REPORT_VALUE_LENGTH], um[ISITL_REPORT_VALUE_WIDTH],
                   um[ISITL_REPORT_VALUE_DEPTH], um[ISITL_REPORT_VALUE_DEPTH_FLUCTUATION],
                   um[ISITL_REPORT_VALUE_KEYHOLE_DEPTH], um[ISITL_REPORT_VALUE_KEYHOLE_FLUCTUATION],
                   um[ISITL_REPORT_VALUE_BEAD_HEIGHT],
                   um[ISITL_REPORT_VALUE_NET_ABSORPTANCE] / 1e6);
    }
}

static outcome simulate(app *a)
{
    const char *material = option_text(a, "material"), *folder = option_text(a, "output");
    if (!material || !folder)
        return MISUSE(a, "%s is required", material ? "-o FOLDER" : "--material");
    bool fluid;
    long long snapshots = 1;
    TRY(read_sweep(a, &fluid, &snapshots));
    TRY(outcome_of(isitl_sweep_run(a->sweep, folder, &a->error)));
    note_physics(a, fluid);
    if (a->json)
        return print_runs(a, fluid, (int32_t)snapshots);
    if (fluid && isinf(isitl_sweep_get(a->sweep, 0, ISITL_TIME)))
        print_sizes(a->sweep);
    const long long rows = isitl_sweep_run_count(a->sweep) * snapshots;
    const int32_t missing = count_runs(a->sweep, ISITL_RUN_STATE_MISSING);
    if (missing)
        printf("this share is done; %s/runs.csv will follow the other %d runs\n", folder, missing);
    else
        printf("%s/runs.csv lists %lld snapshot%s\n", folder, rows, rows == 1 ? "" : "s");
    return DONE;
}

const command simulate_command = {
    "simulate",
    "Make training runs with the conduction or the fluid solver",
    "--material NAME --power P --speed V --spot D -o FOLDER",
    0,
    (const option[]){
        {"material", "NAME", "a built-in material ('isitl --help' lists them), or a JSON file"},
        {"power", "VALUES", "one value, a list with commas, or FIRST:LAST:COUNT"},
        EVERY_SWEPT_SETTING,
        {"physics", "NAME", "conduction (default), or fluid for flow, keyholes and powder"},
        {"absorption", "NAME", "rays (the fluid's default), or scaling (conduction's)"},
        {"beam", "SHAPE",
         "gaussian (default), top-hat, ring, ring:CORE_SHARE, or a CSV of radius and intensity"},
        {"runs", "N", "only N of the combinations, spread evenly over them"},
        {"duration", "TIME", "stop this long after the beam comes on; default: until steady"},
        {"snapshots", "N", "evenly spaced over the duration, which is then 1 ms by default"},
        {"cell", "LENGTH",
         "default: scaled to the spot and the pool; 'coarse' for trials in seconds"},
        {"seed", "N", "of the powder; default 1"},
        {"share", "INDEX/COUNT",
         "this job's share of the runs, from 0; default: its rank's under mpirun"},
        {"output", "FOLDER", "gets the fields and runs.csv; an interrupted sweep resumes there"},
        {0}},
    "isitl simulate --material 316L --power 100:300:6 --speed 400mm/s:1200mm/s:6 --spot 70um -o "
    "runs",
    simulate};
