#include "formats/bloom.h"

#include "base/memory.h"
#include "formats/cell_key.h"
#include "formats/vint.h"

#include <math.h>

#define CHUNK_SIZE (128 * KIB) /* as HBase's */
/* Probes that step through very few bits fall on each other, and the error rate suffers. */
#define MIN_CHUNK_SIZE 16
#define MAX_HASH_COUNT 256

#define META_VERSION 3
#define META_FIXED_SIZE 40
#define CELL_COMPARATOR "org.apache.hadoop.hbase.CellComparatorImpl"

struct bytes bloom_key(enum bloom_type type, uint32_t prefix_len, const struct cell *cell,
                       struct buffer *scratch)
{
    if (type == BLOOM_ROWPREFIX)
        return bytes_of(cell->row.data, size_min(cell->row.len, prefix_len));
    if (type != BLOOM_ROWCOL)
        return cell->row;
    struct cell column = {
        .row = cell->row, .qualifier = cell->qualifier, .timestamp = INT64_MAX, .type = CELL_FIRST};
    scratch->len = 0;
    cell_key_append(scratch, &column);
    return buffer_bytes(scratch);
}

/* Java takes the remainder of a signed probe and drops its sign, which is the remainder of its
 * magnitude. */
static uint32_t magnitude(uint32_t probe)
{
    return probe >> 31 ? -probe : probe;
}

bool bloom_chunk_contains(struct bytes bits, uint32_t hash_count, struct bloom_hash hash)
{
    if (!bits.len)
        return false;
    uint32_t bit_count = (uint32_t)size_min(bits.len, UINT32_MAX / 8) * 8;
    for (uint32_t probe = hash.first; hash_count--; probe += hash.step) {
        uint32_t bit = magnitude(probe) % bit_count;
        if (!(bits.data[bit / 8] >> bit % 8 & 1))
            return false;
    }
    return true;
}

struct bloom_shape bloom_shape(enum bloom_type type, double error_rate)
{
    /* A read probes a ROWCOL bloom twice: for its column, and for the row's family markers. */
    if (type == BLOOM_ROWCOL)
        error_rate = 1 - sqrt(1 - error_rate);
    double hashes = ceil(-log2(error_rate));
    double bits_per_key = -hashes / log1p(-pow(error_rate, 1 / hashes));
    return (struct bloom_shape){(uint32_t)hashes, bits_per_key,
                                (size_t)(8 * CHUNK_SIZE / bits_per_key)};
}

void bloom_chunk_make(const struct bloom_shape *shape, const struct bloom_hash *hashes,
                      size_t count, struct buffer *bits)
{
    size_t size = size_max((size_t)ceil((double)count * shape->bits_per_key / 8), MIN_CHUNK_SIZE);
    bits->len = 0;
    uint8_t *bytes = memset(buffer_extend(bits, size), 0, size);
    uint32_t bit_count = (uint32_t)size * 8;
    uint32_t hash_count = shape->hash_count;
    /* Multiplying by this, and shifting, divides any number up to 2^31 exactly, and is quicker. */
    int shift = 31 + 32 - __builtin_clz(bit_count - 1);
    uint64_t reciprocal = (((uint64_t)1 << shift) + bit_count - 1) / bit_count;
    for (size_t key = 0; key < count; key++) {
        struct bloom_hash hash = hashes[key];
        for (uint32_t i = 0, probe = hash.first; i < hash_count; i++, probe += hash.step) {
            uint32_t bit = magnitude(probe);
            bit -= (uint32_t)(bit * reciprocal >> shift) * bit_count;
            bytes[bit / 8] |= (uint8_t)(1U << bit % 8);
        }
    }
}

void bloom_meta_append(struct buffer *out, const struct bloom_meta *meta)
{
    struct bytes comparator = bytes_of_string(meta->has_cell_keys ? CELL_COMPARATOR : "");
    uint8_t *at = buffer_reserve(out, META_FIXED_SIZE + VINT_MAX_SIZE + comparator.len);
    at = store_be32(at, META_VERSION);
    at = store_be64(at, meta->byte_size);
    at = store_be32(at, meta->hash_count);
    at = store_be32(at, meta->hash_type);
    at = store_be64(at, meta->key_count);
    at = store_be64(at, meta->max_keys);
    at = store_be32(at, meta->chunk_count);
    buffer_commit(out, store_bytes(store_vint(at, (int64_t)comparator.len), comparator));
}

/* Before HBase 2, a bloom of plain bytes named a comparator too. */
static bool orders_cell_keys(struct bytes comparator)
{
    static const char *const bytewise[] = {"RawBytesComparator", "ByteArrayComparator"};
    for (size_t i = 0; i < COUNT_OF(bytewise); i++)
        if (memmem(comparator.data, comparator.len, bytewise[i], strlen(bytewise[i])))
            return false;
    return comparator.len > 0;
}

int bloom_meta_parse(struct bytes payload, struct bloom_meta *meta, struct bytes *index,
                     struct error *err)
{
    if (payload.len <= META_FIXED_SIZE)
        return error_set(err, ERROR_FAILED, "the bloom's metadata is cut short");
    const uint8_t *end = payload.data + payload.len;
    int64_t name_len = 0;
    const uint8_t *name = load_vint(payload.data + META_FIXED_SIZE, end, &name_len);
    if (!name || name_len < 0 || name_len > end - name)
        return error_set(err, ERROR_FAILED, "the bloom's comparator does not fit its metadata");

    uint32_t version = load_be32(payload.data);
    uint32_t hash_type = load_be32(payload.data + 16);
    if (version != META_VERSION)
        return error_set(err, ERROR_FAILED, "the bloom has version %u, and only %d can be read",
                         version, META_VERSION);
    if (hash_type >= BLOOM_HASH_COUNT)
        return error_set(err, ERROR_FAILED, "the bloom has the unknown hash type %u", hash_type);
    *meta = (struct bloom_meta){
        .byte_size = load_be64(payload.data + 4),
        .hash_count = load_be32(payload.data + 12),
        .hash_type = hash_type,
        .key_count = load_be64(payload.data + 20),
        .max_keys = load_be64(payload.data + 28),
        .chunk_count = load_be32(payload.data + 36),
        .has_cell_keys = orders_cell_keys(bytes_of(name, (size_t)name_len)),
    };
    if (meta->hash_count > MAX_HASH_COUNT)
        return error_set(err, ERROR_FAILED, "the bloom claims %u hashes a key, and the limit is %d",
                         meta->hash_count, MAX_HASH_COUNT);
    *index = bytes_of(name + name_len, (size_t)(end - name - name_len));
    return 0;
}
