/* Spatter and other pools stay out of measurements, training images and frames. */
#include "support.h"

#include <isitl/isitl.h>

#include <stdio.h>

enum {
    NX = 60,
    NY = 48,
    NZ = 20,
    SIDE = 64
};

static const double cell = 10e-6, levels[] = {1200, 1658, 2200};
static float temperatures[NZ][NY][NX], metals[NZ][NY][NX];
static char notes[4096];

static void keep_note(void *user, isitl_note_kind kind, const char *message)
{
    (void)user, (void)kind;
    snprintf(strchr(notes, 0), sizeof notes - strlen(notes), "%s\n", message);
}

/* A pool of 300 x 120 x 50 um, times `scale`. */
static double pool_at(double x, double y, double z, double scale)
{
    const double r = hypot(hypot(x / (x > 0 ? 60 : 240), y / 60), z / 50) / scale;
    return 300 + 2700 * pow(1358.0 / 2700, r * r);
}

typedef enum {
    ALONE,
    DROPLET,
    DROPLET_AT_SIDE,
    LARGER_POOL
} company;

static isitl_field *new_field(company others)
{
    for (int n = 0; n < NX * NY * NZ; n++) {
        const int i = n % NX, j = n / NX % NY, k = n / NX / NY;
        const double x = 10 * i - 420, y = 10 * j - 120, z = 10 * k - 115;
        const bool droplet = (others == DROPLET || others == DROPLET_AT_SIDE) &&
                             hypot(hypot(x, y + (others == DROPLET ? 0 : 120)), z - 50) < 22;
        const double other = others == LARGER_POOL ? pool_at(x, y - 220, z, 1.2) : 0;
        temperatures[k][j][i] = (float)(droplet ? 3400 : fmax(pool_at(x, y, z, 1), other));
        metals[k][j][i] = droplet || z < 0 ? 1.0f : 0.0f;
    }
    isitl_field *field;
    OK(isitl_field_create(context, &field, &error));
    OK(isitl_field_set_grid(field, (int64_t[]){NX, NY, NZ}, (double[]){-420e-6, -120e-6, -115e-6},
                            (double[]){cell, cell, cell}, ISITL_CELLS, &error));
    OK(isitl_field_set_temperature(field, ISITL_FLOAT32, temperatures, NULL, &error));
    OK(isitl_field_set_metal_fraction(field, ISITL_FLOAT32, metals, NULL, &error));
    OK(isitl_field_set_beam(field, 0, 0, &error));
    *notes = 0;
    isitl_context_set_notes(context, keep_note, NULL);
    return field;
}

START_TEST(the_pool_at_the_beam_is_measured)
{
    double sizes[3];
    isitl_field *field = new_field(_i);
    OK(isitl_field_measure(field, &levels[1], 1, sizes, NULL, NULL, &error));
    CLOSE(sizes[ISITL_LENGTH], 300e-6, 0.01);
    CLOSE(sizes[ISITL_WIDTH], 120e-6, 0.01);
    CLOSE(sizes[ISITL_DEPTH], 50e-6, 0.01);
    ck_assert(!strstr(notes, "the one at the beam") == (_i == ALONE));
    isitl_field_destroy(field);
}
END_TEST

static isitl_dataset *image(company others, isitl_recipe recipe)
{
    isitl_field *field = new_field(others);
    isitl_imager *imager;
    isitl_dataset *dataset;
    OK(isitl_imager_create(context, recipe, &imager, &error));
    OK(isitl_imager_set_alloy(imager, NULL, 1658, 0, &error));
    OK(isitl_imager_set_levels(imager, levels, 3, &error));
    OK(isitl_imager_survey(imager, field, &error));
    OK(isitl_dataset_create(imager, &dataset, &error));
    OK(isitl_dataset_add(dataset, field, levels, 0, -1, &error));
    isitl_imager_destroy(imager);
    isitl_field_destroy(field);
    return dataset;
}

START_TEST(images_are_those_of_the_pool_alone)
{
    const isitl_recipe recipe = _i % 2 ? ISITL_RECIPE_PAPER : ISITL_RECIPE_NESTED;
    isitl_dataset *alone = image(ALONE, recipe), *crowded = image(DROPLET + _i / 2, recipe);
    int32_t channels;
    const float *expected = isitl_dataset_images(alone, 0, &channels),
                *found = isitl_dataset_images(crowded, 0, NULL);
    for (int i = 0; i < ISITL_IMAGE_SIDE * ISITL_IMAGE_SIDE * channels; i++)
        NEAR(found[i], expected[i], _i % 2 ? 2e-7 : 0.005);
    ck_assert(strstr(notes, "left out of the images"));
    isitl_dataset_destroy(alone);
    isitl_dataset_destroy(crowded);
}
END_TEST

START_TEST(a_camera_sees_another_pool_but_gets_no_depth_for_it)
{
    static float seen[SIDE][SIDE], melt[SIDE][SIDE];
    isitl_field *field = new_field(LARGER_POOL);
    isitl_camera *camera;
    isitl_frames *frames;
    OK(isitl_camera_create(context, SIDE, SIDE, cell, &camera, &error));
    OK(isitl_frames_create(camera, &frames, &error));
    OK(isitl_field_set_alloy(field, "steel", 1658, 0, &error));
    FAILS(isitl_frames_add_field(frames, field, 1385, &error), ISITL_ERROR_DATA, "Celsius");
    OK(isitl_frames_add_field(frames, field, 1660, &error));
    ck_assert(strstr(notes, "replaces the field's own, 1658 K for steel"));
    OK(isitl_frames_read(frames, 0, 1, seen[0], melt[0], NULL, &error));
    CLOSE(melt[31][31], 50e-6, 0.02);
    ck_assert(seen[53][31] > 2900 && isnan(melt[53][31]));
    isitl_frames_destroy(frames);
    isitl_camera_destroy(camera);
    isitl_field_destroy(field);
}
END_TEST

START_TEST(an_imager_notes_another_alloy)
{
    isitl_field *field = new_field(ALONE);
    isitl_imager *imager;
    OK(isitl_field_set_alloy(field, "steel", 1658, 0, &error));
    OK(isitl_imager_create(context, ISITL_RECIPE_NESTED, &imager, &error));
    OK(isitl_imager_set_alloy(imager, "IN718", 1533, 0, &error));
    OK(isitl_imager_survey(imager, field, &error));
    ck_assert(strstr(notes, "1533 K, replaces"));
    isitl_imager_destroy(imager);
    isitl_field_destroy(field);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_pool_at_the_beam_is_measured, ALONE, LARGER_POOL + 1);
    tcase_add_loop_test(tests, images_are_those_of_the_pool_alone, 0, 6);
    tcase_add_test(tests, a_camera_sees_another_pool_but_gets_no_depth_for_it);
    tcase_add_test(tests, an_imager_notes_another_alloy);
}
