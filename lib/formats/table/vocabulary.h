/* What a column's heading means: one vocabulary for every kind of table. */
#ifndef ITL_FORMATS_TABLE_VOCABULARY_H
#define ITL_FORMATS_TABLE_VOCABULARY_H

#include "runtime/settings/units.h"

#include <stddef.h>

/* The ways to head the column of one quantity. Each list is separated by '|' and is in lower case,
 * without spaces or punctuation; any may be NULL. */
typedef struct {
    const char *name;
    const char *unit; /* SI, or NULL for text and for raw numbers */
    /* A heading is made of these words in any order, and has at least one of the nouns. */
    const char *nouns, *qualifiers;
    const char *halves;    /* nouns for half of the quantity, such as a radius */
    const char *preferred; /* whole headings that outrank the others */
    const char *fallbacks; /* whole headings that count only where no other does */
    const char *ambiguous; /* the same, and only with a unit that fits */
    /* A column that is not read gets a warning if its heading has one of these in it, and the
     * quantity has no column. */
    const char *hints;
} itl_spellings;

typedef enum {
    ITL_NO_MATCH,
    ITL_WRONG_UNIT, /* the name fits, so reading the column gives the best message */
    ITL_AMBIGUOUS,
    ITL_FALLBACK,
    ITL_ORDINARY,
    ITL_PREFERRED
} itl_rank;

typedef struct {
    const itl_spellings *quantity; /* or NULL */
    itl_rank rank;
    bool half;
    const itl_unit *suffix; /* a unit that is part of the name, as in "depth_um", or NULL */
} itl_meaning;

/* By the quantity's name, or a setting's alias. NULL if there is none. */
const itl_spellings *itl_quantity_named(const char *name);

/* `symbol` is what the heading has in brackets at its end, or "". */
itl_meaning itl_meaning_of(const char *name, const char *symbol);

/* Whether the heading is `wanted` followed by a unit of `si`. If so, it returns that unit. */
const itl_unit *itl_suffix_after(const char *name, const char *wanted, const char *si);

/* Whether a heading that is not the quantity's looks as if it might be meant for it. */
bool itl_hints_at(const char *name, const itl_spellings *quantity);

/* Whether a label such as "AISI 316L" is an alloy of one of these names, separated by '|'. */
bool itl_names_alloy(const char *label, const char *names);

#endif
