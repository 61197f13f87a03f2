/* Names and other short text, without the locale. */
#ifndef ITL_CORE_TEXT_H
#define ITL_CORE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Copies into a zero-filled buffer. Text that does not fit is cut between UTF-8 characters, and the
 * result is false. */
bool itl_text_copy(char *buffer, size_t size, const char *text);

/* Equality but for case. */
bool itl_same_letters(const char *a, const char *b);

/* Equality of names, in which case, spaces, hyphens and underscores do not count. */
bool itl_same_name(const char *a, const char *b);

/* Adds `item` to a comma-separated list, as far as it fits. */
void itl_list_append(char *list, size_t size, const char *item);

#endif
