/* The conduction solver, against solutions worked out another way. */
#include "fixtures.h"

#include "physics/conduction/conduction.h"

#include <stdio.h>

extern const itl_conduction_kernels itl_conduction_kernels_wide16, itl_conduction_kernels_wide8;

static double value(const isitl_simulation *simulation, isitl_parameter parameter)
{
    return isitl_simulation_get(simulation, parameter);
}

/* Eagar and Tsai's integral in its dimensionless form, by the midpoint rule in atan(sqrt(tau)). */
static double eagar_tsai(const isitl_simulation *s, double x, double y, double z)
{
    const double sigma = value(s, ISITL_SPOT) / 4, conductivity = value(s, ISITL_CONDUCTIVITY);
    const double peclet =
        value(s, ISITL_SPEED) * sigma * value(s, ISITL_HEAT_CAPACITY) / (2 * conductivity);
    const int steps = 1500;
    double sum = 0;
    for (int i = 0; i < steps; i++) {
        const double tau = pow(tan(M_PI / 2 * (i + 0.5) / steps), 2);
        sum += exp(-(pow(x / sigma + peclet * tau, 2) + pow(y / sigma, 2)) / (2 + 2 * tau) -
                   pow(z / sigma, 2) / (2 * tau));
    }
    return 300 + value(s, ISITL_POWER) * value(s, ISITL_ABSORPTIVITY) /
                     (conductivity * sigma * pow(2 * M_PI, 1.5)) * M_PI * sum / steps;
}

/* Where the solidus lies along an axis, from a point on the scan line towards `outside`. */
static double solidus_along(const isitl_simulation *s, double x, int axis, double outside)
{
    double point[3] = {x}, inside = point[axis];
    for (int halving = 0; halving < 24; halving++) {
        point[axis] = (inside + outside) / 2;
        *(eagar_tsai(s, point[0], point[1], point[2]) > 1658 ? &inside : &outside) = point[axis];
    }
    return inside;
}

static double largest_along(const isitl_simulation *s, double from, double to, int axis)
{
    for (int round = 0; round < 16; round++) {
        const double left = (2 * from + to) / 3, right = (from + 2 * to) / 3;
        if (solidus_along(s, left, axis, 1e-3) < solidus_along(s, right, axis, 1e-3))
            from = left;
        else
            to = right;
    }
    return solidus_along(s, from, axis, 1e-3);
}

START_TEST(a_surface_source_matches_eagar_tsai)
{
    static const double settings[][3] = {
        {200, 0.8, 70e-6}, {60, 0.1, 100e-6}, {400, 2.5, 50e-6}, {90, 1.5, 140e-6}};
    isitl_simulation *s = new_simulation("316L", settings[_i][0], settings[_i][1]);
    OK(isitl_simulation_set(s, ISITL_SPOT, settings[_i][2], &error));
    OK(isitl_simulation_set(s, ISITL_SOURCE_DEPTH, 0, &error));
    isitl_field *field;
    double sizes[3], worst = 0;
    OK(isitl_simulation_run(s, &field, &error));
    OK(isitl_field_measure(field, (double[]){1658}, 1, sizes, NULL, NULL, &error));

    const double inside = -settings[_i][2] / 5;
    const double rear = solidus_along(s, inside, 0, -5e-3),
                 front = solidus_along(s, inside, 0, 1e-3);
    const double expected[3] = {front - rear, 2 * largest_along(s, rear, front, 1),
                                largest_along(s, rear, front, 2)};
    for (int i = 0; i < 3; i++) {
        CLOSE(sizes[i], expected[i], 0.01);
        worst = fmax(worst, fabs(sizes[i] / expected[i] - 1));
    }
    printf("Eagar-Tsai at %g W, %g m/s: sizes within %.4f%%\n", settings[_i][0], settings[_i][1],
           100 * worst);
    isitl_field_destroy(field);
    isitl_simulation_destroy(s);
}
END_TEST

START_TEST(a_deep_source_conserves_energy_and_has_its_depth)
{
    isitl_simulation *s = new_simulation("Ti64", 150, 0.5);
    OK(isitl_simulation_set(s, ISITL_TIME, 1e-4, &error));
    const double cell = 8 * MICRON;
    double heat = 0, moment = 0, points[60][3], temperatures[60];
    for (int j = -25; j < 25; j++)
        for (int k = 0; k < 25; k++) {
            for (int i = 0; i < 60; i++)
                memcpy(points[i], (double[]){(i - 33) * cell, j * cell, -(k + 0.5) * cell},
                       sizeof points[i]);
            OK(isitl_simulation_temperature(s, points[0], 60, temperatures, &error));
            for (int i = 0; i < 60; i++) {
                const double part =
                    (temperatures[i] - 300) * value(s, ISITL_HEAT_CAPACITY) * pow(cell, 3);
                heat += part;
                moment += part * points[i][2] * points[i][2];
            }
        }
    CLOSE(heat, 0.35 * 150 * 1e-4, 1e-3);
    /* The source's own variance in depth, and that of diffusion for half of the time. */
    CLOSE(moment / heat,
          pow(value(s, ISITL_SOURCE_DEPTH) / 2, 2) +
              1e-4 * value(s, ISITL_CONDUCTIVITY) / value(s, ISITL_HEAT_CAPACITY),
          0.01);
    isitl_simulation_destroy(s);
}
END_TEST

START_TEST(grids_points_threads_and_variants_agree)
{
    const itl_heat_source source = {70, 0.8, 17e-6, 10e-6, 5e-6, 4.6e6, 300, INFINITY};
    double x[] = {-900e-6, -200e-6, -15e-6, 0, 40e-6}, y[] = {0, 30e-6, 90e-6},
           z[] = {-70e-6, -4e-6, 0};
    const itl_grid grid = {{5, 3, 3}, {x, y, z}};
    float on_grid[45];
    double points[45][3], found[45];
    for (int i = 0; i < 45; i++)
        memcpy(points[i], (double[]){x[i % 5], y[i / 5 % 3], z[i / 15]}, sizeof points[i]);
    OK(isitl_context_set_threads(context, 3, &error));
    itl_arena arena = itl_arena_on(context);
    itl_quadrature rule;
    OK(itl_conduct_on_grid(&source, &grid, on_grid, &arena, &error));
    OK(itl_quadrature_build(&source, x[0], &rule, &arena, &error));
    for (int variant = -2; variant < 0 || isitl_backend_simd(variant); variant++) {
        OK(isitl_context_set_backend(context, isitl_backend_simd(variant), &error));
        if (variant < 0)
            (variant == -1 ? itl_conduction_kernels_wide8 : itl_conduction_kernels_wide16)
                .at_points(&rule, points[0], 45, found);
        else
            OK(itl_conduct_at_points(&source, points[0], 45, found, &arena, &error));
        for (int i = 0; i < 45; i++)
            CLOSE(found[i], on_grid[i], 5e-6);
    }
    itl_arena_free(&arena);
}
END_TEST

START_TEST(absorptivity_follows_the_scaling_law)
{
    isitl_material *material;
    isitl_simulation *s;
    OK(isitl_material_parse(
        context,
        "{\"name\": \"x\", \"solidus\": 1600, \"liquidus\": 1700, \"absorptivity\": 0.3, "
        "\"density\": 8000, \"specific_heat\": 500, \"conductivity\": [[300, 10], [1600, 30]]}",
        &material, &error));
    OK(isitl_simulation_create(context, material, &s, &error));
    isitl_field *field;
    FAILS(isitl_simulation_run(s, &field, &error), ISITL_ERROR_ARGUMENT, "power is not set");
    FAILS(isitl_simulation_set(s, ISITL_SPEED, 800, &error), ISITL_ERROR_DATA, "800 mm/s");
    OK(isitl_simulation_set(s, ISITL_SPEED, 1, &error));
    OK(isitl_simulation_set(s, ISITL_SPOT, 1e-4, &error));
    OK(isitl_simulation_set(s, ISITL_POWER, 300, &error));
    CLOSE(value(s, ISITL_CONDUCTIVITY), 20, 1e-9);
    /* y = 0.3 * 300 / (pi * 4e6 * 1400 * 2.5e-9) = 2.0463 */
    CLOSE(value(s, ISITL_ABSORPTIVITY), 0.7 * (1 - exp(-0.66 * 2.0463)), 1e-4);
    OK(isitl_simulation_set(s, ISITL_POWER, 30, &error));
    CLOSE(value(s, ISITL_ABSORPTIVITY), 0.3, 0);
    OK(isitl_simulation_set(s, ISITL_CELL, 2e-8, &error));
    FAILS(isitl_simulation_run(s, &field, &error), ISITL_ERROR_DATA, "larger cells");
    isitl_simulation_destroy(s);
    isitl_material_destroy(material);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_surface_source_matches_eagar_tsai, 0, 4);
    tcase_add_test(tests, a_deep_source_conserves_energy_and_has_its_depth);
    tcase_add_test(tests, grids_points_threads_and_variants_agree);
    tcase_add_test(tests, absorptivity_follows_the_scaling_law);
}
