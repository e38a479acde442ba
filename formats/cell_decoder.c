/* There is one `next` function for each encoding, put together from inlined parts. Each part takes
 * the position to read at and returns the one after, or NULL for bytes that make no sense.
 *
 * DIFF and FAST_DIFF never build the whole key: row and qualifier have a buffer each, of which a
 * cell rewrites only the tail. The bytes about to be overwritten tell the order of the two keys. */
#include "formats/cell_decoder.h"

#include "base/memory.h"
#include "formats/cell_key.h"
#include "formats/encoding.h"
#include "formats/tag_dictionary.h"
#include "formats/vint.h"

static int damaged(const struct cell_decoder *d, const char *what, struct error *err)
{
    return error_set(err, ERROR_FAILED, "%s, at byte %td of the block's cells", what,
                     d->at - d->start);
}

static int malformed(const struct cell_decoder *d, struct error *err)
{
    return damaged(d, "a cell's lengths do not fit", err);
}

static ALWAYS_INLINE bool fits(const struct cell_decoder *d, const uint8_t *at, uint64_t len)
{
    return at && len <= (size_t)(d->end - at);
}

static ALWAYS_INLINE const uint8_t *take(const struct cell_decoder *d, const uint8_t *at,
                                         uint64_t len, struct bytes *taken)
{
    if (!fits(d, at, len))
        return NULL;
    *taken = bytes_of(at, len);
    return at + len;
}

static ALWAYS_INLINE const uint8_t *take_length(const struct cell_decoder *d, const uint8_t *at,
                                                size_t *len)
{
    uint64_t value = 0;
    at = at ? load_varint(at, d->end, &value) : NULL;
    *len = value;
    return value <= INT32_MAX ? at : NULL;
}

static const uint8_t *take_tags(struct cell_decoder *d, const uint8_t *at)
{
    if (!encoding_is_delta(d->format.encoding))
        return fits(d, at, PLAIN_TAGS_LENGTH_SIZE)
                   ? take(d, at + PLAIN_TAGS_LENGTH_SIZE, load_be16(at), &d->cell.tags)
                   : NULL;
    size_t len;
    at = take_length(d, at, &len);
    if (!at || len > UINT16_MAX)
        return NULL;
    if (d->format.compressed_tags)
        return tag_dictionary_expand(d->dictionary, at, d->end, len, &d->cell.tags);
    return take(d, at, len, &d->cell.tags);
}

/* What a file may have after each value. `plain_size` grows by its size in a plain cell. */
static ALWAYS_INLINE const uint8_t *take_extras(struct cell_decoder *d, const uint8_t *at,
                                                size_t *plain_size)
{
    if (d->format.has_tags) {
        at = take_tags(d, at);
        *plain_size += PLAIN_TAGS_LENGTH_SIZE + d->cell.tags.len;
    }
    if (d->format.has_sequence && at) {
        const uint8_t *start = at;
        int64_t sequence = 0;
        at = load_vint(at, d->end, &sequence);
        d->cell.sequence = (uint64_t)sequence;
        *plain_size += at ? (size_t)(at - start) : 0;
    }
    return at;
}

/* For the encodings that give a key whole, and leave the last one where it was. */
static ALWAYS_INLINE bool use_whole_key(struct cell_decoder *d, struct bytes key)
{
    struct cell last = d->cell;
    if (!cell_key_parse(key, &d->cell))
        return false;
    int order = d->key_len ? bytes_compare(last.row, d->cell.row) : -1;
    d->new_row = order != 0;
    if (!order && bytes_equal(last.family, d->cell.family))
        order = bytes_compare(last.qualifier, d->cell.qualifier);
    d->out_of_order = (order ? order : cell_compare(&last, &d->cell)) > 0;
    d->key_len = key.len;
    return true;
}

static int next_plain(struct cell_decoder *d, struct error *err)
{
    const uint8_t *at = d->at;
    if (at == d->end)
        return 0;
    if (!fits(d, at, PLAIN_LENGTHS_SIZE))
        return malformed(d, err);
    struct bytes key = {0};
    size_t unused = 0;
    const uint8_t *value = take(d, at + PLAIN_LENGTHS_SIZE, load_be32(at), &key);
    at = take_extras(d, take(d, value, load_be32(at + INT_SIZE), &d->cell.value), &unused);
    if (!at || !use_whole_key(d, key))
        return malformed(d, err);
    d->at = at;
    return 1;
}

/* HBase seeks by the row offsets and scans without them, so they are checked against each other. */
static int next_row_indexed(struct cell_decoder *d, struct error *err)
{
    size_t offset = (size_t)(d->at - d->start);
    int found = next_plain(d, err);
    if (found < 0 || (found && !d->new_row) || (!found && !d->row_offsets.len))
        return found;
    if (!found || !d->row_offsets.len || load_be32(d->row_offsets.data) != offset)
        return damaged(d, "the block's row index disagrees with its rows", err);
    d->row_offsets = bytes_after(d->row_offsets, INT_SIZE);
    return 1;
}

static int end_delta_block(const struct cell_decoder *d, struct error *err)
{
    return d->plain_size_left ? damaged(d, "the cells are smaller than the block states", err) : 0;
}

/* `at` is after the value. */
static ALWAYS_INLINE int end_delta_cell(struct cell_decoder *d, const uint8_t *at,
                                        struct error *err)
{
    size_t plain_size = PLAIN_LENGTHS_SIZE + d->key_len + d->cell.value.len;
    at = take_extras(d, at, &plain_size);
    if (!at)
        return malformed(d, err);
    if (plain_size > d->plain_size_left)
        return damaged(d, "the cells are larger than the block states", err);
    d->plain_size_left -= plain_size;
    d->at = at;
    return 1;
}

static int next_prefix(struct cell_decoder *d, struct error *err)
{
    if (d->at == d->end)
        return end_delta_block(d, err);
    size_t rest_len, value_len, shared;
    struct bytes rest = {0};
    const uint8_t *at = take_length(d, d->at, &rest_len);
    at = take_length(d, at, &value_len);
    at = take_length(d, at, &shared);
    at = take(d, at, rest_len, &rest);
    if (!at || shared > d->key_len)
        return malformed(d, err);

    struct buffer last = d->key;
    d->key = d->last_key;
    d->last_key = last;
    buffer_assign(&d->key, bytes_of(last.data, shared));
    buffer_append(&d->key, rest);
    if (!use_whole_key(d, buffer_bytes(&d->key)))
        return malformed(d, err);
    return end_delta_cell(d, take(d, at, value_len, &d->cell.value), err);
}

/* Replaces all but the first `kept` bytes of a row or qualifier, and gives the order of the old
 * name to the new. */
static ALWAYS_INLINE int replace_tail(struct buffer *storage, struct bytes *name, size_t kept,
                                      struct bytes tail)
{
    storage->len = kept;
    uint8_t *at = buffer_reserve(storage, tail.len);
    struct bytes old = bytes_of(at, name->len - kept);
    int order =
        old.len && tail.len && *at != *tail.data ? *at - *tail.data : bytes_compare(old, tail);
    store_padded(at, tail.data, tail.len);
    *name = bytes_of(storage->data, kept + tail.len);
    return order;
}

/* `shared` counts from the start of the key, and ends within the row or its length. */
static ALWAYS_INLINE const uint8_t *take_row(struct cell_decoder *d, const uint8_t *at,
                                             size_t shared, int *order)
{
    size_t len = d->cell.row.len;
    if (shared < KEY_ROW_LENGTH_SIZE) {
        if (!fits(d, at, KEY_ROW_LENGTH_SIZE - shared))
            return NULL;
        len = shared ? (len & 0xFF00) | *at : load_be16(at);
        at += KEY_ROW_LENGTH_SIZE - shared;
        shared = KEY_ROW_LENGTH_SIZE;
    }
    size_t kept = shared - KEY_ROW_LENGTH_SIZE;
    if (len > ROW_MAX_SIZE || !fits(d, at, len - kept))
        return NULL;
    *order = replace_tail(&d->row, &d->cell.row, kept, bytes_of(at, len - kept));
    return at + len - kept;
}

static const uint8_t *take_family(struct cell_decoder *d, const uint8_t *at)
{
    if (!fits(d, at, KEY_FAMILY_LENGTH_SIZE) || *at > FAMILY_MAX_SIZE)
        return NULL;
    return take(d, at + KEY_FAMILY_LENGTH_SIZE, *at, &d->cell.family);
}

/* The count of shared bytes, and then what is new of row and qualifier, as both DIFF encodings have
 * them. `order` is that of the last cell's column to this one's. */
static ALWAYS_INLINE const uint8_t *take_names(struct cell_decoder *d, const uint8_t *at,
                                               size_t key_len, int *order)
{
    struct cell *cell = &d->cell;
    size_t shared;
    at = take_length(d, at, &shared);
    size_t row_end = KEY_ROW_LENGTH_SIZE + cell->row.len;
    size_t kept = 0;
    int row_order = 0;
    if (shared >= row_end) {
        /* Wraps around, and is refused below, if it ends within the family. */
        kept = shared - row_end - KEY_FAMILY_LENGTH_SIZE - cell->family.len;
    } else {
        at = take_row(d, at, shared, &row_order);
    }
    if (!d->key_len) {
        if (shared)
            return NULL;
        if (d->format.encoding == ENCODING_FAST_DIFF)
            at = take_family(d, at);
        row_order = -1;
    }
    size_t known = KEY_OVERHEAD + cell->row.len + cell->family.len + kept;
    if (kept > cell->qualifier.len || key_len < known || !fits(d, at, key_len - known))
        return NULL;
    *order = replace_tail(&d->qualifier, &cell->qualifier, kept, bytes_of(at, key_len - known));
    if (row_order)
        *order = row_order;
    d->new_row = row_order != 0;
    d->key_len = key_len;
    return at + key_len - known;
}

/* The type, after which the key is complete. */
static ALWAYS_INLINE const uint8_t *take_type(struct cell_decoder *d, const uint8_t *at,
                                              bool same_type, uint64_t timestamp, int column_order)
{
    if (!fits(d, at, !same_type))
        return NULL;
    struct cell version = {.timestamp = (int64_t)timestamp,
                           .type = same_type ? d->cell.type : *at++};
    d->out_of_order = (column_order ? column_order : cell_compare_versions(&d->cell, &version)) > 0;
    d->cell.timestamp = version.timestamp;
    d->cell.type = version.type;
    return at;
}

/* A length that is left out when it is the last cell's. Which it is cannot be predicted, so the
 * usual one-byte length is read without a branch on that. */
static ALWAYS_INLINE const uint8_t *take_changed_length(const struct cell_decoder *d,
                                                        const uint8_t *at, bool same, size_t *len)
{
    if (!fits(d, at, 1))
        return NULL;
    size_t changed = (size_t)same - 1; /* all ones or none */
    if (*at & changed & 0x80)
        return take_length(d, at, len);
    *len = (*at & changed) | (*len & ~changed);
    return at + !same;
}

static int next_diff(struct cell_decoder *d, struct error *err)
{
    if (d->at == d->end)
        return end_delta_block(d, err);
    const uint8_t *at = d->key_len ? d->at : take_family(d, d->at);
    if (!fits(d, at, 1))
        return malformed(d, err);
    unsigned flags = *at++;
    size_t key_len = d->key_len, value_len = d->cell.value.len;
    int order = 0;
    at = take_changed_length(d, at, flags & DIFF_SAME_KEY_LENGTH, &key_len);
    at = take_changed_length(d, at, flags & DIFF_SAME_VALUE_LENGTH, &value_len);
    at = take_names(d, at, key_len, &order);

    size_t size = ((flags & DIFF_TIMESTAMP_SIZE) >> DIFF_TIMESTAMP_SIZE_SHIFT) + 1;
    if (!fits(d, at, size))
        return malformed(d, err);
    uint64_t timestamp = load_le64(at) & UINT64_MAX >> (64 - 8 * size);
    if (flags & DIFF_TIMESTAMP_NEGATIVE)
        timestamp = -timestamp;
    if (flags & DIFF_TIMESTAMP_IS_DELTA)
        timestamp = (uint64_t)d->cell.timestamp - timestamp;
    at = take_type(d, at + size, flags & DIFF_SAME_TYPE, timestamp, order);
    return end_delta_cell(d, take(d, at, value_len, &d->cell.value), err);
}

static int next_fast_diff(struct cell_decoder *d, struct error *err)
{
    if (d->at == d->end)
        return end_delta_block(d, err);
    const uint8_t *at = d->at;
    unsigned flags = *at++;
    size_t key_len = d->key_len, value_len = d->cell.value.len;
    int order = 0;
    at = take_changed_length(d, at, flags & FAST_DIFF_SAME_KEY_LENGTH, &key_len);
    at = take_changed_length(d, at, flags & FAST_DIFF_SAME_VALUE_LENGTH, &value_len);
    at = take_names(d, at, key_len, &order);

    unsigned shared = flags & FAST_DIFF_TIMESTAMP_SHARED;
    if (!fits(d, at, 8 - shared))
        return malformed(d, err);
    uint64_t timestamp =
        ((uint64_t)d->cell.timestamp & ~(UINT64_MAX >> 8 * shared)) | load_be64(at) >> 8 * shared;
    at = take_type(d, at + 8 - shared, flags & FAST_DIFF_SAME_TYPE, timestamp, order);
    if (!(flags & FAST_DIFF_SAME_VALUE))
        at = take(d, at, value_len, &d->cell.value);
    else if (value_len != d->cell.value.len)
        at = NULL;
    return end_delta_cell(d, at, err);
}

/* After the cells: the count of rows, the offset of each, and the size of the cells. */
static bool find_row_index(struct cell_decoder *d)
{
    size_t size = (size_t)(d->end - d->start);
    if (size < 2 * INT_SIZE)
        return false;
    size -= 2 * INT_SIZE;
    size_t cells_size = load_be32(d->end - INT_SIZE);
    if (cells_size > size)
        return false;
    d->end = d->start + cells_size;
    d->row_offsets = bytes_of(d->end + INT_SIZE, size - cells_size);
    return (uint64_t)load_be32(d->end) * INT_SIZE == d->row_offsets.len;
}

static int read_preamble(struct cell_decoder *d, struct error *err)
{
    enum block_encoding encoding = d->format.encoding;
    if (!fits(d, d->start, ENCODING_ID_SIZE + INT_SIZE))
        return error_set(err, ERROR_FAILED, "the block is too short to be an encoded one");
    if (load_be16(d->start) != encoding_id(encoding))
        return error_set(
            err, ERROR_FAILED, "the block has encoding number %u, in a file of %s (%u)",
            load_be16(d->start), block_encoding_names[encoding], encoding_id(encoding));
    d->start += ENCODING_ID_SIZE;
    if (!encoding_is_delta(encoding))
        return find_row_index(d)
                   ? 0
                   : error_set(err, ERROR_FAILED, "the block's row index does not fit");
    d->plain_size_left = load_be32(d->start);
    d->start += INT_SIZE;
    return 0;
}

int cell_decoder_start(struct cell_decoder *decoder, const struct cell_format *format,
                       struct bytes payload, struct error *err)
{
    static int (*const functions[ENCODING_COUNT])(struct cell_decoder *, struct error *) = {
        [ENCODING_NONE] = next_plain,
        [ENCODING_PREFIX] = next_prefix,
        [ENCODING_DIFF] = next_diff,
        [ENCODING_FAST_DIFF] = next_fast_diff,
        [ENCODING_ROW_INDEX_V1] = next_row_indexed,
    };
    decoder->next = functions[format->encoding];
    decoder->format = *format;
    decoder->cell = (struct cell){0};
    decoder->key_len = 0;
    decoder->start = payload.data;
    decoder->end = bytes_after(payload, payload.len).data;
    if (format->compressed_tags) {
        if (!decoder->dictionary)
            decoder->dictionary = tag_dictionary_new();
        tag_dictionary_clear(decoder->dictionary);
    }
    if (format->encoding != ENCODING_NONE && read_preamble(decoder, err) < 0)
        return -1;
    decoder->at = decoder->start;
    return 0;
}

void cell_decoder_release(struct cell_decoder *decoder)
{
    buffer_release(&decoder->row);
    buffer_release(&decoder->qualifier);
    buffer_release(&decoder->key);
    buffer_release(&decoder->last_key);
    tag_dictionary_free(decoder->dictionary);
    *decoder = (struct cell_decoder){0};
}
