/* The numbers of one VTK array, from text, base64 or compressed blocks. The only file that sees
 * zlib, LZ4 and LZMA. */
#include "formats/text/number.h"
#include "formats/vtk/vtk.h"

#include <lz4.h>
#include <lzma.h>
#include <zlib.h>

enum {
    GREATEST_RATIO = 10000 /* the most that any of the three compressors can achieve */
};

static isitl_status cut_short(const itl_vtk_decoder *d, isitl_error *error)
{
    return ITL_FAIL(error, ISITL_ERROR_FORMAT,
                    "%s is cut short or damaged at byte %llu, after %lld of its %lld numbers",
                    d->name, (unsigned long long)ITL_MIN(itl_input_tell(d->input), d->input->size),
                    (long long)d->done, (long long)d->count);
}

/* A letter's six bits, 64 for padding, 65 for white space, or more for anything else. */
static inline unsigned sextet(unsigned char letter)
{
    static const char table[] = "\102\102\102\102\102\102\102\102\102\101\101\102\102\101\102\102"
                                "\102\102\102\102\102\102\102\102\102\102\102\102\102\102\102\102"
                                "\101\102\102\102\102\102\102\102\102\102\102\76\102\102\102\77\64"
                                "\65\66\67\70\71\72\73\74\75\102\102\102\100\102\102"
                                "\102\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17\20\21\22\23\24\25\26"
                                "\27\30\31\102\102\102\102\102"
                                "\102\32\33\34\35\36\37\40\41\42\43\44\45\46\47\50\51\52\53\54\55"
                                "\56\57\60\61\62\63\102\102\102\102\102";
    return letter < 128 ? (unsigned)table[letter] : 66;
}

/* Writers end a stream and start another within one array, so padding may come anywhere. */
static bool read_quad(itl_vtk_decoder *d)
{
    itl_input *in = d->input;
    unsigned bits = 0, padding = 0;
    for (int letters = 0; letters < 4; in->at++) {
        const unsigned value = itl_input_ready(in, 1) ? sextet(in->window[in->at]) : 66;
        if (value > 65)
            return false;
        if (value < 65) {
            padding += value == 64;
            bits = bits << 6 | (value & 63);
            letters++;
        }
    }
    for (d->spare_count = 0; d->spare_count + padding < 3; d->spare_count++)
        d->spare[d->spare_count] = (unsigned char)(bits >> 8 * (d->spare_count + padding));
    return padding < 3;
}

static bool read_bytes(itl_vtk_decoder *d, unsigned char *bytes, size_t size)
{
    if (d->numbers.encoding == ITL_RAW)
        return itl_input_copy(d->input, bytes, size);
    for (size_t i = 0; i < size; i++) {
        if (!d->spare_count && !read_quad(d))
            return false;
        bytes[i] = d->spare[--d->spare_count];
    }
    return true;
}

static inline uint64_t integer_at(const unsigned char *bytes, int size, bool big_endian)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

static bool read_counts(itl_vtk_decoder *d, uint64_t *counts, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        unsigned char bytes[8];
        if (!read_bytes(d, bytes, d->syntax.header_size))
            return false;
        counts[i] = integer_at(bytes, d->syntax.header_size, d->syntax.big_endian);
    }
    return true;
}

static isitl_status open_blocks(itl_vtk_decoder *d, uint64_t bytes, uint64_t room,
                                isitl_error *error)
{
    uint64_t head[3], total = 0, largest = 0;
    if (!read_counts(d, head, 3) || !head[0] || head[0] > room / d->syntax.header_size ||
        head[1] > INT32_MAX || head[2] > head[1])
        return cut_short(d, error);
    d->block_count = head[0];
    d->block_size = head[1];
    d->last_size = head[2] ? head[2] : head[1];
    ITL_NEW(d->block_sizes, d->block_count, d->arena, error);
    if (!read_counts(d, d->block_sizes, d->block_count) ||
        (d->block_count - 1) * d->block_size + d->last_size < bytes)
        return cut_short(d, error);
    for (uint64_t i = 0; i < d->block_count; i++) {
        largest = ITL_MAX(largest, d->block_sizes[i]);
        total += ITL_MIN(d->block_sizes[i], room + 1);
    }
    const uint64_t unpacked = d->block_count > 1 ? d->block_size : d->last_size;
    if (total > room || largest > INT32_MAX || ITL_MAX(bytes, unpacked) / GREATEST_RATIO > total) {
        itl_input_seek(d->input, d->input->size);
        return cut_short(d, error);
    }
    ITL_NEW(d->packed, largest, d->arena, error);
    ITL_NEW(d->unpacked, unpacked, d->arena, error);
    return ISITL_OK;
}

isitl_status itl_vtk_open(itl_vtk_decoder *d, int64_t count, isitl_error *error)
{
    const itl_vtk_numbers *numbers = &d->numbers;
    const uint64_t room = d->input->size - ITL_MIN(numbers->offset, d->input->size),
                   bytes = count * numbers->size;
    d->count = count;
    if (!count)
        return ISITL_OK;
    if (numbers->encoding == ITL_ABSENT)
        return ITL_FAIL(error, ISITL_ERROR_FORMAT, "it has no %s: the file may be cut short",
                        d->name);
    itl_input_seek(d->input, numbers->offset);
    if (numbers->encoding != ITL_ASCII && d->syntax.compressor)
        return open_blocks(d, bytes, room, error);
    uint64_t stated = bytes;
    if ((numbers->encoding == ITL_ASCII ? 2 * (uint64_t)count - 1 : bytes) > room)
        itl_input_seek(d->input, d->input->size);
    else if (numbers->encoding == ITL_ASCII || !d->syntax.header_size ||
             (read_counts(d, &stated, 1) && stated >= bytes))
        return ISITL_OK;
    return cut_short(d, error);
}

void itl_vtk_close(itl_vtk_decoder *d)
{
    itl_release(d->arena, d->block_sizes);
    itl_release(d->arena, d->packed);
    itl_release(d->arena, d->unpacked);
}

static bool unpack_block(itl_vtk_decoder *d)
{
    if (d->block == d->block_count || !read_bytes(d, d->packed, d->block_sizes[d->block]))
        return false;
    const size_t packed = d->block_sizes[d->block++],
                 size = d->block < d->block_count ? d->block_size : d->last_size;
    d->unpacked_at = 0;
    d->unpacked_end = size;
    if (d->syntax.compressor == ITL_LZ4)
        return LZ4_decompress_safe((const char *)d->packed, (char *)d->unpacked, (int)packed,
                                   (int)size) == (int)size;
    if (d->syntax.compressor == ITL_ZLIB) {
        uLongf made = size;
        return uncompress(d->unpacked, &made, d->packed, packed) == Z_OK && made == size;
    }
    size_t used = 0, made = 0;
    return lzma_stream_buffer_decode(&(uint64_t){1u << 30}, 0, NULL, d->packed, &used, packed,
                                     d->unpacked, &made, size) == LZMA_OK &&
           made == size;
}

static bool read_unpacked(itl_vtk_decoder *d, unsigned char *bytes, size_t size)
{
    while (size) {
        if (d->unpacked_at == d->unpacked_end && !unpack_block(d))
            return false;
        const size_t some = ITL_MIN(size, d->unpacked_end - d->unpacked_at);
        memcpy(bytes, d->unpacked + d->unpacked_at, some);
        d->unpacked_at += some;
        bytes += some;
        size -= some;
    }
    return true;
}

static isitl_status decode_text(itl_vtk_decoder *d, size_t count, double *values,
                                isitl_error *error)
{
    itl_input *in = d->input;
    for (size_t i = 0; i < count; i++, d->done++) {
        const size_t ready = itl_input_skip_space(in) ? itl_input_ready(in, 400) : 0;
        const char *start = in->window + in->at,
                   *end = itl_parse_double(start + (*start == '+'), start + ready, &values[i]);
        if (!ready || !end)
            return cut_short(d, error);
        in->at += end - start;
    }
    return ISITL_OK;
}

isitl_status itl_vtk_decode(itl_vtk_decoder *d, size_t count, double *values, isitl_error *error)
{
    if (d->numbers.encoding == ITL_ASCII)
        return decode_text(d, count, values, error);
    unsigned char bytes[8 * ITL_VTK_BATCH];
    if (!(d->syntax.compressor ? read_unpacked : read_bytes)(d, bytes, count * d->numbers.size))
        return cut_short(d, error);
    itl_numbers_widen(bytes, d->numbers.kind, d->numbers.size, d->syntax.big_endian, count, values);
    d->done += (int64_t)count;
    return ISITL_OK;
}
