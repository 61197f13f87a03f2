/* The point query of one vector variant. */
#include "runtime/pool/query_inline.h"

const itl_query_kernels VARIANT(itl_query_kernels) = {query_rays, query_depths};
