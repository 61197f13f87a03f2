/* The built-in models, their maps, and the search for settings. */
#include "fixtures.h"
#include "planning/hatch.h"
#include "runtime/core/random.h"

enum {
    POWER,
    SPEED,
    SPOT,
    POWDER,
    SIDE = 60,
    POINTS = SIDE * SIDE
};

static isitl_model *model;
static isitl_pool *pool;
static isitl_planner *planner;
static double inputs[POINTS][4], results[POINTS][ISITL_PLAN_RESULTS];

static void open_alloy(int index, double spot)
{
    OK(isitl_model_load(context, isitl_built_in_model(index), &model, &error));
    OK(isitl_pool_create(model, &pool, &error));
    OK(isitl_planner_create(model, &planner, &error));
    if (spot)
        OK(isitl_planner_set_range(planner, SPOT, spot, spot, &error));
}

static void close_alloy(void)
{
    isitl_planner_destroy(planner);
    isitl_pool_destroy(pool);
    isitl_model_destroy(model);
}

static void predict(const double *at, double sizes[4])
{
    OK(isitl_pool_predict(pool, at, 4, &error));
    OK(isitl_pool_size(pool, isitl_model_melt_level(model), sizes, &error));
    sizes[ISITL_KEYHOLE] = isitl_pool_keyhole_depth(pool);
}

START_TEST(built_in_models_are_small_and_say_what_they_are)
{
    static const double ranges[4][2] = {{20, 1000}, {0.1, 4}, {35e-6, 350e-6}, {0, 160e-6}};
    size_t total = 0, size;
    int32_t alloys = 0;
    for (int index = 0; isitl_built_in_material(index); index++, alloys++) {
        open_alloy(index, 0);
        ck_assert_str_eq(isitl_model_material(model), isitl_built_in_model(index));
        ck_assert_ptr_nonnull(strstr(isitl_model_calibration_origin(model), "doi 10."));
        for (int input = 0; input < 4; input++) {
            double range[2];
            isitl_model_setting_range(model, input, range);
            ck_assert_mem_eq(range, ranges[input], sizeof range);
        }
        isitl_model_blob(model, &total); /* they are all made from one */
        close_alloy();
    }
    isitl_depth_model *depth;
    for (int index = alloys; isitl_built_in_model(index); index++) {
        OK(isitl_depth_model_load(context, index == alloys ? "316l" : "Ti64-depth", &depth,
                                  &error));
        ck_assert_str_eq(isitl_depth_model_material(depth), isitl_built_in_model(index - alloys));
        ck_assert_ptr_nonnull(
            strstr(isitl_depth_model_origin(depth), "not validated on a real camera"));
        isitl_depth_model_blob(depth, &size);
        total += size;
        isitl_depth_model_destroy(depth);
    }
    ck_assert_uint_le(total, 2000000);
    FAILS(isitl_model_load(context, "copper", &model, &error), ISITL_ERROR_FILE, "IN625, IN718");
    FAILS(isitl_depth_model_load(context, "IN999", &depth, &error), ISITL_ERROR_FILE,
          "IN625, IN718");
}

/* Anywhere in the range, where the plate melts well. */
START_TEST(a_built_in_pool_is_physical)
{
    open_alloy(_i, 0);
    itl_random random = {1};
    for (int i = 0; i < 300; i++) {
        double at[4] = {itl_random_between(&random, 50, 420),
                        0.2 * pow(12.5, itl_random_between(&random, 0, 1)),
                        itl_random_between(&random, 45e-6, 170e-6), 30e-6 * (i % 3)};
        double sizes[4], stronger[4], temperature;
        predict(at, sizes);
        if (sizes[ISITL_DEPTH] < 25e-6)
            continue;
        ck_assert_double_lt(sizes[ISITL_KEYHOLE], 1.1 * sizes[ISITL_DEPTH]);
        /* No more can melt than the beam has energy for, at 5 J/mm^3. */
        ck_assert_double_lt(0.6 * sizes[ISITL_WIDTH] * sizes[ISITL_DEPTH] * at[SPEED] * 5e9,
                            at[POWER]);
        isitl_pool_set_clamping(pool, 1);
        OK(isitl_pool_temperature(pool, (double[]){-at[SPOT], 0, -1.5 * sizes[ISITL_DEPTH]}, 1,
                                  &temperature, NULL, &error));
        ck_assert_double_lt(temperature, isitl_model_level(model, isitl_model_melt_level(model)));
        at[POWER] *= 1.3;
        predict(at, stronger);
        ck_assert_double_gt(stronger[ISITL_DEPTH], sizes[ISITL_DEPTH]);
    }
    close_alloy();
}

START_TEST(a_map_is_the_predictions_and_their_criteria)
{
    open_alloy(0, 80e-6);
    OK(isitl_planner_set(planner, ISITL_LAYER, 30e-6, &error));
    OK(isitl_planner_set(planner, ISITL_HATCH, 90e-6, &error));
    OK(isitl_context_set_threads(context, 2, &error));
    OK(isitl_planner_map(planner, SIDE, SIDE, inputs[0], results[0], &error));
    for (int i = 0; i < 4; i++)
        NEAR(inputs[SIDE - 1][i], ((double[]){1000, 0.1, 80e-6, 30e-6})[i], 0);
    int seen[ISITL_SAFE + 1] = {0};
    for (int place = 0; place < POINTS; place++) {
        const double *row = results[place], *risks = row + ISITL_PLAN_RISKS;
        double sizes[4], low[3], high[3];
        predict(inputs[place], sizes);
        OK(isitl_pool_size_interval(pool, isitl_model_melt_level(model), low, high, &error));
        NEAR(row[ISITL_PLAN_SIZES + ISITL_KEYHOLE], sizes[ISITL_KEYHOLE], 0);
        NEAR(row[ISITL_PLAN_LOWS + ISITL_WIDTH], low[ISITL_WIDTH], 0);
        NEAR(row[ISITL_PLAN_HIGHS + ISITL_DEPTH], high[ISITL_DEPTH], 0);
        double hatched[3];
        OK(isitl_planner_results(
            planner, inputs[place], 1, 4,
            (int32_t[]){ISITL_PLAN_UNFUSED, ISITL_PLAN_SLENDERNESS, ISITL_PLAN_HATCH_DEPTH}, 3,
            hatched, &error));
        const double worst = fmax(risks[0], fmax(risks[1], risks[2]));
        if (fabs(risks[ISITL_LACK_OF_FUSION] - 0.5) > 0.03)
            NEAR(risks[ISITL_LACK_OF_FUSION] > 0.5, hatched[0] > 0.001, 0);
        NEAR(risks[ISITL_BALLING] > 0.5, hatched[1] > 16, 0);
        ck_assert_double_ge(hatched[2], sizes[ISITL_DEPTH] * 0.99);
        const int regime = (int)row[ISITL_PLAN_REGIME];
        NEAR(regime < ISITL_MARGINAL ? risks[regime] : 0, worst > 0.5 ? worst : 0, 0);
        NEAR(regime == ISITL_SAFE, worst <= isitl_planner_get(planner, ISITL_RISK), 0);
        seen[regime]++;
    }
    for (int regime = 0; regime <= ISITL_SAFE; regime++)
        ck_assert_int_gt(seen[regime], 5);
    close_alloy();
}

static double keyholing_risk(double power, double speed)
{
    double risk;
    OK(isitl_planner_results(planner, (double[]){power, speed, 100e-6, 0}, 1, 4,
                             (int32_t[]){ISITL_PLAN_RISKS + ISITL_KEYHOLING}, 1, &risk, &error));
    return risk;
}

START_TEST(a_slow_keyhole_is_porous_and_a_set_limit_judges_its_shape_instead)
{
    open_alloy(1, 0);
    ck_assert_double_gt(keyholing_risk(320, 0.35), 0.9);
    ck_assert_double_lt(keyholing_risk(320, 0.9), 0.1);
    ck_assert_double_lt(keyholing_risk(40, 0.35), 0.1);
    OK(isitl_planner_set(planner, ISITL_KEYHOLE_LIMIT, 1.5, &error));
    for (int power = 100; power < 400; power += 20) {
        double sizes[4];
        predict((double[]){power, 0.9, 100e-6, 0}, sizes);
        NEAR(keyholing_risk(power, 0.9) > 0.5, sizes[ISITL_WIDTH] < 1.5 * sizes[ISITL_DEPTH], 0);
    }
    close_alloy();
}

/* By drawing sizes from the intervals, and counting. */
START_TEST(risks_are_probabilities)
{
    open_alloy(0, 80e-6);
    OK(isitl_planner_set(planner, ISITL_KEYHOLE_LIMIT, 1.5, &error));
    OK(isitl_planner_set_range(planner, POWER, 180, 180, &error));
    OK(isitl_planner_set_range(planner, SPEED, 0.55, 0.55, &error));
    OK(isitl_planner_set(planner, ISITL_LAYER, 40e-6, &error));
    OK(isitl_planner_map(planner, 1, 1, inputs[0], results[0], &error));
    const double *row = results[0], hatch = row[ISITL_PLAN_WIDEST_HATCH];
    itl_random random = {3};
    double unfused = 0, keyholes = 0, sizes[3];
    for (int draw = 0; draw < 20000; draw++) {
        for (int i = 0; i < 3; i++)
            sizes[i] = row[i] *
                       pow(row[ISITL_PLAN_HIGHS + i] / row[i], itl_random_normal(&random) / 1.645);
        unfused += itl_unfused_share(sizes[1] / hatch, sizes[2] / 40e-6, 67 * M_PI / 180) > 0.001;
        keyholes += sizes[1] < 1.5 * sizes[2];
    }
    NEAR(keyholes / 20000, row[ISITL_PLAN_RISKS + ISITL_KEYHOLING], 0.01);
    NEAR(unfused / 20000, isitl_planner_get(planner, ISITL_RISK), 0.07);
    close_alloy();
}

/* Each target is taken from a prediction, so that some settings give it. */
START_TEST(solved_settings_give_the_target)
{
    itl_random random = {5};
    for (int trial = 0; trial < 4; trial++) {
        const double at[4] = {itl_random_between(&random, 120, 540),
                              itl_random_between(&random, 0.25, 2),
                              itl_random_between(&random, 50e-6, 130e-6)};
        double sizes[4], targets[4] = {NAN, NAN, NAN, NAN};
        open_alloy(_i, at[SPOT]);
        predict(at, sizes);
        targets[trial == 3 ? ISITL_KEYHOLE : ISITL_DEPTH] =
            sizes[trial == 3 ? ISITL_KEYHOLE : ISITL_DEPTH];
        targets[ISITL_WIDTH] = trial == 1 ? sizes[ISITL_WIDTH] : NAN;
        if (trial == 2)
            OK(isitl_planner_set_range(planner, SPEED, at[SPEED], at[SPEED], &error));
        OK(isitl_planner_solve(planner, targets, inputs[0], results[0], &error));
        predict(inputs[0], sizes);
        ck_assert(!isitl_pool_extrapolated(pool));
        for (int size = 0; size < 4; size++)
            if (!isnan(targets[size]))
                CLOSE(sizes[size], targets[size], 1e-5);
        if (trial == 2)
            CLOSE(inputs[0][POWER], at[POWER], 1e-4);
        close_alloy();
    }
}

START_TEST(the_fastest_build_is_safe_and_beats_every_point_of_a_map)
{
    open_alloy(_i / 2, 90e-6);
    OK(isitl_planner_set(planner, ISITL_LAYER, 25e-6, &error));
    OK(isitl_planner_set(planner, ISITL_HATCH, _i % 2 * 80e-6, &error));
    double found[4], best[ISITL_PLAN_RESULTS], most = 0;
    OK(isitl_planner_solve(planner, NULL, found, best, &error));
    OK(isitl_planner_set(planner, ISITL_HATCH, _i % 2 ? 80e-6 : best[ISITL_PLAN_WIDEST_HATCH],
                         &error));
    OK(isitl_planner_map(planner, SIDE, SIDE, inputs[0], results[0], &error));
    for (int place = 0; place < POINTS; place++)
        if (results[place][ISITL_PLAN_REGIME] == ISITL_SAFE)
            most = fmax(most, results[place][ISITL_PLAN_RATE]);
    NEAR(best[ISITL_PLAN_REGIME], ISITL_SAFE, 0);
    NEAR(best[ISITL_PLAN_RATE] / most, 1.09, 0.1); /* it is rounded to three digits */
    CLOSE(best[ISITL_PLAN_RATE],
          found[SPEED] * 25e-6 * (_i % 2 ? 80e-6 : best[ISITL_PLAN_WIDEST_HATCH]), 1e-9);
    close_alloy();
}

static isitl_status solve(double width, double depth)
{
    return isitl_planner_solve(planner, (double[]){NAN, width, depth, NAN}, inputs[0], results[0],
                               &error);
}

START_TEST(it_says_when_there_are_no_settings)
{
    open_alloy(0, 0);
    FAILS(solve(NAN, 50e-6), ISITL_ERROR_ARGUMENT, "spot is missing");
    OK(isitl_planner_set_range(planner, SPOT, 60e-6, 100e-6, &error));
    FAILS(isitl_planner_map(planner, 2, 2, inputs[0], results[0], &error), ISITL_ERROR_ARGUMENT,
          "one spot");
    FAILS(solve(NAN, 9e-3), ISITL_ERROR_RANGE,
          "no settings within the ranges give a depth of 9000");
    FAILS(solve(60e-6, 400e-6), ISITL_ERROR_RANGE, "together with");
    FAILS(solve(NAN, 50), ISITL_ERROR_DATA, "give its unit");
    FAILS(solve(NAN, NAN), ISITL_ERROR_ARGUMENT, "layer");
    OK(isitl_planner_set(planner, ISITL_KEYHOLE_LIMIT, 1.5, &error));
    OK(solve(NAN, 400e-6));
    NEAR(results[0][ISITL_PLAN_REGIME], ISITL_KEYHOLING, 0);
    FAILS(isitl_planner_set(planner, ISITL_HATCH, 90, &error), ISITL_ERROR_DATA, "give its unit");
    FAILS(isitl_planner_set_range(planner, POWER, 100, 9000, &error), ISITL_ERROR_RANGE,
          "far outside");
    OK(isitl_planner_set(planner, ISITL_HATCH, 400e-6, &error));
    OK(isitl_planner_set(planner, ISITL_LAYER, 30e-6, &error));
    FAILS(solve(NAN, NAN), ISITL_ERROR_RANGE, "are safe");
    OK(isitl_planner_set_range(planner, POWER, 200, 200, &error));
    OK(isitl_planner_set_range(planner, SPEED, 1, 1, &error));
    FAILS(solve(100e-6, 50e-6), ISITL_ERROR_ARGUMENT, "needs 2 of the inputs free");
    close_alloy();
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, built_in_models_are_small_and_say_what_they_are);
    tcase_add_loop_test(tests, a_built_in_pool_is_physical, 0, 4);
    tcase_add_test(tests, a_map_is_the_predictions_and_their_criteria);
    tcase_add_test(tests, a_slow_keyhole_is_porous_and_a_set_limit_judges_its_shape_instead);
    tcase_add_test(tests, risks_are_probabilities);
    tcase_add_loop_test(tests, solved_settings_give_the_target, 0, 4);
    tcase_add_loop_test(tests, the_fastest_build_is_safe_and_beats_every_point_of_a_map, 0, 8);
    tcase_add_test(tests, it_says_when_there_are_no_settings);
}
