/* A predicted pool as JSON. */
#include "commands/predict.h"

static outcome put_level(app *a, int32_t level, json_t *object)
{
    double sizes[3], low[3], high[3];
    CALL(isitl_pool_size(a->pool, level, sizes, &a->error));
    put_sizes(object, "_m", sizes);
    if (!isitl_pool_size_interval(a->pool, level, low, high, NULL)) {
        put_sizes(object, "_low_m", low);
        put_sizes(object, "_high_m", high);
    }
    return DONE;
}

/* The vertex on the pool's middle that is this many rings from the rear pole. */
static int32_t keel_vertex(int32_t ring)
{
    constexpr int32_t around = 33;
    return ISITL_MESH_VERTICES - 1 - (ring ? ring * around - around / 2 : 0);
}

/* G, R and the cooling rate at the pool's tail, where the middle of its front meets the plate's
 * surface, or the metal's if that has sunk. */
static outcome put_tail(app *a, int32_t level, json_t *object)
{
    double (*vertices)[3] = own(a, (size_t)2 * ISITL_MESH_VERTICES, sizeof *vertices);
    if (!vertices)
        return FAILED;
    double (*front)[3] = vertices + ISITL_MESH_VERTICES;
    if (isitl_pool_solidification(a->pool, level, vertices[0], front[0], NULL))
        return DONE; /* no melting, or no speed */
    for (int32_t ring = 0; keel_vertex(ring) > 0; ring++) {
        const int32_t below = keel_vertex(ring), above = keel_vertex(ring ? ring - 1 : 0);
        if (isnan(front[below][0]) || vertices[below][2] > 0)
            continue;
        const double share = vertices[above][2] > 0 && !isnan(front[above][0])
                                 ? vertices[below][2] / (vertices[below][2] - vertices[above][2])
                                 : 0;
        double tail[2];
        for (int i = 0; i < 2; i++)
            tail[i] =
                front[below][i] + (share > 0 ? share * (front[above][i] - front[below][i]) : 0);
        put(object, "tail",
            json_pack("{sososo}", "gradient_K_per_m", number(tail[0]), "growth_rate_m_per_s",
                      number(tail[1]), "cooling_rate_K_per_s", number(tail[0] * tail[1])));
        break;
    }
    return DONE;
}

static outcome put_details(app *a, int32_t level, int32_t inputs, json_t *object)
{
    double volume, derivatives[ISITL_MAX_INPUTS][3];
    CALL(isitl_pool_volume(a->pool, level, &volume, &a->error));
    CALL(isitl_pool_size_derivatives(a->pool, level, derivatives[0], &a->error));
    put(object, "volume_m3", number(volume));
    put(object, "derivatives", json_array());
    for (int32_t i = 0; i < inputs; i++) {
        json_t *entry = json_pack("{so}", "input", text(isitl_model_setting_name(a->model, i)));
        put_sizes(entry, "", derivatives[i]);
        json_array_append_new(json_object_get(object, "derivatives"), entry);
    }
    return put_tail(a, level, object);
}

outcome describe_pool(app *a, int32_t detailed_inputs, json_t *object)
{
    const int32_t melt = isitl_model_melt_level(a->model);
    if (melt >= 0) {
        put(object, "solidus_K", number(isitl_model_level(a->model, melt)));
        TRY(put_level(a, melt, object));
        TRY(detailed_inputs ? put_details(a, melt, detailed_inputs, object) : DONE);
    }
    double ends[2];
    if (isitl_model_has_free_surface(a->model)) {
        CALL(isitl_pool_keyhole_interval(a->pool, &ends[0], &ends[1], &a->error));
        put(object, "keyhole_depth_m", number(isitl_pool_keyhole_depth(a->pool)));
        put(object, "keyhole_depth_low_m", number(ends[0]));
        put(object, "keyhole_depth_high_m", number(ends[1]));
    }
    if (!isnan(isitl_pool_peak(a->pool)))
        put(object, "peak_K", number(isitl_pool_peak(a->pool)));
    if (!isnan(isitl_pool_absorbed_power(a->pool))) {
        put(object, "absorbed_power_W", number(isitl_pool_absorbed_power(a->pool)));
        put(object, "bead_height_m", number(isitl_pool_bead_height(a->pool)));
        put(object, "keyhole_fluctuation_m", number(isitl_pool_keyhole_fluctuation(a->pool)));
    }
    put_reference(object, a->model);
    put(object, "extrapolated", json_boolean(isitl_pool_extrapolated(a->pool)));
    put(object, "levels", json_array());
    for (int32_t level = 0; level < isitl_model_level_count(a->model); level++) {
        json_t *entry = json_pack("{sf}", "temperature_K", isitl_model_level(a->model, level));
        json_array_append_new(json_object_get(object, "levels"), entry);
        TRY(put_level(a, level, entry));
    }
    return DONE;
}
