/* What a user says of frames, where their file is silent or wrong. */
#include "monitoring/frames/frames.h"
#include "runtime/camera/depth.h"
#include "runtime/settings/units.h"

isitl_status isitl_frames_set_unit(isitl_frames *frames, const char *symbol, isitl_error *error)
{
    ITL_REQUIRE(frames && symbol, error);
    const itl_unit *unit = itl_unit_find(symbol);
    if (!unit || strcmp(unit->si, "K") != 0)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "'%s' is not a unit of temperature: K or C",
                        symbol);
    if (frames->has_unit || frames->counts)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%s states its own unit, so give none",
                        itl_frames_name(frames));
    frames->offset = (float)unit->offset;
    frames->unit_given = true;
    return ISITL_OK;
}

/* Returns whether there was a note. `stated` is NaN if the file says nothing. */
static bool note_override(const isitl_frames *frames, const char *name, double stated, double given)
{
    const bool differs = fabs(given - stated) > 1e-6 * fmin(fabs(stated) + 1e-3, 1);
    if (differs)
        itl_note(frames->arena.context, ISITL_NOTE_WARNING,
                 "%s: the given %s is used in place of the file's own", itl_frames_name(frames),
                 name);
    return differs;
}

static void set_all(isitl_frames *frames, isitl_frame_value which, const char *name, double given)
{
    bool noted = false;
    for (int32_t frame = 0; !isnan(given) && frame < frames->count; frame++) {
        double *value = &frames->values[frame][which];
        noted = noted || note_override(frames, name, *value, given);
        *value = given;
    }
}

isitl_status isitl_frames_place(isitl_frames *frames, double column, double row, double heading,
                                isitl_error *error)
{
    ITL_REQUIRE(frames, error);
    ITL_TRY(itl_pose_check(frames->camera, (itl_pose){column, row, heading}, error));
    set_all(frames, ISITL_FRAME_BEAM_COLUMN, "column of the beam", column);
    set_all(frames, ISITL_FRAME_BEAM_ROW, "row of the beam", row);
    set_all(frames, ISITL_FRAME_HEADING, "heading", heading);
    return ISITL_OK;
}

isitl_status isitl_frames_set_setting(isitl_frames *frames, const char *name, double value,
                                      isitl_error *error)
{
    ITL_REQUIRE(frames && name, error);
    int input;
    ITL_TRY(itl_prior_check(name, value, &input, error));
    const isitl_frame_value which = itl_frame_settings[input];
    set_all(frames, which, itl_frame_value_names[which].name, value);
    return ISITL_OK;
}

isitl_status isitl_frames_set_field_model(isitl_frames *frames, const isitl_model *model,
                                          isitl_error *error)
{
    ITL_REQUIRE(frames, error);
    ITL_TRY(itl_prior_check_model(model, error));
    frames->field_model = model;
    return ISITL_OK;
}

void isitl_frames_ignore_settings(isitl_frames *frames, int32_t ignored)
{
    if (frames)
        frames->settings_ignored = ignored;
}

isitl_status isitl_frames_use_table_of(isitl_frames *frames, const isitl_depth_model *model,
                                       isitl_error *error)
{
    ITL_REQUIRE(frames && model, error);
    const bool are_temperatures =
        frames->unit_given || frames->calibrated || (frames->has_unit && !frames->counts);
    if (!model->parts.table || frames->camera->curve || are_temperatures)
        return ISITL_OK;
    itl_note(frames->arena.context, ISITL_NOTE_READING,
             "%s: the values are raw counts, by the table that the model was calibrated with",
             itl_frames_name(frames));
    return isitl_depth_model_copy_table(model, frames->camera, error);
}

isitl_status isitl_frames_set_range(isitl_frames *frames, double detection_limit, double saturation,
                                    isitl_error *error)
{
    ITL_REQUIRE(frames, error);
    double stated[2];
    isitl_camera_range(frames->camera, stated);
    ITL_TRY(isitl_camera_set_range(frames->camera,
                                   isnan(detection_limit) ? stated[0] : detection_limit,
                                   isnan(saturation) ? stated[1] : saturation, error));
    note_override(frames, "detection limit", stated[0] ? stated[0] : NAN, detection_limit);
    note_override(frames, "saturation", stated[1] ? stated[1] : NAN, saturation);
    return ISITL_OK;
}
