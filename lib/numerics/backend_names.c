/* Backends by name: those of the library, and loadable modules. */
#include "runtime/backend/backend.h"
#include "runtime/core/text.h"

#include <dlfcn.h>
#include <string.h>

/* A module stays loaded, since handles that it made may outlive any one context. */
static isitl_status load(isitl_context *context, const char *name, const char *file,
                         isitl_error *error)
{
    void *module = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    isitl_module_fn open_module = NULL;
    if (module)
        *(void **)&open_module = dlsym(module, "isitl_module_open");
    if (!open_module)
        return ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED,
                        "the module of the backend %s cannot be loaded%s: %s", name,
                        file == name ? "" : "; it is built only with -Dcuda=enabled", dlerror());
    const isitl_backend *backend = NULL;
    const char *missing = open_module(&backend);
    const char *version = dlsym(module, "isitl_module_version");
    if (!missing && backend && backend->size >= sizeof *backend && itl_gpu_of(backend->device) &&
        (!version || strcmp(version, isitl_version()) != 0))
        missing = "its module is from another version of the library; build both together";
    return missing ? ITL_FAIL(error, ISITL_ERROR_UNSUPPORTED, "the backend %s cannot run: %s", name,
                              missing)
                   : isitl_context_set_backend(context, backend, error);
}

isitl_status isitl_context_choose_backend(isitl_context *context, const char *name,
                                          isitl_error *error)
{
    ITL_REQUIRE(context && name, error);
    if (!strcmp(name, "cuda") || strchr(name, '/'))
        return load(context, name, strchr(name, '/') ? name : "libisitl-cuda.so", error);
    if (!strcmp(name, "simd"))
        return isitl_context_set_backend(context, NULL, error);
    char known[256] = "simd, cuda";
    for (int32_t i = -2; i < 0 || isitl_backend_simd(i); i++) {
        const isitl_backend *backend = i == -2   ? isitl_backend_reference()
                                       : i == -1 ? isitl_backend_openblas()
                                                 : isitl_backend_simd(i);
        if (!strcmp(name, backend->name))
            return isitl_context_set_backend(context, backend, error);
        itl_list_append(known, sizeof known, backend->name);
    }
    return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                    "there is no backend '%s' on this machine; choose from %s", name, known);
}
