/* What stands between a real pool and its image: blur, exposure, an unknown emissivity, a glowing
 * plume and spatter. */
#ifndef ITL_MONITORING_TRAINING_DISTORTION_H
#define ITL_MONITORING_TRAINING_DISTORTION_H

#include "runtime/camera/view.h"
#include "runtime/core/random.h"

/* Applies a random choice of them, in radiance, to a window of temperatures. */
void itl_distort(const itl_optics *optics, itl_random *random, float *window);

static inline bool itl_chance(itl_random *random, double probability)
{
    return itl_random_between(random, 0, 1) < probability;
}

#endif
