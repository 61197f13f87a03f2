#include "surrogate/calibration/outcomes.h"

#include "runtime/core/text.h"

/* A relative density between these two says nothing, since methods differ by about that much. */
static const double least_dense = 0.995, most_porous = 0.99;

isitl_status isitl_tracks_add_outcome(isitl_tracks *tracks, const double *inputs, int32_t count,
                                      double hatch, double layer, isitl_outcome outcome,
                                      isitl_error *error)
{
    ITL_REQUIRE(tracks && inputs && (uint32_t)outcome < ITL_OUTCOME_COUNT, error);
    itl_trial part = {.outcome = outcome};
    ITL_TRY(itl_trial_init(tracks->model, inputs, count, hatch, layer, &part, error));
    if (outcome <= ISITL_OUTCOME_LACK_OF_FUSION && !(hatch > 0 && layer > 0))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "a dense or porous part needs its %s",
                        hatch > 0 ? "layer thickness" : "hatch");
    if (tracks->outcome_count == ISITL_MAX_TRACKS)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "there are over %d outcomes, which is the limit",
                        ISITL_MAX_TRACKS);
    ITL_GROW(tracks->outcomes, tracks->outcome_count, tracks->outcome_capacity, &tracks->arena,
             error);
    tracks->outcomes[tracks->outcome_count++] = part;
    return ISITL_OK;
}

int32_t isitl_model_outcome_count(const isitl_model *model)
{
    return model ? (int32_t)itl_outcome_count(model) : 0;
}

isitl_status isitl_model_outcome(const isitl_model *model, int32_t index, double *inputs,
                                 double part[2], isitl_outcome *outcome, isitl_error *error)
{
    ITL_REQUIRE(model && inputs && part && outcome, error);
    ITL_REQUIRE(index >= 0 && index < isitl_model_outcome_count(model), error);
    const itl_trial *stored = &model->outcomes[index];
    if ((uint32_t)stored->outcome >= ITL_OUTCOME_COUNT)
        return ITL_BLOB_DAMAGED(error);
    for (int32_t i = 0; i < isitl_model_full_input_count(model); i++)
        inputs[i] = itl_setting_at(model->description, i, stored->point);
    part[0] = stored->hatch;
    part[1] = stored->layer;
    *outcome = stored->outcome;
    return ISITL_OK;
}

isitl_status itl_outcome_columns_take(isitl_table *table, itl_outcome_columns *columns,
                                      isitl_error *error)
{
    ITL_TRY(itl_table_take(table, "outcome", nullptr, &columns->label, error));
    ITL_TRY(itl_table_take(table, "relative_density", "", &columns->density, error));
    return itl_table_take(table, "balling", nullptr, &columns->balling, error);
}

/* `names` has the spellings of each outcome, or NULL for one that the column cannot have. */
static isitl_status read_label(const isitl_table *table, size_t row, int32_t column,
                               const char *const names[ITL_OUTCOME_COUNT], const char *advice,
                               int32_t *outcome, isitl_error *error)
{
    if (itl_table_is_blank(table, row, column))
        return ISITL_OK;
    const char *label = itl_table_text(table, row, column);
    for (*outcome = 0; *outcome < ITL_OUTCOME_COUNT; ++*outcome)
        if (names[*outcome] && itl_name_among(label, names[*outcome]))
            return ISITL_OK;
    return itl_table_blame(table, row, -1,
                           ITL_FAIL(error, ISITL_ERROR_DATA, "its %s is '%.60s': write %s",
                                    table->columns[column].role, label, advice),
                           error);
}

/* No part is under 30% dense or over 102%, so a share and a percentage cannot be confused. */
static isitl_status read_density(const isitl_table *table, size_t row, int32_t column,
                                 int32_t *outcome, isitl_error *error)
{
    double density;
    ITL_TRY(itl_table_value(table, row, column, &density, error));
    const double share = density > 2 ? density / 100 : density;
    if (!(share >= 0.3 && share <= 1.02))
        return itl_table_blame(
            table, row, -1,
            ITL_FAIL(error, ISITL_ERROR_DATA,
                     "'%.60s' is no relative density: give it in %% of the solid's",
                     itl_table_text(table, row, column)),
            error);
    *outcome = share > least_dense - 1e-9   ? ISITL_OUTCOME_DENSE
               : share < most_porous - 1e-9 ? ISITL_OUTCOME_POROUS
                                            : -1;
    return ISITL_OK;
}

isitl_status itl_read_outcomes(const isitl_table *table, const itl_outcome_columns *columns,
                               size_t row, int32_t outcomes[ITL_ROW_OUTCOMES], isitl_error *error)
{
    static const char *const labels[ITL_OUTCOME_COUNT] = {
        [ISITL_OUTCOME_DENSE] = "dense|good|ok|qualified|safe",
        [ISITL_OUTCOME_POROUS] = "porous|porosity|pores",
        [ISITL_OUTCOME_LACK_OF_FUSION] = "lack of fusion|lack_of_fusion|lack-of-fusion|LoF",
        [ISITL_OUTCOME_KEYHOLING] = "keyholing|keyhole pores|keyhole porosity",
        [ISITL_OUTCOME_BALLED] = "balled|balling",
        [ISITL_OUTCOME_NOT_BALLED] = "not balled|not_balled|continuous"};
    static const char *const answers[ITL_OUTCOME_COUNT] = {
        [ISITL_OUTCOME_BALLED] = "1|1.0|yes|true", [ISITL_OUTCOME_NOT_BALLED] = "0|0.0|no|false"};
    outcomes[0] = outcomes[1] = -1;
    ITL_TRY(read_label(table, row, columns->label, labels,
                       "dense, porous, lack of fusion, keyhole pores, balled or not balled",
                       &outcomes[0], error));
    if (outcomes[0] < 0 && !itl_table_is_blank(table, row, columns->density))
        ITL_TRY(read_density(table, row, columns->density, &outcomes[0], error));
    return read_label(table, row, columns->balling, answers, "yes or no", &outcomes[1], error);
}

static bool are_alike(const itl_trial *a, const itl_trial *b)
{
    return a->outcome == b->outcome && fabs(a->hatch - b->hatch) < 1e-10 &&
           fabs(a->layer - b->layer) < 1e-10 &&
           itl_squared_distance(a->point, b->point, ISITL_MAX_INPUTS) < ITL_SAME_POINT;
}

isitl_status itl_merge_outcomes(const isitl_tracks *tracks, itl_trial **all, size_t *count,
                                itl_arena *arena, isitl_error *error)
{
    const isitl_model *model = tracks->model;
    const size_t old_count = *count = itl_outcome_count(model);
    ITL_NEW(*all, old_count + tracks->outcome_count, arena, error);
    if (old_count)
        memcpy(*all, model->outcomes, old_count * sizeof **all);
    for (size_t i = 0; i < tracks->outcome_count; i++) {
        size_t old = 0;
        while (old < old_count && !are_alike(&model->outcomes[old], &tracks->outcomes[i]))
            old++;
        if (old == old_count)
            (*all)[(*count)++] = tracks->outcomes[i];
    }
    if (*count > ISITL_MAX_TRACKS)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "with the model's own there are over %d outcomes, which is the limit",
                        ISITL_MAX_TRACKS);
    const size_t seen = old_count + tracks->outcome_count - *count;
    if (seen)
        itl_note(tracks->arena.context, ISITL_NOTE_WARNING,
                 "the model already has %zu of these %zu outcomes, which are not counted again",
                 seen, tracks->outcome_count);
    return ISITL_OK;
}
