/* The heat source: its power in any cells, and the pool that it is shaped for. */
#include "fixtures.h"

#include "runtime/source/fit.h"

static isitl_model *model;

static isitl_heat_source *new_source(void)
{
    isitl_heat_source *source;
    OK(isitl_model_load(context, STORED "/model-1.h5", &model, &error));
    OK(isitl_heat_source_create(model, &source, &error));
    OK(isitl_heat_source_set_properties(source, (double[]){300}, (double[]){25}, (double[]){4.6e6},
                                        1, 0, &error));
    OK(isitl_heat_source_set_absorptivity(source, 0.6, &error));
    OK(isitl_heat_source_predict(source, (double[]){80, 1}, 2, 300, &error));
    return source;
}

static void finish(isitl_heat_source *source)
{
    isitl_heat_source_destroy(source);
    isitl_model_destroy(model);
}

START_TEST(any_grid_gets_all_of_the_power_and_agrees_with_boxes)
{
    constexpr int most = 150;
    const int64_t counts[][3] = {{1, 1, 1}, {3, 2, 2}, {most, 9, 20}, {30, 31, 8}};
    const int64_t *n = counts[_i];
    const double beam[] = {2, -1, 0.03}, heading = 0.7 * _i, travel = 60 * MICRON * _i;
    static double faces[3][most + 1], values[most * 9 * 20];
    isitl_heat_source *source = new_source();
    const double reach = isitl_heat_source_get(source, ISITL_HEAT_SOURCE_VALUE_REACH) + travel;
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i <= n[axis]; i++) /* uneven, and above the surface too */
            faces[axis][i] = beam[axis] + reach * (2 * pow((double)i / (double)n[axis], 1.3) - 1);
    memset(values, 0, sizeof values);
    OK(isitl_heat_source_place(source, beam, heading, travel, &error));
    const long allocations = allocations_made();
    OK(isitl_heat_source_predict(source, (double[]){80, 1}, 2, 300, &error));
    OK(isitl_heat_source_add_to_grid(source, n, faces[0], faces[1], faces[2], 0.5, values, &error));
    ck_assert_int_eq(allocations_made(), allocations);
    double total = 0, centre[2] = {};
    for (int64_t at = 0; at < n[0] * n[1] * n[2]; at++) {
        const int64_t index[] = {at % n[0], at / n[0] % n[1], at / n[0] / n[1]};
        double box[6], volume = 1, power = NAN;
        for (int axis = 0; axis < 3; axis++) {
            box[axis] = faces[axis][index[axis]];
            box[3 + axis] = faces[axis][index[axis] + 1];
            volume *= box[3 + axis] - box[axis];
        }
        isitl_heat_source_power(source, box, 1, &power, nullptr);
        NEAR(values[at] * volume / 0.5, power, 1e-9);
        NEAR(box[2] < beam[2] ? 0 : power, 0, 0);
        total += power;
        for (int axis = 0; axis < 2; axis++)
            centre[axis] += power * ((box[axis] + box[3 + axis]) / 2 - beam[axis]);
    }
    CLOSE(total, 0.6 * 80, 2e-6);
    if (_i == 3) {
        NEAR(centre[0] / total, travel / 2 * cos(heading), 2 * MICRON);
        NEAR(centre[1] / total, travel / 2 * sin(heading), 2 * MICRON);
    }
    finish(source);
}
END_TEST

/* The highest enthalpy that a moving shape gives at (y, z), by the plain sum over the heat's age.
 */
static double peak_enthalpy(const itl_heat_target *t, const itl_heat_shape *shape, double y,
                            double z)
{
    const double unit = fmax(t->width, t->depth), rate = 2 * t->diffusivity;
    double peak = 0;
    for (int place = 0; place < 60; place++) {
        const double lag = 0.01 * unit * pow(1.15, place);
        const double step =
            sqrt(3 * (lag + unit) / t->speed + 20 * rate / itl_square(t->speed)) / 400;
        double sum = 0;
        for (int node = 0; node < 400; node++)
            for (const itl_heat_column *c = shape->columns; c < shape->columns + shape->count;
                 c++) {
                const double root = (node + 0.5) * step, age = root * root,
                             blur = sqrt(2 * rate * age);
                const double variance = itl_square(c->sigma) + rate * age;
                const double apart = itl_square(t->speed * age - lag) + itl_square(y - c->offset);
                if (apart < 40 * variance)
                    sum += 2 * root * step * c->power * exp(-apart / (2 * variance)) /
                           (2 * M_PI * variance) *
                           (erf((c->depth + z) / blur) + erf((c->depth - z) / blur)) /
                           (2 * c->depth);
            }
        peak = fmax(peak, sum);
    }
    return peak;
}

static const itl_heat_target targets[] = {
    {80, 0.8, 130e-6, 55e-6, 7e9, 5e-6},   /* conduction */
    {110, 0.8, 130e-6, 20e-6, 7e9, 5e-6},  /* wide and shallow, with power to spare */
    {220, 0.6, 110e-6, 260e-6, 7e9, 5e-6}, /* a keyhole */
    {300, 0.8, 130e-6, 55e-6, 7e9, 5e-6},  /* far too much power */
    {95, 0.8, 130e-6, 65e-6, 7e9, 5e-6},   /* more melt than a point source gives */
    {250, 0.4, 160e-6, 90e-6, 4e9, 8e-5},  /* copper: a Peclet number of 0.2 */
    {560, 3, 170e-6, 90e-6, 5e9, 3e-6},    /* one of 40 */
};

START_TEST(the_shape_melts_the_section)
{
    const itl_heat_target *t = &targets[_i];
    itl_heat_shape shape;
    NEAR(itl_heat_shape_fit(t, &shape), 0, 0.01);
    CLOSE(peak_enthalpy(t, &shape, t->width / 2, 0), t->enthalpy, 0.05);
    CLOSE(peak_enthalpy(t, &shape, 0, t->depth), t->enthalpy, 0.05);
}
END_TEST

static void count_warnings(void *user, isitl_note_kind kind, const char *)
{
    *(int *)user += kind == ISITL_NOTE_WARNING;
}

START_TEST(faults_are_named)
{
    int warnings = 0;
    isitl_context_set_notes(context, count_warnings, &warnings);
    isitl_heat_source *source = new_source();
    const double inputs[] = {80, 1}, one[] = {300}, faces[] = {0, 1}, falling[] = {1, 0};
    double value = 0;
    FAILS(isitl_heat_source_set_properties(source, one, one, (double[]){500}, 1, 0, &error),
          ISITL_ERROR_ARGUMENT, "by the density");
    FAILS(isitl_heat_source_add_to_grid(source, (int64_t[]){1, 1, 1}, faces, faces, falling, 1,
                                        &value, &error),
          ISITL_ERROR_ARGUMENT, "along z must rise");
    FAILS(isitl_heat_source_power(source, (double[]){0, 0, 0, 1, -1, 1}, 1, &value, &error),
          ISITL_ERROR_DATA, "box 0");
    OK(isitl_heat_source_place(source, (double[3]){}, 0, 1, &error));
    FAILS(isitl_heat_source_power(source, nullptr, 0, nullptr, &error), ISITL_ERROR_ARGUMENT,
          "each part of the way");
    ck_assert_int_eq(warnings, 0);
    OK(isitl_heat_source_set_absorptivity(source, 0.05, &error));
    for (int i = 0; i < 2; i++)
        OK(isitl_heat_source_predict(source, inputs, 2, 300, &error));
    ck_assert(warnings == 1 && isitl_heat_source_get(source, ISITL_HEAT_SOURCE_VALUE_MISFIT) > 0.5);
    FAILS(isitl_heat_source_predict(source, (double[]){8000, 1}, 2, 300, &error), ISITL_ERROR_RANGE,
          "power");
    FAILS(isitl_heat_source_power(source, nullptr, 0, nullptr, &error), ISITL_ERROR_ARGUMENT,
          "no prediction");
    finish(source);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_grid_gets_all_of_the_power_and_agrees_with_boxes, 0, 4);
    tcase_add_loop_test(tests, the_shape_melts_the_section, 0, ITL_LENGTH(targets));
    tcase_add_test(tests, faults_are_named);
}
