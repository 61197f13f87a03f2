#include "runtime/camera/view.h"

#include "runtime/core/numeric.h"

enum {
    BEAM_PIXELS = 8 /* along a side of the square around the beam */
};

/* A tail shorter than `shortest_tail` pixels does not give a reliable heading. A heading within
 * `straight` radians of +x is taken as +x, so that frames which scan that way need no second
 * resampling. */
static const double shortest_tail = 1.5, straight = 6 * ITL_PI / 180;

/* Binned pixels along a side of the part of a frame that a window can cover, at any heading. */
static int32_t reach(const itl_view *view, int32_t frame_side)
{
    const double covered =
        sqrt(2) * view->optics.side * view->optics.pixel_size / view->camera->pixel_size;
    return (int32_t)fmin(covered / view->bin + 4, floor((double)frame_side / view->bin));
}

isitl_status itl_view_init(itl_view *view, const isitl_camera *camera, const itl_optics *optics,
                           itl_arena *arena, isitl_error *error)
{
    const double ratio = optics->pixel_size / camera->pixel_size;
    const int32_t narrow = ITL_MIN(camera->columns, camera->rows);
    if (optics->side * ratio < 4 || narrow < 4 * ratio)
        return ITL_FAIL(
            error, ISITL_ERROR_DATA,
            "a camera with %d x %d pixels of %g um cannot fill a window of %d pixels of %g um",
            camera->columns, camera->rows, 1e6 * camera->pixel_size, optics->side,
            1e6 * optics->pixel_size);
    *view = (itl_view){itl_pixel_kernels_of(arena->context), camera, *optics,
                       (int32_t)fmax(ratio + 0.01, 1), .beam_rule = {0.3f, {INFINITY, INFINITY}}};
    const size_t columns = reach(view, camera->columns);
    ITL_NEW(view->scratch, columns * reach(view, camera->rows), arena, error);
    ITL_NEW(view->line, columns * view->bin, arena, error);
    return ISITL_OK;
}

isitl_status itl_pose_check(const isitl_camera *camera, itl_pose pose, isitl_error *error)
{
    if (pose.column < -0.5 || pose.column > camera->columns - 0.5 || pose.row < -0.5 ||
        pose.row > camera->rows - 0.5)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the beam at column %g, row %g is outside the frame of %d x %d pixels",
                        pose.column, pose.row, camera->columns, camera->rows);
    return fabs(pose.heading) > 1e6
               ? ITL_FAIL(error, ISITL_ERROR_DATA, "a heading of %g cannot be right", pose.heading)
               : ISITL_OK;
}

itl_affine itl_affine_about(const double centre[2], double heading, double scale, int32_t side)
{
    const double c = scale * cos(heading), s = scale * sin(heading), half = (side - 1) / 2.0;
    return (itl_affine){{centre[0] - half * (c - s), centre[1] - half * (s + c)}, {c, s}, {-s, c}};
}

itl_affine itl_view_affine(const itl_view *view)
{
    return itl_affine_about((double[]){view->pose.column, view->pose.row}, view->pose.heading,
                            view->optics.pixel_size / view->camera->pixel_size, view->optics.side);
}

itl_affine itl_affine_inverse(const itl_affine *map)
{
    const double scale = 1 / (map->across[0] * map->down[1] - map->across[1] * map->down[0]);
    itl_affine back = {.across = {scale * map->down[1], -scale * map->across[1]},
                       .down = {-scale * map->down[0], scale * map->across[0]}};
    for (int axis = 0; axis < 2; axis++)
        back.origin[axis] = -map->origin[0] * back.across[axis] - map->origin[1] * back.down[axis];
    return back;
}

itl_run itl_affine_run(const itl_affine *map, int32_t row, int32_t target_columns,
                       const int32_t source[2])
{
    double first = 0, last = target_columns - 1;
    for (int axis = 0; axis < 2; axis++) {
        const double start = map->origin[axis] + row * map->down[axis], step = map->across[axis];
        const double low = -0.501 - start, high = source[axis] - 0.499 - start;
        if (fabs(step) > 1e-9) {
            first = ITL_MAX(first, (step > 0 ? low : high) / step);
            last = ITL_MIN(last, (step > 0 ? high : low) / step);
        } else if (low > 0 || high < 0) {
            last = -1;
        }
    }
    return first <= last ? (itl_run){(int32_t)(first + 0.999999), (int32_t)last + 1}
                         : (itl_run){0, 0};
}

void itl_add_binned(const float *line, int32_t bin, int32_t count, float *sums)
{
    const float share = 1 / (float)(bin * bin);
    for (int32_t i = 0; i < count; i++, line += bin) {
        float sum = 0;
        for (int32_t k = 0; k < bin; k++)
            sum += line[k];
        sums[i] += share * sum;
    }
}

/* The temperatures of the part of the frame around the beam, and where the beam is in it. */
static itl_image convert(const itl_view *view, const itl_raw_frame *raw, double beam[2])
{
    const isitl_camera *camera = view->camera;
    const int32_t bin = view->bin, sides[2] = {camera->columns, camera->rows};
    if (raw->type == ISITL_FLOAT32 && itl_camera_is_plain(camera) && bin == 1 &&
        raw->row_stride > 0 && raw->row_stride * camera->rows <= INT32_MAX &&
        ((uintptr_t)raw->data | raw->row_stride) % sizeof(float) == 0)
        return (itl_image){(const float *)(const void *)raw->data, sides[0], sides[1],
                           raw->row_stride / sizeof(float)};

    int32_t counts[2], corner[2];
    for (int axis = 0; axis < 2; axis++) {
        counts[axis] = reach(view, sides[axis]);
        corner[axis] = (int32_t)itl_clamp(beam[axis] + 1 - counts[axis] * bin / 2.0, 0,
                                          sides[axis] - counts[axis] * bin);
        beam[axis] = (beam[axis] - corner[axis] + 0.5) / bin - 0.5;
    }
    const itl_run run = {corner[0], corner[0] + counts[0] * bin};
    for (int32_t row = 0; row < counts[1] * bin; row++) {
        float *target = view->scratch + (size_t)(row / bin) * counts[0];
        itl_camera_read(camera, view->kernels, raw, corner[1] + row, run,
                        bin == 1 ? target : view->line);
        if (bin > 1 && row % bin == 0)
            memset(target, 0, counts[0] * sizeof(float));
        if (bin > 1)
            itl_add_binned(view->line, bin, counts[0], target);
    }
    return (itl_image){view->scratch, counts[0], counts[1], counts[0]};
}

/* Fills the gaps in a line by interpolation, and at its ends with the last value known. A line with
 * nothing known stays as it is. */
static void fill_line(int32_t count, size_t step, float *line)
{
    int32_t known = -1;
    for (int32_t i = 0; i <= count; i++) {
        if (i < count && isnan(line[i * step]))
            continue;
        if (i > known + 1 && (known >= 0 || i < count)) {
            const float from = line[(known >= 0 ? known : i) * step];
            const float slope = i < count ? (line[i * step] - from) / (float)(i - known) : 0;
            for (int32_t k = known + 1; k < i; k++)
                line[k * step] = from + slope * (float)(k - known);
        }
        known = i;
    }
}

void itl_fill_hidden(int32_t side, float *window)
{
    bool empty_rows = false;
    for (size_t row = 0; row < (size_t)side / 2; row++) {
        float *near = window + row * side, *far = window + (side - 1 - row) * side;
        int32_t hidden = 0;
        for (int32_t i = 0; i < side; i++) {
            const float a = near[i], b = far[i];
            near[i] = isnan(a) ? b : a;
            far[i] = isnan(b) ? a : b;
            hidden += isnan(a) & isnan(b);
        }
        empty_rows |= hidden == side;
        if (hidden) {
            fill_line(side, 1, near);
            fill_line(side, 1, far);
        }
    }
    for (int32_t column = 0; empty_rows && column < side; column++)
        fill_line(side, side, window + column);
}

static isitl_status check_survey(const itl_view *view, isitl_error *error)
{
    const itl_survey *found = &view->survey;
    const int32_t pixels = view->optics.side * view->optics.side;
    const char *const fix = "if these are raw counts or Celsius, say how to convert them";
    if (found->impossible > pixels / 100)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "%d%% of the pixels around the beam are above %g K: %s",
                        100 * found->impossible / pixels, view->optics.hottest, fix);
    if (found->hidden == pixels)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "every pixel around the beam is hidden");
    if (3 * found->cold > found->lit)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "%d%% of the lit pixels around the beam are below %g K: %s",
                        100 * found->cold / found->lit, ITL_COLDEST_METAL, fix);
    return ISITL_OK;
}

static void resample(itl_view *view, const itl_image *image, const double beam[2], float *window)
{
    const int32_t side = view->optics.side;
    const double scale = view->optics.pixel_size / (view->camera->pixel_size * view->bin);
    const itl_affine map = itl_affine_about(beam, view->pose.heading, scale, side);
    view->kernels->warp(image, &map, side, side, window);
    view->survey =
        view->kernels->survey(side, (float)view->optics.melting, view->optics.hottest, window);
}

/* What lies beyond the frame is taken from the other side of the track, if that was seen. */
static void fill_unseen(itl_view *view, float *window)
{
    const int32_t side = view->optics.side, near = (side - BEAM_PIXELS) / 2;
    const itl_affine to_camera = itl_view_affine(view);
    for (int32_t row = 0; row < side; row++)
        view->seen[row] = itl_affine_run(&to_camera, row, side,
                                         (int32_t[]){view->camera->columns, view->camera->rows});
    for (size_t row = 0; row < (size_t)side; row++) {
        const itl_run own = view->seen[row], other = view->seen[side - 1 - row];
        const float *mirror = window + (side - 1 - row) * side;
        for (int32_t i = other.first; i < ITL_MIN(own.first, other.end); i++)
            window[row * side + i] = mirror[i];
        for (int32_t i = ITL_MAX(own.end, other.first); i < other.end; i++)
            window[row * side + i] = mirror[i];
    }
    int32_t hidden = 0;
    for (int32_t i = 0; view->survey.hidden && i < BEAM_PIXELS * BEAM_PIXELS; i++)
        hidden += isnan(window[(near + i / BEAM_PIXELS) * side + near + i % BEAM_PIXELS]) != 0;
    view->beam_hidden = 2 * hidden > BEAM_PIXELS * BEAM_PIXELS;
    if (view->survey.hidden)
        itl_fill_hidden(side, window);
}

/* Fills the window about a known position. The pose's heading may be NaN. */
static isitl_status look(itl_view *view, const itl_raw_frame *raw, itl_pose pose, float *window,
                         isitl_error *error)
{
    view->pose = (itl_pose){pose.column, pose.row, isnan(pose.heading) ? 0 : pose.heading};
    double beam[2] = {pose.column, pose.row};
    const itl_image image = convert(view, raw, beam);
    resample(view, &image, beam, window);
    ITL_TRY(check_survey(view, error));

    const float *tail = view->survey.tail;
    if (isnan(pose.heading) &&
        sqrtf(tail[0] * tail[0] + tail[1] * tail[1]) > shortest_tail * view->survey.heat &&
        fabsf(atan2f(-tail[1], -tail[0])) > straight) {
        view->pose.heading = atan2f(-tail[1], -tail[0]);
        resample(view, &image, beam, window);
        ITL_TRY(check_survey(view, error));
    }
    fill_unseen(view, window);
    if (view->reduction)
        view->kernels->reduce((size_t)view->optics.side * view->optics.side,
                              (float)view->optics.melting, view->reduction, window);
    return ISITL_OK;
}

static itl_landmarks landmarks_of(const itl_view *view, const float *window)
{
    return itl_find_landmarks(view->kernels, &view->optics, window, itl_view_peak(view));
}

static bool centre_may_be_beam(const itl_view *view, const float *window)
{
    const size_t side = view->optics.side, reach = BEAM_PIXELS / 2;
    if (view->beam_hidden)
        return true;
    float hottest = 0;
    for (size_t row = (side - reach) / 2; row < (side + reach) / 2; row++)
        for (size_t column = (side - reach) / 2; column < (side + reach) / 2; column++)
            hottest = ITL_MAX(hottest, window[row * side + column]);
    if (!(hottest > view->optics.melting))
        return false;
    const itl_landmarks found = landmarks_of(view, window);
    const itl_beam_rule *rule = &view->beam_rule;
    return (found.heads_forward || isinf(rule->tolerances[0])) &&
           fabs(found.x + rule->share * found.way) <= rule->tolerances[0] * found.way &&
           fabs(found.y) <= rule->tolerances[1] * found.way;
}

/* The heading is found from the tail as it is seen from the hottest region, and the beam then lies
 * ahead of that region. */
static isitl_status find_beam(itl_view *view, const itl_raw_frame *raw, itl_pose pose,
                              float *window, isitl_error *error)
{
    if (!itl_find_hot_spot(view, raw, &pose))
        return ISITL_OK;
    ITL_TRY(look(view, raw, (itl_pose){pose.column, pose.row, 0}, window, error));
    for (int pass = 0; pass < 2 && view->survey.molten >= ITL_LEAST_MOLTEN_PIXELS; pass++) {
        const itl_landmarks found = landmarks_of(view, window);
        const itl_affine map = itl_view_affine(view);
        const double x = found.x + (pass ? view->beam_rule.share * found.way : 0);
        pose.column = itl_clamp(pose.column + x * map.across[0] + found.y * map.down[0], 0,
                                view->camera->columns - 1);
        pose.row = itl_clamp(pose.row + x * map.across[1] + found.y * map.down[1], 0,
                             view->camera->rows - 1);
        ITL_TRY(look(view, raw, pose, window, error));
    }
    return ISITL_OK;
}

isitl_status itl_view_take(itl_view *view, const itl_raw_frame *raw, itl_pose pose, float *window,
                           isitl_error *error)
{
    const bool placed = !isnan(pose.column) || !isnan(pose.row);
    pose.column = isnan(pose.column) ? (view->camera->columns - 1) / 2.0 : pose.column;
    pose.row = isnan(pose.row) ? (view->camera->rows - 1) / 2.0 : pose.row;
    ITL_TRY(look(view, raw, pose, window, error));
    return placed || centre_may_be_beam(view, window) ? ISITL_OK
                                                      : find_beam(view, raw, pose, window, error);
}
