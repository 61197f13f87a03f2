/* Calibration, on tracks made by distorting a model's own sizes in a known way. */
#include "fixtures.h"
#include "runtime/core/random.h"
#include "runtime/model/model.h"

static isitl_model *base_model(isitl_recipe recipe)
{
    return learn(NULL,
                 image_sweep(&(sweep){"316L", {90, 200}, {0.6, 1.3}, {4, 3}},
                             new_imager(recipe, (double[]){1400, 1658, 2000}, 3)),
                 0.01);
}

/* The melt pool's sizes, and the low and high ends of their intervals. */
static void predict(const isitl_model *model, const double inputs[2], double sizes[3][3])
{
    isitl_pool *pool;
    OK(isitl_pool_create(model, &pool, &error));
    OK(isitl_pool_predict(pool, inputs, 2, &error));
    OK(isitl_pool_size(pool, 1, sizes[0], &error));
    OK(isitl_pool_size_interval(pool, 1, sizes[1], sizes[2], &error));
    isitl_pool_destroy(pool);
}

typedef struct {
    double inputs[2], sizes[4];
} track;

static track measure(const isitl_model *model, itl_random *random, double most_power, double noise)
{
    track t = {{itl_random_between(random, 90, most_power), itl_random_between(random, 0.6, 1.3)}};
    double sizes[3][3];
    predict(model, t.inputs, sizes);
    t.sizes[ISITL_LENGTH] = t.sizes[ISITL_KEYHOLE] = NAN;
    t.sizes[ISITL_WIDTH] = 0.8 * sizes[0][ISITL_WIDTH] * exp(noise * itl_random_normal(random));
    t.sizes[ISITL_DEPTH] = sizes[0][ISITL_DEPTH] * 1.4 * pow(t.inputs[0] / 140, 0.6) *
                           exp(2 * noise * itl_random_normal(random));
    return t;
}

static track *measure_many(const isitl_model *model, int count, double most_power, double noise)
{
    static track tracks[200];
    itl_random random = {count};
    for (int i = 0; i < count; i++)
        tracks[i] = measure(model, &random, most_power, noise);
    return tracks;
}

static isitl_model *calibrate(const isitl_model *model, const track *list, int count,
                              double *comparison)
{
    isitl_tracks *tracks;
    isitl_model *made;
    OK(isitl_tracks_create(model, &tracks, &error));
    for (int i = 0; i < count; i++)
        OK(isitl_tracks_add(tracks, list[i].inputs, 2, list[i].sizes, &error));
    OK(isitl_tracks_calibrate(tracks, "the bench", comparison, &made, &error));
    isitl_tracks_destroy(tracks);
    return made;
}

static double largest_error(const isitl_model *base, const isitl_model *model)
{
    itl_random random = {1000};
    double largest = 0, sizes[3][3];
    for (int i = 0; i < 50; i++) {
        const track t = measure(base, &random, 200, 0);
        predict(model, t.inputs, sizes);
        for (int size = ISITL_WIDTH; size <= ISITL_DEPTH; size++)
            largest = fmax(largest, fabs(sizes[0][size] / t.sizes[size] - 1));
    }
    return largest;
}

START_TEST(a_dozen_tracks_mend_unseen_ones_and_a_stray_one_does_little_harm)
{
    isitl_model *base = base_model(ISITL_RECIPE_NESTED);
    track *tracks = measure_many(base, 12, 200, 0.01);
    ck_assert_double_gt(largest_error(base, base), 0.3);
    for (int stray = 0; stray < 2; stray++) {
        tracks[5].sizes[ISITL_DEPTH] *= stray ? 4 : 1;
        isitl_model *model = calibrate(base, tracks, 12, NULL);
        ck_assert_double_lt(largest_error(base, model), 0.13);
        NEAR(isitl_model_calibration(model, ISITL_WIDTH, ISITL_CALIBRATION_BEFORE), 0.25, 0.02);
        NEAR(isitl_model_calibration(model, ISITL_WIDTH, ISITL_CALIBRATION_AFTER), 0, 0.02);
        NEAR(isitl_model_calibration(model, ISITL_LENGTH, ISITL_CALIBRATION_TRACKS), 0, 0);
        isitl_model_destroy(model);
    }
    isitl_model_destroy(base);
}

START_TEST(the_whole_field_moves)
{
    isitl_model *models[2] = {base_model(ISITL_RECIPE_NESTED)};
    track *tracks = measure_many(models[0], 8, 200, 0);
    for (int i = 0; i < 8; i++)
        tracks[i].sizes[ISITL_LENGTH] = 4 * tracks[i].sizes[ISITL_WIDTH];
    models[1] = calibrate(models[0], tracks, 8, NULL);
    const double inputs[2] = {150, 0.9},
                 places[3][3] = {{-0.8, 0.1, -0.2}, {-0.1, 0.48, -0.1}, {-0.25, 0, -0.95}};
    double sizes[2][3][3], temperatures[2][3], points[3][3];
    for (int which = 0; which < 2; which++) {
        isitl_pool *pool;
        predict(models[which], inputs, sizes[which]);
        for (int i = 0; i < 9; i++)
            points[i / 3][i % 3] = places[i / 3][i % 3] * sizes[which][0][i % 3];
        OK(isitl_pool_create(models[which], &pool, &error));
        OK(isitl_pool_predict(pool, inputs, 2, &error));
        OK(isitl_pool_temperature(pool, points[0], 3, temperatures[which], NULL, &error));
        isitl_pool_destroy(pool);
        isitl_model_destroy(models[which]);
    }
    for (int i = 0; i < 3; i++) {
        ck_assert_double_gt(fabs(sizes[1][0][i] / sizes[0][0][i] - 1), 0.1);
        CLOSE(temperatures[1][i], temperatures[0][i], 1e-4);
    }
}

START_TEST(a_left_out_track_is_predicted_as_if_it_and_its_repeat_had_not_been_given)
{
    isitl_model *base = base_model(ISITL_RECIPE_NESTED);
    track *tracks = measure_many(base, 9, 200, 0.1);
    memcpy(tracks[0].inputs, tracks[8].inputs, sizeof tracks->inputs);
    double comparison[9][4][3], sizes[3][3];
    isitl_model *all = calibrate(base, tracks, 9, comparison[0][0]),
                *rest = calibrate(base, tracks + 1, 7, NULL);
    predict(rest, tracks[8].inputs, sizes);
    for (int size = ISITL_WIDTH; size <= ISITL_DEPTH; size++) {
        NEAR(comparison[8][size][0], tracks[8].sizes[size], 0);
        CLOSE(comparison[0][size][2], sizes[0][size], 1e-6);
        CLOSE(comparison[8][size][2], sizes[0][size], 1e-6);
    }
    isitl_model_destroy(rest);
    isitl_model_destroy(all);
    isitl_model_destroy(base);
}

START_TEST(intervals_hold_new_tracks_and_widen_away_from_the_old)
{
    isitl_model *base = base_model(ISITL_RECIPE_NESTED),
                *model = calibrate(base, measure_many(base, 200, 120, 0.08), 200, NULL);
    itl_random random = {7};
    double sizes[3][3], far[3][3], held = 0;
    for (int i = 0; i < 500; i++) {
        const track t = measure(base, &random, 120, 0.08);
        predict(model, t.inputs, sizes);
        for (int size = ISITL_WIDTH; size <= ISITL_DEPTH; size++)
            held += sizes[1][size] < t.sizes[size] && t.sizes[size] < sizes[2][size];
    }
    NEAR(held / 1000, 0.9, 0.04);
    NEAR(isitl_model_calibration(model, ISITL_DEPTH, ISITL_CALIBRATION_COVERAGE), 0.9, 0.05);
    predict(model, (double[]){105, 0.9}, sizes);
    predict(model, (double[]){200, 0.9}, far);
    ck_assert_double_gt(log(far[2][2] / far[1][2]), 1.2 * log(sizes[2][2] / sizes[1][2]));
    ck_assert_double_gt(sizes[2][ISITL_LENGTH] / sizes[1][ISITL_LENGTH], 2); /* never measured */
    isitl_model_destroy(model);
    isitl_model_destroy(base);
}

START_TEST(a_second_calibration_builds_on_the_first_and_survives_a_file)
{
    isitl_model *base = base_model(ISITL_RECIPE_NESTED), *loaded;
    track *tracks = measure_many(base, 20, 200, 0);
    isitl_model *first = calibrate(base, tracks, 20, NULL);
    for (int i = 0; i < 15; i++) {
        tracks[i].sizes[ISITL_WIDTH] = 0;
        tracks[i].sizes[ISITL_DEPTH] *= 1.2;
    }
    isitl_model *second = calibrate(first, tracks, 15, NULL);
    OK(isitl_model_save(second, scratch_path("m.h5"), &error));
    OK(isitl_model_load(context, scratch_path("m.h5"), &loaded, &error));
    double before[3][3], after[3][3];
    predict(first, (double[]){140, 0.9}, before);
    predict(loaded, (double[]){140, 0.9}, after);
    CLOSE(after[0][ISITL_DEPTH], 1.2 * before[0][ISITL_DEPTH], 0.02);
    NEAR(after[2][ISITL_WIDTH], before[2][ISITL_WIDTH], 0);
    NEAR(isitl_model_calibration(loaded, ISITL_WIDTH, ISITL_CALIBRATION_TRACKS), 20, 0);
    ck_assert_str_eq(isitl_model_calibration_origin(loaded),
                     "on 15 tracks from the bench; before that on 20 tracks from the bench");
    ck_assert_str_eq(isitl_model_calibration_origin(base), "");
    isitl_model_destroy(loaded);
    isitl_model_destroy(second);
    isitl_model_destroy(first);
    isitl_model_destroy(base);
}

START_TEST(a_model_with_no_history_knows_its_table_by_its_figures)
{
    isitl_model *base = base_model(ISITL_RECIPE_NESTED);
    track *tracks = measure_many(base, 8, 200, 0.1);
    isitl_model *first = calibrate(base, tracks, 8, NULL);
    first->history = nullptr;
    for (int changed = 0; changed < 2; changed++) {
        for (int i = 0; i < 8; i++)
            tracks[i].sizes[ISITL_DEPTH] *= changed ? 1.1 : 1;
        isitl_model *second = calibrate(first, tracks, 8, NULL);
        double before[3][3], after[3][3];
        predict(first, (double[]){140, 0.9}, before);
        predict(second, (double[]){140, 0.9}, after);
        NEAR(after[0][ISITL_WIDTH], before[0][ISITL_WIDTH], 0);
        ck_assert_int_eq(after[0][ISITL_DEPTH] > before[0][ISITL_DEPTH], changed);
        ck_assert_int_eq(isitl_model_calibration_inherited(second, ISITL_DEPTH), !changed);
        isitl_model_destroy(second);
    }
    isitl_model_destroy(first);
    isitl_model_destroy(base);
}

static isitl_status load(isitl_tracks *tracks, const char *text)
{
    return isitl_tracks_add_table(tracks, scratch_file("t.csv", text), &error);
}

START_TEST(a_table_may_have_blanks_and_rows_for_other_settings)
{
    isitl_model *base = base_model(ISITL_RECIPE_NESTED), *model;
    isitl_tracks *tracks;
    OK(isitl_tracks_create(base, &tracks, &error));
    OK(load(tracks,
            "Power (W);Scan speed [mm/s];spot (um);powder;Melt pool width (um);depth (mm);note\n"
            "100;800;70;0;90,5;;\n120;800;70;0;n/a;0,04;cracked\n140;800;70;0;;;\n"
            ";800;70;0;99;0,05;\n2000;800;70;0;99;0,05;\n"));
    ck_assert_int_eq(isitl_tracks_count(tracks), 2);
    ck_assert_ptr_nonnull(strstr(isitl_tracks_remarks(tracks), "2 of the rows are left out"));
    ck_assert_ptr_nonnull(strstr(isitl_tracks_remarks(tracks), "row 5: its power is blank"));
    ck_assert_ptr_nonnull(strstr(isitl_tracks_remarks(tracks), "lacks them: spot, powder"));
    double comparison[2][4][3];
    OK(isitl_tracks_calibrate(tracks, NULL, comparison[0][0], &model, &error));
    CLOSE(comparison[0][ISITL_WIDTH][0], 90.5e-6, 1e-12);
    CLOSE(comparison[1][ISITL_DEPTH][0], 40e-6, 1e-12);
    ck_assert(isnan(comparison[1][ISITL_WIDTH][0]));
    isitl_model_destroy(model);
    isitl_tracks_destroy(tracks);
    isitl_model_destroy(base);
}

START_TEST(bad_tracks_are_refused_and_add_nothing)
{
    isitl_model *base = base_model(ISITL_RECIPE_NESTED), *paper = base_model(ISITL_RECIPE_PAPER),
                *model;
    isitl_tracks *tracks;
    FAILS(isitl_tracks_create(paper, &tracks, &error), ISITL_ERROR_UNSUPPORTED, "nested");
    OK(isitl_tracks_create(base, &tracks, &error));
    FAILS(load(tracks, "power,speed,width\n100,0.8,1e-4\n100,0.8,90\n"), ISITL_ERROR_DATA,
          "row 3: a width of 90 m");
    FAILS(load(tracks, "power,speed,width\n100,800,1e-4\n"), ISITL_ERROR_DATA, "800 mm/s");
    FAILS(load(tracks, "power,speed,depth\n100,0.8,-1e-4\n"), ISITL_ERROR_DATA, "positive");
    FAILS(load(tracks, "power,speed,depth\n100,0.8,deep\n"), ISITL_ERROR_DATA, "row 2, depth");
    FAILS(load(tracks, "power,width\n100,1e-4\n"), ISITL_ERROR_DATA, "named speed");
    FAILS(load(tracks, "power,speed,size\n100,0.8,1e-4\n"), ISITL_ERROR_DATA, "named width");
    FAILS(load(tracks, "power,speed,width,track width\n100,0.8,1e-4,1e-4\n"), ISITL_ERROR_DATA,
          "both");
    FAILS(load(tracks, "power,speed,width\n900,0.8,1e-4\n"), ISITL_ERROR_RANGE, "far outside");
    FAILS(isitl_tracks_calibrate(tracks, "", NULL, &model, &error), ISITL_ERROR_DATA, "no tracks");
    OK(load(tracks, "power,speed,keyhole_depth\n100,0.8,1e-4\n"));
    FAILS(isitl_tracks_calibrate(tracks, "", NULL, &model, &error), ISITL_ERROR_DATA,
          "no free surface");
    OK(load(tracks, "power,speed,width (um)\n100,0.8,0.09\n"));
    FAILS(isitl_tracks_calibrate(tracks, "", NULL, &model, &error), ISITL_ERROR_DATA,
          "check its unit");
    ck_assert_ptr_null(model);
    isitl_tracks_destroy(tracks);
    isitl_model_destroy(paper);
    isitl_model_destroy(base);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_dozen_tracks_mend_unseen_ones_and_a_stray_one_does_little_harm);
    tcase_add_test(tests, the_whole_field_moves);
    tcase_add_test(tests, a_left_out_track_is_predicted_as_if_it_and_its_repeat_had_not_been_given);
    tcase_add_test(tests, intervals_hold_new_tracks_and_widen_away_from_the_old);
    tcase_add_test(tests, a_second_calibration_builds_on_the_first_and_survives_a_file);
    tcase_add_test(tests, a_model_with_no_history_knows_its_table_by_its_figures);
    tcase_add_test(tests, a_table_may_have_blanks_and_rows_for_other_settings);
    tcase_add_test(tests, bad_tracks_are_refused_and_add_nothing);
}
