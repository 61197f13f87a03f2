#include "monitoring/scoring.h"

#include "monitoring/training/training_set.h"
#include "runtime/core/numeric.h"

typedef struct {
    const isitl_frames *frames;
    itl_depth_errors *frame_errors;
} comparison;

static void compare_map(const itl_predicted *p, isitl_map map, const float *truth,
                        itl_depth_errors *entry)
{
    const isitl_depth *depth = p->depth;
    const isitl_camera *camera = depth->camera;
    const int32_t side = depth->view.optics.side;
    const itl_affine to_camera = itl_view_affine(&depth->view),
                     to_window = itl_affine_inverse(&to_camera);
    isitl_depth_project(depth, map, p->scratch, NULL);
    for (int32_t row = 0; row < camera->rows; row++) {
        const itl_run run =
            itl_affine_run(&to_window, row, camera->columns, (int32_t[]){side, side});
        for (size_t start = (size_t)row * camera->columns, i = start + run.first;
             i < start + run.end; i++)
            for (int kind = 0; kind < (truth[i] > 0) + !isnan(truth[i]); kind++) {
                entry->errors[kind] += fabsf(p->scratch[i] - ITL_MAX(truth[i], 0));
                entry->pixels[kind]++;
            }
    }
    depth->view.kernels->warp(&(itl_image){truth, camera->columns, camera->rows, camera->columns},
                              &to_camera, side, side, p->scratch);
    itl_depth_measure(depth, p->scratch, entry->truth);
    memcpy(entry->predicted, depth->sizes[map], sizeof entry->predicted);
    for (int end = 0; end < 2; end++)
        entry->interval[end] = map == ISITL_MELT_DEPTH ? depth->interval[end] : NAN;
}

static void compare_frame(void *user, const itl_predicted *p)
{
    const comparison *m = user;
    itl_depth_errors *frame_errors =
        memset(m->frame_errors + (size_t)p->frame * ITL_MAPS, 0, ITL_MAPS * sizeof *frame_errors);
    for (int map = 0; map < ITL_MAPS && !(p->depth->flags & ISITL_REFUSED); map++)
        compare_map(p, map, itl_block_frame(m->frames, p->block, map, p->frame),
                    &frame_errors[map]);
}

isitl_status itl_depth_compare_frames(itl_depth_batch batch, itl_depth_errors *frame_errors,
                                      isitl_error *error)
{
    ITL_TRY(itl_require_map(batch.frames, ISITL_MELT_DEPTH, error));
    batch.stage = "scoring";
    batch.with_maps = true;
    batch.visit = compare_frame;
    batch.user = &(comparison){batch.frames, frame_errors};
    return itl_depth_batch_run(&batch, error);
}

/* `frame_errors` are one map's, ITL_MAPS apart. */
static int32_t score_map(const itl_depth_errors *frame_errors, size_t count, double *scores)
{
    itl_depth_errors total = {0};
    double deepest = 0, squares[3] = {0}, spreads[3] = {0};
    int32_t frames = 0;
    for (size_t i = 0; i < count * ITL_MAPS; i += ITL_MAPS) {
        const itl_depth_errors *entry = &frame_errors[i];
        if (!entry->pixels[0])
            continue;
        frames++;
        deepest += fabs(entry->predicted[2] - entry->truth[2]);
        for (int kind = 0; kind < 2; kind++) {
            total.errors[kind] += entry->errors[kind];
            total.pixels[kind] += entry->pixels[kind];
        }
        for (int size = 0; size < 3; size++) { /* Welford's running mean and variance */
            const double deviation = entry->truth[size] - total.truth[size];
            total.truth[size] += deviation / frames;
            spreads[size] += deviation * (entry->truth[size] - total.truth[size]);
            squares[size] += itl_square(entry->predicted[size] - entry->truth[size]);
        }
    }
    scores[ISITL_MAP_ERROR] = frames ? total.errors[0] / total.pixels[0] : NAN;
    scores[ISITL_FOOTPRINT_ERROR] = total.pixels[1] ? total.errors[1] / total.pixels[1] : NAN;
    scores[ISITL_DEEPEST_ERROR] = frames ? deepest / frames : NAN;
    for (int size = 0; size < 3; size++)
        scores[ISITL_LENGTH_R2 + size] =
            spreads[size] > 0 ? 1 - squares[size] / spreads[size] : NAN;
    return frames;
}

int32_t itl_depth_scores(const itl_depth_errors *frame_errors, int32_t count, double *scores)
{
    score_map(frame_errors + ISITL_KEYHOLE_DEPTH, count, scores + ISITL_DEPTH_SCORES);
    return score_map(frame_errors, count, scores);
}

/* The scores that only frames with a true depth have. */
static void score_pools(const itl_depth_errors *frame_errors, size_t count, double *scratch,
                        double *scores)
{
    size_t pools = 0;
    double held = 0;
    for (const itl_depth_errors *e = frame_errors; count--; e += ITL_MAPS) {
        const double truth = e->truth[ISITL_DEPTH];
        if (!e->pixels[0] || !(truth > 0))
            continue;
        scratch[pools++] = fabs(e->predicted[ISITL_DEPTH] / truth - 1);
        const double holds = truth >= e->interval[0] && truth <= e->interval[1];
        held += isnan(e->interval[0]) ? NAN : holds;
    }
    scores[ISITL_DEPTH_SCORE_MEDIAN_ERROR] = itl_median(scratch, pools);
    scores[ISITL_DEPTH_SCORE_COVERAGE] = pools ? held / (double)pools : NAN;
}

static isitl_status evaluate(itl_depth_batch batch, double *scores, itl_arena *arena,
                             isitl_error *error)
{
    const size_t count = batch.frames->count;
    itl_depth_errors *frame_errors;
    double *scratch;
    ITL_NEW(frame_errors, ITL_MAPS * count, arena, error);
    ITL_NEW(scratch, count, arena, error);
    ITL_TRY(itl_depth_compare_frames(batch, frame_errors, error));
    for (size_t map = 0; map < ITL_MAPS; map++) {
        score_map(frame_errors + map, count, scores + map * ITL_DEPTH_SCORES);
        score_pools(frame_errors + map, count, scratch, scores + map * ITL_DEPTH_SCORES);
    }
    return ISITL_OK;
}

isitl_status itl_depth_evaluate(itl_depth_batch batch, double *scores, isitl_error *error)
{
    ITL_REQUIRE(batch.model && batch.frames, error);
    itl_arena arena = itl_arena_on(batch.model->arena.context);
    return itl_arena_end(&arena, evaluate(batch, scores, &arena, error));
}
