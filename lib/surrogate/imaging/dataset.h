/* A dataset's contents. */
#ifndef ITL_SURROGATE_IMAGING_DATASET_H
#define ITL_SURROGATE_IMAGING_DATASET_H

#include "surrogate/imaging/images.h"

#include <isitl/dataset.h>

typedef struct {
    char name[256];
    int32_t run; /* as the host gave it, or -1 */
    double settings[ISITL_MAX_SETTINGS];
    itl_measures measures;
} itl_snapshot;

struct isitl_dataset {
    itl_arena arena;
    itl_imaging imaging; /* ray images always have the surface channel here */
    itl_label labels[ISITL_MAX_SETTINGS];
    int32_t setting_count, count;
    itl_snapshot *snapshots;
    float *images;
    size_t snapshot_capacity, image_capacity;
};

static inline const float *itl_snapshot_images(const isitl_dataset *dataset, int32_t snapshot)
{
    return dataset->images + snapshot * itl_image_size(&dataset->imaging);
}

/* Adds the snapshots of another that was imaged in the same way. */
isitl_status itl_dataset_merge(isitl_dataset *dataset, const isitl_dataset *more,
                               isitl_error *error);

/* The setting's number, or -1. */
int32_t itl_dataset_find(const isitl_dataset *dataset, const char *name);

bool itl_setting_varies(const double range[2]);

/* Whether two snapshots are of one simulation. */
bool itl_same_run(const isitl_dataset *dataset, const itl_snapshot *a, const itl_snapshot *b);

/* Makes room for more snapshots. Threads may then fill separate places, before the count is
 * raised. */
isitl_status itl_dataset_reserve(isitl_dataset *dataset, int32_t more, isitl_error *error);
isitl_status itl_dataset_fill(const isitl_dataset *dataset, int32_t place, const isitl_field *field,
                              const double *settings, int32_t run, isitl_error *error);

#endif
