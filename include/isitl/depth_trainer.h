/* A depth trainer: frames with true maps in, a depth model out. */
#ifndef ISITL_DEPTH_TRAINER_H
#define ISITL_DEPTH_TRAINER_H

#include <isitl/frames.h>

ISITL_BEGIN_DECLS

typedef struct isitl_depth_trainer isitl_depth_trainer;

ISITL_API isitl_status isitl_depth_trainer_create(const isitl_context *context,
                                                  isitl_architecture architecture,
                                                  isitl_depth_trainer **trainer,
                                                  isitl_error *error);

/* A trainer that fine-tunes `parent`, which must outlive it, and keeps its network and window.
 * Where the frames have no keyhole depth, the parent's stands in for it. */
ISITL_API isitl_status isitl_depth_trainer_create_for(const isitl_depth_model *parent,
                                                      isitl_depth_trainer **trainer,
                                                      isitl_error *error);
ISITL_API void isitl_depth_trainer_destroy(isitl_depth_trainer *trainer);

/* These three are as for isitl_trainer. */
ISITL_API void isitl_depth_trainer_set_seed(isitl_depth_trainer *trainer, uint64_t seed);
ISITL_API isitl_status isitl_depth_trainer_set_effort(isitl_depth_trainer *trainer, double effort,
                                                      isitl_error *error);
ISITL_API void isitl_depth_trainer_set_origin(isitl_depth_trainer *trainer, const char *origin);

/* The model's window: 32, 48 or 64 pixels of this size along each side. Either may be 0 for the
 * default, which covers the frames with their own pixels, or with larger ones if it must. */
ISITL_API isitl_status isitl_depth_trainer_set_window(isitl_depth_trainer *trainer, int32_t side,
                                                      double pixel_size, isitl_error *error);

/* The camera that the model is meant for, so that training can imitate its pixel size and range.
 * Each may be 0. By default a compact model learns from a spread of cameras. */
ISITL_API isitl_status isitl_depth_trainer_set_camera(isitl_depth_trainer *trainer,
                                                      double pixel_size, double detection_limit,
                                                      double saturation, isitl_error *error);

/* The share of a compact model's examples that are distorted as by a real machine: by blur,
 * exposure, an unknown emissivity, a plume, spatter and an error in the beam's place. By default
 * they only teach its intervals to widen. */
ISITL_API isitl_status isitl_depth_trainer_set_distortion(isitl_depth_trainer *trainer,
                                                          double share, isitl_error *error);

/* The paper architecture's two convolutions: kernels of 3, 5 or 7, and 8 to 128 channels.
 * Default: 5 and 128, or a quarter of the channels for a window of 32 pixels. */
ISITL_API isitl_status isitl_depth_trainer_set_convolutions(isitl_depth_trainer *trainer,
                                                            const int32_t kernels[2],
                                                            const int32_t channels[2],
                                                            isitl_error *error);

/* Chooses those by this many short trials instead, up to 200. Default 0. */
ISITL_API isitl_status isitl_depth_trainer_set_search(isitl_depth_trainer *trainer, int32_t trials,
                                                      isitl_error *error);

/* How the model's test scores are measured. By default a seventh of the runs is held out for most
 * of the training, scored, and then learnt too. Instead there may be other frames, which are
 * borrowed, or 2 to 20 folds by run, each with a whole training of its own. */
ISITL_API void isitl_depth_trainer_set_validation(isitl_depth_trainer *trainer,
                                                  const isitl_frames *frames);
ISITL_API isitl_status isitl_depth_trainer_set_folds(isitl_depth_trainer *trainer, int32_t folds,
                                                     isitl_error *error);

/* Holds the frames in memory, at 48 kB each for a window of 64 pixels. */
ISITL_API isitl_status isitl_depth_trainer_train(const isitl_depth_trainer *trainer,
                                                 const isitl_frames *frames,
                                                 isitl_depth_model **model, isitl_error *error);

/* isitl_frames_match_tracks, with a power or a speed that has no column, as table.h describes
 * `given`. */
ISITL_API isitl_status isitl_frames_match_tracks_with(const isitl_frames *frames, const char *path,
                                                      const char *const *given, int32_t given_count,
                                                      double *track_depths, isitl_error *error);

ISITL_END_DECLS
#endif
