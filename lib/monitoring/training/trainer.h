/* A depth trainer's contents. */
#ifndef ITL_MONITORING_TRAINING_TRAINER_H
#define ITL_MONITORING_TRAINING_TRAINER_H

#include "monitoring/training/examples.h"
#include "numerics/training/architecture.h"

#include <isitl/depth_trainer.h>

/* From `origin` on, what is zero takes its default. */
struct isitl_depth_trainer {
    itl_arena arena;
    isitl_architecture architecture;
    const isitl_depth_model *parent;
    uint64_t seed;
    double effort, distortion;
    char origin[160];
    itl_optics optics;
    itl_target_camera camera;
    itl_convolutions convolutions;
    int32_t trials, folds;
    const isitl_frames *validation;
};

#endif
