/* A reader: what a file of temperatures does not say of itself. docs/fields.md lists the formats.
 *
 * Set it up first; after that any thread may read with it.
 */
#ifndef ISITL_READER_H
#define ISITL_READER_H

#include <isitl/field.h>

ISITL_BEGIN_DECLS

typedef struct isitl_reader isitl_reader;
typedef struct isitl_contents isitl_contents;

typedef enum isitl_reader_option {
    ISITL_LENGTH_UNIT = 0,       /* such as "mm", for a file that has none; default "m" */
    ISITL_TEMPERATURE_UNIT = 1,  /* "K", the default, or "C" */
    ISITL_TEMPERATURE_ARRAY = 2, /* its name; default: the one that is named like a temperature */
    ISITL_METAL_ARRAY = 3,       /* the same, several to add up as "a,b", or "none" */
    ISITL_UP = 4,  /* the file's axis that points up: "z", the default, "-y" and so on */
    ISITL_BEAM = 5 /* "hottest" takes the hottest metal for the beam's position */
} isitl_reader_option;

ISITL_API isitl_status isitl_reader_create(const isitl_context *context, isitl_reader **reader,
                                           isitl_error *error);
ISITL_API void isitl_reader_destroy(isitl_reader *reader);

/* The text is copied, and NULL restores the default. */
ISITL_API isitl_status isitl_reader_set(isitl_reader *reader, isitl_reader_option option,
                                        const char *value, isitl_error *error);

/* Whether some file so far had no unit of this kind, and none was set, so that SI was taken. */
ISITL_API int32_t isitl_reader_assumed(const isitl_reader *reader, isitl_reader_option unit);

/* The field owns its values and is named after the path. Its x and y are the file's other two axes,
 * in order. A surface that is set on it is a coordinate of the file's along the vertical one. If
 * the file gives no heading, it is +x unless the pool clearly lies another way. The
 * context's notes say which arrays were read, and which options the file made needless. */
ISITL_API isitl_status isitl_reader_field(const isitl_reader *reader, const char *path,
                                          isitl_field **field, isitl_error *error);

/* ---- Contents: what a file of points or cells holds, as it stands and in its own units. ---- */

ISITL_API isitl_status isitl_contents_load(const isitl_context *context, const char *path,
                                           isitl_contents **contents, isitl_error *error);
ISITL_API void isitl_contents_destroy(isitl_contents *contents);

/* Such as "VTK XML". */
ISITL_API const char *isitl_contents_format(const isitl_contents *contents);

/* Points, and cells. */
ISITL_API void isitl_contents_counts(const isitl_contents *contents, int64_t counts[2]);

ISITL_API int32_t isitl_contents_array_count(const isitl_contents *contents);
ISITL_API const char *isitl_contents_array_name(const isitl_contents *contents, int32_t array);
ISITL_API isitl_centring isitl_contents_array_centring(const isitl_contents *contents,
                                                       int32_t array);

/* The least and the greatest value of any component. Returns the number of components. */
ISITL_API int32_t isitl_contents_array_range(const isitl_contents *contents, int32_t array,
                                             double range[2]);

ISITL_END_DECLS
#endif
