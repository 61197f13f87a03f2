/* The loops over a frame's pixels. Those that need no vector of their own are left to the
 * compiler. */
#include "runtime/backend/simd/vector.h"
#include "runtime/camera/pixels.h"

INLINE vec lane_numbers(void)
{
    static const float numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(numbers);
}

INLINE ivec whole_part(vec value)
{
    return __builtin_convertvector(value, ivec);
}

INLINE vec as_floats(ivec value)
{
    return __builtin_convertvector(value, vec);
}

INLINE int32_t count_true(ivec sum_of_comparisons)
{
    return (int32_t)-vsum(as_floats(sum_of_comparisons));
}

INLINE float largest(vec values)
{
    float found = values[0];
    for (int lane = 1; lane < LANES; lane++)
        found = ITL_MAX(found, values[lane]);
    return found;
}

#define WIDEN(element)                                                         \
    for (size_t i = 0; i < count; i++) {                                       \
        element value;                                                         \
        memcpy(&value, (const char *)values + i * sizeof value, sizeof value); \
        floats[i] = (float)value;                                              \
    }

static void widen(isitl_scalar type, const void *restrict values, size_t count,
                  float *restrict floats)
{
    if (type == ISITL_FLOAT32)
        memcpy(floats, values, count * sizeof(float));
    else if (type == ISITL_FLOAT64)
        WIDEN(double)
    else if (type == ISITL_UINT16)
        WIDEN(uint16_t)
    else
        WIDEN(uint8_t)
}

/* The floats at and after each of LANES places. Two neighbours are one load, which beats a gather
 * instruction on most CPUs. */
INLINE void gather_pairs(const float *values, const int32_t *places, vec *first, vec *second)
{
#if LANES == 1
    *first = load(values + *places);
    *second = load(values + *places + 1);
#else
    typedef uint64_t pairs __attribute__((vector_size(4 * LANES)));
    pairs low, high;
    UNROLL
    for (int i = 0; i < LANES / 2; i++) {
        uint64_t pair;
        memcpy(&pair, values + places[i / 2 * 4 + i % 2], sizeof pair);
        low[i] = pair;
        memcpy(&pair, values + places[i / 2 * 4 + i % 2 + 2], sizeof pair);
        high[i] = pair;
    }
    /* Within each group of four lanes, which one instruction can do. */
#define FOUR(at) (at), (at) + 2, (at) + LANES, (at) + LANES + 2
#if LANES == 4
#define PICK(odd) FOUR(odd)
#elif LANES == 8
#define PICK(odd) FOUR(odd), FOUR((odd) + 4)
#else
#define PICK(odd) FOUR(odd), FOUR((odd) + 4), FOUR((odd) + 8), FOUR((odd) + 12)
#endif
    *first = __builtin_shufflevector((vec)low, (vec)high, PICK(0));
    *second = __builtin_shufflevector((vec)low, (vec)high, PICK(1));
#endif
}

static void look_up(const itl_response *curve, size_t count, float *values)
{
    const int32_t one = 0x3f800000, step = 1 << ITL_CURVE_SHIFT;
    const float first = curve->first, scale = curve->scale;
    const vec below = splat(curve->below);
    for (size_t i = 0; i < count; i += LANES) {
        const vec signal = load_some(values + i, count - i);
        const ivec bits =
            (ivec)vclamp(1 + (signal - first) * scale, 1, 1 << ITL_CURVE_OCTAVES) - one;
        int32_t places[LANES];
        memcpy(places, &(ivec[]){bits >> ITL_CURVE_SHIFT}, sizeof places);
        vec low, high;
        gather_pairs(curve->values, places, &low, &high);
        const vec value = low + (high - low) * as_floats(bits & (step - 1)) * (1.0f / (float)step);
        store_some(values + i,
                   choose(signal > first, value, choose(signal <= first, below, signal)),
                   count - i);
    }
}

static void limit(float low, float high, const uint8_t *restrict dead, size_t count,
                  float *restrict values)
{
    for (size_t i = 0; i < count; i += LANES) {
        const vec value = load_some(values + i, count - i);
        store_some(values + i,
                   choose(value <= low, splat(0), choose(value > high, splat(high), value)),
                   count - i);
    }
    for (size_t i = 0; dead && i < count; i++)
        values[i] = dead[i] ? NAN : values[i];
}

static void add_exposure(float dark, float full_scale, const float *first, const float *second,
                         size_t count, float *first_sums, float *second_sums)
{
    for (size_t i = 0; i < count; i += LANES) {
        const size_t some = count - i;
        const vec a = load_some(first + i, some), b = load_some(second + i, some);
        const ivec usable = (a < full_scale) & (b < full_scale);
        const vec sums[2] = {load_some(first_sums + i, some), load_some(second_sums + i, some)};
        /* The sums start as NaN, and stay so while no exposure is usable. */
        const ivec started = sums[0] > -INFINITY;
        store_some(first_sums + i,
                   choose(usable, choose(started, sums[0], splat(0)) + a - dark, sums[0]), some);
        store_some(second_sums + i,
                   choose(usable, choose(started, sums[1], splat(0)) + b - dark, sums[1]), some);
    }
}

INLINE vec blend(vec a, vec b, vec share)
{
    return a + share * (b - a);
}

/* Whether the target is a plain part of the source, from the pixel at `corner`. */
static bool is_crop(const itl_image *source, const itl_affine *map, int32_t columns, int32_t rows,
                    size_t *corner)
{
    const double x = round(map->origin[0]), y = round(map->origin[1]);
    const double slip = fabs(map->origin[0] - x) + fabs(map->origin[1] - y) +
                        columns * (fabs(map->across[0] - 1) + fabs(map->across[1])) +
                        rows * (fabs(map->down[0]) + fabs(map->down[1] - 1));
    if (!(slip < 1e-4 && x >= 0 && y >= 0 && x + columns <= source->columns &&
          y + rows <= source->rows))
        return false;
    *corner = (size_t)y * source->line + (size_t)x;
    return true;
}

/* Up to a window's width of one row, which starts at (x, y) in the source. */
INLINE void warp_piece(const itl_image source, const float step[2], float x, float y, int32_t count,
                       float *target)
{
    _Alignas(64) int32_t places[ITL_MAX_WINDOW];
    vec shares[ITL_MAX_WINDOW / LANES][2];
    const float right = (float)(source.columns - 1), bottom = (float)(source.rows - 1);
    for (int32_t i = 0; i < count; i += LANES) {
        const vec along = lane_numbers() + (float)i;
        const vec u = vclamp(x + along * step[0], 0, right),
                  v = vclamp(y + along * step[1], 0, bottom);
        const ivec column = whole_part(vmin(u, splat(right - 1))),
                   row = whole_part(vmin(v, splat(bottom - 1)));
        shares[i / LANES][0] = u - as_floats(column);
        shares[i / LANES][1] = v - as_floats(row);
        memcpy(places + i, &(ivec[]){row * (int32_t)source.line + column}, sizeof(ivec));
    }
    for (int32_t i = 0; i < count; i += LANES) {
        const vec *share = shares[i / LANES];
        vec a, b, c, d;
        gather_pairs(source.pixels, places + i, &a, &b);
        gather_pairs(source.pixels + source.line, places + i, &c, &d);
        store_some(target + i, blend(blend(a, b, share[0]), blend(c, d, share[0]), share[1]),
                   count - i);
    }
}

static void warp(const itl_image *source, const itl_affine *map, int32_t columns, int32_t rows,
                 float *target)
{
    size_t corner;
    if (is_crop(source, map, columns, rows, &corner)) {
        for (size_t y = 0; y < (size_t)rows; y++)
            copy_floats(target + y * columns, source->pixels + corner + y * source->line, columns);
        return;
    }
    const float step[2] = {(float)map->across[0], (float)map->across[1]};
    for (int32_t y = 0; y < rows; y++)
        for (int32_t x = 0; x < columns; x += ITL_MAX_WINDOW)
            warp_piece(*source, step,
                       (float)(map->origin[0] + x * map->across[0] + y * map->down[0]),
                       (float)(map->origin[1] + x * map->across[1] + y * map->down[1]),
                       ITL_MIN(columns - x, ITL_MAX_WINDOW), target + (size_t)y * columns + x);
}

/* The pool's tail is found from the first moment of the temperatures near the melting point, within
 * the window's inscribed circle. A camera's limits and the keyhole's flicker lie outside those
 * temperatures. */
static itl_survey survey(int32_t side, float melting, float hottest, float *window)
{
    const float centre = (float)(side - 1) / 2;
    ivec known = {0}, impossible = {0}, lit = {0}, warm = {0}, molten = {0};
    vec heat = {0}, peak = {0}, tail[2] = {{0}};
    for (int32_t row = 0; row < side; row++) {
        const float y = (float)row - centre, room = centre * centre - y * y;
        vec x = lane_numbers() - centre, line = {0};
        for (int32_t column = 0; column < side; column += LANES, window += LANES, x += LANES) {
            const vec value = load(window);
            const ivec possible = vabs(value) < hottest;
            const vec plain =
                (vec)((ivec)vmax(value, splat(0)) | ~possible); /* all ones is a NaN */
            store(window, plain);
            known += possible;
            impossible += vabs(value) >= hottest;
            lit += plain > 0;
            warm += plain >= ITL_COLDEST_METAL;
            molten += plain > melting;
            peak = vmax(plain, peak);
            const vec weight =
                choose(x * x < room, vclamp(plain - 0.85f * melting, 0, 0.3f * melting), splat(0));
            line += weight;
            tail[0] += weight * x;
        }
        heat += line;
        tail[1] += line * y;
    }
    return (itl_survey){side * side - count_true(known), count_true(impossible), count_true(lit),
                        count_true(lit - warm),          count_true(molten),     vsum(heat),
                        {vsum(tail[0]), vsum(tail[1])},  largest(peak)};
}

static float describe_window(int32_t side, const float band[2], const float *window,
                             float *descriptor)
{
    enum {
        BIN = ITL_DESCRIPTOR_BIN
    };
    const float low = band[0], high = band[1], scale = 1 / (2 * BIN * BIN * (high - low));
    float asymmetry = 0;
    for (int32_t row = 0; row < side / 2; row += BIN) {
        float sums[ITL_MAX_WINDOW], differences[ITL_MAX_WINDOW];
        for (int32_t column = 0; column < side; column += LANES) {
            vec near = {0}, far = {0};
            UNROLL
            for (int32_t y = row; y < row + BIN; y++) {
                near += vclamp(load(window + (size_t)y * side + column), low, high) - low;
                far +=
                    vclamp(load(window + (size_t)(side - 1 - y) * side + column), low, high) - low;
            }
            store(sums + column, (near + far) * scale);
            store(differences + column, (near - far) * scale);
        }
        for (int32_t column = 0; column < side; column += BIN) {
            const float *sum = sums + column, *part = differences + column;
            const float difference = part[0] + part[1] + (part[2] + part[3]);
            *descriptor++ = sum[0] + sum[1] + (sum[2] + sum[3]);
            asymmetry += difference * difference;
        }
    }
    return asymmetry;
}

/* Each edge is a ramp as wide as the step between isotherms. So a region's size is the difference
 * between two sums of the temperature, each held above one end of that ramp. */
static itl_isotherm_sizes measure_isotherms(int32_t side, float melting, const float *window)
{
    const float step = 0.15f * melting, lowest = 0.85f * melting - step / 2;
    vec areas[ITL_ISOTHERMS] = {{0}}, widths[ITL_ISOTHERMS] = {{0}};
    for (int32_t column = 0; column < side; column += LANES) {
        vec sums[ITL_ISOTHERMS + 1] = {{0}};
        for (size_t row = 0; row < (size_t)side; row++) {
            const vec steps = (load(window + row * side + column) - lowest) * (1 / step);
            UNROLL
            for (int end = 0; end <= ITL_ISOTHERMS; end++)
                sums[end] += vmax(steps, splat((float)end));
        }
        UNROLL
        for (int level = 0; level < ITL_ISOTHERMS; level++) {
            const vec width = sums[level] - sums[level + 1] + (float)side;
            areas[level] += width;
            widths[level] = vmax(width, widths[level]);
        }
    }
    itl_isotherm_sizes sizes;
    for (int level = 0; level < ITL_ISOTHERMS; level++) {
        sizes.areas[level] = vsum(areas[level]);
        sizes.widths[level] = largest(widths[level]);
    }
    return sizes;
}

static void reduce(size_t count, float melting, const float slopes[2], float *window)
{
    const vec below = splat(slopes[0]), above = splat(slopes[1]);
    for (size_t i = 0; i < count; i += LANES) {
        const vec excess = load(window + i) - melting;
        store(window + i, vmax(melting + excess * choose(excess > 0, above, below), splat(0)));
    }
}

INLINE float squared_distance(const float *a, const float *b, size_t count)
{
    vec sum = {0};
    for (size_t i = 0; i < count; i += LANES) {
        const vec difference = load_some(a + i, count - i) - load_some(b + i, count - i);
        sum += difference * difference;
    }
    return vsum(sum);
}

static float nearest(const float *references, const float *weights, int32_t count, size_t size,
                     const float *descriptor, float extra)
{
    /* Partial distance search: the rows nearest the track, which are stored last, differ most
     * between frames. They are compared first, and most references are rejected on them alone. */
    const size_t middle = size - size / 4 / LANES * LANES;
    float least = INFINITY;
    for (int32_t entry = 0; entry < count; entry++, references += size) {
        const float near =
            extra + squared_distance(references + middle, descriptor + middle, size - middle);
        if (near * weights[entry] < least)
            least = fminf(
                (near + squared_distance(references, descriptor, middle)) * weights[entry], least);
    }
    return least;
}

INLINE void rescale_by(size_t count, const float *input, const size_t step, float scale,
                       float offset, float least, float *output)
{
    for (size_t i = 0; i < count; i++) {
        const float value = input[i * step] * scale + offset;
        output[i] = value > least ? value : least;
    }
}

static void rescale(size_t count, const float *input, int32_t step, float scale, float offset,
                    float least, float *output)
{
    if (step == 1)
        rescale_by(count, input, 1, scale, offset, least, output);
    else
        rescale_by(count, input, 2, scale, offset, least, output);
}

static itl_moments moments(int32_t side, const float *map, const itl_run *runs, float threshold)
{
    const float centre = (float)(side - 1) / 2;
    vec sums[6] = {{0}}, deepest = {0};
    itl_run rows = {0, 0};
    for (int32_t row = 0; row < side; row++, map += side) {
        vec count = {0}, along = {0}, squares = {0}, top = {0};
        for (int32_t column = 0; column < side; column += LANES)
            top = vmax(load(map + column), top);
        deepest = vmax(top, deepest);
        if (!count_true(top > threshold))
            continue;
        const float y = (float)row - centre;
        const float first = (float)runs[row].first - centre, end = (float)runs[row].end - centre;
        vec x = lane_numbers() - centre;
        for (int32_t column = 0; column < side; column += LANES, x += LANES) {
            const ivec inside = (load(map + column) > threshold) & (x >= first) & (x < end);
            const vec place = choose(inside, x, splat(0));
            count += choose(inside, splat(1), splat(0));
            along += place;
            squares += place * place;
        }
        if (vsum(count) > 0)
            rows = (itl_run){rows.end ? rows.first : row, row + 1};
        sums[0] += count;
        sums[1] += along;
        sums[2] += count * y;
        sums[3] += squares;
        sums[4] += along * y;
        sums[5] += count * (y * y);
    }
    return (itl_moments){vsum(sums[0]), vsum(sums[1]), vsum(sums[2]),    vsum(sums[3]),
                         vsum(sums[4]), vsum(sums[5]), largest(deepest), rows};
}

const itl_pixel_kernels VARIANT(itl_pixel_kernels) = {
    widen,           look_up,           limit,  add_exposure, warp,    survey,
    describe_window, measure_isotherms, reduce, nearest,      rescale, moments};
