/* The rule that chooses a power: the one at which the model's steady pool, at the local preheat,
 * has a given depth. The stepper applies it to a vector, and a schedule to each piece of one. */
#ifndef ITL_RUNTIME_HISTORY_POWER_H
#define ITL_RUNTIME_HISTORY_POWER_H

#include "runtime/history/stepper.h"

typedef struct {
    double low, high;
} itl_power_range;

typedef struct {
    double power, depth;
} itl_power_choice;

/* For the options from ISITL_STEPPER_OPTION_MIN_POWER on. */
isitl_status itl_check_power_limit(const isitl_stepper *stepper, isitl_stepper_option option,
                                   double value, isitl_error *error);

isitl_status itl_check_target_depth(double depth, isitl_error *error);

/* The powers that the options allow a pass, whose own power is the nominal one. */
isitl_status itl_power_range_of(const isitl_stepper *stepper, const itl_pass *pass,
                                itl_power_range *range, isitl_error *error);

/* The steady depth of a pass at another power. */
double itl_depth_at_power(const isitl_stepper *stepper, const itl_pass *pass, double power,
                          double preheat);

/* The allowed power that comes nearest to `depth`, after the stepper's last. `arrival` is the mean
 * over the place that it is for. */
itl_power_choice itl_choose_power(const isitl_stepper *stepper, const itl_pass *pass,
                                  const itl_arrival *arrival, itl_power_range range, double depth);

/* Adds one of `count` arrivals on a pass. */
static inline void itl_add_to_mean_arrival(itl_arrival *mean, const itl_arrival *arrival,
                                           double count)
{
    for (int i = 0; i < 2; i++) {
        mean->depths[i] = arrival->depths[i];
        mean->rises[i] += arrival->rises[i] / count;
    }
}

#endif
