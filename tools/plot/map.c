/* A process map: speed along, and power up. */
#include "plot/canvas.h"

enum {
    WIDTH = 300, /* of a panel, in points */
    HEIGHT = 250,
    ACROSS = WIDTH + 165,
    DOWN = HEIGHT + 78
};

typedef struct {
    int counts[2]; /* of powers and speeds */
    size_t size;
    const double *inputs, (*results)[ISITL_PLAN_RESULTS];
    const char *name;
} process_map;

typedef struct {
    const process_map *map;
    panel place;
    raster values;
} sheet;

/* One of the results times a factor. */
static void take(sheet *s, int result, double factor)
{
    const int powers = s->map->counts[0], speeds = s->map->counts[1];
    for (size_t power = 0; power < (size_t)powers; power++)
        for (size_t speed = 0; speed < (size_t)speeds; speed++)
            s->values.values[power * speeds + speed] =
                factor * s->map->results[speed * powers + power][result];
}

static panel cell_at(const sheet *s, int index)
{
    panel p = s->place;
    const int row = index / 2;
    p.left += index % 2 * ACROSS;
    p.top += row * DOWN;
    return p;
}

static const colour good_outcome = {0.55, 1, 0.45}, bad_outcome = {0, 0, 0};

static bool is_near(double value, double wanted)
{
    return fabs(value - wanted) <= 0.15 * wanted;
}

/* Those of the model's outcomes whose other settings are within 15% of the map's. */
static void draw_outcomes(isitl_figure *f, const process_map *m, const panel *p)
{
    const int32_t power = isitl_model_find_setting(f->model, "power"),
                  speed = isitl_model_find_setting(f->model, "speed");
    for (int32_t index = 0; index < isitl_model_outcome_count(f->model); index++) {
        double inputs[ISITL_MAX_INPUTS], part[2];
        isitl_outcome outcome;
        if (isitl_model_outcome(f->model, index, inputs, part, &outcome, nullptr))
            continue;
        const double place[] = {1e3 * inputs[speed], inputs[power]};
        bool shown = is_near(part[0], isitl_planner_get(f->planner, ISITL_HATCH)) &&
                     place[0] >= p->x[0] && place[0] <= p->x[1] && place[1] >= p->y[0] &&
                     place[1] <= p->y[1];
        for (int32_t i = 0; i < isitl_model_input_count(f->model); i++)
            shown &= i == power || i == speed || is_near(inputs[i], m->inputs[i]);
        const bool good = outcome == ISITL_OUTCOME_DENSE || outcome == ISITL_OUTCOME_NOT_BALLED;
        draw_dots(f, p, place, shown, good ? good_outcome : bad_outcome);
    }
}

/* Writes a contour's level where it crosses a line from the top left corner to the bottom right. */
static void label_contour(isitl_figure *f, const panel *p, const raster *r, double level,
                          double *last)
{
    double before = NAN;
    for (int step = 8; step <= 92; step++) {
        const double share = step / 100.0;
        const double value =
            r->values[(size_t)((1 - share) * r->rows) * r->columns + (size_t)(share * r->columns)];
        if ((value - level) * (before - level) < 0 && !(fabs(share - *last) < 0.05)) {
            draw_tag(f, p->left + share * p->width, p->top + share * p->height, level);
            *last = share;
            return;
        }
        before = value;
    }
}

/* The safe window is outlined in every panel. */
static void finish(isitl_figure *f, sheet *s, const panel *p, const char *title)
{
    const size_t powers = s->map->counts[0], speeds = s->map->counts[1];
    for (size_t place = 0; place < s->map->size; place++) {
        const double *risks = s->map->results[place] + ISITL_PLAN_RISKS;
        s->values.values[place % powers * speeds + place / powers] =
            isnan(risks[0]) ? 1 : fmax(risks[0], fmax(risks[1], risks[2]));
    }
    draw_contour(f, p, &s->values, isitl_planner_get(f->planner, ISITL_RISK), true);
    draw_outcomes(f, s->map, p);
    draw_axes(f, p, title, "speed (mm/s)", "power (W)");
}

static void draw_regimes(isitl_figure *f, sheet *s)
{
    static const char *const labels[] = {"lack of fusion", "keyhole pores", "balling", "marginal",
                                         "safe"};
    static const colour colours[] = {{0.27, 0.45, 0.71},
                                     {0.80, 0.33, 0.20},
                                     {0.93, 0.72, 0.27},
                                     {0.85, 0.85, 0.85},
                                     {0.1, 0.42, 0.3}};
    const panel p = cell_at(s, 0);
    take(s, ISITL_PLAN_REGIME, 1);
    draw_classes(f, &p, &s->values, colours, ISITL_SAFE + 1);
    for (int regime = 0; regime <= ISITL_SAFE; regime++)
        draw_key(f, &p, ISITL_SAFE - regime, colours[regime], labels[regime]);
    if (isitl_model_outcome_count(f->model)) {
        draw_key(f, &p, ISITL_SAFE + 2, good_outcome, "came out well");
        draw_key(f, &p, ISITL_SAFE + 3, bad_outcome, "had a defect");
    }
    finish(f, s, &p, "the likeliest defect");
}

static void draw_values(isitl_figure *f, sheet *s, int index, const char *title, const char *label)
{
    const panel p = cell_at(s, index);
    scale colours = {INFINITY, 0};
    double sum = 0;
    for (size_t i = 0; i < s->map->size; i++) {
        sum += fmax(s->values.values[i], 0);
        colours.low = fmin(colours.low, s->values.values[i]);
        colours.high = fmax(colours.high, s->values.values[i]);
    }
    /* The scale is capped, or a corner of deep keyholes would leave all the rest one colour. */
    const double cap = 3 * sum / (double)s->map->size;
    char words[64];
    snprintf(words, sizeof words, colours.high > cap ? "%s; the top colour is that or more" : "%s",
             label);
    colours.low = fmin(colours.low, cap);
    colours.high = fmax(fmin(colours.high, cap), 1.01 * colours.low + 1e-3);
    draw_raster(f, &p, &s->values, colours);
    const double step = tick_step((double[]){colours.low, colours.high}, HEIGHT / 26.0);
    for (int i = 1; (floor(colours.low / step) + i) * step < colours.high; i++)
        draw_contour(f, &p, &s->values, (floor(colours.low / step) + i) * step, false);
    double last_label = NAN;
    for (int i = 1; (floor(colours.low / step) + i) * step < colours.high; i++)
        label_contour(f, &p, &s->values, (floor(colours.low / step) + i) * step, &last_label);
    draw_colour_bar(f, (panel){p.left + WIDTH + 12, p.top, 0, HEIGHT}, colours, words, NULL, 0);
    finish(f, s, &p, title);
}

static void draw_uncertainty(isitl_figure *f, sheet *s)
{
    const size_t powers = s->map->counts[0], speeds = s->map->counts[1];
    for (size_t place = 0; place < s->map->size; place++) {
        const double *results = s->map->results[place] + ISITL_DEPTH,
                     depth = results[ISITL_PLAN_SIZES];
        s->values.values[place % powers * speeds + place / powers] =
            depth > 0 ? 50 * (results[ISITL_PLAN_HIGHS] - results[ISITL_PLAN_LOWS]) / depth : NAN;
    }
    draw_values(f, s, 1, "uncertainty of the depth", "half of its 90% interval (%)");
}

static void draw_title(isitl_figure *f, const process_map *m, int32_t power, int32_t speed)
{
    char title[400], words[64];
    snprintf(title, sizeof title, "%s",
             *isitl_model_material(f->model) ? isitl_model_material(f->model) : m->name);
    for (int32_t i = 0; i < isitl_model_input_count(f->model); i++) {
        show_setting(f->model, i, m->inputs[i], 4, words, sizeof words);
        if (i != power && i != speed)
            snprintf(strchr(title, 0), sizeof title - strlen(title), ", %s %s",
                     isitl_model_setting_name(f->model, i), words);
    }
    const int32_t optional = isitl_model_input_count(f->model);
    const double preheat = optional < isitl_model_full_input_count(f->model)
                               ? isitl_planner_range(f->planner, optional, 0)
                               : NAN;
    for (int criterion = ISITL_LAYER; criterion >= ISITL_HATCH; criterion--)
        if (isitl_planner_get(f->planner, criterion) > 0)
            snprintf(strchr(title, 0), sizeof title - strlen(title), ", %s %.4gum",
                     criterion == ISITL_LAYER ? "layer" : "hatch",
                     1e6 * isitl_planner_get(f->planner, criterion));
    if (preheat > 0)
        snprintf(strchr(title, 0), sizeof title - strlen(title), ", preheat %.4gK", preheat);
    draw_text(f, 70, 20, 0, 15, "%s", title);
    draw_text(f, 70, 2 * DOWN + 42, 0, 11,
              "Inside the blue line each defect is at most %.3g%% likely. The model is %s.",
              100 * isitl_planner_get(f->planner, ISITL_RISK),
              *isitl_model_calibration_origin(f->model)
                  ? "calibrated on measurements"
                  : "not calibrated, so this is what its solver would give");
}

isitl_status isitl_figure_map(isitl_figure *f, const isitl_model *model,
                              const isitl_planner *planner, int32_t powers, int32_t speeds,
                              const double *inputs, const double *results, const char *name,
                              isitl_error *error)
{
    if (powers < 2 || speeds < 2)
        return refuse(error, ISITL_ERROR_ARGUMENT,
                      "a map's picture needs at least two powers and two speeds");
    f->error = error;
    f->model = model;
    f->planner = planner;
    const process_map *m = &(process_map){
        {powers, speeds}, (size_t)powers * speeds, inputs, (const void *)results, name};
    const int32_t power = isitl_model_find_setting(f->model, "power"),
                  speed = isitl_model_find_setting(f->model, "speed");
    const double *last = m->inputs + (m->size - 1) * isitl_model_input_count(f->model);
    const double half_speed = (last[speed] - m->inputs[speed]) / (2 * m->counts[1] - 2),
                 half_power = (last[power] - m->inputs[power]) / (2 * m->counts[0] - 2);
    sheet s = {m,
               {70,
                60,
                WIDTH,
                HEIGHT,
                {1e3 * (m->inputs[speed] - half_speed), 1e3 * (last[speed] + half_speed)},
                {m->inputs[power] - half_power, last[power] + half_power}},
               {m->counts[1], m->counts[0], scratch(f, m->size, sizeof(double))}};
    TRY(s.values.values ? begin_figure(f, 2 * ACROSS + 5, 2 * DOWN + 58) : no_memory(f));
    draw_regimes(f, &s);
    draw_uncertainty(f, &s);
    take(&s, ISITL_PLAN_SIZES + ISITL_WIDTH, 1e6);
    draw_values(f, &s, 2, "width", MICROMETRES);
    take(&s, ISITL_PLAN_SIZES + ISITL_DEPTH, 1e6);
    draw_values(f, &s, 3, "depth", MICROMETRES);
    draw_title(f, m, power, speed);
    return end_figure(f);
}
