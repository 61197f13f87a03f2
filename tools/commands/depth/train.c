/* isitl depth frames, train and calibrate. */
#include "commands/depth/depth.h"
#include "commands/plan.h"
#include "plots.h"
#include "settings.h"

static outcome make_frames(app *a)
{
    thermal_options thermal;
    long long side = 64;
    double pixel = 5e-6;
    TRY(require_output(a, "FRAMES.h5", ISITL_OUTPUT_FRAMES_WITH_MAPS));
    TRY(option_integer(a, "side", 8, 1024, &side));
    TRY(option_quantity(a, "pixel", "m", &pixel));
    TRY(option_thermal(a, &thermal));
    if (isitl_camera_create(a->context, (int32_t)side, (int32_t)side, pixel, &a->camera, &a->error))
        return MISUSED;
    CALL(isitl_frames_create(a->camera, &a->frames, &a->error));
    TRY(open_runs(a, a->operands[0], &a->runs));
    CALL(isitl_runs_field(a->runs, 0, &a->field, &a->error));
    if (!thermal.solidus && !isitl_field_solidus(a->field))
        return MISUSE(a, "the data does not give its solidus, which is never guessed: add "
                         "--material or --solidus");
    CALL(isitl_runs_frames(a->runs, thermal.solidus, a->frames, &a->error));
    CALL(isitl_frames_save(a->frames, option_text(a, "output"), &a->error));
    return show_frames(a, a->frames, true);
}

static outcome create_trainer(app *a)
{
    const char *name = option_text(a, "arch"), *parent = option_text(a, "from");
    const bool paper = name && !strcmp(name, "paper");
    if (name && !paper && strcmp(name, "compact") != 0)
        return MISUSE(a, "there is no architecture '%s': choose compact or paper", name);
    if (name && parent)
        return MISUSE(
            a, "fine-tuning keeps the model's architecture: give --arch or --from, not both");
    if (parent)
        CALL(isitl_depth_model_load(a->context, parent, &a->depth_parent, &a->error));
    CALL(parent ? isitl_depth_trainer_create_for(a->depth_parent, &a->depth_trainer, &a->error)
                : isitl_depth_trainer_create(
                      a->context, paper ? ISITL_ARCHITECTURE_PAPER : ISITL_ARCHITECTURE_COMPACT,
                      &a->depth_trainer, &a->error));
    return DONE;
}

static outcome choose_network(app *a)
{
    static const char *const plain[] = {"", ""};
    double window[2] = {0}, sizes[2][2] = {{0}};
    int given[3];
    long long trials = 0;
    TRY(option_quantities(a, "window", (const char *[]){"", "m"}, 1, 2, window, &given[0]));
    TRY(option_quantities(a, "kernels", plain, 2, 2, sizes[0], &given[1]));
    TRY(option_quantities(a, "channels", plain, 2, 2, sizes[1], &given[2]));
    TRY(option_integer(a, "search", 1, 200, &trials));
    if (trials && (given[1] || given[2]))
        return MISUSE(a, "--search chooses the kernels and channels itself");
    int32_t whole[5];
    for (int i = 0; i < 5; i++) {
        const double value = i < 4 ? sizes[i / 2][i % 2] : window[0];
        if (value != round(value) || fabs(value) > 1e6)
            return MISUSE(a, "%g is not a whole number of pixels or channels", value);
        whole[i] = (int32_t)value;
    }
    isitl_depth_trainer *trainer = a->depth_trainer;
    if ((given[0] && isitl_depth_trainer_set_window(trainer, whole[4], window[1], &a->error)) ||
        ((given[1] || given[2]) &&
         isitl_depth_trainer_set_convolutions(trainer, whole, whole + 2, &a->error)) ||
        (trials && isitl_depth_trainer_set_search(trainer, (int32_t)trials, &a->error)))
        return MISUSED;
    return DONE;
}

static outcome set_up_trainer(app *a)
{
    training_options options;
    double camera[3] = {0};
    long long folds = 0;
    int count;
    TRY(option_training(a, a->operands[0], &options));
    TRY(option_integer(a, "folds", 2, 20, &folds));
    TRY(option_quantities(a, "for-camera", (const char *[]){"m", "K", "K"}, 1, 3, camera, &count));
    if (folds && option_text(a, "validate"))
        return MISUSE(a, "give --folds or --validate, not both");
    TRY(create_trainer(a));
    isitl_depth_trainer_set_seed(a->depth_trainer, options.seed);
    isitl_depth_trainer_set_origin(a->depth_trainer, options.origin);
    if (isitl_depth_trainer_set_effort(a->depth_trainer, options.effort, &a->error) ||
        isitl_depth_trainer_set_folds(a->depth_trainer, (int32_t)folds, &a->error) ||
        isitl_depth_trainer_set_camera(a->depth_trainer, camera[0], camera[1], camera[2],
                                       &a->error))
        return MISUSED;
    double distortion = NAN;
    TRY(option_quantity(a, "distortion", "", &distortion));
    if (!isnan(distortion) &&
        isitl_depth_trainer_set_distortion(a->depth_trainer, distortion, &a->error))
        return MISUSED;
    return choose_network(a);
}

static outcome save_model(app *a)
{
    CALL(isitl_depth_model_save(a->depth_model, option_text(a, "output"), &a->error));
    show_depth_model(a, a->depth_model);
    return DONE;
}

static outcome train(app *a)
{
    TRY(require_output(a, "MODEL.h5", ISITL_OUTPUT_DEPTH_MODEL));
    TRY(set_up_trainer(a));
    TRY(open_frames(a, a->operands[0], a->depth_parent, &a->frames));
    if (option_text(a, "validate"))
        TRY(open_frames(a, option_text(a, "validate"), a->depth_parent, &a->validation_frames));
    isitl_depth_trainer_set_validation(a->depth_trainer, a->validation_frames);
    watch_training(a);
    CALL(isitl_depth_trainer_train(a->depth_trainer, a->frames, &a->depth_model, &a->error));
    TRY(save_model(a));
    return plot_training(a);
}

static outcome calibrate(app *a)
{
    TRY(require_output(a, "NEW.h5", ISITL_OUTPUT_DEPTH_MODEL));
    CALL(isitl_depth_model_load(a->context, a->operands[0], &a->depth_parent, &a->error));
    TRY(open_frames(a, a->operands[1], a->depth_parent, &a->frames));
    TRY(set_up_prior(a, true));
    double *depths = own(a, isitl_frames_count(a->frames), sizeof *depths);
    TRY(depths ? DONE : FAILED);
    given_settings given;
    TRY(collect_given(a, &given));
    int32_t count = 0;
    for (int32_t i = 0; i < given.count; i++)
        if (!strncmp(given.texts[i], "power=", 6) || !strncmp(given.texts[i], "speed=", 6))
            given.texts[count++] = given.texts[i];
    TRY(outcome_of(isitl_frames_match_tracks_with(a->frames, a->operands[2], given.texts, count,
                                                  depths, &a->error)));
    CALL(isitl_depth_model_calibrate(a->depth_parent, a->frames, depths, &a->depth_model,
                                     &a->error));
    return save_model(a);
}

const command depth_frames_command = {
    "depth frames",
    "Make thermal images and true depth maps from simulation runs",
    "RUNS.csv -o FRAMES.h5",
    1,
    (const option[]){{"output", "FRAMES.h5", "the frames to write"},
                     {"material", "NAME", "gives the solidus; default: what the runs' files say"},
                     {"solidus", "T", "the solidus alone"},
                     {"side", "PIXELS", "default 64"},
                     {"pixel", "SIZE", "default 5um"},
                     RUNS_OPTIONS,
                     {0}},
    "isitl depth frames runs/runs.csv -o frames.h5",
    make_frames};

const command depth_train_command = {
    "depth train",
    "Learn melt and keyhole depth from frames with true maps",
    "FRAMES.h5 -o MODEL.h5",
    1,
    (const option[]){{"output", "MODEL.h5", "the model to write"},
                     {"arch", "NAME", "compact (default), or paper for the published network"},
                     {"from", "MODEL", "fine-tune this model"},
                     {"validate", "FRAMES.h5",
                      "other frames to measure the test error on; default: a seventh of the runs"},
                     {"folds", "N", "measure it by cross-validation over the runs instead"},
                     {"for-camera", "PIXEL[,LOW,HIGH]",
                      "imitate one camera's pixel, detection limit and saturation; 0 is any"},
                     {"distortion", "SHARE",
                      "compact: of examples with blur, a plume, spatter and the like; default 0"},
                     {"window", "SIDE[,PIXEL]",
                      "the model's 32, 48 or 64 pixels, and their size; default: the frames'"},
                     {"kernels", "A,B", "paper: of the two convolutions; default 5,5"},
                     {"channels", "A,B", "paper: default 128,128, or 32,32 for a window of 32"},
                     {"search", "TRIALS", "paper: choose the kernels and channels"},
                     TRAINING_OPTIONS,
                     FILE_OF_FRAMES_OPTIONS,
                     {0}},
    "isitl depth train frames.h5 -o depth.h5",
    train};

const command depth_calibrate_command = {
    "depth calibrate",
    "Fit a depth model to a camera's frames of a few measured tracks",
    "MODEL FRAMES.h5 TRACKS.csv -o NEW.h5",
    3,
    (const option[]){{"output", "NEW.h5", "the model to write"},
                     {"power", "P", "to match tracks by, if the table has no column for it"},
                     {"speed", "V", "the same"},
                     MACHINE_OPTIONS,
                     IGNORE_SETTINGS_OPTION,
                     FILE_OF_FRAMES_OPTIONS,
                     {0}},
    "isitl depth calibrate depth.h5 camera.h5 tracks.csv -o machine.h5",
    calibrate};
