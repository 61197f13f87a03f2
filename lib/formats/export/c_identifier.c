#include "formats/export/c_identifier.h"

#include "formats/files/files.h"

#include <dlfcn.h>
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

isitl_status itl_check_c_identifier(const char *name, isitl_error *error)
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
