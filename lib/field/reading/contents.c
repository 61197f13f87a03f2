/* What a file of points or cells was found to hold. */
#include "field/reading/source.h"

void isitl_contents_destroy(isitl_contents *contents)
{
    if (contents)
        itl_arena_free(&contents->arena);
}

const char *isitl_contents_format(const isitl_contents *contents)
{
    return contents ? contents->format : NULL;
}

void isitl_contents_counts(const isitl_contents *contents, int64_t counts[2])
{
    if (counts) {
        counts[0] = contents ? contents->point_count : 0;
        counts[1] = contents ? contents->cell_count : 0;
    }
}

int32_t isitl_contents_array_count(const isitl_contents *contents)
{
    return contents ? contents->array_count : 0;
}

static const itl_listed *array_of(const isitl_contents *contents, int32_t array)
{
    static const itl_listed none = {.range = {INFINITY, -INFINITY}};
    return array >= 0 && array < isitl_contents_array_count(contents) ? &contents->arrays[array]
                                                                      : &none;
}

const char *isitl_contents_array_name(const isitl_contents *contents, int32_t array)
{
    return array_of(contents, array)->label;
}

isitl_centring isitl_contents_array_centring(const isitl_contents *contents, int32_t array)
{
    return array_of(contents, array)->on_cells ? ISITL_CELLS : ISITL_NODES;
}

int32_t isitl_contents_array_range(const isitl_contents *contents, int32_t array, double range[2])
{
    const itl_listed *found = array_of(contents, array);
    for (int i = 0; range && i < 2; i++)
        range[i] = found->range[0] <= found->range[1] ? found->range[i] : NAN;
    return found->components;
}
