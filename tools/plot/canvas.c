/* The only file that sees Cairo. */
#include "plot/canvas.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <cairo.h>
#include <stdarg.h>

static const double pixels_per_point = 1.5, small_text = 11;

outcome check_plot(app *a)
{
    const char *path = option_text(a, "plot");
    if (path && !ends_with(path, ".png") && !ends_with(path, ".svg") && !ends_with(path, ".pdf"))
        return MISUSE(a, "--plot takes FILE.png, FILE.svg or FILE.pdf");
    return check_output(a, "plot", ISITL_OUTPUT_PICTURE);
}

static cairo_status_t collect(void *stream, const unsigned char *data, unsigned size)
{
    return fwrite(data, 1, size, stream) == size ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_NO_MEMORY;
}

outcome begin_figure(app *a, double width, double height)
{
    const char *path = option_text(a, "plot");
    TRY(begin_text(a, path, ISITL_OUTPUT_PICTURE));
    cairo_surface_t *surface =
        ends_with(path, ".svg")
            ? cairo_svg_surface_create_for_stream(collect, a->stream, width, height)
        : ends_with(path, ".pdf")
            ? cairo_pdf_surface_create_for_stream(collect, a->stream, width, height)
            : cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)(pixels_per_point * width),
                                         (int)(pixels_per_point * height));
    cairo_t *pen = a->figure = cairo_create(surface);
    cairo_surface_destroy(surface);
    if (ends_with(path, ".png"))
        cairo_scale(pen, pixels_per_point, pixels_per_point);
    cairo_set_source_rgb(pen, 1, 1, 1);
    cairo_paint(pen);
    cairo_select_font_face(pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_set_font_options(pen, options);
    cairo_font_options_destroy(options);
    cairo_set_line_cap(pen, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(pen, CAIRO_LINE_JOIN_ROUND);
    return DONE;
}

outcome end_figure(app *a)
{
    const char *path = option_text(a, "plot");
    cairo_surface_t *surface = cairo_get_target(a->figure);
    cairo_status_t status = cairo_status(a->figure);
    if (!status && ends_with(path, ".png"))
        status = cairo_surface_write_to_png_stream(surface, collect, a->stream);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    discard_figure(a);
    return status ? FAIL(a, "cannot draw %s: %s", path, cairo_status_to_string(status))
                  : end_text(a);
}

void discard_figure(app *a)
{
    cairo_destroy(a->figure);
    a->figure = NULL;
}

void draw_text(app *a, double x, double y, double anchor, double size, const char *format, ...)
{
    cairo_t *pen = a->figure;
    char words[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    cairo_set_font_size(pen, size);
    /* With no font installed, Cairo has its own, which is ASCII. */
    const bool plain =
        cairo_scaled_font_get_type(cairo_get_scaled_font(pen)) == CAIRO_FONT_TYPE_USER;
    for (char *micro; plain && (micro = strstr(words, "\u00b5"));)
        *(char *)memmove(micro, micro + 1, strlen(micro)) = 'u';
    json_t *valid = text(words);
    cairo_text_extents_t extents;
    cairo_text_extents(pen, valid ? json_string_value(valid) : "", &extents);
    cairo_set_source_rgb(pen, 0.1, 0.1, 0.1);
    cairo_move_to(pen, x - anchor * extents.x_advance, y + 0.36 * size);
    cairo_show_text(pen, json_string_value(valid));
    cairo_new_path(pen);
    json_decref(valid);
}

static void draw_upright_text(app *a, double x, double y, const char *words)
{
    cairo_save(a->figure);
    cairo_translate(a->figure, x, y);
    cairo_rotate(a->figure, -M_PI / 2);
    draw_text(a, 0, 0, 0.5, small_text + 1, "%s", words);
    cairo_restore(a->figure);
}

static double across(const panel *p, double x)
{
    return p->left + p->width * (x - p->x[0]) / (p->x[1] - p->x[0]);
}

static double down(const panel *p, double y)
{
    return p->top + p->height * (p->y[1] - y) / (p->y[1] - p->y[0]);
}

static void stroke(cairo_t *pen, colour c, double width)
{
    cairo_set_source_rgb(pen, c.red, c.green, c.blue);
    cairo_set_line_width(pen, width);
    cairo_stroke(pen);
}

double tick_step(const double range[2], double steps)
{
    const double least = fabs(range[1] - range[0]) / fmax(steps, 2),
                 power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* Along the bottom, or up the side that is `outward`: -1 for the left and 1 for the right. */
static void draw_ticks(app *a, const panel *p, int outward)
{
    const double *range = outward ? p->y : p->x, low = fmin(range[0], range[1]),
                 high = fmax(range[0], range[1]);
    const bool powers = outward && p->logarithmic;
    const double step = fmax(tick_step(range, outward ? p->height / 26 : p->width / 48), powers);
    for (int i = 0; i < 100 && (ceil(low / step - 1e-9) + i) * step <= high + 1e-9 * step; i++) {
        const double value = (ceil(low / step - 1e-9) + i) * step + 0;
        const double x = outward ? p->left + (outward > 0) * p->width : across(p, value),
                     y = outward ? down(p, value) : p->top + p->height;
        cairo_move_to(a->figure, x, y);
        cairo_rel_line_to(a->figure, 4 * outward, 4 * !outward);
        stroke(a->figure, (colour){0.1, 0.1, 0.1}, 0.8);
        draw_text(a, x + 7 * outward, y + 13 * !outward, (1 - outward) / 2.0, small_text, "%g",
                  powers ? pow(10, value) : value);
    }
}

static void draw_box(app *a, const panel *p)
{
    cairo_rectangle(a->figure, p->left, p->top, p->width, p->height);
    stroke(a->figure, (colour){0.1, 0.1, 0.1}, 0.8);
}

void draw_axes(app *a, const panel *p, const char *title, const char *x_label, const char *y_label)
{
    draw_box(a, p);
    draw_ticks(a, p, 0);
    draw_ticks(a, p, -1);
    if (title)
        draw_text(a, p->left, p->top - 11, 0, small_text + 1, "%s", title);
    if (x_label)
        draw_text(a, p->left + p->width / 2, p->top + p->height + 30, 0.5, small_text + 1, "%s",
                  x_label);
    if (y_label)
        draw_upright_text(a, p->left - (p->logarithmic ? 58 : 46), p->top + p->height / 2, y_label);
}

static uint32_t pixel_of(colour c)
{
    return 0xffu << 24 | (uint32_t)lround(255 * c.red) << 16 |
           (uint32_t)lround(255 * c.green) << 8 | (uint32_t)lround(255 * c.blue);
}

/* `shades` has one for what is under the scale, and then 256 across it. */
static void paint(app *a, const panel *p, const raster *r, scale s, const uint32_t *shades)
{
    cairo_t *pen = a->figure;
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, r->columns, r->rows);
    unsigned char *data = cairo_image_surface_get_data(image);
    for (size_t row = 0; data && row < (size_t)r->rows; row++) {
        uint32_t *pixels = (void *)(data + row * cairo_image_surface_get_stride(image));
        for (int column = 0; column < r->columns; column++) {
            const double value = r->values[row * r->columns + column];
            pixels[column] =
                isnan(value)
                    ? 0xffffffff
                    : shades[value < s.low
                                 ? 0
                                 : 1 + lround(fmin(255 * (value - s.low) / (s.high - s.low), 255))];
        }
    }
    cairo_surface_mark_dirty(image);
    cairo_save(pen);
    cairo_translate(pen, p->left, p->top + p->height);
    cairo_scale(pen, p->width / r->columns, -p->height / r->rows);
    cairo_set_source_surface(pen, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(pen), CAIRO_FILTER_NEAREST);
    cairo_paint(pen);
    cairo_restore(pen);
    cairo_surface_destroy(image);
}

void draw_raster(app *a, const panel *p, const raster *r, scale s)
{
    uint32_t shades[257];
    for (int i = 0; i < 257; i++)
        shades[i] = pixel_of(scale_colour(s, s.low + (s.high - s.low) * (i - 1) / 255));
    paint(a, p, r, s, shades);
}

void draw_classes(app *a, const panel *p, const raster *r, const colour *colours, int count)
{
    uint32_t shades[257] = {0};
    for (int i = 0; i < count; i++)
        shades[1 + i] = pixel_of(colours[i]);
    paint(a, p, r, (scale){0, 255}, shades);
}

/* Marching squares: joins the crossings on the edges of each square of values in pairs. */
void draw_contour(app *a, const panel *p, const raster *r, double level, bool bold)
{
    static const int corners[5][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}};
    for (int row = 0; row + 1 < r->rows; row++)
        for (int column = 0; column + 1 < r->columns; column++) {
            const double *first = r->values + (size_t)row * r->columns + column;
            const double v[5] = {first[0], first[1], first[r->columns + 1], first[r->columns],
                                 first[0]};
            for (int edge = 0, found = 0; edge < 4 && !isnan(v[0] + v[1] + v[2] + v[3]); edge++) {
                if ((v[edge] < level) == (v[edge + 1] < level))
                    continue;
                const double share = (level - v[edge]) / (v[edge + 1] - v[edge]);
                const int *from = corners[edge], *to = corners[edge + 1];
                (found++ % 2 ? cairo_line_to : cairo_move_to)(
                    a->figure,
                    p->left + p->width / r->columns *
                                  (column + 0.5 + from[0] + share * (to[0] - from[0])),
                    p->top + p->height -
                        p->height / r->rows * (row + 0.5 + from[1] + share * (to[1] - from[1])));
            }
        }
    stroke(a->figure, bold ? (colour){0.2, 0.9, 1} : (colour){1, 1, 1}, bold ? 1.5 : 0.5);
}

void draw_colour_bar(app *a, panel p, scale s, const char *label, const double *levels, int count)
{
    double ramp[256];
    for (int i = 0; i < 256; i++)
        ramp[i] = s.low + (s.high - s.low) * i / 255;
    p = (panel){p.left, p.top, 14, p.height, {0, 1}, {s.low, s.high}};
    draw_raster(a, &p, &(raster){1, 256, ramp}, s);
    for (int i = 0; i < count; i++)
        if (levels[i] > s.low && levels[i] < s.high)
            draw_line(a, &p, (double[]){0, levels[i], 1, levels[i]}, 2, (colour){1, 1, 1});
    draw_box(a, &p);
    draw_ticks(a, &p, 1);
    draw_upright_text(a, p.left + 66, p.top + p.height / 2, label);
}

void draw_line(app *a, const panel *p, const double *points, size_t count, colour c)
{
    for (const double *end = points + 2 * count; points < end; points += 2)
        if (isfinite(points[0] + points[1]))
            cairo_line_to(a->figure, across(p, points[0]), down(p, points[1]));
        else
            cairo_new_sub_path(a->figure);
    stroke(a->figure, c, 1.2);
}

void draw_dots(app *a, const panel *p, const double *points, size_t count, colour c)
{
    cairo_set_source_rgba(a->figure, c.red, c.green, c.blue, 0.75);
    for (const double *end = points + 2 * count; points < end; points += 2)
        if (isfinite(points[0] + points[1])) {
            cairo_arc(a->figure, across(p, points[0]), down(p, points[1]), count > 200 ? 1.5 : 2.8,
                      0, 2 * M_PI);
            cairo_fill(a->figure);
        }
}

void draw_key(app *a, const panel *p, int index, colour c, const char *label)
{
    const double x = p->left + p->width + 14, y = p->top + 8 + 17 * index;
    cairo_move_to(a->figure, x, y);
    cairo_rel_line_to(a->figure, 16, 0);
    stroke(a->figure, c, 2.5);
    draw_text(a, x + 23, y, 0, small_text, "%s", label);
}
