/* Writing a path as a table, as ASCII CLI, or as the text of 3DThesis or AdditiveFOAM. */
#include "formats/files/output.h"
#include "formats/text/number.h"
#include "scan/paths/path.h"

/* Enough to keep a picometre, and few enough to hide the rounding of a change of unit. */
static constexpr int digits = 13;

static void put_table(isitl_output *output, const isitl_path *path)
{
    itl_put_text(output,
                 "x0_m,y0_m,x1_m,y1_m,z_m,power_W,speed_m_per_s,spot_m,delay_s,exposure_s\n");
    for (const itl_vector *v = path->vectors; v < path->vectors + path->vector_count; v++) {
        const double cells[] = {v->from[0], v->from[1], v->to[0], v->to[1], v->z,
                                v->power,   v->speed,   v->spot,  v->delay};
        for (size_t i = 0; i < ITL_LENGTH(cells); i++)
            if (isnan(cells[i]))
                itl_put_text(output, ",");
            else
                itl_put_number(output, cells[i], digits, ',');
        itl_put_number(output, fmax(v->exposure, 0), digits, '\n');
    }
}

/* CLI's numbers have no exponents. */
static void put_decimal(isitl_output *output, const char *before, double value)
{
    char text[ITL_NUMBER_TEXT];
    size_t length = itl_number_fixed(value, 9, text);
    while (length > 2 && text[length - 1] == '0' && text[length - 2] != '.')
        length--;
    itl_put_text(output, before);
    itl_put(output, text, length);
}

static void put_point(isitl_output *output, const double point[2])
{
    for (int axis = 0; axis < 2; axis++)
        put_decimal(output, ",", 1e3 * point[axis]);
}

static bool differs(double a, double b)
{
    return a != b && !(isnan(a) && isnan(b));
}

static bool follows_on(const itl_vector *v)
{
    return itl_squared_distance(v[-1].to, v->from, 2) == 0;
}

/* Writes as many vectors from `first` on as one command can hold, and returns the next. */
static const itl_vector *put_lines(isitl_output *output, const itl_vector *first,
                                   const itl_vector *end)
{
    const itl_vector *alike = first + 1, *next = first + 1;
    const bool joined = alike < end && follows_on(alike);
    for (; next < end && !differs(next->power, first->power) &&
           !differs(next->speed, first->speed) && follows_on(next) == joined;
         next++) {
    }
    const bool polyline = joined && next > alike;
    if (polyline) {
        itl_put_format(output, "$$POLYLINE/1,2,%td", next - first + 1);
        put_point(output, first->from);
    } else {
        itl_put_format(output, "$$HATCHES/1,%td", next - first);
    }
    for (const itl_vector *v = first; v < next; v++) {
        if (!polyline)
            put_point(output, v->from);
        put_point(output, v->to);
    }
    itl_put_text(output, "\n");
    return next;
}

static void put_cli_setting(isitl_output *output, const char *command, double value, double *held)
{
    if (isnan(value) || value == *held)
        return;
    put_decimal(output, command, *held = value);
    itl_put_text(output, "\n");
}

static void put_cli(isitl_output *output, const isitl_path *path)
{
    itl_put_format(output,
                   "$$HEADERSTART\n// written by libisitl //\n$$ASCII\n$$UNITS/1.0\n$$VERSION/200\n"
                   "$$LAYERS/%zu\n$$HEADEREND\n$$GEOMETRYSTART\n",
                   path->layer_count);
    for (size_t layer = 0; layer < path->layer_count; layer++) {
        double power = NAN, speed = NAN;
        put_decimal(output, "$$LAYER/", 1e3 * path->layers[layer].z);
        itl_put_text(output, "\n");
        const itl_vector *end = path->vectors + itl_layer_end(path, layer);
        for (const itl_vector *v = path->vectors + path->layers[layer].first; v < end;) {
            put_cli_setting(output, "$$POWER/", v->power, &power);
            put_cli_setting(output, "$$SPEED/", 1e3 * v->speed, &speed);
            v = put_lines(output, v, end);
        }
    }
    itl_put_text(output, "$$GEOMETRYEND\n");
}

typedef struct {
    isitl_output *output;
    double per_metre, per_watt;
} moves;

static void put_move(const moves *m, bool rests, const double to[2], double z, double power,
                     double parameter)
{
    const double numbers[] = {rests, m->per_metre * to[0], m->per_metre * to[1], m->per_metre * z,
                              m->per_watt * power};
    for (size_t i = 0; i < ITL_LENGTH(numbers); i++)
        itl_put_number(m->output, numbers[i], digits, '\t');
    itl_put_number(m->output, parameter, digits, '\n');
}

static void put_moves(isitl_output *output, const isitl_path *path, bool is_thesis)
{
    const double nominal = path->nominal_power > 0 ? path->nominal_power : 1;
    const moves m = {output, is_thesis ? 1e3 : 1, is_thesis ? 1 / nominal : 1};
    itl_put_text(output, is_thesis ? "Mode\tX(mm)\tY(mm)\tZ(mm)\tPmod\tVel(m/s)/Time(s)"
                                   : "Mode\tX(m)\tY(m)\tZ(m)\tPower(W)\tParameter");
    itl_put_text(output, "\t# written by libisitl\n");
    const itl_vector *end = path->vectors + path->vector_count;
    for (const itl_vector *v = path->vectors; v < end; v++) {
        if (v == path->vectors || v->delay > 0 || v->z != v[-1].z || !follows_on(v))
            put_move(&m, true, v->from, v->z, 0, fmax(v->delay, 0));
        const bool rests = itl_vector_length(v) == 0;
        put_move(&m, rests, v->to, v->z, v->power, rests ? itl_vector_duration(v) : v->speed);
    }
    if (path->final_delay > 0)
        put_move(&m, true, end[-1].to, end[-1].z, 0, path->final_delay);
    if (is_thesis && !path->has_power_factors)
        itl_note(path->arena.context, ISITL_NOTE_WARNING,
                 "Pmod multiplies %g W: give that as the power wherever the file is used", nominal);
}

/* In CLI a setting holds until the next is given, so a vector cannot go without once one has it. */
static isitl_status check_for_cli(const isitl_path *path, isitl_error *error)
{
    bool timed = false, has_power = false, has_speed = false;
    for (size_t i = 0; i < path->vector_count; i++) {
        const itl_vector *v = &path->vectors[i];
        if (v->exposure > 0)
            return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                            "vector %zu is a spot exposure, which CLI cannot hold: write a table",
                            i);
        if ((has_power && isnan(v->power)) ||
            (has_speed && isnan(v->speed) && itl_vector_length(v) > 0))
            return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                            "vector %zu lacks a power or a speed, and in CLI would take an earlier "
                            "one's: write a table",
                            i);
        has_power |= !isnan(v->power);
        has_speed |= !isnan(v->speed);
        timed |= v->delay > 0;
    }
    if (timed)
        itl_note(path->arena.context, ISITL_NOTE_WARNING,
                 "CLI holds no delays, so jumps and recoating will take the machine's own time");
    return ISITL_OK;
}

static isitl_status check_for_moves(const isitl_path *path, isitl_error *error)
{
    for (size_t i = 0; i < path->vector_count; i++) {
        const itl_vector *v = &path->vectors[i];
        if (isnan(v->power + itl_vector_duration(v) + (i ? v->delay : 0)))
            return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                            "vector %zu lacks a power, a speed or a delay, all of which this form "
                            "needs: write a table or CLI",
                            i);
    }
    return ISITL_OK;
}

static isitl_status check_form(const isitl_path *path, isitl_path_form form, isitl_error *error)
{
    if (!path->vector_count)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "the path marks nothing");
    if (path->has_power_factors && form != ISITL_PATH_FORM_THESIS)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "the path's powers are factors, which only 3DThesis's form can hold");
    if (form == ISITL_PATH_FORM_TABLE)
        return ISITL_OK;
    ITL_TRY((form == ISITL_PATH_FORM_CLI ? check_for_cli : check_for_moves)(path, error));
    for (size_t i = 1; i < path->vector_count; i++)
        if (differs(path->vectors[i].spot, path->vectors->spot)) {
            itl_note(path->arena.context, ISITL_NOTE_WARNING,
                     "the spot varies along the path, and only a table holds it");
            break;
        }
    return ISITL_OK;
}

isitl_path_form isitl_path_form_of(const isitl_path *path, const char *file)
{
    return !path || !file                     ? ISITL_PATH_FORM_BY_NAME
           : itl_path_ends_with(file, ".csv") ? ISITL_PATH_FORM_TABLE
           : itl_path_ends_with(file, ".cli") ? ISITL_PATH_FORM_CLI
                                              : path->moves_form;
}

isitl_status isitl_path_save(const isitl_path *path, const char *file, isitl_path_form form,
                             isitl_error *error)
{
    ITL_REQUIRE(path && file && (uint32_t)form <= ISITL_PATH_FORM_ADDITIVEFOAM, error);
    form = form == ISITL_PATH_FORM_BY_NAME ? isitl_path_form_of(path, file) : form;
    if (form == ISITL_PATH_FORM_BY_NAME)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "the name %s ends in neither .csv nor .cli, so give the form to write",
                        file);
    ITL_TRY(check_form(path, form, error));
    isitl_output *output;
    ITL_TRY(isitl_output_create(path->arena.context, file, ISITL_OUTPUT_PATH, &output, error));
    if (form == ISITL_PATH_FORM_TABLE)
        put_table(output, path);
    else if (form == ISITL_PATH_FORM_CLI)
        put_cli(output, path);
    else
        put_moves(output, path, form == ISITL_PATH_FORM_THESIS);
    return itl_output_close(output, ISITL_OK, error);
}
