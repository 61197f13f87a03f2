/* isitl export: a model's blob, for firmware. */
#include "settings.h"

static outcome export(app *a)
{
    const char *path = option_text(a, "output"), *name = option_text(a, "name");
    TRY(require_output(a, "FILE.bin or -o FILE.c", ISITL_OUTPUT_EXPORT));
    isitl_file_kind kind;
    CALL(isitl_file_identify(a->operands[0], &kind, &a->error));
    const bool depth = kind == ISITL_FILE_DEPTH_MODEL;
    if (depth)
        CALL(isitl_depth_model_load(a->context, a->operands[0], &a->depth_model, &a->error));
    else
        TRY(load_model(a, false, &a->model));
    TRY(outcome_of(depth ? isitl_depth_model_export(a->depth_model, path, name, &a->error)
                         : isitl_model_export(a->model, path, name, &a->error)));
    size_t size;
    if (depth)
        isitl_depth_model_blob(a->depth_model, &size);
    else
        isitl_model_blob(a->model, &size);
    const size_t memory =
        depth ? isitl_depth_memory(a->depth_model, NULL) : isitl_pool_memory(a->model);
    a->result =
        json_pack("{sI sI}", "blob_bytes", (json_int_t)size, "memory_bytes", (json_int_t)memory);
    if (!a->json)
        printf("%-12s%zu bytes, which may stay in flash\n%-12s%zu bytes for each %s\n", "blob",
               size, "memory", memory,
               depth ? "predictor, if its camera sees just the model's window" : "pool");
    return DONE;
}

const command export_command = {
    "export",
    "Write a model as a blob or a C array, for firmware",
    "MODEL -o FILE.bin|FILE.c",
    1,
    (const option[]){{"output", "FILE", ".bin for the blob, or .c for an array of it"},
                     {"name", "IDENTIFIER", "of the array; default model or depth_model"},
                     {"wavelength", "LENGTH", "for a material; default 1070nm"},
                     MATERIAL_MODEL_OPTIONS,
                     {0}},
    "isitl export model.h5 -o model.c",
    export};
