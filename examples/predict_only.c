/* A host that only predicts, and so needs nothing but libc and libm.
 *
 *     cc predict_only.c $(pkg-config --cflags --libs isitl-runtime)
 *     ./a.out 316L    (or a blob from `isitl export`)
 */
#include "check.h"

int main(int argc, char **argv)
{
    isitl_context *context;
    isitl_model *model;
    isitl_pool *pool;
    check(isitl_context_create(&context, &error));
    check(isitl_model_load(context, argc > 1 ? argv[1] : "316L", &model, &error));
    check(isitl_pool_create(model, &pool, &error));

    const double settings[] = {200, 0.8, 80e-6, 0}; /* power, speed, spot and powder, in SI */
    double sizes[3];
    check(isitl_pool_predict(pool, settings, 4, &error));
    check(isitl_pool_size(pool, isitl_model_melt_level(model), sizes, &error));
    printf("%.4f um deep\n", 1e6 * sizes[ISITL_DEPTH]);

    isitl_pool_destroy(pool);
    isitl_model_destroy(model);
    isitl_context_destroy(context);
    return 0;
}
