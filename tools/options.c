/* The command line: parsing, help, and options that several commands take. */
#include "cli.h"

#include <errno.h>
#include <limits.h>

/* Takes one option, and the word after it if that is its value. */
static outcome take_option(app *a, char **word, int left, int *used)
{
    const char *name = !strcmp(*word, "-o") ? "output" : *word + strspn(*word, "-");
    const size_t length = strcspn(name, "=");
    const option *o = find_option(&a->options, name, length);
    if (!o)
        return MISUSE(a, "there is no option %.*s", (int)strcspn(*word, "="), *word);
    const char *value = name[length] ? name + length + 1 : NULL;
    *used = 1;
    if (o->value && !value && left > 1 && strncmp(word[1], "--", 2) != 0)
        value = word[(*used)++];
    if (o->value ? !value || !*value : value != NULL)
        return MISUSE(a, "--%s takes %s", o->name, o->value ? o->value : "no value");
    if (option_text(a, o->name) && strcmp(o->name, "set") != 0)
        return MISUSE(a, "--%s is given twice", o->name);
    if (a->given_count == MAX_GIVEN)
        return MISUSE(a, "more than %d options", MAX_GIVEN);
    a->given[a->given_count].name = o->name;
    a->given[a->given_count++].value = value ? value : "";
    return DONE;
}

outcome parse_arguments(app *a, int count, char **arguments)
{
    int operands = 0;
    for (int i = 0, used = 1; i < count; i += used, used = 1) {
        if (arguments[i][0] == '-')
            TRY(take_option(a, arguments + i, count - i, &used));
        else if (operands < a->command->operand_count)
            a->operands[operands++] = arguments[i];
        else
            return MISUSE(a,
                          "'%s' is unexpected; a quantity and its unit go together, as in 800mm/s",
                          arguments[i]);
    }
    return operands < a->command->operand_count && !a->command->operands_are_optional
               ? MISUSE(a, "it takes %s", a->command->operands)
               : DONE;
}

void print_help(const app *a)
{
    const command *c = a->command;
    printf("Usage: isitl %s %s [OPTIONS]\n\n%s.\n\n", c->name, c->operands, c->summary);
    for (const option *o = a->options.items; o->name; o++) {
        char left[64];
        snprintf(left, sizeof left, "%s--%s %s", strcmp(o->name, "output") ? "" : "-o, ", o->name,
                 o->value ? o->value : "");
        printf("  %-30s%s\n", left, o->help);
    }
    printf("\nA quantity may carry its unit (800mm/s, 70um, 1385C); a bare number is "
           "SI.\n\nExample:\n  %s\n",
           c->example);
}

const char *option_text(const app *a, const char *name)
{
    for (int i = 0; i < a->given_count; i++)
        if (!strcmp(a->given[i].name, name))
            return a->given[i].value;
    return NULL;
}

outcome parse_quantity(app *a, const char *name, const char *text, const char *unit, double *value)
{
    return isitl_quantity_parse(text, unit, value, &a->error)
               ? MISUSE(a, "%s: %s", name, a->error.message)
               : DONE;
}

outcome option_quantity(app *a, const char *name, const char *unit, double *value)
{
    const char *given = option_text(a, name);
    return given ? parse_quantity(a, name, given, unit, value) : DONE;
}

outcome option_integer(app *a, const char *name, long long low, long long high, long long *value)
{
    const char *given = option_text(a, name);
    if (!given)
        return DONE;
    char *end;
    errno = 0;
    *value = strtoll(given, &end, 10);
    if (errno || *end || *value < low || *value > high)
        return MISUSE(a, "--%s takes a whole number from %lld to %lld, not '%s'", name, low, high,
                      given);
    return DONE;
}

void *own(app *a, size_t count, size_t size)
{
    void *memory = a->owned_count < MAX_OWNED ? calloc(count ? count : 1, size) : NULL;
    if (memory)
        a->owned[a->owned_count++] = memory;
    else
        set_message(a, "out of memory");
    return memory;
}

outcome forbid_unless(app *a, bool used, const char *name, const char *purpose)
{
    return used || !option_text(a, name)
               ? DONE
               : MISUSE(a, "--%s would have no effect: it is for %s", name, purpose);
}

outcome option_training(app *a, const char *source, training_options *options)
{
    long long seed = 1;
    double effort = 1;
    TRY(option_integer(a, "seed", 0, LLONG_MAX, &seed));
    TRY(option_quantity(a, "effort", "", &effort));
    if (!(effort >= 0.001 && effort <= 100))
        return MISUSE(a, "--effort takes a number from 0.001 to 100");
    /* A model travels, so it does not carry the folders of this machine. */
    *options =
        (training_options){(uint64_t)seed, effort,
                           option_text(a, "origin") ? option_text(a, "origin") : base_name(source)};
    return DONE;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

outcome option_thermal(app *a, thermal_options *thermal)
{
    *thermal = (thermal_options){0};
    const char *material = option_text(a, "material");
    if (material && option_text(a, "solidus"))
        return MISUSE(a, "give --material or --solidus, not both");
    TRY(option_quantity(a, "solidus", "K", &thermal->solidus));
    if (material) {
        CALL(isitl_material_load(a->context, material, &a->material, &a->error));
        *thermal =
            (thermal_options){isitl_material_name(a->material), isitl_material_solidus(a->material),
                              isitl_material_liquidus(a->material)};
    }
    int count;
    TRY(option_list(a, "levels", "K", thermal->levels, ISITL_MAX_LEVELS, &count));
    thermal->level_count = count;
    qsort(thermal->levels, count, sizeof(double), by_value);
    return DONE;
}

outcome require_solidus(app *a, double solidus, const thermal_options *thermal)
{
    if (solidus != 0 || thermal->level_count)
        return DONE;
    return MISUSE(a, "the data does not give its solidus, which is never guessed: add --material, "
                     "--solidus or --levels");
}
