/* The sections of a blob, as older and newer libraries see them, and the migration of format 1. */
#include "fixtures.h"
#include "formats/export/blob_file.h"
#include "formats/files/files.h"
#include "runtime/camera/model.h"
#include "runtime/model/model.h"

#include <jansson.h>
#include <stdio.h>

static itl_section_need later_need;

/* The lay_out of a later library, which has added one section. */
static void later_lay_out(void *model, void *description, itl_layout *layout)
{
    itl_model_format.lay_out(model, description, layout);
    size_t size = sizeof "bead";
    char *section = itl_blob_section(layout, "bead height", later_need, &size);
    if (section)
        memcpy(section, "bead", size);
}

/* A model as that library would write it. Its new section is one block at the end. */
static itl_blob later_blob(const char *path, itl_section_need need, itl_arena *arena)
{
    isitl_model *old, made = {};
    OK(isitl_model_load(context, path, &old, &error));
    itl_blob_format later = itl_model_format;
    later.lay_out = later_lay_out;
    later_need = need;
    OK(itl_blob_create(&later, &made, old->description, &made.blob, arena, &error));
    memcpy(made.description, old->description,
           old->blob.bytes + old->blob.size - (char *)old->description);
    itl_blob_write_checksums(made.blob);
    isitl_model_destroy(old);
    return made.blob;
}

/* A number that depends on both the regression and the images. It destroys the model. */
static double answer_of(isitl_model *model, const double *inputs)
{
    isitl_pool *pool;
    double volume;
    OK(isitl_pool_create(model, &pool, &error));
    OK(isitl_pool_predict(pool, inputs, isitl_model_input_count(model), &error));
    OK(isitl_pool_volume(pool, 0, &volume, &error));
    ck_assert(volume > 0);
    isitl_pool_destroy(pool);
    isitl_model_destroy(model);
    return volume;
}

START_TEST(an_unknown_optional_section_is_skipped_and_kept)
{
    static const double inputs[] = {200, 0.8, 80e-6, 0};
    itl_arena arena = itl_arena_on(context);
    const itl_blob blob = later_blob("316L", ITL_SECTION_OPTIONAL, &arena);
    isitl_model *plain, *later, *saved;
    OK(isitl_model_open_blob(context, blob.bytes, blob.size, &later, &error));
    OK(isitl_model_save(later, scratch_path("later.h5"), &error));
    OK(isitl_model_load(context, scratch_path("later.h5"), &saved, &error));
    ck_assert_str_eq(saved->blob.bytes + saved->blob.size - ITL_ALIGNMENT, "bead");
    isitl_model_destroy(saved);
    OK(isitl_model_load(context, "316L", &plain, &error));
    NEAR(answer_of(later, inputs), answer_of(plain, inputs), 0);

    blob.bytes[blob.size - ITL_ALIGNMENT]++;
    FAILS(isitl_model_open_blob(context, blob.bytes, blob.size, &later, &error), ISITL_ERROR_FORMAT,
          "damaged");
    itl_arena_free(&arena);
}

START_TEST(an_unknown_required_section_is_refused_by_name)
{
    itl_arena arena = itl_arena_on(context);
    const itl_blob blob = later_blob("316L", ITL_SECTION_REQUIRED, &arena);
    isitl_model *model;
    FAILS(isitl_model_open_blob(context, blob.bytes, blob.size, &model, &error), ISITL_ERROR_FORMAT,
          "'bead height', which this library does not know: upgrade");
    itl_arena_free(&arena);
}

START_TEST(a_missing_array_is_damage)
{
    itl_arena arena = itl_arena_on(context);
    const itl_blob blob =
        later_blob(_i ? "316L" : STORED "/model-2-modes.bin", ITL_SECTION_OPTIONAL, &arena);
    char *entry = memmem(blob.bytes, 1024, _i ? "shape" : "trend", 5);
    ck_assert(entry);
    entry[0] = 'T';
    entry[16] = ITL_SECTION_OPTIONAL;
    itl_blob_write_checksums(blob);
    isitl_model *model;
    FAILS(isitl_model_open_blob(context, blob.bytes, blob.size, &model, &error), ISITL_ERROR_FORMAT,
          "damaged");
    itl_arena_free(&arena);
}

static void expect_file(const char *path, itl_blob expected, itl_arena *arena)
{
    itl_blob found;
    OK(itl_file_read(path, ITL_MAX_BLOB_SIZE, &found.bytes, &found.size, arena, &error));
    ck_assert(found.size == expected.size && !memcmp(found.bytes, expected.bytes, found.size));
}

/* The blob in a file of format 1 is what version 0.1.0 exported. It is also written as old.bin. */
static itl_blob old_export(const char *path, isitl_file_kind kind, itl_arena *arena)
{
    itl_blob blob;
    OK(itl_blob_read_hdf5(path, kind, &blob, arena, &error));
    ck_assert_int_eq(blob.bytes[8], 1);
    OK(isitl_file_replace(scratch_path("old.bin"), blob.bytes, blob.size, &error));
    isitl_file_kind found;
    OK(isitl_file_identify(scratch_path("old.bin"), &found, &error));
    ck_assert_int_eq(found, kind);
    return blob;
}

START_TEST(every_way_of_opening_a_model_of_format_1_agrees)
{
    static const double inputs[] = {80, 1};
    itl_arena arena = itl_arena_on(context);
    const itl_blob old = old_export(STORED "/model-1.h5", ISITL_FILE_MODEL, &arena);
    isitl_model *saved, *exported, *in_place;
    OK(isitl_model_load(context, STORED "/model-1.h5", &saved, &error));
    OK(isitl_model_load(context, scratch_path("old.bin"), &exported, &error));
    OK(isitl_model_open_blob(context, old.bytes, old.size, &in_place, &error));
    ck_assert(saved->blob.bytes[8] == 2 && in_place->blob.bytes == old.bytes);
    OK(isitl_model_export(in_place, scratch_path("new.bin"), nullptr, &error));
    expect_file(scratch_path("new.bin"), saved->blob, &arena);
    expect_file(scratch_path("new.bin"), exported->blob, &arena);
    const double expected = answer_of(in_place, inputs);
    NEAR(answer_of(saved, inputs), expected, 0);
    NEAR(answer_of(exported, inputs), expected, 0);

    isitl_depth_model *other;
    FAILS(isitl_depth_model_load(context, scratch_path("old.bin"), &other, &error),
          ISITL_ERROR_FORMAT, "takes process settings");
    itl_arena_free(&arena);
}

START_TEST(a_depth_model_of_format_1_migrates_to_the_stored_one_of_format_2)
{
    itl_arena arena = itl_arena_on(context);
    old_export(STORED "/depth-model-1.h5", ISITL_FILE_DEPTH_MODEL, &arena);
    isitl_depth_model *exported, *expected;
    OK(isitl_depth_model_load(context, scratch_path("old.bin"), &exported, &error));
    OK(isitl_depth_model_load(context, STORED "/depth-model-2.h5", &expected, &error));
    OK(isitl_depth_model_export(exported, scratch_path("new.bin"), nullptr, &error));
    expect_file(scratch_path("new.bin"), expected->blob, &arena);
    isitl_depth_model_destroy(expected);
    isitl_depth_model_destroy(exported);
    itl_arena_free(&arena);
}

START_TEST(a_blob_of_format_1_needs_no_heap)
{
    alignas(ISITL_MEMORY_ALIGNMENT) static char memory[ISITL_CONTEXT_MEMORY + ISITL_MODEL_MEMORY];
    itl_arena arena = itl_arena_on(context);
    const itl_blob old = old_export(STORED "/model-1.h5", ISITL_FILE_MODEL, &arena);
    isitl_context *fixed;
    isitl_model *model;
    OK(isitl_context_create_in(memory, sizeof memory, &fixed, &error));
    OK(isitl_model_open_blob(fixed, old.bytes, old.size, &model, &error));
    ck_assert_int_eq(isitl_model_input_count(model), 2);
    itl_arena_free(&arena);
}

START_TEST(a_built_in_model_has_every_name_of_its_material)
{
    static const char *const files[] = {"316l", "ti-6al-4v", "in625", "in718"};
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, STORED "/../../data/materials/%s.json", files[_i]);
    json_t *material = json_load_file(path, 0, nullptr);
    const json_t *aliases = json_object_get(material, "aliases");
    ck_assert_uint_gt(json_array_size(aliases), 0);
    for (size_t i = 0; i < json_array_size(aliases); i++) {
        isitl_model *model;
        OK(isitl_model_load(context, json_string_value(json_array_get(aliases, i)), &model,
                            &error));
        ck_assert_str_eq(isitl_model_material(model),
                         json_string_value(json_object_get(material, "name")));
        ck_assert_int_eq(model->blob.bytes[8], ITL_BLOB_VERSION);
        isitl_model_destroy(model);
    }
    json_decref(material);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_unknown_optional_section_is_skipped_and_kept);
    tcase_add_test(tests, an_unknown_required_section_is_refused_by_name);
    tcase_add_loop_test(tests, a_missing_array_is_damage, 0, 2);
    tcase_add_test(tests, every_way_of_opening_a_model_of_format_1_agrees);
    tcase_add_test(tests, a_depth_model_of_format_1_migrates_to_the_stored_one_of_format_2);
    tcase_add_test(tests, a_blob_of_format_1_needs_no_heap);
    tcase_add_loop_test(tests, a_built_in_model_has_every_name_of_its_material, 0, 4);
}
