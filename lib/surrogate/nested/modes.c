#include "surrogate/nested/modes.h"

/* Of the coldest level's log radius about the trend. */
static const double tolerable_departure = 0.02;

/* 1, and then the inputs of a selected support point. */
static void linear_features(const itl_gp *gp, size_t selected, double *features)
{
    features[0] = 1;
    memcpy(features + 1, gp->points + (size_t)gp->rows[selected] * gp->inputs,
           gp->inputs * sizeof(double));
}

/* One channel of the selected support points, less its least-squares trend: [selected][pixels]. */
static void detrend(const itl_regressor *regressor, int32_t channel, double *sums, double *images)
{
    const itl_gp *gp = &regressor->gp;
    const size_t count = gp->selected, terms = 1 + gp->inputs;
    const size_t stride = itl_channels(&regressor->config->dataset->imaging);
    double normal[(1 + ISITL_MAX_INPUTS) * (1 + ISITL_MAX_INPUTS)] = {0};
    double features[1 + ISITL_MAX_INPUTS];
    memset(sums, 0, terms * ITL_PIXELS * sizeof(double));
    for (size_t i = 0; i < count; i++) {
        const float *truth =
            itl_configuration_channel(regressor->config, regressor->support[gp->rows[i]], channel);
        double *image = images + i * ITL_PIXELS;
        for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++)
            image[pixel] = truth[pixel * stride];
        linear_features(gp, i, features);
        itl_add_to_normal(features, (int32_t)terms, image, ITL_PIXELS, normal, sums);
    }
    itl_solve_normal(normal, (int32_t)terms, sums, ITL_PIXELS);
    for (size_t i = 0; i < count; i++) {
        linear_features(gp, i, features);
        for (size_t term = 0; term < terms; term++)
            for (size_t pixel = 0; pixel < ITL_PIXELS; pixel++)
                images[i * ITL_PIXELS + pixel] -= features[term] * sums[term * ITL_PIXELS + pixel];
    }
}

/* Adds the images' inner products to `gram`, scaled to a unit trace. Returns their root mean
 * square. */
static double add_products(const double *images, size_t count, double *gram)
{
    double total = 0;
    for (size_t i = 0; i < count * ITL_PIXELS; i++)
        total += itl_square(images[i]);
    if (total > 0)
        itl_add_gram(images, (int32_t)count, ITL_PIXELS, 1 / total, gram);
    return sqrt(total / (double)(count * ITL_PIXELS));
}

isitl_status itl_modes_find(itl_regressor *regressor, itl_modes *modes, itl_arena *arena,
                            isitl_error *error)
{
    const itl_imaging *imaging = &regressor->description->imaging;
    const itl_gp *gp = &regressor->gp;
    ITL_TRY(itl_regressor_select(regressor, ITL_FRONT, regressor->count, error));
    const size_t count = gp->selected;
    double *sums, *images, *gram, *amplitudes;
    ITL_NEW(sums, (1 + ISITL_MAX_INPUTS) * ITL_PIXELS, arena, error);
    ITL_NEW(images, count * ITL_PIXELS, arena, error);
    ITL_NEW(gram, count * count, arena, error);
    /* The outline and the free surface decide the modes. Every channel may then use them. */
    detrend(regressor, 0, sums, images);
    if (add_products(images, count, gram) < tolerable_departure)
        return ISITL_OK;
    if (imaging->has_surface) {
        detrend(regressor, imaging->level_count, sums, images);
        add_products(images, count, gram);
    }
    ITL_TRY(itl_eigenvectors(gram, (int32_t)count, arena, error));

    const int32_t rank = ITL_MAX(gp->selected - 1 - gp->inputs, 0);
    const int32_t kept = modes->count = ITL_MIN(regressor->config->modes, rank);
    /* A few modes of a transfer's own runs cannot hold the shapes inherited from the parent. */
    modes->sufficient =
        kept == ITL_MAX_MODES || (kept && kept == rank && !regressor->config->parent);
    ITL_NEW(amplitudes, regressor->count * kept, arena, error);
    ITL_NEW(modes->coefficients, ITL_MAX_BASIS * kept, arena, error);
    for (size_t i = 0; i < count; i++)
        for (size_t mode = 0; mode < (size_t)kept; mode++)
            amplitudes[(size_t)gp->rows[i] * kept + mode] =
                sqrt((double)count) * gram[(count - 1 - mode) * count + i];
    return kept ? itl_gp_solve(gp, amplitudes, kept, kept, modes->coefficients, arena, error)
                : ISITL_OK;
}
