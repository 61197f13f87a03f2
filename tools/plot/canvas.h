/* Drawing figures. Places are in points from the top left corner. */
#ifndef TOOLS_PLOT_CANVAS_H
#define TOOLS_PLOT_CANVAS_H

#include "plot/figure.h"
#include "plot/words.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MICROMETRES "\u00b5m"

typedef enum {
    PNG,
    SVG,
    PDF
} picture_format;

enum {
    MAX_SCRATCH = 32
};

/* Whatever is put in it is freed with it, however the drawing ends. */
struct isitl_figure {
    picture_format format;
    void *pen;    /* Cairo's, while drawing */
    FILE *stream; /* in memory, into `data` */
    char *data;
    size_t size;
    void *scratch[MAX_SCRATCH];
    int scratch_count;
    json_t *curves; /* of training: each a name, and then the losses */
    isitl_field *own_field;
    isitl_pool *own_pool;

    /* What the picture is of, borrowed during its call. */
    isitl_error *error;
    const isitl_model *model;
    const isitl_pool *pool;
    const isitl_field *field;
    isitl_evaluation *evaluation;
    const isitl_planner *planner;
    const isitl_scan *scan;
    const isitl_depth_model *depth_model;
    isitl_frames *frames;
};

#define TRY(call)                          \
    do {                                   \
        const isitl_status tried = (call); \
        if (tried != ISITL_OK)             \
            return tried;                  \
    } while (0)

/* Each sets the message, and returns the failure. */
static inline isitl_status refuse(isitl_error *error, isitl_status status, const char *message)
{
    if (error)
        snprintf(error->message, sizeof error->message, "%s", message);
    return status;
}

static inline isitl_status no_memory(const isitl_figure *f)
{
    return refuse(f->error, ISITL_ERROR_MEMORY, "out of memory for the picture");
}

/* Zeroed memory that lasts as long as the figure, or NULL. */
void *scratch(isitl_figure *f, size_t count, size_t size);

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

/* The drawing becomes the figure's data when it ends. */
isitl_status begin_figure(isitl_figure *f, double width, double height);
isitl_status end_figure(isitl_figure *f);

/* Text whose middle line is at y, and which has the share `anchor` of its width left of x. */
__attribute__((format(printf, 6, 7))) void
draw_text(isitl_figure *f, double x, double y, double anchor, double size, const char *format, ...);

/* A number on a small white box, centred there. */
void draw_tag(isitl_figure *f, double x, double y, double value);

/* The first of 1, 2 or 5 times a power of ten that leaves at most this many steps in the range. */
double tick_step(const double range[2], double steps);

/* The box, its ticks and its words, of which any may be NULL. */
void draw_axes(isitl_figure *f, const panel *p, const char *title, const char *x_label,
               const char *y_label);

void draw_raster(isitl_figure *f, const panel *p, const raster *r, scale s);
/* Each value is an index into `colours`. */
void draw_classes(isitl_figure *f, const panel *p, const raster *r, const colour *colours,
                  int count);
void draw_contour(isitl_figure *f, const panel *p, const raster *r, double level, bool bold);

/* In the place of `p`, with a mark at each of the levels. */
void draw_colour_bar(isitl_figure *f, panel p, scale s, const char *label, const double *levels,
                     int count);

/* `points` are [count][2]. One with a NaN is left out. */
void draw_line(isitl_figure *f, const panel *p, const double *points, size_t count, colour c);
void draw_dots(isitl_figure *f, const panel *p, const double *points, size_t count, colour c);

/* Row `index` of a key to the right of the panel. */
void draw_key(isitl_figure *f, const panel *p, int index, colour c, const char *label);

/* ---- charts.c ---- */

/* `pairs` are [count][2], true and predicted, in micrometres. */
void draw_parity(isitl_figure *f, panel p, const char *title, const double *pairs, size_t count);

/* ---- colours.c ---- */

colour scale_colour(scale s, double value);
colour series_colour(int index);

#endif
