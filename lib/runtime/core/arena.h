/* Arenas: allocations that are freed together. Each handle lives in its own arena, and a long call
 * keeps its scratch in one, so no error path has anything else to clean up. */
#ifndef ITL_RUNTIME_CORE_ARENA_H
#define ITL_RUNTIME_CORE_ARENA_H

#include "runtime/core/context.h"

#include <isitl/backend.h>

#include <stdbool.h>

enum {
    ITL_ALIGNMENT = ISITL_MEMORY_ALIGNMENT
};

typedef struct {
    const isitl_context *context;
    struct itl_allocation *newest;
    itl_region *region; /* or NULL for the context's allocator */
} itl_arena;

static inline itl_arena itl_arena_on(const isitl_context *context)
{
    return (itl_arena){.context = context, .region = context->region};
}

/* Such an arena adds up what is asked of it. What it returns must not be read or written. */
static inline bool itl_arena_counts(const itl_arena *arena)
{
    return arena->region && !arena->region->start;
}

/* An arena in the caller's memory, of which it takes ITL_ALIGNMENT bytes itself. Fails if that is
 * not aligned, or is less than `needed`. */
isitl_status itl_arena_in(const isitl_context *context, void *memory, size_t size, size_t needed,
                          itl_arena *arena, isitl_error *error);

/* An arena that counts from there into `region`, with room for a handle of this size. */
itl_arena itl_arena_counting(const isitl_context *context, itl_region *region, size_t handle_size);

/* Zeroed and aligned memory, or NULL. */
void *itl_allocate(itl_arena *arena, size_t count, size_t size);

/* The same in a device's memory, or with NULL in the host's. It cannot be freed early. */
void *itl_allocate_on(const isitl_device *device, itl_arena *arena, size_t count, size_t size);

/* A copy of `count` items with room for `capacity`, or NULL. Success frees `old`, if not NULL. */
void *itl_reallocate(itl_arena *arena, void *old, size_t count, size_t capacity, size_t size);

/* Frees one allocation early. */
void itl_release(itl_arena *arena, void *memory);

/* Moves every allocation of `other`, which is on the same context's allocator, into `arena`. */
void itl_arena_adopt(itl_arena *arena, itl_arena *other);

/* `arena` may itself lie in one of its allocations. */
void itl_arena_free(itl_arena *arena);

/* A new arena holding one object whose first member is that arena, or NULL. */
void *itl_handle_create(const isitl_context *context, size_t size);
void *itl_handle_in(itl_arena arena, size_t size);

#define ITL_OUT_OF_MEMORY(error) \
    ITL_FAIL(error, ISITL_ERROR_MEMORY, "out of memory in %s", __func__)

/* Ends a constructor. Runs `set_up` on the new handle `made`, if there is one, and then either
 * stores it in `*handle` or destroys it. */
#define ITL_HAND_OVER(made, set_up, handle, error) \
    do {                                           \
        if (!(made))                               \
            return ITL_OUT_OF_MEMORY(error);       \
        const isitl_status outcome = (set_up);     \
        if (outcome == ISITL_OK)                   \
            *(handle) = (made);                    \
        else                                       \
            itl_arena_free(&(made)->arena);        \
        return outcome;                            \
    } while (0)

/* Passes on the status of a call, after freeing the scratch arena that it used. */
static inline isitl_status itl_arena_end(itl_arena *arena, isitl_status status)
{
    itl_arena_free(arena);
    return status;
}

/* Points `pointer` at `count` zeroed items, or returns from the calling function. */
#define ITL_NEW(pointer, count, arena, error) ITL_NEW_ON(NULL, pointer, count, arena, error)
#define ITL_NEW_ON(device, pointer, count, arena, error)                                \
    do {                                                                                \
        (pointer) = itl_allocate_on(device, arena, (size_t)(count), sizeof *(pointer)); \
        if (!(pointer))                                                                 \
            return ITL_OUT_OF_MEMORY(error);                                            \
    } while (0)

/* Makes room for item number `count` in a growing array, or returns from the calling function. */
#define ITL_GROW(pointer, count, capacity, arena, error)                                       \
    do {                                                                                       \
        if ((size_t)(count) >= (capacity)) {                                                   \
            const size_t larger = 2 * (size_t)(count) + 16;                                    \
            void *moved = itl_reallocate(arena, pointer, capacity, larger, sizeof *(pointer)); \
            if (!moved)                                                                        \
                return ITL_OUT_OF_MEMORY(error);                                               \
            (pointer) = moved;                                                                 \
            (capacity) = larger;                                                               \
        }                                                                                      \
    } while (0)

#endif
