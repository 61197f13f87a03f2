/* What a user says of frames, where their file is silent or wrong. */
#include "monitoring/frames/frames.h"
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
    return ISITL_OK;
}

/* Returns whether there was a note. `stated` is NaN if the file says nothing. */
static bool note_override(const isitl_frames *frames, const char *name, double stated, double given)
{
    const bool differs = fabs(given - stated) > 1e-6;
    if (differs)
        itl_note(frames->arena.context, ISITL_NOTE_WARNING,
                 "%s: the given %s is used in place of the file's own", itl_frames_name(frames),
                 name);
    return differs;
}

isitl_status isitl_frames_place(isitl_frames *frames, double column, double row, double heading,
                                isitl_error *error)
{
    static const char *const names[] = {"column of the beam", "row of the beam", "heading"};
    const double pose[] = {column, row, heading};
    ITL_REQUIRE(frames, error);
    ITL_TRY(itl_pose_check(frames->camera, (itl_pose){column, row, heading}, error));
    for (int i = 0; i < 3; i++) {
        bool noted = false;
        for (int32_t frame = 0; !isnan(pose[i]) && frame < frames->count; frame++) {
            double *value = &frames->values[frame][ISITL_FRAME_BEAM_COLUMN + i];
            noted = noted || note_override(frames, names[i], *value, pose[i]);
            *value = pose[i];
        }
    }
    return ISITL_OK;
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
