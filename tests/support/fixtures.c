#include "fixtures.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

double blob_temperature(const blob *b, const double point[3])
{
    double squared = 0;
    for (int axis = 0; axis < 3; axis++)
        squared += pow((point[axis] - (axis ? 0 : b->centre)) / b->widths[axis], 2);
    return 300 + b->rise * exp(-squared);
}

double blob_height(const blob *b, double x, double y)
{
    if (b->keyhole_depth == 0)
        return 0;
    return -b->keyhole_depth * fmax(1 - pow(hypot(x - b->centre, y) / b->keyhole_radius, 2), 0);
}

void blob_sizes(const blob *b, double level, double sizes[3])
{
    const double radius = sqrt(fmax(log(b->rise / (level - 300)), 0));
    for (int axis = 0; axis < 3; axis++)
        sizes[axis] = (axis < 2 ? 2 : 1) * radius * b->widths[axis];
}

sampled plain_grid(void)
{
    return (sampled){{81, 41, 18}, {-232 * MICRON, -101 * MICRON, -85 * MICRON}, 5 * MICRON};
}

void sample_blob(sampled *s, const blob *b)
{
    const int64_t size = s->counts[0] * s->counts[1] * s->counts[2];
    s->temperature = calloc(size, sizeof(double));
    s->metal = calloc(size, sizeof(double));
    for (int64_t i = 0; s->temperature && s->metal && i < size; i++) {
        const int64_t index[3] = {i % s->counts[0], i / s->counts[0] % s->counts[1],
                                  i / s->counts[0] / s->counts[1]};
        double at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = s->origin[axis] + (double)index[axis] * s->cell - s->beam[axis];
        const double point[3] = {cos(s->heading) * at[0] + sin(s->heading) * at[1],
                                 cos(s->heading) * at[1] - sin(s->heading) * at[0], at[2]};
        const double height = blob_height(b, point[0], point[1]);
        s->temperature[i] = blob_temperature(b, point);
        s->metal[i] = height < 0 ? fmin(fmax(0.5 + (height - point[2]) / (2 * s->cell), 0), 1) : 1;
    }
    OK(isitl_field_create(context, &s->field, &error));
    OK(isitl_field_set_grid(s->field, s->counts, s->origin, (double[]){s->cell, s->cell, s->cell},
                            s->centring, &error));
    OK(isitl_field_set_temperature(s->field, ISITL_FLOAT64, s->temperature, NULL, &error));
    if (b->keyhole_depth != 0)
        OK(isitl_field_set_metal_fraction(s->field, ISITL_FLOAT64, s->metal, NULL, &error));
    OK(isitl_field_set_beam(s->field, s->beam[0], s->beam[1], &error));
    OK(isitl_field_set_heading(s->field, s->heading, &error));
    isitl_field_set_name(s->field, "blob");
}

void sampled_free(sampled *s)
{
    isitl_field_destroy(s->field);
    free(s->temperature);
    free(s->metal);
}

isitl_simulation *new_simulation(const char *material, double power, double speed)
{
    isitl_material *alloy;
    isitl_simulation *simulation;
    OK(isitl_material_load(context, material, &alloy, &error));
    OK(isitl_simulation_create(context, alloy, &simulation, &error));
    isitl_material_destroy(alloy);
    OK(isitl_simulation_set(simulation, ISITL_POWER, power, &error));
    OK(isitl_simulation_set(simulation, ISITL_SPEED, speed, &error));
    OK(isitl_simulation_set(simulation, ISITL_SPOT, 70 * MICRON, &error));
    OK(isitl_simulation_set(simulation, ISITL_ABSORPTIVITY, 0.35, &error));
    OK(isitl_simulation_set(simulation, ISITL_SOURCE_DEPTH, 20 * MICRON, &error));
    return simulation;
}

static isitl_field *simulate(const char *material, const double settings[2])
{
    isitl_field *field;
    isitl_simulation *simulation = new_simulation(material, settings[0], settings[1]);
    OK(isitl_simulation_run(simulation, &field, &error));
    isitl_simulation_destroy(simulation);
    return field;
}

isitl_imager *new_imager(isitl_recipe recipe, const double *levels, int32_t count)
{
    isitl_imager *imager;
    OK(isitl_imager_create(context, recipe, &imager, &error));
    if (count)
        OK(isitl_imager_set_levels(imager, levels, count, &error));
    return imager;
}

isitl_dataset *image_sweep(const sweep *s, isitl_imager *imager)
{
    isitl_dataset *dataset = NULL;
    const int count = s->steps[0] * s->steps[1];
    for (int i = 0; i < 2 * count; i++) {
        if (i == count) {
            OK(isitl_dataset_create(imager, &dataset, &error));
            OK(isitl_dataset_add_setting(dataset, "power", NULL, &error));
            OK(isitl_dataset_add_setting(dataset, "speed", NULL, &error));
        }
        const int row = i % count / s->steps[1], column = i % s->steps[1];
        const double settings[2] = {
            s->powers[0] + (s->powers[1] - s->powers[0]) * row / fmax(s->steps[0] - 1, 1),
            s->speeds[0] + (s->speeds[1] - s->speeds[0]) * column / fmax(s->steps[1] - 1, 1)};
        isitl_field *field = simulate(s->material, settings);
        OK(dataset ? isitl_dataset_add(dataset, field, settings, 2, -1, &error)
                   : isitl_imager_survey(imager, field, &error));
        isitl_field_destroy(field);
    }
    isitl_imager_destroy(imager);
    return dataset;
}

isitl_model *learn(const isitl_model *parent, isitl_dataset *dataset, double effort)
{
    isitl_trainer *trainer;
    isitl_model *model;
    OK(isitl_trainer_create(context, &trainer, &error));
    OK(isitl_trainer_set_effort(trainer, effort, &error));
    OK(parent ? isitl_trainer_transfer(trainer, parent, dataset, &model, &error)
              : isitl_trainer_train(trainer, dataset, &model, &error));
    isitl_trainer_destroy(trainer);
    isitl_dataset_destroy(dataset);
    return model;
}

double score_on(const isitl_model *model, const char *material, double power, double speed,
                isitl_metric metric, int32_t level)
{
    const double settings[2] = {power, speed};
    isitl_field *field = simulate(material, settings);
    isitl_evaluation *evaluation;
    OK(isitl_evaluation_create(model, &evaluation, &error));
    OK(isitl_evaluation_survey(evaluation, field, &error));
    OK(isitl_evaluation_add(evaluation, field, settings, 2, &error));
    const double score = isitl_evaluation_score(evaluation, 0, ISITL_MODEL, metric, level);
    isitl_evaluation_destroy(evaluation);
    isitl_field_destroy(field);
    return score;
}

static char folder[256];

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    static char paths[8][512];
    static int next;
    if (!*folder) {
        snprintf(folder, sizeof folder, "%s/isitl-XXXXXX",
                 getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
        ck_assert_ptr_nonnull(mkdtemp(folder));
        atexit(remove_folder);
    }
    char *path = paths[next++ % 8];
    snprintf(path, sizeof paths[0], "%s/%s", folder, name);
    return path;
}

const char *scratch_file(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    OK(isitl_file_replace(path, text, strlen(text), &error));
    return path;
}
