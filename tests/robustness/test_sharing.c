/* Sharing files and the process with a host: its open HDF5 files, locks, and forks. */
#include "fixtures.h"
#include "formats/hdf5/h5.h"
#include "runtime/core/context.h"

#include <fcntl.h>
#include <hdf5.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *save_field(void)
{
    static const float values[64] = {300};
    const char *path = scratch_path("field.h5");
    isitl_field *field;
    OK(isitl_field_create(context, &field, &error));
    OK(isitl_field_set_grid(field, (int64_t[]){4, 4, 4}, (double[3]){0},
                            (double[]){MICRON, MICRON, MICRON}, ISITL_NODES, &error));
    OK(isitl_field_set_temperature(field, ISITL_FLOAT32, values, NULL, &error));
    OK(isitl_field_save(field, path, &error));
    isitl_field_destroy(field);
    return path;
}

static isitl_status load(const char *path)
{
    isitl_contents *contents;
    const isitl_status status = isitl_contents_load(context, path, &contents, &error);
    isitl_contents_destroy(contents);
    return status;
}

START_TEST(a_file_that_the_host_has_open_is_read)
{
    static const H5F_close_degree_t degrees[] = {H5F_CLOSE_DEFAULT, H5F_CLOSE_SEMI,
                                                 H5F_CLOSE_STRONG};
    const char *path = save_field();
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(access, degrees[_i / 2]);
    const hid_t file = H5Fopen(path, _i % 2 ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access),
                array = H5Dopen2(file, "x", H5P_DEFAULT);
    OK(load(path));
    double x[4];
    ck_assert(H5Dread(array, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, x) >= 0);
    ck_assert(H5Dclose(array) >= 0 && H5Fclose(file) >= 0 && H5Pclose(access) >= 0);
    ck_assert_int_eq(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE), 0);
}
END_TEST

/* A lock on another descriptor conflicts as another process's does. */
START_TEST(a_locked_file_is_read)
{
    const char *path = save_field();
    const int holder = open(path, O_RDWR);
    ck_assert_int_eq(flock(holder, LOCK_EX), 0);
    OK(load(path));
    close(holder);
}
END_TEST

static atomic_bool is_busy;

/* Long enough for the main thread to ask for a fork. */
static void linger(void *job, int32_t index)
{
    (void)job, (void)index;
    atomic_store(&is_busy, true);
    usleep(200000);
}

static isitl_status linger_in_file(itl_hdf5 *file, void *user, isitl_error *unused)
{
    (void)file, (void)unused;
    linger(user, 0);
    return ISITL_OK;
}

static void *read_slowly(void *path)
{
    itl_hdf5_read(path, linger_in_file, NULL, NULL);
    return NULL;
}

static void *work_slowly(void *unused)
{
    itl_parallel_for(context, 2, linger, unused);
    return NULL;
}

static void count_task(void *total, int32_t index)
{
    atomic_fetch_add((atomic_int *)total, index);
}

START_TEST(a_child_forked_while_another_thread_is_busy_goes_on)
{
    const char *path = save_field();
    pthread_t thread;
    OK(isitl_context_set_threads(context, 2, &error));
    atomic_store(&is_busy, false);
    ck_assert(!pthread_create(&thread, NULL, _i ? work_slowly : read_slowly, (void *)path));
    while (!atomic_load(&is_busy))
        usleep(1000);
    const pid_t child = fork();
    if (!child) {
        atomic_int total = 0;
        signal(SIGALRM, SIG_DFL);
        alarm(20);
        itl_parallel_for(context, 4, count_task, &total);
        _exit(load(path) || total != 6 || isitl_context_set_threads(context, 1, NULL));
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && !pthread_join(thread, NULL));
    ck_assert_int_eq(status, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_file_that_the_host_has_open_is_read, 0, 6);
    tcase_add_test(tests, a_locked_file_is_read);
    tcase_add_loop_test(tests, a_child_forked_while_another_thread_is_busy_goes_on, 0, 2);
}
