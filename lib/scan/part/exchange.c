#include "scan/part/exchange.h"

/* In cells: the deviation at which heat is handed over. */
static constexpr double resolved = 0.9;

/* A Gaussian's share of each of some cells along one axis, over the cell's width. */
typedef struct {
    int32_t first, end;
    float densities[ITL_MOST_COLUMNS];
} spread;

/* Averaging over a cell and interpolating between cells add a quarter of its square to a variance,
 * so that is taken off here. */
static void spread_across(const itl_part_grid *g, int axis, double centre, double variance,
                          spread *s)
{
    const double deviation = sqrt(variance - itl_square(g->cell) / 4), *edges = g->edges[axis];
    const double column = g->margin + (centre - edges[g->margin]) / g->cell;
    s->first = s->end = (int32_t)itl_clamp(column, g->margin, g->counts[axis] - g->margin - 1);
    while (s->first > 0 && edges[s->first] > centre - 3.2 * deviation)
        s->first--;
    double before = itl_normal_below((edges[s->first] - centre) / deviation);
    for (s->end = s->first; s->end < g->counts[axis] && edges[s->end] < centre + 3.2 * deviation;
         s->end++) {
        const double after = itl_normal_below((edges[s->end + 1] - centre) / deviation);
        s->densities[s->end] = (float)((after - before) / itl_column_width(g, axis, s->end));
        before = after;
    }
}

static void spread_down(const itl_part_grid *g, double variance, spread *s)
{
    const double deviation = sqrt(variance);
    double depth = 0, above = 0.5;
    for (s->first = s->end = g->rows; s->first > 0 && depth < 3.2 * deviation;) {
        const double thickness = itl_row_thickness(g, --s->first);
        depth += thickness;
        const double through = itl_normal_below(depth / deviation);
        s->densities[s->first] = (float)((through - above) / thickness);
        above = through;
    }
}

/* What would fall in the powder goes to the metal, in proportion. */
static void deposit(itl_part_grid *g, const spread s[3], double rise_times_volume)
{
    double sum = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int32_t row = s[2].first; row < s[2].end; row++)
            for (int32_t j = s[1].first; j < s[1].end; j++) {
                const size_t start = (size_t)row * g->plane + (size_t)(j * g->counts[0]);
                const double density = (double)s[2].densities[row] * s[1].densities[j];
                const float scale = pass ? (float)(density * rise_times_volume / sum) : 0;
                float in_line = 0;
                for (int32_t i = s[0].first; i < s[0].end; i++) {
                    const float metal = itl_cell_metal(g, ITL_METAL_VOLUME, start + (size_t)i);
                    in_line += s[0].densities[i] * metal;
                    if (pass && metal > 0)
                        g->rises[start + (size_t)i] += scale * s[0].densities[i];
                }
                sum += pass ? 0 : density * in_line;
            }
}

void itl_hand_over_heat(itl_heat_history *h, double time, itl_part_grid *g)
{
    const double grown = 2 * h->medium.diffusivity * (time - h->epoch);
    const double least = h->medium.depth_variance + itl_square(resolved * g->cell) - grown;
    float *const *puffs = h->puffs;
    int32_t kept = 0;
    for (int32_t i = 0; i < h->puff_count; i++) {
        if (puffs[ITL_PUFF_ZZ][i] < least) {
            for (int k = 0; k < ITL_PUFF_VALUES; k++)
                puffs[k][kept] = puffs[k][i];
            kept++;
            continue;
        }
        spread s[3];
        spread_across(g, 0, h->origin[0] + puffs[ITL_PUFF_X][i], puffs[ITL_PUFF_XX][i] + grown, s);
        spread_across(g, 1, h->origin[1] + puffs[ITL_PUFF_Y][i], puffs[ITL_PUFF_YY][i] + grown,
                      s + 1);
        spread_down(g, puffs[ITL_PUFF_ZZ][i] + grown, s + 2);
        deposit(g, s, puffs[ITL_PUFF_ENERGY][i] / h->medium.heat_capacity);
    }
    h->puff_count = kept;
}

/* The four columns around a place, and their bilinear weights. */
typedef struct {
    size_t columns[4];
    float weights[4];
} surroundings;

static surroundings surround(const itl_part_grid *g, const double place[2])
{
    size_t first = 0;
    float shares[2];
    for (int axis = 0; axis < 2; axis++) {
        const double at = g->margin + (place[axis] - g->edges[axis][g->margin]) / g->cell - 0.5;
        first += (size_t)at * (axis ? (size_t)g->counts[0] : 1);
        shares[axis] = (float)(at - (double)(size_t)at);
    }
    surroundings s;
    for (size_t i = 0; i < 4; i++) {
        s.columns[i] = first + i % 2 + i / 2 * (size_t)g->counts[0];
        s.weights[i] = (i % 2 ? shares[0] : 1 - shares[0]) * (i / 2 ? shares[1] : 1 - shares[1]);
    }
    return s;
}

/* The mean rise of the metal around the place, which tends to `otherwise` where there is none. */
static double row_rise(const itl_part_grid *g, const float *earlier, float share,
                       const surroundings *s, int32_t row, double otherwise)
{
    const double trace = 1e-4 * itl_square(g->cell) * g->thicknesses[row];
    double sum = trace * otherwise, total = trace;
    for (int i = 0; i < 4; i++) {
        const size_t at = (size_t)row * g->plane + s->columns[i];
        const float weight = s->weights[i] * itl_cell_metal(g, ITL_METAL_VOLUME, at);
        sum += weight * (g->rises[at] + share * (earlier[at] - g->rises[at]));
        total += weight;
    }
    return sum / total;
}

/* Heat from the surface falls off as a Gaussian, so the logarithm of the rise is interpolated in
 * the square of the depth, between the rows' mean squares. */
void itl_read_grid(const itl_part_grid *g, const float *earlier, double share, itl_arrival *arrival)
{
    const surroundings s = surround(g, arrival->place);
    int32_t row = g->rows - 1;
    double bottom = itl_row_thickness(g, row), squares[] = {0, bottom * bottom / 3};
    double rises[] = {0, row_rise(g, earlier, (float)share, &s, row, 0)}, slope = 0;
    for (int i = 0; i < 2; i++) {
        const double square = itl_square(arrival->depths[i]);
        while (row > 0 && (row + 1 == g->rows || square > squares[1])) {
            const double top = bottom;
            bottom += g->thicknesses[--row];
            squares[0] = squares[1];
            squares[1] = (top * top + top * bottom + bottom * bottom) / 3;
            rises[0] = rises[1];
            rises[1] = row_rise(g, earlier, (float)share, &s, row, rises[0]);
            slope =
                logf((float)itl_clamp(rises[1] / rises[0], 0.05, 2)) / (squares[1] - squares[0]);
        }
        arrival->rises[i] = fmax(rises[0], 0) * expf((float)(slope * (square - squares[0])));
    }
}
