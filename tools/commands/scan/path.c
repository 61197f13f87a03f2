/* A path as an operand. */
#include "commands/scan/scan.h"

#include <unistd.h>

static const struct {
    const char *name, *unit; /* no unit is a switch */
    isitl_pattern_value value;
} pattern_options[] = {{"hatch", "m", ISITL_PATTERN_VALUE_HATCH},
                       {"angle", "rad", ISITL_PATTERN_VALUE_ANGLE},
                       {"stripe", "m", ISITL_PATTERN_VALUE_STRIPE},
                       {"one-way", nullptr, ISITL_PATTERN_VALUE_ONE_WAY},
                       {"contour", nullptr, ISITL_PATTERN_VALUE_CONTOUR},
                       {"layer-count", "", ISITL_PATTERN_VALUE_LAYERS},
                       {"rotation", "rad", ISITL_PATTERN_VALUE_ROTATION},
                       {"lean", "rad", ISITL_PATTERN_VALUE_LEAN}};

static constexpr size_t option_count = sizeof pattern_options / sizeof *pattern_options;

/* `sizes` is "WIDTH", or "WIDTH,HEIGHT". */
static outcome make_pattern(app *a, isitl_shape shape, const char *sizes)
{
    constexpr int32_t count = ISITL_PATTERN_VALUE_LEAN + 1;
    double values[count];
    for (int i = 0; i < count; i++)
        values[i] = NAN;
    char width[64];
    const size_t length = strcspn(sizes, ",");
    snprintf(width, sizeof width, "%.*s", (int)length, sizes);
    TRY(outcome_of(
        isitl_quantity_parse(width, "m", &values[ISITL_PATTERN_VALUE_WIDTH], &a->error)));
    if (sizes[length])
        TRY(outcome_of(isitl_quantity_parse(sizes + length + 1, "m",
                                            &values[ISITL_PATTERN_VALUE_HEIGHT], &a->error)));
    for (size_t i = 0; i < option_count; i++) {
        double *value = &values[pattern_options[i].value];
        if (pattern_options[i].unit)
            TRY(option_quantity(a, pattern_options[i].name, pattern_options[i].unit, value));
        else
            *value = option_text(a, pattern_options[i].name) != nullptr;
    }
    TRY(option_quantity(a, "layer", "m", &values[ISITL_PATTERN_VALUE_THICKNESS]));
    return outcome_of(
        isitl_path_create_pattern(a->context, shape, values, count, &a->path, &a->error));
}

outcome open_path(app *a, const char *operand)
{
    static const char *const shapes[] = {[ISITL_SHAPE_RECTANGLE] = "rectangle:",
                                         [ISITL_SHAPE_CIRCLE] = "circle:"};
    for (int shape = 0; shape <= ISITL_SHAPE_CIRCLE; shape++)
        if (!strncmp(operand, shapes[shape], strlen(shapes[shape])) && access(operand, F_OK))
            return make_pattern(a, shape, operand + strlen(shapes[shape]));
    for (size_t i = 0; i < option_count; i++)
        TRY(forbid_unless(a, false, pattern_options[i].name,
                          "a pattern, such as rectangle:2mm,1mm"));
    CALL(isitl_path_load(a->context, operand, &a->path, &a->error));
    return DONE;
}

bool is_marked(const isitl_path *path, int32_t layer)
{
    return isitl_path_layer_start(path, layer) < isitl_path_layer_start(path, layer + 1);
}

static int32_t count_marked(const isitl_path *path)
{
    int32_t marked = 0;
    for (int32_t i = 0; i < isitl_path_layer_count(path); i++)
        marked += is_marked(path, i);
    return marked;
}

bool is_build(const isitl_path *path)
{
    return count_marked(path) > 1;
}

outcome path_info(app *a)
{
    CALL(isitl_path_load(a->context, a->operands[0], &a->path, &a->error));
    const int32_t layers = isitl_path_layer_count(a->path);
    const long long vectors = isitl_path_vector_count(a->path);
    const double length = isitl_path_marked_length(a->path),
                 duration = isitl_path_duration(a->path);
    const int32_t marked = count_marked(a->path);
    a->result =
        json_pack("{ss ss si si sI so so}", "kind", "path", "format", isitl_path_format(a->path),
                  "layers", layers, "marked_layers", marked, "vectors", (json_int_t)vectors,
                  "marked_length_m", number(length), "duration_s", number(duration));
    if (a->json)
        return DONE;
    printf("%-12s%s\n", "path", isitl_path_format(a->path));
    printf("%-12s%d, of which %d marked, from z = %g to %g mm\n", "layers", layers, marked,
           1e3 * isitl_path_layer_height(a->path, 0),
           1e3 * isitl_path_layer_height(a->path, layers - 1));
    printf("%-12s%lld, marking %.2f mm\n", "vectors", vectors, 1e3 * length);
    printf(isnan(duration) ? "%-12snot given by the file\n" : "%-12s%g s\n", "duration", duration);
    return DONE;
}
