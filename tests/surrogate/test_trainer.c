/* What the trainer makes of a dataset: inputs, splits, keyholes, and what it refuses. */
#include "fixtures.h"

#include "runtime/core/random.h"

static isitl_dataset *dataset;
static isitl_trainer *trainer;
static isitl_model *model;

static void begin(const char *const *names, double hottest)
{
    isitl_imager *imager = new_imager(ISITL_RECIPE_NESTED, (double[]){1658, hottest}, 2);
    isitl_dataset_destroy(dataset);
    OK(isitl_dataset_create(imager, &dataset, &error));
    isitl_imager_destroy(imager);
    for (; *names; names++)
        OK(isitl_dataset_add_setting(dataset, *names, NULL, &error));
}

static void add(const blob *b, const double *settings, int32_t run)
{
    sampled s = plain_grid();
    sample_blob(&s, b);
    OK(isitl_dataset_add(dataset, s.field, settings, isitl_dataset_setting_count(dataset), run,
                         &error));
    sampled_free(&s);
}

static blob grown(double factor)
{
    blob b = plain_blob;
    b.widths[0] *= factor;
    b.widths[2] *= sqrt(factor);
    return b;
}

static void add_powers(int count)
{
    for (int i = 0; i < count; i++) {
        const blob b = grown(0.8 + 0.04 * i);
        add(&b, (double[]){100 + 10 * i, 70e-6}, -1);
    }
}

static isitl_status train(void)
{
    isitl_model_destroy(model);
    return isitl_trainer_train(trainer, dataset, &model, &error);
}

static void set_up(void)
{
    OK(isitl_trainer_create(context, &trainer, &error));
    OK(isitl_trainer_set_effort(trainer, 0.02, &error));
}

static void tear_down(void)
{
    isitl_model_destroy(model);
    isitl_trainer_destroy(trainer);
    isitl_dataset_destroy(dataset);
}

START_TEST(constants_are_kept_and_guarded)
{
    begin((const char *[]){"power", "spot", NULL}, 2000);
    add_powers(6);
    OK(train());
    ck_assert_int_eq(isitl_model_input_count(model), 1);
    ck_assert_int_eq(isitl_model_find_setting(model, "Spot Size"), 1);
    OK(isitl_model_check_setting(model, 1, 70e-6, &error));
    FAILS(isitl_model_check_setting(model, 1, 80e-6, &error), ISITL_ERROR_RANGE,
          "spot was 7e-05 m in every training run");
}
END_TEST

START_TEST(eight_inputs_of_any_name_and_sign)
{
    begin((const char *[]){"a", "b", "c", "d", "e", "f", "g", "time", NULL}, 2000);
    itl_random random = itl_random_stream(3, 0, 0);
    double settings[8], sizes[3], expected[3];
    blob b;
    for (int run = 0; run <= 40; run++) {
        double sum = 0;
        for (int i = 0; i < 8; i++)
            sum += (settings[i] =
                        itl_random_between(&random, i == 7 ? 1 : -1, 2) * (run < 40 ? 1 : 0.8)) *
                   (i + 1) / 200;
        b = grown(exp(sum - 0.2));
        if (run < 40)
            add(&b, settings, run);
    }
    OK(train());
    isitl_pool *pool;
    OK(isitl_pool_create(model, &pool, &error));
    OK(isitl_pool_predict(pool, settings, 8, &error));
    OK(isitl_pool_size(pool, 0, sizes, &error));
    blob_sizes(&b, 1658, expected);
    for (int i = 0; i < 3; i++)
        CLOSE(sizes[i], expected[i], 0.003);
    isitl_pool_destroy(pool);
}
END_TEST

/* Each run has a quirk of its own, which all its snapshots share. If they straddled the split, the
 * test error would not show it. */
START_TEST(snapshots_of_a_run_stay_together)
{
    begin((const char *[]){"power", "time", NULL}, 2000);
    for (int i = 0; i < 14 * 3; i++) {
        const int run = i / 3;
        const blob b = grown((0.9 + 0.02 * (i % 3)) * (run % 2 ? 1.05 : 0.95));
        add(&b, (double[]){100 + 10 * run, 1e-4 * (1 + i % 3)}, _i ? run : -1);
    }
    OK(train());
    double errors[3];
    ck_assert_int_eq(isitl_model_run_count(model), 14);
    ck_assert_int_eq(isitl_model_test_error(model, errors), 6); /* two whole runs */
    ck_assert_double_gt(errors[ISITL_LENGTH], 0.02);

    isitl_trainer_set_validation(trainer, dataset);
    FAILS(train(), ISITL_ERROR_DATA, "would test nothing");
}
END_TEST

static blob with_keyhole(double power)
{
    blob b = grown(pow(power / 200, 0.3));
    b.keyhole_depth = fmax(power - 120, 0) * 0.15 * MICRON;
    b.keyhole_radius = 35 * MICRON;
    return b;
}

START_TEST(the_free_surface_is_learned)
{
    begin((const char *[]){"power", NULL}, 2000);
    for (int power = 80; power <= 280; power += 20) {
        const blob b = with_keyhole(power);
        add(&b, (double[]){power}, -1);
    }
    OK(isitl_trainer_set_effort(trainer, 0.2, &error));
    OK(train());
    ck_assert(isitl_model_has_free_surface(model));
    isitl_pool *pool;
    OK(isitl_pool_create(model, &pool, &error));
    OK(isitl_pool_predict(pool, (double[]){250}, 1, &error));
    const blob b = with_keyhole(250);
    NEAR(isitl_pool_keyhole_depth(pool), b.keyhole_depth, 0.5 * MICRON);

    double temperatures[3], volume, sizes[3];
    uint8_t regions[3];
    const double points[] = {
        b.centre, 0, -17 * MICRON, b.centre, 0, -22 * MICRON, b.centre - 90 * MICRON, 0, 0};
    OK(isitl_pool_temperature(pool, points, 3, temperatures, regions, &error));
    ck_assert_mem_eq(regions, ((uint8_t[]){ISITL_GAS, ISITL_HOTTER, ISITL_INSIDE}), 3);
    OK(isitl_pool_volume(pool, 0, &volume, &error));
    blob_sizes(&b, 1658, sizes);
    CLOSE(volume,
          M_PI / 6 * sizes[0] * sizes[1] * sizes[2] -
              M_PI / 2 * b.keyhole_depth * pow(b.keyhole_radius, 2),
          0.02);

    OK(isitl_pool_predict(pool, (double[]){90}, 1, &error));
    NEAR(isitl_pool_keyhole_depth(pool), 0, 0);
    isitl_pool_destroy(pool);
}
END_TEST

START_TEST(what_cannot_be_learned_is_refused)
{
    begin((const char *[]){"power", "spot", NULL}, 2000);
    add_powers(1);
    FAILS(train(), ISITL_ERROR_DATA, "too few runs");
    add_powers(4);
    FAILS(train(), ISITL_ERROR_DATA, "too few runs: 4 with distinct settings (blob, ");
    ck_assert_ptr_null(model);

    begin((const char *[]){"power", "spot", NULL}, 9000);
    add_powers(6);
    FAILS(train(), ISITL_ERROR_DATA,
          "the 9000 K level is never reached: the hottest run, blob, peaks at 3300 K");

    begin((const char *[]){"power", "speed", "line energy", NULL}, 2000);
    for (int i = 0; i < 9; i++) {
        const double power = 100 + 10 * i, speed = 0.5 + 0.2 * (i % 3);
        add(&plain_blob, (double[]){power, speed, power / speed}, -1);
    }
    FAILS(train(), ISITL_ERROR_DATA, "line energy is fixed or follows from the other inputs");
}
END_TEST

static int32_t cancel_halfway(void *user, const char *stage, double fraction)
{
    (void)user, (void)stage;
    return fraction > 0.5;
}

START_TEST(a_seed_gives_the_same_bytes_and_training_can_be_cancelled)
{
    OK(isitl_context_set_threads(context, 2, &error));
    begin((const char *[]){"power", "spot", NULL}, 2000);
    add_powers(8);
    isitl_model *first;
    size_t size;
    OK(isitl_trainer_train(trainer, dataset, &first, &error));
    const void *bytes = isitl_model_blob(first, &size);
    OK(train());
    ck_assert_int_eq(memcmp(bytes, isitl_model_blob(model, NULL), size), 0);
    isitl_trainer_set_seed(trainer, 2);
    OK(train());
    ck_assert_int_ne(memcmp(bytes, isitl_model_blob(model, NULL), size), 0);
    isitl_model_destroy(first);

    isitl_context_set_progress(context, cancel_halfway, NULL);
    FAILS(train(), ISITL_ERROR_CANCELLED, "training");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, constants_are_kept_and_guarded);
    tcase_add_test(tests, eight_inputs_of_any_name_and_sign);
    tcase_add_loop_test(tests, snapshots_of_a_run_stay_together, 0, 2);
    tcase_add_test(tests, the_free_surface_is_learned);
    tcase_add_test(tests, what_cannot_be_learned_is_refused);
    tcase_add_test(tests, a_seed_gives_the_same_bytes_and_training_can_be_cancelled);
}
