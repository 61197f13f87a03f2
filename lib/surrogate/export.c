/* A model of either kind for firmware: its blob, or a C array of it. */
#include "formats/files/output.h"
#include "runtime/camera/model.h"
#include "runtime/model/model.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* The keywords of C up to C23 and of C++, whose programs declare the array too; what <stddef.h>
 * defines; and what compilers define unasked. There is a space around each. */
static const char taken_words[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl "
    "concept const const_cast consteval constexpr constinit continue co_await co_return co_yield "
    "decltype default delete do double dynamic_cast else enum explicit export extern false float "
    "for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr "
    "operator or or_eq private protected public register reinterpret_cast requires restrict "
    "return short signed sizeof static static_assert static_cast struct switch template this "
    "thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned "
    "using virtual void volatile while xor xor_eq "
    "NULL offsetof unreachable main errno assert linux unix i386 ";

/* An array with the name of a C library function would take its place in the whole program. */
static bool is_in_c_library(const char *name)
{
    Dl_info math;
    void *function = dlsym(RTLD_DEFAULT, "cbrt");
    void *library = function && dladdr(function, &math)
                        ? dlopen(math.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                        : NULL;
    const bool found = library && dlsym(library, name); /* which also searches libc */
    if (library)
        dlclose(library);
    return found;
}

static isitl_status check_name(const char *name, isitl_error *error)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    const size_t length = strlen(name);
    if (!length || length > 58 || name[strspn(name, letters)] || (*name >= '0' && *name <= '9'))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "the name '%s' is not a C identifier of up to 58 characters", name);
    char word[64];
    snprintf(word, sizeof word, " %s ", name);
    if (strstr(taken_words, word) || *name == '_' || itl_path_ends_with(name, "_t") ||
        !strncasecmp(name, "isitl_", 6) || !strncmp(name, "itl_", 4) || is_in_c_library(name))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "the name '%s' is reserved by C, C++, their library or this one: choose "
                        "another, such as my_%s_model",
                        name, name);
    return ISITL_OK;
}

static void put_array(isitl_output *output, const char *kind, const char *name,
                      const unsigned char *blob, size_t size)
{
    itl_put_format(output,
                   "/* A model of libisitl %s, for isitl_%s_open_blob. */\n#include <stddef.h>\n\n"
                   "const size_t %s_size = %zu;\n_Alignas(64) const unsigned char %s[%zu] = {",
                   isitl_version(), kind, name, size, name, size);
    for (size_t i = 0; i < size; i++)
        itl_put_format(output, i % 24 ? "%d," : "\n%d,", blob[i]);
    itl_put_text(output, "\n};\n");
}

/* `kind` is the model's type without its prefix, and the array's default name. */
static isitl_status export(const isitl_context *context, const char *kind, const void *blob,
                           size_t size, const char *path, const char *name, isitl_error *error)
{
    const bool as_array = itl_path_ends_with(path, ".c");
    if (!as_array && !itl_path_ends_with(path, ".bin"))
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "a model is exported as .bin or .c, not as %s",
                        path);
    if (name && !as_array)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "a name is for a C array, and %s is a blob, which has none", path);
    ITL_TRY(name ? check_name(name, error) : ISITL_OK);
    isitl_output *output;
    ITL_TRY(isitl_output_create(context, path, ISITL_OUTPUT_EXPORT, &output, error));
    if (as_array)
        put_array(output, kind, name ? name : kind, blob, size);
    else
        itl_put(output, blob, size);
    return itl_output_close(output, ISITL_OK, error);
}

isitl_status isitl_model_export(const isitl_model *model, const char *path, const char *name,
                                isitl_error *error)
{
    ITL_REQUIRE(model && path, error);
    return export(model->arena.context, "model", model->blob, model->size, path, name, error);
}

isitl_status isitl_depth_model_export(const isitl_depth_model *model, const char *path,
                                      const char *name, isitl_error *error)
{
    ITL_REQUIRE(model && path, error);
    return export(model->arena.context, "depth_model", model->blob, model->size, path, name, error);
}
