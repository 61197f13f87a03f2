/* The networks of both papers, and ours beside each. */
#ifndef ITL_NUMERICS_TRAINING_ARCHITECTURE_H
#define ITL_NUMERICS_TRAINING_ARCHITECTURE_H

#include "runtime/nn/network.h"

enum {
    ITL_LATENT_SIZE = 2 * 4 * 4,
    ITL_EMBEDDING_LAYERS = 3, /* the first layers of a PHPG-NN; the rest are its decoder */
    ITL_ENCODER_LAYERS = 14,  /* the first layers of the autoencoder, with the latent noise last */
};

/* The convolutional autoencoder of doi 10.32604/cmes.2026.078312, 64/32/16/2 down and 2/16/32/64
 * up. */
itl_network itl_autoencoder(float latent_noise);

/* Its latent autoencoder: the half from latent to settings, and the half back, which is also the
 * PHPG-NN's embedding (Eq. 12). */
itl_network itl_latent_encoder(int32_t inputs);
itl_network itl_embedding(int32_t inputs);

/* An embedding followed by the autoencoder's decoder (Eq. 22). */
itl_network itl_paper_network(int32_t inputs);

/* The same kind of network for ray images, which are smooth enough for a far smaller decoder. */
itl_network itl_nested_network(int32_t inputs, int32_t channels);

/* The two blocks of the depth network of doi 10.1007/s00170-023-12384-z. What is zero takes the
 * paper's value. */
typedef struct {
    int32_t kernels[2], channels[2];
} itl_convolutions;

/* A thermal image to one depth map. With 32 pixels along a side it has a quarter of the
 * channels. */
itl_network itl_depth_paper_network(int32_t side, itl_convolutions convolutions);

/* A thermal image to both maps, through a state of a few dozen numbers. */
itl_network itl_depth_compact_network(int32_t side, int32_t width); /* multiplies its channels */

#endif
