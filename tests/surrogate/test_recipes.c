/* Both recipes and their transfers, scored on simulations that they never saw. */
#include "fixtures.h"

#include "runtime/model/model.h"

static const sweep usual = {"316L", {100, 180}, {0.5, 1.0}, {5, 4}};

static isitl_imager *imager_for(const isitl_model *parent, const double *levels, int32_t count)
{
    isitl_imager *imager;
    OK(isitl_imager_create_for(parent, &imager, &error));
    if (count)
        OK(isitl_imager_set_levels(imager, levels, count, &error));
    return imager;
}

START_TEST(the_paper_recipe_learns_and_transfers)
{
    OK(isitl_context_set_threads(context, 2, &error));
    isitl_model *parent =
        learn(NULL, image_sweep(&usual, new_imager(ISITL_RECIPE_PAPER, (double[]){1658}, 1)), 0.15);
    const double first = score_on(parent, "316L", 131, 0.72, ISITL_NRMSE, 0);
    NEAR(first, 0, 0.045);

    const sweep few = {"316L", {100, 180}, {0.5, 1.0}, {3, 3}};
    isitl_model *child =
        learn(parent, image_sweep(&few, imager_for(parent, (double[]){2000}, 1)), 0.3);
    ck_assert_int_eq(isitl_model_level_count(child), 2);
    CLOSE(score_on(child, "316L", 131, 0.72, ISITL_NRMSE, 0), first, 0.05);
    NEAR(score_on(child, "316L", 131, 0.72, ISITL_NRMSE, 1), 0, 0.07);
    NEAR(score_on(child, "316L", 131, 0.72, ISITL_SIZE_ERROR, 1), 0, 0.04);
    NEAR(score_on(child, "316L", 131, 0.72, ISITL_SHELL_RELATIVE, 0), 0, 0.025);
    isitl_model_destroy(child);

    /* A level that the parent has is tuned too, if it does not fit the new runs. */
    const sweep weaker = {"316L", {70, 95}, {0.9, 1.3}, {3, 3}};
    child = learn(parent, image_sweep(&weaker, imager_for(parent, NULL, 0)), 0.3);
    NEAR(score_on(child, "316L", 78, 1.2, ISITL_NRMSE, 0), 0,
         0.7 * score_on(parent, "316L", 78, 1.2, ISITL_NRMSE, 0));
    isitl_model_destroy(child);

    /* It has no regression that modes could come from. */
    parent->description->mode_count = 1;
    itl_blob_write_checksums(parent->blob);
    FAILS(isitl_model_open_blob(context, parent->blob.bytes, parent->blob.size, &child, &error),
          ISITL_ERROR_FORMAT, "damaged");
    isitl_model_destroy(parent);
}
END_TEST

START_TEST(levels_are_chosen_from_the_runs)
{
    isitl_model *model =
        learn(NULL, image_sweep(&usual, new_imager(ISITL_RECIPE_NESTED, NULL, 0)), 0.1);
    const int32_t melt = isitl_model_melt_level(model), count = isitl_model_level_count(model);
    CLOSE(isitl_model_level(model, melt), 1658, 0);
    CLOSE(isitl_model_level(model, melt + 1), 1723, 0);
    ck_assert(isitl_model_level(model, 0) < 1300 && isitl_model_level(model, count - 1) > 2800);
    NEAR(score_on(model, "316L", 131, 0.72, ISITL_SHELL_RELATIVE, 0), 0, 0.001);
    NEAR(score_on(model, "316L", 190, 0.47, ISITL_NRMSE, melt), 0, 0.004);
    NEAR(score_on(model, "316L", 131, 0.72, ISITL_COVERAGE, melt), 0.8, 0.21);
    double errors[3];
    ck_assert_int_eq(isitl_model_test_error(model, errors), 3);
    ck_assert(errors[ISITL_DEPTH] > 0 && errors[ISITL_DEPTH] < 0.005);
    isitl_model_destroy(model);
}
END_TEST

START_TEST(runs_that_do_not_melt_are_data)
{
    const sweep weak = {"316L", {_i ? 14 : 21, 60}, {0.5, 1.5}, {8, 4}};
    isitl_model *model = learn(
        NULL, image_sweep(&weak, new_imager(ISITL_RECIPE_NESTED, (double[]){1658, 2200}, 2)), 0.1);
    /* A colder level is added, unless the coldest runs lie below any that closes in the hottest. */
    ck_assert_int_eq(isitl_model_melt_level(model) > 0, !_i);
    const int32_t melt = isitl_model_melt_level(model);
    int melting = 0;
    for (int power = 21; power < 45; power += 2) {
        NEAR(score_on(model, "316L", power, 0.9, ISITL_MISCALLED, melt), 0, 0);
        melting += !isnan(score_on(model, "316L", power, 0.9, ISITL_SIZE_ERROR, melt));
    }
    ck_assert(melting > 2 && melting < 10);
    /* Its peak is between the last two levels, and the field runs all the way up to it. */
    NEAR(score_on(model, "316L", 33, 0.9, ISITL_SHELL_RELATIVE, 0), 0, 0.01);
    isitl_model_destroy(model);
}
END_TEST

START_TEST(transfer_beats_training_afresh)
{
    const sweep other = {"Ti64", {100, 180}, {0.5, 1.0}, {4, 2}};
    isitl_model *parent = learn(NULL,
                                image_sweep(&(sweep){"316L", {90, 200}, {0.45, 1.3}, {5, 5}},
                                            new_imager(ISITL_RECIPE_NESTED, NULL, 0)),
                                0.1);
    isitl_model *child = learn(parent, image_sweep(&other, imager_for(parent, NULL, 0)), 0.1);
    isitl_model *afresh =
        learn(NULL, image_sweep(&other, new_imager(ISITL_RECIPE_NESTED, NULL, 0)), 0.1);
    const int32_t melt = isitl_model_melt_level(child);
    CLOSE(isitl_model_level(child, melt), 1873, 0);
    for (int i = 0; i < 2; i++) {
        const isitl_metric metric = i ? ISITL_SHELL_MAE : ISITL_SIZE_ERROR;
        NEAR(score_on(child, "Ti64", 141, 0.72, metric, melt), 0,
             score_on(afresh, "Ti64", 141, 0.72, metric, melt) / 2);
    }

    const sweep few = {"316L", {100, 180}, {0.5, 1.0}, {3, 2}};
    isitl_model *further =
        learn(parent, image_sweep(&few, imager_for(parent, (double[]){3500}, 1)), 0.1);
    const int32_t added = isitl_model_level_count(parent);
    CLOSE(isitl_model_level(further, added), 3500, 0);
    NEAR(score_on(further, "316L", 141, 0.72, ISITL_SIZE_ERROR, added), 0, 0.01);
    isitl_model_destroy(further);
    isitl_model_destroy(afresh);
    isitl_model_destroy(child);
    isitl_model_destroy(parent);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_paper_recipe_learns_and_transfers);
    tcase_add_test(tests, levels_are_chosen_from_the_runs);
    tcase_add_loop_test(tests, runs_that_do_not_melt_are_data, 0, 2);
    tcase_add_test(tests, transfer_beats_training_afresh);
}
