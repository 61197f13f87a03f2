/* Streaming chunks of work through the GPU. While it runs the graph of one chunk, the next chunk is
 * being uploaded, and the host is filling the one after that. */
#ifndef ITL_NUMERICS_TRAINING_PIPELINE_H
#define ITL_NUMERICS_TRAINING_PIPELINE_H

#include "runtime/backend/backend.h"
#include "runtime/core/arena.h"

constexpr int32_t ITL_PIPELINE_DEPTH = 3;

typedef struct {
    const itl_gpu *gpu;
    size_t input_size, output_size; /* floats in a chunk */
    struct itl_pipeline_slot {
        float *input, *output, *device_input, *device_output;
        itl_graph *graph;
    } slots[ITL_PIPELINE_DEPTH];
} itl_pipeline;

/* Calls the kernels that turn a chunk's input into its output, both on the device. */
typedef void (*itl_record_fn)(void *job, float *input, float *output);

/* Writes a chunk's input, over that of an earlier chunk or over zeros. */
typedef void (*itl_fill_fn)(void *job, int32_t chunk, float *input);
typedef isitl_status (*itl_drain_fn)(void *job, int32_t chunk, const float *output,
                                     isitl_error *error);

/* Call this before the first allocation on a device, so that a GPU that cannot start is reported by
 * its cause, and not as a lack of memory. */
isitl_status itl_device_start(const isitl_device *device, isitl_error *error);

/* The first three fields must be set. Even after a failure, call itl_pipeline_finish before freeing
 * the arena. */
isitl_status itl_pipeline_init(itl_pipeline *pipeline, itl_record_fn record, void *job,
                               itl_arena *arena, isitl_error *error);
void itl_pipeline_finish(itl_pipeline *pipeline);

/* Fills and drains the chunks in order. */
isitl_status itl_pipeline_run(const itl_pipeline *pipeline, int32_t chunks, itl_fill_fn fill,
                              itl_drain_fn drain, void *job, isitl_error *error);

#endif
