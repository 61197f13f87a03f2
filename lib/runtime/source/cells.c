/* The heat source in the host's cells. */
#include "runtime/backend/gpu.h"
#include "runtime/pool/pool.h"
#include "runtime/source/source.h"

enum {
    RUN = 128 /* cells along x whose factors are held at once */
};

static isitl_status require_shape(const isitl_heat_source *source, isitl_error *error)
{
    ITL_REQUIRE(source, error);
    const itl_placed_heat *heat = &source->heat;
    if (!heat->shape.count)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "the heat source holds no prediction");
    if (heat->travel > fmax(100 * source->values[ISITL_HEAT_SOURCE_VALUE_WIDTH],
                            800 * heat->shape.columns[0].sigma))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "the beam travels %g m in one step, which is over 100 times the pool's "
                        "width: place the source for each part of the way",
                        heat->travel);
    return ISITL_OK;
}

typedef struct {
    const double *faces[3];
    const int64_t *counts;
    double *values;
} grid;

/* The first cell whose upper face lies above `place`, or the count. */
static int64_t first_above(const grid *g, int axis, double place)
{
    int64_t low = 0, high = g->counts[axis];
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        if (g->faces[axis][middle + 1] > place)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void add_column(const grid *g, const itl_heat_column *column, const double centre[2],
                       double surface, double energy)
{
    const double reach = ITL_COLUMN_REACH * column->sigma;
    const double low[] = {centre[0] - reach, centre[1] - reach, surface - column->depth};
    const double high[] = {centre[0] + reach, centre[1] + reach, surface};
    const double *x = g->faces[0], *y = g->faces[1], *z = g->faces[2];
    int64_t first[3], end[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = first_above(g, axis, low[axis]);
        end[axis] = ITL_MIN(first_above(g, axis, high[axis]) + 1, g->counts[axis]);
    }
    for (int64_t start = first[0]; start < end[0]; start += RUN) {
        const int64_t count = ITL_MIN(end[0] - start, RUN);
        double along[RUN];
        for (int64_t i = 0; i < count; i++) {
            const double *face = x + start + i;
            along[i] = itl_share_across(column, centre[0], face[0], face[1]) / (face[1] - face[0]);
        }
        for (int64_t j = first[1]; j < end[1]; j++) {
            const double across =
                energy * itl_share_across(column, centre[1], y[j], y[j + 1]) / (y[j + 1] - y[j]);
            for (int64_t k = first[2]; k < end[2]; k++) {
                const double factor =
                    across * itl_share_down(column, surface, z[k], z[k + 1]) / (z[k + 1] - z[k]);
                double *row = g->values + (k * g->counts[1] + j) * g->counts[0] + start;
                for (int64_t i = 0; i < count; i++)
                    row[i] += factor * along[i];
            }
        }
    }
}

static isitl_status check_faces(const grid *g, isitl_error *error)
{
    ITL_REQUIRE((double)g->counts[0] * (double)g->counts[1] * (double)g->counts[2] < ITL_MAX_POINTS,
                error);
    for (int axis = 0; axis < 3; axis++) {
        ITL_REQUIRE(g->counts[axis] >= 1 && g->counts[axis] < ITL_MAX_POINTS, error);
        const double *faces = g->faces[axis];
        for (int64_t i = 0; i < g->counts[axis]; i++)
            if (!(faces[i] < faces[i + 1] && isfinite(faces[i + 1] - faces[i])))
                return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                                "the faces along %c must rise, and do not at number %lld",
                                "xyz"[axis], (long long)i + 1);
    }
    return ISITL_OK;
}

isitl_status isitl_heat_source_add_to_grid(const isitl_heat_source *source, const int64_t counts[3],
                                           const double *x, const double *y, const double *z,
                                           double duration, double *enthalpies, isitl_error *error)
{
    ITL_TRY(require_shape(source, error));
    ITL_REQUIRE(counts && x && y && z && enthalpies && duration >= 0 && itl_is_moderate(duration),
                error);
    const grid g = {{x, y, z}, counts, enthalpies};
    ITL_TRY(check_faces(&g, error));
    const itl_placed_heat *heat = &source->heat;
    for (int32_t i = 0; i < heat->shape.count; i++) {
        const itl_heat_column *column = &heat->shape.columns[i];
        const int32_t copies = itl_column_copies(heat, column);
        for (int32_t copy = 0; copy < copies; copy++) {
            double centre[2];
            itl_column_centre(heat, column, copy, copies, centre);
            add_column(&g, column, centre, heat->position[2], duration * column->power / copies);
        }
    }
    return ISITL_OK;
}

isitl_status isitl_heat_source_power(const isitl_heat_source *source, const double *boxes,
                                     int64_t count, double *powers, isitl_error *error)
{
    ITL_TRY(require_shape(source, error));
    ITL_REQUIRE(count >= 0 && count < ITL_MAX_POINTS && (!count || (boxes && powers)), error);
    for (int64_t i = 0; i < count; i++) {
        powers[i] = itl_power_in_box(&source->heat, boxes + 6 * i);
        if (isnan(powers[i]))
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "box %lld is not a finite low corner and then a high one",
                            (long long)i);
    }
    return ISITL_OK;
}

isitl_status isitl_heat_source_power_device(const isitl_heat_source *source, isitl_scalar type,
                                            const void *boxes, int64_t count, void *powers,
                                            void *stream, isitl_error *error)
{
    ITL_TRY(require_shape(source, error));
    ITL_REQUIRE(type == ISITL_FLOAT32 || type == ISITL_FLOAT64, error);
    ITL_REQUIRE(count >= 0 && count < ITL_MAX_POINTS && (!count || (boxes && powers)), error);
    const itl_gpu *gpu = itl_gpu_of(itl_device(source->arena.context));
    if (!gpu)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "boxes on a device need a context whose backend is cuda");
    gpu->heat_source(&(itl_heat_query){source->heat, type, boxes, count, powers, stream});
    return itl_device_check(&gpu->device, error);
}
