/* A scanned layer from above. */
#include "plot/canvas.h"

enum {
    SIDE = 340,        /* of a panel's longer side, in points */
    MOST_PIXELS = 1000 /* along it */
};

typedef struct {
    int32_t counts[2];
    int stride; /* nodes along a pixel */
    panel place;
    raster pixels;
} sheet;

/* Each pixel is the largest of its nodes, so that a narrow defect stays visible. Returns their
 * range. */
static scale take(const isitl_figure *f, sheet *s, isitl_layer_map map, double factor,
                  bool hide_zeros)
{
    double frame[3];
    const float *values = isitl_scan_map(f->scan, map, s->counts, frame);
    const size_t columns = (size_t)s->pixels.columns, count = columns * (size_t)s->pixels.rows;
    for (size_t i = 0; i < count; i++)
        s->pixels.values[i] = NAN;
    for (int32_t row = 0; row < s->counts[1]; row++)
        for (int32_t column = 0; column < s->counts[0]; column++, values++) {
            double *pixel = &s->pixels.values[row / s->stride * columns + column / s->stride];
            *pixel = hide_zeros && *values == 0 ? *pixel : fmax(*pixel, factor * *values);
        }
    scale range = {INFINITY, 0};
    for (size_t i = 0; i < count; i++) {
        range.low = fmin(range.low, s->pixels.values[i]);
        range.high = fmax(range.high, s->pixels.values[i]);
    }
    range.low = fmin(range.low, range.high);
    range.high = fmax(range.high, range.low + 1);
    return range;
}

static panel cell_at(const sheet *s, int index)
{
    panel p = s->place;
    const int row = index / 2;
    p.left += index % 2 * (p.width + 175);
    p.top += row * (p.height + 80);
    return p;
}

static void draw_values(isitl_figure *f, const sheet *s, int index, scale colours,
                        const char *title, const char *unit)
{
    const panel p = cell_at(s, index);
    draw_raster(f, &p, &s->pixels, colours);
    draw_colour_bar(f, (panel){p.left + p.width + 12, p.top, 0, p.height}, colours, unit, nullptr,
                    0);
    draw_axes(f, &p, title, "x (mm)", "y (mm)");
}

static void draw_meltings(isitl_figure *f, sheet *s)
{
    static const char *const labels[] = {"once", "twice", "3 times", "more"};
    static const colour colours[] = {
        {0.78, 0.86, 0.94}, {0.42, 0.68, 0.84}, {0.13, 0.44, 0.71}, {0.03, 0.19, 0.42}};
    const panel p = cell_at(s, 2);
    take(f, s, ISITL_LAYER_MAP_MELTINGS, 1, true);
    for (int i = 0; i < s->pixels.columns * s->pixels.rows; i++)
        s->pixels.values[i] = s->pixels.values[i] > 4 ? 3 : s->pixels.values[i] - 1;
    draw_classes(f, &p, &s->pixels, colours, 4);
    for (int i = 0; i < 4; i++)
        draw_key(f, &p, i, colours[i], labels[i]);
    draw_axes(f, &p, "meltings of the surface", "x (mm)", "y (mm)");
}

/* Both axes have one scale, unless the layer is too narrow for that. */
static sheet lay_out(const isitl_figure *f)
{
    sheet s = {.place = {70, 60}};
    double frame[3];
    isitl_scan_map(f->scan, ISITL_LAYER_MAP_MELT_DEPTH, s.counts, frame);
    const int longest = s.counts[0] > s.counts[1] ? s.counts[0] : s.counts[1];
    s.stride = (longest - 1) / MOST_PIXELS + 1;
    s.pixels = (raster){(s.counts[0] - 1) / s.stride + 1, (s.counts[1] - 1) / s.stride + 1};
    s.place.width = fmax((double)SIDE * s.counts[0] / longest, SIDE / 2.0);
    s.place.height = fmax((double)SIDE * s.counts[1] / longest, SIDE / 3.0);
    for (int end = 0; end < 2; end++) {
        s.place.x[end] = 1e3 * (frame[0] + (end * s.pixels.columns * s.stride - 0.5) * frame[2]);
        s.place.y[end] = 1e3 * (frame[1] + (end * s.pixels.rows * s.stride - 0.5) * frame[2]);
    }
    return s;
}

isitl_status isitl_figure_layer(isitl_figure *f, const isitl_scan *scan, const char *title,
                                isitl_error *error)
{
    if (!isitl_scan_map(scan, ISITL_LAYER_MAP_MELT_DEPTH, (int32_t[2]){}, (double[3]){}))
        return refuse(error, ISITL_ERROR_ARGUMENT,
                      "there are no maps to draw: set the scan's map layer, and then run it");
    f->error = error;
    f->scan = scan;
    sheet s = lay_out(f);
    const panel last = cell_at(&s, 3);
    s.pixels.values = scratch(f, (size_t)s.pixels.columns * (size_t)s.pixels.rows, sizeof(double));
    TRY(s.pixels.values ? begin_figure(f, last.left + last.width + 110, last.top + last.height + 60)
                        : no_memory(f));
    draw_text(f, 70, 20, 0, 15, "%s", title);
    draw_values(f, &s, 0, take(f, &s, ISITL_LAYER_MAP_MELT_DEPTH, 1e6, true), "melt depth",
                MICROMETRES);
    draw_values(f, &s, 1, take(f, &s, ISITL_LAYER_MAP_PREHEAT, 1, false), "preheat", "K");
    draw_meltings(f, &s);
    take(f, &s, ISITL_LAYER_MAP_UNFUSED, 100, false);
    const bool thick = !isnan(isitl_scan_summary(f->scan, ISITL_SCAN_TOTAL_UNFUSED_SHARE));
    draw_values(f, &s, 3, (scale){0, 100}, thick ? "unfused" : "not melted",
                thick ? "% of the layer's thickness" : "%");
    return end_figure(f);
}
