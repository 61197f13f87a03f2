/* Gives a field's arrays and placement back to its user. */
#include "field/field.h"

/* Where the user's value number `index` along an axis is held. A single plane is the top layer of a
 * grid, and the first of the layers of points. */
static int32_t held_index(const isitl_field *field, int axis, int64_t index)
{
    const bool from_top = field->reversed[axis] || (axis == 2 && field->file.is_plane);
    return (int32_t)(itl_field_is_grid(field) && from_top ? field->grid.counts[axis] - 1 - index
                                                          : index);
}

static void read_values(const isitl_field *field, const itl_array *array, const int64_t counts[3],
                        double *values)
{
    for (int64_t k = 0; k < counts[2]; k++)
        for (int64_t j = 0; j < counts[1]; j++)
            for (int64_t i = 0; i < counts[0]; i++)
                *values++ = array->data
                                ? itl_array_at(array, held_index(field, 0, i),
                                               held_index(field, 1, j), held_index(field, 2, k))
                                : 1;
}

isitl_status isitl_field_read(const isitl_field *field, isitl_field_array which, double *values,
                              int64_t count, isitl_error *error)
{
    ITL_REQUIRE(field && values && (uint32_t)which <= ISITL_FIELD_ARRAY_METAL_FRACTION, error);
    int64_t counts[3];
    isitl_field_counts(field, counts);
    const bool coordinate = which <= ISITL_FIELD_ARRAY_Z;
    if (coordinate && itl_field_is_grid(field)) {
        ITL_REQUIRE(count == counts[which], error);
        for (int64_t i = 0; i < count; i++)
            values[i] = field->grid.axes[which][held_index(field, (int)which, i)];
        return ISITL_OK;
    }
    ITL_REQUIRE(count == counts[0] * counts[1] * counts[2], error);
    if (which == ISITL_FIELD_ARRAY_TEMPERATURE && !field->grid.temperature.data)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "the field has no temperatures yet");
    read_values(field,
                coordinate                               ? &field->positions[which]
                : which == ISITL_FIELD_ARRAY_TEMPERATURE ? &field->grid.temperature
                                                         : &field->grid.metal,
                counts, values);
    return ISITL_OK;
}

double isitl_field_get(const isitl_field *field, isitl_field_value which)
{
    if (!field)
        return NAN;
    const itl_placement *place = &field->placement;
    const bool grid = itl_field_is_grid(field), points = !grid && field->positions[0].data;
    const double values[] = {
        [ISITL_FIELD_VALUE_BEAM_X] = place->has_beam ? place->beam[0] : NAN,
        [ISITL_FIELD_VALUE_BEAM_Y] = place->has_beam ? place->beam[1] : NAN,
        [ISITL_FIELD_VALUE_SURFACE] = place->has_surface ? place->surface : NAN,
        [ISITL_FIELD_VALUE_LIQUIDUS] = field->alloy.liquidus > 0 ? field->alloy.liquidus : NAN,
        [ISITL_FIELD_VALUE_CENTRING] = !grid                      ? NAN
                                       : field->grid.cell_centred ? ISITL_CELLS
                                                                  : ISITL_NODES,
        [ISITL_FIELD_VALUE_POINT_KIND] = points ? (double)field->point_kind : NAN,
        [ISITL_FIELD_VALUE_PARTICLE_SPACING] =
            points && field->point_kind == ISITL_PARTICLES ? field->particle_spacing : NAN,
        [ISITL_FIELD_VALUE_IS_PLANE] = field->file.is_plane};
    return (uint32_t)which < ITL_LENGTH(values) ? values[which] : NAN;
}

const char *isitl_field_material(const isitl_field *field)
{
    return field ? field->alloy.name : "";
}
