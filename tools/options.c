/* The command line: parsing, help, and the value of one option. */
#include "cli.h"

#include <errno.h>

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
