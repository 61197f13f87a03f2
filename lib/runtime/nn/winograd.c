#include "runtime/nn/winograd.h"

#include "runtime/core/numeric.h"

enum {
    TILE = ISITL_MAX_TILE,
    GROUP_TILES = 144, /* enough rows for a product to repay reading the kernel */
    LEAST_WEIGHTS = 5 * 5 * 32 * 32
};

/* The seventh point is infinity. Small numbers and their reciprocals keep the rounding low. */
static const double nodes[TILE - 1] = {0, 1, -1, 2, -2, 0.5};

bool itl_winograd_suits(const itl_network *network, const itl_layer *layer)
{
    return layer->kind == ITL_CONVOLUTION && layer->stride == 1 && layer->kernel >= 3 &&
           layer->kernel <= 5 && layer->weight_count >= LEAST_WEIGHTS &&
           itl_tensor_shape(network, layer->input).height >= TILE;
}

static int32_t tiles_along(const itl_layer *layer, int32_t pixels)
{
    const int32_t step = TILE + 1 - layer->kernel;
    return (pixels + step - 1) / step;
}

int32_t itl_winograd_group(const itl_layer *layer, int32_t capacity)
{
    const int32_t tiles =
        tiles_along(layer, layer->shape.height) * tiles_along(layer, layer->shape.width);
    return ITL_MIN((GROUP_TILES + tiles - 1) / tiles, capacity);
}

static int32_t side_of(const itl_winograd *w, itl_tile_role role)
{
    return role == ITL_TILE_INPUT ? TILE : role == ITL_TILE_KERNEL ? w->kernel : w->step;
}

/* One point's row of a role's matrix, by Toom and Cook. */
static void evaluation_row(itl_tile_role role, int32_t side, int point, double row[TILE])
{
    double product[TILE] = {1}, value = 1; /* of (x - node) over the other nodes */
    for (int other = 0; other < TILE - 1; other++) {
        if (other == point)
            continue;
        for (int power = TILE - 1; power >= 0; power--)
            product[power] = (power ? product[power - 1] : 0) - nodes[other] * product[power];
        value *= point < TILE - 1 ? nodes[point] - nodes[other] : 1;
    }
    double monomial = 1;
    for (int power = 0; power < side; power++) {
        if (point == TILE - 1)
            monomial = power == side - 1;
        else if (power)
            monomial *= nodes[point];
        row[power] = role == ITL_TILE_INPUT    ? product[power]
                     : role == ITL_TILE_KERNEL ? monomial / value
                                               : monomial;
    }
}

isitl_status itl_winograd_init(itl_winograd *w, const isitl_backend *backend,
                               const itl_network *network, const itl_layer *layer, int32_t capacity,
                               itl_arena *arena, isitl_error *error)
{
    const itl_shape input = itl_tensor_shape(network, layer->input), output = layer->shape;
    const int32_t step = TILE + 1 - layer->kernel;
    *w = (itl_winograd){.backend = backend,
                        .kernel = layer->kernel,
                        .step = step,
                        .padding = layer->padding,
                        .rows = tiles_along(layer, output.height),
                        .columns = tiles_along(layer, output.width),
                        .group = itl_winograd_group(layer, capacity),
                        .shapes = {input,
                                   {layer->kernel, layer->kernel, input.channels * output.channels},
                                   output}};
    const int32_t tiles = w->rows * w->columns;
    for (itl_tile_role role = 0; role < ITL_TILE_ROLES; role++) {
        const int32_t side = side_of(w, role);
        for (int point = 0; point < TILE; point++) {
            double row[TILE];
            evaluation_row(role, side, point, row);
            for (int i = 0; i < side; i++)
                w->matrices[role][role == ITL_TILE_OUTPUT ? i * TILE + point : point * side + i] =
                    (float)row[i];
        }
        const size_t count = role == ITL_TILE_KERNEL ? 1 : (size_t)tiles * w->group;
        ITL_NEW(w->points[role], ITL_TILE_POINTS * count * w->shapes[role].channels, arena, error);
    }
    ITL_NEW(w->canvas,
            (size_t)(w->rows * step + TILE) * (w->columns * step + TILE) *
                ITL_MAX(input.channels, output.channels),
            arena, error);
    return ISITL_OK;
}

/* How one role's tiles lie on an image, or on the canvas if they reach beyond the image. */
typedef struct {
    itl_shape shape;
    int32_t side, rows, columns, step, margin;
    size_t channels, line, size; /* floats in a pixel, a row and the whole of what is tiled */
    bool on_canvas;
} tiling;

static tiling tiling_of(const itl_winograd *w, itl_tile_role role)
{
    const bool whole = role == ITL_TILE_KERNEL;
    tiling t = {.shape = w->shapes[role],
                .side = side_of(w, role),
                .rows = whole ? 1 : w->rows,
                .columns = whole ? 1 : w->columns,
                .step = w->step,
                .margin = role == ITL_TILE_INPUT ? w->padding : 0,
                .channels = w->shapes[role].channels};
    t.line = ((t.columns - 1) * t.step + t.side) * t.channels;
    t.size = ((t.rows - 1) * t.step + t.side) * t.line;
    t.on_canvas = t.size != itl_shape_size(t.shape);
    return t;
}

static size_t tile_corner(const tiling *t, int32_t tile)
{
    return (tile / t->columns * t->line + tile % t->columns * t->channels) * t->step;
}

static float *canvas_row(const itl_winograd *w, const tiling *t, int32_t y)
{
    return w->canvas + (y + t->margin) * t->line + t->margin * t->channels;
}

/* Takes the tiles of `count` images, or the kernel, to their points. */
static void evaluate(const itl_winograd *w, itl_tile_role role, const float *images, int32_t count)
{
    float *points = w->points[role];
    const tiling t = tiling_of(w, role);
    const size_t line = t.shape.width * t.channels, plane = t.channels * count * t.rows * t.columns;
    if (t.on_canvas)
        memset(w->canvas, 0, t.size * sizeof(float));
    for (int32_t image = 0; image < count; image++, images += itl_shape_size(t.shape)) {
        for (int32_t y = 0; t.on_canvas && y < t.shape.height; y++)
            memcpy(canvas_row(w, &t, y), images + y * line, line * sizeof(float));
        for (int32_t tile = 0; tile < t.rows * t.columns; tile++, points += t.channels)
            w->backend->transform(&(isitl_transform){.from = t.side,
                                                     .to = TILE,
                                                     .channels = t.shape.channels,
                                                     .matrix = w->matrices[role],
                                                     .input = (t.on_canvas ? w->canvas : images) +
                                                              tile_corner(&t, tile),
                                                     .output = points,
                                                     .input_strides = {t.line, t.channels},
                                                     .output_strides = {TILE * plane, plane}});
    }
}

static void interpolate(const itl_winograd *w, int32_t count, float *images)
{
    const float *points = w->points[ITL_TILE_OUTPUT];
    const tiling t = tiling_of(w, ITL_TILE_OUTPUT);
    const size_t line = t.shape.width * t.channels, plane = t.channels * count * t.rows * t.columns;
    for (int32_t image = 0; image < count; image++, images += itl_shape_size(t.shape)) {
        float *target = t.on_canvas ? w->canvas : images;
        for (int32_t tile = 0; tile < t.rows * t.columns; tile++, points += t.channels)
            w->backend->transform(&(isitl_transform){.from = TILE,
                                                     .to = t.side,
                                                     .channels = t.shape.channels,
                                                     .matrix = w->matrices[ITL_TILE_OUTPUT],
                                                     .input = points,
                                                     .output = target + tile_corner(&t, tile),
                                                     .input_strides = {TILE * plane, plane},
                                                     .output_strides = {t.line, t.channels}});
        for (int32_t y = 0; t.on_canvas && y < t.shape.height; y++)
            memcpy(images + y * line, canvas_row(w, &t, y), line * sizeof(float));
    }
}

void itl_winograd_forward(itl_winograd *w, const float *weights, const float *input, int32_t count,
                          float *output)
{
    const int32_t m = count * w->rows * w->columns, n = w->shapes[ITL_TILE_OUTPUT].channels,
                  k = w->shapes[ITL_TILE_INPUT].channels;
    if (w->prepared != weights)
        evaluate(w, ITL_TILE_KERNEL, weights, 1);
    w->prepared = weights;
    evaluate(w, ITL_TILE_INPUT, input, count);
    for (size_t point = 0; point < ITL_TILE_POINTS; point++)
        w->backend->matmul(&(isitl_matmul){m, n, k, .a = w->points[ITL_TILE_INPUT] + point * m * k,
                                           .b = w->points[ITL_TILE_KERNEL] + point * k * n,
                                           .c = w->points[ITL_TILE_OUTPUT] + point * m * n});
    interpolate(w, count, output);
}
