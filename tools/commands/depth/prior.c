/* The options that say what depth to expect. */
#include "commands/depth/depth.h"

outcome set_up_prior(app *a, bool for_tracks)
{
    static const char *const names[] = {"power", "speed", "spot", "powder", "preheat"};
    const char *field_model = option_text(a, "field-model");
    const bool ignored = option_text(a, "ignore-settings");
    const bool expects =
        field_model || *isitl_depth_model_material(for_tracks ? a->depth_parent : a->depth_model);
    TRY(forbid_unless(a, !ignored, "field-model", "settings that are not ignored"));
    for (size_t i = for_tracks ? 2 : 0; i < sizeof names / sizeof *names; i++) {
        double value = NAN;
        TRY(forbid_unless(a, expects && !ignored, names[i],
                          "a material's depth model or --field-model, without --ignore-settings"));
        TRY(option_quantity(a, names[i], isitl_setting_unit(names[i]), &value));
        if (a->frames ? isitl_frames_set_setting(a->frames, names[i], value, &a->error)
                      : isitl_depth_set_setting(a->depth, names[i], value, &a->error))
            return MISUSED;
    }
    isitl_frames_ignore_settings(a->frames, ignored);
    if (!field_model)
        return DONE;
    CALL(isitl_model_load(a->context, field_model, &a->model, &a->error));
    CALL(a->frames ? isitl_frames_set_field_model(a->frames, a->model, &a->error)
                   : isitl_depth_set_field_model(a->depth, a->model, &a->error));
    return DONE;
}
