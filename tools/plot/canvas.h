/* Drawing figures. Places are in points from the top left corner. */
#ifndef TOOLS_PLOT_CANVAS_H
#define TOOLS_PLOT_CANVAS_H

#include "cli.h"

/* A box on the figure, and the values at its left and right, and at its bottom and top. */
typedef struct {
    double left, top, width, height;
    double x[2], y[2];
    bool logarithmic; /* y holds powers of ten */
} panel;

/* Values from end to end of a panel, in rows from its bottom. NaN is left blank. */
typedef struct {
    int columns, rows;
    double *values;
} raster;

typedef struct {
    double low, high;
    bool diverging;
    bool open_below; /* values under `low` are grey */
} scale;

typedef struct {
    double red, green, blue;
} colour;

/* Checks --plot before any work is done. */
outcome check_plot(app *a);

/* The figure is saved to --plot when it ends. No other text may be collected in between. */
outcome begin_figure(app *a, double width, double height);
outcome end_figure(app *a);
void discard_figure(app *a);

/* Text whose middle line is at y, and which has the share `anchor` of its width left of x. */
__attribute__((format(printf, 6, 7))) void draw_text(app *a, double x, double y, double anchor,
                                                     double size, const char *format, ...);

/* The first of 1, 2 or 5 times a power of ten that leaves at most this many steps in the range. */
double tick_step(const double range[2], double steps);

/* The box, its ticks and its words, of which any may be NULL. */
void draw_axes(app *a, const panel *p, const char *title, const char *x_label, const char *y_label);

void draw_raster(app *a, const panel *p, const raster *r, scale s);
/* Each value is an index into `colours`. */
void draw_classes(app *a, const panel *p, const raster *r, const colour *colours, int count);
void draw_contour(app *a, const panel *p, const raster *r, double level, bool bold);

/* In the place of `p`, with a mark at each of the levels. */
void draw_colour_bar(app *a, panel p, scale s, const char *label, const double *levels, int count);

/* `points` are [count][2]. One with a NaN is left out. */
void draw_line(app *a, const panel *p, const double *points, size_t count, colour c);
void draw_dots(app *a, const panel *p, const double *points, size_t count, colour c);

/* Row `index` of a key to the right of the panel. */
void draw_key(app *a, const panel *p, int index, colour c, const char *label);

/* ---- colours.c ---- */

colour scale_colour(scale s, double value);
colour series_colour(int index);

#endif
