/* What peers.py calls through ctypes: the engine's insides, and loops that time them from C. */
#include "numerics/training/architecture.h"
#include "numerics/training/batch_inference.h"
#include "numerics/training/training_loop.h"
#include "runtime/camera/depth.h"
#include "timer.h"

#include <isitl/isitl.h>

/* 0 is the paper's PHPG-NN, 1 its autoencoder without noise so that a peer can match it, 2 the
 * nested PHPG-NN, and 3 and 4 the compact and the paper's depth networks. */
void bench_network(int32_t which, itl_network *network, float *weights);
void bench_fold(const itl_network *network, const float *weights, itl_network *folded,
                float *folded_weights);

/* The output, and the gradient of its mean squared difference from the target. */
int bench_gradient(const itl_network *network, const float *weights, int32_t batch,
                   const float *input, const float *target, float *output, float *gradient);

/* Each returns the seconds for one repetition, or a negative number. */
double bench_forward(const itl_network *network, const float *weights, const float *input,
                     int32_t repeats);
double bench_steps(const itl_network *network, float *weights, const float *images,
                   const float *targets, int32_t batch, int32_t threads, int32_t steps);
double bench_predict(const char *path, const double *inputs, int32_t repeats);
double bench_query(const char *path, const double *inputs, const double *points, int64_t count,
                   double *temperatures, int32_t repeats);

/* Sends all later training and batches to the GPU, however short they are. Returns 0 on success. */
int bench_use_gpu(void);

/* Runs `count` inputs. Sets the seconds for a batch: with the transfers, and then without them. */
int bench_batches(const itl_network *network, const float *weights, const float *inputs,
                  int32_t count, float *outputs, double seconds[2]);

/* Loads the depth model for the calls below, and returns its weights, or NULL. */
const float *bench_depth_load(const char *path, itl_network *network);

/* A camera and what it has filmed. A table, if given, turns counts to temperatures. */
typedef struct {
    int32_t side, type, count, table_rows;
    double pixel_size;
    const char *frames;
    const double *headings, *signals, *temperatures;
} bench_film;

/* Predicts `repeats` frames, going round the film, and keeps the seconds of each. `maps`, which may
 * be NULL, receives [repeats][2][side][side]. Returns the number of frames that were refused. */
int32_t bench_depth_stream(const bench_film *film, int32_t repeats, double *seconds, float *maps);

static isitl_depth_model *depth_model;

static isitl_context *context_on(int32_t threads)
{
    static isitl_context *context;
    if (!context)
        isitl_context_create(&context, NULL);
    isitl_context_set_threads(context, threads, NULL);
    return context;
}

void bench_network(int32_t which, itl_network *network, float *weights)
{
    *network = (itl_network[]){itl_paper_network(2), itl_autoencoder(0), itl_nested_network(2, 7),
                               itl_depth_compact_network(64, 1),
                               itl_depth_paper_network(64, (itl_convolutions){})}[which];
    itl_random random = itl_random_stream(1, 0, 0);
    itl_weights_initialise(network, &random, weights);
}

void bench_fold(const itl_network *network, const float *weights, itl_network *folded,
                float *folded_weights)
{
    itl_network_fold(network, weights, folded, folded_weights);
}

int bench_gradient(const itl_network *network, const float *weights, int32_t batch,
                   const float *input, const float *target, float *output, float *gradient)
{
    itl_arena arena = itl_arena_on(context_on(1));
    itl_tape tape;
    if (itl_tape_init(&tape, network, batch, &arena, NULL))
        return itl_arena_end(&arena, ISITL_ERROR_MEMORY);
    const size_t outputs = batch * itl_output_size(network);
    memcpy(tape.plan.tensors[0], input, batch * itl_tensor_size(network, 0) * sizeof(float));
    memcpy(output, itl_plan_forward(&tape.plan, weights, batch), outputs * sizeof(float));
    for (size_t i = 0; i < outputs; i++)
        tape.tensor_gradients[network->layer_count][i] =
            2 * (output[i] - target[i]) / (float)outputs;
    itl_tape_backward(&tape, weights, batch, network->layer_count);
    memcpy(gradient, tape.weight_gradient, network->weight_count * sizeof(float));
    return itl_arena_end(&arena, ISITL_OK);
}

double bench_forward(const itl_network *network, const float *weights, const float *input,
                     int32_t repeats)
{
    itl_arena arena = itl_arena_on(context_on(1));
    itl_plan plan;
    const bool ready = !itl_plan_init(&plan, network, 1, ITL_SINGLES, &arena, NULL);
    const double start = seconds_now();
    for (int32_t i = 0; ready && i < repeats; i++) {
        memcpy(plan.tensors[0], input, itl_tensor_size(network, 0) * sizeof(float));
        itl_plan_forward(&plan, weights, 1);
    }
    const double each = (seconds_now() - start) / repeats;
    itl_arena_free(&arena);
    return ready ? each : -1;
}

typedef struct {
    int32_t first, last;
    double times[2];
} timed_steps;

static void note_time(void *user, const char *, int32_t step, double)
{
    timed_steps *timed = user;
    if (step == timed->first || step == timed->last)
        timed->times[step == timed->last] = seconds_now();
}

double bench_steps(const itl_network *network, float *weights, const float *images,
                   const float *targets, int32_t batch, int32_t threads, int32_t steps)
{
    const itl_rows rows = {images, targets, itl_tensor_size(network, 0), itl_output_size(network)};
    const itl_fit fit = {
        "benchmark",      network, weights, network->layer_count,
        itl_rows_example, &rows,   batch,   .schedule = {steps, batch, 1e-6, 0.01}};
    isitl_context *context = context_on(threads);
    /* The first step touches fresh memory, as a peer's warm-up does, so it is not timed. On a GPU,
     * nor are the steps that fill and empty the pipeline. */
    const int32_t margin = itl_device(context) ? 24 : 0;
    timed_steps timed = {margin, steps - ITL_MAX(margin, 1)};
    isitl_context_set_monitor(context, note_time, &timed);
    const isitl_status status = itl_fit_run(context, &fit, NULL, NULL);
    isitl_context_set_monitor(context, NULL, NULL);
    return status ? -1 : (timed.times[1] - timed.times[0]) / (timed.last - timed.first);
}

/* Times `repeats` predictions, each with the pool's size, or as many queries if there are
 * points. */
static double time_pool(const char *path, const double *inputs, int32_t repeats,
                        const double *points, int64_t count, double *temperatures)
{
    isitl_model *model;
    isitl_pool *pool = NULL;
    bool good = !isitl_model_load(context_on(1), path, &model, NULL) &&
                !isitl_pool_create(model, &pool, NULL);
    double start = seconds_now(), sizes[3];
    for (int32_t i = 0; good && i < repeats; i++)
        good = !isitl_pool_predict(pool, inputs, isitl_model_input_count(model), NULL) &&
               !isitl_pool_size(pool, 0, sizes, NULL);
    double each = (seconds_now() - start) / repeats;
    if (good && count) {
        start = seconds_now();
        for (int32_t i = 0; good && i < repeats; i++)
            good = !isitl_pool_temperature(pool, points, count, temperatures, NULL, NULL);
        each = (seconds_now() - start) / repeats;
    }
    isitl_pool_destroy(pool);
    isitl_model_destroy(model);
    return good ? each : -1;
}

double bench_predict(const char *path, const double *inputs, int32_t repeats)
{
    return time_pool(path, inputs, repeats, NULL, 0, NULL);
}

double bench_query(const char *path, const double *inputs, const double *points, int64_t count,
                   double *temperatures, int32_t repeats)
{
    return time_pool(path, inputs, repeats, points, count, temperatures);
}

int bench_use_gpu(void)
{
    static isitl_backend backend;
    static itl_gpu gpu;
    isitl_context *context = context_on(1);
    if (isitl_context_choose_backend(context, "cuda", nullptr))
        return 1;
    gpu = *itl_gpu_of(itl_device(context));
    gpu.start_seconds = -INFINITY;
    backend = *context->backend;
    backend.device = &gpu.device;
    return isitl_context_set_backend(context, &backend, nullptr);
}

static void leave_input(void *, int32_t, float *)
{
}

static isitl_status leave_output(void *, int32_t, const float *, isitl_error *)
{
    return ISITL_OK;
}

int bench_batches(const itl_network *network, const float *weights, const float *inputs,
                  int32_t count, float *outputs, double seconds[2])
{
    constexpr int32_t REPEATS = 200;
    itl_arena arena = itl_arena_on(context_on(0));
    itl_runner runner;
    bool failed = itl_runner_init(&runner, network, weights, &arena, nullptr) ||
                  itl_runner_run(&runner, inputs, count, outputs, nullptr);
    double start = seconds_now();
    failed = failed || itl_runner_run(&runner, inputs, count, outputs, nullptr);
    seconds[0] = (seconds_now() - start) / count * ITL_DEVICE_BATCH;
    runner.pipeline.input_size = runner.pipeline.output_size = 1;
    start = seconds_now();
    failed = failed || itl_pipeline_run(&runner.pipeline, REPEATS, leave_input, leave_output,
                                        nullptr, nullptr);
    seconds[1] = (seconds_now() - start) / REPEATS;
    itl_runner_finish(&runner);
    itl_arena_free(&arena);
    return failed;
}

const float *bench_depth_load(const char *path, itl_network *network)
{
    isitl_depth_model_destroy(depth_model);
    if (isitl_depth_model_load(context_on(1), path, &depth_model, NULL))
        return NULL;
    *network = depth_model->description->network;
    return depth_model->weights;
}

int32_t bench_depth_stream(const bench_film *film, int32_t repeats, double *seconds, float *maps)
{
    isitl_camera *camera;
    isitl_depth *depth = NULL;
    const size_t bytes = itl_scalar_size(film->type) * film->side * film->side;
    const size_t size = itl_window_size(&depth_model->description->optics);
    const bool ready =
        !isitl_camera_create(context_on(1), film->side, film->side, film->pixel_size, &camera,
                             NULL) &&
        !(film->table_rows && isitl_camera_set_table(camera, film->signals, film->temperatures,
                                                     film->table_rows, NULL)) &&
        !isitl_depth_create(depth_model, camera, &depth, NULL);
    int32_t refused = ready ? 0 : repeats;
    for (int32_t i = 0; ready && i < repeats; i++) {
        double results[ISITL_DEPTH_RESULTS];
        const double start = seconds_now();
        refused +=
            isitl_depth_place(depth, NAN, NAN, film->headings[i % film->count], NULL) ||
            isitl_depth_predict(depth, film->type, film->frames + i % film->count * bytes, 0, NULL);
        isitl_depth_results(depth, results);
        seconds[i] = seconds_now() - start;
        for (int map = 0; maps && map < ITL_MAPS; map++, maps += size)
            memcpy(maps, isitl_depth_map(depth, map), size * sizeof(float));
    }
    isitl_depth_destroy(depth);
    isitl_camera_destroy(camera);
    return refused;
}
