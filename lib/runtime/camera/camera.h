/* A camera's contents. */
#ifndef ITL_RUNTIME_CAMERA_CAMERA_H
#define ITL_RUNTIME_CAMERA_CAMERA_H

#include "runtime/camera/pixels.h"
#include "runtime/core/arena.h"

#include <isitl/camera.h>

#define ITL_SECOND_RADIATION_CONSTANT 1.438777e-2 /* of Planck's law, in m K */

struct isitl_camera {
    itl_arena arena;
    int32_t columns, rows;
    double pixel_size;
    float detection_limit, saturation; /* 0 for none */
    uint8_t *dead;                     /* or NULL */
    int32_t exposures;                 /* 0 for one colour */
    float dark, least, full_scale;
    itl_response *curve; /* or NULL */
};

/* One frame, as the host holds it. */
typedef struct {
    isitl_scalar type;
    const char *data;
    int64_t row_stride;
} itl_raw_frame;

static inline size_t itl_camera_pixels(const isitl_camera *camera)
{
    return (size_t)camera->columns * camera->rows;
}

static inline int32_t itl_camera_planes(const isitl_camera *camera)
{
    return camera->exposures ? 2 * camera->exposures : 1;
}

/* Whether the camera's values are already temperatures, with nothing to be done to them. */
static inline bool itl_camera_is_plain(const isitl_camera *camera)
{
    return !camera->curve && !camera->dead && !camera->detection_limit && !camera->saturation;
}

isitl_status itl_pixel_size_check(double pixel_size, isitl_error *error);
isitl_status itl_range_check(double detection_limit, double saturation, isitl_error *error);

/* Checks a frame's arguments and the camera's set-up, and fills in a dense stride. */
isitl_status itl_raw_frame_init(itl_raw_frame *raw, const isitl_camera *camera, isitl_scalar type,
                                const void *frame, int64_t row_stride, isitl_error *error);

/* The temperatures of part of one row. */
void itl_camera_read(const isitl_camera *camera, const itl_pixel_kernels *kernels,
                     const itl_raw_frame *raw, int32_t row, itl_run run, float *temperatures);

#endif
