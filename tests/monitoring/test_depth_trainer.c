/* Training, testing, fine-tuning and calibrating depth models. */
#include "scenes.h"

#include "monitoring/training/examples.h"
#include "numerics/parzen_search.h"
#include "numerics/training/architecture.h"
#include "runtime/camera/model.h"

static double scores[2][ISITL_DEPTH_SCORES];

static isitl_depth_trainer *new_trainer(isitl_architecture architecture, double effort)
{
    isitl_depth_trainer *trainer;
    OK(isitl_depth_trainer_create(context, architecture, &trainer, &error));
    OK(isitl_depth_trainer_set_effort(trainer, effort, &error));
    return trainer;
}

/* Destroys the trainer and the frames. */
static isitl_depth_model *train(isitl_depth_trainer *trainer, isitl_frames *frames)
{
    isitl_depth_model *model;
    OK(isitl_depth_trainer_train(trainer, frames, &model, &error));
    isitl_depth_trainer_destroy(trainer);
    isitl_frames_destroy(frames);
    return model;
}

/* On heats and stretches between those of training. Returns the melt map's error. */
static double evaluate(const isitl_depth_model *model, double factor)
{
    isitl_frames *frames = scene_frames(context, 6, 4, factor);
    OK(isitl_depth_model_evaluate(model, frames, scores[0], NULL, &error));
    isitl_frames_destroy(frames);
    return scores[ISITL_MELT_DEPTH][ISITL_MAP_ERROR];
}

START_TEST(the_default_learns_both_maps_and_knows_its_error)
{
    isitl_depth_model *model = scene_model();
    NEAR(isitl_depth_model_melting_point(model), SCENE_MELTING, 20);
    ck_assert_int_eq(isitl_depth_model_run_count(model), 12);
    ck_assert_int_eq(isitl_depth_model_test_scores(model, scores[0]), 16);
    const double claimed = scores[ISITL_MELT_DEPTH][ISITL_MAP_ERROR], found = evaluate(model, 1);
    ck_assert_double_lt(found, 0.5 * MICRON); /* predicting zero gives 9.4 */
    ck_assert_double_gt(claimed, found / 2);
    ck_assert_double_lt(claimed, 2 * found);
    ck_assert_double_lt(scores[ISITL_KEYHOLE_DEPTH][ISITL_MAP_ERROR], 0.06 * MICRON); /* 0.48 */
    ck_assert_double_gt(scores[ISITL_MELT_DEPTH][ISITL_DEPTH_R2], 0.98);

    /* Against depths that are half as large again, the error is a third of them. */
    CLOSE(evaluate(model, 1.5), 4.7 * MICRON, 0.1);
    CLOSE(scores[ISITL_MELT_DEPTH][ISITL_DEEPEST_ERROR], 105 * MICRON / 2, 0.1);
    CLOSE(scores[ISITL_MELT_DEPTH][ISITL_FOOTPRINT_ERROR], 110 * MICRON / 3, 0.1);
    isitl_depth_model_destroy(model);
}
END_TEST

START_TEST(the_papers_network_has_its_published_size)
{
    const itl_network network = itl_depth_paper_network(64, (itl_convolutions){0});
    ck_assert(itl_network_valid(&network));
    ck_assert_int_eq(itl_tensor_size(&network, 6), 4608);
    ck_assert_int_eq(network.weight_count, 26 * 128 + 3201 * 128 + 4609 * 2048 + 2049 * 4096);
    const itl_network narrow = itl_depth_paper_network(32, (itl_convolutions){0});
    ck_assert_int_eq(narrow.layers[0].shape.channels, 32);
    ck_assert_int_eq(itl_tensor_size(&narrow, 7), 512);
}
END_TEST

START_TEST(the_papers_examples_turn_and_weigh_the_boundary)
{
    itl_arena arena = itl_arena_on(context);
    isitl_frames *frames = scene_frames(context, 2, 2, 1);
    itl_depth_set set;
    OK(itl_depth_set_load(&set, frames,
                          &(itl_optics){SCENE_SIDE, 12000, SCENE_PIXEL, SCENE_MELTING}, NULL,
                          &arena, &error));
    itl_depth_examples examples = {&set, .architecture = ISITL_ARCHITECTURE_PAPER, .depth_scale = 1,
                                   .rows = (int32_t[]){3}};
    OK(itl_depth_examples_init(&examples, &arena, &error));
    int tails[4] = {0}, speckled = 0;
    for (int draw = 0; draw < 500; draw++) {
        float input[SCENE_PIXELS], target[SCENE_PIXELS], weight[SCENE_PIXELS];
        itl_random random = itl_random_stream(1, draw, 0);
        itl_depth_example(&examples, 0, &random, &(itl_example){input, target, weight});
        bool noisy = false;
        for (int i = 0; i < SCENE_PIXELS; i++) {
            NEAR(weight[i], target[i] > 0 ? 1 : 4, 0);
            noisy |= (target[i] > 0) != (input[i] > 0.65f);
        }
        speckled += noisy;
        const int places[4] = {16 * 32 + 6, 16 * 32 + 25, 6 * 32 + 16, 25 * 32 + 16};
        for (int side = 0; side < 4; side++)
            tails[side] += target[places[side]] > 0;
    }
    NEAR(speckled, 100, 30);
    for (int side = 0; side < 4; side++)
        NEAR(tails[side], side ? 100 : 200, 35);
    isitl_frames_destroy(frames);
    itl_arena_free(&arena);
}
END_TEST

START_TEST(the_papers_networks_learn)
{
    isitl_depth_trainer *trainer = new_trainer(ISITL_ARCHITECTURE_PAPER, 0.1);
    OK(isitl_depth_trainer_set_convolutions(trainer, (int32_t[]){5, 3}, (int32_t[]){8, 16},
                                            &error));
    isitl_depth_model *model = train(trainer, scene_frames(context, 12, 8, 1));
    ck_assert_double_lt(evaluate(model, 1), 3 * MICRON);
    ck_assert_double_lt(scores[ISITL_KEYHOLE_DEPTH][ISITL_MAP_ERROR], 0.25 * MICRON);
    isitl_depth_model_destroy(model);
}
END_TEST

START_TEST(folds_test_every_frame_and_a_seed_repeats)
{
    isitl_depth_model *models[2];
    OK(isitl_context_set_threads(context, 3, &error));
    for (int i = 0; i < 2; i++) {
        isitl_depth_trainer *trainer =
            new_trainer(_i ? ISITL_ARCHITECTURE_PAPER : ISITL_ARCHITECTURE_COMPACT, 0.002);
        OK(isitl_depth_trainer_set_folds(trainer, 3, &error));
        if (_i)
            OK(isitl_depth_trainer_set_search(trainer, 2, &error));
        models[i] = train(trainer, scene_frames(context, 5, 3, 1));
        ck_assert_int_eq(isitl_depth_model_test_scores(models[i], NULL), 15);
    }
    ck_assert(models[0]->blob.size == models[1]->blob.size &&
              !memcmp(models[0]->blob.bytes, models[1]->blob.bytes, models[0]->blob.size));
    isitl_depth_model_destroy(models[0]);
    isitl_depth_model_destroy(models[1]);
}
END_TEST

START_TEST(the_search_beats_chance)
{
    static itl_search search;
    int found = 0;
    for (int seed = 0; seed < 40; seed++) {
        search = (itl_search){{3, 3, 4, 4}};
        itl_random random = itl_random_stream(seed, 0, 0);
        for (itl_trial t; search.count < 30 && itl_search_propose(&search, &random, &t);) {
            t.loss = abs(t.choices[0] - 1) + abs(t.choices[1] - 2) + abs(t.choices[2] - 3) +
                     t.choices[3];
            itl_search_record(&search, &t);
        }
        found += search.trials[0].loss == 0;
    }
    ck_assert_int_ge(found, 28); /* 30 random trials of 144 would find it 8 times in 40 */
}
END_TEST

START_TEST(fine_tuning_follows_the_new_depths)
{
    isitl_depth_model *parent = scene_model();
    isitl_frames *full = scene_frames(context, 5, 3, 1.3), *frames;
    OK(isitl_frames_create(isitl_frames_camera(full), &frames, &error));
    for (int32_t i = 0; i < 15; i++) {
        float image[SCENE_PIXELS], melt[SCENE_PIXELS];
        OK(isitl_frames_read(full, i, 1, image, melt, NULL, &error));
        melt[400 + 7 * i] = NAN;
        OK(isitl_frames_add(frames, image, melt, NULL, &error));
    }
    isitl_frames_destroy(full);
    isitl_depth_trainer *trainer = new_trainer(ISITL_ARCHITECTURE_COMPACT, 1);
    isitl_depth_model *model;
    FAILS(isitl_depth_trainer_train(trainer, frames, &model, &error), ISITL_ERROR_DATA,
          "keyhole_depth");
    isitl_depth_trainer_destroy(trainer);

    OK(isitl_depth_trainer_create_for(parent, &trainer, &error));
    FAILS(isitl_depth_trainer_set_window(trainer, 64, 0, &error), ISITL_ERROR_ARGUMENT, "keeps");
    model = train(trainer, frames);
    ck_assert_double_lt(evaluate(model, 1.3), evaluate(parent, 1.3) / 3);
    evaluate(model, 1.3);
    ck_assert_double_lt(scores[ISITL_KEYHOLE_DEPTH][ISITL_MAP_ERROR], 0.1 * MICRON);
    isitl_depth_model_destroy(model);
    isitl_depth_model_destroy(parent);
}
END_TEST

/* This camera reads 25% high, and this machine's tracks are deeper than the simulated ones. */
static double measured_depth(double heat, float *image)
{
    double sizes[3];
    shoot((scene){heat, 0.8}, &plain_shot, image, NULL, NULL);
    for (int i = 0; i < SCENE_PIXELS; i++)
        image[i] = 300 + 1.25f * (image[i] - 300) +
                   (i % SCENE_SIDE > 21 && abs(i / SCENE_SIDE - 16) < 5 ? 2200.0f : 0);
    scene_sizes((scene){heat, 0.8}, sizes);
    return 3 * sizes[ISITL_DEPTH];
}

START_TEST(a_few_tracks_calibrate_a_model_to_a_camera)
{
    isitl_depth_model *parent = scene_model(), *model;
    isitl_camera *camera;
    isitl_frames *frames;
    OK(isitl_camera_create(context, SCENE_SIDE, SCENE_SIDE, SCENE_PIXEL, &camera, &error));
    OK(isitl_frames_create(camera, &frames, &error));
    float image[SCENE_PIXELS];
    double depths[15], errors[2], sizes[3];
    for (int i = 0; i < 15; i++) {
        const int track = i / 3;
        depths[i] = measured_depth(0.15 * track, image);
        if (i % 3 == 2)
            memset(image, 0, sizeof image); /* the beam is off */
        OK(isitl_frames_add(frames, image, NULL, NULL, &error));
    }
    OK(isitl_depth_model_calibrate(parent, frames, depths, &model, &error));
    ck_assert_int_eq(isitl_depth_model_calibration(model, errors), 5);
    ck_assert_double_gt(errors[0], 0.2);
    ck_assert_double_lt(errors[1], 0.15);

    const double expected = measured_depth(0.37, image);
    for (int calibrated = 0; calibrated < 2; calibrated++) {
        isitl_depth *depth;
        OK(isitl_depth_create(calibrated ? model : parent, NULL, &depth, &error));
        isitl_depth_predict(depth, ISITL_FLOAT32, image, 0, NULL);
        ck_assert_int_eq(isitl_depth_flags(depth) & ISITL_UNFAMILIAR,
                         calibrated ? 0 : ISITL_UNFAMILIAR);
        OK(isitl_depth_size(depth, ISITL_MELT_DEPTH, sizes, &error));
        isitl_depth_destroy(depth);
    }
    CLOSE(sizes[ISITL_DEPTH], expected, 0.08);
    isitl_depth_model_destroy(model);

    depths[0] = 150;
    FAILS(isitl_depth_model_calibrate(parent, frames, depths, &model, &error), ISITL_ERROR_DATA,
          "metres");
    isitl_frames_destroy(frames);
    isitl_camera_destroy(camera);
    isitl_depth_model_destroy(parent);
}
END_TEST

START_TEST(frames_that_cannot_teach_are_refused)
{
    const double factors[] = {0, 1e6, 1};
    const char *const words[] = {"no frame has a melt pool", "units attribute",
                                 "3 runs cannot be split"};
    isitl_frames *frames = scene_frames(context, 3, 2, factors[_i]);
    isitl_depth_trainer *trainer = new_trainer(ISITL_ARCHITECTURE_COMPACT, 1);
    isitl_depth_model *model;
    OK(isitl_depth_trainer_set_folds(trainer, 5, &error));
    FAILS(isitl_depth_trainer_train(trainer, frames, &model, &error), ISITL_ERROR_DATA, words[_i]);
    ck_assert_ptr_null(model);
    isitl_depth_trainer_destroy(trainer);
    isitl_frames_destroy(frames);
}
END_TEST

void add_tests(TCase *tests)
{
    train_scene_model();
    tcase_add_test(tests, the_default_learns_both_maps_and_knows_its_error);
    tcase_add_test(tests, the_papers_network_has_its_published_size);
    tcase_add_test(tests, the_papers_examples_turn_and_weigh_the_boundary);
    tcase_add_test(tests, the_papers_networks_learn);
    tcase_add_loop_test(tests, folds_test_every_frame_and_a_seed_repeats, 0, 2);
    tcase_add_test(tests, the_search_beats_chance);
    tcase_add_test(tests, fine_tuning_follows_the_new_depths);
    tcase_add_test(tests, a_few_tracks_calibrate_a_model_to_a_camera);
    tcase_add_loop_test(tests, frames_that_cannot_teach_are_refused, 0, 3);
}
