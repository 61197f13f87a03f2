/* Buffered writing to a guarded output. A failure to write is kept until the output is finished,
 * so a writer need not check each piece. */
#ifndef ITL_FORMATS_FILES_OUTPUT_H
#define ITL_FORMATS_FILES_OUTPUT_H

#include "formats/files/files.h"

void itl_put(isitl_output *output, const void *data, size_t size);
void itl_put_text(isitl_output *output, const char *text);

/* Like printf, but cut off at 1,023 bytes. Use itl_put_number for floats, since %g follows the
 * host's locale. */
__attribute__((format(printf, 2, 3))) void itl_put_format(isitl_output *output, const char *format,
                                                          ...);

/* With `digits` significant digits, and then the character `after`. */
void itl_put_number(isitl_output *output, double value, int digits, char after);

/* Finishes the output if `status` is a success, and destroys it. Returns the first failure. */
isitl_status itl_output_close(isitl_output *output, isitl_status status, isitl_error *error);

#endif
