/* Building a path, and its getters. */
#include "scan/paths/path.h"

#include "runtime/core/results.h"

isitl_status isitl_path_create(const isitl_context *context, isitl_path **path, isitl_error *error)
{
    ITL_REQUIRE(path, error);
    *path = nullptr;
    ITL_REQUIRE(context, error);
    *path = itl_handle_create(context, sizeof **path);
    if (!*path)
        return ITL_OUT_OF_MEMORY(error);
    (*path)->format = "vectors";
    return ISITL_OK;
}

void isitl_path_destroy(isitl_path *path)
{
    if (path)
        itl_arena_free(&path->arena);
}

isitl_status itl_path_reach_layer(isitl_path *path, double z, isitl_error *error)
{
    if (!(fabs(z) <= ITL_PATH_REACH))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "a layer at z = %g m cannot be right", z);
    const double last = path->layer_count ? path->layers[path->layer_count - 1].z : -INFINITY;
    if (fabs(z - last) <= ITL_SAME_PLACE)
        return ISITL_OK;
    if (z < last)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "z falls from %g to %g mm, but layers must come from the bottom up",
                        1e3 * last, 1e3 * z);
    if (path->layer_count == itl_most_layers)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "a path may have at most %zu layers",
                        itl_most_layers);
    ITL_GROW(path->layers, path->layer_count, path->layer_capacity, &path->arena, error);
    path->layers[path->layer_count++] = (itl_path_layer){z, path->vector_count};
    return ISITL_OK;
}

isitl_status itl_path_append(isitl_path *path, const itl_vector *vector, isitl_error *error)
{
    ITL_TRY(itl_vector_check(vector, error));
    if (path->vector_count == itl_most_vectors)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "a path may have at most %zu vectors",
                        itl_most_vectors);
    ITL_GROW(path->vectors, path->vector_count, path->vector_capacity, &path->arena, error);
    ITL_TRY(itl_path_reach_layer(path, vector->z, error));
    path->vectors[path->vector_count] = *vector;
    path->vectors[path->vector_count++].z = path->layers[path->layer_count - 1].z;
    return ISITL_OK;
}

isitl_status isitl_path_add(isitl_path *path, const double *vector, int32_t count,
                            isitl_error *error)
{
    ITL_REQUIRE(path, error);
    itl_vector added;
    ITL_TRY(itl_vector_unpack(vector, count, &added, error));
    return itl_path_append(path, &added, error);
}

itl_path_extent itl_path_extent_of(const isitl_path *path)
{
    const itl_vector *first = path->vectors, *end = first + path->vector_count;
    itl_path_extent extent = {{INFINITY, INFINITY, first->z}, {-INFINITY, -INFINITY, end[-1].z}};
    for (const itl_vector *v = first; v < end; v++) {
        extent.marked_layers += v == first || v->z != v[-1].z;
        for (int axis = 0; axis < 2; axis++) {
            extent.low[axis] = fmin(extent.low[axis], fmin(v->from[axis], v->to[axis]));
            extent.high[axis] = fmax(extent.high[axis], fmax(v->from[axis], v->to[axis]));
        }
    }
    return extent;
}

const char *isitl_path_format(const isitl_path *path)
{
    return path ? path->format : "";
}

int64_t isitl_path_vector_count(const isitl_path *path)
{
    return path ? (int64_t)path->vector_count : 0;
}

int32_t isitl_path_layer_count(const isitl_path *path)
{
    return path ? (int32_t)path->layer_count : 0;
}

int64_t isitl_path_layer_start(const isitl_path *path, int32_t layer)
{
    return layer < 0                              ? 0
           : layer < isitl_path_layer_count(path) ? (int64_t)path->layers[layer].first
                                                  : isitl_path_vector_count(path);
}

double isitl_path_layer_height(const isitl_path *path, int32_t layer)
{
    return layer >= 0 && layer < isitl_path_layer_count(path) ? path->layers[layer].z : NAN;
}

double isitl_path_marked_length(const isitl_path *path)
{
    double length = 0;
    for (int64_t i = 0; i < isitl_path_vector_count(path); i++)
        length += path->vectors[i].power == 0 ? 0 : itl_vector_length(&path->vectors[i]);
    return length;
}

double isitl_path_duration(const isitl_path *path)
{
    double time = path ? path->final_delay : NAN;
    for (int64_t i = 0; i < isitl_path_vector_count(path); i++) {
        const itl_vector *vector = &path->vectors[i];
        time += (!i && isnan(vector->delay) ? 0 : vector->delay) + itl_vector_duration(vector);
    }
    return time;
}

int32_t isitl_path_has_power_factors(const isitl_path *path)
{
    return path && path->has_power_factors;
}

isitl_status isitl_path_vectors(const isitl_path *path, const int32_t *wanted, int32_t wanted_count,
                                double *values, isitl_error *error)
{
    ITL_REQUIRE(path && (values || !path->vector_count), error);
    ITL_TRY(itl_check_wanted(wanted, wanted_count, ITL_VECTOR_VALUES, error));
    for (size_t i = 0; i < path->vector_count; i++)
        itl_copy_wanted(path->vectors[i].values, wanted, wanted_count, values, i);
    return ISITL_OK;
}
