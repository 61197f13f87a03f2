/* Files of any kind. */
#ifndef ISITL_FILE_H
#define ISITL_FILE_H

#include <isitl/depth_model.h>
#include <isitl/model.h>

ISITL_BEGIN_DECLS

typedef enum isitl_file_kind {
    ISITL_FILE_OTHER = 0, /* text: perhaps a table of runs, or a field */
    ISITL_FILE_FIELD = 1, /* VTK, or any HDF5 file that is none of those below */
    ISITL_FILE_DATASET = 2,
    ISITL_FILE_MODEL = 3,
    ISITL_FILE_DEPTH_MODEL = 4,
    ISITL_FILE_FRAMES = 5,
    ISITL_FILE_DEPTHS = 6 /* predicted from frames */
} isitl_file_kind;

/* An exported blob counts as a model, and so does the name of a built-in one. */
ISITL_API isitl_status isitl_file_identify(const char *path, isitl_file_kind *kind,
                                           isitl_error *error);

/* Whether two paths lead to one file, or would once it is written. */
ISITL_API int32_t isitl_file_is_same(const char *first, const char *second);

/* What a file is to hold. Every call that saves refuses, with ISITL_ERROR_FILE, to replace anything
 * but an empty file or an earlier output of the same kind. That is replaced whole or not at all,
 * and through any symbolic link. */
typedef enum isitl_output_kind {
    ISITL_OUTPUT_MODEL = 0,
    ISITL_OUTPUT_DEPTH_MODEL = 1,
    ISITL_OUTPUT_DATASET = 2,
    ISITL_OUTPUT_FIELD = 3,
    ISITL_OUTPUT_PREDICTED_FIELD = 4, /* as HDF5 or VTK; as CSV it is a table of results */
    ISITL_OUTPUT_FRAMES = 5,
    ISITL_OUTPUT_FRAMES_WITH_MAPS = 6,
    ISITL_OUTPUT_DEPTHS = 7,
    ISITL_OUTPUT_RESULTS = 8, /* any of the program's tables of results */
    ISITL_OUTPUT_MESH = 9,
    ISITL_OUTPUT_PICTURE = 10,
    ISITL_OUTPUT_EXPORT = 11,
    ISITL_OUTPUT_LAYER_MAPS = 12,
    ISITL_OUTPUT_SOLIDIFICATION = 13,
    ISITL_OUTPUT_PATH = 14,
    ISITL_OUTPUT_CHECKPOINT = 15
} isitl_output_kind;

/* Fails as saving there would, so that a long job can find out before it starts. */
ISITL_API isitl_status isitl_output_check(const char *path, isitl_output_kind kind,
                                          isitl_error *error);

/* A file that the caller writes in pieces, under the same rule. It appears at its path only when it
 * is finished; destroying it before that leaves what was there. */
typedef struct isitl_output isitl_output;

ISITL_API isitl_status isitl_output_create(const isitl_context *context, const char *path,
                                           isitl_output_kind kind, isitl_output **output,
                                           isitl_error *error);
ISITL_API isitl_status isitl_output_write(isitl_output *output, const void *data, size_t size,
                                          isitl_error *error);
ISITL_API isitl_status isitl_output_finish(isitl_output *output, isitl_error *error);
ISITL_API void isitl_output_destroy(isitl_output *output);

/* Replaces a file whole or not at all, whatever it holds. */
ISITL_API isitl_status isitl_file_replace(const char *path, const void *data, size_t size,
                                          isitl_error *error);

/* Writes a model for firmware: as its blob if the path ends in .bin, and as C if it ends in .c.
 * The C defines the array `name` and its length `name`_size. With NULL that name is "model" or
 * "depth_model"; a blob takes none. */
ISITL_API isitl_status isitl_model_export(const isitl_model *model, const char *path,
                                          const char *name, isitl_error *error);
ISITL_API isitl_status isitl_depth_model_export(const isitl_depth_model *model, const char *path,
                                                const char *name, isitl_error *error);

ISITL_END_DECLS
#endif
