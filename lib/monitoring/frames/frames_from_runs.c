/* Adding each field of a table of runs to a stack of frames, as a thermal image with its maps. */
#include "monitoring/frames/frames.h"
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"
#include "runtime/settings/settings.h"
#include "surrogate/tables/runs_visit.h"

#include <stdlib.h>

typedef struct {
    isitl_frames *frames;
    double solidus, first_run;
    double (*settings)[ISITL_MAX_SETTINGS]; /* each run's, without the time */
    int32_t run_count;
    bool own_numbers; /* the frames keep the table's numbers for the runs */
} frames_target;

/* The whole number that labels a row's run, or NaN. */
static double run_label(const isitl_runs *runs, int32_t row)
{
    const char *text = runs->group < 0 ? "" : itl_table_text(runs->table, row, runs->group);
    const size_t digits = strspn(text, "0123456789");
    return digits && digits < 8 && !text[digits] ? (double)strtol(text, NULL, 10) : NAN;
}

static isitl_status to_frames(const itl_runs_visit *v, int32_t row, const isitl_field *field,
                              const double *values, isitl_error *error)
{
    frames_target *f = v->target;
    const int32_t frame = isitl_frames_count(f->frames);
    ITL_TRY(isitl_frames_add_field(f->frames, field, f->solidus, error));
    double *key = f->settings[f->run_count];
    for (int32_t i = 0; i < v->count; i++) {
        const char *name = isitl_runs_setting_name(v->runs, i);
        key[i] = itl_same_setting(name, "time") ? 0 : values[i];
        for (int which = ISITL_FRAME_POWER; which < ITL_FRAME_VALUES; which++)
            if (itl_same_setting(name, itl_frame_value_names[which].name))
                ITL_TRY(isitl_frames_set_value(f->frames, frame, which, values[i], error));
    }
    if (f->own_numbers)
        return isitl_frames_set_value(f->frames, frame, ISITL_FRAME_RUN, run_label(v->runs, row),
                                      error);
    int32_t run = v->runs->numbers[row];
    if (run < 0) {
        for (run = 0; itl_squared_distance(f->settings[run], key, v->count) > 0;)
            run++;
        f->run_count += run == f->run_count;
    }
    return isitl_frames_set_value(f->frames, frame, ISITL_FRAME_RUN, f->first_run + run, error);
}

isitl_status isitl_runs_frames(const isitl_runs *runs, double solidus, isitl_frames *frames,
                               isitl_error *error)
{
    ITL_REQUIRE(runs && frames, error);
    frames_target f = {frames, solidus};
    for (int32_t i = 0; i < isitl_frames_count(frames); i++)
        f.first_run = fmax(f.first_run, isitl_frames_value(frames, i, ISITL_FRAME_RUN) + 1);
    /* A table of sections names runs by the numbers that the user knows them by. */
    f.own_numbers = true;
    for (int32_t row = 0; row < runs->count; row++)
        f.own_numbers &= run_label(runs, row) >= f.first_run;
    itl_runs_visit v;
    ITL_TRY(itl_runs_visit_init(runs, &f, &v, error));
    itl_arena arena = itl_arena_on(runs->table->arena.context);
    ITL_NEW(f.settings, runs->count, &arena, error);
    return itl_arena_end(&arena, itl_runs_each_field(&v, "imaging", to_frames, error));
}
