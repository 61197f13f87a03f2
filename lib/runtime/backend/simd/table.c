/* One vector variant as a backend. */
#include "runtime/backend/simd/kernels.h"

const itl_simd_backend VARIANT(itl_simd_backend) = {
    .size = sizeof(isitl_backend),
    .version = ISITL_BACKEND_VERSION,
    .name = ITL_VARIANT_NAME,
    .matmul = VARIANT(itl_matmul),
    .unfold = VARIANT(itl_unfold),
    .fold = VARIANT(itl_fold),
    .transform = VARIANT(itl_transform),
    .depthwise = VARIANT(itl_depthwise),
    .depthwise_gradient = VARIANT(itl_depthwise_gradient),
    .max_pool = VARIANT(itl_max_pool),
    .max_pool_gradient = VARIANT(itl_max_pool_gradient),
    .pooled_gradient = VARIANT(itl_pooled_gradient),
    .add = VARIANT(itl_add),
    .multiply = VARIANT(itl_multiply),
    .finish = VARIANT(itl_finish),
    .sum_rows = VARIANT(itl_sum_rows),
    .loss = VARIANT(itl_loss),
    .adamw = VARIANT(itl_adamw),
};
