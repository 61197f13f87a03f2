/* Paths, and the checks on an output that only a whole command can make. */
#include "cli.h"

#include <sys/stat.h>

bool ends_with(const char *path, const char *ending)
{
    return strlen(path) >= strlen(ending) &&
           !strcasecmp(path + strlen(path) - strlen(ending), ending);
}

bool is_mesh_file(const char *path)
{
    return ends_with(path, ".obj") || ends_with(path, ".vtp");
}

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names;
}

static outcome check_other_files(app *a, const char *name, const char *path, bool renews_model)
{
    static const char *const outputs[] = {"output", "plot",       "save-dataset", "maps", "exaca",
                                          "report", "build-maps", "checkpoint",   NULL};
    static const char *const inputs[] = {"material", "at", "table", "validate", "from", NULL};
    for (int i = renews_model; i < a->command->operand_count; i++)
        if (isitl_file_is_same(path, a->operands[i]))
            return MISUSE(a, "%s is also an input, and writing it would destroy that", path);
    for (int i = 0; i < a->given_count; i++) {
        const char *other = a->given[i].name;
        if (!strcmp(other, name) || !isitl_file_is_same(path, a->given[i].value))
            continue;
        if (is_one_of(other, outputs))
            return MISUSE(a, "--%s and --%s are both %s, and one would destroy the other", name,
                          other, path);
        if (is_one_of(other, inputs) && (strcmp(other, "from") != 0 || strcmp(name, "output") != 0))
            return MISUSE(a, "%s is also an input, and writing it would destroy that", path);
    }
    return DONE;
}

outcome check_output(app *a, const char *name, isitl_output_kind kind)
{
    const char *path = option_text(a, name);
    if (!path)
        return DONE;
    /* A new model may replace its own parent, which is the first operand or --from. */
    const bool renews_model = a->command->operand_count > 1 &&
                              (kind == ISITL_OUTPUT_MODEL || kind == ISITL_OUTPUT_DEPTH_MODEL);
    struct stat file;
    if (stat(path, &file) || S_ISREG(file.st_mode))
        TRY(check_other_files(a, name, path, renews_model));
    CALL(isitl_output_check(path, kind, &a->error));
    return DONE;
}

outcome require_output(app *a, const char *example, isitl_output_kind kind)
{
    return option_text(a, "output") ? check_output(a, "output", kind)
                                    : MISUSE(a, "-o %s is required", example);
}
