/* The fluid solver against known answers, each at two or three cell sizes. */
#include "fixtures.h"

#include "field/field.h"
#include "physics/fluid/snapshot.h"
#include "physics/simulation.h"

#include <stdio.h>

static itl_metal metal;

/* Constant properties, and a melting range of one kelvin. */
static itl_properties plain_properties(void)
{
    return (itl_properties){{"plain", 1700, 1701}, 0.3,
                            {1, {0}, {7000}},      {1, {0}, {700}},
                            {1, {0}, {30}},        {2.5e5, 7e6, 9000, 0.056, 6e-3, 1.5, 0, 0.3, 1}};
}

static void centre_of(const itl_melt *m, ptrdiff_t cell, double at[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const ptrdiff_t place = cell / m->cells.strides[axis] % m->counts[axis] + m->first[axis];
        at[axis] = ((double)place + 0.5) * m->cell;
    }
}

static itl_melt new_melt(const itl_properties *properties, double cell, const int32_t low[3],
                         const int32_t high[3], itl_fill_fn fill, const void *user)
{
    itl_metal_init(&metal, properties);
    itl_melt m = {itl_arena_on(context),           itl_arena_on(context), &metal, cell, 300,
                  .channel = high[1] == ITL_GHOSTS};
    OK(itl_melt_move(&m, (itl_window_bounds){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}},
                     fill, user, &error));
    itl_melt_conduct(&m, 0);
    return m;
}

static float *at_cell(const itl_melt *m, float *array, int32_t i, int32_t j, int32_t k)
{
    return array + itl_melt_index(m, i - m->first[0], j - m->first[1], k - m->first[2]);
}

/* One step of the flow alone. `reheat`, unless NULL, sets the heat again after it has moved. */
static void flow(itl_melt *m, double dt, itl_fill_fn reheat)
{
    itl_melt_find_surface(m, dt);
    itl_melt_exchange(m, (itl_irradiation){.speed = 1e-9, .radius = 1e9}, 1e-20);
    OK(itl_melt_accelerate(m, dt, &error));
    itl_melt_transport(m, dt);
    if (reheat) {
        reheat(m, NULL);
        itl_melt_conduct(m, 0);
    }
}

/* Prints the errors, at cells that halve each time, and returns their order. */
static double order_of(const char *name, const double errors[3])
{
    const double order = log2(fabs(errors[0] / errors[2])) / 2;
    printf("%s: errors %.3g%%, %.3g%% and %.3g%%, of order %.2f\n", name, 100 * errors[0],
           100 * errors[1], 100 * errors[2], order);
    fflush(stdout);
    return order;
}

static void fill_solid(itl_melt *m, const void *temperature)
{
    const float heat = itl_metal_enthalpy(m->metal, *(const double *)temperature);
    for (ptrdiff_t cell = 0; cell < m->size; cell++) {
        m->cells.volume[cell] = 1;
        m->cells.enthalpy[cell] = heat;
    }
}

/* Neumann's front is at 2 root sqrt(diffusivity time). */
static double neumann_root(double above, double below, double latent)
{
    double low = 0, high = 3;
    for (int i = 0; i < 60; i++) {
        const double root = (low + high) / 2;
        *((above / erf(root) - below / erfc(root)) * exp(-root * root) > latent * sqrt(M_PI) * root
              ? &low
              : &high) = root;
    }
    return low;
}

START_TEST(the_stefan_problem)
{
    const itl_properties p = plain_properties();
    const double time = 1e-3, wall = 2700, start = 1200;
    const double front =
        2 * neumann_root(wall - 1700.5, 1700.5 - start, 2.5e5 / 700) * sqrt(30 / 4.9e6 * time);
    double errors[3];
    for (int level = 0; level < 3; level++) {
        const int32_t count = 40 << level;
        itl_melt m = new_melt(&p, 400e-6 / count, (int32_t[3]){0}, (int32_t[]){count, 1, 1},
                              fill_solid, &start);
        const int steps = (int)ceil(time / itl_melt_conduction_limit(&m));
        const double hot = itl_metal_enthalpy(&metal, wall);
        errors[level] = 0;
        for (int step = 1; step <= steps; step++) {
            /* The first cell is beyond the wall, which is halfway to the second. */
            float *heat = at_cell(&m, m.cells.enthalpy, 0, 0, 0);
            const double inner = itl_spline_at(&metal.temperature, heat[1]);
            heat[0] = (float)(hot + 4.9e6 * (wall - inner));
            itl_melt_conduct(&m, time / steps);
            double melted = 0;
            for (int32_t i = 1; i < count; i++)
                melted += m.cell * itl_clamp((heat[i] - metal.solidus_enthalpy) /
                                                 (metal.liquidus_enthalpy - metal.solidus_enthalpy),
                                             0, 1);
            errors[level] +=
                2 * step > steps
                    ? fabs(melted / (front * sqrt((double)step / steps)) - 1) * 2 / steps
                    : 0;
        }
        itl_melt_free(&m);
    }
    ck_assert_double_gt(order_of("Stefan", errors), 0.9);
    NEAR(errors[2], 0, 0.005);
}
END_TEST

static const double drop_radius = 40e-6;

/* Each cell's share is the mean of 100 exact chords. */
static void fill_drop(itl_melt *m, const void *stretch)
{
    const double length = *(const double *)stretch;
    fill_solid(m, &(double){1800});
    for (ptrdiff_t cell = 0; cell < m->size; cell++) {
        double at[3], share = 0;
        centre_of(m, cell, at);
        for (int row = 0; row < 10; row++)
            for (int column = 0; column < 10; column++) {
                const double x = (at[0] + m->cell * (0.1 * column - 0.45 + 0.23)) / length,
                             y = at[1] + m->cell * (0.1 * row - 0.45);
                const double half = sqrt(fmax(itl_square(drop_radius) - x * x - y * y * length, 0) /
                                         length),
                             z = at[2] + 0.31 * m->cell;
                share += fmax(fmin(half, z + m->cell / 2) - fmax(-half, z - m->cell / 2), 0) /
                         (100 * m->cell);
            }
        m->cells.volume[cell] = (float)(share > 1 - 1e-6 ? 1 : share);
    }
}

static itl_melt new_drop(const itl_properties *p, int32_t cells, double stretch)
{
    const int32_t reach = cells + 6;
    return new_melt(p, drop_radius / cells, (int32_t[]){-reach, 0, -reach},
                    (int32_t[]){reach, reach, reach}, fill_drop, &stretch);
}

START_TEST(a_drop_has_laplaces_pressure_and_stays_still)
{
    const itl_properties p = plain_properties();
    double errors[3];
    for (int level = 0; level < 3; level++) {
        itl_melt m = new_drop(&p, 4 << level, 1);
        const double dt = itl_melt_flow_limit(&m);
        double pressure = 0;
        for (int step = 0; step < 60; step++) {
            flow(&m, dt, NULL);
            pressure += *at_cell(&m, m.cells.pressure, 0, 0, 0) * 7000 * m.cell / 60;
        }
        errors[level] = pressure / (2 * 1.5 / drop_radius) - 1;
        printf("its fastest current is %.3f m/s\n", m.fastest);
        NEAR(m.fastest, 0, level ? 0.2 : 0.7);
        itl_melt_free(&m);
    }
    ck_assert_double_gt(order_of("Laplace", errors), 1.1);
    NEAR(errors[2], 0, 0.004);
}
END_TEST

static double elongation(const itl_melt *m)
{
    double moment = 0;
    for (const itl_block_place *block = m->wet.items; block < m->wet.items + m->wet.count; block++)
        for (ptrdiff_t cell = block->start; cell < block->start + ITL_BLOCK; cell++) {
            double at[3];
            centre_of(m, cell, at);
            moment += m->cells.volume[cell] * (at[0] * at[0] - at[1] * at[1]);
        }
    return moment;
}

/* From its first passage through a sphere to its third is one period. */
START_TEST(a_drop_rings_at_rayleighs_frequency)
{
    const itl_properties p = plain_properties();
    itl_melt m = new_drop(&p, 10, 1.08);
    const double dt = itl_melt_flow_limit(&m), volume = itl_melt_total(&m).volume;
    double crossings[3], before = 1;
    for (int step = 0, found = 0; found < 3; step++) {
        ck_assert_int_lt(step, 1000);
        flow(&m, dt, NULL);
        const double now = elongation(&m);
        if (now * before < 0)
            crossings[found++] = dt * (step + before / (before - now));
        before = now;
    }
    const double period = 2 * M_PI * sqrt(7000 * pow(drop_radius, 3) / (8 * 1.5));
    printf("Rayleigh: error %.2g%%\n", 100 * ((crossings[2] - crossings[0]) / period - 1));
    CLOSE(crossings[2] - crossings[0], period, 0.1);
    CLOSE(itl_melt_total(&m).volume, volume, 1e-4);
    itl_melt_free(&m);
}
END_TEST

START_TEST(a_drop_that_is_carried_along_keeps_its_shape)
{
    const itl_properties p = plain_properties();
    itl_melt m = new_drop(&p, 10, 1), first = new_drop(&p, 10, 1);
    for (int step = 0; step < 20; step++) {
        itl_melt_find_surface(&m, 0.1 * m.cell);
        for (ptrdiff_t cell = 0; cell < m.size; cell++)
            m.cells.velocity[0][cell] = m.cells.velocity[2][cell] = 1;
        itl_melt_transport(&m, 0.1 * m.cell);
    }
    const ptrdiff_t shift = 2 * (m.cells.strides[0] + m.cells.strides[2]);
    double misplaced = 0, volume = 0;
    for (ptrdiff_t cell = ITL_GHOSTS * m.cells.strides[1]; cell < m.size - shift; cell++) {
        misplaced += fabsf(m.cells.volume[cell + shift] - first.cells.volume[cell]);
        volume += first.cells.volume[cell];
    }
    printf("a carried drop: %.2g%% of it is misplaced\n", 100 * misplaced / volume);
    NEAR(misplaced / volume, 0, 0.01);
    itl_melt_free(&m);
    itl_melt_free(&first);
}
END_TEST

/* Along a curved surface, Marangoni's pull is balanced by the change in Laplace's pressure. */
START_TEST(a_drop_in_a_temperature_gradient_gains_little_momentum)
{
    itl_properties p = plain_properties();
    p.melt.tension_slope = -1e-3;
    double momenta[2] = {0};
    for (int side = 0; side < 2; side++) {
        itl_melt m = new_drop(&p, 16, 1);
        const double dt = itl_melt_flow_limit(&m), gradient = side ? 4e6 : -4e6;
        double at[3];
        for (ptrdiff_t cell = 0; cell < m.size; cell++) {
            centre_of(&m, cell, at);
            m.cells.enthalpy[cell] = itl_metal_enthalpy(&metal, 2100 + gradient * at[0]);
        }
        flow(&m, dt, NULL);
        const double pull =
            p.melt.tension_slope * gradient * 4 * M_PI / 3 * itl_square(drop_radius) * dt;
        for (ptrdiff_t cell = 0; cell < m.size - 1; cell++) {
            centre_of(&m, cell, at);
            momenta[side] += (at[1] > 0) * 7000 * pow(m.cell, 3) * m.cells.volume[cell] *
                             (m.cells.velocity[0][cell] + m.cells.velocity[0][cell + 1]) / 2 / pull;
        }
        itl_melt_free(&m);
    }
    printf("Marangoni on a drop: %.2g%% is unbalanced\n", 50 * (momenta[0] + momenta[1]));
    NEAR((momenta[0] + momenta[1]) / 2, 0, 0.02);
}
END_TEST

static const double layer_depth = 40e-6, layer_gradient = 1e6;

/* Melt eight depths long, which is hotter toward +x, in a solid trough. */
static void heat_layer(itl_melt *m, const void *unused)
{
    (void)unused;
    const float solid = itl_metal_enthalpy(&metal, 1000), middle = itl_metal_enthalpy(&metal, 2000);
    for (ptrdiff_t cell = 0; cell < m->size; cell++) {
        double at[3];
        centre_of(m, cell, at);
        m->cells.enthalpy[cell] = fabs(at[0]) > 4 * layer_depth || at[2] < -layer_depth
                                      ? solid
                                      : (float)(middle + 4.9e6 * layer_gradient * at[0]);
    }
}

static void fill_layer(itl_melt *m, const void *unused)
{
    heat_layer(m, unused);
    for (ptrdiff_t cell = 0; cell < m->size; cell++)
        m->cells.volume[cell] =
            (float)(cell % m->cells.strides[1] < -m->first[2] * m->cells.strides[2]);
}

/* Far from the ends, the velocity at a height s of the depth is stress depth s (3 s - 2) / (4
 * viscosity). */
START_TEST(thermocapillary_flow_in_a_layer)
{
    itl_properties p = plain_properties();
    p.melt.viscosity = 0.1;
    p.melt.tension_slope = -1e-4;
    const double surface =
        p.melt.tension_slope * layer_gradient * layer_depth / (4 * p.melt.viscosity);
    double errors[3] = {0};
    for (int level = 0; level < 3; level++) {
        const int32_t n = 3 << level;
        itl_melt m = new_melt(&p, layer_depth / n, (int32_t[]){-4 * n - 4, 0, -n - 2},
                              (int32_t[]){4 * n + 4, ITL_GHOSTS, 6}, fill_layer, NULL);
        const double dt = itl_melt_flow_limit(&m);
        for (int step = 0; step * dt < 9e-4; step++)
            flow(&m, dt, heat_layer);
        for (int32_t k = 0; k < n; k++) {
            const double height = (k + 0.5) / n;
            errors[level] =
                fmax(errors[level], fabs(*at_cell(&m, m.cells.velocity[0], 0, 1, k - n) / surface -
                                         height * (3 * height - 2)));
        }
        itl_melt_free(&m);
    }
    ck_assert_double_gt(order_of("thermocapillary", errors), 1.5);
    NEAR(errors[2], 0, 0.01);
}
END_TEST

static isitl_field *run_track(const itl_properties *p, const itl_track_settings *settings)
{
    static itl_track track;
    itl_arena arena = itl_arena_on(context);
    isitl_field *field;
    OK(itl_track_start(&track, p, settings, &arena, &error));
    OK(itl_track_advance(&track, settings->duration, &error));
    OK(isitl_field_create(context, &field, &error));
    OK(itl_track_snapshot(&track, field, &error));
    OK(isitl_field_set_surface(field, 0, &error));
    itl_melt_free(&track.melt);
    itl_arena_free(&arena);
    return field;
}

static const char *const beams[] = {"gaussian", "top-hat", "ring:0.3"};

START_TEST(with_no_flow_it_is_the_conduction_solver)
{
    itl_properties p = plain_properties();
    p.melt.fusion = 0;
    isitl_simulation *exact = new_simulation("316L", 80, 0.6);
    const double values[][2] = {{ISITL_SPOT, 80e-6},       {ISITL_SOURCE_DEPTH, 0},
                                {ISITL_ABSORPTIVITY, 0.4}, {ISITL_TIME, 3e-4},
                                {ISITL_CONDUCTIVITY, 30},  {ISITL_HEAT_CAPACITY, 4.9e6}};
    for (size_t i = 0; i < ITL_LENGTH(values); i++)
        OK(isitl_simulation_set(exact, (isitl_parameter)values[i][0], values[i][1], &error));
    OK(isitl_simulation_set_beam(exact, beams[_i], &error));
    itl_track_settings settings = {80, 0.6, 80e-6, 0.4, 0, 300, .duration = 3e-4, .frozen = true};
    itl_simulation_profile(exact, &settings.profile);
    double errors[3];
    for (int level = 0; level < 3; level++) {
        settings.cell = 12e-6 / (1 << level);
        isitl_field *field = run_track(&p, &settings);
        const itl_grid *g = &field->grid;
        static double points[1 << 13][3], found[1 << 13], wanted[1 << 13];
        double squares[2] = {0};
        int64_t count = 0;
        for (size_t n = 0; n < itl_grid_size(g->counts); n += level == 2 ? 17 : 1) {
            const int32_t i = (int32_t)(n % g->counts[0]),
                          j = (int32_t)(n / g->counts[0] % g->counts[1]),
                          k = (int32_t)(n / g->counts[0] / g->counts[1]);
            ck_assert_int_lt(count, ITL_LENGTH(found));
            found[count] = itl_array_at(&g->temperature, i, j, k);
            itl_field_position(field, i, j, k, points[count]);
            count += found[count] > 1000;
        }
        OK(isitl_simulation_temperature(exact, *points, count, wanted, &error));
        for (int64_t n = 0; n < count; n++) {
            squares[0] += itl_square(found[n] - wanted[n]);
            squares[1] += itl_square(wanted[n] - 300);
        }
        errors[level] = sqrt(squares[0] / squares[1]);
        isitl_field_destroy(field);
    }
    ck_assert_double_gt(order_of(beams[_i], errors), 0.9); /* of the explicit steps in time */
    NEAR(errors[2], 0, 0.01);
    isitl_simulation_destroy(exact);
}
END_TEST

/* A groove of 90 degrees reflects each ray twice, at 45 degrees. */
static void fill_groove(itl_melt *m, const void *slope)
{
    fill_solid(m, &(double){1800});
    for (ptrdiff_t cell = 0; cell < m->size; cell++) {
        double at[3];
        centre_of(m, cell, at);
        m->cells.volume[cell] =
            (float)itl_clamp(0.5 + (*(const double *)slope * fabs(at[1]) - at[2]) / m->cell, 0, 1);
    }
}

START_TEST(rays_are_absorbed_by_fresnels_law)
{
    const itl_properties p = plain_properties();
    const double e = 0.2, c = sqrt(0.5), normal = 4 * e / (2 + 2 * e + e * e);
    const double reflected = ((1 + itl_square(1 - e * c)) / (1 + itl_square(1 + e * c)) +
                              (e * e - 2 * e * c + 2 * c * c) / (e * e + 2 * e * c + 2 * c * c)) /
                             2;
    itl_melt m = new_melt(&p, 2e-6, (int32_t[]){-40, 0, -6}, (int32_t[]){40, 40, 48}, fill_groove,
                          &(double){_i});
    itl_beam_profile profile;
    itl_profile_gaussian(&profile);
    itl_laser laser = {100, 60e-6, &profile, normal, true};
    OK(itl_laser_init(&laser, m.cell, &m.arena, &error));
    itl_melt_find_surface(&m, 1e-7);
    itl_laser_trace(&laser, &m, 0, 1e-7);
    itl_melt_exchange(&m, (itl_irradiation){.speed = 1, .radius = 30e-6}, 1e-7);
    CLOSE(2 * m.absorbed * pow(m.cell, 3) / (100 * 1e-7), _i ? 1 - reflected * reflected : normal,
          _i ? 0.05 : 1e-3);
    itl_melt_free(&m);
}
END_TEST

START_TEST(powder_packs_as_a_thin_layer_does_on_any_cells)
{
    const itl_properties p = plain_properties();
    itl_arena arena = itl_arena_on(context);
    itl_bed bed;
    OK(itl_bed_pack(&bed, _i ? 60e-6 : 30e-6, 1, &arena, &error));
    double packings[2];
    for (int i = 0; i < 2; i++) {
        const int32_t n = i ? 120 : 40; /* over 480 um, and with the ghosts in whole blocks */
        itl_melt m = new_melt(&p, 480e-6 / n, (int32_t[3]){0}, (int32_t[]){n, n / 2, n / 5},
                              itl_bed_fill, &bed);
        packings[i] = itl_melt_total(&m).volume * m.cell / (0.5 * n * n) / bed.thickness;
        itl_melt_free(&m);
    }

    NEAR(packings[1], _i ? 0.43 : 0.35, 0.05);
    CLOSE(packings[0], packings[1], 0.08);
    itl_arena_free(&arena);
}
END_TEST

static int32_t keep_report(void *user, int32_t index, const isitl_field *field,
                           const double *report)
{
    double *kept = (double *)user + (size_t)index * (ISITL_REPORT_VALUES + 4);
    memcpy(kept, report, ISITL_REPORT_VALUES * sizeof *report);
    kept += ISITL_REPORT_VALUES;
    return isitl_field_measure(field, (double[]){1658}, 1, kept, kept + 3, NULL, &error);
}

START_TEST(a_keyhole_in_powder_keeps_its_mass_and_energy_on_any_threads)
{
    isitl_material *steel;
    isitl_simulation *s;
    OK(isitl_material_load(context, "316L", &steel, &error));
    OK(isitl_simulation_create(context, steel, &s, &error));
    isitl_material_destroy(steel);
    for (isitl_parameter p = ISITL_POWER; p <= ISITL_SPOT; p++)
        OK(isitl_simulation_set(s, p, (double[]){200, 0.8, 70e-6}[p], &error));
    double kept[2][2][ISITL_REPORT_VALUES + 4];
    OK(isitl_simulation_set_physics(s, ISITL_FLUID, ISITL_TRACED_RAYS, &error));
    OK(isitl_simulation_set(s, ISITL_POWDER, 30e-6, &error));
    OK(isitl_simulation_set(s, ISITL_CELL, 10e-6, &error));
    FAILS(isitl_simulation_record(s, 2, keep_report, kept, &error), ISITL_ERROR_ARGUMENT, "a time");
    OK(isitl_simulation_set(s, ISITL_TIME, 3e-4, &error));
    for (int threads = 1; threads <= 2; threads++) {
        OK(isitl_context_set_threads(context, threads, &error));
        OK(isitl_simulation_record(s, 2, keep_report, kept[threads - 1], &error));
    }
    ck_assert_mem_eq(kept[0], kept[1], sizeof kept[0]);
    const double *last = kept[0][1], *sizes = last + ISITL_REPORT_VALUES;
    NEAR(kept[0][0][ISITL_REPORT_TIME], 1.5e-4, 0);
    NEAR(last[ISITL_REPORT_MASS_ERROR], 0, 0.005);
    NEAR(last[ISITL_REPORT_ENERGY_ERROR], 0, 0.02);
    ck_assert(last[ISITL_REPORT_ABSORBED] > 0.5 && last[ISITL_REPORT_ABSORBED] < 0.9 &&
              last[ISITL_REPORT_LOST] > 0.003);
    ck_assert(sizes[3] > 40e-6 && sizes[ISITL_DEPTH] > sizes[3]);
    isitl_simulation_destroy(s);
}
END_TEST

typedef struct {
    double report[ITL_REPORT_VALUES], sizes[3], keyhole;
} last_snapshot;

static int32_t keep_last(void *user, int32_t, const isitl_field *field, const double *report)
{
    last_snapshot *last = user;
    memcpy(last->report, report, sizeof last->report);
    return isitl_field_measure(field, (double[]){1658}, 1, last->sizes, &last->keyhole, NULL,
                               &error);
}

static last_snapshot run_steel(double cell, double time, int32_t snapshots)
{
    isitl_material *steel;
    isitl_simulation *s;
    OK(isitl_material_load(context, "316L", &steel, &error));
    OK(isitl_simulation_create(context, steel, &s, &error));
    OK(isitl_simulation_set_physics(s, ISITL_FLUID, ISITL_TRACED_RAYS, &error));
    const double values[][2] = {
        {ISITL_POWER, 160}, {ISITL_SPEED, 0.8}, {ISITL_SPOT, 80e-6}, {ISITL_TIME, time}};
    double usual_cell = NAN;
    for (size_t i = 0; i < ITL_LENGTH(values); i++) {
        usual_cell = isitl_simulation_get(s, ISITL_CELL);
        OK(isitl_simulation_set(s, (isitl_parameter)values[i][0], values[i][1], &error));
    }
    NEAR(isitl_simulation_get(s, ISITL_CELL), usual_cell, 0); /* the time does not change it */
    OK(isitl_simulation_set(s, ISITL_CELL, cell, &error));
    last_snapshot last;
    OK(isitl_simulation_record(s, snapshots, keep_last, &last, &error));
    isitl_simulation_destroy(s);
    isitl_material_destroy(steel);
    return last;
}

START_TEST(a_steady_run_has_settled_and_its_field_has_its_section)
{
    const last_snapshot steady = run_steel(9e-6, INFINITY, 1);
    const last_snapshot longer = run_steel(9e-6, 2 * steady.report[ISITL_REPORT_TIME], 3);
    for (int size = 0; size < 3; size++) {
        const double reported = steady.report[ISITL_REPORT_VALUE_LENGTH + size];
        CLOSE(reported, longer.report[ISITL_REPORT_VALUE_LENGTH + size], 0.04);
        CLOSE(steady.sizes[size], reported, 0.06);
    }
    CLOSE(steady.keyhole, steady.report[ISITL_REPORT_VALUE_KEYHOLE_DEPTH], 0.1);
    /* A bare plate keeps its volume, and so has next to no bead. */
    NEAR(steady.report[ISITL_REPORT_VALUE_BEAD_HEIGHT], 0, 6e-6);
    ck_assert_double_gt(steady.report[ISITL_REPORT_VALUE_NET_ABSORPTANCE],
                        steady.report[ISITL_REPORT_VALUE_OPTICAL_ABSORPTIVITY]);
}
END_TEST

START_TEST(a_keyhole_is_about_as_deep_on_cells_half_as_large)
{
    CLOSE(run_steel(9e-6, 5e-4, 2).report[ISITL_REPORT_VALUE_DEPTH],
          run_steel(4.5e-6, 5e-4, 2).report[ISITL_REPORT_VALUE_DEPTH], 0.12);
}
END_TEST

START_TEST(a_run_that_diverges_says_when_and_why)
{
    static itl_track track;
    const itl_properties p = plain_properties();
    itl_arena arena = itl_arena_on(context);
    itl_track_settings settings = {100, 1, 80e-6, 0.4, 0, 300, 16e-6, 1};
    itl_profile_gaussian(&settings.profile);
    OK(itl_track_start(&track, &p, &settings, &arena, &error));
    OK(itl_track_advance(&track, 1e-4, &error));
    itl_melt *m = &track.melt;
    if (!_i)
        *at_cell(m, m->cells.volume, 5, 0, -1) += 50;
    for (int32_t i = 0; _i && i < m->size; i++)
        m->cells.pressure[i] *= m->cells.pressure[i] != 0 ? NAN : 1;
    FAILS(itl_track_advance(&track, 2e-4, &error), ISITL_ERROR_DATA,
          _i ? "pressure solver" : "mass is out");
    ck_assert(strstr(error.message, " us: "));
    itl_melt_free(m);
    itl_arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests)
{

    tcase_add_test(tests, the_stefan_problem);
    tcase_add_test(tests, a_drop_has_laplaces_pressure_and_stays_still);
    tcase_add_test(tests, a_drop_rings_at_rayleighs_frequency);
    tcase_add_test(tests, a_drop_that_is_carried_along_keeps_its_shape);
    tcase_add_test(tests, a_drop_in_a_temperature_gradient_gains_little_momentum);
    tcase_add_test(tests, thermocapillary_flow_in_a_layer);
    tcase_add_loop_test(tests, with_no_flow_it_is_the_conduction_solver, 0, 3);
    tcase_add_loop_test(tests, rays_are_absorbed_by_fresnels_law, 0, 2);
    tcase_add_loop_test(tests, powder_packs_as_a_thin_layer_does_on_any_cells, 0, 2);
    tcase_add_test(tests, a_keyhole_in_powder_keeps_its_mass_and_energy_on_any_threads);
    tcase_add_test(tests, a_steady_run_has_settled_and_its_field_has_its_section);
    tcase_add_test(tests, a_keyhole_is_about_as_deep_on_cells_half_as_large);
    tcase_add_loop_test(tests, a_run_that_diverges_says_when_and_why, 0, 2);
}
