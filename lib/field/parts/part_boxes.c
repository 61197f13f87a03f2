/* The box around one node of a part, and the quadratic that fills it. */
#include "field/parts/part.h"

enum {
    PROBES = 4 /* intervals in which a line through a box is searched */
};

void itl_box_faces(const itl_rank_part *part, int axis, int32_t node, double *low, double *high)
{
    const double *at = part->grid.axes[axis], *mirrors = part->survey.mirrors[axis];
    *low = node > 0 ? (at[node - 1] + at[node]) / 2 : fmin(at[0], mirrors[0]);
    *high = node + 1 < part->grid.counts[axis]
                ? (at[node] + at[node + 1]) / 2
                : fmax(at[node], axis == 2 ? part->survey.ceiling : mirrors[1]);
}

int32_t itl_box_at(const itl_rank_part *part, int axis, double place)
{
    const double *at = part->grid.axes[axis];
    int32_t first = 0, last = part->grid.counts[axis] - 1;
    while (first < last) {
        const int32_t middle = (first + last) / 2;
        if (place < (at[middle] + at[middle + 1]) / 2)
            last = middle;
        else
            first = middle + 1;
    }
    return first;
}

/* The three nodes along one axis. At a face of the field, the missing one is a mirror image if the
 * face is a mirror, and otherwise all three move inward. */
static void choose_nodes(const itl_rank_part *part, int axis, int32_t node, int32_t sources[3],
                         double places[3])
{
    const double *at = part->grid.axes[axis];
    const int32_t last = part->grid.counts[axis] - 1;
    const int side = node == last;
    const double mirror = node == 0 || side ? part->survey.mirrors[axis][side] : NAN;
    const int32_t middle = isnan(mirror) ? ITL_MIN(ITL_MAX(node, 1), last - 1) : node;
    for (int i = 0; i < 3; i++) {
        const int32_t plain = middle - 1 + i;
        const bool beyond = plain < 0 || plain > last;
        sources[i] = !beyond ? plain : mirror != at[node] ? node : 2 * node - plain;
        places[i] = beyond ? 2 * mirror - at[sources[i]] : at[plain];
    }
}

/* Gas takes the distance-weighted mean temperature of the metal around it. */
static void fill_gas(const bool gas[27], float logs[27])
{
    for (int node = 0; node < 27; node++) {
        double sum = 0, total = 0;
        for (int other = 0; gas[node] && other < 27; other++) {
            const int x = node % 3 - other % 3, y = node / 3 % 3 - other / 3 % 3,
                      z = node / 9 - other / 9;
            const double weight =
                gas[other] ? 0 : itl_square(1 / itl_square(x * x + y * y + z * z));
            sum += weight * (gas[other] ? 0 : logs[other]);
            total += weight;
        }
        logs[node] = gas[node] ? (float)(sum / total) : logs[node];
    }
}

bool itl_box_build(const itl_rank_part *part, const int32_t node[3], itl_box *box)
{
    int32_t sources[3][3], gases = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double *at = box->nodes[axis];
        itl_box_faces(part, axis, node[axis], &box->low[axis], &box->high[axis]);
        choose_nodes(part, axis, node[axis], sources[axis], box->nodes[axis]);
        for (int i = 0; i < 3; i++)
            box->factors[axis][i] = 1 / ((at[i] - at[(i + 1) % 3]) * (at[i] - at[(i + 2) % 3]));
    }
    bool gas[27];
    box->hottest = 0;
    for (int i = 0; i < 27; i++) {
        const int32_t x = sources[0][i % 3], y = sources[1][i / 3 % 3], z = sources[2][i / 9];
        gases += gas[i] = itl_is_gas(&part->grid, x, y, z);
        box->logs[i] = gas[i] ? 0 : logf((float)itl_array_at(&part->grid.temperature, x, y, z));
        box->hottest = ITL_MAX(box->hottest, box->logs[i]);
    }
    if (gases && gases < 27)
        fill_gas(gas, box->logs);
    return gases < 27;
}

double itl_box_sample(const itl_box *box, const double point[3])
{
    double weights[3][3], sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double *at = box->nodes[axis], a = point[axis] - at[0], b = point[axis] - at[1],
                     c = point[axis] - at[2];
        weights[axis][0] = b * c * box->factors[axis][0];
        weights[axis][1] = a * c * box->factors[axis][1];
        weights[axis][2] = a * b * box->factors[axis][2];
    }
    const float *row = box->logs;
    for (int k = 0; k < 3; k++)
        for (int j = 0; j < 3; j++, row += 3)
            sum += weights[2][k] * weights[1][j] *
                   (weights[0][0] * row[0] + weights[0][1] * row[1] + weights[0][2] * row[2]);
    return sum;
}

bool itl_line_clip(const itl_line *line, const double low[3], const double high[3], double span[2])
{
    span[0] = -INFINITY;
    span[1] = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        const double along = line->direction[axis], from = low[axis] - line->origin[axis],
                     to = high[axis] - line->origin[axis];
        if (along != 0) {
            span[0] = ITL_MAX(span[0], (along > 0 ? from : to) / along);
            span[1] = ITL_MIN(span[1], (along > 0 ? to : from) / along);
        } else if (from > 0 || to < 0) {
            return false;
        }
    }
    return span[0] < span[1];
}

static double excess(const itl_box *box, const itl_line *line, double distance, double log_level)
{
    double point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = line->origin[axis] + distance * line->direction[axis];
    return itl_box_sample(box, point) - log_level;
}

double itl_box_cross(const itl_box *box, const itl_line *line, const double span[2],
                     double log_level)
{
    if (box->hottest < log_level)
        return -INFINITY;
    double cold = span[1], below = excess(box, line, cold, log_level);
    if (below >= 0)
        return cold;
    for (int probe = PROBES - 1; probe >= 0; probe--) {
        double hot = span[0] + (span[1] - span[0]) * probe / PROBES,
               above = excess(box, line, hot, log_level);
        for (int step = 0; above >= 0; step++) { /* regula falsi */
            const double middle = hot + (cold - hot) * above / (above - below);
            if (step == 3)
                return middle;
            const double value = excess(box, line, middle, log_level);
            *(value >= 0 ? &hot : &cold) = middle;
            *(value >= 0 ? &above : &below) = value;
        }
        cold = hot;
        below = above;
    }
    return -INFINITY;
}
