/* A hatch's heat and overlap, and learning from outcomes. */
#include "fixtures.h"
#include "planning/experience.h"
#include "planning/hatch.h"
#include "runtime/core/random.h"

/* By drawing places in a layer, and tracing each through the tracks of the layers above it. */
static double count_unfused(double width, double depth, double rotation)
{
    itl_random random = {7};
    const int draws = 40000;
    int missed = 0;
    for (int draw = 0; draw < draws; draw++) {
        const double x = itl_random_between(&random, 0, 1000),
                     y = itl_random_between(&random, 0, 1000),
                     z = itl_random_between(&random, 0, 1);
        bool melted = false;
        for (int layer = 0; layer < 12; layer++) {
            const double across =
                remainder(x * cos(layer * rotation) + y * sin(layer * rotation), 1);
            melted |= hypot(2 * across / width, (z + layer) / (depth + 1)) < 1;
        }
        missed += !melted;
    }
    return (double)missed / draws;
}

START_TEST(the_unfused_share_is_that_of_rotated_ellipses)
{
    const double rotation = (double[]){67, 90, 0}[_i] * M_PI / 180;
    for (int i = 0; i < 9; i++) {
        const double width = (double[]){0.5, 0.8, 1.05}[i % 3],
                     depth = (double[]){0.3, 1.2, 3}[i / 3];
        NEAR(itl_unfused_share(width, depth, rotation), count_unfused(width, depth, rotation),
             0.008);
    }
}

/* The outcomes come from a boundary that lies two deviations from the criterion's. */
START_TEST(outcomes_give_a_machines_own_probabilities)
{
    static itl_sighting sightings[4000];
    static const double point[ISITL_MAX_INPUTS];
    itl_random random = {9};
    for (size_t i = 0; i < ITL_LENGTH(sightings); i++) {
        const double margin = itl_random_between(&random, -1, 5);
        sightings[i] = (itl_sighting){point, margin, margin + 0.5 * itl_random_normal(&random) > 2};
    }
    itl_experience experience;
    itl_experience_fit(&experience, sightings, ITL_LENGTH(sightings));
    for (int margin = 1; margin <= 3; margin++)
        NEAR(itl_experience_margin(&experience, point, margin), 2 * (margin - 2), 0.2);
    itl_experience_fit(&experience, sightings, 0);
    NEAR(itl_experience_margin(&experience, point, 1.25), 1.25, 0);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_unfused_share_is_that_of_rotated_ellipses, 0, 3);
    tcase_add_test(tests, outcomes_give_a_machines_own_probabilities);
}
