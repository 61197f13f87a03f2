/* The only use of the C heap, apart so that a host with its own allocator does not link it. */
#include <isitl/context.h>

#include <stdlib.h>

static void *heap_allocate(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

static void heap_release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

isitl_status isitl_context_create(isitl_context **context, isitl_error *error)
{
    return isitl_context_create_with(heap_allocate, heap_release, NULL, context, error);
}
