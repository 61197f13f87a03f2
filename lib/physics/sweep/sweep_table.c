/* A sweep's runs.csv. It holds all that decides the results, so it also tells sweeps apart. */
#include "formats/text/number.h"
#include "physics/sweep/sweep.h"
#include "runtime/core/numeric.h"

#include <isitl/table.h>

#include <stdio.h>

enum {
    CELL_SIZE = 256,
    ROW_SIZE = 2 * CELL_SIZE + (ITL_SETTING_COUNT + 4) * ITL_NUMBER_TEXT
};

/* FNV-1a. */
static uint32_t hash_of(uint32_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 16777619;
    return hash;
}

static uint32_t material_hash(const itl_properties *m)
{
    uint32_t hash = hash_of(2166136261, &m->melt, sizeof m->melt);
    hash = hash_of(hash,
                   (double[]){m->alloy.solidus, m->alloy.liquidus, m->absorptivity,
                              m->optical.valence, m->given},
                   5 * sizeof(double));
    const itl_curve *const curves[] = {&m->density, &m->specific_heat, &m->conductivity,
                                       &m->optical.resistivity, &m->optical.spectrum};
    for (size_t i = 0; i < ITL_LENGTH(curves); i++) {
        hash = hash_of(hash, curves[i]->temperatures, curves[i]->count * sizeof(double));
        hash = hash_of(hash, curves[i]->values, curves[i]->count * sizeof(double));
    }
    return hash;
}

/* What has no column of its own. */
static void describe_solver(const isitl_simulation *s, char words[CELL_SIZE])
{
    const bool fluid = s->physics == ISITL_FLUID;
    int length = snprintf(words, CELL_SIZE, "%s %s material=%08x%s", fluid ? "fluid" : "conduction",
                          isitl_version(), (unsigned)material_hash(&s->material),
                          fluid && s->absorption == ISITL_SCALING_LAW ? " absorption=scaling" : "");
    if (s->shape != ITL_GAUSSIAN)
        length +=
            snprintf(words + length, CELL_SIZE - length, " beam=%s", itl_beam_shape_name(s->shape));
    if (s->shape == ITL_MEASURED)
        length += snprintf(
            words + length, CELL_SIZE - length, ":%08x",
            (unsigned)hash_of(2166136261, s->measured.enclosed, sizeof s->measured.enclosed));
    for (const itl_parameter *p = itl_parameters; p < itl_parameters + ITL_PARAMETERS; p++) {
        char text[ITL_NUMBER_TEXT];
        const bool has_no_column = !(p->flags & ITL_SWEPT) && p->id != ISITL_TIME;
        if (has_no_column && p->id != ITL_NOT_SIMULATED && length < CELL_SIZE &&
            itl_parameter_is_changed(p, s->values[p->id]))
            length +=
                snprintf(words + length, CELL_SIZE - length, " %s=%s", p->setting->name,
                         itl_number_text(s->values[p->id], p->id == ISITL_SEED ? 17 : 10, text));
    }
}

static char *put_cell(char *at, const char *text)
{
    return stpcpy(at + isitl_table_format_text(text, at, 2 * strlen(text) + 4), ",");
}

static char *put_number(char *at, double value)
{
    return stpcpy(strchr(itl_number_text(value, 10, at), 0), ",");
}

static char *put_heading(char *at, const itl_known_setting *setting)
{
    return at + sprintf(at, *setting->unit ? "%s (%s)," : "%s,", setting->name, setting->unit);
}

static bool has_column(const isitl_sweep *sweep, int setting)
{
    const itl_parameter *p = &itl_parameters[setting];
    return p->flags & ITL_SWEPT && (sweep->counts[setting] || sweep->base.values[p->id] > 0 ||
                                    (p->id == ISITL_POWDER && sweep->base.physics == ISITL_FLUID));
}

isitl_status itl_sweep_table(const isitl_sweep *sweep, char **text, size_t *size, itl_arena *arena,
                             isitl_error *error)
{
    static_assert(2 * sizeof sweep->base.material.alloy.name + 4 <= CELL_SIZE, "it may double");
    char solver[CELL_SIZE];
    describe_solver(&sweep->base, solver);
    const double duration = isitl_sweep_get(sweep, 0, ISITL_TIME);
    ITL_NEW(*text, ((size_t)sweep->run_count * sweep->snapshots + 1) * ROW_SIZE, arena, error);
    char *at = stpcpy(*text, "file,run,material,solver,");
    for (int i = 0; i < ITL_SETTING_COUNT; i++)
        at = has_column(sweep, i) ? put_heading(at, &itl_known_settings[i]) : at;
    at = stpcpy(at, isfinite(duration) ? "time (s)," : "");
    at = stpcpy(at, "laser_x (m),laser_y (m),surface_z (m)\n");
    for (int32_t run = 0; run < sweep->run_count; run++) {
        if (sweep->states[run] == ISITL_RUN_STATE_FAILED)
            continue;
        isitl_simulation s;
        itl_sweep_simulation(sweep, run, arena->context, &s);
        for (int32_t snapshot = 0; snapshot < sweep->snapshots; snapshot++) {
            at = put_number(put_cell(at, isitl_sweep_file(sweep, run, snapshot)), run + 1);
            at = put_cell(put_cell(at, s.material.alloy.name), solver);
            for (int i = 0; i < ITL_SETTING_COUNT; i++)
                if (has_column(sweep, i))
                    at = put_number(at, s.values[itl_parameters[i].id]);
            if (isfinite(duration))
                at = put_number(at, duration * (snapshot + 1) / sweep->snapshots);
            at = stpcpy(at, "0,0,0\n");
        }
    }
    *size = at - *text;
    return ISITL_OK;
}
