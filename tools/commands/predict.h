/* The parts of isitl predict. */
#ifndef TOOLS_COMMANDS_PREDICT_H
#define TOOLS_COMMANDS_PREDICT_H

#include "cli.h"

/* The current prediction as JSON. Given the number of its inputs, and not 0, this adds details that
 * cost about a millisecond. */
outcome describe_pool(app *a, int32_t detailed_inputs, json_t *object);

/* An isitl_write_fn for standard output. */
static inline int32_t print_piece(void *, const char *piece, size_t size)
{
    return fwrite(piece, 1, size, stdout) != size;
}

/* --at: adds the points to the result, or writes them to `path`. */
outcome predict_points(app *a, const char *path);

/* --table. `inputs` has those given as options, and NaN for the rest. */
outcome predict_table(app *a, const double *inputs, const char *path);

#endif
