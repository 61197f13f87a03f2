#include "scan/part/reflection.h"

#include "runtime/backend/backend.h"

ITL_VARIANT_TABLE(itl_reflection_kernels, reflection_kernels);

/* What is less is not worth an image: in kelvin, as a share of a Gaussian, and of two images. */
static constexpr double least_rise = 0.2;
static constexpr float least_cut = 0.002f;
static constexpr double least_weight = 0.02;

/* Bound an image's weight: the heat of an older and wider term must not be multiplied without
 * limit, nor that on a mere thread of metal. */
static constexpr double most_images = 2;
static constexpr double least_metal = 0.05;

/* Slabs are whole layers, and at least this many deviations thick. */
static constexpr double slab_thickness = 0.45;
static constexpr double deepest_face = 3.2;

static void find_slabs(const itl_part_outline *o, const itl_outline_level *level, size_t top,
                       double deviation, itl_slabs *slabs)
{
    /* The oldest raster may be being overwritten by the next layer's. */
    const size_t oldest = top + 2 > level->kept ? top + 2 - level->kept : 0;
    *slabs = (itl_slabs){.metal = {itl_outline_metal(level, top)},
                         .stride = level->stride,
                         .counts = {level->counts[0], level->counts[1]},
                         .deviation = (float)deviation,
                         .pixels = (float)(deviation / level->pixel)};
    const double surface = itl_outline_height(o, top);
    double face = 0;
    for (size_t layer = top; layer-- > oldest && face < deepest_face * deviation;) {
        const double depth = surface - itl_outline_height(o, layer);
        if (depth - face < slab_thickness * deviation && layer > oldest)
            continue;
        face = depth;
        slabs->faces[++slabs->count] = (float)(depth / deviation);
        slabs->metal[slabs->count] = itl_outline_metal(level, layer);
        slabs->on_plate = layer == 0;
    }
    slabs->count += slabs->on_plate;
    for (int32_t i = slabs->count + !slabs->on_plate; i < ITL_SLAB_FACES; i++)
        slabs->faces[i] = 1e3f;
}

/* Offsets are in deviations. */
typedef struct {
    double offsets[2][2], weights[2], depth;
} images;

/* Sets two level unit normals, with weights that give them this mean. They are the ends of the
 * chord through the mean, along the major axis of the normals' covariance. `spread` is their second
 * moments xx, yy and xy. */
static void split_normal(const double mean[2], const double spread[3], images *found)
{
    const double half_gap = (spread[0] - spread[1] - mean[0] * mean[0] + mean[1] * mean[1]) / 2;
    const double cross = spread[2] - mean[0] * mean[1];
    const double major = sqrt(half_gap * half_gap + cross * cross) + fabs(half_gap) + 1e-9;
    const double scale = 1 / sqrt(major * major + cross * cross);
    const double axis[] = {scale * (half_gap > 0 ? major : cross),
                           scale * (half_gap > 0 ? cross : major)};
    const double along = itl_dot(mean, axis, 2);
    const double half_chord = sqrt(1 - itl_dot(mean, mean, 2) + along * along);
    for (int i = 0; i < 2; i++) {
        const double step = (i ? half_chord : -half_chord) - along;
        for (int k = 0; k < 2; k++)
            found->offsets[i][k] = mean[k] + step * axis[k];
        found->weights[i] = (1 + (i ? along : -along) / half_chord) / 2;
    }
}

/* A plane at distance d, with normal n, cuts off a tail whose mean is n m, where m is close to
 * 0.8 + 0.7 d. Its second moments exceed the whole Gaussian's by n n d m. */
static images find_images(const itl_cut *cut)
{
    const double share = cut->shares[0], deep = fmax(cut->deep / share, 0);
    const double level = fmax((cut->second[0] + cut->second[1]) / share, 1e-3);
    const double distance = fmin((sqrt(0.64 + 2.8 * (level + deep)) - 0.8) / 1.4, 3.5);
    const double tilt = sqrt(level / (level + deep)); /* the level part of the normal */
    const double length = sqrt(itl_square(cut->first[0]) + itl_square(cut->first[1]));
    const double scale = 1 / fmax(share * (0.8 + 0.7 * distance) * tilt, 1.001 * length);
    const double mean[] = {scale * cut->first[0], scale * cut->first[1]};
    double spread[3];
    for (int i = 0; i < 3; i++)
        spread[i] = cut->second[i] / (share * level);
    images found = {.depth = 2 * distance * sqrt(1 - tilt * tilt)};
    split_normal(mean, spread, &found);
    for (int i = 0; i < 2; i++)
        for (int k = 0; k < 2; k++)
            found.offsets[i][k] *= 2 * distance * tilt;
    return found;
}

static void reflect(const itl_reflection_kernels *kernels, const itl_part_outline *o, size_t top,
                    double width, const itl_terms *terms, itl_arrival *arrival)
{
    const itl_outline_level *level = o->levels;
    while (width > itl_widest_in_pixels * level->pixel && level + 1 < o->levels + o->level_count)
        level++;
    const double deviation =
        itl_clamp(width, 0.7 * level->pixel, itl_widest_in_pixels * level->pixel);
    itl_slabs slabs;
    find_slabs(o, level, top, deviation, &slabs);
    float place[2], depths[2];
    for (int i = 0; i < 2; i++) {
        place[i] = (float)((arrival->place[i] - o->origin[i]) / level->pixel);
        depths[i] = (float)fmin(arrival->depths[i] / deviation, 2);
    }
    itl_cut own;
    kernels->moments(&slabs, place, depths, &own);
    if (own.shares[0] < least_cut)
        return;
    const images found = find_images(&own);
    double heat[2] = {}, metal[2] = {}, image_depths[2];
    for (int i = 0; i < 2; i++) {
        depths[i] = (float)sqrt(itl_square(depths[i]) + itl_square(found.depth));
        image_depths[i] =
            sqrt(itl_square(arrival->depths[i]) + itl_square(deviation * found.depth));
    }
    for (int image = 0; image < 2; image++) {
        const double weight = found.weights[image], *offset = found.offsets[image];
        if (weight < least_weight)
            continue;
        const double at[] = {arrival->place[0] + deviation * offset[0],
                             arrival->place[1] + deviation * offset[1]};
        const float pixel[] = {place[0] + slabs.pixels * (float)offset[0],
                               place[1] + slabs.pixels * (float)offset[1]};
        itl_cut cut;
        kernels->shares(&slabs, pixel, depths, &cut);
        for (int i = 0; i < 2; i++) {
            heat[i] += weight * itl_terms_sample(terms, at, image_depths[i]).rise;
            metal[i] += weight * (1 - cut.shares[i]);
        }
    }
    /* Between two places on the top, heat keeps to about half of the Gaussian's depth. So a shallow
     * cut, such as that around the first layers on the plate, turns back more than its share. */
    const double shallow = 1 + fmax(-own.deep / own.shares[0], 0);
    for (int i = 0; i < 2; i++) {
        const double heaviest = most_images / fmax(1 - own.shares[i], least_metal);
        arrival->rises[i] +=
            shallow * heat[i] * fmin(own.shares[i] / fmax(metal[i], 1e-6), heaviest);
    }
}

double itl_add_recent_heat(const isitl_context *context, const itl_part_outline *outline,
                           size_t top, const itl_terms *terms, itl_arrival *arrival)
{
    const itl_heat_sample surface = itl_terms_sample(terms, arrival->place, 0);
    arrival->rises[0] += surface.rise;
    arrival->rises[1] += arrival->depths[1] > 0
                             ? itl_terms_sample(terms, arrival->place, arrival->depths[1]).rise
                             : surface.rise;
    if (outline && surface.rise > least_rise)
        reflect(reflection_kernels[itl_variant(context)], outline, top,
                sqrt(surface.rise / (2 * surface.sharpness)), terms, arrival);
    return surface.rise;
}
