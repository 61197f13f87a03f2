/* The point query on a GPU: the CPU's own code, with a batch of one point for each thread. */
#define ITL_LANES 1
#define ITL_BATCH 1

#include "runtime/backend/cuda/module.h"
#include "runtime/backend/simd/vector.h"
#include "runtime/pool/query.h"

/* Each block keeps the image in shared memory, as planes: the free surface, and then each group of
 * four levels. One load then reads a group, and neighbouring pixels lie in different banks. */
enum {
    GROUP = 4
};

struct group : pack<GROUP> {
    friend ON_DEVICE group operator*(float weight, group scaled)
    {
        for (int i = 0; i < GROUP; i++)
            scaled[i] *= weight;
        return scaled;
    }
    ON_DEVICE void operator+=(group other)
    {
        for (int i = 0; i < GROUP; i++)
            values[i] += other[i];
    }
};

ANYWHERE static size_t place_of_level(size_t pixel, int level)
{
    return ITL_PIXELS * (1 + level / GROUP * GROUP) + pixel * GROUP + level % GROUP;
}

INLINE group read_pixel(const float *image, size_t, size_t pixel, int32_t first, bool surface)
{
    return {surface ? pack<GROUP>{image[pixel]}
                    : pack<GROUP>::load(image + place_of_level(pixel, first))};
}

#include "runtime/pool/query_inline.h"

namespace kernels
{

struct piece_of_image {
    float values[5 * ITL_PIXELS];
};

/* The image travels as kernels' arguments, which are copied at the launch. So the pool may change
 * at once, and the caller's stream is never waited for. */
static void upload(const std::vector<float> &planes, float *target, void *stream)
{
    for (size_t first = 0; first < planes.size(); first += 5 * ITL_PIXELS) {
        piece_of_image piece = {};
        const size_t count = std::min(planes.size() - first, ITL_LENGTH(piece.values));
        std::copy_n(&planes[first], count, piece.values);
        each(count, {}, [=] ON_DEVICE(int i) { target[first + i] = piece.values[i]; }, stream);
    }
}

static std::vector<float> planes_of(const itl_surfaces *surfaces)
{
    const int levels = surfaces->imaging->level_count, channels = itl_channels(surfaces->imaging);
    std::vector<float> planes(place_of_level(0, itl_round_up(levels, GROUP)));
    for (int pixel = 0; pixel < ITL_PIXELS; pixel++)
        for (int channel = 0; channel < channels; channel++)
            planes[channel < levels ? place_of_level(pixel, channel) : pixel] =
                surfaces->image[pixel * channels + channel];
    return planes;
}

enum {
    ANY_LEVELS = -1,
    DEPTH_IMAGES = -2
};

/* With the number of reached levels a constant, the query's arrays all become registers. */
template <int Reached, typename Number>
void answer(const isitl_query q, const float *planes, size_t floats)
{
    const itl_surfaces given = *q.surfaces;
    const itl_imaging imaging = *given.imaging;
    const auto body = [=] ON_DEVICE(const float *image, int64_t first, int64_t step) {
        itl_surfaces surfaces = given;
        surfaces.imaging = &imaging;
        surfaces.image = image;
        surfaces.reached = Reached < 0 ? given.reached : Reached;
        /* Each point is loaded while the one before it is answered. */
        Number next[3] = {};
        const auto fetch = [&](int64_t i) {
            for (int axis = 0; axis < 3 && i < q.count; axis++)
                next[axis] = static_cast<const Number *>(q.points)[3 * i + axis];
        };
        fetch(first);
        for (int64_t i = first; i < q.count; i += step) {
            double point[3][1] = {{next[0]}, {next[1]}, {next[2]}};
            fetch(i + step);
            itl_batch batch = {.temperature = {NAN}, .region = {ISITL_COLDER}, .count = 1};
            const bool finite = itl_batch_enter(&q.place, point, &batch);
            if (finite && Reached == DEPTH_IMAGES)
                query_depths(&surfaces, &batch);
            else if (finite)
                query_rays(&surfaces, &batch);
            itl_batch_report(&surfaces, q.clamping && finite, &batch);
            static_cast<Number *>(q.temperatures)[i] = batch.temperature[0];
            if (q.regions)
                q.regions[i] = (uint8_t)batch.region[0];
        }
    };
    device::each_with_table(q.count, planes, floats, body, q.stream);
}

void query(const isitl_query *q)
{
    if (!q->count)
        return;
    const std::vector<float> planes = planes_of(q->surfaces);
    float *there = static_cast<float *>(device::allocate(planes.size() * sizeof(float), q->stream));
    if (!there)
        return;
    upload(planes, there, q->stream);
    const bool rays = q->surfaces->imaging->recipe == ISITL_RECIPE_NESTED;
    with_constant<DEPTH_IMAGES, 2, 3, 4, 5, 6, 7, 8, ANY_LEVELS>(
        rays ? q->surfaces->reached : DEPTH_IMAGES, [&](auto reached) {
            constexpr int REACHED = decltype(reached)::value;
            (q->type == ISITL_FLOAT32 ? answer<REACHED, float>
                                      : answer<REACHED, double>)(*q, there, planes.size());
        });
    device::release(there, q->stream);
}

} // namespace kernels
