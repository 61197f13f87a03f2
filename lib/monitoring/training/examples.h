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
    double distortion; /* the share of examples that itl_distort changes */
    float *normals;    /* a table of Gaussian numbers */

    const int32_t *rows; /* the frames to learn from */
    isitl_map map;       /* of the paper's two networks */
} itl_depth_examples;

/* Makes the table of numbers. */
isitl_status itl_depth_examples_init(itl_depth_examples *examples, itl_arena *arena,
                                     isitl_error *error);

/* How an example lies compared with its frame. */
typedef struct {
    bool mirrored, distorted;
    double magnification; /* of every length, the depths too */
    int32_t shift[2];     /* in pixels, along and across the scan */
} itl_placement;

/* One of the set's frames as a camera, drawn at random, would give it back. */
itl_placement itl_draw_window(const itl_depth_examples *examples, int32_t frame, itl_random *random,
                              float *window);

/* An itl_example_fn. */
void itl_depth_example(const void *examples, int32_t index, itl_random *random,
                       const itl_example *example);

#endif
