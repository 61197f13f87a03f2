/* The only file that sees Cairo. */
#include "plot/canvas.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <cairo.h>
#include <stdarg.h>

static const double pixels_per_point = 1.5, small_text = 11;

isitl_status isitl_figure_create(const char *format, isitl_figure **figure, isitl_error *error)
{
    static const char *const names[] = {[PNG] = "png", [SVG] = "svg", [PDF] = "pdf"};
    for (picture_format known = PNG; known <= PDF; known++)
        if (!strcmp(format, names[known])) {
            *figure = calloc(1, sizeof **figure);
            if (!*figure)
                return no_memory(&(isitl_figure){.error = error});
            (*figure)->format = known;
            return ISITL_OK;
        }
    return refuse(error, ISITL_ERROR_ARGUMENT, "a picture's format is png, svg or pdf");
}

void isitl_figure_destroy(isitl_figure *figure)
{
    if (!figure)
        return;
    cairo_destroy(figure->pen);
    if (figure->stream)
        fclose(figure->stream);
    free(figure->data);
    for (int i = 0; i < figure->scratch_count; i++)
        free(figure->scratch[i]);
    json_decref(figure->curves);
    isitl_field_destroy(figure->own_field);
    isitl_pool_destroy(figure->own_pool);
    free(figure);
}

const void *isitl_figure_data(const isitl_figure *figure, size_t *size)
{
    *size = figure->size;
    return figure->data;
}

void *scratch(isitl_figure *f, size_t count, size_t size)
{
    return f->scratch_count < MAX_SCRATCH ? f->scratch[f->scratch_count++] = calloc(count + 1, size)
                                          : nullptr;
}

static cairo_status_t collect(void *stream, const unsigned char *data, unsigned size)
{
    return fwrite(data, 1, size, stream) == size ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_NO_MEMORY;
}

isitl_status begin_figure(isitl_figure *f, double width, double height)
{
    if (f->stream)
        return refuse(f->error, ISITL_ERROR_ARGUMENT, "a figure takes only one picture");
    f->stream = open_memstream(&f->data, &f->size);
    if (!f->stream)
        return no_memory(f);
    cairo_surface_t *surface =
        f->format == SVG ? cairo_svg_surface_create_for_stream(collect, f->stream, width, height)
        : f->format == PDF
            ? cairo_pdf_surface_create_for_stream(collect, f->stream, width, height)
            : cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)(pixels_per_point * width),
                                         (int)(pixels_per_point * height));
    cairo_t *pen = f->pen = cairo_create(surface);
    cairo_surface_destroy(surface);
    if (f->format == PNG)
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
    return ISITL_OK;
}

isitl_status end_figure(isitl_figure *f)
{
    cairo_surface_t *surface = cairo_get_target(f->pen);
    cairo_status_t status = cairo_status(f->pen);
    if (!status && f->format == PNG)
        status = cairo_surface_write_to_png_stream(surface, collect, f->stream);
    cairo_surface_finish(surface);
    status = status ? status : cairo_surface_status(surface);
    if (!status)
        return fflush(f->stream) ? no_memory(f) : ISITL_OK;
    char message[128];
    snprintf(message, sizeof message, "cannot draw the picture: %s",
             cairo_status_to_string(status));
    return refuse(f->error,
                  status == CAIRO_STATUS_NO_MEMORY ? ISITL_ERROR_MEMORY : ISITL_ERROR_DATA,
                  message);
}

/* Cairo takes only UTF-8, so in any other text each byte beyond ASCII becomes a question mark. */
static void make_valid(char *words)
{
    json_t *valid = json_string(words);
    for (char *letter = words; !valid && *letter; letter++)
        *letter = (char)(*letter & 0x80 ? '?' : *letter);
    json_decref(valid);
}

void draw_text(isitl_figure *f, double x, double y, double anchor, double size, const char *format,
               ...)
{
    cairo_t *pen = f->pen;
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
    make_valid(words);
    cairo_text_extents_t extents;
    cairo_text_extents(pen, words, &extents);
    cairo_set_source_rgb(pen, 0.1, 0.1, 0.1);
    cairo_move_to(pen, x - anchor * extents.x_advance, y + 0.36 * size);
    cairo_show_text(pen, words);
    cairo_new_path(pen);
}

static void draw_upright_text(isitl_figure *f, double x, double y, const char *words)
{
    cairo_save(f->pen);
    cairo_translate(f->pen, x, y);
    cairo_rotate(f->pen, -M_PI / 2);
    draw_text(f, 0, 0, 0.5, small_text + 1, "%s", words);
    cairo_restore(f->pen);
}

void draw_tag(isitl_figure *f, double x, double y, double value)
{
    const double width = 4 + 5.2 * snprintf(nullptr, 0, "%g", value);
    cairo_set_source_rgba(f->pen, 1, 1, 1, 0.85);
    cairo_rectangle(f->pen, x - width / 2, y - 5, width, 10);
    cairo_fill(f->pen);
    draw_text(f, x, y, 0.5, 8, "%g", value);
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
static void draw_ticks(isitl_figure *f, const panel *p, int outward)
{
    const double *range = outward ? p->y : p->x, low = fmin(range[0], range[1]),
                 high = fmax(range[0], range[1]);
    const bool powers = outward && p->logarithmic;
    const double step = fmax(tick_step(range, outward ? p->height / 26 : p->width / 48), powers);
    for (int i = 0; i < 100 && (ceil(low / step - 1e-9) + i) * step <= high + 1e-9 * step; i++) {
        const double value = (ceil(low / step - 1e-9) + i) * step + 0;
        const double x = outward ? p->left + (outward > 0) * p->width : across(p, value),
                     y = outward ? down(p, value) : p->top + p->height;
        cairo_move_to(f->pen, x, y);
        cairo_rel_line_to(f->pen, 4 * outward, 4 * !outward);
        stroke(f->pen, (colour){0.1, 0.1, 0.1}, 0.8);
        draw_text(f, x + 7 * outward, y + 13 * !outward, (1 - outward) / 2.0, small_text, "%g",
                  powers ? pow(10, value) : value);
    }
}

static void draw_box(isitl_figure *f, const panel *p)
{
    cairo_rectangle(f->pen, p->left, p->top, p->width, p->height);
    stroke(f->pen, (colour){0.1, 0.1, 0.1}, 0.8);
}

void draw_axes(isitl_figure *f, const panel *p, const char *title, const char *x_label,
               const char *y_label)
{
    draw_box(f, p);
    draw_ticks(f, p, 0);
    draw_ticks(f, p, -1);
    if (title)
        draw_text(f, p->left, p->top - 11, 0, small_text + 1, "%s", title);
    if (x_label)
        draw_text(f, p->left + p->width / 2, p->top + p->height + 30, 0.5, small_text + 1, "%s",
                  x_label);
    if (y_label)
        draw_upright_text(f, p->left - (p->logarithmic ? 58 : 46), p->top + p->height / 2, y_label);
}

static uint32_t pixel_of(colour c)
{
    return 0xffu << 24 | (uint32_t)lround(255 * c.red) << 16 |
           (uint32_t)lround(255 * c.green) << 8 | (uint32_t)lround(255 * c.blue);
}

/* `shades` has one for what is under the scale, and then 256 across it. */
static void paint(isitl_figure *f, const panel *p, const raster *r, scale s, const uint32_t *shades)
{
    cairo_t *pen = f->pen;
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

void draw_raster(isitl_figure *f, const panel *p, const raster *r, scale s)
{
    uint32_t shades[257];
    for (int i = 0; i < 257; i++)
        shades[i] = pixel_of(scale_colour(s, s.low + (s.high - s.low) * (i - 1) / 255));
    paint(f, p, r, s, shades);
}

void draw_classes(isitl_figure *f, const panel *p, const raster *r, const colour *colours,
                  int count)
{
    uint32_t shades[257] = {0};
    for (int i = 0; i < count; i++)
        shades[1 + i] = pixel_of(colours[i]);
    paint(f, p, r, (scale){0, 255}, shades);
}

/* Marching squares: joins the crossings on the edges of each square of values in pairs. */
void draw_contour(isitl_figure *f, const panel *p, const raster *r, double level, bool bold)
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
                    f->pen,
                    p->left + p->width / r->columns *
                                  (column + 0.5 + from[0] + share * (to[0] - from[0])),
                    p->top + p->height -
                        p->height / r->rows * (row + 0.5 + from[1] + share * (to[1] - from[1])));
            }
        }
    stroke(f->pen, bold ? (colour){0.2, 0.9, 1} : (colour){1, 1, 1}, bold ? 1.5 : 0.5);
}

void draw_colour_bar(isitl_figure *f, panel p, scale s, const char *label, const double *levels,
                     int count)
{
    double ramp[256];
    for (int i = 0; i < 256; i++)
        ramp[i] = s.low + (s.high - s.low) * i / 255;
    p = (panel){p.left, p.top, 14, p.height, {0, 1}, {s.low, s.high}};
    draw_raster(f, &p, &(raster){1, 256, ramp}, s);
    for (int i = 0; i < count; i++)
        if (levels[i] > s.low && levels[i] < s.high)
            draw_line(f, &p, (double[]){0, levels[i], 1, levels[i]}, 2, (colour){1, 1, 1});
    draw_box(f, &p);
    draw_ticks(f, &p, 1);
    draw_upright_text(f, p.left + 66, p.top + p.height / 2, label);
}

void draw_line(isitl_figure *f, const panel *p, const double *points, size_t count, colour c)
{
    for (const double *end = points + 2 * count; points < end; points += 2)
        if (isfinite(points[0] + points[1]))
            cairo_line_to(f->pen, across(p, points[0]), down(p, points[1]));
        else
            cairo_new_sub_path(f->pen);
    stroke(f->pen, c, 1.2);
}

void draw_dots(isitl_figure *f, const panel *p, const double *points, size_t count, colour c)
{
    cairo_set_source_rgba(f->pen, c.red, c.green, c.blue, 0.75);
    for (const double *end = points + 2 * count; points < end; points += 2)
        if (isfinite(points[0] + points[1])) {
            cairo_arc(f->pen, across(p, points[0]), down(p, points[1]), count > 200 ? 1.5 : 2.8, 0,
                      2 * M_PI);
            cairo_fill(f->pen);
        }
}

void draw_key(isitl_figure *f, const panel *p, int index, colour c, const char *label)
{
    const double x = p->left + p->width + 14, y = p->top + 8 + 17 * index;
    cairo_move_to(f->pen, x, y);
    cairo_rel_line_to(f->pen, 16, 0);
    stroke(f->pen, c, 2.5);
    draw_text(f, x + 23, y, 0, small_text, "%s", label);
}
