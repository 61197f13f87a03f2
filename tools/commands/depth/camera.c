/* The options that describe a camera. */
#include "commands/depth/depth.h"

static outcome two_colours(app *a, const isitl_depth_model *model, isitl_camera *camera,
                           int32_t planes)
{
    double bands[3] = {0, 0, 1}, counts[3];
    int band_count, count;
    TRY(option_quantities(a, "wavelengths", (const char *[]){"m", "m", ""}, 2, 3, bands,
                          &band_count));
    TRY(option_quantities(a, "counts", (const char *[]){"", "", ""}, 3, 3, counts, &count));
    if (planes == 1)
        return band_count || count
                   ? MISUSE(a, "--wavelengths and --counts are for frames with two colours")
                   : DONE;
    if (planes % 2)
        return FAIL(a, "each frame has %d planes, but two colours have two for each exposure",
                    planes);
    if (!count && !band_count && !option_text(a, "table") && isitl_depth_model_has_table(model))
        return DONE;
    if (!count || !band_count == !option_text(a, "table"))
        return MISUSE(a,
                      "frames with two colours need --counts, and either --wavelengths or --table");
    if (isitl_camera_set_two_colour(camera, planes / 2, counts[0], counts[1], counts[2],
                                    &a->error) ||
        (band_count &&
         isitl_camera_set_wavelengths(camera, bands[0], bands[1], bands[2], &a->error)))
        return MISUSED;
    return DONE;
}

outcome set_up_camera(app *a, const isitl_depth_model *model, isitl_frames *frames, int32_t planes)
{
    isitl_camera *camera = frames ? isitl_frames_camera(frames) : a->camera;
    double limit = frames ? NAN : 0, saturation = limit;
    TRY(option_quantity(a, "detection-limit", "K", &limit));
    TRY(option_quantity(a, "saturation", "K", &saturation));
    if (frames ? isitl_frames_set_range(frames, limit, saturation, &a->error)
               : isitl_camera_set_range(camera, limit, saturation, &a->error))
        return MISUSED;
    if (option_text(a, "table"))
        CALL(isitl_camera_load_table(camera, option_text(a, "table"), &a->error));
    return two_colours(a, model, camera, planes);
}

outcome option_pose(app *a, double pose[3])
{
    int count;
    pose[0] = pose[1] = pose[2] = NAN;
    TRY(option_quantities(a, "beam", (const char *[]){"", ""}, 2, 2, pose, &count));
    const char *heading = option_text(a, "heading");
    if (!heading)
        return DONE;
    /* As in a table of runs, a bare heading is in degrees. */
    if (isitl_quantity_parse(heading, "", &pose[2], NULL))
        return parse_quantity(a, "heading", heading, "rad", &pose[2]);
    pose[2] *= M_PI / 180;
    return DONE;
}

outcome open_frames(app *a, const char *path, const isitl_depth_model *model, isitl_frames **frames)
{
    double pixel = 0, pose[3];
    TRY(option_quantity(a, "pixel", "m", &pixel));
    TRY(option_pose(a, pose));
    CALL(isitl_frames_load(a->context, path, pixel, frames, &a->error));
    if (option_text(a, "temperature-unit"))
        CALL(isitl_frames_set_unit(*frames, option_text(a, "temperature-unit"), &a->error));
    if (option_text(a, "frame-table") && frames == &a->frames)
        CALL(isitl_frames_load_values(*frames, option_text(a, "frame-table"), &a->error));
    CALL(isitl_frames_place(*frames, pose[0], pose[1], pose[2], &a->error));
    TRY(set_up_camera(a, model, *frames, isitl_frames_plane_count(*frames)));
    if (model)
        CALL(isitl_frames_use_table_of(*frames, model, &a->error));
    if (isitl_frames_are_counts(*frames) && !isitl_depth_model_has_table(model) &&
        !option_text(a, "table") && !option_text(a, "wavelengths"))
        return FAIL(a, "%s holds raw counts: add --table with their temperatures", path);
    return DONE;
}
