/* The surfaces of a pool that the model of all alloys predicts. */
#ifndef ITL_RUNTIME_POOL_ALLOY_SHAPE_H
#define ITL_RUNTIME_POOL_ALLOY_SHAPE_H

#include "runtime/pool/surfaces.h"

/* The image lies in the plan's memory. The melt pool and the keyhole are drawn at the sizes that
 * `pool` has. */
void itl_surfaces_from_alloy(itl_surfaces *surfaces, const isitl_model *model,
                             const itl_alloy_pool *pool, const itl_plan *plan);

/* Measures a level of a pool that is symmetric about y = 0: its length and depth in the plate, and
 * its width at the plate's surface. */
void itl_symmetric_sizes(const itl_surfaces *surfaces, int32_t level, double sizes[3]);

#endif
