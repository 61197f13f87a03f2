/* Frames in a TIFF file: which pages and samples are which frames and planes. */
#include "formats/tiff/tiff_description.h"
#include "monitoring/frames/frames_format.h"
#include "runtime/settings/units.h"

typedef struct {
    itl_tiff_description description;
    itl_tiff_place *places;
    size_t listed;
    int32_t samples;         /* that are used of each page */
    bool samples_are_frames; /* of a lone page; otherwise they are planes */
} tiff_stack;

static itl_tiff_place place_of(const tiff_stack *stack, size_t page)
{
    return page < stack->listed ? stack->places[page]
                                : (itl_tiff_place){stack->places[0].directory, page};
}

/* A colour image gives its red and its green. */
static int32_t samples_used(const itl_tiff_page *page)
{
    return page->colours == ITL_TIFF_RGB ? ITL_MIN(page->samples, 2) : page->samples;
}

static isitl_status read_plane(itl_tiff *file, const isitl_frames *frames, size_t frame,
                               int32_t plane, float *image, isitl_error *error)
{
    const tiff_stack *stack = frames->layout;
    const itl_tiff_description *d = &stack->description;
    const size_t channel = plane / stack->samples, index = d->channel_stride > 1
                                                               ? channel * d->channel_stride + frame
                                                               : frame * d->channels + channel;
    itl_tiff_page page;
    ITL_TRY(itl_tiff_open_page(file, place_of(stack, stack->samples_are_frames ? 0 : index), &page,
                               error));
    if (page.columns != (uint32_t)frames->camera->columns ||
        page.rows != (uint32_t)frames->camera->rows || samples_used(&page) != stack->samples)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it has another size than the first");
    ITL_TRY(itl_tiff_read_sample(
        file, stack->samples_are_frames ? (int32_t)frame : plane % stack->samples, image, error));
    /* A logarithm has no value at 0 counts, which is a cold pixel. */
    for (size_t i = 0; d->calibration.function && i < itl_camera_pixels(frames->camera); i++) {
        const double value = d->calibration.function(d->calibration.coefficients, image[i]);
        image[i] = isnan(image[i]) ? NAN : isfinite(value) ? (float)value : 0;
    }
    return ISITL_OK;
}

static isitl_status read_frames(itl_tiff *file, void *user, isitl_error *error)
{
    const itl_frames_request *r = user;
    float *image = r->stacks[ITL_IMAGES];
    for (size_t frame = r->first; frame < r->first + r->count; frame++)
        for (int32_t plane = 0; plane < r->frames->planes;
             plane++, image += itl_camera_pixels(r->frames->camera))
            ITL_TRY_IN(read_plane(file, r->frames, frame, plane, image, error), error, "frame %zu",
                       frame);
    return ISITL_OK;
}

static isitl_status read_images(const isitl_frames *frames, int32_t first, int32_t count,
                                float *const stacks[ITL_STACKS], isitl_error *error)
{
    return stacks[ITL_IMAGES]
               ? itl_tiff_read(frames->arena.context, frames->path, read_frames,
                               &(itl_frames_request){frames, first, count, stacks}, error)
               : ISITL_OK;
}

/* ImageJ stores its look-up table as a palette or as inverted grey, and leaves the values alone. In
 * any other file they would be a picture's shades. */
static isitl_status check_colours(const itl_tiff_page *page, const itl_tiff_description *d,
                                  isitl_error *error)
{
    if (d->is_imagej || page->colours == ITL_TIFF_GREY || page->colours == ITL_TIFF_RGB)
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                    "its PhotometricInterpretation is %s, so its values may be a picture's shades: "
                    "save the camera's own values as grey, with black at zero",
                    page->colours == ITL_TIFF_PALETTE ? "a palette" : "WhiteIsZero");
}

static isitl_status count_pages(itl_tiff *file, const tiff_stack *stack, size_t *pages,
                                isitl_error *error)
{
    const itl_tiff_description *d = &stack->description;
    const bool unlisted = d->may_be_unlisted && stack->listed == 1;
    *pages = unlisted ? ITL_MAX(d->pages, 1) : stack->listed;
    /* Each stack that is appended to a file describes only itself, so there may be more. */
    if (*pages < d->pages || *pages % d->channels || (d->channel_stride > 1 && *pages > d->pages))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it lists %zu pages and describes %zu: it is cut short, or holds several "
                        "stacks",
                        *pages, d->pages);
    itl_tiff_page last;
    return itl_tiff_open_page(file, place_of(stack, *pages - 1), &last, error);
}

static void take_unit(isitl_frames *frames, const itl_tiff_description *d)
{
    const itl_unit *unit = itl_unit_find(d->unit);
    frames->has_unit = unit && !strcmp(unit->si, "K") && unit->multiplier == unit->divisor;
    frames->calibrated = frames->has_unit && d->calibration.function;
    frames->offset = frames->has_unit ? (float)unit->offset : 0;
    frames->counts = *d->unit && !frames->has_unit;
    if (frames->counts)
        itl_note(frames->arena.context, ISITL_NOTE_READING,
                 "the values of %s are in '%s', not K or C, so they are taken as a raw signal",
                 frames->path, d->unit);
    else if (d->calibration.function)
        itl_note(frames->arena.context, ISITL_NOTE_READING,
                 "the values of %s are converted by its ImageJ calibration", frames->path);
}

static isitl_status open_stack(itl_tiff *file, void *user, isitl_error *error)
{
    isitl_frames *frames = user;
    tiff_stack *stack;
    itl_tiff_page first;
    size_t pages;
    ITL_NEW(stack, 1, &frames->arena, error);
    const itl_tiff_description *d = &stack->description;
    ITL_TRY(itl_tiff_list(file, 2 * (size_t)ITL_MAX_FRAMES + 2, &stack->places, &stack->listed,
                          &frames->arena, error));
    ITL_TRY(itl_tiff_open_page(file, stack->places[0], &first, error));
    ITL_TRY(itl_tiff_describe(&first, &stack->description, error));
    ITL_TRY(check_colours(&first, d, error));
    ITL_TRY(count_pages(file, stack, &pages, error));
    stack->samples = samples_used(&first);
    stack->samples_are_frames =
        pages == 1 && first.colours != ITL_TIFF_RGB && (first.samples != 2 || !first.interleaved);
    frames->layout = stack;
    frames->stated_pixel_size = d->pixel_size;
    const size_t count = stack->samples_are_frames ? (size_t)stack->samples : pages / d->channels,
                 planes = stack->samples_are_frames ? 1 : d->channels * stack->samples;
    ITL_TRY(itl_frames_lay_out(frames, "the stack", 4,
                               (size_t[]){count, planes, first.rows, first.columns}, read_images,
                               error));
    take_unit(frames, d);
    return ISITL_OK;
}

isitl_status itl_frames_open_tiff(isitl_frames *frames, isitl_error *error)
{
    return itl_tiff_read(frames->arena.context, frames->path, open_stack, frames, error);
}
