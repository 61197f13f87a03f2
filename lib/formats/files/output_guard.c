/* The one rule of all writers: an output replaces only an earlier output of its own kind. */
#include "formats/files/detection.h"
#include "formats/hdf5/h5.h"
#include "runtime/core/numeric.h"

/* An isitl_output_kind, or one of these. */
enum {
    KINDS = ISITL_OUTPUT_CHECKPOINT + 1,
    FOREIGN = KINDS,
    UNREADABLE
};

static const char *const kind_names[] = {
    [ISITL_OUTPUT_MODEL] = "a model",
    [ISITL_OUTPUT_DEPTH_MODEL] = "a depth model",
    [ISITL_OUTPUT_DATASET] = "a dataset",
    [ISITL_OUTPUT_FIELD] = "a simulated field",
    [ISITL_OUTPUT_PREDICTED_FIELD] = "a predicted field",
    [ISITL_OUTPUT_FRAMES] = "a camera's frames",
    [ISITL_OUTPUT_FRAMES_WITH_MAPS] = "frames with true maps",
    [ISITL_OUTPUT_DEPTHS] = "predicted depths",
    [ISITL_OUTPUT_RESULTS] = "a table of results",
    [ISITL_OUTPUT_MESH] = "a mesh",
    [ISITL_OUTPUT_PICTURE] = "a picture",
    [ISITL_OUTPUT_EXPORT] = "an exported model",
    [ISITL_OUTPUT_LAYER_MAPS] = "a scan's maps",
    [ISITL_OUTPUT_SOLIDIFICATION] = "solidification data",
    [ISITL_OUTPUT_PATH] = "a scan path",
    [ISITL_OUTPUT_CHECKPOINT] = "a scan's checkpoint",
    [FOREIGN] = "not written by libisitl",
    [UNREADABLE] = "HDF5 that cannot be read",
};

/* Whether each name in the root group is one of `names`, which has a space around each. */
static bool has_only(itl_hdf5 *file, const char *names)
{
    char word[68] = " ";
    for (int32_t i = 0; itl_hdf5_name(file, i, word + 1, 64); i++) {
        memcpy(strchr(word, 0), " ", 2);
        if (!strstr(names, word))
            return false;
    }
    return true;
}

static isitl_status recognise_hdf5(itl_hdf5 *file, void *user, isitl_error *error)
{
    static const char *const formats[KINDS] = {[ISITL_OUTPUT_MODEL] = "libisitl model",
                                               [ISITL_OUTPUT_DEPTH_MODEL] = "libisitl depth model",
                                               [ISITL_OUTPUT_DATASET] = "libisitl dataset",
                                               [ISITL_OUTPUT_DEPTHS] = "libisitl depths"};
    int *kind = user;
    char format[32] = "";
    ITL_TRY(itl_hdf5_get_text(file, "/", "format", format, sizeof format, error));
    for (int i = 0; i < KINDS; i++)
        *kind = formats[i] && !strcmp(format, formats[i]) ? i : *kind;
    /* Users write fields and frames too. One with any array that we would not write is theirs. */
    if (itl_hdf5_has(file, "temperature") &&
        has_only(file, " x y z temperature metal_fraction region "))
        *kind = itl_hdf5_has(file, "region") ? ISITL_OUTPUT_PREDICTED_FIELD : ISITL_OUTPUT_FIELD;
    if (itl_hdf5_has(file, ITL_FRAMES_ARRAY) &&
        has_only(file, " " ITL_FRAMES_ARRAY " melt_depth keyhole_depth beam_column beam_row "
                       "heading run power speed time "))
        *kind = itl_hdf5_has(file, "melt_depth") || itl_hdf5_has(file, "keyhole_depth")
                    ? ISITL_OUTPUT_FRAMES_WITH_MAPS
                    : ISITL_OUTPUT_FRAMES;
    return ISITL_OK;
}

static int recognise_bytes(char *head)
{
    /* The first that fits counts. A file starts with `start`, and has `later` soon after. */
    static const struct {
        const char *start, *later;
        isitl_output_kind kind;
    } marks[] = {
        {"<?xml version='1.0'?>\n<VTKFile type='ImageData'", "Name='region'",
         ISITL_OUTPUT_PREDICTED_FIELD},
        {"<?xml version='1.0'?>\n<VTKFile type='ImageData'", "Scalars='temperature'",
         ISITL_OUTPUT_FIELD},
        {"<?xml version='1.0'?>\n<VTKFile type='ImageData'", "Scalars='melt_depth'",
         ISITL_OUTPUT_LAYER_MAPS},
        {"x,y,z,tm,tl,cr\n", "", ISITL_OUTPUT_SOLIDIFICATION},
        {"x,y,z,tm,tl,cr,G,R\n", "", ISITL_OUTPUT_SOLIDIFICATION},
        {"<?xml version='1.0'?>\n<VTKFile type='PolyData'", "", ISITL_OUTPUT_MESH},
        {"# in the pool's frame, in metres\n", "", ISITL_OUTPUT_MESH},
        {"x (m),y (m),z (m),temperature (K)\n", "", ISITL_OUTPUT_FIELD},
        {"x (m),y (m),z (m),temperature (K),metal_fraction\n", "", ISITL_OUTPUT_FIELD},
        {"x (m),y (m),z (m),temperature (K),region\n", "", ISITL_OUTPUT_RESULTS},
        {"x,y,z,temperature,region\n", "", ISITL_OUTPUT_RESULTS},
        {"\x89PNG\r\n", "", ISITL_OUTPUT_PICTURE},
        {"%PDF-", "", ISITL_OUTPUT_PICTURE},
        {"<?xml", "<svg", ISITL_OUTPUT_PICTURE},
        {"x0_m,y0_m,x1_m,y1_m,z_m,power_W,speed_m_per_s,spot_m,delay_s,exposure_s\n", "",
         ISITL_OUTPUT_PATH},
        {"$$HEADERSTART\n// written by libisitl //\n", "", ISITL_OUTPUT_PATH},
        {"Mode\t", "\t# written by libisitl", ISITL_OUTPUT_PATH},
        {"ISITLCHK", "", ISITL_OUTPUT_CHECKPOINT},
        {"ISITLMDL", "", ISITL_OUTPUT_EXPORT},
        {"ISITLDPT", "", ISITL_OUTPUT_EXPORT},
        {"/* A model of libisitl ", "", ISITL_OUTPUT_EXPORT},
    };
    for (size_t i = 0; i < ITL_LENGTH(marks); i++)
        if (!strncmp(head, marks[i].start, strlen(marks[i].start)) && strstr(head, marks[i].later))
            return marks[i].kind;
    /* The other tables of results start with a model's inputs, and are known by their last
     * columns. One to which a user has added a column is that user's data. */
    static const char *const endings[] = {
        ",extrapolated,error",  "_per_s,extrapolated",
        ",novelty,flags",       ",expected_depth (um),beam_column,beam_row",
        ",capped,extrapolated", ",keyholing_risk,balling_risk"};
    head[strcspn(head, "\n")] = 0;
    for (size_t i = 0; i < ITL_LENGTH(endings); i++)
        if (itl_path_ends_with(head, endings[i]))
            return ISITL_OUTPUT_RESULTS;
    return FOREIGN;
}

/* ExaCA's binary format has no header, so it is known by its name and by a plausible first row. */
static bool is_exaca_binary(const char *path, const char *head, size_t size)
{
    double row[6]; /* x, y, z, the times of melting and freezing, and the cooling rate */
    if (!itl_path_ends_with(path, ".catemp") || size < sizeof row)
        return false;
    memcpy(row, head, sizeof row);
    return itl_is_moderate(fabs(row[0]) + fabs(row[1]) + fabs(row[2])) && row[3] >= 0 &&
           row[4] >= row[3] && itl_is_moderate(row[4]) && row[5] > 1e-6;
}

isitl_status isitl_output_check(const char *path, isitl_output_kind kind, isitl_error *error)
{
    ITL_REQUIRE(path && *path && (unsigned)kind < KINDS, error);
    ITL_TRY(itl_file_check_writable(path, error));
    if (itl_path_is_stream(path) || !itl_file_exists(path))
        return ISITL_OK;
    char head[4096];
    itl_format format;
    ITL_TRY(itl_file_format(path, &format, error));
    const size_t size = itl_file_head(path, head, sizeof head);
    if (!size)
        return ISITL_OK;
    int found =
        is_exaca_binary(path, head, size) ? ISITL_OUTPUT_SOLIDIFICATION : recognise_bytes(head);
    if (format == ITL_HDF5 && itl_hdf5_read(path, recognise_hdf5, &found, NULL))
        found = UNREADABLE;
    return found == (int)kind
               ? ISITL_OK
               : ITL_FAIL(error, ISITL_ERROR_FILE,
                          "%s holds other data (%s), which writing %s would destroy: choose "
                          "another name, or remove it first",
                          path, kind_names[found], kind_names[kind]);
}
