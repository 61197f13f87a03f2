/* A trainer: a dataset or a table of runs in, a model out. */
#ifndef ISITL_TRAINER_H
#define ISITL_TRAINER_H

#include <isitl/dataset.h>
#include <isitl/reader.h>

ISITL_BEGIN_DECLS

typedef struct isitl_trainer isitl_trainer;

ISITL_API isitl_status isitl_trainer_create(const isitl_context *context, isitl_trainer **trainer,
                                            isitl_error *error);
ISITL_API void isitl_trainer_destroy(isitl_trainer *trainer);

/* Default 1. */
ISITL_API void isitl_trainer_set_seed(isitl_trainer *trainer, uint64_t seed);

/* Multiplies the number of training steps: 0.001 to 100, default 1. */
ISITL_API isitl_status isitl_trainer_set_effort(isitl_trainer *trainer, double effort,
                                                isitl_error *error);

/* Nested recipe: the most principal modes that the images' trend may have, from 0 to the default of
 * 48. Each takes 4 kB for each level, and only irregular pools get any. A model with all of its
 * modes needs no network. */
ISITL_API isitl_status isitl_trainer_set_modes(isitl_trainer *trainer, int32_t limit,
                                               isitl_error *error);

/* Other runs, borrowed, on which to measure the test error that the model carries. With NULL, the
 * default, a trial model is tested on about a seventh of the runs, and the final one learns from
 * all of them. */
ISITL_API void isitl_trainer_set_validation(isitl_trainer *trainer, const isitl_dataset *dataset);

/* Words about the data, for the model to carry. They are copied. */
ISITL_API void isitl_trainer_set_origin(isitl_trainer *trainer, const char *origin);

/* The recipe is the dataset's. It needs four more distinct snapshots than there are inputs. */
ISITL_API isitl_status isitl_trainer_train(const isitl_trainer *trainer,
                                           const isitl_dataset *dataset, isitl_model **model,
                                           isitl_error *error);

/* Adapts `parent` to further levels, another alloy or another machine, from as few as three more
 * snapshots than inputs. Make the dataset with isitl_imager_create_for. The new model's trained
 * range is the dataset's, and it does not need the parent afterwards. */
ISITL_API isitl_status isitl_trainer_transfer(const isitl_trainer *trainer,
                                              const isitl_model *parent,
                                              const isitl_dataset *dataset, isitl_model **model,
                                              isitl_error *error);

/* ---- Training from a file, as `isitl train` and `isitl transfer` do ---- */

/* These four are the imager's options (imager.h). The recipe is by default the nested one, or that
 * of the parent or the dataset. Set it before the window. */
ISITL_API isitl_status isitl_trainer_set_recipe(isitl_trainer *trainer, isitl_recipe recipe,
                                                isitl_error *error);
ISITL_API isitl_status isitl_trainer_set_alloy(isitl_trainer *trainer, const char *name,
                                               double solidus, double liquidus, isitl_error *error);
ISITL_API isitl_status isitl_trainer_set_levels(isitl_trainer *trainer, const double *levels,
                                                int32_t count, isitl_error *error);
ISITL_API isitl_status isitl_trainer_set_window(isitl_trainer *trainer, const double window[4],
                                                isitl_error *error);

/* The columns to learn from, as isitl_runs_select takes them. Default: all numbers that vary. The
 * names are copied, like all the texts below. */
ISITL_API isitl_status isitl_trainer_set_inputs(isitl_trainer *trainer, const char *const *names,
                                                int32_t count, isitl_error *error);

/* Settings that have no column, as table.h describes `given`. */
ISITL_API isitl_status isitl_trainer_set_given(isitl_trainer *trainer, const char *const *given,
                                               int32_t count, isitl_error *error);

/* How to read the fields. The reader is borrowed; NULL restores a reader's defaults. */
ISITL_API void isitl_trainer_set_reader(isitl_trainer *trainer, const isitl_reader *reader);

/* A file of the same kind as the training runs' to validate on, in place of any dataset from
 * isitl_trainer_set_validation; or NULL. */
ISITL_API isitl_status isitl_trainer_set_validation_file(isitl_trainer *trainer, const char *path,
                                                         isitl_error *error);

/* Where to save the dataset before training begins, or NULL. */
ISITL_API isitl_status isitl_trainer_set_dataset_file(isitl_trainer *trainer, const char *path,
                                                      isitl_error *error);

/* Trains on a table of runs, which it surveys and images, or on a saved dataset. A dataset is
 * already imaged, so the options that would change its images are refused. The origin is by
 * default the file's name. A warning counts the pools that their images misrepresent.
 * `dataset`, unless NULL, receives the images that were learnt from. */
ISITL_API isitl_status isitl_trainer_train_file(const isitl_trainer *trainer, const char *path,
                                                isitl_dataset **dataset, isitl_model **model,
                                                isitl_error *error);

/* The same for isitl_trainer_transfer. The inputs are the parent's. */
ISITL_API isitl_status isitl_trainer_transfer_file(const isitl_trainer *trainer,
                                                   const isitl_model *parent, const char *path,
                                                   isitl_dataset **dataset, isitl_model **model,
                                                   isitl_error *error);

ISITL_END_DECLS
#endif
