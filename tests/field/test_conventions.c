/* HDF5 as netCDF, h5py and MATLAB write it: packed values, dimension scales and matrices. */
#include "fixtures.h"
#include "runtime/core/numeric.h"

#include <hdf5.h>
#include <stdio.h>

enum {
    SIDE = 33, /* along x and y alike, so that the shape does not tell them apart */
    LAYERS = 10,
    FILL = -999
};

/* How one file differs from the plain one. */
typedef struct {
    const char *order;    /* of the dimensions; default "zyx", with no scales */
    const char *names[3]; /* of the coordinates; default x, y and z */
    const char *unit;
    const char *mask; /* the attribute that marks the two layers above the surface */
    double scale, offset;
    bool matrices, downward;
    hsize_t times;
} style;

static void put_numbers(hid_t owner, const char *name, hid_t type, hsize_t count,
                        const void *values)
{
    const hid_t space = H5Screate_simple(1, &count, NULL),
                attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    ck_assert(H5Awrite(attribute, type, values) >= 0);
    H5Aclose(attribute);
    H5Sclose(space);
}

static void put_text(hid_t owner, const char *name, const char *text)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, strlen(text) + 1);
    put_numbers(owner, name, type, 1, text);
    H5Tclose(type);
}

static hid_t put_array(hid_t file, const char *name, hid_t type, int rank, const hsize_t *shape,
                       const double *values)
{
    const hid_t space = H5Screate_simple(rank, shape, NULL),
                array = H5Dcreate2(file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    ck_assert(H5Dwrite(array, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    H5Sclose(space);
    return array;
}

/* In micrometres. */
static double place(const style *s, int axis, hsize_t index)
{
    const double i = (double)index;
    return axis == 0 ? 15 * i - 360 : axis == 1 ? 7.5 * i - 120 : 10 * i - (s->mask ? 70 : 90);
}

static hobj_ref_t put_axis(hid_t file, const style *s, int axis)
{
    const char *name = s->names[axis] ? s->names[axis] : (const char *[]){"x", "y", "z"}[axis];
    const hsize_t shape[2] = {1, axis == 2 ? LAYERS : SIDE};
    double values[SIDE];
    for (hsize_t i = 0; i < shape[1]; i++)
        values[i] = MICRON * place(s, axis, i) * (axis == 2 && s->downward ? -1 : 1);
    const hid_t array =
        put_array(file, name, H5T_NATIVE_DOUBLE, 1 + s->matrices, shape + !s->matrices, values);
    put_text(array, "units", s->unit ? s->unit : "m");
    if (axis == 2 && s->downward)
        put_text(array, "positive", "down");
    H5Dclose(array);
    hobj_ref_t reference;
    H5Rcreate(&reference, file, name, H5R_OBJECT, -1);
    return reference;
}

static void put_packing(hid_t array, const style *s)
{
    if (s->scale) {
        put_numbers(array, "scale_factor", H5T_NATIVE_DOUBLE, 1, &s->scale);
        put_numbers(array, "add_offset", H5T_NATIVE_DOUBLE, 1, &s->offset);
    }
    if (s->mask && !strcmp(s->mask, "valid_range"))
        put_numbers(array, s->mask, H5T_NATIVE_INT, 2, (int[]){0, 30000});
    else if (s->mask)
        put_numbers(array, s->mask, H5T_NATIVE_INT, 1, (int[]){FILL});
}

/* Of a pool of 300 x 120 x 50 um. */
static const char *write_field(const style *s)
{
    static double values[2 * SIDE * SIDE * LAYERS];
    const char *path = scratch_path("field.h5"), *order = s->order ? s->order : "zyx";
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hsize_t shape[4] = {s->times};
    hobj_ref_t references[4];
    hvl_t scales[4] = {0};
    for (int i = 1; i < 4; i++) {
        shape[i] = order[i - 1] == 'z' ? LAYERS : SIDE;
        references[i] = put_axis(file, s, order[i - 1] - 'x');
        scales[i] = (hvl_t){1, &references[i]};
    }
    for (hsize_t n = 0; n < ITL_LENGTH(values); n++) {
        double at[3] = {0};
        for (hsize_t i = 3, rest = n; i > 0; rest /= shape[i--])
            at[order[i - 1] - 'x'] = place(s, order[i - 1] - 'x', rest % shape[i]);
        const double r = hypot(hypot(at[0] / (at[0] > 0 ? 60 : 240), at[1] / 60), at[2] / 50),
                     temperature = 300 + 2700 * pow(1358.0 / 2700, r * r);
        values[n] = at[2] > 0  ? FILL
                    : s->scale ? round((temperature - s->offset) / s->scale)
                               : temperature;
    }
    const hid_t array = put_array(file, "temperature", s->scale ? H5T_STD_I16LE : H5T_IEEE_F32LE,
                                  s->times ? 4 : 3, shape + !s->times, values),
                list = H5Tvlen_create(H5T_STD_REF_OBJ);
    put_packing(array, s);
    if (s->order)
        put_numbers(array, "DIMENSION_LIST", list, s->times ? 4 : 3, scales + !s->times);
    H5Tclose(list);
    H5Dclose(array);
    H5Fclose(file);
    return path;
}

static const style styles[] = {
    {.scale = 0.5},
    {.scale = 0.1, .offset = 273.15, .mask = "_FillValue"},
    {.scale = 0.1, .mask = "valid_range"},
    {.mask = "missing_value"},
    {.order = "zxy"},
    {.order = "xyz", .names = {"X", "Y", "Z"}},
    {.order = "yzx", .names = {"xc", "y_m", "depth"}, .downward = true},
    {.order = "zxy", .times = 1},
    {.matrices = true},
    {.unit = "meter"},
};

START_TEST(conventions_are_followed)
{
    isitl_field *field;
    double sizes[3];
    OK(isitl_field_load(context, write_field(&styles[_i]), &field, &error));
    OK(isitl_field_measure(field, (double[]){1658}, 1, sizes, NULL, NULL, &error));
    CLOSE(sizes[ISITL_LENGTH], 300 * MICRON, 0.005);
    CLOSE(sizes[ISITL_WIDTH], 120 * MICRON, 0.005);
    CLOSE(sizes[ISITL_DEPTH], 50 * MICRON, 0.005);
    ck_assert(isitl_field_heading(field) == 0);
    isitl_field_destroy(field);
}
END_TEST

START_TEST(what_is_not_followed_is_refused_by_name)
{
    isitl_field *field;
    FAILS(isitl_field_load(context, write_field(&(style){.times = 2}), &field, &error),
          ISITL_ERROR_FORMAT, "several time steps");
    FAILS(isitl_field_load(context, write_field(&(style){"zyx", {"radius"}}), &field, &error),
          ISITL_ERROR_FORMAT, "dimension named radius");
}
END_TEST

/* HDF5 2.0 writes version 5 of the message that gives an array's layout. This one is in a header
 * with no checksum: its type, size and flags, then its version and class. */
START_TEST(a_later_format_is_named)
{
    static unsigned char bytes[1 << 17];
    const char *path = write_field(&(style){0});
    FILE *file = fopen(path, "r+b");
    ck_assert_ptr_nonnull(file);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    for (size_t i = 0; i + 10 < size; i++)
        if (!memcmp(bytes + i, "\x08\0\x18\0", 4) && !memcmp(bytes + i + 8, "\x03\x01", 2))
            bytes[i + 8] = 9;
    ck_assert(!fseek(file, 0, SEEK_SET) && fwrite(bytes, 1, size, file) == size && !fclose(file));
    isitl_field *field;
    FAILS(isitl_field_load(context, path, &field, &error), ISITL_ERROR_FORMAT, "a newer HDF5");
}
END_TEST

START_TEST(frames_are_unpacked_too)
{
    const char *path = scratch_path("frames.h5");
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT),
                array = put_array(file, "surface_temperature", H5T_STD_I16LE, 3,
                                  (hsize_t[]){2, 8, 8}, (double[128]){[64] = 4000, FILL});
    put_packing(array, &(style){.scale = 0.25, .offset = 500, .mask = "_FillValue"});
    H5Dclose(array);
    H5Fclose(file);
    isitl_frames *frames;
    float image[64];
    OK(isitl_frames_load(context, path, 5 * MICRON, &frames, &error));
    OK(isitl_frames_read(frames, 1, 1, image, NULL, NULL, &error));
    ck_assert(image[0] == 1500 && isnan(image[1]) && image[63] == 500);
    isitl_frames_destroy(frames);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, conventions_are_followed, 0, ITL_LENGTH(styles));
    tcase_add_test(tests, what_is_not_followed_is_refused_by_name);
    tcase_add_test(tests, a_later_format_is_named);
    tcase_add_test(tests, frames_are_unpacked_too);
}
