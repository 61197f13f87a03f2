/* Finding the beam in a frame. */
#include "runtime/camera/view.h"
#include "runtime/core/numeric.h"

enum {
    MAX_BLOCKS = 128, /* across a frame */
    PIECE = 128       /* pixels that are read at once */
};

/* Temperatures count up to this share above the melting point, so that a spark or a saturated pixel
 * is no hotter than a keyhole. */
static const float greatest_superheat = 0.7f;

/* A block is about as large as a beam, and so larger than a drop of spatter. */
static const double block_size = 40e-6;

itl_landmarks itl_find_landmarks(const itl_pixel_kernels *kernels, const itl_optics *optics,
                                 const float *window, float peak)
{
    const int32_t side = optics->side;
    const float melting = (float)optics->melting;
    itl_run rows[ITL_MAX_WINDOW];
    for (int32_t row = 0; row < side; row++)
        rows[row] = (itl_run){0, side};
    const itl_moments hot = kernels->moments(
        side, window, rows, melting + 0.6f * fminf(peak - melting, greatest_superheat * melting));
    const double centre = (side - 1) / 2.0, count = fmaxf(hot.count, 1);
    itl_landmarks found = {hot.x / count, hot.y / count};

    const float *line = window + (size_t)itl_clamp(centre + found.y + 0.5, 0, side - 1) * side;
    int32_t front = (int32_t)itl_clamp(centre + found.x + 0.5, 0, side - 2), rear = front;
    while (rear >= 0 && line[rear] > melting)
        rear--;
    while (front < side - 2 && line[front + 1] > melting)
        front++;
    const double share = itl_clamp((line[front] - melting) / (line[front] - line[front + 1]), 0, 1);
    found.way = fmax(front + share - centre - found.x, 3);
    found.heads_forward = !(line[front + 1] > melting) &&
                          (rear < 0 || found.way < 1.3 * (centre + found.x - rear) + 2);
    return found;
}

/* Adds one row's superheat to the sums of its blocks. */
static void add_row(const itl_view *view, const itl_raw_frame *raw, int32_t row, int32_t block,
                    float *sums)
{
    const float melting = (float)view->optics.melting, hottest = view->optics.hottest;
    for (int32_t first = 0; first < view->camera->columns; first += PIECE) {
        const itl_run run = {first, ITL_MIN(first + PIECE, view->camera->columns)};
        float line[PIECE];
        itl_camera_read(view->camera, view->kernels, raw, row, run, line);
        int32_t molten = 0;
        for (int32_t i = 0; i < run.end - first; i++)
            molten += line[i] > melting;
        for (int32_t i = 0; molten && i < run.end - first; i++)
            if (line[i] > melting && line[i] < hottest)
                sums[(first + i) / block] += fminf(line[i] - melting, greatest_superheat * melting);
    }
}

bool itl_find_hot_spot(const itl_view *view, const itl_raw_frame *raw, itl_pose *pose)
{
    const isitl_camera *camera = view->camera;
    const int32_t block = (int32_t)ceil(
        fmax(block_size / camera->pixel_size, (double)camera->columns / MAX_BLOCKS) - 0.01);
    const int32_t row_step = (int32_t)fmax(block_size / 3 / camera->pixel_size, 1);
    float best = 0;
    for (int32_t top = 0, size = ITL_MAX(block, 1); top < camera->rows; top += size) {
        const int32_t bottom = ITL_MIN(top + size, camera->rows);
        float sums[MAX_BLOCKS + 2] = {0};
        for (int32_t row = top; row < bottom; row += row_step)
            add_row(view, raw, row, size, sums);
        for (int32_t left = 0; left < camera->columns; left += size)
            if (sums[left / size] > best) {
                best = sums[left / size];
                pose->column = (left + ITL_MIN(left + size, camera->columns) - 1) / 2.0;
                pose->row = (top + bottom - 1) / 2.0;
            }
    }
    return best > 0;
}
