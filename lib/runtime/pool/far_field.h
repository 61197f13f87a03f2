/* The moving source that continues a pool's field down to the preheat. */
#ifndef ITL_RUNTIME_POOL_FAR_FIELD_H
#define ITL_RUNTIME_POOL_FAR_FIELD_H

#include "runtime/model/estimate.h"
#include "runtime/pool/query.h"

itl_far_field itl_far_field_of(const isitl_model *model, const double *point,
                               const itl_estimate *estimate, const itl_surfaces *surfaces);

#endif
