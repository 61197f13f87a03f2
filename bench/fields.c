/* Times the solver and imaging on one thread, through the public API, on a usual and a
 * large field. */
#include "timer.h"

#include <isitl/isitl.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static isitl_error error;

static void check(isitl_status status)
{
    if (status == ISITL_OK)
        return;
    fprintf(stderr, "%s\n", error.message);
    exit(EXIT_FAILURE);
}

static void time_imaging(isitl_context *context, const isitl_field *field, const char *kind,
                         double count)
{
    for (isitl_recipe recipe = ISITL_RECIPE_NESTED; recipe <= ISITL_RECIPE_PAPER; recipe++) {
        isitl_imager *imager;
        isitl_dataset *dataset;
        check(isitl_imager_create(context, recipe, &imager, &error));
        check(isitl_imager_set_levels(imager, (double[]){1658, 1684, 1700, 1712, 1723}, 5, &error));
        if (recipe == ISITL_RECIPE_PAPER)
            check(isitl_imager_set_window(imager, (double[]){-4e-4, 1e-4, -9e-5, 9e-5}, &error));
        check(isitl_dataset_create(imager, &dataset, &error));
        check(isitl_dataset_add_setting(dataset, "power", NULL, &error));
        double best = INFINITY;
        for (int i = 0; i < 3; i++) {
            const double start = seconds_now();
            check(isitl_dataset_add(dataset, field, (double[]){200}, 1, -1, &error));
            best = fmin(best, seconds_now() - start);
        }
        printf("%-5s images of %9.0f %-9s %8.1f ms\n",
               recipe == ISITL_RECIPE_PAPER ? "depth" : "ray", count, kind, 1e3 * best);
        isitl_dataset_destroy(dataset);
        isitl_imager_destroy(imager);
    }
}

static void time_grid(isitl_context *context, isitl_simulation *simulation, double cell)
{
    isitl_field *field;
    int64_t counts[3];
    check(isitl_simulation_set(simulation, ISITL_CELL, cell, &error));
    const double start = seconds_now();
    check(isitl_simulation_run(simulation, &field, &error));
    const double seconds = seconds_now() - start;
    isitl_field_counts(field, counts);
    const double nodes = (double)(counts[0] * counts[1] * counts[2]);
    printf("solver on        %9.0f nodes     %8.1f ns each\n", nodes, 1e9 * seconds / nodes);
    time_imaging(context, field, "nodes", nodes);
    isitl_field_destroy(field);
}

/* A shaken lattice that fills 480 x 192 x 64 um. */
static void time_particles(isitl_context *context, const isitl_simulation *simulation,
                           double spacing)
{
    const int64_t nx = lround(480e-6 / spacing), ny = lround(192e-6 / spacing),
                  nz = lround(64e-6 / spacing);
    const int64_t count = nx * ny * nz;
    double *points = malloc(4 * count * sizeof(double)), *temperatures = points + 3 * count;
    check(points ? ISITL_OK : ISITL_ERROR_MEMORY);
    for (int64_t i = 0; i < 3 * count; i++) {
        const int64_t n = i / 3, index[3] = {n % nx, n / nx % ny, n / nx / ny};
        points[i] = (double[]){-400e-6, -96e-6, -64e-6}[i % 3] +
                    spacing * ((double)index[i % 3] + 0.5 + 0.2 * sin((double)i * 12.9898));
    }
    const double start = seconds_now();
    check(isitl_simulation_temperature(simulation, points, count, temperatures, &error));
    printf("solver on        %9.0f points    %8.1f ns each\n", (double)count,
           1e9 * (seconds_now() - start) / (double)count);

    isitl_field *field;
    check(isitl_field_create(context, &field, &error));
    check(isitl_field_set_points(field, count, ISITL_FLOAT64, points, points + 1, points + 2,
                                 3 * sizeof(double), &error));
    check(isitl_field_set_point_kind(field, ISITL_PARTICLES, spacing, &error));
    check(isitl_field_set_temperature(field, ISITL_FLOAT64, temperatures, NULL, &error));
    check(isitl_field_set_beam(field, 0, 0, &error));
    check(isitl_field_set_surface(field, 0, &error));
    time_imaging(context, field, "particles", (double)count);
    isitl_field_destroy(field);
    free(points);
}

int main(void)
{
    isitl_context *context;
    isitl_material *material;
    isitl_simulation *simulation;
    check(isitl_context_create(&context, &error));
    check(isitl_material_load(context, "316L", &material, &error));
    check(isitl_simulation_create(context, material, &simulation, &error));
    const double values[] = {[ISITL_POWER] = 200,
                             [ISITL_SPEED] = 0.8,
                             [ISITL_SPOT] = 70e-6,
                             [ISITL_ABSORPTIVITY] = 0.35};
    for (isitl_parameter parameter = ISITL_POWER; parameter <= ISITL_ABSORPTIVITY; parameter++)
        check(isitl_simulation_set(simulation, parameter, values[parameter], &error));
    time_grid(context, simulation, 4e-6);
    time_grid(context, simulation, 1.6e-6);
    time_particles(context, simulation, 4e-6);
    time_particles(context, simulation, 2e-6);
    isitl_simulation_destroy(simulation);
    isitl_material_destroy(material);
    isitl_context_destroy(context);
    return 0;
}
