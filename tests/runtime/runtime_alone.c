/* Links against the runtime's objects, libc and libm, and nothing else. It checks the default
 * kernels, so it also serves a target that has no test framework. */
#include "kernel_cases.h"

#include <stdio.h>

int main(void)
{
    const isitl_backend *backend = isitl_backend_simd(0);
    int failed = 0;
    for (int i = 0; i < kernel_case_count; i++)
        failed += kernel_case_check(&kernel_cases[i], backend, 1) > 0;
    printf("%s: %d of %d cases differ from the reference\n", backend->name, failed,
           kernel_case_count);
    return failed > 0;
}
