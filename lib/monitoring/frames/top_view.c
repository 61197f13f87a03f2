/* A field as a camera would see it from above, with the depths under each pixel. */
#include "field/grid/block.h"
#include "monitoring/frames/frames.h"
#include "surrogate/imaging/imager.h"

static const double ambient = 293;

/* Moves a point onto the block, and returns how far that was. The top is left alone. */
static double move_onto(const itl_block *block, double point[3], double outward[3])
{
    double on_axes[3], moved[3] = {0};
    itl_block_turn(block, -1, point, on_axes);
    for (int axis = 0; axis < 2; axis++) {
        const double *at = block->axes[axis],
                     inside = itl_clamp(on_axes[axis], at[0], at[block->counts[axis] - 1]);
        moved[axis] = on_axes[axis] - inside;
        on_axes[axis] = inside;
    }
    itl_block_turn(block, 1, on_axes, point);
    itl_block_turn(block, 1, moved, outward);
    return hypot(moved[0], moved[1]);
}

static double surface_temperature(const itl_block *block, double x, double y, double *height)
{
    *height = itl_block_height(block, x, y);
    return exp(itl_block_sample(block, (double[]){x, y, *height}));
}

/* Extrapolates beyond the data: the temperature above ambient keeps falling as it does over the
 * last two cells. */
static double continued(const itl_block *block, const double edge[3], const double outward[3],
                        double distance, double temperature)
{
    const double step = 2 * fmax(block->cell[0], block->cell[1]), back = step / distance;
    double height;
    const double inner = surface_temperature(block, edge[0] - back * outward[0],
                                             edge[1] - back * outward[1], &height);
    if (temperature <= ambient)
        return temperature;
    const double ratio = (temperature - ambient) / (fmax(inner, temperature) - ambient);
    return ambient + (temperature - ambient) * pow(ratio, distance / step);
}

/* Whether a column's melt belongs to the pool, and not to another hot region. */
static bool is_of_pool(const itl_block *pool, const double top[3], double log_solidus)
{
    double reach;
    itl_block_cast(pool, top, (double[]){0, 0, -1}, &log_solidus, 1, &reach);
    return reach > 0;
}

/* The camera sees another pool too, so its temperatures stay, and its depths become unknown. */
static isitl_status view_column(const itl_block *block, const itl_block *pool, double solidus,
                                double point[3], float *const pixel[ITL_STACKS], isitl_error *error)
{
    double outward[3], height, reach;
    const double beyond = move_onto(block, point, outward), log_solidus = log(solidus);
    const double temperature = surface_temperature(block, point[0], point[1], &height);
    point[2] = height;
    itl_block_cast(block, point, (double[]){0, 0, -1}, &log_solidus, 1, &reach);
    const bool outside = beyond > fmin(block->cell[0], block->cell[1]);
    const bool other = reach > 0 && block->other_regions && !is_of_pool(pool, point, log_solidus);
    if (reach > 0 && !other &&
        (outside || height - reach <= block->axes[2][0] + 1e-3 * block->cell[2]))
        return ITL_FAIL(error, ISITL_ERROR_CLIPPED,
                        "the melt pool is cut off by %s of the data, %.0f um along and %.0f um "
                        "across from the beam, "
                        "which is inside the frame",
                        outside ? "a side" : "the bottom", 1e6 * point[0], 1e6 * point[1]);
    *pixel[ITL_IMAGES] =
        (float)(beyond > 0 ? continued(block, point, outward, beyond, temperature) : temperature);
    *pixel[ISITL_MELT_DEPTH] = (float)(other ? NAN : reach > 0 ? fmax(reach - height, 0) : 0);
    *pixel[ISITL_KEYHOLE_DEPTH] = (float)(outside ? 0 : fmax(0 - height, 0));
    return ISITL_OK;
}

static isitl_status add_view(isitl_frames *frames, const isitl_field *field, double solidus,
                             itl_arena *arena, isitl_error *error)
{
    const isitl_camera *camera = frames->camera;
    const double pixel = camera->pixel_size;
    const size_t size = itl_camera_pixels(camera);
    ITL_TRY(itl_require_beam(field, error));
    if (!solidus)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT,
                        "its solidus is not known, and is never guessed");
    ITL_TRY(itl_levels_check(&solidus, 1, error));
    ITL_TRY(itl_alloy_override(field, solidus, error));
    itl_block block, pool;
    ITL_TRY(itl_block_build_around(field, solidus, pixel * hypot(camera->columns, camera->rows) / 2,
                                   &block, &pool, arena, error));
    if (field->file.is_read)
        itl_note(arena->context, ISITL_NOTE_READING, "the surface is %s", block.surface);
    if (block.other_regions)
        itl_note(arena->context, ISITL_NOTE_WARNING,
                 "molten regions that are separate from the pool at the beam are given no depths");
    float *maps;
    ITL_NEW(maps, ITL_STACKS * size, arena, error);
    for (size_t i = 0; i < size; i++) {
        const size_t row = i / camera->columns, column = i % camera->columns;
        double point[3] = {pixel * ((double)column - (camera->columns - 1) / 2.0),
                           pixel * ((double)row - (camera->rows - 1) / 2.0)};
        ITL_TRY(view_column(&block, &pool, solidus, point,
                            (float *[]){maps + i, maps + size + i, maps + 2 * size + i}, error));
    }
    ITL_TRY(isitl_frames_add(frames, maps + ITL_IMAGES * size, maps, maps + size, error));
    double *values = frames->values[frames->count - 1];
    values[ISITL_FRAME_BEAM_COLUMN] = (camera->columns - 1) / 2.0;
    values[ISITL_FRAME_BEAM_ROW] = (camera->rows - 1) / 2.0;
    values[ISITL_FRAME_HEADING] = 0;
    frames->solidus = frames->solidus ? fmin(frames->solidus, solidus) : solidus;
    return ISITL_OK;
}

isitl_status isitl_frames_add_field(isitl_frames *frames, const isitl_field *field, double solidus,
                                    isitl_error *error)
{
    ITL_REQUIRE(frames && field && frames->planes == 1, error);
    itl_arena arena = itl_arena_on(frames->arena.context);
    ITL_TRY_IN(
        itl_arena_end(&arena, add_view(frames, field, solidus ? solidus : field->alloy.solidus,
                                       &arena, error)),
        error, "%s", field->name);
    return ISITL_OK;
}
