#include "numerics/training/backpropagation.h"

isitl_status itl_stage(const isitl_device *device, float *buffer, size_t count, float **staged,
                       itl_arena *arena, isitl_error *error)
{
    *staged = buffer;
    if (device)
        ITL_NEW(*staged, count, arena, error);
    return ISITL_OK;
}

isitl_status itl_tape_init(itl_tape *tape, const itl_network *network, int32_t capacity,
                           itl_arena *arena, isitl_error *error)
{
    *tape = (itl_tape){0};
    ITL_TRY(itl_plan_init(&tape->plan, network, capacity, ITL_TRAINING, arena, error));
    const isitl_device *device = tape->plan.backend.device;
    size_t merged = 0, patches = 0;
    for (int32_t index = 0; index < network->layer_count; index++) {
        const itl_layer *layer = &network->layers[index];
        if (tape->plan.fusions[index] == ITL_POOLED) {
            const isitl_matmul product = itl_layer_product(network, layer, 1);
            patches = ITL_MAX(patches, product.n * itl_round_up(product.k, ISITL_PATCH_MULTIPLE));
            continue;
        }
        const size_t size = capacity * itl_shape_size(layer->shape);
        ITL_NEW_ON(device, tape->tensor_gradients[index + 1], size, arena, error);
        merged = ITL_MAX(merged, size);
        if (itl_is_random(layer) && !itl_plan_gpu(&tape->plan))
            ITL_TRY(itl_stage(device, tape->plan.slopes[index], size, &tape->draws[index], arena,
                              error));
    }
    ITL_NEW(tape->patches, 2 * patches, arena, error);
    ITL_NEW_ON(device, tape->scratch, merged, arena, error);
    ITL_NEW_ON(device, tape->weight_gradient, network->weight_count, arena, error);
    return ISITL_OK;
}

void itl_tape_draw(const itl_tape *tape, int32_t sample, itl_random *random)
{
    const itl_network *network = tape->plan.network;
    for (int32_t index = 0; index < network->layer_count; index++) {
        const itl_layer *layer = &network->layers[index];
        if (!itl_is_random(layer))
            continue;
        const size_t size = itl_shape_size(layer->shape);
        float *numbers = tape->draws[index] + sample * size;
        for (size_t i = 0; i < size; i++)
            numbers[i] = itl_draw_value(layer->kind == ITL_NOISE, layer->amount, random);
    }
}

void itl_tape_draw_on_gpu(const itl_tape *tape, int32_t batch, const itl_random *streams)
{
    const itl_plan *plan = &tape->plan;
    uint64_t used = 0;
    for (int32_t index = 0; index < plan->network->layer_count; index++) {
        const itl_layer *layer = &plan->network->layers[index];
        if (!itl_is_random(layer))
            continue;
        const itl_draw draw = {layer->kind == ITL_NOISE,
                               layer->amount,
                               batch,
                               (int32_t)itl_shape_size(layer->shape),
                               streams,
                               used,
                               plan->slopes[index]};
        itl_plan_gpu(plan)->draw(&draw);
        used += (uint64_t)draw.size * (draw.noise ? 2 : 1);
    }
}

void itl_tape_send(const itl_tape *tape, int32_t batch)
{
    const itl_plan *plan = &tape->plan;
    for (int32_t index = 0; index < plan->network->layer_count; index++)
        if (tape->draws[index])
            itl_copy(plan->backend.device, plan->slopes[index], tape->draws[index],
                     batch * itl_tensor_size(plan->network, index + 1));
}

/* One layer's backward step. */
typedef struct {
    const itl_tape *tape;
    const itl_layer *layer;
    int32_t batch;
    const float *weights, *input;
    const float *gradient;  /* of the layer's sums */
    float *weight_gradient; /* NULL if frozen */
    float *input_gradient;  /* NULL for the network's input */
    isitl_epilogue merge;   /* adds what other readers of the input have already sent back */
    float *input_slopes;    /* on the GPU: NULL, or slopes to multiply by the input's gradient */
} step;

/* With Y = X W, the gradients are dW = X^T dY and dX = dY W^T. A convolution's X is its input's
 * patches, and a transposed convolution's dY is its gradient's patches. */
static void backward_product(const step *s)
{
    const itl_plan *plan = &s->tape->plan;
    const itl_gpu *gpu = itl_plan_gpu(plan);
    const isitl_window window = itl_layer_window(plan->network, s->layer, s->batch);
    const isitl_matmul forward = itl_layer_product(plan->network, s->layer, s->batch);
    const bool unfolded = itl_is_unfolded(s->layer), transposed = s->layer->kind == ITL_TRANSPOSED;
    isitl_matmul of_weights = {.m = forward.k,
                               .n = forward.n,
                               .k = forward.m,
                               .a_transposed = true,
                               .a = s->input,
                               .b = s->gradient,
                               .c = s->weight_gradient};
    isitl_matmul of_input = {.m = forward.m,
                             .n = forward.k,
                             .k = forward.n,
                             .b_transposed = true,
                             .a = s->gradient,
                             .b = s->weights,
                             .c = s->input_gradient,
                             .epilogue = s->merge};
    if (gpu) {
        if (s->input_gradient)
            gpu->product(&(itl_fused_product){of_input,
                                              unfolded     ? ITL_PATCHES_IN_C
                                              : transposed ? ITL_PATCHES_IN_A
                                                           : ITL_NO_PATCHES,
                                              window, s->input_slopes});
        if (s->weight_gradient)
            gpu->product(&(itl_fused_product){of_weights,
                                              unfolded     ? ITL_PATCHES_IN_A
                                              : transposed ? ITL_PATCHES_IN_B
                                                           : ITL_NO_PATCHES,
                                              window});
        return;
    }
    if (transposed) {
        plan->backend.unfold(&window, s->gradient, plan->patches);
        of_weights.b = of_input.a = plan->patches;
    } else if (unfolded) {
        if (s->weight_gradient)
            plan->backend.unfold(&window, s->input, plan->patches);
        of_weights.a = of_input.c = plan->patches;
        of_input.epilogue = (isitl_epilogue){};
    }
    of_weights.epilogue.addend = s->weight_gradient;
    if (s->weight_gradient)
        plan->backend.matmul(&of_weights);
    if (s->input_gradient)
        plan->backend.matmul(&of_input);
    if (s->input_gradient && unfolded)
        plan->backend.fold(&window, plan->patches, &s->merge, s->input_gradient);
}

static void backward_depthwise(const step *s)
{
    const isitl_backend *backend = &s->tape->plan.backend;
    const isitl_window window = itl_layer_window(s->tape->plan.network, s->layer, s->batch);
    if (s->weight_gradient)
        backend->depthwise_gradient(&window, s->input, s->gradient, s->weight_gradient);
    if (s->input_gradient)
        backend->depthwise(&window, s->gradient, s->weights, true, &s->merge, s->input_gradient);
}

/* Through a pooling, and through the step's own layer too if that is the convolution before it. */
static void backward_pooling(const step *s, int32_t pooling)
{
    const itl_plan *plan = &s->tape->plan;
    const isitl_window window =
        itl_layer_window(plan->network, &plan->network->layers[pooling], s->batch);
    float *target = s->merge.addend ? s->tape->scratch : s->input_gradient;
    if (s->layer->kind == ITL_CONVOLUTION && (target || s->weight_gradient))
        plan->backend.pooled_gradient(&(isitl_pooled_gradient){
            itl_layer_window(plan->network, s->layer, s->batch), window, s->input, s->weights,
            s->gradient, plan->argmax[pooling], s->weight_gradient, target, s->tape->patches});
    else if (target)
        plan->backend.max_pool_gradient(&window, plan->argmax[pooling], s->gradient, target);
    if (s->merge.addend)
        plan->backend.add(s->batch * itl_tensor_size(plan->network, s->layer->input), target,
                          s->merge.addend, s->input_gradient);
}

/* The gradient of each tensor so far, or NULL. One that is only passed on is not copied: it points
 * at its source until something has to be added to it. */
typedef const float *gradients[ITL_MAX_LAYERS + 1];

static void pass_on(const itl_tape *tape, gradients known, int32_t tensor, int32_t batch,
                    const float *gradient)
{
    if (tensor <= 0)
        return;
    if (known[tensor]) {
        tape->plan.backend.add(batch * itl_tensor_size(tape->plan.network, tensor), known[tensor],
                               gradient, tape->tensor_gradients[tensor]);
        gradient = tape->tensor_gradients[tensor];
    }
    known[tensor] = gradient;
}

/* The slopes that the gradient of a tensor is multiplied by, on its way into the layer that made
 * it. NULL if there are none. */
static float *slopes_of(const itl_plan *plan, int32_t tensor)
{
    return tensor && plan->network->layers[tensor - 1].kind != ITL_NOISE ? plan->slopes[tensor - 1]
                                                                         : NULL;
}

/* On the GPU, that multiplication is part of the product that completes the tensor's gradient,
 * which belongs to the first layer that reads the tensor. Returns that layer, or NULL if there is
 * none. */
static const itl_layer *layer_applying_slopes(const itl_plan *plan, int32_t tensor)
{
    const itl_network *network = plan->network;
    for (int32_t index = tensor; itl_plan_gpu(plan) && index < network->layer_count; index++) {
        const itl_layer *reader = &network->layers[index];
        if (reader->input == tensor || reader->addend == tensor)
            return reader->input == tensor && itl_is_product(reader) ? reader : NULL;
    }
    return NULL;
}

static void backward_layer(const itl_tape *tape, gradients known, int32_t index,
                           const float *weights, int32_t batch, int32_t trainable)
{
    const itl_plan *plan = &tape->plan;
    const size_t count = batch * itl_tensor_size(plan->network, index + 1);
    /* A pooled convolution takes its step here too, so it has no gradient of its own to wait
     * for. */
    const int32_t first = index - (index > 0 && plan->fusions[index - 1] == ITL_POOLED);
    const itl_layer *layer = &plan->network->layers[first];
    const bool frozen = first >= trainable;
    const float *gradient = known[index + 1];
    pass_on(tape, known, layer->addend, batch, gradient);
    if (slopes_of(plan, index + 1)) {
        if (!layer_applying_slopes(plan, index + 1))
            plan->backend.multiply(count, gradient, plan->slopes[index], plan->slopes[index]);
        gradient = plan->slopes[index];
    }
    if (itl_is_random(layer)) {
        pass_on(tape, known, layer->input, batch, gradient);
        return;
    }
    if (!frozen && layer->bias != ITL_NONE) {
        const int32_t biases =
            layer->kind == ITL_DENSE ? (int32_t)(count / batch) : layer->shape.channels;
        plan->backend.sum_rows(count / biases, biases, gradient,
                               tape->weight_gradient + layer->bias);
    }

    step s = {.tape = tape,
              .layer = layer,
              .batch = batch,
              .weights = weights + layer->weights,
              .input = plan->tensors[layer->input],
              .gradient = gradient,
              .weight_gradient = frozen ? NULL : tape->weight_gradient + layer->weights,
              .input_gradient = tape->tensor_gradients[layer->input],
              .merge.addend = known[layer->input],
              .input_slopes = layer_applying_slopes(plan, layer->input) == layer
                                  ? slopes_of(plan, layer->input)
                                  : NULL};
    if (plan->argmax[index])
        backward_pooling(&s, index);
    else if (layer->kind == ITL_DEPTHWISE)
        backward_depthwise(&s);
    else
        backward_product(&s);
    known[layer->input] = s.input_gradient;
}

void itl_tape_backward(const itl_tape *tape, const float *weights, int32_t batch, int32_t trainable)
{
    const int32_t layers = tape->plan.network->layer_count;
    gradients known = {0};
    known[layers] = tape->tensor_gradients[layers];
    for (int32_t index = layers - 1; index >= 0; index--)
        if (known[index + 1])
            backward_layer(tape, known, index, weights, batch, trainable);
}

/* The folded skip is its weights and its bias, as one more row, times the head's. */
void itl_unfold_gradient(const itl_network *network, const float *weights,
                         const itl_network *folded, const float *folded_gradient, float *gradient)
{
    const itl_layer *skip = &network->layers[network->layer_count - 4], *head = skip + 3,
                    *merged = &folded->layers[folded->layer_count - 4];
    memcpy(gradient, folded_gradient, skip->weights * sizeof(float));
    memcpy(gradient + skip[1].weights, folded_gradient + merged[1].weights,
           (network->weight_count - skip[1].weights) * sizeof(float));
    const int32_t inner = skip->shape.channels, outputs = head->shape.channels,
                  rows = skip->weight_count / inner;
    for (int32_t row = 0; row <= rows; row++) {
        const int32_t own = row < rows ? skip->weights + row * inner : skip->bias;
        const float *sent =
            folded_gradient + (row < rows ? merged->weights + row * outputs : merged->bias);
        memset(gradient + own, 0, inner * sizeof(float));
        for (int32_t output = 0; output < outputs; output++)
            for (int32_t k = 0; k < inner; k++) {
                const int32_t place = head->weights + k * outputs + output;
                gradient[own + k] += sent[output] * weights[place];
                gradient[place] += sent[output] * weights[own + k];
            }
    }
}

static double fan_in(const itl_network *network, const itl_layer *layer)
{
    const double taps = layer->kernel * layer->kernel;
    if (layer->kind == ITL_DEPTHWISE)
        return taps;
    const double inputs = itl_layer_product(network, layer, 1).k;
    return layer->kind == ITL_TRANSPOSED ? inputs * taps / (layer->stride * layer->stride) : inputs;
}

void itl_weights_initialise(const itl_network *network, itl_random *random, float *weights)
{
    memset(weights, 0, network->weight_count * sizeof(float));
    for (const itl_layer *layer = network->layers; layer < network->layers + network->layer_count;
         layer++) {
        if (!layer->weight_count)
            continue;
        const double scale = 1 / sqrt(fan_in(network, layer));
        /* He's factor of two makes up for a rectifier, so a linear layer goes without. */
        const bool pooled =
            layer + 1 < network->layers + network->layer_count && layer[1].kind == ITL_MAX_POOL;
        const double gain = layer->activation || (pooled && layer[1].activation) ? sqrt(2) : 1;
        for (int32_t i = 0; i < layer->weight_count; i++)
            weights[layer->weights + i] =
                (float)(layer->kind == ITL_DENSE ? itl_random_between(random, -scale, scale)
                                                 : gain * scale * itl_random_normal(random));
        for (size_t i = 0; layer->kind == ITL_DENSE && i < itl_shape_size(layer->shape); i++)
            weights[layer->bias + i] = (float)itl_random_between(random, -scale, scale);
    }
}
