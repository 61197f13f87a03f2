#include "field/field.h"

#include "runtime/core/text.h"

/* So that a stride times a count cannot overflow. */
static bool stride_is_valid(int64_t stride, int64_t count)
{
    return fabs((double)stride) * (double)(count + 1) < 0x1p56;
}

isitl_status isitl_field_create(const isitl_context *context, isitl_field **field,
                                isitl_error *error)
{
    ITL_REQUIRE(field, error);
    *field = NULL;
    ITL_REQUIRE(context, error);
    *field = itl_handle_create(context, sizeof **field);
    if (!*field)
        return ITL_OUT_OF_MEMORY(error);
    isitl_field_set_name(*field, "the field");
    return ISITL_OK;
}

void isitl_field_destroy(isitl_field *field)
{
    if (field)
        itl_arena_free(&field->arena);
}

static void clear_layout(isitl_field *field)
{
    if (itl_field_is_grid(field))
        itl_release(&field->arena, field->grid.axes[0]);
    field->grid = (itl_grid){0};
    memset(field->reversed, 0, sizeof field->reversed);
    memset(field->positions, 0, sizeof field->positions);
    field->point_kind = ISITL_SAMPLES;
    field->file = (itl_provenance){0};
}

static isitl_status new_axes(isitl_field *field, const int64_t counts[3], isitl_centring centring,
                             isitl_error *error)
{
    ITL_REQUIRE(centring == ISITL_NODES || centring == ISITL_CELLS, error);
    if (counts[0] < 4 || counts[1] < 4 || counts[2] < 4 ||
        (double)counts[0] * (double)counts[1] * (double)counts[2] >= (double)ITL_MAX_VALUES)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "a grid of %lld x %lld x %lld: it needs at least 4 values along each axis, "
                        "and fewer than 2^31 in all",
                        (long long)counts[0], (long long)counts[1], (long long)counts[2]);
    double *coordinates;
    ITL_NEW(coordinates, counts[0] + counts[1] + counts[2], &field->arena, error);
    clear_layout(field);
    field->grid.cell_centred = centring == ISITL_CELLS;
    for (int axis = 0; axis < 3; coordinates += counts[axis++]) {
        field->grid.counts[axis] = (int32_t)counts[axis];
        field->grid.axes[axis] = coordinates;
    }
    return ISITL_OK;
}

/* Makes each axis rise, so that nothing else has to think about direction. */
static isitl_status orient_axes(isitl_field *field, isitl_error *error)
{
    for (int axis = 0; axis < 3; axis++) {
        double *at = field->grid.axes[axis];
        const int32_t last = field->grid.counts[axis] - 1;
        field->reversed[axis] = at[last] < at[0];
        for (int32_t i = 0; field->reversed[axis] && i < last - i; i++) {
            const double first = at[i];
            at[i] = at[last - i];
            at[last - i] = first;
        }
        for (int32_t i = 0; i < last; i++)
            if (!(at[i + 1] > at[i]) || !itl_is_moderate(at[i]) || !itl_is_moderate(at[i + 1])) {
                itl_error_set(error,
                              "the %c axis must be in metres and only rise or only fall, but has "
                              "%g next to %g",
                              "xyz"[axis], at[i], at[i + 1]);
                clear_layout(field);
                return ISITL_ERROR_DATA;
            }
    }
    return ISITL_OK;
}

isitl_status isitl_field_set_grid(isitl_field *field, const int64_t counts[3],
                                  const double origin[3], const double spacing[3],
                                  isitl_centring centring, isitl_error *error)
{
    ITL_REQUIRE(field && counts && origin && spacing, error);
    ITL_TRY(new_axes(field, counts, centring, error));
    for (int axis = 0; axis < 3; axis++)
        for (int32_t i = 0; i < counts[axis]; i++)
            field->grid.axes[axis][i] = origin[axis] + i * spacing[axis];
    return orient_axes(field, error);
}

isitl_status isitl_field_set_axes(isitl_field *field, const int64_t counts[3], const double *x,
                                  const double *y, const double *z, isitl_centring centring,
                                  isitl_error *error)
{
    ITL_REQUIRE(field && counts && x && y && z, error);
    ITL_TRY(new_axes(field, counts, centring, error));
    const double *axes[3] = {x, y, z};
    for (int axis = 0; axis < 3; axis++)
        memcpy(field->grid.axes[axis], axes[axis], counts[axis] * sizeof(double));
    return orient_axes(field, error);
}

isitl_status isitl_field_set_points(isitl_field *field, int64_t count, isitl_scalar type,
                                    const void *x, const void *y, const void *z, int64_t stride,
                                    isitl_error *error)
{
    ITL_REQUIRE(field && ((x && y && z) || !count) && stride &&
                    stride_is_valid(stride, ITL_MIN(count, INT32_MAX)),
                error);
    ITL_REQUIRE(type == ISITL_FLOAT32 || type == ISITL_FLOAT64, error);
    if (count < (field->share.reduce ? 0 : 4) || count >= ITL_MAX_VALUES)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%lld points: a field needs from 4 to 2^31",
                        (long long)count);
    clear_layout(field);
    field->grid = (itl_grid){.counts = {(int32_t)count, 1, 1}};
    const void *coordinates[3] = {x, y, z};
    for (int axis = 0; axis < 3; axis++)
        field->positions[axis] = (itl_array){coordinates[axis], type, {(ptrdiff_t)stride}};
    return ISITL_OK;
}

isitl_status isitl_field_set_point_kind(isitl_field *field, isitl_point_kind kind, double spacing,
                                        isitl_error *error)
{
    ITL_REQUIRE(field && field->positions[0].type, error);
    ITL_REQUIRE(kind == ISITL_SAMPLES || kind == ISITL_PARTICLES || kind == ISITL_ISOSURFACES,
                error);
    ITL_REQUIRE(kind != ISITL_PARTICLES || (spacing > 0 && isfinite(spacing)), error);
    field->point_kind = kind;
    field->particle_spacing = spacing;
    return ISITL_OK;
}

static itl_array dense(const void *values, isitl_scalar type, const int32_t counts[3])
{
    const ptrdiff_t size = type == ISITL_FLOAT32 ? sizeof(float) : sizeof(double);
    return (itl_array){values, type, {size, size * counts[0], size * counts[0] * counts[1]}};
}

itl_array itl_dense_array(const float *values, const int32_t counts[3])
{
    return dense(values, ISITL_FLOAT32, counts);
}

void itl_array_copy(const itl_array *array, const int32_t counts[3], float *dense)
{
    for (int32_t k = 0; k < counts[2]; k++)
        for (int32_t j = 0; j < counts[1]; j++)
            for (int32_t i = 0; i < counts[0]; i++)
                *dense++ = (float)itl_array_at(array, i, j, k);
}

static isitl_status borrow(const isitl_field *field, isitl_scalar type, const void *values,
                           const int64_t *strides, itl_array *array, isitl_error *error)
{
    ITL_REQUIRE(type == ISITL_FLOAT32 || type == ISITL_FLOAT64, error);
    ITL_REQUIRE(values || (field->positions[0].type && !field->grid.counts[0]), error);
    if (!field->grid.counts[1])
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "set the grid or the points before the values");
    for (int axis = 0; strides && axis < (itl_field_is_grid(field) ? 3 : 1); axis++)
        ITL_REQUIRE(stride_is_valid(strides[axis], field->grid.counts[axis]), error);
    *array = dense(values, type, field->grid.counts);
    for (int axis = 0; axis < (itl_field_is_grid(field) ? 3 : 1); axis++) {
        if (strides)
            array->strides[axis] = (ptrdiff_t)strides[axis];
        if (field->reversed[axis]) {
            array->data += array->strides[axis] * (field->grid.counts[axis] - 1);
            array->strides[axis] = -array->strides[axis];
        }
    }
    return ISITL_OK;
}

isitl_status isitl_field_set_temperature(isitl_field *field, isitl_scalar type, const void *values,
                                         const int64_t *strides, isitl_error *error)
{
    ITL_REQUIRE(field, error);
    return borrow(field, type, values, strides, &field->grid.temperature, error);
}

isitl_status isitl_field_set_metal_fraction(isitl_field *field, isitl_scalar type,
                                            const void *values, const int64_t *strides,
                                            isitl_error *error)
{
    ITL_REQUIRE(field, error);
    return borrow(field, type, values, strides, &field->grid.metal, error);
}

isitl_status isitl_field_set_beam(isitl_field *field, double x, double y, isitl_error *error)
{
    ITL_REQUIRE(field && itl_is_moderate(x) && itl_is_moderate(y), error);
    field->placement.beam[0] = x;
    field->placement.beam[1] = y;
    field->placement.has_beam = true;
    return ISITL_OK;
}

isitl_status isitl_field_set_heading(isitl_field *field, double heading, isitl_error *error)
{
    ITL_REQUIRE(field && itl_is_moderate(heading), error);
    field->placement.heading = heading;
    field->placement.has_heading = true;
    return ISITL_OK;
}

double isitl_field_heading(const isitl_field *field)
{
    return field ? field->placement.heading : 0;
}

isitl_status isitl_field_set_surface(isitl_field *field, double z, isitl_error *error)
{
    ITL_REQUIRE(field && itl_is_moderate(z), error);
    if (field->file.is_plane)
        return ITL_FAIL(
            error, ISITL_ERROR_ARGUMENT,
            "%s is a single plane, which is its surface: leave out the surface's height",
            field->name);
    field->placement.surface = field->points_down ? -z : z;
    field->placement.surface_is_top = false;
    field->placement.has_surface = true;
    return ISITL_OK;
}

isitl_status isitl_field_set_part(isitl_field *field, const double low[3], const double high[3],
                                  isitl_reduce_fn reduce, void *user, isitl_error *error)
{
    ITL_REQUIRE(field && (!reduce || (low && high)), error);
    itl_share_box share = {.reduce = reduce, .user = user};
    for (int axis = 0; reduce && axis < 3; axis++) {
        ITL_REQUIRE(low[axis] <= high[axis], error);
        share.low[axis] = low[axis];
        share.high[axis] = high[axis];
    }
    field->share = share;
    return ISITL_OK;
}

isitl_status itl_require_volume(const isitl_field *field, isitl_error *error)
{
    return field->file.is_plane ? ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                                           "a single plane can only be measured for its length and "
                                           "width: export the volume under it")
                                : ISITL_OK;
}

isitl_status itl_require_whole(const isitl_field *field, isitl_error *error)
{
    return field->share.reduce ? ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                                          "this needs a whole field, not one rank's part")
                               : itl_require_volume(field, error);
}

void isitl_field_set_name(isitl_field *field, const char *name)
{
    if (!field || !name)
        return;
    /* The end of a long path says more than its start. */
    const size_t length = strlen(name), room = sizeof field->name - 1;
    for (name += length > room ? length - room : 0; (*name & 0xc0) == 0x80;)
        name++;
    itl_text_copy(field->name, sizeof field->name, name);
}

void isitl_field_counts(const isitl_field *field, int64_t counts[3])
{
    for (int axis = 0; counts && axis < 3; axis++)
        counts[axis] = field ? field->grid.counts[axis] : 0;
    if (counts && field && field->file.is_plane)
        counts[itl_field_is_grid(field) ? 2 : 0] /= ITL_PLANE_LAYERS;
}

int32_t isitl_field_has_metal_fraction(const isitl_field *field)
{
    return field && (field->grid.metal.data || field->point_kind == ISITL_PARTICLES);
}
