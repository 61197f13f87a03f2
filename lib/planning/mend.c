/* The nearest change that makes a part safe, by trying changes in rising order of size. */
#include "planning/planner.h"

#include <stdlib.h>

enum {
    POWER,
    SPEED,
    HATCH,
    LAYER,
    CHANGES,
    STEPS = 56, /* up to a factor of 4 */
    PAIR_STRIDE = 4
};

static const double step_factor = 1.025;

static double setting_of(const isitl_planner *planner, const itl_trial *part, int32_t setting)
{
    return itl_setting_at(planner->model->description, setting, part->point);
}

/* False if that is no input, or if the value is outside its trained range. */
static bool move_input(const isitl_planner *planner, int32_t input, double value, itl_trial *part)
{
    const itl_description *d = planner->model->description;
    if (input < 0 || input >= d->input_count || value < d->settings[input].low ||
        value > d->settings[input].high)
        return false;
    part->point[input] = itl_normalise(&d->settings[input], value);
    return true;
}

/* Moves each of the four by its number of steps, and tells whether that is safe. */
static bool is_mended(const isitl_planner *planner, itl_trial part, const int steps[CHANGES],
                      double changed[CHANGES])
{
    const double old[CHANGES] = {setting_of(planner, &part, planner->power),
                                 setting_of(planner, &part, planner->speed), part.hatch,
                                 part.layer};
    for (int i = 0; i < CHANGES; i++)
        changed[i] = steps[i] ? itl_typed(old[i] * pow(step_factor, steps[i])) : NAN;
    const bool powder_follows =
        fabs(setting_of(planner, &part, planner->powder) - part.layer) < 1e-9;
    if ((steps[POWER] && !move_input(planner, planner->power, changed[POWER], &part)) ||
        (steps[SPEED] && !move_input(planner, planner->speed, changed[SPEED], &part)) ||
        (steps[LAYER] && powder_follows &&
         !move_input(planner, planner->powder, changed[LAYER], &part)))
        return false;
    part.hatch = steps[HATCH] ? changed[HATCH] : part.hatch;
    part.layer = steps[LAYER] ? changed[LAYER] : part.layer;
    double results[ITL_PLAN_RESULTS];
    itl_planner_assess(planner, &part, results);
    return results[ISITL_PLAN_REGIME] == ISITL_SAFE;
}

static bool mend_one(const isitl_planner *planner, const itl_trial *part, double changed[CHANGES])
{
    for (int size = 1; size <= STEPS; size++)
        for (int i = 0; i < 2 * CHANGES; i++) {
            int steps[CHANGES] = {};
            steps[i / 2] = i % 2 ? size : -size;
            if (is_mended(planner, *part, steps, changed))
                return true;
        }
    return false;
}

static bool mend_power_and_speed(const isitl_planner *planner, const itl_trial *part,
                                 double changed[CHANGES])
{
    for (int size = PAIR_STRIDE; size <= STEPS; size += PAIR_STRIDE)
        for (int power = -size; power <= size; power += PAIR_STRIDE)
            for (int speed = -size; speed <= size;
                 speed += abs(power) == size ? PAIR_STRIDE : 2 * size)
                if (is_mended(planner, *part, (int[CHANGES]){power, speed}, changed))
                    return true;
    return false;
}

isitl_status isitl_planner_mend(const isitl_planner *planner, const double *inputs,
                                int32_t input_count, const double part[2], double changed[4],
                                isitl_error *error)
{
    ITL_REQUIRE(planner && inputs && part && changed, error);
    itl_trial own;
    ITL_TRY(itl_planner_read_part(planner, inputs, input_count, part, &own, error));
    if (is_mended(planner, own, (int[CHANGES]){}, changed) || !(own.layer > 0) ||
        mend_one(planner, &own, changed) || mend_power_and_speed(planner, &own, changed))
        return ISITL_OK;
    for (int i = 0; i < CHANGES; i++)
        changed[i] = NAN;
    return ISITL_OK;
}
