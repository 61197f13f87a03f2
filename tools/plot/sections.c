/* Top, side and cross sections through a pool. */
#include "plot/canvas.h"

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
    double cross_zoom;      /* the cross section's, which may be larger */
    double cut[3];          /* where the planes of the three views meet */
    size_t starts[VIEWS + 1];
    raster views[VIEWS];
    double (*points)[3];
    bool whole; /* whether a predicted pool has temperatures outside its levels */
} sections;

static double span(const sections *s, int axis)
{
    return s->zoom * (s->high[axis] - s->low[axis]);
}

/* Of a view, along its first or second axis. */
static double view_span(const sections *s, int view, int which)
{
    return span(s, view_axes[view][which]) * (view == CROSS ? s->cross_zoom / s->zoom : 1);
}

/* Fits the box, which is in metres and may be empty, into a figure. Each view has equal scales. The
 * cross section is what engineers look at first, so it may grow to the height of the other two. */
static isitl_status lay_out(isitl_figure *f, sections *s, double margin, double tallest,
                            bool large_cross)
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
    const double growth = fmin(380 / span(s, 1), (span(s, 1) + span(s, 2) + 70) / span(s, 2));
    s->cross_zoom = s->zoom * (large_cross ? growth : 1);
    for (int view = 0; view < VIEWS; view++) {
        s->views[view] = (raster){(int)(1.5 * view_span(s, view, 0)) + 2,
                                  (int)(1.5 * view_span(s, view, 1)) + 2};
        s->starts[view + 1] =
            s->starts[view] + (size_t)s->views[view].columns * s->views[view].rows;
    }
    return (s->points = scratch(f, s->starts[VIEWS], sizeof *s->points)) ? ISITL_OK : no_memory(f);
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
static isitl_status sample(isitl_figure *f, const sections *s, bool field, double *values)
{
    const int64_t count = (int64_t)s->starts[VIEWS];
    if (field) {
        TRY(isitl_field_temperature(f->field, s->levels, s->count, s->points[0], count, values,
                                    f->error));
        return ISITL_OK;
    }
    uint8_t *regions = scratch(f, count, 1);
    TRY(regions ? ISITL_OK : no_memory(f));
    TRY(isitl_pool_temperature(f->pool, s->points[0], count, values, regions, f->error));
    for (int64_t i = 0; i < count; i++)
        values[i] = regions[i] == ISITL_GAS ||
                            (!isitl_model_has_free_surface(f->model) && s->points[i][2] > 0)
                        ? NAN
                    : s->whole                   ? values[i]
                    : regions[i] == ISITL_COLDER ? s->levels[0] - 10
                    : regions[i] == ISITL_HOTTER ? s->levels[s->count - 1] + 10
                                                 : values[i];
    return ISITL_OK;
}

/* Samples once to find where the pool is deepest, and again with the cross section there. Where the
 * surface has sunk, the top section is a third of the way down. */
static isitl_status cut_and_sample(isitl_figure *f, sections *s, bool field, double **values)
{
    TRY((*values = scratch(f, s->starts[VIEWS], sizeof **values)) ? ISITL_OK : no_memory(f));
    place_points(s);
    TRY(sample(f, s, field, *values));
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
    return sample(f, s, field, *values);
}

static void draw_view(isitl_figure *f, const sections *s, int view, double left, double top,
                      double *values, scale colours, const char *name)
{
    const int *axes = view_axes[view], through = 3 - axes[0] - axes[1];
    const panel p = {left,
                     top,
                     view_span(s, view, 0),
                     view_span(s, view, 1),
                     {s->low[axes[0]], s->high[axes[0]]},
                     {s->low[axes[1]], s->high[axes[1]]}};
    const raster r = {s->views[view].columns, s->views[view].rows, values + s->starts[view]};
    draw_raster(f, &p, &r, colours);
    for (int32_t level = 0; !colours.diverging && level < s->count; level++)
        draw_contour(f, &p, &r, s->levels[level], level == s->melt);
    char title[96];
    snprintf(title, sizeof title, "%s%c = %.0f " MICROMETRES, name, "xyz"[through],
             round(s->cut[through]) + 0);
    draw_axes(f, &p, title, axis_labels[axes[0]], axis_labels[axes[1]]);
}

static void draw_legend(isitl_figure *f, const sections *s, double top, bool open_below)
{
    char levels[256] = "";
    for (int32_t i = 0; i < s->count; i++)
        snprintf(strchr(levels, 0), 20, "%s%.0f", i ? ", " : "", s->levels[i]);
    draw_text(f, LEFT, top, 0, 11, "Isotherms at %s K%s. %sWhite is gas%s.", levels,
              s->melt < 0 ? "" : ", the solidus in blue", open_below ? "Grey is colder. " : "",
              open_below || s->whole ? "" : ", or beyond the data");
}

static isitl_status plot_three(isitl_figure *f, sections *s, bool field, const char *title)
{
    double *values;
    const bool whole = field || s->whole;
    TRY(lay_out(f, s, whole ? 0.25 : 0.08, 260, true));
    TRY(cut_and_sample(f, s, field, &values));
    scale colours = {s->levels[0], fmax(s->levels[s->count - 1], s->levels[0] + 1),
                     .open_below = !whole};
    for (size_t i = 0; whole && i < s->starts[VIEWS]; i++) {
        colours.low = fmin(colours.low, values[i]);
        colours.high =
            fmin(fmax(colours.high, values[i]), fmax(2.5 * s->levels[0], s->levels[s->count - 1]));
    }
    const double lower = 62 + span(s, 1) + 70, bottom = lower + span(s, 2),
                 middle = LEFT + view_span(s, CROSS, 0) + GAP, right = middle + span(s, 0);
    TRY(begin_figure(f, fmax(right + BAR + 10, 780), bottom + 75));
    draw_text(f, LEFT, 20, 0, 15, "%s", title);
    draw_view(f, s, CROSS, LEFT, 62, values, colours, "across, ");
    draw_view(f, s, TOP, middle, 62, values, colours, "top, ");
    draw_view(f, s, SIDE, middle, lower, values, colours, "side, ");
    draw_colour_bar(f, (panel){right + 25, 62, 0, bottom - 62}, colours, "temperature (K)",
                    s->levels, s->count);
    draw_legend(f, s, bottom + 58, !whole);
    return end_figure(f);
}

/* The model's levels, and the box around the predicted pool's coldest. */
static isitl_status bound_pool(isitl_figure *f, sections *s)
{
    *s = (sections){.count = isitl_model_level_count(f->model),
                    .melt = isitl_model_melt_level(f->model)};
    for (int32_t level = 0; level < s->count; level++)
        s->levels[level] = isitl_model_level(f->model, level);
    double (*vertices)[3] = scratch(f, ISITL_MESH_VERTICES, sizeof *vertices);
    TRY(vertices ? ISITL_OK : no_memory(f));
    const bool reached = !isitl_pool_mesh(f->pool, 0, vertices[0], NULL, NULL);
    for (int i = 0; reached && i < 3 * ISITL_MESH_VERTICES; i++) {
        s->low[i % 3] = fmin(s->low[i % 3], vertices[i / 3][i % 3]);
        s->high[i % 3] = fmax(s->high[i % 3], vertices[i / 3][i % 3]);
    }
    return ISITL_OK;
}

static void name_settings(const isitl_figure *f, const double *inputs, int32_t count, char *words,
                          size_t size)
{
    for (int32_t i = 0; i < count; i++) {
        char value[64];
        show_setting(f->model, i, inputs[i], 4, value, sizeof value);
        snprintf(strchr(words, 0), size - strlen(words), "%s%s %s", i ? ", " : "",
                 isitl_model_setting_name(f->model, i), value);
    }
    if (isitl_pool_extrapolated(f->pool))
        snprintf(strchr(words, 0), size - strlen(words), " (extrapolated)");
}

isitl_status isitl_figure_pool(isitl_figure *f, const isitl_model *model, const double *inputs,
                               int32_t count, isitl_error *error)
{
    f->error = error;
    f->model = model;
    TRY(isitl_pool_create(model, &f->own_pool, error));
    TRY(isitl_pool_predict(f->own_pool, inputs, count, error));
    f->pool = f->own_pool;
    sections s;
    char title[300];
    const char *material = isitl_model_material(f->model);
    snprintf(title, sizeof title, "Predicted%s%s at ", *material ? " in " : "", material);
    name_settings(f, inputs, count, title, sizeof title);
    TRY(bound_pool(f, &s));
    s.whole = !isitl_pool_set_whole_field(f->own_pool, true, nullptr);
    return plot_three(f, &s, false, title);
}

isitl_status isitl_figure_field(isitl_figure *f, const isitl_field *field, const double *levels,
                                int32_t count, int32_t melt, const char *title, isitl_error *error)
{
    if (count < 1 || count > ISITL_MAX_LEVELS + 1 || melt >= count)
        return refuse(error, ISITL_ERROR_ARGUMENT, "a picture has too few levels, or too many");
    f->error = error;
    f->field = field;
    sections s = {.count = count, .melt = melt};
    memcpy(s.levels, levels, count * sizeof *levels);
    TRY(isitl_field_extent(f->field, levels[0], s.low, s.high, f->error));
    return plot_three(f, &s, true, title);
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

static isitl_status draw_parities(isitl_figure *f, int32_t level, double width)
{
    static const char *const names[3] = {"length", "width", "depth"};
    const size_t count = isitl_evaluation_count(f->evaluation);
    double (*pairs)[2] = scratch(f, count, sizeof *pairs), measured[3], predicted[3];
    TRY(pairs ? ISITL_OK : no_memory(f));
    for (int i = 0; i < 3; i++) {
        for (size_t run = 0; run < count; run++) {
            isitl_evaluation_sizes(f->evaluation, (int32_t)run, level, measured, predicted);
            pairs[run][0] = 1e6 * measured[i];
            pairs[run][1] = 1e6 * predicted[i];
        }
        draw_parity(f, (panel){LEFT + i * (width - 10) / 3, 62, 200, 200}, names[i], pairs[0],
                    count);
    }
    draw_text(f, LEFT, 20, 0, 15, "%zu snapshots at %g K", count,
              isitl_model_level(f->model, level));
    return ISITL_OK;
}

isitl_status isitl_figure_evaluation(isitl_figure *f, const isitl_model *model,
                                     const isitl_runs *runs, isitl_evaluation *evaluation,
                                     isitl_error *error)
{
    f->error = error;
    f->model = model;
    f->evaluation = evaluation;
    const int32_t level =
        isitl_model_melt_level(f->model) < 0 ? 0 : isitl_model_melt_level(f->model);
    const double largest = isitl_evaluation_summary(f->evaluation, ISITL_MAXIMUM, ISITL_MODEL,
                                                    ISITL_SIZE_ERROR, level);
    int32_t worst = isitl_evaluation_count(f->evaluation) - 1;
    while (worst && isitl_evaluation_score(f->evaluation, worst, ISITL_MODEL, ISITL_SIZE_ERROR,
                                           level) != largest)
        worst--;
    const double *inputs = isitl_evaluation_inputs(f->evaluation, worst);
    TRY(isitl_runs_field(runs, worst, &f->own_field, f->error));
    TRY(isitl_pool_create(f->model, &f->own_pool, f->error));
    f->field = f->own_field;
    f->pool = f->own_pool;
    TRY(isitl_pool_predict(f->own_pool, inputs, isitl_model_full_input_count(f->model), f->error));
    sections s;
    double *values[3];
    TRY(bound_pool(f, &s));
    double low[3], high[3];
    const bool closed = !isitl_field_extent(f->field, s.levels[0], low, high, NULL) ||
                        !isitl_field_extent(f->field, s.levels[level], low, high, NULL);
    for (int axis = 0; closed && axis < 3; axis++) {
        s.low[axis] = fmin(s.low[axis], low[axis]);
        s.high[axis] = fmax(s.high[axis], high[axis]);
    }
    TRY(lay_out(f, &s, 0.08, 220, false));
    TRY(cut_and_sample(f, &s, false, &values[1]));
    TRY((values[0] = scratch(f, 2 * s.starts[VIEWS], sizeof **values))
            ? sample(f, &s, true, values[0])
            : no_memory(f));
    const double limit =
        subtract(&s, values[0], values[1], values[2] = values[0] + s.starts[VIEWS]);
    const scale colours[2] = {
        {s.levels[0], fmax(s.levels[s.count - 1], s.levels[0] + 1), .open_below = true},
        {-limit, limit, true}};
    const double right = LEFT + span(&s, 0) + GAP, end = right + span(&s, 1),
                 pitch = span(&s, 2) + 70, width = fmax(end + BAR + 10, 860);
    TRY(begin_figure(f, width, 380 + 3 * pitch));
    TRY(draw_parities(f, level, width));
    char settings[300] = "";
    name_settings(f, inputs, isitl_model_full_input_count(f->model), settings, sizeof settings);
    draw_text(f, LEFT, 330, 0, 15, "The worst: %s, at %s", base_name(isitl_runs_file(runs, worst)),
              settings);
    for (int row = 0; row < 3; row++) {
        draw_view(f, &s, SIDE, LEFT, 372 + row * pitch, values[row], colours[row / 2],
                  (const char *[]){"true, ", "predicted, ", "error, "}[row]);
        draw_view(f, &s, CROSS, right, 372 + row * pitch, values[row], colours[row / 2], "");
    }
    draw_colour_bar(f, (panel){end + 25, 372, 0, pitch + span(&s, 2)}, colours[0],
                    "temperature (K)", s.levels, s.count);
    draw_colour_bar(f, (panel){end + 25, 372 + 2 * pitch, 0, span(&s, 2)}, colours[1], "error (K)",
                    NULL, 0);
    draw_legend(f, &s, 360 + 3 * pitch, true);
    return end_figure(f);
}
