/* The Gaussian process and the metrics, against their definitions. */
#include "support.h"

#include "numerics/gaussian_process.h"
#include "runtime/core/random.h"
#include "surrogate/evaluation/metrics.h"

enum {
    COUNT = 30
};

static double points[COUNT][2], targets[COUNT];
static int32_t runs[COUNT];

static double ridge_function(const double point[2])
{
    return tanh(2 * point[0] - 1.5 * point[1]) + 0.3 * point[1];
}

static itl_gp make_process(itl_arena *arena)
{
    itl_random random = itl_random_stream(1, 0, 0);
    for (int i = 0; i < COUNT; i++) {
        points[i][0] = itl_random_between(&random, -1, 1);
        points[i][1] = itl_random_between(&random, -1, 1);
        targets[i] = ridge_function(points[i]);
        runs[i] = i / 3;
    }
    itl_gp gp;
    OK(itl_gp_init(&gp, &(itl_matern_kernel){2, COUNT, 1e-6, {0.7, 0.5}, {0.2, 0.1}}, 2, points[0],
                   runs, arena, &error));
    OK(itl_gp_select(&gp, NULL, &error));
    return gp;
}

static double predict(const itl_gp *gp, const double *coefficients, const double point[2])
{
    double basis[COUNT + 3], value;
    itl_basis(&gp->kernel, 2, points[0], point, basis);
    itl_gp_predict(gp, basis, 1, coefficients, 1, &value);
    return value;
}

START_TEST(the_covariance_has_the_slope_that_it_reports)
{
    const itl_matern_kernel kernel = {_i, .inverse_length_scales = {1}};
    double slope;
    const double near = itl_covariance(&kernel, 1, (double[]){0}, (double[]){0.6}, &slope);
    const double far = itl_covariance(&kernel, 1, (double[]){0}, (double[]){0.6 + 1e-7}, NULL);
    CLOSE((far - near) / 1e-7, slope * 0.6, 1e-5);
    CLOSE(itl_covariance(&kernel, 1, (double[]){1}, (double[]){1}, NULL), 1, 0);
}
END_TEST

START_TEST(tuning_finds_a_ridge)
{
    itl_arena arena = itl_arena_on(context);
    itl_gp gp = make_process(&arena);
    double coefficients[COUNT + 3];
    OK(itl_gp_tune(&gp, targets, 1, 1, (double[]){1, 0}, &arena, &error));
    CLOSE(gp.kernel.projection[1] / gp.kernel.projection[0], -0.75, 0.05);
    OK(itl_gp_solve(&gp, targets, 1, 1, coefficients, &arena, &error));
    for (int i = 0; i <= 10; i++)
        NEAR(predict(&gp, coefficients, (double[]){0.16 * i - 0.8, 0.3}),
             ridge_function((double[]){0.16 * i - 0.8, 0.3}), 0.003);
    itl_arena_free(&arena);
}
END_TEST

START_TEST(the_cost_has_the_gradient_that_it_reports)
{
    itl_arena arena = itl_arena_on(context);
    itl_gp gp = make_process(&arena);
    double scratch[COUNT + 3], gradient[5];
    const double cost = itl_gp_reml_cost(&gp, targets, 1, 1, scratch), step = 1e-5;
    itl_gp_reml_gradient(&gp, scratch, 1, gradient);
    if (_i < 3)
        *(_i ? &gp.kernel.inverse_length_scales[_i - 1] : &gp.kernel.nugget) *= exp(step);
    else
        gp.kernel.projection[_i - 3] += step;
    const itl_matern_kernel changed = gp.kernel;
    OK(itl_gp_init(&gp, &changed, 2, points[0], runs, &arena, &error));
    OK(itl_gp_select(&gp, NULL, &error));
    CLOSE((itl_gp_reml_cost(&gp, targets, 1, 1, scratch) - cost) / step, gradient[_i], 0.01);
    itl_arena_free(&arena);
}
END_TEST

/* The closed form against refitting without each run. */
START_TEST(the_spread_is_that_of_runs_left_out)
{
    itl_arena arena = itl_arena_on(context);
    itl_gp gp = make_process(&arena);
    double coefficients[COUNT + 3], errors[COUNT];
    OK(itl_gp_solve(&gp, targets, 1, 1, coefficients, &arena, &error));
    const double spread = itl_gp_conformal_factor(&gp, coefficients, 1);
    for (int left = 0; left < COUNT; left++) {
        bool known[COUNT];
        double basis[COUNT + 3], whitener[COUNT * COUNT], kept[COUNT][2], *packed = whitener;
        for (int i = 0; i < COUNT; i++)
            known[i] = runs[i] != runs[left];
        OK(itl_gp_select(&gp, known, &error));
        OK(itl_gp_solve(&gp, targets, 1, 1, coefficients, &arena, &error));
        itl_matern_kernel kernel = gp.kernel;
        kernel.count = gp.selected;
        for (int i = 0; i < kernel.count; i++)
            memcpy(kept[i], points[gp.rows[i]], sizeof kept[i]);
        for (size_t row = 0; row < COUNT; packed += ++row)
            memcpy(packed, gp.whitener + row * COUNT, (row + 1) * sizeof(double));
        itl_basis(&kernel, 2, kept[0], points[left], basis);
        errors[left] = fabs(predict(&gp, coefficients, points[left]) - targets[left]) /
                       sqrt(itl_variance(&kernel, 2, whitener, basis));
    }
    itl_sort(errors, COUNT);
    CLOSE(spread, errors[27], 1e-5);
    itl_arena_free(&arena);
}
END_TEST

START_TEST(image_metrics_follow_their_equations)
{
    float truth[ITL_PIXELS];
    double guess[ITL_PIXELS], scores[ITL_METRICS];
    for (int i = 0; i < ITL_PIXELS; i++) {
        truth[i] = i % 2 ? 2 : 0;
        guess[i] = i % 2 ? 1.6 : 0;
    }
    itl_score_images(truth, guess, 2, scores);
    /* Means 0.5 and 0.4; variances 0.25 and 0.16; covariance 0.2; mean squared error 0.02. */
    CLOSE(scores[ISITL_NRMSE], sqrt(0.02), 1e-12);
    CLOSE(scores[ISITL_R2], 1 - 0.02 / 0.25, 1e-12);
    CLOSE(scores[ISITL_SSIM], 0.4001 * 0.4009 / (0.4101 * 0.4109), 1e-12);
}
END_TEST

START_TEST(field_metrics_clamp_and_skip_gas)
{
    double x[] = {0, 1, 2, 3, 4}, zero[] = {0};
    const isitl_field field = {.grid = {{5, 1, 1}, {x, zero, zero}}};
    itl_comparison nodes[] = {{900, 1030, 1, false, true},
                              {1500, 1490, 1, false, true},
                              {2500, 3000, 1, false, true},
                              {NAN, 1500, 1, false, true},
                              {1500, 100, 1, false, false}};
    const itl_overlay overlay = {{0}, {5, 1, 1}, nodes};
    double scores[ITL_METRICS];
    itl_score_field(&field, &overlay, 1000, 2000, scores);
    CLOSE(scores[ISITL_BOX_MAE], (30 + 10 + 0) / 3.0, 1e-12);
    CLOSE(scores[ISITL_SHELL_MAE], 10, 1e-12);
    CLOSE(scores[ISITL_SHELL_RELATIVE], 10 / 1500.0, 1e-12);
    CLOSE(scores[ISITL_MAX_AE], 30, 1e-12);
    CLOSE(scores[ISITL_GRADIENT_MAE], (40 + 15 + 10) / 3.0, 1e-12);
    const itl_volumes volumes = itl_overlay_volumes(&overlay, 1000);
    ck_assert(volumes.truth == 3 && volumes.guess == 4 && volumes.both == 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_covariance_has_the_slope_that_it_reports, 1, 4);
    tcase_add_test(tests, tuning_finds_a_ridge);
    tcase_add_loop_test(tests, the_cost_has_the_gradient_that_it_reports, 0, 5);
    tcase_add_test(tests, the_spread_is_that_of_runs_left_out);
    tcase_add_test(tests, image_metrics_follow_their_equations);
    tcase_add_test(tests, field_metrics_clamp_and_skip_gas);
}
