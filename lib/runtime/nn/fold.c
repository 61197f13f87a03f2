/* Folding linear layers: head(branch + skip(x)) = head(branch) + (head skip)(x). */
#include "runtime/nn/network.h"

#include <string.h>

static bool is_linear_pointwise(const itl_layer *layer)
{
    return itl_is_pointwise(layer) && layer->activation == ISITL_IDENTITY &&
           layer->addend == ITL_NONE;
}

/* Whether the last four layers are a separable block and a head that narrows its output. */
bool itl_network_foldable(const itl_network *network)
{
    const int32_t first = network->layer_count - 4;
    if (first < 0)
        return false;
    const itl_layer *skip = &network->layers[first], *filter = skip + 1, *mix = skip + 2;
    const itl_layer *head = skip + 3;
    return is_linear_pointwise(skip) && is_linear_pointwise(head) && filter->input <= first &&
           filter->addend == ITL_NONE && mix->addend == first + 1 && mix->input == first + 2 &&
           head->input == first + 3 && head->shape.channels < skip->shape.channels;
}

/* product[rows][outputs] = factor[rows][inner] times the head's weights. */
static void through_head(const itl_layer *head, const float *weights, const float *factor,
                         int32_t rows, float *product)
{
    const int32_t outputs = head->shape.channels, inner = head->weight_count / outputs;
    for (int32_t i = 0; i < rows * outputs; i++) {
        double sum = 0;
        for (int32_t k = 0; k < inner; k++)
            sum += (double)factor[i / outputs * inner + k] *
                   weights[head->weights + k * outputs + i % outputs];
        product[i] = (float)sum;
    }
}

void itl_network_fold(const itl_network *network, const float *weights, itl_network *folded,
                      float *folded_weights)
{
    const int32_t kept = network->layer_count - (itl_network_foldable(network) ? 4 : 0);
    *folded = (itl_network){.input = network->input};
    itl_network_append(folded, network, 0, kept);
    memset(folded_weights, 0, network->weight_count * sizeof(float));
    memcpy(folded_weights, weights, folded->weight_count * sizeof(float));
    if (kept == network->layer_count)
        return;

    const itl_layer *old = &network->layers[kept], *new = &folded->layers[kept];
    itl_layer skip = old[0], mix = old[2], head = old[3];
    skip.shape.channels = head.shape.channels;
    head.addend = itl_network_add(folded, skip);
    itl_network_add(folded, old[1]);
    mix.addend = ITL_NONE;
    itl_network_add(folded, mix);
    itl_network_add(folded, head);

    memcpy(folded_weights + new[1].weights, weights + old[1].weights,
           (network->weight_count - old[1].weights) * sizeof(float));
    through_head(&old[3], weights, weights + old->weights, old->weight_count / old->shape.channels,
                 folded_weights + new->weights);
    through_head(&old[3], weights, weights + old->bias, 1, folded_weights + new->bias);
}
