#include "monitoring/novelty.h"

enum {
    NEW_ENTRIES = 128,
    PROBES = 2000
};

/* Distances are relative to an entry's own size, so that a small pool is held to the same standard
 * as a large one. */
static void add_entry(itl_reference_set *gallery, const float *signature, int32_t source)
{
    float squares = 1;
    for (size_t i = 0; i < gallery->size; i++)
        squares += signature[i] * signature[i];
    memcpy(gallery->entries + gallery->count * gallery->size, signature,
           gallery->size * sizeof(float));
    gallery->weights[gallery->count] = 1 / squares;
    gallery->sources[gallery->count++] = source;
}

isitl_status itl_reference_set_choose(itl_reference_set *gallery, const isitl_depth_model *parent,
                                      const float *signatures, int32_t count, int32_t side,
                                      itl_arena *arena, isitl_error *error)
{
    const itl_pixel_kernels *kernels = itl_pixel_kernels_of(arena->context);
    const size_t size = itl_descriptor_size(side);
    const int32_t inherited =
        parent ? ITL_MIN(parent->description->gallery_count, ITL_MAX_REFERENCES - NEW_ENTRIES) : 0;
    const double near_enough = parent ? itl_square(parent->description->familiar / 3) : 1e-4;
    float *distances;
    *gallery = (itl_reference_set){size};
    ITL_NEW(gallery->entries, (inherited + NEW_ENTRIES) * size, arena, error);
    ITL_NEW(gallery->weights, inherited + NEW_ENTRIES, arena, error);
    ITL_NEW(gallery->sources, inherited + NEW_ENTRIES, arena, error);
    ITL_NEW(distances, count, arena, error);
    while (gallery->count < inherited)
        add_entry(gallery, parent->gallery + gallery->count * size, -1);

    for (int32_t compared = 0; count && gallery->count < inherited + NEW_ENTRIES;) {
        int32_t farthest = 0;
        for (int32_t i = 0; i < count; i++) {
            const float distance =
                kernels->nearest(gallery->entries + compared * size, gallery->weights + compared,
                                 gallery->count - compared, size, signatures + i * size, 0);
            distances[i] = compared ? fminf(distances[i], distance) : distance;
            farthest = distances[i] > distances[farthest] ? i : farthest;
        }
        if (distances[farthest] < near_enough)
            break;
        compared = gallery->count;
        add_entry(gallery, signatures + farthest * size, farthest);
    }
    return ISITL_OK;
}

/* What a new run, through a new camera, would be at: each probe is kept from its own run's
 * entries. */
static isitl_status find_familiar(const itl_reference_set *gallery,
                                  const itl_depth_examples *examples, const int32_t *pools,
                                  int32_t count, itl_depth_description *d, itl_arena *arena,
                                  isitl_error *error)
{
    const itl_depth_set *set = examples->set;
    const size_t size = itl_window_size(&set->optics);
    float *window, *signature, weights[NEW_ENTRIES];
    double *distances;
    ITL_NEW(window, size, arena, error);
    ITL_NEW(signature, gallery->size, arena, error);
    ITL_NEW(distances, PROBES, arena, error);
    for (int32_t probe = 0; probe < PROBES; probe++) {
        const int32_t frame = pools[itl_share(count, PROBES, probe)];
        itl_random random = itl_random_stream(1, probe, 0);
        memcpy(window, set->windows + frame * size, size * sizeof(float));
        itl_imitate_camera(examples, &random, window);
        const float asymmetry =
            examples->kernels->sign(set->optics.side, d->band, window, signature);
        for (int32_t entry = 0; entry < gallery->count; entry++)
            weights[entry] = set->runs[pools[gallery->sources[entry]]] == set->runs[frame]
                                 ? INFINITY
                                 : gallery->weights[entry];
        distances[probe] = sqrtf(examples->kernels->nearest(
            gallery->entries, weights, gallery->count, gallery->size, signature, asymmetry));
    }
    itl_sort(distances, PROBES);
    /* At 1 a frame is as far from an entry as a blank one is, so the upper bound keeps the flag
     * meaningful when the runs are few and far apart. */
    d->familiar = (float)itl_clamp(1.15 * distances[PROBES * 9 / 10], 0.1, 0.4);
    return ISITL_OK;
}

/* A compact model learns to see through the usual limits of cameras, so its band lies within
 * them. */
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

isitl_status itl_reference_set_learn(itl_reference_set *gallery, const isitl_depth_model *parent,
                                     const itl_depth_examples *examples, int32_t count,
                                     itl_depth_description *d, itl_arena *arena, isitl_error *error)
{
    const itl_depth_set *set = examples->set;
    const size_t size = itl_descriptor_size(set->optics.side);
    float *signatures;
    int32_t *pools, pool_count = 0;
    ITL_NEW(signatures, count * size, arena, error);
    ITL_NEW(pools, count, arena, error);
    if (!parent)
        choose_band(examples, d);
    for (int32_t i = 0; i < count; i++) {
        const int32_t frame = pools[pool_count] = examples->rows[i];
        if (set->deepest[frame] > 0)
            examples->kernels->sign(set->optics.side, d->band,
                                    set->windows + frame * itl_window_size(&set->optics),
                                    signatures + pool_count++ * size);
    }
    if (!pool_count)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "too few of the runs have a melt pool to learn from");
    ITL_TRY(itl_reference_set_choose(gallery, parent, signatures, pool_count, set->optics.side,
                                     arena, error));
    return parent ? ISITL_OK : find_familiar(gallery, examples, pools, pool_count, d, arena, error);
}

isitl_status itl_depth_model_assemble(const isitl_context *context,
                                      itl_depth_description *description, const float *weights,
                                      const itl_reference_set *gallery, isitl_depth_model **model,
                                      isitl_error *error)
{
    description->gallery_count = gallery->count;
    ITL_TRY(itl_depth_model_create(context, description, weights, model, error));
    memcpy((*model)->gallery, gallery->entries, gallery->count * gallery->size * sizeof(float));
    memcpy((*model)->gallery_weights, gallery->weights, gallery->count * sizeof(float));
    itl_blob_write_checksums((*model)->blob);
    return ISITL_OK;
}
