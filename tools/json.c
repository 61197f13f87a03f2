/* Results as JSON. */
#include "cli.h"

static const size_t layout = JSON_INDENT(2) | JSON_REAL_PRECISION(10);
static bool out_of_memory;

static void *allocate(size_t size)
{
    void *memory = malloc(size);
    out_of_memory |= !memory;
    return memory;
}

void watch_json_memory(void)
{
    json_set_alloc_funcs(allocate, free);
}

outcome check_json_memory(app *a)
{
    return out_of_memory ? FAIL(a, "out of memory") : DONE;
}

json_t *number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *text(const char *value)
{
    json_t *string = json_string(value);
    if (string)
        return string;
    char plain[1024];
    snprintf(plain, sizeof plain, "%s", value);
    for (char *letter = plain; *letter; letter++)
        *letter = (char)(*letter & 0x80 ? '?' : *letter);
    return json_string(plain);
}

void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

/* A failed write shows in stdout's error flag, which the program checks as it ends. */
static outcome dump(app *a, json_t *value, size_t flags)
{
    if (!out_of_memory)
        json_dumpf(value, stdout, flags);
    json_decref(value);
    return check_json_memory(a);
}

static json_t *take_result(app *a)
{
    json_t *result = a->result;
    a->result = NULL;
    return result;
}

outcome begin_json_object(app *a)
{
    /* Without the closing brace, and the line break before it. */
    char *members = json_dumps(a->result, layout);
    json_decref(take_result(a));
    if (members && !out_of_memory)
        printf("%.*s", (int)strlen(members) - 2, members);
    free(members);
    return check_json_memory(a);
}

outcome print_json_value(app *a, json_t *value)
{
    return dump(a, value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(10));
}

void end_json_object(void)
{
    puts("\n}");
}

outcome begin_json_list(app *a, const char *key)
{
    a->json_items = 0;
    if ((a->json_list_is_member = key)) {
        TRY(begin_json_object(a));
        printf(",\n  \"%s\": ", key);
    }
    putchar('[');
    return DONE;
}

outcome print_json_item(app *a, json_t *item)
{
    printf("%s\n  %s", a->json_items++ ? "," : "", a->json_list_is_member ? "  " : "");
    return print_json_value(a, item);
}

void end_json_list(app *a)
{
    fputs(a->json_list_is_member ? "\n  ]" : "\n]\n", stdout);
    if (a->json_list_is_member)
        end_json_object();
}

outcome print_json(app *a)
{
    if (!a->result && !out_of_memory)
        return DONE;
    TRY(dump(a, take_result(a), layout));
    putchar('\n');
    return DONE;
}
