#include "monitoring/training/training_set.h"

#include "runtime/camera/depth.h"
#include "runtime/core/numeric.h"

enum {
    BIN_KELVINS = 10,
    BINS = (int)ITL_HOTTEST_METAL / BIN_KELVINS
};

static const double deepest_pool = 0.02;

isitl_status itl_require_map(const isitl_frames *frames, isitl_map map, isitl_error *error)
{
    if (frames->present[map])
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_DATA,
                    "%s: there is no true %s; with only measured tracks, calibrate a model instead",
                    itl_frames_name(frames),
                    map == ISITL_MELT_DEPTH ? "melt_depth" : "keyhole_depth");
}

/* How many pixels, with and without melt under them, have each temperature, and how many frames
 * with a pool have it as their peak. */
typedef struct {
    const isitl_frames *frames;
    float *temperatures, hottest;
    double pixels[2][BINS], peaks[BINS];
} census;

static isitl_status count_block(void *user, const itl_frame_block *block, isitl_error *error)
{
    census *c = user;
    for (int32_t frame = block->first; frame < block->first + block->count; frame++) {
        const float *melt = itl_block_frame(c->frames, block, ISITL_MELT_DEPTH, frame);
        ITL_TRY(isitl_camera_convert(c->frames->camera, ISITL_FLOAT32,
                                     itl_block_frame(c->frames, block, ITL_IMAGES, frame), 0,
                                     c->temperatures, error));
        int32_t peak = -1;
        for (size_t i = 0; i < itl_camera_pixels(c->frames->camera); i++) {
            if (isnan(c->temperatures[i] + melt[i]))
                continue;
            const int32_t bin = (int32_t)itl_clamp(c->temperatures[i] / BIN_KELVINS, 0, BINS - 1);
            c->pixels[melt[i] > 0][bin]++;
            c->hottest = ITL_MAX(c->hottest, c->temperatures[i]);
            peak = melt[i] > 0 ? ITL_MAX(peak, bin) : peak;
        }
        if (peak >= 0)
            c->peaks[peak]++;
    }
    return ISITL_OK;
}

/* The bin that leaves the fewest pixels on the wrong side. */
static int32_t best_division(const census *c)
{
    int32_t best = 0;
    double wrong = 0, least = 0;
    for (int32_t bin = 0; bin < BINS; bin++)
        if ((wrong += c->pixels[1][bin] - c->pixels[0][bin]) < least) {
            least = wrong;
            best = bin + 1;
        }
    return best;
}

/* Above the melting point nearly every pixel has melt under it, and nearly every pool reaches it.
 * But a bead or molten powder may have none below the plate's surface, so the search has an end. */
static isitl_status find_melting(const isitl_frames *frames, itl_optics *optics, itl_arena *arena,
                                 isitl_error *error)
{
    census *c;
    ITL_NEW(c, 1, arena, error);
    ITL_NEW(c->temperatures, itl_camera_pixels(frames->camera), arena, error);
    c->frames = frames;
    ITL_TRY(itl_frames_each(
        frames, &(itl_frames_walk){"reading", true, .finish = count_block, .user = c}, error));
    double solid = 0, molten = 0, pools = 0, lost = 0;
    for (int32_t bin = 0; bin < BINS; bin++) {
        solid += c->pixels[0][bin];
        molten += c->pixels[1][bin];
        pools += c->peaks[bin];
    }
    if (!pools)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%s: no frame has a melt pool",
                        itl_frames_name(frames));
    const double last =
        frames->solidus > 0 ? frames->solidus / BIN_KELVINS : 1.25 * best_division(c);
    int32_t bin = 0;
    for (; bin < last && solid > 0.001 * molten && (lost += c->peaks[bin + 1]) <= 0.01 * pools;
         bin++) {
        solid -= c->pixels[0][bin];
        molten -= c->pixels[1][bin];
    }
    optics->melting = bin * BIN_KELVINS;
    /* A solver with no evaporation goes far beyond any real surface. */
    optics->hottest = (float)itl_clamp(2 * c->hottest, ITL_HOTTEST_METAL, 1e6);
    if (optics->melting < 2 * ITL_COLDEST_METAL || optics->melting > ITL_HOTTEST_METAL / 2)
        return ITL_FAIL(
            error, ISITL_ERROR_DATA,
            "%s: by their maps the metal melts at about %g K, which cannot be right: the images "
            "must be temperatures, on the maps' pixels, and the melt depth must be 0 outside the "
            "pool",
            itl_frames_name(frames), optics->melting);
    return ISITL_OK;
}

isitl_status itl_optics_choose(const isitl_frames *frames, itl_optics *optics, isitl_error *error)
{
    const isitl_camera *camera = frames->camera;
    const double extent = ITL_MAX(camera->columns, camera->rows) * camera->pixel_size;
    const double pixels = extent / (optics->pixel_size ? optics->pixel_size : camera->pixel_size);
    if (!optics->side)
        optics->side = (int32_t)itl_clamp(16 * ceil(pixels / 16 - 1e-6), 32, ITL_MAX_WINDOW);
    if (!optics->pixel_size)
        optics->pixel_size =
            pixels > optics->side + 0.5 ? extent / optics->side : camera->pixel_size;
    itl_arena arena = itl_arena_on(frames->arena.context);
    return optics->melting ? ISITL_OK
                           : itl_arena_end(&arena, find_melting(frames, optics, &arena, error));
}

typedef struct {
    itl_depth_set *set;
    const isitl_frames *frames;
    itl_view view;
    isitl_depth *parent; /* or NULL */
} loading;

static isitl_status take_map(const loading *l, const float *pixels, float *map, float *deepest,
                             isitl_error *error)
{
    const isitl_camera *camera = l->frames->camera;
    const int32_t side = l->set->optics.side;
    const itl_affine to_camera = itl_view_affine(&l->view);
    l->view.kernels->warp(&(itl_image){pixels, camera->columns, camera->rows, camera->columns},
                          &to_camera, side, side, map);
    for (int32_t row = 0; row < side; row++) {
        const itl_run seen = l->view.seen[row];
        for (int32_t column = 0; column < side; column++, map++) {
            if (*map > deepest_pool || *map < -deepest_pool)
                return ITL_FAIL(
                    error, ISITL_ERROR_DATA,
                    "a depth of %g m cannot be right: give the maps a units attribute, such as um",
                    *map);
            /* Beyond the frame, only a pool that has closed is known. A bead has no depth. */
            *map = *map <= 0 ? 0 : column < seen.first || column >= seen.end ? NAN : *map;
            *deepest = fmaxf(*deepest, *map);
        }
    }
    return ISITL_OK;
}

static isitl_status take_frame(loading *l, const itl_frame_block *block, int32_t frame,
                               isitl_error *error)
{
    const itl_depth_set *set = l->set;
    const size_t size = itl_window_size(&set->optics);
    float *window = set->windows + frame * size, *maps = set->maps + frame * size * ITL_MAPS,
          keyhole = 0;
    itl_raw_frame raw;
    ITL_TRY(itl_raw_frame_init(&raw, l->frames->camera, ISITL_FLOAT32,
                               itl_block_frame(l->frames, block, ITL_IMAGES, frame), 0, error));
    ITL_TRY(itl_view_take(&l->view, &raw, itl_frame_pose(l->frames, frame), window, error));
    ITL_TRY(take_map(l, itl_block_frame(l->frames, block, ISITL_MELT_DEPTH, frame), maps,
                     &set->deepest[frame], error));
    if (!l->parent)
        return take_map(l, itl_block_frame(l->frames, block, ISITL_KEYHOLE_DEPTH, frame),
                        maps + size, &keyhole, error);
    l->parent->pose = l->view.pose;
    ITL_TRY(isitl_depth_predict(l->parent, ISITL_FLOAT32, raw.data, 0, error));
    memcpy(maps + size, l->parent->maps[ISITL_KEYHOLE_DEPTH], size * sizeof(float));
    return ISITL_OK;
}

static isitl_status take_block(void *user, const itl_frame_block *block, isitl_error *error)
{
    loading *l = user;
    for (int32_t frame = block->first; frame < block->first + block->count; frame++)
        ITL_TRY_IN(take_frame(l, block, frame, error), error, "%s, frame %d",
                   itl_frames_name(l->frames), frame);
    return ISITL_OK;
}

static isitl_status find_steady_depths(const itl_depth_set *set, const isitl_frames *frames,
                                       itl_arena *arena, isitl_error *error)
{
    bool *settled;
    double (*sums)[2];
    ITL_NEW(settled, set->count, arena, error);
    ITL_NEW(sums, set->run_count, arena, error);
    for (int32_t i = 0; i < set->count; i++)
        settled[i] = set->deepest[i] > 0;
    ITL_TRY(itl_frames_drop_start_up(frames, set->runs, settled, arena, error));
    for (int32_t i = 0; i < set->count; i++) {
        sums[set->runs[i]][0] += settled[i] ? set->deepest[i] : 0;
        sums[set->runs[i]][1] += settled[i];
    }
    for (int32_t i = 0; i < set->count; i++)
        set->steady[i] = (float)(sums[set->runs[i]][0] / fmax(sums[set->runs[i]][1], 1));
    return ISITL_OK;
}

isitl_status itl_depth_set_load(itl_depth_set *set, const isitl_frames *frames,
                                const itl_optics *optics, const isitl_depth_model *parent,
                                itl_arena *arena, isitl_error *error)
{
    const size_t count = frames->count;
    *set = (itl_depth_set){*optics, frames->count};
    loading l = {set, frames};
    ITL_TRY(itl_view_init(&l.view, frames->camera, optics, arena, error));
    l.view.reduction = parent && parent->parts.alloy ? parent->parts.alloy->reduction : nullptr;
    ITL_NEW(set->steady, count, arena, error);
    ITL_NEW(set->windows, count * itl_window_size(optics), arena, error);
    ITL_NEW(set->maps, ITL_MAPS * count * itl_window_size(optics), arena, error);
    ITL_NEW(set->deepest, count, arena, error);
    ITL_NEW(set->runs, count, arena, error);
    ITL_TRY(itl_frames_number_runs(frames, set->runs, &set->run_count, arena, error));
    if (parent && !frames->present[ISITL_KEYHOLE_DEPTH]) {
        ITL_TRY(isitl_depth_create(parent, frames->camera, &l.parent, error));
        l.parent->raw = true;
    }
    const isitl_status status = itl_frames_each(
        frames, &(itl_frames_walk){"resampling", true, .finish = take_block, .user = &l}, error);
    isitl_depth_destroy(l.parent);
    return status == ISITL_OK ? find_steady_depths(set, frames, arena, error) : status;
}
