/* The source is moved steadily through a linear medium, and the highest enthalpy that it ever gives
 * at the pool's side and at its bottom must be the solidus's. That makes two equations.
 *
 * The two unknowns are the source's fullness and its flatness. A source that fills the section
 * melts more of it with the same power than one in its middle, as convection does in a real pool.
 * If even the smallest melts too much, the fullness is negative, and that share of the power is
 * spread too thinly to melt anything. */
#include "runtime/source/fit.h"

enum {
    NODES = 20,
    MOST_ITERATIONS = 24
};

/* In the logarithm of the enthalpy. The sizes then miss by about half as much. */
static const double tolerance = 3e-3;

typedef struct {
    const itl_heat_target *target;
    itl_heat_shape *shape;
    double fullness, flatness;
    double lags[2];   /* the logarithm of how far behind the beam each point was last hottest */
    double misses[2]; /* at the side and at the bottom */
} fit;

static void build(const itl_heat_target *t, double fullness, double flatness, itl_heat_shape *shape)
{
    const double filled = fmax(fullness, 0), spread = fmax(-fullness, 0);
    const double half_width = t->width / 2 * sqrt(filled + fmax(flatness, 0));
    const double depth = t->depth * sqrt(0.01 + filled + fmax(-flatness, 0));
    const double sigma = t->width / 8 * (1 - 0.6 * filled);
    double area = 0;
    for (int i = 0; i < ITL_ROW_COLUMNS; i++) {
        const double across = (2.0 * i + 1) / ITL_ROW_COLUMNS - 1;
        shape->columns[i] =
            (itl_heat_column){across * half_width, sigma, depth * sqrt(1 - across * across)};
        area += shape->columns[i].depth;
    }
    for (int i = 0; i < ITL_ROW_COLUMNS; i++)
        shape->columns[i].power = (1 - spread) * t->power * shape->columns[i].depth / area;
    const double broad = (0.6 + 0.7 * spread * spread) * fmax(t->width, t->depth);
    shape->columns[ITL_ROW_COLUMNS] = (itl_heat_column){0, broad, 2 * broad, spread * t->power};
    shape->count = ITL_ROW_COLUMNS + (spread > 0);
}

/* The enthalpy that columns of one sigma give at (y, z), a distance `lag` behind the beam. It is
 * the integral of the Green's function over the heat's age t. The variable is u = (v t - lag) /
 * s(t), with s the Gaussian's width at that age, so that the nodes follow the integrand's peak at
 * any Peclet number. They are spaced as sinh, since a slow beam's integrand is steep near u = 0. */
static double enthalpy_of(const itl_heat_target *t, const itl_heat_column *columns, int count,
                          double y, double z, double lag)
{
    const double v = t->speed, rate = 2 * t->diffusivity, sigma = columns[0].sigma;
    const double head_start = sigma * sigma / rate, shifted = lag + v * head_start;
    const double scale = fmin(v * (y + z) / rate, 1);
    const double first = asinh(fmax(-lag / sigma, -4) / scale);
    const double step = (asinh(4 / scale) - first) / NODES;
    double sum = 0;
    for (int node = 0; node < NODES; node++) {
        const double grown = exp(first + (node + 0.5) * step), u = scale * (grown - 1 / grown) / 2;
        const double root = (u * sqrt(rate) + sqrt(u * u * rate + 4 * v * shifted)) / (2 * v);
        const double time = root * root, variance = rate * time;
        const double blur = sqrt(2 * fmax(variance - sigma * sigma, 1e-6 * variance));
        double section = 0;
        for (int i = 0; i <= (count - 1) / 2; i++) { /* with its mirror image across the track */
            const itl_heat_column *c = &columns[i];
            const double across =
                exp(-itl_square(y - c->offset) / (2 * variance)) +
                (2 * i + 1 < count ? exp(-itl_square(y + c->offset) / (2 * variance)) : 0);
            section += c->power * across *
                       (erf((c->depth + z) / blur) + erf((c->depth - z) / blur)) / c->depth;
        }
        sum += section * exp(-u * u / 2) * root / (v * time + shifted) * (grown + 1 / grown);
    }
    return sum * step * scale / (4 * M_PI * sqrt(rate));
}

static double log_enthalpy(const fit *f, int point, double log_lag)
{
    const itl_heat_target *t = f->target;
    const double y = point ? 0 : t->width / 2, z = point ? t->depth : 0, lag = exp(log_lag);
    const itl_heat_column *columns = f->shape->columns;
    const double broad = f->shape->count > ITL_ROW_COLUMNS
                             ? enthalpy_of(t, columns + ITL_ROW_COLUMNS, 1, y, z, lag)
                             : 0;
    return log((enthalpy_of(t, columns, ITL_ROW_COLUMNS, y, z, lag) + broad) / t->enthalpy +
               1e-300);
}

/* Climbs in steps from where the peak last was, and then takes the top of a parabola. */
static double log_peak(fit *f, int point)
{
    const double step = 0.35;
    double *at = &f->lags[point], values[3];
    for (int i = 0; i < 3; i++)
        values[i] = log_enthalpy(f, point, *at + (i - 1) * step);
    for (int i = 0; i < MOST_ITERATIONS && fmax(values[0], values[2]) > values[1] + 1e-4; i++) {
        const int side = values[2] > values[0] ? 1 : -1;
        *at += side * step;
        values[1 - side] = values[1];
        values[1] = values[1 + side];
        values[1 + side] = log_enthalpy(f, point, *at + side * step);
    }
    return fmax(values[0], values[2]) > values[1]
               ? values[1]
               : itl_parabola_top(values[0], values[1], values[2]);
}

/* Brings a rising function to zero by the secant method, kept within a bracket. It starts at `*x`
 * with a guess of the slope, and stops at a limit if the root lies beyond it. The last call of the
 * function is at the `*x` that it leaves. */
static void find_root(double (*function)(fit *), fit *f, double *x, double low, double high,
                      double slope)
{
    const double least = low, most = high;
    bool below = false, above = false;
    double value = function(f);
    for (int i = 0; i < MOST_ITERATIONS && fabs(value) > tolerance; i++) {
        if (value < 0 ? *x >= most : *x <= least)
            return;
        *(value < 0 ? &low : &high) = *x;
        *(value < 0 ? &below : &above) = true;
        const double before = *x, earlier = value;
        *x = itl_clamp(before - itl_clamp(value / slope, -0.3, 0.3), low, high);
        if (below && above && (*x <= low || *x >= high))
            *x = (low + high) / 2;
        value = function(f);
        slope = fmax((value - earlier) / (*x - before), 0.02);
    }
}

static double side_over_bottom(fit *f)
{
    build(f->target, f->fullness, f->flatness, f->shape);
    for (int point = 0; point < 2; point++)
        f->misses[point] = log_peak(f, point);
    return f->misses[0] - f->misses[1];
}

static double excess(fit *f)
{
    find_root(side_over_bottom, f, &f->flatness, -2, 2, 0.7);
    return (f->misses[0] + f->misses[1]) / 2;
}

double itl_heat_shape_fit(const itl_heat_target *target, itl_heat_shape *shape)
{
    fit f = {target, shape};
    for (int point = 0; point < 2; point++) { /* as for a fast point source */
        const double distance = point ? target->depth : target->width / 2;
        f.lags[point] = log(target->speed * distance * distance / (6 * target->diffusivity));
    }
    find_root(excess, &f, &f.fullness, -0.95, 0.9, 0.5);
    return fmax(fabs(expm1(f.misses[0])), fabs(expm1(f.misses[1])));
}
