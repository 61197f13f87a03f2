#include "field/grid/views.h"

#include "field/grid/isolate.h"
#include "field/parts/part.h"
#include "field/points/scattered.h"

isitl_status itl_field_grid(const isitl_field *field, const double *levels, int32_t count,
                            itl_grid *grid, itl_arena *arena, isitl_error *error)
{
    if (!field->grid.temperature.data)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "it has no temperature yet");
    if (field->point_kind == ISITL_ISOSURFACES)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "isosurfaces can only be imaged for the paper recipe");
    *grid = field->grid;
    return itl_field_is_grid(field)
               ? ISITL_OK
               : itl_scattered_to_grid(field, levels, count, grid, arena, error);
}

/* Finds the gas if nothing marks it, and then the surface. */
static isitl_status find_metal(const isitl_field *field, itl_views *v, itl_arena *arena,
                               isitl_error *error)
{
    itl_grid *grid = &v->all.grid;
    itl_grid_survey *survey = &v->all.survey;
    const bool given = v->placement.has_surface && !v->placement.surface_is_top;
    const double gas = itl_field_is_grid(field) ? itl_cold_gas_find(grid, survey) : 0;
    if (gas) {
        v->placement.has_surface = given;
        ITL_TRY(itl_cold_gas_mark(grid, gas, &v->placement, arena, error));
        ITL_TRY(itl_grid_survey_values(grid, survey, arena, error));
    }
    ITL_TRY(itl_grid_survey_check_bottom(grid, survey, error));
    /* Spatter or a bead may reach the top of the data, which is then still not the surface. */
    const bool plate = !given && (gas || itl_top_is_mostly_gas(grid));
    if (plate && !v->placement.has_surface) {
        ITL_TRY(itl_find_plate(grid, &v->placement, arena, error));
        const double cell = grid->axes[2][1] - grid->axes[2][0], found = v->placement.surface;
        if (!itl_field_is_grid(field) && field->point_kind == ISITL_SAMPLES)
            v->placement.surface = itl_clamp(itl_scattered_surface(field, found, cell),
                                             found - cell / 2, found + cell / 2);
    }
    survey->gas = gas;
    survey->surface = given                               ? "as the file or the user gives it"
                      : plate && v->placement.has_surface ? "where most of the plate meets the gas"
                                                          : "the top of the data";
    return ISITL_OK;
}

static isitl_status survey_faces(const isitl_field *field, const itl_placement *placement,
                                 itl_surveyed_grid *s, isitl_error *error)
{
    ITL_TRY(itl_grid_survey_faces(&s->grid, placement, &s->survey, error));
    if (field->file.gaps && s->grid.metal.data)
        itl_grid_survey_gaps(&s->grid, field->file.gaps, &s->survey);
    /* A predicted field has no values below its model's coldest level, so that cuts it as a face
     * would. */
    if (0.995 * field->file.known[0] > s->survey.cut_temperature) {
        s->survey.cut_temperature = 0.995 * field->file.known[0];
        s->survey.cut_by = "the coldest level of the model that predicted it";
    }
    return ISITL_OK;
}

isitl_status itl_views_find(const isitl_field *field, double solidus, const double *levels,
                            int32_t count, itl_views *v, itl_arena *arena, isitl_error *error)
{
    itl_grid_survey *all = &v->all.survey, *pool = &v->pool.survey;
    v->placement = field->placement;
    v->placement.has_no_bottom = field->file.is_plane;
    ITL_TRY(itl_grid_survey_values(&v->all.grid, all, arena, error));
    ITL_TRY(find_metal(field, v, arena, error));
    ITL_TRY(survey_faces(field, &v->placement, &v->all, error));
    v->pool = v->all;
    ITL_TRY(itl_isolate_pool(&v->pool.grid, all, &v->placement, solidus, levels, count,
                             &all->other_regions, arena, error));
    if (all->other_regions) {
        ITL_TRY(itl_grid_survey_values(&v->pool.grid, pool, arena, error));
        ITL_TRY(survey_faces(field, &v->placement, &v->pool, error));
        pool->surface = all->surface;
        pool->other_regions = all->other_regions;
        memcpy(all->origin, pool->origin, sizeof all->origin);
    }
    ITL_TRY(itl_grid_survey_check_top(&v->pool.grid, pool, error));
    if (all->gas)
        itl_note(field->arena.context, ISITL_NOTE_WARNING,
                 "there is no metal fraction, so the constant %g K on top of the metal is taken "
                 "for gas",
                 all->gas);
    return ISITL_OK;
}

isitl_status itl_field_survey(const isitl_field *field, double solidus, itl_grid_survey *survey,
                              itl_arena *arena, isitl_error *error)
{
    if (!field->share.reduce) {
        itl_views v;
        ITL_TRY(itl_field_grid(field, NULL, 0, &v.all.grid, arena, error));
        ITL_TRY(itl_views_find(field, solidus, NULL, 0, &v, arena, error));
        *survey = v.pool.survey;
        /* Where a side cuts another pool, the colder levels that join the two do not close. */
        if (survey->other_regions && v.all.survey.cut_temperature >= solidus &&
            survey->cut_temperature > 0.99 * ITL_COOLED_SHARE * solidus)
            survey->cut_temperature = fmax(survey->cut_temperature, 0.975 * solidus);
        return ISITL_OK;
    }
    itl_rank_part *part;
    ITL_NEW(part, 1, arena, error);
    ITL_TRY(itl_part_survey(part, field, 0, arena, error));
    *survey = part->survey;
    return ISITL_OK;
}
