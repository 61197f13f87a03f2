#include "scan/checkpoint.h"

#include "formats/files/output.h"
#include "scan/packing.h"

static constexpr size_t most_bytes = (size_t)1 << 31;
static constexpr char magic[8] = {'I', 'S', 'I', 'T', 'L', 'C', 'H', 'K'};

typedef struct {
    char magic[8];
    uint64_t fingerprint; /* of all that the state depends on */
    uint64_t first_layer, end_layer;
    uint64_t checksum; /* of the two before, and of what follows the header */
} header;

typedef struct {
    void *start;
    size_t size;
} block;

enum {
    MOST_BLOCKS = 16
};

/* FNV-1a. */
static uint64_t hash(uint64_t state, const void *data, size_t size)
{
    for (const unsigned char *byte = data; size--; byte++)
        state = (state ^ *byte) * 0x100000001b3;
    return state;
}

static uint64_t fingerprint(const isitl_scan *scan)
{
    double options[ISITL_SCAN_OPTION_DEPTH], inputs[ISITL_MAX_SETTINGS];
    memcpy(options, scan->options, sizeof options);
    options[ISITL_SCAN_OPTION_FIRST_LAYER] = options[ISITL_SCAN_OPTION_LAST_LAYER] = 0;
    options[ISITL_SCAN_OPTION_MAP_LAYER] = options[ISITL_SCAN_OPTION_CELL] = 0;
    const isitl_stepper *stepper = &scan->stepper;
    memcpy(inputs, stepper->inputs, sizeof inputs);
    if (stepper->places[ITL_SETTING_POWDER] >= 0 && !scan->powder_is_given)
        inputs[stepper->places[ITL_SETTING_POWDER]] = 0; /* it follows the layers */
    const itl_medium medium = itl_stepper_medium(stepper);
    const double metal[] = {stepper->solidus, scan->liquidus,
                            itl_curve_at(&scan->conductivity, ITL_ROOM_TEMPERATURE)};
    size_t model_size = 0;
    const void *model = stepper->model ? isitl_model_blob(stepper->model, &model_size) : "";
    const struct {
        const void *start;
        size_t size;
    } parts[] = {{isitl_version(), strlen(isitl_version())},
                 {options, sizeof options},
                 {inputs, sizeof inputs},
                 {&medium, sizeof medium},
                 {metal, sizeof metal},
                 {model, model_size},
                 {scan->path->layers, scan->path->layer_count * sizeof *scan->path->layers},
                 {scan->path->vectors, scan->path->vector_count * sizeof *scan->path->vectors}};
    uint64_t state = 0xcbf29ce484222325;
    for (size_t i = 0; i < ITL_LENGTH(parts); i++)
        state = hash(state, parts[i].start, parts[i].size);
    return state;
}

/* All of the state but the history. Returns the number of blocks. */
static size_t list_blocks(const itl_checkpoint *c, size_t end_layer, block blocks[MOST_BLOCKS])
{
    isitl_scan *scan = c->timeline->scan;
    isitl_stepper *s = &scan->stepper;
    block *next = blocks;
    *next++ = (block){&s->time, sizeof s->time};
    *next++ = (block){&s->last, sizeof s->last};
    *next++ = (block){&s->stroke, sizeof s->stroke};
    *next++ = (block){scan->layers, end_layer * sizeof *scan->layers};
    for (int i = 0; i < ITL_BUILD_MAPS && scan->build_maps.values[i]; i++)
        *next++ =
            (block){scan->build_maps.values[i], itl_voxel_count(&scan->build_maps) * sizeof(float)};
    if (c->part) {
        itl_part_grid *grid = &c->part->grid;
        *next++ = (block){&c->part->time, sizeof c->part->time};
        *next++ = (block){&c->part->diffusion.lost, sizeof c->part->diffusion.lost};
        *next++ = (block){&c->part->diffusion.scanned, sizeof c->part->diffusion.scanned};
        *next++ = (block){grid->rises, itl_part_grid_size(grid) * sizeof(float)};
        *next++ = (block){grid->powder_rises, itl_part_grid_size(grid) * sizeof(float)};
    }
    return (size_t)(next - blocks);
}

static uint64_t start_checksum(const header *head)
{
    const uint64_t layers[] = {head->first_layer, head->end_layer};
    return hash(head->fingerprint, layers, sizeof layers);
}

static isitl_status write_file(const itl_checkpoint *c, size_t end_layer, itl_arena *arena,
                               isitl_error *error)
{
    const isitl_scan *scan = c->timeline->scan;
    char *history;
    ITL_NEW(history, itl_most_packed_bytes(ITL_SCAN_PUFFS), arena, error);
    block blocks[MOST_BLOCKS];
    size_t count = list_blocks(c, end_layer, blocks);
    blocks[count++] = (block){history, itl_pack_history(&scan->stepper.history, history)};
    header head = {
        .fingerprint = c->fingerprint, .first_layer = c->first_layer, .end_layer = end_layer};
    memcpy(head.magic, magic, sizeof magic);
    head.checksum = start_checksum(&head);
    for (size_t i = 0; i < count; i++)
        head.checksum = hash(head.checksum, blocks[i].start, blocks[i].size);
    isitl_output *output;
    ITL_TRY(isitl_output_create(arena->context, scan->checkpoint, ISITL_OUTPUT_CHECKPOINT, &output,
                                error));
    itl_put(output, &head, sizeof head);
    for (size_t i = 0; i < count; i++)
        itl_put(output, blocks[i].start, blocks[i].size);
    return itl_output_close(output, ISITL_OK, error);
}

isitl_status itl_checkpoint_save(itl_checkpoint *c, size_t end_layer, isitl_error *error)
{
    if (end_layer < c->saved_layers)
        return ISITL_OK;
    c->saved_layers = end_layer;
    itl_arena arena = itl_arena_on(c->timeline->scan->arena.context);
    return itl_arena_end(&arena, write_file(c, end_layer, &arena, error));
}

static isitl_status damaged(const itl_checkpoint *c, isitl_error *error)
{
    return ITL_FAIL(error, ISITL_ERROR_FORMAT, "%s is damaged: remove it, to start again",
                    c->timeline->scan->checkpoint);
}

static isitl_status restore(itl_checkpoint *c, const char *data, size_t size, isitl_error *error)
{
    isitl_scan *scan = c->timeline->scan;
    for (size_t layer = 0; c->part && layer < c->saved_layers; layer++)
        if (scan->path->layers[layer].first < itl_layer_end(scan->path, layer))
            itl_part_add_layer(c->part, layer);
    block blocks[MOST_BLOCKS];
    for (size_t i = 0, count = list_blocks(c, c->saved_layers, blocks); i < count; i++) {
        if (size < blocks[i].size)
            return damaged(c, error);
        memcpy(blocks[i].start, data, blocks[i].size);
        data += blocks[i].size;
        size -= blocks[i].size;
    }
    scan->stepper.vector_count = (int64_t)itl_layer_end(scan->path, c->saved_layers - 1);
    itl_heat_history_clear(&scan->stepper.history, itl_stepper_medium(&scan->stepper));
    return itl_unpack_history(data, size, &scan->stepper.history) ? ISITL_OK : damaged(c, error);
}

static isitl_status read_file(itl_checkpoint *c, size_t first_needed_layer, size_t *layer,
                              itl_arena *arena, isitl_error *error)
{
    const itl_timeline *t = c->timeline;
    const char *file = t->scan->checkpoint;
    char *data;
    size_t size;
    header head;
    ITL_TRY(itl_file_read(file, most_bytes, &data, &size, arena, error));
    if (!size)
        return ISITL_OK;
    if (size < sizeof head)
        return damaged(c, error);
    memcpy(&head, data, sizeof head);
    if (hash(start_checksum(&head), data + sizeof head, size - sizeof head) != head.checksum)
        return damaged(c, error);
    if (head.fingerprint != c->fingerprint || head.end_layer - 1 >= t->scan->path->layer_count)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "%s is of another path, other settings or another version: remove it, or "
                        "name another checkpoint",
                        file);
    c->saved_layers = head.end_layer;
    if (head.end_layer > first_needed_layer ||
        (head.first_layer > t->first_layer && head.end_layer > t->first_layer)) {
        itl_note(arena->context, ISITL_NOTE_WARNING,
                 "the scan starts again, since it wants results that the checkpoint, which is of "
                 "the layers before %zu, does not hold",
                 c->saved_layers);
        return ISITL_OK;
    }
    itl_note(arena->context, ISITL_NOTE_READING, "resuming after layer %zu", c->saved_layers - 1);
    /* Layers between the checkpoint and the first chosen one leave a gap in the report. */
    c->first_layer = head.end_layer < t->first_layer ? t->first_layer
                                                     : ITL_MIN(head.first_layer, t->first_layer);
    *layer = head.end_layer;
    return restore(c, data + sizeof head, size - sizeof head, error);
}

isitl_status itl_checkpoint_resume(itl_checkpoint *c, size_t first_needed_layer, size_t *layer,
                                   isitl_error *error)
{
    const isitl_scan *scan = c->timeline->scan;
    c->fingerprint = fingerprint(scan);
    c->first_layer = c->timeline->first_layer;
    *layer = 0;
    ITL_TRY(isitl_output_check(scan->checkpoint, ISITL_OUTPUT_CHECKPOINT, error));
    if (!itl_file_is_regular(scan->checkpoint))
        return ISITL_OK;
    itl_arena arena = itl_arena_on(scan->arena.context);
    return itl_arena_end(&arena, read_file(c, first_needed_layer, layer, &arena, error));
}
