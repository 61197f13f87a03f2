/* A path's contents, and the readers that fill one. */
#ifndef ITL_SCAN_PATHS_PATH_H
#define ITL_SCAN_PATHS_PATH_H

#include "runtime/core/arena.h"
#include "runtime/history/vector.h"

#include <isitl/path.h>

constexpr size_t itl_most_vectors = 20'000'000;
constexpr size_t itl_most_layers = 1'000'000;
constexpr size_t itl_most_path_bytes = (size_t)1 << 30;

typedef struct {
    double z;
    size_t first; /* vector */
} itl_path_layer;

struct isitl_path {
    itl_arena arena;
    const char *format;
    itl_vector *vectors;
    itl_path_layer *layers;
    size_t vector_count, vector_capacity, layer_count, layer_capacity;
    bool has_power_factors;
    isitl_path_form moves_form; /* of the 3DThesis or AdditiveFOAM file that it came from, if any */
    double nominal_power;       /* of the scan that scheduled it, or 0 */
    double final_delay;         /* after the last vector */
};

/* A vector at the origin that gives no settings. */
static inline itl_vector itl_bare_vector()
{
    return (itl_vector){.power = NAN, .speed = NAN, .spot = NAN, .delay = NAN, .exposure = NAN};
}

static inline size_t itl_layer_end(const isitl_path *path, size_t layer)
{
    return layer + 1 < path->layer_count ? path->layers[layer + 1].first : path->vector_count;
}

/* The box around the vectors, of which there must be some. */
typedef struct {
    double low[3], high[3];
    size_t marked_layers;
} itl_path_extent;

itl_path_extent itl_path_extent_of(const isitl_path *path);

/* Starts a layer, unless the last is at this height already. */
isitl_status itl_path_reach_layer(isitl_path *path, double z, isitl_error *error);

/* Checks a vector, and appends it to the layer of its z. */
isitl_status itl_path_append(isitl_path *path, const itl_vector *vector, isitl_error *error);

/* ---- The readers. Their messages give the place, and all but the table's leave the file's name
 * to the caller. `data` ends with a zero. ---- */

/* `settings` has the power and speed that hold until the file gives its own. */
isitl_status itl_read_cli(const char *data, size_t size, const itl_vector *settings,
                          isitl_path *path, isitl_error *error);
isitl_status itl_read_ilt(const char *data, size_t size, isitl_path *path, itl_arena *scratch,
                          isitl_error *error);

/* The text of 3DThesis and AdditiveFOAM, in which each row is a move or a rest. */
isitl_status itl_read_moves(const char *data, size_t size, isitl_path *path, isitl_error *error);
bool itl_starts_as_moves(const char *text);

isitl_status itl_read_vector_table(const char *file, isitl_path *path, isitl_error *error);

#endif
