#include "formats/tiff/tiff_description.h"

#include "formats/text/number.h"
#include "runtime/core/numeric.h"
#include "runtime/settings/units.h"

#include <stdio.h>

enum {
    MAX_AXES = 8
};

/* The stack's dimensions other than x and y, slowest first. 'C' (channel) and 'S' (sample) both
 * count as channels. */
typedef struct {
    int count;
    char names[MAX_AXES];
    double lengths[MAX_AXES];
} page_axes;

/* What follows `key`, or "". */
static const char *after(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? found + strlen(key) : "";
}

static double number_after(const char *text, const char *key, double absent)
{
    const char *start = after(text, key);
    double value;
    return itl_parse_double(start, start + strlen(start), &value) ? value : absent;
}

/* A unit that ends at a line break or a quote. Its micro or degree sign may be in Java's or XML's
 * escape, or a byte of Latin-1. */
static void unit_after(const char *text, const char *key, char unit[32])
{
    static const char *const signs[][2] = {{"\\u00B5", "u"}, {"\\u03BC", "u"}, {"&#181;", "u"},
                                           {"&#xB5;", "u"},  {"\xb5", "u"},    {"\\u00B0", "deg"},
                                           {"\xb0", "deg"}};
    const char *start = after(text, key), *prefix = "";
    for (size_t i = 0; i < ITL_LENGTH(signs) && !*prefix; i++)
        if (!strncasecmp(start, signs[i][0], strlen(signs[i][0]))) {
            prefix = signs[i][1];
            start += strlen(signs[i][0]);
        }
    snprintf(unit, 32, "%s%.*s", prefix, (int)ITL_MIN(strcspn(start, "\r\n\""), 24), start);
}

static isitl_status set_pixel_size(itl_tiff_description *d, double width, double height,
                                   const char *symbol, isitl_error *error)
{
    const itl_unit *unit = itl_unit_find(symbol);
    /* ImageJ shows inches for any file that was given a resolution for printing. */
    if (!unit || strcmp(unit->si, "m") != 0 || !strncmp(symbol, "in", 2) ||
        !(width > 0 && isfinite(width)))
        return ISITL_OK;
    if (height > 0 && isfinite(height) && fabs(height / width - 1) > 0.01)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "its pixels are %g by %g %s: resample them to be square", width, height,
                        symbol);
    d->pixel_size = itl_unit_to_si(unit, width);
    return ISITL_OK;
}

static double polynomial(const double *c, double x)
{
    return c[0] + x * (c[1] + x * (c[2] + x * (c[3] + x * c[4])));
}

static double exponential(const double *c, double x)
{
    return c[0] * exp(c[1] * x);
}

static double power_law(const double *c, double x)
{
    return c[0] * pow(x, c[1]);
}

static double logarithm(const double *c, double x)
{
    return c[0] * log(c[1] * x);
}

static isitl_status read_calibration(const char *text, itl_density_calibration *calibration,
                                     isitl_error *error)
{
    /* By ImageJ's numbers for them. */
    static const struct {
        double (*function)(const double *, double);
        int coefficients;
    } functions[] = {{polynomial, 2},  {polynomial, 3}, {polynomial, 4}, {polynomial, 5},
                     {exponential, 2}, {power_law, 2},  {logarithm, 2}};
    const double uncalibrated = 20, number = number_after(text, "\ncf=", uncalibrated);
    const int known = ITL_LENGTH(functions);
    if (number == uncalibrated)
        return ISITL_OK;
    if (!(number >= 0 && number < known))
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "ImageJ's calibration function %g is not supported: apply it by converting "
                        "the stack to 32-bit in ImageJ",
                        number);
    calibration->function = functions[(int)number].function;
    for (int i = 0; i < functions[(int)number].coefficients; i++) {
        char key[16];
        snprintf(key, sizeof key, "\nc%d=", i);
        if (!isfinite(calibration->coefficients[i] = number_after(text, key, NAN)))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "ImageJ's calibration lacks c%d", i);
    }
    return ISITL_OK;
}

static isitl_status read_imagej(const itl_tiff_page *page, itl_tiff_description *d, page_axes *axes,
                                isitl_error *error)
{
    const char *text = page->description;
    /* The three channels of a colour image are its samples. */
    const double channels =
                     page->colours == ITL_TIFF_RGB ? 1 : number_after(text, "\nchannels=", 1),
                 slices = number_after(text, "\nslices=", 1),
                 frames = number_after(text, "\nframes=", 1),
                 images = number_after(text, "\nimages=", 1);
    *axes = (page_axes){
        3, "TZC", {frames * slices > 1 ? frames : fmax(images / channels, 1), slices, channels}};
    d->is_imagej = d->may_be_unlisted = true;
    char length_unit[32];
    unit_after(text, "\nunit=", length_unit);
    unit_after(text, "\nvunit=", d->unit);
    if (!strcasecmp(d->unit, "Gray Value"))
        *d->unit = 0;
    ITL_TRY(read_calibration(text, &d->calibration, error));
    return set_pixel_size(d, 1 / page->resolution[0], 1 / page->resolution[1], length_unit, error);
}

/* The description is the shape of a NumPy array. With no names, its first axis is the frames'. */
static void read_tifffile(const itl_tiff_page *page, itl_tiff_description *d, page_axes *axes)
{
    const char *at = after(page->description, "\"shape\": ["), *end = at + strcspn(at, "]"),
               *names = after(page->description, "\"axes\": \"");
    for (; axes->count < MAX_AXES && (at = itl_parse_double(at, end, &axes->lengths[axes->count]));
         at += strspn(at, ", "))
        axes->count++;
    const bool named = strcspn(names, "\"") == (size_t)axes->count;
    for (double size = 1;
         axes->count && size < (double)page->columns * page->rows * page->stored_samples;)
        size *= axes->lengths[--axes->count];
    for (int i = 0, earlier = 0; i < axes->count; earlier += axes->lengths[i++] > 1)
        axes->names[i] = (char)(named ? names[i] : earlier ? 'C' : 'T');
    d->may_be_unlisted = strstr(page->description, "\"truncated\": true");
}

static isitl_status read_ome(const itl_tiff_page *page, itl_tiff_description *d, page_axes *axes,
                             isitl_error *error)
{
    const char *text = after(page->description, "<Pixels "),
               *order = after(text, "DimensionOrder=\"XY");
    if (strspn(order, "CZT") != 3)
        return ISITL_OK;
    for (axes->count = 0; axes->count < 3; axes->count++) {
        const char name = axes->names[axes->count] = order[2 - axes->count];
        const char key[] = {' ', 'S', 'i', 'z', 'e', name, '=', '"', 0};
        axes->lengths[axes->count] =
            number_after(text - 1, key, 1) / (name == 'C' ? page->stored_samples : 1);
    }
    char unit[32];
    unit_after(text, "PhysicalSizeXUnit=\"", unit);
    return set_pixel_size(d, number_after(text, "PhysicalSizeX=\"", 0),
                          number_after(text, "PhysicalSizeY=\"", 0), *unit ? unit : "um", error);
}

/* The frames lie along one axis, and the channels along the others. */
static isitl_status arrange_pages(const page_axes *axes, itl_tiff_description *d,
                                  isitl_error *error)
{
    double frames = 1, channels = 1, stride = 1;
    for (int i = 0; i < axes->count; i++) {
        const double length = axes->lengths[i];
        if (!(length >= 1 && length == floor(length) && frames * channels * length < 1e12))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "its description has an axis of length %g",
                            length);
        if (strchr("CS", axes->names[i])) {
            channels *= length;
        } else if (length > 1 && frames > 1) {
            return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                            "it is a hyperstack of %g by %g images besides its channels: save one "
                            "slice of each frame",
                            frames, length);
        } else if (length > 1) {
            frames = length;
            stride = channels > 1 ? length : 1;
        }
    }
    d->pages = axes->count ? (size_t)(frames * channels) : 0;
    /* Writers that are given a plain stack call its axis the channels by default. */
    d->channels = frames == 1 && channels != 2 ? 1 : (size_t)channels;
    d->channel_stride = (size_t)stride;
    return ISITL_OK;
}

isitl_status itl_tiff_describe(const itl_tiff_page *first, itl_tiff_description *description,
                               isitl_error *error)
{
    *description = (itl_tiff_description){0};
    page_axes axes = {0};
    if (!strncmp(first->description, "ImageJ=", 7))
        ITL_TRY(read_imagej(first, description, &axes, error));
    else if (*first->description == '{')
        read_tifffile(first, description, &axes);
    else if (strstr(first->description, "<OME"))
        ITL_TRY(read_ome(first, description, &axes, error));
    return arrange_pages(&axes, description, error);
}
