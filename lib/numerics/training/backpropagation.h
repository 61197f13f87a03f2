/* Backpropagation through a plan. */
#ifndef ITL_NUMERICS_TRAINING_BACKPROPAGATION_H
#define ITL_NUMERICS_TRAINING_BACKPROPAGATION_H

#include "runtime/core/random.h"
#include "runtime/nn/plan.h"

typedef struct {
    itl_plan plan;
    float *tensor_gradients[ITL_MAX_LAYERS + 1];
    float *draws[ITL_MAX_LAYERS]; /* staged random numbers */
    float *scratch;
    float *patches; /* the scratch of pooled convolutions */
    /* Laid out as the weights. Each backward pass adds to it, but the GPU's products replace their
     * parts of it. */
    float *weight_gradient;
} itl_tape;

/* Where the host writes what is meant for a buffer: with no device, the buffer itself. */
isitl_status itl_stage(const isitl_device *device, float *buffer, size_t count, float **staged,
                       itl_arena *arena, isitl_error *error);

isitl_status itl_tape_init(itl_tape *tape, const itl_network *network, int32_t capacity,
                           itl_arena *arena, isitl_error *error);

/* Draws the dropout masks and the noise of one sample, before each forward pass. On a device,
 * a batch of them must then be sent. */
void itl_tape_draw(const itl_tape *tape, int32_t sample, itl_random *random);
void itl_tape_send(const itl_tape *tape, int32_t batch);

/* The GPU draws the same numbers itself, from each sample's stream, which is in its memory. */
void itl_tape_draw_on_gpu(const itl_tape *tape, int32_t batch, const itl_random *streams);

/* After a forward pass, and with the output's gradient in the last of `tensor_gradients`.
 * Layers from `trainable` on are frozen: they only pass the gradient back. */
void itl_tape_backward(const itl_tape *tape, const float *weights, int32_t batch,
                       int32_t trainable);

/* The gradient of a network's weights, from that of what itl_network_fold made of them. */
void itl_unfold_gradient(const itl_network *network, const float *weights,
                         const itl_network *folded, const float *folded_gradient, float *gradient);

/* He initialisation for convolutions, and uniform within 1 / sqrt(fan-in) for dense layers. */
void itl_weights_initialise(const itl_network *network, itl_random *random, float *weights);

#endif
