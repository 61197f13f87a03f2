/* Notes, messages and progress, all on standard error. */
#include "cli.h"

#include <pthread.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

enum {
    BAR = 30
};

static bool bar_showing;

/* The library's notes come from any thread. */
static pthread_mutex_t showing = PTHREAD_MUTEX_INITIALIZER;

/* A note that holds for each of a hundred runs is shown once. Call this with `showing` locked. */
static bool was_shown(const char *message)
{
    static uint64_t hashes[256];
    static size_t count;
    uint64_t hash = 14695981039346656037U; /* FNV-1a */
    for (; *message; message++)
        hash = (hash ^ (unsigned char)*message) * 1099511628211U;
    for (size_t i = 0; i < count && i < 256; i++)
        if (hashes[i] == hash)
            return true;
    hashes[count++ % 256] = hash;
    return false;
}

static void clear_bar(void)
{
    if (bar_showing)
        fputs("\r\033[K", stderr);
    bar_showing = false;
}

void note(const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fflush(stdout);
    pthread_mutex_lock(&showing);
    if (!was_shown(message)) {
        clear_bar();
        fprintf(stderr, "%s\n", message);
    }
    pthread_mutex_unlock(&showing);
}

void show_note(void *user, isitl_note_kind kind, const char *message)
{
    (void)user;
    note("%s%s", kind == ISITL_NOTE_WARNING ? "note: " : "", message);
}

void set_message(app *a, const char *format, ...)
{
    /* The old message may be one of the arguments. */
    isitl_error fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    a->error = fresh;
}

/* A terminal gets a bar. A log gets a line every five seconds. */
int32_t show_progress(void *user, const char *stage, double fraction)
{
    (void)user;
    static double started, shown;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    const bool terminal = isatty(STDERR_FILENO);
    if (fraction == 0)
        started = now;
    if (shown == 0)
        shown = now;
    pthread_mutex_lock(&showing);
    if (fraction >= 1) {
        clear_bar();
    } else if (fraction > 0 && now - shown >= (terminal ? 0.1 : 5)) {
        shown = now;
        char bar[BAR + 1] = {0};
        memset(memset(bar, '.', BAR), '#', (size_t)(fraction * BAR));
        fprintf(stderr, "%s%-20s [%s] %3.0f%%, %.0f s left%s", terminal ? "\r" : "", stage, bar,
                100 * fraction, (now - started) * (1 - fraction) / fraction,
                terminal ? "\033[K" : "\n");
        bar_showing = terminal;
    }
    pthread_mutex_unlock(&showing);
    return 0;
}
