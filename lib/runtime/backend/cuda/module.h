/* What the CUDA module's two sources share. */
#ifndef ITL_RUNTIME_BACKEND_CUDA_MODULE_H
#define ITL_RUNTIME_BACKEND_CUDA_MODULE_H

#include <isitl/backend.h>

extern "C" ISITL_API const char *isitl_module_open(const isitl_backend **opened);

void itl_cuda_query(const isitl_query *query);

#endif
