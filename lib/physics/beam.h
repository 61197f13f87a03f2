/* How a round beam's power is spread over its radius. */
#ifndef ITL_PHYSICS_BEAM_H
#define ITL_PHYSICS_BEAM_H

#include "runtime/core/context.h"

constexpr int ITL_ANNULI = 512;

/* The intensity is even within each of ITL_ANNULI rings of equal width. Lengths are in spots, so
 * one profile serves a sweep over the spot. */
typedef struct {
    double reach;                   /* the outermost ring's radius */
    float enclosed[ITL_ANNULI + 1]; /* the share of the power inside each ring's edge */
} itl_beam_profile;

/* The spot is the diameter at 1/e^2 of the peak. */
void itl_profile_gaussian(itl_beam_profile *profile);

void itl_profile_top_hat(itl_beam_profile *profile);

/* A ring with a Gaussian cross-section, whose outer 1/e^2 edge is the spot, around a Gaussian core.
 * Both widths are between 1/e^2 points. */
void itl_profile_ring(itl_beam_profile *profile, double ring_width, double core_share,
                      double core_width);

/* Linear between intensities in any unit at rising radii, and zero beyond the last. The spot is the
 * profile's second-moment diameter (D4 sigma), which `diameter` receives. */
isitl_status itl_profile_measured(itl_beam_profile *profile, const double *radii,
                                  const double *intensities, int32_t count, double *diameter,
                                  isitl_error *error);

/* The second-moment diameter, which is 1 for a Gaussian. */
double itl_profile_diameter(const itl_beam_profile *profile);

/* The share of the power within a radius, and its inverse. */
double itl_profile_enclosed(const itl_beam_profile *profile, double radius);
float itl_profile_radius(const itl_beam_profile *profile, float share);

#endif
