/* Setting a simulation's beam: its shape by name, or from a table. */
#include "formats/files/files.h"
#include "formats/table/columns.h"
#include "physics/simulation.h"
#include "runtime/core/text.h"

#include <isitl/units.h>

#include <stdio.h>

isitl_status isitl_simulation_set_profile(isitl_simulation *simulation, const double *radii,
                                          const double *intensities, int32_t count,
                                          isitl_error *error)
{
    ITL_REQUIRE(simulation && radii && intensities && count >= 0 && count <= 1 << 20, error);
    itl_beam_profile profile;
    double diameter;
    ITL_TRY(itl_profile_measured(&profile, radii, intensities, count, &diameter, error));
    ITL_TRY_IN(isitl_simulation_set(simulation, ISITL_SPOT, diameter, error), error,
               "the profile's diameter");
    simulation->measured = profile;
    simulation->shape = ITL_MEASURED;
    return ISITL_OK;
}

static isitl_status read_profile(isitl_simulation *simulation, isitl_table *table,
                                 isitl_error *error)
{
    int32_t radius, intensity;
    ITL_TRY(itl_table_take(table, "radius", "m", &radius, error));
    ITL_TRY(itl_table_take(table, "intensity", "", &intensity, error));
    if (radius < 0 || intensity < 0)
        return itl_table_lacks(table, radius < 0 ? "radius" : "intensity", "", error);
    /* Only the intensity's shape matters, so its unit is not converted. */
    table->columns[intensity].unit = table->columns[intensity].symbol;
    const size_t count = table->row_count;
    ITL_TRY(itl_table_report(table, error));
    double *radii, *intensities;
    ITL_TRY(itl_table_curve(table, radius, intensity, &radii, &intensities, error));
    ITL_TRY_IN(isitl_simulation_set_profile(simulation, radii, intensities, (int32_t)count, error),
               error, "%s", table->path);
    return ISITL_OK;
}

/* `values` is empty, or has a colon before each. */
static isitl_status set_ring(isitl_simulation *simulation, const char *values, isitl_error *error)
{
    static const isitl_parameter in_order[] = {
        ISITL_PARAMETER_CORE_SHARE, ISITL_PARAMETER_RING_WIDTH, ISITL_PARAMETER_CORE_WIDTH};
    isitl_simulation changed = *simulation;
    for (size_t i = 0; *values; i++) {
        const size_t length = strcspn(++values, ":");
        char text[64];
        double value;
        if (i == ITL_LENGTH(in_order) || length >= sizeof text)
            return ITL_FAIL(
                error, ISITL_ERROR_ARGUMENT,
                "a ring is ring:CORE_SHARE:RING_WIDTH:CORE_WIDTH, or the start of that");
        snprintf(text, sizeof text, "%.*s", (int)length, values);
        ITL_TRY_IN(isitl_quantity_parse(text, "", &value, error), error, "the ring's %s",
                   isitl_parameter_name(in_order[i]));
        ITL_TRY(isitl_simulation_set(&changed, in_order[i], value, error));
        values += length;
    }
    memcpy(simulation->values, changed.values, sizeof changed.values);
    simulation->shape = ITL_RING;
    return ISITL_OK;
}

isitl_status isitl_simulation_set_beam(isitl_simulation *simulation, const char *beam,
                                       isitl_error *error)
{
    ITL_REQUIRE(simulation && beam, error);
    if (!strncasecmp(beam, "ring", 4) && (!beam[4] || beam[4] == ':'))
        return set_ring(simulation, beam + 4, error);
    if (itl_name_among(beam, "gaussian|gauss|top-hat|flat-top")) {
        simulation->shape = itl_name_among(beam, "gaussian|gauss") ? ITL_GAUSSIAN : ITL_TOP_HAT;
        return ISITL_OK;
    }
    isitl_table *table;
    ITL_TRY_IN(itl_file_check(beam, error), error, "the beam '%s' is not gaussian, top-hat or ring",
               beam);
    ITL_TRY(itl_table_open(simulation->arena.context, beam,
                           &(itl_table_request){(const char *[]){"intensity"}, 1}, &table, error));
    return itl_arena_end(&table->arena, read_profile(simulation, table, error));
}
