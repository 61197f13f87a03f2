/* A command's full list of options. Those for process settings come from the library's registry. */
#include "cli.h"

#include <assert.h>

static const option common[] = {
    {"json", NULL, "print the result as JSON, in SI units"},
    {"threads", "N", "default: every core"},
    {"backend", "NAME", "simd (default), a variant such as simd-avx2, openblas, reference or cuda"},
    {0},
};

void option_name(const char *setting, char name[32])
{
    snprintf(name, 32, "%s", setting);
    for (char *at = name; *at; at++)
        *at = *at == '_' ? '-' : *at;
}

static const option *find_in(const option *list, const char *name, size_t length)
{
    for (const option *o = list; o->name; o++)
        if (strlen(o->name) == length && !strncmp(o->name, name, length))
            return o;
    return NULL;
}

const option *find_option(const option_set *options, const char *name, size_t length)
{
    return find_in(options->items, name, length);
}

static void add(option_set *options, option item)
{
    assert(options->count + 1 < MAX_OPTIONS); /* a zeroed one ends the list */
    options->items[options->count++] = item;
}

/* A setting that no solver takes gives the first value past the parameters, which has no name. */
static isitl_parameter parameter_of(const char *setting)
{
    int parameter = 0;
    while (isitl_parameter_name(parameter) && strcmp(isitl_parameter_name(parameter), setting) != 0)
        parameter++;
    return parameter;
}

static void describe_swept(isitl_parameter parameter, char *help, size_t size)
{
    const int32_t flags = isitl_parameter_flags(parameter);
    const double usual = isitl_parameter_default(parameter);
    const char *unit = usual != 0 ? isitl_parameter_unit(parameter) : "";
    const size_t used =
        (size_t)snprintf(help, size, "%s%s",
                         flags & ISITL_PARAMETER_FLAG_FLUID_ONLY        ? "fluid: "
                         : flags & ISITL_PARAMETER_FLAG_CONDUCTION_ONLY ? "conduction: "
                                                                        : "",
                         isitl_parameter_description(parameter));
    if (isfinite(usual) && used < size)
        snprintf(help + used, size - used, "; default %g%s%s", usual, *unit ? " " : "", unit);
}

static void add_settings(const command *c, bool swept, option_set *options)
{
    for (int32_t i = 0; isitl_setting_name(i); i++) {
        const isitl_parameter parameter = parameter_of(isitl_setting_name(i));
        const char *help = isitl_parameter_description(parameter);
        auto texts = &options->texts[options->count];
        option_name(isitl_setting_name(i), texts->name);
        if (find_in(c->options, texts->name, strlen(texts->name)) ||
            (swept && !(isitl_parameter_flags(parameter) & ISITL_PARAMETER_FLAG_SWEPT)))
            continue;
        if (swept)
            describe_swept(parameter, texts->help, sizeof texts->help);
        add(options, (option){texts->name, swept ? "VALUES" : "VALUE",
                              swept  ? texts->help
                              : help ? help
                                     : ""});
    }
}

void list_options(const command *c, option_set *options)
{
    *options = (option_set){};
    for (int list = 0; list < 2; list++)
        for (const option *o = list ? common : c->options; o->name; o++)
            if (*o->name == '*')
                add_settings(c, o->value != NULL, options);
            else
                add(options, *o);
}
