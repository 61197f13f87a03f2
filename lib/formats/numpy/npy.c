#include "formats/numpy/npy.h"

#include "formats/text/number.h"
#include "runtime/core/numeric.h"

#include <stdlib.h>

enum {
    BATCH = 4096
};

/* The header is a Python dictionary, as text. */
static const char *value_of(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": (") : "";
}

static isitl_status parse_header(itl_input *input, itl_npy_header *h, isitl_error *error)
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
        *h = (itl_npy_header){itl_input_tell(input), type[1], type[2] - '0', *type == '>'};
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
        if (h->rank == ITL_NPY_MAX_RANK)
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it has more than %d dimensions",
                            ITL_NPY_MAX_RANK);
        h->dimensions[h->rank++] = strtoull(at, &end, 10);
    }
    return ISITL_OK;
}

isitl_status itl_npy_open(itl_input *input, itl_npy_header *header, isitl_error *error)
{
    *header = (itl_npy_header){};
    ITL_TRY(parse_header(input, header, error));
    double bytes = header->size;
    for (int i = 0; i < header->rank; i++)
        bytes *= (double)header->dimensions[i];
    if ((bytes += (double)header->offset) > (double)input->size)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                        "it is cut short at byte %llu, and should have %.0f",
                        (unsigned long long)input->size, bytes);
    return ISITL_OK;
}

isitl_status itl_npy_read(itl_input *input, const itl_npy_header *header, size_t first,
                          size_t count, float *values, isitl_error *error)
{
    itl_input_seek(input, header->offset + (uint64_t)first * header->size);
    for (size_t done = 0; done < count; done += BATCH) {
        const size_t some = ITL_MIN(count - done, BATCH);
        unsigned char bytes[8 * BATCH];
        double widened[BATCH];
        if (!itl_input_copy(input, bytes, some * header->size))
            return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it has changed since it was opened");
        itl_numbers_widen(bytes, header->kind, header->size, header->big_endian, some, widened);
        for (size_t i = 0; i < some; i++)
            values[done + i] = (float)widened[i];
    }
    return ISITL_OK;
}
