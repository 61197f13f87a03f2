/* A table of runs: a row for each snapshot, with its file, its settings and the beam's place. */
#ifndef ISITL_RUNS_H
#define ISITL_RUNS_H

#include <isitl/dataset.h>
#include <isitl/evaluation.h>
#include <isitl/frames.h>
#include <isitl/reader.h>

ISITL_BEGIN_DECLS

typedef struct isitl_runs isitl_runs;

/* Reads the table alone. The calls below read its fields, up to eight at once on the context's
 * threads. */
ISITL_API isitl_status isitl_runs_load(const isitl_context *context, const char *path,
                                       isitl_runs **runs, isitl_error *error);

/* The same with settings that have no column, as table.h describes `given`. */
ISITL_API isitl_status isitl_runs_load_with(const isitl_context *context, const char *path,
                                            const char *const *given, int32_t given_count,
                                            isitl_runs **runs, isitl_error *error);
ISITL_API void isitl_runs_destroy(isitl_runs *runs);

/* The reader is borrowed; NULL restores a reader's defaults. */
ISITL_API void isitl_runs_set_reader(isitl_runs *runs, const isitl_reader *reader);

ISITL_API int32_t isitl_runs_count(const isitl_runs *runs);

/* A row's file, as the table gives it. */
ISITL_API const char *isitl_runs_file(const isitl_runs *runs, int32_t row);

/* The numeric columns, other than the beam's place and the run's number. One that holds a known
 * setting under another heading, such as "spot_um", has that setting's name. */
ISITL_API int32_t isitl_runs_setting_count(const isitl_runs *runs);
ISITL_API const char *isitl_runs_setting_name(const isitl_runs *runs, int32_t setting);

/* Keeps these settings, in this order, and then those that are constant. It drops the rest. */
ISITL_API isitl_status isitl_runs_select(isitl_runs *runs, const char *const *names, int32_t count,
                                         isitl_error *error);

/* Keeps the settings that a model has, in its order, and then those that are constant. */
ISITL_API isitl_status isitl_runs_select_for(isitl_runs *runs, const isitl_model *model,
                                             isitl_error *error);

/* One row's field, placed as the table says. */
ISITL_API isitl_status isitl_runs_field(const isitl_runs *runs, int32_t row, isitl_field **field,
                                        isitl_error *error);

ISITL_API isitl_status isitl_runs_survey(const isitl_runs *runs, isitl_imager *imager,
                                         isitl_error *error);

/* A dataset of every row. */
ISITL_API isitl_status isitl_runs_image(const isitl_runs *runs, const isitl_imager *imager,
                                        isitl_dataset **dataset, isitl_error *error);

/* Adds every row as isitl_frames_add_field does, with its run, power, speed and time. Runs keep
 * the table's numbers if those are whole and above any that the frames have. Otherwise they are
 * counted on from the frames' last, or from 0. */
ISITL_API isitl_status isitl_runs_frames(const isitl_runs *runs, double solidus,
                                         isitl_frames *frames, isitl_error *error);

/* An evaluation of a model on every row. */
ISITL_API isitl_status isitl_runs_evaluate(const isitl_runs *runs, const isitl_model *model,
                                           isitl_evaluation **evaluation, isitl_error *error);

ISITL_END_DECLS
#endif
