/* The context as the rest of the library sees it. */
#ifndef ITL_RUNTIME_CORE_CONTEXT_H
#define ITL_RUNTIME_CORE_CONTEXT_H

#include "runtime/core/error.h"

#include <isitl/context.h>

enum {
    ITL_MAX_THREADS = 256
};

/* The caller's memory, handed out from its start and never taken back. */
typedef struct {
    char *start; /* NULL to only count what would be taken */
    size_t size, used;
} itl_region;

struct isitl_context {
    itl_region *region; /* or NULL for the allocator */
    isitl_allocate_fn allocate;
    isitl_release_fn release;
    void *allocator_user;

    int32_t threads;
    isitl_parallel_for_fn parallel_for; /* NULL on one thread */
    void *parallel_user;
    void (*stop_threads)(isitl_context *context); /* set while the threads are our own */

    const isitl_backend *backend; /* NULL for the default */

    isitl_progress_fn progress;
    void *progress_user;
    isitl_monitor_fn monitor;
    void *monitor_user;
    isitl_note_fn note;
    void *note_user;
};

void itl_parallel_for(const isitl_context *context, int32_t count, isitl_task_fn task, void *job);

/* Where part `index` starts when `total` items are shared between `parts`. */
static inline size_t itl_share(size_t total, int32_t parts, int32_t index)
{
    return (size_t)((uint64_t)total * (uint64_t)index / (uint64_t)parts);
}

/* Reports progress, and fails if the host cancels. */
isitl_status itl_progress(const isitl_context *context, const char *stage, double fraction,
                          isitl_error *error);

/* Gives the host a note. It calls the host, so no lock may be held, such as that on HDF5. */
__attribute__((format(printf, 3, 4))) void itl_note(const isitl_context *context,
                                                    isitl_note_kind kind, const char *format, ...);

#endif
