/* Thermal images with known depths, as any camera would see them, and models learned from them. */
#ifndef TESTS_SCENES_H
#define TESTS_SCENES_H

#include "fixtures.h"

enum {
    SCENE_SIDE = 32,
    SCENE_PIXELS = SCENE_SIDE * SCENE_SIDE,
    SCENE_MELTING = 1900
};

#define SCENE_PIXEL (10 * MICRON)

/* A pool's outline is an ellipse behind the beam. Both numbers run from 0 to 1 in training. */
typedef struct {
    double heat, stretch;
} scene;

/* The true length, width and depth of the melt pool. */
void scene_sizes(scene s, double sizes[3]);

typedef struct {
    int32_t columns, rows;
    double pixel, column, row, heading;
} shot;

static const shot plain_shot = {SCENE_SIDE, SCENE_SIDE, SCENE_PIXEL, 15.5, 15.5, 0};

/* The maps may be NULL. */
void shoot(scene s, const shot *camera, float *image, float *melt, float *keyhole);

/* A run for each of `runs` heats, at `steps` stretches. True depths are multiplied by `factor`. */
isitl_frames *scene_frames(const isitl_context *owner, int runs, int steps, double factor);

/* Trains the shared model. Call it before the tests fork. */
void train_scene_model(void);

/* That model, in the test's context. */
isitl_depth_model *scene_model(void);

#endif
