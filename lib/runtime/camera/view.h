/* A view: a camera's frames, resampled to a square window that follows the beam. */
#ifndef ITL_RUNTIME_CAMERA_VIEW_H
#define ITL_RUNTIME_CAMERA_VIEW_H

#include "runtime/camera/camera.h"

typedef struct {
    int32_t side;
    float hottest; /* a value above this cannot be a temperature */
    double pixel_size;
    double melting; /* the surface temperature above which there is a pool */
} itl_optics;

/* As isitl_depth_place takes it. */
typedef struct {
    double column, row, heading;
} itl_pose;

/* Where the beam is in a pool. It lies `share` of the way from the centre of the hottest region to
 * the pool's front. If no position is given, the frame's centre is used unless it is further from
 * there than the tolerances along and across the scan. They are shares of the same way. */
typedef struct {
    float share, tolerances[2];
} itl_beam_rule;

enum {
    ITL_LEAST_MOLTEN_PIXELS = 5 /* of a pool; resampling spreads one stuck pixel over four */
};

typedef struct {
    const itl_pixel_kernels *kernels;
    const isitl_camera *camera;
    itl_optics optics;
    int32_t bin; /* camera pixels along a side that are averaged into one, if they are finer */
    float *scratch, *line;
    itl_beam_rule beam_rule; /* by default the centre is used wherever it is in the pool */
    const float *reduction;  /* the slopes of a reduced temperature, or NULL for kelvins */

    /* Of the last frame. */
    itl_pose pose; /* with nothing left unknown */
    itl_survey survey;
    itl_run seen[ITL_MAX_WINDOW]; /* the part of each of the window's rows that lay in it */
    bool beam_hidden; /* so many pixels near the beam are hidden that a pool could be missed */
} itl_view;

/* The camera is borrowed. */
isitl_status itl_view_init(itl_view *view, const isitl_camera *camera, const itl_optics *optics,
                           itl_arena *arena, isitl_error *error);

/* Refuses a beam that is outside the frame. */
isitl_status itl_pose_check(const isitl_camera *camera, itl_pose pose, isitl_error *error);

/* Fills the window with temperatures, hidden ones included. Fails if the frame holds none. What is
 * NaN in the pose is found from the frame. */
isitl_status itl_view_take(itl_view *view, const itl_raw_frame *raw, itl_pose pose, float *window,
                           isitl_error *error);

/* The hottest value in the last window. */
static inline float itl_view_peak(const itl_view *view)
{
    const float melting = (float)view->optics.melting, excess = view->survey.peak - melting;
    return melting + excess * (view->reduction ? view->reduction[excess > 0] : 1);
}

/* ---- beam_search.c ---- */

/* In the window's pixels from its centre, with x along the scan. */
typedef struct {
    double x, y;        /* the centre of the hottest region */
    double way;         /* from there to the pool's front */
    bool heads_forward; /* the front is in the window, and is hardly further than the rear */
} itl_landmarks;

/* Of a window that holds a pool, whose hottest pixel is `peak`. */
itl_landmarks itl_find_landmarks(const itl_pixel_kernels *kernels, const itl_optics *optics,
                                 const float *window, float peak);

/* Moves the pose to the hottest part of the whole frame. False if nothing there is molten. */
bool itl_find_hot_spot(const itl_view *view, const itl_raw_frame *raw, itl_pose *pose);

/* ---- geometry ---- */

/* From the window's pixels to the camera's, for the last frame. */
itl_affine itl_view_affine(const itl_view *view);
itl_affine itl_affine_inverse(const itl_affine *map);

/* The columns of one row of the target that lie on a source of this size. */
itl_run itl_affine_run(const itl_affine *map, int32_t row, int32_t target_columns,
                       const int32_t source[2]);

/* A square about `centre`, in a source whose pixels are 1 / `scale` of its own. */
itl_affine itl_affine_about(const double centre[2], double heading, double scale, int32_t side);

/* Adds one row's part of the means of `count` squares of `bin` pixels. */
void itl_add_binned(const float *line, int32_t bin, int32_t count, float *sums);

/* Fills each NaN from the other side of the track, or else from the pixels around it. */
void itl_fill_hidden(int32_t side, float *window);

#endif
