#include "formats/table/vocabulary.h"

#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

#include <stdio.h>

enum {
    LONGEST = 128 /* of a heading that can have a meaning */
};

#define OF_A_POOL                                                                           \
    "melt|melted|melting|molten|pool|mp|fusion|zone|weld|of|the|measured|experimental|exp|" \
    "mean|average|avg|ave|median"
#define OF_A_SECTION OF_A_POOL "|single|track|cross|section"
#define OF_A_POINT "position|pos|coordinate|coord|location|point"
#define NAME_AND_UNIT(name, unit, ...) name, unit
#define SETTING(identifier, description, use, spellings) \
    {NAME_AND_UNIT description, ITL_UNPACK spellings},

/* The settings come first, in the registry's order. Ansys Additive has two widths and two depths,
 * of which the reference ones are at and below the substrate's surface. A track's length is that
 * of the scanned line, and not the pool's. */
static const itl_spellings vocabulary[] = {
    ITL_SETTINGS(SETTING)

        {"length", "m", .nouns = "length", .qualifiers = OF_A_POOL "|l", .hints = "length"},
    {"width", "m", .nouns = "width", .qualifiers = OF_A_SECTION "|at|substrate|surface|w",
     .preferred = "meltpoolrefwidth|meltpoolreferencewidth",
     .fallbacks = "beadwidth|linewidth|topwidth|maxwidth|maximumwidth|widthmax", .ambiguous = "w",
     .hints = "width|breite"},
    {"depth", "m", .nouns = "depth|penetration",
     .qualifiers = OF_A_SECTION "|remelt|remelted|remelting|below|substrate|surface|d",
     .preferred = "meltpoolrefdepth|meltpoolreferencedepth",
     .fallbacks = "maxdepth|maximumdepth|depthmax", .hints = "depth|penetr|tiefe"},
    {"keyhole_depth", "m",
     .nouns = "keyholedepth|depthofkeyhole|depthofthekeyhole|depthkeyhole|depressiondepth|"
              "cavitydepth",
     .qualifiers = "vapor|vapour|measured|mean|average|avg|median|xray",
     .hints = "keyholed|depression"},

    {"hatch", "m", .nouns = "hatch|hatching|scanspacing|linespacing|trackspacing",
     .qualifiers = "spacing|space|distance|offset|h", .hints = "hatch|spacing"},
    {"outcome", .nouns = "outcome", .qualifiers = "part|label"},
    {"relative_density", "", .nouns = "relativedensity|reldensity|densityrelative",
     .qualifiers = "measured|mean|average|avg|part", .hints = "density|porosity"},
    {"balling", .nouns = "balling|balled"},

    {"alloy", .nouns = "alloy", .qualifiers = "name|material|powder",
     .fallbacks = "material|materialname|materialtype|powdermaterial|metal"},
    {"file", .nouns = "file", .fallbacks = "filename|filepath|path"},
    {"run", .nouns = "run", .fallbacks = "runid|runno|runnr|runnumber|run#"},
    {"laser_x", "m", .nouns = "laserx", .fallbacks = "beamx|xlaser|xbeam"},
    {"laser_y", "m", .nouns = "lasery", .fallbacks = "beamy|ylaser|ybeam"},
    {"surface_z", "m", .nouns = "surfacez", .fallbacks = "zsurface"},
    {"heading", "rad", .nouns = "heading"},
    {"frame", .nouns = "frame", .qualifiers = "number|no|nr|index|id"},
    {"beam_column", .nouns = "beamcolumn|beamcol", .qualifiers = "px|pixel|pixels"},
    {"beam_row", .nouns = "beamrow", .qualifiers = "px|pixel|pixels"},

    {"x", "m", .nouns = "x", .qualifiers = OF_A_POINT, .fallbacks = "points0"},
    {"y", "m", .nouns = "y", .qualifiers = OF_A_POINT, .fallbacks = "points1"},
    {"z", "m", .nouns = "z", .qualifiers = OF_A_POINT, .fallbacks = "points2"},

    {"temperature", "K", .nouns = "temperature|temp", .qualifiers = "blackbody|true|t",
     .ambiguous = "t"},
    {"counts", .nouns = "counts|count", .qualifiers = "camera|raw|mean|pixel",
     .fallbacks = "dn|adu|signal|graylevel|greylevel|grayvalue|greyvalue"},
    {"ratio", .nouns = "ratio", .qualifiers = "intensity|signal|colour|color"},

    {"radius", "m", .nouns = "radius|radialdistance|radialposition", .qualifiers = "r",
     .ambiguous = "r"},
    {"intensity", .nouns = "intensity|irradiance|powerdensity",
     .qualifiers = "relative|normalised|normalized|i"},
};

const itl_spellings *itl_quantity_named(const char *name)
{
    const int setting = itl_setting_find(name);
    for (size_t i = 0; i < ITL_LENGTH(vocabulary); i++)
        if (setting < 0 ? itl_same_name(name, vocabulary[i].name) : (size_t)setting == i)
            return &vocabulary[i];
    return NULL;
}

/* The first `length` bytes in lower case, without spaces and punctuation. */
static void squeeze(const char *text, size_t length, char letters[LONGEST])
{
    size_t used = 0;
    for (size_t i = 0; i < length && used + 1 < LONGEST; i++)
        if (!strchr(" \t\r\n-_.,:*()[]", text[i]))
            letters[used++] = (char)itl_lower(text[i]);
    letters[used] = 0;
}

static const char *next_word(const char *list)
{
    list += strcspn(list, "|");
    return *list ? list + 1 : NULL;
}

/* Whether the letters split into the listed words, with at least one noun. */
static bool is_made_of(const char *letters, const char *nouns, const char *qualifiers)
{
    enum {
        REACHED = 1,
        WITH_NOUN = 2
    };
    unsigned char splits[LONGEST] = {REACHED};
    size_t at = 0;
    for (; nouns && letters[at]; at++)
        for (int noun = 0; splits[at] && noun < 2; noun++)
            for (const char *word = noun ? nouns : qualifiers; word; word = next_word(word)) {
                const size_t length = strcspn(word, "|");
                if (*word == letters[at] && !strncmp(letters + at, word, length))
                    splits[at + length] |= splits[at] | (noun ? WITH_NOUN : 0);
            }
    return splits[at] & WITH_NOUN;
}

static bool is_listed(const char *letters, const char *list)
{
    return list && itl_name_among(letters, list);
}

static itl_meaning match(const itl_spellings *q, const char *letters)
{
    const bool half = is_made_of(letters, q->halves, q->qualifiers);
    const itl_rank rank = is_listed(letters, q->preferred)               ? ITL_PREFERRED
                          : is_made_of(letters, q->nouns, q->qualifiers) ? ITL_ORDINARY
                          : half || is_listed(letters, q->fallbacks)     ? ITL_FALLBACK
                          : is_listed(letters, q->ambiguous)             ? ITL_AMBIGUOUS
                                                                         : ITL_NO_MATCH;
    return (itl_meaning){rank ? q : NULL, rank, half};
}

/* A unit of `si`. An identifier cannot have a slash, so "mm_s" and "mms" are also speeds. */
static const itl_unit *unit_in_name(const char *text, size_t length, const char *si)
{
    char spelling[32];
    if (!length || length + 3 > sizeof spelling)
        return NULL;
    for (int form = 0; form < (strcmp(si, "m/s") ? 1 : 3); form++) {
        snprintf(spelling, sizeof spelling, "%.*s%s", (int)length, text, form == 2 ? "-1" : "");
        char *gap = strpbrk(spelling, "_.");
        if (form == 1 && gap)
            *gap = '/';
        const itl_unit *unit = itl_unit_find(spelling);
        if (unit && !strcmp(unit->si, si))
            return unit;
    }
    return NULL;
}

/* Takes out the word or words at `start` as a unit, if they are one, and squeezes the rest. They
 * run to the end, or to the bracket that closes them. */
static const itl_unit *cut_unit(const char *name, size_t start, const char *si,
                                char letters[LONGEST])
{
    const size_t length = strcspn(name + start, ")]");
    const itl_unit *unit = unit_in_name(name + start, length, si);
    if (!unit)
        return NULL;
    size_t end = start;
    while (end && strchr(" _,/.-([\r\n", name[end - 1]))
        end--;
    if (end > 3 && strchr(" _", name[end - 3]) && itl_after_letters(name + end - 2, "in"))
        end -= 3;
    char rest[LONGEST];
    snprintf(rest, sizeof rest, "%.*s%s", (int)end, name, name + start + length);
    squeeze(rest, strlen(rest), letters);
    return unit;
}

static bool starts_word(const char *name, size_t at)
{
    return strchr(" _,/.-([\n", name[at - 1]) && name[at] != ' ';
}

static itl_meaning match_with_suffix(const itl_spellings *q, const char *heading)
{
    for (size_t start = 1; q->unit && *q->unit && heading[start]; start++) {
        char letters[LONGEST];
        const itl_unit *unit =
            starts_word(heading, start) ? cut_unit(heading, start, q->unit, letters) : NULL;
        itl_meaning meaning = unit ? match(q, letters) : (itl_meaning){0};
        meaning.suffix = unit;
        if (meaning.rank)
            return meaning;
    }
    return (itl_meaning){0};
}

itl_meaning itl_meaning_of(const char *name, const char *symbol)
{
    itl_meaning best = {0};
    char heading[LONGEST], letters[LONGEST];
    if (!*name ||
        snprintf(heading, sizeof heading, *symbol ? "%s (%s)" : "%s", name, symbol) >= LONGEST)
        return best;
    squeeze(name, strlen(name), letters);
    const itl_unit *unit = *symbol ? itl_unit_find(symbol) : NULL;
    for (const itl_spellings *q = vocabulary; q < vocabulary + ITL_LENGTH(vocabulary); q++) {
        itl_meaning meaning = unit ? (itl_meaning){0} : match_with_suffix(q, heading);
        if (!meaning.rank) {
            meaning = match(q, letters);
            if (meaning.rank && q->unit && *symbol && (!unit || strcmp(unit->si, q->unit) != 0))
                meaning.rank = meaning.rank == ITL_AMBIGUOUS ? ITL_NO_MATCH : ITL_WRONG_UNIT;
        }
        if (meaning.rank == ITL_AMBIGUOUS && (unit || meaning.suffix))
            meaning.rank = ITL_FALLBACK;
        best = meaning.rank > best.rank ? meaning : best;
    }
    return best;
}

const itl_unit *itl_suffix_after(const char *name, const char *wanted, const char *si)
{
    char own[LONGEST];
    squeeze(wanted, strlen(wanted), own);
    return *name && strlen(name) < LONGEST
               ? match_with_suffix(&(itl_spellings){wanted, si, .preferred = own}, name).suffix
               : NULL;
}

bool itl_hints_at(const char *name, const itl_spellings *quantity)
{
    char letters[LONGEST];
    squeeze(name, strlen(name), letters);
    for (const char *word = quantity->hints; word; word = next_word(word))
        for (const char *at = letters; *at; at++)
            if (!strncmp(at, word, strcspn(word, "|")))
                return true;
    /* D may be a depth or a diameter, so it is never read. */
    return strlen(letters) == 1 && is_listed(letters, quantity->qualifiers);
}

bool itl_names_alloy(const char *label, const char *names)
{
    char letters[LONGEST], nouns[LONGEST];
    squeeze(label, strlen(label), letters);
    squeeze(names, strlen(names), nouns);
    return is_made_of(letters, nouns,
                      "aisi|astm|uns|ss|sus|stainless|steel|inconel|inco|in|nickel|alloy|titanium|"
                      "eli|grade5|grade23|gr5|gr23|powder|plate|/");
}
