#include "runtime/core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *isitl_status_text(isitl_status status)
{
    switch (status) {
#define STATUS_CASE(name, number, text) \
    case name:                          \
        return text;
        ISITL_STATUSES(STATUS_CASE)
    }
    return "unknown status";
}

const char *isitl_version(void)
{
    return ITL_VERSION;
}

void itl_error_set(isitl_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void itl_error_prefix(isitl_error *error, const char *format, ...)
{
    if (!error)
        return;
    const isitl_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message / 2, format, arguments);
    va_end(arguments);
    const size_t used = strlen(error->message);
    const size_t room = sizeof error->message - used;
    snprintf(error->message + used, room, ": %.*s", (int)room - 3, cause.message);
}
