/* The report on a build: its layers, and its hot spots. */
#include "commands/scan/scan.h"

enum {
    LAYER_RESULTS = ISITL_LAYER_RESULT_BALLING_RISK + 1,
    PRINTED_LAYERS = 10,
    PRINTED_HOT_SPOTS = 5
};

typedef struct {
    double (*rows)[LAYER_RESULTS];
    size_t count;
} layer_table;

static int32_t take_layers(void *user, const double *values, int32_t row_count)
{
    layer_table *table = user;
    memcpy(table->rows + table->count, values, (size_t)row_count * sizeof *table->rows);
    table->count += (size_t)row_count;
    return 0;
}

static outcome fetch_layers(app *a, layer_table *table)
{
    int32_t wanted[LAYER_RESULTS];
    for (int32_t i = 0; i < LAYER_RESULTS; i++)
        wanted[i] = i;
    table->rows = own(a, (size_t)isitl_path_layer_count(a->path), sizeof *table->rows);
    if (!table->rows)
        return FAILED;
    CALL(isitl_scan_layers(a->scan, wanted, LAYER_RESULTS, take_layers, table, &a->error));
    return DONE;
}

static json_t *describe_layer(const double *row)
{
    json_t *layer = json_object();
    for (int i = 0; i < LAYER_RESULTS; i++)
        put(layer, isitl_layer_result_name(i),
            i == ISITL_LAYER_RESULT_LAYER || i == ISITL_LAYER_RESULT_STEPS
                ? json_integer((json_int_t)row[i])
                : number(row[i]));
    return layer;
}

static double hot_spot(const app *a, int32_t rank, isitl_step_result result)
{
    return isitl_scan_hot_spot(a->scan, rank, result);
}

static void describe(app *a, const layer_table *table)
{
    json_t *layers = json_array(), *spots = json_array();
    for (size_t i = 0; i < table->count; i++)
        json_array_append_new(layers, describe_layer(table->rows[i]));
    for (int32_t i = 0; !isnan(hot_spot(a, i, ISITL_STEP_RESULT_X)); i++)
        json_array_append_new(spots, json_pack("{sf sf sf sf sf}", "x_m",
                                               hot_spot(a, i, ISITL_STEP_RESULT_X), "y_m",
                                               hot_spot(a, i, ISITL_STEP_RESULT_Y), "z_m",
                                               hot_spot(a, i, ISITL_STEP_RESULT_Z), "preheat_K",
                                               hot_spot(a, i, ISITL_STEP_RESULT_PREHEAT), "depth_m",
                                               hot_spot(a, i, ISITL_STEP_RESULT_DEPTH)));
    put(a->result, "part_cell_m", number(isitl_scan_summary(a->scan, ISITL_SCAN_TOTAL_PART_CELL)));
    put(a->result, "hot_spots", spots);
    put(a->result, "layers", layers);
}

static void print_layers(const layer_table *table, bool has_risks)
{
    printf("\n%6s%9s%12s%14s%24s%s\n%6s%9s%12s%7s%7s%8s%8s%8s%s\n", "", "", "before", "preheat (K)",
           "depth (um)", has_risks ? "                  risk (%)" : "", "layer", "z (mm)", "it (K)",
           "mean", "most", "least", "mean", "most", has_risks ? "  unfused keyhole balling" : "");
    const size_t shown = table->count < PRINTED_LAYERS ? table->count : PRINTED_LAYERS;
    for (size_t i = 0; i < shown; i++) {
        const double *row = table->rows[i ? i * (table->count - 1) / (shown - 1) : 0];
        printf("%6.0f%9.3f%12.0f%7.0f%7.0f", row[ISITL_LAYER_RESULT_LAYER],
               1e3 * row[ISITL_LAYER_RESULT_Z], row[ISITL_LAYER_RESULT_TEMPERATURE],
               row[ISITL_LAYER_RESULT_MEAN_PREHEAT], row[ISITL_LAYER_RESULT_HIGHEST_PREHEAT]);
        for (int k = ISITL_LAYER_RESULT_LEAST_DEPTH; k <= ISITL_LAYER_RESULT_GREATEST_DEPTH; k++)
            printf(isnan(row[k]) ? "       -" : "%8.1f", 1e6 * row[k]);
        for (int k = ISITL_LAYER_RESULT_LACK_OF_FUSION_RISK; has_risks && k < LAYER_RESULTS; k++)
            printf(k == ISITL_LAYER_RESULT_LACK_OF_FUSION_RISK ? "%9.0f" : "%8.0f", 100 * row[k]);
        putchar('\n');
    }
    if (shown < table->count)
        printf("These are %zu of the %zu layers. --report writes them all.\n", shown, table->count);
}

outcome show_build(app *a)
{
    layer_table table = {};
    TRY(fetch_layers(a, &table));
    if (a->json) {
        describe(a, &table);
        return DONE;
    }
    print_layers(&table, a->model != nullptr);
    printf("\n%-12s%10s%10s%10s%13s%12s\n", "hot spot", "x (mm)", "y (mm)", "z (mm)", "preheat (K)",
           "depth (um)");
    for (int32_t i = 0; i < PRINTED_HOT_SPOTS && !isnan(hot_spot(a, i, ISITL_STEP_RESULT_X)); i++)
        printf("%-12d%10.2f%10.2f%10.2f%13.0f%12.1f\n", i + 1,
               1e3 * hot_spot(a, i, ISITL_STEP_RESULT_X), 1e3 * hot_spot(a, i, ISITL_STEP_RESULT_Y),
               1e3 * hot_spot(a, i, ISITL_STEP_RESULT_Z), hot_spot(a, i, ISITL_STEP_RESULT_PREHEAT),
               1e6 * hot_spot(a, i, ISITL_STEP_RESULT_DEPTH));
    const double cell = isitl_scan_summary(a->scan, ISITL_SCAN_TOTAL_PART_CELL);
    printf(isnan(cell) ? "\nThe layers lie on a half-space.\n"
                       : "\nThe layers lie on the part's own shape, in cells of %.2g mm.\n",
           1e3 * cell);
    return DONE;
}
