/* From the trailer's load-on-open offset up to the trailer come, in this order: the root of the
 * data index, the index of meta blocks, the file info, and the metadata of up to two blooms. */
#include "reader/hfile.h"

#include "formats/cell_key.h"
#include "reader/block_reader.h"
#include "reader/file_name.h"

#include <inttypes.h>
#include <sys/stat.h>

struct opening {
    struct hfile *hfile;
    struct block_reader block;
    uint64_t next_offset;
    struct fault *fault;
};

/* Opening a pipe would wait for ever, so the kind of file is looked at first. */
static int open_file(struct hfile *hfile, const char *path, struct fault *fault)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return fault_set(fault, 0, "this is %s, not an HFile",
                         S_ISDIR(status.st_mode) ? "a folder" : "a pipe or device");
    if (file_open(&hfile->file, path, &fault->cause) < 0 ||
        file_size(&hfile->file, &hfile->size, &fault->cause) < 0)
        return fault_at(fault, 0);
    return 0;
}

static int explain_missing_trailer(const struct hfile *hfile, uint64_t offset, struct fault *fault)
{
    enum file_name_kind kind = file_name_kind(hfile->file.path);
    if (kind != NAME_REFERENCE && kind != NAME_LINK)
        return fault_at(fault, offset);
    return fault_set(fault, 0,
                     "HBase's %s are not supported; a major compaction of the table replaces them",
                     kind == NAME_LINK ? "links to the files of a snapshot"
                                       : "references to the files of a split region");
}

static int read_trailer(struct hfile *hfile, struct fault *fault)
{
    uint8_t tail[TRAILER_SIZE];
    size_t len = size_min(sizeof tail, hfile->size);
    uint64_t offset = hfile->size - len;
    const struct trailer *trailer = &hfile->trailer;
    if (file_read_at(&hfile->file, offset, tail, len, &fault->cause) < 0)
        return fault_at(fault, offset);
    if (trailer_decode(bytes_of(tail, len), &hfile->trailer, &fault->cause) < 0)
        return explain_missing_trailer(hfile, offset, fault);

    offset = hfile->trailer_offset = hfile->size - trailer->size;
    if (strstr(trailer->comparator, "MetaComparator") ||
        strstr(trailer->comparator, "MetaCellComparator"))
        return fault_set(fault, offset, "the row order of the table hbase:meta is not supported");
    if (trailer->index_levels < 1 || trailer->index_levels > HFILE_MAX_INDEX_LEVELS)
        return fault_set(fault, offset, "the trailer claims %u index levels, not 1 to %d",
                         trailer->index_levels, HFILE_MAX_INDEX_LEVELS);
    if ((trailer->root_count == 0) != (trailer->cell_count == 0))
        return fault_set(fault, offset, "the trailer claims %" PRIu64 " cells in %u index entries",
                         trailer->cell_count, trailer->root_count);
    return 0;
}

static int next_block(struct opening *o)
{
    if (block_read_at(&o->block, o->hfile, o->next_offset, o->fault) < 0)
        return -1;
    o->next_offset += o->block.header.size;
    return 0;
}

static int next_block_of_type(struct opening *o, enum block_type type)
{
    return next_block(o) < 0 ? -1 : block_expect_type(&o->block, type, o->fault);
}

/* Keeps a copy of `index`, part of the current block, and leaves in it what follows the entries. */
static int take_entries(struct opening *o, struct bytes *index, uint32_t count, bool cell_keys,
                        struct index_entry **entries)
{
    *index = arena_bytes(&o->hfile->arena, *index);
    if (root_index_decode(index, count, &o->hfile->arena, entries, &o->fault->cause) < 0)
        return fault_at(o->fault, o->block.offset);
    struct cell key;
    for (uint32_t i = 0; cell_keys && i < count; i++)
        if (!cell_key_parse((*entries)[i].key, &key))
            return fault_set(o->fault, o->block.offset, "index entry %u has a malformed key",
                             i + 1);
    return 0;
}

static int expect_end(const struct opening *o, struct bytes rest)
{
    if (!rest.len)
        return 0;
    return fault_set(o->fault, o->block.offset, "%zu bytes follow the index's last counted entry",
                     rest.len);
}

static int read_root_index(struct opening *o)
{
    struct hfile *hfile = o->hfile;
    if (next_block_of_type(o, BLOCK_ROOT_INDEX) < 0)
        return -1;
    const struct block_header *header = &o->block.header;
    hfile->checksum = header->checksum;
    hfile->root_size = header->raw_size;
    if (hfile->trailer.codec == CODEC_ZSTD)
        hfile->trailer.codec =
            codec_zstd_layout(block_stored(header, o->block.stored.data), header->raw_size);

    struct bytes rest = o->block.payload;
    if (take_entries(o, &rest, hfile->trailer.root_count, true, &hfile->root) < 0)
        return -1;
    hfile->has_mid_key = hfile->trailer.index_levels > 1 && mid_key_decode(rest, &hfile->mid_key);
    return expect_end(o, bytes_after(rest, hfile->has_mid_key ? MID_KEY_SIZE : 0));
}

static int read_meta_index(struct opening *o)
{
    if (next_block_of_type(o, BLOCK_ROOT_INDEX) < 0)
        return -1;
    struct bytes rest = o->block.payload;
    if (take_entries(o, &rest, o->hfile->trailer.meta_count, false, &o->hfile->meta_blocks) < 0)
        return -1;
    return expect_end(o, rest);
}

static int read_file_info(struct opening *o)
{
    struct hfile *hfile = o->hfile;
    const struct file_info *info = &hfile->info;
    if (next_block_of_type(o, BLOCK_FILE_INFO) < 0)
        return -1;
    if (o->block.offset != hfile->trailer.file_info_offset)
        return fault_set(o->fault, hfile->trailer_offset,
                         "the trailer puts the file info at %" PRIu64 ", but it is at %" PRIu64,
                         hfile->trailer.file_info_offset, o->block.offset);
    if (file_info_decode(o->block.payload, &hfile->arena, &hfile->info, &o->fault->cause) < 0)
        return fault_at(o->fault, o->block.offset);
    hfile->format = (struct cell_format){
        .encoding = info->encoding,
        .has_tags = info->max_tags_size.present,
        .compressed_tags = info->tags_compressed.value,
        .has_sequence = info->max_cell_sequence.present,
    };
    if (!hfile_is_empty(hfile) && !(cell_key_parse(hfile->root[0].key, &hfile->first_key) &&
                                    cell_key_parse(info->last_key, &hfile->last_key)))
        return fault_set(o->fault, o->block.offset, "the file info has no well-formed last key");
    return 0;
}

static int take_bloom(struct opening *o, enum bloom_type type, struct hfile_bloom *bloom)
{
    uint64_t offset = o->block.offset;
    int64_t prefix_len = o->hfile->info.bloom_prefix.value;
    if (bloom->offset)
        return fault_set(o->fault, offset, "this is a second block of %s",
                         block_type_name(o->block.header.type));
    if (type == BLOOM_ROWPREFIX && prefix_len < 1)
        return fault_set(o->fault, o->hfile->trailer.file_info_offset,
                         "the file info gives no prefix length for the bloom");
    *bloom =
        (struct hfile_bloom){.type = type, .prefix_len = (uint32_t)prefix_len, .offset = offset};

    struct bytes rest;
    if (bloom_meta_parse(o->block.payload, &bloom->meta, &rest, &o->fault->cause) < 0)
        return fault_at(o->fault, offset);
    if (take_entries(o, &rest, bloom->meta.chunk_count, type == BLOOM_ROWCOL, &bloom->chunks) < 0)
        return -1;
    return expect_end(o, rest);
}

static int read_bloom(struct opening *o)
{
    if (next_block(o) < 0)
        return -1;
    if (o->block.header.type == BLOCK_DELETE_BLOOM_META)
        return take_bloom(o, BLOOM_ROW, &o->hfile->delete_family_bloom);
    if (block_expect_type(&o->block, BLOCK_BLOOM_META, o->fault) < 0)
        return -1;
    return take_bloom(o, o->hfile->info.bloom, &o->hfile->bloom);
}

int hfile_open(struct hfile *hfile, const char *path, struct fault *fault)
{
    if (open_file(hfile, path, fault) < 0 || read_trailer(hfile, fault) < 0)
        return -1;

    struct opening o = {hfile, .next_offset = hfile->trailer.load_on_open_offset, .fault = fault};
    bool sound = read_root_index(&o) == 0 && read_meta_index(&o) == 0 && read_file_info(&o) == 0;
    while (sound && o.next_offset < hfile->trailer_offset)
        sound = read_bloom(&o) == 0;
    block_reader_release(&o.block);
    return sound ? 0 : -1;
}

void hfile_close(struct hfile *hfile)
{
    file_close(&hfile->file);
    arena_release(&hfile->arena);
}
