/* Top, side and cross sections through a pool. */
#include "plot/plot.h"
#include "settings.h"

enum {
    TOP,
    SIDE,
    CROSS,
    VIEWS,
    LEFT = 70, /* margins and gaps, in points */
    GAP = 75,
    BAR = 105
};

static const int view_axes[VIEWS][2] = {{0, 1}, {0, 2}, {1, 2}};
static const char *const axis_labels[3] = {"x (" MICROMETRES ")", "y (" MICROMETRES ")",
                                           "z (" MICROMETRES ")"};

typedef struct {
    double levels[ISITL_MAX_LEVELS + 1];
    int32_t count, melt;
    double low[3], high[3]; /* of what is shown, in micrometres */
    double zoom;            /* points for each of those */
    double cut[3];          /* where the planes of the three views meet */
    size_t starts[VIEWS + 1];
    raster views[VIEWS];
    double (*points)[3];
} sections;

static double span(const sections *s, int axis)
{
    return s->zoom * (s->high[axis] - s->low[axis]);
}

/* Fits the box, which is in metres and may be empty, into a figure with equal scales. */
static outcome lay_out(app *a, sections *s, double margin, double tallest)
{
    const double room =
        fmax(margin * 1e6 * (s->high[1] - s->low[1]), s->high[0] > s->low[0] ? 1 : 50);
    s->cut[1] = 1e6 * (s->low[1] + s->high[1]) / 2;
    for (int axis = 0; axis < 3; axis++) {
        s->low[axis] = 1e6 * s->low[axis] - room;
        s->high[axis] =
            axis < 2 ? 1e6 * s->high[axis] + room : fmax(1e6 * s->high[2], 0) + room / 3;
    }
    s->zoom = 1;
    s->zoom = fmin(720 / (span(s, 0) + span(s, 1)), tallest / fmax(span(s, 1), span(s, 2)));
    for (int view = 0; view < VIEWS; view++) {
        s->views[view] = (raster){(int)(1.5 * span(s, view_axes[view][0])) + 2,
                                  (int)(1.5 * span(s, view_axes[view][1])) + 2};
        s->starts[view + 1] =
            s->starts[view] + (size_t)s->views[view].columns * s->views[view].rows;
    }
    return (s->points = own(a, s->starts[VIEWS], sizeof *s->points)) ? DONE : FAILED;
}

static void place_points(const sections *s)
{
    double (*point)[3] = s->points;
    for (int view = 0; view < VIEWS; view++)
        for (int row = 0; row < s->views[view].rows; row++)
            for (int column = 0; column < s->views[view].columns; column++, point++) {
                const double shares[2] = {(column + 0.5) / s->views[view].columns,
                                          (row + 0.5) / s->views[view].rows};
                for (int axis = 0; axis < 3; axis++)
                    (*point)[axis] = 1e-6 * s->cut[axis];
                for (int i = 0; i < 2; i++) {
                    const int axis = view_axes[view][i];
                    (*point)[axis] =
                        1e-6 * (s->low[axis] + shares[i] * (s->high[axis] - s->low[axis]));
                }
            }
}

/* Outside a model's levels, values are set just beyond the nearest level, so that its contour
 * closes. */
static outcome sample(app *a, const sections *s, bool field, double *values)
{
    const int64_t count = (int64_t)s->starts[VIEWS];
    if (field) {
        CALL(isitl_field_temperature(a->field, s->levels, s->count, s->points[0], count, values,
                                     &a->error));
        return DONE;
    }
    uint8_t *regions = own(a, count, 1);
    TRY(regions ? DONE : FAILED);
    CALL(isitl_pool_temperature(a->pool, s->points[0], count, values, regions, &a->error));
    for (int64_t i = 0; i < count; i++)
        values[i] = regions[i] == ISITL_GAS ||
                            (!isitl_model_has_free_surface(a->model) && s->points[i][2] > 0)
                        ? NAN
                    : regions[i] == ISITL_COLDER ? s->levels[0] - 10
                    : regions[i] == ISITL_HOTTER ? s->levels[s->count - 1] + 10
                                                 : values[i];
    return DONE;
}

/* Samples once to find where the pool is deepest, and again with the cross section there. Where the
 * surface has sunk, the top section is a third of the way down. */
static outcome cut_and_sample(app *a, sections *s, bool field, double **values)
{
    TRY((*values = own(a, s->starts[VIEWS], sizeof **values)) ? DONE : FAILED);
    place_points(s);
    TRY(sample(a, s, field, *values));
    const double level = s->levels[s->melt < 0 ? 0 : s->melt];
    size_t hottest = 0;
    for (size_t i = s->starts[SIDE];
         i < s->starts[CROSS] && (!hottest || s->points[i][2] == s->points[hottest][2]); i++)
        hottest = (*values)[i] >= (hottest ? (*values)[hottest] : level) ? i : hottest;
    s->cut[0] = hottest ? round(1e6 * s->points[hottest][0]) : 0;
    size_t metal = 0, gas = 0;
    for (size_t i = 0; i < s->starts[SIDE]; i++) {
        metal += (*values)[i] >= level;
        gas += isnan((*values)[i]);
    }
    if (hottest && gas > metal)
        s->cut[2] = round(1e6 * s->points[hottest][2] / 3);
    place_points(s);
    return sample(a, s, field, *values);
}

static void draw_view(app *a, const sections *s, int view, double left, double top, double *values,
                      scale colours, const char *name)
{
    const int *axes = view_axes[view], through = 3 - axes[0] - axes[1];
    const panel p = {left,
                     top,
                     span(s, axes[0]),
                     span(s, axes[1]),
                     {s->low[axes[0]], s->high[axes[0]]},
                     {s->low[axes[1]], s->high[axes[1]]}};
    const raster r = {s->views[view].columns, s->views[view].rows, values + s->starts[view]};
    draw_raster(a, &p, &r, colours);
    for (int32_t level = 0; !colours.diverging && level < s->count; level++)
        draw_contour(a, &p, &r, s->levels[level], level == s->melt);
    char title[96];
    snprintf(title, sizeof title, "%s%c = %.0f " MICROMETRES, name, "xyz"[through],
             round(s->cut[through]) + 0);
    draw_axes(a, &p, title, axis_labels[axes[0]], axis_labels[axes[1]]);
}

static void draw_legend(app *a, const sections *s, double top, bool open_below)
{
    char levels[256] = "";
    for (int32_t i = 0; i < s->count; i++)
        snprintf(strchr(levels, 0), 20, "%s%.0f", i ? ", " : "", s->levels[i]);
    draw_text(a, LEFT, top, 0, 11, "Isotherms at %s K%s. %sWhite is gas%s.", levels,
              s->melt < 0 ? "" : ", the solidus in blue", open_below ? "Grey is colder. " : "",
              open_below ? "" : ", or beyond the data");
}

static outcome plot_three(app *a, sections *s, bool field, const char *title)
{
    double *values;
    TRY(lay_out(a, s, field ? 0.25 : 0.08, 260));
    TRY(cut_and_sample(a, s, field, &values));
    scale colours = {s->levels[0], fmax(s->levels[s->count - 1], s->levels[0] + 1),
                     .open_below = !field};
    for (size_t i = 0; field && i < s->starts[VIEWS]; i++) {
        colours.low = fmin(colours.low, values[i]);
        colours.high =
            fmin(fmax(colours.high, values[i]), fmax(2.5 * s->levels[0], s->levels[s->count - 1]));
    }
    const double lower = 62 + span(s, 1) + 70, bottom = lower + span(s, 2),
                 right = LEFT + span(s, 0) + GAP;
    TRY(begin_figure(a, fmax(right + span(s, 1) + BAR + 10, 780), bottom + 75));
    draw_text(a, LEFT, 20, 0, 15, "%s", title);
    draw_view(a, s, TOP, LEFT, 62, values, colours, "top, ");
    draw_view(a, s, SIDE, LEFT, lower, values, colours, "side, ");
    draw_view(a, s, CROSS, right, lower, values, colours, "across, ");
    draw_colour_bar(a, (panel){right + span(s, 1) + 25, 62, 0, bottom - 62}, colours,
                    "temperature (K)", s->levels, s->count);
    draw_legend(a, s, bottom + 58, !field);
    return end_figure(a);
}

/* The model's levels, and the box around the predicted pool's coldest. */
static outcome bound_pool(app *a, sections *s)
{
    *s = (sections){.count = isitl_model_level_count(a->model),
                    .melt = isitl_model_melt_level(a->model)};
    for (int32_t level = 0; level < s->count; level++)
        s->levels[level] = isitl_model_level(a->model, level);
    double (*vertices)[3] = own(a, ISITL_MESH_VERTICES, sizeof *vertices);
    TRY(vertices ? DONE : FAILED);
    const bool reached = !isitl_pool_mesh(a->pool, 0, vertices[0], NULL, NULL);
    for (int i = 0; reached && i < 3 * ISITL_MESH_VERTICES; i++) {
        s->low[i % 3] = fmin(s->low[i % 3], vertices[i / 3][i % 3]);
        s->high[i % 3] = fmax(s->high[i % 3], vertices[i / 3][i % 3]);
    }
    return DONE;
}

static void name_settings(const app *a, const double *inputs, char *words, size_t size)
{
    for (int32_t i = 0; i < isitl_model_input_count(a->model); i++) {
        char value[64];
        show_setting(a->model, i, inputs[i], 4, value, sizeof value);
        snprintf(strchr(words, 0), size - strlen(words), "%s%s %s", i ? ", " : "",
                 isitl_model_setting_name(a->model, i), value);
    }
    if (isitl_pool_extrapolated(a->pool))
        snprintf(strchr(words, 0), size - strlen(words), " (extrapolated)");
}

outcome plot_pool(app *a, const double *inputs)
{
    if (!option_text(a, "plot"))
        return DONE;
    sections s;
    char title[300];
    const char *material = isitl_model_material(a->model);
    snprintf(title, sizeof title, "Predicted%s%s at ", *material ? " in " : "", material);
    name_settings(a, inputs, title, sizeof title);
    TRY(bound_pool(a, &s));
    return plot_three(a, &s, false, title);
}

outcome plot_field(app *a, const double *levels, int32_t count, int32_t melt)
{
    if (!option_text(a, "plot"))
        return DONE;
    sections s = {.count = count, .melt = melt};
    memcpy(s.levels, levels, count * sizeof *levels);
    CALL(isitl_field_extent(a->field, levels[0], s.low, s.high, &a->error));
    return plot_three(a, &s, true, base_name(a->operands[0]));
}

/* Compares them as the scores do, clamped to the model's levels. Returns the largest difference. */
static double subtract(const sections *s, const double *truth, const double *guess, double *errors)
{
    double largest = 0.1;
    for (size_t i = s->starts[SIDE]; i < s->starts[VIEWS]; i++) {
        const double low = s->levels[0], high = s->levels[s->count - 1];
        errors[i] = isnan(truth[i] + guess[i])
                        ? NAN
                        : fmin(fmax(guess[i], low), high) - fmin(fmax(truth[i], low), high);
        largest = fmax(largest, fabs(errors[i]));
    }
    return largest;
}

static outcome draw_parities(app *a, int32_t level, double width)
{
    static const char *const names[3] = {"length", "width", "depth"};
    const size_t count = isitl_evaluation_count(a->evaluation);
    double (*pairs)[2] = own(a, count, sizeof *pairs), measured[3], predicted[3];
    TRY(pairs ? DONE : FAILED);
    for (int i = 0; i < 3; i++) {
        for (size_t run = 0; run < count; run++) {
            isitl_evaluation_sizes(a->evaluation, (int32_t)run, level, measured, predicted);
            pairs[run][0] = 1e6 * measured[i];
            pairs[run][1] = 1e6 * predicted[i];
        }
        draw_parity(a, (panel){LEFT + i * (width - 10) / 3, 62, 200, 200}, names[i], pairs[0],
                    count);
    }
    draw_text(a, LEFT, 20, 0, 15, "%zu snapshots at %g K", count,
              isitl_model_level(a->model, level));
    return DONE;
}

outcome plot_evaluation(app *a)
{
    if (!option_text(a, "plot"))
        return DONE;
    const int32_t level =
        isitl_model_melt_level(a->model) < 0 ? 0 : isitl_model_melt_level(a->model);
    const double largest = isitl_evaluation_summary(a->evaluation, ISITL_MAXIMUM, ISITL_MODEL,
                                                    ISITL_SIZE_ERROR, level);
    int32_t worst = isitl_evaluation_count(a->evaluation) - 1;
    while (worst && isitl_evaluation_score(a->evaluation, worst, ISITL_MODEL, ISITL_SIZE_ERROR,
                                           level) != largest)
        worst--;
    const double *inputs = isitl_evaluation_inputs(a->evaluation, worst);
    CALL(isitl_runs_field(a->runs, worst, &a->field, &a->error));
    CALL(isitl_pool_create(a->model, &a->pool, &a->error));
    CALL(isitl_pool_predict(a->pool, inputs, isitl_model_input_count(a->model), &a->error));
    sections s;
    double *values[3];
    TRY(bound_pool(a, &s));
    double low[3], high[3];
    const bool closed = !isitl_field_extent(a->field, s.levels[0], low, high, NULL) ||
                        !isitl_field_extent(a->field, s.levels[level], low, high, NULL);
    for (int axis = 0; closed && axis < 3; axis++) {
        s.low[axis] = fmin(s.low[axis], low[axis]);
        s.high[axis] = fmax(s.high[axis], high[axis]);
    }
    TRY(lay_out(a, &s, 0.08, 220));
    TRY(cut_and_sample(a, &s, false, &values[1]));
    TRY((values[0] = own(a, 2 * s.starts[VIEWS], sizeof **values)) ? sample(a, &s, true, values[0])
                                                                   : FAILED);
    const double limit =
        subtract(&s, values[0], values[1], values[2] = values[0] + s.starts[VIEWS]);
    const scale colours[2] = {
        {s.levels[0], fmax(s.levels[s.count - 1], s.levels[0] + 1), .open_below = true},
        {-limit, limit, true}};
    const double right = LEFT + span(&s, 0) + GAP, end = right + span(&s, 1),
                 pitch = span(&s, 2) + 70, width = fmax(end + BAR + 10, 860);
    TRY(begin_figure(a, width, 380 + 3 * pitch));
    TRY(draw_parities(a, level, width));
    char settings[300] = "";
    name_settings(a, inputs, settings, sizeof settings);
    draw_text(a, LEFT, 330, 0, 15, "The worst: %s, at %s",
              base_name(isitl_runs_file(a->runs, worst)), settings);
    for (int row = 0; row < 3; row++) {
        draw_view(a, &s, SIDE, LEFT, 372 + row * pitch, values[row], colours[row / 2],
                  (const char *[]){"true, ", "predicted, ", "error, "}[row]);
        draw_view(a, &s, CROSS, right, 372 + row * pitch, values[row], colours[row / 2], "");
    }
    draw_colour_bar(a, (panel){end + 25, 372, 0, pitch + span(&s, 2)}, colours[0],
                    "temperature (K)", s.levels, s.count);
    draw_colour_bar(a, (panel){end + 25, 372 + 2 * pitch, 0, span(&s, 2)}, colours[1], "error (K)",
                    NULL, 0);
    draw_legend(a, &s, 360 + 3 * pitch, true);
    return end_figure(a);
}
