/* Fields, datasets, models and materials as files. */
#include "fixtures.h"

#include "formats/files/files.h"
#include "formats/hdf5/h5.h"
#include "surrogate/imaging/dataset.h"

#include <glob.h>
#include <hdf5.h>
#include <signal.h>
#include <sys/resource.h>

static const sweep small = {"316L", {80, 120}, {0.6, 1.0}, {3, 3}};

static void expect_same_model(const isitl_model *a, const isitl_model *b)
{
    size_t size, other;
    const void *bytes = isitl_model_blob(a, &size), *others = isitl_model_blob(b, &other);
    ck_assert(size == other && !memcmp(bytes, others, size));
}

START_TEST(a_saved_dataset_trains_the_same_model)
{
    isitl_dataset *dataset =
                      image_sweep(&small, new_imager(_i ? ISITL_RECIPE_PAPER : ISITL_RECIPE_NESTED,
                                                     (double[]){1658, 1723}, 2)),
                  *loaded;
    OK(isitl_dataset_save(dataset, scratch_path("d.h5"), &error));
    OK(isitl_dataset_load(context, scratch_path("d.h5"), &loaded, &error));
    isitl_model *first = learn(NULL, dataset, 0.002), *second = learn(NULL, loaded, 0.002), *third;
    OK(isitl_model_save(second, scratch_path("m.h5"), &error));
    OK(isitl_model_load(context, scratch_path("m.h5"), &third, &error));
    expect_same_model(first, third);
    isitl_model_destroy(first);
    isitl_model_destroy(second);
    isitl_model_destroy(third);

    isitl_file_kind kind;
    OK(isitl_file_identify(scratch_path("d.h5"), &kind, &error));
    ck_assert_int_eq(kind, ISITL_FILE_DATASET);
    FAILS(isitl_model_load(context, scratch_path("d.h5"), &third, &error), ISITL_ERROR_FORMAT,
          "d.h5: not a model");
    FAILS(isitl_dataset_load(context, scratch_file("t.csv", "x\n"), &loaded, &error),
          ISITL_ERROR_FORMAT, "not an HDF5 file");
}
END_TEST

START_TEST(a_failed_save_leaves_the_old_model_whole)
{
    isitl_model *old = learn(
        NULL, image_sweep(&small, new_imager(ISITL_RECIPE_NESTED, (double[]){1658}, 1)), 0.002);
    isitl_model *newer = learn(NULL, image_sweep(&small, new_imager(ISITL_RECIPE_NESTED, NULL, 0)),
                               0.002),
                *loaded;
    const char *path = scratch_path("m.h5");
    OK(isitl_model_save(old, path, &error));
    struct rlimit before, limited;
    getrlimit(RLIMIT_FSIZE, &before);
    limited = (struct rlimit){100000, before.rlim_max};
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limited);
    const isitl_status status = isitl_model_save(newer, path, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    FAILS(status, ISITL_ERROR_FILE, "m.h5: File too large");

    OK(isitl_model_load(context, path, &loaded, &error));
    expect_same_model(loaded, old);
    glob_t files;
    ck_assert_int_eq(glob(scratch_path("*"), 0, NULL, &files), 0);
    ck_assert_uint_eq(files.gl_pathc, 1);
    globfree(&files);
    FAILS(isitl_model_save(old, scratch_path("no/m.h5"), &error), ISITL_ERROR_FILE, "No such file");
    ck_assert_int_eq(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
    isitl_model_destroy(loaded);
    isitl_model_destroy(newer);
    isitl_model_destroy(old);
}
END_TEST

static void save_keyhole_blob(const char *path, double sizes[3], double *keyhole)
{
    blob b = plain_blob;
    b.keyhole_depth = b.keyhole_radius = 25 * MICRON;
    sampled s = plain_grid();
    s.centring = ISITL_CELLS;
    s.origin[2] -= s.cell / 2;
    sample_blob(&s, &b);
    OK(isitl_field_set_alloy(s.field, "steel", 1658, 1723, &error));
    OK(isitl_field_measure(s.field, (double[]){1658}, 1, sizes, keyhole, NULL, &error));
    OK(isitl_field_save(s.field, path, &error));
    sampled_free(&s);
}

START_TEST(a_field_survives_its_file_and_damage_is_seen)
{
    double sizes[2][3], keyholes[2];
    save_keyhole_blob(scratch_path("f.h5"), sizes[0], &keyholes[0]);
    isitl_field *field;
    OK(isitl_field_load(context, scratch_path("f.h5"), &field, &error));
    OK(isitl_field_measure(field, (double[]){1658}, 1, sizes[1], &keyholes[1], NULL, &error));
    for (int i = 0; i < 3; i++)
        CLOSE(sizes[1][i], sizes[0][i], 1e-5);
    CLOSE(keyholes[1], keyholes[0], 1e-5);
    CLOSE(isitl_field_solidus(field), 1658, 0);
    isitl_field_destroy(field);

    itl_arena arena = itl_arena_on(context);
    char *bytes;
    size_t size;
    OK(itl_file_read(scratch_path("f.h5"), 1 << 24, &bytes, &size, &arena, &error));
    OK(isitl_file_replace(scratch_path("cut.h5"), bytes, size / 2, &error));
    FAILS(isitl_field_load(context, scratch_path("cut.h5"), &field, &error), ISITL_ERROR_FORMAT,
          "cut short");
    bytes[size / 3] ^= 4;
    OK(isitl_file_replace(scratch_path("flipped.h5"), bytes, size, &error));
    FAILS(isitl_field_load(context, scratch_path("flipped.h5"), &field, &error), ISITL_ERROR_FORMAT,
          "damaged");
    FAILS(itl_file_read(scratch_path("f.h5"), 1000, &bytes, &size, &arena, &error),
          ISITL_ERROR_FILE, "limit");
    itl_arena_free(&arena);
}
END_TEST

/* 4 x 5 x 6 nodes, in the given units; `user` is the temperature's shape. */
static isitl_status write_in_units(itl_hdf5 *file, void *user, isitl_error *unused)
{
    (void)unused;
    const size_t *shape = user;
    const double axis[] = {0, 1, 2, 3, 4, 5}, values[120] = {25};
    for (int i = 0; i < 3; i++)
        itl_hdf5_put(file,
                     &(itl_hdf5_array){(char[]){"xyz"[i], 0}, ITL_DOUBLES, 1, {4 + (size_t)i}},
                     axis, "um");
    itl_hdf5_put(file,
                 &(itl_hdf5_array){"temperature", ITL_DOUBLES, 3, {shape[0], shape[1], shape[2]}},
                 values, "degC");
    return ISITL_OK;
}

START_TEST(units_are_converted_and_shapes_checked)
{
    isitl_field *field;
    OK(itl_hdf5_write(scratch_path("f.h5"), write_in_units, (size_t[]){6, 5, 4}, &error));
    OK(isitl_field_load(context, scratch_path("f.h5"), &field, &error));
    CLOSE(field->grid.axes[2][5], 5e-6, 1e-15);
    CLOSE(itl_array_at(&field->grid.temperature, 0, 0, 0), 298.15, 1e-7);
    isitl_field_destroy(field);
    OK(itl_hdf5_write(scratch_path("g.h5"), write_in_units, (size_t[]){4, 5, 6}, &error));
    FAILS(isitl_field_load(context, scratch_path("g.h5"), &field, &error), ISITL_ERROR_FORMAT,
          "must be [z][y][x]");

    const hid_t file = H5Fcreate(scratch_path("link.h5"), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    H5Lcreate_external(scratch_path("f.h5"), "x", file, "x", H5P_DEFAULT, H5P_DEFAULT);
    H5Fclose(file);
    FAILS(isitl_field_load(context, scratch_path("link.h5"), &field, &error), ISITL_ERROR_FORMAT,
          "another file");
}
END_TEST

START_TEST(materials_load_by_name_or_file)
{
    static const struct {
        const char *name;
        double solidus;
    } known[] = {{"316l", 1658}, {"ti6al4v", 1873}, {"Inconel 625", 1563}, {"IN718", 1523}};
    isitl_material *material;
    for (int i = 0; i < 4; i++) {
        OK(isitl_material_load(context, known[i].name, &material, &error));
        CLOSE(isitl_material_solidus(material), known[i].solidus, 0);
        isitl_material_destroy(material);
    }
    FAILS(isitl_material_load(context, "copper", &material, &error), ISITL_ERROR_FILE,
          "(316L, Ti-6Al-4V, IN625, IN718, AlSi10Mg");
    FAILS(isitl_material_load(context, scratch_file("m.json", "{\n\"name\": }"), &material, &error),
          ISITL_ERROR_FORMAT, "m.json: not JSON at line 2");
    FAILS(isitl_material_load(
              context,
              scratch_file("m.json",
                           "\xef\xbb\xbf{\"name\": \"Al\", \"solidus\": 830, \"liquidus\": 870, "
                           "\"absorptivity\": 0.1, \"density\": 2.67}"),
              &material, &error),
          ISITL_ERROR_FORMAT, "density must be a number from 300 to 25000 kg/m^3");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_saved_dataset_trains_the_same_model, 0, 2);
    tcase_add_test(tests, a_failed_save_leaves_the_old_model_whole);
    tcase_add_test(tests, a_field_survives_its_file_and_damage_is_seen);
    tcase_add_test(tests, units_are_converted_and_shapes_checked);
    tcase_add_test(tests, materials_load_by_name_or_file);
}
