#include "runtime/history/power.h"

#include <isitl/units.h>

/* The default limits, over the nominal power. */
static const double least_share = 0.25, most_share = 1.25;

/* Of the depth. A power is found to the nearest 0.01 W at best. */
static const double tolerance = 1e-3;

static isitl_status require_power_input(const isitl_stepper *s, isitl_error *error)
{
    const int32_t place = s->places[ITL_SETTING_POWER];
    return place >= 0 && place < isitl_model_input_count(s->model)
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                          "choosing a power needs a model with power among its inputs");
}

isitl_status itl_check_power_limit(const isitl_stepper *s, isitl_stepper_option option,
                                   double value, isitl_error *error)
{
    ITL_TRY(require_power_input(s, error));
    if (option <= ISITL_STEPPER_OPTION_MAX_POWER)
        return isitl_model_check_setting(s->model, s->places[ITL_SETTING_POWER], value, error);
    return value >= 1e-3 && value <= 1e5
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_DATA,
                          "a step in power of %g W cannot be right (expected 0.001 to 100000 W)",
                          value);
}

isitl_status itl_check_target_depth(double depth, isitl_error *error)
{
    return depth >= 1e-6 && depth <= 0.01
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_DATA,
                          "a depth of %g m cannot be right (expected 1e-06 to 0.01 m); a bare "
                          "number is SI, so give its unit",
                          depth);
}

/* Rounds both ends inward, to multiples of the resolution. */
static itl_power_range on_levels(const isitl_stepper *s, double low, double high)
{
    const double level = s->options[ISITL_STEPPER_OPTION_POWER_RESOLUTION];
    if (isnan(level))
        return (itl_power_range){low, high};
    return (itl_power_range){level * ceil(low / level - 1e-9), level * floor(high / level + 1e-9)};
}

isitl_status itl_power_range_of(const isitl_stepper *s, const itl_pass *pass,
                                itl_power_range *range, isitl_error *error)
{
    ITL_TRY(require_power_input(s, error));
    if (!(pass->segment.power > 0 && pass->segment.end > pass->segment.start))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "the vector needs a nominal power and a duration");
    const double nominal = pass->vector.power, least = s->options[ISITL_STEPPER_OPTION_MIN_POWER],
                 most = s->options[ISITL_STEPPER_OPTION_MAX_POWER];
    double trained[2];
    isitl_model_setting_range(s->model, s->places[ITL_SETTING_POWER], trained);
    /* A default gives way to the other limit, if that is set: fmin and fmax pass over a NaN. */
    const double low = fmin(fmin(fmax(least_share * nominal, trained[0]), nominal), most);
    const double high = fmax(fmax(fmin(most_share * nominal, trained[1]), nominal), least);
    *range = on_levels(s, isnan(least) ? low : least, isnan(most) ? high : most);
    return range->low <= range->high
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                          "the limits leave no power: the least is %g W and the most is %g W",
                          range->low, range->high);
}

double itl_depth_at_power(const isitl_stepper *s, const itl_pass *pass, double power,
                          double preheat)
{
    const int32_t place = s->places[ITL_SETTING_POWER];
    double point[ISITL_MAX_INPUTS], sizes[ISITL_TRACK_SIZES];
    itl_pass_point(s, pass, preheat, point);
    point[place] = itl_normalise(&s->model->description->settings[place], power);
    itl_steady_sizes(s->model, point, sizes);
    return sizes[ISITL_DEPTH];
}

/* The preheat is read down to the bottom of a single track, which moves with the power. Between the
 * arrival's two depths the rise is taken to fall as a Gaussian. */
static double preheat_at_power(const isitl_stepper *s, const itl_pass *pass,
                               const itl_arrival *arrival, double power)
{
    itl_arrival moved = *arrival;
    if (arrival->rises[1] > 0 && arrival->rises[1] < arrival->rises[0]) {
        const double bottom =
            itl_depth_at_power(s, pass, power, s->options[ISITL_STEPPER_OPTION_PREHEAT]);
        moved.rises[1] = arrival->rises[0] * pow(arrival->rises[1] / arrival->rises[0],
                                                 itl_square(bottom / arrival->depths[1]));
    }
    return itl_arrival_preheat(s, &moved);
}

static itl_power_choice try_power(const isitl_stepper *s, const itl_pass *pass,
                                  const itl_arrival *arrival, double power)
{
    return (itl_power_choice){
        power, itl_depth_at_power(s, pass, power, preheat_at_power(s, pass, arrival, power))};
}

/* The secant method, which bisects where it would leave what is known to bracket the root. */
static itl_power_choice solve(const isitl_stepper *s, const itl_pass *pass,
                              const itl_arrival *arrival, itl_power_range range, double depth)
{
    const double guess = isnan(s->power) ? pass->vector.power : s->power;
    itl_power_choice last = {0, 0};
    itl_power_choice now = try_power(s, pass, arrival, itl_clamp(guess, range.low, range.high));
    double under = 0, over = INFINITY;
    for (int i = 0; i < 24 && fabs(now.depth - depth) > tolerance * depth; i++) {
        *(now.depth < depth ? &under : &over) = now.power;
        double next =
            now.power + (depth - now.depth) * (now.power - last.power) / (now.depth - last.depth);
        next = next > under && next < over ? next : (under + over) / 2;
        next = itl_clamp(round(100 * next) / 100, range.low, range.high);
        if (next == now.power)
            break;
        last = now;
        now = try_power(s, pass, arrival, next);
    }
    return now;
}

itl_power_choice itl_choose_power(const isitl_stepper *s, const itl_pass *pass,
                                  const itl_arrival *arrival, itl_power_range range, double depth)
{
    const double change = s->options[ISITL_STEPPER_OPTION_MAX_POWER_CHANGE];
    if (!isnan(change + s->power)) {
        const itl_power_range near = on_levels(s, s->power - change, s->power + change);
        range = (itl_power_range){itl_clamp(near.low, range.low, range.high),
                                  itl_clamp(fmax(near.high, near.low), range.low, range.high)};
    }
    const itl_power_choice best = solve(s, pass, arrival, range, depth);
    const double level = s->options[ISITL_STEPPER_OPTION_POWER_RESOLUTION];
    return isnan(level) ? best : try_power(s, pass, arrival, level * round(best.power / level));
}
