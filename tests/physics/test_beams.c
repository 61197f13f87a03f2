/* Beams that are not Gaussian, in the conduction solver, against a direct quadrature. */
#include "fixtures.h"

#include "field/field.h"
#include "physics/simulation.h"

#include <stdio.h>

constexpr double POWER = 60;
constexpr double SPEED = 0.7;
constexpr double SPOT = 100e-6;
constexpr double CONDUCTIVITY = 25;
constexpr double CAPACITY = 5e6;

static isitl_simulation *with_beam(const char *beam)
{
    isitl_simulation *s = new_simulation("316L", POWER, SPEED);
    const double values[][2] = {{ISITL_SPOT, SPOT},
                                {ISITL_SOURCE_DEPTH, 0},
                                {ISITL_ABSORPTIVITY, 1},
                                {ISITL_CONDUCTIVITY, CONDUCTIVITY},
                                {ISITL_HEAT_CAPACITY, CAPACITY}};
    for (size_t i = 0; i < ITL_LENGTH(values); i++)
        OK(isitl_simulation_set(s, (isitl_parameter)values[i][0], values[i][1], &error));
    OK(isitl_simulation_set_beam(s, beam, &error));
    return s;
}

/* Each has a total power of one. The ring is ring:0.3:0.2:0.4. */
static double top_hat(double radius)
{
    return radius < SPOT / 2 ? 4 / (M_PI * SPOT * SPOT) : 0;
}

static double ring(double radius)
{
    const double centre = 0.4 * SPOT, half = 0.1 * SPOT, core = 0.2 * SPOT;
    return 0.7 * exp(-2 * itl_square((radius - centre) / half)) /
               (2 * M_PI * centre * half * sqrt(M_PI / 2)) +
           0.3 * exp(-2 * itl_square(radius / core)) * 2 / (M_PI * core * core);
}

/* Rosenthal's moving point source, summed over the surface in polar coordinates about the point. */
static double rise_by_quadrature(double (*intensity)(double), const double at[3])
{
    constexpr int ANGLES = 360;
    const double step = SPOT / 1500, distance = hypot(at[0], at[1]);
    double sum = 0;
    for (int turn = 0; turn < ANGLES; turn++) {
        const double cosine = cos(2 * M_PI * (turn + 0.5) / ANGLES),
                     sine = sin(2 * M_PI * (turn + 0.5) / ANGLES);
        for (int i = (int)(fmax(distance - SPOT, 0) / step); i * step < distance + SPOT; i++) {
            const double r = (i + 0.5) * step, range = sqrt(r * r + at[2] * at[2]);
            const double flux =
                intensity(sqrt(itl_square(at[0] - r * cosine) + itl_square(at[1] - r * sine)));
            sum +=
                flux * r / range * exp(-SPEED * CAPACITY / CONDUCTIVITY * (range + r * cosine) / 2);
        }
    }
    return POWER * sum * step / ANGLES / CONDUCTIVITY;
}

START_TEST(shaped_beams_match_a_quadrature)
{
    static const double points[][3] = {{0, 0, 0},
                                       {30e-6, 10e-6, 0},
                                       {45e-6, 0, 0},
                                       {-20e-6, 46e-6, 0},
                                       {-50e-6, 0, 0},
                                       {-40e-6, 20e-6, -10e-6},
                                       {-90e-6, 50e-6, -5e-6},
                                       {-150e-6, 0, -30e-6},
                                       {-400e-6, 30e-6, -20e-6}};
    isitl_simulation *s = with_beam(_i ? "ring:0.3:0.2:0.4" : "top-hat");
    double found[ITL_LENGTH(points)], worst = 0;
    OK(isitl_simulation_temperature(s, *points, ITL_LENGTH(points), found, &error));
    for (size_t i = 0; i < ITL_LENGTH(points); i++) {
        const double expected = rise_by_quadrature(_i ? ring : top_hat, points[i]);
        CLOSE(found[i] - 300, expected, 0.005);
        worst = fmax(worst, fabs((found[i] - 300) / expected - 1));
    }
    printf("%s: within %.2f%%\n", _i ? "ring" : "top-hat", 100 * worst);
    fflush(stdout);

    isitl_field *field;
    OK(isitl_simulation_run(s, &field, &error));
    const int32_t *counts = field->grid.counts,
                  node[3] = {counts[0] * 3 / 4, counts[1] / 3, counts[2] - 2};
    double at[3];
    itl_field_position(field, node[0], node[1], node[2], at);
    CLOSE(itl_array_at(&field->grid.temperature, node[0], node[1], node[2]) - 300,
          rise_by_quadrature(_i ? ring : top_hat, at), 0.005);
    isitl_field_destroy(field);
    isitl_simulation_destroy(s);
}
END_TEST

START_TEST(a_measured_gaussian_is_the_gaussian)
{
    FILE *file = fopen(scratch_path("beam.csv"), "w");
    ck_assert_ptr_nonnull(file);
    fputs("radius (um),intensity (MW/cm2)\n", file);
    for (int radius = 90; radius >= 0; radius--)
        fprintf(file, "%d,%g\n", radius, 7 * exp(-2 * itl_square(radius / 40.0)));
    fclose(file);
    isitl_simulation *measured = with_beam(scratch_path("beam.csv")),
                     *exact = with_beam("Gaussian");
    CLOSE(isitl_simulation_get(measured, ISITL_SPOT), 80e-6, 2e-3);
    /* Setting the spot scales the profile. */
    OK(isitl_simulation_set(measured, ISITL_SPOT, SPOT, &error));
    const double points[][3] = {{0, 0, 0}, {-80e-6, 30e-6, -10e-6}};
    double found[2], expected[2];
    OK(isitl_simulation_temperature(measured, *points, 2, found, &error));
    OK(isitl_simulation_temperature(exact, *points, 2, expected, &error));
    CLOSE(found[0], expected[0], 3e-3);
    CLOSE(found[1], expected[1], 3e-3);
    isitl_simulation_destroy(measured);
    isitl_simulation_destroy(exact);
}
END_TEST

START_TEST(bad_beams_are_refused_by_their_cause)
{
    isitl_simulation *s = with_beam("gaussian");
    isitl_field *field;
    FAILS(isitl_simulation_set_beam(s, "doughnut", &error), ISITL_ERROR_FILE, "top-hat or ring");
    FAILS(isitl_simulation_set_beam(s, "ring:1.5", &error), ISITL_ERROR_DATA, "core_share");
    FAILS(isitl_simulation_set_beam(s, "ring:0:0.2:0.3:1", &error), ISITL_ERROR_ARGUMENT,
          "CORE_SHARE");
    const double radii[] = {0, 2e-5, 2e-5}, dark[] = {0, 0};
    FAILS(isitl_simulation_set_profile(s, radii, radii, 3, &error), ISITL_ERROR_DATA, "must rise");
    FAILS(isitl_simulation_set_profile(s, radii, dark, 2, &error), ISITL_ERROR_DATA, "dark");
    FAILS(isitl_simulation_set_profile(s, radii, (double[]){1, -1}, 2, &error), ISITL_ERROR_DATA,
          "0 or more");
    FAILS(isitl_simulation_set_profile(s, (double[]){0, 50}, (double[]){1, 1}, 2, &error),
          ISITL_ERROR_DATA, "diameter");
    OK(isitl_simulation_set(s, ISITL_PARAMETER_CORE_SHARE, 0.2, &error));
    FAILS(isitl_simulation_run(s, &field, &error), ISITL_ERROR_ARGUMENT, "is for a ring");
    isitl_simulation_destroy(s);
}
END_TEST

START_TEST(copper_takes_more_green_light_in_both_solvers)
{
    isitl_material *copper;
    isitl_simulation *s;
    OK(isitl_material_load(context, "CuCrZr", &copper, &error));
    OK(isitl_simulation_create(context, copper, &s, &error));
    for (isitl_parameter p = ISITL_POWER; p <= ISITL_SPOT; p++)
        OK(isitl_simulation_set(s, p, (double[]){100, 1, 100e-6}[p], &error));
    OK(isitl_simulation_set_physics(s, _i, ISITL_USUAL_ABSORPTION, &error));
    const double infrared = itl_track_of(s).absorptivity;
    OK(isitl_simulation_set(s, ISITL_PARAMETER_WAVELENGTH, 515e-9, &error));
    ck_assert_double_lt(infrared, 0.15);
    ck_assert_double_gt(itl_track_of(s).absorptivity, 3 * infrared);
    isitl_simulation_destroy(s);
    isitl_material_destroy(copper);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, shaped_beams_match_a_quadrature, 0, 2);
    tcase_add_test(tests, a_measured_gaussian_is_the_gaussian);
    tcase_add_test(tests, bad_beams_are_refused_by_their_cause);
    tcase_add_loop_test(tests, copper_takes_more_green_light_in_both_solvers, 0, 2);
}
