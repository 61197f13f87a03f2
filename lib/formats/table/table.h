/* A table's contents. */
#ifndef ITL_FORMATS_TABLE_TABLE_H
#define ITL_FORMATS_TABLE_TABLE_H

#include "formats/table/vocabulary.h"
#include "runtime/core/arena.h"

#include <isitl/table.h>

static_assert(ITL_SETTING_COUNT <= 32, "settings_above has a bit for each");

enum {
    ITL_MOST_ABSENT = 32,
    ITL_MOST_COLUMNS = 1024,
    ITL_HEADER_BYTES = 1 << 16, /* the header lies within these */
    ITL_RIVAL_ROWS = 50,        /* that are compared with the first row that could be the header */
};

typedef struct {
    const char *name, *symbol; /* "speed" and "mm/s"; either may be empty */
    itl_meaning meaning;       /* of the heading, by the vocabulary */
    /* What the column was taken as, and the unit to read it in (columns.h), or NULL. */
    const char *role, *unit;
    const char *fill; /* the text that stands in for a blank cell, or NULL */
    bool given;       /* it is not in the file, and is `fill` throughout; these come last */
} itl_column;

typedef struct {
    uint32_t first, count; /* among the cells, without empty ones at the end */
    uint32_t line;         /* as a spreadsheet numbers its rows */
} itl_row;

struct isitl_table {
    itl_arena arena;
    char *path;
    char *text;      /* every cell, each ended by a zero */
    uint32_t *cells; /* where each starts */
    itl_row *rows;   /* those below the header that are not empty */
    size_t row_count, row_capacity, cell_capacity;
    itl_column *columns;
    int32_t column_count;
    bool decimal_comma, decimal_point; /* some cell can only be read that way */
    char delimiter;                    /* a semicolon suggests that a point groups thousands */

    /* For choosing columns. */
    bool options_must_apply; /* a given value that a column overrides is an error */
    uint32_t settings_above; /* a bit for each itl_setting_id that a line above the header names */
    const itl_spellings *absent[ITL_MOST_ABSENT]; /* quantities that were looked for in vain */
    size_t absent_count;
};

typedef struct {
    const char *const *keys; /* the header has at least one of these; messages name the first */
    int32_t key_count;
    const char *const *given; /* "NAME=VALUE" */
    int32_t given_count;
    const char *key_unit; /* SI, for keys outside the vocabulary, as in "x0_mm"; or NULL */
} itl_table_request;

/* isitl_table_load, for the library's own readers. Columns may share a name. */
isitl_status itl_table_open(const isitl_context *context, const char *path,
                            const itl_table_request *request, isitl_table **table,
                            isitl_error *error);

/* isitl_table_load, of text that has been read already. Messages give it the name `path`. */
isitl_status itl_table_parse(const isitl_context *context, const char *path, char *text,
                             size_t size, const char *key, isitl_table **table, isitl_error *error);

static inline const char *itl_table_text(const isitl_table *table, size_t row, int32_t column)
{
    const itl_row *r = &table->rows[row];
    return (uint32_t)column < r->count ? table->text + table->cells[r->first + column] : "";
}

/* Replaces the table's rows by those of some text, which `text` has room for. */
isitl_status itl_table_split(isitl_table *table, const char *data, size_t size, char delimiter,
                             isitl_error *error);

/* The same for a whole file, in which a quote that is never closed is an error. */
isitl_status itl_table_split_whole(isitl_table *table, const char *data, size_t size,
                                   char delimiter, isitl_error *error);

/* Cuts "speed (mm/s)" or "speed [mm/s]" into its name and unit, in place. */
itl_column itl_name_and_unit(char *text);

/* Whether a row below a header of this many columns is a comment, a code fence or a total. */
bool itl_row_is_remark(const isitl_table *table, size_t row, int32_t columns);

/* False if no row that starts with this letter, or with padding, is such a remark. */
bool itl_may_start_remark(char letter);

/* Whether a row has units and no numbers. If so, the second gives a column's, or "". */
bool itl_row_is_units(const isitl_table *table, size_t row);
const char *itl_row_unit(isitl_table *table, size_t row, int32_t column);

/* Makes full-width letters plain, and no-break spaces ordinary, in place. */
void itl_fold_letters(char *text);

/* The unit of a column's bare numbers, when it is read in `unit`. */
const char *itl_cell_symbol(const isitl_table *table, int32_t column, const char *unit);

/* A cell as a number in `unit`, where a bare one is in `symbol`. */
isitl_status itl_cell_number(const isitl_table *table, const char *text, const char *symbol,
                             const char *unit, double *value, isitl_error *error);

/* Notes which decimal mark the table's numbers use. */
void itl_table_find_marks(isitl_table *table);

/* Whether the cell starts as a number does. */
bool itl_looks_numeric(const char *text);

#endif
