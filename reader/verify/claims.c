/* When HBase cuts a file in two, both halves get the time range, earliest put and count of family
 * markers of the whole. So these may say more than is there, but never less, which hides cells. */
#include "reader/verify/claims.h"

#include "formats/cell_key.h"
#include "reader/bloom_reader.h"

#include <inttypes.h>

enum bound {
    EXACTLY,
    AT_LEAST,
    AT_MOST
};

/* A number that the file states, and how it must stand to the true one. */
struct claim {
    const char *what;
    struct stated stated;
    enum bound bound;
    int64_t truth;
};

#define CLAIM(what, value, truth)                                 \
    {                                                             \
        what, {true, (int64_t)(value)}, EXACTLY, (int64_t)(truth) \
    }

static int check_claims(const struct claim *claims, size_t count, const char *who, uint64_t offset,
                        struct fault *fault)
{
    for (const struct claim *c = claims; c < claims + count; c++)
        if (c->stated.present && ((c->stated.value < c->truth && c->bound != AT_MOST) ||
                                  (c->stated.value > c->truth && c->bound != AT_LEAST)))
            return fault_set(fault, offset, "%s gives %s as %" PRId64 ", but it is %" PRId64, who,
                             c->what, c->stated.value, c->truth);
    return 0;
}

/* The blocks of one type that something leads to: how many, and the sum of their offsets. */
struct referenced {
    uint64_t count;
    uint64_t offsets;
};

static void refer_to(struct referenced *to, const struct index_entry *entries, size_t count)
{
    to->count += count;
    for (size_t i = 0; i < count; i++)
        to->offsets += entries[i].offset;
}

static int check_references(const struct hfile *hfile, const struct tally *whole,
                            const struct index_cursor *index, struct fault *fault)
{
    struct referenced expected[BLOCK_TYPE_COUNT] = {0};
    for (uint32_t i = 1; index->levels && i < hfile->trailer.index_levels; i++) {
        const struct index_level *level = &index->levels[i];
        enum block_type type = level == index->leaf ? BLOCK_LEAF_INDEX : BLOCK_INTERMEDIATE_INDEX;
        expected[type].count += level->blocks_seen;
        expected[type].offsets += level->offsets_seen;
    }
    const struct hfile_bloom *deletes = &hfile->delete_family_bloom;
    refer_to(&expected[BLOCK_BLOOM_CHUNK], hfile->bloom.chunks, hfile->bloom.meta.chunk_count);
    refer_to(&expected[BLOCK_BLOOM_CHUNK], deletes->chunks, deletes->meta.chunk_count);
    refer_to(&expected[BLOCK_META], hfile->meta_blocks, hfile->trailer.meta_count);

    static const enum block_type types[] = {BLOCK_LEAF_INDEX, BLOCK_INTERMEDIATE_INDEX,
                                            BLOCK_BLOOM_CHUNK, BLOCK_META};
    for (const enum block_type *type = types; type < types + COUNT_OF(types); type++) {
        const struct block_tally *found = &whole->blocks[*type];
        if (found->count != expected[*type].count || found->offsets != expected[*type].offsets)
            return fault_set(fault, hfile->trailer.load_on_open_offset,
                             "the file's %" PRIu64 " %s blocks are not the %" PRIu64
                             " that its indexes lead to",
                             found->count, block_type_name(*type), expected[*type].count);
    }
    return 0;
}

static int check_mid_key(const struct hfile *hfile, const struct tally *whole, int64_t middle_block,
                         struct fault *fault)
{
    uint64_t blocks = whole->blocks[hfile_data_type(hfile)].count;
    if (hfile->trailer.index_levels == 1 || (blocks && middle_block == (int64_t)(blocks - 1) / 2))
        return 0;
    return fault_set(fault, hfile->trailer.load_on_open_offset,
                     "the index has no mid key that leads to the middle data block");
}

static int check_trailer(const struct hfile *hfile, const struct tally *whole, struct fault *fault)
{
    const struct trailer *trailer = &hfile->trailer;
    const struct block_tally *blocks = whole->blocks;
    const struct block_tally *data = &blocks[hfile_data_type(hfile)];
    uint64_t header_size =
        trailer_has_checksums(trailer) ? BLOCK_HEADER_SIZE : BLOCK_OLD_HEADER_SIZE;
    uint64_t uncompressed = trailer->size;
    for (enum block_type type = 0; type < BLOCK_TYPE_COUNT; type++)
        if (type != BLOCK_INTERMEDIATE_INDEX)
            uncompressed += blocks[type].count * header_size + blocks[type].payload_size;
    uncompressed -= header_size + hfile->root_size;

    const struct claim claims[] = {
        CLAIM("the count of cells", trailer->cell_count, whole->cells.count),
        CLAIM("the first data block's offset", trailer->first_data_offset,
              data->count ? data->first_offset : TRAILER_NO_DATA),
        CLAIM("the last data block's offset", trailer->last_data_offset,
              data->count ? data->last_offset : TRAILER_NO_DATA),
        CLAIM("the root index's offset", trailer->load_on_open_offset,
              blocks[BLOCK_ROOT_INDEX].first_offset),
        CLAIM("the size of the index", trailer->index_size,
              hfile->root_size + blocks[BLOCK_INTERMEDIATE_INDEX].payload_size +
                  blocks[BLOCK_LEAF_INDEX].payload_size),
        CLAIM("the uncompressed size", trailer->uncompressed_size, uncompressed),
    };
    if (trailer->stray_bytes)
        return fault_set(fault, hfile->trailer_offset, "the trailer's padding is not all zeros");
    return check_claims(claims, COUNT_OF(claims), "the trailer", hfile->trailer_offset, fault);
}

static int check_file_info(const struct hfile *hfile, const struct tally *whole,
                           struct fault *fault)
{
    const struct file_info *info = &hfile->info;
    const struct cell_tally *cells = &whole->cells;
    uint64_t offset = hfile->trailer.file_info_offset;
    if (!info->average_key_size.present || !info->average_value_size.present)
        return fault_set(fault, offset, "the file info lacks the average sizes, which HBase needs");
    if (!bytes_equal(info->last_key, buffer_bytes(&whole->last_key)))
        return fault_set(fault, offset, "the file info's last key is not that of the last cell");
    if (!cells->count)
        return 0;

    const struct claim claims[] = {
        CLAIM("the average key size", info->average_key_size.value, cells->key_size / cells->count),
        CLAIM("the average value size", info->average_value_size.value,
              cells->value_size / cells->count),
        {"the lowest timestamp", info->min_timestamp, AT_MOST, cells->min_timestamp},
        {"the highest timestamp", info->max_timestamp, AT_LEAST, cells->max_timestamp},
        {"the earliest put", info->earliest_put, AT_MOST, cells->earliest_put},
        {"the count of family delete markers", info->delete_family_count, AT_LEAST,
         (int64_t)cells->family_markers},
        {"the largest size of tags", info->max_tags_size, AT_LEAST, (int64_t)cells->max_tags_size},
        {"the highest sequence number", info->max_cell_sequence, AT_LEAST,
         (int64_t)cells->max_sequence},
    };
    return check_claims(claims, COUNT_OF(claims), "the file info", offset, fault);
}

static int check_bloom_index(const struct hfile_bloom *bloom, struct fault *fault)
{
    if (bloom->type == BLOOM_NONE)
        return 0;
    if (bloom->meta.has_cell_keys != (bloom->type == BLOOM_ROWCOL))
        return fault_set(fault, bloom->offset, "the bloom's comparator does not suit its type");
    for (uint32_t i = 1; i < bloom->meta.chunk_count; i++)
        if (bloom_compare_keys(bloom, bloom->chunks[i - 1].key, bloom->chunks[i].key) > 0)
            return fault_set(fault, bloom->offset, "the bloom's chunks are out of order");
    return 0;
}

/* HBase turns a get away, without asking the bloom, if its key is above the last bloom key. */
static bool last_bloom_key_is_true(const struct hfile *hfile)
{
    const struct hfile_bloom *bloom = &hfile->bloom;
    if (bloom->type == BLOOM_NONE || !hfile->info.last_bloom_key.len)
        return bloom->type != BLOOM_ROWCOL;
    struct buffer scratch = {0};
    bool same = bytes_equal(hfile->info.last_bloom_key,
                            bloom_key(bloom->type, bloom->prefix_len, &hfile->last_key, &scratch));
    buffer_release(&scratch);
    return same;
}

static int check_blooms(const struct hfile *hfile, const struct tally *whole, struct fault *fault)
{
    const struct hfile_bloom *bloom = &hfile->bloom;
    const struct hfile_bloom *deletes = &hfile->delete_family_bloom;
    uint64_t info_offset = hfile->trailer.file_info_offset;
    if ((hfile->info.bloom != BLOOM_NONE) != (bloom->offset != 0))
        return fault_set(fault, info_offset, "the file info's bloom type is %s, but there is %s",
                         hbase_bloom_names[hfile->info.bloom], bloom->offset ? "a bloom" : "none");
    if (!last_bloom_key_is_true(hfile))
        return fault_set(fault, info_offset, "the last bloom key is not that of the last cell");
    if (check_bloom_index(bloom, fault) < 0 || check_bloom_index(deletes, fault) < 0)
        return -1;
    struct claim size =
        CLAIM("the size of its chunks", bloom->meta.byte_size + deletes->meta.byte_size,
              whole->blocks[BLOCK_BLOOM_CHUNK].payload_size);
    return check_claims(&size, 1, "the bloom", bloom->offset ? bloom->offset : deletes->offset,
                        fault);
}

int claims_check(const struct hfile *hfile, const struct tally *whole,
                 const struct index_cursor *index, int64_t middle_block, struct fault *fault)
{
    if (tally_check_chains(whole, fault) < 0 || check_references(hfile, whole, index, fault) < 0 ||
        check_mid_key(hfile, whole, middle_block, fault) < 0 ||
        check_file_info(hfile, whole, fault) < 0 || check_blooms(hfile, whole, fault) < 0)
        return -1;
    return check_trailer(hfile, whole, fault);
}

int claims_check_size(const struct hfile *hfile, const struct file_record *record,
                      struct fault *fault)
{
    if (!record || !hfile->file.path || hfile->size == record->size)
        return 0;
    return fault_set(fault, size_min(hfile->size, record->size),
                     "the file %s: it has %" PRIu64 " bytes, and was recorded with %" PRIu64,
                     hfile->size < record->size ? "is cut short" : "has grown", hfile->size,
                     record->size);
}

int claims_check_expected(const struct verify_file *expected, const struct file_record *found,
                          struct fault *fault)
{
    if (expected->family && found->cells && strcmp(expected->family, found->family) != 0)
        return fault_set(fault, 0, "the cells are of the family %s, not %s",
                         text_quote(bytes_of_string(found->family)).text,
                         text_quote(bytes_of_string(expected->family)).text);
    const struct file_record *record = expected->record;
    if (!record)
        return 0;
    if (!digest_equal(record->digest, found->digest))
        return fault_set(fault, 0,
                         "this is not the file that was recorded: its digest is %s, not %s",
                         digest_hex(found->digest).text, digest_hex(record->digest).text);
    if (!bytes_equal(record->first_row, found->first_row) ||
        !bytes_equal(record->last_row, found->last_row))
        return fault_set(fault, 0, "the first or last row is not the one that was recorded");
    const struct claim claims[] = {
        CLAIM("the count of cells", record->cells, found->cells),
        CLAIM("the count of rows", record->rows, found->rows),
    };
    return check_claims(claims, COUNT_OF(claims), "the record", 0, fault);
}
