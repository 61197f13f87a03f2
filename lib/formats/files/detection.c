/* Telling a file's format, and then its kind. */
#include "formats/files/detection.h"

#include "formats/hdf5/h5.h"
#include "runtime/core/numeric.h"
#include "runtime/loading/load.h"

#include <stdio.h>

/* Its signature may follow a block of 512 bytes, or of twice as many, and so on. */
static bool is_hdf5(const char *head, size_t size)
{
    for (size_t offset = 0; offset + 8 <= size; offset = ITL_MAX(2 * offset, 512))
        if (!memcmp(head + offset, "\x89HDF\r\n\x1a\n", 8))
            return true;
    return false;
}

static bool is_tiff(const char *head)
{
    return !memcmp(head, "II*", 4) || !memcmp(head, "II+", 4) || !memcmp(head, "MM\0*", 4) ||
           !memcmp(head, "MM\0+", 4);
}

isitl_status itl_file_format(const char *path, itl_format *format, isitl_error *error)
{
    ITL_TRY(itl_file_check(path, error));
    char head[8192] = "";
    /* Looking into a pipe would use it up, and only a table can come through one. */
    FILE *file = itl_file_is_regular(path) ? fopen(path, "rbe") : NULL;
    const size_t size = file ? fread(head, 1, sizeof head - 1, file) : 0;
    if (file)
        fclose(file);
    const char *text = itl_skip_mark(head);
    text += strspn(text, " \t\r\n");
    *format = !strncasecmp(head, "# vtk DataFile", 14) || *text == '<' ? ITL_VTK
              : !memcmp(head, "\x93NUMPY", 6)                          ? ITL_NPY
              : is_tiff(head)                                          ? ITL_TIFF
              : is_hdf5(head, size)                                    ? ITL_HDF5
                                                                       : ITL_TEXT_FILE;
    return ISITL_OK;
}

static isitl_status identify(itl_hdf5 *file, void *user, isitl_error *error)
{
    static const struct {
        const char *array;
        isitl_file_kind kind;
    } marks[] = {{ITL_MODEL_ARRAY, ISITL_FILE_MODEL},
                 {ITL_DATASET_ARRAY, ISITL_FILE_DATASET},
                 {ITL_DEPTH_MODEL_ARRAY, ISITL_FILE_DEPTH_MODEL},
                 {"temperature", ISITL_FILE_FIELD},
                 {ITL_FRAMES_ARRAY, ISITL_FILE_FRAMES},
                 {ITL_COUNTS_ARRAY, ISITL_FILE_FRAMES},
                 {ITL_DEPTHS_ARRAY, ISITL_FILE_DEPTHS}};
    (void)error;
    isitl_file_kind *kind = user;
    *kind = ISITL_FILE_FIELD;
    for (size_t i = ITL_LENGTH(marks); i-- > 0;)
        *kind = itl_hdf5_has(file, marks[i].array) ? marks[i].kind : *kind;
    return ISITL_OK;
}

isitl_status isitl_file_identify(const char *path, isitl_file_kind *kind, isitl_error *error)
{
    ITL_REQUIRE(path && kind, error);
    *kind = itl_identify_blob(path);
    if (*kind != ISITL_FILE_OTHER)
        return ISITL_OK;
    itl_format format;
    ITL_TRY(itl_file_format(path, &format, error));
    *kind = format == ITL_TEXT_FILE ? ISITL_FILE_OTHER
            : format == ITL_VTK     ? ISITL_FILE_FIELD
                                    : ISITL_FILE_FRAMES;
    return format == ITL_HDF5 ? itl_hdf5_read(path, identify, kind, error) : ISITL_OK;
}
