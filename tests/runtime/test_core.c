/* Units, threads and messages. */
#include "fixtures.h"

#include "runtime/core/context.h"
#include "runtime/core/text.h"
#include "runtime/settings/settings.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

START_TEST(quantities_convert_to_si)
{
    static const struct {
        const char *text, *unit;
        double value;
    } cases[] = {{"800mm/s", "m/s", 0.8}, {"70 um", "m", 70e-6},   {"70\u00b5m", "m", 70e-6},
                 {"+0.2kW", "W", 200},    {"1385C", "K", 1658.15}, {"1.5e-3", "s", 1.5e-3},
                 {"35%", "", 0.35},       {"12 rpm", "rpm", 12},   {"\u22123 MM", "m", -3e-3}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double value;
        OK(isitl_quantity_parse(cases[i].text, cases[i].unit, &value, &error));
        CLOSE(value, cases[i].value, 1e-15);
    }
}
END_TEST

START_TEST(bad_quantities_say_why)
{
    double value;
    FAILS(isitl_quantity_parse("800mm", "m/s", &value, &error), ISITL_ERROR_DATA,
          "cannot be converted to m/s");
    FAILS(isitl_quantity_parse("2OO", "W", &value, &error), ISITL_ERROR_DATA, "'OO'");
    FAILS(isitl_quantity_parse("nan", "W", &value, &error), ISITL_ERROR_DATA, "finite");
    FAILS(isitl_quantity_parse("1.2.3", "W", &value, &error), ISITL_ERROR_DATA, "not a number");
    FAILS(isitl_quantity_parse("", "W", &value, &error), ISITL_ERROR_DATA, "not a number");
    FAILS(isitl_setting_check("Scan Speed", 800, &error), ISITL_ERROR_DATA, "800 mm/s");
    FAILS(isitl_setting_check("spot", 70, &error), ISITL_ERROR_DATA, "70 um");
    OK(isitl_setting_check("hatch", 800, &error));
    /* A stored file may have a setting of a known name in a unit of its own. */
    OK(itl_stored_setting_check("source_depth", "", 50, &error));
    FAILS(itl_stored_setting_check("source_depth", "m", 50, &error), ISITL_ERROR_DATA, "50 um");
}
END_TEST

START_TEST(text_is_cut_between_characters)
{
    char buffer[4];
    ck_assert(!itl_text_copy(buffer, sizeof buffer, "ab\u00b5"));
    ck_assert_str_eq(buffer, "ab");
    ck_assert(itl_same_name("Ti-6Al-4V", "ti6al4v"));
    ck_assert(!itl_same_name("laser_x", "laser_y"));
}
END_TEST

static atomic_int visits[64];

static void visit(void *job, int32_t index)
{
    (void)job;
    visits[index]++;
}

static void visit_nested(void *job, int32_t index)
{
    (void)index;
    itl_parallel_for(context, 64, visit, job);
}

START_TEST(each_task_runs_once)
{
    OK(isitl_context_set_threads(context, 4, &error));
    for (int round = 0; round < 2000; round++)
        itl_parallel_for(context, 64, visit, NULL);
    itl_parallel_for(context, 5, visit_nested, NULL);
    for (int i = 0; i < 64; i++)
        ck_assert_int_eq(visits[i], 2005);
    FAILS(isitl_context_set_threads(context, -1, &error), ISITL_ERROR_ARGUMENT, "threads");
}
END_TEST

START_TEST(a_forked_child_works_without_the_threads)
{
    OK(isitl_context_set_threads(context, 3, &error));
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        itl_parallel_for(context, 8, visit, NULL);
        isitl_context_destroy(context);
        _exit(visits[7] == 1 ? 0 : 1);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
END_TEST

static void backwards(void *user, int32_t count, isitl_task_fn task, void *job)
{
    ++*(int *)user;
    while (count--)
        task(job, count);
}

START_TEST(a_host_may_supply_the_threads)
{
    int calls = 0;
    OK(isitl_context_set_threads(context, 2, &error));
    OK(isitl_context_set_parallel_for(context, backwards, &calls, 3, &error));
    itl_parallel_for(context, 3, visit, NULL);
    ck_assert_int_eq(calls, 1);
    ck_assert_int_eq(visits[0] + visits[1] + visits[2], 3);
    ck_assert_int_eq(isitl_context_threads(context), 3);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, quantities_convert_to_si);
    tcase_add_test(tests, bad_quantities_say_why);
    tcase_add_test(tests, text_is_cut_between_characters);
    tcase_add_test(tests, each_task_runs_once);
    tcase_add_test(tests, a_forked_child_works_without_the_threads);
    tcase_add_test(tests, a_host_may_supply_the_threads);
}
