/* Setting up a camera, and turning its values into temperatures. */
#include "runtime/camera/camera.h"

#include "runtime/core/numeric.h"

enum {
    PIECE = 128, /* pixels of a two-colour row at once */
    PLANCK_ENTRIES = 256
};

ITL_VARIANT_TABLE(itl_pixel_kernels, variants);

const itl_pixel_kernels *itl_pixel_kernels_of(const isitl_context *context)
{
    return variants[itl_variant(context)];
}

isitl_status itl_pixel_size_check(double pixel_size, isitl_error *error)
{
    if (pixel_size >= 1e-7 && pixel_size <= 2e-3)
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_DATA,
                    "a pixel of %g m cannot be right (expected 0.1 um to 2 mm)%s", pixel_size,
                    pixel_size >= 0.1 ? "; a bare number is in metres" : "");
}

isitl_status isitl_camera_create(const isitl_context *context, int32_t columns, int32_t rows,
                                 double pixel_size, isitl_camera **camera, isitl_error *error)
{
    ITL_REQUIRE(camera, error);
    *camera = NULL;
    ITL_REQUIRE(context, error);
    if (ITL_MIN(columns, rows) < 8 || ITL_MAX(columns, rows) > ISITL_MAX_FRAME_SIDE)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "frames of %d x %d pixels: each side needs 8 to %d", columns, rows,
                        ISITL_MAX_FRAME_SIDE);
    ITL_TRY(itl_pixel_size_check(pixel_size, error));
    *camera = itl_handle_create(context, sizeof **camera);
    if (!*camera)
        return ITL_OUT_OF_MEMORY(error);
    (*camera)->columns = columns;
    (*camera)->rows = rows;
    (*camera)->pixel_size = pixel_size;
    return ISITL_OK;
}

void isitl_camera_destroy(isitl_camera *camera)
{
    if (camera)
        itl_arena_free(&camera->arena);
}

static isitl_status copy_into(isitl_camera *copy, const isitl_camera *camera, isitl_error *error)
{
    const itl_arena own = copy->arena;
    *copy = *camera;
    copy->arena = own;
    copy->dead = NULL;
    if (camera->curve) {
        ITL_NEW(copy->curve, 1, &copy->arena, error);
        *copy->curve = *camera->curve;
    }
    return isitl_camera_set_mask(copy, camera->dead, error);
}

isitl_status isitl_camera_copy(const isitl_camera *camera, isitl_camera **copy, isitl_error *error)
{
    ITL_REQUIRE(copy, error);
    *copy = NULL;
    ITL_REQUIRE(camera, error);
    isitl_camera *made = itl_handle_create(camera->arena.context, sizeof *made);
    ITL_HAND_OVER(made, copy_into(made, camera, error), copy, error);
}

isitl_status itl_range_check(double detection_limit, double saturation, isitl_error *error)
{
    if (detection_limit >= 0 && detection_limit < ITL_HOTTEST_METAL &&
        (saturation == 0 ||
         (saturation > fmax(detection_limit, ITL_COLDEST_METAL) && saturation < ITL_HOTTEST_METAL)))
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                    "a detection limit of %g K with saturation at %g K cannot be right: both are "
                    "temperatures, the first is the lower, and 0 is no limit",
                    detection_limit, saturation);
}

isitl_status isitl_camera_set_range(isitl_camera *camera, double detection_limit, double saturation,
                                    isitl_error *error)
{
    ITL_REQUIRE(camera, error);
    ITL_TRY(itl_range_check(detection_limit, saturation, error));
    camera->detection_limit = (float)detection_limit;
    camera->saturation = (float)saturation;
    return ISITL_OK;
}

isitl_status isitl_camera_set_mask(isitl_camera *camera, const uint8_t *dead, isitl_error *error)
{
    ITL_REQUIRE(camera, error);
    if (!dead) {
        itl_release(&camera->arena, camera->dead);
        camera->dead = NULL;
        return ISITL_OK;
    }
    if (!camera->dead)
        ITL_NEW(camera->dead, itl_camera_pixels(camera), &camera->arena, error);
    memcpy(camera->dead, dead, itl_camera_pixels(camera));
    return ISITL_OK;
}

static isitl_status check_table(const double *signals, const double *temperatures, int32_t count,
                                isitl_error *error)
{
    if (count < 2 || count > 1 << 20)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "a table of temperatures needs two rows or more, up to 2^20");
    const double trend = temperatures[count - 1] - temperatures[0];
    for (int32_t i = 0; i < count; i++) {
        if (!(fabs(signals[i]) < 1e30) || (i && !((float)signals[i] > (float)signals[i - 1])))
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the table's signals must rise, and %g does not", signals[i]);
        if (!(temperatures[i] >= 0 && temperatures[i] < ITL_HOTTEST_METAL))
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the table's temperature of %g K cannot be right", temperatures[i]);
        if (trend == 0 || (i && (temperatures[i] - temperatures[i - 1]) * trend < 0))
            return ITL_FAIL(error, ISITL_ERROR_DATA,
                            "the table's temperatures must only rise or only fall, and at a signal "
                            "of %g they do not",
                            signals[i]);
    }
    return ISITL_OK;
}

isitl_status isitl_camera_set_table(isitl_camera *camera, const double *signals,
                                    const double *temperatures, int32_t count, isitl_error *error)
{
    ITL_REQUIRE(camera && signals && temperatures, error);
    ITL_TRY(check_table(signals, temperatures, count, error));
    const int32_t per_octave = 1 << (23 - ITL_CURVE_SHIFT);
    const double scale = ((1 << ITL_CURVE_OCTAVES) - 1) / (signals[count - 1] - signals[0]);
    if (!camera->curve)
        ITL_NEW(camera->curve, 1, &camera->arena, error);
    itl_response *curve = camera->curve;
    curve->first = (float)signals[0];
    curve->scale = (float)scale;
    curve->below = (float)temperatures[0];
    for (int32_t entry = 0, row = 1; entry < ITL_CURVE_ENTRIES; entry++) {
        const double place =
            ldexp(1 + (double)(entry % per_octave) / per_octave, entry / per_octave);
        const double signal = fmin(signals[0] + (place - 1) / scale, signals[count - 1]);
        while (signals[row] < signal)
            row++;
        const double share = (signal - signals[row - 1]) / (signals[row] - signals[row - 1]);
        curve->values[entry] =
            (float)(temperatures[row - 1] + share * (temperatures[row] - temperatures[row - 1]));
    }
    if (temperatures[0] < temperatures[count - 1])
        curve->below = 0;
    else
        curve->values[ITL_CURVE_ENTRIES - 2] = curve->values[ITL_CURVE_ENTRIES - 1] = 0;
    return ISITL_OK;
}

isitl_status isitl_camera_set_two_colour(isitl_camera *camera, int32_t exposures, double dark,
                                         double least, double full_scale, isitl_error *error)
{
    ITL_REQUIRE(camera, error);
    if (exposures < 1 || exposures > ISITL_MAX_EXPOSURES)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "%d exposures: there may be 1 to %d",
                        exposures, ISITL_MAX_EXPOSURES);
    if (!(isfinite(dark + full_scale) && least > 0 && dark + least < full_scale))
        return ITL_FAIL(
            error, ISITL_ERROR_ARGUMENT,
            "a dark level of %g and a least signal of %g leave no counts under a full scale of %g",
            dark, least, full_scale);
    camera->exposures = exposures;
    camera->dark = (float)dark;
    camera->least = (float)least;
    camera->full_scale = (float)full_scale;
    return ISITL_OK;
}

static double radiance(double wavelength, double temperature)
{
    return pow(wavelength, -5) / expm1(ITL_SECOND_RADIATION_CONSTANT / (wavelength * temperature));
}

isitl_status isitl_camera_set_wavelengths(isitl_camera *camera, double first, double second,
                                          double gain, isitl_error *error)
{
    ITL_REQUIRE(camera && gain > 1e-6 && gain < 1e6, error);
    if (!(first > 2e-7 && first < 2e-5 && second > 2e-7 && second < 2e-5 &&
          fabs(first - second) > 1e-9))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "wavelengths of %g and %g m cannot be right: give two different ones from "
                        "200 nm to 20 um",
                        first, second);
    /* By Planck's law, the ratio of the shorter wavelength's radiance to the longer's rises with
     * temperature. */
    double ratios[PLANCK_ENTRIES], temperatures[PLANCK_ENTRIES];
    for (int i = 0; i < PLANCK_ENTRIES; i++) {
        const int entry = first < second ? i : PLANCK_ENTRIES - 1 - i;
        const double temperature = 1000 * pow(7, (double)i / (PLANCK_ENTRIES - 1));
        temperatures[entry] = temperature;
        ratios[entry] = gain * radiance(first, temperature) / radiance(second, temperature);
    }
    return isitl_camera_set_table(camera, ratios, temperatures, PLANCK_ENTRIES, error);
}

void isitl_camera_shape(const isitl_camera *camera, int32_t shape[3])
{
    if (shape)
        memcpy(shape,
               camera ? (int32_t[3]){camera->columns, camera->rows, itl_camera_planes(camera)}
                      : (int32_t[3]){0},
               3 * sizeof *shape);
}

double isitl_camera_pixel_size(const isitl_camera *camera)
{
    return camera ? camera->pixel_size : NAN;
}

void isitl_camera_range(const isitl_camera *camera, double range[2])
{
    if (range) {
        range[0] = camera ? camera->detection_limit : 0;
        range[1] = camera ? camera->saturation : 0;
    }
}

isitl_status itl_raw_frame_init(itl_raw_frame *raw, const isitl_camera *camera, isitl_scalar type,
                                const void *frame, int64_t row_stride, isitl_error *error)
{
    ITL_REQUIRE(frame && type >= ISITL_FLOAT32 && type <= ISITL_UINT16, error);
    const int64_t dense = (int64_t)itl_scalar_size(type) * camera->columns;
    if (row_stride && ((row_stride < dense && row_stride > -dense) || row_stride > INT32_MAX ||
                       row_stride < -INT32_MAX))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "rows of %lld bytes cannot lie %lld bytes apart", (long long)dense,
                        (long long)row_stride);
    if (camera->exposures && !camera->curve)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "a two-colour camera needs its wavelengths, or a table of ratios");
    *raw = (itl_raw_frame){type, frame, row_stride ? row_stride : dense};
    return ISITL_OK;
}

/* Under shot noise, the ratio of the sums is the best estimate, and it needs no exposure times. */
static void read_ratios(const isitl_camera *camera, const itl_pixel_kernels *kernels,
                        const itl_raw_frame *raw, const char *first, size_t count, float *values)
{
    const int64_t plane = raw->row_stride * camera->rows;
    float counts[2][PIECE], sums[2][PIECE];
    for (size_t i = 0; i < count; i++)
        sums[0][i] = sums[1][i] = NAN;
    for (int64_t exposure = 0; exposure < camera->exposures; exposure++) {
        for (int colour = 0; colour < 2; colour++)
            kernels->widen(raw->type, first + (2 * exposure + colour) * plane, count,
                           counts[colour]);
        kernels->add_exposure(camera->dark, camera->full_scale, counts[0], counts[1], count,
                              sums[0], sums[1]);
    }
    for (size_t i = 0; i < count; i++)
        values[i] = sums[0][i] / sums[1][i];
    kernels->look_up(camera->curve, count, values);
    /* A pixel that is saturated in every exposure stays NaN, and so counts as hidden. */
    for (size_t i = 0; i < count; i++)
        values[i] = ((sums[0][i] < camera->least) | (sums[1][i] < camera->least)) ? 0 : values[i];
}

void itl_camera_read(const isitl_camera *camera, const itl_pixel_kernels *kernels,
                     const itl_raw_frame *raw, int32_t row, itl_run run, float *temperatures)
{
    const size_t count = run.end - run.first, size = itl_scalar_size(raw->type);
    const char *first = raw->data + row * raw->row_stride + run.first * size;
    if (camera->exposures) {
        for (size_t i = 0; i < count; i += PIECE)
            read_ratios(camera, kernels, raw, first + i * size, ITL_MIN(count - i, PIECE),
                        temperatures + i);
    } else {
        kernels->widen(raw->type, first, count, temperatures);
        if (camera->curve)
            kernels->look_up(camera->curve, count, temperatures);
    }
    if (camera->dead || camera->detection_limit || camera->saturation)
        kernels->limit(camera->detection_limit, camera->saturation ? camera->saturation : INFINITY,
                       camera->dead ? camera->dead + (size_t)row * camera->columns + run.first
                                    : NULL,
                       count, temperatures);
}

isitl_status isitl_camera_convert(const isitl_camera *camera, isitl_scalar type, const void *frame,
                                  int64_t row_stride, float *temperatures, isitl_error *error)
{
    ITL_REQUIRE(camera && temperatures, error);
    itl_raw_frame raw;
    ITL_TRY(itl_raw_frame_init(&raw, camera, type, frame, row_stride, error));
    const itl_pixel_kernels *kernels = itl_pixel_kernels_of(camera->arena.context);
    for (int32_t row = 0; row < camera->rows; row++)
        itl_camera_read(camera, kernels, &raw, row, (itl_run){0, camera->columns},
                        temperatures + (size_t)row * camera->columns);
    return ISITL_OK;
}
