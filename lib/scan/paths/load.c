/* Choosing the reader of a path file, by its first bytes. */
#include "formats/files/files.h"
#include "scan/paths/path.h"

typedef enum {
    OTHER,
    TABLE,
    CLI,
    ARCHIVE,
    MOVES
} path_format;

/* Whether the word stands at the start of a cell, as in "x0 (mm)" and "x0_mm". */
static bool starts_cell(const char *line, const char *word)
{
    for (const char *at = strcasestr(line, word); at; at = strcasestr(at + 1, word))
        if (at == line || strchr(",;\t|\" ", at[-1]))
            return true;
    return false;
}

static bool has_vector_headings(char *text)
{
    while (text) {
        const char *line = strsep(&text, "\n");
        if (starts_cell(line, "x0") && starts_cell(line, "y0") && starts_cell(line, "x1") &&
            starts_cell(line, "y1") && !starts_cell(line, "file"))
            return true;
    }
    return false;
}

static path_format format_of(const char *file)
{
    char head[4096];
    itl_file_head(file, head, sizeof head);
    if (!strncmp(head, "PK\3\4", 4))
        return ARCHIVE;
    if (strstr(head, "$$HEADERSTART"))
        return CLI;
    if (itl_starts_as_moves(itl_skip_mark(head)))
        return MOVES;
    return has_vector_headings(itl_skip_mark(head)) ? TABLE : OTHER;
}

int32_t isitl_path_recognise(const char *file)
{
    if (!file)
        return false;
    const path_format format = format_of(file);
    return itl_path_ends_with(file, ".cli") || itl_path_ends_with(file, ".ilt") ||
           (format != OTHER && format != ARCHIVE);
}

static isitl_status parse(path_format format, char *data, size_t size, isitl_path *path,
                          itl_arena *scratch, isitl_error *error)
{
    if (format == ARCHIVE)
        return itl_read_ilt(data, size, path, scratch, error);
    if (format == MOVES) {
        const char *text = itl_skip_mark(data);
        return itl_read_moves(text, size - (size_t)(text - data), path, error);
    }
    const itl_vector settings = itl_bare_vector();
    return itl_read_cli(data, size, &settings, path, error);
}

static isitl_status read_file(const char *file, isitl_path *path, itl_arena *scratch,
                              isitl_error *error)
{
    path_format format = format_of(file);
    if (format == OTHER)
        format = itl_path_ends_with(file, ".cli")   ? CLI
                 : itl_path_ends_with(file, ".ilt") ? ARCHIVE
                                                    : TABLE;
    if (format == TABLE) {
        ITL_TRY(itl_read_vector_table(file, path, error));
    } else {
        char *data;
        size_t size;
        ITL_TRY(itl_file_read(file, itl_most_path_bytes, &data, &size, scratch, error));
        ITL_TRY_IN(parse(format, data, size, path, scratch, error), error, "%s", file);
    }
    return path->vector_count ? ISITL_OK
                              : ITL_FAIL(error, ISITL_ERROR_DATA, "%s marks nothing", file);
}

isitl_status isitl_path_load(const isitl_context *context, const char *file, isitl_path **path,
                             isitl_error *error)
{
    ITL_REQUIRE(path, error);
    *path = nullptr;
    ITL_REQUIRE(context && file, error);
    itl_arena scratch = itl_arena_on(context);
    isitl_path *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, itl_arena_end(&scratch, read_file(file, made, &scratch, error)), path,
                  error);
}
