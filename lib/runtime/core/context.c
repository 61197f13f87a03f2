#include "runtime/core/arena.h"

#include <stdarg.h>
#include <stdio.h>

isitl_status isitl_context_create_with(isitl_allocate_fn allocate, isitl_release_fn release,
                                       void *user, isitl_context **context, isitl_error *error)
{
    ITL_REQUIRE(context, error);
    *context = NULL;
    ITL_REQUIRE(allocate && release, error);
    *context = allocate(user, sizeof **context);
    if (!*context)
        return ITL_FAIL(error, ISITL_ERROR_MEMORY, "out of memory for a context");
    **context = (isitl_context){
        .allocate = allocate, .release = release, .allocator_user = user, .threads = 1};
    return ISITL_OK;
}

isitl_status isitl_context_create_in(void *memory, size_t size, isitl_context **context,
                                     isitl_error *error)
{
    ITL_REQUIRE(context, error);
    *context = NULL;
    itl_arena arena;
    ITL_TRY(itl_arena_in(NULL, memory, size, ISITL_CONTEXT_MEMORY, &arena, error));
    _Static_assert(sizeof **context <= ISITL_CONTEXT_MEMORY - ITL_ALIGNMENT, "the size is public");
    *context = itl_allocate(&arena, 1, ISITL_CONTEXT_MEMORY - ITL_ALIGNMENT);
    if (!*context)
        return ITL_OUT_OF_MEMORY(error);
    **context = (isitl_context){.region = arena.region, .threads = 1};
    return ISITL_OK;
}

size_t isitl_context_memory_used(const isitl_context *context)
{
    return context && context->region ? context->region->used : 0;
}

void isitl_context_destroy(isitl_context *context)
{
    if (!context)
        return;
    if (context->stop_threads)
        context->stop_threads(context);
    if (!context->region)
        context->release(context->allocator_user, context);
}

isitl_status isitl_context_set_parallel_for(isitl_context *context,
                                            isitl_parallel_for_fn parallel_for, void *user,
                                            int32_t count, isitl_error *error)
{
    ITL_REQUIRE(context, error);
    ITL_REQUIRE(count >= 1 && count <= ITL_MAX_THREADS, error);
    ITL_REQUIRE(parallel_for || count == 1, error);
    if (context->stop_threads)
        context->stop_threads(context);
    context->stop_threads = NULL;
    context->parallel_for = parallel_for;
    context->parallel_user = user;
    context->threads = count;
    return ISITL_OK;
}

int32_t isitl_context_threads(const isitl_context *context)
{
    return context ? context->threads : 0;
}

void isitl_context_set_progress(isitl_context *context, isitl_progress_fn progress, void *user)
{
    if (!context)
        return;
    context->progress = progress;
    context->progress_user = user;
}

void isitl_context_set_monitor(isitl_context *context, isitl_monitor_fn monitor, void *user)
{
    if (!context)
        return;
    context->monitor = monitor;
    context->monitor_user = user;
}

void isitl_context_set_notes(isitl_context *context, isitl_note_fn note, void *user)
{
    if (!context)
        return;
    context->note = note;
    context->note_user = user;
}

void itl_note(const isitl_context *context, isitl_note_kind kind, const char *format, ...)
{
    if (!context->note)
        return;
    isitl_error text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.message, sizeof text.message, format, arguments);
    va_end(arguments);
    context->note(context->note_user, kind, text.message);
}

void itl_parallel_for(const isitl_context *context, int32_t count, isitl_task_fn task, void *job)
{
    if (context->parallel_for && count > 1) {
        context->parallel_for(context->parallel_user, count, task, job);
        return;
    }
    for (int32_t index = 0; index < count; index++)
        task(job, index);
}

isitl_status itl_progress(const isitl_context *context, const char *stage, double fraction,
                          isitl_error *error)
{
    if (context->progress && context->progress(context->progress_user, stage, fraction))
        return ITL_FAIL(error, ISITL_ERROR_CANCELLED, "cancelled during %s", stage);
    return ISITL_OK;
}
