/* What must hold for any input, on seeded random ones. */
#include "fixtures.h"

#include "field/measure/heading.h"
#include "numerics/training/backpropagation.h"
#include "numerics/training/batch_inference.h"
#include "runtime/pool/pool.h"
#include "surrogate/imaging/dataset.h"

static const double levels[] = {1300, 1658, 2200};

static double between(itl_random *random, double low, double high)
{
    return itl_random_between(random, low, high);
}

static int32_t pick(itl_random *random, int32_t low, int32_t high)
{
    return (int32_t)between(random, low, high + 1);
}

/* A lopsided pool, perhaps with a keyhole. */
static sampled random_run(itl_random *random, bool keyhole)
{
    blob b = {between(random, 2500, 4000),
              between(random, -40, -10) * MICRON,
              {between(random, 70, 110) * MICRON, between(random, 35, 50) * MICRON,
               between(random, 30, 45) * MICRON}};
    b.keyhole_depth = keyhole * between(random, 8, 20) * MICRON;
    b.keyhole_radius = between(random, 15, 22) * MICRON;
    sampled s = plain_grid();
    sample_blob(&s, &b);
    const double lean = between(random, -0.004, 0.004);
    for (int64_t i = 0; i < s.counts[0] * s.counts[1] * s.counts[2]; i++)
        s.temperature[i] *= 1.1 + lean * (double)(i / s.counts[0] % s.counts[1] - 20);
    return s;
}

static isitl_dataset *image(const isitl_field *field)
{
    isitl_imager *imager = new_imager(ISITL_RECIPE_NESTED, levels, 3);
    isitl_dataset *dataset;
    OK(isitl_dataset_create(imager, &dataset, &error));
    isitl_imager_destroy(imager);
    OK(isitl_dataset_add_setting(dataset, "power", NULL, &error));
    OK(isitl_dataset_add(dataset, field, (double[]){100}, 1, -1, &error));
    return dataset;
}

/* Destroys both. */
static void expect_same_pool(isitl_dataset *a, isitl_dataset *b, bool mirrored, double tolerance)
{
    const itl_measures *x = &a->snapshots->measures, *y = &b->snapshots->measures;
    ck_assert_int_eq(x->reached, 3);
    for (int i = 0; i < 9; i++)
        CLOSE(y->sizes[i / 3][i % 3], x->sizes[i / 3][i % 3], tolerance);
    CLOSE(y->ray_basis.keyhole_depth, x->ray_basis.keyhole_depth, tolerance);
    for (int i = 0; i < 4 * ITL_PIXELS; i++) {
        const int column = i / 4 % ITL_SIDE;
        NEAR(b->images[i + 4 * mirrored * (ITL_SIDE - 1 - 2 * column)], a->images[i],
             10 * tolerance);
    }
    isitl_dataset_destroy(a);
    isitl_dataset_destroy(b);
}

/* The same values, with their axes moved, turned by right angles, and perhaps mirrored. */
START_TEST(moving_turning_or_mirroring_a_run_keeps_its_pool)
{
    itl_random random = itl_random_stream(1, _i, 0);
    sampled s = random_run(&random, _i % 3 == 0);
    const int turns = _i % 4, mirror = _i / 4 % 2 ? -1 : 1;
    const int own[3] = {turns % 2, 1 - turns % 2, 2}; /* the run's axis along each of the host's */
    const double signs[3] = {turns < 2 ? 1 : -1, (turns % 3 ? -1 : 1) * mirror, 1};
    const double shift[3] = {between(&random, -0.3, 0.3), between(&random, -0.3, 0.3),
                             between(&random, 0, 0.3)};
    const int64_t dense[3] = {8, 8 * s.counts[0], 8 * s.counts[0] * s.counts[1]};
    int64_t counts[3], strides[3];
    double axes[3][100];
    for (int axis = 0; axis < 3; axis++) {
        counts[axis] = s.counts[own[axis]];
        strides[axis] = dense[own[axis]];
        for (int i = 0; i < counts[axis]; i++)
            axes[axis][i] = shift[axis] + signs[own[axis]] * (s.origin[own[axis]] + i * s.cell);
    }
    isitl_field *field;
    OK(isitl_field_create(context, &field, &error));
    OK(isitl_field_set_axes(field, counts, axes[0], axes[1], axes[2], ISITL_NODES, &error));
    OK(isitl_field_set_temperature(field, ISITL_FLOAT64, s.temperature, strides, &error));
    if (isitl_field_has_metal_fraction(s.field))
        OK(isitl_field_set_metal_fraction(field, ISITL_FLOAT64, s.metal, strides, &error));
    OK(isitl_field_set_beam(field, shift[0], shift[1], &error));
    OK(isitl_field_set_heading(field, turns * M_PI / 2, &error));
    expect_same_pool(image(s.field), image(field), mirror < 0, 2e-4);
    isitl_field_destroy(field);
    sampled_free(&s);
}
END_TEST

START_TEST(any_heading_keeps_the_pool)
{
    itl_random random = itl_random_stream(2, _i, 0);
    sampled straight = plain_grid();
    sampled turned = {{91, 91, 18},
                      {-225 * MICRON, -225 * MICRON, -85 * MICRON},
                      5 * MICRON,
                      .beam = {between(&random, -5, 5) * MICRON, between(&random, -5, 5) * MICRON},
                      .heading = between(&random, -7, 7)};
    sample_blob(&straight, &plain_blob);
    sample_blob(&turned, &plain_blob);
    expect_same_pool(image(straight.field), image(turned.field), false, 3e-4);
    sampled_free(&straight);
    sampled_free(&turned);
}
END_TEST

/* A pool with a tail, at a heading that is not near an axis, and at one that is. */
START_TEST(a_pools_shape_shows_its_heading)
{
    enum {
        SIDE = 101
    };
    static double values[4][SIDE][SIDE];
    itl_random random = itl_random_stream(6, _i, 0);
    const double square = (_i % 4 - 1) * M_PI / 2,
                 heading = square - (_i < 4 ? between(&random, 0.4, 1.15) : 0.2);
    for (int i = 0; i < 4 * SIDE * SIDE; i++) {
        const int row = i / SIDE % SIDE;
        const double x = i % SIDE - 50, y = row - 50, r = hypot(hypot(x, y), 2);
        values[i / SIDE / SIDE][row][i % SIDE] =
            300 + 2e4 / r * exp(-0.4 * (r + x * cos(heading) + y * sin(heading)));
    }
    isitl_field *field;
    OK(isitl_field_create(context, &field, &error));
    OK(isitl_field_set_grid(field, (int64_t[]){SIDE, SIDE, 4}, (double[]){0, 0, 0},
                            (double[]){MICRON, MICRON, MICRON}, ISITL_NODES, &error));
    OK(isitl_field_set_temperature(field, ISITL_FLOAT64, values, NULL, &error));
    double found;
    OK(itl_find_heading(field, &found, &error));
    NEAR(remainder(found - heading, 2 * M_PI), 0, 0.05);
    isitl_field_destroy(field);
}
END_TEST

/* At settings in and beyond the trained range, no level is larger than a colder one, and the
 * temperature never rises on the way out from the hottest level's middle. */
START_TEST(levels_never_cross)
{
    itl_random random = itl_random_stream(3, _i, 0);
    isitl_model *model;
    isitl_pool *pool;
    OK(isitl_model_load(context, isitl_built_in_model(_i), &model, &error));
    OK(isitl_pool_create(model, &pool, &error));
    for (int trial = 0; trial < 100; trial++) {
        const double inputs[] = {between(&random, 30, 700), between(&random, 0.15, 3),
                                 between(&random, 35, 200) * MICRON,
                                 between(&random, 0, 70) * MICRON};
        OK(isitl_pool_predict(pool, inputs, 4, &error));
        double colder[3] = {1, 1, 1}, sizes[3];
        for (int32_t level = 0; level < isitl_model_level_count(model); level++) {
            OK(isitl_pool_size(pool, level, sizes, &error));
            for (int i = 0; i < 3; i++)
                NEAR(sizes[i], colder[i] / 2, colder[i] / 2);
            memcpy(colder, sizes, sizeof sizes);
        }
        const itl_ray_basis *frame = &pool->surfaces.basis;
        itl_batch ray = {.count = ITL_BATCH};
        for (int axis = 0; axis < 3; axis++) {
            const double reach = between(&random, -2, axis < 2 ? 2 : 0);
            for (int i = 0; i < ITL_BATCH; i++) {
                const double scaled = reach * (i + 1) / ITL_BATCH;
                ray.at[axis][i] = (float)(frame->centre[axis] +
                                          (axis ? scaled * frame->semi_axes[axis]
                                                : itl_warp_distance(pool->surfaces.warp, scaled)));
            }
        }
        itl_surfaces_query(&pool->surfaces, &ray);
        for (int i = 1; i < ITL_BATCH; i++)
            NEAR(fmax(ray.temperature[i] - ray.temperature[i - 1], 0), 0, 0.5);
    }
    isitl_pool_destroy(pool);
    isitl_model_destroy(model);
}
END_TEST

START_TEST(saving_and_loading_changes_nothing)
{
    itl_random random = itl_random_stream(4, _i, 0);
    sampled s = random_run(&random, _i % 2);
    isitl_field *field;
    isitl_dataset *dataset = image(s.field), *loaded;
    OK(isitl_dataset_save(dataset, scratch_path("d.h5"), &error));
    OK(isitl_dataset_load(context, scratch_path("d.h5"), &loaded, &error));
    expect_same_pool(dataset, loaded, false, 0);

    const char *name = (const char *[]){"f.h5", "f.vti", "f.csv"}[_i % 3];
    OK(isitl_field_save(s.field, scratch_path(name), &error));
    OK(isitl_field_load(context, scratch_path(name), &field, &error));
    OK(isitl_field_set_beam(field, 0, 0, &error));
    expect_same_pool(image(s.field), image(field), false, 2e-5); /* as floats */
    isitl_field_destroy(field);
    sampled_free(&s);

    isitl_model *models[2];
    size_t sizes[2];
    OK(isitl_model_load(context, isitl_built_in_model(_i % 4), &models[0], &error));
    OK(isitl_model_save(models[0], scratch_path("m.h5"), &error));
    OK(isitl_model_load(context, scratch_path("m.h5"), &models[1], &error));
    const void *blobs[2] = {isitl_model_blob(models[0], &sizes[0]),
                            isitl_model_blob(models[1], &sizes[1])};
    ck_assert(sizes[0] == sizes[1] && !memcmp(blobs[0], blobs[1], sizes[0]));
    isitl_model_destroy(models[0]);
    isitl_model_destroy(models[1]);
}
END_TEST

/* Smooth layers of any kind, size and wiring that fit. */
static itl_network random_network(itl_random *random)
{
    itl_network network = {
        .input = {pick(random, 1, 12), pick(random, 1, 12), pick(random, 1, 20)}};
    while (network.layer_count < 5) {
        const int32_t last = network.layer_count, kernel = pick(random, 1, 5);
        itl_network tried = network;
        itl_network_add(
            &tried,
            (itl_layer){pick(random, ITL_DENSE, ITL_MAX_POOL), pick(random, 0, 1) * ISITL_SWISH,
                        last - (last && !pick(random, 0, 5)),
                        pick(random, 0, 1) ? ITL_NONE : pick(random, 0, last), kernel,
                        pick(random, 1, 2), pick(random, 0, kernel / 2),
                        .shape = {pick(random, 1, 4), pick(random, 1, 4), pick(random, 1, 34)}});
        if (!tried.broken && itl_output_size(&tried) < 4000 && tried.weight_count < 40000)
            network = tried;
    }
    return network;
}

START_TEST(backends_agree_on_any_network)
{
    itl_random random = itl_random_stream(5, _i, 0);
    const itl_network network = random_network(&random);
    const int32_t batch = pick(&random, 1, 3);
    const size_t inputs = batch * itl_tensor_size(&network, 0),
                 outputs = batch * itl_output_size(&network);
    itl_arena arena = itl_arena_on(context);
    float *weights = itl_allocate(&arena, network.weight_count, sizeof(float)),
          *input = itl_allocate(&arena, inputs + outputs, sizeof(float)), *output = input + inputs;
    itl_weights_initialise(&network, &random, weights);
    for (size_t i = 0; i < inputs; i++)
        input[i] = (float)between(&random, -1, 1);
    itl_tape tapes[2];
    const float *expected = NULL;
    for (int32_t variant = -1; variant < 0 || isitl_backend_simd(variant); variant++) {
        itl_tape *tape = &tapes[variant >= 0];
        OK(isitl_context_set_backend(
            context, variant < 0 ? isitl_backend_reference() : isitl_backend_simd(variant),
            &error));
        OK(itl_tape_init(tape, &network, batch, &arena, &error));
        memcpy(tape->plan.tensors[0], input, inputs * sizeof(float));
        const float *found = itl_plan_forward(&tape->plan, weights, batch);
        expected = expected ? expected : found;
        memcpy(tape->tensor_gradients[network.layer_count], expected, outputs * sizeof(float));
        itl_tape_backward(tape, weights, batch, network.layer_count);
        OK(itl_network_apply(context, &network, weights, input, batch, output, &error));
        for (size_t i = 0; i < outputs; i++)
            NEAR(fabsf(found[i] - expected[i]) + fabsf(output[i] - expected[i]), 0, 4e-5);
        for (int32_t i = 0; i < network.weight_count; i++)
            NEAR(tape->weight_gradient[i], tapes->weight_gradient[i],
                 3e-4 * (1 + fabsf(tapes->weight_gradient[i])));
    }
    itl_arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, moving_turning_or_mirroring_a_run_keeps_its_pool, 0, 24);
    tcase_add_loop_test(tests, any_heading_keeps_the_pool, 0, 6);
    tcase_add_loop_test(tests, a_pools_shape_shows_its_heading, 0, 8);
    tcase_add_loop_test(tests, levels_never_cross, 0, 4);
    tcase_add_loop_test(tests, saving_and_loading_changes_nothing, 0, 6);
    tcase_add_loop_test(tests, backends_agree_on_any_network, 0, 200);
}
