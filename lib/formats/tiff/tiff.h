/* TIFF files, as a list of pages of numbers. */
#ifndef ITL_FORMATS_TIFF_TIFF_H
#define ITL_FORMATS_TIFF_TIFF_H

#include "runtime/core/arena.h"

typedef struct itl_tiff itl_tiff;
typedef isitl_status (*itl_tiff_fn)(itl_tiff *file, void *user, isitl_error *error);

/* Opens the file around `body`. Messages get the path before them. */
isitl_status itl_tiff_read(const isitl_context *context, const char *path, itl_tiff_fn body,
                           void *user, isitl_error *error);

/* Where a page is. Programs that write long stacks list only the first page, and put the values of
 * the others straight after its own. */
typedef struct {
    uint64_t directory;
    uint64_t following; /* 0 for the directory's own values, 1 for those after them, and so on */
} itl_tiff_place;

/* A page as it is meant to be shown, after its Orientation tag. */
typedef struct {
    uint32_t columns, rows;
    int32_t samples; /* of each pixel, without alpha */
    int32_t stored_samples;
    enum {
        ITL_TIFF_GREY,
        ITL_TIFF_INVERTED_GREY,
        ITL_TIFF_PALETTE,
        ITL_TIFF_RGB
    } colours;
    bool interleaved;        /* a pixel's samples lie together */
    double resolution[2];    /* pixels in one unit of length, along a row and a column; or 0 */
    const char *description; /* "" for none; valid until another page is opened */
} itl_tiff_page;

/* Lists up to `limit` pages, without thumbnails and masks. There is at least one. */
isitl_status itl_tiff_list(itl_tiff *file, size_t limit, itl_tiff_place **places, size_t *count,
                           itl_arena *arena, isitl_error *error);

isitl_status itl_tiff_open_page(itl_tiff *file, itl_tiff_place place, itl_tiff_page *page,
                                isitl_error *error);

/* One sample of the open page, as [row][column]. A transparent pixel is NaN. */
isitl_status itl_tiff_read_sample(itl_tiff *file, int32_t sample, float *image, isitl_error *error);

#endif
