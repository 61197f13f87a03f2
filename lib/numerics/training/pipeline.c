#include "numerics/training/pipeline.h"

isitl_status itl_device_start(const isitl_device *device, isitl_error *error)
{
    void *memory = device->allocate(1);
    if (memory)
        device->release(memory);
    return itl_device_check(device, error);
}

isitl_status itl_pipeline_init(itl_pipeline *pipeline, itl_record_fn record, void *job,
                               itl_arena *arena, isitl_error *error)
{
    const itl_gpu *gpu = pipeline->gpu;
    for (auto slot = pipeline->slots; slot < pipeline->slots + ITL_PIPELINE_DEPTH; slot++) {
        ITL_NEW_ON(&gpu->pinned, slot->input, pipeline->input_size, arena, error);
        ITL_NEW_ON(&gpu->pinned, slot->output, pipeline->output_size, arena, error);
        ITL_NEW_ON(&gpu->device, slot->device_input, pipeline->input_size, arena, error);
        ITL_NEW_ON(&gpu->device, slot->device_output, pipeline->output_size, arena, error);
        gpu->begin_graph();
        record(job, slot->device_input, slot->device_output);
        slot->graph = gpu->end_graph();
        ITL_TRY(itl_device_check(&gpu->device, error));
    }
    return ISITL_OK;
}

void itl_pipeline_finish(itl_pipeline *pipeline)
{
    for (auto slot = pipeline->slots; slot < pipeline->slots + ITL_PIPELINE_DEPTH; slot++)
        if (slot->graph)
            pipeline->gpu->destroy_graph(slot->graph);
}

isitl_status itl_pipeline_run(const itl_pipeline *pipeline, int32_t chunks, itl_fill_fn fill,
                              itl_drain_fn drain, void *job, isitl_error *error)
{
    const itl_gpu *gpu = pipeline->gpu;
    for (int32_t chunk = 0; chunk < chunks + ITL_PIPELINE_DEPTH; chunk++) {
        auto slot = &pipeline->slots[chunk % ITL_PIPELINE_DEPTH];
        if (chunk >= ITL_PIPELINE_DEPTH) {
            gpu->wait(slot->graph);
            ITL_TRY(itl_device_check(&gpu->device, error));
            ITL_TRY(drain(job, chunk - ITL_PIPELINE_DEPTH, slot->output, error));
        }
        if (chunk >= chunks)
            continue;
        fill(job, chunk, slot->input);
        gpu->launch(
            slot->graph,
            &(itl_transfer){slot->device_input, slot->input, pipeline->input_size * sizeof(float)},
            &(itl_transfer){slot->output, slot->device_output,
                            pipeline->output_size * sizeof(float)});
    }
    return ISITL_OK;
}
