/* Results as text: the table of a pool, and the cells of CSV. */
#include "cli.h"

#ifdef __GLIBC__
#include <stdio_ext.h>
#endif

void put_sizes(json_t *object, const char *suffix, const double sizes[3])
{
    for (int i = 0; i < 3; i++) {
        char key[64];
        snprintf(key, sizeof key, "%s%s", size_names[i], suffix);
        put(object, key, number(sizes[i]));
    }
}

/* By isitl_reference. */
static const char *const references[][2] = {
    {"solver", "The intervals are for the solver that it learned from. Real tracks differ by far\n"
               "more, typically 30% in depth, until it is calibrated on some."},
    {"new_laboratory", "The intervals are for a track on a new machine. Calibrating on a dozen of\n"
                       "your own narrows them."},
    {"own_laboratory", "The intervals are for a new track like those that it was calibrated on."}};

void put_reference(json_t *object, const isitl_model *model)
{
    if (isitl_model_recipe(model) == ISITL_RECIPE_NESTED)
        put(object, "intervals_for", json_string(references[isitl_model_reference(model)][0]));
}

static double member(const json_t *object, const char *name, const char *suffix)
{
    char key[64];
    snprintf(key, sizeof key, "%s%s", name, suffix);
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

void print_melt_pool(const json_t *pool)
{
    printf("melt pool (%g K)%s\n", member(pool, "solidus", "_K"),
           member(pool, "length", "_m") > 0 ? "" : ": no melting");
    for (int i = 0; i < ISITL_TRACK_SIZES && !isnan(member(pool, size_names[i], "_m")); i++) {
        const double low = 1e6 * member(pool, size_names[i], "_low_m"),
                     high = 1e6 * member(pool, size_names[i], "_high_m");
        const int decimals = high - low > 20 ? 0 : high - low > 2 ? 1 : 2;
        printf("  %-9.7s%8.1f um", size_names[i], 1e6 * member(pool, size_names[i], "_m"));
        if (high > 0)
            printf("   90%% interval %.*f to %.*f", decimals, low, decimals, high);
        putchar('\n');
    }
    const char *reference = json_string_value(json_object_get(pool, "intervals_for"));
    for (size_t i = 0; reference && i < sizeof references / sizeof *references; i++)
        if (!strcmp(reference, references[i][0]))
            puts(references[i][1]);
    if (member(pool, "length", "_m") > 0 && member(pool, "absorbed_power", "_W") > 0)
        printf("\nabsorbed %.0f W; bead %.0f um high; keyhole fluctuates by %.1f um\n",
               member(pool, "absorbed_power", "_W"),
               round(1e6 * member(pool, "bead_height", "_m")) + 0,
               1e6 * member(pool, "keyhole_fluctuation", "_m"));
    putchar('\n');
}

void print_pool(const json_t *pool)
{
    if (json_object_get(pool, "solidus_K"))
        print_melt_pool(pool);
    printf("level (K)  length (um)  width (um)  depth (um)\n");
    const json_t *levels = json_object_get(pool, "levels");
    for (size_t i = 0; i < json_array_size(levels); i++) {
        const json_t *level = json_array_get(levels, i);
        const double depth = 1e6 * member(level, "depth", "_m");
        printf("%9g %12.1f %11.1f", member(level, "temperature", "_K"),
               1e6 * member(level, "length", "_m"), 1e6 * member(level, "width", "_m"));
        printf(isnan(depth) ? "           -\n" : " %11.1f\n", depth);
    }
}

outcome begin_text(app *a, const char *path, isitl_output_kind kind)
{
    if (path)
        CALL(isitl_output_create(a->context, path, kind, &a->output, &a->error));
    if (a->stream)
        fclose(a->stream);
    free(a->text);
    a->text = NULL;
    a->stream = open_memstream(&a->text, &a->text_size);
    if (!a->stream)
        return FAIL(a, "out of memory");
#ifdef __GLIBC__
    __fsetlocking(a->stream, FSETLOCKING_BYCALLER); /* one thread writes, a cell at a time */
#endif
    return DONE;
}

static outcome pass_on_text(app *a)
{
    if (fflush(a->stream) || ferror(a->stream))
        return FAIL(a, "out of memory");
    if (a->output)
        CALL(isitl_output_write(a->output, a->text, a->text_size, &a->error));
    else
        fwrite(a->text, 1, a->text_size, stdout);
    return fseek(a->stream, 0, SEEK_SET) ? FAIL(a, "out of memory") : DONE;
}

outcome drain_text(app *a)
{
    return ++a->rows_held % 1024 ? DONE : pass_on_text(a);
}

outcome end_text(app *a)
{
    TRY(pass_on_text(a));
    if (a->output)
        CALL(isitl_output_finish(a->output, &a->error));
    isitl_output_destroy(a->output);
    a->output = NULL;
    return DONE;
}

void write_significant(FILE *stream, double value, int digits)
{
    char cell[32];
    const size_t length =
        isfinite(value) ? isitl_number_format(value, digits, cell, sizeof cell) : 0;
    cell[length] = ',';
    fwrite(cell, 1, length + 1, stream);
}
