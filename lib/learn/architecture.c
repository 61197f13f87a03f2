#include "learn/architecture.h"

static const itl_shape latent = {4, 4, 2};
static const itl_shape hidden = {1, 1, 16};

/* Doubles the image, then mixes its channels. */
static void add_upward_stage(itl_network *network, int32_t channels)
{
    const itl_shape shape = itl_tensor_shape(network, network->layer_count);
    itl_add_transposed(network, shape.channels, 2, 2, 0, ISITL_IDENTITY);
    itl_add_separable_block(network, channels);
}

static void add_paper_decoder(itl_network *network)
{
    for (int32_t channels = 16; channels <= 64; channels *= 2)
        add_upward_stage(network, channels);
    itl_add_pointwise(network, 1, ISITL_IDENTITY);
}

itl_network itl_autoencoder(float latent_noise)
{
    itl_network network = {.input = {32, 32, 1}};
    for (int32_t channels = 64; channels >= 16; channels /= 2) {
        itl_add_separable_block(&network, channels);
        itl_add_max_pool(&network, 2);
    }
    /* The embedding ends in Swish, so the latents that it must reproduce do too. */
    itl_add_pointwise(&network, latent.channels, ISITL_SWISH);
    itl_add_random(&network, ITL_NOISE, latent_noise);
    add_paper_decoder(&network);
    return network;
}

static itl_network three_dense_layers(itl_shape input, itl_shape output, isitl_activation last)
{
    itl_network network = {.input = input};
    itl_add_dense(&network, hidden, ISITL_SWISH);
    itl_add_dense(&network, hidden, ISITL_SWISH);
    itl_add_dense(&network, output, last);
    return network;
}

itl_network itl_latent_encoder(int32_t inputs)
{
    return three_dense_layers(latent, (itl_shape){1, 1, inputs}, ISITL_IDENTITY);
}

itl_network itl_embedding(int32_t inputs)
{
    return three_dense_layers((itl_shape){1, 1, inputs}, latent, ISITL_SWISH);
}

itl_network itl_paper_network(int32_t inputs)
{
    itl_network network = itl_embedding(inputs);
    add_paper_decoder(&network);
    return network;
}

itl_network itl_nested_network(int32_t inputs, int32_t channels)
{
    itl_network network = {.input = {1, 1, inputs}};
    itl_add_dense(&network, (itl_shape){1, 1, 32}, ISITL_SWISH);
    itl_add_dense(&network, hidden, ISITL_SWISH);
    itl_add_dense(&network, (itl_shape){8, 8, 16}, ISITL_SWISH);
    add_upward_stage(&network, 16);
    itl_add_transposed(&network, channels, 2, 2, 0, ISITL_IDENTITY);

    return network;
}
