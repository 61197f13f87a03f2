/* Measuring grids, against ellipsoids whose sizes are known. */
#include "fixtures.h"

#include <stdlib.h>

static const double levels[] = {1200, 1658, 3000};

static void expect_sizes(const isitl_field *field, const blob *b, double relative)
{
    double sizes[3][3], expected[3], peak;
    OK(isitl_field_measure(field, levels, 3, sizes[0], NULL, &peak, &error));
    for (int level = 0; level < 3; level++) {
        blob_sizes(b, levels[level], expected);
        for (int i = 0; i < 3; i++)
            CLOSE(sizes[level][i], expected[i], relative);
    }
    CLOSE(peak, 300 + b->rise, 1e-4);
}

/* A cell is 4% of the width, so these tolerances are a two-hundredth of one. */
START_TEST(sizes_are_found_to_a_fraction_of_a_cell)
{
    sampled s = plain_grid();
    if (_i == 1) { /* cell centres, under a surface that is the top face */
        s.centring = ISITL_CELLS;
        s.origin[2] -= s.cell / 2;
    } else if (_i == 2) { /* the half with y >= 0 */
        s.origin[1] = 0;
    } else if (_i == 3) { /* the half with y <= 0, as cell centres */
        s.origin[1] = -40.5 * s.cell;
    } else if (_i == 4) { /* turned, and far from the host's origin */
        s = (sampled){{91, 91, 18},
                      {0.1 - 225 * MICRON, -0.2 - 225 * MICRON, 0.03 - 85 * MICRON},
                      5 * MICRON,
                      .beam = {0.1, -0.2, 0.03},
                      .heading = 2.2};
    } else if (_i == 5) { /* scanning along +y, and the half with x >= 0 */
        s = (sampled){
            {21, 81, 18}, {0, -232 * MICRON, -85 * MICRON}, 5 * MICRON, .heading = M_PI / 2};
    }
    sample_blob(&s, &plain_blob);
    expect_sizes(s.field, &plain_blob, 2e-4);
    sampled_free(&s);
}
END_TEST

START_TEST(a_half_model_is_recognised_without_a_beam)
{
    sampled s = plain_grid();
    s.origin[1] = 0;
    sample_blob(&s, &plain_blob);
    isitl_field *field;
    OK(isitl_field_create(context, &field, &error));
    s.origin[1] = 0.004;
    OK(isitl_field_set_grid(field, s.counts, s.origin, (double[]){s.cell, s.cell, s.cell},
                            ISITL_NODES, &error));
    OK(isitl_field_set_temperature(field, ISITL_FLOAT64, s.temperature, NULL, &error));
    expect_sizes(field, &plain_blob, 2e-4);
    isitl_field_destroy(field);
    sampled_free(&s);
}
END_TEST

/* Floats in records, x slowest, on uneven axes of which z falls. */
START_TEST(any_layout_is_read_in_place)
{
    enum {
        X = 70,
        Y = 36,
        Z = 20
    };
    static struct {
        float pressure, temperature;
    } cells[X][Y][Z];
    double x[X], y[Y], z[Z];
    for (int i = 0; i < X * Y * Z; i++) {
        const int a = i / (Y * Z), b = i / Z % Y, c = i % Z;
        x[a] = 90 * MICRON * sinh((a - 40) / 22.0);
        y[b] = 40 * MICRON * sinh((b - 17.3) / 10);
        z[c] = -30 * MICRON * sinh(c / 10.0);
        cells[a][b][c].temperature =
            (float)blob_temperature(&plain_blob, (double[]){x[a], y[b], z[c]});
    }
    isitl_field *field;
    OK(isitl_field_create(context, &field, &error));
    OK(isitl_field_set_axes(field, (int64_t[]){X, Y, Z}, x, y, z, ISITL_NODES, &error));
    OK(isitl_field_set_temperature(
        field, ISITL_FLOAT32, &cells[0][0][0].temperature,
        (int64_t[]){sizeof cells[0], sizeof cells[0][0], sizeof cells[0][0][0]}, &error));
    expect_sizes(field, &plain_blob, 2e-4);
    x[5] = x[4];
    FAILS(isitl_field_set_axes(field, (int64_t[]){X, Y, Z}, x, y, z, ISITL_NODES, &error),
          ISITL_ERROR_DATA, "x axis");
    isitl_field_destroy(field);
}
END_TEST

START_TEST(width_and_depth_are_from_the_substrate_surface)
{
    sampled s = plain_grid();
    sample_blob(&s, &plain_blob);
    OK(isitl_field_set_surface(s.field, -13 * MICRON, &error));
    double sizes[2][3], whole[3];
    OK(isitl_field_measure(s.field, (double[]){1658, 5000}, 2, sizes[0], NULL, NULL, &error));
    blob_sizes(&plain_blob, 1658, whole);
    CLOSE(sizes[0][ISITL_LENGTH], whole[0], 2e-4);
    CLOSE(sizes[0][ISITL_WIDTH], whole[1] * sqrt(1 - pow(13 * MICRON / whole[2], 2)), 2e-4);
    CLOSE(sizes[0][ISITL_DEPTH], whole[2] - 13 * MICRON, 3e-4);
    NEAR(sizes[1][0] + sizes[1][1] + sizes[1][2], 0, 0);
    sampled_free(&s);
}
END_TEST

START_TEST(gas_temperature_is_never_read)
{
    blob b = plain_blob;
    b.keyhole_depth = 22 * MICRON;
    b.keyhole_radius = 30 * MICRON;
    sampled s = plain_grid();
    sample_blob(&s, &b);
    double before[3][3], after[3][3], keyhole, expected[3];
    OK(isitl_field_measure(s.field, levels, 3, before[0], &keyhole, NULL, &error));
    NEAR(keyhole, b.keyhole_depth, 0.3 * MICRON);
    blob_sizes(&b, 1658, expected);
    for (int i = 0; i < 3; i++)
        CLOSE(before[1][i], expected[i], 1e-3);
    for (int64_t i = 0; i < s.counts[0] * s.counts[1] * s.counts[2]; i++)
        s.temperature[i] = s.metal[i] < 0.5 ? NAN : s.temperature[i];
    OK(isitl_field_measure(s.field, levels, 3, after[0], &keyhole, NULL, &error));
    ck_assert_mem_eq(before, after, sizeof before);
    sampled_free(&s);
}
END_TEST

static void expect_refusal(sampled *s, isitl_status status, const char *words)
{
    double sizes[3];
    FAILS(isitl_field_measure(s->field, levels, 1, sizes, NULL, NULL, &error), status, words);
    ck_assert_ptr_eq(strstr(error.message, "blob: "), error.message);
    sampled_free(s);
}

START_TEST(a_cut_isotherm_names_the_side_and_the_level_that_closes)
{
    sampled s = plain_grid();
    s.origin[0] = -120 * MICRON;
    s.origin[1] = -100 * MICRON;
    sample_blob(&s, &plain_blob);
    expect_refusal(&s, ISITL_ERROR_CLIPPED,
                   "-x side of the data; the coldest level that closes is 1837 K");

    s = plain_grid();
    s.counts[2] = 8;
    s.origin[2] = -35 * MICRON;
    sample_blob(&s, &plain_blob);
    expect_refusal(&s, ISITL_ERROR_CLIPPED, "bottom");

    s = plain_grid(); /* a side near the beam, but not through it */
    s.origin[1] = -15 * MICRON;
    sample_blob(&s, &plain_blob);
    expect_refusal(&s, ISITL_ERROR_CLIPPED, "-y side");
}
END_TEST

START_TEST(values_that_cannot_be_right_are_refused)
{
    sampled s = plain_grid();
    sample_blob(&s, &plain_blob);
    s.temperature[1000] = NAN;
    expect_refusal(&s, ISITL_ERROR_DATA, "NaN");

    sample_blob(&s, &plain_blob);
    s.temperature[0] = 27;
    expect_refusal(&s, ISITL_ERROR_DATA, "Celsius");

    sample_blob(&s, &plain_blob);
    OK(isitl_field_set_surface(s.field, 0.4, &error));
    expect_refusal(&s, ISITL_ERROR_DATA, "outside the data");

    sample_blob(&s, &plain_blob);
    OK(isitl_field_set_beam(s.field, 3, 0, &error));
    expect_refusal(&s, ISITL_ERROR_DATA, "far from the hottest metal");

    sample_blob(&s, &plain_blob);
    OK(isitl_field_set_grid(s.field, s.counts, (double[]){-0.232, -0.101, -0.085},
                            (double[]){5e-3, 5e-3, 5e-3}, ISITL_NODES, &error));
    OK(isitl_field_set_temperature(s.field, ISITL_FLOAT64, s.temperature, NULL, &error));
    expect_refusal(&s, ISITL_ERROR_DATA, "unit of its lengths");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, sizes_are_found_to_a_fraction_of_a_cell, 0, 6);
    tcase_add_test(tests, a_half_model_is_recognised_without_a_beam);
    tcase_add_test(tests, any_layout_is_read_in_place);
    tcase_add_test(tests, width_and_depth_are_from_the_substrate_surface);
    tcase_add_test(tests, gas_temperature_is_never_read);
    tcase_add_test(tests, a_cut_isotherm_names_the_side_and_the_level_that_closes);
    tcase_add_test(tests, values_that_cannot_be_right_are_refused);
}
