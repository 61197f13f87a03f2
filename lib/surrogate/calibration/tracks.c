#include "surrogate/calibration/tracks.h"

#include "runtime/settings/settings.h"

const char *const itl_size_names[ISITL_TRACK_SIZES] = {"length", "width", "depth", "keyhole depth"};

isitl_status itl_check_size(int size, double value, isitl_error *error)
{
    if (value < 0 || value > 0.02)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "a %s of %g m cannot be right%s",
                        itl_size_names[size], value,
                        value < 0 ? ": sizes are positive"
                                  : ITL_BARE_NUMBER_ADVICE ", so give its unit, such as um");
    return ISITL_OK;
}

isitl_status itl_check_spacing(const char *name, double value, isitl_error *error)
{
    const double largest = strcmp(name, "hatch") ? 0.005 : 0.01;
    if (value >= 0 && value <= largest)
        return ISITL_OK;
    return ITL_FAIL(error, ISITL_ERROR_DATA,
                    "a %s of %g m cannot be right (expected 0 to %g m)" ITL_BARE_NUMBER_ADVICE
                    ", so give its unit, such as um",
                    name, value, largest);
}

isitl_status itl_trial_init(const isitl_model *model, const double *inputs, int32_t count,
                            double hatch, double layer, itl_trial *part, isitl_error *error)
{
    bool extrapolated;
    ITL_TRY(itl_check_spacing("hatch", hatch, error));
    ITL_TRY(itl_check_spacing("layer", layer, error));
    ITL_TRY(itl_model_point(model, inputs, count, part->point, &extrapolated, error));
    part->hatch = hatch;
    part->layer = layer;
    part->preheat_kind =
        count < isitl_model_full_input_count(model) ? ITL_PREHEAT_UNKNOWN : ITL_PREHEAT_OF_PLATE;
    return ISITL_OK;
}

isitl_status isitl_tracks_create(const isitl_model *model, isitl_tracks **tracks,
                                 isitl_error *error)
{
    ITL_REQUIRE(tracks, error);
    *tracks = NULL;
    ITL_REQUIRE(model, error);
    ITL_TRY(itl_require_estimates(model, "calibration", error));
    if (!(*tracks = itl_handle_create(model->arena.context, sizeof **tracks)))
        return ITL_OUT_OF_MEMORY(error);
    (*tracks)->model = model;
    return ISITL_OK;
}

void isitl_tracks_destroy(isitl_tracks *tracks)
{
    if (tracks)
        itl_arena_free(&tracks->arena);
}

/* Rounded, so that a table gives the same in other units. Models store these, so the method
 * is part of their format. The mixing function is SplitMix64's. */
static uint64_t fingerprint(const itl_track_record *record)
{
    uint64_t state = 0;
    for (int i = 0; i < ISITL_MAX_INPUTS + ISITL_TRACK_SIZES; i++) {
        const double value =
            i < ISITL_MAX_INPUTS ? record->point[i] : log(record->sizes[i - ISITL_MAX_INPUTS]);
        state += 0x9e3779b97f4a7c15u + (uint64_t)llround(isnan(value) ? 0 : 100003 * value);
        state = (state ^ state >> 30) * 0xbf58476d1ce4e5b9u;
        state = (state ^ state >> 27) * 0x94d049bb133111ebu;
        state ^= state >> 31;
    }
    return state;
}

static void check_duplicate(const isitl_tracks *tracks, itl_track_record *record)
{
    record->fingerprint = fingerprint(record);
    for (size_t i = 0; i < tracks->count && !record->duplicate; i++)
        record->duplicate = tracks->records[i].fingerprint == record->fingerprint;
    for (int size = 0; record->duplicate && size < ISITL_TRACK_SIZES; size++)
        record->sizes[size] = NAN;
}

isitl_status isitl_tracks_add(isitl_tracks *tracks, const double *inputs, int32_t count,
                              const double sizes[4], isitl_error *error)
{
    ITL_REQUIRE(tracks && inputs && sizes, error);
    itl_track_record record = {{0}};
    for (int size = 0; size < ISITL_TRACK_SIZES; size++) {
        ITL_TRY(itl_check_size(size, sizes[size], error));
        const bool modelled = size != ISITL_KEYHOLE || isitl_model_has_free_surface(tracks->model);
        record.sizes[size] = modelled && sizes[size] > 0 ? sizes[size] : NAN;
    }
    bool extrapolated;
    ITL_TRY(itl_model_point(tracks->model, inputs, count, record.point, &extrapolated, error));
    if (tracks->count == ISITL_MAX_TRACKS)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "there are over %d tracks, which is the limit",
                        ISITL_MAX_TRACKS);
    check_duplicate(tracks, &record);
    ITL_GROW(tracks->records, tracks->count, tracks->capacity, &tracks->arena, error);
    tracks->records[tracks->count++] = record;
    return ISITL_OK;
}

void itl_unknown_powder_range(const isitl_model *model, double range[2])
{
    const double thickest_usual = 60e-6;
    isitl_model_setting_range(model, isitl_model_find_setting(model, "powder"), range);
    range[1] = model->any_alloy ? thickest_usual : range[1];
}

const char *isitl_tracks_remarks(const isitl_tracks *tracks)
{
    return tracks ? tracks->remarks : "";
}

int32_t isitl_tracks_count(const isitl_tracks *tracks)
{
    return tracks ? (int32_t)tracks->count : 0;
}
