/* Times each kernel case on each backend: microseconds, with GFLOP/s in brackets. */
#include "kernel_cases.h"
#include "timer.h"

#include <cblas.h>
#include <math.h>
#include <stdio.h>

static void time_case(const kernel_case *shape, const isitl_backend *backend)
{
    const kernel_buffers buffers = kernel_buffers_create();
    double best = INFINITY, operations = 0;
    for (const double end = seconds_now() + 0.05; seconds_now() < end;) {
        const double start = seconds_now();
        operations = shape->run(shape, backend, &buffers);
        best = fmin(best, seconds_now() - start);
    }
    printf(" %9.1f (%5.1f)", best * 1e6, operations / best * 1e-9);
    kernel_buffers_destroy(&buffers);
}

int main(void)
{
    isitl_context *context;
    if (isitl_context_create(&context, NULL))
        return 1;
    openblas_set_num_threads(1);
    const isitl_backend *backends[8] = {isitl_backend_reference(), isitl_backend_openblas()};
    for (int32_t variant = 0; isitl_backend_simd(variant); variant++)
        backends[2 + variant] = isitl_backend_simd(variant);

    printf("one thread; OpenBLAS kernel %s\n%-20s", openblas_get_corename(), "");
    for (const isitl_backend **backend = backends; *backend; backend++)
        printf(" %17s", (*backend)->name);
    for (int i = 0; i < kernel_case_count; i++) {
        printf("\n%-20s", kernel_cases[i].name);
        for (const isitl_backend **backend = backends; *backend; backend++) {
            isitl_context_set_backend(context, *backend, NULL);
            const isitl_backend resolved = itl_backend_resolve(context);
            time_case(&kernel_cases[i], &resolved);
        }
    }
    printf("\n");
    isitl_context_destroy(context);
    return 0;
}
