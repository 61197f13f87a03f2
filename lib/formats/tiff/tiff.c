/* The only file that sees libtiff. */
#include "formats/tiff/tiff.h"

#include "formats/text/number.h"
#include "runtime/core/numeric.h"

#include <isitl/camera.h>

#include <stdio.h>
#include <tiffio.h>

/* A page as it is stored. It is read in blocks, which are its tiles or its strips. */
typedef struct {
    uint32_t columns, rows, block_columns, block_rows;
    uint16_t samples, bits, format, layout, orientation;
    int32_t alpha; /* the sample that holds it, or -1 */
    bool premultiplied;
    uint64_t skipped; /* bytes from the directory's values to this page's */
} stored_page;

struct itl_tiff {
    TIFF *handle;
    isitl_error cause; /* libtiff's first complaint */
    itl_arena scratch;
    stored_page page;
};

static int keep_error(TIFF *handle, void *user, const char *module, const char *format,
                      va_list arguments)
{
    (void)handle, (void)module;
    isitl_error *cause = user;
    if (cause && !*cause->message)
        vsnprintf(cause->message, 300, format, arguments);
    return 1;
}

static isitl_status damaged(const itl_tiff *file, isitl_error *error)
{
    return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it is cut short or damaged%s%.300s",
                    *file->cause.message ? ": " : "", file->cause.message);
}

/* The handlers belong to this one file, so the host's own are left alone. */
isitl_status itl_tiff_read(const isitl_context *context, const char *path, itl_tiff_fn body,
                           void *user, isitl_error *error)
{
    itl_tiff file = {.scratch = itl_arena_on(context)};
    TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
    if (!options)
        return ITL_OUT_OF_MEMORY(error);
    TIFFOpenOptionsSetErrorHandlerExtR(options, keep_error, &file.cause);
    TIFFOpenOptionsSetWarningHandlerExtR(options, keep_error, NULL);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, 1 << 30);
    file.handle = TIFFOpenExt(path, "rm", options);
    TIFFOpenOptionsFree(options);
    const isitl_status status = file.handle ? body(&file, user, error) : damaged(&file, error);
    if (file.handle)
        TIFFClose(file.handle);
    ITL_TRY_IN(itl_arena_end(&file.scratch, status), error, "%s", path);
    return ISITL_OK;
}

isitl_status itl_tiff_list(itl_tiff *file, size_t limit, itl_tiff_place **places, size_t *count,
                           itl_arena *arena, isitl_error *error)
{
    size_t capacity = 0;
    *places = NULL;
    *count = 0;
    for (bool more = true; more && *count < limit;) {
        uint32_t kind = 0;
        TIFFGetField(file->handle, TIFFTAG_SUBFILETYPE, &kind);
        if (!(kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK))) {
            ITL_GROW(*places, *count, capacity, arena, error);
            (*places)[(*count)++] = (itl_tiff_place){TIFFCurrentDirOffset(file->handle)};
        }
        more = !TIFFLastDirectory(file->handle);
        if (more && !TIFFReadDirectory(file->handle))
            ITL_TRY_IN(damaged(file, error), error, "after page %zu", *count);
    }
    return *count ? ISITL_OK
                  : ITL_FAIL(error, ISITL_ERROR_FORMAT,
                             "its only pages are marked as thumbnails or masks");
}

static isitl_status read_layout(TIFF *handle, stored_page *p, isitl_error *error)
{
    *p = (stored_page){.alpha = -1};
    TIFFGetField(handle, TIFFTAG_IMAGEWIDTH, &p->columns);
    TIFFGetField(handle, TIFFTAG_IMAGELENGTH, &p->rows);
    TIFFGetFieldDefaulted(handle, TIFFTAG_SAMPLESPERPIXEL, &p->samples);
    TIFFGetFieldDefaulted(handle, TIFFTAG_BITSPERSAMPLE, &p->bits);
    TIFFGetFieldDefaulted(handle, TIFFTAG_SAMPLEFORMAT, &p->format);
    TIFFGetFieldDefaulted(handle, TIFFTAG_PLANARCONFIG, &p->layout);
    TIFFGetFieldDefaulted(handle, TIFFTAG_ORIENTATION, &p->orientation);
    p->block_columns = p->columns;
    if (TIFFIsTiled(handle)) {
        TIFFGetField(handle, TIFFTAG_TILEWIDTH, &p->block_columns);
        TIFFGetField(handle, TIFFTAG_TILELENGTH, &p->block_rows);
    } else {
        TIFFGetFieldDefaulted(handle, TIFFTAG_ROWSPERSTRIP, &p->block_rows);
        p->block_rows = ITL_MIN(p->block_rows, p->rows);
    }
    uint16_t extra_count = 0, *extras = NULL;
    TIFFGetFieldDefaulted(handle, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    if (extra_count && p->samples > 1 && extras[extra_count - 1] != EXTRASAMPLE_UNSPECIFIED) {
        p->alpha = p->samples - 1;
        p->premultiplied = extras[extra_count - 1] == EXTRASAMPLE_ASSOCALPHA;
    }
    const bool known =
        p->format == SAMPLEFORMAT_IEEEFP
            ? p->bits == 32 || p->bits == 64
            : p->format <= SAMPLEFORMAT_INT && (p->bits == 8 || p->bits == 16 || p->bits == 32);
    if (!known || p->samples < 1)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "its pixels have %d samples of %d bits: save them as 8, 16 or 32-bit "
                        "integers, or as 32-bit floats",
                        p->samples, p->bits);
    if (!p->block_columns || !p->block_rows ||
        ITL_MAX(p->block_columns, p->block_rows) > ISITL_MAX_FRAME_SIDE ||
        (double)p->block_columns * p->block_rows * p->samples > 1 << 28)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it claims blocks of %u x %u pixels with %d samples, and the limits are %d "
                        "along a side and 2^28 values",
                        p->block_columns, p->block_rows, p->samples, ISITL_MAX_FRAME_SIDE);
    uint32_t depth = 1;
    TIFFGetField(handle, TIFFTAG_IMAGEDEPTH, &depth);
    return depth > 1 ? ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                                "a page is a volume of %u images (the ImageDepth tag): save a page "
                                "for each frame",
                                depth)
                     : ISITL_OK;
}

static isitl_status read_colours(TIFF *handle, itl_tiff_page *page, isitl_error *error)
{
    uint16_t photometric = PHOTOMETRIC_MINISBLACK, compression;
    TIFFGetField(handle, TIFFTAG_PHOTOMETRIC, &photometric);
    TIFFGetFieldDefaulted(handle, TIFFTAG_COMPRESSION, &compression);
    if (photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG &&
        TIFFSetField(handle, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        photometric = PHOTOMETRIC_RGB;
    if (photometric > PHOTOMETRIC_PALETTE)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "its PhotometricInterpretation is %d, which is neither grey nor RGB: save "
                        "the camera's own values as grey",
                        photometric);
    page->colours = photometric == PHOTOMETRIC_MINISBLACK   ? ITL_TIFF_GREY
                    : photometric == PHOTOMETRIC_MINISWHITE ? ITL_TIFF_INVERTED_GREY
                    : photometric == PHOTOMETRIC_PALETTE    ? ITL_TIFF_PALETTE
                                                            : ITL_TIFF_RGB;
    return ISITL_OK;
}

static isitl_status skip_pages(itl_tiff *file, uint64_t count, isitl_error *error)
{
    stored_page *p = &file->page;
    uint16_t compression;
    TIFFGetFieldDefaulted(file->handle, TIFFTAG_COMPRESSION, &compression);
    const double bytes = (double)p->columns * p->rows * p->samples * p->bits / 8,
                 end = (double)TIFFGetStrileOffset(file->handle, 0) + bytes * ((double)count + 1);
    const uint64_t size = TIFFGetSizeProc(file->handle)(TIFFClientdata(file->handle));
    if (compression != COMPRESSION_NONE || TIFFIsTiled(file->handle))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it is cut short: it describes more pages than it has");
    if (end > (double)size)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it is cut short at byte %llu, and should have %.0f",
                        (unsigned long long)size, end);
    p->skipped = (uint64_t)bytes * count;
    return ISITL_OK;
}

static bool is_transposed(const stored_page *p)
{
    return p->orientation >= ORIENTATION_LEFTTOP;
}

isitl_status itl_tiff_open_page(itl_tiff *file, itl_tiff_place place, itl_tiff_page *page,
                                isitl_error *error)
{
    const stored_page *p = &file->page;
    if (TIFFCurrentDirOffset(file->handle) != place.directory &&
        !TIFFSetSubDirectory(file->handle, place.directory))
        return damaged(file, error);
    ITL_TRY(read_layout(file->handle, &file->page, error));
    ITL_TRY(place.following ? skip_pages(file, place.following, error) : ISITL_OK);
    const bool transposed = is_transposed(p);
    float resolution[2] = {0};
    TIFFGetField(file->handle, TIFFTAG_XRESOLUTION, &resolution[transposed]);
    TIFFGetField(file->handle, TIFFTAG_YRESOLUTION, &resolution[!transposed]);
    *page = (itl_tiff_page){.columns = transposed ? p->rows : p->columns,
                            .rows = transposed ? p->columns : p->rows,
                            .samples = p->samples - (p->alpha >= 0),
                            .stored_samples = p->samples,
                            .interleaved = p->layout == PLANARCONFIG_CONTIG,
                            .resolution = {resolution[0], resolution[1]},
                            .description = ""};
    TIFFGetField(file->handle, TIFFTAG_IMAGEDESCRIPTION, &page->description);
    return read_colours(file->handle, page, error);
}

/* Reads the block that holds a pixel's sample, and says whether its bytes are still big-endian. */
static tmsize_t read_block(itl_tiff *file, uint32_t x, uint32_t y, uint16_t sample, void *bytes,
                           tmsize_t size, bool *big_endian)
{
    TIFF *handle = file->handle;
    *big_endian = file->page.skipped && TIFFIsBigEndian(handle);
    if (TIFFIsTiled(handle))
        return TIFFReadEncodedTile(handle, TIFFComputeTile(handle, x, y, 0, sample), bytes, size);
    const uint32_t strip = TIFFComputeStrip(handle, y, sample);
    if (!file->page.skipped)
        return TIFFReadEncodedStrip(handle, strip, bytes, size);
    TIFFGetSeekProc(handle)(TIFFClientdata(handle),
                            TIFFGetStrileOffset(handle, strip) + file->page.skipped, SEEK_SET);
    return TIFFGetReadProc(handle)(TIFFClientdata(handle), bytes, size);
}

/* Where a stored pixel lies in the image as it is shown: at origin + x * along + y * down. */
typedef struct {
    ptrdiff_t origin, along, down;
} placement;

static placement placement_of(const stored_page *p)
{
    /* TIFF 6.0 names the sides of the picture at which row 0 and column 0 lie. */
    const uint16_t o = p->orientation;
    const bool x_reversed = o == ORIENTATION_TOPRIGHT || o == ORIENTATION_BOTRIGHT ||
                            o == ORIENTATION_RIGHTBOT || o == ORIENTATION_LEFTBOT,
               y_reversed = o == ORIENTATION_BOTRIGHT || o == ORIENTATION_BOTLEFT ||
                            o == ORIENTATION_RIGHTTOP || o == ORIENTATION_RIGHTBOT;
    const ptrdiff_t along = is_transposed(p) ? p->rows : 1,
                    down = is_transposed(p) ? 1 : p->columns;
    return (placement){(x_reversed ? along * (p->columns - 1) : 0) +
                           (y_reversed ? down * (p->rows - 1) : 0),
                       x_reversed ? -along : along, y_reversed ? -down : down};
}

static isitl_status read_values(itl_tiff *file, int32_t sample, float *image, isitl_error *error)
{
    const stored_page *p = &file->page;
    const placement to = placement_of(p);
    const bool interleaved = p->layout == PLANARCONFIG_CONTIG;
    const size_t step = interleaved ? p->samples : 1, line = p->block_columns * step * p->bits / 8;
    const char kind = " uif"[p->format];
    unsigned char *bytes;
    double *row;
    ITL_NEW(bytes, line * p->block_rows, &file->scratch, error);
    ITL_NEW(row, p->block_columns * step, &file->scratch, error);
    for (uint32_t y = 0; y < p->rows; y += p->block_rows)
        for (uint32_t x = 0; x < p->columns; x += p->block_columns) {
            const ptrdiff_t rows = ITL_MIN(p->block_rows, p->rows - y),
                            columns = ITL_MIN(p->block_columns, p->columns - x);
            bool big_endian;
            if (read_block(file, x, y, interleaved ? 0 : (uint16_t)sample, bytes,
                           (tmsize_t)(line * p->block_rows), &big_endian) < (tmsize_t)line * rows)
                return damaged(file, error);
            for (ptrdiff_t j = 0; j < rows; j++) {
                float *first = image + to.origin + x * to.along + (y + j) * to.down;
                itl_numbers_widen(bytes + j * line, kind, p->bits / 8, big_endian,
                                  p->block_columns * step, row);
                for (ptrdiff_t i = 0; i < columns; i++)
                    first[i * to.along] = (float)row[i * step + (interleaved ? sample : 0)];
            }
        }
    return ISITL_OK;
}

static isitl_status apply_alpha(itl_tiff *file, float *image, isitl_error *error)
{
    const stored_page *p = &file->page;
    const size_t count = (size_t)p->columns * p->rows;
    const float opaque = p->format == SAMPLEFORMAT_IEEEFP
                             ? 1
                             : ldexpf(1, p->bits - (p->format == SAMPLEFORMAT_INT)) - 1;
    float *alpha;
    ITL_NEW(alpha, count, &file->scratch, error);
    ITL_TRY(read_values(file, p->alpha, alpha, error));
    for (size_t i = 0; i < count; i++)
        image[i] = !(alpha[i] > 0)                         ? NAN
                   : p->premultiplied && alpha[i] < opaque ? image[i] * opaque / alpha[i]
                                                           : image[i];
    return ISITL_OK;
}

isitl_status itl_tiff_read_sample(itl_tiff *file, int32_t sample, float *image, isitl_error *error)
{
    ITL_TRY(read_values(file, sample, image, error));
    ITL_TRY(file->page.alpha >= 0 ? apply_alpha(file, image, error) : ISITL_OK);
    itl_arena_free(&file->scratch);
    return ISITL_OK;
}
