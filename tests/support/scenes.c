#include "scenes.h"

#include <stdlib.h>

void scene_sizes(scene s, double sizes[3])
{
    sizes[ISITL_LENGTH] = (130 + 70 * s.stretch) * MICRON;
    sizes[ISITL_WIDTH] = (80 + 40 * s.heat) * MICRON;
    sizes[ISITL_DEPTH] = (40 + 100 * s.heat + 30 * s.stretch) * MICRON;
}

void shoot(scene s, const shot *camera, float *image, float *melt, float *keyhole)
{
    double sizes[3];
    scene_sizes(s, sizes);
    const double cosine = cos(camera->heading), sine = sin(camera->heading);
    for (int32_t row = 0, i = 0; row < camera->rows; row++)
        for (int32_t column = 0; column < camera->columns; column++, i++) {
            const double u = (column - camera->column) * camera->pixel,
                         v = (row - camera->row) * camera->pixel;
            const double x = cosine * u + sine * v, y = cosine * v - sine * u;
            const double outline =
                pow(2 * (x - 35 * MICRON) / sizes[0] + 1, 2) + pow(2 * y / sizes[1], 2);
            const double spot = (x * x + y * y) / pow(30 * MICRON, 2);
            image[i] = (float)(300 + (SCENE_MELTING - 300) * exp(0.7 * (1 - outline)));
            if (melt)
                melt[i] = (float)(sizes[2] * sqrt(fmax(1 - outline, 0)));
            if (keyhole)
                keyhole[i] = (float)((10 + 50 * s.heat) * MICRON * fmax(1 - spot, 0));
        }
}

isitl_frames *scene_frames(const isitl_context *owner, int runs, int steps, double factor)
{
    isitl_camera *camera;
    isitl_frames *frames;
    bool made = !isitl_camera_create(owner, SCENE_SIDE, SCENE_SIDE, SCENE_PIXEL, &camera, &error) &&
                !isitl_frames_create(camera, &frames, &error);
    for (int i = 0; made && i < runs * steps; i++) {
        const int run = i / steps;
        float image[SCENE_PIXELS], melt[SCENE_PIXELS], keyhole[SCENE_PIXELS];
        shoot((scene){run / (runs - 1.0), i % steps / (steps - 1.0)}, &plain_shot, image, melt,
              keyhole);
        for (int k = 0; k < SCENE_PIXELS; k++)
            melt[k] *= (float)factor;
        made = !isitl_frames_add(frames, image, melt, keyhole, &error) &&
               !isitl_frames_set_value(frames, i, ISITL_FRAME_RUN, run, &error);
    }
    if (!made)
        abort();
    isitl_camera_destroy(camera);
    return frames;
}

static _Alignas(64) char shared_blob[1 << 19];
static size_t shared_size;

void train_scene_model(void)
{
    isitl_context *own;
    isitl_depth_trainer *trainer;
    isitl_depth_model *model;
    if (isitl_context_create(&own, &error))
        abort();
    isitl_frames *frames = scene_frames(own, 12, 8, 1);
    if (isitl_depth_trainer_create(own, ISITL_ARCHITECTURE_COMPACT, &trainer, &error) ||
        isitl_depth_trainer_set_effort(trainer, 0.25, &error) ||
        isitl_depth_trainer_train(trainer, frames, &model, &error))
        abort();
    const void *bytes = isitl_depth_model_blob(model, &shared_size);
    memcpy(shared_blob, bytes, shared_size <= sizeof shared_blob ? shared_size : 0);
    isitl_depth_model_destroy(model);
    isitl_depth_trainer_destroy(trainer);
    isitl_frames_destroy(frames);
    isitl_context_destroy(own);
}

isitl_depth_model *scene_model(void)
{
    isitl_depth_model *model;
    OK(isitl_depth_model_open_blob(context, shared_blob, shared_size, &model, &error));
    return model;
}
