#include "runtime/core/text.h"

#include <stdio.h>
#include <string.h>

bool itl_text_copy(char *buffer, size_t size, const char *text)
{
    size_t length = 0;
    while (length + 1 < size && text[length])
        length++;
    const bool fits = !text[length];
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    memcpy(buffer, text, length);
    memset(buffer + length, 0, size - length);
    return fits;
}

bool itl_same_letters(const char *a, const char *b)
{
    for (; *a && itl_lower(*a) == itl_lower(*b); b++)
        a++;
    return *a == *b;
}

static int next_letter(const char **text)
{
    *text += strspn(*text, " -_");
    const int letter = itl_lower(**text);
    *text += letter != 0;
    return letter;
}

bool itl_same_name(const char *a, const char *b)
{
    for (;;) {
        const int letter = next_letter(&a);
        if (letter != next_letter(&b))
            return false;
        if (!letter)
            return true;
    }
}

bool itl_name_among(const char *name, const char *names)
{
    while (*names) {
        const char *rest = name, *other = names;
        int letter, wanted;
        do {
            letter = next_letter(&rest);
            wanted = next_letter(&other);
            wanted = wanted == '|' ? 0 : wanted;
        } while (letter && letter == wanted);
        if (letter == wanted)
            return true;
        names += strcspn(names, "|");
        names += *names == '|';
    }
    return false;
}

void itl_list_append(char *list, size_t size, const char *item)
{
    const size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%s", used ? ", " : "", item);
}
