/* Opening and creating HDF5 files, under one lock. */
#include "formats/hdf5/h5_private.h"
#include "runtime/core/numeric.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* One thread at a time may call HDF5, which need not be built thread-safe. */
static pthread_mutex_t hdf5_mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock_hdf5(void)
{
    pthread_mutex_lock(&hdf5_mutex);
}

static void unlock_hdf5(void)
{
    pthread_mutex_unlock(&hdf5_mutex);
}

/* A fork takes the lock too. Otherwise the child could inherit a lock that nothing will release,
 * and HDF5 in the middle of a call. */
__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(lock_hdf5, unlock_hdf5, unlock_hdf5);
}

/* First with no locks, which fail on NFS and Lustre and on a file that another process holds. If
 * the host has the file open, HDF5 insists on the host's own settings, so the others are tried. */
static hid_t open_file(itl_hdf5 *file, const char *path)
{
    static const H5F_close_degree_t degrees[] = {H5F_CLOSE_DEFAULT, H5F_CLOSE_SEMI,
                                                 H5F_CLOSE_STRONG};
    const hid_t access = itl_hdf5_keep(file, H5Pcreate(H5P_FILE_ACCESS));
    hid_t id = H5I_INVALID_HID;
    for (size_t attempt = 0; id < 0 && attempt < 4 * ITL_LENGTH(degrees); attempt++) {
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && H5_VERS_MINOR == 10)
        const bool lock = attempt & 1, ignore_if_unsupported = !(attempt & 2);
        H5Pset_file_locking(access, lock, ignore_if_unsupported);
#endif
        H5Pset_fclose_degree(access, degrees[attempt / 4]);
        id = H5Fopen(path, H5F_ACC_RDONLY, access);
    }
    return id;
}

static isitl_status read_quietly(const char *path, itl_hdf5_fn body, void *user, isitl_error *error)
{
    itl_hdf5 file = {0};
    file.id = open_file(&file, path);
    const isitl_status too_new = file.id < 0 ? itl_hdf5_check_version("it", error) : ISITL_OK;
    const isitl_status status =
        too_new ? too_new
        : file.id >= 0
            ? body(&file, user, error)
            : ITL_FAIL(error, ISITL_ERROR_FORMAT,
                       H5Fis_hdf5(path) > 0
                           ? "the HDF5 file is cut short, damaged, or still being written"
                           : "this is not an HDF5 file");
    itl_hdf5_close_kept(&file);
    H5Fclose(file.id);
    return status;
}

isitl_status itl_hdf5_read(const char *path, itl_hdf5_fn body, void *user, isitl_error *error)
{
    ITL_TRY(itl_file_check(path, error));
    isitl_status status;
    lock_hdf5();
    H5E_BEGIN_TRY
    {
        status = read_quietly(path, body, user, error);
    }
    H5E_END_TRY
    unlock_hdf5();
    ITL_TRY_IN(status, error, "%s", path);
    return ISITL_OK;
}

/* HDF5 cannot close a file after a failed write, and may then crash at exit. So it writes only to
 * memory, and these callbacks keep that memory when it closes. */
static void *resize_image(void *image, size_t size, H5FD_file_image_op_t operation, void *user)
{
    (void)operation;
    ((itl_hdf5 *)user)->image_size = size;
    return realloc(image, size);
}

static herr_t keep_image(void *image, H5FD_file_image_op_t operation, void *user)
{
    (void)operation;
    ((itl_hdf5 *)user)->image = image;
    return 0;
}

static void *share_user(void *user)
{
    return user;
}

static herr_t leave_user(void *user)
{
    (void)user;
    return 0;
}

/* What lies beyond the image was only reserved, and its last byte gives the file its length. */
static isitl_status write_image(const itl_hdf5 *file, size_t size, itl_output *output,
                                const char *path, isitl_error *error)
{
    ITL_TRY(itl_output_begin(output, path, error));
    isitl_status status =
        itl_output_write(output, 0, file->image, ITL_MIN(size, file->image_size), error);
    if (status == ISITL_OK && size > file->image_size)
        status = itl_output_write(output, size - 1, "", 1, error);
    return status == ISITL_OK ? status : itl_output_end(output, status, error);
}

static isitl_status make_image(itl_hdf5 *file, size_t *length, const char *path, itl_hdf5_fn body,
                               void *user, isitl_error *error)
{
    H5FD_file_image_callbacks_t callbacks = {.image_realloc = resize_image,
                                             .image_free = keep_image,
                                             .udata_copy = share_user,
                                             .udata_free = leave_user,
                                             .udata = file};
    const hid_t access = itl_hdf5_keep(file, H5Pcreate(H5P_FILE_ACCESS)),
                creation = itl_hdf5_keep(file, H5Pcreate(H5P_FILE_CREATE));
    H5Pset_fapl_core(access, 1 << 20, false);
    H5Pset_file_image_callbacks(access, &callbacks);
    H5Pset_meta_block_size(access, 1 << 14); /* so that all of it comes before any reserved array */
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    H5Pset_obj_track_times(creation, false);
    char name[64]; /* unique among open files, and on no disk */
    snprintf(name, sizeof name, "/dev/null/%p", (void *)file);
    file->id = H5Fcreate(name, H5F_ACC_TRUNC, creation, access);
    isitl_status status = file->id < 0 ? ISITL_OK : body(file, user, error);
    itl_hdf5_close_kept(file);
    /* A flush would fill the memory up to this size. */
    const ssize_t size = H5Fget_file_image(file->id, NULL, 0);
    file->failed |= H5Fclose(file->id) < 0 || size < 0 || !file->image;
    *length = (size_t)size;
    return status == ISITL_OK && file->failed
               ? ITL_FAIL(error, ISITL_ERROR_MEMORY, "HDF5 ran out of memory for %s", path)
               : status;
}

isitl_status itl_hdf5_begin(itl_output *output, const char *path, itl_hdf5_fn body, void *user,
                            isitl_error *error)
{
    itl_hdf5 file = {0};
    size_t size;
    isitl_status status;
    lock_hdf5();
    H5E_BEGIN_TRY
    {
        status = make_image(&file, &size, path, body, user, error);
    }
    H5E_END_TRY
    unlock_hdf5();
    if (status == ISITL_OK)
        status = write_image(&file, size, output, path, error);
    free(file.image);
    return status;
}

isitl_status itl_hdf5_write(const char *path, itl_hdf5_fn body, void *user, isitl_error *error)
{
    itl_output output;
    ITL_TRY(itl_hdf5_begin(&output, path, body, user, error));
    return itl_output_end(&output, ISITL_OK, error);
}
