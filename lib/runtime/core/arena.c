#include "runtime/core/arena.h"

#include "runtime/core/numeric.h"

/* Lies just before the memory that it describes. */
struct itl_allocation {
    struct itl_allocation *older;
    void *start;
    const isitl_device *device; /* if set, the memory is a pointer to the device's */
};

static void *take(itl_region *region, size_t size)
{
    const size_t start = region->used, rounded = itl_round_up(size, ITL_ALIGNMENT);
    if (rounded > region->size - start)
        return NULL;
    region->used += rounded;
    return region->start ? memset(region->start + start, 0, size) : (void *)region;
}

void *itl_allocate(itl_arena *arena, size_t count, size_t size)
{
    const size_t overhead = sizeof(struct itl_allocation) + ITL_ALIGNMENT;
    if (size && count > (PTRDIFF_MAX - overhead) / size)
        return NULL;
    if (arena->region)
        return take(arena->region, count * size);
    char *start = arena->context->allocate(arena->context->allocator_user, count * size + overhead);
    if (!start)
        return NULL;
    char *memory = start + overhead - (uintptr_t)(start + overhead) % ITL_ALIGNMENT;
    struct itl_allocation *allocation = (struct itl_allocation *)(void *)memory - 1;
    *allocation = (struct itl_allocation){.older = arena->newest, .start = start};
    arena->newest = allocation;
    return memset(memory, 0, count * size);
}

void *itl_allocate_on(const isitl_device *device, itl_arena *arena, size_t count, size_t size)
{
    if (!device)
        return itl_allocate(arena, count, size);
    void **record = arena->region ? NULL : itl_allocate(arena, 1, sizeof *record);
    if (!record || count > PTRDIFF_MAX / size || !(*record = device->allocate(count * size))) {
        device->failure(); /* which is reported as a lack of memory */
        return NULL;
    }
    arena->newest->device = device;
    return *record;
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

void itl_arena_adopt(itl_arena *arena, itl_arena *other)
{
    struct itl_allocation **link = &other->newest;
    while (*link)
        link = &(*link)->older;
    *link = arena->newest;
    arena->newest = other->newest;
    other->newest = NULL;
}

void itl_arena_free(itl_arena *arena)
{
    const isitl_context *context = arena->context;
    struct itl_allocation *allocation = arena->newest;
    arena->newest = NULL;
    while (allocation) {
        struct itl_allocation *older = allocation->older;
        if (allocation->device)
            allocation->device->release(*(void **)(allocation + 1));
        context->release(context->allocator_user, allocation->start);
        allocation = older;
    }
}

void *itl_handle_in(itl_arena arena, size_t size)
{
    itl_arena *handle = itl_allocate(&arena, 1, size);
    if (handle)
        *handle = arena;
    return handle;
}

void *itl_handle_create(const isitl_context *context, size_t size)
{
    return itl_handle_in(itl_arena_on(context), size);
}

isitl_status itl_arena_in(const isitl_context *context, void *memory, size_t size, size_t needed,
                          itl_arena *arena, isitl_error *error)
{
    ITL_REQUIRE(memory && (uintptr_t)memory % ISITL_MEMORY_ALIGNMENT == 0, error);
    if (size < needed)
        return ITL_FAIL(error, ISITL_ERROR_MEMORY,
                        "this needs %zu bytes of memory, and was given %zu", needed, size);
    *arena = (itl_arena){.context = context, .region = memory};
    *arena->region = (itl_region){memory, size, ITL_ALIGNMENT};
    return ISITL_OK;
}

itl_arena itl_arena_counting(const isitl_context *context, itl_region *region, size_t handle_size)
{
    *region =
        (itl_region){NULL, SIZE_MAX, ITL_ALIGNMENT + itl_round_up(handle_size, ITL_ALIGNMENT)};
    return (itl_arena){.context = context, .region = region};
}
