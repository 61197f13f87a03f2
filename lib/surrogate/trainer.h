/* A trainer's options. */
#ifndef ITL_SURROGATE_TRAINER_H
#define ITL_SURROGATE_TRAINER_H

#include "surrogate/imaging/imager.h"

#include <isitl/trainer.h>

typedef struct {
    const char **items;
    int32_t count;
} itl_text_list;

struct isitl_trainer {
    itl_arena arena;
    uint64_t seed;
    double effort;
    int32_t modes;
    const isitl_dataset *validation;
    bool has_origin;
    char origin[160];

    /* For training from a file. */
    isitl_imager imager; /* only holds options, and never surveys; its recipe is 0 until set */
    itl_text_list inputs, given;
    const isitl_reader *reader;
    const char *validation_path, *dataset_path;
};

#endif
