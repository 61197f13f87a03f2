/* Reading a few numeric columns from a table of any length. */
#ifndef ITL_FORMATS_TABLE_NUMBER_COLUMNS_H
#define ITL_FORMATS_TABLE_NUMBER_COLUMNS_H

#include "runtime/core/arena.h"

enum {
    ITL_MOST_NUMBER_COLUMNS = 8
};

typedef struct {
    const char *const *names; /* the header is the row that has the first */
    int32_t count;
    const char *unit; /* of them all, in SI */

    /* The result. */
    double *values; /* [row_count][count], in the arena */
    size_t row_count, row_capacity;
} itl_number_columns;

/* Gives what isitl_table_load and isitl_table_number would. A long file of plain numbers is read
 * through a window, so that only the values are held. */
isitl_status itl_number_columns_read(itl_number_columns *columns, const char *path,
                                     itl_arena *arena, isitl_error *error);

#endif
