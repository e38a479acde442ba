/* One walk through the index counts its blocks, and reads a data block whenever those read so far
 * have fallen behind their share of the file. */
#include "reader/inspect.h"

#include "formats/cell_key.h"
#include "reader/index_cursor.h"

#include <sys/param.h>

#define SAMPLE_SIZE (2 * MIB) /* decompressed */
#define PROBED_CHUNKS 8
#define PROBES 20000
#define PLAIN_CELL_OVERHEAD 8 /* the lengths of key and value */

struct inspection {
    struct hfile hfile;
    struct hfile_facts *facts;
    struct index_cursor index;
    struct block_reader block;
    struct cell_decoder decoder;
    struct fault fault;

    /* The row being measured. */
    struct buffer row;
    uint64_t row_size;
    uint64_t row_cells;
};

static void histogram_add(struct histogram *histogram, uint64_t value)
{
    histogram->min = histogram->count++ ? MIN(histogram->min, value) : value;
    histogram->max = MAX(histogram->max, value);
    histogram->sum += value;
    histogram->buckets[value ? 64 - __builtin_clzll(value) : 0]++;
}

static void end_row(struct inspection *in, bool counts)
{
    if (counts && in->row_cells) {
        histogram_add(&in->facts->data.row_sizes, in->row_size);
        histogram_add(&in->facts->data.row_cells, in->row_cells);
    }
    in->row_size = in->row_cells = 0;
}

static void measure_cell(struct inspection *in, const struct cell *cell)
{
    struct data_facts *data = &in->facts->data;
    size_t size = PLAIN_CELL_OVERHEAD + cell_key_size(cell) + cell->value.len + cell->tags.len;
    histogram_add(&data->key_sizes, cell_key_size(cell));
    histogram_add(&data->value_sizes, cell->value.len);
    data->plain_size += size;
    in->row_size += size;
    in->row_cells++;
}

/* In a sample, a block's first and last row may be parts of longer ones, and count only if there is
 * no row between them. */
static int measure_block(struct inspection *in)
{
    const struct hfile *hfile = &in->hfile;
    const struct index_entry *entry = index_cursor_entry(&in->index);
    struct data_facts *data = &in->facts->data;
    struct cell_decoder *decoder = &in->decoder;
    if (block_read_entry(&in->block, hfile, entry, hfile_data_type(hfile), &in->fault) < 0)
        return -1;
    data->blocks_read++;
    data->stored_size += entry->size;
    data->encoded_size += in->block.payload.len;

    if (cell_decoder_start(decoder, &hfile->format, in->block.payload, &in->fault.cause) < 0)
        return fault_at(&in->fault, entry->offset);
    size_t rows = 0;
    int found;
    while ((found = cell_decoder_next(decoder, &in->fault.cause)) > 0) {
        if (decoder->new_row && !bytes_equal(decoder->cell.row, buffer_bytes(&in->row))) {
            end_row(in, !data->sampled || rows > 1);
            buffer_assign(&in->row, decoder->cell.row);
        }
        rows += decoder->new_row;
        measure_cell(in, &decoder->cell);
    }
    if (data->sampled)
        end_row(in, rows <= 2);
    return found < 0 ? fault_at(&in->fault, entry->offset) : 0;
}

static void note_middle_key(struct inspection *in, struct arena *arena)
{
    const struct hfile *hfile = &in->hfile;
    const struct index_level *leaf = in->index.leaf;
    bool is_middle = hfile->has_mid_key ? leaf->block.offset == hfile->mid_key.leaf_offset &&
                                              leaf->position == hfile->mid_key.position
                                        : leaf->position == leaf->count / 2;
    if (is_middle)
        cell_key_parse(arena_bytes(arena, index_cursor_entry(&in->index)->key),
                       &in->facts->middle_key);
}

static int walk_index(struct inspection *in, struct arena *arena)
{
    const struct trailer *trailer = &in->hfile.trailer;
    struct data_facts *data = &in->facts->data;
    double share = SAMPLE_SIZE / (double)MAX(trailer->uncompressed_size, in->hfile.size);
    data->sampled = share < 1;

    index_cursor_init(&in->index, &in->hfile);
    int moved = index_cursor_first(&in->index, &in->fault) < 0 ? -1 : 1;
    for (; moved > 0; moved = index_cursor_next(&in->index, &in->fault)) {
        note_middle_key(in, arena);
        double due = share * (double)index_cursor_entry(&in->index)->offset;
        if ((!data->sampled || (double)data->stored_size <= due) && measure_block(in) < 0)
            return -1;
    }
    end_row(in, true);
    for (uint32_t i = 0; i < trailer->index_levels; i++)
        in->facts->levels[i] = (struct index_level_facts){in->index.levels[i].blocks_seen,
                                                          in->index.levels[i].entries_seen};
    in->facts->data_blocks = in->index.leaf->entries_seen;
    return moved;
}

static int measure_bloom(struct inspection *in, const struct hfile_bloom *bloom,
                         struct bloom_facts *facts)
{
    const struct bloom_meta *meta = &bloom->meta;
    uint32_t chunks = MIN(meta->chunk_count, PROBED_CHUNKS);
    *facts =
        (struct bloom_facts){bloom->type,       meta->byte_size,  meta->key_count, meta->max_keys,
                             meta->chunk_count, meta->hash_count, .probes = 0};
    uint32_t admitted = 0;
    for (uint32_t i = 0; i < chunks; i++) {
        const struct index_entry *chunk = &bloom->chunks[(uint64_t)i * meta->chunk_count / chunks];
        if (block_read_entry(&in->block, &in->hfile, chunk, BLOCK_BLOOM_CHUNK, &in->fault) < 0)
            return -1;
        for (uint32_t left = PROBES / chunks; left; left--) {
            uint8_t key[] = "no such key ....";
            store_be32(key + sizeof key - 1 - sizeof(uint32_t), facts->probes++);
            admitted +=
                bloom_chunk_contains(in->block.payload, meta->hash_count,
                                     bloom_hash(meta->hash_type, bytes_of(key, sizeof key)));
        }
    }
    facts->false_positive_rate = facts->probes ? (double)admitted / facts->probes : 0;
    return 0;
}

static int gather(struct inspection *in, const char *path, struct arena *arena)
{
    static const char *const checksum_names[] = {"none", "CRC32", "CRC32C"};
    const struct hfile *hfile = &in->hfile;
    struct hfile_facts *facts = in->facts;
    if (hfile_open(&in->hfile, path, &in->fault) < 0)
        return -1;
    *facts = (struct hfile_facts){
        .size = hfile->size,
        .trailer = hfile->trailer,
        .info = hfile->info,
        .checksum = checksum_names[hfile->checksum],
        .first_key = hfile->first_key,
        .last_key = hfile->last_key,
        .levels = ARENA_ARRAY(arena, struct index_level_facts, hfile->trailer.index_levels),
        .root = hfile->root,
        .meta_blocks = hfile->meta_blocks,
    };
    facts->levels[0].blocks = 1;
    if (!hfile_is_empty(hfile) && walk_index(in, arena) < 0)
        return -1;
    if (measure_bloom(in, &hfile->bloom, &facts->bloom) < 0)
        return -1;
    return measure_bloom(in, &hfile->delete_family_bloom, &facts->delete_family_bloom);
}

int hfile_inspect(const char *path, struct arena *arena, struct hfile_facts *facts,
                  struct error *err)
{
    /* The facts point into what the open file holds, so it is lent the caller's arena. */
    struct inspection in = {.hfile.arena = *arena, .facts = facts};
    int rc = gather(&in, path, &in.hfile.arena);
    *arena = in.hfile.arena;
    in.hfile.arena = (struct arena){0};

    hfile_close(&in.hfile);
    index_cursor_release(&in.index);
    block_reader_release(&in.block);
    cell_decoder_release(&in.decoder);
    buffer_release(&in.row);
    return rc < 0 ? fault_report(&in.fault, path, err) : 0;
}
