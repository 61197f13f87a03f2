/* The model of all alloys: what must hold of its answers, whatever runs it learned from. */
#include "runtime/core/random.h"
#include "runtime/loading/alloy_bank.h"
#include "support.h"

#include <isitl/isitl.h>

static const double usual[] = {200, 0.8, 80e-6, 30e-6, 300};

typedef struct {
    isitl_model *model;
    isitl_pool *pool;
    double solidus, inputs[ITL_ALLOY_INPUTS];
} subject;

static subject open_alloy(int index)
{
    subject s;
    OK(isitl_model_load(context, isitl_built_in_material(index), &s.model, &error));
    OK(isitl_pool_create(s.model, &s.pool, &error));
    s.solidus = isitl_model_level(s.model, isitl_model_melt_level(s.model));
    memcpy(s.inputs, usual, sizeof usual);
    return s;
}

static void close_alloy(subject *s)
{
    isitl_pool_destroy(s->pool);
    isitl_model_destroy(s->model);
}

static void predict(const subject *s, double sizes[3])
{
    if (isitl_pool_predict(s->pool, s->inputs, ITL_ALLOY_INPUTS, &error) ||
        isitl_pool_size(s->pool, ITL_ALLOY_MELT_LEVEL, sizes, &error))
        ck_abort_msg("%s", error.message);
}

static void draw_settings(subject *s, itl_random *random)
{
    for (int i = 0; i < ITL_ALLOY_INPUTS; i++)
        s->inputs[i] = itl_denormalise(&s->model->description->settings[i],
                                       itl_random_between(random, -0.9, 0.9));
    s->inputs[ITL_ALLOY_POWDER] *= (double)(itl_random_bits(random) % 2);
}

/* Until the pool is a familiar one, and over 20 um deep. */
static void draw_pool(subject *s, itl_random *random, double sizes[3])
{
    do {
        draw_settings(s, random);
        predict(s, sizes);
    } while (sizes[ISITL_DEPTH] < 20e-6 || isitl_pool_extrapolated(s->pool));
}

static double temperature_at(const subject *s, double x, double y, double z, uint8_t *region)
{
    double temperature;
    if (isitl_pool_temperature(s->pool, (double[]){x, y, z}, 1, &temperature, region, &error))
        ck_abort_msg("%s", error.message);
    return temperature;
}

START_TEST(a_built_in_name_gives_the_model_of_its_material)
{
    subject s = open_alloy(_i);
    isitl_material *material;
    isitl_model *model;
    OK(isitl_material_load(context, isitl_built_in_material(_i), &material, &error));
    OK(isitl_model_from_material(material, 0, ISITL_REFERENCE_NEW_LABORATORY, &model, &error));
    const double *own = (const double *)&model->any_alloy->constants,
                 *stored = (const double *)&s.model->any_alloy->constants;
    for (size_t i = 0; i < sizeof(itl_alloy_constants) / sizeof(double); i++)
        CLOSE(stored[i], own[i], 1e-10);
    ck_assert_double_eq(model->any_alloy->law.power, s.model->any_alloy->law.power);
    ck_assert_msg(!model->any_alloy->unfamiliar, "training does not cover this material");
    ck_assert_str_eq(isitl_built_in_model(_i), isitl_material_name(material));
    isitl_model_destroy(model);
    isitl_material_destroy(material);
    close_alloy(&s);
}
END_TEST

START_TEST(depth_rises_with_power_and_preheat_and_falls_with_speed)
{
    subject s = open_alloy(_i);
    itl_random random = {_i};
    int changed = 0;
    for (int trial = 0; trial < 300; trial++) {
        draw_settings(&s, &random);
        double rows[4][ITL_ALLOY_INPUTS], depths[4];
        for (int row = 0; row < 4; row++)
            memcpy(rows[row], s.inputs, sizeof s.inputs);
        rows[1][ITL_ALLOY_POWER] *= 1.01;
        rows[2][ITL_ALLOY_SPEED] /= 1.01;
        rows[3][ITL_ALLOY_PREHEAT] += 5;
        if (isitl_model_predict(s.model, rows[0], 4, ITL_ALLOY_INPUTS, ITL_ALLOY_MELT_LEVEL,
                                (int32_t[]){ISITL_PREDICTION_RESULT_DEPTH}, 1, depths, &error))
            ck_abort_msg("%s", error.message);
        for (int row = 1; row < 4; row++) {
            NEAR(fmin(depths[row] - depths[0], 0), 0, 0);
            changed += depths[row] > depths[0];
        }
    }
    ck_assert_int_gt(changed, 90);
    close_alloy(&s);
}
END_TEST

/* From a spot ahead of the beam to a spot behind it in even steps, and then in growing ones. */
static double along_pool(int step, double spot)
{
    return step < 24 ? spot * (1 - step / 12.0) : -spot * pow(13 / 12.0, step - 24);
}

START_TEST(the_field_is_symmetric_and_has_the_printed_sizes)
{
    subject s = open_alloy(_i);
    itl_random random = {_i};
    OK(isitl_pool_set_whole_field(s.pool, true, &error));
    for (int trial = 0; trial < 4; trial++) {
        double sizes[3], width = 0, depth = 0, keyhole = 0;
        draw_pool(&s, &random, sizes);
        const double spot = s.inputs[ITL_ALLOY_SPOT], length = sizes[ISITL_LENGTH];
        for (int step = 0; along_pool(step, spot) > -length; step++)
            for (int percent = 50; percent < 120; percent++) {
                const double x = along_pool(step, spot), share = percent / 100.0;
                const double y = share * sizes[ISITL_WIDTH] / 2, z = -share * sizes[ISITL_DEPTH];
                uint8_t region;
                const double left = temperature_at(&s, x, y / 2, z / 2, &region);
                if (region != ISITL_GAS)
                    CLOSE(temperature_at(&s, x, -y / 2, z / 2, nullptr), left, 1e-3);
                const double side = temperature_at(&s, x, y, 0, &region);
                width = side >= s.solidus ? fmax(width, 2 * y) : width;
                depth = temperature_at(&s, x, 0, z, nullptr) >= s.solidus ? fmax(depth, -z) : depth;
                temperature_at(&s, x, 0, -share * isitl_pool_keyhole_depth(s.pool), &region);
                keyhole = region == ISITL_GAS ? fmax(keyhole, share) : keyhole;
            }
        CLOSE(depth, sizes[ISITL_DEPTH], 0.03);
        ck_assert_double_lt(width, 1.03 * sizes[ISITL_WIDTH]); /* a sunken edge is gas */
        if (isitl_pool_keyhole_depth(s.pool) > spot / 4)
            NEAR(keyhole, 1, 0.04);
    }
    close_alloy(&s);
}
END_TEST

START_TEST(the_whole_field_falls_smoothly_to_the_preheat)
{
    subject s = open_alloy(0);
    double sizes[3];
    s.inputs[ITL_ALLOY_PREHEAT] = 600;
    predict(&s, sizes);
    uint8_t region;
    ck_assert_double_nan(temperature_at(&s, 0, 0, -1e-3, &region));
    OK(isitl_pool_set_whole_field(s.pool, true, &error));
    static const double ways[][3] = {{1, 0, -0.3}, {0, 1, -0.3}, {0, 0, -1}, {-1, 0, -0.02}};
    for (size_t way = 0; way < ITL_LENGTH(ways); way++) {
        const double *d = ways[way];
        double last = INFINITY;
        for (int step = 0; step < 5416; step++) {
            const double r = 1e-5 * pow(1.002, step); /* up to half a metre */
            const double found = temperature_at(&s, r * d[0], r * d[1], r * d[2], &region);
            if (region != ISITL_COLDER) {
                last = found;
                continue;
            }
            NEAR(found, last - 15, 15.01);
            last = found;
        }
        NEAR(last, 600, 1);
    }
    /* Far behind, the rise is a point source's. */
    const double conductivity = itl_solid_conductivity(&s.model->any_alloy->constants);
    CLOSE(temperature_at(&s, -0.1, 0, -1e-4, &region) - 600,
          isitl_pool_absorbed_power(s.pool) / (2 * ITL_PI * conductivity * 0.1), 0.1);
    ck_assert_double_nan(temperature_at(&s, 0, 0, 1e-3, &region));
    close_alloy(&s);
}
END_TEST

START_TEST(preheat_has_a_setter_and_is_not_counted_among_the_inputs)
{
    subject s = open_alloy(0);
    double cold[3], given[3], set[3], derivatives[ITL_ALLOY_INPUTS][3] = {};
    ck_assert_int_eq(isitl_model_input_count(s.model), 4);
    OK(isitl_pool_predict(s.pool, usual, 4, &error));
    OK(isitl_pool_size(s.pool, ITL_ALLOY_MELT_LEVEL, cold, &error));
    s.inputs[ITL_ALLOY_PREHEAT] = 900;
    predict(&s, given);
    OK(isitl_pool_set_preheat(s.pool, 900, &error));
    OK(isitl_pool_predict(s.pool, usual, 4, &error));
    OK(isitl_pool_size(s.pool, ITL_ALLOY_MELT_LEVEL, set, &error));
    ck_assert_mem_eq(set, given, sizeof set);
    ck_assert_double_gt(set[ISITL_DEPTH], 1.1 * cold[ISITL_DEPTH]);
    OK(isitl_pool_size_derivatives(s.pool, ITL_ALLOY_MELT_LEVEL, derivatives[0], &error));
    ck_assert(derivatives[0][ISITL_DEPTH] > 0 && derivatives[4][ISITL_DEPTH] == 0);
    FAILS(isitl_pool_set_preheat(s.pool, 0.92 * s.solidus, &error), ISITL_ERROR_RANGE, "preheat");
    close_alloy(&s);
}
END_TEST

START_TEST(a_batch_gives_what_a_pool_does_at_every_level)
{
    subject s = open_alloy(1);
    double sizes[3], low[3], high[3], values[3];
    predict(&s, sizes);
    for (int32_t level = 0; level < ITL_ALLOY_LEVELS; level++) {
        const int32_t wanted[] = {ISITL_PREDICTION_RESULT_WIDTH, ISITL_PREDICTION_RESULT_DEPTH_HIGH,
                                  ISITL_PREDICTION_RESULT_ABSORBED_POWER};
        OK(isitl_model_predict(s.model, usual, 1, 4, level, wanted, 3, values, &error));
        OK(isitl_pool_size(s.pool, level, sizes, &error));
        OK(isitl_pool_size_interval(s.pool, level, low, high, &error));
        CLOSE(values[0], sizes[ISITL_WIDTH], 1e-9);
        CLOSE(values[1], high[ISITL_DEPTH], 1e-9);
        CLOSE(values[2], isitl_pool_absorbed_power(s.pool), 1e-9);
    }
    close_alloy(&s);
}
END_TEST

static double depth_spread(const isitl_model *model)
{
    double ends[2];
    OK(isitl_model_predict(
        model, usual, 1, 4, ITL_ALLOY_MELT_LEVEL,
        (int32_t[]){ISITL_PREDICTION_RESULT_DEPTH_LOW, ISITL_PREDICTION_RESULT_DEPTH_HIGH}, 2, ends,
        &error));
    return ends[1] / ends[0];
}

START_TEST(a_dozen_tracks_remove_their_offset_and_narrow_the_intervals)
{
    subject s = open_alloy(0);
    itl_random random = {1};
    isitl_tracks *tracks;
    OK(isitl_tracks_create(s.model, &tracks, &error));
    double sizes[4] = {}, before[3];
    predict(&s, before);
    for (int track = 0; track < 12; track++) {
        s.inputs[ITL_ALLOY_POWER] = itl_random_between(&random, 140, 300);
        s.inputs[ITL_ALLOY_SPEED] = itl_random_between(&random, 0.5, 1.2);
        predict(&s, sizes);
        sizes[ISITL_DEPTH] *= 1.4 * exp(0.05 * itl_random_normal(&random));
        OK(isitl_tracks_add(tracks, s.inputs, 4, sizes, &error));
    }
    isitl_model *calibrated, *reopened;
    OK(isitl_tracks_calibrate(tracks, nullptr, nullptr, &calibrated, &error));
    size_t size;
    const void *blob = isitl_model_blob(calibrated, &size);
    OK(isitl_model_open_blob(context, blob, size, &reopened, &error));
    OK(isitl_model_predict(reopened, usual, 1, 4, ITL_ALLOY_MELT_LEVEL,
                           (int32_t[]){ISITL_PREDICTION_RESULT_DEPTH}, 1, sizes, &error));
    CLOSE(sizes[0], 1.4 * before[ISITL_DEPTH], 0.06);
    ck_assert_double_lt(depth_spread(reopened), 0.7 * depth_spread(s.model));
    ck_assert_int_eq(isitl_model_reference(s.model), ISITL_REFERENCE_NEW_LABORATORY);
    ck_assert_int_eq(isitl_model_reference(reopened), ISITL_REFERENCE_OWN_LABORATORY);
    isitl_model_destroy(reopened);
    isitl_model_destroy(calibrated);
    isitl_tracks_destroy(tracks);
    close_alloy(&s);
}
END_TEST

START_TEST(too_little_power_melts_nothing_and_barely_warms_the_plate)
{
    subject s = open_alloy(12); /* CuCrZr */
    double sizes[3];
    memcpy(s.inputs, (double[]){20, 1, 300e-6, 0, 300}, sizeof s.inputs);
    predict(&s, sizes);
    ck_assert(sizes[0] == 0 && sizes[1] == 0 && sizes[2] == 0);
    NEAR(isitl_pool_peak(s.pool), 330, 30);
    OK(isitl_pool_set_whole_field(s.pool, true, &error));
    NEAR(temperature_at(&s, -1e-4, 0, -1e-5, nullptr), 330, 30);
    close_alloy(&s);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_built_in_name_gives_the_model_of_its_material, 0, ITL_BANK_ALLOYS);
    tcase_add_loop_test(tests, depth_rises_with_power_and_preheat_and_falls_with_speed, 0,
                        ITL_BANK_ALLOYS);
    tcase_add_loop_test(tests, the_field_is_symmetric_and_has_the_printed_sizes, 0, 6);
    tcase_add_test(tests, the_whole_field_falls_smoothly_to_the_preheat);
    tcase_add_test(tests, preheat_has_a_setter_and_is_not_counted_among_the_inputs);
    tcase_add_test(tests, a_batch_gives_what_a_pool_does_at_every_level);
    tcase_add_test(tests, a_dozen_tracks_remove_their_offset_and_narrow_the_intervals);
    tcase_add_test(tests, too_little_power_melts_nothing_and_barely_warms_the_plate);
}
