/* The solidification front: its gradient, growth rate and cooling rate, against height. */
#include "plot/canvas.h"

enum {
    AROUND = 33, /* vertices in each ring of a pool's mesh */
    RINGS = (ISITL_MESH_VERTICES - 2) / AROUND
};

typedef struct {
    double vertices[ISITL_MESH_VERTICES][3], front[ISITL_MESH_VERTICES][3];
    double dots[ISITL_MESH_VERTICES][2], keel[RINGS][2];
} front_picture;

static void draw_quantity(isitl_figure *f, front_picture *p, int quantity)
{
    static const char *const labels[] = {"gradient G (K/" MICROMETRES ")", "growth rate R (mm/s)",
                                         "cooling rate (K/\u00b5s)"};
    static const double units[] = {1e-6, 1e3, 1e-6};
    panel box = {70 + 310 * quantity, 55, 235, 260, {0, 1e-9}, {-1, 1}};
    for (int32_t i = 0; i < ISITL_MESH_VERTICES; i++) {
        const bool freezes = p->front[i][1] > 0;
        p->dots[i][0] = freezes ? units[quantity] * p->front[i][quantity] : NAN;
        p->dots[i][1] = freezes ? 1e6 * p->vertices[i][2] : NAN;
        box.x[1] = fmax(box.x[1], 1.05 * p->dots[i][0]);
        box.y[0] = fmin(box.y[0], 1.05 * p->dots[i][1]);
        box.y[1] = fmax(box.y[1], 1.05 * p->dots[i][1]);
    }
    for (int32_t ring = 0; ring < RINGS; ring++)
        memcpy(p->keel[ring], p->dots[1 + ring * AROUND + AROUND / 2], sizeof *p->keel);
    draw_dots(f, &box, p->dots[0], ISITL_MESH_VERTICES, (colour){0.72, 0.72, 0.72});
    draw_line(f, &box, p->keel[0], RINGS, series_colour(0));
    draw_axes(f, &box, nullptr, labels[quantity], "z (" MICROMETRES ")");
}

isitl_status isitl_figure_front(isitl_figure *f, const isitl_model *model, isitl_pool *pool,
                                int32_t level, isitl_error *error)
{
    f->error = error;
    front_picture *p = scratch(f, 1, sizeof *p);
    TRY(p ? isitl_pool_solidification(pool, level, p->vertices[0], p->front[0], error)
          : no_memory(f));
    TRY(begin_figure(f, 950, 400));
    const char *material = isitl_model_material(model);
    draw_text(f, 70, 20, 0, 15, "Predicted solidification%s%s, at %g K", *material ? " of " : "",
              material, isitl_model_level(model, level));
    for (int quantity = 0; quantity < 3; quantity++)
        draw_quantity(f, p, quantity);
    draw_text(f, 70, 382, 0, 11, "Dots cover the whole front, and the line is its middle.");
    return end_figure(f);
}
