/* A file that may be too large to hold, read through a window. */
#ifndef ITL_FORMATS_FILES_INPUT_H
#define ITL_FORMATS_FILES_INPUT_H

#include "runtime/core/arena.h"

enum {
    ITL_INPUT_WINDOW = 1 << 18
};

typedef struct {
    int file, failure; /* an errno */
    uint64_t size, start;
    char *window; /* the file from `start` on, ended by a zero */
    size_t at, end;
} itl_input;

typedef isitl_status (*itl_input_fn)(itl_input *input, void *user, isitl_error *error);

/* Opens the file around `body`. Messages get the path before them. */
isitl_status itl_input_read(const isitl_context *context, const char *path, itl_input_fn body,
                            void *user, isitl_error *error);

size_t itl_input_refill(itl_input *input);

/* The bytes that are ready at `at`: at least `wanted`, up to the window, unless the file ends. */
static inline size_t itl_input_ready(itl_input *input, size_t wanted)
{
    return input->end - input->at >= wanted ? input->end - input->at : itl_input_refill(input);
}

static inline uint64_t itl_input_tell(const itl_input *input)
{
    return input->start + input->at;
}

void itl_input_seek(itl_input *input, uint64_t offset);

/* False if the file ends first. */
bool itl_input_copy(itl_input *input, void *bytes, size_t size);

/* Moves past white space. False at the end of the file. */
bool itl_input_skip_space(itl_input *input);

/* The rest of the line, cut to fit. False at the end of the file. */
bool itl_input_line(itl_input *input, char *line, size_t size);

#endif
