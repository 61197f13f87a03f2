#include "support.h"

#include <stdatomic.h>
#include <stdlib.h>

isitl_context *context;
isitl_error error;
static atomic_long made, freed;

static void *counted_allocate(void *user, size_t size)
{
    (void)user;
    made++;
    return malloc(size);
}

static void counted_release(void *user, void *memory)
{
    (void)user;
    freed++;
    free(memory);
}

long allocations_made(void)
{
    return made;
}

static void set_up(void)
{
    made = freed = 0;
    OK(isitl_context_create_with(counted_allocate, counted_release, NULL, &context, &error));
}

static void tear_down(void)
{
    isitl_context_destroy(context);
    ck_assert_msg(made == freed, "%ld allocations leaked", made - freed);
}

int main(int argc, char **argv)
{
    const char *name = argc > 0 && strrchr(argv[0], '/') ? strrchr(argv[0], '/') + 1 : "isitl";
    Suite *suite = suite_create(name);
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 0);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
