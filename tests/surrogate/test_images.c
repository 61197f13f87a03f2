/* Images from grids, particles and isosurfaces, and surfaces back from images. */
#include "fixtures.h"

#include "field/points/local_fit.h"
#include "runtime/core/random.h"
#include "surrogate/imaging/dataset.h"
#include "surrogate/paper/augment.h"

static const double levels[] = {1658, 2200};
static const itl_window window = {{-150 * MICRON, -55 * MICRON}, {90 * MICRON, 55 * MICRON}};

static isitl_dataset *new_dataset(isitl_recipe recipe)
{
    isitl_imager *imager = new_imager(recipe, levels, 2);
    isitl_dataset *dataset;
    if (recipe == ISITL_RECIPE_PAPER)
        OK(isitl_imager_set_window(
            imager, (double[]){window.low[0], window.high[0], window.low[1], window.high[1]},
            &error));
    OK(isitl_dataset_create(imager, &dataset, &error));
    OK(isitl_dataset_add_setting(dataset, "power", NULL, &error));
    isitl_imager_destroy(imager);
    return dataset;
}

static isitl_dataset *image(isitl_recipe recipe, const isitl_field *field)
{
    isitl_dataset *dataset = new_dataset(recipe);
    OK(isitl_dataset_add(dataset, field, (double[]){200}, 1, -1, &error));
    return dataset;
}

static double true_depth(double level, const itl_window *in, int32_t pixel)
{
    const int32_t row = pixel / ITL_SIDE, column = pixel % ITL_SIDE;
    double sizes[3];
    blob_sizes(&plain_blob, level, sizes);
    const double x = (itl_window_place(in, 0, row) - plain_blob.centre) / (sizes[0] / 2);
    const double y = itl_window_place(in, 1, column) / (sizes[1] / 2);
    return sizes[2] * sqrt(fmax(1 - x * x - y * y, 0));
}

/* The root mean square of the error over both levels, in microns. */
static double depth_error(const isitl_dataset *dataset)
{
    const float *depths = isitl_dataset_images(dataset, 0, NULL);
    double sum = 0;
    for (int32_t i = 0; i < 2 * ITL_PIXELS; i++)
        sum += itl_square(depths[i] - true_depth(levels[i % 2], &window, i / 2));
    return sqrt(sum / (2 * ITL_PIXELS)) / MICRON;
}

/* In its own frame an ellipsoid is a unit sphere, and for a Gaussian of no offset the scaled ratio
 * would be one. Returns the mean error of the two radii. */
static double ray_error(const isitl_dataset *dataset)
{
    double outer[3], inner[3], sum = 0;
    blob_sizes(&plain_blob, levels[0], outer);
    blob_sizes(&plain_blob, levels[1], inner);
    const double peak = dataset->snapshots->measures.ray_basis.peak;
    const double gain = itl_level_scale(peak, levels[1]) / itl_level_scale(peak, levels[0]);
    for (const float *pixel = dataset->images; pixel < dataset->images + (size_t)3 * ITL_PIXELS;
         pixel += 3)
        sum += fabsf(pixel[0]) + fabs(pixel[1] * gain - inner[0] / outer[0]);
    CLOSE(2 * dataset->snapshots->measures.ray_basis.semi_axes[0], outer[0], 0.01);
    return sum / (2 * ITL_PIXELS);
}

static void expect_images(const isitl_field *field, double microns, double relative)
{
    isitl_dataset *depths = image(ISITL_RECIPE_PAPER, field),
                  *rays = image(ISITL_RECIPE_NESTED, field);
    NEAR(depth_error(depths), 0, microns);
    NEAR(ray_error(rays), 0, relative);
    NEAR(isitl_dataset_misrepresented(rays, 0), 0, 0.002 + 4 * relative);
    isitl_dataset_destroy(depths);
    isitl_dataset_destroy(rays);
}

START_TEST(grids_give_true_images)
{
    sampled s = plain_grid();
    sample_blob(&s, &plain_blob);
    expect_images(s.field, 0.02, 1e-4);
    sampled_free(&s);
}
END_TEST

typedef struct {
    float at[3], temperature;
} particle;

static particle particles[200000];

static isitl_field *point_field(int32_t count, isitl_point_kind kind, double spacing)
{
    isitl_field *field;
    OK(isitl_field_create(context, &field, &error));
    OK(isitl_field_set_points(field, count, ISITL_FLOAT32, &particles->at[0], &particles->at[1],
                              &particles->at[2], sizeof(particle), &error));
    OK(isitl_field_set_point_kind(field, kind, spacing, &error));
    OK(isitl_field_set_temperature(field, ISITL_FLOAT32, &particles->temperature,
                                   (int64_t[]){sizeof(particle)}, &error));
    OK(isitl_field_set_beam(field, 0, 0, &error));
    OK(isitl_field_set_surface(field, 0, &error));
    return field;
}

/* A lattice of 4 um cells under the surface, each point moved by up to `jitter` cells. */
static int32_t scatter(const blob *b, double jitter, bool half)
{
    itl_random random = itl_random_stream(5, 0, 0);
    int32_t count = 0;
    for (int32_t i = 0; i < 80 * 40 * 16; i++) {
        const int32_t index[3] = {i % 80 - 48, i / 80 % 40 - 20, i / 3200 - 16};
        double at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] =
                4 * MICRON * (index[axis] + 0.5 + itl_random_between(&random, -jitter, jitter));
        if (at[2] < blob_height(b, at[0], at[1]) && (!half || at[1] > 0))
            particles[count++] = (particle){{(float)at[0], (float)at[1], (float)at[2]},
                                            (float)blob_temperature(b, at)};
    }
    return count;
}

START_TEST(scattered_points_give_nearly_true_images)
{
    static const double jitters[] = {0, 0.25, 0.5};
    isitl_field *field = point_field(scatter(&plain_blob, jitters[_i % 3], _i >= 6),
                                     _i / 3 == 1 ? ISITL_PARTICLES : ISITL_SAMPLES, 4 * MICRON);
    expect_images(field, 0.5, 0.003 + 0.01 * jitters[_i % 3]);
    isitl_field_destroy(field);
}
END_TEST

static float quadratic(const double at[3])
{
    const double x = at[0], y = at[1], z = at[2];
    return (float)(7 + 0.1 * x - 0.2 * y + 0.01 * (x * x - 2 * y * y + z * z + 3 * x * y - y * z));
}

/* The triangulation stands in for a fit that fails, so only this shows that the fits work. */
START_TEST(local_fits_give_back_a_quadratic)
{
    enum {
        SIDE = 6,
        NODES = SIDE * SIDE * SIDE,
        POINTS = 2000
    };
    static double places[POINTS][3];
    float values[POINTS], grid[NODES];
    uint8_t wanted[NODES];
    itl_random random = itl_random_stream(1, 0, 0);
    for (int i = 0; i < POINTS; i++) {
        for (int axis = 0; axis < 3; axis++)
            places[i][axis] = itl_random_between(&random, -2, SIDE + 1);
        values[i] = quadratic(places[i]);
    }
    memset(wanted, 1, sizeof wanted);
    itl_arena arena = itl_arena_on(context);
    OK(itl_local_fit(&(itl_cloud){3, POINTS, places[0], values}, (int32_t[]){SIDE, SIDE, SIDE}, 2,
                     wanted, grid, &arena, &error));
    for (int i = 0; i < NODES; i++) {
        const int node[3] = {i % SIDE, i / SIDE % SIDE, i / SIDE / SIDE};
        ck_assert(!wanted[i]);
        NEAR(grid[i], quadratic((double[]){node[0], node[1], node[2]}), 1e-3);
    }
    itl_arena_free(&arena);
}
END_TEST

/* Stretches and turns are about the beam, so a pool that is centred there stays so. */
START_TEST(augmentation_keeps_the_beams_place)
{
    const itl_imaging imaging = {.window = window};
    float pool[ITL_PIXELS], input[ITL_PIXELS], target[ITL_PIXELS];
    double places[ITL_PIXELS][2];
    for (int i = 0; i < ITL_PIXELS; i++) {
        const int pixel[2] = {i / ITL_SIDE, i % ITL_SIDE};
        for (int axis = 0; axis < 2; axis++)
            places[i][axis] = itl_window_place(&window, axis, pixel[axis]) / MICRON;
        pool[i] = (float)sqrt(fmax(1 - pow(places[i][0] / 60, 2) - pow(places[i][1] / 35, 2), 0));
    }
    itl_arena arena = itl_arena_on(context);
    itl_augmenter augmenter;
    OK(itl_augmenter_init(&augmenter, &imaging, pool, 1, &arena, &error));
    double moments[2] = {0}, volume = 0;
    int changed = 0;
    for (int draw = 0; draw < 400; draw++) {
        itl_random random = itl_random_stream(1, draw, 0);
        itl_augmented_example(&augmenter, 0, &random, &(itl_example){input, target});
        changed +=
            input[ITL_PIXELS * 5 / 8 + ITL_SIDE / 2] != pool[ITL_PIXELS * 5 / 8 + ITL_SIDE / 2];
        for (int i = 0; i < ITL_PIXELS; i++) {
            volume += input[i];
            moments[0] += input[i] * places[i][0];
            moments[1] += input[i] * places[i][1];
        }
    }
    NEAR(changed, 200, 40);
    NEAR(hypot(moments[0], moments[1]) / volume, 0, 0.1);
    itl_arena_free(&arena);
}
END_TEST

START_TEST(a_level_just_under_the_peak_is_not_reached)
{
    blob b = plain_blob;
    b.rise = (_i ? 1.02 : 1.005) * levels[1] - 300;
    sampled s = plain_grid();
    sample_blob(&s, &b);
    isitl_dataset *dataset = image(ISITL_RECIPE_NESTED, s.field);
    ck_assert_int_eq(dataset->snapshots->measures.reached, 1 + _i);
    isitl_dataset_destroy(dataset);
    sampled_free(&s);
}
END_TEST

START_TEST(a_level_that_the_coldest_run_reaches_is_added)
{
    blob b = plain_blob;
    b.rise = 1310;
    sampled s = plain_grid();
    sample_blob(&s, &b);
    isitl_imager *imager = new_imager(ISITL_RECIPE_NESTED, levels, 2);
    isitl_dataset *dataset;
    OK(isitl_imager_survey(imager, s.field, &error));
    sampled_free(&s);
    s = plain_grid();
    sample_blob(&s, &plain_blob);
    OK(isitl_imager_survey(imager, s.field, &error));
    OK(isitl_dataset_create(imager, &dataset, &error));
    NEAR(dataset->imaging.levels[0], 0.85 * 1610, 10);
    isitl_dataset_destroy(dataset);
    isitl_imager_destroy(imager);
    sampled_free(&s);
}
END_TEST

START_TEST(missing_particles_are_gas)
{
    blob b = plain_blob;
    b.keyhole_depth = 22 * MICRON;
    b.keyhole_radius = 32 * MICRON;
    isitl_field *field = point_field(scatter(&b, 0.25, false), ISITL_PARTICLES, 4 * MICRON);
    double sizes[3], keyhole;
    OK(isitl_field_measure(field, levels, 1, sizes, &keyhole, NULL, &error));
    NEAR(keyhole, b.keyhole_depth, 2 * MICRON);
    particles[7].temperature = NAN;
    FAILS(isitl_field_measure(field, levels, 1, sizes, NULL, NULL, &error), ISITL_ERROR_DATA,
          "NaN");
    isitl_field_destroy(field);
}
END_TEST

START_TEST(isosurface_points_give_depth_images)
{
    int32_t count = 0;
    for (int32_t i = 0; i < 2 * 60 * 40; i++) {
        const int32_t level = i % 2, row = i / 2 % 60, column = i / 120;
        double sizes[3], direction[3];
        blob_sizes(&plain_blob, levels[level], sizes);
        itl_ray_direction(row * 31.0 / 59, column * (_i ? 15.5 : 31.0) / 39, direction);
        particles[count++] =
            (particle){{(float)(plain_blob.centre + direction[0] * sizes[0] / 2),
                        (float)(direction[1] * sizes[1] / 2), (float)(direction[2] * sizes[2])},
                       (float)levels[level]};
    }
    isitl_field *field = point_field(count, ISITL_ISOSURFACES, 0);
    isitl_dataset *depths = image(ISITL_RECIPE_PAPER, field),
                  *rays = new_dataset(ISITL_RECIPE_NESTED);
    NEAR(depth_error(depths), 0, 0.15);
    FAILS(isitl_dataset_add(rays, field, (double[]){200}, 1, -1, &error), ISITL_ERROR_UNSUPPORTED,
          "paper recipe");
    ck_assert_int_eq(isitl_dataset_count(rays), 0);
    isitl_dataset_destroy(depths);
    isitl_dataset_destroy(rays);
    isitl_field_destroy(field);
}
END_TEST

static itl_surfaces surfaces_from(const itl_imaging *imaging, float *depths)
{
    itl_surfaces surfaces = {.imaging = imaging, .kernels = itl_query_kernels_for(context)};
    itl_surfaces_from_depths(&surfaces, depths);
    return surfaces;
}

static const itl_imaging two_levels = {
    ISITL_RECIPE_PAPER, 2, .levels = {1658, 2200},
    .window = {{-150 * MICRON, -55 * MICRON}, {90 * MICRON, 55 * MICRON}}};

START_TEST(depth_images_give_back_their_surfaces)
{
    static float depths[2 * ITL_PIXELS + ITL_OUTPUT_SLACK];
    for (int32_t i = 0; i < 2 * ITL_PIXELS; i++)
        depths[i] = (float)true_depth(levels[i % 2], &window, i / 2);
    const itl_surfaces surfaces = surfaces_from(&two_levels, depths);
    NEAR(surfaces.penetration, 0, 0);
    const itl_extent extent = itl_surfaces_extent(&surfaces, 0);
    double sizes[3], expected[3], other[ITL_PIXELS];
    itl_extent_sizes(&extent, sizes);
    blob_sizes(&plain_blob, levels[0], expected);
    for (int i = 0; i < 3; i++)
        CLOSE(sizes[i], expected[i], 0.002); /* a pixel is 3.5% */

    const itl_window shifted = {{-141 * MICRON, -50 * MICRON}, {77 * MICRON, 52 * MICRON}};
    itl_surfaces_depth_image(&surfaces, 0, &shifted, other);
    for (int32_t pixel = 0; pixel < ITL_PIXELS; pixel++)
        NEAR(other[pixel], true_depth(levels[0], &shifted, pixel), 1.0 * MICRON);
}
END_TEST

START_TEST(crossings_are_counted_and_repaired)
{
    static float depths[2 * ITL_PIXELS + ITL_OUTPUT_SLACK];
    int32_t melted = 0, crossed = 0;
    for (int32_t pixel = 0; pixel < ITL_PIXELS; pixel++) {
        const float depth = depths[2 * (size_t)pixel] =
            (float)true_depth(levels[0], &window, pixel);
        depths[2 * (size_t)pixel + 1] = depth * (pixel < ITL_PIXELS / 2 ? 1.1f : 0.8f);
        melted += depth > 0;
        crossed += depth > 0 && pixel < ITL_PIXELS / 2;
    }
    const size_t pixel = 12 * ITL_SIDE + 16;
    const double before = depths[2 * pixel];
    const itl_surfaces surfaces = surfaces_from(&two_levels, depths);
    NEAR(surfaces.penetration, (double)crossed / melted, 0.01);
    CLOSE(sqrtf(depths[2 * pixel]), 1.05 * before, 1e-5);
    CLOSE(sqrtf(depths[2 * pixel + 1]), 1.05 * before, 1e-5);
}
END_TEST

START_TEST(a_pore_is_reported_as_lost_volume)
{
    sampled s = plain_grid();
    sample_blob(&s, &plain_blob);
    double molten = 0, pore = 0;
    for (int64_t i = 0; i < s.counts[0] * s.counts[1] * s.counts[2]; i++) {
        const int64_t x = i % s.counts[0], y = i / s.counts[0] % s.counts[1],
                      z = i / s.counts[0] / s.counts[1];
        s.metal[i] = llabs(x - 40) > 6 || llabs(y - 20) > 3 || llabs(z - 14) > 1;
        molten += s.metal[i] * (s.temperature[i] >= levels[0]);
        pore += 1 - s.metal[i];
    }
    OK(isitl_field_set_metal_fraction(s.field, ISITL_FLOAT64, s.metal, NULL, &error));
    isitl_dataset *dataset = image(ISITL_RECIPE_NESTED, s.field);
    NEAR(isitl_dataset_misrepresented(dataset, 0), pore / molten, 0.003);
    NEAR(dataset->snapshots->measures.ray_basis.keyhole_depth, 0, 0);
    isitl_dataset_destroy(dataset);
    sampled_free(&s);
}
END_TEST

START_TEST(a_bead_raises_the_top_plane)
{
    sampled s = plain_grid();
    sample_blob(&s, &plain_blob);
    OK(isitl_field_set_surface(s.field, -13 * MICRON, &error));
    isitl_dataset *rays = image(ISITL_RECIPE_NESTED, s.field),
                  *depths = image(ISITL_RECIPE_PAPER, s.field);
    CLOSE(rays->snapshots->measures.ray_basis.centre[2], 13 * MICRON, 1e-3);
    NEAR(isitl_dataset_misrepresented(rays, 0), 0, 0.002);
    ck_assert_double_gt(isitl_dataset_misrepresented(depths, 0), 0.4);
    isitl_dataset_destroy(rays);
    isitl_dataset_destroy(depths);
    sampled_free(&s);
}
END_TEST

START_TEST(the_paper_recipe_refuses_what_it_cannot_image)
{
    isitl_dataset *dataset = new_dataset(ISITL_RECIPE_PAPER);
    sampled s = plain_grid();
    blob b = plain_blob;
    b.centre = -70 * MICRON;
    sample_blob(&s, &b);
    FAILS(isitl_dataset_add(dataset, s.field, (double[]){200}, 1, -1, &error), ISITL_ERROR_CLIPPED,
          "blob: the 1658 K isotherm is cut off by the rear");
    sampled_free(&s);
    b = plain_blob;
    b.rise = 1700;
    sample_blob(&s, &b);
    FAILS(isitl_dataset_add(dataset, s.field, (double[]){200}, 1, -1, &error), ISITL_ERROR_DATA,
          "blob: it never reaches 2200 K");
    sampled_free(&s);
    isitl_dataset_destroy(dataset);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, grids_give_true_images);
    tcase_add_loop_test(tests, scattered_points_give_nearly_true_images, 0, 9);
    tcase_add_test(tests, local_fits_give_back_a_quadratic);
    tcase_add_test(tests, augmentation_keeps_the_beams_place);
    tcase_add_loop_test(tests, a_level_just_under_the_peak_is_not_reached, 0, 2);
    tcase_add_test(tests, a_level_that_the_coldest_run_reaches_is_added);
    tcase_add_test(tests, missing_particles_are_gas);
    tcase_add_loop_test(tests, isosurface_points_give_depth_images, 0, 2);
    tcase_add_test(tests, depth_images_give_back_their_surfaces);
    tcase_add_test(tests, crossings_are_counted_and_repaired);
    tcase_add_test(tests, a_pore_is_reported_as_lost_volume);
    tcase_add_test(tests, a_bead_raises_the_top_plane);
    tcase_add_test(tests, the_paper_recipe_refuses_what_it_cannot_image);
}
