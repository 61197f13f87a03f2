#include "surrogate/evaluation/metrics.h"

void itl_score_images(const float *truth, const double *guess, double scale, double *scores)
{
    double mean_t = 0, mean_g = 0, low = INFINITY, high = 0;
    for (int i = 0; i < ITL_PIXELS; i++) {
        mean_t += truth[i] / scale / ITL_PIXELS;
        mean_g += guess[i] / scale / ITL_PIXELS;
        low = fmin(low, truth[i] / scale);
        high = fmax(high, truth[i] / scale);
    }
    if (!(high > low))
        return;
    double variance_t = 0, variance_g = 0, covariance = 0, squared_error = 0;
    for (int i = 0; i < ITL_PIXELS; i++) {
        const double t = truth[i] / scale, g = guess[i] / scale;
        variance_t += itl_square(t - mean_t) / ITL_PIXELS;
        variance_g += itl_square(g - mean_g) / ITL_PIXELS;
        covariance += (t - mean_t) * (g - mean_g) / ITL_PIXELS;
        squared_error += itl_square(t - g) / ITL_PIXELS;
    }
    const double c1 = 0.01 * 0.01, c2 = 0.03 * 0.03;
    scores[ISITL_SSIM] =
        (2 * mean_t * mean_g + c1) * (2 * covariance + c2) /
        ((mean_t * mean_t + mean_g * mean_g + c1) * (variance_t + variance_g + c2));
    scores[ISITL_NRMSE] = sqrt(squared_error) / (high - low);
    scores[ISITL_R2] = 1 - squared_error / variance_t;
}

typedef struct {
    double sum, largest;
    size_t count;
} tally;

static void note(tally *t, double value)
{
    t->sum += value;
    t->largest = fmax(t->largest, value);
    t->count++;
}

static double mean_of(const tally *t)
{
    return t->count ? t->sum / (double)t->count : NAN;
}

typedef struct {
    const itl_grid *grid;
    const itl_overlay *overlay;
    double coldest, hottest;
} comparison;

static double difference(const comparison *c, const itl_comparison *node)
{
    return itl_clamp(node->guess, c->coldest, c->hottest) -
           itl_clamp(node->truth, c->coldest, c->hottest);
}

/* The length of the difference between the two gradients, by differences between metal nodes. */
static double gradient_error(const comparison *c, size_t index)
{
    const itl_comparison *node = c->overlay->nodes + index;
    double squared = 0;
    size_t stride = 1;
    for (int axis = 0; axis < 3; stride *= c->overlay->counts[axis++]) {
        const int32_t at = (int32_t)(index / stride % c->overlay->counts[axis]);
        const int back = at > 0 && !isnan((node - stride)->truth);
        const int ahead = at + 1 < c->overlay->counts[axis] && !isnan(node[stride].truth);
        const double *places = c->grid->axes[axis] + c->overlay->first[axis] + at;
        if (back || ahead)
            squared += itl_square(
                (difference(c, node + ahead * stride) - difference(c, node - back * stride)) /
                (places[ahead] - places[-back]));
    }
    return sqrt(squared);
}

void itl_score_field(const isitl_field *field, const itl_overlay *overlay, double coldest,
                     double hottest, double *scores)
{
    const comparison c = {&field->grid, overlay, coldest, hottest};
    tally box = {0}, shell = {0}, relative = {0}, gradient = {0};
    for (size_t i = 0; i < itl_grid_size(overlay->counts); i++) {
        const itl_comparison *node = &overlay->nodes[i];
        if (!node->in_box || isnan(node->truth))
            continue;
        const double error = fabs(difference(&c, node));
        note(&box, error);
        if (node->truth > coldest && node->truth < hottest) {
            note(&shell, error);
            note(&relative, error / node->truth);
        }
        if (itl_field_is_grid(field))
            note(&gradient, gradient_error(&c, i));
    }
    scores[ISITL_BOX_MAE] = mean_of(&box);
    scores[ISITL_MAX_AE] = box.count ? box.largest : NAN;
    scores[ISITL_SHELL_MAE] = mean_of(&shell);
    scores[ISITL_SHELL_RELATIVE] = mean_of(&relative);
    scores[ISITL_GRADIENT_MAE] = mean_of(&gradient);
    scores[ISITL_GRADIENT_MAX_AE] = gradient.count ? gradient.largest : NAN;
}
