/* Moving pixels between images and windows: unfolding and folding. */
#include "runtime/backend/simd/kernels.h"

INLINE void zero_floats(float *target, size_t count)
{
    if (count)
        memset(target, 0, count * sizeof(float));
}

/* Whether the windows tile the image, so that each pixel lies in exactly one. */
static bool tiles(const isitl_window *window)
{
    return window->kernel == window->stride && window->padding == 0 &&
           window->height == window->rows * window->kernel &&
           window->width == window->columns * window->kernel;
}

/* `count` pieces of `size` floats, each plus `bias` unless that is NULL. */
INLINE void move_pieces(size_t count, const size_t size, const float *from, size_t from_step,
                        const float *bias, float *to, size_t to_step)
{
    for (; count; count--, from += from_step, to += to_step) {
        if (!bias)
            copy_floats(to, from, size);
        for (size_t i = 0; bias && i < size; i += LANES)
            store_some(to + i, load_some(from + i, size - i) + load(bias + i), size - i);
    }
}

/* Pieces that end up side by side. All but the last few go as whole vectors, since the next
 * piece overwrites what runs over. */
INLINE void join_pieces(size_t count, size_t size, const size_t vectors, const float *from,
                        size_t from_step, const float *bias, float *to)
{
    const size_t exact = size % LANES ? ITL_MIN(count, (vectors * LANES + size - 1) / size - 1) : 0;
    for (; count > exact; count--, from += from_step, to += size) {
        UNROLL
        for (size_t i = 0; i < vectors * LANES; i += LANES)
            store(to + i, load(from + i) + load(bias + i));
    }
    move_pieces(count, size, from, from_step, bias, to, size);
}

/* Pieces from images with one or two channels are short, and are worth a loop of their own. */
static void move(size_t count, size_t size, const float *from, size_t from_step, const float *bias,
                 float *to, size_t to_step)
{
    const size_t vectors =
        bias && to_step == size && from_step >= size ? (size + LANES - 1) / LANES : 0;
    if (vectors == 1)
        join_pieces(count, size, 1, from, from_step, bias, to);
    else if (vectors == 2)
        join_pieces(count, size, 2, from, from_step, bias, to);
    else if (vectors == 4)
        join_pieces(count, size, 4, from, from_step, bias, to);
    else if (vectors)
        join_pieces(count, size, vectors, from, from_step, bias, to);
    else if (size == 4 && !bias)
        move_pieces(count, 4, from, from_step, NULL, to, to_step);
    else if (size == 5 && !bias)
        move_pieces(count, 5, from, from_step, NULL, to, to_step);
    else if (size == 8 && !bias)
        move_pieces(count, 8, from, from_step, NULL, to, to_step);
    else
        move_pieces(count, size, from, from_step, bias, to, to_step);
}

/* One row of the kernel, for a window that reaches into the padding. */
static void unfold_edge(const isitl_window *window, const float *row, int32_t column, float *patch)
{
    const size_t channels = window->channels;
    const itl_span across = itl_window_span(window, column, window->width);
    zero_floats(patch, window->kernel * channels);
    if (row)
        copy_floats(patch + across.first * channels,
                    row + (across.origin + across.first) * channels,
                    (across.last - across.first) * channels);
}

void VARIANT(itl_unfold)(const isitl_window *shared, const float *images, float *patches)
{
    const isitl_window window = *shared;
    const size_t channels = window.channels, piece = window.kernel * channels,
                 patch = window.kernel * piece;
    /* The windows from `first` up to `end` lie wholly within a row. */
    const int32_t room = window.width + window.padding - window.kernel;
    const int32_t end = room < 0 ? 0 : ITL_MIN(room / window.stride + 1, window.columns);
    const int32_t first = ITL_MIN((window.padding + window.stride - 1) / window.stride, end);
    for (int32_t line = 0; line < window.batch * window.rows;
         line++, patches += window.columns * patch) {
        const itl_span down = itl_window_span(&window, line % window.rows, window.height);
        const float *image = images + itl_pixel_at(&window, line / window.rows, 0, 0);
        for (int32_t ky = 0; ky < window.kernel; ky++) {
            const float *row = ky >= down.first && ky < down.last
                                   ? image + itl_pixel_at(&window, 0, down.origin + ky, 0)
                                   : NULL;
            float *target = patches + ky * piece;
            for (int32_t column = 0; column < first; column++)
                unfold_edge(&window, row, column, target + column * patch);
            if (row && first < end)
                move(end - first, piece, row + (first * window.stride - window.padding) * channels,
                     window.stride * channels, NULL, target + first * patch, patch);
            for (int32_t column = row ? end : first; column < window.columns; column++)
                unfold_edge(&window, row, column, target + column * patch);
        }
    }
}

/* Adds every window's share of image row `y` to `row`. */
static void gather_row(const isitl_window *window, const float *patches, int32_t y, float *row)
{
    const size_t channels = window->channels, patch_row = window->kernel * channels;
    for (int32_t ky = (y + window->padding) % window->stride; ky < window->kernel;
         ky += window->stride) {
        const int32_t line = (y + window->padding - ky) / window->stride;
        if (line < 0 || line >= window->rows)
            continue;
        for (int32_t column = 0; column < window->columns; column++) {
            const itl_span across = itl_window_span(window, column, window->width);
            const float *source =
                patches +
                (((size_t)line * window->columns + column) * window->kernel + ky) * patch_row;
            float *target = row + (across.origin + across.first) * channels;
            VARIANT(itl_add)
            ((across.last - across.first) * channels, target, source + across.first * channels,
             target);
        }
    }
}

void VARIANT(itl_fold)(const isitl_window *shared, const float *patches,
                       const isitl_epilogue *epilogue, float *images)
{
    const isitl_window window = *shared;
    const size_t row_size = (size_t)window.width * window.channels;
    const size_t image_patches =
        (size_t)window.rows * window.columns * window.kernel * window.kernel * window.channels;
    const bool accumulate = epilogue->addend == images;
    const size_t piece = (size_t)window.kernel * window.channels;
    const bool tiled = !accumulate && tiles(&window) && piece <= BLOCK_FLOATS;
    /* Tiles are only moved, and take their bias on the way. */
    float repeated[BLOCK_FLOATS + LANES];
    isitl_epilogue rest = *epilogue;
    if (tiled && rest.bias) {
        for (size_t at = 0; at < piece; at += window.channels)
            copy_floats(repeated + at, rest.bias, window.channels);
        store(repeated + piece, splat(0));
        rest.bias = NULL;
    }
    if (accumulate)
        rest.addend = NULL;

    for (int32_t image = 0; image < window.batch; image++, patches += image_patches)
        for (int32_t y = 0; y < window.height; y++) {
            const size_t offset = ((size_t)image * window.height + y) * row_size;
            float *row = images + offset;
            if (tiled) {
                move(window.columns, piece,
                     patches + (size_t)y / window.kernel * window.kernel * row_size +
                         y % window.kernel * piece,
                     window.kernel * piece, epilogue->bias ? repeated : NULL, row, piece);
            } else {
                zero_floats(row, accumulate ? 0 : row_size);
                gather_row(&window, patches, y, row);
            }
            if (rest.bias || rest.addend || rest.activation != ISITL_IDENTITY)
                VARIANT(itl_finish_rows)(&rest, row, window.width, window.channels, offset, images);
        }
}
