/* Frames in a NumPy array. */
#include "formats/files/input.h"
#include "formats/text/number.h"
#include "monitoring/frames/frames_format.h"

enum {
    BATCH = 4096,
    MAX_RANK = 5
};

typedef struct {
    uint64_t offset; /* of the values */
    char kind;       /* 'i', 'u' or 'f' */
    int size;
    bool big_endian;
    int rank;
    size_t dimensions[MAX_RANK];
} npy_header;

static const char *value_of(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": (") : "";
}

static isitl_status read_header(itl_input *input, npy_header *h, isitl_error *error)
{
    unsigned char start[12] = {0};
    char text[1024] = "";
    itl_input_copy(input, start, 10);
    itl_input_copy(input, start + 10, start[6] > 1 ? 2 : 0);
    const size_t length =
        start[8] | start[9] << 8 | (size_t)start[10] << 16 | (size_t)start[11] << 24;
    if (length >= sizeof text || !itl_input_copy(input, text, length))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "its header is cut short or damaged");
    const char *type = value_of(text, "descr");
    if (strlen(type) > 3)
        *h = (npy_header){itl_input_tell(input), type[1], type[2] - '0', *type == '>'};
    if (!h->kind || !strchr("iuf", h->kind) || !strchr(h->kind == 'f' ? "48" : "1248", type[2]) ||
        !strchr("'\"", type[3]))
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "its type, '%.4s', is not an integer, float32 or float64", type);
    if (*value_of(text, "fortran_order") != 'F')
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it is in Fortran order: save numpy.ascontiguousarray of it");
    char *end;
    for (const char *at = value_of(text, "shape"); *at >= '0' && *at <= '9';
         at = end + strspn(end, "L, ")) {
        if (h->rank == MAX_RANK)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it has more than %d dimensions", MAX_RANK);
        h->dimensions[h->rank++] = strtoull(at, &end, 10);
    }
    return ISITL_OK;
}

static isitl_status read_frames(itl_input *input, void *user, isitl_error *error)
{
    const itl_frames_request *r = user;
    const size_t size = itl_stack_size(r->frames, ITL_IMAGES), count = r->count * size;
    const npy_header h = *(const npy_header *)r->frames->layout;
    itl_input_seek(input, h.offset + (uint64_t)r->first * size * h.size);
    for (size_t done = 0; done < count; done += BATCH) {
        const size_t some = ITL_MIN(count - done, BATCH);
        unsigned char bytes[8 * BATCH];
        double values[BATCH];
        if (!itl_input_copy(input, bytes, some * h.size))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it has changed since it was opened");
        itl_numbers_widen(bytes, h.kind, h.size, h.big_endian, some, values);
        for (size_t i = 0; i < some; i++)
            r->stacks[ITL_IMAGES][done + i] = (float)values[i];
    }
    return ISITL_OK;
}

static isitl_status read_images(const isitl_frames *frames, int32_t first, int32_t count,
                                float *const stacks[ITL_STACKS], isitl_error *error)
{
    return stacks[ITL_IMAGES]
               ? itl_input_read(frames->arena.context, frames->path, read_frames,
                                &(itl_frames_request){frames, first, count, stacks}, error)
               : ISITL_OK;
}

static isitl_status open_array(itl_input *input, void *user, isitl_error *error)
{
    isitl_frames *frames = user;
    npy_header *h;
    ITL_NEW(h, 1, &frames->arena, error);
    ITL_TRY(read_header(input, h, error));
    frames->layout = h;
    double bytes = h->size;
    for (int i = 0; i < h->rank; i++)
        bytes *= (double)h->dimensions[i];
    if ((bytes += (double)h->offset) > (double)input->size)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it is cut short at byte %llu, and should have %.0f",
                        (unsigned long long)input->size, bytes);
    return itl_frames_lay_out(frames, "the array", h->rank, h->dimensions, read_images, error);
}

isitl_status itl_frames_open_npy(isitl_frames *frames, isitl_error *error)
{
    return itl_input_read(frames->arena.context, frames->path, open_array, frames, error);
}
