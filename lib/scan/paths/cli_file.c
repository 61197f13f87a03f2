/* The Common Layer Interface, version 2.0. Its header is text, and its geometry is text or
 * little-endian binary. A dialect of the text adds $$POWER in W and $$SPEED in mm/s. */
#include "formats/text/number.h"
#include "runtime/core/text.h"
#include "scan/paths/path.h"

typedef struct {
    const char *start, *at, *end;
    bool binary;      /* the geometry is */
    bool in_binary;   /* `at` is in it */
    bool short_words; /* the binary command has 16-bit integers throughout */
    double unit;      /* of coordinates, in millimetres */
    double declared_layers;
    size_t layers;
    char ignored[32]; /* the first command of the geometry that was not understood */
    itl_vector next;  /* has the z, power and speed that now hold */
    isitl_path *path;
} reader;

typedef enum {
    COUNT,
    HEIGHT,
    COORDINATE
} number_kind;

/* Passes white space and comments. A comment ends at the next "//", or with its line. */
static void skip_space(reader *r)
{
    for (;;) {
        r->at += strspn(r->at, " \t\r\n");
        if (strncmp(r->at, "//", 2) != 0)
            return;
        r->at += 2;
        while (*r->at && *r->at != '\n' && strncmp(r->at, "//", 2) != 0)
            r->at++;
        r->at += *r->at == '/' ? 2 : 0;
    }
}

static isitl_status cut_short(isitl_error *error)
{
    return ITL_FAIL(error, ISITL_ERROR_FORMAT, "the file ends too soon: it has been cut short");
}

static isitl_status read_binary(reader *r, char kind, int size, double *value, isitl_error *error)
{
    if (r->end - r->at < size)
        return cut_short(error);
    itl_numbers_widen((const unsigned char *)r->at, kind, size, false, 1, value);
    r->at += size;
    return ISITL_OK;
}

static isitl_status read_number(reader *r, number_kind kind, double *value, isitl_error *error)
{
    if (r->in_binary)
        return r->short_words ? read_binary(r, kind == COORDINATE ? 'i' : 'u', 2, value, error)
                              : read_binary(r, kind == COUNT ? 'i' : 'f', 4, value, error);
    skip_space(r);
    if (r->at == r->end)
        return cut_short(error);
    const char *after = itl_parse_double(r->at + (*r->at == '+'), r->end, value);
    if (!after || !isfinite(*value))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "a number should come before '%.*s'",
                        (int)ITL_MIN(strcspn(r->at, "\r\n"), 16), r->at);
    r->at = after + strspn(after, " \t");
    r->at += *r->at == ',';
    return ISITL_OK;
}

static isitl_status read_point(reader *r, double point[2], isitl_error *error)
{
    for (int axis = 0; axis < 2; axis++) {
        ITL_TRY(read_number(r, COORDINATE, &point[axis], error));
        point[axis] = point[axis] * r->unit / 1000;
    }
    return ISITL_OK;
}

static isitl_status read_layer(reader *r, isitl_error *error)
{
    ITL_TRY(read_number(r, HEIGHT, &r->next.z, error));
    r->next.z = r->next.z * r->unit / 1000;
    r->layers++;
    return itl_path_reach_layer(r->path, r->next.z, error);
}

/* Either starts with the part's number, which a polyline follows with its direction. */
static isitl_status read_lines(reader *r, bool polyline, isitl_error *error)
{
    if (!r->layers)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "there are vectors before the first layer");
    double count;
    for (int i = 0; i < 2 + polyline; i++)
        ITL_TRY(read_number(r, COUNT, &count, error));
    if (!(count >= 0 && count == floor(count) && count <= (double)itl_most_vectors))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "a count of %g %s cannot be right", count,
                        polyline ? "points" : "hatches");
    for (size_t i = 0; i < (size_t)count; i++) {
        if (polyline)
            memcpy(r->next.from, r->next.to, sizeof r->next.from);
        else
            ITL_TRY(read_point(r, r->next.from, error));
        ITL_TRY(read_point(r, r->next.to, error));
        if (i || !polyline)
            ITL_TRY(itl_path_append(r->path, &r->next, error));
    }
    return ISITL_OK;
}

static isitl_status read_binary_geometry(reader *r, isitl_error *error)
{
    enum {
        LONG_LAYER = 127,
        SHORT_LAYER,
        SHORT_POLYLINE,
        LONG_POLYLINE,
        SHORT_HATCHES,
        LONG_HATCHES
    };
    r->in_binary = true;
    while (r->at < r->end) {
        double word;
        ITL_TRY(read_binary(r, 'u', 2, &word, error));
        const int command = (int)word;
        if (command < LONG_LAYER || command > LONG_HATCHES)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "there is no binary command %d", command);
        r->short_words =
            command == SHORT_LAYER || command == SHORT_POLYLINE || command == SHORT_HATCHES;
        ITL_TRY(command <= SHORT_LAYER ? read_layer(r, error)
                                       : read_lines(r, command <= LONG_POLYLINE, error));
    }
    /* Binary geometry has no mark at its end, so only the header can show that some is missing. */
    if ((double)r->layers < r->declared_layers)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "the file ends after %zu of its %g layers: it has been cut short",
                        r->layers, r->declared_layers);
    return ISITL_OK;
}

/* Reads "$$NAME", and any slash after it. */
static isitl_status read_command(reader *r, char name[32], isitl_error *error)
{
    skip_space(r);
    if (r->end - r->at < 3)
        return cut_short(error);
    if (strncmp(r->at, "$$", 2) != 0)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "a command should come before '%.*s': check the last one's count",
                        (int)ITL_MIN(strcspn(r->at, "\r\n"), 16), r->at);
    r->at += 2;
    const size_t letters = strspn(r->at, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_"),
                 length = ITL_MIN(letters, 31);
    memcpy(name, r->at, length);
    name[length] = 0;
    r->at += letters;
    r->at += *r->at == '/' && r->at[1] != '/';
    return ISITL_OK;
}

static void skip_parameters(reader *r)
{
    const char *next = memmem(r->at, (size_t)(r->end - r->at), "$$", 2);
    r->at = next ? next : r->end;
}

static isitl_status read_text_command(reader *r, const char *name, isitl_error *error)
{
    if (!strcmp(name, "LAYER"))
        return read_layer(r, error);
    if (!strcmp(name, "POLYLINE") || !strcmp(name, "HATCHES"))
        return read_lines(r, *name == 'P', error);
    if (!strcmp(name, "POWER"))
        return read_number(r, COUNT, &r->next.power, error);
    if (!strcmp(name, "SPEED")) {
        ITL_TRY(read_number(r, COUNT, &r->next.speed, error));
        r->next.speed /= 1000;
        return ISITL_OK;
    }
    if (!*r->ignored && strcmp(name, "GEOMETRYSTART") != 0)
        itl_text_copy(r->ignored, sizeof r->ignored, name);
    skip_parameters(r);
    return ISITL_OK;
}

static isitl_status read_text_geometry(reader *r, isitl_error *error)
{
    for (;;) {
        char name[32];
        ITL_TRY(read_command(r, name, error));
        if (!strcmp(name, "GEOMETRYEND"))
            break;
        ITL_TRY(read_text_command(r, name, error));
    }
    if (*r->ignored)
        itl_note(r->path->arena.context, ISITL_NOTE_WARNING, "the path's $$%s is not used",
                 r->ignored);
    return ISITL_OK;
}

static isitl_status read_header(reader *r, isitl_error *error)
{
    static const char end_mark[] = "$$HEADEREND";
    const char *start = strstr(r->at, "$$HEADERSTART");
    if (!start)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "there is no $$HEADERSTART");
    /* Binary geometry starts straight after the mark, and may look like more of its name. */
    for (r->at = start; strncmp(r->at, end_mark, strlen(end_mark)) != 0; skip_parameters(r)) {
        char name[32];
        ITL_TRY(read_command(r, name, error));
        r->binary |= !strcmp(name, "BINARY");
        if (!strcmp(name, "UNITS"))
            ITL_TRY(read_number(r, COUNT, &r->unit, error));
        if (!strcmp(name, "LAYERS"))
            ITL_TRY(read_number(r, COUNT, &r->declared_layers, error));
        if (!strcmp(name, "ALIGN"))
            return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                            "$$ALIGN is not supported: export the file without it, or as ASCII");
    }
    if (!(r->unit >= 1e-9 && r->unit <= 1000))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "the header needs $$UNITS, from 1e-9 to 1000 millimetres");
    r->at += strlen(end_mark);
    return ISITL_OK;
}

isitl_status itl_read_cli(const char *data, size_t size, const itl_vector *settings,
                          isitl_path *path, isitl_error *error)
{
    reader r = {.start = data, .at = data, .end = data + size, .next = *settings, .path = path};
    isitl_status status = read_header(&r, error);
    if (status == ISITL_OK)
        status = r.binary ? read_binary_geometry(&r, error) : read_text_geometry(&r, error);
    path->format = r.binary ? "binary CLI" : "ASCII CLI";
    if (status == ISITL_OK)
        return ISITL_OK;
    size_t line = 1;
    for (const char *at = data; at < r.at; at++)
        line += *at == '\n';
    itl_error_prefix(error, r.in_binary ? "byte %zu" : "line %zu",
                     r.in_binary ? (size_t)(r.at - r.start) : line);
    return status;
}
