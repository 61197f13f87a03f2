#include "core/arena.h"

#include <string.h>

/* Lies just before the memory that it describes. */
struct itl_allocation {
    struct itl_allocation *older;
    void *start;
};

void *itl_allocate(itl_arena *arena, size_t count, size_t size)
{
    const size_t overhead = sizeof(struct itl_allocation) + ITL_ALIGNMENT;
    if (size && count > (PTRDIFF_MAX - overhead) / size)
        return NULL;
    char *start = arena->context->allocate(arena->context->allocator_user, count * size + overhead);
    if (!start)
        return NULL;
    char *memory = start + overhead - (uintptr_t)(start + overhead) % ITL_ALIGNMENT;
    struct itl_allocation *allocation = (struct itl_allocation *)(void *)memory - 1;
    *allocation = (struct itl_allocation){.older = arena->newest, .start = start};
    arena->newest = allocation;
    return memset(memory, 0, count * size);
}

void *itl_reallocate(itl_arena *arena, void *old, size_t count, size_t capacity, size_t size)
{
    void *memory = itl_allocate(arena, capacity, size);
    if (memory && old) {
        memcpy(memory, old, count * size);
        itl_release(arena, old);
    }
    return memory;
}

void itl_release(itl_arena *arena, void *memory)
{
    for (struct itl_allocation **link = &arena->newest; *link; link = &(*link)->older) {
        struct itl_allocation *allocation = *link;
        if ((void *)(allocation + 1) == memory) {
            *link = allocation->older;
            arena->context->release(arena->context->allocator_user, allocation->start);
            return;
        }
    }
}

void itl_arena_free(itl_arena *arena)
{
    const isitl_context *context = arena->context;
    struct itl_allocation *allocation = arena->newest;
    arena->newest = NULL;
    while (allocation) {
        struct itl_allocation *older = allocation->older;
        context->release(context->allocator_user, allocation->start);
        allocation = older;
    }
}

void *itl_handle_create(const isitl_context *context, size_t size)
{
    itl_arena arena = itl_arena_on(context);
    itl_arena *handle = itl_allocate(&arena, 1, size);
    if (handle)
        *handle = arena;
    return handle;
}
