/* The path files of 3DThesis and AdditiveFOAM. Below a header, each row has a mode, x, y, z, a
 * power and a parameter. Mode 0 moves to that point at the parameter's speed, in m/s. Mode 1 jumps
 * there at once, and rests for the parameter's time. 3DThesis has millimetres and a factor on the
 * power, headed Pmod; AdditiveFOAM has metres and watts. */
#include "formats/text/number.h"
#include "runtime/core/text.h"
#include "runtime/settings/units.h"
#include "scan/paths/path.h"

#include <stdio.h>

enum {
    MODE,
    X,
    Y,
    Z,
    POWER,
    PARAMETER,
    COLUMNS
};

static const char gaps[] = " \t\r,";

typedef struct {
    const itl_unit *units[3];
    double place[3];
    double idle; /* the time since the last vector */
    isitl_path *path;
} reader;

bool itl_starts_as_moves(const char *text)
{
    const char *rest = itl_after_letters(text + strspn(text, " \t\r\n"), "mode");
    return rest && strspn(rest, gaps) && itl_lower(rest[strspn(rest, gaps)]) == 'x' &&
           rest[strspn(rest, gaps) + 1] != '0';
}

static isitl_status read_header(reader *r, const char *line, size_t length, isitl_error *error)
{
    char header[256];
    snprintf(header, sizeof header, "%.*s", (int)ITL_MIN(length, sizeof header), line);
    const bool factors = strcasestr(header, "pmod") != nullptr;
    if (!factors && !strcasestr(header, "power"))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "the fifth heading should be Pmod, as in 3DThesis, or Power, as in "
                        "AdditiveFOAM");
    r->path->has_power_factors = factors;
    r->path->moves_form = factors ? ISITL_PATH_FORM_THESIS : ISITL_PATH_FORM_ADDITIVEFOAM;
    r->path->format = factors ? "3DThesis" : "AdditiveFOAM";
    for (int axis = 0; axis < 3; axis++) {
        char symbol[16] = "";
        const char *heading = strcasestr(header, (char[]){(char)('x' + axis), 0});
        const bool stated = heading && sscanf(heading + 1, " (%15[^)]", symbol) == 1;
        r->units[axis] = itl_unit_find(stated ? symbol : factors ? "mm" : "m");
        if (!r->units[axis] || strcmp(r->units[axis]->si, "m") != 0)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "'%s' is not a unit of length", symbol);
    }
    return ISITL_OK;
}

static isitl_status parse_row(const char *at, const char *end, double row[COLUMNS],
                              isitl_error *error)
{
    for (int i = 0; i < COLUMNS; i++) {
        at = itl_parse_double(at, end, &row[i]);
        if (!at || !isfinite(row[i]) || (at < end && !strspn(at, gaps)))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                            "number %d of the row's six is missing or malformed", i + 1);
        at += strspn(at, gaps);
    }
    return at < end ? ITL_FAIL(error, ISITL_ERROR_FORMAT, "the row has more than six numbers")
                    : ISITL_OK;
}

static isitl_status read_row(reader *r, const char *line, size_t length, isitl_error *error)
{
    double row[COLUMNS], to[3];
    ITL_TRY(parse_row(line, line + length, row, error));
    if (row[MODE] != 0 && row[MODE] != 1)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "the mode is %g, not 0 or 1", row[MODE]);
    for (int axis = 0; axis < 3; axis++)
        to[axis] = itl_unit_to_si(r->units[axis], row[X + axis]);
    const bool rests = row[MODE] == 1;
    const double distance = rests ? 0 : sqrt(itl_squared_distance(r->place, to, 3));
    const double time = rests ? row[PARAMETER] : distance > 0 ? distance / row[PARAMETER] : 0;
    if (!(time >= 0 && time < 1e6))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "a %s of %g cannot be right",
                        rests ? "time" : "speed", row[PARAMETER]);
    if (row[POWER] != 0 && !rests && fabs(to[2] - r->place[2]) > ITL_SAME_PLACE)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "z changes while the beam is on, but layers must be flat");
    const double *from = rests ? to : r->place;
    const itl_vector vector = {.from = {from[0], from[1]},
                               .to = {to[0], to[1]},
                               .power = row[POWER],
                               .speed = rests ? NAN : row[PARAMETER],
                               .spot = NAN,
                               .delay = r->idle,
                               .z = to[2],
                               .exposure = rests ? time : NAN};
    memcpy(r->place, to, sizeof to);
    r->idle = row[POWER] == 0 ? r->idle + time : 0;
    return row[POWER] == 0 ? ISITL_OK : itl_path_append(r->path, &vector, error);
}

isitl_status itl_read_moves(const char *data, size_t size, isitl_path *path, isitl_error *error)
{
    reader r = {.path = path};
    const char *end = data + size;
    for (size_t line = 1; data < end; line++) {
        data += strspn(data, gaps);
        const char *next = memchr(data, '\n', (size_t)(end - data));
        const size_t length = (size_t)((next ? next : end) - data);
        if (length && *data != '#')
            ITL_TRY_IN((r.units[0] ? read_row : read_header)(&r, data, length, error), error,
                       "line %zu", line);
        data = next ? next + 1 : end;
    }
    path->final_delay = r.idle;
    return ISITL_OK;
}
