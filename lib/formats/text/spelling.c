#include "formats/text/spelling.h"

#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

#include <stdio.h>

enum {
    LONGEST = 64
};

static size_t edit_distance(const char *a, const char *b)
{
    const size_t length = strlen(b);
    size_t row[LONGEST];
    for (size_t j = 0; j < LONGEST; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t replaced = diagonal + (itl_lower(*a) != itl_lower(b[j - 1])),
                         shifted = ITL_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = ITL_MIN(replaced, shifted);
        }
    }
    return row[length];
}

size_t itl_nearest_word(const char *word, const char *words, char *nearest, size_t size)
{
    size_t least = SIZE_MAX;
    while (*words) {
        char other[LONGEST];
        const size_t length = strcspn(words, "|");
        snprintf(other, sizeof other, "%.*s", (int)length, words);
        words += length + (words[length] != 0);
        const size_t weight = strstr(word, other) || strstr(other, word) ? 1 : 4,
                     distance = strcmp(word, other) ? 1 + weight * edit_distance(word, other) : 0;
        if (distance < least)
            itl_text_copy(nearest, size, other);
        least = ITL_MIN(least, distance);
    }
    return least;
}
