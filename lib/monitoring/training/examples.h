/* Training examples for the depth networks: a frame as some camera might have seen it. */
#ifndef ITL_MONITORING_TRAINING_EXAMPLES_H
#define ITL_MONITORING_TRAINING_EXAMPLES_H

#include "monitoring/training/training_set.h"
#include "numerics/training/training_loop.h"

/* The camera that a model is meant for. What is zero is not known. */
typedef struct {
    double pixel_size, detection_limit, saturation;
} itl_target_camera;

typedef struct {
    const itl_depth_set *set;
    const itl_pixel_kernels *kernels;
    itl_target_camera camera;
    isitl_architecture architecture;
    double depth_scale;
    float *normals; /* a table of Gaussian numbers */

    const int32_t *rows; /* the frames to learn from */
    isitl_map map;       /* of the paper's two networks */
} itl_depth_examples;

/* Makes the table of numbers. */
isitl_status itl_depth_examples_init(itl_depth_examples *examples, itl_arena *arena,
                                     isitl_error *error);

/* A window of temperatures as one camera, drawn at random, would give it back. */
void itl_imitate_camera(const itl_depth_examples *examples, itl_random *random, float *window);

/* An itl_example_fn. */
void itl_depth_example(const void *examples, int32_t index, itl_random *random,
                       const itl_example *example);

#endif
