/* Writing a table of results as CSV, a cell at a time, to a guarded file or to a callback. */
#ifndef ITL_FORMATS_EXPORT_CSV_WRITER_H
#define ITL_FORMATS_EXPORT_CSV_WRITER_H

#include <isitl/table.h>

typedef struct itl_csv_writer itl_csv_writer;

/* Either `path` or `write` is set. */
typedef struct {
    const char *path;
    isitl_write_fn write;
    void *user;
} itl_csv_target;

typedef isitl_status (*itl_csv_rows_fn)(itl_csv_writer *csv, const void *source,
                                        isitl_error *error);

/* Has `put_rows` write the table. A file appears only if that succeeds. */
isitl_status itl_csv_write(const isitl_context *context, itl_csv_target target,
                           itl_csv_rows_fn put_rows, const void *source, isitl_error *error);

/* Quotes the text if need be, and keeps a spreadsheet from taking it for a formula. */
void itl_csv_text(itl_csv_writer *csv, const char *text);

/* With `digits` significant digits. NaN gives an empty cell. */
void itl_csv_number(itl_csv_writer *csv, double value, int digits);

/* Fails if any write so far has failed. */
isitl_status itl_csv_end_row(itl_csv_writer *csv, isitl_error *error);

#endif
