/* ILT: a zip archive of CLI files, one for each kind of vector of each part, and a text file that
 * gives each its settings. In each layer the files are scanned in the order of that text. */
#include "formats/files/files.h"
#include "formats/text/number.h"
#include "formats/zip/archive.h"
#include "runtime/core/text.h"
#include "scan/paths/path.h"

typedef struct {
    const itl_archive_member *member;
    itl_vector settings;
    isitl_path path;
    size_t layer; /* the next to be merged */
} section;

typedef struct {
    itl_archive archive;
    section *sections;
    size_t count;
    bool has_unused_settings;
} build_file;

static char *trimmed(char *text)
{
    text += strspn(text, " \t");
    for (char *end = strchr(text, 0); end > text && strchr(" \t\r", end[-1]);)
        *--end = 0;
    return text;
}

static bool has_section(const build_file *b, const itl_archive_member *member)
{
    for (size_t i = 0; i < b->count; i++)
        if (b->sections[i].member == member)
            return true;
    return false;
}

static isitl_status add_section(build_file *b, const char *name, isitl_error *error)
{
    for (size_t i = 0; i < b->archive.count; i++) {
        const itl_archive_member *member = &b->archive.members[i];
        if (!itl_same_letters(member->name, name) || !itl_path_ends_with(name, ".cli"))
            continue;
        if (has_section(b, member))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s is listed twice", name);
        b->sections[b->count++] = (section){.member = member, .settings = itl_bare_vector()};
        return ISITL_OK;
    }
    return ITL_FAIL(error, ISITL_ERROR_FORMAT, "the archive has no CLI file named %s", name);
}

static isitl_status read_setting_line(build_file *b, char *line, isitl_error *error)
{
    char *equals = strchr(line, '=');
    if (*line == '[') {
        line[strcspn(line, "]")] = 0;
        return add_section(b, line + 1, error);
    }
    if (*line == ';' || !equals || !b->count)
        return ISITL_OK;
    *equals = 0;
    const char *key = trimmed(line), *value = trimmed(equals + 1);
    itl_vector *settings = &b->sections[b->count - 1].settings;
    if (itl_same_name(key, "LaserSpeed"))
        return itl_quantity_in(value, "mm/s", "m/s", &settings->speed, error);
    if (itl_same_name(key, "LaserPower"))
        return itl_quantity_in(value, "W", "W", &settings->power, error);
    b->has_unused_settings = true;
    return ISITL_OK;
}

static isitl_status list_sections(build_file *b, isitl_error *error)
{
    for (size_t i = 0; i < b->archive.count; i++) {
        const itl_archive_member *member = &b->archive.members[i];
        char *rest =
            itl_path_ends_with(member->name, "param.txt") ? itl_skip_mark(member->data) : nullptr;
        for (size_t line = 1; rest; line++)
            ITL_TRY_IN(read_setting_line(b, trimmed(strsep(&rest, "\n")), error), error,
                       "%s: line %zu", member->name, line);
    }
    /* Those that the text leaves out come last, and have no settings. */
    for (size_t i = 0; i < b->archive.count; i++) {
        const itl_archive_member *member = &b->archive.members[i];
        if (itl_path_ends_with(member->name, ".cli") && !has_section(b, member))
            ITL_TRY(add_section(b, member->name, error));
    }
    return b->count ? ISITL_OK : ITL_FAIL(error, ISITL_ERROR_FORMAT, "it holds no CLI files");
}

static isitl_status read_sections(build_file *b, itl_arena *scratch, isitl_error *error)
{
    size_t vectors = 0;
    for (section *s = b->sections; s < b->sections + b->count; s++) {
        s->path.arena = itl_arena_on(scratch->context);
        const isitl_status status =
            itl_read_cli(s->member->data, s->member->size, &s->settings, &s->path, error);
        itl_arena_adopt(scratch, &s->path.arena);
        ITL_TRY_IN(status, error, "%s", s->member->name);
        vectors += s->path.vector_count;
        if (vectors > itl_most_vectors)
            return ITL_FAIL(error, ISITL_ERROR_DATA, "a path may have at most %zu vectors",
                            itl_most_vectors);
    }
    return ISITL_OK;
}

static double next_height(const section *s)
{
    return s->layer < s->path.layer_count ? s->path.layers[s->layer].z : INFINITY;
}

static isitl_status merge_layers(build_file *b, isitl_path *path, isitl_error *error)
{
    for (;;) {
        double z = INFINITY;
        for (size_t i = 0; i < b->count; i++)
            z = fmin(z, next_height(&b->sections[i]));
        if (isinf(z))
            return ISITL_OK;
        ITL_TRY(itl_path_reach_layer(path, z, error));
        for (section *s = b->sections; s < b->sections + b->count; s++) {
            if (next_height(s) - z > ITL_SAME_PLACE)
                continue;
            const size_t end = itl_layer_end(&s->path, s->layer);
            for (size_t i = s->path.layers[s->layer++].first; i < end; i++)
                ITL_TRY(itl_path_append(path, &s->path.vectors[i], error));
        }
    }
}

isitl_status itl_read_ilt(const char *data, size_t size, isitl_path *path, itl_arena *scratch,
                          isitl_error *error)
{
    build_file b = {.archive = {.most_members = 4096, .most_bytes = itl_most_path_bytes}};
    path->format = "ILT";
    ITL_TRY(itl_archive_unpack(data, size, &b.archive, scratch, error));
    ITL_NEW(b.sections, b.archive.count, scratch, error);
    ITL_TRY(list_sections(&b, error));
    ITL_TRY(read_sections(&b, scratch, error));
    if (b.has_unused_settings)
        itl_note(scratch->context, ISITL_NOTE_WARNING,
                 "of the ILT file's settings only LaserPower and LaserSpeed are used: the beam is "
                 "taken as continuous and in focus");
    return merge_layers(&b, path, error);
}
