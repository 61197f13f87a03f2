/* A source's arrays: listing them, and telling which is the temperature and which the metal. */
#include "field/reading/source.h"

#include "formats/table/table.h"
#include "runtime/core/text.h"
#include "runtime/settings/units.h"

isitl_status itl_source_list(itl_source *source, const char *label, bool on_cells,
                             int32_t components, int32_t *number, isitl_error *error)
{
    itl_listed fresh = {
        .on_cells = on_cells, .components = components, .range = {INFINITY, -INFINITY}};
    itl_text_copy(fresh.label, sizeof fresh.label, label);
    for (*number = 0; *number < source->array_count; ++*number)
        if (source->arrays[*number].on_cells == on_cells &&
            !strcmp(source->arrays[*number].label, fresh.label))
            return ISITL_OK;
    if (source->array_count == ITL_MAX_ARRAYS)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it has more than %d arrays", ITL_MAX_ARRAYS);
    char text[ITL_LABEL];
    memcpy(text, fresh.label, sizeof text);
    text[strcspn(text, "@")] = 0; /* COMSOL's "T (K) @ t=0.1" */
    const itl_column parts = itl_name_and_unit(text);
    itl_text_copy(fresh.name, sizeof fresh.name, parts.name);
    itl_text_copy(fresh.unit, sizeof fresh.unit, parts.symbol);
    ITL_GROW(source->arrays, source->array_count, source->array_capacity, &source->arena, error);
    source->arrays[source->array_count++] = fresh;
    return ISITL_OK;
}

/* In the patterns, the coordinate's letter is # and its number is %. */
bool itl_names_axis(const char *name, int axis)
{
    static const char *const patterns[] = {
        "#",         "points:%",      "points%",      "#coordinate", "coordinate#",
        "#coord",    "coord#",        "coords:%",     "#location",   "#position",
        "position#", "cellcenters:%", "cellcenters%", "centroid#",   "#centroid",
        "#pos",      "pos#",          "#axis"};
    for (size_t i = 0; i < ITL_LENGTH(patterns); i++) {
        char spelt[24];
        itl_text_copy(spelt, sizeof spelt, patterns[i]);
        char *place = strpbrk(spelt, "#%");
        *place = (*place == '#' ? "xyz" : "012")[axis];
        if (itl_same_name(name, spelt))
            return true;
    }
    return false;
}

static bool is_one_of(const char *name, const char *const *names)
{
    while (*names && !itl_same_name(name, *names))
        names++;
    return *names;
}

/* How likely an array of this name is to be the temperature; higher is likelier. A lower-case t is
 * as often the time. */
static int temperature_rank(const itl_listed *array)
{
    static const char *const usual[] = {"temperature", "temp", "static temperature",
                                        "NT11",        "tn",   NULL};
    if (is_one_of(array->name, usual) || !strcmp(array->name, "T"))
        return 3;
    const itl_unit *unit = itl_unit_find(array->unit);
    if ((unit && !strcmp(unit->si, "K")) ||
        (!*array->unit && strcasestr(array->name, "temperature") &&
         !strcasestr(array->name, "grad")))
        return 2;
    return !*array->unit && !strcmp(array->name, "t");
}

static bool has_array(const itl_source *source, const char *name)
{
    bool found = false;
    for (int32_t i = 0; i < source->array_count; i++)
        found |= itl_same_name(source->arrays[i].name, name);
    return found;
}

/* As OpenFOAM, Fluent, CFX and STAR-CCM+ name the fraction of one phase. */
static bool is_phase_fraction(const char *name)
{
    return (!strncasecmp(name, "alpha", 5) && strchr("._0123456789", name[5]) && name[5]) ||
           strcasestr(name, "vof") || itl_same_name(name, "f") ||
           (strcasestr(name, "vol") && strcasestr(name, "frac")) ||
           (strcasestr(name, "fluid") && strcasestr(name, "frac")) ||
           (strcasestr(name, "void") && strcasestr(name, "frac")) ||
           (!strncasecmp(name, "alpha", 5) && strcasestr(name, "metal"));
}

/* How likely an array is to be the metal fraction. An unknown phase may be the metal or the gas, so
 * it gets rank 1, which is never chosen. FLOW-3D calls its temperature tn, and its fraction of
 * fluid f. */
static int metal_rank(const itl_source *source, const itl_listed *array)
{
    static const char *const usual[] = {"metal fraction",
                                        "alpha.metal",
                                        "alpha.material",
                                        "alpha metal",
                                        "fraction of fluid",
                                        "fluid fraction",
                                        "metal vof",
                                        "vof metal",
                                        "volume fraction of metal",
                                        "metal volume fraction",
                                        "metal.volume fraction",
                                        NULL};
    if (is_one_of(array->name, usual) ||
        (itl_same_name(array->name, "f") && has_array(source, "tn")))
        return 3;
    return is_phase_fraction(array->name);
}

static int rank_of(const itl_source *source, int column, const char *asked, int32_t index)
{
    const itl_listed *array = &source->arrays[index];
    for (int other = 0; other < column; other++)
        if (source->chosen[other] == index)
            return 0;
    if (array->components != 1)
        return 0;
    if (*asked)
        return !strcmp(array->label, asked)         ? 4
               : itl_same_name(array->label, asked) ? 3
                                                    : 2 * itl_same_name(array->name, asked);
    return column == ITL_METAL ? metal_rank(source, array) : temperature_rank(array);
}

/* The arrays of one rank, or with a negative one all of them. Returns their number. */
static int32_t name_arrays(const itl_source *source, int column, const char *asked, int rank,
                           char *names, size_t size)
{
    int32_t count = 0;
    *names = 0;
    for (int32_t i = 0; i < source->array_count; i++) {
        bool again = false;
        for (int32_t earlier = 0; earlier < i; earlier++)
            again |= !strcmp(source->arrays[earlier].label, source->arrays[i].label);
        if (!again && (rank < 0 || rank_of(source, column, asked, i) == rank)) {
            itl_list_append(names, size, source->arrays[i].label);
            count++;
        }
    }
    return count;
}

/* If an array is both on cells and on points, the cells are preferred: they have the solver's own
 * values, and the points an average. */
static isitl_status choose(itl_source *source, int column, const char *asked, isitl_error *error)
{
    const bool metal = column == ITL_METAL;
    const char *what = metal ? "metal fraction" : "temperature",
               *flag = metal
                           ? "--metal-array, which may be several with commas between them, or none"
                           : "--array";
    int best = 0;
    for (int32_t i = 0; i < source->array_count; i++) {
        const int rank = rank_of(source, column, asked, i);
        if (rank > best ||
            (rank && rank == best && source->arrays[i].on_cells == (!metal || source->on_cells))) {
            best = rank;
            source->chosen[column] = i;
        }
    }
    char names[600];
    const int32_t count = name_arrays(source, column, asked, best ? best : -1, names, sizeof names);
    if (!best && *asked)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "it has no array of single numbers named %s, only: %s", asked,
                        count ? names : "none at all");
    if (!best && !metal)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "it holds no temperature field. Its arrays are: %s%s",
                        count ? names : "none at all",
                        count ? ". If one is the temperature, name it with --array" : "");
    if (best && (count > 1 || (metal && best == 1)))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "the %s could be %s: name it with %s", what, names,
                        flag);
    if (best && metal && source->arrays[source->chosen[column]].on_cells != source->on_cells)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "the temperature and %s must both be on cells or both on points", names);
    return ISITL_OK;
}

/* The option is one array's name, or several with commas or plus signs between them. */
static isitl_status choose_metals(itl_source *source, isitl_error *error)
{
    char asked[ITL_LABEL], *next = asked;
    memcpy(asked, source->reader->options[ISITL_METAL_ARRAY], sizeof asked);
    const char *separators = has_array(source, asked) ? "" : ",+";
    for (bool more = true; more;) {
        char *name = next + strspn(next, " "), *end = name + strcspn(name, separators);
        more = *end;
        *end = 0;
        next = end + more;
        if (!*name && (more || source->metal_count))
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "a name is missing in --metal-array");
        ITL_TRY(choose(source, ITL_METAL, name, error));
        const int32_t array = source->chosen[ITL_METAL];
        bool again = source->metal_count == ITL_MAX_METALS;
        for (int32_t i = 0; i < source->metal_count; i++)
            again |= source->metals[i] == array;
        if (again)
            return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                            "--metal-array may name up to %d arrays, each once", ITL_MAX_METALS);
        source->metals[source->metal_count] = array;
        source->metal_count += array >= 0;
    }
    int32_t phases = 0;
    for (int32_t i = 0; i < source->array_count; i++)
        phases += source->arrays[i].on_cells == source->on_cells &&
                  is_phase_fraction(source->arrays[i].name);
    if (phases > source->metal_count + 1)
        source->gaps = "a phase that --metal-array does not name, and which may be metal too";
    return ISITL_OK;
}

/* A predicted pool is saved with a region for each temperature, and no metal fraction. */
static void choose_regions(itl_source *source)
{
    const itl_listed *temperature = &source->arrays[source->chosen[ITL_TEMPERATURE]];
    for (int32_t i = 0; !source->metal_count && i < source->array_count; i++)
        if (!strcmp(source->arrays[i].label, "region") && source->arrays[i].components == 1 &&
            source->arrays[i].on_cells == temperature->on_cells &&
            !strcmp(temperature->name, "temperature")) {
            source->metals[source->metal_count++] = source->chosen[ITL_METAL] = i;
            source->metal_is_regions = true;
        }
}

isitl_status itl_source_choose(itl_source *source, isitl_error *error)
{
    if (!source->reader)
        return ISITL_OK;
    ITL_TRY(
        choose(source, ITL_TEMPERATURE, source->reader->options[ISITL_TEMPERATURE_ARRAY], error));
    source->on_cells |= source->arrays[source->chosen[ITL_TEMPERATURE]].on_cells;
    for (int32_t i = 0; source->chosen[0] >= 0 && i < source->array_count; i++)
        source->arrays[i].on_cells = source->on_cells; /* a table's columns are all alike */
    if (itl_same_name(source->reader->options[ISITL_METAL_ARRAY], "none"))
        return ISITL_OK;
    ITL_TRY(choose_metals(source, error));
    choose_regions(source);
    return ISITL_OK;
}

isitl_status itl_source_reserve(itl_source *source, int first, size_t total, isitl_error *error)
{
    if ((int64_t)total >= ITL_MAX_VALUES)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "it has 2^31 values or more");
    for (int column = first; total > source->capacity && column < ITL_SOURCE_COLUMNS; column++) {
        if (column == ITL_METAL && source->chosen[column] < 0)
            continue;
        float *larger = itl_reallocate(&source->arena, source->columns[column], source->count,
                                       total, sizeof(float));
        if (!larger)
            return ITL_OUT_OF_MEMORY(error);
        source->columns[column] = larger;
    }
    source->capacity = ITL_MAX(source->capacity, total);
    return ISITL_OK;
}
