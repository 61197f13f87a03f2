/* Hatched rectangles and circles. Tracks are laid out symmetrically about the shape's centre. */
#include "scan/paths/path.h"

enum {
    PATTERN_VALUES = ISITL_PATTERN_VALUE_LEAN + 1
};

/* The members are in the order of isitl_pattern_value. */
typedef union {
    struct {
        double size[2], hatch, angle, stripe, one_way, contour, layers, thickness, rotation, lean;
    };
    double values[PATTERN_VALUES];
} pattern;

typedef struct {
    const pattern *pattern;
    bool round;
    double along[2], across[2]; /* unit vectors */
    double z;
    isitl_path *path;
} hatching;

/* How far the shape reaches from its centre in a direction. */
static double half_extent(const hatching *h, const double direction[2])
{
    const double *size = h->pattern->size;
    return h->round ? size[0] / 2
                    : (fabs(direction[0]) * size[0] + fabs(direction[1]) * size[1]) / 2;
}

/* Narrows `ends`, which are distances along a track at this offset, to what is in the shape. */
static void clip(const hatching *h, double offset, double ends[2])
{
    const double *size = h->pattern->size;
    for (int axis = 0; axis < 2; axis++) {
        if (!h->round && fabs(h->along[axis]) < 1e-9)
            continue;
        const double middle = h->round ? 0 : -offset * h->across[axis] / h->along[axis];
        const double half = h->round ? sqrt(fmax(itl_square(size[0] / 2) - offset * offset, 0))
                                     : size[axis] / 2 / fabs(h->along[axis]);
        ends[0] = fmax(ends[0], middle - half);
        ends[1] = fmin(ends[1], middle + half);
    }
}

static isitl_status add_vector(const hatching *h, itl_vector vector, isitl_error *error)
{
    const double shift = h->z * tan(h->pattern->lean);
    vector.from[0] += shift;
    vector.to[0] += shift;
    vector.z = h->z;
    return itl_path_append(h->path, &vector, error);
}

static isitl_status add_stripe(const hatching *h, double start, double end, isitl_error *error)
{
    const pattern *p = h->pattern;
    const int64_t tracks = (int64_t)fmax(round(2 * half_extent(h, h->across) / p->hatch), 1);
    itl_vector vector = itl_bare_vector();
    bool backwards = false;
    for (int64_t track = 0; track < tracks; track++) {
        const double offset = ((double)track - (double)(tracks - 1) / 2) * p->hatch;
        double ends[] = {start, end};
        clip(h, offset, ends);
        if (ends[1] - ends[0] <= ITL_SAME_PLACE)
            continue;
        for (int axis = 0; axis < 2; axis++) {
            const double middle = p->size[axis] / 2 + offset * h->across[axis];
            vector.from[axis] = middle + ends[backwards] * h->along[axis];
            vector.to[axis] = middle + ends[!backwards] * h->along[axis];
        }
        ITL_TRY(add_vector(h, vector, error));
        backwards = !backwards && p->one_way == 0;
    }
    return ISITL_OK;
}

/* A circle is a polygon whose sides stray from it by a micrometre at most. */
static int contour_sides(const pattern *p, bool round)
{
    return round ? (int)fmax(ceil(ITL_PI * sqrt(p->size[0] / 4e-6)), 16) : 4;
}

static void contour_corner(const hatching *h, int corner, int sides, double point[2])
{
    static const double square[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    const double angle = 2 * ITL_PI * (corner % sides) / sides;
    point[0] = h->pattern->size[0] * (h->round ? (1 + cos(angle)) / 2 : square[corner % 4][0]);
    point[1] = h->pattern->size[1] * (h->round ? (1 + sin(angle)) / 2 : square[corner % 4][1]);
}

static isitl_status add_layer(const hatching *h, isitl_error *error)
{
    const pattern *p = h->pattern;
    const double half = half_extent(h, h->along), stripe = fmin(p->stripe, 2 * half);
    for (int i = 0; i * stripe < 2 * half - ITL_SAME_PLACE; i++)
        ITL_TRY(add_stripe(h, i * stripe - half, (i + 1) * stripe - half, error));
    const int sides = p->contour != 0 ? contour_sides(p, h->round) : 0;
    itl_vector vector = itl_bare_vector();
    for (int side = 0; side < sides; side++) {
        contour_corner(h, side, sides, vector.from);
        contour_corner(h, side + 1, sides, vector.to);
        ITL_TRY(add_vector(h, vector, error));
    }
    return ISITL_OK;
}

static isitl_status read_values(const double *values, int32_t count, pattern *p, isitl_error *error)
{
    static const struct {
        const char *name, *unit;
        double usual, low, high;
        bool whole, required;
    } rules[PATTERN_VALUES] = {{"width", " m", NAN, 1e-6, 1, .required = true},
                               {"height", " m", NAN, 1e-6, 1},
                               {"hatch", " m", NAN, 1e-6, 0.02, .required = true},
                               {"angle", " rad", 0, -2 * ITL_PI, 2 * ITL_PI},
                               {"stripe", " m", INFINITY, 1e-5, 1},
                               {"one-way switch", "", 0, 0, 1, .whole = true},
                               {"contour switch", "", 0, 0, 1, .whole = true},
                               {"number of layers", "", 1, 1, 1e5, .whole = true},
                               {"layer thickness", " m", NAN, 1e-6, 0.005},
                               {"rotation", " rad", 67 * ITL_PI / 180, -2 * ITL_PI, 2 * ITL_PI},
                               {"lean", " rad", 0, -1.5, 1.5}};
    for (int32_t i = 0; i < PATTERN_VALUES; i++) {
        const double value = i < count ? values[i] : NAN;
        if (isnan(value) && rules[i].required)
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "a pattern needs its %s", rules[i].name);
        if (value < rules[i].low || value > rules[i].high ||
            (rules[i].whole && value > floor(value)))
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "a pattern's %s of %g%s cannot be right (expected %g to %g%s)%s",
                            rules[i].name, value, rules[i].unit, rules[i].low, rules[i].high,
                            rules[i].unit,
                            *rules[i].unit ? "; a bare number is SI, so give its unit" : "");
        p->values[i] = isnan(value) ? rules[i].usual : value;
    }
    p->size[1] = isnan(p->size[1]) ? p->size[0] : p->size[1];
    return p->layers > 1 && isnan(p->thickness)
               ? ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "several layers need their thickness")
               : ISITL_OK;
}

static isitl_status fill(const pattern *p, bool round, isitl_path *path, isitl_error *error)
{
    const double diagonal = hypot(p->size[0], p->size[1]);
    const double most = p->layers * ((1 + diagonal / p->hatch) * (1 + diagonal / p->stripe) +
                                     p->contour * contour_sides(p, round));
    if (round && p->size[0] != p->size[1])
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "a circle has only a diameter");
    if (most > (double)itl_most_vectors)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "this pattern could have %.3g vectors, and a path may have %zu", most,
                        itl_most_vectors);
    path->format = "pattern";
    for (int layer = 0; layer < (int)p->layers; layer++) {
        const double angle = p->angle + layer * p->rotation;
        const hatching h = {p,
                            round,
                            {cos(angle), sin(angle)},
                            {-sin(angle), cos(angle)},
                            layer ? layer * p->thickness : 0,
                            path};
        ITL_TRY(add_layer(&h, error));
    }
    return ISITL_OK;
}

isitl_status isitl_path_create_pattern(const isitl_context *context, isitl_shape shape,
                                       const double *values, int32_t count, isitl_path **path,
                                       isitl_error *error)
{
    ITL_REQUIRE(path, error);
    *path = nullptr;
    ITL_REQUIRE(context && (uint32_t)shape <= ISITL_SHAPE_CIRCLE, error);
    ITL_REQUIRE(values && count >= 0 && count <= PATTERN_VALUES, error);
    pattern p;
    ITL_TRY(read_values(values, count, &p, error));
    isitl_path *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, fill(&p, shape == ISITL_SHAPE_CIRCLE, made, error), path, error);
}
