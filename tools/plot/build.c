/* A build: its hottest places seen along each axis, and its layers from the bottom up. */
#include "plot/canvas.h"

enum {
    SIDE = 270, /* the most that a panel takes each way, in points */
    ACROSS = SIDE + 165,
    DOWN = SIDE + 95,
    MARKED_SPOTS = 3
};

typedef struct {
    const float *values;
    int32_t counts[3];
    double frame[6], factor; /* from SI to the unit that is shown */
    scale colours;
    const char *unit;
} volume;

static volume take_volume(const isitl_figure *f, isitl_build_map map, double factor,
                          const char *unit)
{
    volume v = {.factor = factor, .colours = {INFINITY, 0}, .unit = unit};
    v.values = isitl_scan_build_map(f->scan, map, v.counts, v.frame);
    for (size_t i = 0; i < (size_t)v.counts[0] * (size_t)v.counts[1] * (size_t)v.counts[2]; i++) {
        v.colours.low = fmin(v.colours.low, factor * v.values[i]);
        v.colours.high = fmax(v.colours.high, factor * v.values[i]);
    }
    v.colours.high = fmax(v.colours.high, v.colours.low + 1);
    return v;
}

static panel place_at(int column, int row)
{
    return (panel){70 + column * ACROSS, 65 + row * DOWN, SIDE, SIDE};
}

/* The largest value on each line of sight. */
static void project(const volume *v, const int axes[2], raster *r)
{
    for (size_t i = 0; i < (size_t)r->columns * (size_t)r->rows; i++)
        r->values[i] = NAN;
    const float *value = v->values;
    size_t at[3];
    for (at[2] = 0; at[2] < (size_t)v->counts[2]; at[2]++)
        for (at[1] = 0; at[1] < (size_t)v->counts[1]; at[1]++)
            for (at[0] = 0; at[0] < (size_t)v->counts[0]; at[0]++, value++) {
                double *pixel = &r->values[at[axes[1]] * (size_t)r->columns + at[axes[0]]];
                *pixel = fmax(*pixel, v->factor * *value);
            }
}

static void mark_hot_spots(isitl_figure *f, const panel *p, const int axes[2])
{
    for (int32_t rank = MARKED_SPOTS - 1; rank >= 0; rank--) {
        double at[2];
        for (int i = 0; i < 2; i++)
            at[i] = 1e3 * isitl_scan_hot_spot(f->scan, rank, ISITL_STEP_RESULT_X + axes[i]);
        draw_dots(f, p, at, 1, (colour){0, 0.75, 0.9});
    }
}

/* Both axes have one scale, unless the part is too slender for that. */
static isitl_status draw_view(isitl_figure *f, panel p, const volume *v, const int axes[2],
                              const char *title)
{
    static const char *const labels[] = {"x (mm)", "y (mm)", "z (mm)"};
    raster r = {v->counts[axes[0]], v->counts[axes[1]]};
    r.values = scratch(f, (size_t)r.columns * (size_t)r.rows, sizeof *r.values);
    if (!r.values)
        return no_memory(f);
    project(v, axes, &r);
    double *ends[] = {p.x, p.y};
    for (int i = 0; i < 2; i++)
        for (int end = 0; end < 2; end++)
            ends[i][end] = 1e3 * (v->frame[axes[i]] +
                                  (end * v->counts[axes[i]] - 0.5) * v->frame[3 + axes[i]]);
    const double width = p.x[1] - p.x[0], height = p.y[1] - p.y[0], longest = fmax(width, height);
    p.width = SIDE * fmax(width / longest, 0.6);
    p.height = SIDE * fmax(height / longest, 0.4);
    draw_raster(f, &p, &r, v->colours);
    mark_hot_spots(f, &p, axes);
    draw_colour_bar(f, (panel){p.left + p.width + 12, p.top, 0, p.height}, v->colours, v->unit,
                    nullptr, 0);
    draw_axes(f, &p, title, labels[axes[0]], labels[axes[1]]);
    return ISITL_OK;
}

typedef struct {
    const char *title, *unit;
    double factor;
    int32_t results[3];
    const char *labels[3];
} chart;

/* Rows of a layer's number and a chart's three results. With no room for them, it counts them. */
typedef struct {
    double (*rows)[4];
    size_t count;
} series;

static int32_t take_rows(void *user, const double *values, int32_t row_count)
{
    series *s = user;
    if (s->rows)
        memcpy(s->rows + s->count, values, (size_t)row_count * sizeof *s->rows);
    s->count += (size_t)row_count;
    return 0;
}

static isitl_status draw_chart(isitl_figure *f, panel p, const chart *c)
{
    const int32_t wanted[] = {ISITL_LAYER_RESULT_LAYER, c->results[0], c->results[1],
                              c->results[2]};
    series counted = {};
    TRY(isitl_scan_layers(f->scan, wanted, 4, take_rows, &counted, f->error));
    series s = {scratch(f, counted.count, sizeof *s.rows)};
    double (*points)[2] = scratch(f, counted.count, sizeof *points), low = INFINITY, high = 0;
    TRY(s.rows && points ? isitl_scan_layers(f->scan, wanted, 4, take_rows, &s, f->error)
                         : no_memory(f));
    for (size_t i = 0; i < s.count; i++)
        for (int k = 1; k < 4; k++) {
            low = fmin(low, c->factor * s.rows[i][k]);
            high = fmax(high, c->factor * s.rows[i][k]);
        }
    const double margin = fmax(0.05 * (high - low), 0.5);
    p.x[0] = s.rows[0][0] - 0.5;
    p.x[1] = s.rows[s.count - 1][0] + 0.5;
    p.y[0] = low - margin;
    p.y[1] = high + margin;
    for (int k = 0; k < 3; k++) {
        for (size_t i = 0; i < s.count; i++) {
            points[i][0] = s.rows[i][0];
            points[i][1] = c->factor * s.rows[i][k + 1];
        }
        draw_line(f, &p, points[0], s.count, series_colour(k));
        draw_key(f, &p, k, series_colour(k), c->labels[k]);
    }
    draw_axes(f, &p, c->title, "layer", c->unit);
    return ISITL_OK;
}

isitl_status isitl_figure_build(isitl_figure *f, const isitl_scan *scan, const char *title,
                                isitl_error *error)
{
    static const chart charts[] = {
        {"preheat of each layer",
         "K",
         1,
         {ISITL_LAYER_RESULT_HIGHEST_PREHEAT, ISITL_LAYER_RESULT_MEAN_PREHEAT,
          ISITL_LAYER_RESULT_TEMPERATURE},
         {"highest", "mean", "at its start"}},
        {"depth of its pools",
         MICROMETRES,
         1e6,
         {ISITL_LAYER_RESULT_GREATEST_DEPTH, ISITL_LAYER_RESULT_MEAN_DEPTH,
          ISITL_LAYER_RESULT_LEAST_DEPTH},
         {"greatest", "mean", "least"}}};
    if (!isitl_scan_build_map(scan, ISITL_BUILD_MAP_PREHEAT, (int32_t[3]){}, (double[6]){}))
        return refuse(error, ISITL_ERROR_ARGUMENT,
                      "there is no build to draw: run the scan, on a path of several layers");
    f->error = error;
    f->scan = scan;
    const volume preheat = take_volume(f, ISITL_BUILD_MAP_PREHEAT, 1, "K"),
                 depth = take_volume(f, ISITL_BUILD_MAP_GREATEST_DEPTH, 1e6, MICROMETRES);
    TRY(begin_figure(f, 3 * ACROSS + 20, 2 * DOWN + 25));
    draw_text(f, 70, 20, 0, 15, "%s. Dots are the hottest places.", title);
    TRY(draw_view(f, place_at(0, 0), &preheat, (int[]){0, 2}, "highest preheat, from the front"));
    TRY(draw_view(f, place_at(1, 0), &preheat, (int[]){1, 2}, "from the side"));
    TRY(draw_view(f, place_at(2, 0), &preheat, (int[]){0, 1}, "from above"));
    TRY(draw_view(f, place_at(0, 1), &depth, (int[]){0, 2}, "greatest depth, from the front"));
    for (int i = 0; i < 2; i++)
        TRY(draw_chart(f, place_at(1 + i, 1), &charts[i]));
    return end_figure(f);
}
