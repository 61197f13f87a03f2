#include "monitoring/novelty.h"

enum {
    NEW_ENTRIES = 128,
    PROBES = 2000
};

/* Distances are relative to an entry's own size, so that a small pool is held to the same standard
 * as a large one. */
static void add_entry(itl_reference_set *references, const float *descriptor, int32_t source)
{
    float squares = 1;
    for (size_t i = 0; i < references->size; i++)
        squares += descriptor[i] * descriptor[i];
    memcpy(references->entries + references->count * references->size, descriptor,
           references->size * sizeof(float));
    references->weights[references->count] = 1 / squares;
    references->sources[references->count++] = source;
}

isitl_status itl_reference_set_choose(itl_reference_set *references,
                                      const isitl_depth_model *parent, const float *descriptors,
                                      int32_t count, int32_t side, itl_arena *arena,
                                      isitl_error *error)
{
    const itl_pixel_kernels *kernels = itl_pixel_kernels_of(arena->context);
    const size_t size = itl_descriptor_size(side);
    const int32_t inherited =
        parent ? ITL_MIN(parent->description->reference_count, ITL_MAX_REFERENCES - NEW_ENTRIES)
               : 0;
    const double near_enough = parent ? itl_square(parent->description->familiar / 3) : 1e-4;
    float *distances;
    *references = (itl_reference_set){size};
    ITL_NEW(references->entries, (inherited + NEW_ENTRIES) * size, arena, error);
    ITL_NEW(references->weights, inherited + NEW_ENTRIES, arena, error);
    ITL_NEW(references->sources, inherited + NEW_ENTRIES, arena, error);
    ITL_NEW(distances, count, arena, error);
    while (references->count < inherited)
        add_entry(references, parent->references + references->count * size, -1);

    for (int32_t compared = 0; count && references->count < inherited + NEW_ENTRIES;) {
        int32_t farthest = 0;
        for (int32_t i = 0; i < count; i++) {
            const float distance = kernels->nearest(
                references->entries + compared * size, references->weights + compared,
                references->count - compared, size, descriptors + i * size, 0);
            distances[i] = compared ? fminf(distances[i], distance) : distance;
            farthest = distances[i] > distances[farthest] ? i : farthest;
        }
        if (distances[farthest] < near_enough)
            break;
        compared = references->count;
        add_entry(references, descriptors + farthest * size, farthest);
    }
    return ISITL_OK;
}

/* Sets the threshold of novelty by leave-one-run-out validation: each probe is a training frame
 * through a random camera, and is compared only with the entries of other runs. */
static isitl_status find_novelty_threshold(const itl_reference_set *references,
                                           const itl_depth_examples *examples, const int32_t *pools,
                                           int32_t count, itl_depth_description *d,
                                           itl_arena *arena, isitl_error *error)
{
    const itl_depth_set *set = examples->set;
    const size_t size = itl_window_size(&set->optics);
    float *window, *descriptor, weights[NEW_ENTRIES];
    double *distances;
    ITL_NEW(window, size, arena, error);
    ITL_NEW(descriptor, references->size, arena, error);
    ITL_NEW(distances, PROBES, arena, error);
    for (int32_t probe = 0; probe < PROBES; probe++) {
        const int32_t frame = pools[itl_share(count, PROBES, probe)];
        itl_random random = itl_random_stream(1, probe, 0);
        itl_draw_window(examples, frame, &random, window);
        const float asymmetry =
            examples->kernels->describe_window(set->optics.side, d->band, window, descriptor);
        for (int32_t entry = 0; entry < references->count; entry++)
            weights[entry] = set->runs[pools[references->sources[entry]]] == set->runs[frame]
                                 ? INFINITY
                                 : references->weights[entry];
        distances[probe] =
            sqrtf(examples->kernels->nearest(references->entries, weights, references->count,
                                             references->size, descriptor, asymmetry));
    }
    itl_sort(distances, PROBES);
    /* At 1 a frame is as far from an entry as a blank one is, so the upper bound keeps the flag
     * meaningful when the runs are few and far apart. */
    d->familiar = (float)itl_clamp(1.15 * distances[PROBES * 9 / 10], 0.1, 0.4);
    return ISITL_OK;
}

/* Chooses the range of temperatures that a descriptor covers. A compact model is trained to
 * tolerate cameras' usual detection limits and saturation, so its range lies between those. */
static void choose_band(const itl_depth_examples *examples, itl_depth_description *d)
{
    const bool compact = d->architecture == ISITL_ARCHITECTURE_COMPACT;
    const double high = (compact ? 1.45 : 2.2) * d->optics.melting;
    d->band[0] =
        (float)fmax((compact ? 0.85 : 0.2) * d->optics.melting, examples->camera.detection_limit);
    d->band[1] =
        (float)fmax(examples->camera.saturation ? fmin(high, examples->camera.saturation) : high,
                    1.1 * d->band[0]);
}

isitl_status itl_reference_set_learn(itl_reference_set *references, const isitl_depth_model *parent,
                                     const itl_depth_examples *examples, int32_t count,
                                     itl_depth_description *d, itl_arena *arena, isitl_error *error)
{
    const itl_depth_set *set = examples->set;
    const size_t size = itl_descriptor_size(set->optics.side);
    float *descriptors;
    int32_t *pools, pool_count = 0;
    ITL_NEW(descriptors, count * size, arena, error);
    ITL_NEW(pools, count, arena, error);
    if (!parent)
        choose_band(examples, d);
    for (int32_t i = 0; i < count; i++) {
        const int32_t frame = pools[pool_count] = examples->rows[i];
        if (set->deepest[frame] > 0)
            examples->kernels->describe_window(set->optics.side, d->band,
                                               set->windows + frame * itl_window_size(&set->optics),
                                               descriptors + pool_count++ * size);
    }
    if (!pool_count)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "too few of the runs have a melt pool to learn from");
    ITL_TRY(itl_reference_set_choose(references, parent, descriptors, pool_count, set->optics.side,
                                     arena, error));
    return parent
               ? ISITL_OK
               : find_novelty_threshold(references, examples, pools, pool_count, d, arena, error);
}

isitl_status itl_depth_model_assemble(const isitl_context *context, isitl_depth_model source,
                                      const itl_reference_set *references,
                                      isitl_depth_model **model, isitl_error *error)
{
    source.description->reference_count = references->count;
    source.references = references->entries;
    source.reference_weights = references->weights;
    return itl_depth_model_create(context, &source, model, error);
}
