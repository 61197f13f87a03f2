/* A reader's options, and reading a file of any format with them. */
#include "field/grid/block.h"
#include "field/measure/heading.h"
#include "field/reading/source.h"
#include "formats/files/files.h"
#include "runtime/core/text.h"
#include "runtime/settings/units.h"

isitl_status isitl_reader_create(const isitl_context *context, isitl_reader **reader,
                                 isitl_error *error)
{
    ITL_REQUIRE(reader, error);
    *reader = NULL;
    ITL_REQUIRE(context, error);
    isitl_reader *made = itl_handle_create(context, sizeof *made);
    if (made)
        made->assumed = itl_allocate(&made->arena, 1, sizeof *made->assumed);
    ITL_HAND_OVER(made, made->assumed ? ISITL_OK : ITL_OUT_OF_MEMORY(error), reader, error);
}

void isitl_reader_destroy(isitl_reader *reader)
{
    if (reader)
        itl_arena_free(&reader->arena);
}

static const char *si_of(isitl_reader_option kind)
{
    return kind == ISITL_LENGTH_UNIT ? "m" : "K";
}

isitl_status isitl_reader_set(isitl_reader *reader, isitl_reader_option option, const char *value,
                              isitl_error *error)
{
    ITL_REQUIRE(reader && (unsigned)option <= ISITL_BEAM && (!value || strlen(value) < ITL_LABEL),
                error);
    if (value && option <= ISITL_TEMPERATURE_UNIT &&
        (!itl_unit_find(value) || strcmp(itl_unit_find(value)->si, si_of(option)) != 0))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "'%s' is not a unit of %s", value,
                        option == ISITL_LENGTH_UNIT ? "length, such as m, mm or um"
                                                    : "temperature: K or C");
    const char *axis = value ? value + (*value == '-' || *value == '+') : "z";
    if (option == ISITL_UP && (strlen(axis) != 1 || !strchr("xyz", *axis)))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "'%s' is not an axis: give x, y or z, with a minus if it points down",
                        value);
    if (value && option == ISITL_BEAM && strcmp(value, "hottest") != 0)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "the beam can be found at the hottest metal, not at '%s'", value);
    itl_text_copy(reader->options[option], ITL_LABEL, value ? value : "");
    return ISITL_OK;
}

int32_t isitl_reader_assumed(const isitl_reader *reader, isitl_reader_option unit)
{
    return reader && reader->assumed && (unsigned)unit <= ISITL_TEMPERATURE_UNIT &&
           atomic_load(reader->assumed) >> unit & 1;
}

static isitl_status read_source(itl_source *source, const char *path, isitl_field *field,
                                isitl_error *error)
{
    itl_format format;
    for (int column = 0; column < ITL_SOURCE_COLUMNS; column++)
        source->chosen[column] = -1;
    ITL_TRY(itl_file_format(path, &format, error));
    if (format == ITL_TIFF || format == ITL_NPY)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s holds a camera's frames, not a field", path);
    return format == ITL_HDF5 ? itl_read_hdf5_field(source, path, field, error)
           : format == ITL_VTK
               ? itl_read_vtk(source, path, error)
               : itl_input_read(source->arena.context, path, itl_read_text_field, source, error);
}

/* In a half model, the beam is on the symmetry plane. */
isitl_status itl_reader_place(const isitl_reader *reader, isitl_field *field, isitl_error *error)
{
    if (!field->placement.has_heading)
        ITL_TRY(itl_find_heading(field, &field->placement.heading, error));
    if (*reader->options[ISITL_BEAM] && field->placement.has_beam)
        itl_note(
            field->arena.context, ISITL_NOTE_WARNING,
            "--beam hottest is not used where the field or the table gives the beam's position");
    if (!*reader->options[ISITL_BEAM] || field->placement.has_beam)
        return ISITL_OK;
    itl_arena arena = itl_arena_on(field->arena.context);
    itl_grid_survey survey;
    ITL_TRY_IN(itl_arena_end(&arena, itl_field_survey(field, 0, &survey, &arena, error)), error,
               "%s", field->name);
    double beam[2];
    for (int axis = 0; axis < 2; axis++) {
        const double mirror = fmin(survey.mirrors[axis][0], survey.mirrors[axis][1]);
        beam[axis] = isnan(mirror) ? survey.origin[axis] : mirror;
    }
    return isitl_field_set_beam(field, beam[0], beam[1], error);
}

static isitl_status fill_field(const isitl_reader *reader, const char *path, isitl_field *field,
                               isitl_error *error)
{
    itl_source source = {itl_arena_on(field->arena.context), reader};
    isitl_field_set_name(field, path);
    field->points_down = *reader->options[ISITL_UP] == '-';
    isitl_status status = read_source(&source, path, field, error);
    if (status == ISITL_OK && (status = itl_source_to_field(&source, field, error)) != ISITL_OK)
        itl_error_prefix(error, "%s", path);
    itl_arena_adopt(&field->arena, &source.arena);
    return status;
}

isitl_status itl_reader_read(const isitl_reader *reader, const char *path, isitl_field **field,
                             isitl_error *error)
{
    isitl_field *made = itl_handle_create(reader->arena.context, sizeof *made);
    ITL_HAND_OVER(made, fill_field(reader, path, made, error), field, error);
}

isitl_status isitl_reader_field(const isitl_reader *reader, const char *path, isitl_field **field,
                                isitl_error *error)
{
    ITL_REQUIRE(field, error);
    *field = NULL;
    ITL_REQUIRE(reader && path, error);
    isitl_field *made;
    ITL_TRY(itl_reader_read(reader, path, &made, error));
    ITL_HAND_OVER(made, itl_reader_place(reader, made, error), field, error);
}

isitl_status isitl_field_load(const isitl_context *context, const char *path, isitl_field **field,
                              isitl_error *error)
{
    const isitl_reader defaults = {.arena.context = context};
    return isitl_reader_field(context ? &defaults : NULL, path, field, error);
}

isitl_status isitl_contents_load(const isitl_context *context, const char *path,
                                 isitl_contents **contents, isitl_error *error)
{
    ITL_REQUIRE(contents, error);
    *contents = NULL;
    ITL_REQUIRE(context && path, error);
    isitl_contents *made = itl_handle_create(context, sizeof *made);
    ITL_HAND_OVER(made, read_source(made, path, NULL, error), contents, error);
}
