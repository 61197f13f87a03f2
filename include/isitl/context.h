/* The context: memory, threads, backend and progress for every handle made from it.
 *
 * Set it up first; after that any thread may use it. It must outlive its handles.
 */
#ifndef ISITL_CONTEXT_H
#define ISITL_CONTEXT_H

#include <isitl/status.h>

ISITL_BEGIN_DECLS

enum {
    ISITL_MEMORY_ALIGNMENT = 64, /* of any memory that the caller supplies */
    ISITL_CONTEXT_MEMORY = 192,  /* bytes that a context takes of its own memory */
    ISITL_MODEL_MEMORY = 256     /* the most that opening a blob of either kind takes of it */
};

typedef struct isitl_context isitl_context;
typedef struct isitl_backend isitl_backend;

/* `allocate` returns memory aligned as malloc's is, or NULL. Both may be called from any thread. */
typedef void *(*isitl_allocate_fn)(void *user, size_t size);
typedef void (*isitl_release_fn)(void *user, void *memory);

/* Runs task(job, 0) ... task(job, count - 1), in any order and on any threads, then returns. */
typedef void (*isitl_task_fn)(void *job, int32_t index);
typedef void (*isitl_parallel_for_fn)(void *user, int32_t count, isitl_task_fn task, void *job);

/* Called on the caller's thread with `fraction` from 0 to 1 within each named stage.
 * Return non-zero to cancel: the long call then fails with ISITL_ERROR_CANCELLED. */
typedef int32_t (*isitl_progress_fn)(void *user, const char *stage, double fraction);

/* Called on the caller's thread after each step of training, with that batch's loss. */
typedef void (*isitl_monitor_fn)(void *user, const char *stage, int32_t step, double loss);

typedef enum isitl_note_kind {
    ISITL_NOTE_READING = 0, /* how an input was read: which columns, units or surface */
    ISITL_NOTE_WARNING = 1  /* something was assumed, left out or overridden */
} isitl_note_kind;

/* Receives what a call that goes on has to tell the user, as one sentence with no line break. It
 * may be called on any of the context's threads, also at once, and must not call the library. */
typedef void (*isitl_note_fn)(void *user, isitl_note_kind kind, const char *message);

/* A context with malloc, one thread and the fastest vector backend that this CPU runs. */
ISITL_API isitl_status isitl_context_create(isitl_context **context, isitl_error *error);

/* The same on the host's allocator. HDF5 and Qhull still use their own. */
ISITL_API isitl_status isitl_context_create_with(isitl_allocate_fn allocate,
                                                 isitl_release_fn release, void *user,
                                                 isitl_context **context, isitl_error *error);

/* The same with no heap, for firmware. Handles take from `memory` and give nothing back, so make
 * each once, and on one thread. */
ISITL_API isitl_status isitl_context_create_in(void *memory, size_t size, isitl_context **context,
                                               isitl_error *error);

/* The bytes of that memory which are taken so far; 0 for a context with an allocator. */
ISITL_API size_t isitl_context_memory_used(const isitl_context *context);

ISITL_API void isitl_context_destroy(isitl_context *context);

/* Works on `count` threads, the caller's included; 0 means every core that the process may use.
 * The same seed, backend and count give the same bytes. */
ISITL_API isitl_status isitl_context_set_threads(isitl_context *context, int32_t count,
                                                 isitl_error *error);

/* Works on the host's own `count` threads instead. */
ISITL_API isitl_status isitl_context_set_parallel_for(isitl_context *context,
                                                      isitl_parallel_for_fn parallel_for,
                                                      void *user, int32_t count,
                                                      isitl_error *error);

ISITL_API int32_t isitl_context_threads(const isitl_context *context);

/* `backend` comes from backend.h and is borrowed; NULL restores the default. */
ISITL_API isitl_status isitl_context_set_backend(isitl_context *context,
                                                 const isitl_backend *backend, isitl_error *error);

/* The same by name: "simd" or one of its variants, "openblas", "reference", "cuda", or the path of
 * a module. A name that is none of those is ISITL_ERROR_ARGUMENT. */
ISITL_API isitl_status isitl_context_choose_backend(isitl_context *context, const char *name,
                                                    isitl_error *error);

/* `progress` may be NULL. */
ISITL_API void isitl_context_set_progress(isitl_context *context, isitl_progress_fn progress,
                                          void *user);

/* `monitor` may be NULL. */
ISITL_API void isitl_context_set_monitor(isitl_context *context, isitl_monitor_fn monitor,
                                         void *user);

/* `note` may be NULL, which is the default: notes are then dropped. */
ISITL_API void isitl_context_set_notes(isitl_context *context, isitl_note_fn note, void *user);

ISITL_END_DECLS
#endif
