/* Which blocks are active, and running a kernel over them. */
#include "physics/fluid/kernels.h"
#include "runtime/backend/backend.h"

enum {
    PARTS = 16,          /* of a pass, at most */
    BLOCKS_A_PART = 400, /* at least: fewer are done sooner than a thread wakes */
    WET = 1,             /* a block's marks */
    ACTIVE = 2,
    WAS_ACTIVE = 4
};

ITL_VARIANT_TABLE(itl_transport_kernels, transport_variants);
ITL_VARIANT_TABLE(itl_flow_kernels, flow_variants);

const itl_transport_kernels *itl_transport_kernels_of(const itl_melt *m)
{
    return transport_variants[itl_variant(m->arena.context)];
}

const itl_flow_kernels *itl_flow_kernels_of(const itl_melt *m)
{
    return flow_variants[itl_variant(m->arena.context)];
}

typedef struct {
    itl_pass whole;
    itl_kernel kernel;
    int32_t parts;
    double sums[PARTS];
} job;

static void run_part(void *user, int32_t part)
{
    job *j = user;
    itl_pass pass = j->whole;
    const size_t count = pass.end - pass.first;
    pass.end = pass.first + itl_share(count, j->parts, part + 1);
    pass.first += itl_share(count, j->parts, part);
    j->sums[part] = j->kernel(&pass);
}

double itl_melt_pass(const itl_melt *m, itl_blocks blocks, itl_kernel kernel, int axis, double a,
                     double b)
{
    job j = {{m, blocks.starts, blocks.starts + blocks.count, axis, (float)a, (float)b}, kernel, 1};
    while (j.parts < PARTS && 2 * j.parts * BLOCKS_A_PART <= blocks.count)
        j.parts *= 2;
    itl_parallel_for(m->arena.context, j.parts, run_part, &j);
    double sum = 0;
    for (int32_t part = 0; part < j.parts; part++)
        sum += j.sums[part];
    return sum;
}

/* Bit 0 for melt in the block, bit 1 if some is in its first cell, and bit 2 if in its last. */
static int find_melt(const itl_melt *m, ptrdiff_t start)
{
    const float *volume = m->volume + start, *heat = m->heat + start, solid = m->metal->solid_heat;
    int found = 0;
    for (int i = 0; i < ITL_BLOCK; i++)
        found |= (volume[i] > 0) & (heat[i] > solid);
    return !found ? 0
                  : 1 | (volume[0] > 0 && heat[0] > solid) << 1 |
                        (volume[ITL_BLOCK - 1] > 0 && heat[ITL_BLOCK - 1] > solid) << 2;
}

static void mark_around(const itl_melt *m, ptrdiff_t start, int found)
{
    uint8_t *own = m->marks + start / ITL_BLOCK;
    const ptrdiff_t row = m->strides[1] / ITL_BLOCK, layer = m->strides[2] / ITL_BLOCK;
    *own |= WET;
    for (int step = found & 2 ? -1 : 0; step <= (found >> 2); step++)
        for (int k = -1; k <= 1; k++)
            for (int j = -1; j <= 1; j++)
                own[step + j * row + k * layer] |= ACTIVE;
}

static void clear_block(const itl_melt *m, ptrdiff_t start)
{
    for (int array = 2; array < ITL_ARRAYS; array++)
        memset(m->arrays[array] + start, 0, ITL_BLOCK * sizeof(float));
}

static int32_t row_of(const itl_melt *m, int32_t start)
{
    return start / m->counts[0] % m->counts[1];
}

static double search_blocks(const itl_pass *pass)
{
    for (const int32_t *block = pass->first; block < pass->end; block++)
        pass->melt->found[*block / ITL_BLOCK] = (uint8_t)find_melt(pass->melt, *block);
    return 0;
}

void itl_melt_activate(itl_melt *m, bool anywhere)
{
    const itl_blocks searched = anywhere ? m->all : m->active;
    itl_melt_pass(m, searched, search_blocks, 0, 0, 0);
    for (const int32_t *block = searched.starts; block < searched.starts + searched.count; block++)
        if (m->found[*block / ITL_BLOCK])
            mark_around(m, *block, m->found[*block / ITL_BLOCK]);
    m->active.count = m->wet.count = m->mirrored.count = 0;
    for (const int32_t *block = m->all.starts; block < m->all.starts + m->all.count; block++) {
        uint8_t *mark = &m->marks[*block / ITL_BLOCK];
        if (!*mark)
            continue;
        if (*mark == WAS_ACTIVE)
            clear_block(m, *block);
        if (*mark & WET)
            m->wet.starts[m->wet.count++] = *block;
        if (*mark & ACTIVE)
            m->active.starts[m->active.count++] = *block;
        if (m->channel || row_of(m, *block) < 2 * ITL_GHOSTS)
            m->mirrored.starts[m->mirrored.count++] = *block;
        *mark = *mark & ACTIVE ? WAS_ACTIVE : 0;
    }
}

static void copy_block(float *to, const float *from, float factor)
{
    for (int i = 0; i < ITL_BLOCK; i++)
        to[i] = factor * from[i];
}

void itl_melt_mirror(const itl_melt *m, float *array, bool crossing)
{
    const float sign = crossing ? -1 : 1;
    for (const int32_t *block = m->mirrored.starts; block < m->mirrored.starts + m->mirrored.count;
         block++) {
        float *own = array + *block;
        const int32_t near = row_of(m, *block) - ITL_GHOSTS,
                      far = m->counts[1] - 2 * ITL_GHOSTS - 1 - near;
        if (near < ITL_GHOSTS)
            copy_block(own - (2 * near + !crossing) * m->strides[1], own,
                       crossing && !near ? 0 : sign);
        if (m->channel && far < ITL_GHOSTS - crossing)
            copy_block(own + (2 * far + 1 + crossing) * m->strides[1], own, sign);
    }
}
