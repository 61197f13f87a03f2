/* The matrix product. The networks' operands are small, so A is never packed, and B only when its
 * rows are not already whole vectors close together. */
#include "runtime/backend/simd/kernels.h"

enum {
    TILE_ROWS = 6,
    TILE_VECTORS = LANES == 8 ? 2 : 4, /* AVX2 has 16 registers; AVX-512 and NEON have 32 */
    BLOCK_ROWS = 24,
    BLOCK_COLUMNS = 64,
    PANEL_FLOATS = 64 * BLOCK_COLUMNS, /* of B, to stay in the first cache */
    CACHED_FLOATS = 8 * 1024,          /* a smaller operand is taken to be at hand */
    STREAMS = 8,
    STREAMED_WIDTH = 512,
};

/* What will be needed next, if it lies far apart in memory. It is asked for a few rows after each
 * tile, since the processor foresees neither the stride nor the turn. */
typedef struct {
    const float *row; /* of BLOCK_COLUMNS floats */
    size_t stride;
    int32_t rows, at_once;
} lookahead;

static lookahead look_ahead(const float *row, size_t stride, int32_t rows, int32_t rows_of_work)
{
    const int32_t tiles =
        ITL_MAX(rows_of_work / TILE_ROWS, 1) * (BLOCK_COLUMNS / (TILE_VECTORS * LANES));
    return (lookahead){row, stride, rows, (rows + tiles - 1) / tiles};
}

INLINE void fetch_some(lookahead *next)
{
    for (int32_t i = 0; i < next->at_once && next->rows > 0; i++, next->rows--) {
        UNROLL
        for (int line = 0; line < BLOCK_COLUMNS; line += 16)
            __builtin_prefetch(next->row + line, 0, 2);
        next->row += next->rows > 1 ? next->stride : 0;
    }
}

/* sums = start + a b, on a block whose width is whole vectors. */
typedef struct {
    const float *a, *b, *start;
    float *sums;
    size_t a_row, a_step, b_row, start_row, sums_row; /* strides */
    int32_t depth;
    lookahead *next; /* or NULL */
} block;

INLINE void tile(const block *in, int32_t row, int32_t column, const int rows, const int vectors)
{
    vec sums[2 * TILE_ROWS][2 * TILE_VECTORS];
    const float *start = in->start + row * in->start_row + column;
    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < vectors; v++)
            sums[r][v] = load(start + r * in->start_row + (size_t)v * LANES);
    }
    const size_t a_row = in->a_row, a_step = in->a_step, b_row = in->b_row;
    const float *a = in->a + row * a_row, *b = in->b + column;
    _Pragma("GCC unroll 2") for (size_t i = 0; i < (size_t)in->depth; i++)
    {
        vec across[2 * TILE_VECTORS];
        UNROLL
        for (int v = 0; v < vectors; v++)
            across[v] = load(b + i * b_row + (size_t)v * LANES);
        UNROLL
        for (int r = 0; r < rows; r++) {
            const vec down = splat(a[r * a_row + i * a_step]);
            UNROLL
            for (int v = 0; v < vectors; v++)
                sums[r][v] += down * across[v];
        }
    }
    float *target = in->sums + row * in->sums_row + column;
    const size_t target_row = in->sums_row;
    UNROLL
    for (int r = 0; r < rows; r++) {
        UNROLL
        for (int v = 0; v < vectors; v++)
            store(target + r * target_row + (size_t)v * LANES, sums[r][v]);
    }
}

/* Each tile keeps at least eight sums in flight where the shape allows, to hide the latency. */
INLINE void strip(const block *in, int32_t rows, int32_t column, const int vectors)
{
    int32_t row = 0;
    for (; vectors == 1 && rows - row >= 8; row += 8)
        tile(in, row, column, 8, 1);
    for (; vectors > 1 && rows - row >= TILE_ROWS && rows - row != 8; row += TILE_ROWS) {
        tile(in, row, column, TILE_ROWS, vectors);
        if (in->next)
            fetch_some(in->next);
    }
    for (; rows - row >= 4; row += 4)
        tile(in, row, column, 4, vectors);
    for (; row < rows; row++)
        tile(in, row, column, 1, vectors);
}

static void multiply_block(const block *shared, int32_t rows, int32_t width)
{
    const block in = *shared;
    int32_t column = 0;
    for (; rows == 1 && width - column >= 4 * LANES; column += 4 * LANES)
        tile(&in, 0, column, 1, 4);
    for (; width - column >= TILE_VECTORS * LANES; column += TILE_VECTORS * LANES)
        strip(&in, rows, column, TILE_VECTORS);
    for (; TILE_VECTORS > 2 && width - column >= 2 * LANES; column += 2 * LANES)
        strip(&in, rows, column, 2);
    if (column < width)
        strip(&in, rows, column, 1);
}

/* The rows from `first` on, and the columns from `column` on, of B. */
typedef struct {
    int32_t first, depth, column, width, padded;
} panel;

INLINE void transpose_four(const float *from, size_t from_row, float *to, size_t to_row)
{
    typedef float four __attribute__((vector_size(16)));
    four rows[4];
    UNROLL
    for (size_t i = 0; i < 4; i++)
        memcpy(&rows[i], from + i * from_row, sizeof *rows);
    UNROLL
    for (size_t i = 0; i < 4; i++)
        memcpy(to + i * to_row, &(four){rows[0][i], rows[1][i], rows[2][i], rows[3][i]},
               sizeof *rows);
}

/* Along the source's rows, which may lie far apart. */
void VARIANT(itl_transpose)(size_t rows, size_t columns, const float *from, size_t from_stride,
                            float *to, size_t to_stride)
{
    for (size_t row = 0; row < rows;) {
        size_t column = 0;
        const size_t end = row + (row + 4 <= rows ? 4 : 1);
        for (; end == row + 4 && column + 4 <= columns; column += 4)
            transpose_four(from + row * from_stride + column, from_stride,
                           to + column * to_stride + row, to_stride);
        for (; row < end; row++)
            for (size_t rest = column; rest < columns; rest++)
                to[rest * to_stride + row] = from[row * from_stride + rest];
    }
}

static void pack(const isitl_matmul *product, const panel *part, float *packed)
{
    const size_t padded = part->padded, first = part->first, column = part->column;
    for (size_t i = 0; i < (size_t)part->depth; i++) {
        store(packed + (i + 1) * padded - LANES, splat(0));
        if (!product->b_transposed)
            copy_floats(packed + i * padded, product->b + (first + i) * product->n + column,
                        part->width);
    }
    if (product->b_transposed) {
        const float *source = product->b + column * product->k + first;
        VARIANT(itl_transpose)(part->width, part->depth, source, product->k, packed, padded);
    }
}

/* Runs the epilogue, or none, from `rows` rows of sums into C at `offset`. */
static void emit(const isitl_matmul *product, const isitl_epilogue *epilogue, const block *in,
                 int32_t rows, int32_t width, size_t offset)
{
    const size_t n = product->n;
    if ((size_t)width == n && in->sums_row == n) {
        VARIANT(itl_activate)(epilogue, in->sums, rows * n, offset, product->c);
        return;
    }
    if ((size_t)width == n) {
        /* Close up the padding, so that the activation runs on whole vectors. */
        float dense[BLOCK_ROWS * BLOCK_COLUMNS + LANES];
        for (int32_t r = 0; r < rows; r++)
            for (size_t j = 0; j < n; j += LANES)
                store(dense + r * n + j, load(in->sums + r * in->sums_row + j));
        VARIANT(itl_activate)(epilogue, dense, rows * n, offset, product->c);
        return;
    }
    for (int32_t r = 0; r < rows; r++)
        VARIANT(itl_activate)
    (epilogue, in->sums + r * in->sums_row, width, offset + r * n, product->c);
}

/* Sums go straight to C if its rows are whole vectors. Otherwise they pass through `ragged`. */
static void multiply_panel(const isitl_matmul *product, const panel *part, block operands,
                           const isitl_epilogue *epilogue, bool resume)
{
    block *in = &operands;
    lookahead *next = in->next;
    const size_t n = product->n;
    const bool whole = part->width == part->padded;
    const bool last = part->first + part->depth == product->k;
    _Alignas(64) float bias[BLOCK_COLUMNS] = {0}, ragged[BLOCK_ROWS * BLOCK_COLUMNS];
    if (!resume && epilogue->bias)
        copy_floats(bias, epilogue->bias + part->column, part->width);

    for (int32_t row = 0, rows; row < product->m; row += rows) {
        const int32_t left = product->m - row;
        rows = left > BLOCK_ROWS && left < BLOCK_ROWS + 12 ? 16 : ITL_MIN(left, BLOCK_ROWS);
        const size_t offset = row * n + part->column;
        in->a = product->a + row * in->a_row + part->first * in->a_step;
        in->sums = whole ? product->c + offset : ragged;
        in->sums_row = whole ? n : (size_t)part->padded;
        in->start = resume ? in->sums : bias;
        in->start_row = resume ? in->sums_row : 0;
        for (int32_t r = 0; resume && !whole && r < rows; r++) {
            store(ragged + (r + 1) * in->sums_row - LANES, splat(0));
            copy_floats(ragged + r * in->sums_row, product->c + offset + r * n, part->width);
        }
        lookahead sums = {0};
        if (resume && whole && product->m > product->k && n >= STREAMED_WIDTH && left > rows) {
            sums = look_ahead(in->sums + rows * n, n, ITL_MIN(left - rows, BLOCK_ROWS), rows);
            in->next = &sums;
        }
        multiply_block(in, rows, part->padded);
        in->next = next;
        if (last || !whole)
            emit(product, last ? epilogue : &(isitl_epilogue){0}, in, rows, part->width, offset);
    }
}

static lookahead next_panel(const isitl_matmul *product, const panel *part, int32_t deepest)
{
    const size_t n = product->n, k = product->k;
    const bool turns = part->first + part->depth == product->k;
    const size_t first = turns ? 0 : part->first + part->depth,
                 column = part->column + turns * part->width;
    if (n * k < CACHED_FLOATS || column + BLOCK_COLUMNS > n ||
        (product->b_transposed && first + BLOCK_COLUMNS > k))
        return (lookahead){0};
    return product->b_transposed
               ? look_ahead(product->b + column * k + first, k, BLOCK_COLUMNS, product->m)
               : look_ahead(product->b + first * n + column, n,
                            ITL_MIN(deepest, (int32_t)(k - first)), product->m);
}

static void multiply_panels(const isitl_matmul *product)
{
    isitl_epilogue epilogue = product->epilogue;
    const bool accumulate = epilogue.addend == product->c;
    if (accumulate) {
        epilogue.addend = NULL;
        if (epilogue.bias)
            VARIANT(itl_finish)(product->m, product->n, &epilogue, product->c);
    }
    _Alignas(64) float packed[PANEL_FLOATS];
    block in = {.a_row = product->a_transposed ? 1 : product->k,
                .a_step = product->a_transposed ? product->m : 1};
    for (panel part = {0}; part.column < product->n; part.column += part.width) {
        part.width = ITL_MIN(product->n - part.column, BLOCK_COLUMNS);
        part.padded = (int32_t)itl_round_up(part.width, LANES);
        const bool in_place = !product->b_transposed && part.width == part.padded &&
                              (product->n <= 2 * BLOCK_COLUMNS || product->m <= 2 * TILE_ROWS);
        const int32_t deepest = ITL_MIN(PANEL_FLOATS / part.padded, 128);
        for (part.first = 0; part.first < product->k; part.first += part.depth) {
            in.depth = part.depth = ITL_MIN(product->k - part.first, deepest);
            in.b = in_place ? product->b + (size_t)part.first * product->n + part.column : packed;
            in.b_row = in_place ? product->n : part.padded;
            if (!in_place)
                pack(product, &part, packed);
            lookahead next = next_panel(product, &part, deepest);
            in.next = next.rows ? &next : NULL;
            multiply_panel(product, &part, in, &epilogue, accumulate || part.first > 0);
        }
    }
}

INLINE void dot_rows(const float *a, const float *b, size_t k, const int rows, float *sums)
{
    vec totals[4] = {{0}};
    for (size_t i = 0; i < k; i += LANES) {
        UNROLL
        for (int r = 0; r < rows; r++)
            totals[r] += load(a + r * k + i) * load(b + i);
    }
    UNROLL
    for (int r = 0; r < rows; r++)
        sums[r] = vsum(totals[r]);
}

/* One output column: a dot product for each row of A. */
static void multiply_column(const isitl_matmul *product)
{
    const size_t k = product->k;
    float sums[BLOCK_FLOATS];
    for (int32_t first = 0; first < product->m; first += BLOCK_FLOATS) {
        const int32_t rows = ITL_MIN(product->m - first, BLOCK_FLOATS);
        const float *a = product->a + first * k;
        int32_t row = 0;
        for (; row + 4 <= rows; row += 4)
            dot_rows(a + row * k, product->b, k, 4, sums + row);
        for (; row < rows; row++)
            dot_rows(a + row * k, product->b, k, 1, sums + row);
        VARIANT(itl_finish_rows)(&product->epilogue, sums, rows, 1, first, product->c);
    }
}

/* Adds STREAMS rows of B, each times its factor, to the sums. */
INLINE void add_rows(const float *const *rows, const float *factors, size_t width, float *sums)
{
    vec scales[STREAMS];
    const float *from[STREAMS];
    UNROLL
    for (int r = 0; r < STREAMS; r++) {
        scales[r] = splat(factors[r]);
        from[r] = rows[r];
    }
    for (size_t j = 0; j < width; j += LANES) {
        vec sum = load(sums + j);
        UNROLL
        for (int r = 0; r < STREAMS; r++)
            sum += scales[r] * load(from[r] + j);
        store(sums + j, sum);
    }
}

/* Wide weights come from memory, so read them along their rows, and only those whose input is not
 * zero. After a rectifier that is few of them. */
static void stream_rows(const isitl_matmul *product, int32_t first, int32_t width, float *sums)
{
    const float *rows[STREAMS] = {0};
    float factors[STREAMS] = {0};
    for (size_t i = 0; i < (size_t)product->k;) {
        int found = 0;
        for (; found < STREAMS && i < (size_t)product->k; i++) {
            rows[found] = product->b + i * product->n + first;
            factors[found] = product->a[i];
            found += product->a[i] != 0;
        }
        for (; found < STREAMS; found++) {
            rows[found] = rows[0];
            factors[found] = 0;
        }
        add_rows(rows, factors, width, sums);
    }
}

/* One output row of whole vectors. Each weight is used once, so there is nothing to block for. */
static void multiply_row(const isitl_matmul *product)
{
    _Alignas(64) float sums[BLOCK_FLOATS];
    for (int32_t first = 0; first < product->n; first += BLOCK_FLOATS) {
        const int32_t width = ITL_MIN(product->n - first, BLOCK_FLOATS);
        if (product->epilogue.bias)
            copy_floats(sums, product->epilogue.bias + first, width);
        else
            memset(sums, 0, width * sizeof(float));
        if (product->n >= STREAMED_WIDTH && product->k >= 2 * STREAMS)
            stream_rows(product, first, width, sums);
        else
            multiply_block(&(block){.a = product->a,
                                    .b = product->b + first,
                                    .start = sums,
                                    .sums = sums,
                                    .a_step = 1,
                                    .b_row = product->n,
                                    .depth = product->k},
                           1, width);
        VARIANT(itl_activate)(&product->epilogue, sums, width, first, product->c);
    }
}

void VARIANT(itl_matmul)(const isitl_matmul *product)
{
    if (product->n == 1 && !product->a_transposed && product->k % LANES == 0) {
        multiply_column(product);
    } else if (product->m == 1 && !product->b_transposed && product->n % LANES == 0) {
        multiply_row(product);
    } else if (product->n == 1 && product->a_transposed && !product->epilogue.bias) {
        /* A column has a row's layout, and the transposed product fills the vectors. */
        multiply_panels(&(isitl_matmul){.m = 1,
                                        .n = product->m,
                                        .k = product->k,
                                        .a = product->b,
                                        .b = product->a,
                                        .c = product->c,
                                        .epilogue = product->epilogue});
    } else {
        multiply_panels(product);
    }
}
