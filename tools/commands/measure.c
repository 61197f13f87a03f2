/* isitl measure: the isotherms of one field. */
#include "plots.h"
#include "reading.h"

/* Puts the solidus among the levels, and returns its place, or -1. */
static int32_t include_solidus(thermal_options *t)
{
    if (t->solidus == 0)
        return -1;
    int32_t place = 0;
    while (place < t->level_count && t->levels[place] < t->solidus - 0.5)
        place++;
    if (place == t->level_count || t->levels[place] > t->solidus + 0.5) {
        memmove(t->levels + place + 1, t->levels + place,
                (t->level_count++ - place) * sizeof(double));
        t->levels[place] = t->solidus;
    }
    return place;
}

static outcome place_field(app *a)
{
    double surface = NAN, heading = NAN;
    TRY(option_quantity(a, "surface-z", "m", &surface));
    TRY(option_quantity(a, "heading", "", &heading));
    if (!isnan(surface))
        CALL(isitl_field_set_surface(a->field, surface, &a->error));
    if (!isnan(heading))
        CALL(isitl_field_set_heading(a->field, heading * M_PI / 180, &a->error));
    return DONE;
}

static outcome measure(app *a)
{
    thermal_options t;
    TRY(option_thermal(a, &t));
    TRY(make_reader(a));
    CALL(isitl_reader_field(a->reader, a->operands[0], &a->field, &a->error));
    TRY(place_field(a));
    if (t.solidus != 0)
        CALL(isitl_field_set_alloy(a->field, t.name, t.solidus, t.liquidus, &a->error));
    t.solidus = isitl_field_solidus(a->field);
    TRY(require_solidus(a, t.solidus, &t));
    const int32_t melt = include_solidus(&t);
    double sizes[ISITL_MAX_LEVELS + 1][3], keyhole, peak;
    CALL(isitl_field_measure(a->field, t.levels, t.level_count, sizes[0], &keyhole, &peak,
                             &a->error));

    TRY(plot_field(a, t.levels, t.level_count, melt));
    const bool outline = isitl_field_is_outline(a->field, t.levels[0]);
    if (!option_text(a, "heading") && isitl_field_heading(a->field) != 0)
        note("the scan runs at %.0f degrees from +x; --heading gives another direction",
             isitl_field_heading(a->field) * 180 / M_PI);

    a->result = json_object();
    if (melt >= 0) {
        put(a->result, "solidus_K", number(t.solidus));
        put_sizes(a->result, "_m", sizes[melt]);
    }
    if (isitl_field_has_metal_fraction(a->field) && !outline)
        put(a->result, "keyhole_depth_m", number(keyhole));
    put(a->result, "peak_K", number(peak));
    put(a->result, "heading_rad", number(isitl_field_heading(a->field)));
    put(a->result, "outline", json_boolean(outline));
    put(a->result, "levels", json_array());
    for (int32_t level = 0; level < t.level_count; level++) {
        json_t *entry = json_pack("{sf}", "temperature_K", t.levels[level]);
        put_sizes(entry, "_m", sizes[level]);
        json_array_append_new(json_object_get(a->result, "levels"), entry);
    }
    if (!a->json)
        print_pool(a->result);
    if (outline)
        fputs("The file holds only the molten region, so these sizes are of its outline.\n",
              a->json ? stderr : stdout);
    return DONE;
}

const command measure_command = {
    "measure",
    "Measure the pool in one simulated field",
    "FIELD",
    1,
    (const option[]){
        {"material", "NAME", "gives the solidus; default: what the file says"},
        {"solidus", "T", "the solidus itself"},
        {"levels", "T1,T2,...", "further isotherms"},
        {"surface-z", "Z", "the substrate surface; default: the file's, or the top of the data"},
        {"heading", "DEGREES",
         "the scan direction from +x; default: the file's, or the pool's own"},
        {"plot", "FILE.png", "three sections with the isotherms; also .svg or .pdf"},
        READER_OPTIONS,
        {0}},
    "isitl measure runs/run0001.h5 --material 316L",
    measure};
