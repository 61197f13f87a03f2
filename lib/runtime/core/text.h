/* Names and other short text, without the locale. */
#ifndef ITL_RUNTIME_CORE_TEXT_H
#define ITL_RUNTIME_CORE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Copies into a zero-filled buffer. Text that does not fit is cut between UTF-8 characters, and the
 * result is false. */
bool itl_text_copy(char *buffer, size_t size, const char *text);

static inline int itl_lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : (unsigned char)letter;
}

/* Equality but for case. */
bool itl_same_letters(const char *a, const char *b);

/* Equality of names, in which case, spaces, hyphens and underscores do not count. */
bool itl_same_name(const char *a, const char *b);

/* Whether it is one of `names`, which are separated by '|'. */
bool itl_name_among(const char *name, const char *names);

/* What follows `start` in the text, whatever its case, or NULL if the text starts otherwise. */
static inline const char *itl_after_letters(const char *text, const char *start)
{
    for (; *start; text++, start++)
        if (itl_lower(*text) != itl_lower(*start))
            return NULL;
    return text;
}

/* Adds `item` to a comma-separated list, as far as it fits. */
void itl_list_append(char *list, size_t size, const char *item);

#endif
