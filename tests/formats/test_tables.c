/* Tables as people save them, and what the columns of a table of runs mean. */
#include "fixtures.h"

#include "formats/table/number_columns.h"
#include "surrogate/tables/runs.h"

#include <stdio.h>
#include <stdlib.h>

/* In each, the second row of data has 1250 W and 0.8 m/s. */
static const char *const spellings[] = {
    "power,speed\n100,0.5\n1250,0.8\n",
    "\xef\xbb\xbfPower (kW),Scan Speed [mm/s]\r\n0.1,500\r\n1.25,800",
    "power,speed\r100,0.5\r1250,0.8\r",
    "power;speed\n100;0,5\n1.250;0,8\n",
    "sep=;\nspeed;power\n0.5;100\n0.8;1250\n",
    "power\tspeed\n100\t0.5\n1250\t8E-01\n",
    "Trial 7,,\n\n# made by hand\npower,speed,\n100,0.5,\n,,\n\n1250,0.8,\n# the end\n",
    "\"note\" , \"power\" , \"speed\"\n\"a, \"\"b\"\"\nc\",100,0.5\n#2, \"1,250\" , 0.8\n",
    ",power,speed\n0,100 W,500 mm/s\n1,+1250 W,48 m/min\n",
    "POWER (W),SPEED (MM/S),offset\n100,500,1\n1250,800,\u22122\n",
    "# power,speed\n100,0.5\n1250,0.8\n",
    "```csv\nn,power,speed\n-,kW,[mm/s]\n1,0.1,500\n2,1.25,800\nTotal,1.35,1300\n```\n",
    "power \uff08W\uff09;speed\n100;0,5\n1\u00a0250;\uff10,8\n",
};

START_TEST(every_spelling_gives_the_same_numbers)
{
    isitl_table *table;
    double power, speed;
    OK(isitl_table_load(context, scratch_file("t.csv", spellings[_i]), "power", &table, &error));
    ck_assert_int_eq(isitl_table_row_count(table), 2);
    OK(isitl_table_number(table, 1, isitl_table_find(table, "power"), "W", &power, &error));
    OK(isitl_table_number(table, 1, isitl_table_find(table, "speed"), "m/s", &speed, &error));
    CLOSE(power, 1250, 0);
    CLOSE(speed, 0.8, 0);
    isitl_table_destroy(table);
}
END_TEST

static const struct {
    const char *text, *words;
} faults[] = {
    {"power;n\n1,250;3\n", "row 2, power: in '1,250' the mark may be decimal"},
    {"power;n\n1.250;3\n", "row 2, power: in '1.250' the mark may be decimal"},
    {"power,n\n\n,3\n", "row 3, power: the cell is empty"},
    {"power,n\r\nNaN,3\r\n", "row 2, power: 'NaN' is not a finite number"},
    {"power (mm),n\n1,3\n", "'mm' cannot be converted to W"},
    {"power,n\n1,5,3\n", "row 2 has 3 cells"},
    {"power,n\n1,\"3\n2,4\n", "never closed"},
    {"power,Laser Power\n1,3\n", "are the same thing"},
    {"watts,n\n1,3\n", "a column named power"},
    {"power (W),n\nkW,-\n1,3\n", "in W by the header, but in kW by row 2"},
    {"", "a column named power"},
};

START_TEST(faults_name_their_place)
{
    isitl_table *table;
    double value;
    const isitl_status status =
        isitl_table_load(context, scratch_file("t.csv", faults[_i].text), "power", &table, &error);
    ck_assert(status || isitl_table_number(table, 0, 0, "W", &value, &error));
    ck_assert_msg(strstr(error.message, faults[_i].words) && strstr(error.message, "t.csv"), "%s",
                  error.message);
    isitl_table_destroy(table);
}
END_TEST

START_TEST(numeric_columns_are_settings)
{
    isitl_runs *runs;
    OK(isitl_runs_load(context,
                       scratch_file("runs.csv",
                                    "case,file,power,hatch (um),gas,date,operator,laser_x,laser_y\n"
                                    "a,1.h5,100,80,2,2024-01-05,A1,0,0\n"
                                    "b,2.h5,150,80,3,2024-01-06,B,0,0\n"
                                    "a,3.h5,200,80,x,2024-01-07,3,0,0\n"),
                       &runs, &error));
    ck_assert_int_eq(isitl_runs_setting_count(runs), 3);
    ck_assert_str_eq(isitl_runs_setting_name(runs, 2), "gas");
    ck_assert_str_eq(itl_runs_unit(runs, runs->settings[1]), "m");
    ck_assert(runs->numbers[0] == 0 && runs->numbers[1] == 1 && runs->numbers[2] == 0);

    isitl_imager *imager = new_imager(ISITL_RECIPE_NESTED, NULL, 0);
    FAILS(isitl_runs_survey(runs, imager, &error), ISITL_ERROR_DATA,
          "row 4, gas: 'x' is not a number");
    FAILS(isitl_runs_select(runs, (const char *[]){"spot"}, 1, &error), ISITL_ERROR_DATA,
          "only: power, hatch, gas");
    OK(isitl_runs_select(runs, (const char *[]){"power"}, 1, &error));
    ck_assert_int_eq(isitl_runs_setting_count(runs), 2);
    FAILS(isitl_runs_survey(runs, imager, &error), ISITL_ERROR_FILE, "1.h5: No such file");
    isitl_imager_destroy(imager);
    isitl_runs_destroy(runs);
}
END_TEST

START_TEST(a_row_places_its_field)
{
    sampled s = {{91, 91, 22},
                 {775 * MICRON, 1775 * MICRON, -85 * MICRON},
                 5 * MICRON,
                 .beam = {1e-3, 2e-3, 0},
                 .heading = M_PI / 6};
    sample_blob(&s, &plain_blob);
    OK(isitl_field_set_heading(s.field, 0, &error));
    OK(isitl_field_save(s.field, scratch_path("a.h5"), &error));
    sampled_free(&s);
    isitl_runs *runs;
    isitl_field *field;
    double sizes[3], expected[3];
    OK(isitl_runs_load(
        context,
        scratch_file("runs.csv",
                     "file,laser_x (mm),laser_y (mm),surface_z,heading\n.\\a.h5,1,2,0,30\n"),
        &runs, &error));
    OK(isitl_runs_field(runs, 0, &field, &error));
    OK(isitl_field_measure(field, (double[]){1658}, 1, sizes, NULL, NULL, &error));
    blob_sizes(&plain_blob, 1658, expected);
    for (int i = 0; i < 3; i++)
        CLOSE(sizes[i], expected[i], 3e-4);
    isitl_field_destroy(field);
    isitl_runs_destroy(runs);
}
END_TEST

/* Long enough to be streamed. `row` takes a whole number twice. */
static const struct {
    const char *header, *row, *last, *fault;
    bool streamed;
} long_tables[] = {
    {"x,y\n", "%d.25,-%de-7\n", "1,2", .streamed = true},
    {"\xef\xbb\xbfProbe 7\r\n\"id\",\"y (um)\",x_mm,note\r\n", "p7, %d.5 ,%d,far away\r\n\r\n", "",
     .streamed = true},
    {"x;y\nmm;um\n", "%d,5;%d\n", "1,250;0,0e+00\n", .streamed = true},
    {"x\ty\r", "%d.5\t%d\r", "", .streamed = true},
    {"x,y\n", "%d.5,%d\n", "3 mm,\"1,250\"\n# the end\n"},
    {"n,x,y\n", "a,%d.5,%d\n", "Total,1,2\n"},
    {"x\ty\n1.250\t1\n", "%d\t%d\n", "0,5\t1\n"}, /* so the first is 1250 */
    {"x;y;n\n1,250;1;a\n", "%d,5;%d;a\n", "1;1;0.5\n", "row 2, x: in '1,250' the mark"},
    {"x,y\n", "%d.5,%d\n", "1,2,3\n", "row 40002 has 3 cells"},
    {"x,y\n", "%d.5,%d\n", "1\n", "row 40002, y: the cell is empty"},
    {"x,y\n", "%d.5,%d\n", "1,nan\n", "not a finite number"},
    {"x,y\n", "%d.5,%d\n", "1,1e-999\n", "too small"},
    {"x,y,n\n", "%d.5,%d,a\n", "1,2,\"a\n1,2,b\n", "never closed"},
};

START_TEST(a_streamed_table_reads_as_a_loaded_one)
{
    const char *path = scratch_file("long.csv", long_tables[_i].header);
    FILE *file = fopen(path, "a");
    if (!file)
        abort();
    for (int row = 0; row < 40000; row++)
        fprintf(file, long_tables[_i].row, row,
                3 * row); // NOLINT(clang-diagnostic-format-nonliteral)
    fputs(long_tables[_i].last, file);
    fclose(file);
    itl_arena arena = itl_arena_on(context);
    itl_number_columns columns = {(const char *[]){"x", "y"}, 2, "m"};
    if (long_tables[_i].fault) {
        ck_assert(itl_number_columns_read(&columns, path, &arena, &error));
        ck_assert_msg(strstr(error.message, long_tables[_i].fault), "%s", error.message);
        itl_arena_free(&arena);
        return;
    }
    OK(itl_number_columns_read(&columns, path, &arena, &error));
    /* Only the stream has to guess the number of rows. */
    ck_assert(long_tables[_i].streamed == (columns.row_capacity > columns.row_count));
    isitl_table *table;
    OK(isitl_table_load(context, path, "x", &table, &error));
    ck_assert_int_eq(columns.row_count, isitl_table_row_count(table));
    const int32_t found[] = {isitl_table_find(table, "x"), isitl_table_find(table, "y")};
    for (size_t i = 0; i < 2 * columns.row_count; i++) {
        double value = NAN;
        isitl_table_number(table, (int64_t)(i / 2), found[i % 2], "m", &value, nullptr);
        NEAR(columns.values[i], value, 0);
    }
    isitl_table_destroy(table);
    itl_arena_free(&arena);
}
END_TEST

static void compare_with_printf(double value, int digits)
{
    char ours[32] = {}, expected[32] = {};
    isitl_number_format(value, digits, ours, sizeof ours);
    snprintf(expected, sizeof expected, "%.*g", digits, value);
    if (memcmp(ours, expected, sizeof ours) != 0)
        ck_abort_msg("%a with %d digits is %s, not %s", value, digits, expected, ours);
}

START_TEST(numbers_are_written_as_printf_writes_them)
{
    unsigned short state[3] = {1, 2, 3};
    for (int digits = 1; digits <= 17; digits++)
        for (int exponent = -26; exponent <= 18; exponent++) {
            const double power = pow(10, exponent), scale = pow(10, digits - 1);
            for (int i = 0; i < 12; i++) {
                const double any = 1 + 9 * erand48(state);
                const double cases[] = {any, round(any * 8) / 8, (floor(any * scale) + 0.5) / scale,
                                        i ? 10 - 0.1 * i / scale : 1};
                for (int k = 0; k < 4; k++) {
                    compare_with_printf(-cases[k] * power, digits);
                    compare_with_printf(nextafter(cases[k] * power, 0), digits);
                    compare_with_printf(nextafter(cases[k] * power, INFINITY), digits);
                }
            }
        }
}
END_TEST

START_TEST(text_stays_text_in_a_cell)
{
    char cell[12];
    ck_assert_int_eq(isitl_table_format_text("=a,\"b\"", cell, sizeof cell), 11);
    ck_assert_str_eq(cell, "\"'=a,\"\"b\"\"\"");
    ck_assert_int_eq(isitl_table_format_text("=a,\"b\"", cell, sizeof cell - 1), 0);
    ck_assert_str_eq(cell, "");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_spelling_gives_the_same_numbers, 0,
                        sizeof spellings / sizeof *spellings);
    tcase_add_loop_test(tests, faults_name_their_place, 0, sizeof faults / sizeof *faults);
    tcase_add_loop_test(tests, a_streamed_table_reads_as_a_loaded_one, 0,
                        sizeof long_tables / sizeof *long_tables);
    tcase_add_test(tests, numbers_are_written_as_printf_writes_them);
    tcase_add_test(tests, text_stays_text_in_a_cell);
    tcase_add_test(tests, numeric_columns_are_settings);
    tcase_add_test(tests, a_row_places_its_field);
}
