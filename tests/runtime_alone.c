/* Links against the runtime's objects, libc and libm, and nothing else. */
#include <isitl/pool.h>

int main(void)
{
    static const uint64_t not_a_model[8];
    isitl_context *context;
    isitl_model *model;
    isitl_pool *pool;
    if (isitl_context_create(&context, NULL))
        return 1;
    const int refused = isitl_model_open_blob(context, not_a_model, sizeof not_a_model, &model,
                                              NULL) == ISITL_ERROR_FORMAT &&
                        isitl_pool_create(model, &pool, NULL) == ISITL_ERROR_ARGUMENT;
    isitl_context_destroy(context);
    return !refused;
}
