#include "numerics/training/steps.h"

constexpr int32_t STEPS_PER_PROGRESS = 16;

isitl_status itl_sampler_init(itl_sampler *sampler, const itl_fit *fit, itl_arena *arena,
                              isitl_error *error)
{
    *sampler = (itl_sampler){.fit = fit, .next = fit->example_count};
    ITL_NEW(sampler->order, fit->example_count, arena, error);
    for (int32_t i = 0; i < fit->example_count; i++)
        sampler->order[i] = i;
    return ISITL_OK;
}

void itl_sampler_draw(itl_sampler *sampler, int32_t step, int32_t *indices)
{
    const itl_fit *fit = sampler->fit;
    for (int32_t slot = 0; slot < fit->schedule.batch; slot++) {
        if (sampler->next == fit->example_count) {
            itl_random random = itl_random_stream(~fit->seed, step, slot);
            itl_random_shuffle(&random, sampler->order, fit->example_count);
            sampler->next = 0;
        }
        indices[slot] = sampler->order[sampler->next++];
    }
}

itl_random itl_make_example(const itl_fit *fit, int32_t step, int32_t slot, int32_t index,
                            const itl_example *arrays, size_t row)
{
    const size_t inputs = itl_tensor_size(fit->network, 0), outputs = itl_output_size(fit->network);
    itl_random random = itl_random_stream(fit->seed, step, slot);
    fit->example(fit->source, index, &random,
                 &(itl_example){arrays->input + row * inputs, arrays->target + row * outputs,
                                arrays->weight + row * outputs});
    return random;
}

double itl_output_share(const itl_fit *fit)
{
    return 1 / ((double)itl_output_size(fit->network) * fit->schedule.batch);
}

isitl_loss itl_forward_to_loss(const itl_fit *fit, const itl_tape *tape, const float *weights,
                               int32_t count, const itl_example *arrays)
{
    return (isitl_loss){.output = itl_plan_forward(&tape->plan, weights, count),
                        .target = arrays->target,
                        .weight = arrays->weight,
                        .gradient = tape->tensor_gradients[fit->network->layer_count],
                        .scale = (float)(2 * itl_output_share(fit)),
                        .knee = fit->knee,
                        .rectified = fit->rectified};
}

isitl_adamw itl_optimiser_of(const itl_fit *fit)
{
    const int32_t memory = fit->schedule.memory;
    return (isitl_adamw){.decay = (float)fit->schedule.decay,
                         .beta1 = 0.9f,
                         .beta2 = memory ? 1 - 1 / (float)memory : 0.999f,
                         .epsilon = 1e-8f};
}

itl_step_factors itl_factors_of_step(const itl_fit *fit, int32_t step)
{
    const isitl_adamw optimiser = itl_optimiser_of(fit);
    const double warm_up = fmin(1, (step + 1) / (0.03 * fit->schedule.steps));
    const double cosine = (1 + cos(ITL_PI * step / fit->schedule.steps)) / 2;
    return (itl_step_factors){.rate = (float)(fit->schedule.rate * warm_up * cosine),
                              .correction1 = (float)(1 / (1 - pow(optimiser.beta1, step + 1))),
                              .correction2 = (float)(1 / (1 - pow(optimiser.beta2, step + 1)))};
}

isitl_status itl_report_step(const isitl_context *context, const itl_fit *fit, int32_t step,
                             double loss, double *mean_loss, isitl_error *error)
{
    const int32_t steps = fit->schedule.steps, tail = steps / 20 + 1, done = step + 1;
    if (!isfinite(loss))
        return ITL_FAIL(error, ISITL_ERROR_DATA, "%s diverged at step %d: try another seed",
                        fit->stage, step);
    if (context->monitor)
        context->monitor(context->monitor_user, fit->stage, step, loss);
    if (step >= steps - tail)
        *mean_loss += loss / tail;
    return done % STEPS_PER_PROGRESS || done == steps
               ? ISITL_OK
               : itl_progress(context, fit->stage, (double)done / steps, error);
}
