/* The point query on a GPU: the CPU's own code, with a batch of one point for each thread. */
#define ITL_LANES 1
#define ITL_BATCH 1

#include "runtime/backend/cuda/module.h"
#include "runtime/pool/query_inline.h"

#include <stddef.h>

/* The prediction, as the device holds it for one query. */
struct prediction {
    itl_surfaces surfaces;
    itl_imaging imaging;
    float image[ITL_PIXELS * ITL_MAX_CHANNELS];
};

template <typename Number> static void answer(const isitl_query q, const itl_surfaces *surfaces)
{
    device::each(
        q.count,
        [=] ON_DEVICE(size_t i) {
            const Number *point = static_cast<const Number *>(q.points) + 3 * i;
            double points[3][1] = {{point[0]}, {point[1]}, {point[2]}};
            itl_batch batch;
            batch.count = 1;
            const bool finite = itl_batch_enter(&q.place, points, &batch);
            batch.temperature[0] = NAN;
            batch.region[0] = ISITL_COLDER;
            if (finite && surfaces->imaging->recipe == ISITL_RECIPE_NESTED)
                query_rays(surfaces, &batch);
            else if (finite)
                query_depths(surfaces, &batch);
            itl_batch_report(surfaces->imaging, q.clamping && finite, &batch);
            static_cast<Number *>(q.temperatures)[i] = batch.temperature[0];
            if (q.regions)
                q.regions[i] = (uint8_t)batch.region[0];
        },
        q.stream);
}

void itl_cuda_query(const isitl_query *query)
{
    void *stream = query->stream;
    const itl_surfaces *own = query->surfaces;
    prediction *there = static_cast<prediction *>(device::allocate(sizeof *there, stream));
    if (!there)
        return;
    prediction here = {*own, *own->imaging, {}};
    const size_t image = sizeof(float) * ITL_PIXELS * itl_channels(own->imaging);
    memcpy(here.image, own->image, image);
    here.surfaces.imaging = &there->imaging;
    here.surfaces.image = there->image;
    device::copy(there, &here, offsetof(prediction, image) + image, stream);
    (query->type == ISITL_FLOAT32 ? answer<float> : answer<double>)(*query, &there->surfaces);
    device::release(there, stream);
}
