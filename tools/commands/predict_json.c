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

/* G, R and the cooling rate at the pool's tail, where the front moves fastest. */
static outcome put_tail(app *a, int32_t level, json_t *object)
{
    double (*vertices)[3] = own(a, (size_t)2 * ISITL_MESH_VERTICES, sizeof *vertices);
    if (!vertices)
        return FAILED;
    double (*front)[3] = vertices + ISITL_MESH_VERTICES;
    if (isitl_pool_solidification(a->pool, level, vertices[0], front[0], NULL))
        return DONE; /* no melting, or no speed */
    int32_t tail = -1;
    for (int32_t i = 0; i < ISITL_MESH_VERTICES; i++)
        if (!isnan(front[i][0]) && (tail < 0 || vertices[i][0] < vertices[tail][0]))
            tail = i;
    if (tail >= 0)
        put(object, "tail",
            json_pack("{sososo}", "gradient_K_per_m", number(front[tail][0]), "growth_rate_m_per_s",
                      number(front[tail][1]), "cooling_rate_K_per_s", number(front[tail][2])));
    return DONE;
}

static outcome put_details(app *a, int32_t level, json_t *object)
{
    double volume, derivatives[ISITL_MAX_INPUTS][3];
    CALL(isitl_pool_volume(a->pool, level, &volume, &a->error));
    CALL(isitl_pool_size_derivatives(a->pool, level, derivatives[0], &a->error));
    put(object, "volume_m3", number(volume));
    put(object, "derivatives", json_array());
    for (int32_t i = 0; i < isitl_model_input_count(a->model); i++) {
        json_t *entry = json_pack("{so}", "input", text(isitl_model_setting_name(a->model, i)));
        put_sizes(entry, "", derivatives[i]);
        json_array_append_new(json_object_get(object, "derivatives"), entry);
    }
    return put_tail(a, level, object);
}

outcome describe_pool(app *a, bool details, json_t *object)
{
    const int32_t melt = isitl_model_melt_level(a->model);
    if (melt >= 0) {
        put(object, "solidus_K", number(isitl_model_level(a->model, melt)));
        TRY(put_level(a, melt, object));
        TRY(details ? put_details(a, melt, object) : DONE);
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
    put(object, "extrapolated", json_boolean(isitl_pool_extrapolated(a->pool)));
    put(object, "levels", json_array());
    for (int32_t level = 0; level < isitl_model_level_count(a->model); level++) {
        json_t *entry = json_pack("{sf}", "temperature_K", isitl_model_level(a->model, level));
        json_array_append_new(json_object_get(object, "levels"), entry);
        TRY(put_level(a, level, entry));
    }
    return DONE;
}
