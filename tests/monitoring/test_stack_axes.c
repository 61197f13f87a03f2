/* HDF5 stacks whose labels or dimension scales declare their order of axes. */
#include "fixtures.h"

#include <isitl/frames.h>

#include <hdf5.h>

enum {
    FRAMES = 3,
    ROWS = 8,
    COLUMNS = 10,
    VALUES = FRAMES * ROWS * COLUMNS
};

typedef struct {
    int axes[3];          /* for each stored dimension: 0 for frames, 1 for rows, 2 for columns */
    const char *names[3]; /* all NULL to declare nothing */
    bool scales;          /* the names are those of dimension scales, and not labels */
} layout;

static void attach_names(hid_t file, hid_t array, const layout *l, const hsize_t *dimensions)
{
    hobj_ref_t references[3];
    hvl_t lists[3];
    for (int i = 0; l->scales && i < 3; i++) {
        const hid_t space = H5Screate_simple(1, &dimensions[i], NULL);
        H5Dclose(H5Dcreate2(file, l->names[i], H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT,
                            H5P_DEFAULT));
        H5Sclose(space);
        H5Rcreate(&references[i], file, l->names[i], H5R_OBJECT, -1);
        lists[i] = (hvl_t){1, &references[i]};
    }
    const hid_t type = l->scales ? H5Tvlen_create(H5T_STD_REF_OBJ) : H5Tcopy(H5T_C_S1);
    if (!l->scales)
        H5Tset_size(type, H5T_VARIABLE);
    const hid_t space = H5Screate_simple(1, (hsize_t[]){3}, NULL),
                attribute = H5Acreate2(array, l->scales ? "DIMENSION_LIST" : "DIMENSION_LABELS",
                                       type, space, H5P_DEFAULT, H5P_DEFAULT);
    ck_assert_int_ge(H5Awrite(attribute, type, l->scales ? (const void *)lists : l->names), 0);
    H5Aclose(attribute);
    H5Sclose(space);
    H5Tclose(type);
}

/* Each value is its own index in the standard order. */
static void put_stack(hid_t file, const char *name, const layout *l)
{
    static const int sizes[] = {FRAMES, ROWS, COLUMNS}, strides[] = {ROWS * COLUMNS, COLUMNS, 1};
    const hsize_t dimensions[] = {sizes[l->axes[0]], sizes[l->axes[1]], sizes[l->axes[2]]};
    float values[VALUES];
    for (int i = 0; i < VALUES; i++) {
        int index = 0;
        for (int dimension = 2, rest = i; dimension >= 0; rest /= sizes[l->axes[dimension--]])
            index += rest % sizes[l->axes[dimension]] * strides[l->axes[dimension]];
        values[i] = (float)index;
    }
    const hid_t space = H5Screate_simple(3, dimensions, NULL),
                array = H5Dcreate2(file, name, H5T_NATIVE_FLOAT, space, H5P_DEFAULT, H5P_DEFAULT,
                                   H5P_DEFAULT);
    H5Dwrite(array, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    if (l->names[0])
        attach_names(file, array, l, dimensions);
    H5Dclose(array);
    H5Sclose(space);
}

static isitl_status load(const layout *images, const layout *depths, isitl_frames **frames)
{
    const hid_t file = H5Fcreate(scratch_path("stack.h5"), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    put_stack(file, "surface_temperature", images);
    put_stack(file, "melt_depth", depths);
    H5Fclose(file);
    return isitl_frames_load(context, scratch_path("stack.h5"), 1e-5, frames, &error);
}

static const layout labelled = {{0, 1, 2}, {"frame", "y", "x"}};

START_TEST(a_declared_order_is_honoured)
{
    static const layout layouts[] = {
        {{0, 1, 2}},
        {{0, 1, 2}, {"phony_dim_0", "", "dim_2"}},
        {{0, 2, 1}, {"time (s)", "x_um", "y_um"}},
        {{1, 2, 0}, {"row", "column", "n"}},
        {{2, 1, 0}, {"X", "Y", "t"}, .scales = true},
        {{2, 0, 1}, {"frame_width", "frame", "frame_height"}, .scales = true}};
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        isitl_frames *frames;
        float images[VALUES], depths[VALUES];
        OK(load(&layouts[i], &labelled, &frames));
        ck_assert_int_eq(isitl_frames_count(frames), FRAMES);
        OK(isitl_frames_read(frames, 1, FRAMES - 1, images, depths, NULL, &error));
        for (int j = 0, expected = ROWS * COLUMNS; expected < VALUES; j++, expected++)
            ck_assert(images[j] == (float)expected && depths[j] == (float)expected);
        isitl_frames_destroy(frames);
    }
}

START_TEST(an_unclear_order_is_refused_by_name)
{
    isitl_frames *frames;
    FAILS(load(&(layout){{2, 1, 0}, {"x", "", "n"}}, &labelled, &frames), ISITL_ERROR_FORMAT,
          "dimensions (x, unnamed, n)");
    FAILS(load(&(layout){{1, 2, 0}, {"y", "x", "channel"}}, &labelled, &frames), ISITL_ERROR_FORMAT,
          "(y, x, channel)");
    FAILS(load(&(layout){{0, 1, 2}, {"t", "x", "x"}}, &labelled, &frames), ISITL_ERROR_FORMAT,
          "(t, x, x)");
    FAILS(load(&(layout){{0, 2, 1}, {"t", "x", "y"}}, &(layout){{0, 1, 2}}, &frames),
          ISITL_ERROR_FORMAT, "melt_depth declares none");
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_declared_order_is_honoured);
    tcase_add_test(tests, an_unclear_order_is_refused_by_name);
}
