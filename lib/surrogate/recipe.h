/* The training configuration, which the trainer passes to a recipe. */
#ifndef ITL_SURROGATE_RECIPE_H
#define ITL_SURROGATE_RECIPE_H

#include "numerics/training/training_loop.h"
#include "surrogate/imaging/dataset.h"

typedef struct {
    const isitl_dataset *dataset;
    itl_description description;       /* its imaging and settings; the recipe adds the rest */
    int32_t columns[ISITL_MAX_INPUTS]; /* the dataset's setting for each input */
    const int32_t *rows, *runs;        /* the snapshots to learn from, and the run of each */
    int32_t count;

    const isitl_model *parent; /* to transfer from */
    /* A trial's model only estimates the test error of the pool's level, so it may be cheaper. The
     * final training then gets it as `trial`, to build on if it can. */
    bool is_trial;
    const isitl_model *trial;

    uint64_t seed;
    double effort;
    int32_t modes; /* at most */
} itl_configuration;

/* Each makes a model whose checksums are still to be written. The caller destroys it, even after a
 * failure. */
isitl_status itl_train_paper(const itl_configuration *config, isitl_model **model, itl_arena *arena,
                             isitl_error *error);
isitl_status itl_train_nested(const itl_configuration *config, isitl_model **model,
                              itl_arena *arena, isitl_error *error);

static inline const itl_snapshot *itl_configuration_snapshot(const itl_configuration *config,
                                                             int32_t index)
{
    return &config->dataset->snapshots[config->rows[index]];
}

/* A snapshot's images from one of the model's channels on, with the dataset's stride. */
static inline const float *itl_configuration_channel(const itl_configuration *config, int32_t index,
                                                     int32_t channel)
{
    return itl_snapshot_images(config->dataset, config->rows[index]) + channel;
}

/* The snapshots' inputs, [count][inputs], normalised as `description` says. */
static inline void itl_configuration_points(const itl_configuration *config,
                                            const itl_description *description, double *points)
{
    for (int32_t i = 0; i < config->count; i++)
        for (int32_t k = 0; k < description->input_count; k++)
            *points++ =
                itl_normalise(&description->settings[k],
                              itl_configuration_snapshot(config, i)->settings[config->columns[k]]);
}

static inline itl_schedule itl_configuration_schedule(const itl_configuration *config,
                                                      itl_schedule schedule)
{
    schedule.steps = (int32_t)ceil(schedule.steps * config->effort);
    return schedule;
}

/* The parent's level that best stands for a level of the child: the nearest, after scaling by the
 * two solidus temperatures. `scaled`, unless NULL, receives the temperature so scaled. */
int32_t itl_parent_level(const itl_imaging *parent, const itl_imaging *child, int32_t level,
                         double *scaled);

#endif
