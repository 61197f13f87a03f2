/* Parity plots and training curves. */
#include "plot/canvas.h"

enum {
    MOST_CURVES = 20, /* the last ones, in a search of many trials */
    CURVE_POINTS = 200
};

void draw_parity(isitl_figure *f, panel p, const char *title, const double *pairs, size_t count)
{
    double low = INFINITY, high = 0, error = 0, known = 0;
    for (const double *pair = pairs; pair < pairs + 2 * count; pair += 2)
        if (!isnan(pair[0] + pair[1])) {
            low = fmin(low, fmin(pair[0], pair[1]));
            high = fmax(high, fmax(pair[0], pair[1]));
            error += fabs(pair[1] - pair[0]);
            known++;
        }
    const double margin = fmax(0.05 * (high - fmin(low, high)), 0.5);
    p.x[0] = p.y[0] = fmin(low, high) - margin;
    p.x[1] = p.y[1] = high + margin;
    draw_line(f, &p, (double[]){p.x[0], p.y[0], p.x[1], p.y[1]}, 2, (colour){0.7, 0.7, 0.7});
    draw_dots(f, &p, pairs, count, series_colour(0));
    draw_axes(f, &p, title, "true (" MICROMETRES ")", "predicted (" MICROMETRES ")");
    if (known)
        draw_text(f, p.left + 8, p.top + 13, 0, 11, "mean error %.*f " MICROMETRES,
                  error < known ? 3 : 1, error / known);
}

/* A row for before the calibration, and one for after. */
isitl_status isitl_figure_calibration(isitl_figure *f, const double *comparison, int32_t count,
                                      isitl_error *error)
{
    f->error = error;
    const size_t stride = 3 * (size_t)ISITL_TRACK_SIZES;
    int shown[ISITL_TRACK_SIZES], columns = 0;
    for (int size = 0; size < ISITL_TRACK_SIZES; size++) {
        bool measured = false;
        for (int32_t track = 0; track < count; track++)
            measured |= comparison[track * stride + 3 * (size_t)size] > 0;
        shown[columns] = size;
        columns += measured;
    }
    double (*pairs)[2] = scratch(f, count, sizeof *pairs);
    TRY(pairs ? begin_figure(f, 20 + 310 * columns, 650) : no_memory(f));
    for (int column = 0; column < columns; column++)
        for (int row = 0; row < 2; row++) {
            const double *sizes = comparison + 3 * (size_t)shown[column];
            for (int32_t track = 0; track < count; track++) {
                pairs[track][0] = 1e6 * sizes[track * stride];
                pairs[track][1] = 1e6 * sizes[track * stride + 1 + row];
            }
            char title[64];
            snprintf(title, sizeof title, "%s %s", size_names[shown[column]],
                     row ? "after, each track left out" : "before");
            draw_parity(f, (panel){70 + 310 * column, 60 + 305 * row, 235, 235}, title, pairs[0],
                        count);
        }
    draw_text(f, 70, 20, 0, 15, "Calibration");
    return end_figure(f);
}

void isitl_figure_record(void *user, const char *stage, int32_t step, double loss)
{
    isitl_figure *f = user;
    json_t *curves = f->curves = f->curves ? f->curves : json_array();
    if (step == 0 && json_array_size(curves) == MOST_CURVES)
        json_array_remove(curves, 0);
    if (step == 0)
        json_array_append_new(curves, json_pack("[s]", stage));
    json_array_append_new(json_array_get(curves, json_array_size(curves) - 1), json_real(loss));
}

/* Steps, and the logarithm of the mean loss around each. Returns their number. */
static size_t smooth(const json_t *curve, double points[CURVE_POINTS][2])
{
    const size_t steps = json_array_size(curve) - 1,
                 count = steps < CURVE_POINTS ? steps : CURVE_POINTS;
    for (size_t i = 0; i < count; i++) {
        const size_t first = i * steps / count, end = (i + 1) * steps / count;
        double sum = 0;
        for (size_t step = first; step < end; step++)
            sum += json_real_value(json_array_get(curve, step + 1));
        points[i][0] = (double)(first + end) / 2;
        points[i][1] = sum > 0 ? log10(sum / (double)(end - first)) : NAN;
    }
    return count;
}

isitl_status isitl_figure_training(isitl_figure *f, isitl_error *error)
{
    f->error = error;
    double points[CURVE_POINTS][2];
    panel p = {85, 45, 520, 350, {0, 1}, {INFINITY, -INFINITY}, true};
    for (size_t curve = 0; curve < json_array_size(f->curves); curve++)
        for (size_t i = smooth(json_array_get(f->curves, curve), points); i-- > 0;) {
            p.x[1] = fmax(p.x[1], 1.01 * points[i][0]);
            p.y[0] = fmin(p.y[0], floor(points[i][1]));
            p.y[1] = fmax(p.y[1], floor(points[i][1]) + 1);
        }
    if (!(p.y[0] < p.y[1]))
        p.y[0] = (p.y[1] = 0) - 1;
    TRY(begin_figure(f, 810, 445));
    for (int i = 0; i < (int)json_array_size(f->curves); i++) {
        const json_t *curve = json_array_get(f->curves, i);
        draw_line(f, &p, points[0], smooth(curve, points), series_colour(i));
        draw_key(f, &p, i, series_colour(i), json_string_value(json_array_get(curve, 0)));
    }
    draw_axes(f, &p, NULL, "step", "loss on the training batches");
    draw_text(f, p.left, 20, 0, 15, "Training");
    return end_figure(f);
}
