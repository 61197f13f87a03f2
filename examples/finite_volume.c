/* An explicit enthalpy solver that takes its heat from a model, over five serpentine tracks.
 *
 *     finite_volume MODEL [MATERIAL [CELL [PLATE [POWER SPEED SPOT HATCH LENGTH]]]]
 *     finite_volume 316L 316L 10um 500C
 *
 * It prints each track's energy, and the section that it melted at its middle. The library is used
 * in `shape_source` and `heat`; the rest stands for the host's own code.
 */
#include "check.h"

#include <math.h>
#include <string.h>

enum {
    TRACKS = 5,
    MOST_FACES = 1024,
    TABLE = 4096
};

static const double turn_time = 0.5e-3;
static double track_length = 2e-3;
static double cell = 20e-6, plate = 300, power = 200, speed = 0.8, spot = 80e-6, hatch = 100e-6;

/* ---- The material: temperature and Kirchhoff's potential, against the enthalpy per volume ---- */

static double table_step, temperatures[TABLE + 1], potentials[TABLE + 1];
static double solidus_enthalpy, largest_diffusivity;

/* The enthalpy is 0 at the plate's temperature, and the latent heat is spread over the melting
 * range. */
static void tabulate(const isitl_material *m)
{
    const double solidus = isitl_material_solidus(m), liquidus = isitl_material_liquidus(m);
    const double latent = isitl_material_value(m, ISITL_PROPERTY_LATENT_HEAT_OF_FUSION, 0);
    table_step = 5e10 / TABLE;
    temperatures[0] = plate;
    for (int i = 0; i < TABLE; i++) {
        const double t = temperatures[i];
        const bool melting = t >= solidus && t < fmax(liquidus, solidus + 10);
        const double capacity = isitl_material_value(m, ISITL_PROPERTY_DENSITY, t) *
                                (isitl_material_value(m, ISITL_PROPERTY_SPECIFIC_HEAT, t) +
                                 (melting ? latent / fmax(liquidus - solidus, 10) : 0));
        const double diffusivity =
            isitl_material_value(m, ISITL_PROPERTY_CONDUCTIVITY, t) / capacity;
        temperatures[i + 1] = t + table_step / capacity;
        potentials[i + 1] = potentials[i] + table_step * diffusivity;
        largest_diffusivity = fmax(largest_diffusivity, diffusivity);
        solidus_enthalpy = t < solidus ? (i + 1) * table_step : solidus_enthalpy;
    }
}

static double look_up(const double *table, double enthalpy)
{
    const double place = enthalpy * (1 / table_step);
    const int i = place < TABLE - 1 ? (int)place : TABLE - 1;
    return table[i] + (place - i) * (table[i + 1] - table[i]);
}

/* ---- The mesh: even around the tracks, and growing towards insulated walls ---- */

static int64_t counts[3];
static double faces[3][MOST_FACES];
static double below[3][MOST_FACES], above[3][MOST_FACES]; /* conductances to the neighbours */
static double *enthalpies, *peaks, *potential;

static double centre(int axis, int64_t i)
{
    return (faces[axis][i] + faces[axis][i + 1]) / 2;
}

static int64_t index_of(int64_t i, int64_t j, int64_t k)
{
    return (k * counts[1] + j) * counts[0] + i;
}

static int64_t cell_at(int axis, double place)
{
    int64_t i = 0;
    while (i + 1 < counts[axis] && faces[axis][i + 1] <= place)
        i++;
    return i;
}

/* The even cells end at `high`. The top of the plate is z = 0. */
static void lay_axis(int axis, double low, double high)
{
    const double growth = 1.4;
    const int even = (int)ceil((high - low) / cell),
              outer = (int)(log(200e-6 / cell + 1) / log(growth)) + 1;
    const int count = even + (axis == 2 ? 1 : 2) * outer;
    if (count >= MOST_FACES || even < 2) {
        fputs("the cells are too small or too large\n", stderr);
        exit(EXIT_FAILURE);
    }
    double *f = faces[axis];
    for (int i = outer; i <= count; i++)
        f[i] = i <= outer + even ? high - (outer + even - i) * cell
                                 : f[i - 1] + growth * (f[i - 1] - f[i - 2]);
    for (int i = outer - 1; i >= 0; i--)
        f[i] = f[i + 1] - growth * (f[i + 2] - f[i + 1]);
    for (int i = 0; i + 1 < count; i++) {
        const double distance = centre(axis, i + 1) - centre(axis, i);
        above[axis][i] = 1 / (distance * (f[i + 1] - f[i]));
        below[axis][i + 1] = 1 / (distance * (f[i + 2] - f[i + 1]));
    }
    counts[axis] = count;
}

static void conduct(double time_step)
{
    const int64_t row = counts[0], plane = row * counts[1];
    for (int64_t at = 0; at < plane * counts[2]; at++)
        potential[at] = look_up(potentials, enthalpies[at]);
    for (int64_t k = 0; k < counts[2]; k++)
        for (int64_t j = 0; j < counts[1]; j++) {
            const double *restrict p = potential + index_of(0, j, k);
            double *restrict h = enthalpies + index_of(0, j, k), *restrict peak =
                                                                     peaks + index_of(0, j, k);
            const double south = below[1][j], north = above[1][j], down = below[2][k],
                         up = above[2][k];
            for (int64_t i = 0; i < row; i++) {
                h[i] +=
                    time_step * (below[0][i] * (p[i - 1] - p[i]) + above[0][i] * (p[i + 1] - p[i]) +
                                 south * (p[i - row] - p[i]) + north * (p[i + row] - p[i]) +
                                 down * (p[i - plane] - p[i]) + up * (p[i + plane] - p[i]));
                peak[i] = h[i] > peak[i] ? h[i] : peak[i];
            }
        }
}

static double stored_energy(void)
{
    double sum = 0;
    for (int64_t k = 0; k < counts[2]; k++)
        for (int64_t j = 0; j < counts[1]; j++)
            for (int64_t i = 0; i < counts[0]; i++)
                sum += enthalpies[index_of(i, j, k)] * (faces[0][i + 1] - faces[0][i]) *
                       (faces[1][j + 1] - faces[1][j]) * (faces[2][k + 1] - faces[2][k]);
    return sum;
}

/* From a cell, the place along an axis at which the highest enthalpy falls to the solidus's. */
static double melt_edge(const int64_t from[3], int axis, int direction)
{
    const int64_t stride = direction * index_of(axis == 0, axis == 1, axis == 2);
    const double *peak = peaks + index_of(from[0], from[1], from[2]);
    for (int64_t i = from[axis]; i + direction >= 0 && i + direction < counts[axis];
         i += direction, peak += stride)
        if (peak[stride] < solidus_enthalpy) {
            const double share = fmax(log(*peak / solidus_enthalpy), 0) / log(*peak / peak[stride]);
            return centre(axis, i) + share * (centre(axis, i + direction) - centre(axis, i));
        }
    return NAN;
}

/* ---- The coupling ---- */

static isitl_model *model;
static isitl_heat_source *source;

static double source_value(isitl_heat_source_value which)
{
    return isitl_heat_source_get(source, which);
}

static void predict(double preheat)
{
    double inputs[ISITL_MAX_INPUTS];
    for (int32_t i = 0; i < isitl_model_input_count(model); i++) {
        const char *name = isitl_model_setting_name(model, i);
        inputs[i] = !strcmp(name, "power")   ? power
                    : !strcmp(name, "speed") ? speed
                    : !strcmp(name, "spot")  ? spot
                                             : isitl_model_setting_default(model, i);
    }
    check(
        isitl_heat_source_predict(source, inputs, isitl_model_input_count(model), preheat, &error));
}

/* The preheat is read two widths ahead of the beam, which its own heat has not reached. */
static void shape_source(double x, double y, double direction)
{
    const double ahead = fmin(
        fmax(x + direction * 2 * source_value(ISITL_HEAT_SOURCE_VALUE_WIDTH), 0), track_length);
    const int64_t i = cell_at(0, ahead), j = cell_at(1, y);
    const int64_t bottom = cell_at(2, -source_value(ISITL_HEAT_SOURCE_VALUE_DEPTH));
    if (direction * (ahead - x) > source_value(ISITL_HEAT_SOURCE_VALUE_WIDTH))
        predict((look_up(temperatures, enthalpies[index_of(i, j, counts[2] - 1)]) +
                 look_up(temperatures, enthalpies[index_of(i, j, bottom)])) /
                2);
}

/* Returns the energy that the beam leaves in this step. */
static double heat(double x, double y, double direction, double time_step)
{
    check(isitl_heat_source_place(source, (double[]){x, y, 0}, direction > 0 ? 0 : M_PI,
                                  speed * time_step, &error));
    check(isitl_heat_source_add_to_grid(source, counts, faces[0], faces[1], faces[2], time_step,
                                        enthalpies, &error));
    return time_step * source_value(ISITL_HEAT_SOURCE_VALUE_POWER);
}

/* Returns the energy put in, over that absorbed. */
static double scan_track(int track)
{
    const double y = track * hatch, direction = track % 2 ? -1 : 1,
                 start = track % 2 * track_length;
    const double longest_step = 0.9 * cell * cell / (6 * largest_diffusivity);
    const int steps = (int)ceil(track_length / speed / longest_step);
    const double time_step = track_length / speed / steps, before = stored_energy();
    double absorbed = 0, shaped_at = -1, preheat = 0, width = 0, depth = 0;
    const int64_t middle[] = {cell_at(0, track_length / 2), cell_at(1, y), counts[2] - 1};
    memset(peaks, 0, (size_t)index_of(0, 0, counts[2]) * sizeof *peaks);
    for (int step = 0; step < steps; step++) {
        const double distance = step * speed * time_step, x = start + direction * distance;
        if (distance - shaped_at > source_value(ISITL_HEAT_SOURCE_VALUE_WIDTH) / 2) {
            shape_source(x, y, direction);
            shaped_at = distance;
        }
        if (2 * step <= steps) {
            preheat = source_value(ISITL_HEAT_SOURCE_VALUE_PREHEAT);
            width = source_value(ISITL_HEAT_SOURCE_VALUE_WIDTH);
            depth = source_value(ISITL_HEAT_SOURCE_VALUE_DEPTH);
        }
        if (distance + 2 * width < track_length / 2) /* the last track may still be molten there */
            for (int64_t row = 0; row < counts[1] * counts[2]; row++)
                peaks[row * counts[0] + middle[0]] = 0;
        absorbed += heat(x, y, direction, time_step);
        conduct(time_step);
    }
    const int pause = (int)ceil(turn_time / longest_step);
    for (int step = 0; step < pause; step++)
        conduct(turn_time / pause);

    const double put_in = stored_energy() - before, duration = track_length / speed;
    printf("%5d %9.1f %9.1f %8.0f %8.1f %6.1f %8.1f %6.1f %8.1f\n", track, absorbed / duration,
           put_in / duration, preheat, 1e6 * (melt_edge(middle, 1, 1) - melt_edge(middle, 1, -1)),
           1e6 * width, -1e6 * melt_edge(middle, 2, -1), 1e6 * depth,
           1e6 * fmax(-melt_edge(middle, 0, -1), melt_edge(middle, 0, 1) - track_length));
    return put_in / absorbed;
}

int main(int argc, char **argv)
{
    double *const values[] = {&cell, &plate, &power, &speed, &spot, &hatch, &track_length};
    const char *const units[] = {"m", "K", "W", "m/s", "m", "m", "m"};
    for (int i = 0; i < 7 && i + 3 < argc; i++)
        check(isitl_quantity_parse(argv[i + 3], units[i], values[i], &error));
    isitl_context *context;
    isitl_material *material;
    check(isitl_context_create(&context, &error));
    check(isitl_model_load(context, argc > 1 ? argv[1] : "316L", &model, &error));
    check(isitl_material_load(context, argc > 2 ? argv[2] : isitl_model_material(model), &material,
                              &error));
    check(isitl_heat_source_create(model, &source, &error));
    check(isitl_heat_source_set_material(source, material, &error));
    predict(plate);
    tabulate(material);

    /* Each track runs along the middle of a row of cells, if the cell divides the hatch. */
    const double margin = cell * ceil(0.8 * source_value(ISITL_HEAT_SOURCE_VALUE_WIDTH) / cell);
    lay_axis(0, -margin, track_length + margin);
    lay_axis(1, -margin, (TRACKS - 1) * hatch + margin + cell / 2);
    lay_axis(2, -1.6 * source_value(ISITL_HEAT_SOURCE_VALUE_DEPTH) - 2 * cell, 0);
    const size_t plane = (size_t)index_of(0, 0, 1), size = plane * (size_t)counts[2];
    if (!(enthalpies = calloc(3 * size + 2 * plane, sizeof(double))))
        return EXIT_FAILURE;
    peaks = enthalpies + size;
    potential = peaks + size + plane; /* the walls' neighbours lie beyond it, and conduct nothing */

    puts("track  absorbed    put in  preheat    width  model    depth  model  overrun\n"
         "            (W)       (W)      (K)     (um)   (um)     (um)   (um)     (um)");
    bool conserved = true;
    for (int track = 0; track < TRACKS; track++)
        conserved &= fabs(scan_track(track) - 1) < 0.01;

    free(enthalpies);
    isitl_heat_source_destroy(source);
    isitl_material_destroy(material);
    isitl_model_destroy(model);
    isitl_context_destroy(context);
    return conserved ? EXIT_SUCCESS : EXIT_FAILURE;
}
