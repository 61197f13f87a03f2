/* Suggesting what a misspelt word was meant to be. */
#ifndef ITL_FORMATS_TEXT_SPELLING_H
#define ITL_FORMATS_TEXT_SPELLING_H

#include <stddef.h>

/* Copies the nearest of `words`, which are separated by '|', and returns how far it is: 0 only for
 * the same word. The measure is Levenshtein's distance, in which a word that contains the other
 * is near. */
size_t itl_nearest_word(const char *word, const char *words, char *nearest, size_t size);

#endif
