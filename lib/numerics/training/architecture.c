#include "numerics/training/architecture.h"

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
        itl_add_max_pool(&network, 2, ISITL_IDENTITY);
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

itl_network itl_depth_paper_network(int32_t side, itl_convolutions convolutions)
{
    itl_network network = {.input = {side, side, 1}};
    int32_t channels = 0;
    for (int block = 0; block < 2; block++) {
        channels = convolutions.channels[block] ? convolutions.channels[block]
                   : side <= 32                 ? 32
                                                : 128;
        itl_add_convolution(&network, channels,
                            convolutions.kernels[block] ? convolutions.kernels[block] : 5, 1, 1,
                            ISITL_IDENTITY);
        /* A rectifier gives the same after the pooling as before it, for a ninth of the work. */
        itl_add_max_pool(&network, 3, ISITL_RELU);
        itl_add_random(&network, ITL_DROPOUT, 0.1f);
    }
    itl_add_dense(&network, (itl_shape){1, 1, 16 * channels}, ISITL_RELU);
    itl_add_dense(&network, network.input,
                  ISITL_IDENTITY); /* the loss and the predictor rectify it */
    return network;
}

/* The weights are few enough to stay in a core's second cache, which is what bounds the frame rate.
 * So the two widest layers each meet the state through a narrow linear one. */
itl_network itl_depth_compact_network(int32_t side, int32_t width)
{
    const itl_shape state = {1, 1, 96};
    itl_network network = {.input = {side, side, 1}};
    itl_add_convolution(&network, 8 * width, 4, 4, 0, ISITL_SWISH);
    itl_add_convolution(&network, 48 * width, 4, 4, 0, ISITL_SWISH);
    itl_add_pointwise(&network, 16 * width, ISITL_IDENTITY);
    /* With the skip connections this makes a linear path, which behaves beyond the training
     * runs. */
    itl_add_dense(&network, state, ISITL_IDENTITY);
    for (int block = 0; block < 2; block++)
        itl_network_add(&network, (itl_layer){ITL_DENSE, ISITL_SWISH, network.layer_count,
                                              network.layer_count, 1, 1, .shape = state});
    itl_add_dense(&network, (itl_shape){1, 1, 24}, ISITL_IDENTITY);
    itl_add_dense(&network, (itl_shape){side / 8, side / 8, 24}, ISITL_SWISH);
    itl_add_transposed(&network, 2, 8, 8, 0, ISITL_IDENTITY);
    return network;
}
