/* A thermal image and its depth maps. */
#include "plot/canvas.h"

enum {
    SIZE = 190, /* of a panel, in points */
    PITCH = SIZE + 160,
    ROW = SIZE + 75
};

static const char *const map_names[2] = {"melt", "keyhole"};
static const colour interval_colour = {0.7, 0.78, 0.86};

/* The camera's pixels around the beam that the model's window can cover, however it is turned. */
typedef struct {
    int32_t shape[3], first[2];
    size_t pixels;
    panel place;
    raster part;
} crop;

static isitl_status find_crop(isitl_figure *f, const isitl_depth *depth, crop *c)
{
    const isitl_camera *camera = isitl_frames_camera(f->frames);
    const double pixel = isitl_camera_pixel_size(camera),
                 reach = 0.71 * isitl_depth_model_side(f->depth_model) *
                         isitl_depth_model_pixel_size(f->depth_model) / pixel;
    int counts[2];
    isitl_camera_shape(camera, c->shape);
    c->pixels = (size_t)c->shape[0] * c->shape[1];
    for (int i = 0; i < 2; i++) {
        const double given = isitl_depth_get(depth, ISITL_DEPTH_RESULT_BEAM_COLUMN + i),
                     beam = isnan(given) ? (c->shape[i] - 1) / 2.0 : given;
        double *range = i ? c->place.y : c->place.x;
        c->first[i] = (int32_t)fmin(fmax(beam - reach, 0), c->shape[i] - 1);
        counts[i] = (int)fmax(fmin(beam + reach, c->shape[i]) - c->first[i], 1);
        range[0] = 1e6 * pixel * (c->first[i] - 0.5 - beam);
        range[1] = range[0] + 1e6 * pixel * counts[i];
    }
    c->place.width = SIZE * counts[0] / fmax(counts[0], counts[1]);
    c->place.height = SIZE * counts[1] / fmax(counts[0], counts[1]);
    c->part =
        (raster){counts[0], counts[1], scratch(f, (size_t)counts[0] * counts[1], sizeof(double))};
    return c->part.values ? ISITL_OK : no_memory(f);
}

static double largest_of(const float *values, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabsf(values[i]));
    return largest;
}

static panel cell_at(int column, int row)
{
    return (panel){70 + column * PITCH, 62 + row * ROW, SIZE, SIZE};
}

/* `colours` are in the unit of `label`, which is `factor` times that of the values. */
static void draw_map(isitl_figure *f, crop *c, panel cell, const float *values, double factor,
                     scale colours, const char *title, const char *label)
{
    for (int row = 0; row < c->part.rows; row++)
        for (int column = 0; column < c->part.columns; column++)
            c->part.values[row * c->part.columns + column] =
                factor * values[(size_t)(c->first[1] + row) * c->shape[0] + c->first[0] + column];
    c->place.left = cell.left;
    c->place.top = cell.top;
    draw_raster(f, &c->place, &c->part, colours);
    draw_axes(f, &c->place, title, "x (" MICROMETRES ")", "y (" MICROMETRES ")");
    draw_colour_bar(f, (panel){cell.left + c->place.width + 12, cell.top, 0, SIZE}, colours, label,
                    NULL, 0);
}

static void draw_depth(isitl_figure *f, crop *c, panel cell, const float *values, double deepest,
                       const char *kind, int map)
{
    char title[64];
    snprintf(title, sizeof title, "%s %s", kind, map_names[map]);
    draw_map(f, c, cell, values, 1e6, (scale){0, fmax(1e6 * deepest, 1)}, title,
             "depth (" MICROMETRES ")");
}

static double depth_of(const double *results, size_t frame, int map)
{
    return 1e6 *
           results[frame * DEPTH_ROW +
                   (map ? ISITL_RESULT_KEYHOLE_SIZES : ISITL_RESULT_MELT_SIZES) + ISITL_DEPTH];
}

static void draw_history(isitl_figure *f, const double *results, double (*points)[2])
{
    const size_t count = isitl_frames_count(f->frames);
    panel p = {70, 62 + ROW, 2 * PITCH + SIZE, SIZE, {-0.5, (double)count - 0.5}, {0, 1}};
    for (size_t frame = 0; frame < count; frame++)
        p.y[1] = fmax(p.y[1],
                      1.05 * fmax(1e6 * results[frame * DEPTH_ROW + ISITL_DEPTH_RESULT_HIGH],
                                  fmax(depth_of(results, frame, 0), depth_of(results, frame, 1))));
    for (int end = ISITL_DEPTH_RESULT_LOW; end <= ISITL_DEPTH_RESULT_HIGH; end++) {
        for (size_t frame = 0; frame < count; frame++) {
            points[frame][0] = (double)frame;
            points[frame][1] = 1e6 * results[frame * DEPTH_ROW + end];
        }
        draw_line(f, &p, points[0], count, interval_colour);
    }
    draw_key(f, &p, 2, interval_colour, "melt, 90% interval");
    for (int map = 0; map < 2; map++) {
        for (size_t frame = 0; frame < count; frame++) {
            points[frame][0] = (double)frame;
            points[frame][1] = depth_of(results, frame, map);
        }
        (count < 50 ? draw_dots : draw_line)(f, &p, points[0], count, series_colour(map));
        draw_key(f, &p, map, series_colour(map), map_names[map]);
    }
    draw_axes(f, &p, "every frame", "frame", "depth (" MICROMETRES ")");
}

/* `buffer` has room for one map. */
static isitl_status draw_parity_of(isitl_figure *f, const crop *c, int map, const double *results,
                                   float *buffer, double (*pairs)[2])
{
    const int32_t count = isitl_frames_count(f->frames), step = count / 1500 + 1;
    size_t drawn = 0;
    for (int32_t frame = 0; frame < count; frame += step, drawn++) {
        TRY(isitl_frames_read(f->frames, frame, 1, NULL, map ? NULL : buffer, map ? buffer : NULL,
                              f->error));
        pairs[drawn][0] = 1e6 * largest_of(buffer, c->pixels);
        pairs[drawn][1] = depth_of(results, frame, map);
    }
    draw_parity(f, cell_at(1 + map, 0),
                map ? "keyhole depth, over the frames" : "melt depth, over the frames", pairs[0],
                drawn);
    return ISITL_OK;
}

static isitl_status draw_comparison(isitl_figure *f, crop *c, int32_t frame, int map, float *guess,
                                    float *truth)
{
    TRY(isitl_frames_read(f->frames, frame, 1, NULL, map ? NULL : truth, map ? truth : NULL,
                          f->error));
    const double deepest = fmax(largest_of(guess, c->pixels), largest_of(truth, c->pixels));
    draw_depth(f, c, cell_at(0, 1 + map), truth, deepest, "true", map);
    draw_depth(f, c, cell_at(1, 1 + map), guess, deepest, "predicted", map);
    for (size_t i = 0; i < c->pixels; i++)
        guess[i] -= truth[i];
    const double limit = fmax(1e6 * largest_of(guess, c->pixels), 0.1);
    draw_map(f, c, cell_at(2, 1 + map), guess, 1e6, (scale){-limit, limit, true}, "error",
             "error (" MICROMETRES ")");
    return ISITL_OK;
}

isitl_status isitl_figure_depths(isitl_figure *f, const isitl_depth_model *model,
                                 isitl_frames *frames, const isitl_depth *depth, int32_t frame,
                                 const double *results, int32_t truth, const char *name,
                                 isitl_error *error)
{
    f->error = error;
    f->depth_model = model;
    f->frames = frames;
    float *image;
    crop c = {0};
    int32_t stored[3];
    isitl_camera_shape(isitl_frames_camera(f->frames), stored);
    image = scratch(f, (size_t)stored[0] * stored[1] * stored[2], sizeof *image);
    TRY(image ? ISITL_OK : no_memory(f));
    TRY(isitl_frames_read(f->frames, frame, 1, image, NULL, NULL, f->error));
    TRY(find_crop(f, depth, &c));
    float *maps = scratch(f, 2 * c.pixels, sizeof *maps);
    double (*points)[2] = scratch(f, isitl_frames_count(f->frames), sizeof *points);
    const int rows = truth ? 2 + isitl_frames_have_map(f->frames, ISITL_KEYHOLE_DEPTH)
                           : 1 + (isitl_frames_count(f->frames) > 1);
    TRY(maps && points ? begin_figure(f, 20 + 3 * PITCH, 40 + rows * ROW) : no_memory(f));
    draw_text(f, 70, 20, 0, 15, "Frame %d of %s%s", frame, name,
              isitl_depth_flags(depth) & ISITL_UNFAMILIAR ? ", which is unlike anything in training"
                                                          : "");
    TRY(isitl_camera_convert(isitl_frames_camera(f->frames), ISITL_FLOAT32, image, 0, maps,
                             f->error));
    draw_map(f, &c, cell_at(0, 0), maps, 1, (scale){0, fmax(largest_of(maps, c.pixels), 1)},
             "thermal image", "temperature (K)");
    for (int map = 0; map < 2; map++) {
        TRY(isitl_depth_project(depth, map, maps, f->error));
        if (!truth) {
            draw_depth(f, &c, cell_at(1 + map, 0), maps, largest_of(maps, c.pixels), "predicted",
                       map);
        } else if (isitl_frames_have_map(f->frames, map)) {
            TRY(draw_comparison(f, &c, frame, map, maps, maps + c.pixels));
            TRY(draw_parity_of(f, &c, map, results, maps, points));
        }
    }
    if (!truth && rows > 1)
        draw_history(f, results, points);
    return end_figure(f);
}
