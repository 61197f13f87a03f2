/* Training a depth model, and measuring its error on runs that it did not see. */
#include "monitoring/novelty.h"
#include "monitoring/scoring.h"
#include "monitoring/training/head_training.h"
#include "monitoring/training/trainer.h"
#include "numerics/parzen_search.h"

#include <stdio.h>

enum {
    HELD_OUT_FOLDS = 7,
    SEARCH_FOLD = 0,
    TEST_FOLD = 3, /* other runs than those that chose the network */
    EVERY_RUN = -1
};

/* Shares of a whole schedule, and of its rate. */
typedef struct {
    double steps, rate;
    bool fresh; /* starts from random weights, or from the parent's */
    bool with_head;
} phase;

/* Of the head's variances, if no run could be held out to measure it. */
constexpr float untested_inflation = 20;

/* Distorted examples cost the maps some accuracy, but the head must see some to widen its
 * intervals. */
constexpr double least_head_distortion = 0.15;

/* With this many runs, the compact network gains from twice the channels. */
constexpr int32_t many_runs = 400;

static const phase whole = {1, 1, true, true}, before_test = {0.7, 1, true, true},
                   after_test = {0.3, 0.3, false, true}, trial = {0.15, 1, true};

typedef struct {
    const isitl_depth_trainer *trainer;
    const isitl_frames *frames;
    itl_arena *arena;
    itl_depth_set set;
    itl_depth_examples examples;
    itl_depth_description description;
    float *weights;
    itl_depth_head *head;
    bool head_corrects;  /* by its last validation */
    int32_t validations; /* of the head, whose inflations are their mean */
    int32_t *places;     /* each run's, in a shuffled order; a fold is every so many of them */
    int32_t *rows, count;
    bool *held_out;
    itl_depth_errors *marks;
} training;

static void split(training *j, int32_t fold, int32_t folds)
{
    j->count = 0;
    for (int32_t frame = 0; frame < j->set.count; frame++) {
        j->held_out[frame] = j->places[j->set.runs[frame]] % folds == fold;
        if (!j->held_out[frame])
            j->rows[j->count++] = frame;
    }
}

static itl_schedule schedule_of(const training *j, phase part)
{
    const bool paper = j->description.architecture == ISITL_ARCHITECTURE_PAPER;
    itl_schedule schedule = paper ? (itl_schedule){1000, 70, 1.5e-3, 0}
                                  : (itl_schedule){24000, 48, 8e-3, 0.06, .memory = 100};
    /* A few frames are learnt in fewer steps, and a parent has done most of the work. */
    const double steps =
        fmin(schedule.steps, 2000.0 * j->count / schedule.batch) * (j->trainer->parent ? 0.25 : 1);
    schedule.steps = (int32_t)ceil(steps * part.steps * j->trainer->effort);
    schedule.rate *= part.rate * (j->trainer->parent ? 0.1 : 1);
    return schedule;
}

static isitl_status learn(training *j, phase part, const char *stage, isitl_error *error)
{
    const itl_depth_description *d = &j->description;
    const isitl_depth_trainer *trainer = j->trainer;
    const bool paper = d->architecture == ISITL_ARCHITECTURE_PAPER;
    for (int32_t set = 0; set < itl_weight_sets(d); set++) {
        const size_t start = (size_t)set * d->network.weight_count;
        itl_random random = itl_random_stream(trainer->seed, 1, set);
        if (part.fresh && trainer->parent)
            memcpy(j->weights + start, trainer->parent->weights + start,
                   d->network.weight_count * sizeof(float));
        else if (part.fresh)
            itl_weights_initialise(&d->network, &random, j->weights + start);
        char name[64];
        snprintf(name, sizeof name, "%s%s", stage, !paper ? "" : set ? ", keyhole" : ", melt");
        j->examples.map = (isitl_map)set;
        /* The compact loss is close to the absolute error, by which a map is judged. */
        const itl_fit fit = {name,
                             &d->network,
                             j->weights + start,
                             d->network.layer_count,
                             itl_depth_example,
                             &j->examples,
                             j->count,
                             .rectified = true,
                             .schedule = schedule_of(j, part),
                             .seed = itl_random_bits(&random) + part.fresh,
                             .knee = paper ? 0 : 0.005f};
        ITL_TRY(itl_fit_run(j->arena->context, &fit, NULL, error));
    }
    return ISITL_OK;
}

static isitl_status assemble(training *j, itl_depth_parts parts, isitl_depth_model **model,
                             isitl_error *error)
{
    itl_arena arena = itl_arena_on(j->arena->context);
    itl_reference_set references;
    isitl_status status = itl_reference_set_learn(&references, j->trainer->parent, &j->examples,
                                                  j->count, &j->description, &arena, error);
    if (status == ISITL_OK)
        status = itl_depth_model_assemble(arena.context,
                                          (isitl_depth_model){.description = &j->description,
                                                              .weights = j->weights,
                                                              .parts = parts},
                                          &references, model, error);
    return itl_arena_end(&arena, status);
}

/* The map networks alone. The head does not read a frame's novelty, so one blank reference serves.
 */
static isitl_status assemble_bare(const training *j, isitl_depth_model **model, isitl_error *error)
{
    itl_depth_description description = j->description;
    float blank[ITL_MAX_WINDOW * ITL_MAX_WINDOW / (ITL_DESCRIPTOR_BIN * ITL_DESCRIPTOR_BIN)] = {};
    description.reference_count = 1;
    description.band[0] = 0;
    description.band[1] = description.familiar = 1;
    const isitl_depth_model source = {.description = &description,
                                      .weights = j->weights,
                                      .references = blank,
                                      .reference_weights = (float[]){1}};
    return itl_depth_model_create(j->arena->context, &source, model, error);
}

/* `chosen` marks the set's frames to use, or is NULL for all. */
static isitl_status validate_head(training *j, itl_head_training head_training,
                                  const itl_depth_set *set, const bool *chosen, isitl_error *error)
{
    int32_t *rows;
    ITL_NEW(rows, set->count, j->arena, error);
    itl_depth_examples examples = *head_training.examples;
    examples.set = set;
    examples.rows = rows;
    head_training.examples = &examples;
    head_training.count = 0;
    for (int32_t frame = 0; frame < set->count; frame++)
        if (!chosen || chosen[frame])
            rows[head_training.count++] = frame;
    float *inflations = j->head->inflations;
    const float means[2] = {inflations[0], inflations[1]}, share = 1 / (float)++j->validations;
    ITL_TRY(itl_head_validate(&head_training, j->head, &j->head_corrects, error));
    for (int i = 0; i < 2; i++)
        inflations[i] = means[i] + share * (inflations[i] - means[i]);
    return ISITL_OK;
}

/* Learns a head for the present weights, and sets its intervals on any frames of `held_out`. */
static isitl_status learn_head(training *j, const itl_depth_set *held_out, const bool *chosen,
                               isitl_error *error)
{
    isitl_depth_model *bare;
    ITL_TRY(assemble_bare(j, &bare, error));
    itl_depth_examples examples = j->examples;
    examples.distortion = fmax(examples.distortion, least_head_distortion);
    const itl_head_training head_training = {bare, &examples, j->count, j->trainer->seed,
                                             j->trainer->effort};
    isitl_status status = itl_head_learn(&head_training, j->head, error);
    if (status == ISITL_OK && held_out)
        status = validate_head(j, head_training, held_out, chosen, error);
    else if (!j->head_corrects)
        itl_head_drop_correction(j->head);
    isitl_depth_model_destroy(bare);
    return status;
}

/* A fine-tuned model keeps its parent's material and table of counts, but not its calibration. */
static itl_depth_parts parts_of(const training *j, bool with_head)
{
    const itl_depth_parts parent =
        j->trainer->parent ? j->trainer->parent->parts : (itl_depth_parts){};
    return (itl_depth_parts){with_head ? j->head : nullptr, parent.alloy, .table = parent.table};
}

/* Marks the present weights on the chosen frames, with none refused for being unfamiliar. */
static isitl_status test(training *j, const isitl_frames *frames, const bool *chosen,
                         bool with_head, isitl_error *error)
{
    isitl_depth_model *model;
    ITL_TRY(assemble(j, parts_of(j, with_head), &model, error));
    const isitl_status status = itl_depth_compare_frames(
        (itl_depth_batch){model, frames, .chosen = chosen, .raw = true}, j->marks, error);
    isitl_depth_model_destroy(model);
    j->description.test_count =
        itl_depth_scores(j->marks, frames->count, j->description.test_scores[0]);
    return status;
}

static isitl_status learn_fold(training *j, int32_t fold, int32_t folds, phase part,
                               const char *stage, isitl_error *error)
{
    split(j, fold, folds);
    ITL_TRY(learn(j, part, stage, error));
    ITL_TRY(part.with_head ? learn_head(j, &j->set, j->held_out, error) : ISITL_OK);
    return test(j, j->frames, j->held_out, part.with_head, error);
}

static isitl_status use_network(training *j, itl_network network, isitl_error *error)
{
    j->description.network = network;
    itl_release(j->arena, j->weights);
    ITL_NEW(j->weights, (size_t)itl_weight_sets(&j->description) * network.weight_count, j->arena,
            error);
    return ISITL_OK;
}

static itl_network network_of(const training *j, const itl_trial *choice)
{
    const int32_t *c = choice->choices;
    return itl_depth_paper_network(
        j->set.optics.side,
        (itl_convolutions){{3 + 2 * c[0], 3 + 2 * c[1]}, {16 << c[2], 16 << c[3]}});
}

static isitl_status search_convolutions(training *j, isitl_error *error)
{
    itl_search *search;
    ITL_NEW(search, 1, j->arena, error);
    *search = (itl_search){{3, 3, 4, 4}};
    itl_random random = itl_random_stream(j->trainer->seed, 2, 0);
    for (itl_trial next;
         search->count < j->trainer->trials && itl_search_propose(search, &random, &next);) {
        char stage[32];
        snprintf(stage, sizeof stage, "trial %d of %d", search->count + 1, j->trainer->trials);
        ITL_TRY(use_network(j, network_of(j, &next), error));
        ITL_TRY(learn_fold(j, SEARCH_FOLD, HELD_OUT_FOLDS, trial, stage, error));
        next.loss = j->description.test_scores[ISITL_MELT_DEPTH][ISITL_MAP_ERROR] +
                    j->description.test_scores[ISITL_KEYHOLE_DEPTH][ISITL_MAP_ERROR];
        itl_search_record(search, &next);
    }
    memset(j->marks, 0, (size_t)ITL_MAPS * j->set.count * sizeof *j->marks);
    return use_network(j, network_of(j, &search->trials[0]), error);
}

static isitl_status learn_and_test(training *j, isitl_error *error)
{
    const isitl_depth_trainer *trainer = j->trainer;
    const bool holding = !trainer->validation && !trainer->folds && j->set.run_count > TEST_FOLD;
    for (int32_t fold = 0; fold < trainer->folds; fold++) {
        char stage[32];
        snprintf(stage, sizeof stage, "fold %d of %d", fold + 1, trainer->folds);
        ITL_TRY(learn_fold(j, fold, trainer->folds, whole, stage, error));
    }
    if (holding)
        ITL_TRY(learn_fold(j, TEST_FOLD, HELD_OUT_FOLDS, before_test, "training", error));
    split(j, EVERY_RUN, 1);
    ITL_TRY(learn(j, holding ? after_test : whole, holding ? "finishing" : "training", error));
    if (!trainer->validation)
        return learn_head(j, nullptr, nullptr, error);
    itl_depth_set validation;
    ITL_TRY(itl_depth_set_load(&validation, trainer->validation, &j->set.optics, trainer->parent,
                               j->arena, error));
    ITL_TRY(learn_head(j, &validation, nullptr, error));
    return test(j, trainer->validation, nullptr, true, error);
}

static void describe(training *j)
{
    const isitl_depth_trainer *trainer = j->trainer;
    itl_depth_description *d = &j->description;
    if (trainer->parent) {
        *d = *trainer->parent->description;
        d->calibration = (itl_calibration){0};
    } else {
        *d = (itl_depth_description){j->set.optics, trainer->architecture};
        for (int32_t frame = 0; frame < j->set.count; frame++)
            d->depth_scale = fmax(d->depth_scale, j->set.deepest[frame] / 2);
    }
    d->frame_count = j->set.count;
    d->run_count = j->set.run_count;
    d->test_count = 0;
    memset(d->origin, 0, sizeof d->origin);
    snprintf(d->origin, sizeof d->origin, "%s by libisitl %s%s%s",
             trainer->parent ? "fine-tuned" : "trained", isitl_version(),
             *trainer->origin ? " on " : "", trainer->origin);
}

static isitl_status check_request(const isitl_depth_trainer *trainer, const isitl_frames *frames,
                                  isitl_error *error)
{
    if (trainer->validation && trainer->folds)
        return ITL_FAIL(error, ISITL_ERROR_ARGUMENT, "test by folds or on other frames, not both");
    ITL_TRY(itl_require_map(frames, ISITL_MELT_DEPTH, error));
    ITL_TRY(trainer->parent ? ISITL_OK : itl_require_map(frames, ISITL_KEYHOLE_DEPTH, error));
    return trainer->validation ? itl_require_map(trainer->validation, ISITL_MELT_DEPTH, error)
                               : ISITL_OK;
}

static isitl_status prepare(training *j, isitl_error *error)
{
    const isitl_depth_trainer *trainer = j->trainer;
    itl_optics optics = trainer->optics;
    ITL_TRY(check_request(trainer, j->frames, error));
    ITL_TRY(itl_optics_choose(j->frames, &optics, error));
    if (trainer->camera.saturation && trainer->camera.saturation < 1.05 * optics.melting)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "a camera that saturates at %g K cannot see a pool that melts at %g K",
                        trainer->camera.saturation, optics.melting);
    ITL_TRY(itl_depth_set_load(&j->set, j->frames, &optics, trainer->parent, j->arena, error));
    const int32_t count = j->set.count, needed = ITL_MAX(trainer->folds, trainer->trials ? 2 : 1);
    if (j->set.run_count < needed)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%s: %d runs cannot be split into %d folds",
                        itl_frames_name(j->frames), j->set.run_count, needed);
    ITL_NEW(j->places, j->set.run_count, j->arena, error);
    ITL_NEW(j->rows, count, j->arena, error);
    ITL_NEW(j->held_out, count, j->arena, error);
    ITL_NEW(j->marks, (size_t)ITL_MAPS * ITL_MAX(count, isitl_frames_count(trainer->validation)),
            j->arena, error);
    for (int32_t run = 0; run < j->set.run_count; run++)
        j->places[run] = run;
    itl_random random = itl_random_stream(trainer->seed, 0, 0);
    itl_random_shuffle(&random, j->places, j->set.run_count);
    describe(j);
    ITL_NEW(j->head, 1, j->arena, error);
    j->head->inflations[0] = j->head->inflations[1] = untested_inflation;
    j->examples = (itl_depth_examples){&j->set,
                                       .camera = trainer->camera,
                                       .architecture = trainer->architecture,
                                       .depth_scale = j->description.depth_scale,
                                       .distortion = trainer->distortion,
                                       .rows = j->rows};
    return itl_depth_examples_init(&j->examples, j->arena, error);
}

static isitl_status train(training *j, isitl_depth_model **model, isitl_error *error)
{
    const isitl_depth_trainer *trainer = j->trainer;
    ITL_TRY(prepare(j, error));
    const int32_t side = j->set.optics.side;
    ITL_TRY(trainer->trials ? search_convolutions(j, error)
                            : use_network(j,
                                          trainer->parent ? j->description.network
                                          : trainer->architecture == ISITL_ARCHITECTURE_PAPER
                                              ? itl_depth_paper_network(side, trainer->convolutions)
                                              : itl_depth_compact_network(
                                                    side, j->set.run_count < many_runs ? 1 : 2),
                                          error));
    ITL_TRY(learn_and_test(j, error));
    return assemble(j, parts_of(j, true), model, error);
}

isitl_status isitl_depth_trainer_train(const isitl_depth_trainer *trainer,
                                       const isitl_frames *frames, isitl_depth_model **model,
                                       isitl_error *error)
{
    ITL_REQUIRE(model, error);
    *model = NULL;
    ITL_REQUIRE(trainer && frames, error);
    itl_arena arena = itl_arena_on(trainer->arena.context);
    training j = {trainer, frames, &arena};
    return itl_arena_end(&arena, train(&j, model, error));
}
