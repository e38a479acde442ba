/* The payload of an HFile's FILEINF2 block: named values that say how cells are laid out and what
 * they span. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "formats/hfile_settings.h"

#define FILE_INFO_MAX_SIZE ((size_t)4 << 20)

/* HBase's own spellings, in the order of the enums. */
extern const char *const hbase_encoding_names[ENCODING_COUNT];
extern const char *const hbase_bloom_names[BLOOM_COUNT];

/* A number that a file may leave out. */
struct stated {
    bool present;
    int64_t value;
};

static inline struct stated stated(int64_t value)
{
    return (struct stated){true, value};
}

struct file_info_entry {
    struct bytes name;
    struct bytes value;
};

struct file_info {
    struct bytes last_key;          /* serialized; empty in a file with no cells */
    struct stated average_key_size; /* HBase opens no file without these two */
    struct stated average_value_size;
    enum block_encoding encoding;
    struct stated max_tags_size;     /* if present, even as 0, every cell has a tags length */
    struct stated tags_compressed;   /* a flag, as are the two on compaction below */
    struct stated max_cell_sequence; /* if present, every cell has a sequence number */

    enum bloom_type bloom;
    struct stated bloom_prefix;
    struct bytes last_bloom_key;

    struct stated min_timestamp; /* both or neither; inclusive, and with delete markers */
    struct stated max_timestamp;
    struct stated earliest_put;
    struct stated delete_family_count;

    struct stated created;       /* milliseconds */
    struct stated bulk_loaded;   /* milliseconds */
    struct stated file_sequence; /* only in files that HBase flushed or compacted */
    struct stated major_compaction;
    struct stated skip_minor_compaction;

    /* Encoding adds these to the above. Decoding lists every entry here, known or not. */
    struct file_info_entry *entries;
    size_t entry_count;
};

/* Appends the payload. */
void file_info_encode(struct buffer *out, const struct file_info *info);

/* Reads the protobuf form and the one from before HBase 0.96. All parts live in the arena.
 * A block encoding that we cannot read is refused by name. */
int file_info_decode(struct bytes payload, struct arena *arena, struct file_info *info,
                     struct error *err);

/* Appends an entry's value for people: as a number or flag if it is known to be one, or escaped. */
void file_info_describe(struct buffer *out, const struct file_info_entry *entry);
