#include "plots.h"

#include "commands/depth/depth.h"

outcome check_plot(app *a)
{
    static const char *const endings[] = {".png", ".svg", ".pdf"};
    const char *path = option_text(a, "plot");
    for (size_t i = 0; path && i < sizeof endings / sizeof *endings; i++)
        if (ends_with(path, endings[i]))
            CALL(isitl_figure_create(endings[i] + 1, &a->figure, &a->error));
    if (path && !a->figure)
        return MISUSE(a, "--plot takes FILE.png, FILE.svg or FILE.pdf");
    return check_output(a, "plot", ISITL_OUTPUT_PICTURE);
}

static outcome save_figure(app *a)
{
    size_t size;
    const void *data = isitl_figure_data(a->figure, &size);
    TRY(begin_text(a, option_text(a, "plot"), ISITL_OUTPUT_PICTURE));
    CALL(isitl_output_write(a->output, data, size, &a->error));
    return end_text(a);
}

outcome plot_front(app *a, int32_t level)
{
    if (!a->figure)
        return DONE;
    CALL(isitl_figure_front(a->figure, a->model, a->pool, level, &a->error));
    return save_figure(a);
}

outcome plot_pool(app *a, const double *inputs, int32_t count)
{
    if (!a->figure)
        return DONE;
    CALL(isitl_figure_pool(a->figure, a->model, inputs, count, &a->error));
    return save_figure(a);
}

outcome plot_field(app *a, const double *levels, int32_t count, int32_t melt)
{
    if (!a->figure)
        return DONE;
    CALL(isitl_figure_field(a->figure, a->field, levels, count, melt, base_name(a->operands[0]),
                            &a->error));
    return save_figure(a);
}

outcome plot_evaluation(app *a)
{
    if (!a->figure)
        return DONE;
    CALL(isitl_figure_evaluation(a->figure, a->model, a->runs, a->evaluation, &a->error));
    return save_figure(a);
}

outcome plot_calibration(app *a, const double *comparison)
{
    if (!a->figure)
        return DONE;
    CALL(isitl_figure_calibration(a->figure, comparison, isitl_tracks_count(a->tracks), &a->error));
    return save_figure(a);
}

void watch_training(app *a)
{
    if (a->figure)
        isitl_context_set_monitor(a->context, isitl_figure_record, a->figure);
}

outcome plot_training(app *a)
{
    if (!a->figure)
        return DONE;
    CALL(isitl_figure_training(a->figure, &a->error));
    return save_figure(a);
}

outcome plot_map(app *a, const process_map *m)
{
    if (!a->figure)
        return DONE;
    CALL(isitl_figure_map(a->figure, a->model, a->planner, m->counts[0], m->counts[1], m->inputs,
                          m->results[0], base_name(a->operands[0]), &a->error));
    return save_figure(a);
}

static const char *scan_method(const app *a)
{
    return a->model ? "the model at the local preheat" : "linear conduction";
}

outcome plot_layer(app *a, int32_t layer)
{
    if (!a->figure)
        return DONE;
    char title[400];
    snprintf(title, sizeof title, "%s, layer %d, by %s", base_name(a->operands[1]), layer,
             scan_method(a));
    CALL(isitl_figure_layer(a->figure, a->scan, title, &a->error));
    return save_figure(a);
}

outcome plot_build(app *a)
{
    if (!a->figure)
        return DONE;
    char title[400];
    snprintf(title, sizeof title, "%s, by %s", base_name(a->operands[1]), scan_method(a));
    CALL(isitl_figure_build(a->figure, a->scan, title, &a->error));
    return save_figure(a);
}

outcome plot_depths(app *a, const double *results, bool truth)
{
    if (!a->figure)
        return DONE;
    int32_t frame;
    TRY(predict_frame(a, results, &frame));
    CALL(isitl_figure_depths(a->figure, a->depth_model, a->frames, a->depth, frame, results, truth,
                             base_name(a->operands[1]), &a->error));
    return save_figure(a);
}
