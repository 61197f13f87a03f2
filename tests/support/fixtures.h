/* Fields with known answers, and models learned from them. */
#ifndef TESTS_FIXTURES_H
#define TESTS_FIXTURES_H

#include "support.h"

#include <isitl/isitl.h>

#define MICRON 1e-6

/* T = 300 + rise exp(-|(p - centre) / widths|^2), in pool coordinates. Its isotherms are half
 * ellipsoids. A paraboloid of gas may be sunk into it, under the centre. */
typedef struct {
    double rise, centre, widths[3];
    double keyhole_depth, keyhole_radius;
} blob;

static const blob plain_blob = {3000, -30 * MICRON, {110 * MICRON, 50 * MICRON, 40 * MICRON}};

double blob_temperature(const blob *b, const double point[3]);
double blob_height(const blob *b, double x, double y);
void blob_sizes(const blob *b, double level, double sizes[3]);

/* A blob on an even grid in host coordinates, with the field that borrows it. */
typedef struct {
    int64_t counts[3];
    double origin[3], cell;
    isitl_centring centring;
    double beam[3], heading;
    double *temperature, *metal;
    isitl_field *field;
} sampled;

/* Nodes 5 um apart, all around `plain_blob`, with the beam at the origin. */
sampled plain_grid(void);
void sample_blob(sampled *s, const blob *b);
void sampled_free(sampled *s);

/* The conduction solver for a material, at 70 um, with a constant absorptivity. */
isitl_simulation *new_simulation(const char *material, double power, double speed);

/* Power and speed on a grid of `steps` x `steps`, between the given limits. */
typedef struct {
    const char *material;
    double powers[2], speeds[2];
    int steps[2];
} sweep;

/* Surveys the sweep, images it, and destroys the imager. */
isitl_dataset *image_sweep(const sweep *s, isitl_imager *imager);
isitl_imager *new_imager(isitl_recipe recipe, const double *levels, int32_t count);

/* Trains, or with a parent transfers, and destroys the dataset. */
isitl_model *learn(const isitl_model *parent, isitl_dataset *dataset, double effort);

/* A model's score on one simulation. */
double score_on(const isitl_model *model, const char *material, double power, double speed,
                isitl_metric metric, int32_t level);

/* A path in a folder that is removed after the test. The text is valid for the next few calls. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *text);

#endif
